//! Labelled values. One answers a question only if each says all that the other does.

use std::collections::{BTreeMap, HashMap};

use crate::{
    Kind, Knowledge, Status,
    answer::Proposal,
    ask::{Ask, GENERIC, coverage::SELECTING},
    english::{
        dates,
        headings::OWN,
        pattern, polarity,
        terms::{Terms, Words, has, is_number, sequence, stems, telling, terms, words},
    },
    facts::Voice,
    knowledge::Entry,
    offer::LONGEST_OFFER,
    scope::is_about_others,
};
use precedent_base::dates::Printed;

/// Words that ask for a kind of value, which the value shows by its shape.
static SHAPES: Words = Words::new("count amount when year who where");

/// Terms of a label that a question may mean without saying them.
const UNSAID: [&str; 3] = ["count", "amount", "name"];

/// A label under its headings, as a question sees it.
struct Candidate {
    at: usize,
    label: Terms,
    /// The question's terms that it answers.
    covers: Terms,
}

impl Knowledge {
    pub(super) fn fields(&self, ask: &Ask) -> Option<Proposal> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        // Most entries that share a term have a label that says something else, and weighing one is slow.
        let may_be_asked = |term: &String| ask.terms.contains(term) || UNSAID.contains(&&**term);
        let labelled = self.with_any(&ask.terms).filter(|(_, it)| it.head.iter().all(may_be_asked));
        for Candidate { at, label, covers } in
            labelled.filter_map(|(at, it)| candidate(at, it, ask, self.is_contacts(at)))
        {
            groups.entry((covers, label)).or_default().push(at);
        }
        // "Name and designation of the proprietor" takes two fields, and "Bank address" is not "Bank" and "Address".
        let is_compound = pattern!(r"(?i),|&|/|\b(?:and|with)\b").is_match(&ask.text);
        let (mut open, mut chosen) = (ask.terms.clone(), Vec::<(Vec<usize>, Terms)>::new());
        while !open.is_empty() && (chosen.is_empty() || is_compound) {
            let gain = |(covers, label): &(Terms, Terms)| (covers.intersection(&open).count(), label.len());
            let best = groups.keys().max_by_key(|key| gain(key)).filter(|key| gain(key).0 > 0)?.clone();
            open = &open - &best.0;
            let places = self.closest(ask, groups.remove(&best)?);
            if chosen.is_empty() {
                open = ask.left_open(&best.0, &self.entries[self.newest(ask, &places)?.0].statement()?.value);
            }
            chosen.push((places, best.0));
        }
        if !open.is_empty() || chosen.is_empty() {
            return None;
        }
        let (mut cited, mut recalled, mut doubt) = (Vec::new(), Vec::new(), None);
        for (places, _) in &chosen {
            let (newest, rivalry) = self.newest(ask, places)?;
            cited.push(newest);
            recalled.extend(places.iter().filter(|at| **at != newest));
            doubt = doubt.or(rivalry);
        }
        let order = sequence(&ask.text);
        cited.sort_by_key(|at| order.iter().position(|term| self.entries[*at].head.contains(term)));
        let statements: Vec<_> = cited.iter().filter_map(|at| self.entries[*at].statement()).collect();
        let text = match statements[..] {
            // The answer to "Phone or fax" must say which it is.
            [only] if ask.alternatives_to(&chosen[0].1).is_subset(&chosen[0].1) => only.value.clone(),
            _ => statements.iter().map(|it| it.words()).collect::<Vec<_>>().join("; "),
        };
        // In "Name and phone of the auditor", the company's own phone is not the auditor's.
        let is_mixed = chosen.iter().any(|(_, covers)| GENERIC.all_of(covers))
            && !GENERIC.all_of(&SELECTING.taken_from(&OWN.taken_from(&ask.terms)))
            || cited.iter().any(|at| self.entries[*at].file() != self.entries[cited[0]].file());
        let is_lapsed = dates::expiry(&text)
            .is_some_and(|last| last.last_day(None).unwrap_or(last.earliest()) < self.today);
        let is_evasive = ask.kind == Kind::YesNo && polarity(&text).is_none();
        let proposal = Proposal::new(
            Status::Filled,
            text,
            format!("Stated in {}.", self.entries[cited[0]].file()),
            cited,
        );
        Some(
            Proposal { recalled, ..proposal }
                .doubting(doubt)
                .doubting(is_mixed.then_some("Not every field is known to be about the same thing."))
                .doubting(is_lapsed.then_some("It names a date of expiry that has passed."))
                .doubting(
                    is_evasive.then_some("The question wants a yes or a no, and the profile gives neither."),
                ),
        )
    }

    /// Whether a field is a phone or an address of mail that is listed just under "Contact person".
    fn is_contacts(&self, at: usize) -> bool {
        static WAYS: Words = Words::new("phone mobile email designation");
        const MOST_WAYS: usize = 20;
        let own = &self.entries[at];
        let is_way = |entry: &Entry| !entry.head.is_empty() && WAYS.all_of(&entry.head);
        let above = || self.entries[..at].iter().rev().take(MOST_WAYS).find(|entry| !is_way(entry));
        is_way(own) && above().is_some_and(|it| it.head == terms("contact person") && it.around == own.around)
    }

    /// Of labels that synonyms make equal, those in the question's own words, if they are different labels.
    fn closest(&self, ask: &Ask, mut places: Vec<usize>) -> Vec<usize> {
        let literal = |at: &usize| {
            Terms::from_iter(self.entries[*at].statement().into_iter().flat_map(|it| stems(&it.label)))
        };
        let distance = |at: &usize| literal(at).symmetric_difference(&ask.literal).count();
        let mut least = HashMap::new();
        for at in &places {
            let known = least.entry(self.entries[*at].file()).or_insert(usize::MAX);
            *known = distance(at).min(*known);
        }
        places.retain(|at| distance(at) == least[self.entries[*at].file()]);
        places
    }

    /// All that stands under a heading that is the question.
    pub(super) fn section(&self, ask: &Ask) -> Option<Proposal> {
        if ask.kind != Kind::Field || ask.literal.contains("number") {
            return None;
        }
        let mut is_asked = HashMap::new();
        let members = self.with_any(&ask.terms).filter_map(|(at, entry)| {
            let (statement, heading) = entry.statement().and_then(|it| Some((it, it.headings.last()?)))?;
            is_asked.entry(heading).or_insert_with(|| terms(heading) == ask.terms).then_some((at, statement))
        });
        let (places, statements): (Vec<_>, Vec<_>) = members.unzip();
        let text = statements.iter().map(|it| it.words()).collect::<Vec<_>>().join("\n");
        let first = &self.entries[*places.first().filter(|_| text.len() <= LONGEST_OFFER)?];
        let is_plain = statements
            .iter()
            .all(|it| it.voice == Voice::Profile && it.headings == statements[0].headings)
            && places.iter().all(|at| {
                self.entries[*at].file() == first.file() && !is_about_others(&self.entries[*at], &ask.terms)
            });
        let reason = format!("Stated under that heading in {}.", first.file());
        let doubt = places.iter().find_map(|at| self.out_of_scope(&self.entries[*at], &ask.terms));
        is_plain.then(|| Proposal::new(Status::Filled, text, reason, places).doubting(doubt))
    }

    /// Counted from the founding, since a stated number goes stale.
    pub(super) fn years_in_business(&self, ask: &Ask) -> Option<Proposal> {
        let is_exact = SHAPES.taken_from(&ask.terms) == terms("years in business");
        let names_trade = pattern!(
            r"(?i)^(?:(?:number|no\.) of |how many )?years (?:of experience )?in (?:the )?(?:[\w-]+ ){1,3}(?:business|industry|trade)\W*$"
        );
        let is_asked = (is_exact || names_trade.is_match(&ask.text)) && ask.kind != Kind::YesNo;
        let founding = is_asked.then(|| self.fields(&Ask::new("Year founded", "")))??;
        let years = match Printed::first(&founding.text) {
            Some(Printed::Day(day) | Printed::Month(day)) => {
                self.today.year()
                    - day.year()
                    - i16::from((self.today.month(), self.today.day()) < (day.month(), day.day()))
            }
            _ => self.today.year() - dates::year(&founding.text)?,
        };
        let years = precedent_base::words::count(usize::try_from(years).ok()?, "year");
        let text = format!("{years} (since {})", dates::year(&founding.text)?);
        Some(
            Proposal { text, ..founding }
                .doubting((!is_exact).then_some("This is the company's age, in whatever trade.")),
        )
    }
}

