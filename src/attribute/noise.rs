//! Randomness that is a function of its seed, and so the same on every machine and after any jump.

/// Scatters two numbers into one, with the finaliser of SplitMix64.
pub fn mix(seed: u64, number: u64) -> u64 {
    let scatter = |mut bits: u64| {
        bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ bits >> 31
    };
    scatter(scatter(seed.wrapping_add(0x9e37_79b9_7f4a_7c15)).wrapping_add(number))
}

pub fn hash_name(name: &str) -> u64 {
    crate::name::fold(name).bytes().fold(0, |hash, byte| mix(hash, byte.into()))
}

/// The `number`th of a seed's values, from 0 up to 1.
pub fn random(seed: u64, number: i64) -> f64 {
    (mix(seed, number as u64) >> 40) as f64 / f64::from(1 << 24)
}

/// Glides from one random value to the next as `at` passes each whole number.
pub fn smooth(seed: u64, at: f64) -> f64 {
    let (whole, share) = (at.floor() as i64, at - at.floor());
    let (from, to) = (random(seed, whole), random(seed, whole.wrapping_add(1)));
    from + (to - from) * share.powi(3) * (share * (share * 6.0 - 15.0) + 10.0)
}
