//! The editor's commands for promises.

use anyhow::{Context as _, ensure};
use precedent_base::words::count;
use precedent_workspace::promises::{Change, Correction, Filter, Listed, Source};
use serde::Deserialize;
use serde_json::json;

use super::pages;
use crate::lsp::call::{Call, Reply};

/// A notification has room for this many promises.
const MOST_NAMED: usize = 3;

pub(super) fn add(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let (path, context) = (call.file()?, &call.workspace.context);
    ensure!(context.buffer(&path).is_none_or(|open| !open.is_untitled), "save these notes first");
    let saved = context.read(&path).with_context(|| format!("cannot use {path}"))?.document;
    ensure!(
        !call.has_unsaved_edits(&path),
        "save {} first, since unsaved text is never remembered",
        path.name()
    );
    let adding = call
        .workspace
        .start_adding_notes(&[(Source::File(path.clone()), saved.text().to_string())], &call.arguments()?)?;
    Ok(Reply::slow(
        format!("Reading {}", path.name()),
        |task| adding.consult(&task.cancelled, &|step| task.report(step)),
        |call, adding| {
            let listed = call.workspace.finish_adding_notes(adding)?;
            call.tell(&summary(&listed));
            Ok(Reply::Changed(json!(listed)))
        },
    ))
}

fn summary(listed: &Listed) -> String {
    let changed: Vec<_> =
        listed.promises.iter().filter(|entry| entry.change != Some(Change::Unchanged)).collect();
    let new = changed.iter().filter(|entry| entry.change == Some(Change::New)).count();
    let mut sentences = match changed.len() {
        0 if listed.promises.is_empty() => vec![listed.if_empty.to_owned()],
        0 => vec!["These notes add nothing to what is remembered.".to_owned()],
        1..=MOST_NAMED => {
            changed.iter().map(|entry| format!("{} ({}).", entry.message, entry.state)).collect()
        }
        all if all == new => vec![format!("Remembered {}.", count(new, "new promise"))],
        all if new == 0 => vec![format!("Updated {}.", count(all, "promise"))],
        all => vec![format!("Remembered {}, and updated {}.", count(new, "new promise"), all - new)],
    };
    sentences.extend(
        listed.notes.iter().map(|note| format!("Note: {}.", note.split(". --").next().unwrap_or(note))),
    );
    sentences.join(" ")
}

pub(super) fn mark(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Mark {
        Done,
        Reopen,
        Confirm,
        Cancel,
    }
    #[derive(Deserialize)]
    struct Arguments {
        id: String,
        mark: Option<Mark>,
        owner: Option<String>,
        due: Option<String>,
    }
    let Arguments { id, mark, owner, due } = call.arguments()?;
    ensure!(
        mark.is_some() != (owner.is_some() || due.is_some()),
        "give either a `mark`, or an `owner` or a `due` date"
    );
    let correction = match mark {
        Some(Mark::Done) => Correction::Done,
        Some(Mark::Reopen) => Correction::Reopen,
        Some(Mark::Confirm) => Correction::Confirm,
        Some(Mark::Cancel) => Correction::Cancel,
        None => {
            Correction::Edit { owner, due: due.map(|words| call.workspace.typed_date(&words)).transpose()? }
        }
    };
    Ok(Reply::Changed(json!(call.workspace.correct_promises(&[id], &correction)?)))
}

pub(super) fn list(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        all: Option<bool>,
    }
    let all = call.arguments::<Arguments>()?.all == Some(true);
    let mut result = json!(call.workspace.list_promises(&Filter { all, ..Filter::default() })?);
    result["people"] = json!(call.workspace.people()?);
    Ok(Reply::Done(result))
}

pub(super) fn page(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let id = call.id()?;
    pages::show(call, &call.workspace.promise_page(&id)?, &format!("promise-{id}"))
}

pub(super) fn brief(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        person: String,
    }
    let Arguments { person } = call.arguments()?;
    pages::show(
        call,
        &call.workspace.brief_page_on(&person)?,
        &format!("before-meeting-{}", &person[..person.floor_char_boundary(60)]),
    )
}
