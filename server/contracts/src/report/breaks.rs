//! Words for each impact: the finding, and the marks on its consumers' lines.

use api_model::{
    compare::{Aspect, Change, ChangeKind},
    surface::Part,
    usage::{Confidence, How},
};
use precedent_base::{Date, Finding, Related, Severity, short_id, words};
use serde_json::json;

use super::{Report, Status, anchor::Anchor};
use crate::{
    apps::App,
    dependency::Evidence,
    impact::{Impact, Verdict},
};

/// A field in a big system can be read in hundreds of places. The JSON lists them all.
const MAX_RELATED: usize = 50;

fn rule(impact: &Impact) -> &'static str {
    if matches!(impact.verdict, Verdict::DeployConsumerFirst | Verdict::DeployTogether) {
        "api/deploy-order"
    } else {
        impact.change.kind.rule()
    }
}

fn subject_of(impact: &Impact, api: &App) -> String {
    let lost = impact.change.lost.iter().map(|value| format!(" {value}"));
    format!("{} {} {}{}", api.folder, impact.change.owner, impact.change.name, lost.collect::<String>())
}

pub(crate) fn finding_id(impact: &Impact, api: &App) -> String {
    short_id(&[rule(impact), &subject_of(impact, api)], 6)
}

/// The field, or else the endpoint, with the value or the status of it that is gone.
fn thing(change: &Change) -> String {
    let holder = if change.name.is_empty() { change.owner } else { change.name };
    match (&change.kind, &change.lost[..]) {
        (ChangeKind::Altered { aspect: Aspect::Status, .. }, [_, ..]) => {
            format!("status {} of {holder}", words::list(&change.lost))
        }
        (_, [_, ..]) => format!(
            "the value {} of {holder}",
            words::list(&Vec::from_iter(change.lost.iter().map(|it| format!("\"{it}\""))))
        ),
        _ if matches!(change.part, Part::Header | Part::ResponseHeader) && !change.name.is_empty() => {
            format!("the header {holder}")
        }
        _ => holder.to_string(),
    }
}

/// The type, or the endpoint where the type has no name that a person would know.
fn holder_of(impact: &Impact) -> &str {
    let is_type = impact.change.owner.starts_with(char::is_uppercase) && !impact.change.owner.contains(' ');
    impact.endpoints.first().filter(|_| !is_type).map_or(&impact.change.owner, |endpoint| endpoint)
}

/// What the provider does now, to follow "which": "no longer returns".
fn predicate(change: &Change, object: &str) -> String {
    let verb = if change.part.is_input() { "takes" } else { "returns" };
    match &change.kind {
        ChangeKind::Renamed { to } => format!("now {verb}{object} as {to}"),
        ChangeKind::Retyped { from, to } if change.name.is_empty() => {
            format!(
                "now {}{object} with {to} instead of {from}",
                if change.part.is_input() { "takes" } else { "answers" }
            )
        }
        ChangeKind::Retyped { from, to } => format!("now {verb}{object} as {to} instead of {from}"),
        ChangeKind::EndpointRemoved => format!("no longer serves{object}"),
        ChangeKind::EndpointMoved { to } => format!("moved{object} to {to}"),
        ChangeKind::NowRequired if change.name.is_empty() => format!("now requires a body for{object}"),
        ChangeKind::NowRequired => format!("now requires{object}"),
        ChangeKind::Removed if change.name.is_empty() => format!("no longer takes a body for{object}"),
        ChangeKind::Removed | ChangeKind::Added | ChangeKind::EndpointAdded => {
            format!("no longer {verb}{object}")
        }
        ChangeKind::Altered { aspect: Aspect::Status, .. } if !change.lost.is_empty() => {
            format!("no longer answers with{object}")
        }
        ChangeKind::Altered { .. } if !change.lost.is_empty() => format!("no longer has{object}"),
        ChangeKind::Altered { aspect: Aspect::Nullability, .. }
            if change.part == Part::Response && !change.name.is_empty() =>
        {
            format!("may now return{object} as null")
        }
        ChangeKind::Altered { text, .. } if change.name.is_empty() && change.part != Part::Endpoint => {
            format!("changed{object}: its {} {text}", change.part.noun())
        }
        ChangeKind::Altered { text, .. } => format!("changed{object}: it {text}"),
    }
}

pub(crate) fn migration_step(kind: &ChangeKind, thing: &str, consumers: &[&str]) -> String {
    let (who, has) = (words::short_list(consumers, 3), if consumers.len() == 1 { "has" } else { "have" });
    match kind {
        ChangeKind::Renamed { to } => {
            format!("Keep {thing} as the name on the wire, or have both until {who} {has} moved to {to}.")
        }
        ChangeKind::Retyped { .. } => format!(
            "Keep {thing} as it was and add the new form under another name, until {who} {has} moved to it."
        ),
        ChangeKind::EndpointMoved { to } => format!("Serve both paths until {who} {has} moved to {to}."),
        ChangeKind::EndpointRemoved => format!("Keep serving it until {who} {has} stopped calling it."),
        ChangeKind::Altered { aspect: Aspect::Nullability, .. } => {
            format!("Keep {thing} from being null until {who} {has} learnt to test for that.")
        }
        ChangeKind::Altered { .. } => {
            format!("Check that {who} can cope with this, or keep {thing} as it was.")
        }
        ChangeKind::NowRequired => {
            format!("Give {thing} a default until {who} {has} begun to send it.")
        }
        _ => format!("Keep {thing}, marked as deprecated, until {who} {has} stopped using it."),
    }
}

