//! The page on a student's mistake: their code, their earlier attempts and the hints that did not help.

use precedent_base::{
    Location,
    words::{count, markdown_code},
};
use precedent_explain::{
    Dossier, Evidence, Section, State, Topic,
    markdown::{bullets, code_block, prose},
};
use precedent_memory::scrub;
use precedent_tutor::{Attempt, Hint, Rung};

use crate::{Context, tutor::policy_of};

const NEARBY_LINES: u32 = 4;
const LONGEST_LINE: usize = 95;
const MOST_HINTS: usize = 3;

pub(super) fn dossier(context: &Context, hint: &Hint) -> Dossier {
    let (rule, location) = (hint.rule, &hint.finding.location);
    // A page gives away no more than the project lets a hint.
    let highest = policy_of(context, &location.path).highest;
    let hints = &hint.hints_given[hint.hints_given.len().saturating_sub(MOST_HINTS)..];
    // Each hint restates the cause and then gives its advice.
    let mut advice: Vec<_> = hints.iter().map(|hint| after_cause(hint).to_owned()).collect();
    advice.dedup();
    let code = code_around(context, location);
    let attempts: Vec<_> = hint.recalled.iter().map(|attempt| attempt_sentence(attempt, highest)).collect();

    let mut dossier = Dossier::new(Topic::Mistake { hints: advice.clone() }, rule.title());
    dossier.add(Evidence::observed("code", &format!("The code as it is now\n{code}"), &location.place()));
    let concept = if highest >= Rung::Concept { rule.concept() } else { String::new() };
    dossier.add(Evidence::observed("cause", &format!("{}\n{concept}", hint.cause), &rule.name()));
    for (attempt, sentence) in hint.recalled.iter().zip(&attempts) {
        dossier.add(attempt_evidence(attempt, sentence));
    }
    dossier.add(Evidence::observed("hints", &format!("The hints seen so far\n{}", advice.join("\n")), ""));

    let language = rule.language_name();
    let here = format!("{}: {}", markdown_code(&location.place()), prose(&hint.cause));
    let next = format!(
        "Take the smallest input that you can, and follow line {} by hand. Write down each value as it changes, \
         and find the first one that is not what you meant.",
        location.line()
    );
    dossier.sections = vec![
        Section::Fixed { heading: "Your code", body: format!("{here}\n\n{}", code_block(&language, &code)) },
        Section::Fixed {
            heading: "Your attempts",
            body: bullets(attempts.chunk_by(PartialEq::eq).map(told_once)),
        },
        Section::Fixed {
            heading: "Hints so far",
            body: bullets(advice.iter().filter(|hint| **hint != concept).map(|hint| prose(hint))),
        },
        Section::Why {
            heading: "The idea behind it",
            body: [prose(&concept), pattern(hint)].join(" ").trim().into(),
        },
        Section::Next { heading: "What to try", body: next },
    ];
    dossier
}

fn after_cause(hint: &str) -> &str {
    let is_outside_code = |&(at, _): &(usize, &str)| hint[..at].matches('`').count().is_multiple_of(2);
    hint.match_indices(". ").find(is_outside_code).map_or(hint, |(at, _)| &hint[at + 2..])
}

/// What the recalled attempts show, taken together.
fn pattern(hint: &Hint) -> String {
    let fixed = hint.recalled.iter().filter(|attempt| attempt.resolution.is_some()).count();
    match (hint.recalled.len(), fixed) {
        (0 | 1, 0) => String::new(),
        (all, 0) => format!(
            "The same idea is behind all {} above, so look for what they share.",
            count(all, "attempt")
        ),
        _ => "You have got past this before, so look at what you changed then.".to_owned(),
    }
}

fn told_once(alike: &[String]) -> String {
    let times = if alike.len() > 1 { format!(" ({} times)", alike.len()) } else { String::new() };
    prose(&alike[0]) + &times
}

fn file_of(attempt: &Attempt) -> &str {
    attempt.path.as_ref().map_or("a pasted trace", |path| path.as_str())
}

fn attempt_sentence(attempt: &Attempt, highest: Rung) -> String {
    let file = file_of(attempt);
    let function =
        if attempt.function.is_empty() { String::new() } else { format!("{}() of ", attempt.function) };
    let result = attempt.result();
    let code =
        if attempt.excerpt.is_empty() { "the code".to_owned() } else { markdown_code(&attempt.excerpt) };
    let mut text = format!("On {}, {code} in {function}{file} {result}.", attempt.date);
    if let Some(resolution) = &attempt.resolution {
        let fix = resolution.fix.as_ref().filter(|_| highest >= Rung::Precedent);
        let how = fix.map(|fix| format!(" with {}", markdown_code(fix))).unwrap_or_default();
        text += &format!(" It was fixed on {}{how}.", resolution.date);
    }
    text
}

fn attempt_evidence(attempt: &Attempt, sentence: &str) -> Evidence {
    let (file, text) = (file_of(attempt), format!("The attempt of {}\n{sentence}", attempt.date));
    let source = match attempt.line {
        _ if !attempt.is_local() => {
            format!("the workspace {}", attempt.workspace.file_name().unwrap_or_default().display())
        }
        Some(line) => format!("{file}:{line}"),
        None => file.to_owned(),
    };
    let state = if attempt.resolution.is_some() { State::Resolved } else { State::Current };
    Evidence { id: Some(attempt.id.clone()), state, ..Evidence::observed("attempt", &text, &source) }
}

/// The lines around a place, up to the blank lines that set its paragraph apart.
fn code_around(context: &Context, location: &Location) -> String {
    let at = location.range.start.line;
    let text = context.with_document(&location.path, |document| {
        let is_filled =
            |line: &u32| *line < document.lines().count() && !document.line(*line).trim().is_empty();
        let first = (at.saturating_sub(NEARBY_LINES)..=at).rev().take_while(is_filled).last().unwrap_or(at);
        let cut = |line| scrub(document.line(line)).trim_end().chars().take(LONGEST_LINE).collect::<String>();
        (first..=at + NEARBY_LINES).take_while(is_filled).map(cut).collect::<Vec<_>>().join("\n")
    });
    text.unwrap_or_default()
}
