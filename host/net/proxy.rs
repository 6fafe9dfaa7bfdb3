//! Chooses a proxy from `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`.

use std::{env, net::IpAddr};

use http::{Uri, uri::Scheme};
use hyper_util::client::proxy::matcher::Matcher;

/// The proxy settings of the environment. The URLs may hold passwords, so this has no `Debug`.
pub(crate) struct ProxyRules {
    http: Option<String>,
    https: Option<String>,
    no_proxy: String,
}

impl ProxyRules {
    pub fn from_env() -> Self {
        Self::from_variables(|name| env::var(name).ok())
    }

    fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Self {
        let in_either_case = |name: &str| {
            let spellings = [name.to_owned(), name.to_lowercase()];
            spellings.iter().filter_map(|name| variable(name)).find(|value| !value.is_empty())
        };
        Self {
            http: in_either_case("HTTP_PROXY").map(with_scheme),
            https: in_either_case("HTTPS_PROXY").map(with_scheme),
            no_proxy: in_either_case("NO_PROXY").unwrap_or_default(),
        }
    }

    /// The URL of the proxy through which `target` is reached. Loopback is always reached directly.
    pub fn proxy_for(&self, target: &Uri) -> Option<&str> {
        let is_https = target.scheme() == Some(&Scheme::HTTPS);
        let port = target.port_u16().unwrap_or(if is_https { 443 } else { 80 });
        let mut entries = self.no_proxy.split(',').map(str::trim);
        if is_loopback(target.host()?) || entries.any(|entry| exempts(entry, target, port)) {
            return None;
        }
        if is_https { self.https.as_deref() } else { self.http.as_deref() }
    }
}

pub(crate) fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

fn with_scheme(url: String) -> String {
    if url.contains("://") { url } else { format!("http://{url}") }
}

/// Whether one entry of `NO_PROXY` covers the target. hyper's matcher knows domains, addresses and CIDR ranges; Go adds
/// ports, `*.` before a domain, and a `*` that covers addresses too.
fn exempts(entry: &str, target: &Uri, port: u16) -> bool {
    if entry == "*" {
        return true;
    }
    let pattern = match entry.rsplit_once(':') {
        Some((host, entry_port)) if !host.contains(':') || host.ends_with(']') => {
            if entry_port.parse() != Ok(port) {
                return false;
            }
            host
        }
        _ => entry,
    };
    let pattern = pattern.trim_start_matches('*').trim_matches(['[', ']']);
    Matcher::builder().all("http://proxy").no(pattern).build().intercept(target).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy_for(target: &str, variables: &[(&str, &str)]) -> Option<String> {
        let variable = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).into());
        ProxyRules::from_variables(variable).proxy_for(&target.parse().unwrap()).map(Into::into)
    }

    fn is_exempt(target: &str, no_proxy: &str) -> bool {
        proxy_for(target, &[("HTTPS_PROXY", "proxy.example:3128"), ("no_proxy", no_proxy)]).is_none()
    }

    #[test]
    fn a_proxy_without_a_scheme_speaks_http() {
        let variables = [("HTTPS_PROXY", ""), ("https_proxy", "me:word@proxy.example:3128")];
        assert_eq!(proxy_for("https://api.example", &variables).unwrap(), "http://me:word@proxy.example:3128");
        assert_eq!(proxy_for("http://api.example", &variables), None);
    }

    #[test]
    fn no_proxy_takes_parent_domains_ports_ranges_and_stray_commas() {
        let api = "https://api.prod.corp.example:6443";
        for list in ["corp.example", ".corp.example", "*.corp.example", "a, CORP.example,", "corp.example:6443", "*"] {
            assert!(is_exempt(api, list), "{list}");
        }
        for list in ["", ",", "orp.example", "corp.example:443", "other.example,"] {
            assert!(!is_exempt(api, list), "{list}");
        }
        for list in ["192.0.2.7", "192.0.2.0/24,", "192.0.2.7:443", "*"] {
            assert!(is_exempt("https://192.0.2.7", list), "{list}");
        }
        for list in ["2001:db8::1", "2001:db8::/32", "[2001:db8::1]:6443"] {
            assert!(is_exempt("https://[2001:db8::1]:6443", list), "{list}");
        }
    }

    #[test]
    fn loopback_is_never_proxied() {
        for target in ["https://localhost:6443", "https://127.0.0.2", "https://[::1]:5000"] {
            assert!(is_exempt(target, ""), "{target}");
        }
        assert!(!is_exempt("https://localhost.example", ""));
    }
}
