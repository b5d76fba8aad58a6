//! HTTP clients. A client is a value that gathers a method and a URL step by step, until a step sends it.
//!
//! A step's name gives its method if it starts with one. Arguments are told apart by what they hold.

use api_model::{
    Name,
    mentions::Why,
    url::{HINT_START, HOLE, HTTP_METHODS, http_method},
};
use api_source::{index::is_path_like, program::Site};

use crate::{
    arguments::Arguments,
    heap::{Kind, Owner, Slot},
    machine::{Closure, Machine},
    payload::Payload,
    text::{is_url_like, text_atom},
    value::{Atom, PayloadId, Value},
};

/// Steps whose argument is a URL or a further piece of one.
const URL_STEPS: &[&str] =
    &["uri", "url", "path", "target", "baseUrl", "rootUri", "resource", "newBuilder", "create", "Request"];
const URL_OPTIONS: &[&str] = &["url", "uri", "path", "endpoint"];
const BASE_OPTIONS: &[&str] = &["base_url", "baseURL", "baseUrl", "prefixUrl"];
const METHOD_OPTIONS: &[&str] = &["method", "type"];
const PAYLOAD_STEPS: &[&str] = &["body", "bodyValue", "exchange"];
const PAYLOAD_OPTIONS: &[&str] = &["json", "data", "body"];
const QUERY_OPTIONS: &[&str] = &["params", "query", "searchParams"];
const HEADER_STEPS: &[&str] = &["header", "defaultHeader", "setHeader", "addHeader"];
const VERSION_STEPS: &[&str] = &["apiVersion", "defaultApiVersion"];
const MAX_HEADER_VALUE: usize = 12;
const CALLBACK_OPTIONS: &[&str] = &["success", "onSuccess"];
/// Stands for a request's own URL in what a client makes of each.
pub const REQUEST_URL: &str = "\u{4}";

/// One library's client. The step `""` is calling the client itself.
#[derive(Debug)]
pub struct Client {
    /// The steps that send and give a response, and those that give the parsed body.
    pub response: &'static [&'static str],
    pub body: &'static [&'static str],
    /// As `response`, but the class has steps of these names that do not send.
    pub instance_response: &'static [&'static str],
    /// Members that are no steps.
    pub member: fn(&mut Machine<'_>, &Value, Name, Site) -> Option<Value>,
}

impl Client {
    pub const fn new(response: &'static [&'static str], body: &'static [&'static str]) -> Self {
        Self { response, body, instance_response: &[], member: |_, _, _, _| None }
    }
}

impl PartialEq for Client {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Client {}

impl std::hash::Hash for Client {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.response.len(), self.body.len()).hash(state);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ClientState {
    /// `None` for a client that is known only by the shape of its calls.
    pub client: Option<&'static Client>,
    pub is_instance: bool,
    pub url: Value,
    pub method: Value,
    pub payload: Value,
    pub query: Value,
    /// As texts: `name=value`.
    pub headers: Value,
}

impl ClientState {
    pub fn of(client: &'static Client) -> Self {
        Self { client: Some(client), ..Self::default() }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Request {
    /// Empty if the method is not known.
    pub methods: Vec<Name>,
    pub urls: Vec<Name>,
    pub payload: Value,
    pub query: Value,
    pub headers: Vec<Name>,
    /// The body is handed on with no type to say which fields matter.
    pub is_passed_whole: bool,
    pub is_guess: bool,
}

/// One call on a client.
struct Step<'s> {
    name: Name,
    /// The method that the name implies.
    verb: Option<Name>,
    sends: bool,
    arguments: &'s Arguments,
    /// What the client makes of a URL.
    rewrites: Value,
}

/// `getForObject`, `HttpPost` and `GET` each name a method.
fn method_of_step(step: &str) -> Option<Name> {
    let step = step.trim_start_matches("Http").trim_start_matches('$');
    let step = if step.ends_with("Async") {
        step.char_indices().skip(1).find(|(_, c)| c.is_uppercase()).map_or(step, |(end, _)| &step[..end])
    } else {
        step
    };
    let verb = step.split("For").next()?.trim_end_matches("JSON").trim_end_matches("_json");
    http_method(if verb == "del" { "delete" } else { verb })
}

pub fn methods_in(value: &Value) -> Value {
    let named = |atom| match atom {
        Atom::Text(text) | Atom::Library(text) => {
            http_method(text.rsplit('.').next()?.trim_start_matches("Method")).map(Atom::Text)
        }
        _ => None,
    };
    value.atoms().filter_map(named).collect()
}

impl Machine<'_> {
    pub fn client(&mut self, state: ClientState) -> Value {
        Atom::Client(self.clients.insert_full(state).0 as u32).into()
    }

