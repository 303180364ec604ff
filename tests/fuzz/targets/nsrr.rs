//! Runs [`fuzz::nsrr`] under libFuzzer.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    fuzz::nsrr(data);
});
