//! Finds the place in today's text where something that is gone used to stand.

use precedent_base::{LineIndex, Location, Position, Range, TextChange};
use similar::{Algorithm, DiffTag};

use crate::{impact::Impact, revisions::Served, texts::Texts, world::World};

pub(crate) fn place_of(
    impact: &Impact,
    before: Option<&Served>,
    world: &World,
    texts: &mut Texts<'_>,
) -> Location {
    let change = &impact.change;
    let consumer =
        || impact.dependencies.iter().flat_map(|dependency| dependency.locations()).next().cloned();
    if !world.apps[impact.provider].is_own() {
        return consumer().unwrap_or_default();
    }
    let new = change.new_place.map(|place| world.declared_at(impact.provider, place));
    if !change.kind.is_removal() {
        return new.unwrap_or_default();
    }
    let old = before
        .zip(change.old_place)
        .and_then(|(before, place)| Some((before, before.locations.get(place as usize)?)));
    let traced = old.and_then(|(before, old)| {
        let (range, is_untouched) =
            follow(&texts.earlier(before, &old.path)?, &texts.current(&old.path)?, old.range)?;
        (!is_untouched || !change.is_other_class).then(|| Location { path: old.path.clone(), range })
    });
    let beside_old =
        || old.filter(|(_, old)| world.snapshot.files.contains_key(&old.path)).map(|(_, old)| old.clone());
    // Where the whole file is gone, the consumer's line is the place to look.
    let consumer = || consumer().filter(|at| !at.path.is_outside());
    let any_source = || Location { path: world.apps[impact.provider].main_file(), range: Range::default() };
    traced.or(new).or_else(beside_old).or_else(consumer).unwrap_or_else(any_source)
}

/// Where a range's line went, and whether that line is unchanged.
fn follow(old_text: &str, new_text: &str, old: Range) -> Option<(Range, bool)> {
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
            true,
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
            false,
        ));
    }
    Some((on(now, indent, text.len()), false))
}

pub(crate) fn lines_of(text: &str) -> Vec<&str> {
    let index = LineIndex::new(text);
    (0..index.count()).map(|line| index.line(text, line)).collect()
}