    /// The client that a library's name stands for.
    pub(crate) fn client_named(&mut self, path: Name, site: Site) -> Option<Value> {
        let dialect = self.program.code(site.file).dialect;
        if let Some(client) = self.registry.clients.get(dialect, path) {
            return Some(self.client(ClientState::of(client)));
        }
        // A step that is imported by itself.
        let (module, step) = path.rsplit_once('.').filter(|_| !dialect.rules().has_packages)?;
        let client = self.registry.clients.get(dialect, module.into())?;
        let client = self.client(ClientState::of(client));
        Some(self.bound_method(client, step.into(), site))
    }

    pub(crate) fn client_member(&mut self, id: u32, name: Name, site: Site) -> Value {
        let this = Value::from(Atom::Client(id));
        let known =
            self.clients[id as usize].client.and_then(|client| (client.member)(self, &this, name, site));
        known.unwrap_or_else(|| self.bound_method(this, name, site))
    }

    /// What the clients in a value have gathered.
    pub fn client_states(&self, clients: &Value) -> Vec<ClientState> {
        let state =
            |atom| if let Atom::Client(id) = atom { Some(self.clients[id as usize].clone()) } else { None };
        clients.atoms().filter_map(state).collect()
    }

    pub fn as_instance(&mut self, clients: &Value) -> Value {
        let instance = |atom| match atom {
            Atom::Client(id) => {
                self.client(ClientState { is_instance: true, ..self.clients[id as usize].clone() })
            }
            other => other.into(),
        };
        clients.atoms().map(instance).collect()
    }

    pub fn new_client(&mut self, client: &Value, type_name: Name, arguments: &Arguments) -> Value {
        let step = if method_of_step(&type_name).is_some() { type_name } else { "create".into() };
        let made = self.call_method(client, step, arguments);
        self.as_instance(&made)
    }

    pub fn client_step(&mut self, client: u32, step: Name, arguments: &Arguments) -> Value {
        let mut state = self.clients[client as usize].clone();
        let Some(row) = state.client else { return Value::unknown() };
        let gives_body = row.body.contains(&step.as_str());
        let sends = gives_body
            || row.response.contains(&step.as_str())
            || (state.is_instance && row.instance_response.contains(&step.as_str()));
        let rewrites =
            if sends { self.load(Owner::Client(client), Slot::Hidden("rewrites")) } else { Value::default() };
        self.apply_step(
            &mut state,
            &Step { name: step, verb: method_of_step(&step), sends, arguments, rewrites },
        );
        if !sends {
            return self.client(state);
        }
        let payload = self.send(state, arguments.site);
        // `get(Course.class)` gives the body, where `get()` gives the response.
        let is_converted = http_method(&step).is_some()
            && arguments.all().any(|given| given.any(|atom| matches!(atom, Atom::Type(_))));
        let response = if gives_body || is_converted { Atom::Body(payload) } else { Atom::Response(payload) };
        let response = self.bind_to_type_argument(&response.into(), arguments);
        let interceptors = self.load(Owner::Client(client), Slot::Hidden("interceptors"));
        let intercepted = self.call(&interceptors, &Arguments::new(arguments.site, [response.clone()]));
        self.deliver(if intercepted.any(Atom::is_payload) { intercepted } else { response }, arguments)
    }

    /// Lets functions replace each response of these clients, most often with its body.
    pub fn intercept_responses(&mut self, clients: &Value, interceptors: &Value) {
        self.set_up(clients, "interceptors", &interceptors.functions());
    }

    /// Says what these clients make of each URL, as texts that hold [`REQUEST_URL`].
    pub fn rewrite_urls(&mut self, clients: &Value, rewrites: &Value) {
        self.set_up(
            clients,
            "rewrites",
            &rewrites.only(|atom| matches!(atom, Atom::Text(text) if text.contains(REQUEST_URL))),
        );
    }

