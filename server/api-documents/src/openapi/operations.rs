//! Turns paths and operations into endpoints.

use api_model::{
    Name,
    surface::{Endpoint, Field, Level, Media, Object, Part, Reply, Routing, Shape, ShapeId, Terms},
    url::{Url, endpoint_key, mounted, route_path, segments},
};
use indexmap::IndexMap;
use precedent_base::RelPath;

use super::{Loader, keywords, references::At};

const METHODS: &[&str] = &["get", "put", "post", "delete", "patch", "head", "options", "trace"];
/// HTTP itself governs these, and OpenAPI says to ignore them.
const IGNORED_HEADERS: &[&str] = &["accept", "content-type"];
const FORM_TYPES: &[&str] = &["application/x-www-form-urlencoded", "multipart/form-data"];

struct Operation<'a> {
    document: At<'a>,
    item: At<'a>,
    at: At<'a>,
    /// As the document writes it.
    path: &'a str,
    label: Name,
}

/// A parameter or a response header.
struct Parameter<'a> {
    at: At<'a>,
    owner: Name,
}

fn servers(document: At<'_>) -> Vec<String> {
    let expanded = |server: At<'_>| {
        let with_default = |url: String, (name, variable): (&str, At<'_>)| {
            url.replace(&format!("{{{name}}}"), variable.node.text_of("default").unwrap_or_default())
        };
        Some(server.entries_of("variables").fold(server.node.text_of("url")?.to_owned(), with_default))
    };
    let [host, base] = ["host", "basePath"].map(|key| document.node.text_of(key));
    let older = host
        .or(base)
        .map(|_| host.map(|host| format!("//{host}")).unwrap_or_default() + base.unwrap_or_default());
    document.items_of("servers").filter_map(expanded).chain(older).collect()
}

