//! Merging a pool's MachineConfigs.

use super::*;

fn winner(minor: u32, configs: &[(&str, &str)]) -> String {
    let objects: Vec<_> = configs.iter().map(|(name, role)| object(name, role, &files([file("/a", name)]))).collect();
    text_of(&merge_objects(minor, &objects).unwrap(), "/a")
}

fn values(settings: &[Setting]) -> Vec<&str> {
    settings.iter().map(|setting| setting.value.as_str()).collect()
}

#[test]
fn the_workers_configs_come_first_and_names_sort_bytewise() {
    assert_eq!(winner(NEWEST, &[("99-a", "worker"), ("100-b", "worker")]), "99-a");
    assert_eq!(winner(15, &[("99-worker", "worker"), ("50-infra", "infra")]), "50-infra");
    assert_eq!(winner(14, &[("99-worker", "worker"), ("50-infra", "infra")]), "99-worker");
}

#[test]
fn objects_merge_field_by_field_and_lists_by_key() {
    let first = files([with(file("/a", "old"), json!({"mode": 384})), file("/b", "b")]);
    let config = rendered(&[first, files([file("/c", "c"), file("/a", "new")])]);
    assert_eq!(paths(&config), ["/a", "/b", "/c"]);
    let a = config.file("/a").unwrap();
    assert_eq!((a.mode(), text_of(&config, "/a"), &*a.origin().unwrap().config), (0o600, "new".into(), "01"));
    let hidden = &config.hidden()[0];
    assert_eq!(
        (&hidden.subject, &*hidden.earlier.config, &*hidden.later.config),
        (&Subject::File("/a".into()), "00", "01")
    );

    let keys = |keys| users(json!([{"name": "core", "sshAuthorizedKeys": keys}]));
    assert_eq!(
        rendered(&[keys(json!(["a", "b"])), keys(json!(["c", "a"]))]),
        rendered(&[keys(json!(["a", "b", "c"]))])
    );
}

#[test]
fn a_file_a_directory_and_a_link_evict_each_other() {
    let directory = spec(json!({"storage": {"directories": [{"path": "/a"}]}}));
    let link = spec(json!({"storage": {"links": [{"path": "/a", "target": "/t"}]}}));
    let kinds = [files([file("/a", "a")]), directory, link];
    for earlier in &kinds {
        for later in &kinds {
            assert_eq!(rendered(&[earlier.clone(), later.clone()]), rendered(&[json!({}), later.clone()]));
        }
    }
}

#[test]
fn from_4_20_each_entry_resets_the_compression() {
    let packed = files([json!({"path": "/a", "contents": gzipped(b"packed")})]);
    let plain_over = |minor| merge(minor, &[packed.clone(), files([file("/a", "plain")])]).unwrap();
    assert_eq!(text_of(&plain_over(20), "/a"), "plain");
    assert_eq!(plain_over(19).file("/a").unwrap().contents(100), Err(DecodeError::NotGzip));

    let mode_over = |minor| merge(minor, &[packed.clone(), files([json!({"path": "/a", "mode": 384})])]).unwrap();
    assert_eq!(text_of(&mode_over(19), "/a"), "packed");
    assert!(mode_over(20).file("/a").unwrap().contents(100).unwrap().starts_with(&[0x1f, 0x8b]));

    let empty = files([json!({"path": "/a", "contents": {"source": "data:,a", "compression": ""}})]);
    let is_absent = |minor| {
        merge(minor, &[spec(json!({})), empty.clone()]) == merge(minor, &[spec(json!({})), files([file("/a", "a")])])
    };
    assert!(is_absent(20) && !is_absent(19));
}

#[test]
fn an_absent_overwrite_becomes_true_so_a_file_needs_a_source() {
    let overwriting = |flag| rendered(&[files([with(file("/a", "a"), json!({"overwrite": flag}))])]);
    assert_eq!(rendered(&[files([file("/a", "a")])]), overwriting(true));
    assert_ne!(overwriting(false), overwriting(true));
    let sourceless = rendered(&[files([json!({"path": "/a", "mode": 420})])]);
    assert!(controller_refusal(Some(&rendered(&[])), &sourceless, &Overrides::default(), release(NEWEST)).is_some());
}

#[test]
fn lists_concatenate_and_any_config_can_turn_on_fips_or_a_kernel() {
    let first =
        json!({"kernelArguments": ["a", "b"], "extensions": ["usbguard"], "fips": true, "kernelType": "realtime"});
    let second = json!({"kernelArguments": ["a"], "extensions": ["usbguard"], "fips": false, "kernelType": "default"});
    let config = rendered(&[first.clone(), second]);
    assert_eq!(
        (values(config.kernel_arguments()), values(config.extensions())),
        (vec!["a", "b", "a"], vec!["usbguard"; 2])
    );
    assert_eq!((config.fips(), &*config.kernel_type().value), (true, "realtime"));
    assert_eq!(rendered(&[first, json!({"kernelType": "64k-pages"})]).kernel_type().value, "64k-pages");
    assert_eq!(rendered(&[]).kernel_type().value, "default");
    for kernel in ["realtime", "64k-pages"] {
        assert!(merge(NEWEST, &[json!({"kernelType": kernel}), json!({"extensions": ["kernel-devel"]})]).is_err());
    }
}

#[test]
fn the_last_image_wins_and_from_4_21_a_generated_one_does_not_count() {
    let images = |name| json!({"osImageURL": name, "baseOSExtensionsContainerImage": name});
    let mut template = object("00-worker", "worker", &images("template"));
    template["metadata"]["annotations"] =
        json!({"machineconfiguration.openshift.io/generated-by-controller-version": "a"});
    let objects = [object("00-early", "worker", &images("own")), template, object("99", "worker", &images(""))];
    let both = |name: &str| BaseImages { os: name.into(), extensions: name.into() };
    assert_eq!(merge_objects(21, &objects).unwrap().images(), both("own"));
    assert_eq!(merge_objects(20, &objects).unwrap().images(), both("template"));
    assert_eq!(rendered(&[]).images(), BaseImages { os: "base".into(), extensions: "extensions".into() });
}

#[test]
fn another_order_or_encoding_is_another_config() {
    assert_ne!(
        rendered(&[files([file("/a", "a"), file("/b", "b")])]),
        rendered(&[files([file("/b", "b"), file("/a", "a")])])
    );
    let plain = rendered(&[files([file("/a", "a")])]);
    for contents in [
        json!({"source": "data:,%61"}),
        json!({"source": "data:text/plain,a"}),
        json!({"source": "data:;base64,YQ=="}),
        gzipped(b"a"),
    ] {
        let other = rendered(&[files([json!({"path": "/a", "contents": contents})])]);
        assert_ne!(plain, other);
        assert_eq!(Diff::between(&plain, &other).files[0].is_needless(100), Ok(true));
    }
}

#[test]
fn the_order_in_which_configs_are_listed_never_matters() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut config = |number: u8| {
            let entries: Vec<_> = ["/a", "/b", "/c"]
                .into_iter()
                .filter(|_| random.bool())
                .map(|path| file(path, &number.to_string()))
                .collect();
            object(
                &(u32::from(number) * 37).to_string(),
                if random.bool() { "worker" } else { "infra" },
                &files(entries),
            )
        };
        let mut objects: Vec<_> = (0..5).map(&mut config).collect();
        let sorted = merge_objects(NEWEST, &objects).unwrap();
        random.shuffle(&mut objects);
        assert_eq!(merge_objects(NEWEST, &objects).unwrap(), sorted, "seed {seed}");
    }
}