fn candidate(at: usize, entry: &Entry, ask: &Ask, is_contacts: bool) -> Option<Candidate> {
    let statement = entry.statement().filter(|it| !it.label.is_empty() && it.period.is_none())?;
    let mut label = entry.head.clone();
    let nearest =
        statement.headings.last().or((statement.voice != Voice::Profile).then_some(&statement.title));
    let heading =
        Terms::from_iter(nearest.into_iter().flat_map(|it| telling(it)).filter(|it| !is_number(it)));
    let is_own = heading.is_empty()
        || (OWN.any_of(&heading) && statement.voice == Voice::Profile && !has(&heading, "person"));
    let is_bank = has(&entry.around, "bank") && OWN.taken_from(&heading).len() < 2;
    if GENERIC.all_of(&label) {
        if is_own && !is_bank && label == terms("name") && !has(&heading, "contact") {
            label = terms("legal name");
        } else if (!is_own || is_bank) && ask.terms.is_disjoint(&(&entry.around - &label)) {
            return None;
        }
    }
    let is_figure = statement.value.contains(|it: char| it.is_ascii_digit());
    let is_shown = |term: &String| match &**term {
        "count" | "amount" => is_quantity(&statement.value),
        _ if terms("designation").contains(term) => {
            statement.value.split_once([',', '(']).is_some_and(|(_, role)| names_someone(&telling(role)))
        }
        "when" | "year" => dates::year(&statement.value).is_some(),
        "who" | "where" => !is_figure || term == "where",
        _ => false,
    };
    // "Employees" asks for what "Number of employees" holds, and "List your employees" does not.
    let is_bare = ask.kind == Kind::Field
        && !pattern!(r"(?i)\b(?:list|details?|names?|which|who)\b").is_match(&ask.text);
    let is_implied =
        |term: &String| is_bare && label.len() > 1 && ["count", "amount"].contains(&term.as_str());
    let is_count_for_list = label.len() == 1
        && is_shown(&"count".to_owned())
        && pattern!(r"(?i)\b(?:list|names|which)\b").is_match(&ask.text);
    if is_count_for_list
        || is_about_others(entry, &ask.terms)
        || !label.iter().all(|term| ask.terms.contains(term) || is_implied(term))
    {
        return None;
    }
    // Whoever asks for the proprietor's name is answered by the field "Proprietor".
    let is_name = |term: &String| {
        term == "name"
            && !is_figure
            && statement.value.starts_with(char::is_uppercase)
            && names_someone(&label)
    };
    let around = if statement.voice == Voice::Profile && !is_bank { &heading } else { &entry.around };
    let covers = ask.terms.iter().filter(|it| {
        label.contains(*it)
            || around.contains(*it)
            || is_shown(it)
            || is_name(it)
            || (is_contacts && terms("contact person").contains(*it))
    });
    Some(Candidate { at, covers: covers.cloned().collect(), label })
}

fn names_someone(label: &Terms) -> bool {
    static ROLES: Words = Words::new(
        "proprietor owner director ceo cto cfo ciso dpo founder partner signatory person auditor insurer bank branch holder officer manager parent",
    );
    ROLES.any_of(label)
}

/// One number, and not a list of several.
fn is_quantity(value: &str) -> bool {
    let bare = value.split('(').next().unwrap_or(value);
    let opening =
        pattern!(r"(?i)^(?:about|around|over|approx\S*|rs\.?|inr|usd|eur|gbp)\s*").replace(bare, "");
    let words = words(&opening);
    words.first().is_some_and(|word| is_number(word))
        && words.iter().filter(|word| is_number(word)).count() == 1
}
