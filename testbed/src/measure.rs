//! What the benchmarks share.

use std::{env, str::FromStr};

/// The numbers on a benchmark's command line, with defaults for those left out. Returns `None` if there are no
/// arguments at all: `cargo bench` passes `--bench`, so then the caller is `cargo test --all-targets`.
pub fn numbers<T: FromStr + Copy, const N: usize>(usage: &str, mut defaults: [T; N]) -> Option<[T; N]> {
    if env::args().len() == 1 {
        return None;
    }
    for (index, word) in env::args().skip(1).filter(|word| word != "--bench").enumerate() {
        let (Some(slot), Ok(number)) = (defaults.get_mut(index), word.parse()) else {
            eprintln!("error: unexpected `{word}`; the arguments are {usage}");
            std::process::exit(2);
        };
        *slot = number;
    }
    Some(defaults)
}

/// The value below which this fraction of the samples lie.
pub fn quantile(samples: &[f64], fraction: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = (sorted.len() as f64 * fraction).ceil() as usize;
    sorted.get(rank.saturating_sub(1)).copied().unwrap_or(f64::NAN)
}

/// The median of each quarter of a run.
pub fn quarters(samples: &[f64]) -> [f64; 4] {
    [0, 1, 2, 3].map(|index| quantile(&samples[samples.len() * index / 4..samples.len() * (index + 1) / 4], 0.5))
}

/// Whether memory ended within a tenth of where it was in the second quarter. The first is for warming up.
pub fn is_flat(samples: &[f64]) -> bool {
    let [_, warm, _, last] = quarters(samples);
    last <= warm * 1.1
}
