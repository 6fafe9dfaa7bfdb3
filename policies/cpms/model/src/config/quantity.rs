//! Kubernetes quantities, which compare by amount.

use serde_json::Value;

/// A quantity in billionths, rounded up as Kubernetes rounds. `None` if it is not one. Absent is zero.
pub(super) fn amount(value: &Value) -> Option<i128> {
    match value {
        Value::Null => Some(0),
        Value::String(text) => parse(text.trim()),
        Value::Number(number) => parse(&number.to_string()),
        _ => None,
    }
}

fn parse(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (number, suffix) = unsigned.split_at(unsigned.find(char::is_alphabetic).unwrap_or(unsigned.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let position = |units: &[&str]| units.iter().zip(0i32..).find(|(unit, _)| **unit == suffix).map(|(_, at)| at);
    let (twos, tens) = if let Some(at) = position(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]) {
        (10 * (at + 1), 0)
    } else if let Some(at) = position(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]) {
        (0, 3 * (at - 3))
    } else {
        (0, i32::from(suffix.strip_prefix(['e', 'E'])?.parse::<i8>().ok()?))
    };
    let digits = format!("{whole}{fraction}").parse::<u128>().ok()?.checked_mul(1 << twos)?;
    let tens = tens + 9 - i32::try_from(fraction.len()).ok()?;
    let scale = 10u128.checked_pow(tens.unsigned_abs())?;
    let size = i128::try_from(if tens < 0 { digits.div_ceil(scale) } else { digits.checked_mul(scale)? }).ok()?;
    Some(if text.starts_with('-') { -size } else { size })
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn spellings_of_one_amount_are_equal() {
        for same in ["16384Mi", "17179869184", "0.015625Ti", "17.179869184G", "17179869184e0", "+16Gi"] {
            assert_eq!(parse(same), parse("16Gi"), "{same}");
        }
        assert_eq!([parse("1500m"), parse("-1"), parse("0.1n")], [Some(1_500_000_000), Some(-1_000_000_000), Some(1)]);
        assert_ne!(parse("120G"), parse("120Gi"));
    }

    #[test]
    fn nonsense_has_no_amount() {
        for text in ["", "Gi", "16GB", "1.2.3", "1e99999", "1é"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
