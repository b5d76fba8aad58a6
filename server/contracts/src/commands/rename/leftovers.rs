//! Where the old name still stands once a rename is drafted.

use std::collections::BTreeSet;

use precedent_base::{Location, text::pattern};
use precedent_syntax::{Document, Language};

use super::{Drafts, Left, Renamed};
use crate::{Contracts, fixes::respell};

impl Contracts {
    /// A type, a local object or a loop over keys can need the new name too, and only a person can tell.
    pub(super) fn mentions_of(
        &self,
        renamed: Renamed<'_>,
        drafts: &Drafts<'_>,
        left: &[Left],
    ) -> Vec<String> {
        let uses = self.dependencies_on(&self.now.apps[renamed.provider].folder);
        let folders = BTreeSet::from_iter(
            uses.iter().filter(|it| self.is_on(renamed, it)).filter_map(|it| it.consumer_folder.as_ref()),
        );
        let provider = &self.now.apps[renamed.provider];
        let at = self.now.declared_at(renamed.provider, renamed.field.place);
        let has_alias = drafts.files.get(&at.path).is_some_and(|(_, after)| keeps_its_name(&at, after));
        let apps =
            self.now.apps.iter().filter(|app| {
                app.is_own() && (folders.contains(&app.folder) || app.folder == provider.folder)
            });
        let name = regex::escape(renamed.names[0]);
        let [word, quoted, declaration] =
            [r"\b{}\b", r#""{}[",]"#, r#"^\s*(?:readonly )?["']?{}["']?\??:|"{}[",]"#]
                .map(|form| pattern(&form.replace("{}", &name)));
        let mut found = Vec::new();
        for path in BTreeSet::from_iter(apps.flat_map(|app| app.sources.iter().chain(&app.shared_sources))) {
            // Where the code keeps its own name, only a string is a key.
            let is_beside_alias =
                has_alias && path.extension() == at.path.extension() && provider.holds(path);
            let mention = if is_beside_alias || Language::of(path).is_some_and(respell::has_classes) {
                &quoted
            } else {
                &word
            };
            let edited = drafts.files.get(path).map(|(_, after)| after.clone());
            let text = edited.or_else(|| Some((drafts.read)(path)?.text().to_string())).unwrap_or_default();
            let is_left = |line| {
                left.iter()
                    .any(|it| it.evidence.path.as_ref() == Some(path) && it.evidence.line == Some(line))
            };
            let lines =
                (1..).zip(text.lines()).filter(|&(number, line)| mention.is_match(line) && !is_left(number));
            let rank = |line| (!declaration.is_match(line), !drafts.files.contains_key(path));
            found.extend(lines.map(|(number, line)| (rank(line), format!("{path}:{number}"))));
        }
        found.sort_by_key(|&(rank, _)| rank);
        found.into_iter().map(|(_, place)| place).collect()
    }
}

/// Whether the declaration has been given a name for the wire, beside the one that its code uses.
fn keeps_its_name(at: &Location, after: &str) -> bool {
    Language::of(&at.path).is_some_and(respell::has_classes)
        || after.lines().nth(at.range.start.line as usize).is_some_and(|line| line.contains("alias"))
}

/// A key that is respelt where it stands has changed for the provider's own code too. Says what that would break.
pub(super) fn loose_end(at: &Location, before: &Document, after: &str, old: &str) -> Option<String> {
    let line = at.range.start.line as usize;
    if keeps_its_name(at, after) {
        return None;
    }
    let name = regex::escape(old);
    let schema =
        pattern(&format!(r#"\b{name}["']?\s*:\s*(?:(?:z|Type|t|Joi|yup)\.|\{{\s*type\b|\w+Schema\b)"#));
    if schema.is_match(before.line(line as u32)) {
        return Some(format!("{} is a schema, and other code makes the value", at.place()));
    }
    let lookup = pattern(&format!(r#"(?:\[|\.(?:get|pop|setdefault)\()\s*["']{name}["']"#));
    let number = after.lines().position(|line| lookup.is_match(line))?;
    Some(format!("{}:{} may use that key too", at.path, number + 1))
}
