//! Proxies and TLS, by the rules of Go's standard library, so that Plimsoll connects wherever `oc` and `podman` do.

pub(crate) mod proxy;
pub(crate) mod tls;
