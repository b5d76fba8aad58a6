//! The kinds of mistake. Each is a page, and usually a query, under `queries/LANGUAGE/tutor/`.

use std::{
    collections::BTreeMap,
    sync::{LazyLock, OnceLock},
};

use precedent_base::{
    text::{pattern, truncated},
    words::{markdown_code, near_misses},
};
use precedent_syntax::Language;
use regex::Regex;
use serde::Deserialize;

use crate::analysis::ECHO;

/// What every rule's name starts with in findings.
pub const RULE_PREFIX: &str = "tutor/";

static GAP: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{([a-z_]+)(?:\|([^}]*))?\}"));

/// The parts of the student's code that fill the gaps of a rule's sentences.
pub(crate) type Words = Vec<(String, String)>;

/// How long a hint waits while its code is being typed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Wait {
    #[default]
    Never,
    Line,
    Function,
}

/// How far a mistake can lie from the statement that failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Reach {
    #[default]
    Statement,
    Function,
    Callee,
    File,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Header {
    cause: String,
    question: String,
    /// Takes the place of `question` when the run supplied all of its words.
    question_with_values: Option<String>,
    step: String,
    #[serde(default)]
    personal: bool,
    /// It depends on the input, the environment or a callee, so similar code elsewhere is not suspect.
    #[serde(default)]
    circumstantial: bool,
    /// Its symptom shows somewhere else, where another rule may match as well.
    #[serde(default)]
    root: bool,
    /// It is the cause only if no other rule matches.
    #[serde(default)]
    last_resort: bool,
    /// For the page's test: the example's file name, and its error where running it cannot show that.
    example_file: Option<String>,
    example_error: Option<String>,
    #[serde(default)]
    wait: Wait,
    #[serde(default)]
    reach: Reach,
    /// The errors that a match of the query accounts for.
    explains: Option<String>,
    /// The errors that name this cause by themselves.
    implied_by: Option<String>,
    /// A query for the construct. Using it in a passing program, without the mistake, resolves the mistake.
    construct: String,
    #[serde(default)]
    variants: BTreeMap<String, Variant>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Variant {
    cause: Option<String>,
    question: Option<String>,
    step: Option<String>,
    personal: Option<bool>,
    /// The personal variant of which this one is the certain case.
    case_of: Option<String>,
    implied_by: Option<String>,
}

#[derive(Debug)]
pub struct Rule {
    pub language: Language,
    /// Without [`RULE_PREFIX`].
    pub kind: &'static str,
    pub(crate) query: &'static str,
    page: String,
    header: Header,
    patterns: OnceLock<Patterns>,
}

#[derive(Debug)]
struct Patterns {
    explains: Option<Regex>,
    /// By variant, the general one last.
    implied_by: Vec<(&'static str, Regex)>,
}

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let embedded = include!(concat!(env!("OUT_DIR"), "/rules.rs"));
    let read = |(language, kind, page, query): (Language, &'static str, &str, &'static str)| {
        let page = page.replace("\r\n", "\n");
        let (header, page) = page.trim_start_matches("+++\n").split_once("+++\n").unwrap_or_default();
        let header = toml::from_str(header).unwrap_or_else(|error| panic!("the page of {kind}: {error}"));
        Rule { language, kind, query, page: page.trim().to_owned(), header, patterns: OnceLock::new() }
    };
    embedded.into_iter().map(read).collect()
});

