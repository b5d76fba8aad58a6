//! What a text is about, as terms that are the same however it is worded.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap, HashSet},
    sync::LazyLock,
};

use precedent_base::words::stem;

use super::pattern;

pub(crate) type Terms = BTreeSet<String>;

/// Grammar. Words that turn a question into another, such as "not", "all", "before" and "will", are not here.
const STOP_WORDS: &str = "a an the and or of to in on at by for from with as into is are was were be been being am \
    do does did have has had having you your yours we our us it its this that these those there their they them i \
    what which how whether if s so such also please kindly can could would about regarding etc any ever";

/// What a form asks with, and qualifiers that change no answer.
static FILLER: Words = Words::new(
    "company provide detail information particulars brief briefly number id current currently total official \
     approximate approximately approx valid hold possess maintain registered registration applicable relevant \
     rs inr usd eur gbp lakh lac crore",
);

/// Words that the stemmer would run together with another: "accountant" is not "account".
const UNSTEMMED: &str = "accountant applicant applicable respondent tenderer provider information register \
    executive designation insurer officer international production custom utility validity validate validated validation";

const NUMBER_WORDS: &str = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen \
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred";
const NEGATIONS: [&str; 7] = ["not", "no", "never", "without", "cannot", "neither", "nor"];
const LONGEST_PHRASE: usize = 6;
const LONGEST_CACHED: usize = 300;
const MOST_CACHED: usize = 20_000;

/// A list of words, compared as terms.
pub(crate) struct Words(&'static str, std::sync::OnceLock<HashSet<String>>);

impl Words {
    pub(crate) const fn new(words: &'static str) -> Self {
        Self(words, std::sync::OnceLock::new())
    }

    pub(crate) fn has(&self, term: &str) -> bool {
        self.1.get_or_init(|| self.0.split_whitespace().flat_map(sequence).collect()).contains(term)
    }

    pub(crate) fn any_of(&self, terms: &Terms) -> bool {
        terms.iter().any(|term| self.has(term))
    }

    pub(crate) fn all_of(&self, terms: &Terms) -> bool {
        terms.iter().all(|term| self.has(term))
    }

    pub(crate) fn taken_from(&self, terms: &Terms) -> Terms {
        terms.iter().filter(|term| !self.has(term)).cloned().collect()
    }
}

#[derive(Default)]
struct Synonyms {
    words: HashMap<String, String>,
    phrases: HashMap<Vec<String>, Vec<String>>,
}

static SYNONYMS: LazyLock<Synonyms> = LazyLock::new(|| {
    let pairs = synonym_lines()
        .flat_map(|(meaning, phrases)| phrases.split(',').map(move |phrase| (stems(phrase), stems(meaning))));
    let (words, phrases): (Vec<_>, Vec<_>) = pairs.partition(|(from, to)| from.len() == 1 && to.len() == 1);
    let words = words.into_iter().map(|(from, to)| (from.concat(), to.concat())).collect();
    let mut table = Synonyms { words, ..Synonyms::default() };
    table.phrases = phrases.into_iter().map(|(from, to)| (table.word_for_word(from), to)).collect();
    table
});

/// Each meaning, with its phrases.
fn synonym_lines() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("synonyms.txt")
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(':'))
}

/// Every way to write the synonyms among these terms.
pub(crate) fn spellings(terms: &Terms) -> impl Iterator<Item = &'static str> {
    let lines = synonym_lines().filter(|(meaning, _)| has(terms, meaning));
    lines.flat_map(|(meaning, phrases)| phrases.split(',').map(str::trim).chain([meaning]))
}

impl Synonyms {
    fn word_for_word(&self, stems: Vec<String>) -> Vec<String> {
        stems.into_iter().map(|stem| self.words.get(&stem).cloned().unwrap_or(stem)).collect()
    }
}

