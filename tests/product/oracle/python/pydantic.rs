//! Pydantic's models and FastAPI's routes.

use super::{Application, Round, quoted};

const START: &str = r#"import enum
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated, ClassVar, Generic, Literal, Optional, TypeVar, Union
from uuid import UUID

from fastapi import Body, Cookie, Depends, FastAPI, Form, Header, Query
from fastapi.responses import JSONResponse
from pydantic import AliasChoices, AliasGenerator, BaseModel, ConfigDict, Field, PlainSerializer, RootModel
from pydantic import computed_field, field_serializer
from pydantic.alias_generators import to_camel, to_pascal, to_snake
from typing_extensions import NotRequired, TypedDict

from samples import maybe

app = FastAPI()
T = TypeVar("T")
CAMEL = ConfigDict(alias_generator=to_camel)
Key = Annotated[int, Field(gt=0)]
Hidden = Annotated[int, Field(exclude=True)]
Price = Annotated[Decimal, PlainSerializer(float)]
Size = Literal["x-large", "small"]

class State(str, enum.Enum):
    free = "FREE"
    lent = "on loan"

class Shade(enum.StrEnum):
    DARK = enum.auto()
    LIGHT = enum.auto()

class Rank(enum.IntEnum):
    low = 5
    high = enum.auto()

class Sign(enum.Enum):
    minus = -1
    plus = 1

class Tags(RootModel):
    root: list[str]

class Page(BaseModel, Generic[T]):
    entries: list[T]
"#;

/// Each with a value. The first few refuse the text "wrong".
#[rustfmt::skip]
const TYPES: &[(&str, &str)] = &[
    ("int", "1"), ("float", "1.5"), ("bool", "True"), ("Decimal", "Decimal('1.5')"), ("Key", "1"), ("State", "State.lent"),
    ("Rank", "Rank.high"), ("Size", "'x-large'"), ("Literal[1, 2]", "2"), ("date", "date.min"), ("UUID", "UUID(int=1)"),
    ("str", "'a'"), ("Shade", "Shade.LIGHT"), ("Sign", "Sign.minus"), ("Literal['a b', 'Page']", "'a b'"), ("Hidden", "1"),
    ("timedelta", "timedelta(1)"), ("Price", "Decimal(1)"), ("Tags", "Tags(['a'])"), ("Union[int, str]", "'a'"),
    ("tuple[int, str]", "(1, 'a')"), ("set[int]", "{1}"),
];
const STRICT: usize = 11;
const CONFIGS: &[&str] = &[
    "model_config = CAMEL",
    "model_config = ConfigDict(**CAMEL, populate_by_name=True)",
    "model_config = {'alias_generator': to_pascal}",
    "model_config = ConfigDict(alias_generator=to_snake, validate_by_name=True)",
    "model_config = ConfigDict(alias_generator=AliasGenerator(serialization_alias=to_camel))",
    "model_config = ConfigDict(populate_by_name=True)",
    "class Config:\n        alias_generator = to_camel",
];

#[derive(Clone)]
struct Model {
    name: String,
    is_pydantic: bool,
    /// Each field's name, its value, and the fields of the model that it holds directly.
    fields: Vec<(&'static str, String, Vec<&'static str>)>,
}

#[test]
fn fastapi_sends_and_takes_what_is_inferred() {
    let round = Round::new(40);
    let (mut app, mut models) = (Application::new(&round, START), Vec::new());
    for number in 0..round.size {
        let recent = &models[models.len() / 6 * 6..];
        let model =
            if app.one_in(6) { plain_model(&mut app, number) } else { model(&mut app, number, recent) };
        routes(&mut app, &model);
        parameters(&mut app, number);
        models.push(model);
    }
    app.judge(round, "fastapi", "api.py", &[]);
}

/// A type, a value of it, and the fields that it has.
fn field_type(app: &Application, earlier: &[Model]) -> (String, String, Vec<&'static str>) {
    let (ty, value, inner) = if !earlier.is_empty() && app.one_in(4) {
        let held = app.pick(earlier);
        (held.name.clone(), format!("make_{}()", held.name), held.fields.iter().map(|it| it.0).collect())
    } else {
        let (ty, value) = app.pick(TYPES);
        (ty.to_owned(), value.to_owned(), Vec::new())
    };
    match app.below(10) {
        0 => (format!("{ty} | None"), format!("maybe({value})"), inner),
        1 => (format!("Optional[{ty}]"), format!("maybe({value})"), inner),
        2 => (format!("list[{ty}]"), format!("[{value}]"), Vec::new()),
        3 => (format!("dict[str, {ty}]"), format!("{{'key': {value}}}"), Vec::new()),
        4 => (format!("Page[{ty}]"), format!("Page[{ty}].model_construct(entries=[{value}])"), Vec::new()),
        _ => (ty, value, inner),
    }
}

