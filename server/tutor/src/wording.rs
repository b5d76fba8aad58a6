//! The tutor's sentences, apart from those that each rule's page supplies.

use precedent_base::{Date, dates::days_between, words::capitalised};

use crate::{
    Attempt, Mistake, Outcome, Rule, Rung,
    rules::{Words, quoted},
};

/// A clause as a sentence.
pub(crate) fn sentence(clause: &str) -> String {
    capitalised(clause) + "."
}

/// "today", "on Tuesday" or "on 2 March".
pub(crate) fn when(date: Date, today: Date) -> String {
    match days_between(date, today) {
        0 => "today".to_owned(),
        1 => "yesterday".to_owned(),
        2..=6 => date.strftime("on %A").to_string(),
        _ => date.strftime("on %-d %B").to_string(),
    }
}

/// "in last()" or "in lab1.py", with the folder if that is another workspace.
pub(crate) fn place(attempt: &Attempt) -> String {
    let name = match &attempt.path {
        _ if !matches!(attempt.function.as_str(), "" | "main") => format!("{}()", attempt.function),
        Some(path) => path.name().to_owned(),
        None => "a pasted trace".to_owned(),
    };
    match attempt.workspace.file_name().filter(|_| !attempt.is_local()) {
        Some(folder) => format!("in {name} of {}", folder.display()),
        None => format!("in {name}"),
    }
}

pub(crate) fn same_slip(earlier: &Attempt, today: Date) -> String {
    format!("Same slip as {} {}", place(earlier), when(earlier.date, today))
}

/// An earlier failure and its fix, as sentences.
pub(crate) fn precedent(attempt: &Attempt, today: Date) -> String {
    let code = if attempt.excerpt.is_empty() { "your code".to_owned() } else { quoted(&attempt.excerpt) };
    let failure =
        sentence(&format!("{}, {code} {} {}", when(attempt.date, today), place(attempt), attempt.result()));
    match attempt.resolution.as_ref().map(|resolved| (&resolved.fix, &resolved.practised_in)) {
        Some((Some(fix), _)) => format!("{failure} You fixed it with {}.", quoted(fix)),
        Some((None, Some(path))) => format!("{failure} You got it right later, in {}.", path.name()),
        Some((None, None)) => format!("{failure} You fixed it then."),
        None => failure,
    }
}

pub(crate) fn advice(
    rung: Rung,
    rule: &Rule,
    variant: &str,
    words: &Words,
    recalled: &[&Attempt],
    today: Date,
) -> String {
    let has_fix =
        |attempt: &&&Attempt| attempt.resolution.as_ref().is_some_and(|resolved| resolved.fix.is_some());
    match (rung, recalled.iter().find(has_fix), recalled.first()) {
        (Rung::Question, ..) => rule.question(variant, words),
        (Rung::Precedent, Some(fixed), _) => {
            format!("{} Would a change like that help here?", precedent(fixed, today))
        }
        (Rung::Precedent, None, Some(open)) => {
            format!("{} What do the two have in common?", precedent(open, today))
        }
        (Rung::Concept | Rung::Precedent, ..) => rule.concept(),
        (Rung::Step, ..) => rule.step(variant, words),
    }
}

pub(crate) fn after_run(
    attempt: &Attempt,
    mistake: &Mistake<'_>,
    recalled: &[&Attempt],
    advice: &str,
) -> String {
    let Some(earlier) = recalled.first() else { return format!("{} {advice}", sentence(&attempt.cause)) };
    let is_same_place =
        earlier.is_local() && (&earlier.path, &earlier.function) == (&attempt.path, &attempt.function);
    let lead = match (is_same_place, &earlier.resolution) {
        (true, None) => "Still the same cause".to_owned(),
        (true, Some(_)) => format!("Back again, as {}", when(earlier.date, attempt.date)),
        (false, _) => same_slip(earlier, attempt.date),
    };
    let tally = if mistake.attempts.len() > 1 {
        format!(" ({} times now)", mistake.attempts.len() + 1)
    } else {
        String::new()
    };
    format!("{lead}{tally}: {}. {advice}", attempt.cause)
}

/// What is stored of a hint. It quotes no earlier attempt, because that one may be forgotten.
pub(crate) fn for_the_record(attempt: &Attempt, advice: &str) -> String {
    let advice =
        if attempt.rung == Rung::Precedent { "Compare it with your earlier attempt." } else { advice };
    format!("{} {advice}", sentence(&attempt.cause))
}

pub(crate) fn rerun(attempt: &Attempt) -> String {
    format!("This is run {} of the same code, and it fails again: {}.", attempt.runs, attempt.cause)
}

/// `earlier` counts this exercise's failures with no known cause, so that the advice moves on.
pub(crate) fn without_cause(attempt: &Attempt, earlier: usize) -> String {
    let advice = general_advice(attempt, earlier);
    match attempt.outcome {
        Outcome::CompileError => format!("{} {advice}", sentence(&attempt.cause)),
        Outcome::WrongAnswer if !attempt.exception.is_empty() && !attempt.observations.is_empty() => {
            format!("The tutor cannot name the cause. {advice}")
        }
        _ => format!("{} The tutor cannot name the cause. {advice}", sentence(&attempt.cause)),
    }
}

pub(crate) fn general_advice(attempt: &Attempt, earlier: usize) -> &'static str {
    let has_values = !attempt.observations.is_empty();
    match (attempt.outcome, earlier % 3) {
        (Outcome::CompileError, 0) => "Which part of the line does the `^` in the message point at?",
        (Outcome::CompileError, 1) => "Compare the line with one like it that works.",
        (Outcome::CompileError, _) => "Comment out your last change, and bring it back a piece at a time.",
        (Outcome::Timeout, 0) => "What has to change for it to stop, and does every pass change it?",
        (Outcome::WrongAnswer, 0) => "Work this case out by hand: at which step does your code first differ?",
        (_, 0) if has_values => "Which of these values is not what you meant, and which line gave it?",
        (_, 0) => "What does each variable hold just before this line?",
        (_, 1) => "Print the values that this code uses, and compare each with what you expect.",
        (_, _) => "Find the smallest input that still goes wrong, and follow it line by line.",
    }
}

/// The text of an attempt's fact.
pub(crate) fn attempt_sentence(attempt: &Attempt) -> String {
    let code = if attempt.excerpt.is_empty() { "the code".to_owned() } else { quoted(&attempt.excerpt) };
    let kind =
        attempt.kind.as_ref().map_or("cause not known".to_owned(), |kind| format!("the mistake {kind}"));
    let function =
        if attempt.function.is_empty() { String::new() } else { format!(", in {}()", attempt.function) };
    let file = attempt.path.as_ref().map_or("a pasted trace", |path| path.as_str());
    let mut text = format!(
        "In {file}{function}, {code} {} on {} ({kind}): {}.",
        attempt.result(),
        attempt.date,
        attempt.cause
    );
    if let Some(resolved) = &attempt.resolution {
        text += &format!(
            " Resolved on {}{}.",
            resolved.date,
            resolved.fix.as_ref().map_or(String::new(), |fix| format!(" with {}", quoted(fix)))
        );
    }
    text
}
