//! What a run says before it starts drafting: what is relevant, and which documents are missing.

use std::{collections::BTreeMap, fmt};

use precedent_base::words::{count, short_list};
use serde::Serialize;

use crate::{Answer, Form, Knowledge};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    pub questions: usize,
    /// Questions that the form already answers, or calculates.
    pub passed_over: usize,
    /// The sheets that were taken for instructions, and not asked.
    pub instructions: Vec<String>,
    pub is_memory_empty: bool,
    /// The sources that bear on the form, the most used first.
    pub relevant: Vec<String>,
    pub missing: Vec<String>,
    pub expiring: Vec<String>,
}

impl Summary {
    pub fn of(form: &Form, answers: &[Answer], knowledge: &Knowledge) -> Self {
        let mut uses = BTreeMap::new();
        let cited = answers.iter().flat_map(|answer| &answer.evidence).filter(|evidence| evidence.cited);
        for at in cited.filter_map(|evidence| knowledge.find(&evidence.id)) {
            let file = Some(knowledge.entries[at].file()).filter(|file| !file.is_empty());
            *uses.entry(file.unwrap_or("approved answers")).or_insert(0) += 1;
        }
        let mut relevant = Vec::from_iter(uses);
        relevant.sort_by_key(|(_, uses)| std::cmp::Reverse(*uses));
        let distinct = |of: fn(&Answer) -> &Vec<String>| {
            let mut seen = std::collections::BTreeSet::new();
            answers.iter().flat_map(of).filter(|it| seen.insert(*it)).cloned().collect()
        };
        Self {
            questions: answers.len(),
            passed_over: form.answered + form.calculated,
            instructions: form.instructions.clone(),
            is_memory_empty: knowledge.is_empty(),
            relevant: relevant.into_iter().map(|(file, _)| file.to_owned()).collect(),
            missing: distinct(|answer| &answer.missing),
            expiring: distinct(|answer| &answer.expiring),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", count(self.questions, "question"))?;
        if self.passed_over > 0 {
            write!(f, ", and {} that the form already answers or calculates", self.passed_over)?;
        }
        writeln!(f, ".")?;
        for sheet in &self.instructions {
            writeln!(
                f,
                "The sheet \"{sheet}\" was taken for instructions. If it has questions, name it with `--sheet`."
            )?;
        }
        if self.is_memory_empty {
            let command = "precedent answers learn FILE-OR-FOLDER";
            writeln!(
                f,
                "Nothing is remembered here yet, so nothing can be filled. To begin, run `{command}` on your company's profile, policies, certificates and earlier forms."
            )?;
        }
        for (label, items, most) in
            [("Relevant", &self.relevant, 6), ("Missing documents", &self.missing, 12)]
        {
            if !items.is_empty() {
                writeln!(f, "{label}: {}.", short_list(items, most))?;
            }
        }
        self.expiring.iter().try_for_each(|sentence| writeln!(f, "{sentence}."))
    }
}
