use crate::{finding::Finding, severity::Severity};

/// One thing that a policy can find.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    pub(crate) name: &'static str,
    pub(crate) severity: Severity,
    pub(crate) summary: &'static str,
    pub(crate) documentation: &'static str,
    pub(crate) off_by_default: bool,
    pub(crate) may_deny: bool,
    pub(crate) question: Option<&'static str>,
}

impl Rule {
    /// A rule named `family/rule`, with its usual severity and one line on what it finds.
    pub const fn new(name: &'static str, severity: Severity, summary: &'static str) -> Self {
        Self { name, severity, summary, documentation: "", off_by_default: false, may_deny: false, question: None }
    }

    /// The Markdown that `plimsoll explain` prints under the summary.
    pub const fn documented(self, documentation: &'static str) -> Self {
        Self { documentation, ..self }
    }

    /// Leaves the rule off until the user asks for it.
    pub const fn off_by_default(self) -> Self {
        Self { off_by_default: true, ..self }
    }

    /// Lets the rule's findings [deny](Finding::deny) admission requests.
    pub const fn may_deny(self) -> Self {
        Self { may_deny: true, ..self }
    }

    /// The user's question that the rule helps to answer, in place of [its policy's](crate::Policy::answers).
    pub const fn answers(self, question: &'static str) -> Self {
        Self { question: Some(question), ..self }
    }

    /// The name that users see.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Starts a finding. The message is one line that says what happened or will happen.
    pub fn finding(&self, message: impl Into<String>) -> Finding {
        Finding::new(self.name, self.severity, message.into())
    }
}
