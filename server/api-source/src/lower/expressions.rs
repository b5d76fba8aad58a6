//! Lowers statements and expressions by their forms. Nothing here knows a grammar's node names.

use api_model::{Mark, Name, Scalar};
use precedent_syntax::FlatNode as Node;

use super::{
    builder::{Builder, effects},
    forms::{Form, Forms, MAX_DEPTH, Matched, Part},
    markup::{Markup, Syntax},
    spelling::Spelling,
};
use crate::summary::{Assign, Call, Expr, Item, Key, Type};

/// Longer strings are prose or data, never a URL or a key.
const MAX_TEXT: usize = 300;

pub(super) struct Lowering<'a, 't> {
    pub(super) text: &'a str,
    pub(super) forms: &'a Forms<'t>,
    pub(super) out: &'a mut Builder,
    pub(super) depth: u32,
    pub(super) spelling: &'a Spelling,
    /// The type of a literal that does not name its own.
    pub(super) expected: Type,
    /// What stands before the `?.` of the chain being lowered.
    chained: Option<Expr>,
}

pub(super) fn is_leaf(node: Node<'_>) -> bool {
    !node.parts().any(Node::is_named)
}

impl<'a, 't> Lowering<'a, 't> {
    pub(super) fn new(
        text: &'a str,
        forms: &'a Forms<'t>,
        spelling: &'a Spelling,
        out: &'a mut Builder,
    ) -> Self {
        Self { text, forms, out, depth: 0, spelling, expected: Type::default(), chained: None }
    }

    pub(super) fn name(&self, node: Node<'t>) -> Name {
        node.text().trim_matches(['"', '\'', '`']).into()
    }

    pub(super) fn mark(&mut self, node: Node<'t>) -> Mark {
        self.out.mark(node.span())
    }

    pub(super) fn type_of(&mut self, matched: &Matched<'t>) -> Option<Type> {
        matched.part(Part::Type).map(|node| self.written_type(node)).filter(|ty| ty.name != "var")
    }

    pub(super) fn part(&mut self, matched: &Matched<'t>, part: Part) -> Expr {
        matched.part(part).map_or(Expr::Unknown, |node| self.expression(node))
    }

    pub(super) fn each_child(&mut self, node: Node<'t>) -> Vec<Expr> {
        node.children().map(|child| self.expression(child)).collect()
    }

    pub(super) fn expression(&mut self, node: Node<'t>) -> Expr {
        if self.depth >= MAX_DEPTH {
            self.out.trouble.get_or_insert((node.span(), "it is nested too deeply to follow"));
            return Expr::Unknown;
        }
        self.depth += 1;
        let lowered = match self.forms.of(node) {
            Some(matched) => self.by_form(node, matched),
            None => self.transparent(node),
        };
        self.depth -= 1;
        lowered
    }

    /// Parentheses, `await` and the like stand for what they hold.
    fn transparent(&mut self, node: Node<'t>) -> Expr {
        let mut children = node.children();
        match (children.next(), children.next()) {
            (None, _) => Expr::Unknown,
            (Some(only), None) => self.expression(only),
            _ => effects(self.each_child(node)),
        }
    }

