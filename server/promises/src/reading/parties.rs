//! Who owes and who is owed, and whether anyone takes a report back.

use super::{Reading, Said};
use crate::{
    english::{
        LEXICON, Sentence, base_of_past, report, sentence,
        subject::{self, Actor},
    },
    notes::{Form, Voice},
    people,
    promise::{Attribution, Terms},
};

impl Reading {
    pub(crate) fn person(&self, voice: &Voice) -> (Option<String>, Attribution) {
        match voice {
            Voice::Named(name) => (Some(self.cast.present.resolve(name)), Attribution::Named),
            Voice::Writer | Voice::Oneself => (self.cast.me.clone(), Attribution::Writer),
            Voice::Anonymous(_) => (None, Attribution::Anonymous),
        }
    }

    /// A report has only the recipient that it names, so that it cannot contradict a promise by default.
    pub(crate) fn terms(
        &self,
        said: &Said,
        actor: Option<&Actor>,
        task: &str,
        is_promise: bool,
    ) -> Vec<Terms> {
        let (cast, speaker) = (&self.cast, self.person(&said.voice));
        let named = |name: &String| match people::real(name) {
            Some(name) => (Some(cast.present.resolve(&name)), Attribution::Named),
            None => (None, Attribution::Nobody),
        };
        let owners = match actor {
            Some(Actor::Named(names, _)) => names.iter().map(named).collect(),
            Some(Actor::Other) => vec![(None, Attribution::Anonymous)],
            // In a group's minutes, "Will open an issue" is not the minute-taker's own word.
            Some(Actor::Implied) if said.voice == Voice::Writer && cast.is_group => {
                vec![(None, if is_promise { Attribution::Nobody } else { Attribution::Anonymous })]
            }
            Some(Actor::We) | None if said.voice == Voice::Writer => vec![(None, Attribution::Nobody)],
            None if is_promise || said.form != Form::Prose => vec![(None, Attribution::Nobody)],
            _ => vec![speaker],
        };
        let stated = subject::recipient(&Sentence::new(task, said.on), &cast.known)
            .map(|name| cast.present.resolve(&name));
        let terms = |(owner, attribution): (Option<String>, Attribution)| {
            let is_addressed = task.split(' ').any(|word| word == "you");
            let listener = (is_promise || is_addressed)
                .then(|| self.listener(said, owner.as_deref(), is_addressed))
                .flatten();
            let task = listener.as_ref().map_or(task.to_owned(), |name| with_name(task, &["you"], name));
            Terms { recipient: stated.clone().or(listener), owner, attribution, task }
        };
        owners.into_iter().map(terms).collect()
    }

    /// To whom a promise is made when its task names nobody.
    fn listener(&self, said: &Said, owner: Option<&str>, is_addressed: bool) -> Option<String> {
        let (cast, sentence) = (&self.cast, Sentence::new(&said.text, said.on));
        let is_other = |name: &String| owner.is_none_or(|owner| !cast.known.are_one(owner, name));
        let is_called = |(_, length, how): &(String, usize, subject::Naming)| {
            *how == subject::Naming::Known
                && sentence.words.get(*length).is_some_and(|next| next == ",")
                && sentence.words.iter().any(|word| word == "i")
        };
        let called = subject::name_at(&sentence, 0, &cast.known).filter(is_called).map(|(name, ..)| name);
        let sides = match (&self.occasion.with, &cast.speakers[..]) {
            (Some(with), _) => [with].into_iter().chain(&cast.me).cloned().collect(),
            (None, [_, _])
                if said.form == Form::Prose
                    && owner.is_some_and(|owner| cast.speakers.iter().any(|it| it == owner))
                    && (is_addressed || cast.present.names().len() == 2) =>
            {
                cast.speakers.clone()
            }
            _ => Vec::new(),
        };
        called.into_iter().chain(sides).find(is_other).map(|name| cast.present.resolve(&name))
    }

    /// Whether what follows the sentence at `at` could take back its "done".
    pub(crate) fn is_retracted(&self, at: usize, thing: &str) -> bool {
        let said = &self.sentences[at];
        self.sentences[at + 1..].iter().take(2).filter(|next| next.remark <= said.remark + 1).any(|next| {
            let (words, _) = sentence::words(&next.text);
            let is_new_matter = next.remark != said.remark
                && words.iter().any(|word| word.is_one_of("the a an"))
                && !report::mentions(&words, thing)
                && !words.iter().any(|it| it.is_one_of("wrong attachment file link"));
            let has_befallen_it = next.remark == said.remark
                && words.iter().any(|word| word == "it")
                && words.iter().any(|word| base_of_past(&word.text).is_some_and(|base| base != word.text))
                && !LEXICON.good_news.occurs(&words);
            has_befallen_it || !is_new_matter && report::retracts(&words, thing)
        })
    }
}

pub(super) fn with_name(task: &str, pronouns: &[&str], name: &str) -> String {
    task.split(' ')
        .map(|word| if pronouns.contains(&word) { name } else { word })
        .collect::<Vec<_>>()
        .join(" ")
}