impl<'a> Loader<'a, '_> {
    /// Adds the endpoints that code does not already declare with a known response. With a `context`, paths
    /// start with the first server's, or else with the context. Without, they stay as they are written.
    pub fn add_document(&mut self, path: &RelPath, context: Option<&str>) {
        let Some(document) = self.documents.top(path) else { return };
        let servers = servers(document);
        let stated = servers
            .first()
            .map(|url| Url::parse(url).path())
            .filter(|base| base != "/" && !base.contains('{'));
        let base =
            context.map(|context| route_path(stated.as_deref().unwrap_or(context))).unwrap_or_default();
        self.surface.servers.extend(servers.iter().map(|url| Name::from(&*precedent_memory::scrub(url))));
        let Some((paths, _)) = document.get("paths").and_then(|paths| self.resolve(paths)) else { return };
        for (path, written) in paths.entries().filter(|(path, _)| !path.starts_with("x-")) {
            let Some((item, _)) = self.resolve(written) else { continue };
            for (method, at) in
                item.entries().filter(|(key, _)| METHODS.contains(&&*key.to_ascii_lowercase()))
            {
                let Some((at, _)) = self.resolve(at) else { continue };
                let method = Name::from(&method.to_ascii_uppercase());
                self.add_operation(
                    method,
                    &base,
                    &Operation { document, item, at, path, label: format!("{method} {path}").into() },
                );
            }
        }
        self.build_shapes();
    }

    fn add_operation(&mut self, method: Name, base: &str, operation: &Operation<'a>) {
        let path = mounted(base, operation.path);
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
        let endpoint = Endpoint {
            statuses: Vec::new(),
            method,
            path: path.into(),
            key,
            context_segments: segments(base).len(),
            handler: operation.at.node.text_of("operationId").unwrap_or_default().into(),
            response: self.surface.add(response),
            request: main_body(&bodies),
            parameters: Part::PARAMETERS
                .into_iter()
                .filter_map(|part| Some((part, self.parameter_object(operation, &parameters, part)?)))
                .collect(),
            terms: Some(Box::new(Terms {
                retirement: keywords::retirement([operation.at]),
                is_body_required,
                bodies,
                replies,
            })),
            routing: Routing::default(),
            is_from_spec: true,
            place: self.place(operation.at),
        };
        self.surface.endpoints.push(endpoint);
    }

    /// By location and name. An operation's own replace those of its path.
    fn parameters(&mut self, operation: &Operation<'a>) -> IndexMap<(&'a str, Name), Parameter<'a>> {
        let mut all = IndexMap::new();
        for (holder, owner) in [(operation.item, operation.path.into()), (operation.at, operation.label)] {
            for written in holder.items_of("parameters") {
                let Some((at, shared)) = self.resolve(written) else { continue };
                let Some((location, name)) = at.node.text_of("in").zip(at.get("name")) else { continue };
                let text = name.node.text().unwrap_or_default();
                let key =
                    if location == "header" { text.to_ascii_lowercase().into() } else { Name::from(text) };
                all.insert(
                    (location, key),
                    Parameter { at: At { label: name.node.span, ..at }, owner: shared.unwrap_or(owner) },
                );
            }
        }
        all
    }

    fn parameter_object(
        &mut self,
        operation: &Operation<'a>,
        all: &IndexMap<(&'a str, Name), Parameter<'a>>,
        part: Part,
    ) -> Option<ShapeId> {
        let location = part.noun().split(' ').next()?;
        let mut fields = Vec::new();
        for ((_, name), parameter) in all.iter().filter(|((held, _), _)| *held == location) {
            if part != Part::Header || !IGNORED_HEADERS.contains(&name.as_str()) {
                fields.push(self.parameter_field(*name, parameter, true));
            }
        }
        if part == Part::Path {
            let variables = operation.path.split('{').skip(1).filter_map(|rest| rest.split('}').next());
            let undeclared = Field { shape: self.surface.add(Shape::Unknown), ..Field::default() };
            let in_order = variables.map(|name| {
                fields.extract_if(.., |field| field.name == name).next().unwrap_or_else(|| undeclared.clone())
            });
            // One that the path does not mention is a slip, and is still compared.
            fields = [Vec::from_iter(in_order), fields].concat();
        }
        self.object_of(fields, operation.label, operation.at)
    }

    fn object_of(&mut self, fields: Vec<Field>, name: Name, at: At<'a>) -> Option<ShapeId> {
        let object = Object { name, fields, is_open: false, place: self.place(at) };
        (!object.fields.is_empty()).then(|| self.surface.add(Shape::Object(object)))
    }

    fn parameter_field(&mut self, name: Name, parameter: &Parameter<'a>, is_input: bool) -> Field {
        let Parameter { at, owner } = *parameter;
        let in_content = || at.entries_of("content").find_map(|(_, media)| media.get("schema"));
        // In 2.0 a parameter is its own schema.
        let schema = at.get("schema").or_else(in_content).unwrap_or(at);
        let inner_owner = if owner.contains('/') { format!("{name} in {owner}").into() } else { owner };
        Field {
            aliases: Vec::new(),
            name,
            code_name: name,
            owner,
            shape: self.schema(&[schema], inner_owner, is_input),
            is_required: at.is("required"),
            retirement: keywords::retirement([at, schema]),
            place: self.place(at),
        }
    }

    /// The bodies that an operation takes, and whether it needs one.
    fn request(
        &mut self,
        operation: &Operation<'a>,
        parameters: &IndexMap<(&'a str, Name), Parameter<'a>>,
    ) -> (Vec<Media>, bool) {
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
                    if let Some((at, named)) =
                        self.resolve(header).filter(|_| !IGNORED_HEADERS.contains(&&*name))
                    {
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
        let media = |(name, at): (Name, At<'a>)| {
            let schema = Vec::from_iter(at.get("schema"));
            Media {
                name,
                shape: self.schema(&schema, shared.unwrap_or(owner), is_input),
                place: self.place(at),
            }
        };
        listed.into_iter().map(media).collect()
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
