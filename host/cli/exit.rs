//! Exit codes, and the flags that decide them.

use crate::{Severity, Threshold, Verdict};

pub(super) const CODES: &str = "Exit codes, of which the first that applies wins:
  2  could not do the job: bad usage, an unreadable input, a policy that failed
  1  a finding at or above --fail-on
  3  something is undecided, or the input held nothing that any policy checks
  0  checked and clean";

/// How a command ends. The output format plays no part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exit {
    Clean = 0,
    Findings = 1,
    Failed = 2,
    Undecided = 3,
}

/// What makes a run fail.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(next_help_heading = "Exit code")]
pub(super) struct ThresholdArgs {
    /// The least severity of a finding that makes the exit code 1
    #[arg(long, value_enum, default_value_t, value_name = "SEVERITY")]
    fail_on: FailOn,
    /// Exit 0 rather than 3 when something is undecided or there was nothing to check
    #[arg(long)]
    allow_undecided: bool,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum FailOn {
    #[default]
    Error,
    Warning,
    Note,
    Never,
}

impl ThresholdArgs {
    pub fn threshold(self) -> Threshold {
        let mut threshold = Threshold::default();
        threshold.allow_undecided = self.allow_undecided;
        threshold.fail_on = match self.fail_on {
            FailOn::Error => Some(Severity::Error),
            FailOn::Warning => Some(Severity::Warning),
            FailOn::Note => Some(Severity::Note),
            FailOn::Never => None,
        };
        threshold
    }
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Clean => Self::Clean,
            Verdict::Found => Self::Findings,
            Verdict::Failed => Self::Failed,
            Verdict::Undecided => Self::Undecided,
        }
    }
}
