//! The shape of the source: `pipeline` stays thin, and no files import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const MAX_PIPELINE_LINES: usize = 1500;

/// A module's names, from its crate's root.
type Module = Vec<String>;

fn source_files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { source_files(&path) } else { vec![path] }).collect()
}

#[test]
fn the_pipeline_stays_thin() {
    let files = source_files(&tests::root().join("crates/pipeline/src"));
    let lines: usize =
        files.iter().map(|file| std::fs::read_to_string(file).unwrap().lines().count()).sum();
    assert!(lines <= MAX_PIPELINE_LINES, "{lines} lines");
}

/// Every path that `code` spells, with the braces of its imports multiplied out.
fn paths_in(code: &str) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    // What stands before each brace that is open.
    let mut prefixes = vec![String::new()];
    let mut path = String::new();
    for letter in code.chars() {
        if letter.is_alphanumeric() || "_:".contains(letter) {
            path.push(letter);
            continue;
        }
        let whole = prefixes.last().cloned().unwrap_or_default() + &path;
        if letter == '{' {
            prefixes.push(if path.ends_with("::") { whole } else { String::new() });
        } else if !path.is_empty() && whole.contains("::") {
            paths.push(whole.split("::").map(String::from).collect());
        }
        if letter == '}' {
            prefixes.pop();
        }
        path.clear();
    }
    paths
}

/// The paths that each module of one crate spells, outside its comments and its tests.
struct Crate(BTreeMap<Module, Vec<Vec<String>>>);

impl Crate {
    fn read(source: &Path) -> Self {
        let mut modules = BTreeMap::new();
        for file in source_files(source) {
            let relative = file.strip_prefix(source).unwrap().with_extension("");
            let names = relative.iter().map(|name| name.to_str().unwrap().to_owned());
            let module = names.filter(|name| !["mod", "lib", "main"].contains(&&**name)).collect();
            let text = std::fs::read_to_string(&file).unwrap();
            let lines = text.lines().take_while(|line| !line.starts_with("mod tests {"));
            let code = Vec::from_iter(lines.map(|line| line.split("//").next().unwrap()));
            modules.insert(module, paths_in(&code.join("\n")));
        }
        Self(modules)
    }

    /// The module that defines what `path` names within `from`, unless that is in another crate.
    fn definer(&self, from: &Module, path: &[String]) -> Option<Module> {
        let mut module = from.clone();
        for (position, name) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(name)].concat();
            match &**name {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                _ if self.0.contains_key(&child) => module = child,
                _ if position == 0 => return None,
                // The module may only pass the name on from one of its children.
                _ => {
                    let is_export = |path: &&Vec<String>| {
                        path.last() == Some(name) && !["crate", "super"].contains(&&*path[0])
                    };
                    let export = self.0[&module].iter().find(is_export).filter(|_| module != *from);
                    return export
                        .map_or(Some(module.clone()), |export| self.definer(&module, export));
                }
            }
        }
        Some(module)
    }

    /// The modules that are in a circle of imports, or that import one that is.
    fn tangled(&self) -> Vec<&Module> {
        let mut imports = BTreeMap::new();
        for (module, paths) in &self.0 {
            let mut used =
                BTreeSet::from_iter(paths.iter().filter_map(|path| self.definer(module, path)));
            used.retain(|other| !other.starts_with(module) && !module.starts_with(other));
            imports.insert(module, used);
        }
        // Each round takes away the modules that import only what has already gone.
        for _ in 0..imports.len() {
            let left = BTreeSet::from_iter(imports.keys().copied());
            imports.retain(|_, used| used.iter().any(|other| left.contains(other)));
        }
        imports.into_keys().collect()
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let crates =
        tests::root().join("crates").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for folder in crates.chain([tests::root().join("xtask")]) {
        let source = Crate::read(&folder.join("src"));
        assert!(source.tangled().is_empty(), "{}: {:?}", folder.display(), source.tangled());
    }
}

#[test]
fn a_circle_is_found_through_braces_and_exports() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, code: &str| std::fs::write(folder.path().join(name), code).unwrap();
    write("lib.rs", "pub use a::A;\npub use b::{B, C};");
    write("a.rs", "use crate::{C, Error};");
    write("b.rs", "// crate::A\nfn f() {}");
    assert!(Crate::read(folder.path()).tangled().is_empty());
    write("b.rs", "fn f() { crate::A::new(); }");
    assert_eq!(Crate::read(folder.path()).tangled().len(), 2);
}
