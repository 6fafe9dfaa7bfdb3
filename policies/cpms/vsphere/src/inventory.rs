//! Paths in vCenter's inventory.

use openshift::words;

/// Resolves repeated and trailing slashes, `.` and `..`.
pub fn clean(path: &str) -> String {
    let is_rooted = path.starts_with('/');
    let mut segments = Vec::new();
    for segment in path.split('/') {
        match (segment, segments.last()) {
            ("" | ".", _) => {}
            ("..", None) if is_rooted => {}
            ("..", Some(&last)) if last != ".." => {
                segments.pop();
            }
            _ => segments.push(segment),
        }
    }
    format!("{}{}", if is_rooted { "/" } else { "" }, segments.join("/"))
}

/// Whether `path` is a full path through a datacenter's folder of this kind, such as `/dc1/vm/rhcos` for `vm`.
pub fn is_under(path: &str, kind: &str) -> bool {
    path.strip_prefix('/').is_some_and(|rest| rest.contains(&format!("/{kind}/")))
}

/// Whether one is a full path, and the other just the name that it ends in.
pub fn is_short_for(left: &str, right: &str) -> bool {
    words::last_segment(left) == right || words::last_segment(right) == left
}

#[cfg(test)]
mod tests {
    use super::clean;

    #[test]
    fn cleaning_keeps_what_a_path_names() {
        assert_eq!(clean("//dc/host/./c//Resources/"), "/dc/host/c/Resources");
        assert_eq!([clean("/a/b/../c"), clean("/.."), clean("../a"), clean("")], ["/a/c", "/", "../a", ""]);
    }
}
