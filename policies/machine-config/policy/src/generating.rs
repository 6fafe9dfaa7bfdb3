//! Looks up the kinds from which the operator generates MachineConfigs.

use mco_generators::{Generator, Objects, kinds};
use plimsoll_sdk::{Cause, Context, Reference, Unknown};

use crate::sides::{self, Sides};

/// Something to do for each generating kind.
pub trait Visitor: Sized {
    fn visit<T: Generator>(self) -> Self;

    fn visit_all(self) -> Self {
        self.visit::<kinds::ImageDigestMirrorSet>()
            .visit::<kinds::ImageTagMirrorSet>()
            .visit::<kinds::ImageContentSourcePolicy>()
            .visit::<kinds::ImageConfig>()
            .visit::<kinds::ClusterImagePolicy>()
            .visit::<kinds::ImagePolicy>()
            .visit::<kinds::KubeletConfig>()
            .visit::<kinds::ContainerRuntimeConfig>()
            .visit::<kinds::Proxy>()
            .visit::<kinds::NodeConfig>()
            .visit::<kinds::ApiServer>()
    }
}

/// The generating objects that the proposal creates, edits or deletes.
pub fn changed(cx: &Context) -> Result<Vec<Reference>, Unknown> {
    struct Finder<'a>(&'a Context<'a>, Result<Vec<Reference>, Unknown>);

    impl Visitor for Finder<'_> {
        fn visit<T: Generator>(self) -> Self {
            let Self(cx, found) = self;
            let extend = |mut found: Vec<Reference>| {
                let changes = sides::changes::<T>(cx)?;
                found.extend(changes.iter().filter_map(sides::subject).map(|object| object.reference().clone()));
                Ok(found)
            };
            Self(cx, found.and_then(extend))
        }
    }

    Finder(cx, Ok(Vec::new())).visit_all().1
}

/// Every generating object, before and after the proposal.
#[derive(Default)]
pub struct Generating {
    pub before: Objects,
    pub after: Objects,
    /// The kinds that exist but could not be read. One that the input merely lacks counts as empty: the generators'
    /// model notices where the stored MachineConfigs say otherwise.
    pub unreadable: Vec<Unknown>,
}

impl Generating {
    pub fn look_up(cx: &Context) -> Self {
        struct Reader<'a>(&'a Context<'a>, Generating);

        impl Visitor for Reader<'_> {
            fn visit<T: Generator>(mut self) -> Self {
                self.1.read::<T>(self.0);
                self
            }
        }

        Reader(cx, Self::default()).visit_all().1
    }

    fn read<T: Generator>(&mut self, cx: &Context) {
        let found = cx.select::<T>(None, "").unwrap_or_else(|unknown| {
            if !matches!(unknown.cause, Cause::NotCollected | Cause::NotServed) {
                self.unreadable.push(unknown);
            }
            Vec::new()
        });
        let changes = cx.changes().unwrap_or_default();
        let sides = Sides::new(found, &changes);
        sides.before().for_each(|object| self.before.insert::<T>(object.reference(), object));
        sides.after().for_each(|object| self.after.insert::<T>(object.reference(), object));
    }
}
