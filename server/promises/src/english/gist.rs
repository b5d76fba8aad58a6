//! A task reduced to what tells it from others, and how well two of them agree.

use precedent_base::words::stem;

use super::{LEXICON, Word, is_verb, sense, sentence};

/// How a word bears on the verb. "Move A to B" and "move B to A" share every word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Part {
    Object,
    About,
    To,
    From,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Gist {
    verb: String,
    /// Of the verb, and of any that "and" joins to it.
    senses: Vec<String>,
    /// "Back" in "send it back".
    particle: Option<String>,
    words: Vec<(Part, String)>,
    /// The thing itself: "deck" in "the pricing deck for Acme".
    head: Option<String>,
    is_plural: bool,
    article: Option<String>,
    /// It names several things, so that one of them is not the whole.
    is_compound: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    None,
    /// It may be about the same thing.
    Loose,
    /// It says less, and nothing else: "the deck" for "the pricing deck".
    Shortened,
    Exact,
}

impl Gist {
    /// `task` begins with its verb. The recipient's name is left out, since it is compared apart.
    pub(crate) fn of(task: &str, recipient: Option<&str>) -> Self {
        let (words, _) = sentence::words(task);
        // "Take a closer look at" is "look at".
        let look =
            words.iter().take(4).position(|word| word == "look").filter(|_| words[0].is_one_of("take have"));
        let Some((verb, rest)) = words[look.unwrap_or(0)..].split_first() else { return Self::default() };
        let names = recipient.map(|name| sentence::words(name).0).unwrap_or_default();
        let is_named = |word: &Word| names.iter().any(|name| name.text == word.text.trim_start_matches('@'));
        let has = |choices| rest.iter().any(|word| word.is_one_of(choices));
        let verb = match verb.text.as_str() {
            "get" | "have" if has("you over out") || rest.iter().any(is_named) => "send",
            "get" | "have" if has("ready done finished") => "finish",
            verb => verb,
        };
        let mut gist = Self { verb: verb.to_owned(), senses: vec![sense(verb)], ..Self::default() };
        let ends = [rest.first(), rest.last()].into_iter().flatten();
        let is_particle =
            |word: &&Word| word.is_one_of("on off back down") && (*word != "off" || verb != "send");
        gist.particle = ends.clone().find(is_particle).map(|word| word.text.clone());
        let (mut part, mut is_head_settled) = (Part::Object, false);
        for (at, word) in rest.iter().enumerate() {
            let (text, next) = (word.text.as_str(), rest.get(at + 1));
            let is_owned = next.is_some_and(|next| next == "'s");
            let is_second_verb = at > 0
                && rest[at - 1].is_one_of("and then")
                && is_verb(text)
                && (at == 1
                    || next
                        .is_none_or(|next| LEXICON.pronouns.has(&next.text) || next.is_one_of("the a an")));
            if is_second_verb {
                gist.senses.push(sense(text));
            } else if word.is_one_of("and or , & plus") {
                gist.is_compound = true;
            } else if LEXICON.prepositions.has(text) && !word.is_code {
                is_head_settled |= gist.head.is_some();
                part = match text {
                    _ if gist.head.is_none() && at == 0 => Part::Object,
                    "to" | "into" | "onto" | "with" => Part::To,
                    "off" | "from" => Part::From,
                    _ => Part::About,
                };
            } else if word.is_one_of("the a an my our this that these those") {
                gist.article.get_or_insert_with(|| word.text.clone());
            } else if word.is_code || !is_empty_word(word) && (is_owned || !is_named(word)) {
                gist.words.push((if is_head_settled { part } else { Part::Object }, stem(text)));
                if !is_head_settled {
                    (gist.head, gist.is_plural) = (Some(stem(text)), text.ends_with('s'));
                }
            }
        }
        gist
    }

    /// As in "send it", which says nothing of what.
    pub(crate) fn is_vague(&self) -> bool {
        self.head.is_none()
    }

