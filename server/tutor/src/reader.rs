//! Deciding which of a file's matches this student sees now, and in what words.

use precedent_base::{
    Date, Finding, Location, Position, Range, RelPath, Related, Severity, Span, short_id,
    words::{markdown_code, markdown_text},
};
use precedent_syntax::{Document, Language};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::json;

use crate::{
    Attempt, History, RULE_PREFIX, Rule, Rung,
    analysis::{Analysis, ECHO, Hit, file_hits},
    node::Node,
    rules::shortened,
    syntax::Syntax,
    wording,
};

/// More hints than this in one file teach nothing.
const MOST_HINTS: usize = 50;
const MOST_IN_FUNCTION: usize = 3;

/// A file at one moment, and who is looking at it.
pub struct View<'a> {
    pub path: &'a RelPath,
    pub document: &'a Document,
    /// What the last edit left, unless the file has been saved since.
    pub typing_at: Option<Span>,
    pub history: &'a History,
    pub today: Date,
    pub exercise: &'a str,
    pub highest: Rung,
    /// The kinds that the project's settings mute.
    pub muted: &'a [String],
    /// As [`Attempt::line_in`], for the attempt's file as it is now.
    pub line_now: &'a dyn Fn(&Attempt) -> Option<u32>,
}

/// A finding, with all that its hover, its actions and an explanation need.
#[derive(Clone, Debug)]
pub struct Hint {
    pub finding: Finding,
    pub rule: &'static Rule,
    /// The statement that it marks.
    pub excerpt: String,
    /// What is wrong there, as a sentence.
    pub cause: String,
    /// The three most relevant earlier attempts, best first.
    pub recalled: Vec<Attempt>,
    /// What the student has been told about this mistake, oldest first, ending with this finding's own advice.
    pub hints_given: Vec<String>,
    /// What the run that failed here showed.
    pub observations: Vec<String>,
    rung: Rung,
    /// The advice that asking again would bring.
    pub(crate) next: (Rung, String),
}

