//! Which document a name means, and which of several with one name is in force.

use std::collections::{BTreeSet, HashMap};

use crate::{
    Knowledge, Paper,
    ask::ASIDE,
    english::{
        claims::standards,
        pattern, periods,
        terms::{Terms, Words, is_number, telling},
    },
    knowledge::Content,
    source::names_paper,
};

/// What a document is, as against what it is about. A name may have these where the question does not.
pub(super) static FORM: Words =
    Words::new("card letter report attestation licence signed typeone typetwo management system");
/// Words that make "ISO 27001 …" something other than the certificate.
static PREPARATION: Words = Words::new(
    "gap roadmap readiness plan checklist policy quote application draft questionnaire template training proposal bridge",
);

/// The terms of a document's name.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    /// What a question must say to mean it: "Completion certificate" of "Completion certificate (Mill Road)".
    pub(super) core: Terms,
    pub(super) all: Terms,
    pub(crate) standards: BTreeSet<String>,
}

impl Name {
    pub(crate) fn of(name: &str) -> Self {
        let all = telling(name);
        // The comma in "Health, safety and environment policy" ends nothing.
        let mut ends =
            pattern!(r"\s[-–—]\s|[(,]|:\s|\s(?:from|by|issued|dated|of the)\s|\s(?:v|version )[0-9]")
                .find_iter(name);
        let end = ends.find(|end| end.as_str() != "," || names_paper(&name[..end.start()]));
        let head = end.map_or(name, |end| &name[..end.start()]);
        let head = periods::split(&periods::window(&pattern!(r":[12][0-9]{3}\b").replace(head, "")).1).1;
        let head = ASIDE.taken_from(&telling(&head));
        let mut core = Some(FORM.taken_from(&head)).filter(|core| !core.is_empty()).unwrap_or(head);
        let mut standards = standards(name);
        if !standards.is_empty() && PREPARATION.any_of(&all) {
            core.extend(all.iter().filter(|term| PREPARATION.has(term)).cloned());
            standards.clear();
        } else if !standards.is_empty() {
            core = standards.iter().flat_map(|standard| telling(standard)).chain(owner(name)).collect();
        }
        Self { core, all, standards }
    }
}

/// The "AWS" of "AWS SOC 2 report", which is another company's.
pub(super) fn owner(name: &str) -> Terms {
    let before =
        pattern!(r"(?i)^(.*?)\b(?:iso|soc|pci|ohsas|isae)").captures(name).map(|found| telling(&found[1]));
    ASIDE.taken_from(&before.unwrap_or_default())
}

/// A document, with what tells whether another is the same one.
struct Filed<'a> {
    at: usize,
    paper: &'a Paper,
    name: &'a Name,
    words: Terms,
    file_name: String,
}

impl<'a> Filed<'a> {
    fn new(at: usize, paper: &'a Paper, name: &'a Name) -> Self {
        let words = FORM.taken_from(&ASIDE.taken_from(&name.all)).into_iter().filter(|it| !is_number(it));
        let file_name = paper.file.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
        Self { at, paper, name, words: words.collect(), file_name }
    }

    fn is_replaced_by(&self, rival: &Self) -> bool {
        let (paper, other) = (self.paper, rival.paper);
        let is_alike = (self.words == rival.words || !self.name.standards.is_empty())
            && self.name.core == rival.name.core;
        let is_listed =
            paper.is_proposed && !other.is_proposed && (is_alike || self.file_name == rival.file_name);
        let is_renewed =
            is_alike && other.is_held && paper.expires.is_some() && paper.expires < other.expires;
        // A renewed file outranks a row that was not kept up.
        let is_newer = other.expires.is_some() && other.expires < paper.expires && paper.doubt.is_empty();
        let is_surer = is_alike && paper.is_proposed && !paper.doubt.is_empty() && other.doubt.is_empty();
        (is_listed && !is_newer) || (is_renewed && other.doubt.is_empty()) || is_surer
    }
}

impl Knowledge {
    /// The places of the documents, less those that an inventory's row or a renewal replaces.
    pub(crate) fn papers(&self) -> Vec<usize> {
        self.in_force((0..self.entries.len()).collect())
    }

    pub(super) fn in_force(&self, places: Vec<usize>) -> Vec<usize> {
        let filed = |at: usize| match &self.entries[at].content {
            Content::Paper(paper, name) => Some(Filed::new(at, paper, name)),
            _ => None,
        };
        let papers: Vec<_> = places.into_iter().filter_map(filed).collect();
        let (mut by_core, mut by_file) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for it in &papers {
            by_core.entry(&it.name.core).or_default().push(it);
            by_file.entry(&it.file_name).or_default().push(it);
        }
        let is_replaced = |it: &Filed<'_>| {
            let of_its_file = if it.paper.is_proposed { &by_file[&it.file_name][..] } else { &[] };
            by_core[&it.name.core].iter().chain(of_its_file).any(|other| it.is_replaced_by(other))
        };
        papers.iter().filter(|it| !is_replaced(it)).map(|it| it.at).collect()
    }

    pub(super) fn named(&self, at: usize) -> (&Paper, &Name) {
        let Content::Paper(paper, name) = &self.entries[at].content else {
            unreachable!("only documents are asked for")
        };
        (paper, name)
    }

    /// The documents of this standard, whether held or not.
    pub(crate) fn certificates(&self, standard: &str) -> Vec<(usize, &Paper)> {
        let places = self.in_force(self.with_any(&telling(standard)).map(|(at, _)| at).collect());
        let is_it = |at: &usize| {
            self.named(*at).1.standards.contains(standard) && owner(&self.named(*at).0.name).is_empty()
        };
        places.into_iter().filter(is_it).map(|at| (at, self.named(at).0)).collect()
    }

    /// The documents that these terms name.
    pub(crate) fn papers_named_by(&self, terms: &Terms) -> Vec<usize> {
        let places = self.in_force(self.with_any(terms).map(|(at, _)| at).collect());
        let is_named =
            |at: &usize| !self.named(*at).1.core.is_empty() && self.named(*at).1.core.is_subset(terms);
        let named: Vec<_> = places.into_iter().filter(is_named).collect();
        // "Security policy" is not meant by "physical security policy" where there is a document of that name.
        let is_part_of = |at: usize, other: usize| {
            let (core, others) = (&self.named(at).1.core, &self.named(other).1.core);
            core.is_subset(others) && core != others
        };
        named.iter().copied().filter(|at| !named.iter().any(|other| is_part_of(*at, *other))).collect()
    }
}
