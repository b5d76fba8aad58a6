//! Whether what is remembered is about the company as it is now, going by its file, its title and its headings.

use std::collections::HashMap;

use crate::{
    Knowledge,
    ask::GENERIC,
    english::{
        claims::placeholder,
        headings::{self, OTHERS},
        pattern,
        terms::{Terms, Words, telling},
    },
    facts::{Statement, Voice},
    knowledge::{Content, Entry},
    source::spelt_out,
};

/// Labels of facts that every company has, and that are often noted of another.
static IDENTITY: Words = Words::new("legal headquarters staff founded turnover ceo companynumber vat");

impl Knowledge {
    /// Why an entry may not be what a question with these terms is about.
    pub(crate) fn out_of_scope(&self, entry: &Entry, asked: &Terms) -> Option<String> {
        let file = entry.file();
        if let Some(doubt) = self.doubt_about_file(file) {
            return Some(format!("It comes from {file}, and {doubt}."));
        }
        let statement = entry.statement()?;
        if let Some(blank) = placeholder(&statement.value) {
            return Some(format!("It holds the placeholder \"{blank}\"."));
        }
        let is_about_identity =
            IDENTITY.any_of(&entry.head) || !entry.head.is_empty() && GENERIC.all_of(&entry.head);
        let mut said = asked | &entry.head;
        if statement.voice == Voice::Document {
            said.extend(telling(&statement.title));
        }
        let narrows =
            |heading: &&String| narrows(&self.names.removed_from(heading), &said, is_about_identity);
        let name = spelt_out(file);
        let title =
            Some(&statement.title).filter(|title| narrows(title) && !self.is_titled_freely(statement, &name));
        let named = [&statement.title, &name].into_iter().find(|it| is_elsewhere(it, asked));
        let heading = statement.headings.iter().rev().find(narrows).or(named).or(title)?;
        Some(format!("It stands under \"{heading}\", so it may not be about the company as it is now."))
    }

    /// As [`Self::out_of_scope`], for evidence that is read with its heading: only a known sign casts doubt.
    pub(crate) fn doubt_about_passage(&self, entry: &Entry, asked: &Terms) -> Option<String> {
        let is_marked = entry.statement().is_some_and(|it| {
            placeholder(&it.value).is_some()
                || it.headings.iter().chain([&it.title]).any(|heading| is_elsewhere(heading, asked))
        });
        let is_doubted = is_marked || self.doubt_about_file(entry.file()).is_some();
        self.out_of_scope(entry, asked).filter(|_| is_doubted)
    }

    /// A document that a profile lists is the company's only as far as that line is about the company.
    pub(crate) fn doubt_listed_documents(&mut self) {
        let statements = self.entries.iter().filter(|it| it.statement().is_some());
        let lines = HashMap::<_, _>::from_iter(statements.map(|it| (&it.fact.source, it)));
        let doubt_about = |entry: &Entry| {
            let line = lines.get(&entry.fact.source).filter(|_| entry.paper().is_some())?;
            self.out_of_scope(line, &(&entry.head | &telling("inventory held file")))
        };
        let doubts = Vec::from_iter(self.entries.iter().map(doubt_about));
        for (entry, doubt) in self.entries.iter_mut().zip(doubts) {
            if let (Content::Paper(paper, _), Some(doubt)) = (&mut entry.content, doubt) {
                paper.doubt = doubt.replacen("It", "it", 1).trim_end_matches('.').to_owned();
            }
        }
    }

    /// A policy or a profile is the company's own, whatever else its title says.
    fn is_titled_freely(&self, statement: &Statement, file_name: &str) -> bool {
        statement.voice != Voice::Profile
            || !self.names.are_known()
            || self.names.removed_from(&statement.title) != statement.title
            || headings::names_a_profile(&format!("{file_name} {}", statement.title))
            || headings::names_a_form(&statement.title)
    }

    /// The words of a file that may be a draft or another company's prove as little as its name.
    pub(crate) fn doubt_about_file(&self, file: &str) -> Option<String> {
        self.doubted_files.get(file).cloned().or_else(|| doubt_about_name(file))
    }
}

pub(crate) fn doubt_about_name(file: &str) -> Option<String> {
    let folder = file.rsplit(['/', '\\']).nth(1).unwrap_or_default();
    let of_others =
        pattern!(r"(?i)^(?:suppliers|vendors|sub-?processors|third[ _-]part(?:y|ies)|templates|drafts)$");
    if of_others.is_match(folder) {
        return Some(format!("its folder is named \"{folder}\""));
    }
    headings::is_specimen(&spelt_out(file))
        .then(|| "its name says that it is a draft or an example".to_owned())
}

/// Whether a heading says more than `said` does. Of "Clients and projects", one part will do.
fn narrows(heading: &str, said: &Terms, is_about_identity: bool) -> bool {
    let is_said = |part: &str| headings::narrowing(part, is_about_identity).is_subset(said);
    let is_asked = |part: &str| is_said(part) && !telling(part).is_disjoint(said);
    is_elsewhere(heading, said) || !is_said(heading) && !pattern!(r",| and | & ").split(heading).any(is_asked)
}

/// Whether a heading names another party, another time or an example, and the question does not.
pub(crate) fn is_elsewhere(heading: &str, asked: &Terms) -> bool {
    let tests = [headings::names_a_party, headings::is_of_another_time, headings::is_specimen];
    let terms = telling(heading);
    tests.iter().any(|test| test(heading)) && !terms.is_subset(asked)
}

/// Whether a statement's headings name only others, none of whom the question names.
pub(crate) fn is_about_others(entry: &Entry, asked: &Terms) -> bool {
    let Some(statement) = entry.statement() else { return false };
    let mut headings = statement.headings.iter().chain([&statement.title]).map(|heading| telling(heading));
    headings.any(|heading| !heading.is_empty() && OTHERS.all_of(&heading) && heading.is_disjoint(asked))
}
