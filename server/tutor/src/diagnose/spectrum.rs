//! The likeliest lines behind a wrong answer, from what the passing and the failing cases ran.
//!
//! Each line gets Ochiai's score, as in spectrum-based fault localisation. In a short function most lines tie, so the
//! score is weighted by how much there is in a line to get wrong.

use precedent_runner::observed::{Case, Point, Tie};

use super::{
    Cause, Found, Inquiry, Place,
    values::{code, text_of},
};
use crate::{analysis::head_of, node::Node};

const MOST_SUSPECTS: usize = 3;
const MOST_LINES: usize = 300;
/// A wrong branch makes its condition as suspect as its lines, nearly.
const INHERITED: f64 = 0.95;
const TIE_WEIGHT: f64 = 1.5;

/// Such as "line 4, `total += 1`", with the file's name if it is not that of `from`.
pub(super) fn cite(place: &Place, from: &Place) -> String {
    let path = &place.source.path;
    let file = if *path == from.source.path { String::new() } else { format!(" of {}", path.name()) };
    format!("{}{file} ({})", place.line_name(), code(&crate::rules::shortened(place.text(), 60)))
}

fn weight(statement: Node<'_>) -> f64 {
    let is_operation = |node: &Node<'_>| {
        node.kind().ends_with("_operator") || node.is_any(&["call", "subscript", "augmented_assignment"])
    };
    let operations = head_of(statement).filter(is_operation).count().min(4) as f64;
    let decides = statement.head() != statement.span() && !statement.kind().ends_with("definition");
    match statement.kind() {
        "function_definition" | "import_statement" | "import_from_statement" => 0.1,
        _ if decides => 0.7 + 0.1 * operations,
        _ if operations > 0.0 => 0.6 + 0.1 * operations,
        _ => 0.4,
    }
}

impl Inquiry<'_, '_> {
    /// Likeliest first.
    pub(super) fn suspects(&self) -> Vec<Place> {
        let Some(case) = self.trial.case else { return Vec::new() };
        let (passing, failing) = self.cases();
        let ochiai = |line: &Point| {
            let [passes, failures] = [&passing, &failing]
                .map(|cases| cases.iter().filter(|it| it.lines.contains(line)).count() as f64);
            failures / (failing.len() as f64 * (failures + passes)).sqrt()
        };
        let lines = case.lines.iter().take(MOST_LINES);
        let ran =
            Vec::from_iter(lines.filter_map(|line| Some((line, self.atlas.of_point(line)?, ochiai(line)))));
        let mut scored: Vec<(f64, &Place)> = Vec::new();
        for (line, place, own) in &ran {
            let Some(statement) = place.node().filter(|_| !scored.iter().any(|(_, it)| it.is_at(place)))
            else {
                continue;
            };
            let is_controlled = |inner: &Place| {
                inner.source.path == place.source.path
                    && inner.node().and_then(Node::parent).is_some_and(|it| it.statement() == statement)
            };
            let inherited =
                ran.iter().filter(|(_, inner, _)| is_controlled(inner)).map(|(.., score)| score * INHERITED);
            let is_tied = !statement.is_loop() && self.telling_ties().any(|tie| tie.at == **line);
            scored.push((
                inherited.fold(*own, f64::max) * weight(statement) * if is_tied { TIE_WEIGHT } else { 1.0 },
                place,
            ));
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().take(MOST_SUSPECTS).map(|(_, place)| place.clone()).collect()
    }

    pub(super) fn describe_suspects(&self, suspects: &[Place]) -> Vec<String> {
        let Some(first) = suspects.first() else { return Vec::new() };
        let lines = Vec::from_iter(suspects.iter().map(|place| cite(place, first))).join(", then ");
        let basis = if self.cases().0.is_empty() {
            "Of the lines that ran"
        } else {
            "Going by what the passing and failing checks ran"
        };
        let mut sentences = vec![format!("{basis}, look first at {lines}.")];
        let is_first = |tie: &&Tie| self.atlas.of_point(&tie.at).is_some_and(|place| place.is_at(first));
        if let Some(Tie { value, .. }) =
            self.telling_ties().find(is_first).filter(|tie| !tie.value.name.is_empty())
        {
            sentences.push(format!(
                "At one point, both sides of {} were {}.",
                code(&value.name),
                code(&text_of(value))
            ));
        }
        sentences
    }

    /// The comparisons that were tied in every failing case, and in no passing one.
    fn telling_ties(&self) -> impl Iterator<Item = &Tie> {
        let (passing, failing) = self.cases();
        self.trial.case.into_iter().flat_map(|case| &case.ties).filter(move |tie| {
            let has_it = |case: &&Case| case.ties.iter().any(|other| other.at == tie.at);
            failing.iter().all(has_it) && !passing.iter().any(has_it)
        })
    }

    /// A condition that passing cases went through too, and that was tied in just the failing ones.
    pub(super) fn boundary(&self) -> Option<Found> {
        let (passing, _) = self.cases();
        let mut ties =
            self.telling_ties().filter(|tie| passing.iter().any(|case| case.lines.contains(&tie.at)));
        let tie = ties.next().filter(|tie| ties.next().is_none() && !tie.value.name.is_empty())?;
        // An inclusive test is often tied in a case that some other line gets wrong.
        let place =
            self.atlas.of_point(&tie.at).filter(|place| place.node().is_some_and(|it| !it.is_loop()))?;
        let cause = Cause::named(&place, "boundary", "", &[("test", &tie.value.name)])?;
        Some((place, cause)).filter(|_| !tie.value.name.contains('=') || passing.len() > 2)
    }
}
