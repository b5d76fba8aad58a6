//! With no LLM: the best evidence, word for word, for a person to judge.

use crate::{
    Kind, Knowledge, Recalled, Status,
    answer::Proposal,
    ask::Ask,
    english::{
        claims::largest_amount,
        pattern, sentences,
        terms::{Terms, Words, has, is_number, telling, words},
    },
    knowledge::{Content, Entry},
    lookup::papers::CREDENTIAL,
    recall::Hit,
};

/// Of the evidence that is offered as an answer, together.
pub(crate) const LONGEST_OFFER: usize = 750;
const MOST_OFFERED: usize = 4;

static SPAN: Words = Words::new("last past previous day month year");

impl Knowledge {
    pub(crate) fn offer(&self, ask: &Ask, recalled: &Recalled) -> Proposal {
        // A yes or a no must be close indeed, to be offered for another question.
        let is_verdict =
            |at: usize| self.entries[at].earlier().is_some_and(|(_, asked)| asked.kind == Kind::YesNo);
        // The name of its section alone says too little.
        let own = telling(&ask.text);
        let is_on_topic = |hit: &Hit| {
            hit.is_judged() || own.is_empty() || own.iter().any(|term| self.entries[hit.at].holds(term))
        };
        let mut hits = recalled.0.clone();
        hits.retain(|hit| (hit.is_near() || !is_verdict(hit.at)) && is_on_topic(hit));
        let nearest = Vec::from_iter(hits.iter().map(|hit| hit.at));
        hits.retain(Hit::bears_on_it);
        // The same question with other numbers is no answer, but nearer than a passage that shares one word.
        let subject = |ask: &Ask| {
            Terms::from_iter(ask.subject.iter().filter(|it| !is_number(it) && !SPAN.has(it)).cloned())
        };
        let is_variant = |entry: &Entry| {
            entry
                .earlier()
                .is_some_and(|(_, asked)| !ask.has_same_specifics(asked) && subject(asked) == subject(ask))
        };
        let variants: Vec<_> =
            self.with_any(&ask.terms).filter(|(_, entry)| is_variant(entry)).map(|(at, _)| at).collect();
        if !variants.is_empty() && hits.iter().all(|hit| !hit.is_near()) {
            let reason = "It was answered only for another number, period or standard.";
            return Proposal { recalled: variants, ..Proposal::new(Status::Gap, "", reason, Vec::new()) };
        }
        let recalled = nearest.into_iter().chain(variants).collect();
        let Some(best) = hits.first() else {
            let gap = Proposal::new(Status::Gap, "", "Nothing that is remembered bears on this.", Vec::new());
            return Proposal { recalled, ..gap };
        };
        if let Some((earlier, _)) = self.entries[best.at].earlier() {
            let reason = self
                .misfit(ask, earlier, false)
                .unwrap_or_else(|| "It is the answer to a similar question.".to_owned());
            let proposal = Proposal::new(Status::Review, &earlier.answer, reason, vec![best.at]);
            return self.with_claims_checked(Proposal {
                recalled,
                reused_from: Some(earlier.question.clone()),
                ..proposal
            });
        }
        let cited = self.largest(ask, best.at).map_or_else(|| self.complementary(ask, &hits), |at| vec![at]);
        let mut quotes = Vec::from_iter(cited.iter().map(|at| self.quote(*at)));
        let (sentence, rest) = self.best_first(ask, &quotes[0]);
        let doubt = self.doubt_about_passage(&self.entries[cited[0]], &ask.terms);
        let verdict = self.verdict(ask, &self.entries[cited[0]], sentence).filter(|_| doubt.is_none());
        let reason = match verdict {
            Some(word) => format!(
                "The \"{word}\" is proposed from the sentence after it, which is quoted word for word."
            ),
            None => doubt.unwrap_or_else(|| "This is the nearest evidence, word for word.".to_owned()),
        };
        let opening = verdict.map(|word| format!("{word}. ")).unwrap_or_default();
        quotes[0] = format!("{opening}{sentence} {rest}").trim_end().to_owned();
        Proposal { recalled, ..Proposal::new(Status::Review, quotes.join("\n"), reason, cited) }
    }

