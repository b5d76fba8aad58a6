//! What the way in which a member is declared or filled shows of its value, with no framework to ask.

use api_model::{Mark, Name, NameSet, surface::Form};

use super::forms::evident_form;
use crate::summary::{Annotation, Expr, Field, Function, Modifiers, Type};

const REQUIRING: &[&str] = &["NotNull", "NotBlank", "NotEmpty", "NonNull", "Nonnull"];

#[derive(Clone, Debug, Default)]
pub struct Written {
    pub name: Name,
    pub mark: Mark,
    /// Its type, or the class of field that makes it.
    pub declared: Option<Type>,
    pub evident: Option<Form>,
    pub may_be_null: bool,
    pub is_required: bool,
}

fn holds_null(ty: &Type) -> bool {
    let is_null = |member: &Type| matches!(member.name.as_str(), "None" | "null");
    ty.simple_name() == "Optional" || (ty.name == Type::UNION && ty.arguments.iter().any(is_null))
}

fn has_any(modifiers: &Modifiers, names: &[&str]) -> bool {
    names.iter().any(|name| modifiers.has_annotation(name))
}

fn says_required(annotation: &Annotation) -> bool {
    annotation.named("required") == Some(&Expr::Boolean(true))
        || annotation.named("requiredMode").and_then(Expr::last_name).is_some_and(|mode| mode == "REQUIRED")
}

impl Written {
    pub(super) fn of_field(name: Name, field: &Field, initial: Option<&Expr>) -> Self {
        let maker = initial.and_then(Expr::as_call);
        let is_set = |options: &[&str]| {
            options
                .iter()
                .any(|option| maker.and_then(|call| call.named(option)) == Some(&Expr::Boolean(true)))
        };
        Self {
            name,
            mark: field.mark,
            declared: field.ty.clone().or_else(|| Some(Type::named(maker?.name().into()))),
            evident: None,
            may_be_null: field.ty.as_ref().is_some_and(holds_null)
                || has_any(&field.modifiers, &["Nullable"])
                || is_set(&["null", "nullable", "allow_null", "allow_none"]),
            is_required: has_any(&field.modifiers, REQUIRING)
                || is_set(&["required"])
                || field.modifiers.annotations.iter().any(says_required),
        }
    }

    /// A getter, or a method that a serializer asks for a member.
    pub(super) fn of_method(name: Name, method: &Function) -> Self {
        let (nulls, mut results) = (nullable_variables(method), Vec::new());
        method.body.iter().for_each(|body| {
            body.walk(&mut |expression| {
                if let Expr::Return(result) = expression {
                    results.push(Self::of_value(name, method.mark, result, &nulls));
                }
            })
        });
        Self {
            name,
            mark: method.mark,
            declared: method.returns.clone(),
            evident: results.iter().find_map(|result| result.evident),
            may_be_null: results.iter().any(|result| result.may_be_null)
                || has_any(&method.modifiers, &["Nullable"]),
            is_required: false,
        }
    }

    pub(super) fn of_value(name: Name, mark: Mark, value: &Expr, nulls: &NameSet) -> Self {
        let may_be_null =
            value.may_be_null() || matches!(value, Expr::Name(variable, _) if nulls.contains(variable));
        Self { name, mark, evident: evident_form(value), may_be_null, ..Self::default() }
    }
}

/// The variables to which a function assigns something that may be null.
pub(super) fn nullable_variables(function: &Function) -> NameSet {
    let mut found = NameSet::default();
    function.body.iter().for_each(|body| {
        body.walk(&mut |expression| {
            if let Expr::Assign(assign) = expression
                && let Expr::Name(name, _) = assign.target
                && assign.value.may_be_null()
            {
                found.insert(name);
            }
        })
    });
    found
}
