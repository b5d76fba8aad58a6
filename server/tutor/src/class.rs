//! The counts that a student can hand in, and an instructor's totals of them.

mod page;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use precedent_base::{
    Date,
    text::{printable_line, truncated},
    words::count,
};
use serde::{Deserialize, Serialize};

use crate::{Attempt, History, Progress, State};

const EXPORT_FORMAT: u32 = 1;
const LONGEST_NAME: usize = 60;

/// Counts by kind, exercise and week: no code, values, folders or days.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Export {
    format: u32,
    mistakes: Vec<Counts>,
    unexplained: u32,
    /// Missing from the exports of release 0.1.
    #[serde(default)]
    failures: Vec<Tally>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Counts {
    language: String,
    kind: String,
    state: State,
    failures: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Tally {
    /// The course's name for it, else the file's.
    exercise: String,
    /// Its Monday.
    week: Date,
    kind: Option<String>,
    count: u32,
}

impl Export {
    pub fn of(history: &History, today: Date) -> Self {
        let progress = Progress::of(history, today);
        let mistakes = progress.mistakes.iter().map(|mistake| Counts {
            language: mistake.language.clone(),
            kind: mistake.kind.to_owned(),
            state: mistake.state,
            failures: mistake.failures as u32,
        });
        let mut tallies: BTreeMap<_, u32> = BTreeMap::new();
        for attempt in &history.attempts {
            *tallies
                .entry((exercise_of(attempt), monday_of(attempt.date), attempt.kind.clone()))
                .or_default() += 1;
        }
        let failures =
            tallies.into_iter().map(|((exercise, week, kind), count)| Tally { exercise, week, kind, count });
        Self {
            format: EXPORT_FORMAT,
            mistakes: mistakes.collect(),
            unexplained: progress.unexplained as u32,
            failures: failures.collect(),
        }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let export: Self = serde_json::from_str(text).map_err(|cause| {
            format!("it is not the output of `precedent tutor progress --export`: {cause}")
        })?;
        if export.format > EXPORT_FORMAT {
            return Err("a newer Precedent wrote it. Upgrade to read it".to_owned());
        }
        let is_name = |name: &str| {
            !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        };
        let names = export.mistakes.iter().flat_map(|counts| [&counts.language, &counts.kind]);
        let kinds = export.failures.iter().filter_map(|tally| tally.kind.as_ref());
        if let Some(name) = names.chain(kinds).find(|name| !is_name(name)) {
            return Err(format!("`{name}` is not the name of a language or a kind of mistake"));
        }
        Ok(export)
    }
}

/// A folder's name may be the student's own, so only the file's is given.
fn exercise_of(attempt: &Attempt) -> String {
    match &attempt.path {
        Some(path) if path.as_str() == attempt.exercise => path.name().to_owned(),
        None if attempt.exercise.is_empty() => "pasted traces".to_owned(),
        _ => attempt.exercise.clone(),
    }
}

fn monday_of(date: Date) -> Date {
    (0..date.weekday().to_monday_zero_offset()).fold(date, |day, _| day.yesterday().unwrap_or(day))
}

#[derive(Clone, Debug, Serialize)]
pub struct ClassReport {
    students: usize,
    /// Those that the most students made come first.
    mistakes: Vec<Total>,
    unexplained: u64,
    /// Those on which the most students failed come first.
    exercises: Vec<Group>,
    /// Each is named by its Monday. Oldest first.
    weeks: Vec<Group>,
    /// The students whose exports have no exercises or weeks.
    ungrouped: usize,
}

#[derive(Clone, Debug, Default, Serialize)]
struct Total {
    language: String,
    kind: String,
    students: usize,
    /// The students for whom it is active or relapsed.
    unresolved: usize,
    failures: u64,
}

#[derive(Clone, Debug, Serialize)]
struct Group {
    name: String,
    students: usize,
    failures: u64,
    /// Up to three kinds, those that the most students made first.
    commonest: Vec<String>,
}

impl ClassReport {
    pub fn of(exports: &[Export]) -> Self {
        let mut totals: BTreeMap<_, Total> = BTreeMap::new();
        for Counts { language, kind, state, failures } in exports.iter().flat_map(|export| &export.mistakes) {
            let blank = || Total { language: language.clone(), kind: kind.clone(), ..Total::default() };
            let total = totals.entry((kind, language)).or_insert_with(blank);
            total.students += 1;
            total.unresolved += usize::from(*state != State::Resolved);
            total.failures += u64::from(*failures);
        }
        let mut mistakes: Vec<_> = totals.into_values().collect();
        mistakes.sort_by_key(|total| std::cmp::Reverse((total.students, total.failures)));
        let mut exercises =
            grouped(exports, |tally| truncated(&printable_line(&tally.exercise), LONGEST_NAME));
        exercises.sort_by_key(|group| std::cmp::Reverse((group.students, group.failures)));
        let is_ungrouped =
            |it: &&Export| it.failures.is_empty() && (it.unexplained > 0 || !it.mistakes.is_empty());
        Self {
            students: exports.len(),
            mistakes,
            unexplained: exports.iter().map(|export| u64::from(export.unexplained)).sum(),
            exercises,
            weeks: grouped(exports, |tally| tally.week.to_string()),
            ungrouped: exports.iter().filter(is_ungrouped).count(),
        }
    }

    fn summary(&self) -> String {
        let (students, unexplained) =
            (count(self.students, "student"), count(self.unexplained as usize, "more failure"));
        let mut summary = format!("{students}. {unexplained} had no known cause.");
        if self.ungrouped > 0 {
            summary += &format!(
                " Exercises and weeks leave out {} from an earlier release.",
                count(self.ungrouped, "export")
            );
        }
        summary
    }
}

fn grouped(exports: &[Export], name_of: impl Fn(&Tally) -> String) -> Vec<Group> {
    let mut groups: BTreeMap<String, Vec<(usize, &Tally)>> = BTreeMap::new();
    for (student, export) in exports.iter().enumerate() {
        export
            .failures
            .iter()
            .for_each(|tally| groups.entry(name_of(tally)).or_default().push((student, tally)));
    }
    let group = |(name, tallies): (String, Vec<(usize, &Tally)>)| {
        let mut kinds: BTreeMap<&String, BTreeSet<usize>> = BTreeMap::new();
        for (student, kind) in
            tallies.iter().filter_map(|(student, tally)| Some((*student, tally.kind.as_ref()?)))
        {
            kinds.entry(kind).or_default().insert(student);
        }
        let mut kinds = Vec::from_iter(kinds);
        kinds.sort_by_key(|(_, students)| std::cmp::Reverse(students.len()));
        Group {
            name,
            students: BTreeSet::from_iter(tallies.iter().map(|(student, _)| student)).len(),
            failures: tallies.iter().map(|(_, tally)| u64::from(tally.count)).sum(),
            commonest: kinds.into_iter().take(3).map(|(kind, _)| kind.clone()).collect(),
        }
    };
    groups.into_iter().map(group).collect()
}

impl fmt::Display for ClassReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.mistakes.iter().map(|total| total.kind.len()).max().unwrap_or_default().clamp(7, 60);
        writeln!(f, "{:width$}  Language  Students  Unresolved  Failures", "Mistake")?;
        for Total { language, kind, students, unresolved, failures } in &self.mistakes {
            writeln!(f, "{kind:width$}  {language:8}  {students:8}  {unresolved:10}  {failures:8}")?;
        }
        for (heading, groups) in [("Exercise", &self.exercises), ("Week of", &self.weeks)] {
            let Some(width) = groups.iter().map(|group| group.name.chars().count().max(8)).max() else {
                continue;
            };
            writeln!(f, "\n{heading:width$}  Students  Failures  Commonest")?;
            for Group { name, students, failures, commonest } in groups {
                writeln!(f, "{name:width$}  {students:8}  {failures:8}  {}", commonest.join(", "))?;
            }
        }
        writeln!(f, "\n{}", self.summary())
    }
}
