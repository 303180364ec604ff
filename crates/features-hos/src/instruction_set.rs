use fearless_simd::{Level, Simd};

/// A SIMD instruction set that this processor is known to have.
#[derive(Debug, Clone, Copy)]
pub struct InstructionSet {
    name: &'static str,
    pub(crate) level: Level,
}

impl InstructionSet {
    /// The fastest one, chosen at run time.
    pub fn best() -> Self {
        Self::available()[0]
    }

    /// All that can run here, fastest first. The last is always `portable`.
    pub fn available() -> Vec<Self> {
        let detected = Level::new();
        let candidates = [
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx512", detected.as_avx512().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("avx2", detected.as_avx2().map(Simd::level)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            ("sse2", detected.as_sse2().map(Simd::level)),
            #[cfg(target_arch = "aarch64")]
            ("neon", detected.as_neon().map(Simd::level)),
            ("portable", Some(Level::fallback())),
        ];
        candidates
            .into_iter()
            .filter_map(|(name, level)| Some(Self { name, level: level? }))
            .collect()
    }

    /// `avx512`, `avx2`, `sse2`, `neon` or `portable`.
    pub fn name(self) -> &'static str {
        self.name
    }
}
