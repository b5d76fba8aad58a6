//! The provider's floor under types, nulls and demands: members that are written otherwise now, where no surface shows it.

use api_model::{
    Name,
    compare::{Aspect, ChangeKind},
    surface::{Form, Level, Part},
};

use super::{Demand, Doubt, Edit, Inquiries, Subject, declarations::is_served, unseen_change};
use crate::{
    analysis::Analysis,
    impact::{Impact, Verdict},
    outline::{Holder, Writing},
};

/// The types and functions to which a surface may put a holder's members down.
fn owners(holder: &Holder) -> impl Iterator<Item = Name> {
    holder.path.first().copied().into_iter().chain([holder.class])
}

/// Whether the surface knows the form of a member's value.
fn is_known(holder: &Holder, name: Name, analysis: &Analysis) -> bool {
    let surface = &analysis.surface;
    let mut own = surface.fields().filter(|field| {
        (field.name == name || field.code_name == name) && owners(holder).any(|owner| owner == field.owner)
    });
    own.any(|field| {
        Some(Level::new(surface, vec![field.shape]))
            .is_some_and(|level| !level.has_unknown && !level.forms.is_empty())
    })
}

fn described(writing: &Writing) -> String {
    match writing.form {
        Some(Form::LIST) => "a list".to_owned(),
        Some(form) => form.describe(),
        None if writing.declared.is_empty() => "what it was".to_owned(),
        None => writing.declared.to_string(),
    }
}

impl Inquiries<'_> {
    pub(super) fn rewritten_members(&self, edit: &Edit<'_>, known: &[Impact]) -> Vec<Impact> {
        let mut impacts = Vec::<Impact>::new();
        for (holder, old, new) in edit.now.outline.rewritten(&edit.before.outline) {
            if known
                .iter()
                .chain(&impacts)
                .any(|impact| impact.change.name == new.name && impact.verdict != Verdict::NoKnownImpact)
            {
                continue;
            }
            let Some((kind, part, doubt)) = self.doubt_of_writing(edit, holder, old, new) else { continue };
            let change = unseen_change(kind, new.name, holder.name(), part);
            impacts.push(self.edited_impact(edit.provider, change, (&holder.file, new.mark), doubt));
        }
        impacts
    }

    fn doubt_of_writing(
        &self,
        edit: &Edit<'_>,
        holder: &Holder,
        old: Option<Writing>,
        new: Writing,
    ) -> Option<(ChangeKind, Part, Doubt)> {
        if new.is_required && old.is_none_or(|old| !old.is_required) && !is_served(holder, edit.now) {
            let (names, siblings) = (vec![new.name], holder.members.iter().map(|&(name, _)| name).collect());
            let demand = Demand {
                provider: edit.provider,
                part: Part::Body,
                names,
                siblings,
                endpoints: Vec::new(),
                is_returned: false,
            };
            return self.doubt_of_demand(&demand).map(|doubt| (ChangeKind::NowRequired, Part::Body, doubt));
        }
        let (old, subject) = (old?, self.written_subject(edit, holder, new.name));
        if (new.may_be_null && !old.may_be_null) || (old.is_required && !new.is_required) {
            let kind =
                ChangeKind::Altered { aspect: Aspect::Nullability, text: "may now be null".to_owned() };
            // A constraint that is dropped lets a null in, but nothing is seen to put one there.
            let doubt = self.doubt_of_null(&subject, &self.readers(&subject))?;
            // A setter does not show whose member it is, nor that the object is sent.
            let is_vague = holder.is_filling
                && (old.name.is_empty()
                    || subject.kinds.iter().any(|(_, it)| it.name != subject.kinds[0].1.name));
            return Some((
                kind,
                Part::Response,
                if new.may_be_null && !is_vague { doubt } else { doubt.made_unsure() },
            ));
        }
        let is_class =
            |name: Name, analysis: &Analysis| analysis.outline.holders.iter().any(|it| it.class == name);
        let is_alike = old.form == new.form
            && (old.declared == new.declared
                || old.form.is_some_and(|form| form.scalar.is_some())
                || (is_class(old.declared, edit.before) && !is_class(old.declared, edit.now)));
        // A setter's value is of the member's type, whatever it looks like.
        if is_alike
            || holder.is_filling
            || [edit.before, edit.now].iter().all(|it| is_known(holder, new.name, it))
        {
            return None;
        }
        let form = new.form.filter(|_| old.form != new.form);
        let doubt = self.doubt_of_form(&subject, &self.readers(&subject), form)?;
        Some((ChangeKind::Retyped { from: described(&old), to: described(&new) }, Part::Response, doubt))
    }

    /// The member as it is served, or else as it would be.
    fn written_subject(&self, edit: &Edit<'_>, holder: &Holder, name: Name) -> Subject {
        let catalogue = self.links.catalogue(edit.provider, &self.versions);
        let sent = catalogue
            .kinds
            .iter()
            .filter(|kind| kind.is_served)
            .filter_map(|kind| Some((kind, kind.fields.get(&name)?.owner)));
        // What a function fills is the kind that has all that it sets. A table's column is sent by serializers of it.
        let is_its = |&(kind, owner): &(&crate::inference::Kind, Name)| match holder.is_filling {
            true => {
                2 * holder.writings.iter().filter(|it| kind.fields.contains_key(&it.name)).count()
                    > holder.writings.len().min(kind.fields.len())
            }
            false => {
                owners(holder).any(|own| own == owner)
                    || edit.now.outline.holders.iter().any(|it| it.class == owner && it.model == holder.class)
            }
        };
        let mut served = Vec::from_iter(sent.filter(is_its).map(|(_, owner)| owner));
        served.sort();
        served.dedup();
        if served.is_empty() && holder.is_filling {
            let declaring =
                edit.now.outline.holders.iter().filter(|it| it.path.is_empty() && it.has(name)).take(20);
            let kinds = declaring
                .flat_map(|it| self.declared_subject(edit.provider, &edit.now.outline, it, name).kinds);
            return Subject { provider: edit.provider, name, kinds: kinds.collect() };
        }
        if served.is_empty() {
            let of_class = edit
                .now
                .outline
                .holders
                .iter()
                .filter(|it| (&it.file, it.class) == (&holder.file, holder.class));
            let listing = of_class
                .filter(|it| it.path.is_empty() && !it.class.is_empty() && it.has(name))
                .max_by_key(|it| it.members.len());
            return self.declared_subject(edit.provider, &edit.now.outline, listing.unwrap_or(holder), name);
        }
        let kinds =
            served.into_iter().flat_map(|owner| self.served_subject(edit.provider, name, owner, None).kinds);
        Subject { provider: edit.provider, name, kinds: kinds.collect() }
    }
}