impl Rule {
    pub fn all() -> &'static [Self] {
        &RULES
    }

    pub fn of(language: Language) -> impl Iterator<Item = &'static Self> {
        RULES.iter().filter(move |rule| rule.language == language)
    }

    /// The rules with this name, with or without the prefix: one for each language that has it.
    pub fn named(name: &str) -> impl Iterator<Item = &'static Self> {
        let kind = name.strip_prefix(RULE_PREFIX).unwrap_or(name);
        RULES.iter().filter(move |rule| rule.kind == kind)
    }

    /// The kind that a user typed, or else a message with the nearest names.
    pub fn kind_named(typed: &str) -> Result<&'static str, String> {
        Self::named(typed).next().map(|rule| rule.kind).ok_or_else(|| {
            let near = near_misses(typed.trim_start_matches(RULE_PREFIX), RULES.iter().map(|rule| rule.kind));
            match near.first() {
                Some(near) => format!("there is no rule `{typed}`. Did you mean `{near}`?"),
                None => format!("there is no rule `{typed}`. `precedent tutor rules` lists them"),
            }
        })
    }

    pub fn find(language: Language, name: &str) -> Option<&'static Self> {
        Self::named(name).find(|rule| rule.language == language)
    }

    pub fn name(&self) -> String {
        format!("{RULE_PREFIX}{}", self.kind)
    }

    /// Such as "python".
    pub fn language_name(&self) -> String {
        format!("{:?}", self.language).to_lowercase()
    }

    /// Markdown: a title, the concept, and a flagged and a clean example.
    pub fn page(&self) -> &str {
        &self.page
    }

    pub fn title(&self) -> &str {
        self.page.lines().next().unwrap_or_default().trim_start_matches("# ")
    }

    /// The page's first paragraph, on one line.
    pub fn concept(&self) -> String {
        self.page.split("\n\n").nth(1).unwrap_or_default().replace('\n', " ")
    }

    /// Whether correct code can have this shape, so that only a student who failed by it is told.
    pub fn is_personal(&self, variant: &str) -> bool {
        self.header.variants.get(variant).and_then(|variant| variant.personal).unwrap_or(self.header.personal)
    }

    /// Whether failing as the variant `failed` is also a failure as `wider`.
    pub(crate) fn includes(&self, failed: &str, wider: &str) -> bool {
        self.header.variants.get(failed).is_some_and(|variant| variant.case_of.as_deref() == Some(wider))
    }

    pub fn is_circumstantial(&self) -> bool {
        self.header.circumstantial
    }

    pub(crate) fn is_root(&self) -> bool {
        self.header.root
    }

    pub(crate) fn is_last_resort(&self) -> bool {
        self.header.last_resort
    }

    pub fn example_file(&self) -> Option<&str> {
        self.header.example_file.as_deref()
    }

    pub fn example_error(&self) -> Option<&str> {
        self.header.example_error.as_deref()
    }

    pub(crate) fn wait(&self) -> Wait {
        self.header.wait
    }

    pub(crate) fn reach(&self) -> Reach {
        self.header.reach
    }

    pub(crate) fn construct(&self) -> &str {
        &self.header.construct
    }

    pub(crate) fn cause(&self, variant: &str, words: &Words) -> String {
        let special = self.header.variants.get(variant).and_then(|variant| variant.cause.as_ref());
        fill(special.unwrap_or(&self.header.cause), words)
    }

    pub(crate) fn question(&self, variant: &str, words: &Words) -> String {
        let special = self.header.variants.get(variant).and_then(|variant| variant.question.as_ref());
        let is_known = |gap: regex::Captures<'_>| words.iter().any(|(name, _)| *name == gap[1]);
        let with_values =
            self.header.question_with_values.as_ref().filter(|text| GAP.captures_iter(text).all(is_known));
        fill(special.or(with_values).unwrap_or(&self.header.question), words)
    }

    pub(crate) fn step(&self, variant: &str, words: &Words) -> String {
        let special = self.header.variants.get(variant).and_then(|variant| variant.step.as_ref());
        fill(special.unwrap_or(&self.header.step), words)
    }

    /// If a match of the query could be behind `error`, the words that the error supplies.
    pub(crate) fn explains(&'static self, error: &str) -> Option<Words> {
        let implied = self.implied_by(error).map(|(_, words)| words);
        implied.or_else(|| words_from(self.patterns().explains.as_ref()?, error))
    }

    /// The variant that `error` names by itself, and the words that it supplies.
    pub(crate) fn implied_by(&'static self, error: &str) -> Option<(&'static str, Words)> {
        let mut patterns = self.patterns().implied_by.iter();
        patterns.find_map(|(variant, pattern)| Some((*variant, words_from(pattern, error)?)))
    }

    fn patterns(&'static self) -> &'static Patterns {
        // ASCII classes compile many times faster, and every failure is matched against every rule.
        let compile = |pattern: &String| {
            Regex::new(&pattern.replace(r"\w", "[0-9A-Za-z_]"))
                .unwrap_or_else(|error| panic!("the page of {}: {error}", self.kind))
        };
        self.patterns.get_or_init(|| {
            let special = self.header.variants.iter().map(|(name, it)| (name.as_str(), &it.implied_by));
            let all = special.chain([(ECHO, &self.header.implied_by)]);
            Patterns {
                explains: self.header.explains.as_ref().map(compile),
                implied_by: all.filter_map(|(name, text)| Some((name, compile(text.as_ref()?)))).collect(),
            }
        })
    }
}

fn words_from(pattern: &Regex, error: &str) -> Option<Words> {
    let found = pattern.captures(error)?;
    let word = |name: &str| Some((name.to_owned(), found.name(name)?.as_str().to_owned()));
    Some(pattern.capture_names().flatten().filter_map(word).collect())
}

/// Replaces `{name}` and `{name|plain words to use if it is not known}`. Other braces stay.
fn fill(template: &str, words: &Words) -> String {
    let replace = |gap: &regex::Captures<'_>| match words.iter().find(|(name, _)| *name == gap[1]) {
        Some((name, number)) if ["length", "position", "given"].contains(&name.as_str()) => number.clone(),
        Some((_, code)) => quoted(code),
        None => gap.get(2).map_or("this", |fallback| fallback.as_str()).to_owned(),
    };
    GAP.replace_all(template, replace).into_owned()
}

/// Code on one short line, in backticks.
pub(crate) fn quoted(code: &str) -> String {
    markdown_code(&shortened(code, 70))
}

pub(crate) fn shortened(text: &str, most: usize) -> String {
    truncated(&Vec::from_iter(text.split_whitespace().take(most)).join(" "), most)
}
