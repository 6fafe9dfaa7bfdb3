use std::io::{Cursor, Write};

use super::*;
use crate::model::Size;

pub(super) fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, *bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

pub(super) fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub(super) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(super) fn xz(bytes: &[u8]) -> Vec<u8> {
    liblzma::encode_all(bytes, 0).unwrap()
}

pub(super) fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

#[test]
fn every_container_gives_the_same_objects() {
    let (a, b, long) = (node_yaml("a", 1), gzip(node("b", 2).to_string().as_bytes()), "deep/".repeat(80) + "a");
    let files = [(&*long, a.as_bytes()), ("b.gz", &b), ("._a", b"\0\x05\x16\x07")];
    let (tarred, zipped) = (tar(&files), zip(&files));
    let nested = zip(&[("x", &xz(&tar(&[("y", &zipped)])))]);
    for bytes in [gzip(&tarred), xz(&tarred), zstd(&tarred), gzip(&zipped), tarred, zipped, nested] {
        assert_eq!(file(bytes).sound(), "a@1, b@2");
    }
    assert_eq!(file([gzip(a.as_bytes()), b].concat()).sound(), "a@1, b@2");
}

#[test]
fn an_archive_cut_anywhere_is_an_error_and_gives_only_whole_objects() {
    let (a, b) = (node_yaml("a", 1), node_yaml("b", 2));
    let files = [("a", a.as_bytes()), ("b", b.as_bytes())];
    let tarred = tar(&files);
    for (whole, spare) in
        [(gzip(&tarred), 0), (xz(&tarred), 0), (zstd(&tarred), 0), (zip(&files), 0), (tarred.clone(), 512)]
    {
        for len in (8..whole.len() - spare).step_by(7) {
            let reading = file(&whole[..len]);
            assert!(
                !reading.summary.errors.is_empty() && ["", "a@1", "a@1, b@2"].contains(&&*reading.outline()),
                "{len}"
            );
        }
    }
    let reading = file(&tarred[..1024]);
    assert_eq!(reading.outline(), "a@1");
    assert!(reading.error().contains("cut short"));
}

#[test]
fn each_limit_names_its_flag() {
    let limits =
        Limits { archive_size: Size(1 << 20), object_size: Size(4096), named_as_flags: true, ..Limits::default() };
    let (object, blank) = (node_yaml("a", 1), vec![b'\n'; 2 << 20]);
    let big = format!("{object}x: {}\n", "x".repeat(5000));
    for (bytes, flag) in [
        (gzip(&[object.as_bytes(), b"---", &blank].concat()), "--max-archive-size"),
        (tar(&[("a", &blank)]), "--max-archive-size"),
        (zip(&[("a", &blank)]), "--max-archive-size"),
        ((0..4).fold(object.clone().into(), |inner: Vec<u8>, _| tar(&[("a", &inner)])), "--max-archive-depth"),
        (tar(&[("a", big.as_bytes())]), "--max-object-size"),
        (format!("{{\"a\": \"{}", "x".repeat(5000)).into(), "--max-object-size"),
        (format!("{{\"a\": {}{}}}", "[".repeat(300), "]".repeat(300)).into(), "--max-nesting"),
    ] {
        let error = read_files(&[("f", &bytes)], &["f"], &limits).error();
        assert!(error.contains(flag), "{flag}: {error}");
    }
    let nodes: Vec<_> = (0..200).map(|n| node(&n.to_string(), n)).collect();
    let list = json!({"kind": "List", "items": nodes}).to_string();
    assert_eq!(read_files(&[("f", list.as_bytes())], &["f"], &limits).objects().count(), 200);
}

#[test]
fn a_zip_without_its_index_is_read_from_the_front() {
    let mut writer = zip::ZipWriter::new_stream(Vec::new());
    for (name, version) in [("a", 1), ("b", 2)] {
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(node_yaml(name, version).as_bytes()).unwrap();
    }
    let whole = writer.finish().unwrap().into_inner();
    let reading = file(&whole[..whole.len() - 30]);
    assert_eq!(reading.outline(), "a@1, b@2");
    assert!(reading.error().contains("cut short"));
}
