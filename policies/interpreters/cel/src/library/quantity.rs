//! Resource quantities, such as `100m` and `2Gi`.

use std::{any::Any, cmp::Ordering};

use cel::{
    DeclarationError, Env, ExecutionError,
    common::{
        types::{CelBool, CelDouble, CelInt, INT_TYPE, Kind, STRING_TYPE, Type},
        value::{CowVal, StaticVal, Val},
    },
};

use super::support::{Arguments, OWN_LIMIT, Outcome, argument, text};

const QUANTITY_TYPE: Type = Type::simple_type(Kind::Opaque, "kubernetes.Quantity");
const NANOS: i128 = 1_000_000_000;

/// In billionths, to which Kubernetes rounds up.
#[derive(Clone, Copy, Debug)]
struct Quantity {
    nanos: i128,
    /// Kubernetes holds it as a 64-bit integer with no negative exponent. To it, `1000m` and `1.5Gi` are not.
    is_integer: bool,
}

enum ParseError {
    Malformed,
    /// Kubernetes could hold it.
    TooLarge,
}

pub(super) fn add(env: &mut Env) -> Result<(), DeclarationError> {
    env.add_overload("quantity", "string_to_quantity", vec![STRING_TYPE], |arguments| {
        match Quantity::parse(text(&arguments, 0)?) {
            Ok(quantity) => Ok(CowVal::owned(quantity)),
            Err(ParseError::Malformed) => Err(ExecutionError::function_error("quantity", "it is not a quantity")),
            Err(ParseError::TooLarge) => Err(too_large()),
        }
    })?;
    env.add_overload("isQuantity", "is_quantity", vec![STRING_TYPE], |arguments| {
        boolean(!matches!(Quantity::parse(text(&arguments, 0)?), Err(ParseError::Malformed)))
    })?;
    env.add_overload("sign", "quantity_sign", vec![QUANTITY_TYPE], |arguments| {
        integer(own(&arguments)?.nanos.signum() as i64)
    })?;
    let mut method = |name: &str, parameters: Vec<Type>, function| {
        let id = format!("quantity_{name}_{}", parameters.first().map_or("", Type::name));
        env.add_member_overload(name, &id, QUANTITY_TYPE, parameters, function)
    };
    method("isInteger", Vec::new(), |arguments| boolean(own(&arguments)?.as_integer().is_some()))?;
    method("asInteger", Vec::new(), |arguments| {
        integer(
            own(&arguments)?
                .as_integer()
                .ok_or_else(|| ExecutionError::function_error("asInteger", "it is not an integer"))?,
        )
    })?;
    method("asApproximateFloat", Vec::new(), |arguments| {
        Ok(CowVal::owned(CelDouble::from(own(&arguments)?.nanos as f64 / NANOS as f64)))
    })?;
    method("compareTo", vec![QUANTITY_TYPE], |arguments| integer(compare(&arguments)? as i64))?;
    method("isGreaterThan", vec![QUANTITY_TYPE], |arguments| boolean(compare(&arguments)?.is_gt()))?;
    method("isLessThan", vec![QUANTITY_TYPE], |arguments| boolean(compare(&arguments)?.is_lt()))?;
    for other in [|| QUANTITY_TYPE, || INT_TYPE] {
        method("add", vec![other()], |arguments| combine(arguments, i128::checked_add))?;
        method("sub", vec![other()], |arguments| combine(arguments, i128::checked_sub))?;
    }
    Ok(())
}

fn boolean<'b, 'v>(value: bool) -> Outcome<'b, 'v> {
    Ok(CowVal::owned(CelBool::from(value)))
}

fn integer<'b, 'v>(value: i64) -> Outcome<'b, 'v> {
    Ok(CowVal::owned(CelInt::from(value)))
}

fn too_large() -> ExecutionError {
    ExecutionError::function_error(OWN_LIMIT, "a quantity is too large")
}

fn own(arguments: &[CowVal]) -> Result<Quantity, ExecutionError> {
    argument(arguments, 0).copied()
}

fn other(arguments: &[CowVal]) -> Result<Quantity, ExecutionError> {
    let whole = |number: &CelInt| Quantity { nanos: i128::from(*number.inner()) * NANOS, is_integer: true };
    argument(arguments, 1).map(whole).or_else(|_| argument(arguments, 1).copied())
}

fn compare(arguments: &[CowVal]) -> Result<Ordering, ExecutionError> {
    Ok(own(arguments)?.nanos.cmp(&other(arguments)?.nanos))
}

fn combine<'b, 'v>(arguments: Arguments<'b, 'v>, operate: fn(i128, i128) -> Option<i128>) -> Outcome<'b, 'v> {
    let (a, b) = (own(&arguments)?, other(&arguments)?);
    let nanos = operate(a.nanos, b.nanos).ok_or_else(too_large)?;
    Ok(CowVal::owned(Quantity { nanos, is_integer: a.is_integer && b.is_integer }))
}

impl Quantity {
    fn parse(text: &str) -> Result<Self, ParseError> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (number, suffix) =
            unsigned.split_at(unsigned.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(unsigned.len()));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let position = |suffixes: &[&str]| (0..).zip(suffixes).find(|(_, own)| **own == suffix).map(|(index, _)| index);
        let binary = position(&["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]).map(|index: i32| 10 * (index + 1));
        let decimal = position(&["n", "u", "m", "", "k", "M", "G", "T", "P", "E"]).map(|index| 3 * (index - 3));
        let exponent = decimal.or(binary.map(|_| 0)).or_else(|| suffix.strip_prefix(['e', 'E'])?.parse().ok());
        let exponent = exponent.filter(|_| !text.is_empty() && !fraction.contains('.')).ok_or(ParseError::Malformed)?;

        let digits =
            format!("{}{fraction}", Some(whole.trim_start_matches('0')).filter(|it| !it.is_empty()).unwrap_or("0"));
        let scale = i64::from(exponent) - fraction.len() as i64;
        let nanos = digits.parse::<u128>().ok().and_then(|digits| {
            let value = digits.checked_mul(1 << binary.unwrap_or(0))?;
            let power = 10_u128.checked_pow((scale + 9).unsigned_abs().try_into().ok()?)?;
            i128::try_from(if scale >= -9 { value.checked_mul(power)? } else { value.div_ceil(power) }).ok()
        });
        let nanos = nanos.ok_or(ParseError::TooLarge)?;
        let nanos = if binary.is_some() { nanos.min(i128::from(i64::MAX) * NANOS) } else { nanos };
        let max_digits = binary.map_or(18, |bits| 14 - bits * 3 / 10);
        Ok(Self {
            nanos: if text.starts_with('-') { -nanos } else { nanos },
            is_integer: scale >= 0 && digits.len() as i64 <= max_digits.into(),
        })
    }

    fn as_integer(self) -> Option<i64> {
        (self.nanos / NANOS).try_into().ok().filter(|_| self.is_integer)
    }
}

impl StaticVal for Quantity {}

impl Val for Quantity {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        static TYPE: Type = QUANTITY_TYPE;
        &TYPE
    }

    fn equals(&self, other: &dyn Val) -> bool {
        other.downcast_ref::<Self>().is_some_and(|other| other.nanos == self.nanos)
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v>
    where
        Self: 'v,
    {
        Box::new(*self)
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}
