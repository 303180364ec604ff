//! Running work without the GIL, and turning its errors into exceptions.

use std::sync::{Mutex, PoisonError};

use pipeline::{Error, Remedy};
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

pub(crate) type Failure = Box<dyn std::error::Error + Send + Sync>;

/// A forked process inherits a pool with no threads, on which work would wait for ever, so each
/// process makes its own. The lock is only taken with the GIL, so never during a fork.
fn pool(_gil: Python<'_>) -> Result<&'static ThreadPool, Failure> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let mut known = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    let process = std::process::id();
    if let Some((_, pool)) = known.filter(|&(owner, _)| owner == process) {
        return Ok(pool);
    }
    let pool = Box::leak(Box::new(ThreadPoolBuilder::new().build()?));
    *known = Some((process, pool));
    Ok(pool)
}

fn keyword(remedy: Remedy) -> String {
    match remedy {
        Remedy::Rate => "rate=".into(),
        Remedy::Resample(rate) => format!("resample={rate}"),
        Remedy::Channels => "channels=".into(),
        Remedy::Impute => "reduce=\"impute\"".into(),
        Remedy::AllowUpsample => "allow_upsample=True".into(),
        Remedy::SkipBad => "skip_bad=True".into(),
        Remedy::Pattern(example) => format!("pattern={example:?}"),
        Remedy::OneSpeaker => "one_speaker=True, in predict".into(),
        Remedy::Weights => "weights=, in load_model".into(),
        Remedy::Bins => "bins=3".into(),
        Remedy::Whole => "utterances=False".into(),
        Remedy::Map => "map={\"FROM\": \"TO\"}".into(),
        Remedy::Shard => "shard=, in extract_table".into(),
    }
}

fn exception(failure: Failure) -> PyErr {
    use store::Problem::{Text, Write};
    let mut message = failure.to_string();
    let Some(error) = failure.downcast_ref::<Error>() else {
        return PyValueError::new_err(message);
    };
    let keywords: Vec<String> = error.remedies().into_iter().map(keyword).collect();
    if !keywords.is_empty() {
        message += &format!("\nKeywords that may help: {}", keywords.join("; "));
    }
    match error {
        Error::Store(stored) | Error::Input(corpus::InputError::Store(stored))
            if matches!(stored.problem, Write(_) | Text(delimited::Error::Io(_))) =>
        {
            PyOSError::new_err(message)
        }
        _ => PyValueError::new_err(message),
    }
}

pub(crate) fn run<T: Send>(
    py: Python<'_>,
    job: impl FnOnce() -> Result<T, Failure> + Send,
) -> PyResult<T> {
    pool(py).and_then(|pool| py.detach(|| pool.install(job))).map_err(exception)
}
