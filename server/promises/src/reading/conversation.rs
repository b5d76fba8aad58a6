//! Going through the sentences in order, since "I", "you" and "it" take their meaning from what came before.

mod items;

use precedent_base::dates::{self, Phrase};

use super::{Claim, MOST_PROMISES, Reading, Said, parties::with_name};
use crate::{
    Due, Kind, Unreadable,
    english::{
        LEXICON, Sentence,
        report::{self, Report},
        sentence,
        subject::Actor,
        undertaking::{self, Undertaking},
    },
    notes::{Remark, Section},
    promise::Attribution,
};

/// A task in which "it" is spelt out becomes the next topic, and could grow with every sentence.
const LONGEST_TOPIC_BYTES: usize = 400;

pub(super) struct Conversation<'c> {
    reading: &'c Reading,
    remarks: &'c [Remark],
    file: &'c str,
    claims: Vec<Claim>,
    /// The task that was named last, and in which sentence.
    topic: Option<(usize, String)>,
    /// What someone was asked to do, and in which sentence.
    request: Option<(usize, Undertaking)>,
    /// What someone was asked whether they had done.
    question: Option<(usize, String)>,
    /// For each remark, whether it was taken as a task.
    is_item: Vec<bool>,
}

impl<'c> Conversation<'c> {
    /// With the lines of a list of actions that gave none.
    pub(super) fn claims(
        reading: &'c Reading,
        remarks: &'c [Remark],
        file: &'c str,
    ) -> Result<(Vec<Claim>, Vec<u32>), Unreadable> {
        let mut this = Self {
            reading,
            remarks,
            file,
            claims: Vec::new(),
            topic: None,
            request: None,
            question: None,
            is_item: vec![false; remarks.len()],
        };
        let (mut promises, mut passed_over) = (0, Vec::new());
        for (at, said) in reading.sentences.iter().enumerate() {
            let (sentence, first) = (Sentence::new(&said.text, said.on), this.claims.len());
            if !this.task_line(at, &sentence) {
                if remarks[said.remark].section != Some(Section::Criteria) {
                    this.reports(at, &sentence);
                }
                this.promises(at, &sentence);
            }
            if this.claims.len() > first {
                passed_over.pop_if(|(remark, _)| *remark == said.remark);
            } else if this.should_be_a_task(said) {
                passed_over.push((said.remark, said.line));
            }
            promises += this.claims[first..].iter().filter(|claim| claim.event.is_statement()).count();
            if promises > MOST_PROMISES {
                return Err(Unreadable::TooMany(MOST_PROMISES));
            }
        }
        Ok((this.claims, passed_over.into_iter().map(|(_, line)| line).collect()))
    }

