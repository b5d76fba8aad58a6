//! The fields of two objects: which came, which went, and which must now be sent.

use std::collections::BTreeSet;

use super::{Aspect, Change, ChangeKind, Comparer, Found, Pair, Shift, Subject};
use crate::{
    Name,
    surface::{Field, Level, Object, Part, PlaceId},
};

impl Subject {
    fn of_field(field: &Field, part: Part, place: PlaceId) -> Self {
        Self { name: field.name, owner: field.owner, part, place }
    }
}

impl Comparer<'_> {
    /// `holder` is the place of whatever holds the objects now.
    pub(super) fn fields(self, pair: &Pair, holder: PlaceId) -> Found {
        let (before, now) =
            (Level::new(self.before, pair.old.clone()), Level::new(self.now, pair.new.clone()));
        let (mut found, part) = (Found::default(), pair.part);
        if part == Part::Path {
            // A client sees a path variable's position, not its name.
            for (old, new) in before.fields().zip(now.fields()) {
                let subject = Subject::of_field(new, part, new.place);
                self.value(subject, &[old.shape], &[new.shape], &mut found);
                found.changes.extend(subject.retirement(&old.retirement, &new.retirement));
            }
            return found;
        }
        let mut seen = BTreeSet::new();
        let names = before.fields().flat_map(|old| [&old.name].into_iter().chain(&old.aliases));
        for &name in names.filter(|&&name| seen.insert(name)) {
            self.field([&before, &now], name, part, holder, &mut found);
        }
        let new_name =
            |change: &Change| if let ChangeKind::Renamed { to } = change.kind { Some(to) } else { None };
        seen.extend(found.changes.iter().filter_map(new_name));
        let is_new = |new: &&Field| {
            !before.has_unknown
                && new.aliases.iter().all(|alias| !seen.contains(alias))
                && seen.insert(new.name)
        };
        for new in now.fields().filter(is_new) {
            let is_demanded = part.is_input() && now.requires(new.name);
            let kind = if is_demanded { ChangeKind::NowRequired } else { ChangeKind::Added };
            found.changes.push(Subject::of_field(new, part, new.place).change(kind, is_demanded));
        }
        found
    }

    /// What happened to one key of the older level.
    pub(super) fn field<'l>(
        self,
        levels: [&Level<'l>; 2],
        key: Name,
        part: Part,
        holder: PlaceId,
        found: &mut Found,
    ) {
        let [before, now] = levels;
        let Some(old) = before.field(key) else { return };
        let dropped = dropped_by_one(levels, key).filter(|_| self.has_any_form && part == Part::Response);
        let Some(new) = now.field(key).filter(|_| dropped.is_none()) else {
            let old = dropped.unwrap_or(old);
            return found
                .changes
                .extend(self.loss(levels, old, part, holder).map(|loss| Change { name: key, ..loss }));
        };
        let subject = Subject::of_field(old, part, new.place);
        let [old_shapes, new_shapes] =
            levels.map(|level| Vec::from_iter(level.fields_named(key).map(|it| it.shape)));
        // In a URL or a header every value is text, which code converts as it likes.
        let first = found.changes.len();
        self.value(subject, &old_shapes, &new_shapes, found);
        if part.is_text() && !self.is_stated {
            let typed = found.changes.split_off(first);
            found.changes.extend(typed.into_iter().filter(|change| !change.lost.is_empty()));
            return found.changes.extend(
                (!before.requires(key) && now.requires(key))
                    .then(|| subject.change(ChangeKind::NowRequired, true)),
            );
        }
        if !self.is_stated
            && old.owner == new.owner
            && let Some([old, new]) = before.beneath(key).zip(now.beneath(key)).map(<[_; 2]>::from)
        {
            found.changes.extend(
                subject
                    .nullability(old.is_nullable, new.is_nullable)
                    .filter(|_| !old.has_unknown && !new.has_unknown),
            );
        }
        found.changes.extend(match (before.requires(key), now.requires(key)) {
            (false, true) if part.is_input() => {
                (!before.has_unknown).then(|| subject.change(ChangeKind::NowRequired, true))
            }
            (false, true) if self.is_stated => {
                Some(subject.shifted(Aspect::Presence, "is now always present", Shift::Narrower))
            }
            (true, false) if self.is_stated => {
                Some(subject.shifted(Aspect::Presence, "is now optional", Shift::Wider))
            }
            _ => None,
        });
        found.changes.extend(subject.retirement(&old.retirement, &new.retirement));
    }

    fn loss(
        self,
        [before, now]: [&Level<'_>; 2],
        old: &Field,
        part: Part,
        holder: PlaceId,
    ) -> Option<Change> {
        let is_body = matches!(part, Part::Response | Part::Body);
        let is_unseen = if self.is_stated { now.has_unknown } else { is_out_of_sight(before, now, old) };
        if is_unseen {
            return None;
        }
        let is_breaking = !old.retirement.allows_removal(self.today, !is_body);
        let gone = |kind, place| Change {
            old_place: Some(old.place),
            ..Subject::of_field(old, part, place).change(kind, is_breaking)
        };
        if let Some(new) = successor(before, now, old).filter(|_| is_breaking) {
            return Some(gone(ChangeKind::Renamed { to: new.name }, new.place));
        }
        let same_class = now.objects.iter().find(|(_, new)| {
            before.objects.iter().any(|(_, held)| held.name == new.name && held.fields.contains(old))
        });
        let place = same_class.map_or(holder, |(_, object)| object.place);
        Some(Change { is_other_class: same_class.is_none(), ..gone(ChangeKind::Removed, place) })
    }
}

