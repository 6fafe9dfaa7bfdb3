//! The terminal styles that every command shares.

use anstyle::{AnsiColor, Style};

use crate::report::summary::Health;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::BrightRed.on_default().bold();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const GREEN: Style = AnsiColor::BrightGreen.on_default().bold();

pub(super) fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

pub(super) fn of_health(health: Health) -> Style {
    match health {
        Health::Failing => RED,
        Health::Degraded => YELLOW,
        Health::Passing => GREEN,
    }
}
