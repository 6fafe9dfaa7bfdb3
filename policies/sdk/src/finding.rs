use serde_json::Value;

use crate::{line::Line, object::Reference, severity::Severity};

/// Something that a rule found. Start one with [`Rule::finding`](crate::Rule::finding). The fields are public for tests to read.
#[derive(Clone, Debug, PartialEq)]
#[must_use = "give the finding to `Context::report`"]
#[non_exhaustive]
#[allow(missing_docs, reason = "the method that sets each field describes it")]
pub struct Finding {
    pub rule: &'static str,
    pub key: String,
    pub severity: Severity,
    pub message: String,
    pub about: Option<Reference>,
    pub path: Option<String>,
    pub label: String,
    pub related: Vec<Related>,
    pub notes: Vec<String>,
    pub help: Vec<String>,
    pub data: Value,
    pub tables: Vec<Table>,
    pub timeline: Vec<Step>,
    pub extent: u32,
    pub happened: bool,
    pub denies: bool,
    pub fixes: Vec<Fix>,
    pub explains: Vec<(Reference, &'static str)>,
    pub symptom_of: Vec<(Reference, &'static str)>,
    pub chain: Vec<String>,
    pub fails: Option<&'static str>,
    pub quotes: Vec<(u64, String)>,
}

impl Finding {
    pub(crate) fn new(rule: &'static str, severity: Severity, message: String) -> Self {
        Self {
            rule,
            key: String::new(),
            severity,
            message,
            about: None,
            path: None,
            label: String::new(),
            related: Vec::new(),
            notes: Vec::new(),
            help: Vec::new(),
            data: Value::Null,
            tables: Vec::new(),
            timeline: Vec::new(),
            extent: 1,
            happened: false,
            denies: false,
            fixes: Vec::new(),
            explains: Vec::new(),
            symptom_of: Vec::new(),
            chain: Vec::new(),
            fails: None,
            quotes: Vec::new(),
        }
    }

    /// Tells apart several findings of one rule on one object.
    pub fn key(self, key: impl Into<String>) -> Self {
        Self { key: key.into(), ..self }
    }

    /// Overrides the rule's severity.
    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Names the object at fault, when that is not the one being judged. A survey must.
    pub fn about(self, object: &Reference) -> Self {
        Self { about: Some(object.clone()), ..self }
    }

    /// The JSON Pointer of the field at fault, and a few words to print under it.
    pub fn at(self, path: impl Into<String>, label: impl Into<String>) -> Self {
        Self { path: Some(path.into()), label: label.into(), ..self }
    }

    /// Another field, of this or another object, that explains the finding.
    pub fn related(mut self, object: &Reference, path: impl Into<String>, label: impl Into<String>) -> Self {
        self.related.push(Related { object: object.clone(), path: path.into(), label: label.into() });
        self
    }

    /// A fact that the message leaves out.
    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }

    /// What to do next. A denial quotes it.
    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help.push(text.into());
        self
    }

    /// A JSON object with the details, for programs.
    pub fn data(self, data: Value) -> Self {
        Self { data, ..self }
    }

    /// Details, for people.
    pub fn table(mut self, table: Table) -> Self {
        self.tables.push(table);
        self
    }

    /// Adds a line to the timeline. `when` is any short label, such as a time or a generation.
    pub fn step(mut self, when: impl Into<String>, what: impl Into<String>) -> Self {
        self.timeline.push(Step { when: when.into(), what: what.into(), at_fault: false });
        self
    }

    /// Adds the write that broke the rule to the timeline.
    pub fn faulty_step(mut self, when: impl Into<String>, what: impl Into<String>) -> Self {
        self.timeline.push(Step { when: when.into(), what: what.into(), at_fault: true });
        self
    }

    /// The number of things affected, such as nodes; 1 by default. The host rejects a fix with a step that raises it.
    pub fn extent(self, count: usize) -> Self {
        Self { extent: count.try_into().unwrap_or(u32::MAX), ..self }
    }

    /// Makes this a historical finding: one about a past event, which stays until it is reported again under its key
    /// or withdrawn. Other findings last until the object is next judged.
    pub fn happened(self) -> Self {
        Self { happened: true, ..self }
    }

    /// Denies the request under review, which the rule must [allow](crate::Rule::may_deny). Outside admission it does nothing.
    pub fn deny(self) -> Self {
        Self { denies: true, ..self }
    }

    /// Proposes a fix. Of several, the host offers the first that it can verify.
    pub fn fix(mut self, fix: Fix) -> Self {
        self.fixes.push(fix);
        self
    }

    /// Says that this finding accounts for some trouble of an object. `aspect` is any word on which policies agree.
    pub fn explains(mut self, object: &Reference, aspect: &'static str) -> Self {
        self.explains.push((object.clone(), aspect));
        self
    }

    /// Lists this finding under another, of any policy, that [explains](Self::explains) that trouble. Of several
    /// causes the first that is explained counts, and with none the finding stands alone.
    pub fn symptom_of(mut self, object: &Reference, aspect: &'static str) -> Self {
        self.symptom_of.push((object.clone(), aspect));
        self
    }

    /// Adds a link to the chain from what the user sees to the cause. A symptom's links go before its cause's.
    pub fn link(mut self, text: impl Into<String>) -> Self {
        self.chain.push(text.into());
        self
    }

    /// Counts the finding against this [`Check`](crate::Check) alone, where several name its rule.
    pub fn fails(self, check: &'static str) -> Self {
        Self { fails: Some(check), ..self }
    }

    /// Shows a line of a log or a paste as evidence.
    pub fn quotes(mut self, line: &Line, label: impl Into<String>) -> Self {
        self.quotes.push((line.id, label.into()));
        self
    }
}

/// A field that helps to explain a finding.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the arguments of `Finding::related`")]
pub struct Related {
    pub object: Reference,
    pub path: String,
    pub label: String,
}

/// A line of a finding's timeline.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the arguments of `Finding::step`")]
pub struct Step {
    pub when: String,
    pub what: String,
    pub at_fault: bool,
}

/// A way to clear a finding. The host offers it only if the finding ends up gone and no step makes anything worse.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Fix {
    /// What the fix does.
    pub description: String,
    /// The steps, in order: an object, and a JSON Patch for it.
    pub patches: Vec<(Reference, Value)>,
}

impl Fix {
    /// A fix with no steps yet.
    pub fn new(description: impl Into<String>) -> Self {
        Self { description: description.into(), patches: Vec::new() }
    }

    /// Adds a step: an RFC 6902 patch to declared fields of one object.
    pub fn patch(mut self, target: &Reference, patch: Value) -> Self {
        self.patches.push((target.clone(), patch));
        self
    }
}

/// Rows of plain text for a person to read.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// What the table shows.
    pub title: String,
    /// The column headings.
    pub columns: Vec<String>,
    /// One cell for each column, row by row.
    pub rows: Vec<Vec<String>>,
    /// The indexes of the rows that deserve attention.
    pub marked: Vec<u32>,
}

impl Table {
    /// A table with no rows yet.
    pub fn new(title: impl Into<String>, columns: &[&str]) -> Self {
        let columns = columns.iter().map(|&column| column.into()).collect();
        Self { title: title.into(), columns, rows: Vec::new(), marked: Vec::new() }
    }

    /// Adds a row, marked if it deserves attention.
    pub fn push(&mut self, cells: impl Into<Vec<String>>, marked: bool) {
        if marked {
            self.marked.extend(u32::try_from(self.rows.len()));
        }
        self.rows.push(cells.into());
    }
}
