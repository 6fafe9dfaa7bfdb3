//! Lets objects share the metadata that they have in common, as the many Pods of one workload do.

use std::{hash::Hash, sync::Arc};

use foldhash::HashSet;

use crate::model::Object;

#[derive(Default)]
pub(super) struct Interner {
    words: HashSet<Arc<str>>,
    labels: HashSet<Arc<[Label]>>,
}

type Label = (Box<str>, Box<str>);

impl Interner {
    pub fn share_metadata(&mut self, object: &mut Object) {
        intern(&mut self.words, &mut object.api_version);
        intern(&mut self.labels, &mut object.labels);
        if let Some(namespace) = &mut object.key.namespace {
            intern(&mut self.words, namespace);
        }
    }
}

fn intern<T: Eq + Hash + ?Sized>(known: &mut HashSet<Arc<T>>, value: &mut Arc<T>) {
    match known.get(value) {
        Some(shared) => *value = shared.clone(),
        None => drop(known.insert(value.clone())),
    }
}
