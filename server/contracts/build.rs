//! Fingerprints the code and queries that make summaries and analyses, so that a build never reads another build's cache.

use std::{
    collections::BTreeSet,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::PathBuf,
};

const INPUTS: &[&str] = &[
    "src",
    "../api-flow/src",
    "../api-frameworks/src",
    "../api-documents/src",
    "../api-model/src",
    "../api-source/src",
    "../formats/src",
    "../secrets/src",
    "../../queries/java/flow.scm",
    "../../queries/python/flow.scm",
    "../../queries/javascript",
    "../../queries/typescript",
];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    INPUTS.iter().for_each(|input| println!("cargo::rerun-if-changed={input}"));
    let mut pending: BTreeSet<_> = INPUTS.iter().map(PathBuf::from).collect();
    while let Some(path) = pending.pop_first() {
        match fs::read_dir(&path) {
            Ok(entries) => pending.extend(entries.flatten().map(|entry| entry.path())),
            Err(_) => fs::read(path)?.hash(&mut hasher),
        }
    }
    println!("cargo::rustc-env=SUMMARY_FORMAT={}", hasher.finish() >> 33);
    Ok(())
}
