//! Giving an earlier answer again, while what it rested on still holds.

use precedent_base::{dates::days_between, short_id};

use crate::{
    Knowledge, Status,
    answer::Proposal,
    ask::Ask,
    english::{claims::placeholder, polarity, terms::words},
    facts::Earlier,
};

/// After how many days an answer needs another look: one about a changing number, and any other.
const FRESH_DAYS_IF_CHANGING: i64 = 180;
const FRESH_DAYS: i64 = 730;

impl Knowledge {
    /// The earlier answers to this question, the latest first.
    fn same_questions(&self, ask: &Ask, is_reviewed: bool) -> Vec<(usize, &Earlier, &Ask)> {
        let earlier = self
            .with_any(&ask.terms)
            .filter_map(|(at, entry)| entry.earlier().map(|(it, asked)| (at, it, asked)));
        let mut same: Vec<_> = earlier
            .filter(|(_, it, asked)| {
                it.approval.is_some() == is_reviewed && ask.is_answered_by(asked, &it.answer)
            })
            .collect();
        same.sort_by_key(|(_, it, _)| {
            std::cmp::Reverse((it.date, it.approval.as_ref().map(|approval| approval.order)))
        });
        same
    }

    /// A digest of what is looked up for a question, and of this evidence. It changes when either does.
    pub(crate) fn basis(&self, ask: &Ask, evidence: &[String]) -> String {
        // What an earlier answer rests on is listed with it, and approving it again must not unsettle it.
        let text = |id: &String| match self.find(id) {
            Some(at) if self.entries[at].file().is_empty() => String::new(),
            Some(at) => self.evidence(at, true).text,
            None => "gone".to_owned(),
        };
        let found = self.look_up(ask).map(|it| format!("{:?} {}", it.status, it.text)).unwrap_or_default();
        let parts: Vec<_> = evidence.iter().map(text).chain([found]).collect();
        short_id(&parts.iter().map(String::as_str).collect::<Vec<_>>(), 8)
    }

    /// A reviewer's answer, which outranks all else until the facts under it change.
    pub(crate) fn reviewed(&self, ask: &Ask, form: &str, found: Option<&Proposal>) -> Option<Proposal> {
        // A question that has no terms is still the same as itself.
        let exact = self.approved(&ask.text, &ask.context).and_then(|(entry, _)| {
            let (earlier, asked) = entry.earlier()?;
            Some((self.find(&entry.fact.id)?, earlier, asked))
        });
        let (at, earlier, asked) = self.same_questions(ask, true).into_iter().next().or(exact)?;
        let approval = earlier.approval.as_ref()?;
        let has_changed = approval.basis != self.basis(asked, &approval.evidence);
        let is_now_missing = found.is_some_and(|it| it.status == Status::Gap && !it.cited.is_empty());
        if has_changed && ((!approval.is_edited && found.is_some()) || is_now_missing) {
            return None;
        }
        let cited = [at].into_iter().chain(approval.evidence.iter().filter_map(|id| self.find(id))).collect();
        let reason = format!("Approved on {}.", self.entries[at].date());
        let is_proved = found.is_some_and(|it| it.status == Status::Filled && it.text == earlier.answer);
        let proposal = Proposal {
            reused_from: Some(earlier.question.clone()),
            recalled: found.map(|it| it.cited.clone()).unwrap_or_default(),
            ..Proposal::new(Status::Filled, &earlier.answer, reason, cited)
        };
        Some(
            proposal
                .doubting(has_changed.then_some("The facts have changed since this answer was approved."))
                .doubting(self.misfit(ask, earlier, approval.form == form).filter(|_| !is_proved)),
        )
    }

    /// The answer that a form which was sent gave to the same question.
    pub(crate) fn submitted(&self, ask: &Ask) -> Option<Proposal> {
        let mut same = self.same_questions(ask, false);
        let is_own = |at: usize| self.doubt_about_file(self.entries[at].file()).is_none();
        if same.iter().any(|(at, ..)| is_own(*at)) {
            same.retain(|(at, ..)| is_own(*at));
        }
        let &(at, earlier, _) = same.first()?;
        let differs = |other: &Earlier| match (polarity(&earlier.answer), polarity(&other.answer)) {
            (Some((one, _)), Some((other, _))) => one != other,
            _ => words(&earlier.answer) != words(&other.answer),
        };
        let rival = same
            .iter()
            .find(|(_, other, _)| differs(other) && (other.date.is_none() || other.date == earlier.date));
        let reason = format!("Answered so in {}.", self.entries[at].file());
        let proposal = Proposal {
            reused_from: Some(earlier.question.clone()),
            recalled: same[1..].iter().map(|(at, ..)| *at).collect(),
            ..Proposal::new(Status::Filled, &earlier.answer, reason, vec![at])
        };
        let proposal = proposal
            .doubting(
                rival.map(|(other, ..)| format!("{} answers otherwise.", self.entries[*other].fact.source)),
            )
            .doubting(self.misfit(ask, earlier, false))
            .doubting(self.out_of_scope(&self.entries[at], &ask.terms))
            .doubting(placeholder(&earlier.answer).map(|it| format!("It holds the placeholder \"{it}\".")))
            .doubting(self.unproved_standard(ask, &earlier.answer))
            .doubting(ask.misshapen(&earlier.answer))
            .doubting(
                ask.wants_attachment.then_some("It asks for an attachment, which an earlier answer is not."),
            );
        Some(self.with_claims_checked(proposal))
    }

    /// Why an answer that was right then may not be right here and now.
    pub(crate) fn misfit(&self, ask: &Ask, earlier: &Earlier, is_same_form: bool) -> Option<String> {
        let limit = if ask.is_about_now() { FRESH_DAYS_IF_CHANGING } else { FRESH_DAYS };
        let client = earlier.client.split_whitespace().next().filter(|name| name.len() > 3);
        match earlier.date {
            _ if ask.is_about_this_form() && !is_same_form => {
                Some("The earlier answer was meant for another form.".to_owned())
            }
            _ if client.is_some_and(|name| earlier.answer.contains(name)) => {
                Some(format!("The earlier answer names {}.", earlier.client))
            }
            Some(date) if days_between(date, self.today) > limit => {
                Some(format!("The earlier answer is from {date}, and may be out of date."))
            }
            None if ask.is_about_now() => {
                Some("The earlier answer has no date, and may be out of date.".to_owned())
            }
            _ => None,
        }
    }
}