    fn by_form(&mut self, node: Node<'t>, matched: &Matched<'t>) -> Expr {
        match matched.form {
            Form::Package | Form::Import => self.import(matched),
            Form::Class => self.class_statement(node, matched),
            Form::Function | Form::Lambda => self.function_statement(node, matched),
            Form::Field | Form::Annotation | Form::Tag | Form::Unfinished | Form::Prose => Expr::Unknown,
            Form::Parameter => self.part(matched, Part::Rest),
            Form::Export => self.export(node, matched),
            Form::Block | Form::Effects => effects(self.each_child(node)),
            Form::Then => Expr::Then(self.each_child(node).into()),
            Form::Throw => Expr::Then([effects(self.each_child(node)), Expr::Null].into()),
            Form::Chain => {
                self.chained = Some(Expr::Either([self.part(matched, Part::Object), Expr::Null].into()));
                self.part(matched, Part::Value)
            }
            Form::Record => self.record(node),
            Form::Branch => {
                let lower = |child| {
                    if Some(child) == matched.part(Part::Test) {
                        self.test(child)
                    } else {
                        self.expression(child)
                    }
                };
                effects(
                    with_fallthrough(node.children().map(lower).collect()).into_iter().map(maybe).collect(),
                )
            }
            Form::Equal | Form::Unequal => self.comparison(node, matched),
            Form::When => {
                let (test, values) = (self.part(matched, Part::Test), self.part(matched, Part::Value));
                let code = node
                    .children()
                    .filter(|child| Some(*child) != matched.part(Part::Value))
                    .map(|child| self.expression(child))
                    .collect();
                Expr::When(Box::new([test, values, effects(code)]))
            }
            Form::Outer => {
                let names: Vec<Name> = node.children().map(|child| self.name(child)).collect();
                self.out.declared.extend(names);
                Expr::Unknown
            }
            Form::Declare | Form::Assign => {
                let ty = self.type_of(matched);
                let value = match matched.part(Part::Value) {
                    Some(value) => self.expecting(ty.clone(), value),
                    None if matched.has("zero") => self.zero(ty.clone().unwrap_or_default(), node),
                    None => Expr::Null,
                };
                self.assignment(matched, ty, value)
            }
            Form::Append => {
                let (target, value) = (self.part(matched, Part::Target), self.part(matched, Part::Value));
                // A target can hold another `+=`, and copying that would double it at each level.
                let earlier = if is_path(&target) { target.clone() } else { Expr::Unknown };
                Expr::assign(target, Expr::Join([earlier, value].into(), self.mark(node)))
            }
            Form::Loop => {
                let element = Expr::Element(Box::new(self.part(matched, Part::Source)));
                let ty = self.type_of(matched);
                effects(vec![self.assignment(matched, ty, element), maybe(self.part(matched, Part::Body))])
            }
            Form::Delete => {
                Expr::Delete(Box::new([self.part(matched, Part::Object), self.part(matched, Part::Key)]))
            }
            Form::Return if is_leaf(node) => Expr::Return(Box::new(Expr::Null)),
            Form::Return => {
                Expr::Return(Box::new(self.result(matched.part(Part::Value).or(node.children().last()))))
            }
            Form::Name => Expr::Name(self.name(node), self.mark(node)),
            Form::This => Expr::This,
            Form::Super => Expr::Super,
            Form::Null => Expr::Null,
            Form::Boolean => Expr::Boolean(node.text().eq_ignore_ascii_case("true")),
            Form::Integer | Form::Number => {
                let kind = if matched.form == Form::Integer { Scalar::Integer } else { Scalar::Number };
                node.text().parse().map_or(Expr::Scalar(kind), Expr::Integer)
            }
            Form::Literal if node.text().len() > MAX_TEXT => Expr::Scalar(Scalar::Text),
            Form::Literal => Expr::Text(node.text().into(), self.mark(node)),
            Form::String => self.string(node),
            Form::Template => {
                let quoted = node.span().bytes();
                let inside = quoted.start + 1..quoted.end.saturating_sub(1).max(quoted.start + 1);
                Expr::Function(Markup::parse(self.text, inside, Syntax::Component).lower(self.out))
            }
            Form::Type => {
                Expr::Type(Box::new(Type::parse(matched.part(Part::Name).map_or("", |name| name.text()))))
            }
            Form::Member => self.member(matched, Expr::Member),
            Form::Reference => self.member(matched, Expr::Reference),
            Form::Index => {
                let parts = Box::new([self.object(matched), self.key(node, matched)]);
                let mark =
                    mark_of(&parts[1]).unwrap_or_else(|| self.mark(matched.part(Part::Key).unwrap_or(node)));
                Expr::Index(parts, mark)
            }
            Form::Call => Expr::Call(Box::new(self.call(node, matched))),
            Form::New => self.new_object(node, matched),
            Form::Element => self.element(node, matched),
            Form::Cast => Expr::Cast(Box::new((
                self.part(matched, Part::Value),
                self.type_of(matched).unwrap_or_default(),
            ))),
            Form::Pair | Form::Spread | Form::Same => self.part(matched, Part::Value),
            Form::Object => Expr::Object(self.entries(node.children()), self.mark(node)),
            Form::List => Expr::List(self.items(node), self.mark(node)),
            Form::Tuple => Expr::Tuple(self.items(node), self.mark(node)),
            Form::Comprehension => self.comprehension(node, matched),
            Form::Join => Expr::Join(self.operands(node).into(), self.mark(node)),
            Form::Either => Expr::Either(self.each_child(node).into()),
            Form::Format => {
                let mark = self.mark(node);
                let format = Expr::Member(Box::new(self.part(matched, Part::Text)), "format".into(), mark);
                Expr::call(format, self.part(matched, Part::Values).each().into_iter().cloned(), mark)
            }
            Form::Choice => {
                let test = matched.part(Part::Test).map_or(Expr::Unknown, |test| self.test(test));
                let arm = |value| match self.expression(value) {
                    statements @ (Expr::Then(_) | Expr::Assign(_)) if self.spelling.is_lenient => {
                        maybe(statements)
                    }
                    value => value,
                };
                let values = matched.parts(Part::Value).map(arm).collect();
                Expr::Then([test, Expr::Either(values)].into())
            }
        }
    }

