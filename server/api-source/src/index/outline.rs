//! What a file declares that could travel over HTTP, whichever framework sends it: members, keys and routes.

use api_model::{Mark, Name, NameSet, url::http_method};

use super::{
    is_key_like, is_path_like, is_shouted,
    words::is_enum,
    written::{Written, nullable_variables},
};
use crate::{
    languages::property_of_getter,
    summary::{Call, Class, Code, Expr, Function, Item, Key, Modifiers},
};

/// Calls whose keywords or first string become keys.
const KEYWORD_MAKERS: &[&str] = &["dict", "jsonify", "update", "OrderedDict"];
const KEY_SETTERS: &[&str] = &[
    "put",
    "putIfAbsent",
    "setdefault",
    "addProperty",
    "add",
    "set",
    "with",
    "writeStringField",
    "writeObjectField",
];
/// Dictionaries that come in with a request, or go elsewhere than into its response.
const NOT_REPLIES: &[&str] =
    &["validated_data", "attrs", "kwargs", "context", "session", "headers", "params", "environ", "config"];
/// The types of literals whose entries are keys.
const MAPS: &[&str] = &["map", "Map", "H", "Dictionary"];
/// Options that give a member another name on the wire.
const RENAMING: &[&str] = &["alias", "serialization_alias", "data_key", "dump_to"];

#[derive(Debug, Default)]
pub struct Outline {
    pub holders: Vec<Holder>,
    /// The paths that decorators and annotations give, each with the function or class that has it.
    pub routes: Vec<(Name, Name, Mark)>,
    /// The variables of the function being read that may hold null.
    nulls: NameSet,
}

/// A class, or the keys that a function puts into dictionaries.
#[derive(Debug, Default)]
pub struct Holder {
    /// The class, or the class around the function.
    pub class: Name,
    /// The function or the variable, and then the key, that a dictionary stands under.
    pub path: Vec<Name>,
    pub bases: Vec<Name>,
    /// The class whose members a serializer also sends.
    pub model: Name,
    /// Its members are only set, on objects of any class.
    pub is_filling: bool,
    pub members: Vec<(Name, Mark)>,
    pub written: Vec<Written>,
}

impl Outline {
    pub fn of(code: &Code) -> Self {
        let mut outline = Self::default();
        for class in code.classes.iter().filter(|class| !is_enum(class) && class.name != Class::OF_FILE) {
            outline.add_class(code, class);
            outline.add_routes(class.name, &class.modifiers);
        }
        for function in &code.functions {
            let class =
                function.class.map(|class| code.classes[class as usize].written_name()).unwrap_or_default();
            outline.nulls = nullable_variables(function);
            let mut holder = Holder {
                class,
                path: Vec::from_iter(Some(function.name).filter(|name| !name.is_empty())),
                ..Holder::default()
            };
            function
                .body
                .iter()
                .for_each(|body| outline.add_keys(body, &mut holder, function.name.is_empty()));
            outline.keep(holder);
            outline.add_setters(class, function, code.dialect.rules().has_accessors);
            outline.add_routes(function.name, &function.modifiers);
        }
        outline
    }

    fn keep(&mut self, mut holder: Holder) {
        let mut seen = NameSet::default();
        holder.members.retain(|&(name, _)| is_key_like(&name) && seen.insert(name));
        holder.written.retain(|it| {
            it.declared.is_some() || it.evident.is_some() || it.may_be_null || holder.is_filling
        });
        if !holder.members.is_empty() || !holder.model.is_empty() || !holder.written.is_empty() {
            self.holders.push(holder);
        }
    }

    /// A member that is no longer set is sent empty or not at all, and its class may be generated.
    fn add_setters(&mut self, class: Name, function: &Function, has_accessors: bool) {
        let mut holder = Holder { class, path: vec![function.name], is_filling: true, ..Holder::default() };
        function.body.iter().for_each(|body| {
            body.walk(&mut |expression| {
                let Some(call) = expression.as_call() else { return };
                if !has_accessors && call.name().starts_with(char::is_uppercase) {
                    for Item { key, value } in &call.arguments {
                        if let Key::Name(name, mark) = *key {
                            holder.written.push(Written::of_value(name, mark, value, &self.nulls));
                        }
                    }
                } else if let ([only], true) = (&*call.arguments, has_accessors) {
                    let set = call
                        .name()
                        .strip_prefix("set")
                        .and_then(|member| property_of_getter(&format!("get{member}")));
                    let member = set.or_else(|| is_builder_step(call).then(|| call.name().into()));
                    holder.members.extend(member.map(|name| (name, call.mark)));
                    holder.written.extend(
                        member.map(|name| Written::of_value(name, call.mark, &only.value, &self.nulls)),
                    );
                }
            });
        });
        self.keep(holder);
    }

