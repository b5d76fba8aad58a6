//! Answering a question from what is remembered.

use anyhow::ensure;
use precedent_base::words::{list, markdown_code};
use precedent_explain::{Dossier, Evidence, Section, Topic};
use precedent_memory::{Filter, Query, scrub, search, search_terms, unknown_words};

use super::Draft;
use crate::{Workspace, inspect::Selection};

const MOST_MEMORIES: usize = 8;
/// A hit that scores less than this share of the best shares only a common word with the question.
const WEAKEST_SHARE: f32 = 0.5;
const LONGEST_QUESTION: usize = 900;
/// Of the personal memory. Its events are left to the brief, which knows what is past or done.
const STATED_KINDS: [&str; 3] = ["interest", "correction", "profile"];

impl Workspace {
    /// Call it after a scan, which brings the memory up to date.
    pub fn draft_answer(&self, question: &str, selection: &Selection) -> anyhow::Result<Draft> {
        let (context, question) = (&self.context, &*scrub(question));
        ensure!(!search_terms(question).is_empty(), "ask in words, such as \"who uses the course title?\"");
        ensure!(
            question.chars().count() <= LONGEST_QUESTION,
            "a question has at most {LONGEST_QUESTION} characters"
        );
        let filter = Filter { sources_only: true, ..selection.filter(context)? };
        let query =
            Query { text: question, filter, limit: MOST_MEMORIES, tokens: None, today: context.today() };
        let (mut hits, mut memory) = (context.search_by_meaning(&query)?, &context.memory);
        if hits.is_empty() && selection.kinds.is_empty() {
            let filter = Filter { kinds: STATED_KINDS.map(str::to_owned).into(), ..query.filter };
            memory = &context.personal;
            hits = memory.read(|db| search(db, &Query { filter, ..query }))?;
        }
        let unknown = memory.read(|db| unknown_words(db, question))?;

        let mut dossier = Dossier::new(Topic::Question, question);
        let weakest = hits.first().map_or(0.0, |best| best.score * WEAKEST_SHARE);
        for hit in hits.iter().filter(|hit| hit.score >= weakest) {
            dossier.add(Evidence::remembered(&hit.fact));
        }
        let unknown: Vec<_> = unknown.iter().map(|word| markdown_code(word)).collect();
        let body = match (hits.is_empty(), unknown.is_empty()) {
            (true, _) => "I do not know: nothing remembered bears on that.".to_owned(),
            (false, true) => "The best evidence is below.".to_owned(),
            (false, false) => format!(
                "Nothing remembered mentions {}. The nearest evidence is below.",
                list(&unknown).replace("` and `", "` or `")
            ),
        };
        dossier.sections.push(Section::Why { heading: "", body });
        Ok(Draft::new(context, dossier, format!("ask \"{question}\""), None))
    }
}
