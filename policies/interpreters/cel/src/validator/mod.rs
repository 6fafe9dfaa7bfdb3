//! Conditions, variables and validations, which a ValidatingAdmissionPolicy and a template in CEL have alike.

mod compile;
mod evaluate;
mod failure;

pub(crate) use compile::Validator;
