//! The review file and the inventory in an editor: diagnostics, hover, lenses and actions.

use std::{collections::HashMap, ops};

use precedent_answers::{
    Held, Item, Knowledge, REVIEW_SUFFIX, Review, Selection, State, Status,
    desk::{hover, rules, tally},
};
use precedent_base::{
    AgendaItem, AgendaKind, Date, Finding, Fix, Location, Position, Range, RelPath, RulePage, Severity,
};
use precedent_documents::Format;
use serde_json::{Value, json};

use crate::{Action, Command, Context, Feature, File, Lens, inspect::place_of, views::line_in};

pub const FILL_COMMAND: &str = "precedent.answers.fill";
pub const APPROVE_COMMAND: &str = "precedent.answers.approve";
pub const WRITE_COMMAND: &str = "precedent.answers.write";

/// Each part is read when it is first needed, and kept until the memory or the date changes.
#[derive(Default)]
pub(crate) struct Answers {
    /// Commands write through a connection of their own, so their changes show here too.
    version: Option<(i64, Date)>,
    knowledge: Option<Knowledge>,
    documents: Option<Vec<Held>>,
    /// By fingerprint, so that a keystroke costs one question's look-up.
    states: HashMap<String, State>,
    /// The review files that have been typed in since they were opened or saved.
    typed_in: Vec<RelPath>,
}

struct Opened<'a> {
    review: Review,
    states: Vec<State>,
    knowledge: &'a Knowledge,
}

impl Answers {
    fn drop_what_was_read(&mut self) {
        (self.knowledge, self.documents) = (None, None);
        self.states.clear();
    }

    fn open(&mut self, context: &Context, file: &File) -> Option<Opened<'_>> {
        let review = is_review(&file.path).then(|| Review::parse(file.document.text()))??;
        if self.knowledge.is_none() {
            self.knowledge = Knowledge::load(&context.memory, context.today()).ok();
        }
        let knowledge = self.knowledge.as_ref()?;
        let state =
            |item: &Item| *self.states.entry(item.fingerprint()).or_insert_with(|| item.state(knowledge));
        Some(Opened { states: review.items.iter().map(state).collect(), review, knowledge })
    }

    /// The documents that are held and have an expiry, each with the file and the line that list it.
    fn dated(&mut self, context: &Context) -> impl Iterator<Item = (&Held, RelPath, Option<u32>)> {
        let load = || Knowledge::documents(&context.memory, context.today()).unwrap_or_default();
        let dated = self
            .documents
            .get_or_insert_with(load)
            .iter()
            .filter(|it| it.paper.is_held && it.paper.expires.is_some());
        dated.map(|held| {
            let (path, line) = place_of(&held.source);
            (held, path, line)
        })
    }

    fn ending_in(&mut self, context: &Context, file: &RelPath) -> Vec<(Held, u32)> {
        let today = context.today();
        let here = self.dated(context).filter(|(it, path, _)| {
            path == file && (it.paper.expires_soon(today) || !it.paper.is_valid(today))
        });
        here.filter_map(|(held, _, line)| Some((held.clone(), line?))).collect()
    }
}

fn is_review(path: &RelPath) -> bool {
    path.name().ends_with(REVIEW_SUFFIX)
}

fn is_plain(path: &RelPath) -> bool {
    Format::of(path.as_str().as_ref()).is_some_and(Format::is_plain)
}

fn range(file: &File, span: &ops::Range<usize>) -> Range {
    file.document.lines().range(span.clone().into())
}

/// Advisory, since an open questionnaire or the passing of time is no reason to fail a build.
fn finding(
    rule: &RulePage,
    severity: Severity,
    file: &File,
    (subject, span): (&str, &ops::Range<usize>),
    message: String,
) -> Finding {
    let location = Location { path: file.path.clone(), range: range(file, span) };
    let finding = Finding::new(rule.name, &format!("{} {subject}", file.path), severity, location, message);
    Finding { help: Some(rule.steps[0].to_owned()), is_advisory: true, ..finding }
}

