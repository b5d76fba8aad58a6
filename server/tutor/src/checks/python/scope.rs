//! Where Python names are bound and read.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    analysis::{Binding, Bound, Definition, Fact, Outline, Scope, Signature, Unit},
    checks::{listed, require},
    node::Node,
};

const BUILTINS: &str = "abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod
    compile complex copyright credits delattr dict dir divmod enumerate eval exec exit filter float format frozenset
    getattr globals hasattr hash help hex id input int isinstance issubclass iter len license list locals map max
    memoryview min next object oct open ord pow print property quit range repr reversed round set setattr slice
    sorted staticmethod str sum super tuple type vars zip Ellipsis NotImplemented BaseException BaseExceptionGroup
    Exception ExceptionGroup GeneratorExit KeyboardInterrupt StopAsyncIteration StopIteration SystemExit _";

/// Using one of these can create names that no statement shows.
const MAKES_NAMES: &str = "globals exec vars global_enum _convert_";

pub(super) fn is_builtin_name(name: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| BUILTINS.split_ascii_whitespace().collect());
    NAMES.contains(name) || name.starts_with("__") || name.ends_with("Error") || name.ends_with("Warning")
}

pub(super) fn is_builtin(scope: &Scope<'_>, name: &str) -> bool {
    is_builtin_name(name) && scope.bound(name).is_empty() && !scope.is_defined(name)
}

/// Whether a name holds data, rather than a module, a class or a function.
pub(super) fn is_variable<'t>(scope: &Scope<'t>, name: Node<'t>) -> bool {
    let holds_data =
        |binding: &Binding<'t>| matches!(binding.how, Bound::Parameter | Bound::To(_) | Bound::Loop(_));
    !matches!(name.text(), "self" | "cls") && scope.bound(name.text()).iter().any(holds_data)
}

/// The bindings of a name that is read, in the reader's own function. `None` if other code can change it.
pub(super) fn own_bindings<'t>(scope: &Scope<'t>, read: Node<'t>) -> Option<Vec<Binding<'t>>> {
    let (owner, all) = (*scope.reads.get(&read.index)?, scope.bound(read.text()));
    require(!all.is_empty() && all.iter().all(|binding| binding.how != Bound::Shared))?;
    require(owner.is_some() || !scope.is_known(read.text(), &Fact::Assigned))?;
    Some(all.iter().filter(|binding| binding.owner == owner).copied().collect())
}

/// The offset from which a binding has taken effect.
pub(super) fn effective(binding: &Binding<'_>) -> u32 {
    match binding.how {
        Bound::To(value) => value.end(),
        Bound::Loop(repeat) => repeat.field("right").unwrap_or(binding.name).end(),
        Bound::Updated => binding.name.statement().end(),
        _ => binding.name.end(),
    }
}

/// The one binding that a read must get its value from, apart from updates such as `+=`.
pub(super) fn reaching<'t>(scope: &Scope<'t>, read: Node<'t>) -> Option<Binding<'t>> {
    let mut bindings = own_bindings(scope, read)?;
    bindings.retain(|binding| binding.how != Bound::Updated);
    let last = *bindings.iter().rfind(|binding| effective(binding) <= read.start())?;
    let dominates = match last.how {
        Bound::Parameter => true,
        Bound::Loop(repeat) => repeat.contains(read),
        _ => last.name.statement().parent()?.contains(read),
    };
    let comes_round = |later: &Binding<'t>| {
        effective(later) > read.start()
            && read
                .enclosing()
                .any(|outer| outer.is_loop() && outer.contains(later.name) && !outer.contains(last.name))
    };
    (dominates && !bindings.iter().any(comes_round)).then_some(last)
}

/// What a name was last assigned, or the expression itself.
pub(super) fn resolved<'t>(scope: &Scope<'t>, node: Node<'t>) -> Node<'t> {
    let is_updated = scope.bound(node.text()).iter().any(|binding| binding.how == Bound::Updated);
    match reaching(scope, node).map(|binding| binding.how) {
        Some(Bound::To(value)) if !is_updated => value.bare(),
        _ => node,
    }
}

pub(crate) fn bind(scope: &mut Scope<'_>) {
    for &piece in &scope.unit.pieces {
        match piece.kind() {
            "identifier" => scope.add(piece, Bound::Other, None),
            "function_definition" => bind_function(scope, piece),
            _ => visit(scope, piece, None),
        }
    }
}

