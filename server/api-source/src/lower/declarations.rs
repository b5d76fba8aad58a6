//! Lowers imports, classes and functions by their forms.

use api_model::Name;
use precedent_syntax::FlatNode as Node;

use super::{
    expressions::Lowering,
    forms::{Form, MAX_DEPTH, Matched, Part},
};
use crate::summary::{
    Annotation, Class, ClassIndex, Expr, Field, Function, FunctionIndex, FunctionKind, Gathers, Import,
    Modifiers, Parameter, Type, exported,
};

impl<'t> Lowering<'_, 't> {
    pub(super) fn import(&mut self, matched: &Matched<'t>) -> Expr {
        let [name, alias, default, module] = [Part::Name, Part::Alias, Part::Default, Part::Module]
            .map(|part| matched.part(part).map(|n| self.name(n)));
        let Some(mut module) = module else {
            self.out.code.package = name.unwrap_or_default();
            return Expr::Unknown;
        };
        let mut local = alias.or(name).or(default);
        if local.is_none() && matched.part(Part::Everything).is_none() {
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
        if self.out.code.classes[index as usize].is_type() {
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
                _ => bases.push(Type::parse(base.text())),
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
            broken: node.has_error(),
            ..Class::default()
        };
        let index = self.out.code.classes.len() as ClassIndex;
        self.out.code.classes.push(class);
        let outer = self.out.class.replace(index);
        let mut bodies: Vec<Node<'t>> = matched.parts(Part::Body).collect();
        bodies.sort_by_key(|body| body.index());
        bodies.into_iter().flat_map(Node::children).for_each(|member| self.class_member(member, index));
        self.out.class = outer;
        index
    }

    fn class_member(&mut self, node: Node<'t>, class: ClassIndex) {
        if self.depth >= MAX_DEPTH {
            return;
        }
        self.depth += 1;
        match self.forms.of(node).map(|matched| (matched.form, matched)) {
            None => node.children().for_each(|child| self.class_member(child, class)),
            Some((Form::Class, matched)) => _ = self.class(node, matched, Vec::new()),
            Some((Form::Function, matched)) => {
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
        let initial = matched.part(Part::Value).map(|value| {
            let kind = FunctionKind::Initializer;
            let entered = self.out.enter(Function { name, kind, mark, extent, ..Function::default() });
            let body = Expr::Return(Box::new(self.expression(value)));
            self.out.leave(entered, Some(body))
        });
        Some(Field {
            name,
            modifiers: self.modifiers(matched),
            ty: self.type_of(matched),
            initial,
            mark,
            extent,
        })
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
        let parameters = match matched.part(Part::Parameters) {
            Some(only) if self.forms.form(only) == Some(Form::Name) => vec![only],
            list => list.into_iter().flat_map(Node::children).collect(),
        };
        let parameters = parameters.into_iter().filter_map(|parameter| self.parameter(parameter)).collect();
        self.out.current().parameters = parameters;
        let body = matched.part(Part::Body).map(|body| match self.forms.form(body) {
            _ if body == node => super::builder::effects(self.each_child(body)),
            Some(Form::Block) => self.expression(body),
            _ => Expr::Return(Box::new(self.expression(body))),
        });
        self.out.leave(entered, body)
    }

    fn parameter(&mut self, node: Node<'t>) -> Option<Parameter> {
        let matched = self.forms.of(node)?;
        let (gathers, target) = match (matched.part(Part::Rest), matched.part(Part::Keywords)) {
            (Some(rest), _) => (Gathers::Rest, rest),
            (_, Some(keywords)) => (Gathers::Keywords, keywords),
            _ => (Gathers::One, matched.part(Part::Target).unwrap_or(node)),
        };
        let default = matched.part(Part::Value).map(|value| self.expression(value));
        let (target, default) = match self.expression(target) {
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
        let (mut keywords, mut annotations) = (Vec::new(), Vec::new());
        for modifier in matched.parts(Part::Modifiers) {
            let is_list = modifier.size() > 1 && self.forms.of(modifier).is_none();
            let nodes = if is_list { modifier.parts().collect() } else { vec![modifier] };
            for node in nodes {
                match self.forms.of(node) {
                    Some(annotation) if annotation.form == Form::Annotation => {
                        annotations.push(self.annotation(node, annotation));
                    }
                    _ if !node.is_named() => keywords.push(self.name(node)),
                    _ => {}
                }
            }
        }
        if let Some(ty) = matched.part(Part::Type).filter(|ty| ty.text().contains(['(', '@'])) {
            self.calls_within(ty, 0, &mut annotations);
        }
        Modifiers { keywords: keywords.into(), annotations: annotations.into() }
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
