//! A ValidatingAdmissionPolicy, with one binding.

mod matching;
mod params;
mod policy;

pub(crate) use policy::policy;
