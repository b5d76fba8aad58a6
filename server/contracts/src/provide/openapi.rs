//! Loads an OpenAPI document's endpoints and schemas into a surface. Slightly invalid documents load too.

use precedent_base::{RelPath, Span};
use precedent_formats::Node;
use rustc_hash::FxHashMap;

use crate::{
    analysis::Places,
    summary::{Name, Scalar},
    surface::{Endpoint, Field, Level, Object, Shape, ShapeId, Surface},
    url::{Url, endpoint_key, http_method, route_path, segments},
};

/// Bounds a chain of references, and the nesting of schemas.
const MAX_DEPTH: u32 = 200;

#[derive(Clone, Copy)]
struct At<'a> {
    path: &'a RelPath,
    node: &'a Node,
}

impl<'a> At<'a> {
    fn with(self, node: &'a Node) -> Self {
        Self { node, ..self }
    }

    fn is(self, flag: &str) -> bool {
        self.node.text_of(flag) == Some("true")
    }
}

struct Loader<'a, 's> {
    documents: &'a [(&'a RelPath, &'a Node)],
    surface: &'s mut Surface,
    places: &'s mut Places,
    /// By the schema's address, and whether it is read as a request.
    built: FxHashMap<(*const Node, bool), ShapeId>,
    depth: u32,
}

/// Adds the endpoints that the code does not already declare with a known response.
pub(crate) fn add_spec(
    path: &RelPath,
    documents: &[(&RelPath, &Node)],
    context: &str,
    surface: &mut Surface,
    places: &mut Places,
) {
    let Some(&(path, node)) = documents.iter().find(|(held, _)| *held == path) else { return };
    let document = At { path, node };
    let server = node
        .items_of("servers")
        .first()
        .and_then(|server| server.text_of("url"))
        .map(|url| Url::parse(url).path());
    let base = server
        .or(node.text_of("basePath").map(str::to_owned))
        .filter(|base| base != "/" && !base.contains('{'));
    let base = route_path(base.as_deref().unwrap_or(context));
    let mut loader = Loader { documents, surface, places, built: FxHashMap::default(), depth: 0 };
    for item in node.entries_of("paths") {
        let shared = loader.resolve(document.with(&item.node)).0;
        for operation in shared.node.entries() {
            if let Some(method) = http_method(&operation.key) {
                loader.add_operation(
                    method,
                    &base,
                    &item.key,
                    shared,
                    shared.with(&operation.node),
                    operation.key_span,
                );
            }
        }
    }
}

