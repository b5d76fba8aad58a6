//! Embeds each rule's page and query, so that adding a rule needs no registration.

use std::{env, error::Error, fmt::Write, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    let mut table = String::from("[\n");
    for (language, folder) in [("Python", "python"), ("Java", "java")] {
        let folder =
            Path::new(&env::var("CARGO_MANIFEST_DIR")?).join(format!("../../queries/{folder}/tutor"));
        println!("cargo::rerun-if-changed={}", folder.display());
        let mut pages =
            fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
        pages.retain(|path| path.extension() == Some("md".as_ref()));
        pages.sort();
        for page in pages {
            let (name, query) = (page.file_stem().unwrap_or_default(), page.with_extension("scm"));
            let query = if query.exists() { format!("include_str!({query:?})") } else { "\"\"".to_owned() };
            writeln!(table, "(Language::{language}, {name:?}, include_str!({page:?}), {query}),")?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("rules.rs"), table + "]")?)
}
