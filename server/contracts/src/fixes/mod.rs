//! Quick fixes. Each is worked out as a whole new text, then cut down to the lines that differ.

mod annotate;
pub(crate) mod respell;
mod restore;
mod serializer;

use api_model::{
    compare::ChangeKind,
    surface::{Field, Shape},
};
use api_source::lower::summarize;
use precedent_base::{Edit, Fix, Location, RelPath, Span};
use precedent_syntax::{Document, Language};
use similar::{Algorithm, DiffTag};

pub(crate) use self::serializer::Provider;
use crate::{impact::Impact, report::lines_of, revisions::Served};

/// `place` is where the finding stands in `document`.
pub(crate) fn for_impact(
    provider: &Provider<'_>,
    impact: &Impact,
    before: &Served,
    old_text: Option<&str>,
    place: &Location,
    document: &Document,
) -> Vec<Fix> {
    let fields = before
        .surface
        .shapes
        .iter()
        .filter_map(|shape| if let Shape::Object(object) = shape { Some(&object.fields) } else { None });
    let declared: Vec<&Field> = fields.flatten().filter(|field| field.owner == impact.change.owner).collect();
    let Some(field) = declared.iter().find(|field| field.name == impact.change.name) else {
        return Vec::new();
    };
    let (path, text, name) = (&place.path, lines_of(document.text()).join("\n"), field.name);
    let mut fixed = Vec::new();
    match (&impact.change.kind, before.locations.get(field.place as usize).zip(old_text)) {
        (ChangeKind::Renamed { to }, _) => {
            fixed.push((
                format!("Keep {name} as the name on the wire"),
                provider.with_wire_name(place, &text, [to, &name]),
            ));
        }
        (ChangeKind::Removed, Some((old, old_text))) if old.path == *path => {
            let siblings: Vec<&str> = declared
                .iter()
                .map(|other| other.code_name.as_str())
                .filter(|other| field.code_name != *other)
                .collect();
            let restored = restore::restored(
                path,
                &lines_of(old_text).join("\n"),
                &text,
                old.range.start,
                &field.code_name,
                &siblings,
            );
            let deprecated = restored.as_ref().and_then(|restored| {
                annotate::deprecated(path, restored, field, provider.takes_field_options(restored))
            });
            fixed.extend([
                (format!("Restore {name}"), restored),
                (format!("Restore {name} as deprecated"), deprecated),
            ]);
        }
        _ => {}
    }
    let parses = |text: &String| summarize(path, &Document::new(Language::of(path), text)).damage.is_none();
    let does_no_harm = |new_text: &String| parses(new_text) || !parses(&text);
    fixed
        .into_iter()
        .filter_map(|(title, new_text)| Some(as_fix(title, path, document, &new_text.filter(does_no_harm)?)))
        .filter(|fix| !fix.edits.is_empty())
        .collect()
}

/// Replaces a misspelt key, where the code spells it as the wire does.
pub(crate) fn for_misspelling(
    place: &Location,
    wrong: &str,
    right: &str,
    document: &Document,
) -> Option<Fix> {
    let span = document.lines().span(document.text(), place.range);
    let edits = vec![Edit { span, text: right.to_owned() }];
    (&document.text()[span.bytes()] == wrong).then(|| Fix {
        title: format!("Read {right} instead"),
        path: place.path.clone(),
        edits,
    })
}

/// New lines get the document's own ending.
pub(crate) fn as_fix(title: String, path: &RelPath, document: &Document, new_text: &str) -> Fix {
    let text = document.text();
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let (old, new): (Vec<&str>, Vec<&str>) =
        (text.split_inclusive('\n').collect(), new_text.split_inclusive('\n').collect());
    let plain: Vec<String> = old.iter().map(|line| line.replace("\r\n", "\n")).collect();
    let operations = similar::capture_diff_slices(
        Algorithm::Myers,
        &plain.iter().map(String::as_str).collect::<Vec<_>>(),
        &new,
    );
    let start_of = |line: usize| document.lines().line_span(text, line as u32).start;
    let changed = operations
        .iter()
        .map(|operation| operation.as_tag_tuple())
        .filter(|(tag, ..)| *tag != DiffTag::Equal);
    let edits = changed.map(|(_, from, to)| Edit {
        span: Span { start: start_of(from.start), end: start_of(from.end) },
        text: new[to].concat().replace('\n', ending),
    });
    Fix { title, path: path.clone(), edits: edits.collect() }
}