    /// The sentence of a passage that holds most of the question, and the others in their order.
    pub(crate) fn best_first<'p>(&self, ask: &Ask, passage: &'p str) -> (&'p str, String) {
        let (mut all, topic) = (sentences(passage), ask.topic());
        let share = |sentence: &str| {
            let terms = telling(sentence);
            self.share(&topic, |term| f32::from(terms.contains(term)))
        };
        let best = (0..all.len()).rev().max_by(|a, b| share(all[*a]).total_cmp(&share(all[*b])));
        let first = best.map_or(passage, |at| all.remove(at));
        (first, all.join(" "))
    }

    /// "Yes" or "No", where one clause says all that the question asks and the sentence has no condition.
    fn verdict(&self, ask: &Ask, entry: &Entry, sentence: &str) -> Option<&'static str> {
        let hedge = pattern!(
            r"(?i)\b(?:may|might|can|could|should|would|if|unless|whe(?:n|re|ther)|except\w*|only|without|plan(?:s|ned)? to|aims?|intends?",
            r"|optional|recommend\w*|encourag\w+|prohibit\w*|forbid\w*|avoid\w*|prevent\w*|exempt\w*|no (?:longer|later|more|less)|responsible)\b",
        );
        let is_plain = ask.kind == Kind::YesNo
            && entry.statement().is_some()
            && ask.standards.is_empty()
            && !CREDENTIAL.any_of(&ask.terms)
            && !ask.terms.contains("not")
            && !hedge.is_match(sentence);
        let topic = &(&ask.topic() - &ask.follow_up) - &telling("perform require use all");
        let mut clauses = pattern!(r";|,? (?:but|although|whereas) ").split(sentence);
        let clause = clauses.find(|it| is_plain && topic.len() > 1 && topic.is_subset(&telling(it)))?;
        Some(if words(clause).iter().any(|word| word == "not") { "No" } else { "Yes" })
    }

    /// The best hit, with those that are nearly as good or that answer another part of the question.
    fn complementary(&self, ask: &Ask, hits: &[Hit]) -> Vec<usize> {
        let (mut chosen, mut length) = (Vec::<usize>::new(), 0);
        for hit in hits.iter().filter(|hit| self.entries[hit.at].earlier().is_none()) {
            let is_new = |term: &String| {
                self.entries[hit.at].holds(term) && !chosen.iter().any(|at| self.entries[*at].holds(term))
            };
            let adds = (!hit.is_judged() || hit.is_near()) && ask.subject.iter().any(is_new);
            let is_wanted = hit.score >= 0.8 * hits[0].score || adds;
            let longer = length + self.quote(hit.at).len() + 1;
            if chosen.is_empty() || (is_wanted && longer <= LONGEST_OFFER && chosen.len() < MOST_OFFERED) {
                chosen.push(hit.at);
                length = longer;
            }
        }
        chosen
    }

    /// For "your largest project": the entry with the greatest sum in the list where the best hit stands.
    fn largest(&self, ask: &Ask, best: usize) -> Option<usize> {
        let found = &self.entries[best];
        let headings =
            &found.statement().filter(|_| has(&ask.terms, "largest") && !found.holds("largest"))?.headings;
        let amounts = self.entries.iter().enumerate().filter(|(_, it)| it.file() == found.file()).filter_map(
            |(at, entry)| {
                Some((at, largest_amount(&entry.statement().filter(|it| it.headings == *headings)?.value)?))
            },
        );
        amounts.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
    }

    pub(crate) fn quote(&self, at: usize) -> String {
        match &self.entries[at].content {
            Content::Statement(statement) => statement.words(),
            Content::Paper(paper, _) if paper.is_valid(self.today) => {
                format!("On file: {}.", paper.citation())
            }
            Content::Paper(paper, _) => paper.standing(self.today) + ".",
            Content::Earlier(earlier, _) => earlier.answer.clone(),
        }
    }
}
