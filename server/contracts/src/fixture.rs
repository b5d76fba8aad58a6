//! A scanned workspace, for the tests that need no command line.

use std::fs;

use precedent_base::Date;
use precedent_memory::Memory;
use precedent_project::{Home, Listing, Root};
use tempfile::TempDir;

use crate::{Contracts, Scan};

pub(crate) const TODAY: Date = Date::constant(2026, 3, 2);
pub(crate) const PROVIDER: &str =
    "from flask import Flask\n@Flask().get('/a')\ndef a(): return {'first': 1, 'second': 2}\n";

pub(crate) struct Fixture {
    pub(crate) contracts: Contracts,
    pub(crate) memory: Memory,
    _folders: [TempDir; 2],
}

impl Fixture {
    /// Each application as its folder and the text of its `main.py`.
    pub(crate) fn of(apps: &[(&str, &str)]) -> Self {
        let (folder, home) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        for (name, text) in apps {
            fs::create_dir(folder.path().join(name)).unwrap();
            fs::write(folder.path().join(name).join("requirements.txt"), "").unwrap();
            fs::write(folder.path().join(name).join("main.py"), text).unwrap();
        }
        let root = Root::find(folder.path(), &Home::at(home.path())).unwrap();
        let (listing, memory) = (Listing::of(&root), Memory::at(home.path().join("memory.db")));
        let mut contracts = Contracts::new(root, home.path().to_owned());
        contracts
            .scan(Scan {
                listing: &listing,
                settings: &[],
                base: None,
                memory: &memory,
                today: TODAY,
                linked: &[],
                unlinked: &[],
                missing: &[],
                other_memories: &[],
                progress: &|_, _| {},
            })
            .unwrap();
        Self { contracts, memory, _folders: [folder, home] }
    }
}
