//! HTTP clients: gathers a request's method and URL, by the rows of `tables/clients.toml`.

use super::{
    heap::{Kind, Owner, Slot},
    machine::Machine,
    payload::Payload,
    program::{FunctionRef, Site},
    text::is_path_like,
    value::{Arguments, Atom, TypeId, Value},
};
use crate::{
    summary::{Dialect, Name},
    tables::{ANNOTATIONS, CLIENTS, TYPES},
    url::{HOLE, http_method},
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ClientState {
    /// `None` for a client that is known only by the shape of its calls.
    row: Option<usize>,
    is_instance: bool,
    url: Value,
    method: Value,
    payload: Value,
    query: Value,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    /// Empty if the method is not known.
    pub(crate) methods: Vec<Name>,
    pub(crate) urls: Vec<Name>,
    pub(crate) payload: Value,
    pub(crate) query: Value,
    /// The body is handed on with no type to say which fields matter.
    pub(crate) is_passed_whole: bool,
}

pub(crate) fn is_client_module(name: &str) -> bool {
    CLIENTS.rows.iter().any(|row| row.names.contains(&name.into()))
}

/// `getForObject`, `HttpPost` and `GET` each name a method.
fn method_of_step(step: &str) -> Option<Name> {
    let step = step.trim_start_matches("Http").trim_start_matches('$');
    let verb = step.split("For").next()?.trim_end_matches("JSON").trim_end_matches("_json");
    http_method(if verb == "del" { "delete" } else { verb })
}

fn methods_in(value: &Value) -> Value {
    let named = |atom| match atom {
        Atom::Text(text) | Atom::Library(text) => http_method(text.rsplit('.').next()?).map(Atom::Text),
        _ => None,
    };
    value.atoms().filter_map(named).collect()
}

impl<'a> Machine<'a> {
    fn client(&mut self, state: ClientState) -> Value {
        Atom::Client(self.clients.insert_full(state).0 as u32).into()
    }

    /// The client that a library's name stands for.
    pub(crate) fn client_named(&mut self, path: Name, site: Site) -> Option<Value> {
        let dialect = self.program.code(site.file).dialect;
        let row_of = |name: &str| {
            let name = Name::from_existing(name)?;
            CLIENTS
                .rows
                .iter()
                .position(|row| row.dialect.unwrap_or(Dialect::Java) == dialect && row.names.contains(&name))
        };
        let mut endings = path.match_indices('.').map(|(at, _)| &path[at + 1..]);
        if let Some(row) =
            row_of(&path).or_else(|| endings.find_map(row_of).filter(|_| dialect != Dialect::Python))
        {
            return Some(self.client(ClientState { row: Some(row), ..ClientState::default() }));
        }
        // `from requests import get`.
        let (module, step) = path.rsplit_once('.')?;
        let row = row_of(module).filter(|_| dialect != Dialect::Java)?;
        let client = self.client(ClientState { row: Some(row), ..ClientState::default() });
        Some(self.bound_method(client, step.into(), site))
    }

    pub(crate) fn as_instance(&mut self, clients: &Value) -> Value {
        let instance = |atom| match atom {
            Atom::Client(id) => {
                self.client(ClientState { is_instance: true, ..self.clients[id as usize].clone() })
            }
            other => other.into(),
        };
        clients.atoms().map(instance).collect()
    }

    pub(crate) fn new_client(&mut self, client: &Value, type_name: Name, arguments: &Arguments) -> Value {
        let step = if method_of_step(&type_name).is_some() { type_name } else { "create".into() };
        let made = self.call_method(client, step, arguments);
        self.as_instance(&made)
    }

    pub(crate) fn client_step(&mut self, client: u32, step: Name, arguments: &Arguments) -> Value {
        let mut state = self.clients[client as usize].clone();
        let Some(row) = state.row.map(|row| &CLIENTS.rows[row]) else { return Value::unknown() };
        let gives_body = row.body.contains(&step);
        let sends = gives_body
            || row.response.contains(&step)
            || (state.is_instance && row.instance_response.contains(&step));
        self.apply_step(&mut state, step, sends, arguments);
        if !sends {
            return self.client(state);
        }
        let payload = self.send(state, arguments.site);
        let is_converted = arguments
            .atoms(|atom| matches!(atom, Atom::Type(_)))
            .any(|_| method_of_step(&step) == http_method(&step));
        let response = if gives_body || (is_converted && http_method(&step).is_some()) {
            Atom::Body(payload)
        } else {
            Atom::Response(payload)
        };
        let response = self.bind_to_type_argument(&response.into(), arguments);
        self.deliver(response, arguments)
    }

    /// Hands the response to the callbacks of `$.get(url, done)` or `exchangeToMono(read)`.
    fn deliver(&mut self, response: Value, arguments: &Arguments) -> Value {
        let listeners =
            self.option(arguments, &CLIENTS.callback_options).with(&arguments.atoms(Atom::is_callable));
        let returned = self
            .call(&listeners.only(Atom::is_callable), &Arguments::new(arguments.site, [response.clone()]));
        let is_java = self.program.code(arguments.site.file).dialect == Dialect::Java;
        if is_java && returned.any(Atom::is_payload) { returned } else { response }
    }

    /// A keyword argument, or a key of an options object.
    fn option(&mut self, arguments: &Arguments, names: &[Name]) -> Value {
        let is_script = self.program.code(arguments.site.file).dialect == Dialect::Script;
        let options = arguments
            .positional
            .last()
            .filter(|_| is_script)
            .cloned()
            .unwrap_or_default()
            .with(&arguments.keywords);
        let mut holders = options.only(|atom| self.kind_of(atom) == Some(Kind::Dictionary));
        holders.clone().objects().for_each(|id| _ = holders.add(&self.spread_into(id)));
        let mut found = Value::default();
        for name in names {
            found.add(arguments.named(name).unwrap_or(&Value::default()));
            holders.objects().for_each(|id| _ = found.add(&self.load(Owner::Object(id), Slot::Key(*name))));
        }
        found
    }

    fn apply_step(&mut self, state: &mut ClientState, step: Name, sends: bool, arguments: &Arguments) {
        let verb = method_of_step(&step);
        let mut rest: &[Value] = &arguments.positional;
        for given in arguments.atoms(|atom| matches!(atom, Atom::Client(_))).atoms().filter(|_| sends) {
            let Atom::Client(id) = given else { continue };
            let request = self.clients[id as usize].clone();
            state.url = self.extended_url(&state.url, &request.url);
            (state.method, state.payload, rest) = (request.method, request.payload, &[]);
        }
        let takes_method_first =
            matches!(step.as_str(), "request" | "method" | "stream") && (rest.len() > 1 || !sends);
        let mut method = verb.map(Atom::Text).into_iter().collect::<Value>();
        if let Some((first, after)) = rest.split_first().filter(|_| takes_method_first) {
            (method, rest) = (methods_in(first).or_unknown(), after);
        }
        let is_form = |value: &Value| verb.is_some() && rest.len() > 1 && rest.last() == Some(value);
        if verb.is_none() && !rest.iter().any(is_form) {
            method.add(&rest.iter().skip(1).map(methods_in).collect());
            let optional = self.option(arguments, &CLIENTS.method_options);
            method.add(&if optional.is_empty() { optional } else { methods_in(&optional).or_unknown() });
        }
        if !method.is_empty() {
            state.method = method;
        }

        let base = self.option(arguments, &CLIENTS.base_options);
        state.url = self.extended_url(&state.url, &base);
        let is_address = |value: &&Value| {
            let is_other =
                |atom| matches!(atom, Atom::Type(_) | Atom::Object(_) | Atom::Client(_) | Atom::Body(_));
            value.texts().next().is_some() || !value.any(is_other)
        };
        // In a Java chain a verb takes the body, and the URL has a step of its own.
        let is_chained = self.program.code(arguments.site.file).dialect == Dialect::Java
            && !state.url.is_empty()
            && http_method(&step).is_some()
            && !rest.first().is_some_and(|first| first.texts().any(|text| is_path_like(&text)));
        let takes_url = CLIENTS.url_steps.contains(&step)
            || (!is_chained && (sends || verb.is_some() || takes_method_first));
        let mut address = if verb.is_none() || rest.len() < 2 {
            self.option(arguments, &CLIENTS.url_options)
        } else {
            Value::default()
        };
        if let Some(given) = rest
            .first()
            .filter(is_address)
            .filter(|first| takes_url && (!sends || !first.any(Atom::is_callable)))
        {
            // `uri(builder -> builder.path("/x").build())`.
            let built =
                self.call(&given.only(Atom::is_callable), &Arguments::new(arguments.site, [Value::text("")]));
            address = built.with(&given.only(|atom| !atom.is_callable())).or_unknown();
            rest = &rest[1..];
        }
        state.url = self.extended_url(&state.url, &address);

        let has_body = verb.is_some_and(|verb| verb != "GET" && verb != "DELETE") || step == "exchange";
        let positional = rest
            .iter()
            .find(|value| methods_in(value).is_empty() && !value.any(|atom| matches!(atom, Atom::Type(_))));
        let payload = match positional.filter(|_| has_body || CLIENTS.payload_steps.contains(&step)) {
            Some(payload)
                if rest.len() > 1
                    || !address.is_empty()
                    || step != "post"
                    || self.option(arguments, &CLIENTS.url_options).is_empty() =>
            {
                payload.clone()
            }
            _ => self.option(arguments, &CLIENTS.payload_options),
        };
        state.payload.add(&payload);
        state.query.add(&self.option(arguments, &CLIENTS.query_options));
        state.query.add(&arguments.keywords.only(|atom| atom == Atom::Unknown));
    }

    /// A piece that starts with its own scheme replaces the base.
    fn extended_url(&self, base: &Value, piece: &Value) -> Value {
        if piece.is_empty() {
            return base.clone();
        }
        let extend = |piece: Name| match piece {
            _ if base.is_empty() || piece.contains("://") => Atom::Text(piece).into(),
            _ => self.join_paths(&[base.clone(), Atom::Text(piece).into()]),
        };
        self.spellings(piece).into_iter().map(extend).collect()
    }

    fn send(&mut self, state: ClientState, site: Site) -> u32 {
        let is_known = !state.method.any(|atom| atom == Atom::Unknown);
        let mut methods: Vec<Name> = state.method.texts().filter(|_| is_known).collect();
        if state.method.is_empty() {
            let has_data =
                !state.payload.is_empty() && self.program.code(site.file).dialect == Dialect::Python;
            methods.push(if has_data { "POST" } else { "GET" }.into());
        }
        let request = Request {
            methods,
            urls: self.spellings(&state.url),
            payload: state.payload,
            query: state.query,
            is_passed_whole: false,
        };
        let (index, _) = self.requests.insert_full((self.current, site), request);
        self.activation().requests.push(index as u32);
        self.payload(Payload { request: index as u32, path: Default::default(), ty: None })
    }

    /// A client from a package, or one too involved to follow: a verb called with something like a path.
    pub(crate) fn call_by_shape(&mut self, name: Name, arguments: &Arguments) -> Option<Value> {
        if method_of_step(&name).is_none()
            && !matches!(name.as_str(), "request" | "fetch" | "ajax" | "exchange")
        {
            return None;
        }
        let mut state = ClientState::default();
        self.apply_step(&mut state, name, true, arguments);
        let is_route = arguments.positional.len() > 1 && arguments.positional.last()?.any(Atom::is_callable);
        if is_route || !state.url.texts().any(|url| is_path_like(&url) && url.contains('/')) {
            return None;
        }
        // Whether it gives the response or its body is not known.
        let payload = self.send(state, arguments.site);
        let response = self.bind_to_type_argument(
            &[Atom::Body(payload), Atom::Response(payload)].into_iter().collect(),
            arguments,
        );
        Some(self.deliver(response, arguments))
    }

    /// A method of a Feign, Spring HTTP, MicroProfile or Retrofit interface.
    pub(crate) fn call_declared_client(
        &mut self,
        method: FunctionRef,
        receiver: TypeId,
        returned: Option<TypeId>,
        arguments: &Arguments,
    ) -> Option<Value> {
        let mapping = self.mapping_of(method)?;
        let class = self.ty(receiver).class?;
        let marker = self.program.class(class).modifiers.any_annotation(&ANNOTATIONS.clients);
        if marker.is_none() && self.descendants(class).into_iter().any(|other| self.is_controller(other)) {
            return None;
        }
        let beside = FunctionRef { file: class.file, index: 0 };
        let mut argument = |expression: Option<&'a _>| {
            let value = expression
                .map(|expression| self.constant(expression, beside, Some(class)))
                .unwrap_or_default();
            value
                .texts()
                .filter(|text| !text.is_empty())
                .map(|text| self.with_settings(&text))
                .collect::<Value>()
        };
        let marker = marker.filter(|marker| !ANNOTATIONS.paths.iter().any(|path| path == marker.name()));
        let names: Vec<&str> = ANNOTATIONS.client_names.iter().map(Name::as_str).collect();
        let provider = argument(marker.and_then(|marker| marker.first_or(&names)));
        let address = argument(
            marker.and_then(|marker| ANNOTATIONS.client_urls.iter().find_map(|key| marker.named(key))),
        );
        let prefix = argument(marker.and_then(|marker| marker.named("path")));

        let label = provider.texts().next().unwrap_or(self.program.class(class).name);
        let configured = self.setting(&format!("quarkus.rest-client.{label}.url"), &Value::default());
        let hint = Value::from(super::text::hinted(
            &label.replace([crate::url::HINT_START, crate::url::HINT_END, HOLE], ""),
            "",
        ));
        let base = match () {
            () if !address.is_empty() => self.concatenate(&[hint, address]),
            () if marker.is_some_and(|marker| marker.name().ends_with("FeignClient")) => {
                self.concatenate(&[Value::text("http://"), provider])
            }
            () => self.concatenate(&[hint, configured]),
        };
        let mut state = ClientState { url: self.extended_url(&base, &prefix), ..ClientState::default() };
        for paths in [self.class_paths(receiver), mapping.paths] {
            state.url = self.extended_url(&state.url, &paths);
        }
        state.method = mapping.methods.into_iter().map(Atom::Text).collect();
        let query = self.allocate(Kind::Dictionary, arguments.site);
        for (parameter, given) in self.program.function(method).parameters.iter().zip(&arguments.positional) {
            if let Some(name) = self.query_name(parameter, method) {
                self.put(query, name, given, arguments.site);
            } else if parameter.modifiers.any_annotation(&ANNOTATIONS.query_maps).is_some() {
                state.query.insert(Atom::Unknown);
            } else if parameter.modifiers.annotations.is_empty()
                || parameter.modifiers.any_annotation(&ANNOTATIONS.request_bodies).is_some()
            {
                state.payload.add(given);
            }
        }
        state.query.insert(Atom::Object(query));
        let payload = self.send(state, arguments.site);
        let wrappers = std::iter::successors(returned, |&outer| self.content_type(outer));
        let is_wrapped = wrappers
            .into_iter()
            .any(|ty| self.ty(ty).class.is_none() && TYPES.responses.contains(&self.ty(ty).name));
        let response = Value::from(if is_wrapped { Atom::Response(payload) } else { Atom::Body(payload) });
        Some(returned.map_or(response.clone(), |ty| self.bind_unbound(&response, ty)))
    }
}