    fn set_up(&mut self, clients: &Value, what: &'static str, value: &Value) {
        for atom in clients.atoms() {
            if let Atom::Client(client) = atom {
                self.store(Owner::Client(client), Slot::Hidden(what), value);
            }
        }
    }

    /// Hands the response to the callbacks of `$.get(url, done)` or `exchangeToMono(read)`.
    fn deliver(&mut self, response: Value, arguments: &Arguments) -> Value {
        let listeners = self.option(arguments, CALLBACK_OPTIONS).with(&arguments.atoms(Atom::is_callable));
        let returned = self
            .call(&listeners.only(Atom::is_callable), &Arguments::new(arguments.site, [response.clone()]));
        if self.rules(arguments.site).enforces_types && returned.any(Atom::is_payload) {
            returned
        } else {
            response
        }
    }

    /// A keyword argument, or a key of an options object.
    fn option(&mut self, arguments: &Arguments, names: &[&str]) -> Value {
        let options = arguments
            .last()
            .only(|_| self.rules(arguments.site).has_structural_types)
            .with(&arguments.keywords);
        let holders = self.of_kind(&options, Kind::Dictionary);
        names.iter().map(|name| arguments.keyword(name).with(&self.key_of(&holders, name))).collect()
    }

    /// Each part takes what it recognises from the front of the arguments, and leaves the rest.
    fn apply_step(&mut self, state: &mut ClientState, step: &Step<'_>) {
        let Step { sends, arguments, .. } = *step;
        let rest =
            if sends && self.adopt_request(state, arguments) { &[] } else { arguments.positional.as_slice() };
        let after_method = self.take_method(state, step, rest);
        let is_addressed = after_method.len() < rest.len();
        let after_url = self.take_url(state, step, after_method, is_addressed);
        let is_all_options = after_url.len() == rest.len() && !self.option(arguments, URL_OPTIONS).is_empty();
        self.take_payload(state, step, if is_all_options { &[] } else { after_url });
        self.take_headers(state, step);
    }

    fn take_headers(&mut self, state: &mut ClientState, Step { name, arguments, .. }: &Step<'_>) {
        let listed = self.option(arguments, &["headers"]);
        let listed = self.of_kind(&listed, Kind::Dictionary);
        let mut headers =
            Vec::from_iter(self.entries(&listed).into_iter().map(|(name, value, _)| (name, value)));
        if HEADER_STEPS.contains(&name.as_str()) {
            headers.extend(arguments.at(0).texts().map(|name| (name, arguments.at(1))));
        } else if VERSION_STEPS.contains(&name.as_str()) {
            headers.push(("api-version".into(), arguments.at(0)));
        }
        for (name, value) in headers {
            // A value may be a secret, and only a short one chooses a handler.
            let short = self
                .spellings(&value)
                .into_iter()
                .map(|text| if text.len() > MAX_HEADER_VALUE { HOLE.to_string().into() } else { text });
            state.headers.add(&short.map(|text| Atom::Text(format!("{name}={text}").into())).collect());
        }
    }

