//! What the user says of a promise, which wins over anything that is read.

use precedent_base::Date;

use super::{Error, Ledger};
use crate::{Due, Event, Kind, Origin, Source, State, people, promise::Terms};

#[derive(Clone, Debug)]
pub enum Correction {
    Done,
    Cancel,
    Reopen,
    /// Unlike `Reopen`, it leaves later evidence free to close the promise.
    Confirm,
    Edit {
        owner: Option<String>,
        due: Option<Due>,
    },
}

impl Ledger {
    /// Gives the promises' whole ids. If any id is wrong, nothing changes.
    pub fn correct(
        &mut self,
        ids: &[String],
        correction: &Correction,
        today: Date,
    ) -> Result<Vec<String>, Error> {
        let ids = ids.iter().map(|id| Ok(self.find(id)?.id.clone())).collect::<Result<Vec<_>, Error>>()?;
        let (terms, due) = match correction {
            Correction::Edit { owner, due } => {
                (owner.as_deref().map(|name| self.owned_by(name)).transpose()?, due.clone())
            }
            _ => (None, None),
        };
        for index in 0..self.promises.len() {
            let promise = &self.promises[index];
            let is_settled = |state| promise.state == state && promise.dispute().is_none();
            let kind = match correction {
                _ if !ids.contains(&promise.id) => continue,
                Correction::Done if is_settled(State::Done) && promise.is_corrected() => continue,
                Correction::Cancel if is_settled(State::Cancelled) && promise.is_corrected() => continue,
                Correction::Confirm if is_settled(State::Open) => continue,
                Correction::Reopen if is_settled(State::Open) && promise.is_corrected() => continue,
                Correction::Done => Kind::Done,
                Correction::Cancel => Kind::Cancelled,
                Correction::Confirm if !promise.state.is_closed() && !promise.is_corrected() => {
                    Kind::Confirmed
                }
                Correction::Reopen | Correction::Confirm => Kind::NotDone,
                Correction::Edit { .. } => Kind::Edited,
            };
            // Notes can be dated ahead of today, and the correction must still follow them.
            let on = promise.events.last().map_or(today, |last| last.on.max(today));
            let event =
                Event::new(on, kind, Origin::User, String::new(), Source::Elsewhere("you".to_owned()));
            self.add(index, Event { terms: terms.clone(), due: due.clone(), ..event });
        }
        Ok(ids)
    }

    fn owned_by(&self, name: &str) -> Result<Terms, Error> {
        let owner = if people::is_oneself(name) { self.me.clone() } else { people::real(name) };
        Ok(Terms { owner: Some(owner.ok_or_else(|| Error::NotAName(name.to_owned()))?), ..Terms::default() })
    }
}
