//! Source code, through the analyser and the tutor, and the recordings that are matched with an API.

use std::{cell::RefCell, collections::BTreeMap, fs, path::Path};

use precedent_base::{Finding, RelPath};
use precedent_contracts::{Contracts, Import, ListFilter, Scan};
use precedent_memory::Memory;
use precedent_project::{Listing, Root};
use precedent_syntax::{Document, Language};
use precedent_tutor::{History, Reader, Rung, View};
use tempfile::TempDir;

use crate::{
    TODAY, assert_lies_in,
    campaign::{Target, seeds_in},
    novelty::{note, observe},
};

const WORDS: &str = "return |await |new |this.|self.|lambda: |() => |...|**|*|?.|[0]|[-1]|[1:]|()|<>|<T>|@|null|None|\"\"|''|`${|}`|f\"{\
    |${a:b}|{{ |{% for a in |%s|{0}|/{id}|/:id|/<int:id>|?a=|http://|../|.json()|.map(|.get(|.format(|+ | = |class A(A):| extends \
    |import |from . |export default |if |else|for |while |try|def |static |</script>|<!--";

/// The files of a scenario: each is a line `--- PATH`, and the lines up to the next step.
pub(crate) fn files_of(scenario: &str) -> impl Iterator<Item = (&str, &str)> {
    let files = scenario.split("\n--- ").skip(1).filter_map(|file| file.split_once('\n'));
    let is_plain = |name: &str| {
        name.len() < 100
            && name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let files = files.filter(move |(path, _)| path.split('/').all(is_plain));
    files.map(|(path, text)| (path, text.split("\n> ").next().unwrap_or_default()))
}

pub(crate) fn contract_scenarios() -> Vec<String> {
    seeds_in("../scenarios/contracts").into_iter().map(|bytes| String::from_utf8(bytes).unwrap()).collect()
}

/// With a memory and a cache that cannot be opened, since writing them would take most of the time.
fn scanned(folder: &Path) -> (Contracts, Memory) {
    let (root, blocked) = (Root::at(folder).unwrap(), folder.join(".blocked"));
    fs::write(&blocked, "").unwrap();
    let (listing, memory) = (Listing::of(&root), Memory::at(blocked.join("memory.db")));
    let mut contracts = Contracts::new(root, blocked);
    let (settings, linked, unlinked, progress) = (&[], &[], &[], &|_, _| {});
    let scan = Scan {
        missing: &[],
        other_memories: &[],
        listing: &listing,
        settings,
        base: None,
        memory: &memory,
        today: TODAY,
        linked,
        unlinked,
        progress,
    };
    contracts.scan(scan).unwrap();
    (contracts, memory)
}

#[track_caller]
fn assert_stands_in(document: &Document, finding: &Finding) {
    note(&finding.rule);
    let start = finding.location.range.start;
    assert!(start.line < document.lines().count(), "{finding:?} is past the end");
    assert_lies_in(document.line(start.line), 0..start.column as usize);
}

/// Reads the files, and then deletes the line of each field that is used, as someone would in an editor.
#[test]
fn providers_and_consumers() {
    fn parse(bytes: &[u8]) -> bool {
        let (scenario, folder) = (String::from_utf8_lossy(bytes), tempfile::tempdir().unwrap());
        let mut documents = BTreeMap::new();
        for (path, text) in files_of(&scenario) {
            let (file, path) = (folder.path().join(path), RelPath::new(path));
            if fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, text)).is_ok() {
                documents.insert(path.clone(), Document::new(Language::of(&path), text));
            }
        }
        let (mut contracts, _) = scanned(folder.path());
        let apis = observe(contracts.list(&ListFilter::default()).unwrap()).apis;
        observe((
            contracts.list(&ListFilter { unresolved: true, ..ListFilter::default() }).unwrap(),
            contracts.consumers(None, None).unwrap(),
            contracts.export(None, TODAY).ok(),
        ));
        for (path, saved) in &documents {
            for lens in contracts.lenses(path).into_iter().take(2) {
                contracts.hover(path, saved, lens.range.start, &|at| at.place());
                contracts.definitions(path, saved, lens.range.start);
                contracts.completions(path, saved, lens.range.end);
                let lines = (0..).zip(saved.text().split_inclusive('\n'));
                let kept = lines.filter(|(number, _)| *number != lens.range.start.line).map(|(_, line)| line);
                let edited = saved.with_text(&kept.collect::<String>());
                contracts.set_buffer(path, Some(&edited));
                for finding in
                    contracts.catch_up().findings.clone().iter().filter(|it| it.location.path == *path)
                {
                    assert_stands_in(&edited, finding);
                    observe(contracts.fixes(&finding.id, &edited));
                }
                contracts.set_buffer(path, None);
            }
        }
        !apis.is_empty()
    }
    let scenarios = contract_scenarios();
    let with_includes = |scenario: &String| {
        let names = scenario.lines().filter_map(|line| line.strip_prefix("> include "));
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scenarios/contracts");
        let included = names.map(|name| fs::read_to_string(folder.join(format!("{name}.txt"))).unwrap());
        let whole = included.chain([scenario.clone()]).collect::<String>();
        files_of(&whole).map(|(path, text)| format!("\n--- {path}\n{text}")).collect::<String>().into_bytes()
    };
    let own = scenarios.iter().filter(|scenario| files_of(scenario).next().is_some());
    Target { name: "code", seeds: own.map(with_includes).collect(), words: WORDS, runs: 40, parse }.run();
}