    /// `client.send(request)`, where the request was built beforehand.
    fn adopt_request(&mut self, state: &mut ClientState, arguments: &Arguments) -> bool {
        let requests = self.client_states(&arguments.at(0));
        let urls = requests.iter().map(|request| request.url.clone()).collect();
        state.url = self.extended_url(&state.url, &urls);
        for request in &requests {
            state.method.add(&request.method);
            state.payload.add(&request.payload);
            state.headers.add(&request.headers);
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
            let has_url_after = given.len() > 1 && !first.texts().any(|text| is_url_like(&text));
            matches!(step.name.as_str(), "request" | "method" | "stream")
                && (has_url_after || !methods_in(first).is_empty())
        };
        let (named, rest) = match given.split_first() {
            Some((first, rest)) if leads(first) => (first.clone(), rest),
            _ => (given.iter().skip(1).map(methods_in).collect(), given),
        };
        let named = named.with(&self.option(step.arguments, METHOD_OPTIONS));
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
        let base = self.option(step.arguments, BASE_OPTIONS);
        state.url = self.extended_url(&state.url, &base);
        let builds_chains = self.rules(step.arguments.site).enforces_types;
        let is_url = |first: &Value| {
            let is_other = |atom| matches!(atom, Atom::Type(_) | Atom::Object(_) | Atom::Client(_));
            // In a chain the URL has a step of its own, and a verb after it takes the body.
            let is_chained = builds_chains && !state.url.is_empty() && http_method(&step.name).is_some();
            if !first.any(Atom::is_text) && first.any(is_other) {
                return false;
            }
            if is_chained && !URL_STEPS.contains(&step.name.as_str()) {
                return first.texts().any(|text| is_url_like(&text));
            }
            URL_STEPS.contains(&step.name.as_str())
                || ((step.sends || step.verb.is_some() || follows_method) && !first.any(Atom::is_callable))
        };
        let (address, rest) = match given.split_first() {
            Some((first, rest)) if is_url(first) => {
                // `uri(builder -> builder.path("/x").build())`.
                let builder = Arguments::new(step.arguments.site, [Value::text("")]);
                let built = self.call(&first.only(Atom::is_callable), &builder);
                (built.with(&first.only(|atom| !atom.is_callable())).or_unknown(), rest)
            }
            _ => (self.option(step.arguments, URL_OPTIONS), given),
        };
        let rewritten = step.rewrites.texts().flat_map(|rewrite| {
            address.texts().map(move |url| text_atom(&rewrite.replace(REQUEST_URL, &url)))
        });
        state.url = self.extended_url(&state.url, &rewritten.collect::<Value>().with(&address));
        rest
    }

    fn take_payload(&mut self, state: &mut ClientState, step: &Step<'_>, given: &[Value]) {
        let takes_body = step.verb.is_some_and(|verb| verb != "GET" && verb != "DELETE")
            || PAYLOAD_STEPS.contains(&step.name.as_str());
        let is_body =
            |value: &&Value| methods_in(value).is_empty() && !value.any(|atom| matches!(atom, Atom::Type(_)));
        let positional = given.iter().find(is_body).filter(|_| takes_body).cloned();
        state.payload.add(&positional.unwrap_or_else(|| self.option(step.arguments, PAYLOAD_OPTIONS)));
        state.query.add(&self.option(step.arguments, QUERY_OPTIONS));
        // What else is handed over may hold parameters.
        if step.arguments.keywords.any(|atom| atom.is_unknown())
            || (!takes_body
                && state.query.is_empty()
                && step.sends
                && given.iter().any(|value| is_body(&value)))
        {
            state.query.insert(Atom::Unknown(Why::Library));
        }
    }

    /// A piece that starts with its own scheme replaces the base.
    pub fn extended_url(&self, base: &Value, piece: &Value) -> Value {
        if piece.is_empty() {
            return base.clone();
        }
        let extend = |piece: Name| match piece {
            _ if base.is_empty() || piece.contains("://") => Atom::Text(piece).into(),
            _ => self.join_paths(&[base.clone(), Atom::Text(piece).into()]),
        };
        self.spellings(piece).into_iter().map(extend).collect()
    }

    pub fn send(&mut self, state: ClientState, site: Site) -> u32 {
        let is_known = !state.method.any(|atom| atom.is_unknown());
        let mut methods: Vec<Name> = state.method.texts().filter(|_| is_known).collect();
        if state.method.is_empty() {
            let has_data = !state.payload.is_empty() && self.rules(site).has_keyword_arguments;
            methods.push(if has_data { "POST" } else { "GET" }.into());
        }
        let request = Request {
            methods,
            urls: self.spellings(&state.url),
            payload: state.payload,
            query: state.query,
            headers: state.headers.texts().collect(),
            is_passed_whole: false,
            is_guess: false,
        };
        let (index, _) = self.requests.insert_full((self.current, site), request);
        self.activation().trace.requests.push(index as u32);
        self.payload(Payload::whole(index as u32))
    }

