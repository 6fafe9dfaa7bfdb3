//! Finds which source files of a crate use which.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use syn::{Item, UseTree, Visibility, visit::Visit};

/// A file's module path, without `crate`.
pub type Module = Vec<String>;

#[derive(Default)]
struct SourceFile {
    /// The paths that it imports or writes out.
    uses: Vec<Vec<String>>,
    /// The paths that it only passes on, by their new names.
    reexports: BTreeMap<String, Vec<String>>,
}

/// For each file but the tests, the files that define what it uses. A re-export is followed, and is not a use.
pub fn graph(root: &str) -> BTreeMap<Module, BTreeSet<Module>> {
    let mut files = BTreeMap::new();
    read_module(&Path::new(env!("CARGO_MANIFEST_DIR")).join(root), Vec::new(), &mut files);
    let edges = files.iter().map(|(module, file)| {
        let definers = file.uses.iter().filter_map(|path| definer(module, path, &files));
        (module.clone(), definers.filter(|definer| definer != module && !definer.is_empty()).collect())
    });
    edges.collect()
}

fn read_module(root: &Path, module: Module, files: &mut BTreeMap<Module, SourceFile>) {
    let base = root.join(module.join("/"));
    let candidates = [base.join("lib.rs"), base.join("mod.rs"), base.with_extension("rs")];
    let text = candidates.iter().find_map(|path| fs::read_to_string(path).ok()).unwrap();
    let mut file = SourceFile::default();
    for item in syn::parse_file(&text).unwrap().items {
        match item {
            Item::Mod(child) if child.ident == "tests" || child.ident == "generated" => {}
            Item::Mod(child) if child.content.is_none() => {
                read_module(root, [module.clone(), vec![child.ident.to_string()]].concat(), files);
            }
            Item::Use(item) if !matches!(item.vis, Visibility::Inherited) => {
                file.reexports.extend(flatten(&item.tree, &[]));
            }
            item => file.visit_item(&item),
        }
    }
    files.insert(module, file);
}

impl Visit<'_> for SourceFile {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.uses.extend(flatten(&item.tree, &[]).into_iter().map(|(_, path)| path));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.uses.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }

    /// The path in `pub(in path)` is no use of it.
    fn visit_visibility(&mut self, _: &Visibility) {}
}

/// Each name that a `use` brings in, with its path.
fn flatten(tree: &UseTree, prefix: &[String]) -> Vec<(String, Vec<String>)> {
    let extended = |ident: &syn::Ident| [prefix, &[ident.to_string()]].concat();
    match tree {
        UseTree::Path(path) => flatten(&path.tree, &extended(&path.ident)),
        UseTree::Name(name) => vec![(name.ident.to_string(), extended(&name.ident))],
        UseTree::Rename(rename) => vec![(rename.rename.to_string(), extended(&rename.ident))],
        UseTree::Glob(_) => vec![("*".into(), prefix.into())],
        UseTree::Group(group) => group.items.iter().flat_map(|tree| flatten(tree, prefix)).collect(),
    }
}

/// The file that defines what a path names, or `None` if the path leads out of the crate.
fn definer(from: &Module, path: &[String], files: &BTreeMap<Module, SourceFile>) -> Option<Module> {
    let mut module = from.clone();
    for (index, segment) in path.iter().enumerate() {
        let child = [module.clone(), vec![segment.clone()]].concat();
        match segment.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            _ if files.contains_key(&child) => module = child,
            _ if index == 0 => return None,
            name => match files[&module].reexports.get(name) {
                Some(original) => return definer(&module, original, files),
                None => break,
            },
        }
    }
    Some(module)
}
