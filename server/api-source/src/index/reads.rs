//! Groups the names that a file reads by what they are read from.

use api_model::{Mark, Name, NameMap, http::is_header_like, mentions::Manner, surface::Form};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{forms::form_having, handling::Handling, is_key_like, is_shouted};
use crate::{
    languages::property_of_getter,
    lower::{COMPONENT, ROW_PROPERTIES},
    summary::{Call, ClassIndex, Code, Expr, FunctionIndex, FunctionKind, Item, Key},
};

/// Names for a component's own state, whose members a template sees as bare names.
const SELVES: &[&str] =
    &["self", "vm", "that", "_this", "$scope", "scope", "$ctrl", "ctrl", "props", "$props"];
/// Members that open a box, and so lead to the same data.
const BOXES: &[&str] = &["value", "current", "original", "raw"];
/// Methods that show their callback the elements of the receiver, and mostly give those back.
#[rustfmt::skip]
const KEEPING: &[&str] = &[
    "filter", "find", "findLast", "sort", "sorted", "toSorted", "slice", "reverse", "concat", "at", "pop", "shift", "first", "stream",
    "values", "json", "pipe", "findFirst", "orElse", "orElseThrow", "toList", "get", "getBody",
];
const VISITING: &[&str] = &[
    "map",
    "flatMap",
    "forEach",
    "some",
    "every",
    "findIndex",
    "reduce",
    "then",
    "subscribe",
    "each",
    "anyMatch",
    "ifPresent",
];
const MAX_LABELS: usize = 4;

#[derive(Debug, Default)]
pub struct FileIndex {
    pub receivers: Vec<Receiver>,
    /// Strings that look like paths, whatever they are passed to. A piece that is not known is a hole.
    pub paths: Vec<(Name, Mark)>,
    pub handlings: Vec<Handling>,
    /// The reads from something that is first tested for null.
    pub guarded: Vec<Mark>,
}

/// A variable or a path from one, or strings that are used alike.
#[derive(Debug, Default)]
pub struct Receiver {
    /// The receiver and the key that it is read from.
    pub parent: Option<(usize, Name)>,
    /// What the code calls it, and what it calls the things that it comes from.
    pub labels: Vec<Name>,
    pub reads: Vec<(Name, Mark)>,
    /// The keys that the file itself assigns to it.
    pub written: Vec<Name>,
    /// Its names stand in strings, which may or may not be keys.
    pub is_quoted: bool,
    /// The read that last gave it, while the file is walked.
    pub(super) last_read: Option<(Name, Mark)>,
}

pub(super) type Id = usize;

pub(super) struct Walker<'c> {
    code: &'c Code,
    pub(super) index: FileIndex,
    /// For each function around the code, its variables. The first also has the names that nothing declares.
    scopes: Vec<NameMap<Option<Id>>>,
    children: FxHashMap<(Id, Name), Id>,
    /// By the key or the function that they are given to.
    pub(super) strings: NameMap<Id>,
    /// For the class around the code, its instance.
    instance: Option<Id>,
    is_walked: Vec<bool>,
    /// What the functions around the code have tested so far.
    pub(super) guards: Vec<Id>,
    pub(super) handled: FxHashSet<(Id, Manner, Option<Mark>)>,
    /// In a template, a value that stands by itself may be a condition.
    is_in_template: bool,
}

impl FileIndex {
    pub fn of(code: &Code) -> Self {
        let (index, children, strings, guards, handled, is_in_template) = Default::default();
        let is_walked = vec![false; code.functions.len()];
        let mut walker = Walker {
            code,
            index,
            scopes: vec![NameMap::default()],
            children,
            strings,
            instance: None,
            is_walked,
            guards,
            handled,
            is_in_template,
        };
        walker.is_walked[0] = true;
        code.functions[0].body.iter().for_each(|body| _ = walker.walk(body));
        for class in 0..code.classes.len() {
            walker.class(class as ClassIndex);
        }
        code.template.into_iter().for_each(|template| walker.function(template, None));
        walker.index
    }
}

