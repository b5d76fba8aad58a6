//! The values of enums, and of the choices that a field is given.

use api_flow::{Machine, Model, TypeId, WrittenAs};
use api_model::{Name, Scalar};
use api_source::{program::Site, summary::Expr};

use super::written::{Written, own_attribute};

const BASES: &[&str] =
    &["Enum", "StrEnum", "IntEnum", "Flag", "IntFlag", "TextChoices", "IntegerChoices", "Choices"];
/// With one of these, a member's value is not what it is set to.
const MAKERS: &[&str] = &["__new__", "_generate_next_value_"];

type Constant = (Scalar, Name);

fn constant(written: Written<'_>) -> Option<Constant> {
    let number = || Some((Scalar::Integer, written.integer()?.to_string().into()));
    written.text().map(|text| (Scalar::Text, text)).or_else(number)
}

/// Where some value is not known, only `kind` tells what they are.
fn model_of(values: Option<Vec<Constant>>, kind: Option<Scalar>) -> Model {
    let values = values.filter(|all| all.windows(2).all(|pair| pair[0].0 == pair[1].0)).unwrap_or_default();
    let kind = kind.or(values.first().map(|&(kind, _)| kind));
    let mut values = Vec::from_iter(values.into_iter().map(|(_, value)| value));
    values.sort();
    values.dedup();
    Model { values, ..Model::written_as(kind.map_or(WrittenAs::Unknown, WrittenAs::Scalar)) }
}

fn has_base(machine: &mut Machine<'_>, ty: TypeId, names: &[&str]) -> bool {
    machine.library_base(ty, |base| names.contains(&base.name.as_str())).is_some()
}

pub(crate) fn is_enum(machine: &mut Machine<'_>, ty: TypeId) -> bool {
    machine.ty(ty).class.is_some() && has_base(machine, ty, BASES)
}

/// Each member's name and what it is set to.
fn members<'a>(machine: &Machine<'a>, ty: TypeId) -> Vec<(Name, Written<'a>)> {
    let (program, Some(class)) = (machine.program, machine.ty(ty).class) else { return Vec::new() };
    let names = program.class(class).fields.iter().map(|field| field.name).filter(|it| !it.starts_with('_'));
    names.filter_map(|name| Some((name, own_attribute(program, class, &name)?))).collect()
}

/// An enum that is written as its members' names.
pub(crate) fn by_name(machine: &mut Machine<'_>, ty: TypeId) -> TypeId {
    let names = members(machine, ty).into_iter().map(|(name, _)| (Scalar::Text, name)).collect();
    machine.variant(ty, "names", |_| model_of(Some(names), Some(Scalar::Text)))
}

pub(crate) fn enum_model(machine: &mut Machine<'_>, ty: TypeId) -> Model {
    let is_text = has_base(machine, ty, &["str", "StrEnum", "TextChoices"]);
    let is_integer = has_base(machine, ty, &["int", "IntEnum", "IntegerChoices", "Flag", "IntFlag"]);
    let kind = is_text.then_some(Scalar::Text).or(is_integer.then_some(Scalar::Integer));
    let is_made = MAKERS.iter().any(|&name| !machine.methods_named(ty, name.into(), None).is_empty());
    if is_made || has_base(machine, ty, &["Flag", "IntFlag"]) {
        return model_of(None, kind);
    }
    let is_lowered = has_base(machine, ty, &["StrEnum"]);
    let has_labels = has_base(machine, ty, &["TextChoices", "IntegerChoices", "Choices"]);
    let mut highest = 0;
    let value = |(name, written): (Name, Written<'_>)| {
        let written = if has_labels { *written.items().first()? } else { written };
        if written.call().is_none_or(|call| call.name() != "auto") {
            highest = highest.max(written.integer().unwrap_or(0));
            return constant(written);
        }
        highest = highest.checked_add(1)?;
        Some(match (is_lowered, has_labels && is_text) {
            (true, _) => (Scalar::Text, name.to_lowercase().into()),
            (_, true) => (Scalar::Text, name),
            _ => (Scalar::Integer, highest.to_string().into()),
        })
    };
    model_of(members(machine, ty).into_iter().map(value).collect(), kind)
}

/// One of `choices`: values, pairs with labels, a dictionary or an enum. `None` if their kind is not known.
pub(crate) fn choice_type(
    machine: &mut Machine<'_>,
    choices: Written<'_>,
    allows_blank: bool,
    site: Site,
) -> Option<TypeId> {
    let listing = match choices.followed().expr {
        Expr::Member(owner, name, _) if matches!(name.as_str(), "choices" | "values") => {
            choices.followed().with(owner)
        }
        _ => choices,
    };
    let (name, site, mut model) = match listing.class() {
        Some(class) => {
            let (ty, declared) = (machine.type_of_class(class), machine.program.class(class));
            let model = is_enum(machine, ty).then(|| enum_model(machine, ty))?;
            (declared.name, Site { file: class.file, mark: declared.mark }, model)
        }
        None => {
            let keys =
                choices.entries().map(|all| all.iter().map(|&(key, ..)| (Scalar::Text, key)).collect());
            let values = keys.or_else(|| choices.items().into_iter().map(choice).collect());
            (choices.expr.last_name().unwrap_or_default(), site, model_of(values, None))
        }
    };
    let Some(WrittenAs::Scalar(kind)) = model.written_as else { return None };
    if allows_blank && kind == Scalar::Text && !model.values.is_empty() {
        model.values.push(Name::default());
    }
    Some(machine.made_type(&name, site, &format!("{allows_blank}"), |_| model))
}

/// `"a"` or `("a", "Label")`. A group, which has a list for its label, is not read.
fn choice(item: Written<'_>) -> Option<Constant> {
    match item.items()[..] {
        [value] => constant(value),
        // A member of Django's enums is set to a value and a label too.
        [value, label]
            if !matches!(label.followed().expr, Expr::List(..) | Expr::Tuple(..) | Expr::Object(..)) =>
        {
            constant(*value.items().first()?)
        }
        _ => None,
    }
}
