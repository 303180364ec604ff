//! Running work without the GIL, and turning its errors into exceptions.

use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub(crate) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A forked process inherits a pool with no threads, on which work would wait for ever, so each
/// process makes its own. The lock is only taken with the GIL, so never during a fork.
fn pool(_gil: Python<'_>) -> Result<&'static ThreadPool, Failure> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let (mut known, process) =
        (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    match *known {
        Some((owner, pool)) if owner == process => Ok(pool),
        _ => Ok(known.insert((process, Box::leak(Box::new(ThreadPoolBuilder::new().build()?)))).1),
    }
}

fn exception(failure: Failure) -> PyErr {
    use store::Problem::{Text, Write};
    match failure.downcast_ref() {
        Some(pipeline::Error::Store(store::Error {
            problem: Write(_) | Text(delimited::Error::Io(_)),
            ..
        })) => PyOSError::new_err(failure.to_string()),
        _ => PyValueError::new_err(failure.to_string()),
    }
}

pub(crate) fn run<T: Send>(
    py: Python<'_>,
    job: impl FnOnce() -> Result<T, Failure> + Send,
) -> PyResult<T> {
    pool(py).and_then(|pool| py.detach(|| pool.install(job))).map_err(exception)
}
