//! What the user says of themselves: interests, clubs, corrections and the day that they joined.

use std::fmt;

use precedent_base::{
    Date,
    dates::plus_days,
    words::{count, list},
};
use precedent_memory::Facts;
use serde::Serialize;

use crate::{
    Error, Person, Result, Said,
    habits::{Habits, Inference, LONG_EVENTS, MEMORY_DAYS, MORNINGS},
    observations::Observation,
    person::{all_held, typed_text},
    stated::{Stance, Stated, Statement},
    topics::key_of,
};

const INTEREST: &str = "interest";
const CORRECTION: &str = "correction";
const JOINED: (&str, &str) = ("profile", "joined");
const FRESHER_DAYS: i64 = 30;
const MOST_STATEMENTS: usize = 200;

#[derive(Debug, Serialize)]
pub struct Profile {
    pub joined: Date,
    pub fresher: bool,
    /// The last day of fresher mode.
    pub fresher_until: Date,
    pub interests: Vec<String>,
    pub clubs: Vec<String>,
    pub avoid: Vec<String>,
    pub allow: Vec<String>,
    pub inferred: Vec<Inference>,
}

impl Person<'_> {
    pub(crate) fn stated(&self) -> Result<Stated> {
        Ok(self.memory.read(|db| {
            Ok(Stated { interests: all_held(db, INTEREST)?, corrections: all_held(db, CORRECTION)? })
        })?)
    }

    pub fn profile(&self) -> Result<Profile> {
        let stated = self.stated()?;
        let observations = self.observations(self.moment.in_days(-MEMORY_DAYS), &self.reactions()?)?;
        self.profile_of(&stated, &Habits::infer(&observations, &stated))
    }

    pub(crate) fn profile_of(&self, stated: &Stated, habits: &Habits) -> Result<Profile> {
        let joined = self.joined()?.unwrap_or(self.today());
        let fresher_until = plus_days(joined, FRESHER_DAYS - 1);
        let named =
            |stance| stated.all().filter(|it| it.stance == stance).map(|it| it.name.clone()).collect();
        Ok(Profile {
            joined,
            fresher: self.today() <= fresher_until,
            fresher_until,
            interests: named(Stance::Interest),
            clubs: named(Stance::Club),
            avoid: named(Stance::Avoid),
            allow: named(Stance::Allow),
            inferred: habits.0.clone(),
        })
    }

    fn joined(&self) -> Result<Option<Date>> {
        let fact = self.memory.read(|db| db.current_fact(JOINED.0, JOINED.1))?;
        Ok(fact.and_then(|fact| fact.data["joined"].as_str()?.parse().ok()))
    }

    pub fn note_first_use(&self) -> Result<()> {
        if self.joined()?.is_none() {
            self.store_joined(self.today(), "first use")?;
        }
        Ok(())
    }

    pub fn set_joined(&self, joined: Date) -> Result<Said> {
        self.store_joined(joined, "profile")?;
        let last = plus_days(joined, FRESHER_DAYS - 1);
        let verb = if last < self.today() { "ended" } else { "ends" };
        Ok(format!("You joined on {joined}. Fresher mode {verb} on {last}.").into())
    }

    fn store_joined(&self, joined: Date, source: &str) -> Result<()> {
        let (text, data) = (format!("You joined on {joined}"), serde_json::json!({ "joined": joined }));
        Ok(self.memory.write(|db| self.retain(db, JOINED, (&text, source), &data).map(drop))?)
    }

    pub fn state(&self, stance: Stance, names: &[String]) -> Result<Said> {
        let names = subjects(names)?;
        if self.stated()?.all().count() + names.len() > MOST_STATEMENTS {
            return Err(Error::Input(format!(
                "a profile holds at most {MOST_STATEMENTS} interests and corrections"
            )));
        }
        let (kind, sentence) = match stance {
            Stance::Interest => (INTEREST, "You are interested in"),
            Stance::Club => (INTEREST, "You belong to"),
            Stance::Avoid => (CORRECTION, "Suggestions leave out"),
            Stance::Allow => (CORRECTION, "Whatever you pass over, suggestions may include"),
        };
        self.note_first_use()?;
        let stated = self.stated()?;
        self.memory.write(|db| {
            names.iter().try_for_each(|name| {
                let (key, said) = (key_of(name), Statement { name: name.clone(), stance });
                if kind == INTEREST && stated.is(&key, Stance::Avoid) {
                    db.end_fact(CORRECTION, &key, self.today())?;
                }
                self.retain(db, (kind, &key), (&format!("{sentence} {name}"), "profile"), &said).map(drop)
            })
        })?;
        Ok(format!("{sentence} {}.", list(&names)).into())
    }

    /// Takes back what the user stated.
    pub fn unstate(&self, names: &[String]) -> Result<Said> {
        let (names, stated) = (subjects(names)?, self.stated()?);
        if let Some(name) = names.iter().find(|name| stated.all().all(|it| key_of(&it.name) != key_of(name)))
        {
            let advice = "`precedent profile forget` erases what was inferred";
            return Err(Error::Input(format!("you have stated nothing about `{name}`. {advice}")));
        }
        self.memory.write(|db| {
            let mut all =
                names.iter().flat_map(|name| [(INTEREST, key_of(name)), (CORRECTION, key_of(name))]);
            all.try_for_each(|(kind, key)| db.end_fact(kind, &key, self.today()).map(drop))
        })?;
        Ok(format!("Removed {} from your profile.", list(&names)).into())
    }

    /// The facts from which anything about these subjects was inferred or stated, and a sentence on them.
    pub fn facts_about(&self, names: &[String]) -> Result<(Vec<String>, Said)> {
        let (names, stated) = (subjects(names)?, self.stated()?);
        let observations = self.observations(Date::ZERO, &self.reactions()?)?;
        let (mut ids, mut parts) = (Vec::new(), Vec::new());
        for name in &names {
            let key = key_of(name);
            let bears = |it: &&Observation| match &**name {
                MORNINGS => it.offer.is_morning,
                LONG_EVENTS => it.offer.is_long,
                _ => {
                    it.topic_keys.contains(&key)
                        || format!(" {} ", key_of(&it.offer.title)).contains(&format!(" {key} "))
                }
            };
            let (before, seen) = (ids.len(), Vec::from_iter(observations.iter().filter(bears)));
            for Observation { facts: (suggestion, reaction), offer, .. } in &seen {
                // What is still to come must stay accepted or dismissed.
                ids.extend(
                    [suggestion]
                        .into_iter()
                        .chain(reaction.iter().filter(|_| offer.day < self.today()))
                        .cloned(),
                );
            }
            let said = stated.interests.iter().chain(&stated.corrections).filter(|held| held.key == key);
            ids.extend(said.map(|held| held.id.clone()));
            if ids.len() == before {
                return Err(Error::Input(format!(
                    "nothing is known about `{name}`. `precedent profile` shows what is"
                )));
            }
            parts.push(format!("{name} ({})", count(seen.len(), "observation")));
        }
        Ok((ids, format!("Forgot {}.", list(&parts)).into()))
    }
}

