use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

/// A generator whose output is the same on every machine. Each `stream` is independent.
pub fn seeded(seed: u64, stream: u64) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(stream);
    rng
}
