//! Parses the files of a folder that Precedent would, and nothing more: the yardstick for a first index.

use std::{env, io, path::Path};

use precedent_contracts::Contracts;
use precedent_project::{Listing, Root, read_text};
use precedent_syntax::{Document, Language};

fn main() -> io::Result<()> {
    let root = Root::at(Path::new(&env::args().nth(1).unwrap_or(".".to_owned())))?;
    for path in
        Listing::of(&root).files.keys().filter(|path| Language::of(path).is_some() && Contracts::reads(path))
    {
        if let Ok(decoded) = read_text(&root.absolute(path))
            && Contracts::parses(path, &decoded.text)
        {
            Document::new(Language::of(path), &decoded.text).tree();
        }
    }
    Ok(())
}
