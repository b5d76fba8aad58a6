//! Where Java names are declared and read.

use crate::{
    analysis::{Binding, Bound, Definition, Fact, Outline, Scope, Signature, Unit},
    node::Node,
};

/// Parents whose identifiers name something other than a variable.
const NO_VARIABLES: &[&str] = &[
    "scoped_identifier",
    "labeled_statement",
    "break_statement",
    "continue_statement",
    "switch_label",
    "method_reference",
    "element_value_pair",
    "record_pattern",
    "package_declaration",
    "import_declaration",
];

pub(crate) fn bind(scope: &mut Scope<'_>) {
    for &piece in &scope.unit.pieces {
        let mut pending = vec![piece];
        while let Some(parent) = pending.pop() {
            let children = parent.children();
            children
                .iter()
                .filter(|child| child.is("identifier"))
                .for_each(|&name| classify(scope, name, parent, piece));
            pending.extend(children.into_iter().filter(|child| child.size() > 1));
        }
    }
    scope.bindings.values_mut().for_each(|bindings| bindings.sort_by_key(|binding| binding.name.start()));
}

fn classify<'t>(scope: &mut Scope<'t>, name: Node<'t>, parent: Node<'t>, piece: Node<'t>) {
    let is = |field| parent.field(field) == Some(name);
    let up = |levels| parent.ancestors().nth(levels);
    match parent.kind() {
        "formal_parameter" | "catch_formal_parameter" => {
            scope.add(name, Bound::Parameter, up(usize::from(parent.is("formal_parameter"))));
        }
        "variable_declarator" if is("name") => match up(0).map(Node::kind) {
            Some("spread_parameter") => scope.add(name, Bound::Parameter, up(2)),
            Some("field_declaration") => scope.add(name, Bound::Shared, up(1)),
            _ => {
                // The cases of a switch share one scope.
                let block = up(1).filter(|block| !block.is("switch_block_statement_group")).or_else(|| up(2));
                scope.add(name, parent.field("value").map_or(Bound::Other, Bound::To), block);
            }
        },
        "enhanced_for_statement" if is("name") => scope.add(name, Bound::Loop(parent), Some(parent)),
        "resource" if is("name") => scope.add(name, Bound::Imported, up(1)),
        "lambda_expression" if is("parameters") => scope.add(name, Bound::Parameter, Some(parent)),
        "inferred_parameters" => scope.add(name, Bound::Parameter, up(0)),
        "instanceof_expression" if is("name") => scope.add(name, Bound::Imported, Some(piece)),
        "type_pattern" | "record_pattern_component" => scope.add(name, Bound::Imported, Some(piece)),
        kind if is("name") || is("field") || NO_VARIABLES.contains(&kind) => {}
        _ => scope.add_read(name, None),
    }
}

/// The declaration within this unit that a name refers to.
pub(super) fn declaration<'t>(scope: &Scope<'t>, name: Node<'t>) -> Option<Binding<'t>> {
    let is_visible = |binding: &&Binding<'t>| {
        binding.owner.is_some_and(|owner| owner.contains(name))
            && (binding.how == Bound::Shared || binding.name.start() <= name.start())
    };
    scope.bound(name.text()).iter().rfind(is_visible).copied()
}

/// The type that a declaration writes for this name, without type arguments.
pub(super) fn declared_type(name: Node<'_>) -> Option<String> {
    let parent = name.parent()?;
    let holder = if parent.is("variable_declarator") { parent.parent()? } else { parent };
    let written = holder.field("type")?.text();
    let dimensions = written.rsplit('>').next()?.matches('[').count()
        + parent.field_text("dimensions").matches('[').count();
    Some(written.split(['<', '[']).next()?.trim().to_owned() + &"[]".repeat(dimensions))
}

pub(super) fn has_modifier(member: Node<'_>, modifier: &str) -> bool {
    let modifiers = member.first().and_then(|first| first.of_kind("modifiers"));
    modifiers.is_some_and(|modifiers| modifiers.walk(|_| false).any(|word| word.is(modifier)))
}

pub(crate) fn outline(unit: &Unit<'_>, add: &mut dyn FnMut(&str, Fact)) {
    let other = || Fact::Defined(Definition::Other);
    for &piece in &unit.pieces {
        match piece.kind() {
            "identifier" => {
                add(piece.text(), other());
                // Only a plain class shows all of its fields and constructors.
                let text = unit.syntax.tree.text();
                let (before, after) = (&text[..piece.start() as usize], &text[piece.end() as usize..]);
                if before.trim_end().ends_with("class") && !after.trim_start().starts_with("extends") {
                    add(&format!("class {}", piece.text()), other());
                }
            }
            "enum_constant" | "annotation_type_element_declaration" => add(piece.field_text("name"), other()),
            "formal_parameters" => {
                piece.children().iter().for_each(|component| add(component.field_text("name"), other()))
            }
            "package_declaration" => add(&format!("{}.*", piece.first().map_or("", Node::text)), other()),
            "import_declaration" => {
                let path = piece.first().map_or("", Node::text);
                match (
                    piece.has(&["asterisk"]),
                    piece.text().contains(" static ") || piece.text().contains(" module "),
                ) {
                    (true, true) => add(Outline::UNSEEN, other()),
                    (true, false) => add(&format!("{path}.*"), other()),
                    (false, _) => add(path.rsplit('.').next().unwrap_or(path), other()),
                }
            }
            "method_declaration" | "constructor_declaration" => {
                let parameters = piece.field("parameters").map(Node::children).unwrap_or_default();
                let is_open = parameters.last().is_some_and(|last| last.is("spread_parameter"));
                let signature = Signature {
                    least: parameters.len() - usize::from(is_open),
                    most: if is_open { usize::MAX } else { parameters.len() },
                    returns: piece.field("name").and_then(declared_type).unwrap_or_default(),
                    is_static: has_modifier(piece, "static"),
                };
                let prefix = if piece.is("method_declaration") { "" } else { "new " };
                let name = format!("{prefix}{}", piece.field_text("name"));
                add(&name, Fact::Defined(Definition::Function(signature)));
                let has_effect = |node: Node<'_>| {
                    node.assignment().is_some()
                        || node.is_any(&[
                            "method_invocation",
                            "object_creation_expression",
                            "throw_statement",
                        ])
                };
                if piece.has(&["binary_expression"])
                    && piece.field_text("type") != "void"
                    && !piece.descendants().any(has_effect)
                {
                    add(&name, Fact::OnlyCalculates);
                }
            }
            "field_declaration" | "constant_declaration" => {
                let is_static = piece.is("constant_declaration") || has_modifier(piece, "static");
                // An annotation may have a framework fill the field.
                let is_own = has_modifier(piece, "private") && !piece.text().starts_with('@');
                for declarator in piece.children().into_iter().filter(|part| part.is("variable_declarator")) {
                    let declared = declarator.field("name").and_then(declared_type).unwrap_or_default();
                    let is_unset = is_own && declarator.field("value").is_none();
                    add(
                        declarator.field_text("name"),
                        Fact::Defined(Definition::Variable { declared, is_static, is_unset }),
                    );
                }
            }
            _ => {}
        }
        for node in piece.descendants() {
            if let Some((target, ..)) = node.assignment() {
                add(target.field("field").unwrap_or(target).text(), Fact::Assigned);
            } else if node.is("string_literal") && node.text().len() < 40 {
                // Reflection sets fields by their names.
                add(node.text().trim_matches('"'), Fact::Assigned);
            }
        }
    }
}