/// A reply can take several forms. This is the field as one of them had it, if that is still sent but without it.
fn dropped_by_one<'s>([before, now]: [&Level<'s>; 2], key: Name) -> Option<&'s Field> {
    let held = |object: &'s Object| object.fields.iter().find(|field| field.answers_to(key));
    let named = |level: &Level<'s>, name| {
        Vec::from_iter(level.objects.iter().map(|it| it.1).filter(|it| it.name == name))
    };
    let mut forms = before.objects.iter().filter(|_| now.objects.len() > 1).map(|it| it.1);
    forms.find_map(|form| {
        let (field, old, new) = (held(form)?, named(before, form.name), named(now, form.name));
        let holders = |forms: &[&'s Object]| forms.iter().filter(|it| held(it).is_some()).count();
        (old.len() == new.len() && holders(&new) < holders(&old)).then_some(field)
    })
}

/// Losing sight of a shape is not a removal. Where both sides are open, the object that held the field
/// must still be seen.
fn is_out_of_sight(before: &Level<'_>, now: &Level<'_>, old: &Field) -> bool {
    let Some((_, holder)) = before.objects.iter().find(|(_, object)| object.fields.contains(old)) else {
        return true;
    };
    let namesakes =
        |level: &Level<'_>| level.objects.iter().filter(|(_, object)| object.name == holder.name).count();
    let shares_field =
        !now.has_unknown && holder.fields.iter().any(|sibling| now.field(sibling.name).is_some());
    let is_newly_open = !before.is_open() || (now.has_unknown && !before.has_unknown);
    now.is_open() && (is_newly_open || (namesakes(now) < namesakes(before) && !shares_field))
}

/// The new field that took an old one's place: the same member under a new wire name, or one of the same
/// type between the same neighbours.
fn successor<'s>(before: &Level<'_>, now: &Level<'s>, old: &Field) -> Option<&'s Field> {
    let position = |level: &Level<'_>, other: &Level<'_>, name: Name| {
        level
            .fields()
            .take_while(|field| field.name != name)
            .filter(|field| other.field(field.name).is_some())
            .count()
    };
    let forms = |level: &Level<'_>, name| level.beneath(name).map(|inner| inner.forms);
    let gone_here = before.fields().filter(|field| {
        now.field(field.name).is_none()
            && position(before, now, field.name) == position(before, now, old.name)
    });
    let is_alone = gone_here.map(|field| field.name).collect::<BTreeSet<_>>().len() == 1;
    let mut added = now.fields().filter(|field| before.field(field.name).is_none());
    added.find(|new| {
        let took_its_place = is_alone
            && new.owner == old.owner
            && position(now, before, new.name) == position(before, now, old.name);
        new.code_name == old.code_name || (took_its_place && forms(now, new.name) == forms(before, old.name))
    })
}
