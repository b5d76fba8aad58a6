//! What library functions do to values, by the behaviours in `tables/library.toml`.

use api_model::Name;

use super::{
    heap::{Kind, Owner, Slot},
    machine::Machine,
    value::{Arguments, Atom, Value},
};
use crate::tables::{Function, LIBRARY};

fn behaviour(path: Name) -> Option<Function> {
    let mut starts = path.rmatch_indices(['.', '/']).map(|(at, _)| at + 1).chain([0, 0]);
    let (last, last_two) = (starts.next()?, starts.next()?);
    [last_two, last].into_iter().find_map(|start| LIBRARY.functions.get(&path[start..].into())).copied()
}

fn last_name(path: Name) -> &'static str {
    path.as_str().rsplit('.').next().unwrap_or_default()
}

impl Machine<'_> {
    /// `None` unless the tables know this member of a library's module or class.
    pub(crate) fn library_member_call(
        &mut self,
        path: Name,
        name: Name,
        arguments: &Arguments,
    ) -> Option<Value> {
        let member = self.member(&Atom::Library(path).into(), name, arguments.site);
        let is_known = |atom| match atom {
            Atom::Library(path) => behaviour(path).is_some(),
            atom => matches!(atom, Atom::Client(_) | Atom::Class(_)),
        };
        member.any(is_known).then(|| match member.atoms().next() {
            Some(Atom::Client(client)) => self.client_step(client, name, arguments),
            _ => self.call(&member, arguments),
        })
    }

    pub(crate) fn library_function(&mut self, path: Name, arguments: &Arguments) -> Value {
        let Some(behaviour) = behaviour(path) else { return self.unknown_function(arguments) };
        let (site, first) = (arguments.site, arguments.at(0));
        let all_positional = || arguments.positional.iter().cloned().collect::<Value>();
        match behaviour {
            Function::Same => {
                let given = arguments.at_or(0, &["content", "data", "response"]);
                let is_status = |atom| matches!(atom, Atom::Library(path) if path.contains("Status."));
                given.only(|atom| !is_status(atom))
            }
            Function::Nothing => Value::default(),
            Function::Text => Value::text(""),
            Function::Format => self.format(&first, &arguments.after(1)),
            Function::JoinPaths => self.join_paths(&arguments.positional),
            Function::List | Function::Element => {
                let given =
                    all_positional().only(|atom| !atom.is_callable() && !matches!(atom, Atom::Scalar(_)));
                let elements = self.elements(&given).with(&given.only(|atom| matches!(atom, Atom::Text(_))));
                self.call_back(arguments, &elements);
                if behaviour == Function::List {
                    self.collection(Kind::List, site, &elements)
                } else {
                    elements
                }
            }
            Function::Pairs => {
                let mut items: Vec<Value> =
                    arguments.positional.iter().map(|given| self.values_of(given)).collect();
                if !path.ends_with("zip") {
                    items.insert(0, Value::unknown());
                }
                let pair = self.sequence(Kind::Tuple, site, &items);
                self.collection(Kind::List, site, &pair)
            }
            Function::Tuple => self.sequence(Kind::List, site, &arguments.positional),
            Function::Dictionary => self.dictionary_from(path, arguments),
            Function::AlternatingDictionary => {
                let id = self.allocate(Kind::Dictionary, site);
                for (pair, entry) in arguments.positional.chunks_exact(2).enumerate() {
                    self.put_under(id, &entry[0], &entry[1], arguments.site_of(2 * pair));
                }
                Atom::Object(id).into()
            }
            Function::Assign => {
                let sources = arguments.positional.iter().skip(1).cloned().collect();
                first.objects().for_each(|id| self.store(Owner::Object(id), Slot::Spread, &sources));
                first.with(&sources.only(Atom::is_payload))
            }
            Function::Attribute => {
                let path = arguments.at(1).texts().next().unwrap_or_default();
                path.split_terminator('.')
                    .fold(first, |value, name| self.member(&value, name.into(), arguments.site_of(1)))
            }
            Function::Getter => self.bound_method(all_positional(), Name::default(), arguments.site_of(0)),
            Function::Record => {
                let listed = self.elements(&arguments.at(1)).with(&arguments.at(1));
                let names = listed
                    .texts()
                    .flat_map(|text| text.as_str().split([' ', ',']))
                    .filter(|name| !name.is_empty());
                self.collection(Kind::Record, site, &names.map(Value::text).collect())
            }
            Function::Setting => {
                let default = arguments.at_or(1, &["default"]);
                first.texts().map(|key| self.setting(&key, &default)).collect::<Value>().or_unknown()
            }
            Function::Invoke => self.invoke_argument(arguments),
            Function::Callbacks => arguments.atoms(Atom::is_callable),
            Function::Observer => {
                let callbacks = self.callbacks(arguments);
                self.collection(Kind::Tuple, site, &callbacks)
            }
            Function::Instance => first.atoms().map(|atom| self.injected(atom)).collect(),
            Function::Require => {
                let module = |name: Name| match self.program.module(site.file, &name) {
                    Some(path) => Atom::Module(path).into(),
                    None => self.library_value(name, site),
                };
                first.texts().map(module).collect()
            }
            Function::Holder => {
                let content = self.call(&first.only(Atom::is_callable), &Arguments::new(site, []));
                self.collection(Kind::Holder, site, &content.with(&first.only(|atom| !atom.is_callable())))
            }
            Function::Held => self.unboxed(&first),
            Function::Promise => {
                let holder = self.collection(Kind::Holder, site, &Value::default());
                let resolve = self.bound_method(holder.clone(), "add".into(), site);
                self.call(&first, &Arguments::new(site, [resolve]));
                self.unboxed(&holder)
            }
            Function::State => self.react_state(arguments),
            Function::Query => self.query_hook(arguments),
            Function::Table => self.table(&first, site),
            Function::Render => self.render_call(arguments),
            Function::View => self.register_view(arguments),
            Function::Properties => Atom::Object(self.page_properties(site.file)).into(),
            Function::Component => self.pass_to_component(&first, &arguments.at(1), site),
            Function::Controller => self.controller_in_page(&first),
            Function::Router => self.new_router(arguments),
            Function::Route => {
                let router = self.allocate(Kind::Router, site);
                self.functional_route(router, last_name(path), arguments)
            }
            Function::Predicate => self.sequence(Kind::Tuple, site, &[Value::text(last_name(path)), first]),
            Function::DjangoPath => self.django_path(arguments),
            Function::DjangoInclude => self.django_include(&first, site),
        }
    }

    fn injected(&mut self, token: Atom) -> Value {
        match token {
            Atom::Class(class) => Atom::Object(self.shared_instance(class)).into(),
            Atom::Client(_) => token.into(),
            _ => Value::unknown(),
        }
    }

    /// `dict(a=1)`, `dict(other)`, `OrderedDict([("a", 1)])` or `jsonify(anything)`.
    fn dictionary_from(&mut self, path: Name, arguments: &Arguments) -> Value {
        let given = arguments.at(0);
        if path.ends_with("jsonify") && !arguments.positional.is_empty() {
            return given;
        }
        let made = self.keyword_dictionary(arguments);
        let Some(id) = made.objects().next() else { return made };
        let lists = given.only(|atom| self.is_sequence(atom));
        for pair in self.elements(&lists).objects() {
            let [key, value] = [0, 1].map(|position| self.at_position(&Atom::Object(pair).into(), position));
            self.put_under(id, &key, &value, self.object(pair).site);
        }
        let is_source = |atom| !self.is_sequence(atom) && !matches!(atom, Atom::Scalar(_) | Atom::Library(_));
        let sources = given.atoms().filter(|&atom| is_source(atom));
        let sources: Value =
            sources.map(|atom| if let Atom::Response(id) = atom { Atom::Body(id) } else { atom }).collect();
        self.store(Owner::Object(id), Slot::Spread, &sources);
        made
    }

    pub(crate) fn invoke_argument(&mut self, arguments: &Arguments) -> Value {
        let is_code = |atom: Atom| atom.is_callable() || matches!(atom, Atom::Class(_));
        match arguments.positional.iter().position(|argument| argument.any(is_code)) {
            Some(at) => self.call(&arguments.at(at).only(is_code), &arguments.after(at + 1)),
            None => self.unknown_function(arguments),
        }
    }

    /// A function of which nothing is known gives back the payloads that it is handed, as parsers,
    /// converters and copies do, and hands its other arguments to its callbacks.
    pub(crate) fn unknown_function(&mut self, arguments: &Arguments) -> Value {
        let data = arguments.atoms(|atom| atom.is_payload() || self.is_sequence(atom));
        let elements = self.elements(&data);
        let returned = if data.is_empty() { Value::default() } else { self.call_back(arguments, &elements) };
        if let Some(options) = arguments.positional.first().filter(|_| arguments.positional.len() == 1) {
            self.table(options, arguments.site);
        }
        let parsed = |atom| if let Atom::Response(id) = atom { Atom::Body(id) } else { atom };
        let payloads: Value = arguments.atoms(Atom::is_payload).atoms().map(parsed).collect();
        self.bind_to_type_argument(&payloads.with(&returned.only(Atom::is_traced)).or_unknown(), arguments)
    }
}