    /// As in "update the PR", which a team says of many things.
    pub(crate) fn is_generic(&self) -> bool {
        self.words.len() < 2
    }

    pub(crate) fn head(&self) -> Option<&str> {
        self.head.as_deref()
    }

    pub(crate) fn stems(&self) -> impl Iterator<Item = &String> {
        self.words.iter().map(|(_, word)| word)
    }

    pub(crate) fn shares_verb(&self, other: &Self) -> bool {
        self.senses.iter().any(|sense| other.senses.contains(sense)) && self.particle == other.particle
    }

    /// Whether having done `self` is having done all that `promised` asks, supposing that the things agree.
    pub(crate) fn achieves(&self, promised: &Self) -> bool {
        let is_finished =
            self.is_finishing() && promised.senses.len() == 1 && LEXICON.making.has(&promised.verb);
        is_finished || self.shares_verb(promised) && promised.senses.iter().all(|it| self.senses.contains(it))
    }

    pub(crate) fn has_known_verb(&self) -> bool {
        let base = super::base_of_past(&self.verb).unwrap_or_else(|| self.verb.clone());
        super::subject::is_ordinary(&base)
    }

    /// "Finish" and "do" could stand for any verb.
    pub(crate) fn is_finishing(&self) -> bool {
        self.senses == [sense("finish")] || self.verb == "do"
    }

    /// How well this names the thing that `earlier` does, whatever is to be done with it.
    pub(crate) fn fit(&self, earlier: &Self) -> Fit {
        let (Some(head), Some(earlier_head)) = (&self.head, &earlier.head) else {
            return if self.head == earlier.head { Fit::Exact } else { Fit::None };
        };
        let is_in =
            |gist: &Self, head: &String| gist.words.iter().any(|it| it.0 == Part::Object && it.1 == *head);
        if !is_in(self, earlier_head) && !is_in(earlier, head) {
            return Fit::None;
        }
        let (extra, missing) = (|| self.lacking_in(earlier), || earlier.lacking_in(self));
        let conflicts = |(part, word): &(Part, String)| {
            missing().any(|(other, _)| other == part) || earlier.stems().any(|it| it == word)
        };
        if extra().any(conflicts) {
            return Fit::None;
        }
        let (has_extra, has_missing) = (extra().next().is_some(), missing().next().is_some());
        let is_indefinite = |gist: &Self| gist.article.as_deref().is_some_and(|it| it.starts_with('a'));
        let is_another =
            self.is_plural != earlier.is_plural || is_indefinite(self) && !is_indefinite(earlier);
        let is_essential = |(_, word): &(Part, String)| ["sign", "final", "full"].contains(&word.as_str());
        if has_extra || is_another || head != earlier_head && has_missing {
            Fit::Loose
        } else if !has_missing {
            Fit::Exact
        } else if self.article.as_deref() == Some("the")
            && !earlier.is_compound
            && !missing().any(is_essential)
        {
            Fit::Shortened
        } else {
            Fit::Loose
        }
    }

    /// Whether one says all that the other does, as a task that is promised again does.
    pub(crate) fn restates(&self, earlier: &Self) -> Fit {
        let is_same_work =
            self.shares_verb(earlier) || self.is_finishing() && LEXICON.making.has(&earlier.verb);
        if !is_same_work {
            return Fit::None;
        }
        match (self.lacking_in(earlier).next(), earlier.lacking_in(self).next()) {
            (None, None) => Fit::Exact,
            (None, _) | (_, None) if self.head == earlier.head || self.stems_shared_with(earlier) > 3 => {
                Fit::Shortened
            }
            _ => Fit::None,
        }
    }

    pub(crate) fn stems_shared_with(&self, other: &Self) -> usize {
        self.stems().filter(|word| other.stems().any(|it| it == *word)).count()
    }

