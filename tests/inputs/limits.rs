//! Hostile and huge inputs, under a cap on memory and on processor time.

use super::*;

const MEMORY_KIB: u32 = 200 << 10;
const SECONDS: u32 = 60;

fn capped(flags: &[&str], input: impl Read + Send) -> Checked {
    // Compiling the policies is not what is capped, so it is done first.
    check(in_repository("examples/mcn-order/faulty"));
    let script = format!("ulimit -d {MEMORY_KIB} && ulimit -t {SECONDS} && exec \"$0\" check -o json \"$@\" -");
    run(Command::new("sh").args(["-c", &script, PLIMSOLL]).args(flags).env("RAYON_NUM_THREADS", "2"), input)
}

/// Some bytes, and then others again and again.
fn repeating(start: impl Into<Vec<u8>>, part: &[u8], times: usize) -> impl Read + Send {
    struct Parts<'a>(&'a [u8], &'a [u8], usize);
    impl Read for Parts<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            if self.1.is_empty() && self.2 > 0 {
                (self.1, self.2) = (self.0, self.2 - 1);
            }
            self.1.read(buffer)
        }
    }
    io::Cursor::new(start.into()).chain(Parts(part, &[], times))
}

#[track_caller]
fn assert_refused(checked: Checked, flag: &str) {
    assert!(checked.code == 2 && checked.says("errors", flag), "{checked:?}");
}

#[test]
fn an_endless_object_is_refused() {
    for (start, part) in
        [("{\"a\": \"", "x"), ("a: ", "x"), ("a:\n", "  key: value, and a little more\n"), ("{\"a\":", "[")]
    {
        let part = part.repeat(4096);
        assert_refused(capped(&[], repeating(start, part.as_bytes(), usize::MAX)), "--max-object-size");
    }
}

#[test]
fn deep_nesting_is_refused_whatever_the_limit() {
    for text in ["- ".repeat(100_000), format!("a: {}", "[".repeat(100_000)), "{\"a\":".repeat(100_000)] {
        for flags in [&[][..], &["--max-nesting", "1000000"]] {
            assert_refused(capped(flags, text.as_bytes()), "--max-nesting");
        }
    }
}

#[test]
fn an_alias_bomb_is_refused_and_its_neighbour_judged() {
    let levels: String = (1..30).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9))).collect();
    let text = format!("a0: &a0 x\n{levels}---\n{}", example("mcn-order/faulty/worker-0.yaml"));
    let checked = capped(&[], text.as_bytes());
    assert_eq!(checked.rules(), ["mcn/status-ahead-of-spec"]);
    assert_refused(checked, "--max-alias-expansion");
}

fn header(path: &str, size: u64, kind: tar::EntryType) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_path(path).unwrap();
    header.set_size(size);
    header.set_entry_type(kind);
    header.set_cksum();
    header.as_bytes().into()
}

#[test]
fn archive_bombs_are_refused() {
    let zeros = gzip(&[0; 1 << 20]);
    let endless = |size, kind| repeating(gzip(&header("a", size, kind)), &zeros, usize::MAX);
    assert_refused(capped(&[], endless(65 << 30, tar::EntryType::Regular)), "--max-archive-size");
    assert_refused(
        capped(&["--max-archive-size", "8MiB"], endless(512, tar::EntryType::Regular)),
        "--max-archive-size",
    );
    assert_refused(capped(&[], endless(4 << 30, tar::EntryType::GNULongName)), "header is too long");
    let nested = (0..20).fold(b"a: 1".to_vec(), |inner, _| gzip(&tar(&[("a".into(), inner)])));
    assert_refused(capped(&[], &nested[..]), "--max-archive-depth");
}

#[test]
fn a_must_gather_larger_than_the_cap_is_judged() {
    const MEBIBYTES: usize = 400;
    let lines = gzip(format!("{:127}\n", "I0723 17:28:09.000000 1 a.go:1] \"Nothing new\"").repeat(8192).as_bytes());
    let start = header("namespaces/n/pods/p/c/c/logs/current.log", (MEBIBYTES << 20) as u64, tar::EntryType::Regular);
    let end = gzip(&tar(&[("a.yaml".into(), example("mcn-order/faulty/worker-0.yaml").into())]));
    let checked = capped(&[], repeating(gzip(&start), &lines, MEBIBYTES).chain(&end[..]));
    assert_eq!((checked.code, checked.rules()), (1, vec!["mcn/status-ahead-of-spec"]), "{checked:?}");
}
