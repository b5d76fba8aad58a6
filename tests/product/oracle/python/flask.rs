//! marshmallow's schemas, by themselves and in flask-smorest, and Flask-RESTX's models.

use super::{Application, Round, quoted};

const START: &str = r#"import enum
from datetime import date
from decimal import Decimal

import flask_restx as restx
from flask import Flask, request
from flask_smorest import Api, Blueprint
from marshmallow import EXCLUDE, Schema, fields, post_dump, validate

from samples import maybe

app = Flask(__name__)
app.config.update(API_TITLE="Shop", API_VERSION="1", OPENAPI_VERSION="3.0.2")
blueprint = Blueprint("shop", __name__)
resources = restx.Api(app, doc=False)

class State(enum.Enum):
    free = "FREE"
    lent = "LENT"

class Shouted(fields.Integer):
    def _serialize(self, *given, **options): return "A"

class Lenient(Schema):
    class Meta:
        unknown = EXCLUDE
"#;

#[rustfmt::skip]
const FIELDS: &[(&str, &str)] = &[
    ("fields.Str(", "'a'"), ("fields.Int(", "1"), ("fields.Float(", "1.5"), ("fields.Bool(", "True"), ("fields.Date(", "date.min"),
    ("fields.Decimal(as_string=True, ", "Decimal(1)"), ("fields.Integer(as_string=True, ", "1"), ("fields.Enum(State, ", "State.lent"),
    ("fields.Enum(State, by_value=True, ", "State.lent"), ("fields.String(validate=validate.OneOf(['a', 'b']), ", "'c'"),
    ("fields.List(fields.Int, ", "[1]"), ("fields.Dict(values=fields.Float(), ", "{'a': 1.5}"), ("Shouted(", "1"),
];
#[rustfmt::skip]
const MARSHALLED: &[(&str, &str)] = &[
    ("String(", "'a'"), ("Integer(", "1"), ("Float(", "1.5"), ("Boolean(", "True"), ("Date(", "date.min"), ("Fixed(", "1.5"),
    ("String(enum=['a', 'b'], ", "'c'"), ("List(restx.fields.Integer, ", "[1]"),
];

#[test]
fn marshmallow_and_restx_send_and_take_what_is_inferred() {
    let round = Round::new(40);
    let (mut app, mut earlier) = (Application::new(&round, START), Vec::new());
    for number in 0..round.size {
        earlier.truncate(if number % 5 == 0 { 0 } else { earlier.len() });
        earlier = schema(&mut app, number, &earlier);
        routes(&mut app, number, &earlier);
        resource(&mut app, number);
    }
    app.line("\nApi(app).register_blueprint(blueprint)");
    app.judge(round, "flask", "api.py", &[]);
}

