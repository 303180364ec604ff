//! Runs [`fuzz::sidecar`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    fuzz::sidecar(data);
});
