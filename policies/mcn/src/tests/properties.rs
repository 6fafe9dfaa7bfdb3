use serde_json::Value;

use super::fixtures::{McnWriter, early_status_findings, scenario};

/// Random updates with rollbacks, retargeting and failed validations. Returns the copies and the number of faults.
fn updates(random: &mut fastrand::Rng, faulty: bool) -> (Vec<Value>, usize) {
    let mut running = "0".to_owned();
    let mut mcn = McnWriter::idle_on(&running);
    let mut faults = 0;
    let mut copies = vec![mcn.json()];
    for _ in 0..8 {
        let mut another =
            |than: &str| std::iter::repeat_with(|| random.u8(..4).to_string()).find(|config| config != than).unwrap();
        let mut target = another(&running);
        let next = another(&target);
        if faulty && random.bool() {
            faults += 1;
            copies.extend([mcn.start(&target), mcn.spec(&target)]);
        } else if random.u8(..4) == 0 {
            copies.extend([mcn.spec(&target), mcn.spec(&next), mcn.start(&target), mcn.prepare(&target)]);
            target = next;
        } else {
            copies.extend([mcn.spec(&target), mcn.start(&target)]);
        }
        if random.u8(..4) == 0 {
            copies.extend([mcn.fail_validation(), mcn.start(&target)]);
        }
        copies.extend([mcn.prepare(&target), mcn.finish(&target)]);
        running = target;
    }
    (copies, faults)
}

#[test]
fn each_fault_is_proven_once_and_nothing_else_is_found() {
    for seed in 0..100 {
        let (copies, faults) = updates(&mut fastrand::Rng::with_seed(seed), true);
        let findings = early_status_findings(&mut scenario(), copies);
        assert_eq!(findings.len(), faults, "seed {seed}");
        assert!(findings.iter().all(|finding| finding.data["certainty"] == "proven"), "seed {seed}");
    }
}

#[test]
fn sound_updates_raise_nothing_whatever_is_missed_or_repeated() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (copies, _) = updates(&mut random, false);
        let seen = copies
            .iter()
            .enumerate()
            .flat_map(|(index, copy)| vec![copy.clone(); random.usize(usize::from(index == 0)..3)]);
        assert_eq!(early_status_findings(&mut scenario(), seen), [], "seed {seed}");
    }
}
