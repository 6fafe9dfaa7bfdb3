//! The notice that a component is older than its source.

use crate::{Policy, authoring, cli::output, report::text};

pub(super) fn warn_if_stale(policy: &Policy) {
    if let Some(notice) = authoring::stale_build_notice(policy) {
        output::eprint(|out| text::notice(&notice, out));
    }
}
