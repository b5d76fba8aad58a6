//! Reads an operation's parameters as they stand in a request.

use api_model::{
    Name,
    surface::{Field, Object, Part, Shape, ShapeId, Style},
};
use indexmap::IndexMap;

use super::{Loader, keywords, operations::Operation, references::At};

/// OpenAPI says to ignore these. HTTP itself governs two, and the third is a matter of security.
const IGNORED_HEADERS: &[&str] = &["accept", "content-type", "authorization"];

/// A parameter or a response header.
#[derive(Clone, Copy)]
pub(super) struct Parameter<'a> {
    pub(super) at: At<'a>,
    pub(super) owner: Name,
}

/// By location and name.
pub(super) type Parameters<'a> = IndexMap<(&'a str, Name), Parameter<'a>>;

impl<'a> Loader<'a, '_> {
    /// An operation's own replace those of its path.
    pub(super) fn parameters(&mut self, operation: &Operation<'a>) -> Parameters<'a> {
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

    /// An object with a field for each parameter of one kind. Adds how they are written to `styles`.
    pub(super) fn parameter_object(
        &mut self,
        operation: &Operation<'a>,
        all: &Parameters<'a>,
        part: Part,
        styles: &mut Vec<Style>,
    ) -> Option<ShapeId> {
        let location = part.noun().split(' ').next()?;
        let variables =
            Vec::from_iter(operation.path.split('{').skip(1).filter_map(|rest| rest.split('}').next()));
        let mut fields = Vec::new();
        for (&(held, name), parameter) in all {
            let is_whole_query = part == Part::Query && held == "querystring";
            if !(held == location || is_whole_query)
                || (part == Part::Header && IGNORED_HEADERS.contains(&name.as_str()))
            {
                continue;
            }
            let schema = self.schema_of(parameter.at);
            let holds = self.only_type(schema);
            let example = example(operation, parameter.at, part, holds);
            let is_spread = holds == "object" && (is_whole_query || example.as_deref() == Some(SPREAD));
            let spread = if is_spread { self.properties(schema, parameter.owner) } else { Vec::new() };
            if !spread.is_empty() {
                let (owner, is_sent) = (parameter.owner, parameter.at.is("required"));
                fields.extend(spread.into_iter().map(|it| Field {
                    owner,
                    is_required: it.is_required && is_sent,
                    ..it
                }));
                continue;
            }
            let field = self.parameter_field(name, parameter, true);
            styles.extend(example.map(|example| Style {
                part,
                name,
                position: variables.iter().position(|it| part == Part::Path && name == **it),
                owner: field.owner,
                holds: holds.into(),
                example: example.into(),
                place: field.place,
            }));
            fields.push(field);
        }
        if part == Part::Path {
            let undeclared = Field { shape: self.surface.add(Shape::Unknown), ..Field::default() };
            let in_order = variables.into_iter().map(|name| {
                fields.extract_if(.., |field| field.name == name).next().unwrap_or_else(|| undeclared.clone())
            });
            // One that the path does not mention is a slip, and is still compared.
            fields = [Vec::from_iter(in_order), fields].concat();
        }
        self.object_of(fields, operation.label, operation.at)
    }

    pub(super) fn object_of(&mut self, fields: Vec<Field>, name: Name, at: At<'a>) -> Option<ShapeId> {
        let object = Object { name, fields, is_open: false, place: self.place(at) };
        (!object.fields.is_empty()).then(|| self.surface.add(Shape::Object(object)))
    }

    /// In 2.0 a parameter is its own schema.
    fn schema_of(&mut self, parameter: At<'a>) -> At<'a> {
        let mut in_content = || {
            let (_, media) = parameter.entries_of("content").next()?;
            self.resolve(media)?.0.get("schema")
        };
        parameter.get("schema").or_else(&mut in_content).unwrap_or(parameter)
    }

    pub(super) fn parameter_field(&mut self, name: Name, parameter: &Parameter<'a>, is_input: bool) -> Field {
        let Parameter { at, owner } = *parameter;
        let schema = self.schema_of(at);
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
}

/// Each property of an object is a parameter of its own.
const SPREAD: &str = "a=1&b=2";

/// A value as it is written in a request, with `{}` for the parameter's name. Styles that write alike give the same
/// text. `None` for a single value outside a path, which has one spelling.
fn example(operation: &Operation<'_>, parameter: At<'_>, part: Part, holds: &str) -> Option<String> {
    let is_collection = matches!(holds, "array" | "object");
    if let Some((media_type, _)) = parameter.entries_of("content").next() {
        return is_collection.then(|| media_type.to_ascii_lowercase());
    }
    let is_named = matches!(part, Part::Query | Part::Cookie);
    let usual = if is_named { "form" } else { "simple" };
    let (style, explodes) = if operation.document.get("swagger").is_some() {
        match parameter.node.text_of("collectionFormat") {
            Some("multi") => (usual, true),
            Some("ssv") => ("spaceDelimited", false),
            Some("tsv") => ("tabDelimited", false),
            Some("pipes") => ("pipeDelimited", false),
            _ => (usual, false),
        }
    } else {
        let style = parameter.node.text_of("style").unwrap_or(usual);
        let by_default = matches!(style, "form" | "cookie");
        (style, parameter.get("explode").map_or(by_default, |_| parameter.is("explode")))
    };
    let (start, between) = match style {
        "deepObject" if holds == "object" => return Some("{}[a]=1&{}[b]=2".to_owned()),
        "label" => (".", "."),
        "matrix" => (";", ";"),
        _ if is_named => ("", "&"),
        _ => ("", ","),
    };
    let delimiter = match style {
        "spaceDelimited" => "%20",
        "tabDelimited" => "%09",
        "pipeDelimited" => "|",
        _ => ",",
    };
    let name = if is_named || style == "matrix" { "{}=" } else { "" };
    let value = match (holds, explodes) {
        ("array", true) => format!("{name}1{between}{name}2"),
        ("array", false) => format!("{name}1{delimiter}2"),
        ("object", true) => format!("a=1{between}b=2"),
        ("object", false) => format!("{name}{}", ["a", "1", "b", "2"].join(delimiter)),
        _ if part == Part::Path => format!("{name}1"),
        _ => return None,
    };
    Some(format!("{start}{value}"))
}
