//! `api why`: the reasoning behind a field's verdict. Who calls, where its name is read, and what decided each read.

use std::{collections::BTreeSet, fmt};

use api_model::{
    Name,
    surface::PlaceId,
    usage::{Confidence, Escape},
};
use precedent_base::{RelPath, words};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::{
    Error,
    dependency::Evidence,
    engine::Contracts,
    inference::{Candidate, Outcome},
    report::Status,
};

/// Of each outcome, the text shows this many reads. The JSON has them all.
const MOST_SHOWN: usize = 12;

#[derive(Clone, Debug, Serialize)]
pub struct Reasoning {
    pub api: String,
    pub field: String,
    pub endpoints: Vec<String>,
    /// What removing it would be reported as.
    pub status: Status,
    pub callers: Vec<CallSite>,
    pub candidates: Vec<Judged>,
    /// The uses that are no reads in code here, such as bindings and declarations.
    pub other_uses: Vec<Evidence>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct CallSite {
    pub app: String,
    pub endpoint: String,
    pub path: RelPath,
    pub line: u32,
    /// Where and how sight of the reply is lost.
    pub escape: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Judged {
    pub app: String,
    pub path: RelPath,
    pub line: u32,
    /// `confirmed`, `lost` or `cleared`.
    pub outcome: &'static str,
    pub reason: String,
}

impl Contracts {
    pub fn why(&mut self, api: &str, field: &str) -> Result<Reasoning, Error> {
        self.recall_whole_history();
        let provider = self.api_named(api)?;
        let mut found = self.fields_named(&[provider], field)?;
        self.require_one(&mut found, false)?;
        let (declared, inquiries) = (&found[0].1, self.inquiries());
        let subject = inquiries.served_subject(provider, declared.field.name, declared.field.owner, None);
        let inquiry = inquiries.inquire(&subject);
        let call_site = |(consumer, endpoint, place, escape): &(usize, Name, PlaceId, Option<Escape>)| {
            let (at, app) = (self.now.used_at(*consumer, *place), self.now.apps[*consumer].name.clone());
            let escape = escape.as_ref().map(|escape| {
                let at = self.now.used_at(*consumer, escape.place);
                format!("{} at {}:{}", escape.reason, at.path, at.line())
            });
            CallSite {
                app,
                endpoint: self.now.analyses[provider].surface.label_of(*endpoint),
                line: at.line(),
                path: at.path,
                escape,
            }
        };
        let callers = Vec::from_iter(BTreeSet::from_iter(inquiry.calls.iter().map(call_site)));
        let mut candidates =
            Vec::from_iter(inquiry.candidates.iter().map(|candidate| self.judged(candidate)));
        let mut seen = FxHashSet::default();
        candidates.retain(|it| seen.insert((it.path.clone(), it.line)));
        let mut other_uses =
            Evidence::of(found.iter().flat_map(|(_, declared, _)| declared.dependencies.iter().copied()));
        let status = match candidates.first().map(|first| first.outcome) {
            _ if !other_uses.is_empty() => Status::PotentiallyBreaking,
            Some("confirmed" | "lost") => Status::Unknown,
            _ => Status::NoKnownImpact,
        };
        other_uses.retain(|used| {
            !candidates.iter().any(|it| {
                it.outcome == "confirmed"
                    && (Some(&it.path), Some(it.line)) == (used.path.as_ref(), used.line)
            })
        });
        let (api, endpoints) =
            (self.now.apps[provider].name.clone(), declared.endpoints.iter().cloned().collect());
        Ok(Reasoning {
            api,
            field: declared.qualified_name(),
            endpoints,
            status,
            callers,
            candidates,
            other_uses,
        })
    }

    fn judged(&self, candidate: &Candidate) -> Judged {
        let (supporting, opposing) = candidate.signs.in_words();
        let with = |lead: &str, signs: &[&str]| {
            if signs.is_empty() { lead.to_owned() } else { format!("{lead}: {}", words::list(signs)) }
        };
        let (outcome, reason) = match candidate.outcome {
            Outcome::Used(Confidence::Traced) => ("confirmed", "followed from the call".to_owned()),
            Outcome::Used(Confidence::Possible) => ("confirmed", with("possible", &supporting)),
            Outcome::Used(_) => ("confirmed", with("inferred", &supporting)),
            Outcome::Doubted(why) => ("lost", format!("its receiver is not known, since {why}")),
            Outcome::OtherReply => ("cleared", "followed from another reply".to_owned()),
            Outcome::OtherKind(kind) => ("cleared", format!("its receiver is more like {kind}")),
            Outcome::OutOfReach => {
                ("cleared", "no reply with the field escapes, and none reaches it".to_owned())
            }
            Outcome::Local => ("cleared", "the application makes its receiver itself".to_owned()),
            Outcome::Unlike => ("cleared", with("only the name is alike", &opposing)),
        };
        let at = self.now.used_at(candidate.consumer, candidate.place);
        Judged {
            app: self.now.apps[candidate.consumer].name.clone(),
            line: at.line(),
            path: at.path,
            outcome,
            reason,
        }
    }
}

impl fmt::Display for Reasoning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Removing {} from {} would be {}.", self.field, self.api, self.status)?;
        writeln!(f, "Returned by {}", words::short_list(&self.endpoints, 6))?;
        writeln!(f, "\n{}", if self.callers.is_empty() { "No call of those was found." } else { "Callers" })?;
        for CallSite { app, endpoint, path, line, escape } in self.callers.iter().take(MOST_SHOWN) {
            writeln!(f, "  {app} calls {endpoint} at {path}:{line}")?;
            writeln!(f, "    the reply {}", escape.as_deref().unwrap_or("was followed to its end"))?;
        }
        write_rest(f, self.callers.len())?;
        for alike in self.candidates.chunk_by(|a, b| a.outcome == b.outcome) {
            writeln!(f, "\n{}", words::capitalised(alike[0].outcome))?;
            alike
                .iter()
                .take(MOST_SHOWN)
                .try_for_each(|it| writeln!(f, "  {}:{}: {}", it.path, it.line, it.reason))?;
            write_rest(f, alike.len())?;
        }
        if self.candidates.is_empty() {
            writeln!(f, "\nNo caller reads that name.")?;
        }
        if !self.other_uses.is_empty() {
            writeln!(f, "\nOther uses")?;
        }
        self.other_uses.iter().try_for_each(|used| writeln!(f, "  {used}"))
    }
}

fn write_rest(f: &mut fmt::Formatter<'_>, count: usize) -> fmt::Result {
    if count > MOST_SHOWN { writeln!(f, "  and {} more", count - MOST_SHOWN) } else { Ok(()) }
}
