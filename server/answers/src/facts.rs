//! What is remembered, as it stands in a fact's data.

use precedent_base::{Date, dates::days_between};
use serde::{Deserialize, Serialize};

use crate::english::periods::Period;

/// A document that expires within this many days is flagged.
const EXPIRY_WARNING_DAYS: i64 = 30;

/// Who is speaking, which decides what a "Phone" is the phone of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Voice {
    /// The company, about itself.
    #[default]
    Profile,
    /// A policy, a certificate or a report.
    Document,
    Mail,
}

/// A field, a figure for one year, or a passage.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Statement {
    pub(crate) title: String,
    /// Outermost first.
    pub(crate) headings: Vec<String>,
    /// Empty for a passage.
    pub(crate) label: String,
    pub(crate) period: Option<Period>,
    pub(crate) value: String,
    /// The date that its source gives itself.
    pub(crate) stated: Option<Date>,
    pub(crate) voice: Voice,
}

impl Statement {
    /// Without its headings.
    pub(crate) fn words(&self) -> String {
        match (self.period, &*self.label) {
            (Some(period), label) => format!("{label} {period}: {}", self.value).trim().to_owned(),
            (None, "") => self.value.clone(),
            (None, label) => format!("{label}: {}", self.value),
        }
    }

    pub(crate) fn sentence(&self) -> String {
        match self.headings.last().filter(|heading| **heading != self.label) {
            Some(heading) => format!("{heading} › {}", self.words()),
            None => self.words(),
        }
    }
}

/// A document that the company holds, or knows that it lacks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Paper {
    pub name: String,
    pub is_held: bool,
    pub issued: Option<Date>,
    pub expires: Option<Date>,
    pub file: String,
    pub number: String,
    pub notes: String,
    /// Why it proves nothing by itself, such as an expiry that could not be read.
    pub doubt: String,
    /// Taken from the file itself. An inventory's row outranks it.
    pub is_proposed: bool,
    /// The companies that its text names, or just the one to which it says that it was issued.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub companies: Vec<String>,
    /// A scan or a picture.
    pub is_unread: bool,
}

impl Paper {
    pub fn is_valid(&self, today: Date) -> bool {
        self.is_held && self.expires.is_none_or(|last| today <= last)
    }

    pub fn expires_soon(&self, today: Date) -> bool {
        self.is_valid(today)
            && self.expires.is_some_and(|last| days_between(today, last) <= EXPIRY_WARNING_DAYS)
    }

    pub(crate) fn is_newer_than(&self, months: i64, today: Date) -> bool {
        self.issued.is_some_and(|day| today <= day.saturating_add(jiff::Span::new().months(months)))
    }

    /// Such as "Trade licence expires on 2026-03-31, in 12 days".
    pub fn standing(&self, today: Date) -> String {
        let name = &self.name;
        match self.expires.filter(|_| self.is_held).map(|last| (last, days_between(today, last))) {
            None if self.is_held => format!("{name} is on file"),
            None => format!("{name} is not held"),
            Some((last, ..0)) => format!("{name} expired on {last}"),
            Some((_, 0)) => format!("{name} expires today"),
            Some((last, days)) => {
                format!("{name} expires on {last}, in {}", precedent_base::words::count(days as usize, "day"))
            }
        }
    }

    /// As a client is told of it.
    pub(crate) fn citation(&self) -> String {
        let number = (!self.number.is_empty()).then(|| format!(", number {}", self.number));
        let expiry = self.expires.map(|last| format!(", valid until {last}"));
        format!("{}{}{}", self.name, number.unwrap_or_default(), expiry.unwrap_or_default())
    }

    pub(crate) fn sentence(&self) -> String {
        let state = match (self.is_held, self.is_unread) {
            (false, _) => "Not held",
            (true, true) => "On file, contents unread",
            (true, false) => "On file",
        };
        let file = (!self.file.is_empty()).then(|| format!(" ({})", self.file));
        let notes = (!self.notes.is_empty()).then(|| format!(". {}", self.notes));
        format!("{state}: {}{}{}", self.citation(), file.unwrap_or_default(), notes.unwrap_or_default())
    }
}

/// An answer that was given before: on a form that was sent, or by a reviewer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Earlier {
    pub(crate) question: String,
    pub(crate) context: String,
    pub(crate) answer: String,
    pub(crate) date: Option<Date>,
    pub(crate) client: String,
    pub(crate) approval: Option<Approval>,
    /// The facts that it repeats. It is forgotten with any of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) derived_from: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Approval {
    /// The form's file.
    pub(crate) form: String,
    /// In the reviewer's own words.
    pub(crate) is_edited: bool,
    pub(crate) reason: String,
    pub(crate) evidence: Vec<String>,
    /// A digest of what the memory said of the question then.
    pub(crate) basis: String,
    /// Later approvals have higher ones. Dates cannot order those of one day.
    pub(crate) order: u32,
}

impl Earlier {
    pub(crate) fn sentence(&self) -> String {
        let reason = self.approval.as_ref().map(|it| &it.reason).filter(|reason| !reason.is_empty());
        let reason = reason.map(|reason| format!(" (the reviewer's reason: {reason})")).unwrap_or_default();
        format!("{} → {}{reason}", self.question, self.answer)
    }
}