impl Walker<'_> {
    pub(super) fn fresh(&mut self, labels: impl IntoIterator<Item = Name>) -> Id {
        self.index.receivers.push(Receiver::default());
        let id = self.index.receivers.len() - 1;
        self.label(id, labels);
        id
    }

    fn label(&mut self, id: Id, labels: impl IntoIterator<Item = Name>) {
        let held = &mut self.index.receivers[id].labels;
        for label in labels {
            // A template numbers its aliases.
            let label = label.split_once('#').map_or(label, |(written, _)| written.into());
            if held.len() < MAX_LABELS && label.len() > 2 && !label.starts_with('<') && !held.contains(&label)
            {
                held.push(label);
            }
        }
    }

    pub(super) fn labels_of(&self, id: Option<Id>) -> Vec<Name> {
        id.map(|id| self.index.receivers[id].labels.clone()).unwrap_or_default()
    }

    fn depth_of(&self, name: Name) -> usize {
        self.scopes.iter().rposition(|scope| scope.contains_key(&name)).unwrap_or(0)
    }

    fn variable(&mut self, depth: usize, name: Name) -> Id {
        self.scopes[depth].get(&name).copied().flatten().unwrap_or_else(|| {
            let id = self.fresh([name]);
            self.scopes[depth].insert(name, Some(id));
            id
        })
    }

    fn child(&mut self, parent: Id, name: Name) -> Id {
        if BOXES.contains(&name.as_str()) {
            return parent;
        }
        self.children.get(&(parent, name)).copied().unwrap_or_else(|| {
            let id = self.fresh([name]);
            self.index.receivers[id].parent = Some((parent, name));
            self.index.receivers[id].is_quoted = self.index.receivers[parent].is_quoted;
            self.children.insert((parent, name), id);
            id
        })
    }

    pub(super) fn read(&mut self, receiver: Option<Id>, name: Name, mark: Mark) -> Id {
        let receiver = receiver.unwrap_or_else(|| self.fresh([]));
        self.index.receivers[receiver].reads.push((name, mark));
        let child = self.child(receiver, name);
        if child != receiver && !self.index.receivers[receiver].is_quoted {
            self.open(receiver, form_having(&name, false), Some(mark));
            self.index.receivers[child].last_read = Some((name, mark));
        }
        child
    }

    fn member(&mut self, object: &Expr, name: Name, mark: Mark) -> Id {
        if !is_self(object) {
            let receiver = self.walk(object);
            return self.read(receiver, name, mark);
        }
        // A class may be filled from a reply, and a component may be given one's fields as its properties.
        let whole = if object.last_name().is_some_and(|name| name.ends_with("props")) {
            Some(self.variable(0, "props".into()))
        } else {
            self.instance
        };
        whole.into_iter().for_each(|whole| self.index.receivers[whole].reads.push((name, mark)));
        self.variable(0, name)
    }

    fn class(&mut self, index: ClassIndex) {
        let class = &self.code.classes[index as usize];
        let instance = self.code.dialect.rules().has_structural_types.then(|| self.fresh([class.name]));
        let outer = std::mem::replace(&mut self.instance, instance);
        if let Some(instance) = instance {
            self.index.receivers[instance]
                .written
                .extend(class.methods.iter().map(|&method| self.code.functions[method as usize].name));
            // A component's template is an option of its decorator.
            class
                .modifiers
                .annotations
                .iter()
                .for_each(|decorator| self.items(&decorator.arguments, Name::default(), None));
        }
        let initial = class.fields.iter().filter_map(|field| field.initial);
        initial.chain(class.methods.iter().copied()).for_each(|function| self.function(function, None));
        self.instance = outer;
    }

    /// `given` is what a callback is shown.
    fn function(&mut self, index: FunctionIndex, given: Option<Id>) {
        if std::mem::replace(&mut self.is_walked[index as usize], true) {
            return;
        }
        let function = &self.code.functions[index as usize];
        self.scopes.push(function.locals.iter().map(|&name| (name, None)).collect());
        let (guards, was_in_template) = (self.guards.len(), self.is_in_template);
        self.is_in_template = function.kind == FunctionKind::Template;
        // A total comes before the element, and an index after it.
        let is_total = |name: Name| {
            ["acc", "sum", "total", "prev", "result", "memo"].iter().any(|start| name.starts_with(start))
        };
        let shown = usize::from(function.parameters.len() > 1 && is_total(function.parameters[0].name()));
        for (position, parameter) in function.parameters.iter().enumerate() {
            parameter.default.iter().for_each(|default| _ = self.walk(default));
            let value = given.filter(|_| position == shown).unwrap_or_else(|| self.fresh([]));
            self.bind(&parameter.target, Some(value));
            self.label(
                value,
                parameter.ty.iter().map(|ty| ty.simple_name().into()).filter(|_| given.is_none()),
            );
            if parameter.name().is_empty() {
                self.label(value, [function.name]);
            }
        }
        function.body.iter().for_each(|body| _ = self.walk(body));
        self.scopes.pop();
        self.guards.truncate(guards);
        self.is_in_template = was_in_template;
    }

    fn bind(&mut self, target: &Expr, value: Option<Id>) {
        match target {
            Expr::Name(name, _) => {
                let depth = self.depth_of(*name);
                // An outer variable is read elsewhere too, so it stays the receiver that it is.
                if depth + 1 < self.scopes.len() {
                    let variable = self.variable(depth, *name);
                    return self.take_after(variable, value);
                }
                if let Some(value) = value {
                    self.label(value, [*name]);
                    self.scopes[depth].insert(*name, Some(value));
                }
            }
            Expr::Member(object, name, _) => self.assign(object, *name, value),
            Expr::Index(parts, _) if let Some(name) = parts[1].text() => self.assign(&parts[0], name, value),
            Expr::Object(entries, _) => {
                let value = value.unwrap_or_else(|| self.fresh([]));
                for Item { key, value: target } in entries {
                    let part = if let Key::Name(name, mark) = key {
                        self.read(Some(value), *name, *mark)
                    } else {
                        value
                    };
                    self.bind(target, Some(part));
                }
            }
            Expr::List(items, _) | Expr::Tuple(items, _) => {
                for item in items {
                    let part = self.fresh(self.labels_of(value));
                    self.bind(&item.value, Some(part));
                }
            }
            Expr::Either(pattern_and_default) => {
                pattern_and_default.iter().take(1).for_each(|pattern| self.bind(pattern, value))
            }
            other => _ = self.walk(other),
        }
    }

    fn assign(&mut self, object: &Expr, name: Name, value: Option<Id>) {
        let holder = if is_self(object) { self.instance } else { self.walk(object) };
        holder.into_iter().for_each(|holder| self.index.receivers[holder].written.push(name));
        let assigned = match holder {
            Some(holder) if !is_self(object) => self.child(holder, name),
            _ => self.variable(0, name),
        };
        self.take_after(assigned, value);
    }

    /// A receiver that is assigned to stays itself, and is known by its value too.
    fn take_after(&mut self, assigned: Id, value: Option<Id>) {
        self.label(assigned, self.labels_of(value));
        let given = value
            .filter(|value| !self.guards.contains(value))
            .and_then(|value| self.index.receivers[value].last_read);
        let held = &mut self.index.receivers[assigned].last_read;
        *held = held.or(given);
    }

    /// Gives the receiver that the expression stands for.
    pub(super) fn walk(&mut self, expression: &Expr) -> Option<Id> {
        match expression {
            Expr::Name(name, _) => Some(self.variable(self.depth_of(*name), *name)),
            Expr::Member(object, name, mark) => Some(self.member(object, *name, *mark)),
            Expr::Reference(object, name, mark) => {
                let receiver = self.fresh(object.last_name());
                Some(self.read(Some(receiver), property_of_getter(name).unwrap_or(*name), *mark))
            }
            Expr::Index(parts, mark) if let Some(key) = parts[1].text() => {
                Some(self.member(&parts[0], key, *mark))
            }
            Expr::Index(parts, _) => {
                self.walk(&parts[1]);
                self.walk(&parts[0]).inspect(|&id| self.open(id, None, None))
            }
            Expr::Compare(parts, _, mark) => {
                self.compare(parts, *mark);
                None
            }
            Expr::When(parts) => {
                let subject = self.walk(&parts[0]);
                if let Some((_, mark)) =
                    subject.and_then(|id| self.index.receivers[id].last_read).or(name_and_mark(&parts[0]))
                {
                    self.compare_with(subject, &parts[1], mark);
                }
                parts[1..].iter().for_each(|part| _ = self.walk(part));
                None
            }
            Expr::Effects(statements) if self.is_in_template => {
                for statement in statements {
                    let is_loop =
                        matches!(statement, Expr::Assign(assign) if matches!(assign.value, Expr::Element(_)));
                    self.walk(statement).filter(|_| !is_loop).into_iter().for_each(|id| self.guard(id));
                }
                None
            }
            // A template's loop passes over null. An element is not the value that was read.
            Expr::Element(source) => self.walk(source).inspect(|&id| {
                self.guards.extend(self.is_in_template.then_some(id));
                self.open(id, Some(Form::LIST), None);
                self.index.receivers[id].last_read = None;
            }),
            Expr::Call(call) => self.call(call),
            Expr::New(new) => {
                self.items(&new.arguments, new.ty.name, None);
                new.entries.iter().for_each(|entries| self.items(entries, new.ty.name, None));
                new.body.into_iter().for_each(|class| self.class(class));
                None
            }
            Expr::Text(text, mark) => {
                self.string(*text, *mark, Name::default(), None);
                None
            }
            Expr::Join(pieces, mark) => {
                self.join(pieces, *mark);
                None
            }
            Expr::Object(items, _) | Expr::List(items, _) | Expr::Tuple(items, _) => {
                self.items(items, Name::default(), None);
                None
            }
            Expr::Function(index) => {
                self.function(*index, None);
                None
            }
            Expr::Class(index) => {
                self.class(*index);
                None
            }
            Expr::Assign(assign) => {
                let value =
                    self.value_for(&assign.value, assign.target.last_name().unwrap_or_default(), None);
                self.bind(&assign.target, value);
                value
            }
            Expr::Return(result) if let Expr::Tuple(items, _) = &**result => {
                self.items(items, "return".into(), None);
                None
            }
            Expr::Return(result) => self.walk(result).inspect(|&id| self.pass(id)),
            Expr::Maybe(code) => self.walk(code),
            Expr::Cast(cast) => self.walk(&cast.0),
            Expr::Either(options) => {
                let mut first = None;
                for (position, option) in options.iter().enumerate() {
                    let value = self.walk(option);
                    value.filter(|_| position + 1 < options.len()).into_iter().for_each(|id| self.guard(id));
                    first = first.or(value);
                }
                first
            }
            Expr::Then(steps) => steps.iter().fold(None, |_, step| self.walk(step)),
            other => {
                other.children().into_iter().for_each(|child| _ = self.walk(child));
                None
            }
        }
    }

    fn call(&mut self, call: &Call) -> Option<Id> {
        let name = Name::from(call.name());
        let Expr::Member(object, _, mark) = &call.callee else {
            if name == COMPONENT
                && let [_, properties, row] = &*call.arguments
                && let Expr::Object(properties, _) = &properties.value
            {
                let is_rows = |item: &&Item| {
                    matches!(item.key, Key::Name(key, _) if ROW_PROPERTIES.contains(&key.as_str()))
                        && item.value.last_name().is_some()
                };
                let rows = self.walk(properties.iter().find(is_rows).map_or(&row.value, |item| &item.value));
                self.items(properties, name, rows);
                return None;
            }
            let callee = self.walk(&call.callee);
            // A signal is read by calling it.
            return if call.arguments.is_empty() { callee } else { Some(self.result(call, name, None)) };
        };
        if call.arguments.is_empty()
            && !KEEPING.contains(&name.as_str())
            && (is_self(object) || self.code.dialect.rules().has_accessors)
        {
            return Some(self.member(object, property_of_getter(&name).unwrap_or(name), *mark));
        }
        let receiver = if is_self(object) { None } else { self.walk(object) };
        receiver.into_iter().for_each(|id| self.open(id, form_having(&name, true), Some(*mark)));
        if let ("equals" | "equalsIgnoreCase" | "includes" | "contains", [other]) =
            (name.as_str(), &*call.arguments)
        {
            let given = self.walk(&other.value);
            self.compare_with(given, object, *mark);
            self.compare_with(receiver, &other.value, *mark);
            return None;
        }
        let is_lookup = ["get", "opt", "path", "pop"].iter().any(|start| name.starts_with(start));
        if let Some(Item { value: Expr::Text(key, mark), .. }) = call.arguments.first()
            && is_lookup
            && (is_key_like(key) || is_header_like(key))
        {
            self.items(&call.arguments[1..], name, None);
            return Some(self.read(receiver, *key, *mark));
        }
        if let [Item { value: Expr::Name(constant, mark) | Expr::Member(_, constant, mark), .. }] =
            &*call.arguments
            && is_lookup
            && is_shouted(constant)
        {
            return Some(self.read(receiver, *constant, *mark));
        }
        // With a string, `get` asks for something else.
        let is_asking = call
            .arguments
            .first()
            .is_some_and(|first| matches!(first.value, Expr::Text(..) | Expr::Join(..)));
        let is_kept = KEEPING.contains(&name.as_str()) && !(name == "get" && is_asking);
        if !is_kept && !VISITING.contains(&name.as_str()) {
            return Some(self.result(call, name, receiver));
        }
        // What a callback is shown is an element, and not the value that was read.
        receiver.into_iter().for_each(|id| self.index.receivers[id].last_read = None);
        self.items(&call.arguments, name, receiver);
        Some(match receiver {
            Some(receiver) if is_kept => receiver,
            _ => self.fresh(self.labels_of(receiver)),
        })
    }

    /// A library's function is given its data first: `sortBy(courses, "title")`.
    fn result(&mut self, call: &Call, name: Name, receiver: Option<Id>) -> Id {
        let has_data = call
            .arguments
            .first()
            .is_some_and(|first| matches!(first.value, Expr::Name(..) | Expr::Member(..)));
        let data = call.arguments.first().filter(|_| has_data).and_then(|first| self.walk(&first.value));
        // These fail on null, as a member would.
        let opens = matches!(name.as_str(), "keys" | "entries" | "values" | "len" | "sorted");
        data.into_iter()
            .for_each(|id| if opens { self.open(id, None, Some(call.mark)) } else { self.pass(id) });
        self.items(&call.arguments[usize::from(has_data)..], name, data);
        self.fresh([vec![name], self.labels_of(receiver), self.labels_of(data)].concat())
    }

    /// `context` is the function that they are given to, and `data` what their callbacks and keys are about.
    fn items(&mut self, items: &[Item], context: Name, data: Option<Id>) {
        for Item { key, value } in items {
            match key {
                Key::Name(name, _) => _ = self.value_for(value, *name, data.filter(|_| context == COMPONENT)),
                Key::Computed(key) => _ = (self.walk(key), self.walk(value)),
                _ => {
                    let given = self.value_for(value, context, data).filter(|_| !context.is_empty());
                    given.into_iter().for_each(|id| self.pass(id));
                }
            }
        }
    }

    fn value_for(&mut self, value: &Expr, context: Name, data: Option<Id>) -> Option<Id> {
        match value {
            Expr::Text(text, mark) => self.string(*text, *mark, context, data),
            Expr::Function(index) => self.function(*index, data),
            Expr::List(items, _) | Expr::Tuple(items, _) => self.items(items, context, data),
            other => return self.walk(other),
        }
        None
    }
}

fn name_and_mark(expression: &Expr) -> Option<(Name, Mark)> {
    if let Expr::Name(name, mark) = expression { Some((*name, *mark)) } else { None }
}

fn is_self(object: &Expr) -> bool {
    match object {
        Expr::Either(optional) if let [object, Expr::Null] = &**optional => is_self(object),
        Expr::This => true,
        Expr::Name(name, _) => SELVES.contains(&name.split('#').next().unwrap_or_default()),
        Expr::Member(object, name, _) => {
            **object == Expr::This && matches!(name.as_str(), "props" | "$props" | "state")
        }
        _ => false,
    }
}
