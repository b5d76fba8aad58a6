//! The last failure as a page, for a question about it or a request for the next hint.

use std::sync::LazyLock;

use precedent_base::{text::pattern, words::markdown_code};
use precedent_explain::{
    Page,
    markdown::{bullets, prose},
};
use precedent_tutor::{Attempt, Lesson};
use regex::Regex;

use super::{policy_of, with_logbook};
use crate::Workspace;

/// Whether a question is about the asker's own failing program.
fn asks_about_failure(question: &str) -> bool {
    static TROUBLE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)crash|fail|wrong|error|exception|traceback|\bbug|broke|stuck|hang|freez|for ?ever|(?:n.?t|not|never) (?:\w+ ){0,2}(?:work|run|compil|stop|end|pass|finish)",
        )
    });
    static SUBJECT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)\b(?:my|this|the|that|last) (?:\w+ )?(?:program|code|script|function|method|loop|tests?|run|answer|output|cell|notebook)\b|\b(?:this|that|my|last) (?:error|exception)\b|\.(?:py|java|ipynb)\b|^(?:why|what)\S*(?: \S+){0,2} (?:it|wrong)\b",
        )
    });
    TROUBLE.is_match(question) && SUBJECT.is_match(question)
}

impl Workspace {
    /// With `climbs`, its hint is the next one.
    pub fn lesson(&self, climbs: bool) -> anyhow::Result<Option<Lesson>> {
        let highest =
            |attempt: &Attempt| policy_of(&self.context, &attempt.path.clone().unwrap_or_default()).highest;
        Ok(with_logbook(&self.context, |logbook| logbook.lesson(climbs, highest))?)
    }

    /// Answers "why does my program crash" from the last failure, with no model.
    pub fn ask_tutor(&self, question: &str) -> anyhow::Result<Option<Page>> {
        let lesson = if asks_about_failure(question) { self.lesson(false)? } else { None };
        let named =
            question.split_whitespace().map(|word| word.trim_matches(|it: char| !it.is_alphanumeric()));
        let files = Vec::from_iter(
            named.filter(|word| [".py", ".java", ".ipynb"].iter().any(|end| word.ends_with(end))),
        );
        let is_meant = |lesson: &Lesson| {
            files.iter().all(|file| lesson.place.as_ref().is_some_and(|it| it.contains(file)))
        };
        Ok(lesson.filter(is_meant).as_ref().map(page))
    }
}

pub(super) fn page(lesson: &Lesson) -> Page {
    let title = lesson
        .place
        .as_ref()
        .map_or("Your last failure".to_owned(), |it| format!("Your last failure, at {}", markdown_code(it)));
    let facts = lesson.observations.iter().chain([&lesson.cause]).map(|sentence| prose(sentence));
    let advice = if lesson.is_resolved {
        "It has passed since.".to_owned()
    } else {
        format!("**Hint:** {}", prose(&lesson.hint))
    };
    let text = format!("# {title}\n\n{}\n\n{}\n\n{advice}\n", prose(&lesson.failure), bullets(facts));
    Page { summary: format!("{} {}", lesson.cause, lesson.hint), ..Page::fixed(&title, text) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_questions_about_a_failing_program_are_the_tutors() {
        for question in [
            "why does my program crash",
            "Why doesn't my loop stop?",
            "what went wrong",
            "why did lab.py fail?",
        ] {
            assert!(super::asks_about_failure(question), "{question}");
        }
        for question in ["who uses the error field?", "which promises failed?", "what does my program print"]
        {
            assert!(!super::asks_about_failure(question), "{question}");
        }
    }
}
