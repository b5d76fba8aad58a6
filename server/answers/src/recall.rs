//! Finding the evidence that bears on a question, where nothing answers it outright.

use std::collections::BTreeMap;

use crate::{
    Kind, Knowledge, Status,
    answer::Proposal,
    ask::{ASIDE, Ask, coverage::SELECTING},
    english::{
        claims::{largest_amount, standards},
        terms::{Terms, Words, has, is_number, telling},
    },
    knowledge::{Content, Entry},
};

/// Of the evidence that is offered as an answer, together.
pub(crate) const LONGEST_OFFER: usize = 750;
const MOST_HITS: usize = 8;
const MOST_OFFERED: usize = 4;
/// The share of a question's terms, by rarity, below which an entry is not offered.
const LEAST_COVERAGE: f32 = 0.34;
/// What a term counts in a heading and in running text, against 1 in a label.
const HEADING_WEIGHT: f32 = 0.9;
const BODY_WEIGHT: f32 = 0.75;
/// An earlier answer is about its question, whatever else it mentions.
const ASIDE_WEIGHT: f32 = 0.45;
/// Of an earlier answer that may be out of date, and of a document's mere name.
const DOUBTFUL_WEIGHT: f32 = 0.6;

static SPAN: Words = Words::new("last past previous day month year");

#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit {
    pub(crate) at: usize,
    pub(crate) coverage: f32,
    score: f32,
}

impl Knowledge {
    fn rarity(&self, term: &str) -> f32 {
        let holders = self.postings.get(term).map_or(1, Vec::len) as f32;
        (1.0 + (self.entries.len() as f32 - holders + 0.5).max(0.5) / (holders + 0.5)).ln()
    }

    /// The share of these terms, by rarity, that pass the test.
    pub(crate) fn share(&self, terms: &Terms, weight: impl Fn(&str) -> f32) -> f32 {
        let total: f32 = terms.iter().map(|term| self.rarity(term)).sum();
        terms.iter().map(|term| self.rarity(term) * weight(term)).sum::<f32>() / total.max(f32::EPSILON)
    }