#[test]
fn students_code() {
    fn parse(bytes: &[u8]) -> bool {
        let text = String::from_utf8_lossy(bytes);
        let path = &RelPath::new(if text.contains(';') { "Main.java" } else { "main.py" });
        let (document, history) = (&Document::new(Language::of(path), &text), &History::default());
        let (today, highest) = (TODAY, Rung::Step);
        let view = View {
            path,
            document,
            typing_at: None,
            history,
            today,
            exercise: "main",
            highest,
            muted: &[],
            line_now: &|_| None,
        };
        let hints = Reader::default().hints(&view);
        hints.iter().for_each(|hint| assert_stands_in(document, &hint.finding));
        note(Vec::from_iter(hints.iter().map(|hint| hint.rule.kind).take(2)));
        !hints.is_empty()
    }
    let tables = [
        include_str!("../../server/tutor/tests/cases/python.txt"),
        include_str!("../../server/tutor/tests/cases/java.txt"),
    ];
    let cases = tables.into_iter().flat_map(|table| table.split("\n--- ").skip(1));
    let seeds = cases.map(|case| case.split_once('\n').unwrap().1.into()).collect();
    Target { name: "students-code", seeds, words: WORDS, runs: 100, parse }.run();
}

#[test]
fn imports() {
    thread_local! {
        static PROVIDER: RefCell<(Contracts, Memory, TempDir)> = {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("openapi.yaml"), include_str!("seeds/specs/openapi.yaml")).unwrap();
            RefCell::new((scanned(folder.path()).0, Memory::at(folder.path().join("memory.db")), folder))
        };
    }
    fn parse(bytes: &[u8]) -> bool {
        PROVIDER.with_borrow_mut(|(contracts, memory, folder)| {
            let files = &[folder.path().join("recording")];
            fs::write(&files[0], bytes).unwrap();
            let import =
                Import { files, app: None, api: None, memory, today: TODAY, progress: &|_, _, _| {} };
            let imported = observe(contracts.import(&import));
            // Or each input would be slower than the last.
            memory.write(|db| db.execute("DELETE FROM facts", [])).unwrap();
            imported.is_ok_and(|imported| imported.added)
        })
    }
    let words = format!(
        "{WORDS}|{{{{|}}}}|%2|%ff|&|\\u0000|\\ud800|\r|true|[]|{{}}|pm.response.json()|.to.have.nested.property("
    );
    Target { name: "imports", seeds: seeds_in("seeds/imports"), words: &words, runs: 100, parse }.run();
}