    fn add_routes(&mut self, owner: Name, modifiers: &Modifiers) {
        for annotation in &modifiers.annotations {
            let is_route = http_method(annotation.name()).is_some()
                || ["route", "path", "mapping"]
                    .iter()
                    .any(|end| annotation.name().to_lowercase().ends_with(end));
            let second = annotation
                .arguments
                .get(1)
                .map(|item| &item.value)
                .filter(|it| it.text().is_some_and(|text| text.starts_with('/')));
            for path in
                second.or(annotation.first_or(&["value", "path", "uri"])).map(Expr::each).unwrap_or_default()
            {
                if let Expr::Text(text, mark) = path
                    && (is_route || text.starts_with('/'))
                {
                    self.routes.push((*text, owner, *mark));
                }
            }
        }
    }

    fn add_class(&mut self, code: &Code, class: &Class) {
        // An inner `Meta` or `Config` speaks for the class around it.
        let is_options = matches!(class.name.as_str(), "Meta" | "Config");
        let owner = class.outer.filter(|_| is_options).map_or(class, |outer| &code.classes[outer as usize]);
        let bases = owner.bases.iter().map(|base| base.simple_name().into()).collect();
        let mut holder = Holder { class: owner.written_name(), bases, ..Holder::default() };
        for field in class.fields.iter().filter(|field| !field.modifiers.has("static")) {
            let initial = field.initial.and_then(|index| code.functions[index as usize].only_result());
            let is_listing = ["fields", "columns", "attributes", "keys"]
                .iter()
                .any(|end| field.name.to_lowercase().ends_with(end));
            if is_listing
                && !["only", "exclude", "search", "filter", "order"]
                    .iter()
                    .any(|word| field.name.contains(word))
            {
                initial.iter().for_each(|list| {
                    list.walk(&mut |item| {
                        if let Expr::Text(name, mark) = item {
                            holder.members.push((*name, *mark))
                        }
                    })
                });
            }
            if is_options && field.name == "model" {
                holder.model = initial.and_then(Expr::last_name).unwrap_or_default();
            }
            if !is_options && !is_hidden(&field.modifiers) {
                let option = |call: &Call| RENAMING.iter().find_map(|key| call.named(key)?.text());
                let given = given_name(&field.modifiers).or_else(|| option(initial?.as_call()?));
                let name = given
                    .filter(|it| !it.is_empty())
                    .unwrap_or_else(|| (code.dialect.rules().key_of_member)(&field.name));
                holder.members.push((name, field.mark));
                holder.written.push(Written::of_field(name, field, initial));
            }
        }
        for method in class.methods.iter().map(|&method| &code.functions[method as usize]) {
            let is_getter = code.dialect.rules().has_accessors
                && method.parameters.is_empty()
                && !method.modifiers.has("static");
            let is_property = method
                .modifiers
                .annotations
                .iter()
                .any(|it| it.name().ends_with("property") || it.name() == "computed_field");
            let member =
                property_of_getter(&method.name).filter(|_| is_getter).or(is_property.then_some(method.name));
            let asked = member.or_else(|| method.name.strip_prefix("get_").map(Name::from));
            holder.written.extend(asked.map(|name| Written::of_method(name, method)));
            let Some(name) = member else { continue };
            let field = class.fields.iter().find(|field| field.name == name);
            if is_hidden(&method.modifiers) || given_name(&method.modifiers).is_some() {
                holder.members.retain(|(held, _)| *held != name);
            }
            if !is_hidden(&method.modifiers)
                && field.is_none_or(|field| {
                    !is_hidden(&field.modifiers) && given_name(&field.modifiers).is_none()
                })
            {
                holder.members.push((given_name(&method.modifiers).unwrap_or(name), method.mark));
            }
        }
        self.keep(holder);
    }

