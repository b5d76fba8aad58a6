//! Python.

use api_model::Name;

use super::Rules;
use crate::program::{FileId, Program};

pub(super) static RULES: Rules = Rules {
    name: "Python",
    find_module,
    runs_top_level: true,
    passes_self: true,
    has_keyword_arguments: true,
    declares_null: true,
    ..Rules::PLAIN
};

fn find_module(program: &Program<'_>, file: FileId, written: &str) -> Option<Name> {
    let here = program.path(file);
    let dotted = written.trim_start_matches('.');
    let path = dotted.replace('.', "/");
    if dotted.len() < written.len() {
        return program.existing(here.join(&"../".repeat(written.len() - dotted.len())).join(&path).as_str());
    }
    // A package's own folder is not on the import path, so `requests.py` in one hides nothing.
    let is_package = |folder: &&str| program.has_module(&format!("{folder}/__init__"));
    let runs_in_package = |folder: &&str| {
        *folder == program.environment.folder.as_str()
            || ["main", "__main__", "app", "manage", "run"]
                .iter()
                .any(|script| program.has_module(&format!("{folder}/{script}")))
    };
    let mut roots: Vec<&str> =
        here.folders().filter(|folder| !is_package(folder) || runs_in_package(folder)).collect();
    roots.sort_by_key(is_package);
    let candidates = roots.iter().flat_map(|root| ["", "src/"].map(|inner| format!("{root}/{inner}{path}")));
    let mut found = candidates.filter_map(|candidate| program.existing(&candidate));
    found.find(|&module| program.module_file(module) != Some(file)).or_else(|| shared_module(program, &path))
}

fn shared_module(program: &Program<'_>, path: &str) -> Option<Name> {
    let package = format!("/{}/", path.split('/').next()?);
    let shared = program.files.iter().filter(|file| !file.is_own);
    let mut roots = shared.filter_map(|file| file.path.as_str().rsplit_once(&package));
    roots.find_map(|(root, _)| program.existing(&format!("{root}/{path}")))
}