/// Takes the names of the schema before it, if it may use that, and gives its own.
fn schema(app: &mut Application, number: usize, earlier: &[&'static str]) -> Vec<&'static str> {
    let (names, before) = (app.names(6), number.saturating_sub(1));
    let inherits = !earlier.is_empty() && app.one_in(4);
    let mut values = if inherits { format!("**make{before}(), ") } else { String::new() };
    app.line(format!(
        "\nclass S{number}({}):",
        if inherits { format!("S{before}") } else { "Lenient".to_owned() }
    ));
    for name in &names {
        let (field, mut value) = if !earlier.is_empty() && app.one_in(4) {
            let (kept, one) = (app.pick(earlier), format!("make{before}()"));
            app.pick(&[
                (format!("fields.Nested(S{before}, "), one.clone()),
                (format!("fields.Nested('S{before}', only=('{kept}',), "), one.clone()),
                (format!("fields.Nested(lambda: S{before}(exclude=['{kept}']), "), one.clone()),
                (format!("fields.Nested(S{before}, many=True, "), format!("[{one}]")),
                (format!("fields.List(fields.Nested(S{before}), "), format!("[{one}]")),
            ])
        } else {
            let (field, value) = app.pick(FIELDS);
            (field.to_owned(), value.to_owned())
        };
        let options = app.options(&[(4, &format!("data_key='{name}Out'")), (5, "allow_none=True")]);
        let use_of = app.pick(&[
            "",
            "",
            "required=True",
            "required=True",
            "dump_only=True",
            "load_only=True",
            "load_default=None",
        ]);
        if options.contains("allow") || use_of.ends_with("None") {
            value = format!("maybe({value})");
        }
        app.line(match app.one_in(12) {
            true => format!("    {name} = fields.Function(lambda row: 1)"),
            false => format!("    {name} = {field}{options}{use_of})"),
        });
        values += &format!("'{name}': {value}, ");
    }
    let option = app.pick(&["dump_only", "load_only", "unused"]);
    app.line(format!("    class Meta:\n        unknown = EXCLUDE\n        {option} = ('{}',)", names[0]));
    if app.one_in(8) {
        app.line(format!("    @post_dump\n    def trim(self, data, **options):\n        data.pop('{}', None)\n        return data", names[1]));
    }
    app.line(format!("\ndef make{number}(): return {{{values}}}"));
    names
}

fn routes(app: &mut Application, number: usize, names: &[&str]) {
    let some = quoted(&names[1..]);
    let choice = app.pick(&[String::new(), format!("only=[{some}], "), format!("exclude=({some}), ")]);
    let (many, data) =
        app.pick(&[("", format!("make{number}()")), ("many=True", format!("[make{number}()]"))]);
    app.line(format!("\n@blueprint.get('/S{number}')"));
    app.line(match app.below(3) {
        0 => format!("@blueprint.response(200, S{number}({choice}{many}))\ndef get{number}(): return {data}"),
        1 => format!("def get{number}(): return {{'data': S{number}({choice}{many}).dump({data})}}"),
        _ => format!("def get{number}(): return S{number}({choice}).dump({data}, {many})"),
    });
    let partial = app.options(&[(4, "partial=True")]);
    app.line(format!("\n@blueprint.post('/S{number}')"));
    app.line(match app.one_in(2) {
        true => {
            format!("@blueprint.arguments(S{number}({choice}{partial}))\ndef add{number}(body): return {{}}")
        }
        false => format!(
            "def add{number}(): return {{'errors': S{number}({choice}).validate(request.json, {partial})}}"
        ),
    });
    app.ask(format!("GET /S{number}"), "response");
    app.ask(format!("POST /S{number}"), "body");
}

fn resource(app: &mut Application, number: usize) {
    let (mut fields, mut values) = (String::new(), String::new());
    let can_use_earlier = !number.is_multiple_of(4);
    let before = number.saturating_sub(1);
    for name in app.names(5) {
        let (field, value) = if can_use_earlier && app.one_in(4) {
            (format!("Nested(R{before}, allow_null=True, "), format!("row{before}()"))
        } else {
            let (field, value) = app.pick(MARSHALLED);
            (field.to_owned(), value.to_owned())
        };
        fields += &format!("'{name}': restx.fields.{field}{}), ", app.options(&[(3, "required=True")]));
        values += &format!("'{name}': maybe({value}), ");
    }
    app.line(match can_use_earlier && app.one_in(3) {
        true => format!("\nR{number} = resources.clone('R{number}', R{before}, {{{fields}}})\n\ndef row{number}(): return {{**row{before}(), {values}}}"),
        false => format!("\nR{number} = resources.model('R{number}', {{{fields}}})\n\ndef row{number}(): return {{{values}}}"),
    });
    let envelope = app.options(&[(4, "envelope='data'")]);
    app.line(format!("\n@resources.route('/R{number}')\nclass Resource{number}(restx.Resource):"));
    app.line(match app.below(3) {
        0 => format!("    @resources.marshal_with(R{number}, {envelope})\n    def get(self): return row{number}()"),
        1 => format!("    @resources.marshal_list_with(R{number}, {envelope})\n    def get(self): return [row{number}()]"),
        _ => format!("    def get(self): return restx.marshal(row{number}(), R{number}, {envelope})"),
    });
    app.line(format!("    @resources.expect(R{number}, validate=True)\n    def post(self): return {{}}"));
    app.ask(format!("GET /R{number}"), "response");
    app.ask(format!("POST /R{number}"), "body");
}
