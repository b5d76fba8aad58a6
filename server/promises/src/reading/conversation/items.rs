//! Lines that the notes set out as tasks. Their place says so, whatever their grammar.

use super::Conversation;
use crate::{
    Kind,
    english::{LEXICON, Sentence, base_of_past, item::Item, report, subject::Actor, undertaking},
    notes::{Form, Section, Voice},
    reading::Said,
};

impl Conversation<'_> {
    /// A checkbox, an action item, or a line that is marked as done. False if the sentence is none of them.
    pub(super) fn task_line(&mut self, at: usize, sentence: &Sentence<'_>) -> bool {
        let (said, words) = (self.said(at), &sentence.words);
        let remark = &self.remarks[said.remark];
        let stamp = stamp(sentence);
        let mark = match said.form {
            Form::Struck => Some(Kind::Cancelled),
            Form::Ticked => remark.mark.or(Some(Kind::Done)),
            _ => remark.mark.filter(|_| said.is_first).or(stamp.map(|_| Kind::Done)),
        };
        let is_plan = is_plan(sentence);
        if said.form == Form::Prose && mark.is_none() && !is_plan
            || said.form == Form::Listed && !said.is_first
        {
            return false;
        }
        let mut item = Item::read(
            &said.text[..stamp.unwrap_or(said.text.len())],
            said.on,
            &self.reading.cast.known,
            false,
        );
        let has_speaker = matches!(said.voice, Voice::Named(_) | Voice::Oneself);
        let is_spoken = words.first().is_some_and(|word| word.is_one_of("i we")) && !item.starts_with_verb();
        let is_checkbox = matches!(said.form, Form::Unticked | Form::Ticked | Form::Struck);
        let is_task = match said.form {
            Form::Prose => item.starts_with_verb(),
            Form::Listed => !is_spoken && self.is_listed_task(said, sentence, &item, mark),
            _ => is_checkbox || !is_spoken,
        };
        let has_words =
            item.task.split(' ').any(|word| word.contains(char::is_alphanumeric) && !word.contains("://"));
        if !is_task || !has_words {
            return false;
        }
        let is_speakers = said.form == Form::Listed || item.starts_with_verb() || !item.task.contains(" to ");
        let actor = match std::mem::replace(&mut item.actor, Actor::Implied) {
            Actor::Implied if has_speaker && is_speakers || is_spoken => Some(Actor::Speaker),
            Actor::Implied if is_plan => Some(Actor::Implied),
            Actor::Implied => None,
            actor => Some(actor),
        };
        let is_hedged = LEXICON.hedges.occurs(&words[..words.len().min(4)]) && !is_checkbox
            || sentence.is_question() && !item.starts_with_verb();
        let is_agreed = matches!(remark.section, Some(Section::Actions | Section::Carried))
            && (item.may_start_with_verb() || is_for_all(&said.voice));
        let kind = mark.unwrap_or(match said.form {
            Form::Listed | Form::Unticked if actor.is_none() && item.due.is_none() && !is_agreed => {
                Kind::Doubted
            }
            _ if is_hedged => Kind::Doubted,
            _ => Kind::Promised,
        });
        let first = self.claims.len();
        let actor = actor.filter(|it| *it != Actor::We);
        self.claim(at, kind, actor.as_ref(), &item.task, item.due.as_ref().map(|due| (at, due)));
        for claim in &mut self.claims[first..] {
            claim.is_marker = is_checkbox && item.due.is_some();
            claim.is_item = said.form != Form::Prose;
            claim.is_carried = remark.section == Some(Section::Carried);
        }
        self.is_item[said.remark] = actor.is_some() || said.form != Form::Listed || item.starts_with_verb();
        true
    }

    /// Under "Action items" every line is one, unless it is a report, a detail of another or a heading over others.
    fn is_listed_task(&self, said: &Said, sentence: &Sentence<'_>, item: &Item, mark: Option<Kind>) -> bool {
        let (remark, cast) = (&self.remarks[said.remark], &self.reading.cast);
        let parent = self.item_above(said.remark);
        let has_own_voice = parent.is_none_or(|parent| self.remarks[parent].voice != said.voice);
        let is_owned = item.actor != Actor::Implied
            || has_own_voice
                && (matches!(said.voice, Voice::Named(_) | Voice::Oneself) || is_for_all(&said.voice));
        if parent.is_some() {
            return is_owned && item.starts_with_verb() && !sentence.is_question();
        } else if item.starts_with_verb()
            && !report::find(sentence, &cast.known).iter().any(|it| it.actor.is_none() && !is_owned)
        {
            return true;
        }
        let first = item.task.split(' ').next().unwrap_or_default().to_lowercase();
        let is_told = base_of_past(&first).is_some()
            || !is_owned && !report::find(sentence, &cast.known).is_empty()
            || report::find(sentence, &cast.known).iter().any(|it| it.actor.is_some())
            || item.actor == Actor::Implied && !undertaking::find(sentence, &cast.known, false).is_empty();
        let is_heading =
            self.remarks.get(said.remark + 1).is_some_and(|next| next.parent == Some(said.remark));
        let is_plain = remark.is_bullet && !is_heading && !sentence.is_question() && item.task.contains(' ');
        !is_told && !is_empty_list(&said.text) && (is_owned || is_plain || mark.is_some())
    }

    /// The item under which a remark stands, however deep.
    fn item_above(&self, remark: usize) -> Option<usize> {
        let mut above =
            std::iter::successors(self.remarks[remark].parent, |parent| self.remarks[*parent].parent);
        above.find(|parent| self.is_item[*parent])
    }

    /// Whether the user should hear of it if a sentence gives no claim.
    pub(super) fn should_be_a_task(&self, said: &Said) -> bool {
        let remark = &self.remarks[said.remark];
        let is_detail = self.item_above(said.remark).is_some();
        let is_heading =
            self.remarks.get(said.remark + 1).is_some_and(|next| next.parent == Some(said.remark));
        let is_listed = said.form == Form::Listed && said.is_first && !is_detail && !is_heading;
        (is_listed && remark.section != Some(Section::Completed) || said.form == Form::Action)
            && said.text.contains(char::is_alphabetic)
            && !is_empty_list(&said.text)
    }
}

