//! Runs [`fuzz::text_grid`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    fuzz::text_grid(data);
});
