//! Deciding what goes into the client's file, and where.

use precedent_base::Malformed;
use precedent_documents::{Slot, markdown_escaped};
use serde::Serialize;

use crate::{
    Form, Item, Knowledge, Question, Review, State,
    english::{claims::is_qualification, pattern, polarity, terms::words},
    form::Target,
};

/// Stands before an answer that nobody has approved, where such are written at all.
pub(crate) const DRAFT_MARK: &str = "[DRAFT, not approved]";

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct WriteBack {
    /// The ids of the questions that get an answer, and of those that get a marked draft.
    pub written: Vec<String>,
    pub drafts: Vec<String>,
    /// Of those that are written, the ones whose explanation the form has no room for.
    pub shortened: Vec<String>,
    pub blank: Vec<Blank>,
    /// The files to send with the form.
    pub attach: Vec<String>,
    #[serde(skip)]
    pub texts: Vec<(Slot, String)>,
    /// For a form that cannot be written into: every question and its answer, as Markdown.
    #[serde(skip)]
    pub side_file: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Blank {
    pub id: String,
    pub question: String,
    pub why: &'static str,
}

impl WriteBack {
    pub fn plan(form: &Form, review: &Review, knowledge: &Knowledge, with_drafts: bool) -> Self {
        let mut plan = Self {
            side_file: format!("# Answers to {}\n", markdown_escaped(&review.form)),
            ..Self::default()
        };
        for question in &form.questions {
            let item =
                review.items.iter().find(|it| (&it.id, &it.question) == (&question.id, &question.text));
            plan.side_file +=
                &format!("\n## {}\n", markdown_escaped(&format!("{}. {}", question.id, question.text)));
            let outcome = item.ok_or("the review file does not have this question");
            if let Err(why) = outcome.and_then(|item| plan.add(question, item, knowledge, with_drafts)) {
                plan.blank.push(Blank { id: question.id.clone(), question: question.text.clone(), why });
            }
        }
        plan
    }

    /// The error is why the question stays blank.
    fn add(
        &mut self,
        question: &Question,
        item: &Item,
        knowledge: &Knowledge,
        with_drafts: bool,
    ) -> Result<(), &'static str> {
        let doubt = match item.state(knowledge) {
            State::Gap => return Err("a gap"),
            State::Outdated => return Err("the facts have changed, so fill the form again"),
            State::Review => Some("needs review"),
            State::Filled if item.is_by_model() => Some("a draft that is not yet approved"),
            State::Filled | State::Approved | State::Edited => None,
        };
        if Malformed::first_in(&item.answer).is_some() {
            return Err("a character could not be read, so type it again or save its source as UTF-8");
        }
        let target = question.target.as_ref().ok_or("the form has no cell for it")?;
        if let Some(doubt) = doubt {
            // A dropdown or a tick has no room for the mark.
            let slot = match target {
                Target::Text(slot) if question.choices.is_empty() => Some(*slot),
                _ => question.free_detail(),
            };
            self.put(slot.filter(|_| with_drafts).ok_or(doubt)?, format!("{DRAFT_MARK} {}", item.answer));
            self.drafts.push(question.id.clone());
            return Ok(());
        }
        self.place(question, target, &item.answer)?;
        self.written.push(question.id.clone());
        let (today, cited) = (knowledge.today, item.cited());
        let papers = cited
            .iter()
            .filter_map(|id| knowledge.document_with_id(id))
            .filter(|paper| paper.is_valid(today));
        let is_declined = polarity(&item.answer).is_some_and(|(is_so, _)| !is_so);
        for paper in papers.filter(|_| {
            (item.ask(knowledge).wants_attachment || item.answer.contains("Attached")) && !is_declined
        }) {
            let file = if paper.file.is_empty() { &paper.name } else { &paper.file };
            let line = if paper.expires_soon(today) {
                format!("{file} ({})", paper.standing(today))
            } else {
                file.clone()
            };
            if !self.attach.contains(&line) {
                self.attach.push(line);
            }
        }
        Ok(())
    }

    fn place(&mut self, question: &Question, target: &Target, answer: &str) -> Result<(), &'static str> {
        if let (Target::Text(slot), []) = (target, &question.choices[..]) {
            self.put(*slot, answer.to_owned());
            return Ok(());
        }
        let (chosen, rest) =
            choice_for(answer, &question.choices).ok_or("the answer is none of the form's choices")?;
        let detail = question.free_detail().filter(|_| !rest.is_empty());
        let is_beside = detail.is_none() && matches!(target, Target::Boxes(..)) && is_qualification(rest);
        if question.would_cut(rest) {
            return Err("the answer is qualified, and the form has room only for a choice");
        } else if detail.is_none() && !is_beside && !rest.is_empty() {
            self.shortened.push(question.id.clone());
        }
        match target {
            Target::Text(slot) => self.put(*slot, question.choices[chosen].clone()),
            Target::Ticks(slots) => {
                let is_changed = |(at, _): &(usize, &Slot)| {
                    *at == chosen || question.choices[*at] == question.given.answer
                };
                let ticks = slots.iter().enumerate().filter(is_changed);
                self.texts
                    .extend(ticks.map(|(at, slot)| (*slot, if at == chosen { "X" } else { "" }.to_owned())));
            }
            Target::Boxes(slot, text) => {
                let mut text = text.replace('☒', "☐");
                if let Some((at, old)) = text.match_indices('☐').nth(chosen) {
                    text.replace_range(at..at + old.len(), "☒");
                }
                self.put(*slot, if is_beside { format!("{text} ({answer})") } else { text });
            }
        }
        if let Some(detail) = detail {
            self.put(detail, rest.to_owned());
        }
        Ok(())
    }

    fn put(&mut self, slot: Slot, text: String) {
        self.side_file += &format!("\n{}\n", markdown_escaped(&text));
        self.texts.push((slot, text));
    }
}

