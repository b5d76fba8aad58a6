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
            (None, _) | (_, None) if self.head == earlier.head => Fit::Shortened,
            _ => Fit::None,
        }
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

fn is_empty_word(word: &Word) -> bool {
    let lists = [&LEXICON.pronouns, &LEXICON.harmless, &LEXICON.finished];
    word.is_mark()
        || word.is_one_of("'s you ready instead asap today soon")
        || word != "update" && word != "one" && lists.iter().any(|list| list.has(&word.text))
}
