//! A made-up company, taught from the files in `examples/bids/company`.

mod claims;
mod drafts;
mod forms;
mod learning;
mod pipeline;
mod reviews;

use precedent_base::Date;
use precedent_documents::{Document, Format};
use precedent_memory::Memory;

use crate::{Answer, Changes, Drafting, Knowledge, Question, Source};

struct Company {
    memory: Memory,
    today: Date,
    _folder: tempfile::TempDir,
}

fn document(name: &str, text: &str) -> Document {
    Document::read(Format::of(name.as_ref()).unwrap(), text.as_bytes()).unwrap()
}

fn question(text: &str) -> Question {
    Question { id: "1".to_owned(), text: text.to_owned(), ..Question::default() }
}

impl Company {
    fn unknown() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self {
            memory: Memory::at(folder.path().join("memory.db")),
            today: "2026-03-02".parse().unwrap(),
            _folder: folder,
        }
    }

    fn new() -> Self {
        let company = Self::unknown();
        company.learn("profile.md", include_str!("../../../../examples/bids/company/profile.md"));
        company.learn("documents.csv", include_str!("../../../../examples/bids/company/documents.csv"));
        company.learn("earlier.csv", include_str!("../../../../examples/bids/company/earlier.csv"));
        company
    }

    fn learn(&self, name: &str, text: &str) -> Changes {
        let source = Source::read(name, &document(name, text), None).unwrap();
        crate::learn(&self.memory, &[source], &[], self.today).unwrap()
    }

    fn knowledge(&self) -> Knowledge {
        Knowledge::load(&self.memory, self.today).unwrap()
    }

    fn answer(&self, text: &str) -> Answer {
        self.answer_with(&self.knowledge(), &question(text))
    }

    fn answer_with(&self, knowledge: &Knowledge, question: &Question) -> Answer {
        knowledge.answer(question, "form.csv", &knowledge.recall(&self.memory, question, None).unwrap())
    }

    fn drafting(&self, text: &str) -> Option<Drafting> {
        let (knowledge, question) = (self.knowledge(), question(text));
        knowledge.drafting(&question, &knowledge.recall(&self.memory, &question, None).unwrap())
    }

    /// Each line is `question | status | answer`. The status `open` is either of the two that are not filled,
    /// an answer that starts with `~` need only hold the rest, and none at all is not looked at.
    #[track_caller]
    fn expect(&self, cases: &str) {
        let knowledge = self.knowledge();
        let wrong = cases.lines().filter(|case| !case.trim().is_empty()).filter_map(|case| {
            let parts: Vec<_> = case.split('|').map(str::trim).collect();
            let Answer { status, answer, reason, .. } = self.answer_with(&knowledge, &question(parts[0]));
            let status = format!("{status:?}").to_lowercase();
            let is_said = |wanted: &&str| {
                wanted.strip_prefix('~').map_or(answer == *wanted, |part| answer.contains(part))
            };
            let is_right = (status == parts[1] || (parts[1] == "open" && status != "filled"))
                && parts.get(2).is_none_or(is_said);
            (!is_right).then(|| format!("{}\n    but it is {status} | {answer} ({reason})\n", case.trim()))
        });
        let wrong: String = wrong.collect();
        assert!(wrong.is_empty(), "\n{wrong}");
    }
}
