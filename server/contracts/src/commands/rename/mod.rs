//! `api rename`: gives a field another name on the wire, in its provider and wherever that is sure to be read.

mod leftovers;

use std::{collections::BTreeMap, fmt};

use api_model::{
    Name,
    surface::{Field, Level, Part},
    usage::{Confidence, How},
};
use precedent_base::{
    Fix, Location, RelPath,
    words::{count, short_list},
};
use precedent_syntax::{Document, Language};
use serde::Serialize;

use crate::{
    Contracts, Error,
    dependency::{Dependency, Evidence},
    fixes::{Provider, as_fix, respell},
    report::lines_of,
};

#[derive(Clone, Debug, Serialize)]
pub struct Rename {
    pub api: String,
    pub field: String,
    pub to: String,
    pub files: Vec<RelPath>,
    /// In the unified form.
    pub diff: String,
    /// The uses that still have the old name.
    pub left: Vec<Left>,
    /// Other lines with the old name as a word, in the provider and its consumers. Those that declare a key come first.
    pub mentions: Vec<String>,
    pub written: bool,
    #[serde(skip)]
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Left {
    #[serde(flatten)]
    pub evidence: Evidence,
    pub reason: &'static str,
}

/// The files that are being edited, each as it was and as it is now, with plain line ends.
struct Drafts<'d> {
    read: &'d dyn Fn(&RelPath) -> Option<Document>,
    files: BTreeMap<RelPath, (Document, String)>,
}

impl Drafts<'_> {
    /// Says whether `change` could be made.
    fn edit(&mut self, path: &RelPath, change: impl FnOnce(&str) -> Option<String>) -> bool {
        let read = || {
            let document = (self.read)(path)?;
            let text = lines_of(document.text()).join("\n");
            Some((document, text))
        };
        let changed = self
            .files
            .get(path)
            .cloned()
            .or_else(read)
            .and_then(|(before, text)| Some((before, change(&text)?)));
        changed.map(|changed| self.files.insert(path.clone(), changed)).is_some()
    }
}

/// The field that is renamed.
#[derive(Clone, Copy)]
struct Renamed<'r> {
    provider: usize,
    field: &'r Field,
    /// The old name and the new.
    names: [&'r str; 2],
}

