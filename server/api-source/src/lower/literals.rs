//! Lowers what makes an object of some type, and the types that are written in place.

use api_model::Name;
use precedent_syntax::FlatNode as Node;

use super::{
    expressions::Lowering,
    forms::{Form, Matched, Part},
};
use crate::summary::{Class, ClassIndex, Expr, Field, Item, Key, Modifiers, New, Type};

impl<'t> Lowering<'_, 't> {
    /// A struct inside a type becomes a class, under a name that no code can have.
    pub(super) fn written_type(&mut self, node: Node<'t>) -> Type {
        let parse = self.spelling.parse_type;
        let is_class = |inner: &Node<'t>| self.forms.form(*inner) == Some(Form::Class);
        let inner = if self.spelling.imports_paths { node.descendants().find(is_class) } else { None };
        let Some((inner, matched)) = inner.and_then(|inner| Some((inner, self.forms.of(inner)?))) else {
            return parse(node.text());
        };
        let outer = self.out.class.take();
        let index = self.class(inner, matched, Vec::new());
        self.out.class = outer;
        let name = format!("{}{index}", Class::IN_PLACE);
        self.out.code.classes[index as usize].name = name.as_str().into();
        parse(&node.text().replacen(inner.text(), &name, 1))
    }

    pub(super) fn expecting(&mut self, ty: Option<Type>, value: Node<'t>) -> Expr {
        let outer = std::mem::replace(&mut self.expected, ty.unwrap_or_default());
        let value = self.expression(value);
        self.expected = outer;
        value
    }

    /// What a variable of this type holds before anything is put into it.
    pub(super) fn zero(&mut self, ty: Type, node: Node<'t>) -> Expr {
        let (arguments, entries) = (Box::default(), Some(Box::default()));
        Expr::New(Box::new(New { ty, arguments, entries, body: None, mark: self.mark(node) }))
    }

    pub(super) fn new_object(&mut self, node: Node<'t>, matched: &Matched<'t>) -> Expr {
        let ty = self.type_of(matched).unwrap_or_else(|| self.expected.clone());
        if matched.has("zero") {
            return self.zero(ty, node);
        }
        let mark = self.mark(matched.part(Part::Type).unwrap_or(node));
        let outer = std::mem::take(&mut self.expected);
        let arguments = self.arguments(matched);
        self.expected = ty.arguments.last().cloned().unwrap_or_default();
        let entries = matched.part(Part::Values).map(|list| {
            // What could not be parsed may be any key.
            let lost = list.has_error().then_some(Item { key: Key::SpreadKeywords, value: Expr::Unknown });
            self.items(list).into_iter().chain(lost).collect()
        });
        self.expected = outer;
        let body = matched.part(Part::Body).map(|_| self.class(node, matched, vec![ty.clone()]));
        Expr::New(Box::new(New { ty, arguments, entries, body, mark }))
    }

    /// An object whose class is no more than its entries: `new { course.Id, Title = name }`.
    pub(super) fn record(&mut self, node: Node<'t>) -> Expr {
        let (mut entries, mut fields) = (Vec::new(), Vec::new());
        for child in self.without_parts(node.children().collect()) {
            let Item { key, value } = self.item(child);
            let ((Key::Name(name, mark), _) | (_, Expr::Name(name, mark) | Expr::Member(_, name, mark))) =
                (&key, &value)
            else {
                continue;
            };
            let (name, mark) = (*name, *mark);
            let modifiers =
                Modifiers { keywords: ["public", "property"].map(Name::from).into(), ..Modifiers::default() };
            fields.push(Field {
                name,
                modifiers,
                ty: Some(Type::default()),
                initial: None,
                mark,
                extent: mark,
            });
            entries.push(Item { key: Key::Name(name, mark), value });
        }
        let (mark, body) = (self.mark(node), Some(self.out.code.classes.len() as ClassIndex));
        let (outer, scope, broken) = (self.out.class, self.out.function, node.has_error());
        self.out.code.classes.push(Class { fields, outer, scope, mark, broken, ..Class::default() });
        Expr::New(Box::new(New {
            ty: Type::default(),
            arguments: Box::default(),
            entries: Some(entries.into()),
            body,
            mark,
        }))
    }

    /// Some grammars put a default or a value beside what it belongs to.
    pub(super) fn without_parts(&self, mut nodes: Vec<Node<'t>>) -> Vec<Node<'t>> {
        let all = nodes.clone();
        let mut at = 0;
        nodes.retain(|&node| {
            at += 1;
            let mut beside = all[at.max(2) - 2..all.len().min(at + 1)].iter().filter(|&&other| other != node);
            !beside.any(|&other| self.forms.of(other).is_some_and(|matched| matched.has_part(node)))
        });
        nodes
    }
}
