//! `bispec._native`, the compiled part of the Python package.
//!
//! Numbers cross as flat `float64` arrays, and everything else as JSON. The Python modules beside
//! this one give them their shapes and names.

#![cfg(feature = "bindings")]

mod advice;
mod cleaning;
mod clusters;
mod conversation;
mod coupling;
mod input;
mod model;
mod results;
mod runtime;
mod settings;
mod signals;
mod stream;
mod table;

use pyo3::prelude::*;

/// Any error, on its way to becoming an exception.
type Failure = Box<dyn std::error::Error + Send + Sync>;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::cleaning::Cleaned;
    #[pymodule_export]
    use crate::clusters::Clusters;
    #[pymodule_export]
    use crate::conversation::{Conversation, voice_contours};
    #[pymodule_export]
    use crate::coupling::analyse_coupling;
    #[pymodule_export]
    use crate::input::Input;
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::results::{Evaluation, Predictions, save_figures, save_report};
    #[pymodule_export]
    use crate::signals::{higher_order, read};
    #[pymodule_export]
    use crate::stream::Stream;
    #[pymodule_export]
    use crate::table::save_table;

    #[pymodule_export]
    const AUDIO_RATE: f64 = dsp_core::AUDIO_RATE;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        pyo3::types::PyModuleMethods::add(
            module,
            "ROLES",
            [&delimited::LABEL[..], &delimited::SUBJECT].concat(),
        )
    }
}