/// In lower case, with numbers as digits.
pub(crate) fn words(text: &str) -> Vec<String> {
    let text = pattern!(r"\bUS\b|\bU\.S\.(?:A\.)?").replace_all(text, "USA");
    let text = text.to_lowercase().replace('’', "'").replace("n't", " not").replace("(s)", "");
    let text = pattern!(r"\bnos?\b(\.|\s*$|\s*[:)/&]|\s+(?:of|and)\b)").replace_all(&text, "number$1");
    let text = pattern!(
        r"\bhow many\b|(?:^\W*|\b(?:the|total|average|approx\w*\.?|current|state|and)\s+)number\.? of\b"
    )
    .replace_all(&text, " count ");
    // "State" and "list" say nothing as the verb of a request, and much in "state of incorporation".
    let request = pattern!(
        r"(?:^\W*|[,.?] |\b(?:please|kindly|briefly|and|(?:can|could) you) )(?:list of|(?:give|state|specify|mention|enter|indicate|list",
        r"|describe|explain|outline|tell|furnish|confirm|elaborate)\b( of\b)?)|\bplease share\b|\bin place\b",
    );
    let text = request.replace_all(&text, |found: &regex::Captures<'_>| {
        let is_noun = found.get(1).is_some() || found[0] == *"state" && text.trim_end_matches(':') == "state";
        if is_noun { found[0].to_owned() } else { " ".to_owned() }
    });
    let text = text.replace("how often", "frequency").replace("how frequently", "frequency");
    let text = text.replace("how long", "duration").replace("how much", "amount");
    let text = text.replace("back up", "backup").replace("backed up", "backup").replace("sign-on", "signon");
    let word = |found: regex::Match<'_>| match NUMBER_WORDS.split(' ').position(|name| name == found.as_str())
    {
        Some(index @ ..20) => (index + 1).to_string(),
        Some(index) => ((index - 17) * 10).to_string(),
        None if NEGATIONS.contains(&found.as_str()) => "not".to_owned(),
        None => found.as_str().replace(',', ""),
    };
    pattern!(r"[0-9]+(?:,[0-9]{2,3})*(?:\.[0-9]+)*|[\p{L}\p{M}]+").find_iter(&text).map(word).collect()
}

/// The words that are not grammar, without their endings.
pub(crate) fn stems(text: &str) -> Vec<String> {
    static STOPS: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split_whitespace().collect());
    static WHOLE: LazyLock<HashSet<&str>> = LazyLock::new(|| UNSTEMMED.split_whitespace().collect());
    let words = words(text);
    // The letter in "Type I" and "Class A" is no grammar.
    let is_grade =
        |at: usize| at > 0 && words[at].len() == 1 && ["type", "class", "grade"].contains(&&*words[at - 1]);
    let kept = words.iter().enumerate().filter(|(at, word)| is_grade(*at) || !STOPS.contains(word.as_str()));
    let whole =
        |word: &str| WHOLE.get(word).or(WHOLE.get(word.trim_end_matches('s'))).map(|it| format!("{it}_"));
    kept.map(|(_, word)| whole(word).unwrap_or_else(|| stem(word))).collect()
}

/// The stems in order, each synonym replaced.
pub(crate) fn sequence(text: &str) -> Vec<String> {
    // The same labels, headings and key words are read again for every question.
    thread_local!(static KNOWN: RefCell<HashMap<String, Vec<String>>> = RefCell::default());
    if text.len() > LONGEST_CACHED {
        return uncached_sequence(text);
    }
    KNOWN.with_borrow_mut(|known| {
        if known.len() > MOST_CACHED {
            known.clear();
        }
        known.entry(text.to_owned()).or_insert_with(|| uncached_sequence(text)).clone()
    })
}

fn uncached_sequence(text: &str) -> Vec<String> {
    let stems = SYNONYMS.word_for_word(stems(text));
    let (mut terms, mut rest) = (Vec::new(), &stems[..]);
    while !rest.is_empty() {
        let mut lengths = (1..=LONGEST_PHRASE.min(rest.len())).rev();
        let phrase = lengths.find_map(|length| Some((length, &SYNONYMS.phrases.get(&rest[..length])?[..])));
        let (length, meaning) = phrase.unwrap_or((1, &rest[..1]));
        terms.extend_from_slice(meaning);
        rest = &rest[length..];
    }
    terms
}

/// The terms that tell one question from another. Empty for "Please provide details".
pub(crate) fn telling(text: &str) -> Terms {
    sequence(text).into_iter().filter(|term| !FILLER.has(term)).collect()
}

/// As [`telling`], but "Registration number" keeps its words, having no others.
pub(crate) fn terms(text: &str) -> Terms {
    Some(telling(text))
        .filter(|terms| !terms.is_empty())
        .unwrap_or_else(|| sequence(text).into_iter().collect())
}

pub(crate) fn has(terms: &Terms, word: &str) -> bool {
    sequence(word).iter().all(|term| terms.contains(term))
}

pub(crate) fn is_number(term: &str) -> bool {
    term.starts_with(|character: char| character.is_ascii_digit())
}
