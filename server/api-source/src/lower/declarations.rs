//! Lowers imports, classes and functions by their forms.

use api_model::Name;
use precedent_syntax::FlatNode as Node;

use super::{
    expressions::{Lowering, is_leaf},
    forms::{Form, MAX_DEPTH, Matched, Part},
};
use crate::{
    languages::go::package_name,
    summary::{
        Annotation, Call, Class, ClassIndex, Expr, Field, Function, FunctionIndex, FunctionKind, Gathers,
        Import, Modifiers, Parameter, Type, exported,
    },
};

impl<'t> Lowering<'_, 't> {
    /// The statements of a file. Its package's members go into a class of their own.
    pub(super) fn file(&mut self, root: Node<'t>) -> Vec<Expr> {
        if !self.spelling.has_package_members {
            return self.each_child(root);
        }
        let (name, mark) = (Class::OF_FILE.into(), self.out.mark(0..0));
        self.out.code.classes.push(Class { name, mark, ..Class::default() });
        self.package_members(root);
        Vec::new()
    }

    fn package_members(&mut self, holder: Node<'t>) {
        for node in holder.children() {
            match self.forms.form(node) {
                Some(Form::Function | Form::Field) => {
                    self.out.class = Some(0);
                    self.class_member(node, 0, &mut Vec::new());
                    self.out.class = None;
                }
                None if self.depth < MAX_DEPTH => {
                    self.depth += 1;
                    self.package_members(node);
                    self.depth -= 1;
                }
                _ => _ = self.expression(node),
            }
        }
    }

    pub(super) fn import(&mut self, matched: &Matched<'t>) -> Expr {
        let [name, alias, default, module] = [Part::Name, Part::Alias, Part::Default, Part::Module]
            .map(|part| matched.part(part).map(|n| self.name(n)));
        let Some(mut module) = module else {
            self.out.code.package = name.unwrap_or_default();
            return Expr::Unknown;
        };
        let mut local = alias.or(name).or(default);
        if let Some(outer) = name.and_then(|name| module.strip_suffix(name.as_str())?.strip_suffix('.'))
            && self.spelling.has_package_members
        {
            module = outer.into();
        }
        if local.is_none() && matched.part(Part::Everything).is_none() && self.spelling.imports_paths {
            local = Some(package_name(&module).into());
        } else if local.is_none() && matched.part(Part::Everything).is_none() {
            // Python's `import a.b` binds `a`.
            module = module.split('.').next().unwrap_or_default().into();
            local = Some(module);
        }
        self.out.code.imports.push(Import {
            local,
            module,
            member: name.or(default.map(|_| "default".into())),
        });
        Expr::Unknown
    }

    /// `export { client as axios }` leaves the module's own `axios` as it was imported.
    pub(super) fn export(&mut self, node: Node<'t>, matched: &Matched<'t>) -> Expr {
        let written = matched.part(Part::Name);
        let name = written.map_or("default".into(), |name| self.name(name));
        let is_taken = name != "default" && self.out.code.imports.iter().any(|it| it.local == Some(name));
        let target =
            Expr::Name(if is_taken { exported(name) } else { name }, self.mark(written.unwrap_or(node)));
        self.out.declare(&target);
        Expr::assign(target, self.part(matched, Part::Value))
    }

    pub(super) fn class_statement(&mut self, node: Node<'t>, matched: &Matched<'t>) -> Expr {
        let index = self.class(node, matched, Vec::new());
        // A type leaves nothing at run time, and a variable may have its name.
        if self.out.code.classes[index as usize].is_type() || self.spelling.is_lenient {
            return Expr::Unknown;
        }
        self.bind_name(matched, Expr::Class(index))
    }

    pub(super) fn function_statement(&mut self, node: Node<'t>, matched: &Matched<'t>) -> Expr {
        let function = Expr::Function(self.function(node, matched, false));
        self.bind_name(matched, function)
    }

    fn bind_name(&mut self, matched: &Matched<'t>, value: Expr) -> Expr {
        let Some(name) = matched.part(Part::Name) else { return value };
        let target = Expr::Name(self.name(name), self.mark(name));
        self.out.declare(&target);
        Expr::assign(target, value)
    }

    pub(super) fn class(
        &mut self,
        node: Node<'t>,
        matched: &Matched<'t>,
        mut bases: Vec<Type>,
    ) -> ClassIndex {
        let mut options = Vec::new();
        let arguments = matched.part(Part::Arguments).filter(|_| matched.form == Form::Class);
        for base in matched.parts(Part::Base).chain(arguments.into_iter().flat_map(Node::children)) {
            match self.forms.form(base) {
                Some(Form::Pair) => options.push(self.item(base)),
                _ => bases.push(self.written_type(base)),
            }
        }
        // `extends Service<Course>`, where the grammar keeps the arguments apart.
        if let Some((base, arguments)) = bases.first_mut().zip(matched.part(Part::Values)) {
            base.arguments = Type::parse(&format!("_{}", arguments.text())).arguments;
        }
        let mut variables = self.variables(matched);
        let generic = bases.iter().filter(|base| base.simple_name() == "Generic");
        variables.extend(generic.flat_map(|base| &base.arguments).map(|variable| variable.name));
        let name = matched.part(Part::Name);
        let class = Class {
            name: name.map(|name| self.name(name)).unwrap_or_default(),
            modifiers: self.modifiers(matched),
            variables,
            bases,
            options,
            outer: self.out.class,
            scope: self.out.function,
            mark: self.mark(name.unwrap_or(node)),
            broken: node.has_error()
                && (!self.spelling.is_lenient || self.forms.first_error(node, true).is_some()),
            ..Class::default()
        };
        let index = self.out.code.classes.len() as ClassIndex;
        self.out.code.classes.push(class);
        let outer = self.out.class.replace(index);
        let mut bodies: Vec<Node<'t>> = matched.parts(Part::Body).collect();
        bodies.sort_by_key(|body| body.index());
        let mut decorators = Vec::new();
        for member in bodies.into_iter().flat_map(Node::children) {
            self.class_member(member, index, &mut decorators);
        }
        self.out.class = outer;
        index
    }

    /// `decorators` are those that stand before it, where the grammar keeps them apart.
    fn class_member(&mut self, node: Node<'t>, class: ClassIndex, decorators: &mut Vec<Annotation>) {
        if self.depth >= MAX_DEPTH {
            return;
        }
        self.depth += 1;
        match self.forms.of(node).map(|matched| (matched.form, matched)) {
            None => node.children().for_each(|child| self.class_member(child, class, decorators)),
            Some((Form::Annotation, matched)) if self.spelling.dialect.rules().has_structural_types => {
                decorators.push(self.annotation(node, matched))
            }
            Some((Form::Class, matched)) if matched.part(Part::Name).is_some() => {
                _ = self.class(node, matched, Vec::new())
            }
            Some((Form::Function, matched)) => {
                let method = self.function(node, matched, true);
                if !decorators.is_empty() {
                    self.out.code.functions[method as usize].modifiers.annotations =
                        std::mem::take(decorators).into();
                }
                self.out.code.classes[class as usize].methods.push(method);
            }
            // A property of another type is a method that takes only its receiver.
            Some((Form::Field, matched)) if matched.part(Part::Receiver).is_some() => {
                let method = self.function(node, matched, true);
                self.out.code.classes[class as usize].methods.push(method);
            }
            Some((Form::Field, matched)) => {
                let field = self.field(node, matched);
                self.out.code.classes[class as usize].fields.extend(field);
            }
            Some((Form::Unfinished, _)) => {
                self.out.trouble.get_or_insert((node.span(), "a field is unfinished"));
                self.out.code.classes[class as usize].broken = true;
            }
            Some(_) => {}
        }
        self.depth -= 1;
    }

    fn field(&mut self, node: Node<'t>, matched: &Matched<'t>) -> Option<Field> {
        let name_node = matched.part(Part::Name)?;
        let (name, mark) = (self.name(name_node), self.mark(name_node));
        let extent = self.mark(matched.part(Part::Extent).unwrap_or(node));
        let ty = self.type_of(matched);
        let initial = matched.part(Part::Value).map(|value| {
            let kind = FunctionKind::Initializer;
            let entered = self.out.enter(Function { name, kind, mark, extent, ..Function::default() });
            let body = self.body(value, ty.clone());
            self.out.leave(entered, Some(body))
        });
        Some(Field { name, modifiers: self.modifiers(matched), ty, initial, mark, extent })
    }

    pub(super) fn function(
        &mut self,
        node: Node<'t>,
        matched: &Matched<'t>,
        in_class: bool,
    ) -> FunctionIndex {
        let constructor = matched.part(Part::Constructor);
        let name_node = matched.part(Part::Name).or(constructor);
        let name = name_node.map(|name| self.name(name)).unwrap_or_default();
        let kind = match matched.form {
            Form::Lambda => FunctionKind::Lambda,
            _ if !in_class => FunctionKind::Plain,
            _ if constructor.is_some() || name == "__init__" || name == "constructor" => {
                FunctionKind::Constructor
            }
            _ => FunctionKind::Method,
        };
        let function = Function {
            name,
            kind,
            mark: self.mark(name_node.unwrap_or(node)),
            extent: self.mark(matched.part(Part::Extent).unwrap_or(node)),
            modifiers: self.modifiers(matched),
            variables: self.variables(matched).into(),
            returns: self.type_of(matched),
            ..Function::default()
        };
        let entered = self.out.enter(function);
        self.out.current().parameters = self.parameters(matched);
        let body = matched.part(if matched.form == Form::Field { Part::Value } else { Part::Body });
        let returns = self.out.current().returns.clone();
        let body = match body {
            Some(body) if body == node => Some(super::builder::effects(self.each_child(body))),
            Some(body) => Some(self.body(body, returns)),
            None => (kind == FunctionKind::Lambda).then_some(Expr::Unknown),
        };
        self.out.leave(entered, body)
    }

    fn body(&mut self, body: Node<'t>, returns: Option<Type>) -> Expr {
        match self.forms.form(body) {
            Some(Form::Block) => match self.expression(body) {
                Expr::Effects(inner) if matches!(*inner, [Expr::Effects(_)]) && self.spelling.is_lenient => {
                    inner.into_vec().remove(0)
                }
                block => block,
            },
            _ => Expr::Return(Box::new(self.expecting(returns, body))),
        }
    }

    /// An extension's receiver is its first.
    fn parameters(&mut self, matched: &Matched<'t>) -> Box<[Parameter]> {
        let mut parameters = Vec::new();
        if let Some(receiver) = matched.part(Part::Receiver) {
            let named = self
                .declared_in(receiver)
                .into_iter()
                .find(|&it| self.forms.form(it) == Some(Form::Parameter));
            parameters.extend(match named {
                Some(named) => self.parameter(named),
                None => {
                    let ty = Some(self.written_type(receiver));
                    Some(Parameter { ty, ..self.implicit_parameter(Parameter::RECEIVER, receiver) })
                }
            });
        }
        match matched.part(Part::Parameters) {
            Some(only) if self.forms.form(only) == Some(Form::Name) => {
                parameters.extend(self.parameter(only))
            }
            Some(list) => {
                for declared in self.without_parts(list.children().collect()) {
                    parameters
                        .extend(self.declared_in(declared).into_iter().filter_map(|it| self.parameter(it)));
                }
            }
            None if matched.has("it") => parameters.extend(
                matched.part(Part::Body).map(|body| self.implicit_parameter(Parameter::IMPLICIT, body)),
            ),
            None => {}
        }
        parameters.into()
    }

    /// One declaration may name several.
    fn declared_in(&self, node: Node<'t>) -> Vec<Node<'t>> {
        match self.forms.form(node) {
            Some(_) => vec![node],
            None => {
                node.children().filter(|&child| self.forms.form(child) == Some(Form::Parameter)).collect()
            }
        }
    }

    fn implicit_parameter(&mut self, name: &str, beside: Node<'t>) -> Parameter {
        let start = beside.span().bytes().start;
        let target = Expr::Name(name.into(), self.out.mark(start..start));
        self.out.declare(&target);
        let modifiers = Modifiers { keywords: ["implicit".into()].into(), ..Modifiers::default() };
        Parameter { target, gathers: Gathers::One, modifiers, ty: None, default: None }
    }

    fn parameter(&mut self, node: Node<'t>) -> Option<Parameter> {
        let matched = self.forms.of(node)?;
        let (gathers, target) = match (matched.part(Part::Rest), matched.part(Part::Keywords)) {
            (Some(rest), _) => (Gathers::Rest, rest),
            (_, Some(keywords)) => (Gathers::Keywords, keywords),
            _ => (Gathers::One, matched.part(Part::Target).unwrap_or(node)),
        };
        let default = matched.part(Part::Value).map(|value| self.expression(value));
        let target = if is_leaf(target) {
            Expr::Name(self.name(target), self.mark(target))
        } else {
            self.expression(target)
        };
        let (target, default) = match target {
            Expr::Either(both) if both.len() == 2 => (both[0].clone(), Some(both[1].clone())),
            target => (target, default),
        };
        self.out.declare(&target);
        let mut modifiers = self.modifiers(matched);
        if matched.part(Part::Field).is_some() {
            modifiers.keywords = ["field".into()].into();
        }
        Some(Parameter { target, gathers, modifiers, ty: self.type_of(matched), default })
    }

    fn variables(&self, matched: &Matched<'t>) -> Vec<Name> {
        let declared = matched.part(Part::Variables).into_iter().flat_map(Node::children);
        declared.map(|variable| Type::parse(variable.text()).name).collect()
    }

    /// Each modifier is a keyword, an annotation, or a list of both.
    fn modifiers(&mut self, matched: &Matched<'t>) -> Modifiers {
        let (mut keywords, mut annotations) = (matched.keywords.clone(), Vec::new());
        keywords.extend(matched.part(Part::Receiver).map(|_| Name::from("extension")));
        keywords.extend(
            (matched.form == Form::Field && matched.part(Part::Receiver).is_some())
                .then(|| Name::from("get")),
        );
        for modifier in matched.parts(Part::Modifiers) {
            let is_list = modifier.size() > 1 && self.forms.of(modifier).is_none();
            let nodes = if is_list { modifier.parts().collect() } else { vec![modifier] };
            for node in nodes {
                match self.forms.of(node) {
                    Some(annotation) if annotation.form == Form::Annotation => {
                        annotations.push(self.annotation(node, annotation));
                    }
                    Some(tag) if tag.form == Form::Tag => annotations.extend(self.tags(node)),
                    _ if is_leaf(node) && !node.is_comment() && !node.text().starts_with(['[', ']', ',']) => {
                        keywords.push(self.name(node))
                    }
                    _ => {}
                }
            }
        }
        if let Some(ty) =
            matched.part(Part::Type).filter(|ty| ty.text().contains(['(', '@']) && !self.spelling.is_lenient)
        {
            self.calls_within(ty, 0, &mut annotations);
        }
        Modifiers { keywords: keywords.into(), annotations: annotations.into() }
    }

    /// Each `key:"a,b"` of a struct's tag, as the annotation `key("a", "b")`.
    fn tags(&mut self, node: Node<'t>) -> Vec<Annotation> {
        let (mark, text) = (self.mark(node), node.text().replace("\\\"", "\""));
        let pieces = Vec::from_iter(text.get(1..).unwrap_or_default().split('"'));
        let annotation = |pair: &[&str]| {
            let callee = Expr::Name(pair[0].trim().trim_end_matches(':').into(), mark);
            let arguments = pair[1].split(',').map(|word| Expr::Text(word.into(), mark).into()).collect();
            Annotation {
                origin: Name::default(),
                is_in_type: false,
                call: Call { callee, arguments, ty: None, mark },
            }
        };
        pieces.chunks_exact(2).map(annotation).collect()
    }

    fn annotation(&mut self, node: Node<'t>, matched: &Matched<'t>) -> Annotation {
        let call = self.call(node, matched);
        let mut root = &call.callee;
        while let Expr::Member(object, ..) = root {
            root = object;
        }
        let import = self
            .out
            .code
            .imports
            .iter()
            .find(|import| import.local.is_some() && import.local == root.last_name());
        Annotation { origin: import.map(|import| import.module).unwrap_or_default(), is_in_type: false, call }
    }

    /// Annotations can stand inside a type: `Annotated[str, Field(alias="a")]`, `List<@Valid Line>`.
    fn calls_within(&mut self, node: Node<'t>, depth: u32, calls: &mut Vec<Annotation>) {
        match self.forms.of(node) {
            Some(call) if matches!(call.form, Form::Call | Form::Annotation) => {
                calls.push(Annotation { is_in_type: true, ..self.annotation(node, call) })
            }
            _ if depth < 8 => node.children().for_each(|child| self.calls_within(child, depth + 1, calls)),
            _ => {}
        }
    }
}
