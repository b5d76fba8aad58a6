//! What a model's reply must satisfy before the user sees any of it.
//!
//! Each error is a reason, then after a colon whatever it quotes. The guards read English wording, so they
//! catch invented evidence and the usual false comforts; they cannot tell whether the reasoning is sound.

mod names;
mod solution;
#[cfg(test)]
mod tests;
mod verdict;

use std::sync::LazyLock;

use precedent_base::text::pattern;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Dossier, State, Topic, markdown::is_invisible, prompt::label};

const MOST_CHARACTERS: usize = 1500;
const MOST_STEPS: usize = 6;
/// An explanation shorter than this explains nothing.
const FEWEST_WORDS: usize = 4;

/// A reply that passed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reply {
    /// Empty for a question whose answer is not known.
    pub text: String,
    pub steps: Vec<String>,
    /// Indexes into the dossier's evidence.
    pub cited: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Unchecked {
    evidence: Vec<String>,
    consumers: Vec<String>,
    #[serde(alias = "answer")]
    explanation: String,
    steps: Vec<String>,
    known: Option<bool>,
}

/// A piece of a reply, short enough to quote in an error.
fn quoted(text: &str) -> String {
    format!("`{}`", text.replace('`', "").chars().take(60).collect::<String>())
}

pub(crate) fn check(dossier: &Dossier, reply: Value) -> Result<Reply, String> {
    let raw = shaped(&dossier.topic, reply)?;
    let mut cited = raw.evidence.iter().map(|id| index_of(dossier, id)).collect::<Result<Vec<_>, _>>()?;
    if raw.known == Some(false) {
        return Ok(Reply { text: String::new(), steps: Vec::new(), cited: Vec::new() });
    }
    let mut tidied = |text: &String| tidy(dossier, text, &mut cited);
    let text = tidied(&raw.explanation)?;
    let mut steps = raw.steps.iter().map(tidied).collect::<Result<Vec<_>, _>>()?;
    steps.retain(|step| !step.is_empty());
    cited.sort_unstable();
    cited.dedup();
    if cited.is_empty() {
        return Err("it cites no evidence: put ids such as E1 in `evidence`".into());
    }
    if text.split_whitespace().count() < if dossier.topic == Topic::Question { 1 } else { FEWEST_WORDS } {
        return Err("it explains nothing".into());
    }
    if steps.len() > MOST_STEPS || text.len() + steps.concat().len() > MOST_CHARACTERS {
        return Err("it is too long".into());
    }

    let reply = Reply { text, steps, cited };
    let known = names::Known::of(dossier, &reply.cited);
    raw.consumers.iter().try_for_each(|name| known.check_consumer(name))?;
    for part in [&reply.text].into_iter().chain(&reply.steps) {
        known.check_paths(part)?;
        match &dossier.topic {
            Topic::Mistake { hints } => solution::check(part, known.text(), hints)?,
            _ => known.check_names(part)?,
        }
    }
    if dossier.topic != Topic::Question && known.holds(&reply.text) {
        return Err("it only copies the evidence".into());
    }
    verdict::check(dossier, &reply, known.text())?;
    if dossier.topic == Topic::Question {
        known.check_numbers(&reply.text)?;
        if reply.cited.iter().all(|&index| dossier.evidence()[index].state != State::Current) {
            verdict::require_past(&reply.text)?;
        }
    }
    Ok(reply)
}

fn shaped(topic: &Topic, reply: Value) -> Result<Unchecked, String> {
    let keys = topic.keys();
    if let Some(missing) = keys.iter().find(|&&key| reply[key].is_null()) {
        return Err(format!("the key `{missing}` is missing"));
    }
    if let Some(extra) =
        reply.as_object().and_then(|all| all.keys().find(|key| !keys.contains(&key.as_str())))
    {
        return Err(format!("it has a key that was not asked for: {}", quoted(extra)));
    }
    serde_json::from_value(reply).map_err(|_| "a value has the wrong type".to_owned())
}

fn index_of(dossier: &Dossier, id: &str) -> Result<usize, String> {
    let index = (0..dossier.sent).find(|&index| label(index).eq_ignore_ascii_case(id.trim()));
    index.ok_or_else(|| format!("it cites evidence that does not exist: {}", quoted(id)))
}

/// Moves the citations in a text to `cited`, and drops a step's own number.
fn tidy(dossier: &Dossier, text: &str, cited: &mut Vec<usize>) -> Result<String, String> {
    static ID: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bE\d{1,2}\b"));
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\s*[\[(](?:E\d{1,2}[,; ]*)+[\])]|^(?:Step )?\d[.):] "));
    let text = text.replace(is_invisible, "");
    for id in ID.find_iter(&text) {
        cited.push(index_of(dossier, id.as_str())?);
    }
    let unmarked = MARK.replace_all(text.trim(), "");
    Ok(ID.replace_all(unmarked.trim(), |id: &regex::Captures<'_>| format!("[{}]", &id[0][1..])).into_owned())
}