    /// A value that stands as a condition.
    fn test(&mut self, node: Node<'t>) -> Expr {
        match self.expression(node) {
            compared @ Expr::Compare(..) => compared,
            value => Expr::Compare(Box::new([value, Expr::Null]), false, self.mark(node)),
        }
    }

    /// An operator, or a case with the subject of its switch.
    fn comparison(&mut self, node: Node<'t>, matched: &Matched<'t>) -> Expr {
        let mut operands = self.each_child(node);
        let parts = match (matched.part(Part::Test), &mut operands[..]) {
            (Some(subject), _) => [self.expression(subject), Expr::Either(operands.into())],
            (None, [only]) => [std::mem::take(only), Expr::Null],
            (None, [left, right]) => [std::mem::take(left), std::mem::take(right)],
            _ => return effects(operands),
        };
        Expr::Compare(Box::new(parts), matched.form == Form::Equal, self.mark(node))
    }

    /// What a member is read from. With `?.`, that may be null.
    fn object(&mut self, matched: &Matched<'t>) -> Expr {
        let Some(object) = matched.part(Part::Object) else {
            return self.chained.take().unwrap_or(Expr::This);
        };
        let object = self.expression(object);
        if matched.part(Part::Test).is_some() { Expr::Either([object, Expr::Null].into()) } else { object }
    }

    /// Several keys are one tuple: `Annotated[int, Query()]`.
    fn key(&mut self, node: Node<'t>, matched: &Matched<'t>) -> Expr {
        let mut keys = Vec::from_iter(matched.parts(Part::Key));
        if keys.len() < 2 {
            return self.part(matched, Part::Key);
        }
        keys.sort_by_key(|key| key.index());
        Expr::Tuple(keys.into_iter().map(|key| self.item(key)).collect(), self.mark(node))
    }

    /// Of several values, the error that ends them is no result.
    fn result(&mut self, value: Option<Node<'t>>) -> Expr {
        let returns = self.out.current().returns.clone();
        let is_single = self.spelling.dialect.rules().has_several_results
            && returns.as_ref().is_some_and(|ty| ty.name != Type::TUPLE);
        match value.map_or(Expr::Null, |value| self.expecting(returns, value)) {
            Expr::Tuple(items, _) if is_single => {
                Expr::Then(items.into_iter().rev().map(|it| it.value).collect())
            }
            result => result,
        }
    }

