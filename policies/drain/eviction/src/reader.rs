//! Reads Pods and workloads uncached, within what one call may cost.

use std::collections::{BTreeMap, BTreeSet};

use plimsoll_sdk::{Cause, Context, Object, Resource, Unknown};

use crate::{
    kinds::{Pod, Workload},
    selector::Selector,
};

/// The host fails a call that asks an API server more than 16 times, and one read is left to the caller.
const MAX_LIVE_READS: usize = 15;
/// Reads of files cost only time.
const MAX_FILE_READS: usize = 2000;
/// What fits well within a call's default time, memory and output.
const MAX_PODS: usize = 20_000;
/// More workloads of one kind than this are found with one list of their namespace.
const MAX_READS_BY_NAME: usize = 2;

/// Counts the uncached reads of one call. Past the limit a read is unknown, where the host would fail the call.
#[derive(Default)]
pub struct Reader {
    reads: usize,
    pods: usize,
    reserved: usize,
    /// An answer has shown that there is no API server behind the reads.
    reads_files: bool,
}

/// Workloads of one kind, by name.
pub(crate) type Workloads = BTreeMap<String, Workload>;

impl Reader {
    /// Keeps this many reads for Pods, without which nothing can be said of a budget.
    pub(crate) fn reserve(&mut self, reads: usize) {
        self.reserved = reads;
    }

    /// The Pods that a selector matches, of which about `expected` are thought to exist.
    pub(crate) fn pods(
        &mut self,
        namespace: Option<&str>,
        selector: &Selector,
        expected: usize,
        cx: &Context,
    ) -> Result<Vec<Object<Pod>>, Unknown> {
        if self.pods.saturating_add(expected) > MAX_PODS {
            return Err(over_limit(format!("one evaluation reads at most {MAX_PODS} Pods")));
        }
        let pods = self.read(0, || cx.select_fresh(namespace, &selector.to_string()))?;
        self.pods += pods.len();
        Ok(pods)
    }

    /// At least those of the named workloads that exist.
    pub(crate) fn named<T: Resource + Into<Workload>>(
        &mut self,
        namespace: Option<&str>,
        names: &BTreeSet<&str>,
        cx: &Context,
    ) -> Result<Workloads, Unknown> {
        if names.len() > MAX_READS_BY_NAME {
            return self.all::<T>(namespace, cx);
        }
        let mut found = Workloads::new();
        for name in names {
            found.extend(by_name(self.read(self.reserved, || cx.get_fresh::<T>(namespace, name).map(Vec::from_iter))?));
        }
        Ok(found)
    }

    pub(crate) fn all<T: Resource + Into<Workload>>(
        &mut self,
        namespace: Option<&str>,
        cx: &Context,
    ) -> Result<Workloads, Unknown> {
        self.read(self.reserved, || cx.select_fresh::<T>(namespace, "")).map(by_name)
    }

    fn read<T>(
        &mut self,
        reserved: usize,
        look_up: impl FnOnce() -> Result<Vec<Object<T>>, Unknown>,
    ) -> Result<Vec<Object<T>>, Unknown> {
        let limit = if self.reads_files { MAX_FILE_READS } else { MAX_LIVE_READS };
        if self.reads + reserved >= limit {
            return Err(over_limit(format!("one evaluation makes at most {limit} reads")));
        }
        self.reads += 1;
        let answer = look_up();
        self.reads_files |= match &answer {
            // A proposal is never fresh, even over a live cluster.
            Ok(found) => !found.is_empty() && found.iter().all(|object| !object.is_fresh() && !object.is_proposal()),
            Err(unknown) => unknown.cause == Cause::NotCollected,
        };
        answer
    }
}

fn by_name<T: Into<Workload>>(objects: Vec<Object<T>>) -> Workloads {
    objects.into_iter().map(|object| (object.name().to_owned(), object.into_inner().into())).collect()
}

fn over_limit(message: String) -> Unknown {
    Unknown { cause: Cause::Forbidden, message }
}
