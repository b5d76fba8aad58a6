//! Evaluates one function's body. Locals follow the order of statements; branches are joined.

use api_model::{Mark, Name, Scalar, url::HOLE};
use api_source::{
    lower::{CONTEXT, INCLUDE, WITH},
    summary::{Assign, Call, Dialect, Expr, Function, FunctionKind, Item, Key},
};

use super::{
    heap::{Kind, Owner, Slot},
    locals::Locals,
    machine::{Closure, Machine},
    program::{ClassRef, FunctionRef, Site},
    text::hinted,
    value::{Arguments, Atom, Value},
};

pub(crate) struct Frame<'a> {
    pub(crate) closure: Closure,
    pub(crate) function: &'a Function,
    pub(crate) dialect: Dialect,
    pub(crate) locals: Locals,
    pub(crate) this: Value,
    result: Value,
    /// The outermost object literal being built, which the functions inside it take as `this`.
    literal: Option<Atom>,
    /// A branch that is known to run has returned.
    is_done: bool,
}

impl Frame<'_> {
    pub(crate) fn site(&self, mark: Mark) -> Site {
        Site { file: self.closure.function.file, mark }
    }
}

impl<'a> Machine<'a> {
    pub(crate) fn frame(&mut self, closure: Closure) -> Frame<'a> {
        let function = self.program.function(closure.function);
        Frame {
            closure,
            function,
            dialect: self.program.code(closure.function.file).dialect,
            locals: Locals::new(function.locals.len()),
            this: self.this_of(closure),
            result: Value::default(),
            literal: None,
            is_done: false,
        }
    }

    pub(crate) fn evaluate_function(&mut self) -> Value {
        let (closure, arguments) = (self.activation().closure, self.activation().arguments.clone());
        let mut frame = self.frame(closure);
        let function = frame.function;
        for (position, parameter) in function.parameters.iter().enumerate() {
            let given = arguments.get(position).cloned().unwrap_or_default();
            let value = self.parameter_value(&mut frame, position, given);
            if parameter.modifiers.has("field") {
                self.set_member(&frame.this, parameter.name(), &value, frame.site(function.mark));
            }
            self.bind(&mut frame, &parameter.target, &value);
        }
        if let Some(body) = &function.body {
            self.evaluate(&mut frame, body);
        }
        match &function.returns {
            Some(declared) => {
                self.as_declared(frame.result, declared, self.scope_of(closure.function), function.name)
            }
            None => frame.result,
        }
    }

    /// Evaluates an annotation's argument or the like, which stands beside `function`.
    pub(crate) fn constant(
        &mut self,
        expression: &'a Expr,
        beside: FunctionRef,
        class: Option<ClassRef>,
    ) -> Value {
        if let Expr::Text(text, _) = expression {
            return Atom::Text(*text).into();
        }
        // A class's annotation can name that class's own constants.
        if let (Expr::Name(name, mark), Some(class)) = (expression, class)
            && let Some(value) = self.class_member(class, *name, Site { file: class.file, mark: *mark })
        {
            return value;
        }
        let mut frame = self.frame(Closure { function: beside, scope: None, this: None });
        self.evaluate(&mut frame, expression)
    }

    pub(crate) fn evaluate(&mut self, frame: &mut Frame<'a>, expression: &'a Expr) -> Value {
        if !self.affords_step() {
            return Value::unknown();
        }
        self.stack += 1;
        let value = self.evaluate_inner(frame, expression);
        self.stack -= 1;
        value
    }

    fn evaluate_inner(&mut self, frame: &mut Frame<'a>, expression: &'a Expr) -> Value {
        match expression {
            Expr::Unknown => Value::unknown(),
            Expr::Null => Value::default(),
            Expr::Boolean(_) => Atom::Scalar(Scalar::Boolean).into(),
            Expr::Integer(_) => Atom::Scalar(Scalar::Integer).into(),
            Expr::Scalar(scalar) => Atom::Scalar(*scalar).into(),
            Expr::Text(text, _) => Atom::Text(*text).into(),
            Expr::Name(name, mark) => self.look_up(frame, *name, frame.site(*mark)),
            Expr::This | Expr::Super => frame.this.clone(),
            Expr::Type(written) => {
                Atom::Type(self.resolve(written, self.scope_of(frame.closure.function))).into()
            }
            Expr::Function(index) => self.function_value(frame, *index),
            Expr::Class(index) => {
                self.class_value(frame, ClassRef { file: frame.closure.function.file, index: *index })
            }
            Expr::Member(object, name, mark) => {
                let receiver = self.evaluate(frame, object);
                self.note_if_lost(&receiver, object, *name, frame.site(*mark));
                self.member(&receiver, *name, frame.site(*mark))
            }
            Expr::Index(parts, mark) => self.index_expression(frame, parts, *mark),
            Expr::Call(call) => self.call_expression(frame, call),
            Expr::New(new) => {
                let arguments = self.arguments(frame, &new.arguments, new.mark);
                self.new_object(frame, new, &arguments)
            }
            Expr::Reference(object, name, mark) => {
                let receiver = self.evaluate(frame, object);
                self.bound_method(receiver, *name, frame.site(*mark))
            }
            Expr::Cast(cast) => {
                let value = self.evaluate(frame, &cast.0);
                self.as_declared(value, &cast.1, self.scope_of(frame.closure.function), Name::default())
            }
            Expr::Object(entries, mark) => self.object_literal(frame, entries, *mark),
            Expr::List(items, mark) | Expr::Tuple(items, mark) => {
                let kind = if matches!(expression, Expr::List(..)) { Kind::List } else { Kind::Tuple };
                let items = self.arguments(frame, items, *mark);
                self.sequence(kind, items.site, &items.positional)
            }
            Expr::Join(pieces, mark) => self.join(frame, pieces, *mark),
            Expr::Either(options) => options.iter().map(|option| self.evaluate(frame, option)).collect(),
            Expr::Then(steps) => steps.iter().fold(Value::default(), |_, step| self.evaluate(frame, step)),
            Expr::Effects(statements) => {
                for statement in statements {
                    if !frame.is_done {
                        self.evaluate(frame, statement);
                    }
                }
                Value::unknown()
            }
            Expr::Maybe(code) => {
                frame.locals.enter_branch();
                let value = self.evaluate(frame, code);
                frame.locals.leave_branch();
                value
            }
            Expr::When(parts) => self.for_actions(frame, &parts[0], &parts[1]),
            Expr::Element(source) => {
                let source = self.evaluate(frame, source);
                let source = self.unboxed(&source);
                self.elements(&source)
            }
            Expr::Assign(assign) => self.assignment(frame, assign),
            Expr::Delete(parts) => {
                let (object, key) = (self.evaluate(frame, &parts[0]), self.evaluate(frame, &parts[1]));
                self.delete_key(frame, &object, &key);
                Value::default()
            }
            Expr::Return(result) => {
                let value = self.evaluate(frame, result);
                frame.result.add(&value);
                Value::unknown()
            }
        }
    }

    fn for_actions(&mut self, frame: &mut Frame<'a>, actions: &'a Expr, code: &'a Expr) -> Value {
        let current = self.member(&frame.this.clone(), "action".into(), frame.site(frame.function.mark));
        let named: Vec<Name> = actions.each().into_iter().filter_map(Expr::text).collect();
        let is_decided = current.texts().count() == 1 && !named.is_empty();
        if !is_decided || current.texts().any(|action| named.contains(&action)) {
            self.evaluate(frame, code);
            frame.is_done = is_decided
                && matches!(code, Expr::Effects(steps) if matches!(steps.last(), Some(Expr::Return(_))));
        }
        Value::unknown()
    }

    /// A key that is only sometimes deleted is still served.
    fn delete_key(&mut self, frame: &Frame<'a>, object: &Value, key: &Value) {
        for id in object.objects().filter(|_| !frame.locals.is_in_branch()) {
            self.objects[id as usize].deleted.extend(key.texts());
        }
    }

    fn function_value(&mut self, frame: &mut Frame<'a>, index: u32) -> Value {
        let function = FunctionRef { index, ..frame.closure.function };
        let this = frame.literal.filter(|_| self.program.function(function).kind == FunctionKind::Plain);
        let value = self.closure_value(Closure { function, scope: Some(self.current), this });
        for decorator in &self.program.function(function).modifiers.annotations {
            self.route_decorator(frame, decorator, &value);
        }
        value
    }

    fn class_value(&mut self, frame: &mut Frame<'a>, class: ClassRef) -> Value {
        if self.program.class(class).scope != 0 {
            self.class_scopes.entry(class).or_insert(self.current);
        }
        let has_decorators = frame.dialect != Dialect::Java;
        for decorator in self.program.class(class).modifiers.annotations.iter().filter(|_| has_decorators) {
            self.route_decorator(frame, decorator, &Atom::Class(class).into());
            self.component_decorator(frame, decorator, class);
        }
        // Class-based views decorate their methods with a router's.
        for (method, declared) in self.program.methods_of(class).filter(|_| has_decorators) {
            for decorator in &declared.modifiers.annotations {
                let handler = self.closure_value(self.method_closure(method, None));
                self.route_decorator(frame, decorator, &handler);
            }
        }
        Atom::Class(class).into()
    }

    fn index_expression(&mut self, frame: &mut Frame<'a>, [object, key]: &'a [Expr; 2], mark: Mark) -> Value {
        let receiver = self.evaluate(frame, object);
        if let Expr::Integer(position) = key {
            return self.at_position(&receiver, *position);
        }
        if let Some(name) = key.text() {
            self.note_if_lost(&receiver, object, name, frame.site(mark));
        }
        let key = self.evaluate(frame, key);
        self.index(&receiver, &key, frame.site(mark))
    }

    pub(crate) fn arguments(&mut self, frame: &mut Frame<'a>, items: &'a [Item], mark: Mark) -> Arguments {
        let mut arguments = Arguments::new(frame.site(mark), []);
        for item in items {
            let value = self.evaluate(frame, &item.value);
            match &item.key {
                Key::Name(name, mark) => arguments.named.push((*name, value, *mark)),
                Key::SpreadKeywords => _ = arguments.keywords.add(&value),
                Key::Spread => match self.positions(&value) {
                    known if known.is_empty() => arguments.positional.push(self.elements(&value)),
                    known => arguments.positional.extend(known),
                },
                Key::None | Key::Computed(_) => arguments.positional.push(value),
            }
        }
        arguments.key_marks =
            items.iter().map(|item| if let Expr::Text(_, mark) = item.value { mark } else { mark }).collect();
        arguments
    }

    fn call_expression(&mut self, frame: &mut Frame<'a>, call: &'a Call) -> Value {
        let Expr::Member(object, name, _) = &call.callee else {
            let arguments = self.arguments(frame, &call.arguments, call.mark);
            return match &call.callee {
                Expr::This | Expr::Super => {
                    self.chain_constructor(frame, call.callee == Expr::Super, &arguments)
                }
                Expr::Name(name, _) if *name == WITH => self.widen_context(frame, &arguments.at(0)),
                Expr::Name(name, _) if *name == INCLUDE => {
                    let context = self.look_up(frame, CONTEXT.into(), arguments.site).with(&arguments.at(1));
                    let macros = self.render(&arguments.at(0), &context, arguments.site);
                    self.widen_context(frame, &macros)
                }
                Expr::Name(name, _) if frame.dialect == Dialect::Java => {
                    self.call_unqualified(frame, *name, &arguments)
                }
                callee => {
                    let callee = self.evaluate(frame, callee);
                    self.call(&callee, &arguments)
                }
            };
        };
        if **object == Expr::Super || object.as_call().is_some_and(|call| call.name() == "super") {
            let arguments = self.arguments(frame, &call.arguments, call.mark);
            return self.call_inherited(frame, *name, &arguments);
        }
        let receiver = self.evaluate(frame, object);
        let arguments = self.arguments(frame, &call.arguments, call.mark);
        if let Expr::Member(interceptors, stage, _) = &**object
            && *name == "use"
            && *stage == "response"
            && let Expr::Member(client, ..) = &**interceptors
        {
            let client = self.evaluate(frame, client);
            self.intercept_responses(&client, &arguments.at(0));
        }
        if let Some(key) = call.arguments.first().and_then(|key| key.value.text()).filter(|_| *name == "get")
        {
            self.note_if_lost(&receiver, object, key, arguments.site_of(0));
        }
        if frame.dialect == Dialect::Java && call.arguments.is_empty() && name.starts_with("get") {
            self.note_if_lost(&receiver, &Expr::Object(Box::default(), call.mark), *name, arguments.site);
        }
        let result = self.call_method(&receiver, *name, &arguments);
        match name.as_str() {
            "pop" | "remove" => self.delete_key(frame, &receiver, &arguments.at(0)),
            // A string builder changes in place.
            "append" if receiver.texts().next().is_some() => self.bind(frame, object, &result),
            _ => {}
        }
        result
    }

    fn widen_context(&mut self, frame: &mut Frame<'a>, more: &Value) -> Value {
        let context = self.look_up(frame, CONTEXT.into(), frame.site(frame.function.mark));
        self.assign_name(frame, CONTEXT.into(), &context.with(more), frame.site(frame.function.mark));
        more.clone()
    }

    fn object_literal(&mut self, frame: &mut Frame<'a>, entries: &'a [Item], mark: Mark) -> Value {
        let id = self.allocate(Kind::Dictionary, frame.site(mark));
        let outer = frame.literal;
        frame.literal.get_or_insert(Atom::Object(id));
        for Item { key, value } in entries {
            let value = self.evaluate(frame, value);
            match key {
                Key::Name(name, mark) => self.put(id, *name, &value, frame.site(*mark)),
                Key::Computed(key) => {
                    let key = self.evaluate(frame, key);
                    self.put_under(id, &key, &value, frame.site(mark));
                }
                _ => self.store(Owner::Object(id), Slot::Spread, &value),
            }
        }
        frame.literal = outer;
        if frame.dialect == Dialect::Script {
            self.wire_view_options(id, frame.site(mark));
        }
        Atom::Object(id).into()
    }

    fn join(&mut self, frame: &mut Frame<'a>, pieces: &'a [Expr], mark: Mark) -> Value {
        let mut values: Vec<Value> = pieces.iter().map(|piece| self.evaluate(frame, piece)).collect();
        if values.iter().any(|value| value.texts().next().is_some()) {
            if values[0].texts().next().is_none() && !values[0].any(|atom| matches!(atom, Atom::Library(_))) {
                values[0] = hinted(&names_in(&pieces[0]), &HOLE.to_string()).into();
            }
            // A field's initial "" does not make its segment vanish.
            for at in 1..values.len() {
                let follows_slash = values[at - 1].texts().any(|text| text.ends_with('/'));
                if follows_slash
                    && pieces[at].text().is_none()
                    && values[at].texts().all(|text| text.is_empty())
                {
                    values[at] = values[at].only(|atom| !matches!(atom, Atom::Text(_)));
                }
            }
            return self.concatenate(&values);
        }
        let all: Value = values.into_iter().collect();
        if all.any(|atom| self.is_sequence(atom)) {
            let elements = self.elements(&all);
            return self.collection(Kind::List, frame.site(mark), &elements);
        }
        if all.objects().next().is_some() {
            let merged = self.allocate(Kind::Dictionary, frame.site(mark));
            self.store(Owner::Object(merged), Slot::Spread, &all);
            return Atom::Object(merged).into();
        }
        Value::unknown()
    }

    fn assignment(&mut self, frame: &mut Frame<'a>, assign: &'a Assign) -> Value {
        let mut value = self.evaluate(frame, &assign.value);
        if let Some(declared) = &assign.ty {
            let name = assign.target.last_name().unwrap_or_default();
            value = self.as_declared(value, declared, self.scope_of(frame.closure.function), name);
        }
        self.bind(frame, &assign.target, &value);
        value
    }

    /// Assigns to a name, a member or a pattern.
    fn bind(&mut self, frame: &mut Frame<'a>, target: &'a Expr, value: &Value) {
        match target {
            Expr::Name(name, mark) => self.assign_name(frame, *name, value, frame.site(*mark)),
            Expr::Member(object, name, mark) => {
                let receiver = self.evaluate(frame, object);
                self.set_member(&receiver, *name, value, frame.site(*mark));
            }
            Expr::Index(parts, mark) => {
                let (receiver, key) = (self.evaluate(frame, &parts[0]), self.evaluate(frame, &parts[1]));
                self.set_index(&receiver, &key, value, frame.site(*mark));
            }
            Expr::Object(entries, _) => {
                for entry in entries {
                    let part = match entry.key {
                        Key::Name(name, mark) => {
                            self.note_if_lost(value, target, name, frame.site(mark));
                            self.member(value, name, frame.site(mark))
                        }
                        _ => value.clone(),
                    };
                    self.bind(frame, &entry.value, &part);
                }
            }
            Expr::List(items, _) | Expr::Tuple(items, _) => {
                for (position, item) in (0..).zip(items) {
                    let part = self.at_position(value, position);
                    self.bind(frame, &item.value, &part);
                }
            }
            Expr::Either(pattern_and_default) => {
                pattern_and_default.iter().take(1).for_each(|pattern| self.bind(frame, pattern, value));
            }
            _ => {}
        }
    }
}

/// The words of `config.courses().baseUrl()`, which may name the provider.
fn names_in(expression: &Expr) -> String {
    match expression {
        Expr::Name(name, _) => name.to_string(),
        Expr::Member(object, name, _) => format!("{}.{name}", names_in(object)),
        Expr::Call(call) => {
            let texts = call.arguments.iter().filter_map(|argument| argument.value.text());
            texts
                .fold(names_in(&call.callee), |names, text| format!("{names}.{text}"))
                .replace([' ', '/'], ".")
        }
        _ => String::new(),
    }
}
