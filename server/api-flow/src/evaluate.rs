//! Evaluates one function's body. Locals follow the order of statements; branches are joined.

use api_model::{Mark, Name, Scalar, http::status_named, mentions::Why, url::HOLE};
use api_source::{
    languages::Rules,
    lower::{INCLUDE, WITH},
    program::{ClassRef, FunctionRef, Site},
    summary::{Call, Expr, Function, FunctionKind, Item, Key, Modifiers},
};

use crate::{
    arguments::Arguments,
    heap::{Kind, Owner, Slot},
    locals::Locals,
    machine::{Closure, Machine},
    registry::Decoration,
    text::{hinted, is_exact},
    value::{Atom, Value},
};

pub struct Frame<'a> {
    pub closure: Closure,
    pub function: &'a Function,
    pub rules: &'static Rules,
    pub locals: Locals,
    pub this: Value,
    /// What bare names may be members of besides, innermost first.
    pub(crate) receivers: Vec<Value>,
    result: Value,
    /// The outermost object literal being built, which the functions inside it take as `this`.
    literal: Option<Atom>,
    /// A branch that is known to run has returned.
    is_done: bool,
}

impl Frame<'_> {
    pub fn site(&self, mark: Mark) -> Site {
        Site { file: self.closure.function.file, mark }
    }
}

