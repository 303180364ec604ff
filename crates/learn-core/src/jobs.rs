use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

/// Runs `job(0)` to `job(count − 1)` in parallel, with at most one under way for each thread.
///
/// A plain parallel iterator gives no such bound when the jobs are parallel themselves: a thread
/// that waits for part of one job starts another, and their memory adds up.
pub fn map_jobs<T: Send>(count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let claim_job = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        (index < count).then_some(index)
    };
    let run_worker = |_| std::iter::from_fn(claim_job).map(|index| (index, job(index)));
    let workers = (0..rayon::current_num_threads().min(count)).into_par_iter().with_max_len(1);
    let mut done: Vec<(usize, T)> = workers.flat_map_iter(run_worker).collect();
    done.sort_unstable_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_work_never_starts_more_jobs_than_threads() {
        let running = AtomicUsize::new(0);
        let most = AtomicUsize::new(0);
        let job = |index: usize| {
            let now_running = running.fetch_add(1, Ordering::SeqCst) + 1;
            most.fetch_max(now_running, Ordering::SeqCst);
            let sum: usize = (0..2000).into_par_iter().with_max_len(1).map(|_| index).sum();
            running.fetch_sub(1, Ordering::SeqCst);
            sum / 2000
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        assert!(pool.install(|| map_jobs(300, job)).into_iter().eq(0..300));
        assert!(most.into_inner() <= 3);
    }
}
