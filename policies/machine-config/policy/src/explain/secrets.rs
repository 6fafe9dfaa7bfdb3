//! Keeps out of a finding the secrets that people put in world-readable files, units and kernel arguments.

pub const HIDDEN: &str = "(hidden)";

const SECRET_WORDS: [&str; 11] = [
    "passw",
    "passphrase",
    "secret",
    "token",
    "credential",
    "psk",
    "authorization",
    "apikey",
    "api_key",
    "_key",
    "-key-data",
];
/// A password hash, a URL that is a file, or an SSH key.
const SECRET_STARTS: [&str; 10] =
    ["$1$", "$2a$", "$2b$", "$5$", "$6$", "$y$", "data:", "ssh-rsa", "ssh-ed25519", "ecdsa-sha2-"];
/// No word of a configuration file is this long and in both cases, but a key in base64 is.
const KEY_LENGTH: usize = 24;

/// Whether a text has secrets that span lines or have no name, so that none of it may be shown.
pub fn holds_credentials(text: &str) -> bool {
    ["PRIVATE KEY", "\"auths\"", "kind: Secret", "HEX:"].iter().any(|mark| text.contains(mark))
}

/// A line, cut off where a secret may begin.
pub fn mask(line: &str) -> String {
    match secret_start(line) {
        Some(start) => format!("{}{HIDDEN}", line.get(..start).unwrap_or_default()),
        None => line.into(),
    }
}

fn secret_start(line: &str) -> Option<usize> {
    let marked = SECRET_STARTS.iter().filter_map(|start| line.find(start)).min();
    [named_value(line), user_info(line), key(line), marked].into_iter().flatten().min()
}

/// What follows a name such as `password`, unless it is only a switch, as in `PasswordAuthentication no`.
fn named_value(line: &str) -> Option<usize> {
    let lower = line.to_ascii_lowercase();
    let name = SECRET_WORDS.iter().filter_map(|word| lower.find(word)).min()?;
    let start = name + lower.get(name..)?.find(['=', ':', ' ', '\t', '>'])? + 1;
    let is_switch = matches!(lower.get(start..)?.trim(), "" | "yes" | "no" | "true" | "false");
    (!is_switch).then_some(start)
}

/// The start of `user:password@`. An image's `@sha256:` follows no password.
fn user_info(line: &str) -> Option<usize> {
    line.match_indices('@').find_map(|(at, _)| {
        let (before, after) = line.split_at(at);
        let start = before.rfind([' ', '=', '"', '\'']).map_or(0, |index| index + 1);
        (before.get(start..)?.contains(':') && !after.starts_with("@sha256:")).then_some(start)
    })
}

fn key(line: &str) -> Option<usize> {
    let mut start = 0;
    for word in line.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && c != '+') {
        let has = |class: fn(&u8) -> bool| word.as_bytes().iter().any(class);
        if word.len() >= KEY_LENGTH && has(u8::is_ascii_digit) && has(u8::is_ascii_uppercase) {
            // Base64 has slashes, so the key may have begun before this word.
            return Some(line.get(..start)?.rfind([' ', '=', '"', ':']).map_or(0, |index| index + 1));
        }
        start += word.len();
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_cut_off_and_its_name_stays() {
        for (line, masked) in [
            ("node.session.auth.password = hunter2", "node.session.auth.password (hidden)"),
            ("Environment=API_TOKEN=hunter2 A=b", "Environment=API_TOKEN=(hidden)"),
            ("Environment=HTTP_PROXY=http://me:hunter2@proxy:3128", "Environment=HTTP_PROXY=(hidden)"),
            ("netroot=iscsi:me:hunter2@10.0.0.1::3260", "netroot=(hidden)"),
            ("core:$6$salt$hash:19000", "core:(hidden)"),
            ("ssh-ed25519 AAAAC3 me@example.com", "(hidden)"),
            ("id: ab/AKIAIOSFODNN7EXAMPLEAKIAIOSFODNN7", "id: (hidden)"),
        ] {
            assert_eq!(mask(line), masked);
        }
    }

    #[test]
    fn ordinary_settings_are_shown() {
        for line in [
            "pool 0.rhel.pool.ntp.org iburst",
            "PasswordAuthentication no",
            "ExecStart=/usr/bin/systemctl start getty@tty1.service",
            "quay.io/acme/os:1@sha256:840a8dcfeae95966a870b0b5257997ce94cbc19dd979409d1671d2e93a9e0de6",
            "  \"imageGCHighThresholdPercent\": 85,",
            "é = ü",
        ] {
            assert_eq!(mask(line), line);
        }
    }
}
