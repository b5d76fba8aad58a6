//! JSON, with the comments and trailing commas that people leave in it.

use jsonc_parser::{ast, common::Ranged};
use precedent_base::Span;

use crate::{Entry, Node, SyntaxError, Value};

/// `None` for a text that holds no value.
pub fn parse_json(text: &str) -> Result<Option<Node>, SyntaxError> {
    let parsed =
        jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).map_err(|error| {
            SyntaxError { offset: error.range().start as u32, message: error.kind().to_string() }
        })?;
    Ok(parsed.value.map(|value| convert(&value, text)))
}

fn convert(json: &ast::Value<'_>, text: &str) -> Node {
    let span = Span::from(json.start()..json.end());
    let entry = |property: &ast::ObjectProp<'_>| Entry {
        key: property.name.as_str().into(),
        key_span: (property.name.start()..property.name.end()).into(),
        node: convert(&property.value, text),
    };
    let value = match json {
        ast::Value::Object(object) => Value::Map(object.properties.iter().map(entry).collect()),
        ast::Value::Array(array) => {
            Value::List(array.elements.iter().map(|item| convert(item, text)).collect())
        }
        ast::Value::StringLit(string) => Value::Scalar(string.value.as_ref().into()),
        _ => Value::Scalar(text[span.bytes()].into()),
    };
    Node { span, value, is_quoted: matches!(json, ast::Value::StringLit(_)) }
}
