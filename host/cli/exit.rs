use crate::model::{Report, Severity};

pub(super) const CODES: &str = "Exit codes, of which the first that applies wins:
  2  could not do the job: bad usage, an unreadable input, a policy that failed
  1  a finding at or above --fail-on
  3  something is undecided, or the input held nothing that any policy checks
  0  checked and clean";

/// How a command ends. The output format plays no part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exit {
    Clean = 0,
    Found = 1,
    Failed = 2,
    Undecided = 3,
}

/// What makes a run fail.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(next_help_heading = "Exit code")]
pub(super) struct Threshold {
    /// The least severity of a finding that makes the exit code 1
    #[arg(long, value_enum, default_value_t, value_name = "SEVERITY")]
    fail_on: FailOn,
    /// Exit 0 rather than 3 when something is undecided or there was nothing to check
    #[arg(long)]
    pub allow_undecided: bool,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum FailOn {
    #[default]
    Error,
    Warning,
    Note,
    Never,
}

impl Threshold {
    pub fn severity(self) -> Option<Severity> {
        match self.fail_on {
            FailOn::Error => Some(Severity::Error),
            FailOn::Warning => Some(Severity::Warning),
            FailOn::Note => Some(Severity::Note),
            FailOn::Never => None,
        }
    }

    pub fn exit(self, report: &Report) -> Exit {
        let fails = |severity| self.severity().is_some_and(|least| severity >= least);
        if !report.errors.is_empty() {
            Exit::Failed
        } else if report.findings.iter().any(|finding| fails(finding.severity)) {
            Exit::Found
        } else if !self.allow_undecided && (!report.undecided.is_empty() || report.summary.checked == 0) {
            Exit::Undecided
        } else {
            Exit::Clean
        }
    }
}