impl<'a> Machine<'a> {
    pub fn frame(&mut self, closure: Closure) -> Frame<'a> {
        let function = self.program.function(closure.function);
        Frame {
            closure,
            function,
            rules: self.program.rules(closure.function.file),
            locals: Locals::new(function.locals.len()),
            this: self.this_of(closure),
            receivers: Vec::new(),
            result: Value::default(),
            literal: None,
            is_done: false,
        }
    }

    pub fn evaluate_function(&mut self) -> Value {
        let (closure, arguments) = (self.activation().closure, self.activation().arguments.clone());
        let mut frame = self.frame(closure);
        self.site = self.site_of(closure.function);
        let function = frame.function;
        for (position, parameter) in function.parameters.iter().enumerate() {
            let given = arguments.get(position).cloned().unwrap_or_default();
            let value = self.parameter_value(&mut frame, position, given);
            if parameter.modifiers.has("field") {
                self.set_member(&frame.this, parameter.name(), &value, frame.site(function.mark));
            }
            self.bind(&mut frame, &parameter.target, &value);
        }
        if frame.rules.has_implicit_this {
            frame.receivers = self.implicit_receivers(&frame);
        }
        if let Some(body) = &function.body {
            self.evaluate(&mut frame, body);
        }
        match &function.returns {
            Some(declared) => {
                let scope = self.scope_in(&frame);
                self.as_declared(frame.result, declared, scope, function.name)
            }
            None => frame.result,
        }
    }

    /// Evaluates an annotation's argument or the like, which stands beside `function`.
    pub fn constant(&mut self, expression: &'a Expr, beside: FunctionRef, class: Option<ClassRef>) -> Value {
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

    pub fn evaluate(&mut self, frame: &mut Frame<'a>, expression: &'a Expr) -> Value {
        // Declarations are still made, so that what follows a costly statement is asked about later.
        let is_declaring = matches!(
            expression,
            Expr::Effects(_)
                | Expr::Assign(_)
                | Expr::Function(_)
                | Expr::Class(_)
                | Expr::Text(..)
                | Expr::Name(..)
        );
        if !(self.affords(1) || (is_declaring && frame.closure.function.index == 0)) {
            return Value::unknown_as(Why::Limit);
        }
        self.stack += 1;
        let value = self.evaluate_inner(frame, expression);
        self.stack -= 1;
        value
    }

    fn evaluate_inner(&mut self, frame: &mut Frame<'a>, expression: &'a Expr) -> Value {
        match expression {
            Expr::Unknown => Value::computed(),
            Expr::Null => Value::default(),
            Expr::Boolean(_) => Atom::Scalar(Scalar::Boolean).into(),
            Expr::Integer(_) => Atom::Scalar(Scalar::Integer).into(),
            Expr::Scalar(scalar) => Atom::Scalar(*scalar).into(),
            Expr::Text(text, _) => Atom::Text(*text).into(),
            Expr::Name(name, mark) => self.look_up(frame, *name, frame.site(*mark)),
            Expr::This => frame.receivers.first().unwrap_or(&frame.this).clone(),
            Expr::Super => frame.this.clone(),
            Expr::Type(written) => {
                Atom::Type(self.resolve(written, self.scope_of(frame.closure.function))).into()
            }
            Expr::Function(index) => self.function_value(frame, *index),
            Expr::Class(index) => {
                self.class_value(frame, ClassRef { file: frame.closure.function.file, index: *index })
            }
            Expr::Member(object, name, mark) => {
                let receiver = self.evaluate(frame, object);
                self.member(&receiver, *name, frame.site(*mark))
            }
            Expr::Index(parts, mark) => self.index_expression(frame, parts, *mark),
            Expr::Call(call) => self.call_expression(frame, call),
            Expr::New(new) => {
                let arguments = self.arguments(frame, &new.arguments, new.mark);
                match &new.entries {
                    Some(entries) => self.literal(frame, new, entries, &arguments),
                    None => self.new_object(frame, new, &arguments),
                }
            }
            Expr::Reference(object, name, mark) => {
                let receiver = self.evaluate(frame, object);
                self.bound_method(receiver, *name, frame.site(*mark))
            }
            Expr::Cast(cast) => {
                let value = self.evaluate(frame, &cast.0);
                let scope = self.scope_in(frame);
                self.as_declared(value, &cast.1, scope, Name::default())
            }
            Expr::Object(entries, mark) => self.object_literal(frame, entries, *mark),
            Expr::List(items, mark) | Expr::Tuple(items, mark) => {
                let kind = if matches!(expression, Expr::List(..)) { Kind::List } else { Kind::Tuple };
                let string = |item: &Item| {
                    if let Expr::Text(text, mark) = item.value {
                        Some((text, frame.site(mark)))
                    } else {
                        None
                    }
                };
                let strings = Vec::from_iter(items.iter().filter_map(string));
                let has_spread = items.iter().any(|item| matches!(item.key, Key::Spread));
                let items = self.arguments(frame, items, *mark);
                let list = self.sequence(kind, items.site, &items.positional);
                if let Some(id) = list.objects().next() {
                    let made = &mut self.objects[id as usize];
                    (made.has_spread, made.strings) = (has_spread, strings);
                }
                list
            }
            Expr::Join(pieces, mark) => self.join(frame, pieces, *mark),
            Expr::Either(options) => options.iter().map(|option| self.evaluate(frame, option)).collect(),
            Expr::Compare(parts, _, mark) => {
                for operand in &**parts {
                    let value = self.evaluate(frame, operand);
                    self.note_compared(operand, &value, frame.site(*mark));
                }
                Value::computed()
            }
            Expr::Then(steps) => steps.iter().fold(Value::default(), |_, step| self.evaluate(frame, step)),
            Expr::Effects(statements) => {
                for statement in statements {
                    if !frame.is_done {
                        self.evaluate(frame, statement);
                    }
                }
                Value::computed()
            }
            Expr::Maybe(code) => {
                frame.locals.enter_branch();
                let value = self.evaluate(frame, code);
                frame.locals.leave_branch();
                value
            }
            Expr::When(parts) => self.guarded(frame, parts),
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
                // What a generator yields is what it is resumed with.
                value
            }
        }
    }

    /// Passes over code that is for other values of a key, if that key is fixed.
    fn guarded(&mut self, frame: &mut Frame<'a>, [subject, values, code]: &'a [Expr; 3]) -> Value {
        let (held, mut wanted) = (self.evaluate(frame, subject), Value::default());
        values.each().into_iter().for_each(|value| _ = wanted.add(&self.evaluate(frame, value)));
        if let Expr::Name(_, mark) | Expr::Member(_, _, mark) = subject {
            self.note_compared(values, &wanted, frame.site(*mark));
        }
        let is_fixed = if let Expr::Member(object, key, _) = subject {
            let object = self.evaluate(frame, object);
            !object.is_empty()
                && object
                    .atoms()
                    .all(|atom| matches!(atom, Atom::Object(id) if self.object(id).fixed == Some(*key)))
        } else {
            false
        };
        let is_known =
            |value: &Value| value.atoms().all(|atom| matches!(atom, Atom::Text(text) if is_exact(&text)));
        let is_decided = is_fixed && is_known(&held) && is_known(&wanted);
        if !is_decided || held.any(|atom| wanted.any(|other| other == atom)) {
            self.evaluate(frame, code);
            let returns =
                matches!(code, Expr::Effects(steps) if matches!(steps.last(), Some(Expr::Return(_))));
            frame.is_done = is_decided && held.atoms().count() == 1 && returns;
        }
        Value::computed()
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
        self.decorate(frame, &self.program.function(function).modifiers, &value);
        value
    }

    fn class_value(&mut self, frame: &mut Frame<'a>, class: ClassRef) -> Value {
        if self.program.class(class).scope != 0 {
            self.class_scopes.entry(class).or_insert(self.current);
        }
        self.decorate(frame, &self.program.class(class).modifiers, &Atom::Class(class).into());
        for (method, declared) in
            self.program.methods_of(class).filter(|(_, it)| !it.modifiers.annotations.is_empty())
        {
            let function = self.closure_value(self.method_closure(method, None));
            self.decorate(frame, &declared.modifiers, &function);
        }
        Atom::Class(class).into()
    }

    /// Runs the decorators that some framework knows. The others are taken to change nothing.
    fn decorate(&mut self, frame: &mut Frame<'a>, modifiers: &'a Modifiers, target: &Value) {
        for annotation in modifiers.annotations.iter().filter(|_| frame.rules.runs_top_level) {
            // `@guarded(router.get, "/path")` hands its other arguments on to the decorator that it is given.
            let given = annotation
                .arguments
                .first()
                .filter(|first| matches!((&first.key, &first.value), (Key::None, Expr::Member(..))));
            let forms = [Some((&annotation.callee, 0)), given.map(|first| (&first.value, 1))];
            for (names, hook) in &self.hooks(frame.closure.function.file).decorator {
                let is_known = |(callee, _): &(&Expr, usize)| {
                    callee.last_name().is_some_and(|name| names.contains(&name.as_str()))
                };
                let Some((callee, skipped)) = forms.into_iter().flatten().find(is_known) else { continue };
                let receiver = if let Expr::Member(object, ..) = callee {
                    self.evaluate(frame, object)
                } else {
                    Value::default()
                };
                let mut arguments = self.arguments_of(frame, annotation);
                arguments.name = callee.last_name().unwrap_or_default();
                arguments.positional.drain(..skipped);
                hook(self, &Decoration { annotation, receiver, arguments, target: target.clone() });
            }
        }
    }

    fn index_expression(&mut self, frame: &mut Frame<'a>, [object, key]: &'a [Expr; 2], mark: Mark) -> Value {
        let receiver = self.evaluate(frame, object);
        if let Expr::Integer(position) = key {
            return self.at_position(&receiver, *position);
        }
        let key = self.evaluate(frame, key);
        self.index(&receiver, &key, frame.site(mark))
    }

    pub fn arguments(&mut self, frame: &mut Frame<'a>, items: &'a [Item], mark: Mark) -> Arguments {
        let mut arguments = Arguments::new(frame.site(mark), []);
        for item in items {
            let value = self.evaluate(frame, &item.value);
            match &item.key {
                Key::Name(name, mark) => arguments.named.push((*name, value, *mark)),
                Key::SpreadKeywords => _ = arguments.keywords.add(&value),
                // A list that is spread into its own successor would double with every run.
                Key::Spread if value.objects().any(|id| self.object(id).has_spread) => {
                    arguments.positional.push(self.elements(&value))
                }
                Key::Spread => match self.positions(&value) {
                    known if known.is_empty() => arguments.positional.push(self.elements(&value)),
                    known => arguments.positional.extend(known),
                },
                Key::None | Key::Computed(_) => arguments.positional.push(value),
            }
        }
        arguments.key_marks =
            items.iter().map(|item| if let Expr::Text(_, mark) = item.value { mark } else { mark }).collect();
        arguments.has_failure = items.iter().take(2).any(|item| is_failure(&item.value));
        arguments
    }

    fn arguments_of(&mut self, frame: &mut Frame<'a>, call: &'a Call) -> Arguments {
        let ty = call.ty.as_ref().map(|written| {
            let scope = self.scope_in(frame);
            self.resolve(written, scope)
        });
        let arguments = Arguments {
            name: call.callee.last_name().unwrap_or_default(),
            receiver: if let Expr::Member(object, ..) = &call.callee {
                object.last_name().unwrap_or_default()
            } else {
                Name::default()
            },
            ty,
            ..self.arguments(frame, &call.arguments, call.mark)
        };
        self.site = arguments.site;
        arguments
    }

    fn call_expression(&mut self, frame: &mut Frame<'a>, call: &'a Call) -> Value {
        let Expr::Member(object, name, _) = &call.callee else {
            let arguments = self.arguments_of(frame, call);
            let result = match &call.callee {
                Expr::This | Expr::Super => {
                    self.chain_constructor(frame, call.callee == Expr::Super, &arguments)
                }
                Expr::Name(name, _) if *name == WITH => self.widen_context(frame, &arguments.at(0)),
                Expr::Name(name, _) if *name == INCLUDE => self.include(frame, &arguments),
                Expr::Name(name, _) if frame.rules.has_implicit_this => {
                    self.call_unqualified(frame, *name, &arguments)
                }
                callee => {
                    let callee = self.evaluate(frame, callee);
                    self.call(&callee.or_unknown(), &arguments)
                }
            };
            return self.with_type_argument(result, &arguments);
        };
        if **object == Expr::Super || object.as_call().is_some_and(|call| call.name() == "super") {
            let arguments = self.arguments_of(frame, call);
            return self.call_inherited(frame, &arguments);
        }
        let receiver = self.evaluate(frame, object);
        let arguments = self.arguments_of(frame, call);
        let result = self.call_method(&receiver, *name, &arguments);
        match name.as_str() {
            "pop" | "remove" => self.delete_key(frame, &receiver, &arguments.at(0)),
            // A string builder changes in place.
            "append" if receiver.any(Atom::is_text) => self.bind(frame, object, &result),
            _ => {}
        }
        self.with_type_argument(result, &arguments)
    }

    pub(crate) fn object_literal(&mut self, frame: &mut Frame<'a>, entries: &'a [Item], mark: Mark) -> Value {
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
        let string = |entry: &Item| {
            if let (Key::Name(key, _), Expr::Text(_, mark)) = (&entry.key, &entry.value) {
                Some((*key, frame.site(*mark)))
            } else {
                None
            }
        };
        self.objects[id as usize].strings = entries.iter().filter_map(string).collect();
        let after_spread =
            entries.iter().skip_while(|entry| !matches!(entry.key, Key::Spread | Key::SpreadKeywords));
        self.objects[id as usize].overrides = after_spread
            .filter_map(|entry| if let Key::Name(name, _) = entry.key { Some(name) } else { None })
            .collect();
        for (_, hook) in self
            .hooks(frame.closure.function.file)
            .options
            .iter()
            .filter(|(key, _)| Item::named(entries, key).is_some())
        {
            hook(self, id, frame.site(mark));
        }
        Atom::Object(id).into()
    }

    fn join(&mut self, frame: &mut Frame<'a>, pieces: &'a [Expr], mark: Mark) -> Value {
        let mut values: Vec<Value> = pieces.iter().map(|piece| self.evaluate(frame, piece)).collect();
        if values.iter().any(|value| value.texts().next().is_some()) {
            // A word that stands in for a base until it is set is no part of a path.
            let is_placeholder = |text: Name| !text.is_empty() && !text.contains(['/', '.', ':', ' ', HOLE]);
            let is_set_later = pieces[0].as_call().is_some()
                && values[0].any(|atom| !atom.is_traced())
                && values[0].texts().all(is_placeholder);
            let is_named = values[0].any(|atom| matches!(atom, Atom::Library(_)));
            let is_lost = if values[0].any(Atom::is_text) { is_set_later } else { !is_named };
            if is_lost {
                // A number is no base, so it is the path's first variable.
                let is_number = values[0].any(
                    |atom| matches!(atom, Atom::Typed(ty) if self.scalar_of(ty) == Some(Scalar::Integer)),
                );
                let is_segment =
                    is_number && values.get(1).is_some_and(|next| next.texts().any(|it| it.starts_with('/')));
                values[0] = if is_segment {
                    Value::text(&format!("/{HOLE}"))
                } else {
                    hinted(&names_in(&pieces[0]), &HOLE.to_string()).into()
                };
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
            let joined = self.collection(Kind::List, frame.site(mark), &elements);
            joined.objects().for_each(|id| self.hide(id, "parts", &all));
            return joined;
        }
        if all.objects().next().is_some() {
            let merged = self.allocate(Kind::Dictionary, frame.site(mark));
            self.store(Owner::Object(merged), Slot::Spread, &all);
            return Atom::Object(merged).into();
        }
        Value::computed()
    }
}

/// `404`, `http.StatusNotFound` or `{ status: 404 }`.
fn is_failure(expression: &Expr) -> bool {
    match expression {
        Expr::Integer(number) => (400..600).contains(number),
        Expr::Member(holder, name, _) => {
            let is_status = name.starts_with("Status")
                || holder.last_name().is_some_and(|it| it.starts_with("HttpStatus"));
            is_status && status_named(name).is_some_and(|code| code >= 400)
        }
        Expr::Object(entries, _) if entries.len() < 4 => {
            Item::named(entries, "status").is_some_and(is_failure)
        }
        _ => false,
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
