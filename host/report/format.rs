//! The report formats.

/// A form in which a report can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For a person at a terminal. It has ANSI styles, for the caller's stream to keep or strip.
    Text,
    /// For programs.
    Json,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
    /// JUnit XML, for a CI system's test view.
    Junit,
    /// GitHub Actions annotations.
    Github,
    /// One self-contained page, to attach to a support case.
    Html,
}