    fn assignment(&mut self, matched: &Matched<'t>, ty: Option<Type>, value: Expr) -> Expr {
        let target = match matched.part(Part::Target) {
            Some(name) if is_leaf(name) => Expr::Name(self.name(name), self.mark(name)),
            _ => self.part(matched, Part::Target),
        };
        if matched.form != Form::Assign {
            self.out.declare(&target);
        }
        Expr::Assign(Box::new(Assign { target, ty, value }))
    }

    fn member(&mut self, matched: &Matched<'t>, build: fn(Box<Expr>, Name, Mark) -> Expr) -> Expr {
        let object = Box::new(self.object(matched));
        matched.part(Part::Name).map_or(Expr::Unknown, |name| build(object, self.name(name), self.mark(name)))
    }

    pub(super) fn call(&mut self, node: Node<'t>, matched: &Matched<'t>) -> Call {
        let callee = match matched.part(Part::Callee) {
            Some(callee) => self.expression(callee),
            None => self.member(matched, Expr::Member),
        };
        let mark = mark_of(&callee).unwrap_or_else(|| self.mark(node));
        let call = Call {
            callee,
            arguments: self.arguments(matched),
            ty: self.type_of(matched).map(Box::new),
            mark,
        };
        if matches!(call.callee, Expr::Name(name, _) if name == "require" || name == "import") {
            self.out.code.required.extend(call.first_or(&[]).and_then(Expr::text));
        }
        call
    }

    pub(super) fn arguments(&mut self, matched: &Matched<'t>) -> Box<[Item]> {
        let mut items = match matched.part(Part::Arguments) {
            // A generator expression or a tagged template is the only argument itself.
            Some(only) if self.forms.of(only).is_some() => vec![self.expression(only).into()],
            Some(list) => self.items(list).into(),
            None => Vec::new(),
        };
        items.extend(matched.part(Part::Value).map(|trailing| self.expression(trailing).into()));
        items.into()
    }

    fn element(&mut self, node: Node<'t>, matched: &Matched<'t>) -> Expr {
        let tag = matched.part(Part::Name);
        let attributes = self.entries(node.children().filter(|child| Some(*child) != tag));
        match self.part(matched, Part::Name) {
            Expr::Name(name, _) if name.starts_with(char::is_lowercase) => {
                effects(attributes.into_iter().map(|attribute| attribute.value).collect())
            }
            component => Expr::call(component, [Expr::Object(attributes, self.mark(node))], self.mark(node)),
        }
    }

    pub(super) fn items(&mut self, list: Node<'t>) -> Box<[Item]> {
        list.children().map(|child| self.item(child)).collect()
    }

    /// As items, but a bare name or a method is its own key.
    fn entries(&mut self, nodes: impl Iterator<Item = Node<'t>>) -> Box<[Item]> {
        let entry = |node| match self.forms.of(node) {
            Some(method) if method.form == Form::Function => {
                let index = self.function(node, method, false);
                let function = &self.out.code.functions[index as usize];
                let named = Key::Name(function.name, function.mark);
                let key =
                    method.part(Part::Key).map_or(named, |key| Key::Computed(Box::new(self.expression(key))));
                Item { key, value: Expr::Function(index) }
            }
            _ => match self.item(node) {
                Item { key: Key::None, value: Expr::Name(name, mark) } => {
                    Item { key: Key::Name(name, mark), value: Expr::Name(name, mark) }
                }
                item => item,
            },
        };
        nodes.map(entry).collect()
    }

