//! The editor's commands for the brief and calendars.

use anyhow::{anyhow, ensure};
use precedent_workspace::brief::{Brief, Reaction};
use serde::Deserialize;
use serde_json::json;

use super::pages;
use crate::lsp::call::{Call, Reply, with_message};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Options {
    why: bool,
    all: bool,
    friendly: bool,
}

pub(super) fn page(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    let options: Options = call.arguments()?;
    let mut brief = call.workspace.show_brief(options.all)?;
    if !options.friendly {
        return show(call, &brief, options.why, None);
    }
    let voicing = call.workspace.start_voicing(&brief);
    Ok(Reply::slow(
        "Wording the brief",
        |task| Ok(voicing.run(&task.cancelled, &|step| task.report(step))),
        move |call, friendly| {
            call.workspace.finish_voicing(&friendly, &mut brief);
            show(call, &brief, options.why, friendly.model)
        },
    ))
}

fn show(call: &Call<'_>, brief: &Brief, with_why: bool, model: Option<String>) -> anyhow::Result<Reply> {
    let mut page = brief.page(with_why);
    page.model = model;
    let mut reply = pages::show(call, &page, "brief")?;
    if let Reply::Done(result) = &mut reply {
        result["brief"] = json!(brief);
    }
    Ok(reply)
}

pub(super) fn react(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        id: String,
        reaction: Option<Reaction>,
    }
    let Arguments { id, reaction } = call.arguments()?;
    Ok(Reply::Changed(json!(call.workspace.react(&id, reaction)?)))
}

pub(super) fn profile(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        change: Option<String>,
        #[serde(default)]
        names: Vec<String>,
    }
    let (Arguments { change, names }, person) = (call.arguments()?, call.workspace.context.person());
    let said = match change.as_deref() {
        None => return Ok(Reply::Done(with_message(&person.profile()?))),
        Some("remove") => person.unstate(&names)?,
        Some("forget") => call.workspace.forget_subjects(&names)?,
        Some(word) => {
            let stance = serde_json::from_value(json!(word)).map_err(|_| {
                anyhow!("`{word}` is none of interest, club, avoid, allow, remove and forget")
            })?;
            person.state(stance, &names)?
        }
    };
    Ok(Reply::Changed(json!(said)))
}

pub(super) fn add_calendar(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        source: String,
        name: Option<String>,
        optional: Option<bool>,
    }
    let Arguments { source, name, optional } = call.arguments()?;
    let fetching = call.workspace.subscriptions().start_adding(
        &[source],
        call.workspace.context.root.path(),
        name,
        optional,
    )?;
    Ok(Reply::slow(
        "Reading the calendar",
        |task| Ok(fetching.run(&task.cancelled)),
        |_, updates| {
            ensure!(updates.failures.is_empty(), "{}", updates.failures.join("\n"));
            Ok(Reply::Changed(with_message(&updates)))
        },
    ))
}

pub(super) fn add_deadline(call: &mut Call<'_>) -> anyhow::Result<Reply> {
    #[derive(Deserialize)]
    struct Arguments {
        text: String,
        due: Option<String>,
    }
    let Arguments { text, due } = call.arguments()?;
    Ok(Reply::Changed(json!(call.workspace.context.person().add_deadline(&text, due.as_deref())?)))
}
