//! A syntax node that knows its text, with the vocabulary that Python and Java share.

use precedent_base::Span;
use precedent_syntax::FlatNode;

use crate::syntax::Syntax;

pub(crate) const FUNCTIONS: &[&str] = &[
    "function_definition",
    "method_declaration",
    "constructor_declaration",
    "compact_constructor_declaration",
];
const OTHER_SCOPES: &[&str] = &["lambda", "lambda_expression", "class_definition", "class_body"];
const LOOPS: &[&str] = &["for_statement", "enhanced_for_statement", "while_statement", "do_statement"];
const BLOCKS: &[&str] = &["block", "module", "program", "constructor_body", "switch_block_statement_group"];

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    syntax: &'t Syntax,
    pub index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'t> Node<'t> {
    pub(crate) fn new(syntax: &'t Syntax, index: u32) -> Self {
        syntax.steps.set(syntax.steps.get() + 1);
        Self { syntax, index }
    }

    pub(crate) fn flat(self) -> FlatNode<'t> {
        self.syntax.tree.node(self.index)
    }

    pub(crate) fn kind(self) -> &'t str {
        self.flat().kind()
    }

    pub(crate) fn is_named(self) -> bool {
        self.flat().is_named()
    }

    pub(crate) fn is_comment(self) -> bool {
        self.flat().is_comment()
    }

    pub(crate) fn is_broken(self) -> bool {
        self.flat().is_broken()
    }

    pub(crate) fn has_error(self) -> bool {
        self.flat().has_error()
    }

    /// The number of nodes in it, counting itself.
    pub(crate) fn size(self) -> u32 {
        self.flat().size()
    }

    pub(crate) fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    pub(crate) fn is_any(self, kinds: &[&str]) -> bool {
        kinds.contains(&self.kind())
    }

    /// This node, if it is of that kind.
    pub(crate) fn of_kind(self, kind: &str) -> Option<Self> {
        self.is(kind).then_some(self)
    }

    pub(crate) fn text(self) -> &'t str {
        self.flat().text()
    }

    pub(crate) fn span(self) -> Span {
        self.flat().span()
    }

    pub(crate) fn start(self) -> u32 {
        self.span().start
    }

    pub(crate) fn end(self) -> u32 {
        self.span().end
    }

    pub(crate) fn contains(self, inner: Self) -> bool {
        self.span().contains(inner.span())
    }

    pub(crate) fn is_before(self, later: Self) -> bool {
        self.end() <= later.start()
    }

    pub(crate) fn field(self, name: &str) -> Option<Self> {
        self.parts().find(|part| part.flat().field() == name)
    }

    /// Empty if there is no such field.
    pub(crate) fn field_text(self, name: &str) -> &'t str {
        self.field(name).map_or("", Self::text)
    }

    /// The parent, if this node is that field of it.
    pub(crate) fn parent_by(self, field: &str) -> Option<Self> {
        self.parent().filter(|_| self.flat().field() == field)
    }

    pub(crate) fn parent(self) -> Option<Self> {
        Some(Self::new(self.syntax, self.flat().parent()?.index()))
    }

    /// Nearest first.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// The ancestors within the same function, lambda or class.
    pub(crate) fn enclosing(self) -> impl Iterator<Item = Self> {
        self.ancestors().take_while(|ancestor| !ancestor.is_scope())
    }

    /// The children, tokens and comments too.
    pub(crate) fn parts(self) -> impl Iterator<Item = Self> {
        self.walk(|_| false).skip(1)
    }

    /// The named children, without comments.
    pub(crate) fn children(self) -> Vec<Self> {
        self.parts().filter(|part| part.is_named() && !part.is_comment()).collect()
    }

    pub(crate) fn first(self) -> Option<Self> {
        self.parts().find(|part| part.is_named() && !part.is_comment())
    }

    /// This node and all beneath it, tokens too, in order. `enter` says whether to look inside a node.
    pub(crate) fn walk(self, enter: impl Fn(Self) -> bool) -> impl Iterator<Item = Self> {
        let (mut next, end) = (self.index, self.index + self.size());
        std::iter::from_fn(move || {
            let node = (next < end).then(|| Self::new(self.syntax, next))?;
            next += if node.size() == 1 || node == self || enter(node) { 1 } else { node.size() };
            Some(node)
        })
    }

    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        self.walk(|_| true).filter(|node| node.is_named())
    }

    /// The descendants that run as part of this node: not those of functions and classes defined in it.
    pub(crate) fn own(self) -> impl Iterator<Item = Self> {
        self.walk(|node| !node.is_scope()).filter(|node| node.is_named())
    }

    pub(crate) fn has(self, kinds: &[&str]) -> bool {
        self.own().any(|node| node.is_any(kinds))
    }

    pub(crate) fn is_name(self, name: &str) -> bool {
        self.is("identifier") && self.text() == name
    }

    pub(crate) fn mentions(self, name: &str) -> bool {
        self.text().contains(name) && self.descendants().any(|node| node.is_name(name))
    }

    /// Without the parentheses around it.
    pub(crate) fn bare(self) -> Self {
        let inner = |node: &Self| node.of_kind("parenthesized_expression")?.first();
        std::iter::successors(Some(self), inner).last().unwrap_or(self)
    }

    /// The nearest ancestor that is not a pair of parentheses.
    pub(crate) fn user(self) -> Option<Self> {
        self.ancestors().find(|ancestor| !ancestor.is("parenthesized_expression"))
    }

    pub(crate) fn is_function(self) -> bool {
        self.is_any(FUNCTIONS)
    }

    pub(crate) fn is_scope(self) -> bool {
        let kind = self.kind();
        self.is_named() && (FUNCTIONS.contains(&kind) || OTHER_SCOPES.contains(&kind))
    }

    pub(crate) fn is_loop(self) -> bool {
        self.is_any(LOOPS)
    }

    /// A loop that runs for as long as a condition holds.
    pub(crate) fn is_open_ended(self) -> bool {
        self.is_loop() && self.field("right").or(self.field("value")).is_none()
    }

    pub(crate) fn is_block(self) -> bool {
        self.is_any(BLOCKS)
    }

    /// The function that this node is, or is directly part of.
    pub(crate) fn function(self) -> Option<Self> {
        [self]
            .into_iter()
            .chain(self.ancestors())
            .find(|node| node.is_scope())
            .filter(|node| node.is_function())
    }

    /// The function, lambda or class around this node, else the whole file.
    pub(crate) fn owner(self) -> Self {
        self.ancestors().find(|node| node.is_scope() || node.is_any(&["module", "program"])).unwrap_or(self)
    }

    /// The innermost statement or declaration that holds this node. An `elif` counts as one.
    pub(crate) fn statement(self) -> Self {
        let is_statement = |node: &Self| {
            let kind = node.kind();
            ["_statement", "_declaration", "_definition", "elif_clause"].iter().any(|end| kind.ends_with(end))
        };
        [self].into_iter().chain(self.ancestors()).find(is_statement).unwrap_or(self)
    }

    /// A statement without the statements nested in it.
    pub(crate) fn head(self) -> Span {
        let body =
            self.field("body").or_else(|| self.field("consequence")).filter(|_| !self.is("do_statement"));
        let last = body.and_then(|body| {
            self.parts().take_while(|&child| child != body).filter(|child| !child.is_comment()).last()
        });
        Span { start: self.start(), end: last.unwrap_or(self).end() }
    }

    /// The statements after this one in its block.
    pub(crate) fn following(self) -> Vec<Self> {
        let siblings = self.parent().filter(|parent| parent.is_block()).map(Self::children);
        siblings.unwrap_or_default().into_iter().filter(|&sibling| self.is_before(sibling)).collect()
    }

    /// The operands and operator of a binary expression or a simple comparison.
    pub(crate) fn binary(self) -> Option<(Self, &'t str, Self)> {
        let node = self.bare();
        let operator = match node.kind() {
            "binary_operator" | "boolean_operator" | "binary_expression" => node.field_text("operator"),
            "comparison_operator" => node.field_text("operators"),
            _ => return None,
        };
        let [left, right] = node.children()[..] else { return None };
        Some((left.bare(), operator, right.bare()))
    }

    pub(crate) fn integer(self) -> Option<i64> {
        self.bare().text().parse::<i32>().ok().map(i64::from)
    }

    /// Splits `x + 1` into `x` and 1. Anything else is itself and 0.
    pub(crate) fn offset(self) -> (Self, i64) {
        let split = self.binary().and_then(|(left, operator, right)| match operator {
            "+" => right.integer().map(|n| (left, n)).or_else(|| Some((right, left.integer()?))),
            "-" => Some((left, -right.integer()?)),
            _ => None,
        });
        split.unwrap_or((self.bare(), 0))
    }

    pub(crate) fn call(self) -> Option<Call<'t>> {
        let (receiver, name) = match self.kind() {
            "method_invocation" => (self.field("object"), self.field("name")?),
            "call" => match self.field("function")? {
                method if method.is("attribute") => (method.field("object"), method.field("attribute")?),
                function => (None, function.of_kind("identifier")?),
            },
            _ => return None,
        };
        let list = self.field("arguments")?;
        let arguments = if list.is("argument_list") { list.children() } else { vec![list] };
        Some(Call { node: self, receiver, name: name.text(), arguments })
    }

    /// The arguments, if this calls the plain function `name`.
    pub(crate) fn arguments_of(self, name: &str) -> Option<Vec<Self>> {
        self.bare()
            .call()
            .filter(|call| call.receiver.is_none() && call.name == name)
            .map(|call| call.arguments)
    }

    /// What `len(x)`, `x.length`, `x.length()` or `x.size()` measures.
    pub(crate) fn measured(self) -> Option<Self> {
        let node = self.bare();
        match node.kind() {
            "field_access" if node.field_text("field") == "length" => node.field("object"),
            "method_invocation" if matches!(node.field_text("name"), "length" | "size") => {
                node.field("object")
            }
            _ => node.arguments_of("len")?.first().copied(),
        }
    }

    /// The target, operator and value of an assignment, an update such as `+=`, or `++`.
    pub(crate) fn assignment(self) -> Option<(Self, &'t str, Option<Self>)> {
        match self.kind() {
            "assignment" => Some((self.field("left")?, "=", Some(self.field("right")?))),
            "augmented_assignment" | "assignment_expression" => {
                Some((self.field("left")?, self.field_text("operator"), self.field("right")))
            }
            "update_expression" => {
                Some((self.first()?, if self.text().contains("++") { "++" } else { "--" }, None))
            }
            _ => None,
        }
    }

    /// Whether anything beneath this node gives `name` a new value.
    pub(crate) fn assigns(self, name: &str) -> bool {
        let is_target = |target: Self| {
            target.is_name(name) || (target.kind().contains("pattern") && target.mentions(name))
        };
        self.descendants().any(|node| match node.kind() {
            "for_statement" => node.field("left").is_some_and(is_target),
            "named_expression" => node.field_text("name") == name,
            "as_pattern_target" => node.mentions(name),
            _ => node.assignment().is_some_and(|(target, ..)| is_target(target)),
        })
    }
}

pub(crate) struct Call<'t> {
    pub node: Node<'t>,
    pub receiver: Option<Node<'t>>,
    pub name: &'t str,
    pub arguments: Vec<Node<'t>>,
}

impl Call<'_> {
    pub(crate) fn is_on(&self, receiver: &str) -> bool {
        self.receiver.is_some_and(|own| own.text() == receiver)
    }
}
