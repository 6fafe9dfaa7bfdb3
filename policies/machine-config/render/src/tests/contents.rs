//! Decoding a file, and whether it may be shown.

use super::*;

#[test]
fn a_compression_bomb_is_refused_at_the_limit_even_if_its_trailer_lies() {
    let honest = gzipped(&vec![0; 1 << 20]);
    let source = honest["source"].as_str().unwrap();
    let lying = with(honest.clone(), json!({"source": format!("{}%00%00%00%00", &source[..source.len() - 12])}));
    for contents in [&honest, &lying] {
        let bomb = rendered(&[files([json!({"path": "/a", "contents": contents})])]);
        let oversized = refusal_when_applying(&rendered(&[]), &bomb, 100_000, release(NEWEST)).unwrap_err();
        assert_eq!((&*oversized.path, oversized.limit), ("/a", 100_000));
    }
    let config = rendered(&[files([json!({"path": "/a", "contents": honest})])]);
    assert_eq!(config.file("/a").unwrap().size(1 << 20), Ok(1 << 20));
}

#[test]
fn only_a_world_readable_file_that_holds_no_known_secret_is_printable() {
    let is_printable = |path, mode: Value| {
        rendered(&[files([with(file(path, "a"), json!({"mode": mode}))])]).file(path).unwrap().is_printable()
    };
    assert!(is_printable("/a", json!(0o644)) && is_printable("/a", Value::Null));
    assert!(!is_printable("/a", json!(0o640)) && !is_printable("/a", json!(0o274)));
    assert!(
        !is_printable("/var/lib/kubelet/config.json", json!(0o644)) && !is_printable("/root/.ssh/id", json!(0o644))
    );
}
