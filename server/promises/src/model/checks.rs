//! Checking each item of a model's reply against the notes, and making a claim of it.

use precedent_base::{
    dates::{self, Role},
    words::stem,
};
use precedent_memory::scrub;

use super::{Found, Fulfilled, Questions};
use crate::{
    Claim, Event, Kind, Origin,
    english::{
        LEXICON, Sentence, base_of_past,
        gist::{Fit, Gist},
        sentence,
        subject::{Actor, Naming},
        undertaking,
    },
    people,
    reading::due_of,
};

const SHORTEST_QUOTE: usize = 6;

/// Letters and digits alone, since a model straightens quotes and drops commas.
fn letters(text: &str) -> String {
    text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

impl Questions {
    /// The number of the sentence that holds the quote. Of a longer quote, its last sentence counts.
    pub(super) fn locate(&self, quote: &str) -> Option<usize> {
        let quoted = letters(quote);
        let text = |at: usize| letters(&scrub(&self.reading.sentences[at].text));
        let holds = |&at: &usize| text(at).contains(&quoted);
        let with_label = |&at: &usize| {
            let speaker = self.reading.person(&self.reading.sentences[at].voice).0.unwrap_or_default();
            let earlier = at.checked_sub(1).map(text).unwrap_or_default();
            quoted.ends_with(&text(at))
                && [letters(&speaker), earlier]
                    .iter()
                    .any(|it| format!("{it}{}", text(at)).ends_with(&quoted))
        };
        self.chunk
            .clone()
            .find(holds)
            .or_else(|| self.chunk.clone().find(with_label))
            .filter(|_| quoted.len() >= SHORTEST_QUOTE)
    }

    pub(super) fn promise(&self, found: &Found) -> Option<Claim> {
        let (at, reading) = (self.locate(&found.quote)?, &self.reading);
        let (said, task) = (&reading.sentences[at], sentence::tidy(&found.task));
        let nearby = &reading.sentences[at.saturating_sub(2)..=at];
        let is_near = |words: &str| nearby.iter().any(|it| letters(&it.text).contains(&letters(words)));
        let (sentence, task_words) = (Sentence::new(&said.text, said.on), sentence::words(&task).0);
        let is_grounded = task_words.iter().any(|word| {
            word.text.len() > 3 && !LEXICON.determiners.has(&word.text) && is_near(&stem(&word.text))
        });
        let is_ruled_out = LEXICON.hedges.occurs(&sentence.words)
            || LEXICON.in_meeting.occurs(&sentence.words)
            || undertaking::is_idle(&task_words)
            || sentence.words.iter().any(|word| word == "try");
        if !is_grounded || is_ruled_out || task.len() > 200 {
            return None;
        }
        let is_own = sentence.words.iter().any(|word| word.is_one_of("i me mine"));
        let is_speaker = |name: &str| {
            reading.person(&said.voice).0.is_some_and(|it| reading.cast.known.are_one(&it, name))
        };
        let named = found
            .owner
            .as_deref()
            .and_then(people::real)
            .filter(|name| is_near(name.split(' ').next().unwrap_or(name)) && !is_speaker(name));
        let actor = match named {
            _ if is_own
                || found.owner.as_deref().is_some_and(|it| is_speaker(it) || people::is_oneself(it)) =>
            {
                Some(Actor::Speaker)
            }
            Some(name) => Some(Actor::Named(vec![name], Naming::Known)),
            None => None,
        };
        let mut terms = reading.terms(said, actor.as_ref(), &task, true).pop()?;
        let recipient = found
            .recipient
            .as_deref()
            .and_then(people::real)
            .filter(|name| is_near(name) || reading.cast.present.knows(&name.to_lowercase()));
        terms.recipient = terms.recipient.or(recipient.map(|name| reading.cast.present.resolve(&name)));
        let is_doubtful = sentence.is_question()
            || [&LEXICON.negations, &LEXICON.conditions, &LEXICON.doubts]
                .iter()
                .any(|list| list.occurs(&sentence.words));
        let mut event = Event {
            origin: Origin::Model,
            ..reading.event(said, if is_doubtful { Kind::Doubted } else { Kind::Promised })
        };
        event.due = found.due.as_deref().filter(|words| is_near(words)).and_then(|words| {
            let phrase = dates::parse(words, said.on)
                .or_else(|| dates::find(words, said.on).into_iter().find(|it| it.role != Role::Mention))?;
            Some(due_of(words, &phrase))
        });
        Some(Claim::new(event, said.span, terms))
    }

    /// The model says which promise a sentence is about. Whether the sentence can close it is for the rules.
    pub(super) fn fulfilment(&self, item: &Fulfilled) -> Option<Claim> {
        let (promise, owner) = self.recall().into_iter().find(|(promise, _)| promise.id == item.id)?;
        let (at, reading) = (self.locate(&item.quote)?, &self.reading);
        let said = &reading.sentences[at];
        let sentence = Sentence::new(&said.text, said.on);
        let words = &sentence.words;
        let is_denied =
            sentence.is_question() || LEXICON.negations.occurs(words) || LEXICON.unreal.occurs(words);
        if is_denied || promise.events.iter().any(|event| event.is_statement() && event.quote == said.quote) {
            return None;
        }
        let (speaker, head) = (reading.person(&said.voice).0, promise.gist.head().unwrap_or_default());
        let is_owner = speaker.zip(owner.as_ref()).is_some_and(|(a, b)| reading.cast.known.are_one(&a, b));
        let verb = words.iter().position(|word| base_of_past(&word.text).is_some());
        let told = verb.filter(|&verb| {
            words[..verb].iter().all(|it| it.is_one_of("i have ,") || LEXICON.harmless.has(&it.text))
                && verb > 0
        });
        let told = told.map(|verb| {
            Gist::of(
                &sentence.wording(verb..words.len(), sentence.dates.first()),
                promise.terms.recipient.as_deref(),
            )
        });
        // Another verb may be a synonym that the rules lack, but another thing is not the thing.
        let is_same_thing =
            told.is_some_and(|told| told.fit(&promise.gist) > Fit::Loose && !told.has_known_verb());
        let is_plain =
            ![&LEXICON.hearsay, &LEXICON.partial, &LEXICON.retractions].iter().any(|list| list.occurs(words))
                && sentence
                    .dates
                    .iter()
                    .all(|it| Some(it.period.1) >= promise.made_on() && it.period.0 <= said.on);
        let sides = reading.occasion.with.as_ref().zip(promise.terms.recipient.as_ref());
        let is_for_them = sides.is_none_or(|(with, recipient)| reading.cast.known.are_one(with, recipient));
        let kind = if is_owner && is_for_them && is_same_thing && is_plain && !reading.is_retracted(at, head)
        {
            Kind::Done
        } else {
            Kind::Hinted
        };
        Some(Claim::new(
            Event { origin: Origin::Model, ..reading.event(said, kind) },
            said.span,
            promise.terms.clone(),
        ))
    }
}
