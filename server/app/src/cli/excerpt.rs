//! A finding as a compiler would print it: the message, then the source lines that bear on it.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use precedent_base::{
    Finding, Location, Severity,
    words::{count, terminal_text},
};
use precedent_workspace::Context;

/// More related places than this are counted. The JSON holds them all.
const MOST_RELATED: usize = 8;

pub(super) fn render(context: &Context, finding: &Finding) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Information => Level::INFO,
        Severity::Hint => Level::HELP.with_name("hint"),
    };
    let title = level.primary_title(terminal_text(&finding.message)).id(&finding.rule);
    let own = finding
        .deleted
        .as_ref()
        .map_or_else(|| excerpt(context, &finding.location, None), |line| deleted(&finding.location, line));
    let mut group = Group::with_title(title).elements(own);
    for related in finding.related.iter().take(MOST_RELATED) {
        let label = terminal_text(&related.message);
        // Evidence that has no place of its own, such as traffic, stands at the finding's.
        group = match related.location == finding.location {
            true => group.element(Level::NOTE.message(label)),
            false => group.elements(excerpt(context, &related.location, Some(label))),
        };
    }
    if let Some(rest) = finding.related.len().checked_sub(MOST_RELATED).filter(|&rest| rest > 0) {
        group = group.element(Level::NOTE.message(format!("and {}", count(rest, "more place"))));
    }
    if let Some(help) = &finding.help {
        group = group.element(Level::HELP.message(terminal_text(help)));
    }
    group = group.element(Level::NOTE.with_name("id").message(&finding.id));
    Renderer::styled().render(&[group])
}

/// The line that used to stand at `location`.
fn deleted(location: &Location, line: &str) -> Vec<Element<'static>> {
    let line = terminal_text(line.trim_end());
    let span = line.len() - line.trim_start().len()..line.len();
    let snippet = Snippet::source(line)
        .path(terminal_text(location.path.as_str()))
        .line_start(location.line() as usize);
    vec![snippet.annotation(AnnotationKind::Primary.span(span).label("deleted")).into()]
}

/// The first line of `location`, underlined; or only its name, where the text is gone.
fn excerpt(context: &Context, location: &Location, label: Option<String>) -> Vec<Element<'static>> {
    let (start, end) = (location.range.start, location.range.end);
    let (mut path, mut number) = (terminal_text(location.path.as_str()), location.line() as usize);
    if let Some(cell) = context.cell_at(location) {
        (path, number) = (format!("{path}, cell {}", cell.number), number - cell.first_line as usize);
    }
    let line = context.with_document(&location.path, |document| {
        (start.line < document.lines().count()).then(|| document.line(start.line).to_owned())
    });
    let Some(line) = line.flatten() else {
        let label = label.map(|label| Level::NOTE.message(label).into());
        return [Origin::path(path).line(number).into()].into_iter().chain(label).collect();
    };
    let cleaned_offset =
        |column: u32| terminal_text(&line[..line.floor_char_boundary(column as usize)]).len();
    let span = cleaned_offset(start.column)..cleaned_offset(if end.line == start.line {
        end.column
    } else {
        u32::MAX
    });
    let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
    let snippet = Snippet::source(terminal_text(&line)).path(path).line_start(number);
    vec![snippet.annotation(kind.span(span).label(label)).into()]
}