fn bind_function<'t>(scope: &mut Scope<'t>, function: Node<'t>) {
    let parameters = [function.field("type_parameters"), function.field("parameters")];
    for parameter in parameters.into_iter().flatten().flat_map(Node::children) {
        if let Some(name) = parameter.descendants().find(|part| part.is("identifier")) {
            scope.add(name, Bound::Parameter, Some(function));
        }
    }
    if let Some(body) = function.field("body") {
        visit(scope, body, Some(function));
    }
}

fn visit<'t>(scope: &mut Scope<'t>, node: Node<'t>, owner: Option<Node<'t>>) {
    let names = || node.descendants().filter(|part| part.is("identifier"));
    let (mut inner, mut skipped) = (owner, None);
    match node.kind() {
        "identifier" => return scope.add_read(node, owner),
        "type" | "future_import_statement" => return,
        "call" if listed("isinstance type hasattr callable", node.field_text("function")) => {
            scope.inspected.extend(names().map(Node::text));
        }
        "attribute" => skipped = node.field("attribute"),
        "keyword_argument" => skipped = node.field("name"),
        "function_definition" | "lambda" => {
            node.field("name").into_iter().for_each(|name| scope.add(name, Bound::Other, owner));
            return bind_function(scope, node);
        }
        "class_definition" => {
            skipped = node.field("name").inspect(|&name| scope.add(name, Bound::Other, owner));
            inner = Some(node);
        }
        "import_statement" | "import_from_statement" => {
            for item in node.children().into_iter().filter(|&item| Some(item) != node.field("module_name")) {
                let name = item.field("alias").or_else(|| item.first());
                name.into_iter().for_each(|name| scope.add(name, Bound::Imported, owner));
            }
            return;
        }
        "global_statement" | "nonlocal_statement" => {
            return names().for_each(|name| scope.add(name, Bound::Shared, owner));
        }
        "case_pattern" | "type_alias_statement" | "type_parameter" => {
            return names().for_each(|name| scope.add(name, Bound::Shared, owner));
        }
        "as_pattern_target" => {
            return node
                .children()
                .into_iter()
                .for_each(|name| bind_target(scope, name, Bound::Other, owner));
        }
        "named_expression" => {
            let how = if owner.is_some_and(|owner| !owner.is_scope()) { Bound::Shared } else { Bound::Other };
            skipped = node.field("name").inspect(|&name| scope.add(name, how, owner));
        }
        "assignment" | "augmented_assignment" | "for_statement" | "for_in_clause" => {
            let how = match node.kind() {
                "assignment" => node.field("right").map_or(Bound::Other, Bound::To),
                "augmented_assignment" => Bound::Updated,
                _ => Bound::Loop(node),
            };
            let target = node.field("left").inspect(|&target| bind_target(scope, target, how, owner));
            skipped = target.filter(|_| how != Bound::Updated);
        }
        kind if kind.ends_with("_comprehension") || kind == "generator_expression" => inner = Some(node),
        _ => {}
    }
    for child in node.children().into_iter().filter(|&child| Some(child) != skipped) {
        visit(scope, child, inner);
    }
}

fn bind_target<'t>(scope: &mut Scope<'t>, target: Node<'t>, how: Bound<'t>, owner: Option<Node<'t>>) {
    match target.kind() {
        "identifier" => scope.add(target, how, owner),
        "attribute" | "subscript" => visit(scope, target, owner),
        _ => {
            let how = if let Bound::To(_) = how { Bound::Other } else { how };
            target.children().into_iter().for_each(|part| bind_target(scope, part, how, owner));
        }
    }
}

pub(super) fn is_empty_literal(node: Node<'_>) -> bool {
    matches!(node.text(), "[]" | "()" | "\"\"" | "''" | "list()" | "tuple()")
}