impl<'a> Loader<'a, '_> {
    fn add_operation(
        &mut self,
        method: Name,
        base: &str,
        written: &str,
        item: At<'a>,
        operation: At<'a>,
        span: Span,
    ) {
        let path = route_path(&format!("{base}/{written}"));
        let own = endpoint_key(&method, &route_path(written));
        let is_same = |held: &Endpoint| {
            held.method == method && !held.is_from_spec && held.key.ends_with(&own[method.len() + 1..])
        };
        let is_known = |held: &Endpoint| !Level::new(self.surface, vec![held.response]).forms.is_empty();
        if self.surface.endpoints.iter().any(|held| is_same(held) && is_known(held)) {
            return;
        }
        let key = endpoint_key(&method, &path);
        self.surface.endpoints.retain(|held| held.key != key);
        let successes =
            operation.node.entries_of("responses").iter().filter(|response| response.key.starts_with('2'));
        let bodies =
            successes.filter_map(|response| self.body(operation.with(&response.node), false)).collect();
        let parameters = item.node.items_of("parameters").iter().chain(operation.node.items_of("parameters"));
        let parameters: Vec<At<'a>> =
            parameters.map(|parameter| self.resolve(operation.with(parameter)).0).collect();
        let located = |place: &'static str| {
            parameters.iter().filter(move |parameter| parameter.node.text_of("in") == Some(place))
        };
        let request = operation
            .node
            .get("requestBody")
            .map(|body| operation.with(body))
            .or(located("body").next().copied());
        let endpoint = Endpoint {
            method,
            path: path.into(),
            key,
            context_segments: segments(base).len(),
            handler: operation.node.text_of("operationId").unwrap_or_default().into(),
            response: self.surface.add(Shape::Union(bodies)),
            request: request.and_then(|request| self.body(request, true)),
            required_query: located("query")
                .filter(|p| p.is("required"))
                .filter_map(|p| Some(p.node.text_of("name")?.into()))
                .collect(),
            is_from_spec: true,
            place: self.places.of_span(operation.path, span),
        };
        self.surface.endpoints.push(endpoint);
    }

    /// The schema of a response or a request body, in version 2 or 3.
    fn body(&mut self, holder: At<'a>, is_request: bool) -> Option<ShapeId> {
        let holder = self.resolve(holder).0;
        if holder.node.get("$ref").is_some() {
            return Some(self.surface.add(Shape::Unknown));
        }
        let media = holder.node.entries_of("content");
        let json = media.iter().find(|entry| entry.key.contains("json")).or(media.first());
        let schema = json.map_or(holder.node, |entry| &entry.node).get("schema")?;
        Some(self.schema(holder.with(schema), Name::default(), is_request))
    }

    /// Follows `$ref`, and gives the last name on the way. A remote or broken one stays as it is.
    fn resolve(&self, mut at: At<'a>) -> (At<'a>, Option<Name>) {
        let mut name = None;
        for _ in 0..MAX_DEPTH {
            let Some(reference) = at.node.text_of("$ref") else { break };
            let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
            let wanted = if file.is_empty() { at.path.clone() } else { at.path.parent().join(file) };
            let Some(&(path, top)) = self.documents.iter().find(|(path, _)| **path == wanted) else { break };
            let step = |node: &'a Node, key: &str| {
                node.get(&key.replace("~1", "/").replace("~0", "~"))
                    .or_else(|| node.items().get(key.parse::<usize>().ok()?))
            };
            let Some(node) = pointer.split('/').skip(1).try_fold(top, step) else { break };
            name = Some(
                pointer.rsplit('/').next().filter(|last| !last.is_empty()).unwrap_or(path.stem()).into(),
            );
            at = At { path, node };
        }
        (at, name)
    }

    fn schema(&mut self, written: At<'a>, context: Name, is_request: bool) -> ShapeId {
        let (at, name) = self.resolve(written);
        let address = (std::ptr::from_ref(at.node), is_request);
        if let Some(&known) = self.built.get(&address) {
            return known;
        }
        let id = self.surface.add(Shape::Unknown);
        if self.depth < MAX_DEPTH {
            self.built.insert(address, id);
            self.depth += 1;
            self.surface.shapes[id as usize] = self.shape(at, name.unwrap_or(context), is_request);
            self.depth -= 1;
        }
        id
    }

    fn shape(&mut self, at: At<'a>, name: Name, is_request: bool) -> Shape {
        let node = at.node;
        let types =
            node.get("type").into_iter().flat_map(|ty| ty.items().iter().chain([ty])).filter_map(Node::text);
        let kind = types.clone().find(|kind| *kind != "null");
        let alternatives = [node.items_of("oneOf"), node.items_of("anyOf")];
        let mut inner = |schema: Option<&'a Node>| match schema {
            Some(schema) => self.schema(at.with(schema), name, is_request),
            None => self.surface.add(Shape::Unknown),
        };
        match (kind, node.items_of("allOf")) {
            (_, [only]) if node.get("properties").is_none() => Shape::Union(vec![inner(Some(only))]),
            (_, parts) if !parts.is_empty() || node.get("properties").is_some() => {
                let mut object = Object {
                    name,
                    fields: Vec::new(),
                    is_open: false,
                    place: self.places.of_span(at.path, Span { end: node.span.start, ..node.span }),
                };
                self.gather(at, name, is_request, &mut object, &mut Vec::new());
                Shape::Object(object)
            }
            _ if alternatives.iter().any(|list| !list.is_empty()) => {
                Shape::Union(alternatives.into_iter().flatten().map(|member| inner(Some(member))).collect())
            }
            (Some("array"), _) => Shape::List(inner(node.get("items"))),
            (Some("object"), _) => Shape::Map(inner(node.get("additionalProperties"))),
            (Some("string"), _) => Shape::Scalar(Scalar::Text),
            (Some("integer"), _) => Shape::Scalar(Scalar::Integer),
            (Some("number"), _) => Shape::Scalar(Scalar::Number),
            (Some("boolean"), _) => Shape::Scalar(Scalar::Boolean),
            (None, _) if types.count() > 0 => Shape::Union(Vec::new()),
            _ => Shape::Unknown,
        }
    }

    /// Merges the properties of a schema and of its `allOf` parts, each keeping its own place.
    fn gather(
        &mut self,
        at: At<'a>,
        owner: Name,
        is_request: bool,
        object: &mut Object,
        within: &mut Vec<*const Node>,
    ) {
        if within.contains(&std::ptr::from_ref(at.node)) || within.len() as u32 > MAX_DEPTH {
            return;
        }
        within.push(at.node);
        object.is_open |= ["$ref", "oneOf", "anyOf"].iter().any(|key| at.node.get(key).is_some());
        for part in at.node.items_of("allOf") {
            let (part, name) = self.resolve(at.with(part));
            self.gather(part, name.unwrap_or(owner), is_request, object, within);
        }
        for property in at.node.entries_of("properties") {
            let (name, schema) = (Name::from(&property.key), at.with(&property.node));
            if !schema.is(if is_request { "readOnly" } else { "writeOnly" }) {
                let (shape, place) =
                    (self.schema(schema, name, is_request), self.places.of_span(at.path, property.key_span));
                object.fields.retain(|field| field.name != name);
                object.fields.push(Field {
                    name,
                    code_name: name,
                    owner,
                    shape,
                    is_required: false,
                    is_deprecated: schema.is("deprecated"),
                    place,
                });
            }
        }
        let required = at.node.items_of("required");
        for field in object
            .fields
            .iter_mut()
            .filter(|field| required.iter().any(|name| name.text() == Some(&field.name)))
        {
            field.is_required = true;
        }
    }
}
