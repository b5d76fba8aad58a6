//! Finds the place in today's text where something that is gone used to stand.

use precedent_base::{LineIndex, Location, Position, Range, TextChange};
use similar::{Algorithm, DiffTag};

use crate::{impact::Impact, revisions::Served, texts::Texts, world::World};

pub(crate) struct Anchor {
    pub(crate) location: Location,
    /// The line that stood there, if it is gone as a whole.
    pub(crate) deleted: Option<String>,
}

pub(crate) fn place_of(
    impact: &Impact,
    before: Option<&Served>,
    world: &World,
    texts: &mut Texts<'_>,
) -> Anchor {
    let (change, at) = (&impact.change, |location| Anchor { location, deleted: None });
    let consumer =
        || impact.dependencies.iter().flat_map(|dependency| dependency.locations()).next().cloned();
    if !world.apps[impact.provider].is_own() {
        return at(consumer().unwrap_or_default());
    }
    let new =
        impact.edited.clone().or(change.new_place.map(|place| world.declared_at(impact.provider, place)));
    if !change.kind.is_removal() && impact.origin.is_none() {
        return at(new.unwrap_or_default());
    }
    let in_surface = before.zip(change.old_place).and_then(|(before, place)| {
        let old = before.locations.get(place as usize)?;
        Some((old, before.blobs.get(&old.path)))
    });
    let old = in_surface.or(impact.origin.as_ref().map(|(old, blob)| (old, blob.as_ref())));
    let traced = old.and_then(|(old, blob)| {
        let (range, fate) =
            follow(&texts.with_content(blob?, &old.path)?, &texts.current(&old.path)?, old.range)?;
        let location = Location { path: old.path.clone(), range };
        match fate {
            Fate::Untouched if change.is_other_class => None,
            Fate::Deleted(line) => {
                Some(Anchor { location, deleted: Some(precedent_memory::scrub(&line).into_owned()) })
            }
            _ => Some(at(location)),
        }
    });
    let beside_old =
        || old.filter(|(old, _)| world.snapshot.files.contains_key(&old.path)).map(|(old, _)| old.clone());
    // Where the whole file is gone, the consumer's line is the place to look.
    let consumer = || consumer().filter(|at| !at.path.is_outside());
    let any_source = || Location { path: world.apps[impact.provider].main_file(), range: Range::default() };
    traced.unwrap_or_else(|| at(new.or_else(beside_old).or_else(consumer).unwrap_or_else(any_source)))
}

enum Fate {
    Untouched,
    Edited,
    Deleted(String),
}

/// Where a range's line went, and what became of it.
fn follow(old_text: &str, new_text: &str, old: Range) -> Option<(Range, Fate)> {
    let [old_lines, new_lines] = [old_text, new_text].map(lines_of);
    let line = old.start.line as usize;
    let operations = similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines);
    let (tag, from, to) = operations
        .iter()
        .map(|operation| operation.as_tag_tuple())
        .find(|(_, from, _)| from.contains(&line))?;
    let on = |line: usize, start: usize, end: usize| {
        let at = |column: usize| Position { line: line as u32, column: column as u32 };
        Range { start: at(start), end: at(end) }
    };
    if tag == DiffTag::Equal {
        return Some((
            on(to.start + line - from.start, old.start.column as usize, old.end.column as usize),
            Fate::Untouched,
        ));
    }
    let now = (to.start + (line - from.start).min(to.len().saturating_sub(1))).min(new_lines.len() - 1);
    let (was, text) = (old_lines[line], new_lines[now]);
    let indent = text.len() - text.trim_start().len();
    let difference = TextChange::between(was, text);
    if tag == DiffTag::Replace && difference.old.start as usize > indent {
        let start = text.floor_char_boundary((difference.old.start as usize).min(text.len() - 1));
        return Some((
            on(now, start, text.ceil_char_boundary((difference.new_end as usize).max(start + 1))),
            Fate::Edited,
        ));
    }
    // The line that is there now is innocent, so the mark is the gap before it.
    Some((on(now, 0, 0), Fate::Deleted(was.to_owned())))
}

pub(crate) fn lines_of(text: &str) -> Vec<&str> {
    let index = LineIndex::new(text);
    (0..index.count()).map(|line| index.line(text, line)).collect()
}