fn item_findings(
    context: &Context,
    file: &File,
    item: &Item,
    state: State,
    knowledge: &Knowledge,
) -> Vec<Finding> {
    let own = match state {
        State::Approved => None,
        State::Gap => Some((rules::GAP, Severity::Warning, "Gap. ")),
        State::Outdated => Some((rules::OUTDATED, Severity::Warning, "")),
        State::Review => Some((rules::REVIEW, Severity::Information, "Needs review. ")),
        State::Edited => Some((rules::UNRECORDED, Severity::Information, "")),
        State::Filled => Some((rules::UNAPPROVED, Severity::Hint, "Filled, not yet approved. ")),
    };
    let own = own.map(|(rule, severity, opening)| {
        // Actions are offered on a finding's lines, and a reviewer's cursor is in the answer.
        let answer_end = item.body.start + file.document.text()[item.body.clone()].trim_end().len();
        let span = item.heading.start..answer_end;
        let mut found = finding(
            &rule,
            severity,
            file,
            (&item.id, &span),
            format!("{opening}{}", hover::remark(item, state)),
        );
        found.details.insert("question".to_owned(), json!(item.id));
        found
    });
    let (cited, today) = (item.cited(), context.today());
    let papers =
        cited.iter().filter_map(|id| knowledge.document_with_id(id)).filter(|it| it.expires_soon(today));
    let expiring = papers.map(|paper| {
        let subject = format!("{} {}", item.id, paper.name);
        finding(&rules::EXPIRING, Severity::Warning, file, (&subject, &item.heading), paper.standing(today))
    });
    own.into_iter().chain(expiring).collect()
}

fn command(title: &str, name: &'static str, arguments: Value) -> Command {
    Command { title: title.to_owned(), name, arguments }
}

fn approve_all(states: &[State]) -> Option<Command> {
    let waiting = states.iter().filter(|state| matches!(state, State::Filled | State::Edited)).count();
    (waiting > 0).then(|| {
        command(
            &format!("Approve all that is filled or typed ({waiting})"),
            APPROVE_COMMAND,
            json!({"all": true}),
        )
    })
}

fn write_back() -> Command {
    command("Write the answers into a copy of the form", WRITE_COMMAND, json!({}))
}

impl Feature for Answers {
    fn refresh(&mut self, context: &Context) {
        let version =
            context.memory.outside_version().ok().flatten().map(|version| (version, context.today()));
        if version.is_none() || version != self.version {
            self.drop_what_was_read();
            self.version = version;
        }
    }

    /// What was typed into a gap is remembered on saving. Merely opening a file must teach nothing.
    fn buffer_changed(&mut self, context: &Context, path: &RelPath) {
        let was_typed_in = self.typed_in.contains(path);
        self.typed_in.retain(|it| it != path);
        let Some(file) = context.buffer(path).filter(|file| is_review(path) && !file.is_untitled) else {
            return;
        };
        if file.typing_at.is_some() {
            self.typed_in.push(path.clone());
        } else if let Some(Opened { review, knowledge, .. }) =
            self.open(context, file).filter(|_| was_typed_in)
        {
            // After a failure the answer is still shown as unrecorded, and that action reports the cause.
            review.approve(Selection::TypedGaps, knowledge, &context.memory, path.as_str()).ok();
            self.drop_what_was_read();
        }
    }

    fn checks(&mut self, context: &Context, path: &RelPath) -> bool {
        is_review(path) || (is_plain(path) && !self.ending_in(context, path).is_empty())
    }