impl Question {
    fn free_detail(&self) -> Option<Slot> {
        self.detail.filter(|_| self.given.detail.is_empty())
    }

    /// Whether `rest`, which follows a choice, limits it and has nowhere to go.
    pub(crate) fn would_cut(&self, rest: &str) -> bool {
        let has_room = self.free_detail().is_some() || matches!(self.target, Some(Target::Boxes(..)));
        !has_room
            && !rest.starts_with("On file: ")
            && !rest.starts_with("Attached: ")
            && is_qualification(rest)
    }
}

/// The choice with which an answer opens, and what follows it.
pub(crate) fn choice_for<'a>(answer: &'a str, choices: &[String]) -> Option<(usize, &'a str)> {
    let not_applicable = pattern!(r"(?i)^(?:n/?a|n\.a\.|not applicable)(?:$|\s*[.,;:–—-]\s*)");
    let opens_with = |choice: &String| {
        let rest =
            answer.get(choice.len()..).filter(|_| answer[..choice.len()].eq_ignore_ascii_case(choice))?;
        pattern!(r"^(?:$|\s*[.,;:]\s+|\.$|\s+[–—-]\s+|\s*\n)").find(rest).map(|gap| &rest[gap.end()..])
    };
    let exact = choices.iter().enumerate().filter_map(|(at, choice)| Some((at, opens_with(choice)?)));
    exact.min_by_key(|(_, rest)| rest.len()).or_else(|| {
        let alike = |choice: &String| match (polarity(answer), polarity(choice), not_applicable.find(answer))
        {
            (Some((said, rest)), Some((offered, "")), _) if said == offered => Some(rest),
            (.., Some(opening)) if not_applicable.is_match(choice) => Some(&answer[opening.end()..]),
            _ => (words(answer) == words(choice)).then_some(""),
        };
        choices.iter().enumerate().find_map(|(at, choice)| Some((at, alike(choice)?)))
    })
}