    /// A dictionary under a key is a holder of its own, and so is one in a variable of the top level.
    fn add_keys(&mut self, expression: &Expr, holder: &mut Holder, is_top_level: bool) {
        match expression {
            Expr::Object(entries, _) => return self.add_entries(entries, holder),
            Expr::New(new)
                if let Some(entries) = &new.entries
                    && MAPS.contains(&new.ty.simple_name()) =>
            {
                return self.add_entries(entries, holder);
            }
            // One of the views of a schema.
            Expr::List(items, _) | Expr::Tuple(items, _)
                if holder.path.len() > 1 && !holder.class.is_empty() && items.len() > 2 =>
            {
                let named = |item: &Item| {
                    if let Expr::Text(name, mark) = item.value { Some((name, mark)) } else { None }
                };
                holder
                    .members
                    .extend(items.iter().map(named).collect::<Option<Vec<_>>>().unwrap_or_default());
            }
            Expr::Call(call) if KEYWORD_MAKERS.contains(&call.name()) => {
                return self.add_entries(&call.arguments, holder);
            }
            Expr::Call(call) if call.arguments.len() > 1 => {
                let step = if call.name() == "of" { 2 } else { call.arguments.len() };
                // A resource is registered before its path.
                let second = call.arguments.get(1).filter(|it| {
                    step > 1
                        && it.value.text().is_some_and(|text| text.starts_with('/') && is_path_like(&text))
                });
                for item in call.arguments.iter().step_by(step).chain(second) {
                    match &item.value {
                        Expr::Text(text, mark) if is_path_like(text) => {
                            self.routes.push((*text, holder.path.first().copied().unwrap_or_default(), *mark))
                        }
                        Expr::Name(constant, mark) | Expr::Member(_, constant, mark)
                            if is_shouted(constant) && KEY_SETTERS.contains(&call.name()) =>
                        {
                            holder.members.push((*constant, *mark));
                        }
                        Expr::Text(key, mark)
                            if call.name() == "of" || KEY_SETTERS.contains(&call.name()) =>
                        {
                            let value =
                                call.arguments.iter().skip_while(|other| !std::ptr::eq(*other, item)).nth(1);
                            holder.members.push((*key, *mark));
                            holder.written.extend(
                                value.map(|it| Written::of_value(*key, *mark, &it.value, &self.nulls)),
                            );
                        }
                        _ => {}
                    }
                }
            }
            Expr::Assign(assign) => match &assign.target {
                Expr::Index(parts, _)
                    if parts[0].last_name().is_some_and(|name| NOT_REPLIES.contains(&name.as_str())) => {}
                Expr::Index(parts, mark) if let Some(key) = parts[1].text() => {
                    holder.members.push((key, *mark));
                    holder.written.push(Written::of_value(key, *mark, &assign.value, &self.nulls));
                    return self.add_nested(key, &assign.value, holder);
                }
                Expr::Name(name, _) if is_top_level => return self.add_nested(*name, &assign.value, holder),
                _ => {}
            },
            _ => {}
        }
        expression.children().into_iter().for_each(|child| self.add_keys(child, holder, is_top_level));
    }

    fn add_entries(&mut self, entries: &[Item], holder: &mut Holder) {
        for Item { key, value } in entries {
            if let Key::Name(name, mark) = key {
                holder.members.push((*name, *mark));
                holder.written.push(Written::of_value(*name, *mark, value, &self.nulls));
                self.add_nested(*name, value, holder);
            } else {
                self.add_keys(value, holder, false);
            }
        }
    }

    fn add_nested(&mut self, key: Name, value: &Expr, outer: &Holder) {
        let mut inner = Holder {
            class: outer.class,
            path: [outer.path.as_slice(), &[key]].concat(),
            ..Holder::default()
        };
        self.add_keys(value, &mut inner, false);
        self.keep(inner);
    }
}

/// Serializers agree on what such annotations are called.
pub(super) fn is_naming(annotation: &str) -> bool {
    annotation.ends_with("Property") && annotation.starts_with("Json")
        || annotation.ends_with("SerializedName")
        || ["JSONField", "JsonPropertyName", "SerialName", "Json", "json"].contains(&annotation)
}

fn given_name(modifiers: &Modifiers) -> Option<Name> {
    modifiers
        .annotations
        .iter()
        .filter(|annotation| is_naming(annotation.name()))
        .find_map(|it| it.first_or(&["value", "name"])?.text())
}

fn is_hidden(modifiers: &Modifiers) -> bool {
    modifiers.has("transient")
        || ["JsonIgnore", "Exclude"].iter().any(|name| modifiers.has_annotation(name))
        || given_name(modifiers).is_some_and(|name| name == "-")
}

/// `Course.builder().title(x)`, or `new Course().title(x)`.
fn is_builder_step(call: &Call) -> bool {
    let Expr::Member(receiver, ..) = &call.callee else { return false };
    match &**receiver {
        Expr::New(_) => true,
        Expr::Call(before) => before.name().ends_with("uilder") || is_builder_step(before),
        _ => false,
    }
}
