//! `api waive`: the waivers that would silence a finding.

use precedent_base::Date;

use super::lookup::not_found;
use crate::{Contracts, Error, Waiver, apps::squashed};

impl Contracts {
    /// One for each of the finding's consumers, or only for those that are named.
    pub fn waivers_for(
        &mut self,
        id: &str,
        consumers: &[String],
        reason: &str,
        expires: Option<Date>,
    ) -> Result<Vec<Waiver>, Error> {
        let (today, reason) = (self.today, reason.trim());
        if reason.is_empty() {
            return Err(Error::BadInput("a waiver needs a reason, for whoever reads it later".to_owned()));
        }
        if let Some(past) = expires.filter(|&last| last < today) {
            return Err(Error::BadInput(format!("{past} has passed, so this waiver would never apply")));
        }
        let Some(all) = self.report().waivers.get(id.trim()) else {
            let message = format!("No break has the id \"{id}\". `precedent check` shows each finding's id.");
            return Err(not_found(message, Vec::new(), self.report().waivers.keys().cloned().collect()));
        };
        let is_for =
            |waiver: &Waiver, name: &String| waiver.consumer.as_deref().map(squashed) == Some(squashed(name));
        if let Some(unknown) = consumers.iter().find(|name| !all.iter().any(|waiver| is_for(waiver, name))) {
            let known = all.iter().filter_map(|waiver| waiver.consumer.clone()).collect();
            return Err(not_found(
                format!("That finding has no consumer called \"{unknown}\"."),
                Vec::new(),
                known,
            ));
        }
        let wanted = all
            .iter()
            .filter(|waiver| consumers.is_empty() || consumers.iter().any(|name| is_for(waiver, name)));
        Ok(wanted.map(|waiver| Waiver { reason: reason.to_owned(), expires, ..waiver.clone() }).collect())
    }
}
