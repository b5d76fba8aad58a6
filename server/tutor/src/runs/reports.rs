//! Finding the JUnit reports that a test run has just written.

use std::{
    fs,
    path::{Path, PathBuf},
    time::SystemTime,
};

use precedent_base::RelPath;
use precedent_project::{Listing, Root, read_text};
use precedent_syntax::Language;

use super::{Study, Verdict, files::is_taught, record::Recording};
use crate::Report;

/// Where each build tool writes, from its build file.
const OUTPUTS: [(&str, &str); 3] = [
    ("pom.xml", "target/surefire-reports"),
    ("build.gradle", "build/test-results/test"),
    ("build.gradle.kts", "build/test-results/test"),
];

pub struct Reports {
    /// Reports written up to this moment have been looked at.
    seen_until: SystemTime,
}

impl Reports {
    pub fn from_now() -> Self {
        Self { seen_until: SystemTime::now() }
    }

    /// Build output is ignored, so the listing leaves it out. Its parents show when it is created.
    pub fn folders_to_watch(root: &Root, listing: &Listing) -> Vec<PathBuf> {
        let outputs = output_folders(root, listing);
        outputs
            .flat_map(|folder| folder.ancestors().take(3).map(Path::to_owned).collect::<Vec<_>>())
            .filter(|folder| folder.starts_with(root.path()))
            .collect()
    }

    pub fn pick_up(&mut self, study: &Study<'_>, listing: &Listing) -> Option<Verdict> {
        let (report, written) = written_since(study.root, listing, self.seen_until)?;
        self.seen_until = written;
        // A report says nothing about code that was edited after it.
        let mut sources = listing.files.keys().filter(|path| is_taught(Language::of(path)));
        let is_stale =
            sources.any(|path| modified(&study.root.absolute(path)).is_some_and(|edited| edited > written));
        (!is_stale).then(|| Recording::new(study, &[study.root.path()], None).report(&report))
    }
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().ok()?.modified().ok()
}

fn output_folders(root: &Root, listing: &Listing) -> impl Iterator<Item = PathBuf> {
    let output =
        |path: &RelPath| Some(path.parent().join(OUTPUTS.iter().find(|(file, _)| *file == path.name())?.1));
    listing.files.keys().filter_map(output).map(|folder| root.absolute(&folder))
}

/// All the reports newer than `since` as one, and when the last was written.
pub(super) fn written_since(
    root: &Root,
    listing: &Listing,
    since: SystemTime,
) -> Option<(Report, SystemTime)> {
    // pytest writes wherever it is told, which is mostly the top folder.
    let folders = output_folders(root, listing).chain([root.path().to_owned()]);
    let mut files: Vec<_> = folders
        .filter_map(|folder| fs::read_dir(folder).ok())
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    let is_named_as_one = |path: &&RelPath| {
        path.extension() == "xml"
            && ["junit", "TEST-", "report", "result"].iter().any(|word| path.as_str().contains(word))
    };
    files.extend(listing.files.keys().filter(is_named_as_one).map(|path| root.absolute(path)));
    files.retain(|file| file.extension() == Some("xml".as_ref()));
    files.sort();
    files.dedup();
    let (mut all, mut last) = (Report::default(), None);
    for (file, written) in
        files.iter().filter_map(|file| Some((file, modified(file).filter(|&written| written > since)?)))
    {
        let text = root
            .relative(file)
            .and_then(|_| read_text(file).ok())
            .filter(|decoded| decoded.text.contains("<testsuite"));
        // One that is half written is read on the next change.
        let Some(report) = text.and_then(|decoded| Report::read(&decoded.text).ok()) else { continue };
        all.failures.extend(report.failures);
        all.passed.extend(report.passed);
        last = last.max(Some(written));
    }
    Some((all, last?))
}