    /// A client from a package, or one too involved to follow: a verb called with something like a path.
    pub(crate) fn call_by_shape(&mut self, arguments: &Arguments) -> Option<Value> {
        let (name, verb) = (arguments.name, method_of_step(&arguments.name));
        if verb.is_none() && !matches!(name.as_str(), "request" | "fetch" | "ajax" | "exchange") {
            return None;
        }
        let mut state = ClientState::default();
        self.apply_step(&mut state, &Step { name, verb, sends: true, arguments, rewrites: Value::default() });
        // A server's route has this shape too, with a function that takes a request and a response.
        let takes_two = |closure: &Closure| self.program.function(closure.function).parameters.len() > 1;
        let is_route =
            arguments.positional.len() > 1 && self.closures_in(&arguments.last()).iter().any(takes_two);
        if is_route || !state.url.texts().any(|url| is_url_like(&url) && url.contains('/')) {
            return None;
        }
        let payload = self.send(state, arguments.site);
        Some(self.either_reply(payload, arguments))
    }

    /// A client whose source is here, but that was not seen to request the path that it is given.
    pub(crate) fn call_of_lost_client(
        &mut self,
        receiver: &Value,
        result: &Value,
        arguments: &Arguments,
    ) -> Option<Value> {
        let is_library = receiver.any(|atom| matches!(atom, Atom::Client(_)) || atom.is_payload())
            || !self.routers_in(receiver).is_empty();
        if is_library
            || !self.rules(arguments.site).has_structural_types
            || http_method(&arguments.name).is_none()
        {
            return None;
        }
        let given = arguments.at(0).with(&self.option(arguments, URL_OPTIONS));
        let path = given.texts().find(|text| may_be_requested(text))?;
        let word =
            path.split(['/', '?']).rfind(|word| word.chars().all(char::is_alphabetic) && !word.is_empty())?;
        let is_its_reply = |atom| match atom {
            Atom::Body(id) | Atom::Response(id) => self.requests[self.payloads[id as usize].request as usize]
                .urls
                .iter()
                .any(|url| url.contains(word)),
            _ => false,
        };
        if result.any(is_its_reply) {
            return None;
        }
        let reply = self.call_by_shape(arguments)?;
        Some(self.guessed(&reply).with(&result.without(Atom::is_payload)))
    }

    /// A path that is given to any other unknown function may be requested. It counts if it fits a route.
    pub(crate) fn guess_request(&mut self, arguments: &Arguments) -> Option<Value> {
        if self.registry.not_requests.contains(&arguments.name) {
            return None;
        }
        let given = arguments
            .positional
            .iter()
            .take(2)
            .cloned()
            .collect::<Value>()
            .with(&self.option(arguments, &["url", "endpoint"]));
        // Most paths in a server's scripts are those of files.
        let is_on_server = self.program.is_on_server(arguments.site.file);
        let is_address = |text: &str| !is_on_server || text.contains("://") || text.contains("api/");
        let url = given
            .only(|atom| matches!(atom, Atom::Text(text) if may_be_requested(&text) && is_address(&text)));
        if url.is_empty() {
            return None;
        }
        let named = HTTP_METHODS
            .into_iter()
            .find(|method| arguments.name.to_uppercase().starts_with(method))
            .map(Value::text);
        let method =
            methods_in(&given.with(&self.option(arguments, METHOD_OPTIONS))).with(&named.unwrap_or_default());
        let unknown = Value::unknown();
        let state = ClientState {
            url,
            method: method.or_unknown(),
            payload: unknown.clone(),
            query: unknown.clone(),
            ..ClientState::default()
        };
        let payload = self.send(state, arguments.site);
        let request = self.payloads[payload as usize].request;
        self.requests[request as usize].is_guess = true;
        Some(self.either_reply(payload, arguments).with(&unknown))
    }

    /// Whether it gives the response or its body is not known.
    fn either_reply(&mut self, payload: PayloadId, arguments: &Arguments) -> Value {
        let response = self.bind_to_type_argument(
            &Value::from_iter([Atom::Body(payload), Atom::Response(payload)]),
            arguments,
        );
        self.deliver(response, arguments)
    }
}

/// A path from the root or from a base, as opposed to a file's or a key that has a slash in it.
fn may_be_requested(text: &str) -> bool {
    let path = text.split('?').next().unwrap_or_default();
    let is_file = path
        .rsplit('/')
        .next()
        .and_then(|last| last.rsplit_once('.'))
        .is_some_and(|(_, end)| end.len() < 5 && end != "json");
    is_path_like(text)
        && !is_file
        && !text.contains('*')
        && (text.starts_with(['/', HOLE, HINT_START]) || text.starts_with("http") || text.starts_with("api/"))
}
