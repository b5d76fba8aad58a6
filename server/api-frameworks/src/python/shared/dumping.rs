//! What Pydantic writes of a type, given `by_alias`, `include` and `exclude`.

use api_flow::{Machine, Model, Property, Role, TypeId, WrittenAs};
use api_model::Name;
use rustc_hash::FxHashSet;

use super::written::{Called, Written};

/// The key that stands for each item of a list.
const EACH: &str = "__all__";
const MAX_DEPTH: u32 = 6;

#[derive(Clone, Debug, PartialEq)]
enum Selection {
    Whole,
    Keys(Vec<(Name, Selection)>),
    Unknown,
}

impl Selection {
    fn of(written: Written<'_>, depth: u32) -> Self {
        if written.flag() == Some(true) || written.is_ellipsis() {
            return Self::Whole;
        }
        let keys = match written.entries().filter(|_| depth < MAX_DEPTH) {
            Some(all) => {
                let chosen = all.into_iter().filter(|(.., inner)| inner.flag() != Some(false));
                Some(chosen.map(|(key, _, inner)| (key, Self::of(inner, depth + 1))).collect())
            }
            None => written.texts().map(|names| names.into_iter().map(|name| (name, Self::Whole)).collect()),
        };
        keys.map_or(Self::Unknown, Self::Keys)
    }

    fn at(&self, key: &str) -> Option<Self> {
        let Self::Keys(keys) = self else { return None };
        let under = |key: &str| keys.iter().rfind(|(name, _)| name == key).map(|(_, inner)| inner.clone());
        under(key).or_else(|| under(EACH))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Dump {
    by_alias: bool,
    /// It gives Python's own values, and whatever encodes them next decides the form of a `Decimal`.
    is_python: bool,
    include: Option<Selection>,
    exclude: Option<Selection>,
}

impl Dump {
    /// The options of a call, whose names start with `prefix`.
    pub(crate) fn of(call: Called<'_>, prefix: &str, by_alias: bool) -> Self {
        let option = |name| call.named(&format!("{prefix}{name}")).filter(|value| !value.is_none());
        Self {
            by_alias: option("by_alias").and_then(Written::flag).unwrap_or(by_alias),
            is_python: matches!(call.call.name(), "model_dump" | "dict")
                && option("mode").and_then(Written::text).is_none_or(|mode| mode != "json"),
            include: option("include").map(|keys| Selection::of(keys, 0)),
            exclude: option("exclude").map(|keys| Selection::of(keys, 0)),
        }
    }

    /// `None` if the key is left out.
    fn at(&self, key: &str) -> Option<Self> {
        let include = match &self.include {
            Some(keys @ Selection::Keys(_)) => Some(keys.at(key)?).filter(|inner| *inner != Selection::Whole),
            _ => None,
        };
        let exclude = self.exclude.as_ref().and_then(|keys| keys.at(key));
        (exclude != Some(Selection::Whole)).then_some(Self { include, exclude, ..*self })
    }

    /// The type as it is written with these options. It is the same where they change nothing.
    pub(crate) fn applied(&self, machine: &mut Machine<'_>, ty: TypeId) -> TypeId {
        let selects = self.include.is_some() || self.exclude.is_some();
        if !selects && !self.alters(machine, ty) {
            return ty;
        }
        let (role, arguments) = (machine.ty(ty).role, machine.ty(ty).arguments.clone());
        if machine.content_type(ty).is_none() {
            return machine.variant(ty, &format!("{self:?}"), |machine| self.model(machine, ty));
        }
        let inner = match role {
            // Any other key is a position, so a field's name excludes nothing and includes no item.
            Role::List => {
                self.at(EACH).unwrap_or(Self { include: Some(Selection::Keys(Vec::new())), ..self.clone() })
            }
            Role::Map => self.at(EACH).unwrap_or(Self { include: None, exclude: None, ..*self }),
            _ => self.clone(),
        };
        let apply = |held| {
            let is_plain = matches!(machine.ty(held).role, Role::Scalar(_) | Role::Empty | Role::Literal);
            if is_plain { held } else { inner.applied(machine, held) }
        };
        let arguments = arguments.into_iter().map(apply).collect();
        machine.with_arguments(ty, arguments)
    }

    fn model(&self, machine: &mut Machine<'_>, ty: TypeId) -> Model {
        let mut model = Model::clone(&machine.model(ty));
        if self.leaves_encoding(machine, &model) {
            return Model::written_as(WrittenAs::Unknown);
        }
        if let Some(WrittenAs::Type(held) | WrittenAs::Apart { sent: held, .. }) = &mut model.written_as {
            *held = self.applied(machine, *held);
        }
        model.is_open |= [&self.include, &self.exclude].contains(&&Some(Selection::Unknown));
        let dumped = |property: Property| {
            let ty = self.at(&property.code_name)?.applied(machine, property.ty);
            let sent_as = if self.by_alias { property.sent_as } else { property.code_name };
            Some(Property { ty, sent_as, ..property })
        };
        model.properties = model.properties.into_iter().filter_map(dumped).collect();
        model
    }

    fn leaves_encoding(&self, machine: &Machine<'_>, model: &Model) -> bool {
        let Some(WrittenAs::Apart { sent, received }) = model.written_as else { return false };
        self.is_python && machine.scalar_of(sent).is_some() && machine.ty(received).role == Role::Any
    }

    /// Whether anything in a type, at any depth, is not written as it is by alias and in JSON.
    fn alters(&self, machine: &mut Machine<'_>, ty: TypeId) -> bool {
        let (mut pending, mut seen) =
            (Vec::from_iter((!self.by_alias || self.is_python).then_some(ty)), FxHashSet::default());
        while let Some(next) = pending.pop().filter(|_| machine.affords(1)) {
            if !seen.insert(next) {
                continue;
            }
            pending.extend(&machine.ty(next).arguments);
            let model = machine.model(next);
            let has_aliases = model.properties.iter().any(|property| property.sent_as != property.code_name);
            if (has_aliases && !self.by_alias) || self.leaves_encoding(machine, &model) {
                return true;
            }
            pending.extend(model.properties.iter().map(|property| property.ty));
            if let Some(WrittenAs::Type(held) | WrittenAs::Apart { sent: held, .. }) = model.written_as {
                pending.push(held);
            }
        }
        false
    }
}
