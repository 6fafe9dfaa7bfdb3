use std::time::Duration;

use crate::{Limits, Size};

/// The flags that change [`Limits`].
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub(super) struct LimitArgs {
    /// Processor time for one evaluation
    #[arg(long, value_name = "TIME", default_value = "1s", value_parser = duration, hide_short_help = true)]
    max_evaluation_time: Duration,
    /// Memory for one evaluation
    #[arg(long, value_name = "SIZE", default_value_t = Limits::default().evaluation_memory, hide_short_help = true)]
    max_evaluation_memory: Size,
    /// Output of one evaluation
    #[arg(long, value_name = "SIZE", default_value_t = Limits::default().evaluation_output, hide_short_help = true)]
    max_evaluation_output: Size,
    /// What a policy may remember of one object
    #[arg(long, value_name = "SIZE", default_value_t = Limits::default().kept_memory, hide_short_help = true)]
    max_kept_memory: Size,
    /// One object
    #[arg(long, value_name = "SIZE", default_value_t = Limits::default().object_size, hide_short_help = true)]
    max_object_size: Size,
    /// Levels of nesting in one object
    #[arg(long, value_name = "LEVELS", default_value_t = Limits::default().nesting, hide_short_help = true)]
    max_nesting: usize,
    /// How many times its own size a YAML document may grow by aliases
    #[arg(long, value_name = "TIMES", default_value_t = Limits::default().alias_expansion, hide_short_help = true)]
    max_alias_expansion: usize,
    /// One archive, unpacked
    #[arg(long, value_name = "SIZE", default_value_t = Limits::default().archive_size, hide_short_help = true)]
    max_archive_size: Size,
    /// Archives inside archives
    #[arg(long, value_name = "LEVELS", default_value_t = Limits::default().archive_depth, hide_short_help = true)]
    max_archive_depth: usize,
    /// One admission request
    #[arg(long, value_name = "SIZE", default_value_t = Limits::default().request_size, hide_short_help = true)]
    max_request_size: Size,
    /// One policy component
    #[arg(long, value_name = "SIZE", default_value_t = Limits::default().component_size, hide_short_help = true)]
    max_component_size: Size,
}

impl LimitArgs {
    pub fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.evaluation_time = self.max_evaluation_time;
        limits.evaluation_memory = self.max_evaluation_memory;
        limits.evaluation_output = self.max_evaluation_output;
        limits.kept_memory = self.max_kept_memory;
        limits.object_size = self.max_object_size;
        limits.nesting = self.max_nesting;
        limits.alias_expansion = self.max_alias_expansion;
        limits.archive_size = self.max_archive_size;
        limits.archive_depth = self.max_archive_depth;
        limits.request_size = self.max_request_size;
        limits.component_size = self.max_component_size;
        limits.named_as_flags = true;
        limits
    }
}

pub(super) fn duration(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse::<jiff::SignedDuration>().ok().and_then(|duration| duration.try_into().ok());
    duration.ok_or("expected a time such as `500ms` or `2s`")
}
