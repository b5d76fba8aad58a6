//! Two values: their types, their alternatives and whether they may be null.

use super::{Aspect, Change, ChangeKind, Comparer, Found, Pair, Shift, Subject};
use crate::{
    Scalar,
    surface::{Field, Form, Level, Limits, Part, Shape, ShapeId, Surface},
};

/// A list may hold itself with no object between, so the descent needs a bound.
const MAX_LISTS: u8 = 4;

/// Whether a consumer written for `old` can take `new`.
pub fn accepts(old: Form, new: Form) -> bool {
    old == new
        || (old.lists == new.lists
            && old.scalar == Some(Scalar::Number)
            && new.scalar == Some(Scalar::Integer))
}

/// For shapes that were inferred from code, where a union only says that the code has several branches.
pub(super) fn inferred_type_change(before: &Level<'_>, now: &Level<'_>, part: Part) -> Option<ChangeKind> {
    let (sent, taken) = if part.is_input() { (before, now) } else { (now, before) };
    let is_refused = |&form: &Form| !taken.forms.iter().any(|&known| accepts(known, form));
    let is_seen = !before.has_unknown && !now.has_unknown && !taken.forms.is_empty();
    (is_seen && sent.forms.iter().any(is_refused))
        .then(|| ChangeKind::Retyped { from: before.describe(), to: now.describe() })
}

impl Subject {
    pub(super) fn nullability(self, was_nullable: bool, is_nullable: bool) -> Option<Change> {
        match (was_nullable, is_nullable) {
            (false, true) => Some(self.shifted(Aspect::Nullability, "may now be null", Shift::Wider)),
            (true, false) => {
                Some(self.shifted(Aspect::Nullability, "may no longer be null", Shift::Narrower))
            }
            _ => None,
        }
    }
}

/// The members of nested unions, each once.
fn alternatives(surface: &Surface, shapes: &[ShapeId]) -> (Vec<ShapeId>, bool) {
    let (mut pending, mut seen) = (Vec::from_iter(shapes.iter().rev().copied()), Vec::new());
    let (mut members, mut is_nullable) = (Vec::new(), false);
    while let Some(id) = pending.pop() {
        if !seen.contains(&id) {
            seen.push(id);
            match surface.shape(id) {
                Shape::Union(inner) => pending.extend(inner.iter().rev()),
                Shape::Null => is_nullable = true,
                _ => members.push(id),
            }
        }
    }
    (members, is_nullable)
}

/// "a string (date-time)", or the name of a schema that has one.
fn describe(surface: &Surface, id: ShapeId) -> String {
    let limits = surface.limits(id);
    match (surface.shape(id), Level::new(surface, vec![id]).describe()) {
        (Shape::Any, _) => "any value".to_owned(),
        (Shape::Object(_), _) if !limits.name.is_empty() => limits.name.to_string(),
        (Shape::Map(_), _) => "a map".to_owned(),
        (_, plain) if plain.is_empty() => "a list".to_owned(),
        (_, plain) => limits.format.map_or(plain.clone(), |format| format!("{plain} ({format})")),
    }
}

