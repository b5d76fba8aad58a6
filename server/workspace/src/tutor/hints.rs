//! Hints as findings, with their hovers and actions, and the Run lens.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Context as _;
use precedent_base::{
    AgendaItem, Finding, Location, Position, Range, RelPath, Severity, Span, words::markdown_code,
};
use precedent_explain::{Page, markdown::prose};
use precedent_syntax::Language;
use precedent_tutor::{
    Attempt, Hint, Hints, History, Policy, RULE_PREFIX, Reader, View, entry_point, notebook,
    runs::{Reports, is_taught},
};
use serde_json::json;

use super::{policy_of, with_logbook, with_study};
use crate::{Action, Command, Context, Feature, File, Lens, Note, Report, Workspace};

pub const RUN_COMMAND: &str = "precedent.run";
pub const NEXT_HINT_COMMAND: &str = "precedent.tutor.nextHint";
pub const DISMISS_COMMAND: &str = "precedent.tutor.dismiss";
pub const MUTE_COMMAND: &str = "precedent.tutor.mute";
/// The id of the mark on a failure that no hint stands for.
const FAILURE_ID: &str = "failure";

#[derive(Default)]
pub(crate) struct Tutor {
    /// Wins over every setting.
    forced: Option<Hints>,
    /// Read when it is first needed after a refresh.
    history: Option<History>,
    /// Why the history could not be read or added to.
    trouble: Report,
    readers: BTreeMap<RelPath, Reader>,
    /// Only an editor's server picks up reports, so this starts with the first buffer.
    reports: Option<Reports>,
    /// The editor has sent a failure, so it is shown where the last one is, also in a closed file.
    pub(super) marks_last_failure: bool,
    /// Whether `trouble.marks` is up to date.
    is_marked: bool,
}

impl Tutor {
    fn load(&mut self, context: &Context) -> &History {
        self.history.get_or_insert_with(|| {
            let history = with_logbook(context, |logbook| logbook.history());
            self.trouble.notes.extend(history.as_ref().err().map(Note::general));
            history.unwrap_or_default()
        })
    }

    /// The settings for a path, if the tutor is awake there.
    fn awake(&mut self, context: &Context, path: &RelPath) -> Option<Policy> {
        let policy = policy_of(context, path);
        match self.forced.unwrap_or(policy.hints) {
            Hints::Auto => self.load(context).is_awake(context.today()).then_some(policy),
            Hints::Always => Some(policy),
            Hints::Off => None,
        }
    }

    fn hints(&mut self, context: &Context, file: &File) -> Vec<Hint> {
        let is_taught = is_taught(file.document.language());
        let Some(policy) = is_taught.then(|| self.awake(context, &file.path)).flatten() else {
            return Vec::new();
        };
        let mut reader = self.readers.remove(&file.path).unwrap_or_default();
        let hints = reader.hints(&View {
            path: &file.path,
            document: &file.document,
            typing_at: file.typing_at,
            history: self.load(context),
            today: context.today(),
            exercise: &policy.exercise,
            highest: policy.highest,
            muted: &policy.muted,
            line_now: &|attempt| context.with_document(attempt.path.as_ref()?, |it| attempt.line_in(it))?,
        });
        if context.buffer(&file.path).is_some() {
            self.readers.insert(file.path.clone(), reader);
        }
        hints
    }

    /// The last failure, while its line stands, unless an open file shows a hint there anyway.
    fn last_failure(&mut self, context: &Context) -> Option<Finding> {
        let history = self.load(context);
        let is_wanted = |attempt: &&Attempt| {
            attempt.resolution.is_none() && !attempt.rule().is_some_and(|it| history.is_muted(it))
        };
        let attempt = history.last_failure().filter(is_wanted)?.clone();
        let path = attempt.path.clone()?;
        self.awake(context, &path)
            .filter(|policy| !policy.muted.iter().any(|it| Some(it) == attempt.kind.as_ref()))?;
        let file = context.buffer(&path).cloned().or_else(|| context.read(&path).ok())?;
        let (document, line) = (&file.document, attempt.line_in(&file.document)?);
        let is_there = |hint: &Hint| hint.finding.location.range.start.line == line;
        if let Some(hint) = self.hints(context, &file).into_iter().find(is_there) {
            return context.buffer(&path).is_none().then_some(hint.finding);
        }
        let whole = document.lines().line_span(document.text(), line);
        let indent = document.line(line).len() - document.line(line).trim_start().len();
        let location = Location {
            path,
            range: document.lines().range(Span { start: whole.start + indent as u32, ..whole }),
        };
        let rule = format!("{RULE_PREFIX}{}", attempt.kind.as_deref().unwrap_or(FAILURE_ID));
        let message =
            [vec![format!("This {}.", attempt.result())], attempt.observations, vec![attempt.hint]].concat();
        let finding = Finding::new(&rule, "", Severity::Information, location, message.join(" "));
        Some(Finding { id: FAILURE_ID.to_owned(), ..finding })
    }
}

impl Feature for Tutor {
    fn refresh(&mut self, context: &Context) {
        (self.history, self.trouble, self.is_marked) = Default::default();
        if self.reports.is_some() && self.awake(context, &RelPath::default()).is_some() {
            for picked in self
                .reports
                .iter_mut()
                .flat_map(|reports| with_study(context, |study| reports.pick_up(study, &context.listing)))
            {
                self.history = None;
                self.trouble.notes.extend(picked.warnings.iter().map(Note::general));
            }
        }
    }

