//! `99-POOL-generated-registries`, which the mirroring kinds, the image policies and `image.config` write together.

mod access;
pub(crate) mod conf;
mod entries;
mod mirrors;
mod policy;
pub(crate) mod safety;
mod scope;
mod settings;
mod signatures;

use plimsoll_sdk::Reference;

use self::settings::Settings;
use crate::{
    Ignored, Objects, Pool, Prediction, Transition, Written,
    objects::{changed, singleton},
    stored::{File, Stored},
};

const BUILT_IN: &str = "machineconfiguration.openshift.io/mco-built-in";

pub(crate) fn predict(transition: &Transition, prediction: &mut Prediction) {
    let Transition { stored, before, after, .. } = transition;
    for object in after.objects.image_configs.keys().filter(|object| object.name != "cluster") {
        prediction.ignored.push(Ignored::new(object, "/metadata/name", "only the one named `cluster` is read"));
    }
    let causes = changed_objects(&before.objects, &after.objects);
    let new = match Settings::new(transition, &after.objects, &causes) {
        Ok(settings) => settings,
        Err(refusal) => return prediction.refused.push(refusal),
    };
    prediction.ignored.extend(new.ignored().cloned());
    // The generator does not watch pools, so only a change to its own objects sets it off.
    if causes.is_empty() {
        return;
    }
    let old = Settings::new(transition, &before.objects, &[]).ok();

    for pool in after.sorted_pools().filter(|pool| is_built_in(pool)) {
        let name = format!("99-{}-generated-registries", pool.name);
        let old = old.as_ref().filter(|_| before.pool(&pool.name).is_some_and(is_built_in));
        let old_files = old.map(|settings| settings.files(transition, &pool.name, &name));
        let mut files = new.files(transition, &pool.name, &name);
        if old_files.as_ref() == Some(&files) {
            continue;
        }
        adopt_stored_layout(stored, &name, &mut files);
        if let Some(machine_config) = stored.rewrite(&name, &pool.name, old_files.as_deref(), &files) {
            let doubt =
                old_files.and_then(|files| mismatch(stored, &name, &files)).or_else(|| release_doubt(transition));
            let pool = pool.name.clone();
            prediction.written.push(Written { name, pool, machine_config, causes: causes.clone(), doubt });
        }
    }
}

fn is_built_in(pool: &Pool) -> bool {
    pool.labels.get(BUILT_IN).is_some_and(String::is_empty)
}

fn changed_objects(before: &Objects, after: &Objects) -> Vec<Reference> {
    let mut images = changed(&before.image_configs, &after.image_configs);
    images.retain(|object| object.name == "cluster");
    let lists = [
        changed(&before.digest_mirror_sets, &after.digest_mirror_sets),
        changed(&before.tag_mirror_sets, &after.tag_mirror_sets),
        changed(&before.content_source_policies, &after.content_source_policies),
        images,
        changed(&before.cluster_image_policies, &after.cluster_image_policies),
        changed(&before.image_policies, &after.image_policies),
    ];
    lists.into_iter().flatten().cloned().collect()
}

/// Equal settings give equal text, so a stored file that says the same is the one that the operator would write.
fn adopt_stored_layout(stored: &Stored, name: &str, files: &mut [File]) {
    for file in files {
        if let Some(text) = stored.text(name, &file.path).filter(|text| settings::is_equivalent(file, text)) {
            file.text = text;
        }
    }
}

/// Says so if the old objects do not account for the stored config, as when some of them were not collected.
fn mismatch(stored: &Stored, name: &str, files: &[File]) -> Option<String> {
    let is_stored =
        |file: &File| stored.text(name, &file.path).is_some_and(|text| settings::is_equivalent(file, &text));
    let path = match files.iter().find(|file| !is_stored(file)) {
        Some(file) => &file.path,
        None => stored.paths(name).find(|path| files.iter().all(|file| file.path != *path))?,
    };
    Some(format!(
        "the stored mirror sets, image policies and `image.config` do not generate `{path}` as `{name}` has it, so some \
         of them may be missing"
    ))
}

fn release_doubt(transition: &Transition) -> Option<String> {
    let (_, image) = singleton(&transition.after.objects.image_configs)?;
    let matters =
        transition.cluster.release_image.is_none() && !image.spec.registry_sources.blocked_registries.is_empty();
    matters.then(|| "the release image is not known, and a blocked scope that holds it would be dropped".into())
}