    fn findings(&mut self, context: &Context, file: &File) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (Held { paper, id, .. }, line) in self.ending_in(context, &file.path) {
            // The file may have been edited since it was learnt.
            let (text, lines) = (file.document.text(), file.document.lines());
            let places = text.match_indices(&paper.name).map(|(at, name)| at..at + name.len());
            let nearest =
                places.min_by_key(|span| (lines.position(span.start as u32).line + 1).abs_diff(line));
            let message = paper.standing(context.today());
            findings.extend(
                nearest.map(|span| finding(&rules::EXPIRING, Severity::Warning, file, (&id, &span), message)),
            );
        }
        let Some(Opened { review, states, knowledge }) = self.open(context, file) else { return findings };
        for (span, note) in review.new_notes(knowledge) {
            let message = "This standing note is not yet remembered.".to_owned();
            findings.push(finding(&rules::UNRECORDED, Severity::Information, file, (note, span), message));
        }
        findings.extend(
            review
                .items
                .iter()
                .zip(states)
                .flat_map(|(item, state)| item_findings(context, file, item, state, knowledge)),
        );
        findings
    }

    fn hover(&mut self, context: &Context, file: &File, position: Position) -> Option<(Range, String)> {
        let Opened { review, states, knowledge } = self.open(context, file)?;
        let (item, state) =
            review.items.iter().zip(states).find(|(item, _)| range(file, &item.span).touches(position))?;
        Some((range(file, &item.span), hover::markdown(item, state, knowledge, &context.memory)))
    }

    fn lenses(&mut self, context: &Context, file: &File) -> Vec<Lens> {
        let Some(Opened { review, states, .. }) = self.open(context, file) else { return Vec::new() };
        let again =
            command(&format!("{}. Fill again", tally(states.iter().copied())), FILL_COMMAND, json!({}));
        let on_title = [again]
            .into_iter()
            .chain(approve_all(&states))
            .chain([write_back()])
            .map(|it| (&review.title, it));
        let on_items = review.items.iter().zip(&states).filter_map(|(item, state)| {
            let title = match state {
                State::Approved => "✔ Approved",
                State::Edited => "Record this edit",
                State::Outdated => return None,
                _ if item.answer.is_empty() => return None,
                _ => "Approve",
            };
            Some((&item.heading, approve(title, item, *state)))
        });
        on_title
            .chain(on_items)
            .map(|(span, command)| Lens::Command { range: range(file, span), command })
            .collect()
    }

    fn actions(&mut self, context: &Context, file: &File, finding: &Finding) -> Vec<Action> {
        let is_ours = finding.rule.starts_with("answer/") && finding.rule != rules::EXPIRING.name;
        let Some(Opened { review, states, .. }) = self.open(context, file).filter(|_| is_ours) else {
            return Vec::new();
        };
        let id = finding.details.get("question");
        let Some((item, &state)) =
            review.items.iter().zip(&states).find(|(item, _)| id.is_some_and(|id| *id == item.id))
        else {
            return vec![Action::Command(command(
                "Remember the standing notes",
                APPROVE_COMMAND,
                json!({"notes": true}),
            ))];
        };
        let own = match state {
            State::Outdated => Some(command("Fill the form again", FILL_COMMAND, json!({}))),
            State::Edited => Some(approve("Record this edit", item, state)),
            _ => (!item.answer.is_empty()).then(|| approve("Approve this answer", item, state)),
        };
        let reason = (state == State::Edited && item.edit_reason.is_empty()).then(|| {
            let (title, path) = ("Add a reason for this edit".to_owned(), file.path.clone());
            Action::Fix(Fix { title, path, edits: vec![item.with_reason_line()] })
        });
        let others = approve_all(&states).into_iter().chain([write_back()]).map(Action::Command);
        own.map(Action::Command).into_iter().chain(reason).chain(others).collect()
    }

    fn agenda(&mut self, context: &Context) -> Vec<AgendaItem> {
        let item = |(held, path, line): (&Held, RelPath, Option<u32>)| {
            let line = line.filter(|_| is_plain(&path));
            AgendaItem {
                kind: AgendaKind::Document,
                id: held.id.clone(),
                text: format!("Renew {}", held.paper.name),
                due: held.paper.expires,
                source: held.source.clone(),
                location: line_in(context, None, path, line),
            }
        };
        self.dated(context).map(item).collect()
    }
}

/// `askReason` tells a plugin that it may ask why, and send that as `reason`.
fn approve(title: &str, item: &Item, state: State) -> Command {
    let asks = state == State::Edited && item.status != Status::Gap && item.edit_reason.is_empty();
    command(title, APPROVE_COMMAND, json!({"id": item.id, "askReason": asks}))
}