pub(crate) fn outline(unit: &Unit<'_>, add: &mut dyn FnMut(&str, Fact)) {
    let other = || Fact::Defined(Definition::Other);
    match unit.pieces[..] {
        [function] if function.is_function() && unit.is_member => {
            add(&format!("self.{}", function.field_text("name")), other())
        }
        [function] if function.is_function() => {
            add(function.field_text("name"), Fact::Defined(definition(function, unit.is_decorated)))
        }
        _ => {
            let nothing = Outline::default();
            let scope = Scope::new(unit, &nothing);
            let mut globals: Vec<_> = scope
                .bindings
                .values()
                .flatten()
                .filter(|binding| binding.owner.is_none() || binding.how == Bound::Shared)
                .collect();
            globals.sort_by_key(|binding| binding.name.start());
            for binding in globals {
                // A function here is a unit of its own, which gives its signature.
                let before = &unit.syntax.tree.text()[..binding.name.start() as usize];
                if !(binding.name.parent() == Some(unit.syntax.root()) && before.trim_end().ends_with("def"))
                {
                    add(binding.name.text(), other());
                }
            }
        }
    }
    let nodes = || unit.pieces.iter().flat_map(|piece| piece.descendants());
    let mut holds_input: FxHashMap<&str, bool> = FxHashMap::default();
    for (target, operator, value) in nodes().filter_map(Node::assignment) {
        let is_input = value.is_some_and(|value| value.arguments_of("input").is_some());
        for name in target.descendants().filter(|name| name.is("identifier")) {
            *holds_input.entry(name.text()).or_insert(true) &= is_input && name == target;
        }
        for attribute in target.descendants().filter(|part| part.is("attribute") && operator == "=") {
            let is_number = attribute == target && value.is_some_and(|it| it.is_any(&["integer", "float"]));
            add(&format!(".{}", attribute.field_text("attribute")), Fact::HoldsNumber(is_number));
        }
    }
    for node in nodes() {
        match node.kind() {
            "identifier"
                if node.text() == "main"
                    && node.parent_by("name").is_none()
                    && !unit.pieces.contains(&node) =>
            {
                add("main", Fact::Named);
            }
            "wildcard_import" => add(Outline::UNSEEN, other()),
            "identifier" if listed(MAKES_NAMES, node.text()) => add(Outline::UNSEEN, other()),
            "global_statement" => {
                for name in node.children() {
                    add(name.text(), other());
                    add(name.text(), Fact::Assigned);
                }
            }
            "assignment"
                if node.field("left").is_some_and(|target| target.field_text("object") == "self") =>
            {
                add(node.field_text("left"), other());
            }
            "call" => {
                let Some(call) =
                    node.call().filter(|call| call.receiver.is_none() && !is_builtin_name(call.name))
                else {
                    continue;
                };
                if let Some(fact) = use_of(node) {
                    add(call.name, fact);
                }
                for (position, given) in call.arguments.iter().enumerate() {
                    if given.arguments_of("input").is_some() || holds_input.get(given.text()) == Some(&true) {
                        add(call.name, Fact::GivenInput(position));
                    }
                }
                for (position, _) in
                    call.arguments.iter().enumerate().filter(|(_, given)| is_empty_literal(**given))
                {
                    if !node.enclosing().any(|outer| outer.is_any(&["try_statement", "with_statement"])) {
                        add(call.name, Fact::GivenEmpty(position));
                    }
                }
            }
            _ => {}
        }
    }
}

/// `return f()` and `sys.exit(f())` are usual even when `f` gives nothing back, so they say neither.
fn use_of(call: Node<'_>) -> Option<Fact> {
    let user = call.user()?;
    match user.kind() {
        "expression_statement" => Some(Fact::ResultIgnored),
        "argument_list" => {
            let outer = user.parent()?.call()?;
            (listed("print len str int sum assertEqual assertTrue append", outer.name))
                .then_some(Fact::ResultUsed)
        }
        "comparison_operator" => (!user.has(&["none"])).then_some(Fact::ResultUsed),
        "assignment"
        | "augmented_assignment"
        | "binary_operator"
        | "assert_statement"
        | "if_statement"
        | "subscript"
        | "for_statement"
        | "interpolation"
        | "not_operator" => Some(Fact::ResultUsed),
        _ => None,
    }
}

fn definition(function: Node<'_>, is_decorated: bool) -> Definition {
    let parameters = function.field("parameters").map(Node::children).unwrap_or_default();
    let is_plain = |parameter: &Node<'_>| !parameter.text().starts_with(['*', '/']);
    if is_decorated || function.has_error() || !parameters.iter().all(is_plain) {
        return Definition::Other;
    }
    let least = parameters.iter().filter(|parameter| parameter.field("value").is_none()).count();
    Definition::Function(Signature { least, most: parameters.len(), returns: String::new(), is_static: true })
}
