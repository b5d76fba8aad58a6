//! Turns paths and operations into endpoints.

use api_model::{
    Name,
    surface::{Endpoint, Level, Media, Part, Reply, Routing, Shape, ShapeId, Terms},
    url::{Url, endpoint_key, mounted, route_path, segments},
};
use precedent_base::RelPath;

use super::{
    Loader, keywords,
    parameters::{Parameter, Parameters},
    references::At,
};

const METHODS: &[&str] = &["get", "put", "post", "delete", "patch", "head", "options", "trace", "query"];
const FORM_TYPES: &[&str] = &["application/x-www-form-urlencoded", "multipart/form-data"];

pub(super) struct Operation<'a> {
    pub(super) document: At<'a>,
    pub(super) item: At<'a>,
    pub(super) at: At<'a>,
    /// As the document writes it.
    pub(super) path: &'a str,
    pub(super) label: Name,
}

/// Of a document, a path or an operation.
fn servers(holder: At<'_>) -> Vec<String> {
    let expanded = |server: At<'_>| {
        let with_default = |url: String, (name, variable): (&str, At<'_>)| {
            url.replace(&format!("{{{name}}}"), variable.node.text_of("default").unwrap_or_default())
        };
        Some(server.entries_of("variables").fold(server.node.text_of("url")?.to_owned(), with_default))
    };
    let [host, base] = ["host", "basePath"].map(|key| holder.node.text_of(key));
    let older = host
        .or(base)
        .map(|_| host.map(|host| format!("//{host}")).unwrap_or_default() + base.unwrap_or_default());
    holder.items_of("servers").filter_map(expanded).chain(older).collect()
}

