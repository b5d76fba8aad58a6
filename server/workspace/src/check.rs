//! Every finding in the files on disk.

use precedent_base::RelPath;
use precedent_project::read_text;
use rayon::prelude::*;

use crate::{File, Note, Report, Workspace, workspace::findings_of};

/// Files are parsed on all cores this many at a time, which bounds the memory that their trees take.
const BATCH: usize = 32;

impl Workspace {
    /// Call it after a scan. With `paths`, only findings that stand in them or point into them are kept.
    pub fn check(&mut self, paths: &[RelPath]) -> Report {
        let is_wanted = |path: &RelPath| {
            paths.is_empty() || paths.iter().any(|named| path.inside(named.as_str()).is_some())
        };
        let mut report = Report { notes: self.own_notes().collect(), ..Report::default() };
        for part in self.features.all().into_iter().filter_map(|feature| feature.report(&self.context)) {
            let findings = part.findings.iter().filter(|finding| {
                is_wanted(&finding.location.path)
                    || finding.related.iter().any(|related| is_wanted(&related.location.path))
            });
            let notes =
                part.notes.iter().filter(|note| note.location.as_ref().is_none_or(|at| is_wanted(&at.path)));
            report.findings.extend(findings.cloned());
            report.notes.extend(notes.cloned());
            report.coverage.extend_from_slice(&part.coverage);
        }

        // A file that is named is checked even if it is ignored.
        let (root, listed) = (&self.context.root, &self.context.listing.files);
        let unlisted =
            paths.iter().filter(|path| !listed.contains_key(*path) && root.absolute(path).is_file());
        let mut files: Vec<_> = listed.keys().filter(|path| is_wanted(path)).chain(unlisted).collect();
        files.retain(|path| {
            self.features.all().into_iter().any(|feature| feature.checks(&self.context, path))
        });
        for batch in files.chunks(BATCH) {
            let parse = |path: &&RelPath| {
                let decoded = read_text(&root.absolute(path)).map_err(|cause| Note::skipped(path, cause))?;
                let file = File::of_text(path, &decoded.text).map_err(|cause| Note::skipped(path, cause))?;
                file.document.tree();
                Ok((file, decoded.malformed))
            };
            for parsed in batch.par_iter().map(parse).collect::<Vec<_>>() {
                let findings = parsed.and_then(|(file, malformed)| {
                    report.notes.extend(malformed.map(|malformed| Note::malformed(&file.path, malformed)));
                    findings_of(&mut self.features, &self.context, &file)
                });
                match findings {
                    Ok(findings) => report.findings.extend(findings),
                    Err(note) => report.notes.push(note),
                }
            }
        }
        report.findings.sort_by(|a, b| (&a.location, &a.rule).cmp(&(&b.location, &b.rule)));
        report.notes.sort();
        report.notes.dedup();
        report
    }
}