/// Splits "music, chess", and spells the two subjects that are no topics in one way.
fn subjects(typed: &[String]) -> Result<Vec<String>> {
    let names = typed.iter().flat_map(|names| names.split(',')).filter(|name| !name.trim().is_empty());
    let subject = |name| {
        let name = typed_text("a name", name, 80)?;
        Ok(match &*key_of(&name) {
            "morn" | "morn event" => MORNINGS.to_owned(),
            "long" | "long event" => LONG_EVENTS.to_owned(),
            _ => name,
        })
    };
    let names: Vec<_> = names.map(subject).collect::<Result<_>>()?;
    if names.is_empty() { Err(Error::Input("give at least one name".to_owned())) } else { Ok(names) }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mode =
            if self.fresher { format!("; fresher mode until {}", self.fresher_until) } else { String::new() };
        writeln!(f, "Joined     {}{mode}", self.joined)?;
        if self.interests.is_empty() {
            writeln!(f, "Interests  none stated. Add some with `precedent profile interest NAME...`")?;
        }
        let stated = [
            ("Interests", &self.interests),
            ("Clubs", &self.clubs),
            ("Never", &self.avoid),
            ("Allowed", &self.allow),
        ];
        for (label, names) in stated.into_iter().filter(|(_, names)| !names.is_empty()) {
            writeln!(f, "{label:11}{}", names.join(", "))?;
        }
        if self.inferred.is_empty() {
            return writeln!(f, "Inferred   nothing: that takes three observations of the same kind");
        }
        for (index, inference) in self.inferred.iter().enumerate() {
            writeln!(f, "{:11}{}", if index == 0 { "Inferred" } else { "" }, inference.text)?;
        }
        writeln!(f, "Correct any of it with `precedent profile allow|avoid|forget NAME`.")
    }
}