fn model(app: &mut Application, number: usize, earlier: &[Model]) -> Model {
    let mut model = Model { name: format!("M{number}"), is_pydantic: true, fields: Vec::new() };
    let parent = earlier.last().filter(|it| it.is_pydantic && app.one_in(4));
    app.line(format!("\nclass {}({}):", model.name, parent.map_or("BaseModel", |it| &it.name)));
    if app.one_in(2) {
        let config = app.pick(CONFIGS);
        app.line(format!("    {config}"));
    }
    let names = app.names(5);
    for &name in &names {
        let (ty, value, inner) = field_type(app, earlier);
        let validation = app.pick(&[format!("'{name}In'"), format!("AliasChoices('{name}Old', '{name}')")]);
        let options = app.options(&[
            (5, &format!("alias='{name}In'")),
            (6, &format!("serialization_alias='{name}Out'")),
            (5, &format!("validation_alias={validation}")),
            (12, "exclude=True"),
            (12, "alias_priority=1"),
        ]);
        app.line(match app.below(8) {
            0 => format!("    {name}: {ty} = {value}"),
            1 => format!("    {name}: {ty} = Field(..., {options})"),
            2 => format!("    {name}: {ty} = Field(default_factory=lambda: {value}, {options})"),
            3 => format!("    {name}: {ty} = Field(2 * 3, {options})"),
            4 => format!("    {name}: Annotated[{ty}, Field({options})]"),
            5 => format!("    {name}: {ty} = Field({options})"),
            _ => format!("    {name}: {ty}"),
        });
        model.fields.push((name, value, inner));
    }
    model.fields.extend(parent.iter().flat_map(|it| &it.fields).filter(|it| !names.contains(&it.0)).cloned());
    if app.one_in(4) {
        app.line("    _kept: int = 0\n    shared: ClassVar[int] = 0");
    }
    if app.one_in(4) {
        let options = app.options(&[(2, "alias='sheetCount'")]);
        app.line(format!("    @computed_field({options})\n    @property\n    def sheet_total(self) -> Decimal: return Decimal(1)"));
    }
    if parent.is_none() && app.one_in(5) {
        let returns = app.pick(&[" -> str", ""]);
        app.line(format!(
            "    @field_serializer('{}')\n    def show(self, value){returns}: return 'shown'",
            names[0]
        ));
        model.fields[0].2.clear();
    }
    let values: String = model.fields.iter().map(|(name, value, _)| format!("{name}={value}, ")).collect();
    app.line(format!("\ndef make_{0}() -> {0}: return {0}.model_construct({values})", model.name));
    model
}

/// A dataclass or a typed dictionary. Its names are those that no generator of an outer model respells.
fn plain_model(app: &mut Application, number: usize) -> Model {
    let (name, is_dictionary) = (format!("M{number}"), app.one_in(2));
    let total = app.options(&[(2, "total=False")]);
    let (ty, value) = app.pick(&TYPES[4..STRICT]);
    app.line(match is_dictionary {
        true => format!("\nclass {name}(TypedDict, {total}):\n    __pydantic_config__ = ConfigDict()\n    title: {ty}\n    x: NotRequired[int]"),
        false => format!("\n@dataclass\nclass {name}:\n    __pydantic_config__ = ConfigDict()\n    title: {ty}\n    x: int = field(default=1)"),
    });
    app.line(format!("\ndef make_{name}() -> {name}: return {name}(title={value}, x=1)"));
    Model {
        name,
        is_pydantic: false,
        fields: vec![("title", String::new(), vec![]), ("x", String::new(), vec![])],
    }
}

fn selection(app: &Application, model: &Model) -> String {
    let (name, _, inner) = app.pick(&model.fields);
    let (other, ..) = app.pick(&model.fields);
    match app.below(4) {
        _ if !inner.is_empty() => format!("{{'{name}': {{'{}'}}}}", app.pick(&inner)),
        0 => format!("{{'{name}': True, '{other}': ...}}"),
        _ => format!("{{{}}}", quoted(&[name, other])),
    }
}