impl<'a> Loader<'a, '_> {
    /// Adds the endpoints that code does not already declare with a known response. With a `context`, paths
    /// start with the first server's, or else with the context. Without, they stay as they are written.
    pub fn add_document(&mut self, path: &RelPath, context: Option<&str>) {
        let Some(document) = self.documents.top(path) else { return };
        self.note_servers(&servers(document));
        let Some((paths, _)) = document.get("paths").and_then(|paths| self.resolve(paths)) else { return };
        for (path, written) in paths.entries().filter(|(path, _)| !path.starts_with("x-")) {
            let Some((item, _)) = self.resolve(written) else { continue };
            let usual = item.entries().filter(|(key, _)| METHODS.contains(&&*key.to_ascii_lowercase()));
            for (method, at) in usual.chain(item.entries_of("additionalOperations")) {
                let Some((at, _)) = self.resolve(at) else { continue };
                let method = Name::from(&method.to_ascii_uppercase());
                self.add_operation(
                    method,
                    context,
                    &Operation { document, item, at, path, label: format!("{method} {path}").into() },
                );
            }
        }
        self.build_shapes();
    }

    fn note_servers(&mut self, urls: &[String]) {
        for url in urls.iter().map(|url| Name::from(&*precedent_memory::scrub(url))) {
            if !self.surface.servers.contains(&url) {
                self.surface.servers.push(url);
            }
        }
    }

    /// The paths of the servers that are nearest to an operation, and whether those are not the document's.
    fn bases(&mut self, operation: &Operation<'a>, notes_hosts: bool) -> (Vec<Name>, bool) {
        let own = [operation.at, operation.item].into_iter().map(servers).find(|urls| !urls.is_empty());
        if let Some(own) = own.as_ref().filter(|_| notes_hosts) {
            self.note_servers(own);
        }
        let has_own = own.is_some();
        let urls = own.unwrap_or_else(|| servers(operation.document));
        (urls.iter().map(|url| Url::parse(url).path().into()).collect(), has_own)
    }

    fn add_operation(&mut self, method: Name, context: Option<&str>, operation: &Operation<'a>) {
        let (bases, has_own_servers) = self.bases(operation, context.is_some());
        let stated = bases.first().map(Name::as_str).filter(|base| *base != "/" && !base.contains('{'));
        let base = context.map(|context| route_path(stated.unwrap_or(context))).unwrap_or_default();
        let path = mounted(&base, operation.path);
        let (own, key) = (endpoint_key(&method, operation.path), endpoint_key(&method, &path));
        let is_same = |held: &Endpoint| {
            !held.is_from_spec && held.method == method && held.key.ends_with(&own[method.len() + 1..])
        };
        let is_known = |held: &Endpoint| !Level::new(self.surface, vec![held.response]).forms.is_empty();
        if self.surface.endpoints.iter().any(|held| is_same(held) && is_known(held)) {
            return;
        }
        self.surface.endpoints.retain(|held| held.key != key);

        let parameters = self.parameters(operation);
        let (bodies, is_body_required) = self.request(operation, &parameters);
        let replies = self.replies(operation);
        let has_success = replies.iter().any(|reply| reply.status.starts_with('2'));
        let successes = replies
            .iter()
            .filter(|reply| reply.status.starts_with(if has_success { "2" } else { "DEFAULT" }));
        let response = Shape::Union(successes.filter_map(|reply| main_body(&reply.bodies)).collect());
        let authorization = parameters.get(&("header", Name::from("authorization")));
        let security = Some(self.security(operation, authorization.is_some_and(|it| it.at.is("required"))));
        let mut styles = Vec::new();
        let endpoint = Endpoint {
            statuses: Vec::new(),
            method,
            path: path.into(),
            key,
            context_segments: segments(&base).len(),
            handler: operation.at.node.text_of("operationId").unwrap_or_default().into(),
            response: self.surface.add(response),
            request: main_body(&bodies),
            parameters: Part::PARAMETERS
                .into_iter()
                .filter_map(|part| {
                    Some((part, self.parameter_object(operation, &parameters, part, &mut styles)?))
                })
                .collect(),
            terms: Some(Box::new(Terms {
                retirement: keywords::retirement([operation.at]),
                is_body_required,
                bodies,
                replies,
                security,
                styles,
                bases: if context.is_some() { Vec::new() } else { bases },
                has_own_servers,
            })),
            routing: Routing::default(),
            is_from_spec: true,
            place: self.place(operation.at),
        };
        self.surface.endpoints.push(endpoint);
    }

    /// The bodies that an operation takes, and whether it needs one.
    fn request(&mut self, operation: &Operation<'a>, parameters: &Parameters<'a>) -> (Vec<Media>, bool) {
        let located = |location| parameters.iter().filter(move |((held, _), _)| *held == location);
        if let Some(body) = operation.at.get("requestBody").or(located("body").next().map(|(_, it)| it.at)) {
            let owner = format!("the request of {}", operation.label).into();
            let is_required = self.resolve(body).is_some_and(|(body, _)| body.is("required"));
            return (self.bodies(operation, body, owner, true), is_required);
        }
        let fields =
            Vec::from_iter(located("formData").map(|((_, name), it)| self.parameter_field(*name, it, true)));
        let is_required = fields.iter().any(|field| field.is_required);
        let Some(shape) = self.object_of(fields, operation.label, operation.at) else {
            return (Vec::new(), false);
        };
        let mut names = operation.media_types("consumes");
        names.retain(|name| FORM_TYPES.contains(&name.as_str()));
        names.extend(names.is_empty().then(|| Name::from(FORM_TYPES[0])));
        let place = self.place(operation.at);
        (names.into_iter().map(|name| Media { name, shape, place }).collect(), is_required)
    }

    fn replies(&mut self, operation: &Operation<'a>) -> Vec<Reply> {
        let mut replies = Vec::new();
        for (status, written) in
            operation.at.entries_of("responses").filter(|(key, _)| !key.starts_with("x-"))
        {
            let status = Name::from(&status.to_ascii_uppercase());
            let kind = if status == "200" { String::new() } else { format!("{} ", status.to_lowercase()) };
            let owner = Name::from(&format!("the {kind}response of {}", operation.label));
            let mut headers = Vec::new();
            if let Some((response, shared)) = self.resolve(written) {
                for (name, header) in
                    response.entries_of("headers").map(|(name, at)| (name.to_ascii_lowercase(), at))
                {
                    if let Some((at, named)) = self.resolve(header).filter(|_| name != "content-type") {
                        let owner = named.or(shared).unwrap_or(operation.label);
                        headers.push(self.parameter_field(name.into(), &Parameter { at, owner }, false));
                    }
                }
            }
            replies.push(Reply {
                status,
                bodies: self.bodies(operation, written, owner, false),
                headers: self.object_of(headers, operation.label, written),
                place: self.place(written),
            });
        }
        replies
    }

    /// Of a response or a request body, in version 2 or 3.
    fn bodies(
        &mut self,
        operation: &Operation<'a>,
        written: At<'a>,
        owner: Name,
        is_input: bool,
    ) -> Vec<Media> {
        let Some((holder, shared)) = self.resolve(written) else {
            let (shape, place) = (self.surface.add(Shape::Unknown), self.place(written));
            return vec![Media { name: "application/json".into(), shape, place }];
        };
        let listed: Vec<(Name, At<'a>)> = match holder.get("schema") {
            Some(_) => {
                let mut names = operation.media_types(if is_input { "consumes" } else { "produces" });
                names.extend(names.is_empty().then(|| Name::from("application/json")));
                names.into_iter().map(|name| (name, holder)).collect()
            }
            None => holder.entries_of("content").map(|(name, at)| (media_name(name), at)).collect(),
        };
        let media = |(name, at): (Name, At<'a>)| Media {
            name,
            shape: self.media_shape(at, shared.unwrap_or(owner), is_input),
            place: self.place(at),
        };
        listed.into_iter().map(media).collect()
    }

    fn media_shape(&mut self, written: At<'a>, owner: Name, is_input: bool) -> ShapeId {
        let Some((media, shared)) = self.resolve(written) else { return self.surface.add(Shape::Unknown) };
        let owner = shared.unwrap_or(owner);
        match media.get("itemSchema") {
            // A stream is read as a list of its items.
            Some(item) => {
                let item = self.schema(&[item], owner, is_input);
                self.surface.add(Shape::List(item))
            }
            None => self.schema(&Vec::from_iter(media.get("schema")), owner, is_input),
        }
    }
}

impl Operation<'_> {
    /// `consumes` or `produces`, in 2.0.
    fn media_types(&self, key: &str) -> Vec<Name> {
        let listed = self.at.get(key).or(self.document.get(key)).map_or(&[][..], |at| at.node.items());
        listed.iter().filter_map(|name| name.text()).map(media_name).collect()
    }
}

fn media_name(written: &str) -> Name {
    written.split(';').next().unwrap_or_default().trim().to_ascii_lowercase().into()
}

/// The one that consumers' code is taken to use.
fn main_body(bodies: &[Media]) -> Option<ShapeId> {
    bodies.iter().find(|media| media.name.contains("json")).or(bodies.first()).map(|media| media.shape)
}
