//! The Java types that declarations and a few well-known methods make certain.

use precedent_base::words::near_misses;

use super::scope::{declaration, declared_type};
use crate::{
    analysis::{Bound, Definition, Scope, Site},
    checks::{listed, require},
    node::Node,
};

const STRING_METHODS: [(&str, &str); 5] = [
    (
        "String",
        "concat formatted indent intern repeat replace replaceAll replaceFirst strip stripIndent stripLeading stripTrailing substring toLowerCase toString toUpperCase translateEscapes trim valueOf format join copyValueOf",
    ),
    (
        "int",
        "length indexOf lastIndexOf compareTo compareToIgnoreCase hashCode codePointAt codePointBefore codePointCount offsetByCodePoints",
    ),
    (
        "boolean",
        "contains contentEquals endsWith equals equalsIgnoreCase isBlank isEmpty matches regionMatches startsWith",
    ),
    ("char", "charAt"),
    (
        "",
        "chars codePoints describeConstable getBytes getChars getClass lines notify notifyAll resolveConstantDesc split splitWithDelimiters subSequence toCharArray transform wait",
    ),
];
const WHOLE: &str = "int long short byte char";
const FRACTIONAL: &str = "double float";

pub(super) fn type_of<'t>(scope: &Scope<'t>, node: Node<'t>) -> Option<String> {
    let node = node.bare();
    let named = match node.kind() {
        "decimal_integer_literal" => {
            if node.text().ends_with(['l', 'L']) {
                "long"
            } else {
                "int"
            }
        }
        "decimal_floating_point_literal" => {
            if node.text().ends_with(['f', 'F']) {
                "float"
            } else {
                "double"
            }
        }
        "string_literal" => "String",
        "character_literal" if node.text().chars().count() == 3 || node.text().contains('\\') => "char",
        "true" | "false" => "boolean",
        "object_creation_expression" => node.field_text("type").split('<').next()?,
        "cast_expression" => node.field_text("type"),
        "unary_expression" => return type_of(scope, node.field("operand")?),
        "array_access" => return Some(type_of(scope, node.field("array")?)?.strip_suffix("[]")?.to_owned()),
        "identifier" => return type_of_name(scope, node),
        "field_access" => {
            require(
                node.field_text("field") == "length"
                    && type_of(scope, node.field("object")?)?.ends_with("[]"),
            )?;
            "int"
        }
        "binary_expression" => {
            let (left, operator, right) = node.binary()?;
            if listed("== != < <= > >= && ||", operator) {
                return Some("boolean".to_owned());
            }
            require(listed("+ - * / %", operator))?;
            let sides = [type_of(scope, left), type_of(scope, right)];
            let has = |name: &str| sides.iter().flatten().any(|side| side == name);
            if has("String") {
                return Some("String".to_owned()).filter(|_| operator == "+");
            }
            require(sides.iter().all(|side| {
                side.as_ref().is_some_and(|side| listed(WHOLE, side) || listed(FRACTIONAL, side))
            }))?;
            ["double", "float", "long"].into_iter().find(|wide| has(wide)).unwrap_or("int")
        }
        "method_invocation" => return type_of_call(scope, node),
        _ => return None,
    };
    Some(named.to_owned())
}

fn type_of_name<'t>(scope: &Scope<'t>, name: Node<'t>) -> Option<String> {
    match declaration(scope, name) {
        Some(binding) => match (declared_type(binding.name)?, binding.how) {
            (written, Bound::To(value))
                if written == "var" && value.is_before(name) && !value.is("identifier") =>
            {
                value
                    .of_kind("object_creation_expression")
                    .map(|new| new.field_text("type"))
                    .or(value.of_kind("string_literal").map(|_| "String"))
                    .map(|found| found.split('<').next().unwrap_or(found).to_owned())
            }
            (written, _) => Some(written).filter(|written| written != "var"),
        },
        None => match scope.definition(name.text())? {
            Definition::Variable { declared, .. } if !scope.unit.inherits => Some(declared.clone()),
            _ => None,
        },
    }
}

fn type_of_call<'t>(scope: &Scope<'t>, node: Node<'t>) -> Option<String> {
    let call = node.call()?;
    let Some(receiver) = call.receiver else {
        return Some(scope.signature(call.name).filter(|_| !scope.unit.inherits)?.returns.clone());
    };
    let owner = type_of(scope, receiver).unwrap_or_else(|| receiver.text().to_owned());
    let named = match (owner.as_str(), call.name) {
        ("String", name) => {
            STRING_METHODS.iter().find(|(returns, names)| !returns.is_empty() && listed(names, name))?.0
        }
        ("Scanner", "next" | "nextLine") => "String",
        ("Scanner", "nextInt") | ("Integer", "parseInt") | ("List" | "ArrayList" | "LinkedList", "size") => {
            "int"
        }
        ("Scanner", "nextDouble")
        | ("Double", "parseDouble")
        | ("Math", "pow" | "sqrt" | "random" | "floor" | "ceil") => "double",
        _ => return None,
    };
    Some(named.to_owned())
}