    pub(super) fn item(&mut self, node: Node<'t>) -> Item {
        let Some(matched) = self.forms.of(node) else { return self.expression(node).into() };
        let key = match (matched.form, matched.part(Part::Name), matched.part(Part::Keywords)) {
            (Form::Pair, Some(name), _) => Key::Name(self.name(name), self.mark(name)),
            (Form::Pair, None, _) => match self.part(matched, Part::Key) {
                Expr::Text(text, mark) => Key::Name(text, mark),
                Expr::Integer(number) if self.spelling.dialect.rules().has_structural_types => {
                    Key::Name(number.to_string().into(), self.mark(node))
                }
                computed => Key::Computed(Box::new(computed)),
            },
            (Form::Spread, _, Some(value)) => {
                return Item { key: Key::SpreadKeywords, value: self.expression(value) };
            }
            (Form::Spread | Form::Parameter, ..) => Key::Spread,
            _ => Key::None,
        };
        Item { key, value: self.expression(node) }
    }

    fn comprehension(&mut self, node: Node<'t>, matched: &Matched<'t>) -> Expr {
        let Some(produced) = matched.part(Part::Value) else { return Expr::Unknown };
        let clauses = node.children().filter(|child| *child != produced);
        let mut steps: Vec<Expr> = clauses.map(|clause| self.expression(clause)).collect();
        let (item, mark) = (self.item(produced), self.mark(node));
        steps.push(if item.key == Key::None {
            Expr::List([item].into(), mark)
        } else {
            Expr::Object([item].into(), mark)
        });
        Expr::Then(steps.into())
    }

    fn string(&mut self, node: Node<'t>) -> Expr {
        let is_piece = |child: &Node<'t>| !is_leaf(*child) || self.forms.of(*child).is_some();
        let nodes: Vec<Node<'t>> = node.children().filter(is_piece).collect();
        let mut pieces: Vec<Expr> = nodes.into_iter().map(|piece| self.expression(piece)).collect();
        match pieces.as_slice() {
            [] => Expr::Text(Name::default(), self.mark(node)),
            [Expr::Text(..) | Expr::Scalar(_)] => pieces.remove(0),
            _ => {
                // The empty piece says that this is a string, whatever the others turn out to be.
                let mark = self.mark(node);
                pieces.push(Expr::Text(Name::default(), mark));
                Expr::Join(pieces.into(), mark)
            }
        }
    }

    /// Unrolls `a + b + c`, which leans left and can be very long.
    fn operands(&mut self, mut node: Node<'t>) -> Vec<Expr> {
        let mut reversed = Vec::new();
        while self.forms.form(node) == Some(Form::Join)
            && let [left, right] = Vec::from_iter(node.children())[..]
        {
            reversed.push(right);
            node = left;
        }
        if reversed.is_empty() {
            return self.each_child(node);
        }
        [node].into_iter().chain(reversed.into_iter().rev()).map(|operand| self.expression(operand)).collect()
    }
}

/// A case with no code of its own shares the next one's.
fn with_fallthrough(cases: Vec<Expr>) -> Vec<Expr> {
    let (mut merged, mut waiting) = (Vec::new(), Vec::new());
    for mut case in cases {
        if let Expr::When(parts) = &mut case {
            if parts[2] == Expr::Unknown {
                waiting.push(std::mem::take(&mut parts[1]));
                continue;
            }
            if !waiting.is_empty() {
                waiting.push(std::mem::take(&mut parts[1]));
                parts[1] = Expr::Either(std::mem::take(&mut waiting).into());
            }
        }
        merged.push(case);
    }
    merged.extend(waiting);
    merged
}

fn maybe(code: Expr) -> Expr {
    if code.is_inert() { code } else { Expr::Maybe(Box::new(code)) }
}

fn is_path(expression: &Expr) -> bool {
    match expression {
        Expr::Member(object, ..) => is_path(object),
        Expr::Index(parts, _) => parts.iter().all(is_path),
        other => matches!(other, Expr::Name(..) | Expr::This | Expr::Text(..) | Expr::Integer(_)),
    }
}

fn mark_of(expression: &Expr) -> Option<Mark> {
    match expression {
        Expr::Text(_, mark) | Expr::Name(_, mark) | Expr::Member(_, _, mark) => Some(*mark),
        _ => None,
    }
}
