//! The properties of a Pydantic model, a dataclass or a typed dictionary.

use api_model::{Name, Scalar};
use api_source::summary::{Call, Expr, Field, Item, Key};
use heck::ToSnakeCase;

use super::model::{Model, Property, WrittenAs};
use crate::{
    flow::{ClassRef, FunctionRef, Machine, Site, TypeId},
    tables::TYPES,
};

impl<'a> Machine<'a> {
    /// The expression that a class attribute is set to.
    pub(super) fn initial_expression(&self, class: ClassRef, field: &Field) -> Option<&'a Expr> {
        self.program.function(FunctionRef { file: class.file, index: field.initial? }).only_result()
    }

    pub(super) fn class_attribute(&self, class: ClassRef, name: &str) -> Option<&'a Expr> {
        self.initial_expression(
            class,
            self.program.class(class).fields.iter().find(|field| field.name == name)?,
        )
    }

    /// An option of `model_config`, of an inner `Config` class or of the class statement.
    fn model_option(&self, ancestors: &[(ClassRef, TypeId)], name: &str) -> Option<&'a Expr> {
        ancestors.iter().find_map(|&(class, _)| {
            let configured = self.class_attribute(class, "model_config").and_then(|config| match config {
                Expr::Call(call) => call.named(name),
                Expr::Object(entries, _) => Item::named(entries, name),
                _ => None,
            });
            let inner = || self.class_attribute(self.program.nested_class(class, "Config".into())?, name);
            configured.or_else(inner).or_else(|| Item::named(&self.program.class(class).options, name))
        })
    }

    pub(super) fn pydantic_model(&mut self, ty: TypeId) -> Model {
        let (program, ancestors) = (self.program, self.ancestors(ty));
        if self.library_base(ty, |base| TYPES.enums.contains(base)).is_some() {
            let is_text = self.library_base(ty, |base| matches!(base.as_str(), "str" | "StrEnum")).is_some();
            return Model::written_as(if is_text {
                WrittenAs::Scalar(Scalar::Text)
            } else {
                WrittenAs::Unknown
            });
        }
        if let Some(root) = self.library_base(ty, |base| *base == "RootModel") {
            return Model::written_as(WrittenAs::Type(root));
        }
        let mut decorators =
            ancestors.iter().flat_map(|&(class, _)| &program.class(class).modifiers.annotations);
        let is_model = decorators.any(|decorator| TYPES.models.contains(&decorator.name().into()))
            || self.library_base(ty, |base| TYPES.models.contains(base)).is_some();
        let is_foreign = |base: &Name| !TYPES.models.contains(base) && !TYPES.plain_bases.contains(base);
        let allows_extra = self
            .model_option(&ancestors, "extra")
            .is_some_and(|extra| extra.text().or(extra.last_name()).is_some_and(|v| v == "allow"));
        let generator = self.model_option(&ancestors, "alias_generator").map(|generator| match generator {
            Expr::Call(call) => call
                .named("serialization_alias")
                .or(call.first_or(&["alias"]))
                .and_then(Expr::last_name)
                .unwrap_or_default(),
            other => other.last_name().unwrap_or_default(),
        });
        let generate: Option<fn(&str) -> String> = match generator.map(|name| name.to_lowercase()) {
            None => Some(str::to_owned),
            Some(name) if name.contains("pascal") => Some(to_pascal),
            Some(name) if name.contains("camel") => Some(to_camel),
            Some(name) if name.contains("snake") => Some(|name| name.to_snake_case()),
            Some(_) => None,
        };
        let has_serializer = |&(class, _): &(ClassRef, _)| {
            program.methods_of(class).any(|(_, m)| m.modifiers.annotation("model_serializer").is_some())
        };
        let Some(generate) = generate.filter(|_| !ancestors.iter().any(has_serializer)) else {
            return Model::written_as(WrittenAs::Unknown);
        };
        let is_open = !is_model || allows_extra || self.library_base(ty, is_foreign).is_some();
        let mut model = Model { is_open, validates: is_model, ..Model::default() };
        for &(class, applied) in ancestors.iter().rev() {
            let (declared, scope) = (program.class(class), self.scope_inside(class, Some(applied)));
            let property = |machine: &mut Self, name: Name, written, mark| {
                let alias = generate(&name).into();
                let property = Property::new(
                    name,
                    machine.resolve(written, scope),
                    declared.name,
                    Some(Site { file: class.file, mark }),
                );
                Property { sent_as: alias, received_as: alias, ..property }
            };
            for field in declared
                .fields
                .iter()
                .filter(|field| !field.name.starts_with('_') && field.name != "model_config")
            {
                if let Some(written) = field.ty.as_ref().filter(|written| written.simple_name() != "ClassVar")
                {
                    let initial = self.initial_expression(class, field);
                    model.set(with_field_options(
                        property(self, field.name, written, field.mark),
                        field,
                        initial,
                    ));
                }
            }
            for (_, method) in
                program.methods_of(class).filter(|(_, m)| m.modifiers.annotation("computed_field").is_some())
            {
                if let Some(written) = &method.returns {
                    model.set(Property {
                        is_received: false,
                        ..property(self, method.name, written, method.mark)
                    });
                }
            }
        }
        model
    }
}

/// As Python's `title()`, which Pydantic uses, this starts a word after a digit too.
fn to_pascal(name: &str) -> String {
    let before = ['_'].into_iter().chain(name.chars());
    let cased = |(letter, before): (char, char)| {
        if before.is_alphabetic() { letter.to_ascii_lowercase() } else { letter.to_ascii_uppercase() }
    };
    name.chars().zip(before).filter(|&(letter, _)| letter != '_').map(cased).collect()
}

fn to_camel(name: &str) -> String {
    let starts_word =
        |pair: &[u8]| pair[0] == b'_' || (pair[0].is_ascii_digit() && pair[1].is_ascii_lowercase());
    if !name.as_bytes().windows(2).any(starts_word) {
        return name.to_owned();
    }
    let mut camel = to_pascal(name);
    camel.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
    camel
}

/// Whether `Field(...)`, `Query(...)` or the like supplies a value.
pub(super) fn has_default(call: &Call) -> bool {
    let positional =
        call.arguments.iter().find(|argument| argument.key == Key::None).map(|argument| &argument.value);
    // `...` lowers to an unknown value.
    positional.or(call.named("default")).is_some_and(|default| *default != Expr::Unknown)
        || call.named("default_factory").is_some()
}

fn with_field_options(mut property: Property, field: &Field, initial: Option<&Expr>) -> Property {
    let assigned = initial
        .and_then(Expr::as_call)
        .filter(|call| matches!(call.name(), "Field" | "field" | "Relationship"));
    property.is_required = field.initial.is_none() || assigned.is_some();
    for options in field.modifiers.annotations.iter().filter(|call| call.name() == "Field").chain(assigned) {
        let text = |key| options.named(key).and_then(Expr::text);
        property.sent_as = text("serialization_alias").or(text("alias")).unwrap_or(property.sent_as);
        property.received_as = text("validation_alias").or(text("alias")).unwrap_or(property.received_as);
        property.is_required &= !has_default(options) && options.name() != "Relationship";
        property.is_sent &=
            options.named("exclude") != Some(&Expr::Boolean(true)) && options.name() != "Relationship";
        property.is_deprecated |= options
            .named("deprecated")
            .is_some_and(|value| !matches!(value, Expr::Boolean(false) | Expr::Null));
    }
    property
}