/// Takes the names of the types to accept; `[]` is any array.
pub(super) fn has_type<'t>(site: &mut Site<'_, 't>, node: Node<'t>) -> Option<()> {
    let found = type_of(site.scope, node)?;
    require(
        site.arguments.iter().any(|wanted| *wanted == found || (wanted == "[]" && found.ends_with("[]"))),
    )?;
    site.say("type", found);
    Some(())
}

/// The type of the variable or result that a value goes straight into.
fn destination<'t>(scope: &Scope<'t>, value: Node<'t>) -> Option<String> {
    let user = value.user()?;
    match user.kind() {
        "variable_declarator" => declared_type(user.field("name")?),
        "assignment_expression" if user.field("right")?.contains(value) => {
            type_of(scope, user.field("left")?)
        }
        "return_statement" => declared_type(user.function()?.field("name")?),
        "cast_expression" => Some(user.field_text("type").to_owned()),
        _ => None,
    }
}

pub(super) fn mismatches<'t>(site: &mut Site<'_, 't>, value: Node<'t>) -> Option<()> {
    let (wanted, found) = (destination(site.scope, value)?, type_of(site.scope, value)?);
    let family = |name: &str| {
        ["String", "boolean", "int long short byte char double float"]
            .iter()
            .position(|names| listed(names, name))
    };
    if listed(FRACTIONAL, &found) && (listed(WHOLE, &wanted) || (wanted == "float" && found == "double")) {
        site.variant = "lossy";
    } else {
        require(family(&wanted)? != family(&found)?)?;
    }
    site.say("wanted", wanted);
    site.say("found", found);
    Some(())
}

/// A division of whole numbers whose result is then treated as a fraction.
pub(super) fn loses_fraction<'t>(site: &mut Site<'_, 't>, division: Node<'t>) -> Option<()> {
    let (scope, (left, _, right)) = (site.scope, division.binary()?);
    require(listed(WHOLE, &type_of(scope, division)?))?;
    if let (Some(top), Some(bottom @ 1..)) = (left.integer(), right.integer()) {
        require(top % bottom != 0)?;
        if top < bottom {
            return Some(());
        }
    }
    let mut value = division;
    while let Some(outer) = value
        .user()
        .filter(|outer| outer.binary().is_some_and(|(_, operator, _)| listed("+ - * /", operator)))
    {
        value = outer;
    }
    let is_fractional = |name: Option<String>| name.is_some_and(|name| listed(FRACTIONAL, &name));
    // Code that ends by cutting the fraction off does not miss it.
    require(
        !value
            .user()
            .is_some_and(|user| user.is("cast_expression") && listed(WHOLE, user.field_text("type"))),
    )?;
    let is_rounded = value
        .user()
        .and_then(Node::parent)
        .and_then(Node::call)
        .is_some_and(|call| call.is_on("Math") && listed("ceil round sqrt", call.name));
    require(is_fractional(type_of(scope, value)) || is_fractional(destination(scope, value)) || is_rounded)
}

/// Two strings compared with `==`, by code that shows no sign of meaning it.
pub(super) fn compares_identity<'t>(site: &mut Site<'_, 't>, comparison: Node<'t>) -> Option<()> {
    let (left, _, right) = comparison.binary()?;
    let is_constant = |side: Node<'t>| side.is("identifier") && !side.text().contains(char::is_lowercase);
    require(
        [left, right]
            .into_iter()
            .all(|side| !is_constant(side) && type_of(site.scope, side).as_deref() == Some("String")),
    )?;
    let also_equals = comparison.statement().descendants().filter_map(Node::call).any(|call| {
        call.name == "equals"
            && call.node.text().contains(left.text())
            && call.node.text().contains(right.text())
    });
    require(!also_equals && !comparison.owner().text().contains("intern"))?;
    // A method that hands back its own argument when it has nothing to do is checked this way.
    let derives = |made: Node<'t>, from: Node<'t>| matches!(declaration(site.scope, made).map(|binding| binding.how), Some(Bound::To(value)) if value.mentions(from.text()) && value.call().is_none_or(|call| call.receiver.is_none()));
    require(!derives(left, right) && !derives(right, left))
}

pub(super) fn is_string_method(name: &str) -> bool {
    STRING_METHODS.iter().any(|(_, names)| listed(names, name))
}

pub(super) fn unknown_to_string<'t>(site: &mut Site<'_, 't>, name: Node<'t>) -> Option<()> {
    let known = || STRING_METHODS.iter().flat_map(|(_, names)| names.split_ascii_whitespace());
    require(!is_string_method(name.text()))?;
    site.say("near", near_misses(name.text(), known()).first()?);
    Some(())
}

/// A collection that may not be changed during a loop over it, unlike the concurrent ones.
pub(super) fn fails_fast<'t>(site: &mut Site<'_, 't>, collection: Node<'t>) -> Option<()> {
    let concurrent = ["java.util.concurrent.*", "CopyOnWriteArrayList", "ConcurrentHashMap"];
    let is_plain = listed(
        "List ArrayList LinkedList Set HashSet TreeSet Map HashMap TreeMap",
        &type_of(site.scope, collection)?,
    );
    require(is_plain && !concurrent.iter().any(|name| site.scope.is_defined(name)))
}
