//! Asking long work to stop early, as when a user presses Ctrl-C in Python.
//!
//! Each thread that may be stopped [obeys](Switch::obey) a [`Switch`], and long loops call [`check`].
//! On any other thread, that always succeeds.
//!
//! ```
//! let switch = halt::Switch::default();
//! switch.obey();
//! assert!(halt::check().is_ok());
//! switch.set(true);
//! assert!(halt::check().is_err());
//! ```

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static OBEYED: RefCell<Option<Switch>> = const { RefCell::new(None) };
}

/// Whether work should stop. Its clones are the same switch.
#[derive(Debug, Clone, Default)]
pub struct Switch(Arc<AtomicBool>);

impl Switch {
    /// Makes the calling thread obey it. For a thread pool, call this as each thread starts.
    pub fn obey(&self) {
        OBEYED.set(Some(self.clone()));
    }

    /// Asks for work to stop, or lets it run again.
    pub fn set(&self, should_stop: bool) {
        self.0.store(should_stop, Ordering::Relaxed);
    }
}

/// The work was asked to stop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("interrupted")]
pub struct Halted;

/// Fails if this thread's switch is set.
pub fn check() -> Result<(), Halted> {
    OBEYED.with_borrow(|obeyed| {
        if let Some(switch) = obeyed
            && switch.0.load(Ordering::Relaxed)
        {
            return Err(Halted);
        }
        Ok(())
    })
}
