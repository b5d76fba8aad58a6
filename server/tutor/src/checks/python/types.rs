//! The types that literals and built-in functions make certain.

use std::cell::Cell;

use precedent_base::words::near_misses;

use super::scope::{is_builtin, is_variable, own_bindings, reaching};
use crate::{
    analysis::{Binding, Bound, Fact, Scope, Site},
    checks::{listed, require},
    node::Node,
};

const TEXT_METHODS: &str = "capitalize casefold center expandtabs format format_map join ljust lower lstrip
    removeprefix removesuffix replace rjust rstrip strip swapcase title translate upper zfill";

fn attributes(type_name: &str) -> Option<[&'static str; 2]> {
    Some(match type_name {
        "list" => ["append clear copy count extend index insert pop remove reverse sort", ""],
        "tuple" => ["count index", ""],
        "dict" => ["clear copy fromkeys get items keys pop popitem setdefault update values", ""],
        "set" => [
            "add clear copy difference difference_update discard intersection intersection_update isdisjoint
             issubset issuperset pop remove symmetric_difference symmetric_difference_update union update",
            "",
        ],
        "str" => [
            "count encode endswith find index isalnum isalpha isascii isdecimal isdigit isidentifier islower
             isnumeric isprintable isspace istitle isupper maketrans partition rfind rindex rpartition rsplit split
             splitlines startswith",
            TEXT_METHODS,
        ],
        "int" | "float" => [
            "as_integer_ratio bit_count bit_length conjugate denominator from_bytes fromhex hex imag is_integer
             numerator real to_bytes",
            "",
        ],
        _ => return None,
    })
}

/// A built-in type's name, or `sequence` for a parameter that its function indexes, measures or loops over.
pub(super) fn type_of<'t>(scope: &Scope<'t>, node: Node<'t>) -> Option<&'static str> {
    Inference { scope, fuel: Cell::new(40) }.of(node)
}

struct Inference<'s, 't> {
    scope: &'s Scope<'t>,
    /// Names can be defined in terms of each other.
    fuel: Cell<u32>,
}

