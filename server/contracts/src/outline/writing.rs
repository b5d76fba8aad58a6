//! How each member of a provider is declared or filled, and the members for which a change alters that.

use api_flow::Role;
use api_frameworks::REGISTRY;
use api_model::{Mark, Name, surface::Form};
use api_source::{index::Written, languages::Dialect, summary::Type};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Holder, Outline};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Writing {
    pub(crate) name: Name,
    pub(crate) mark: Mark,
    /// Its declared type, without what only says that it may be absent.
    pub(crate) declared: Name,
    pub(crate) form: Option<Form>,
    pub(crate) may_be_null: bool,
    pub(crate) is_required: bool,
}

/// The type that a wrapper, an optional or a union with null holds.
fn unwrapped(ty: &Type, dialect: Dialect) -> &Type {
    let role = |ty: &Type| REGISTRY.role_named(dialect, ty.name);
    let is_wrapper =
        ty.name == Type::UNION || matches!(role(ty), Some(Role::Optional | Role::Wrapper | Role::Annotated));
    let inner = ty.arguments.iter().find(|inner| is_wrapper && role(inner) != Some(Role::Empty));
    inner.map_or(ty, |inner| unwrapped(inner, dialect))
}

fn form_of(ty: &Type, dialect: Dialect) -> Option<Form> {
    match REGISTRY.role_named(dialect, ty.name) {
        Some(Role::Scalar(scalar)) => Some(Form::of(scalar).roughly()),
        Some(Role::Map) => Some(Form::OBJECT),
        Some(Role::List) => Some(Form::LIST),
        _ => (ty.name == Type::ARRAY).then_some(Form::LIST),
    }
}

impl Writing {
    pub(super) fn of(written: &Written, dialect: Dialect) -> Self {
        let &Written { name, mark, evident, may_be_null, is_required, .. } = written;
        let ty = written.declared.as_ref().map(|ty| unwrapped(ty, dialect));
        let innermost = std::iter::successors(ty, |ty| ty.arguments.last()).last();
        let declared = innermost.map(|ty| ty.simple_name().into()).unwrap_or_default();
        Self {
            name,
            mark,
            declared,
            form: ty.and_then(|ty| form_of(ty, dialect)).or(evident),
            may_be_null,
            is_required,
        }
    }

    /// A member may be written in several places of one holder.
    fn with(self, other: &Self) -> Self {
        Self {
            declared: if self.declared.is_empty() { other.declared } else { self.declared },
            form: self.form.or(other.form),
            mark: if other.may_be_null && !self.may_be_null { other.mark } else { self.mark },
            may_be_null: self.may_be_null || other.may_be_null,
            is_required: self.is_required || other.is_required,
            ..self
        }
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.declared, self.form, self.may_be_null, self.is_required)
            == (other.declared, other.form, other.may_be_null, other.is_required)
    }
}

impl Holder {
    fn writing_of(&self, name: Name) -> Option<Writing> {
        let mut writings = self.writings.iter().filter(|writing| writing.name == name);
        let first = writings.next().copied().or_else(|| {
            self.members.iter().find(|(held, _)| *held == name).map(|&(_, mark)| Writing {
                name,
                mark,
                ..Writing::default()
            })
        })?;
        Some(writings.fold(first, Writing::with))
    }
}

impl Outline {
    /// Each member that is written otherwise than in `before`, with how it was written there, if it was there.
    pub(crate) fn rewritten<'o>(&'o self, before: &Self) -> Vec<(&'o Holder, Option<Writing>, Writing)> {
        let key =
            |holder: &Holder| (holder.file.clone(), holder.class, holder.path.clone(), holder.is_filling);
        let mut earlier = FxHashMap::<_, Vec<&Holder>>::default();
        before.holders.iter().for_each(|holder| earlier.entry(key(holder)).or_default().push(holder));
        let mut found = Vec::new();
        for holder in &self.holders {
            // A new method may rewrite what its class already sent.
            let of_class = || {
                earlier
                    .get(&(holder.file.clone(), holder.class, Vec::new(), false))
                    .filter(|_| !holder.class.is_empty())
            };
            let (twins, is_new) =
                earlier.get(&key(holder)).map_or((of_class(), true), |twins| (Some(twins), false));
            let twins = twins.map_or(&[][..], Vec::as_slice);
            let names =
                holder.writings.iter().map(|it| it.name).chain(holder.members.iter().map(|&(name, _)| name));
            for new in indexmap::IndexSet::<_>::from_iter(names)
                .into_iter()
                .filter_map(|name| holder.writing_of(name))
            {
                let old = Vec::from_iter(twins.iter().filter_map(|twin| twin.writing_of(new.name)));
                if holder.is_filling
                    && old.is_empty()
                    && new.may_be_null
                    && before.count_members(new.name) > 0
                {
                    found.push((holder, Some(Writing::default()), new));
                    continue;
                }
                if is_new && (old.is_empty() || !new.may_be_null) {
                    continue;
                }
                if old.iter().all(|old| !old.is_like(&new)) {
                    found.push((holder, old.first().copied(), new));
                }
            }
        }
        found
    }
}