/// "@all: read the draft".
fn is_for_all(voice: &Voice) -> bool {
    matches!(voice, Voice::Anonymous(label) if ["all", "everyone", "everybody", "team"].contains(&&*label.trim_start_matches('@').to_lowercase()))
}

/// "None", "No new action items".
fn is_empty_list(text: &str) -> bool {
    let first = text.split(|it: char| !it.is_alphanumeric() && it != '/').find(|it| !it.is_empty());
    first.is_some_and(|word| ["none", "no", "nothing", "n/a", "tbd"].contains(&&*word.to_lowercase()))
}

/// Where a closing "(done)" starts.
fn stamp(sentence: &Sentence<'_>) -> Option<usize> {
    let words = &sentence.words;
    let last =
        words.iter().rposition(|word| !word.is_mark()).filter(|&last| last > 2 && !sentence.is_question())?;
    let is_stamp = LEXICON.finished.has(&words[last].text) && words[last - 1].is_one_of("( [ - :");
    is_stamp.then(|| words[last - 1].span.start)
}

/// A stand-up's "Today: write the script".
fn is_plan(sentence: &Sentence<'_>) -> bool {
    let words = &sentence.words;
    let is_ahead =
        |at: usize| sentence.date_at(at).is_some_and(|it| it.date >= sentence.said_on && !it.is_absolute);
    let colon =
        words.iter().position(|word| word == ":").filter(|&colon| colon > 0 && (0..colon).all(is_ahead));
    colon.is_some_and(|colon| !undertaking::is_idle(&words[colon + 1..])) && !LEXICON.hedges.occurs(words)
}
