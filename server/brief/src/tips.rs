//! In fresher mode, one tip a day on something that the user has not yet tried.

use crate::{
    Calendar, Person, Result, Suggestion, event::DEADLINE, person::has_any, question::EXCHANGE,
    reactions::REACTION, suggest::Situation,
};

impl Person<'_> {
    pub(crate) fn tip(
        &self,
        situation: &Situation<'_>,
        calendars: &[Calendar],
        spare: &[Suggestion],
    ) -> Result<Option<String>> {
        let [reacted, asked, typed] = self
            .memory
            .read(|db| Ok([has_any(db, REACTION)?, has_any(db, EXCHANGE)?, has_any(db, DEADLINE)?]))?;
        let has_calendar = |optional| calendars.iter().any(|calendar| calendar.optional == optional);
        let features = [
            (
                has_calendar(false),
                "`precedent calendar add FILE|URL` brings in your deadlines from Canvas, Moodle, Google or Outlook.",
            ),
            (
                has_calendar(true),
                "`precedent calendar add --optional FILE|URL` turns a campus, club or meetup feed into suggestions.",
            ),
            (
                !situation.stated.interests.is_empty(),
                "`precedent profile interest music chess` tells suggestions what you like.",
            ),
            (
                reacted,
                "`precedent brief done ID` clears a deadline, and `accept` or `dismiss` teaches suggestions what you like.",
            ),
            (asked, "`precedent ask \"what is due this week?\"` answers from your calendars and promises."),
            (
                typed,
                "`precedent calendar deadline \"Essay by Friday 5pm\"` adds a deadline that is in no calendar.",
            ),
        ];
        let mut tips: Vec<_> =
            features.iter().filter(|(tried, _)| !tried).map(|(_, tip)| (*tip).to_owned()).collect();
        let untried = spare.iter().find(|it| situation.is_untried(it));
        tips.extend(
            untried.map(|it| format!("You have not tried {} yet. {} ({})", it.category, it.text, it.id)),
        );
        Ok(self.moment.pick(&tips).cloned())
    }
}
