use crate::time::Time;

/// A line of a log or a paste that the policy [collects](crate::Policy::collect_lines). Repeats of one text in one
/// file are one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    pub(crate) id: u64,
    /// The file's path, as reports show it.
    pub file: String,
    /// What stands before its klog header, apart from a time: the pod, after `oc logs --prefix`.
    pub prefix: String,
    /// What follows the header, with the lines that continue it. A line with no header is given whole.
    pub text: String,
    /// When it was first logged. The year is a guess unless the input gives one.
    pub first: Option<Time>,
    /// When it was last logged.
    pub last: Option<Time>,
}