    fn said(&self, at: usize) -> &'c Said {
        &self.reading.sentences[at]
    }

    fn promises(&mut self, at: usize, sentence: &Sentence<'_>) {
        let cast = &self.reading.cast;
        let found = undertaking::find(sentence, &cast.known, cast.is_speech);
        if self.accepts(at, sentence, &found) {
            return;
        }
        for Undertaking { actor, task, due, is_sure } in found {
            let task = self.with_topic(at, task);
            let next = self.reading.sentences.get(at + 1).filter(|next| next.remark == self.said(at).remark);
            let afterthought = next.and_then(|next| dates::parse(&next.text, next.on));
            let second_thought = next
                .map(|next| Sentence::new(&next.text, next.on))
                .filter(|next| LEXICON.unsaying.occurs(&next.words[..next.words.len().min(5)]));
            let corrected = second_thought.as_ref().and_then(|next| next.dates.first());
            let is_unsaid = corrected.is_none()
                && second_thought.as_ref().is_some_and(|next| next.words.iter().all(|word| word != "make"));
            if is_unsaid {
                self.topic = Some((at, task));
                continue;
            }
            let due = if corrected.is_some() { None } else { due };
            let afterthought = corrected.cloned().or(afterthought);
            let due = due.as_ref().map(|due| (at, due)).or(afterthought.as_ref().map(|due| (at + 1, due)));
            self.claim(at, if is_sure { Kind::Promised } else { Kind::Doubted }, Some(&actor), &task, due);
        }
        if let Some(request) = undertaking::request(sentence) {
            self.request = Some((at, request));
        }
    }

    /// "Sure, will do", in answer to a request.
    fn accepts(&mut self, at: usize, sentence: &Sentence<'_>, found: &[Undertaking]) -> bool {
        let (said, words) = (self.said(at), &sentence.words);
        let is_answered = |(asked, _): &(usize, Undertaking)| {
            let asked = self.said(*asked);
            asked.remark + 1 == said.remark && asked.voice != said.voice
        };
        let Some((asked, request)) = self.request.as_ref().filter(|request| is_answered(request)) else {
            return false;
        };
        let assent = LEXICON.assent.skip(words);
        let is_over = |from: usize| {
            (from..words.len()).all(|at| {
                words[at].is_mark() || sentence.date_at(at).is_some() || LEXICON.assent.has(&words[at].text)
            })
        };
        let acceptance =
            LEXICON.acceptance.starts(&words[assent..]).filter(|length| is_over(assent + length));
        let takes_it_on =
            found.first().filter(|first| first.actor == Actor::Speaker && is_stand_in(&first.task));
        let is_last = self.reading.sentences.get(at + 1).is_none_or(|next| next.remark != said.remark);
        let is_bare = assent > 0 && is_over(assent) && is_last;
        // "Sure, but not by Friday. Monday works."
        let objects_to_date = assent > 0
            && words.len() > assent + 2
            && words[assent] == *"but"
            && words[assent + 1] == *"not"
            && is_over(assent + 2);
        let offered = (objects_to_date && !is_last)
            .then(|| dates::find(&self.said(at + 1).text, said.on).into_iter().next())
            .flatten();
        let is_refused = LEXICON.refusal.occurs(&words[assent..])
            || acceptance.is_none() && takes_it_on.is_none() && !is_bare;
        if sentence.is_question() || is_refused && offered.is_none() {
            return false;
        }
        let is_sure = takes_it_on
            .map_or(acceptance.is_some() || request.due.is_some(), |it| it.is_sure || request.is_sure);
        let (asked, task, due) = (*asked, request.task.clone(), request.due.clone());
        let own =
            offered.as_ref().map(|offered| (at + 1, offered)).or(sentence.dates.first().map(|own| (at, own)));
        let due = own.or(due.as_ref().map(|due| (asked, due)));
        let asker = self.reading.person(&self.said(asked).voice).0;
        let task = asker.as_ref().map_or(task.clone(), |name| with_name(&task, &["me", "us"], name));
        self.claim(
            at,
            if is_sure { Kind::Promised } else { Kind::Doubted },
            Some(&Actor::Speaker),
            &task,
            due,
        );
        if let Some(claim) = self.claims.last_mut().filter(|claim| claim.terms.recipient.is_none()) {
            claim.terms.recipient = asker;
            claim.event.terms = Some(claim.terms.clone());
        }
        self.request = None;
        true
    }

    fn reports(&mut self, at: usize, sentence: &Sentence<'_>) {
        let said = self.said(at);
        let mut found = report::find(sentence, &self.reading.cast.known);
        let asked = self
            .question
            .take()
            .filter(|(asked, _)| asked + 1 == at && self.said(*asked).voice != said.voice);
        if let Some(((_, task), kind)) = asked.zip(report::answer(sentence)) {
            found = vec![Report { kind, actor: Some(Actor::Speaker), task, due: None, done_by: said.on }];
        }
        for Report { kind, actor, task, due, done_by } in found {
            let (task, first) = (self.with_topic(at, task), self.claims.len());
            self.claim(at, kind, actor.as_ref(), &task, due.as_ref().map(|due| (at, due)));
            for claim in &mut self.claims[first..] {
                claim.done_by = done_by;
                if kind == Kind::Done && self.reading.is_retracted(at, claim.gist.head().unwrap_or_default())
                {
                    claim.event.kind = Kind::Hinted;
                }
            }
        }
        if let Some(task) = report::asked_about(sentence) {
            (self.topic, self.question) = (Some((at, task.clone())), Some((at, task)));
        }
    }

    /// "Send it" as "send the deck", if that was named in this sentence or the last.
    fn with_topic(&self, at: usize, task: String) -> String {
        let is_at_hand =
            |(named, topic): &&(usize, String)| at <= named + 1 && topic.len() <= LONGEST_TOPIC_BYTES;
        let Some((_, topic)) = self.topic.as_ref().filter(is_at_hand) else { return task };
        let mut words = task.splitn(3, ' ');
        let (verb, object, rest) =
            (words.next().unwrap_or_default(), words.next(), words.next().unwrap_or_default());
        let (earlier_verb, thing) = topic.split_once(' ').unwrap_or_default();
        match object {
            _ if is_stand_in(&task) && earlier_verb != "do" => topic.clone(),
            Some("it" | "them") if !thing.is_empty() => {
                let thing =
                    if rest.starts_with("to ") { thing.split(" to ").next().unwrap_or(thing) } else { thing };
                sentence::tidy(&format!("{verb} {thing} {rest}"))
            }
            _ => task,
        }
    }

    /// One claim for each owner. `due` comes with the number of the sentence that it stands in.
    fn claim(
        &mut self,
        at: usize,
        kind: Kind,
        actor: Option<&Actor>,
        task: &str,
        due: Option<(usize, &Phrase)>,
    ) {
        let (said, reading) = (self.said(at), self.reading);
        let mut event = reading.event(said, kind);
        event.due = due.map(|(at, phrase)| due_of(&self.said(at).text, phrase));
        let relative_date = due
            .filter(|(_, phrase)| !phrase.is_absolute || phrase.alternative.is_some())
            .map(|(at, phrase)| {
                let holder = self.said(at);
                self.remarks[holder.remark]
                    .passage
                    .span(holder.start + phrase.span.start..holder.start + phrase.span.end, self.file)
            });
        for terms in reading.terms(said, actor, task, event.is_statement()) {
            let is_owner_assumed = terms.attribution == Attribution::Writer && reading.occasion.me.is_none();
            self.claims.push(Claim {
                relative_date,
                is_owner_assumed,
                ..Claim::new(event.clone(), said.span, terms)
            });
        }
        if self.claims.last().is_some_and(|claim| !claim.gist.is_vague()) {
            self.topic = Some((at, task.to_owned()));
        }
    }
}

pub(crate) fn due_of(text: &str, phrase: &Phrase) -> Due {
    Due {
        date: phrase.date,
        alternative: phrase.alternative,
        words: super::quote_of(text.get(phrase.span.clone()).unwrap_or_default()),
    }
}

/// "Do that", "take care of it".
fn is_stand_in(task: &str) -> bool {
    let (words, _) = sentence::words(task);
    let rest = LEXICON.stand_ins.starts(&words).map(|length| &words[length..]);
    rest.is_some_and(|rest| {
        rest.iter().all(|word| LEXICON.pronouns.has(&word.text) || word.is_one_of("on up so"))
    })
}
