//! Fingerprints the code and queries that make summaries, so that a build never reads another build's cache.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::PathBuf,
};

const INPUTS: &[&str] = &[
    "src/lower",
    "src/summary",
    "tables",
    "../formats/src",
    "../../queries/java/flow.scm",
    "../../queries/python/flow.scm",
    "../../queries/javascript",
    "../../queries/typescript",
];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    for input in INPUTS.iter().map(PathBuf::from) {
        println!("cargo::rerun-if-changed={}", input.display());
        let mut files = match fs::read_dir(&input) {
            Ok(entries) => entries.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?,
            Err(_) => vec![input],
        };
        files.sort();
        for file in files {
            fs::read(file)?.hash(&mut hasher);
        }
    }
    println!("cargo::rustc-env=SUMMARY_FORMAT={}", hasher.finish() >> 33);
    Ok(())
}
