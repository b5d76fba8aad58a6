//! HTTP clients: gathers a request's method and URL, by the rows of `tables/clients.toml`.

use std::sync::LazyLock;

use api_model::{Name, url::http_method};
use api_source::summary::Dialect;
use rustc_hash::FxHashMap;

use super::{
    heap::{Kind, Owner, Slot},
    machine::Machine,
    payload::Payload,
    program::Site,
    text::is_path_like,
    value::{Arguments, Atom, Value},
};
use crate::tables::{CLIENTS, ClientRow};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ClientState {
    /// `None` for a client that is known only by the shape of its calls.
    pub(super) row: Option<usize>,
    pub(super) is_instance: bool,
    pub(super) url: Value,
    pub(super) method: Value,
    pub(super) payload: Value,
    pub(super) query: Value,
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

static CLIENT_ROWS: LazyLock<FxHashMap<(Dialect, &str), usize>> = LazyLock::new(|| {
    let names = |(index, row): (usize, &'static ClientRow)| {
        row.names.iter().map(move |name| ((row.dialect.unwrap_or(Dialect::Java), name.as_str()), index))
    };
    CLIENTS.rows.iter().enumerate().flat_map(names).collect()
});

/// One call on a client.
struct Step<'s> {
    name: Name,
    /// The method that the name implies.
    verb: Option<Name>,
    sends: bool,
    arguments: &'s Arguments,
}

