//! The rules for units and dropins.

use std::collections::BTreeSet;

use super::{
    node::{Node, UNITS},
    storage::{inodes, path_of},
};
use crate::refusal::Refusal;

const SUFFIXES: [&str; 12] = [
    "automount",
    "device",
    "mount",
    "path",
    "scope",
    "service",
    "slice",
    "snapshot",
    "socket",
    "swap",
    "target",
    "timer",
];
/// In bytes, with the line's end.
const MAX_LINE_LENGTH: usize = 2048;

pub fn check_units(root: &Node) -> Result<(), Refusal> {
    root.list(UNITS).iter().try_for_each(|unit| check_unit(unit).map_err(|it| it.within("unit", name_of(unit))))
}

/// Nothing in `storage` takes the place of a unit or dropin that has contents.
pub fn check_paths(root: &Node) -> Result<(), Refusal> {
    let mut written = BTreeSet::new();
    for unit in root.list(UNITS) {
        if unit.has_text("contents") {
            written.insert(name_of(unit).to_owned());
        }
        let dropins = unit.list(&["dropins"]).iter().filter(|dropin| dropin.has_text("contents"));
        written.extend(dropins.map(|dropin| format!("{}.d/{}", name_of(unit), name_of(dropin))));
    }
    let is_taken = |path: &str| path.strip_prefix("/etc/systemd/system/").is_some_and(|name| written.contains(name));
    match inodes(root).find(|inode| is_taken(path_of(inode))) {
        Some(inode) => Err(inode.invalid(format!("`{}` is also written by `systemd.units`", path_of(inode)))),
        None => Ok(()),
    }
}

fn name_of(entry: &Node) -> &str {
    entry.text("name").unwrap_or_default()
}

fn check_unit(unit: &Node) -> Result<(), Refusal> {
    let has_suffix = name_of(unit).rsplit_once('.').is_some_and(|(_, suffix)| SUFFIXES.contains(&suffix));
    unit.require("name", has_suffix, "the name lacks a systemd suffix, such as `.service`")?;
    check_contents(unit)?;
    unit.list(&["dropins"]).iter().try_for_each(|it| check_dropin(it).map_err(|why| why.within("dropin", name_of(it))))
}

fn check_dropin(dropin: &Node) -> Result<(), Refusal> {
    dropin.require("name", name_of(dropin).ends_with(".conf"), "the name does not end in `.conf`")?;
    check_contents(dropin)
}

fn check_contents(entry: &Node) -> Result<(), Refusal> {
    match first_fault(entry.text("contents").unwrap_or_default()) {
        Some((number, fault)) => entry.require("contents", false, &format!("line {number} {fault}")),
        None => Ok(()),
    }
}

/// What the lines so far make of the next one.
#[derive(Clone, Copy)]
enum Expect {
    Anything,
    MoreComment,
    MoreValue,
    /// The `]` of a header that began on this line. Ignition looks for it through the rest of the text.
    EndOfHeader(usize),
}

/// The number of the first line that Ignition cannot parse, and what is wrong with it.
fn first_fault(text: &str) -> Option<(usize, &'static str)> {
    const BAD_HEADER: &str = "has a malformed `[Section]` header";
    let mut is_in_section = false;
    let mut expect = Expect::Anything;
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        if line.len() > MAX_LINE_LENGTH {
            return Some((number, "is longer than 2048 bytes"));
        }
        let mut line = line.strip_suffix('\n').unwrap_or(line);
        if let Expect::Anything = expect {
            // Before the first section, everything up to a header or a comment is skipped.
            line = line
                .trim_start_matches(|it: char| if is_in_section { it.is_whitespace() } else { !"[#;".contains(it) });
            expect = match line.chars().next() {
                None => continue,
                Some('[') => Expect::EndOfHeader(number),
                Some('#' | ';') => Expect::MoreComment,
                Some(_) if line.contains('=') => Expect::MoreValue,
                Some(_) => return Some((number, "is in a section and has no `=`")),
            };
        }
        expect = match expect {
            Expect::MoreComment if line.ends_with('\\') || line.ends_with("\\ ") => expect,
            Expect::MoreValue if line.ends_with('\\') => expect,
            Expect::EndOfHeader(start) => match line.split_once(']') {
                None => expect,
                Some((_, rest)) if rest.trim().is_empty() => {
                    is_in_section = true;
                    Expect::Anything
                }
                Some(_) => return Some((start, BAD_HEADER)),
            },
            _ => Expect::Anything,
        };
    }
    if let Expect::EndOfHeader(start) = expect { Some((start, BAD_HEADER)) } else { None }
}