    /// Whether two tasks of one person in one meeting are likely the same, each put in other words.
    pub(crate) fn resembles(&self, other: &Self) -> bool {
        let (shared, fewest) = (self.stems_shared_with(other), self.words.len().min(other.words.len()));
        let is_alike = if self.shares_verb(other) {
            shared > 0 && 3 * shared >= 2 * fewest || shared > 2
        } else {
            shared > 1 && 3 * shared >= 2 * fewest
        };
        is_alike && !self.has_other_numbers(other)
    }

    pub(crate) fn has_other_numbers(&self, other: &Self) -> bool {
        let has_own = |own: &Self, other: &Self| {
            own.stems().any(|word| {
                word.contains(|it: char| it.is_ascii_digit()) && other.stems().all(|it| it != word)
            })
        };
        has_own(self, other) && has_own(other, self)
    }

    /// Whether it has the verb and the thing of `earlier`, and all of its other words.
    pub(crate) fn says_all_of(&self, earlier: &Self) -> bool {
        let has_head = earlier.head.as_ref().is_some_and(|head| self.stems().any(|word| word == head));
        self.shares_verb(earlier) && has_head && (earlier.lacking_in(self).next().is_none())
    }

    fn lacking_in(&self, other: &Self) -> impl Iterator<Item = &(Part, String)> {
        self.words
            .iter()
            .filter(|(part, word)| !other.words.iter().any(|it| it.1 == *word && it.0.agrees_with(*part)))
    }
}

impl Part {
    fn agrees_with(self, other: Self) -> bool {
        let is_direction = |part| matches!(part, Self::To | Self::From);
        self == other || !is_direction(self) && !is_direction(other) || [self, other].contains(&Self::About)
    }
}

/// Whether two quotes link to different things, as "[the PR]" of one week and of the next may.
pub(crate) fn name_other_things(one: &str, other: &str) -> bool {
    fn addresses(quote: &str) -> impl Iterator<Item = &str> {
        let rests = quote.split("://").skip(1);
        rests
            .filter_map(|rest| rest.split([' ', ')', '>', ']', '#']).next())
            .map(|it| it.trim_end_matches(['.', ',', '/', '~', '*']))
    }
    addresses(one).next().is_some()
        && addresses(other).next().is_some()
        && !addresses(one).any(|it| addresses(other).any(|same| same == it))
}

/// Whether a list gives an earlier item again, word for word. After a long one, a remark may have been added.
pub(crate) fn repeats(task: &str, earlier: &str) -> bool {
    const LONG_WORDS: usize = 4;
    let plain = |text: &str| {
        Vec::from_iter(
            text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).map(str::to_lowercase),
        )
    };
    let wanted = plain(earlier);
    let mut remarks =
        task.match_indices(['(', '[', ';', ':', ',', '.', '-', '–', '—']).map(|(at, _)| &task[..at]);
    let is_same = |text: &str| {
        let words = plain(text);
        words.len() == wanted.len()
            && words.iter().zip(&wanted).all(|(a, b)| a == b || lacks_a_letter(a, b) || lacks_a_letter(b, a))
    };
    is_same(task)
        || wanted.len() >= LONG_WORDS
            && remarks.any(|before| before.len() + 8 > earlier.len() && is_same(before))
}

/// "Postion" for "position". A plural is another word.
fn lacks_a_letter(typed: &str, word: &str) -> bool {
    let same = typed.bytes().zip(word.bytes()).take_while(|(a, b)| a == b).count();
    let is_long =
        typed.len() > 5 && word.len() == typed.len() + 1 && word.bytes().all(|it| it.is_ascii_alphabetic());
    is_long && (1..typed.len()).contains(&same) && typed.as_bytes()[same..] == word.as_bytes()[same + 1..]
}

fn is_empty_word(word: &Word) -> bool {
    let lists = [&LEXICON.pronouns, &LEXICON.harmless, &LEXICON.finished];
    word.is_mark()
        || word.is_one_of("'s you ready instead asap today soon")
        || word != "update" && word != "one" && lists.iter().any(|list| list.has(&word.text))
}