impl Contracts {
    /// Changes nothing itself. `read` gives a file as the user sees it.
    pub fn rename(
        &mut self,
        api: &str,
        field: &str,
        to: &str,
        read: &dyn Fn(&RelPath) -> Option<Document>,
    ) -> Result<Rename, Error> {
        self.catch_up();
        let provider = self.api_named(api)?;
        let mut found = self.fields_named(&[provider], field)?;
        self.require_one(&mut found, false)?;
        let ((_, declared, is_served), api) = (&found[0], &self.now.apps[provider]);
        let renamed = Renamed { provider, field: declared.field, names: [&declared.field.name, to] };
        let refuse = |cause: &str| {
            Err(Error::BadInput(format!("{} was not renamed: {cause}", declared.qualified_name())))
        };
        if !is_served || !api.is_own() {
            return refuse("no code in this workspace serves it");
        } else if found.len() > 1 {
            let places = Vec::from_iter(
                found.iter().map(|(_, it, _)| self.now.declared_at(provider, it.field.place).place()),
            );
            return refuse(&format!("it is declared at {}. Rename it by hand", short_list(&places, 5)));
        } else if !to.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            || !to.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            return refuse("a new name is a letter, and then letters, digits or underscores");
        } else if self.now.analyses[provider]
            .surface
            .objects()
            .any(|it| it.fields.contains(declared.field) && it.fields.iter().any(|it| it.name == to))
        {
            return refuse(&format!("there is a field {to} beside it already"));
        }
        let mut drafts = Drafts { read, files: BTreeMap::new() };
        let mut left = self.rename_uses(renamed, &mut drafts);
        let (at, text_of) = (self.now.declared_at(provider, declared.field.place), |path: &RelPath| {
            Some(read(path)?.text().clone())
        });
        let writer = Provider {
            world: &self.now,
            app: provider,
            owner: declared.field.owner,
            endpoints: &declared.endpoints,
            read: &text_of,
        };
        if !drafts.edit(&at.path, |text| writer.with_wire_name(&at, text, renamed.names)) {
            return refuse(&format!(
                "that takes an annotation, a tag or an alias that its serializer is known to obey, and there is none for {}. Rename it by hand: `precedent api consumers` lists its uses",
                at.place()
            ));
        }
        if let Some(cause) = drafts
            .files
            .get(&at.path)
            .and_then(|(before, after)| leftovers::loose_end(&at, before, after, &declared.field.name))
        {
            return refuse(&format!("{cause}. Rename it by hand: `precedent api consumers` lists its uses"));
        }
        let (mut doubted, _) = self.reads_in_doubt(provider, declared.field);
        doubted.retain(|it| {
            declared
                .dependencies
                .iter()
                .flat_map(|used| used.locations())
                .all(|at| Some(at) != it.location.as_ref())
        });
        left.extend(doubted.into_iter().map(|evidence| Left { evidence, reason: "it is not certain" }));
        let diff = |(path, (before, after)): (&RelPath, &(Document, String))| {
            let before = lines_of(before.text()).join("\n");
            similar::TextDiff::from_lines(&before, after)
                .unified_diff()
                .context_radius(1)
                .header(&format!("a/{path}"), &format!("b/{path}"))
                .to_string()
        };
        Ok(Rename {
            api: api.name.clone(),
            field: declared.qualified_name(),
            to: to.to_owned(),
            files: drafts.files.keys().cloned().collect(),
            diff: drafts.files.iter().map(diff).collect(),
            fixes: drafts
                .files
                .iter()
                .map(|(path, (before, after))| as_fix(String::new(), path, before, after))
                .collect(),
            mentions: self.mentions_of(renamed, &drafts, &left),
            left,
            written: false,
        })
    }

    fn is_on(&self, Renamed { provider, field, .. }: Renamed<'_>, used: &Dependency) -> bool {
        let there = || self.now.analyses[provider].surface.fields_at(used.endpoint, used.part, &used.path);
        used.provider == self.now.apps[provider].folder
            && there().iter().any(|it| (it.place, it.name) == (field.place, field.name))
    }

    fn rename_uses(&self, renamed: Renamed<'_>, drafts: &mut Drafts<'_>) -> Vec<Left> {
        let named = self
            .dependencies_on(&self.now.apps[renamed.provider].folder)
            .into_iter()
            .filter(|it| self.is_on(renamed, it));
        let mut uses = Vec::from_iter(named.flat_map(|used| used.sightings.iter().map(move |it| (used, it))));
        // From the end of each file, so that no edit moves the next.
        uses.sort_by(|(_, a), (_, b)| b.location.cmp(&a.location).then(a.confidence.cmp(&b.confidence)));
        uses.dedup_by(|(_, a), (_, b)| a.location.is_some() && a.location == b.location);
        let is_shared = |at: &Location| {
            let mut others = self
                .links
                .dependencies()
                .filter(|it| it.path.last() == Some(&renamed.field.name) && !self.is_on(renamed, it));
            others.any(|other| {
                other
                    .sightings
                    .iter()
                    .any(|it| it.confidence == Confidence::Traced && it.location.as_ref() == Some(at))
            })
        };
        let mut left = Vec::new();
        for (used, sighting) in uses {
            let own =
                sighting.location.as_ref().filter(|at| !at.path.is_outside() && sighting.attested.is_none());
            let reason = match own {
                None => "its code is elsewhere",
                Some(_) if sighting.confidence != Confidence::Traced => "it is not certain",
                Some(at) if is_shared(at) => "that line reads another field too",
                Some(at)
                    if drafts.edit(&at.path, |text| {
                        respell::key(at, text, renamed.names, sighting.how == How::Sends)
                    }) =>
                {
                    continue;
                }
                Some(_) => OF_CLASS,
            };
            let evidence =
                Evidence::of([&Dependency { sightings: vec![sighting.clone()], ..used.clone() }]).remove(0);
            left.push(Left { evidence, reason });
        }
        for (consumer, app) in self.now.apps.iter().enumerate().filter(|(_, app)| app.is_own()) {
            if self.rename_members(renamed, consumer, drafts) {
                let has_class = |it: &Left| {
                    it.evidence.path.as_ref().and_then(Language::of).is_some_and(respell::has_classes)
                };
                left.retain(|it| it.evidence.app != app.name || it.reason != OF_CLASS || !has_class(it));
            }
        }
        left.reverse();
        left
    }

    /// Edits the consumer's own types for the field's holder. Says whether it has such types, and all are done.
    fn rename_members(&self, renamed: Renamed<'_>, consumer: usize, drafts: &mut Drafts<'_>) -> bool {
        let (app, name) = (&self.now.apps[consumer], renamed.field.name);
        let holds_it = |(call, path): &(u32, Vec<Name>)| {
            let targets = self.links.consumers[consumer].calls[*call as usize]
                .targets()
                .iter()
                .filter(|it| it.app == renamed.provider);
            let mut levels = targets.filter_map(|it| {
                self.now.analyses[it.app].surface.top(it.endpoint, Part::Response)?.follow(path)
            });
            levels.any(|level: Level<'_>| level.fields_named(name).any(|it| it.place == renamed.field.place))
        };
        let declaring = self.now.declared_at(renamed.provider, renamed.field.place).path;
        let types = self.now.analyses[consumer].usage.mentions.types.iter().filter(|ty| {
            ty.members.iter().any(|(member, _)| member.eq_ignore_ascii_case(&name))
                && ty.bindings.iter().any(holds_it)
        });
        let rename = |ty: &api_model::mentions::DeclaredType| {
            let mut files = app.sources.iter().chain(&app.shared_sources).filter(|path| **path != declaring);
            let is_providers = ty.name == renamed.field.owner
                && (app.holds(&declaring) || app.shared_sources.contains(&declaring));
            is_providers
                || (ty.bindings.iter().all(holds_it)
                    && files.any(|path| {
                        drafts.edit(path, |text| respell::member(path, text, ty.name, renamed.names))
                    }))
        };
        types.map(rename).reduce(|all, next| all && next).unwrap_or(false)
    }
}

const MOST_MENTIONS: usize = 20;
const OF_CLASS: &str = "it does not spell the key itself, so change its type";

impl Rename {
    /// What was done and what is left, without the diff.
    pub fn summary(&self) -> String {
        let (files, Self { field, to, .. }) = (count(self.files.len(), "file"), self);
        let mut text = match self.written {
            true => format!("Renamed {field} to {to} on the wire, in {files}."),
            false => {
                format!("This would rename {field} to {to} on the wire, in {files}. Add --write to do so.")
            }
        };
        if !self.left.is_empty() {
            text += "\nLeft with the old name:";
        }
        for Left { evidence, reason } in &self.left {
            text += &format!("\n  {} {}: {reason}", evidence.sentence("it"), evidence.whereabouts());
        }
        if !self.mentions.is_empty() {
            text += &format!(
                "\nThe old name is also in {}, which may be about something else:",
                count(self.mentions.len(), "other line")
            );
            text.extend(self.mentions.iter().take(MOST_MENTIONS).map(|place| format!("\n  {place}")));
        }
        if self.mentions.len() > MOST_MENTIONS {
            text += "\n  and more, which `--format json` lists";
        }
        text
    }
}

impl fmt::Display for Rename {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.diff, self.summary())
    }
}