    /// Best first. `similarity` is empty, or holds each entry's cosine with the question.
    pub(crate) fn recall(&self, ask: &Ask, similarity: &[f32]) -> Vec<Hit> {
        let terms = Some(SELECTING.taken_from(&ASIDE.taken_from(&ask.subject)))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| ask.terms.clone());
        let rarities: Vec<_> = terms.iter().map(|term| (term.as_str(), self.rarity(term))).collect();
        let mut hits: BTreeMap<_, _> =
            self.with_any(&terms).map(|(at, _)| (at, self.hit(at, ask, &rarities))).collect();
        if !similarity.is_empty() {
            // Scores are added after scaling each to 0..1. Fusing by rank would forget how sure each is.
            let best = hits.values().map(|hit| hit.score).fold(f32::EPSILON, f32::max);
            let (low, high) =
                similarity.iter().fold((f32::MAX, f32::MIN), |(low, high), it| (it.min(low), it.max(high)));
            for (at, cosine) in similarity.iter().enumerate().take(self.entries.len()) {
                let hit = hits.entry(at).or_insert(Hit { at, coverage: 0.0, score: 0.0 });
                hit.score = hit.score / best + (cosine - low) / (high - low).max(f32::EPSILON);
            }
        }
        let mut hits: Vec<_> = hits.into_values().filter(|hit| hit.score > 0.0).collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits.into_iter().filter(|hit| bears_on(&self.entries[hit.at], ask)).take(MOST_HITS).collect()
    }

    /// `terms` are the question's, each with its rarity.
    fn hit(&self, at: usize, ask: &Ask, terms: &[(&str, f32)]) -> Hit {
        let entry = &self.entries[at];
        let own = if entry.head.is_empty() { &entry.body } else { &entry.head };
        let (mut total, mut held, mut weighted, mut in_own, mut in_head) = (0.0_f32, 0.0, 0.0, 0.0, 0);
        for &(term, rarity) in terms {
            total += rarity;
            let Some(weight) = weight_in(entry, term) else { continue };
            held += rarity;
            weighted += rarity * weight;
            if own.contains(term) {
                in_own += rarity;
                in_head += usize::from(!entry.head.is_empty());
            }
        }
        let total = total.max(f32::EPSILON);
        let is_doubtful = match &entry.content {
            Content::Earlier(earlier, _) => self.misfit(ask, earlier, false).is_some(),
            Content::Paper(..) => !ask.wants_attachment && ask.kind != Kind::YesNo,
            Content::Statement(_) => false,
        };
        // A label that says little besides is the likelier to be meant.
        let own_rarity = entry.own_rarity.get_or_init(|| own.iter().map(|term| self.rarity(term)).sum());
        let focus = in_own / own_rarity.max(f32::EPSILON);
        let score = (weighted / total + focus / 4.0) * if is_doubtful { DOUBTFUL_WEIGHT } else { 1.0 };
        // A label that the question says in full bears on it, however much more the question says.
        let is_named = in_head > 0 && in_head == entry.head.len() && entry.statement().is_some();
        let coverage = held / total;
        Hit { at, coverage: if is_named { coverage.max(LEAST_COVERAGE) } else { coverage }, score }
    }

    /// Without a model: the best evidence, word for word, for a person to judge.
    pub(crate) fn offer(&self, ask: &Ask) -> Proposal {
        let mut hits = self.recall(ask, &[]);
        // A yes or a no must be close indeed, to be offered for another question.
        let is_verdict =
            |at: usize| self.entries[at].earlier().is_some_and(|(_, asked)| asked.kind == Kind::YesNo);
        let least = |at| {
            if is_verdict(at) { 2.0 * LEAST_COVERAGE } else { LEAST_COVERAGE }
        };
        // The name of its section alone says too little.
        let own = telling(&ask.text);
        let is_on_topic = |at: usize| own.is_empty() || own.iter().any(|term| self.entries[at].holds(term));
        hits.retain(|hit| hit.coverage >= least(hit.at) && is_on_topic(hit.at));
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
        if !variants.is_empty() && hits.iter().all(|hit| hit.coverage < 2.0 * LEAST_COVERAGE) {
            let reason = "It was answered only for another number, period or standard.";
            return Proposal { recalled: variants, ..Proposal::new(Status::Gap, "", reason, Vec::new()) };
        }
        let recalled = hits.iter().map(|hit| hit.at).chain(variants).collect();
        let Some(best) = hits.first() else {
            return Proposal::new(Status::Gap, "", "Nothing that is remembered bears on this.", Vec::new());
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
        let mut cited =
            self.largest(ask, best.at).map_or_else(|| self.complementary(ask, &hits), |at| vec![at]);
        cited.sort_unstable();
        let text = cited.iter().map(|at| self.quote(*at)).collect::<Vec<_>>().join("\n");
        Proposal {
            recalled,
            ..Proposal::new(Status::Review, text, "This is the nearest evidence, word for word.", cited)
        }
    }

    /// The best hit, with those that are nearly as good or that answer another part of the question.
    fn complementary(&self, ask: &Ask, hits: &[Hit]) -> Vec<usize> {
        let (mut chosen, mut length) = (Vec::<usize>::new(), 0);
        for hit in hits.iter().filter(|hit| self.entries[hit.at].earlier().is_none()) {
            let is_new = |term: &String| {
                self.entries[hit.at].holds(term) && !chosen.iter().any(|at| self.entries[*at].holds(term))
            };
            let is_wanted = hit.score >= 0.8 * hits[0].score || ask.subject.iter().any(is_new);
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

    fn quote(&self, at: usize) -> String {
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

/// `None` if the entry does not hold the term.
fn weight_in(entry: &Entry, term: &str) -> Option<f32> {
    if entry.head.contains(term) {
        Some(1.0)
    } else if entry.around.contains(term) {
        Some(HEADING_WEIGHT)
    } else {
        entry.body.contains(term).then_some(if entry.earlier().is_some() {
            ASIDE_WEIGHT
        } else {
            BODY_WEIGHT
        })
    }
}

/// What is said of another standard, or in answer to a question with other numbers, is no evidence here.
fn bears_on(entry: &Entry, ask: &Ask) -> bool {
    match &entry.content {
        Content::Earlier(_, asked) => {
            ask.has_same_specifics(asked) && (ask.is_about_this_form() || !asked.is_about_this_form())
        }
        _ if ask.standards.is_empty() => true,
        _ => {
            let named = standards(&entry.fact.text);
            named.is_empty() || !named.is_disjoint(&ask.standards)
        }
    }
}