fn routes(app: &mut Application, model: &Model) {
    let name = &model.name;
    app.line(format!("\n@app.get('/{name}')\ndef get() -> {name}: return make_{name}()"));
    app.line(format!("\n@app.post('/{name}')\ndef post(body: {name}): return {{}}"));
    app.ask(format!("GET /{name}"), "response");
    app.ask(format!("POST /{name}"), "body");
    let (keys, option) = (selection(app, model), app.pick(&["include", "exclude"]));
    let by_alias = app.pick(&["True", "False"]);
    let (route, result) = match app.below(if model.is_pydantic { 7 } else { 4 }) {
        0 => (format!("response_model={name}, response_model_{option}={keys}"), format!("make_{name}()")),
        1 => (format!("response_model={name}, response_model_by_alias=False"), format!("make_{name}()")),
        2 => {
            let keys = app.pick(&[format!("{{'__all__': {keys}}}"), keys]);
            (
                format!("response_model=list[{name}], response_model_{option}={keys}"),
                format!("[make_{name}()]"),
            )
        }
        3 => (format!("response_model={name}"), "JSONResponse({'other': 1})".to_owned()),
        4 => (String::new(), format!("make_{name}().model_dump({})", app.options(&[(2, "mode='json'")]))),
        _ => (
            String::new(),
            format!("make_{name}().model_dump(mode='json', by_alias={by_alias}, {option}={keys})"),
        ),
    };
    app.line(format!("\n@app.get('/{name}/dumped', {route})\ndef dumped(): return {result}"));
    app.ask(format!("GET /{name}/dumped"), "response");
}

fn parameter(app: &Application, name: &str, markers: &[&str]) -> String {
    let ((ty, value), marker) = (app.pick(&TYPES[..STRICT]), app.pick(markers));
    let options = app.options(&[(4, &format!("alias='{name}In'"))]);
    match app.below(6) {
        0 if marker == "Query" => format!("{name}: {ty}"),
        1 if marker == "Query" => format!("{name}: {ty} | None = None"),
        2 => format!("{name}: Annotated[{ty}, {marker}({options})] = {value}"),
        3 => format!("{name}: Annotated[{ty}, {marker}({options})]"),
        // An alias of `Annotated` cannot stand beside a marker that is a default.
        _ => format!(
            "{name}: {} = {marker}({}{options})",
            ty.replace("Key", "int"),
            app.pick(&["", "..., ", "None, ", "default=None, "])
        ),
    }
}

/// A handler whose parameters are shared with two levels of dependencies.
fn parameters(app: &mut Application, number: usize) {
    let body = app.pick(&["Body", "Form"]);
    let markers = ["Query", "Query", "Header", "Cookie", body];
    let mut all = Vec::from_iter(app.names(8).into_iter().map(|name| parameter(app, name, &markers)));
    let (deep, near) = (all.remove(0), all.remove(0));
    // With two bodies, each stands under its name.
    let bodies = format!("sheets: int = {body}(), cover: Annotated[int, {body}()] = 1");
    let bodies = app
        .pick(&[bodies, format!("sheets: int = {body}({})", if body == "Body" { "embed=True" } else { "" })]);
    app.words.extend(["sheets", "cover"].map(String::from));
    app.line(match app.one_in(2) {
        true => format!("\ndef deep{number}(*, {deep}): return 1"),
        false => format!("\nclass deep{number}:\n    def __init__(self, *, {deep}): pass"),
    });
    app.line(format!("\ndef near{number}(*, {near}, deep=Depends(deep{number})): return 1"));
    app.line(format!("\nNear{number} = Annotated[int, Depends(near{number})]"));
    let (route, own) = match app.one_in(3) {
        true => (format!("dependencies=[Depends(near{number})]"), String::new()),
        false => (String::new(), format!("near: Near{number}, ")),
    };
    app.line(format!(
        "\n@app.post('/P{number}', {route})\ndef take(*, {own}{bodies}, {}): return {{}}",
        all.join(", ")
    ));
    for part in ["query", "header", "cookie", if body == "Body" { "body" } else { "form" }] {
        app.ask(format!("POST /P{number}"), part);
    }
    let (names, marker) = (app.names(3), app.pick(&["Query()", "Depends()"]));
    let fields: String =
        names.iter().map(|name| format!("    {name}: int{}\n", app.pick(&["", " = 1"]))).collect();
    app.line(format!("\nclass Filters{number}(BaseModel):\n{fields}"));
    app.line(format!(
        "@app.get('/Q{number}')\ndef find(filters: Annotated[Filters{number}, {marker}]): return {{}}"
    ));
    app.ask(format!("GET /Q{number}"), "query");
}
