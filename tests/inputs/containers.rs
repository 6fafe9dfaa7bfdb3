//! How objects are packed makes no difference to the verdict.

use std::fs;

use serde_json::json;

use super::*;

fn verdict(mut checked: Checked) -> (i32, Value) {
    for finding in checked.report["findings"].as_array_mut().unwrap() {
        finding["source"] = Value::Null;
        finding["cluster"] = Value::Null;
        finding["related"].as_array_mut().unwrap().iter_mut().for_each(|related| related["source"] = Value::Null);
    }
    checked.report["undecided"].as_array_mut().unwrap().iter_mut().for_each(|entry| entry["cluster"] = Value::Null);
    (checked.code, json!([checked.report["findings"], checked.report["undecided"], checked.report["errors"]]))
}

fn print(value: &Value, rng: &mut fastrand::Rng) -> String {
    match rng.u8(..3) {
        0 => format!("{value}\n"),
        1 => format!("{value:#}\n"),
        _ => format!("---\n{}---\n", serde_saphyr::to_string(value).unwrap()),
    }
}

fn encode(text: String, rng: &mut fastrand::Rng) -> Vec<u8> {
    match rng.u8(..6) {
        0 => format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect(),
        1 => gzip(text.as_bytes()),
        2 => format!("$ cat objects\n{text}$ \n").into(),
        3 => format!("As asked:\n\n```\n{text}```\n").into(),
        _ => text.into(),
    }
}

fn pack(files: &[(String, Vec<u8>)], rng: &mut fastrand::Rng) -> Vec<u8> {
    match rng.u8(..5) {
        0 => tar(files),
        1 => gzip(&tar(files)),
        2 => liblzma::encode_all(&tar(files)[..], 0).unwrap(),
        3 => zstd::encode_all(&tar(files)[..], 1).unwrap(),
        _ => {
            let mut writer = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
            for (name, bytes) in files {
                writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
                writer.write_all(bytes).unwrap();
            }
            writer.finish().unwrap().into_inner()
        }
    }
}

#[test]
fn a_file_a_pipe_a_folder_and_an_archive_agree() {
    let cases = fs::read_to_string(in_repository("tests/data/cpms.jsonl")).unwrap();
    let (cases, mut rng, mut faulty) = (cases.lines().collect::<Vec<_>>(), fastrand::Rng::with_seed(6), 0);
    for _ in 0..10 {
        let case: Value = serde_json::from_str(rng.choice(&cases).unwrap()).unwrap();
        let mut objects = case["objects"].as_array().unwrap().clone();
        let root = tempfile::tempdir().unwrap();
        let save = |name: &str, bytes: &[u8]| {
            fs::write(root.path().join(name), bytes).map(|()| root.path().join(name)).unwrap()
        };
        let list = json!({"apiVersion": "v1", "items": objects, "kind": "List"});
        let expected = verdict(check(save("list", print(&list, &mut rng).as_bytes())));
        assert_eq!(expected.1[2], json!([]));
        faulty += usize::from(expected.0 == 1);

        objects.push(rng.choice(&objects).unwrap().clone());
        rng.shuffle(&mut objects);
        let texts: Vec<_> = objects.iter().map(|object| print(object, &mut rng)).collect();
        let piped = check_piped(encode(texts.concat(), &mut rng));
        let files: Vec<_> = (0..).zip(texts).map(|(n, text)| (format!("folder/{n}"), encode(text, &mut rng))).collect();
        fs::create_dir(root.path().join("folder")).unwrap();
        files.iter().for_each(|(name, bytes)| drop(save(name, bytes)));
        let archive = pack(&files, &mut rng);
        let nested = check_piped(pack(&[("inner".into(), archive.clone())], &mut rng));
        for checked in [piped, check(root.path().join("folder")), check(save("archive", &archive)), nested] {
            assert_eq!(verdict(checked), expected, "{}", case["name"]);
        }
    }
    assert!(faulty > 0);
}

#[test]
fn a_cut_archive_reports_what_it_held() {
    let mut rng = fastrand::Rng::with_seed(1);
    let noise = (0..100_000).map(|_| rng.alphanumeric() as u8).collect();
    let archive = gzip(&tar(&[("a".into(), example("mcn-order/faulty/worker-0.yaml").into()), ("b".into(), noise)]));
    let checked = check_piped(&archive[..archive.len() / 2]);
    assert_eq!((checked.code, checked.rules()), (2, vec!["mcn/status-ahead-of-spec"]));
    assert!(checked.says("errors", "cut short"));
}

#[test]
fn a_secret_beside_a_finding_or_a_fault_is_never_shown() {
    let secret = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  key: hunter2";
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("{secret}\n---\n{}{secret}: broken\n", example("mcn-order/faulty/worker-0.yaml")))
        .unwrap();
    for format in ["text", "json", "sarif", "junit", "github", "html"] {
        let output = Command::new(PLIMSOLL).args(["check", "-o", format]).arg(file.path()).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(printed.contains("invalid YAML") && !printed.contains("hunter2"), "{printed}");
    }
}
