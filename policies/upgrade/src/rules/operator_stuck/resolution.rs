//! What OLM means when it cannot resolve a namespace's Subscriptions.

use openshift::{subscription::catalog, words::word_after};
use plimsoll_sdk::{Reference, meta::quote};

/// The gist of a ResolutionFailed condition.
pub struct Meaning {
    /// A finding's `data.constraint`.
    pub name: &'static str,
    /// Completes "because".
    pub why: String,
    pub help: String,
    /// The catalog that could not be asked.
    pub catalog: Option<Reference>,
}

/// The Subscription that the message blames, though every one in the namespace carries it.
pub fn blamed_subscription(message: &str) -> Option<&str> {
    word_after(message, "referenced by subscription ").or(word_after(message, "satisfiable: subscription "))
}

/// The solver lists every constraint of the conflict, in no fixed order, so this looks for the one that cannot hold.
pub fn meaning(message: &str, namespace: &str) -> Meaning {
    let after = |phrase| word_after(message, phrase).unwrap_or_default();
    let meaning = |name, why: String, help: &str| Meaning { name, why, help: help.into(), catalog: None };
    let package = after("package ");
    let offers = format!("oc get packagemanifest {} -n {} -o yaml", quote(package), quote(namespace));

    if let Some((name, namespace)) = word_after(message, "from source ").and_then(|source| source.split_once('/')) {
        let help = "repair the catalog, or remove it: OLM asks every catalog that a namespace can see";
        Meaning {
            catalog: Some(catalog(Some(namespace), name)),
            ..meaning("catalog", format!("catalog `{name}` does not answer"), help)
        }
    } else if message.contains("no operators found from catalog ") {
        let name = after("no operators found from catalog ");
        let why = format!("catalog `{name}` is missing or empty");
        let help = "correct the Subscription's `source` and `sourceNamespace`, or restore the catalog";
        Meaning { catalog: Some(catalog(word_after(message, " in namespace "), name)), ..meaning("catalog", why, help) }
    } else if message.contains("no operators found with name ") {
        let why = format!("the channel has no `{}`", after("no operators found with name "));
        meaning(
            "starting-csv",
            why,
            &format!("correct or remove the Subscription's `startingCSV`; this lists the versions: {offers}"),
        )
    } else if message.contains("no operators found in channel ") {
        let why = format!("package `{package}` has no channel `{}`", after("no operators found in channel "));
        meaning("channel", why, &format!("set the Subscription's `channel` to one that the catalog has: {offers}"))
    } else if message.contains("no operators found in package ") {
        let help = "correct the Subscription's `name`, or its `source`; a mirrored catalog has only what was mirrored";
        meaning("package", format!("the catalog has no package `{package}`"), help)
    } else if let Some((dependent, _)) = message.split_once(" requires an operator ") {
        let dependent = dependent.rsplit(' ').next().unwrap_or_default();
        let help = "make what it requires available in a catalog, or update the installed version that is in its way";
        meaning("dependency", format!("`{dependent}` needs another operator that cannot be installed"), help)
    } else if let Some((before, _)) = message.split_once(" exists and is not referenced by a subscription") {
        let csv = before.rsplit(' ').next().unwrap_or_default();
        let help = format!(
            "a Subscription that was made again, or an install that broke off, leaves this. If the operator may stop \
             until OLM has installed it again, delete the CSV, which keeps its CRDs and what it runs: oc delete csv {} -n {}",
            quote(csv),
            quote(namespace)
        );
        meaning("orphaned-csv", format!("the installed `{csv}` belongs to no Subscription"), &help)
    } else if message.contains("originate from package ") {
        let why = format!("two Subscriptions ask for package `{}`", after("originate from package "));
        meaning("duplicate", why, "delete one of the two Subscriptions, which leaves the operator installed")
    } else if message.contains(" provide ") {
        let why = format!("two operators provide the API `{}`", after(" provide "));
        meaning("conflict", why, "keep one of the two in this namespace")
    } else {
        meaning(
            "other",
            "OLM cannot resolve its Subscriptions".into(),
            "check each Subscription's channel and its CatalogSource",
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sort_of_constraint_gets_its_own_words() {
        for (constraints, why) in [
            (
                "no operators found in channel stable-9 of package ledger in the catalog referenced by subscription ledger, subscription ledger exists",
                "package `ledger` has no channel `stable-9`",
            ),
            (
                "subscription a exists, no operators found in package ledgr in the catalog referenced by subscription a",
                "the catalog has no package `ledgr`",
            ),
            (
                "no operators found from catalog vendor in namespace openshift-marketplace referenced by subscription a",
                "catalog `vendor` is missing or empty",
            ),
            (
                "no operators found with name ledger.v9 in channel stable of package ledger in the catalog referenced by subscription a",
                "the channel has no `ledger.v9`",
            ),
            (
                "bundle ledger.v2 requires an operator with package: db and with version in range: >2.0.0, subscription a exists",
                "`ledger.v2` needs another operator that cannot be installed",
            ),
            (
                "@existing/a//ledger.v1 and c/m/stable/ledger.v1 originate from package ledger, clusterserviceversion ledger.v1 exists and is not referenced by a subscription",
                "the installed `ledger.v1` belongs to no Subscription",
            ),
            (
                "c/m/fast/ledger.v2 and c/m/stable/ledger.v1 originate from package ledger",
                "two Subscriptions ask for package `ledger`",
            ),
            ("c/m/s/a.v1 and c/m/s/b.v1 provide Book (example.com/v1)", "two operators provide the API `Book`"),
        ] {
            assert_eq!(meaning(&format!("constraints not satisfiable: {constraints}"), "shop").why, why);
        }
        let unreachable =
            meaning("failed to populate resolver cache from source vendor/market: failed to list bundles", "shop");
        assert_eq!(unreachable.catalog, Some(catalog(Some("market"), "vendor")));
    }
}