pub(crate) fn add_impact(
    report: &mut Report,
    impact: &Impact,
    api: &App,
    Anchor { location, deleted }: Anchor,
    is_ambiguous: bool,
    expired: Option<Date>,
) {
    let (change, evidence) = (&impact.change, Evidence::of(&impact.dependencies));
    let sure = &evidence[..evidence.partition_point(|entry| entry.confidence != Confidence::Possible)];
    let consumers = Evidence::apps(if sure.is_empty() { &evidence } else { sure });
    let (who, thing, name) = (words::short_list(&consumers, 3), &*thing(change), &api.name);
    // Where no consumer's line shows which field is meant, its owner does.
    let is_vague = evidence.is_empty()
        && !change.name.is_empty()
        && change.lost.is_empty()
        && (is_ambiguous || matches!(change.kind, ChangeKind::Altered { .. }));
    let fact = format!(
        "{name} {}",
        predicate(change, &format!(" {}", if is_vague { change.subject() } else { thing.to_owned() }))
    );
    let of_which = if is_ambiguous && change.lost.is_empty() {
        format!(" of {}", holder_of(impact))
    } else {
        String::new()
    };
    let (severity, status, message, help) = match impact.verdict {
        Verdict::Breaks => {
            let (plain, singular) = match change.kind {
                ChangeKind::NowRequired if sure.is_empty() => ("not send", ""),
                ChangeKind::NowRequired => ("do not send", "does not send"),
                _ if !change.lost.is_empty() => ("depend on", "depends on"),
                _ if change.name.is_empty() => ("call", "calls"),
                _ if change.part.is_input() => ("send", "sends"),
                _ => ("depend on", "depends on"),
            };
            let verb = if sure.is_empty() {
                format!("may {plain}")
            } else {
                if consumers.len() == 1 { singular } else { plain }.to_owned()
            };
            let is_shown = sure.iter().any(|entry| entry.how == How::Expects);
            let severity = if sure.is_empty() || (change.depends_on_values() && !is_shown) {
                Severity::Information
            } else {
                Severity::Warning
            };
            let message = format!("{who} {verb} {thing}{of_which}, which {name} {}", predicate(change, ""));
            (severity, Status::PotentiallyBreaking, message, migration_step(&change.kind, thing, &consumers))
        }
        Verdict::DeployConsumerFirst => {
            let help =
                format!("This branch also updates {who}, but the deployed version still depends on {thing}.");
            (Severity::Information, Status::NoKnownImpact, format!("Deploy {who} first: {fact}"), help)
        }
        Verdict::DeployTogether => {
            let help = format!(
                "This branch also updates {who}, but the deployed version still depends on {thing}, and the new one needs the new {name}. Release them at once, or serve both forms for a while."
            );
            (
                Severity::Information,
                Status::NoKnownImpact,
                format!("Deploy together with {who}: {fact}"),
                help,
            )
        }
        Verdict::Unknown => {
            let need = match change.kind {
                ChangeKind::NowRequired => "send",
                _ if !change.lost.is_empty() => "need",
                _ if change.part.is_input() => "send",
                _ if change.name.is_empty() => "call",
                _ => "need",
            };
            let ending = if consumers.len() == 1 { "s" } else { "" };
            let message =
                format!("Could not tell whether {who} {need}{ending} {thing}{of_which}: {}", impact.doubt);
            let help = format!(
                "{fact}. Look at these places{}.",
                if change.part == Part::Response
                    && impact.origin.is_none()
                    && impact.edited.is_none()
                    && change.lost.is_empty()
                {
                    ", or ask `precedent api why`"
                } else {
                    ""
                }
            );
            (Severity::Information, Status::Unknown, message, help)
        }
        Verdict::NoKnownImpact => {
            (Severity::Hint, Status::NoKnownImpact, format!("No known impact: {fact}"), String::new())
        }
    };
    let mut finding = Finding::new(rule(impact), &subject_of(impact, api), severity, location, message);
    finding.help =
        Some(expired.map(|day| format!("Its waiver ran out on {day}. ")).unwrap_or_default() + &help)
            .filter(|help| !help.is_empty());
    report.waivers.insert(finding.id.clone(), impact.waivable().waivers(api, &Evidence::apps(&evidence)));
    let field = Some(change.name).filter(|name| !name.is_empty());
    finding.set_details(json!({
        "status": status,
        "api": name,
        "field": field,
        "in": change.part,
        "endpoints": impact.endpoints,
        "evidence": evidence,
    }));
    finding.deleted = deleted;
    // The evidence for a deploy order is at the base, whose lines are gone.
    for entry in evidence.iter().filter(|_| matches!(impact.verdict, Verdict::Breaks | Verdict::Unknown)) {
        // A linked checkout's own workspace marks its lines.
        if let Some(at) = entry.location.as_ref().filter(|at| {
            **at != finding.location && !at.path.is_outside() && impact.verdict == Verdict::Breaks
        }) {
            let related =
                vec![Related { location: finding.location.clone(), message: format!("{name} changed here") }];
            let related = if api.is_own() { related } else { Vec::new() };
            let severity =
                if entry.confidence == Confidence::Possible { Severity::Information } else { severity };
            report.marks.push(Finding {
                location: at.clone(),
                message: fact.clone(),
                severity,
                related,
                deleted: None,
                ..finding.clone()
            });
        }
        let sentence = entry.sentence(if entry.how == How::Calls && !change.name.is_empty() {
            "the endpoint"
        } else {
            thing
        });
        let message = match (&entry.location, &entry.attested) {
            (_, Some(_)) => format!("{sentence}, {}", entry.whereabouts()),
            (Some(_), None) => format!("{sentence} here"),
            (None, None) => continue,
        };
        if finding.related.len() < MAX_RELATED {
            let location = entry.location.clone().unwrap_or_else(|| finding.location.clone());
            finding.related.push(Related { location, message });
        }
    }
    report.findings.push(finding);
}