impl Comparer<'_> {
    pub(super) fn value(self, subject: Subject, old: &[ShapeId], new: &[ShapeId], found: &mut Found) {
        if self.is_stated {
            return self.stated_value(subject, old, new, 0, found);
        }
        let (before, now) = (Level::new(self.before, old.to_vec()), Level::new(self.now, new.to_vec()));
        // A parameter that is now a number takes none of the words that it did.
        let no_words = Limits { values: Some(Vec::new()), place: subject.place, ..Limits::default() };
        let is_number = subject.part.is_text()
            && before.forms.contains(&Form::TEXT)
            && !now.forms.is_empty()
            && now.forms.iter().all(|form| form.roughly() == Form::NUMBER);
        let allowed = if is_number { vec![&no_words] } else { now.enums.clone() };
        if let ([was], [is]) = (&before.enums[..], &allowed[..]) {
            let subject = if was.name.is_empty() {
                subject
            } else {
                Subject { name: was.name, owner: was.name, place: is.place, ..subject }
            };
            let narrowed = subject.values(was, is).into_iter().filter(|change| !change.lost.is_empty());
            found.changes.extend(narrowed.map(|change| Change { is_breaking: true, ..change }));
        }
        // A handler may add an error body of another form, so a whole body's old form must be gone.
        let counts = !subject.name.is_empty() || before.forms.is_disjoint(&now.forms);
        match inferred_type_change(&before, &now, subject.part).filter(|_| counts) {
            Some(kind) => found.changes.push(subject.change(kind, true)),
            None if before.objects.is_empty() => {}
            None => found
                .inner
                .push((Pair { old: old.to_vec(), new: new.to_vec(), part: subject.part }, subject.place)),
        }
    }

    /// A change inside a named schema is the schema's, however many fields use it.
    fn named(self, subject: Subject, old: ShapeId, new: ShapeId) -> Subject {
        let limits = self.now.limits(new);
        if limits.name.is_empty() || limits.name != self.before.limits(old).name {
            return subject;
        }
        let part = if subject.part.is_input() { Part::Body } else { Part::Response };
        Subject { name: limits.name, owner: limits.name, part, place: limits.place }
    }

    fn stated_value(self, subject: Subject, old: &[ShapeId], new: &[ShapeId], lists: u8, found: &mut Found) {
        let is_text = subject.part.is_text();
        let is_exclusive = matches!(new, [only] if self.now.limits(*only).is_exclusive);
        let subject = if let ([old], [new]) = (old, new) { self.named(subject, *old, *new) } else { subject };
        let ((mut old, was_nullable), (mut new, is_nullable)) =
            (alternatives(self.before, old), alternatives(self.now, new));
        let shapes =
            || old.iter().map(|&id| self.before.shape(id)).chain(new.iter().map(|&id| self.now.shape(id)));
        if lists > MAX_LISTS || shapes().any(|shape| *shape == Shape::Unknown) {
            return;
        }
        if shapes().all(|shape| *shape != Shape::Any) {
            found.changes.extend(subject.nullability(was_nullable, is_nullable));
        }
        if let ([old], [new]) = (old.as_slice(), new.as_slice()) {
            return self.member(subject, *old, *new, lists, found);
        }
        if let [only] = old[..]
            && is_exclusive
            && subject.part.is_input()
            && new.iter().filter(|&&member| self.takes_every(only, member)).count() > 1
        {
            found.changes.push(subject.altered(
                Aspect::Alternative,
                "now fits several members of a oneOf, which refuses it",
                true,
            ));
        }
        let (all_old, all_new) = (old.clone(), new.clone());
        let mut fits: Vec<_> = old
            .iter()
            .flat_map(|&a| new.iter().filter_map(move |&b| Some((self.likeness(a, b, 0)?, a, b))))
            .collect();
        fits.sort_by_key(|&(likeness, ..)| std::cmp::Reverse(likeness));
        for (_, a, b) in fits {
            if old.contains(&a) && new.contains(&b) {
                old.retain(|&id| id != a);
                new.retain(|&id| id != b);
                self.member(subject, a, b, lists, found);
            }
        }
        old.retain(|&id| {
            !all_new.iter().any(|&other| takes_all_of((self.now, other), (self.before, id), is_text))
        });
        new.retain(|&id| {
            !all_old.iter().any(|&other| takes_all_of((self.before, other), (self.now, id), is_text))
        });
        for (members, surface, verb, shift) in [
            (old, self.before, "may no longer be", Shift::Narrower),
            (new, self.now, "may now also be", Shift::Wider),
        ] {
            let described = Vec::from_iter(members.iter().map(|&id| describe(surface, id)));
            if !described.is_empty() {
                found.changes.push(subject.shifted(
                    Aspect::Alternative,
                    format!("{verb} {}", described.join(" or ")),
                    shift,
                ));
            }
        }
    }

    /// Whether every object of an old shape is sure to be one of a new shape too.
    fn takes_every(self, old: ShapeId, new: ShapeId) -> bool {
        let (Shape::Object(was), Shape::Object(is)) = (self.before.shape(old), self.now.shape(new)) else {
            return false;
        };
        let is_met = |field: &Field| match was.fields.iter().find(|known| known.name == field.name) {
            Some(known) => {
                (known.is_required || !field.is_required) && self.now.limits(field.shape).allows_everything()
            }
            None => !field.is_required,
        };
        is.fields.iter().any(|field| field.is_required)
            && is.fields.iter().all(is_met)
            && self.now.limits(new).allows_everything()
    }

    /// How surely two alternatives are the same one. `None` if they are not.
    fn likeness(self, old: ShapeId, new: ShapeId, lists: u8) -> Option<usize> {
        let (was, is) = (self.before.limits(old), self.now.limits(new));
        let is_namesake = !is.name.is_empty() && was.name == is.name;
        let by_content = match (self.before.shape(old), self.now.shape(new)) {
            (Shape::Object(a), Shape::Object(b)) => {
                let shared =
                    a.fields.iter().filter_map(|x| Some((x, b.fields.iter().find(|y| y.name == x.name)?)));
                // A constant such as `type: card` tells a member from others with the same fields.
                let constant =
                    |surface: &Surface, id| surface.limits(id).values.clone().filter(|all| all.len() == 1);
                let (mut count, mut score, mut is_other) = (0, 0, false);
                for (x, y) in shared {
                    let constants = constant(self.before, x.shape).zip(constant(self.now, y.shape));
                    is_other |= constants.is_some_and(|(x, y)| x != y);
                    (count, score) = (count + 1, score + 2 + usize::from(x.is_required == y.is_required));
                }
                let is_alike = !is_other
                    && 2 * count
                        >= a.fields
                            .len()
                            .min(b.fields.len())
                            .max(usize::from(a.fields.len() != b.fields.len()));
                (is_alike || is_namesake)
                    .then(|| 100 * (1 + score) / (1 + a.fields.len().max(b.fields.len())))?
            }
            (Shape::List(a), Shape::List(b)) | (Shape::Map(a), Shape::Map(b)) if lists < MAX_LISTS => {
                self.likeness(*a, *b, lists + 1).unwrap_or_default()
            }
            (Shape::Scalar(a), Shape::Scalar(b)) if a == b => 2,
            (
                Shape::Scalar(Scalar::Integer | Scalar::Number),
                Shape::Scalar(Scalar::Integer | Scalar::Number),
            ) => 0,
            (Shape::Any, Shape::Any) => 0,
            _ => return None,
        };
        Some(
            10_000 * usize::from(is_namesake)
                + by_content
                + usize::from(was.values == is.values)
                + usize::from(was.format == is.format),
        )
    }

    /// Two shapes that are no unions.
    fn member(self, outer: Subject, old: ShapeId, new: ShapeId, lists: u8, found: &mut Found) {
        let subject = self.named(outer, old, new);
        let (was, is) = ((self.before, old), (self.now, new));
        match (self.before.shape(old), self.now.shape(new)) {
            (Shape::Object(_), Shape::Object(_)) => {
                found.inner.push((
                    Pair { old: vec![old], new: vec![new], part: outer.part.beneath() },
                    subject.place,
                ));
            }
            (Shape::List(a), Shape::List(b)) | (Shape::Map(a), Shape::Map(b)) => {
                let first = found.changes.len();
                self.stated_value(subject, &[*a], &[*b], lists + 1, found);
                for change in found.changes[first..].iter_mut().filter(|change| change.name == subject.name) {
                    if let ChangeKind::Altered { text, .. } = &mut change.kind {
                        text.insert_str(0, "holds a value that ");
                    }
                }
            }
            _ => {
                let is_text = outer.part.is_text();
                let (grew, shrank) = (type_covers(is, was, is_text), type_covers(was, is, is_text));
                if !grew || !shrank {
                    let shift = if grew {
                        Shift::Wider
                    } else if shrank {
                        Shift::Narrower
                    } else {
                        Shift::Both
                    };
                    let kind =
                        ChangeKind::Retyped { from: describe(self.before, old), to: describe(self.now, new) };
                    found.changes.push(subject.change(kind, shift.breaks(subject.part)));
                    match (shift, self.before.shape(old), self.now.shape(new)) {
                        (Shift::Both, ..) => return,
                        // One value in a URL is a list of one, so the elements' limits now apply to it.
                        (_, Shape::Scalar(_), Shape::List(element)) => {
                            found.changes.extend(subject.limits(
                                self.before.limits(old),
                                self.now.limits(*element),
                                false,
                            ));
                            return;
                        }
                        (_, Shape::Scalar(_), Shape::Scalar(_) | Shape::Any) | (_, Shape::Any, _) => {}
                        _ => return,
                    }
                }
            }
        }
        let is_parameter = outer.part.is_input() && outer.part != Part::Body;
        found.changes.extend(subject.limits(self.before.limits(old), self.now.limits(new), is_parameter));
    }
}