impl<'t> Inference<'_, 't> {
    fn of(&self, node: Node<'t>) -> Option<&'static str> {
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        let node = node.bare();
        Some(match node.kind() {
            "integer" | "float" if node.text().ends_with(['j', 'J']) => return None,
            "integer" => "int",
            "float" => "float",
            "string" if !node.first()?.text().contains(['b', 'B', 't', 'T']) => "str",
            "list" | "list_comprehension" => "list",
            // One value and a comma may be a slip, which the code that uses it must not be blamed for.
            "expression_list" if node.children().len() == 1 => return None,
            "tuple" | "expression_list" => "tuple",
            "dictionary" | "dictionary_comprehension" => "dict",
            "set" | "set_comprehension" => "set",
            "true" | "false" => "bool",
            "unary_operator" => self.of(node.field("argument")?).filter(|name| listed("int float", name))?,
            "binary_operator" => self.of_operation(node)?,
            "call" => self.of_call(node)?,
            "subscript" => match self.of(node.field("value")?)? {
                "str" => "str",
                sliced @ ("list" | "tuple" | "sequence") if node.field("subscript")?.is("slice") => sliced,
                _ => return None,
            },
            "identifier" => self.of_name(node)?,
            "attribute" if node.field_text("object") == "self" => {
                let name = format!(".{}", node.field_text("attribute"));
                let holds = |is_number| self.scope.is_known(&name, &Fact::HoldsNumber(is_number));
                require(holds(true) && !holds(false))?;
                "int"
            }
            _ => return None,
        })
    }

    fn of_operation(&self, node: Node<'t>) -> Option<&'static str> {
        let (left, operator, right) = node.binary()?;
        match (self.of(left), operator, self.of(right)) {
            (Some("int" | "float"), "/", _) | (_, "/", Some("int" | "float")) => Some("float"),
            (Some("int"), "+" | "-" | "*" | "//" | "%", Some("int")) => Some("int"),
            (Some("int" | "float"), "+" | "-" | "*", Some("int" | "float")) => Some("float"),
            (Some("str"), "%", _) | (None, "+", Some("str")) => Some("str"),
            (Some(same @ ("str" | "list" | "tuple")), "+", other) if other == Some(same) => Some(same),
            (Some(same @ ("str" | "list" | "tuple")), "*", Some("int")) => Some(same),
            _ => None,
        }
    }

    fn of_call(&self, node: Node<'t>) -> Option<&'static str> {
        let call = node.call()?;
        match call.receiver {
            Some(receiver) => match (self.of(receiver)?, call.name) {
                ("str", "split" | "splitlines") => Some("list"),
                ("str", name) if listed(TEXT_METHODS, name) => Some("str"),
                ("str" | "list" | "tuple", "count" | "index" | "find") => Some("int"),
                (same @ ("list" | "dict" | "set" | "sequence"), "copy") => Some(same),
                _ => None,
            },
            None => match call.name {
                "input" | "str" | "repr" | "chr" => Some("str"),
                "len" | "int" | "ord" => Some("int"),
                "list" | "sorted" => Some("list"),
                name => ["float", "tuple", "dict", "set"].into_iter().find(|known| *known == name),
            }
            .filter(|_| is_builtin(self.scope, call.name)),
        }
    }

    fn of_name(&self, read: Node<'t>) -> Option<&'static str> {
        let mut bindings = own_bindings(self.scope, read)?;
        let is_updated = bindings.iter().any(|binding| binding.how == Bound::Updated);
        bindings.retain(|binding| binding.how != Bound::Updated);
        let found = match reaching(self.scope, read) {
            Some(binding) => self.of_binding(binding)?,
            None => {
                // `total = total + 1` keeps whatever type the other assignments agree on.
                let extends_itself = |binding: &Binding<'t>| {
                    matches!(binding.how, Bound::To(value)
                    if value.binary().is_some_and(|(left, operator, _)| operator == "+" && left.is_name(read.text())))
                };
                let mut types = bindings
                    .iter()
                    .filter(|binding| !extends_itself(binding))
                    .map(|&binding| self.of_binding(binding));
                let first = types.next()??;
                types.all(|other| other == Some(first)).then_some(first)?
            }
        };
        require((!is_updated || found != "bool") && !self.scope.inspected.contains(read.text()))?;
        Some(found)
    }

    fn is_given_input(&self, parameter: Binding<'t>) -> Option<()> {
        let function = parameter.owner.filter(|_| !self.scope.unit.is_member)?;
        let position =
            function.field("parameters")?.children().iter().position(|it| *it == parameter.name)?;
        require(self.scope.is_known(function.field_text("name"), &Fact::GivenInput(position)))
    }

    fn of_binding(&self, binding: Binding<'t>) -> Option<&'static str> {
        match binding.how {
            Bound::To(value) => self.of(value),
            Bound::Loop(repeat) => {
                let (target, source) = (repeat.field("left")?, repeat.field("right")?);
                let counts =
                    |function| source.arguments_of(function).is_some() && is_builtin(self.scope, function);
                if target == binding.name {
                    if counts("range") { Some("int") } else { self.of(source).filter(|name| *name == "str") }
                } else {
                    (counts("enumerate") && target.first() == Some(binding.name)).then_some("int")
                }
            }
            Bound::Parameter => {
                let name = binding.name.text();
                if self.is_given_input(binding).is_some() {
                    return Some("str");
                }
                let treats_as_sequence = |node: Node<'t>| {
                    let treated = node
                        .of_kind("subscript")
                        .and_then(|node| node.field("value"))
                        .or_else(|| node.measured())
                        .or_else(|| node.of_kind("for_statement")?.field("right"));
                    treated.is_some_and(|value| value.is_name(name))
                };
                let function = binding
                    .owner
                    .filter(|_| self.scope.bound(name).len() == 1 && !matches!(name, "self" | "cls"))?;
                function.own().any(treats_as_sequence).then_some("sequence")
            }
            _ => None,
        }
    }
}

/// Takes the names of the types to accept, and says which one it found as `type`.
pub(super) fn has_type<'t>(site: &mut Site<'_, 't>, node: Node<'t>) -> Option<()> {
    let found =
        type_of(site.scope, node).filter(|found| site.arguments.iter().any(|wanted| wanted == found))?;
    site.say("type", found);
    Some(())
}

pub(super) fn lacks_attribute<'t>(site: &mut Site<'_, 't>, access: Node<'t>) -> Option<()> {
    let (type_name, name) = (type_of(site.scope, access.field("object")?)?, access.field_text("attribute"));
    let known = attributes(type_name)?;
    require(!name.starts_with("__") && !known.iter().any(|list| listed(list, name)))?;
    site.say("type", type_name);
    if let Some(near) = near_misses(name, known.iter().flat_map(|list| list.split_ascii_whitespace())).first()
    {
        site.variant = "misspelt";
        site.say("near", near);
    }
    Some(())
}

/// The receiver of a list's method, unless it is some other thing whose method of that name has a result.
pub(super) fn may_be_list<'t>(site: &mut Site<'_, 't>, receiver: Node<'t>) -> Option<()> {
    let (scope, call) = (site.scope, site.mark.call()?);
    let is_list = |found| {
        found == "list" || (found == "sequence" && (!receiver.is("identifier") || call.name == "reverse"))
    };
    let is_slice = receiver.field("subscript").is_some_and(|index| index.is("slice"));
    if type_of(scope, receiver).is_some_and(is_list)
        || (is_slice && call.name == "remove")
        || (receiver.is_name("list") && is_builtin(scope, "list"))
    {
        return Some(());
    }
    let is_parameter = reaching(scope, receiver)
        .map_or_else(|| is_variable(scope, receiver), |binding| binding.how == Bound::Parameter);
    let positional = call.arguments.iter().filter(|argument| !argument.is("keyword_argument")).count();
    let is_stored_back = site
        .mark
        .user()
        .and_then(Node::assignment)
        .is_some_and(|(target, ..)| target.text() == receiver.text());
    let fits = if listed("sort reverse", call.name) {
        positional == 0
    } else {
        is_stored_back && positional == call.arguments.len()
    };
    require(is_parameter && is_variable(scope, receiver) && fits)
}
