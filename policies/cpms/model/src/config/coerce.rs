//! Scalars as the operator's YAML decoder converts them.

use serde_json::{Number, Value};

/// The first `f64` above `i64::MAX`.
const TWO_TO_THE_63: f64 = 9_223_372_036_854_775_808.0;

/// A number that fits an `i64`. The API server stores `4.0` as `4`.
pub(super) fn to_integer(raw: &Value) -> Option<i64> {
    if let Some(integer) = raw.as_i64() {
        return Some(integer);
    }
    let float = raw.as_f64()?;
    if float.fract() == 0.0 && float.abs() < TWO_TO_THE_63 { Some(float as i64) } else { None }
}

/// The string that a number or a boolean becomes in a string field.
pub(super) fn to_text(raw: &Value) -> String {
    if let Some(integer) = to_integer(raw) {
        return integer.to_string();
    }
    match raw.as_number().filter(|number| number.is_f64()).and_then(Number::as_f64) {
        Some(float) => format_float(float as f32),
        None => raw.to_string(),
    }
}

/// Go's `g` format with the fewest digits that identify the value.
fn format_float(float: f32) -> String {
    let scientific = format!("{float:e}");
    let Some((digits, exponent)) = scientific.split_once('e') else {
        return if float > 0.0 { "+Inf" } else { "-Inf" }.into();
    };
    match exponent.parse::<i32>().unwrap_or_default() {
        -4..6 => float.to_string(),
        exponent => format!("{digits}e{exponent:+03}"),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_fraction_keeps_32_bits() {
        for (number, text) in [
            (json!(0.1234567891), "0.12345679"),
            (json!(0.0001), "0.0001"),
            (json!(0.000015), "1.5e-05"),
            (json!(123456.5), "123456.5"),
            (json!(1234567.5), "1.2345675e+06"),
            (json!(1e21), "1e+21"),
            (json!(1e300), "+Inf"),
            (json!(4.0), "4"),
            (json!(u64::MAX), "18446744073709551615"),
        ] {
            assert_eq!(to_text(&number), text);
        }
    }
}
