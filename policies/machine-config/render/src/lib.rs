//! How the machine config operator reads, merges and refuses MachineConfigs, and what a Node does about a change.
//!
//! | Step | Who | Here |
//! |---|---|---|
//! | Read each source | controller | [`MachineConfig::read`] |
//! | Merge a pool's sources | controller | [`Rendered::merge`], then `==` with [`Rendered::stored`] |
//! | Accept the result | controller | [`controller_refusal`] |
//! | Accept it for one Node | daemon | [`refusal_before_preparing`] |
//! | Choose the actions | daemon | [`Diff::between`], then [`Diff::disruption`] |
//! | Write it | daemon | [`refusal_when_applying`] |
//!
//! Every value remembers its [`Origin`]. No error, and no `Debug` output, holds a source, a key or a password hash.

mod contents;
mod data_url;
mod diff;
mod disruption;
mod entries;
mod extensions;
mod ignition;
mod machine_config;
mod mode;
mod origin;
mod path;
mod policies;
mod reconcile;
mod refusal;
mod rendered;
mod since;
#[cfg(test)]
mod tests;

pub use contents::{DEFAULT_SIZE_LIMIT, DecodeError};
pub use diff::{Changed, Diff};
pub use disruption::{Basis, Cause, Disruption, honours_drain_override};
pub use entries::{Dropin, File, Unit};
pub use machine_config::MachineConfig;
pub use mode::DecimalMode;
pub use origin::{Hidden, Origin, Setting, Subject};
pub use path::REGISTRIES_CONF;
pub use policies::{Action, Policies, PolicySpec};
pub use reconcile::{Overrides, Oversized, controller_refusal, refusal_before_preparing, refusal_when_applying};
pub use refusal::{Refusal, RefusalKind, Refuser};
pub use rendered::{BaseImages, Rendered, label_edits_wait};