    fn buffer_changed(&mut self, context: &Context, path: &RelPath) {
        self.reports.get_or_insert_with(Reports::from_now);
        self.is_marked &= self
            .history
            .as_ref()
            .and_then(History::last_failure)
            .is_some_and(|it| it.path.as_ref() != Some(path));
        match context.buffer(path) {
            None => drop(self.readers.remove(path)),
            // Nothing announces a change in the memory of another workspace.
            Some(file) if file.typing_at.is_none() && context.user.learner => self.history = None,
            Some(_) => {}
        }
    }

    fn checks(&mut self, context: &Context, path: &RelPath) -> bool {
        (is_taught(Language::of(path)) || notebook::is_notebook(path)) && self.awake(context, path).is_some()
    }

    fn findings(&mut self, context: &Context, file: &File) -> Vec<Finding> {
        self.hints(context, file).into_iter().map(|hint| hint.finding).collect()
    }

    fn report(&mut self, context: &Context) -> Option<&Report> {
        if self.marks_last_failure && !std::mem::replace(&mut self.is_marked, true) {
            self.trouble.marks = Vec::from_iter(self.last_failure(context));
        }
        Some(&self.trouble)
    }

    fn agenda(&mut self, context: &Context) -> Vec<AgendaItem> {
        super::agenda::of(context, self.load(context))
    }

    fn hover(&mut self, context: &Context, file: &File, position: Position) -> Option<(Range, String)> {
        let hint = self
            .hints(context, file)
            .into_iter()
            .find(|hint| hint.finding.location.range.touches(position))?;
        Some((hint.finding.location.range, hint.hover(context.today(), |attempt| link(context, attempt))))
    }

    fn lenses(&mut self, context: &Context, file: &File) -> Vec<Lens> {
        let is_offered = is_taught(file.document.language())
            && !file.is_untitled
            && !notebook::is_notebook(&file.path)
            && self.awake(context, &file.path).is_some();
        let command =
            Command { title: "Run with the tutor".to_owned(), name: RUN_COMMAND, arguments: json!({}) };
        Vec::from_iter(
            is_offered
                .then(|| entry_point(&file.document))
                .flatten()
                .map(|range| Lens::Command { range, command }),
        )
    }

    fn actions(&mut self, _: &Context, _: &File, finding: &Finding) -> Vec<Action> {
        let Some(kind) = finding.rule.strip_prefix(RULE_PREFIX) else { return Vec::new() };
        let action = |title: &str, name, arguments| {
            Action::Command(Command { title: title.to_owned(), name, arguments })
        };
        let next = action("Next hint", NEXT_HINT_COMMAND, json!({ "id": finding.id }));
        if finding.id == FAILURE_ID {
            return vec![next];
        }
        vec![
            next,
            action("Not this mistake", DISMISS_COMMAND, json!({ "id": finding.id })),
            action(&format!("Mute the rule {kind}"), MUTE_COMMAND, json!({ "rule": finding.rule })),
        ]
    }

    fn folders_to_watch(&mut self, context: &Context) -> Vec<PathBuf> {
        self.awake(context, &RelPath::default())
            .map(|_| Reports::folders_to_watch(&context.root, &context.listing))
            .unwrap_or_default()
    }
}

fn link(context: &Context, attempt: &Attempt) -> Option<String> {
    let root = if attempt.is_local() { context.root.path() } else { &attempt.workspace };
    let path = root.join(attempt.path.as_ref()?.as_str()).to_str()?.replace('\\', "/");
    let escape = |byte: u8| match byte {
        b'/' | b'.' | b'-' | b'_' | b':' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    let escaped: String = path.trim_start_matches('/').bytes().map(escape).collect();
    Some(format!("file:///{escaped}#L{}", attempt.line.unwrap_or(1)))
}

impl Workspace {
    /// Overrides the settings, as `check --hints` does.
    pub fn force_hints(&mut self, hints: Option<Hints>) {
        self.features.tutor.forced = hints;
    }

    /// The hint with this finding id, in a buffer or a file: its rule, the recalled attempts and the hints given.
    pub fn hint(&mut self, path: &RelPath, id: &str) -> Option<Hint> {
        let file = self.context.buffer(path).cloned().or_else(|| self.context.read(path).ok())?;
        self.features.tutor.hints(&self.context, &file).into_iter().find(|hint| hint.finding.id == id)
    }

    /// A page whose summary is the hint in its new words.
    pub fn next_hint(&mut self, path: &RelPath, id: &str) -> anyhow::Result<Page> {
        if id == FAILURE_ID {
            return Ok(super::lesson::page(
                &self.lesson(true)?.context("that failure is no longer remembered")?,
            ));
        }
        let hint = self.present_hint(path, id)?;
        with_logbook(&self.context, |logbook| logbook.climb(&hint))?;
        self.features.tutor.history = None;
        let Hint { finding, rule, excerpt, cause, observations, hints_given, .. } =
            self.present_hint(path, id)?;
        let blocks = [
            format!("# {}", rule.title()),
            format!("{} in {}", markdown_code(&excerpt), markdown_code(path.name())),
            prose(&[observations, vec![cause]].concat().join(" ")),
            format!("**Hint:** {}", prose(hints_given.last().map_or("", String::as_str))),
        ];
        Ok(Page { summary: finding.message, ..Page::fixed(rule.title(), blocks.join("\n\n") + "\n") })
    }

    pub fn dismiss_hint(&mut self, path: &RelPath, id: &str) -> anyhow::Result<()> {
        let hint = self.present_hint(path, id)?;
        Ok(with_logbook(&self.context, |logbook| logbook.dismiss(&hint))?)
    }

    fn present_hint(&mut self, path: &RelPath, id: &str) -> anyhow::Result<Hint> {
        self.hint(path, id).context("that hint is no longer there")
    }
}