pub(crate) fn is_client_module(name: &str) -> bool {
    CLIENT_ROWS.contains_key(&(Dialect::Python, name))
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

impl Machine<'_> {
    fn client(&mut self, state: ClientState) -> Value {
        Atom::Client(self.clients.insert_full(state).0 as u32).into()
    }

    /// The client that a library's name stands for.
    pub(crate) fn client_named(&mut self, path: Name, site: Site) -> Option<Value> {
        let dialect = self.program.code(site.file).dialect;
        let row_of = |name: &str| CLIENT_ROWS.get(&(dialect, name)).copied();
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
        // JAX-RS's `get(Course.class)` gives the body, and its `get()` the response.
        let is_converted = http_method(&step).is_some()
            && arguments.all().any(|given| given.any(|atom| matches!(atom, Atom::Type(_))));
        let response = if gives_body || is_converted { Atom::Body(payload) } else { Atom::Response(payload) };
        let response = self.bind_to_type_argument(&response.into(), arguments);
        let interceptors = self.load(Owner::Registry, Slot::Position(client));
        let intercepted = self.call(&interceptors, &Arguments::new(arguments.site, [response.clone()]));
        self.deliver(if intercepted.any(Atom::is_payload) { intercepted } else { response }, arguments)
    }

    /// axios lets a client replace each response, most often with its body.
    pub(crate) fn intercept_responses(&mut self, clients: &Value, interceptor: &Value) {
        for atom in clients.atoms() {
            if let Atom::Client(client) = atom {
                self.store(Owner::Registry, Slot::Position(client), &interceptor.only(Atom::is_callable));
            }
        }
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

    /// Each part takes what it recognises from the front of the arguments, and leaves the rest.
    fn apply_step(&mut self, state: &mut ClientState, name: Name, sends: bool, arguments: &Arguments) {
        let step = Step { name, verb: method_of_step(&name), sends, arguments };
        let rest =
            if sends && self.adopt_request(state, arguments) { &[] } else { arguments.positional.as_slice() };
        let after_method = self.take_method(state, &step, rest);
        let is_addressed = after_method.len() < rest.len();
        let after_url = self.take_url(state, &step, after_method, is_addressed);
        let is_all_options =
            after_url.len() == rest.len() && !self.option(arguments, &CLIENTS.url_options).is_empty();
        self.take_payload(state, &step, if is_all_options { &[] } else { after_url });
    }

    /// `client.send(request)`, where the request was built beforehand.
    fn adopt_request(&mut self, state: &mut ClientState, arguments: &Arguments) -> bool {
        let as_request =
            |atom| if let Atom::Client(id) = atom { Some(self.clients[id as usize].clone()) } else { None };
        let requests: Vec<ClientState> = arguments.at(0).atoms().filter_map(as_request).collect();
        let urls = requests.iter().map(|request| request.url.clone()).collect();
        state.url = self.extended_url(&state.url, &urls);
        for request in &requests {
            state.method.add(&request.method);
            state.payload.add(&request.payload);
        }
        !requests.is_empty()
    }

    fn take_method<'v>(
        &mut self,
        state: &mut ClientState,
        step: &Step<'_>,
        given: &'v [Value],
    ) -> &'v [Value] {
        if let Some(verb) = step.verb {
            state.method = Atom::Text(verb).into();
            return given;
        }
        let leads = |first: &Value| {
            let has_url_after = given.len() > 1 && !first.texts().any(|text| is_path_like(&text));
            matches!(step.name.as_str(), "request" | "method" | "stream")
                && (has_url_after || !methods_in(first).is_empty())
        };
        let (named, rest) = match given.split_first() {
            Some((first, rest)) if leads(first) => (first.clone(), rest),
            _ => (given.iter().skip(1).map(methods_in).collect(), given),
        };
        let named = named.with(&self.option(step.arguments, &CLIENTS.method_options));
        if !named.is_empty() {
            state.method = methods_in(&named).or_unknown();
        }
        rest
    }

    fn take_url<'v>(
        &mut self,
        state: &mut ClientState,
        step: &Step<'_>,
        given: &'v [Value],
        follows_method: bool,
    ) -> &'v [Value] {
        let base = self.option(step.arguments, &CLIENTS.base_options);
        state.url = self.extended_url(&state.url, &base);
        let is_java = self.program.code(step.arguments.site.file).dialect == Dialect::Java;
        let is_url = |first: &Value| {
            let is_other = |atom| matches!(atom, Atom::Type(_) | Atom::Object(_) | Atom::Client(_));
            // In a Java chain the URL has a step of its own, and a verb after it takes the body.
            let is_chained = is_java && !state.url.is_empty() && http_method(&step.name).is_some();
            match () {
                () if first.texts().next().is_none() && first.any(is_other) => false,
                () if CLIENTS.url_steps.contains(&step.name) => true,
                () if is_chained => first.texts().any(|text| is_path_like(&text)),
                () => (step.sends || step.verb.is_some() || follows_method) && !first.any(Atom::is_callable),
            }
        };
        let (address, rest) = match given.split_first() {
            Some((first, rest)) if is_url(first) => {
                // `uri(builder -> builder.path("/x").build())`.
                let builder = Arguments::new(step.arguments.site, [Value::text("")]);
                let built = self.call(&first.only(Atom::is_callable), &builder);
                (built.with(&first.only(|atom| !atom.is_callable())).or_unknown(), rest)
            }
            _ => (self.option(step.arguments, &CLIENTS.url_options), given),
        };
        state.url = self.extended_url(&state.url, &address);
        rest
    }

    fn take_payload(&mut self, state: &mut ClientState, step: &Step<'_>, given: &[Value]) {
        let takes_body = step.verb.is_some_and(|verb| verb != "GET" && verb != "DELETE")
            || step.name == "exchange"
            || CLIENTS.payload_steps.contains(&step.name);
        let is_body =
            |value: &&Value| methods_in(value).is_empty() && !value.any(|atom| matches!(atom, Atom::Type(_)));
        let positional = given.iter().find(is_body).filter(|_| takes_body).cloned();
        state
            .payload
            .add(&positional.unwrap_or_else(|| self.option(step.arguments, &CLIENTS.payload_options)));
        state.query.add(&self.option(step.arguments, &CLIENTS.query_options));
        // What else is handed over may hold parameters, as jQuery's second argument does.
        if step.arguments.keywords.any(|atom| atom == Atom::Unknown)
            || (!takes_body
                && state.query.is_empty()
                && step.sends
                && given.iter().any(|value| is_body(&value)))
        {
            state.query.insert(Atom::Unknown);
        }
    }

    /// A piece that starts with its own scheme replaces the base.
    pub(super) fn extended_url(&self, base: &Value, piece: &Value) -> Value {
        if piece.is_empty() {
            return base.clone();
        }
        let extend = |piece: Name| match piece {
            _ if base.is_empty() || piece.contains("://") => Atom::Text(piece).into(),
            _ => self.join_paths(&[base.clone(), Atom::Text(piece).into()]),
        };
        self.spellings(piece).into_iter().map(extend).collect()
    }

    pub(super) fn send(&mut self, state: ClientState, site: Site) -> u32 {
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
}
