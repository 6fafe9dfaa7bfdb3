use crate::{
    common::filter::{self, Condition, Test},
    event::Operation,
};

type Values = &'static [&'static str];

/// Conditions that the host tests before it starts the policy, which is far cheaper. All must hold.
///
/// Fields are JSON Pointers to scalars. They are compared as text, and one that is absent or null counts as `""`.
#[derive(Clone, Debug, Default)]
pub struct Filter(pub(crate) filter::Filter);

impl Filter {
    /// Passes everything.
    pub fn new() -> Self {
        Self::default()
    }

    /// The field holds one of these values.
    pub fn is(self, path: &'static str, values: Values) -> Self {
        self.and(path, Test::Is(owned(values)))
    }

    /// The field holds none of these values.
    pub fn is_not(self, path: &'static str, values: Values) -> Self {
        self.and(path, Test::IsNot(owned(values)))
    }

    /// The old object's field holds one of these values. For admission.
    pub fn was(self, path: &'static str, values: Values) -> Self {
        self.and(path, Test::Was(owned(values)))
    }

    /// The field, which need not be a scalar, differs between the old object and the new. For admission.
    pub fn changed(self, path: &'static str) -> Self {
        self.and(path, Test::Changed)
    }

    fn and(mut self, path: &'static str, test: Test) -> Self {
        self.0.0.push(Condition { path: path.into(), test });
        self
    }

    pub(crate) fn conditions(&self) -> &[Condition] {
        &self.0.0
    }
}

pub(crate) fn owned(values: &[&str]) -> Vec<String> {
    values.iter().map(|&value| value.into()).collect()
}

/// The admission requests that a function reviews. They become the webhook's rules, so keep them narrow.
#[derive(Clone, Debug)]
pub struct Requests {
    pub(crate) operations: &'static [Operation],
    pub(crate) subresource: &'static str,
    pub(crate) filter: Filter,
}

impl Requests {
    /// Requests that do one of these to the object itself.
    pub fn to(operations: &'static [Operation]) -> Self {
        Self { operations, subresource: "", filter: Filter::new() }
    }

    /// Requests to a subresource, such as `status`, instead.
    pub fn subresource(self, subresource: &'static str) -> Self {
        Self { subresource, ..self }
    }

    /// Only those that pass a filter.
    pub fn only(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }
}