/// Follows one file from version to version.
#[derive(Debug, Default)]
pub struct Reader {
    analysis: Analysis,
    /// By kind, function and marked text. A hint on show does not vanish because the student starts work on it.
    shown: FxHashSet<(&'static str, String, String)>,
}

impl Reader {
    pub fn hints(&mut self, view: &View<'_>) -> Vec<Hint> {
        let mut hints: Vec<Hint> = Vec::new();
        let was_shown = std::mem::take(&mut self.shown);
        let mut told: FxHashMap<_, Vec<Span>> = FxHashMap::default();
        let of_units = self.analysis.update(view.document, &view.history.echoes(view.today));
        for hit in file_hits(view.path, view.document).into_iter().chain(of_units) {
            if hints.len() == MOST_HINTS
                || view.history.is_muted(hit.rule)
                || view.muted.iter().any(|kind| kind == hit.rule.kind)
            {
                continue;
            }
            let mistake = view.history.mistake(hit.rule);
            let is_known = hit.variant == ECHO || mistake.has_failed_as(hit.variant);
            if hit.is_personal() && (mistake.is_faded(view.today) || !is_known) {
                continue;
            }
            let statement = &view.document.text()[hit.statement.bytes()];
            let id = subject_id(hit.rule.kind, view.path, statement);
            let is_unfinished = hit
                .hold
                .zip(view.typing_at)
                .is_some_and(|(hold, typed)| is_within(view.document, hold, typed));
            let mark =
                (hit.rule.kind, hit.function.clone(), view.document.text()[hit.span.bytes()].to_owned());
            if view.history.is_dismissed(&id) || (is_unfinished && !was_shown.contains(&mark)) {
                continue;
            }
            // A rule speaks once about a statement, and little about a function: less still if it may be wrong.
            let earlier = told.entry((hit.rule.kind, hit.function.clone())).or_default();
            let most = if hit.is_personal() && !hit.function.is_empty() { 1 } else { MOST_IN_FUNCTION };
            if earlier.len() < most && !earlier.contains(&hit.statement) {
                earlier.push(hit.statement);
                self.shown.insert(mark);
                hints.push(hint(view, &hit, id, statement));
            }
        }
        hints
    }
}

/// Whether an edit is in the code that `hold` covers, or only white space lies between.
fn is_within(document: &Document, hold: Span, typed: Span) -> bool {
    let (text, lines) = (document.text(), document.lines());
    let (start, end) = (lines.position(hold.start), lines.position(hold.end));
    let cursor = lines.position(typed.end.min(text.len() as u32));
    // A new line that is indented under a function's header still belongs to it.
    let is_continued = cursor.line > end.line
        && (end.line > start.line || text[hold.bytes()].ends_with(':'))
        && cursor.column > start.column
        && text.get(hold.end as usize..typed.end as usize).is_some_and(|between| between.trim().is_empty());
    (start.line..=end.line).contains(&cursor.line) || is_continued
}

/// A finding's id, which holds no line number.
pub(crate) fn subject_id(kind: &str, path: &RelPath, statement: &str) -> String {
    short_id(&[&format!("{RULE_PREFIX}{kind}"), path.as_str(), &shortened(statement, 160)], 6)
}

fn hint(view: &View<'_>, hit: &Hit, id: String, statement: &str) -> Hint {
    let (rule, today) = (hit.rule, view.today);
    let mistake = view.history.mistake(rule);
    let is_here = |attempt: &Attempt| attempt.is_local() && attempt.subject == id && attempt.is_unfixed();
    let here = mistake.attempts.iter().rfind(|attempt| is_here(attempt));
    let recalled = if mistake.is_faded(today) { Vec::new() } else { mistake.recall(view.exercise, today) };
    let others: Vec<_> = recalled.iter().copied().filter(|attempt| !is_here(attempt)).collect();
    let cause = match (hit.variant, here, mistake.attempts.iter().rfind(|attempt| attempt.has_shape())) {
        (ECHO, Some(here), _) => here.cause.clone(),
        (ECHO, None, Some(like)) => {
            format!("this is built like {}, which {}", markdown_code(&like.excerpt), like.result())
        }
        _ => rule.cause(hit.variant, &hit.words),
    };
    let is_unfixed_here = |attempt: &Attempt| {
        attempt.is_local()
            && attempt.resolution.is_none()
            && attempt.path.as_ref() == Some(view.path)
            && !hit.function.is_empty()
            && attempt.function == hit.function
    };
    let lead = match (here, others.first()) {
        (Some(here), _) => {
            format!("This {} {}: {cause}.", here.result(), wording::when(here.date, today))
        }
        (None, Some(earlier)) if is_unfixed_here(earlier) => {
            format!("Still the cause of the failure {}: {cause}.", wording::when(earlier.date, today))
        }
        (None, Some(earlier)) => format!("{}: {cause}.", wording::same_slip(earlier, today)),
        (None, None) => wording::sentence(&cause),
    };
    let rung = mistake.rung().unwrap_or_default().min(view.highest);
    // Where a run has failed, its own words have the values in them.
    let advice = |rung| match here.and_then(|here| here.advice(rung)) {
        Some(advice) => advice.to_owned(),
        None => wording::advice(rung, rule, hit.variant, &hit.words, &others, today),
    };
    let next = rung.next(view.highest, !others.is_empty());

    let location = Location { path: view.path.clone(), range: view.document.lines().range(hit.span) };
    let mut finding =
        Finding::new(&rule.name(), "", Severity::Information, location, format!("{lead} {}", advice(rung)));
    finding.related = related(&others, view);
    finding
        .details
        .insert("repeats".to_owned(), json!(if recalled.is_empty() { 0 } else { mistake.attempts.len() }));
    let mut hints_given: Vec<_> = mistake.hints_given().into_iter().map(str::to_owned).collect();
    hints_given
        .extend(Some(advice(rung)).filter(|now| !hints_given.last().is_some_and(|last| last.ends_with(now))));
    Hint {
        rule,
        excerpt: shortened(statement, 160),
        cause: wording::sentence(&cause),
        recalled: recalled.iter().copied().cloned().collect(),
        hints_given,
        observations: here.map(|here| here.observations.clone()).unwrap_or_default(),
        rung,
        next: (next, advice(next)),
        finding: Finding { id, ..finding },
    }
}

/// A line that has changed since it failed is listed once, with what it was.
fn related(attempts: &[&Attempt], view: &View<'_>) -> Vec<Related> {
    let mut related: Vec<Related> = Vec::new();
    for attempt in attempts.iter().filter(|attempt| attempt.is_local()) {
        let (Some(path), Some(then)) = (attempt.path.clone(), attempt.line) else { continue };
        let now = (view.line_now)(attempt);
        let at = Position { line: now.unwrap_or(then.saturating_sub(1)), column: 0 };
        let location = Location { path, range: Range { start: at, end: at } };
        let failure = format!("{} {}", attempt.result(), wording::when(attempt.date, view.today));
        let old = markdown_code(&attempt.excerpt);
        let message = match (now, attempt.resolution.is_some() && !attempt.is_unfixed()) {
            (Some(_), false) => format!("your earlier attempt, which {failure}"),
            (Some(_), true) => format!("your earlier attempt, which {failure}, and which you have fixed"),
            (None, true) => format!("you have fixed this. It was {old}, which {failure}"),
            (None, false) => format!("this has changed. It was {old}, which {failure}"),
        };
        if related.iter().all(|other| other.location != location) {
            related.push(Related { location, message });
        }
    }
    related
}

impl Hint {
    /// Markdown: the earlier attempts, each linked by `link` where it can be, and as much of the rule's page as the
    /// hint has reached. So the hover never answers the question that the hint has just asked.
    pub fn hover(&self, today: Date, link: impl Fn(&Attempt) -> Option<String>) -> String {
        let item = |attempt: &Attempt| {
            let (place, when) = (markdown_text(&wording::place(attempt)), wording::when(attempt.date, today));
            let place = link(attempt).map_or(place.clone(), |target| format!("[{place}]({target})"));
            let fix = attempt.resolution.as_ref().and_then(|resolved| resolved.fix.as_ref());
            let fix = fix
                .filter(|_| self.rung >= Rung::Precedent)
                .map_or(String::new(), |fix| format!(" You fixed it with {}.", markdown_code(fix)));
            let code = if attempt.excerpt.is_empty() {
                "Your code".to_owned()
            } else {
                markdown_code(&attempt.excerpt)
            };
            format!("- {code} {place} {} {when}.{fix}\n", markdown_text(&attempt.result()))
        };
        let earlier: String = self.recalled.iter().map(item).collect();
        let mut blocks = vec![format!("### {}", self.rule.title())];
        if !self.observations.is_empty() {
            blocks.push(format!("When it failed: {}", self.observations.join(" ")));
        }
        if self.rung >= Rung::Concept {
            blocks.push(self.rule.concept());
        }
        if !earlier.is_empty() {
            blocks.push(format!("#### Your earlier attempts\n\n{}", earlier.trim_end()));
        }
        blocks.push(match self.rule.page().split_once("\n## ").filter(|_| self.rung == Rung::Step) {
            Some((_, examples)) => format!("#### {}", examples.replace("\n## ", "\n#### ")),
            None => "Stuck? Choose *Next hint* from the quick fixes.".to_owned(),
        });
        blocks.join("\n\n")
    }
}

/// Where a file's Run lens belongs: at `main`, else at a script's first line. `None` if running it would do nothing.
pub fn entry_point(document: &Document) -> Option<Range> {
    let syntax = Syntax::of(document)?;
    let root = syntax.root();
    let start = match document.language()? {
        Language::Java => {
            let mut members = root.walk(|node| !node.is_function());
            members.find(|node| node.is("method_declaration") && node.field_text("name") == "main")?.start()
        }
        Language::Python => {
            let statements = root.children();
            let runs = |node: &Node<'_>| {
                !node.kind().ends_with("definition") && node.has(&["call", "assert_statement"])
            };
            let guard = statements.iter().find(|node| node.field_text("condition").contains("__main__"));
            guard.map(|guard| guard.start()).or(statements.iter().any(runs).then_some(0))?
        }
        _ => return None,
    };
    Some(document.lines().range(Span { start, end: start }))
}