type Shaped<'s> = (&'s Surface, ShapeId);

fn takes_all_of((surface, wide): Shaped<'_>, narrow: Shaped<'_>, is_text: bool) -> bool {
    let element = if let Shape::List(element) = surface.shape(wide) { *element } else { wide };
    type_covers((surface, wide), narrow, is_text)
        && [wide, element].iter().all(|&id| surface.limits(id).allows_everything())
}

/// Whether every value of one type is a value of another. In a URL or a header, every value is text.
fn type_covers((surface, wide): Shaped<'_>, (other, narrow): Shaped<'_>, is_text: bool) -> bool {
    let (wide_format, narrow_format) = (surface.limits(wide).format, other.limits(narrow).format);
    match (surface.shape(wide), other.shape(narrow)) {
        (Shape::Any, _) => true,
        (Shape::Object(any), Shape::Map(_)) => any.fields.is_empty(),
        (Shape::Map(values), Shape::Object(object)) => {
            *surface.shape(*values) == Shape::Any && object.fields.is_empty()
        }
        (Shape::Scalar(a), Shape::Scalar(b)) if a == b => {
            match (wide_format.as_deref(), narrow_format.as_deref()) {
                (None, _)
                | (Some("int64"), Some("int32") | None)
                | (Some("double"), Some("float") | None) => true,
                (Some("password"), _) => true,
                (wide, narrow) => wide == narrow,
            }
        }
        (Shape::Scalar(Scalar::Number), Shape::Scalar(Scalar::Integer)) => true,
        (Shape::Scalar(Scalar::Text), Shape::Scalar(_)) => is_text && wide_format.is_none(),
        (Shape::List(element), Shape::Scalar(_)) => {
            is_text
                && !matches!(surface.shape(*element), Shape::List(_))
                && type_covers((surface, *element), (other, narrow), true)
        }
        _ => false,
    }
}
