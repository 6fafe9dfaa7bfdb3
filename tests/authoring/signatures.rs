//! `--verify-key`, against what the real cosign stores in a real registry.

use std::fs;

use plimsoll_testbed::{SignatureFormat, Signer, example_policy};

use crate::support::{Registry, TestDir, assert_contains, contract_policy};

fn push(dir: &TestDir, reference: &str, component: &str) -> String {
    dir.run(0, &["policy", "push", reference, component]).lines().next().unwrap().into()
}

fn list(dir: &TestDir, code: i32, reference: &str, signers: &[&Signer]) -> String {
    let keys: Vec<_> = signers.iter().map(|signer| format!("--verify-key={}", signer.public_key())).collect();
    let arguments =
        ["policy", "list", "--no-bundled", "--policies", reference].into_iter().chain(keys.iter().map(String::as_str));
    dir.run(code, &Vec::from_iter(arguments))
}

#[test]
fn a_policy_runs_only_once_one_of_the_keys_has_signed_it_in_either_format() {
    let (Some(registry), Some(ours), Some(other)) = (Registry::start(), Signer::new(), Signer::new()) else { return };
    for (name, format) in [("bundle:1", SignatureFormat::Bundle), ("legacy:1", SignatureFormat::Legacy)] {
        let (dir, tag) = (TestDir::with_own_cache(), registry.reference(name));
        let pinned = push(&dir, &tag, &contract_policy());
        assert_contains(&list(&dir, 2, &tag, &[&ours]), "has no signature");
        other.sign(&pinned, format);
        ours.attest(&pinned);
        assert_contains(&list(&dir, 2, &pinned, &[&ours]), "no valid signature by any of the keys");
        ours.sign(&pinned, format);
        for reference in [&tag, &pinned] {
            assert_contains(&list(&dir, 0, reference, &[&ours]), "every-import");
        }
        list(&TestDir::with_own_cache(), 0, &tag, &[&Signer::new().unwrap(), &ours]);

        push(&dir, &tag, &example_policy("unique-hosts"));
        assert_contains(&list(&dir, 2, &tag, &[&ours]), "has no signature");
        assert_contains(&dir.run(2, &["policy", "pull", &tag, "--verify-key", &ours.public_key()]), "cosign sign");
    }
}

#[test]
fn the_cache_gives_nothing_that_the_present_keys_have_not_signed() {
    let (Some(mut registry), Some(ours), Some(other)) = (Registry::start(), Signer::new(), Signer::new()) else {
        return;
    };
    let dir = TestDir::with_own_cache();
    let [signed, unsigned] = ["signed:1", "unsigned:1"].map(|name| registry.reference(name));
    let signed_digest = push(&dir, &signed, &contract_policy());
    ours.sign(&signed_digest, SignatureFormat::Bundle);
    let unsigned_digest = push(&dir, &unsigned, &example_policy("unique-hosts"));
    list(&dir, 0, &signed, &[&ours]);
    list(&dir, 0, &unsigned, &[]);
    list(&dir, 0, &unsigned_digest, &[]);
    registry.stop();

    assert_contains(&list(&dir, 0, &signed, &[&ours]), "using the cached copy");
    list(&dir, 2, &signed, &[&other]);
    // A good signature of another artifact vouches for nothing.
    let [from, to] = [&signed_digest, &unsigned_digest].map(|pinned| {
        dir.path(&format!(".XDG_CACHE_HOME/plimsoll/oci-1/sha256-{}.signature", pinned.rsplit(':').next().unwrap()))
    });
    fs::copy(from, to).unwrap();
    list(&dir, 2, &unsigned, &[&ours]);
    list(&dir, 2, &unsigned_digest, &[&ours]);
}

#[test]
fn the_configuration_names_keys_beside_itself_and_a_private_key_is_not_echoed() {
    let (Some(registry), Some(signer)) = (Registry::start(), Signer::new()) else { return };
    let (dir, tag) = (TestDir::with_own_cache(), registry.reference("policy:1"));
    push(&dir, &tag, &contract_policy());
    let list = |keys: &str| {
        dir.write("etc/plimsoll.yaml", format!("verify-keys: [{keys}]"));
        dir.run(2, &["policy", "list", "--policies", &tag, "--config", "etc/plimsoll.yaml"])
    };
    let public = fs::read_to_string(signer.public_key()).unwrap();
    dir.write("etc/team.pub", public.replace('\n', "\r\n"));
    assert_contains(&list("team.pub"), "has no signature");
    assert_contains(&list(&format!("{public:?}")), "has no signature");
    let private = fs::read_to_string(signer.public_key().replace(".pub", ".key")).unwrap();
    let printed = list(&format!("{private:?}"));
    assert!(printed.contains("not a public key") && !printed.contains(private.lines().nth(1).unwrap()), "{printed}");
}
