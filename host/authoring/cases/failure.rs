//! Why a case fails, and where in the case.

use crate::{model::Problem, yaml::Document};

pub(super) struct Failure {
    /// A JSON Pointer into the case.
    pub pointer: String,
    pub message: String,
}

impl Failure {
    pub fn new(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self { pointer: pointer.into(), message: message.into() }
    }

    /// For `map_err`: gives a message its place.
    pub fn at(pointer: impl Into<String>) -> impl FnOnce(String) -> Self {
        move |message| Self::new(pointer, message)
    }

    /// Locates the failure in the file that holds its case.
    pub fn into_problem(self, file: &Document, case_index: usize) -> Problem {
        Problem::input(file.locate(&format!("/cases/{case_index}{}", self.pointer)), self.message)
    }
}
