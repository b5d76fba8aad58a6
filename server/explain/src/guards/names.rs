//! Consumers, paths and figures in a reply must come from the evidence.

use std::sync::LazyLock;

use precedent_base::{dates, text::pattern};
use regex::Regex;

use super::quoted;
use crate::{Dossier, Topic};

/// Words that may describe an application, or carry a capital, without naming one.
const ORDINARY: &str = "a active affected all also an and another any api apis app application applications apps \
    backend both calling calls change client clients code consumer consumers consuming current dependent deploy \
    deployed downstream each either every existing external first for from frontend he hidden http if in its it i \
    json known listed migrate more neither new no nobody none nothing notify of old older once one only or other our \
    outside own provider providing reading redeploy release remaining remote rest same second service services she \
    single so some someone something team teams test that the their them then there these they third-party this \
    those three to two unknown unseen update updated upstream we web when what whatever which who whoever whole you your \
    precedent java javascript typescript python spring boot jackson lombok pydantic fastapi flask django express node \
    react openapi swagger git deprecated deprecation sunset null true false string integer long optional not found";

const APPLICATION_NOUNS: &str = "app|application|service|portal|dashboard|frontend|gateway|team";

pub(super) struct Known<'a> {
    dossier: &'a Dossier,
    text: String,
    /// Lower-case words with a space on each side, so that names match whole.
    words: String,
}

fn spaced_words(text: &str) -> String {
    let lower = text.to_lowercase();
    let words: Vec<_> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!(" {} ", words.join(" "))
}

impl<'a> Known<'a> {
    /// An answer is held to what it cites. The question is no evidence: it may name anything.
    pub(super) fn of(dossier: &'a Dossier, cited: &[usize]) -> Self {
        let is_question = dossier.topic == Topic::Question;
        let mut text = if is_question { String::new() } else { dossier.title.clone() };
        for (index, evidence) in dossier.evidence()[..dossier.sent].iter().enumerate() {
            if !is_question || cited.contains(&index) {
                let date = evidence.date.map(|date| date.to_string()).unwrap_or_default();
                text += &format!("\n{}\n{} {} {date}", evidence.text, evidence.kind, evidence.source);
            }
        }
        Self { dossier, words: spaced_words(&text), text }
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn holds(&self, name: &str) -> bool {
        self.words.contains(&spaced_words(name))
    }

    fn missing(&self, what: &str) -> String {
        let place =
            if self.dossier.topic == Topic::Question { "the evidence that it cites" } else { "the evidence" };
        format!("it names something that is not in {place}: {}", quoted(what))
    }

    pub(super) fn check_consumer(&self, name: &str) -> Result<(), String> {
        let Topic::Contract { consumers, .. } = &self.dossier.topic else { return Ok(()) };
        if consumers.iter().any(|consumer| spaced_words(consumer) == spaced_words(name)) {
            return Ok(());
        }
        Err(format!("it lists a consumer that is not in the evidence: {}", quoted(name)))
    }

    /// Files, folders, endpoints and URLs, with their line numbers.
    pub(super) fn check_paths(&self, text: &str) -> Result<(), String> {
        static PATH: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?x) \b\w+://[^\s`)\]>]+ | \bwww\.\S+
                | (?: (?:\B/)? [\w.{}-]+ (?:[/\\][\w.{}-]+)+ | \B/[\w{][\w.{}-]*
                    | [\w-]+ \.(?:py|java|kt|[cm]?[jt]sx?|vue|html?|json|ya?ml|toml|xml|properties|md|txt|csv|sql|go|rs|rb|cs|php)\b )
                  (?::\d+)?",
            )
        });
        static WORDS: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^(?:\w+/\w+|[\d/.]+|(?i:node|vue|next)\.js)$"));
        for found in PATH.find_iter(text) {
            let path = found.as_str().trim_end_matches(['.', ',']);
            let (before, after) = (&text[..found.start()], &text[found.end()..]);
            // `response.json()` is a call, `</b>` a tag, and "and/or" two words.
            let is_other = after.starts_with('(') || before.ends_with('<') || WORDS.is_match(path);
            if !is_other && !self.holds_path(path) {
                return Err(self.missing(path));
            }
        }
        Ok(())
    }

    /// Whole segments only: `log.py` is not in `catalog.py`, nor line 4 in line 42.
    fn holds_path(&self, path: &str) -> bool {
        static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{\w*\}"));
        let plain = |text: &str| VARIABLE.replace_all(text, "{}").replace('\\', "/");
        let (known, path) = (plain(&self.text), plain(path));
        let continues = |character: char| character.is_alphanumeric() || "_-".contains(character);
        known.match_indices(&path).any(|(at, _)| {
            let starts_well = path.starts_with('/') || !known[..at].ends_with(continues);
            starts_well && !known[at + path.len()..].starts_with(continues)
        })
    }

    pub(super) fn check_names(&self, text: &str) -> Result<(), String> {
        static NAME: LazyLock<[Regex; 4]> = LazyLock::new(|| {
            [
                // "billing-service", "BillingService"
                pattern(&format!(
                    r"\b([\w-]+[-_](?:{APPLICATION_NOUNS}|api|ui)|[A-Z]\w+(?:App|Service|Portal))\b"
                )),
                // "the billing service", "Billing API"
                pattern(&format!(
                    r"(?:\b(?i:the|an?|and|your) ([\w-]+)|\b(\p{{Lu}}[\w-]*)) (?:(?i:{APPLICATION_NOUNS})|API)\b"
                )),
                // A capital within a sentence.
                pattern(r"[\w,] \(?(\p{Lu}\p{Ll}+)\b"),
                // "Billing also reads it"
                pattern(
                    r"\b(\p{Lu}[\w-]*) (?:also |still )?(?:reads|uses|calls|consumes|depends|relies|needs|and \p{Lu})",
                ),
            ]
        });
        let in_reply = spaced_words(text);
        let is_stray = |name: &&String| {
            in_reply.contains(&spaced_words(name)) && !self.holds(name) && !is_ordinary(name)
        };
        if let Some(name) = self.dossier.known_names.iter().find(is_stray) {
            return Err(self.missing(name));
        }
        for regex in NAME.iter() {
            let mut from = 0;
            while let Some(found) = regex.captures_at(text, from) {
                let name = found.iter().flatten().last().unwrap_or(found.get_match());
                if !is_ordinary(name.as_str()) && !self.holds(name.as_str()) {
                    return Err(self.missing(name.as_str()));
                }
                // Matches may overlap: the end of one name is the start of the next one's context.
                from = text.floor_char_boundary(name.end() - 1).max(text.ceil_char_boundary(from + 1));
            }
        }
        Ok(())
    }

    /// A count of the cited pieces is allowed, since the evidence shows it.
    pub(super) fn check_numbers(&self, text: &str) -> Result<(), String> {
        let numbers = |text: &str| -> Vec<u64> {
            text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
        };
        let known = numbers(&self.text);
        let stray = numbers(text)
            .into_iter()
            .find(|number| !known.contains(number) && *number > self.dossier.sent as u64);
        stray.map_or(Ok(()), |number| Err(self.missing(&number.to_string())))
    }
}

fn is_ordinary(word: &str) -> bool {
    let word = word.to_lowercase();
    ORDINARY.split_whitespace().any(|ordinary| ordinary == word)
        || dates::month_named(&word).is_some()
        || dates::weekday_named(&word).is_some()
}
