//! Running work without the GIL, while the caller's thread shows progress and waits for Ctrl-C.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use halt::Switch;
use pipeline::Progress;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Failure;
use crate::advice::exception;

/// How often the caller's thread wakes.
const TICK: Duration = Duration::from_millis(100);

struct Pool {
    process: u32,
    threads: ThreadPool,
    switch: Switch,
}

/// What a pool is for. Ctrl-C reaches only the main thread, and must not stop the others' work; and a
/// live signal must not wait behind either.
#[derive(Clone, Copy)]
enum Work {
    MainThread,
    OtherThreads,
    Streams,
}

/// The thread pool for this `work`. A forked process inherits a pool with no threads, on which work
/// would wait for ever, so each process makes its own. The lock is only taken with the GIL, so
/// never during a fork.
fn pool(_gil: Python<'_>, work: Work) -> Result<&'static Pool, Failure> {
    static POOLS: Mutex<[Option<&'static Pool>; 3]> = Mutex::new([None; 3]);
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    let known = &mut pools[work as usize];
    let process = std::process::id();
    if let Some(pool) = known.filter(|pool| pool.process == process) {
        return Ok(pool);
    }
    let switch = Switch::default();
    let obeyed = switch.clone();
    let threads = ThreadPoolBuilder::new().start_handler(move |_| obeyed.obey()).build()?;
    Ok(known.insert(Box::leak(Box::new(Pool { process, threads, switch }))))
}

pub(crate) fn run<T: Send>(
    py: Python<'_>,
    job: impl FnOnce() -> Result<T, Failure> + Send,
) -> PyResult<T> {
    run_counting(py, |_| job())
}

/// Runs a short job on a stream. The lock is taken outside the pool, since a worker that holds it
/// could take up another job that needs it.
pub(crate) fn run_live<S: Send, T: Send>(
    py: Python<'_>,
    stream: &Mutex<S>,
    job: impl FnOnce(&mut S) -> Result<T, Failure> + Send,
) -> PyResult<T> {
    let pool = pool(py, Work::Streams).map_err(exception)?;
    let locked = || {
        let stream = &mut *stream.lock().unwrap_or_else(PoisonError::into_inner);
        pool.threads.install(|| job(stream))
    };
    py.detach(locked).map_err(exception)
}

/// Runs a job that counts through recordings.
pub(crate) fn run_counting<T: Send>(
    py: Python<'_>,
    job: impl FnOnce(Progress<'_>) -> Result<T, Failure> + Send,
) -> PyResult<T> {
    let display = py.import("bispec._progress")?;
    let is_main = display.call_method0("is_main_thread")?.extract()?;
    let pool =
        pool(py, if is_main { Work::MainThread } else { Work::OtherThreads }).map_err(exception)?;
    let counts = Mutex::new((0, 0));
    let lock_counts = || counts.lock().unwrap_or_else(PoisonError::into_inner);
    let counted = || job(&|done, total| *lock_counts() = (done, total));
    if !is_main {
        return py.detach(|| pool.threads.install(counted)).map_err(exception);
    }

    let line = display.call_method0("Line")?.unbind();
    let start = Instant::now();
    let tick = || {
        let (done, total) = *lock_counts();
        Python::attach(|py| {
            py.check_signals()?;
            line.call_method1(py, "show", (done, total, start.elapsed().as_secs_f64())).map(drop)
        })
    };
    let outcome = py.detach(|| run_until_interrupted(pool, counted, tick));
    line.call_method0(py, "clear")?;
    outcome?.map_err(exception)
}

/// Runs a job to its end. If `tick` fails, the job is stopped and that error is given.
fn run_until_interrupted<T: Send>(
    pool: &Pool,
    job: impl FnOnce() -> Result<T, Failure> + Send,
    tick: impl Fn() -> PyResult<()>,
) -> PyResult<Result<T, Failure>> {
    let (sender, receiver) = mpsc::channel();
    // The last job may have been stopped.
    pool.switch.set(false);
    pool.threads.in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(job())));
        loop {
            match receiver.recv_timeout(TICK) {
                Ok(outcome) => return Ok(outcome),
                // The scope passes the panic on.
                Err(RecvTimeoutError::Disconnected) => return Ok(Err("the job panicked".into())),
                Err(RecvTimeoutError::Timeout) => tick().inspect_err(|_| pool.switch.set(true))?,
            }
        }
    })
}
