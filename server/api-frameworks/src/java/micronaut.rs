//! Micronaut's controllers and clients.

use api_flow::{AbstractCall, Framework, Handler, Machine, Package, Registry, Role, Value, is_url_like};
use api_model::surface::Part;
use api_source::{languages::Dialect, program::FunctionRef};
use heck::ToTrainCase;

use crate::common::{
    annotated::{self, Mapped, Vocabulary},
    beans::{Bean, Kind, Member},
    functions,
    inputs::{Input, is_file, is_simple},
};

const MICRONAUT: Package = Package(Dialect::Java, &["io.micronaut"]);

const WORDS: Vocabulary = Vocabulary {
    package: MICRONAUT,
    verbs: &[("Get", "GET"), ("Post", "POST"), ("Put", "PUT"), ("Patch", "PATCH"), ("Delete", "DELETE")],
    paths: &["Controller"],
    bodies: &["Body"],
    query_parameters: &["QueryValue"],
    query_maps: &[],
};
const PARAMETERS: &[(&str, Part)] = &[
    ("QueryValue", Part::Query),
    ("Header", Part::Header),
    ("CookieValue", Part::Cookie),
    ("Part", Part::Body),
    ("Body", Part::Body),
];

pub(crate) struct Micronaut;

impl Framework for Micronaut {
    fn register(&self, registry: &mut Registry) {
        registry.servers.push(MICRONAUT);
        registry.signs.push("io.micronaut");
        registry.types(MICRONAUT, &["HttpResponse", "MutableHttpResponse"], Role::Response);
        registry.function(MICRONAUT, &["HttpResponse.ok", "HttpResponse.created"], functions::same);
        registry.function(
            MICRONAUT,
            &["HttpResponse.noContent", "HttpResponse.notFound"],
            functions::nothing,
        );
        registry.request_members(MICRONAUT, Part::Query, &["getParameters"]);
        registry.hooks(MICRONAUT).handlers.push(handlers);
        registry.hooks(MICRONAUT).implement.push(call_client);
    }
}

fn handlers(machine: &mut Machine<'_>) -> Vec<Handler> {
    let (program, mut handlers) = (machine.program, Vec::new());
    for class in program.all_classes() {
        if WORDS.marks(machine, class, &["Controller"]) {
            for mut mapped in WORDS.handlers(machine, class) {
                mapped.parameters(machine).iter().for_each(|input| bind(machine, &mut mapped, input, true));
                // `/books{?max,offset}` names parameters, and is served at `/books`.
                for path in &mut mapped.handler.paths {
                    path.truncate(path.find("{?").unwrap_or(path.len()));
                }
                handlers.push(mapped.handler);
            }
        }
    }
    handlers
}

/// A parameter is required unless it is nullable or has a default. A bare one is the query's, or a key of the body.
fn bind<'a>(machine: &mut Machine<'a>, mapped: &mut Mapped, input: &Input<'a>, is_outer: bool) {
    let Member { notes, name, ty, .. } = &input.member;
    let named = PARAMETERS.iter().find_map(|&(name, part)| Some((notes.find(&[name])?, part)));
    let is_required =
        !input.is_nullable(machine) && named.is_none_or(|(it, _)| it.call.named("defaultValue").is_none());
    let is_exploded = mapped.handler.paths.iter().any(|path| path.contains(&format!("{{?{name}*}}")));
    let is_in_query = mapped
        .handler
        .paths
        .iter()
        .filter_map(|path| path.split_once("{?"))
        .any(|(_, listed)| listed.split([',', '}']).any(|it| it == name.as_str()));
    match named {
        _ if notes.find(&["Body"]).is_some_and(|note| note.value().is_none()) => {
            mapped.take_body(machine, input)
        }
        _ if mapped.has_path_variable(*name) => {}
        _ if is_exploded => mapped.take_properties(machine, Part::Query, input),
        // A header is named for its parameter: `contentType` is `Content-Type`.
        Some((note, Part::Header)) if note.value().is_none() => {
            let member = Member { name: name.to_train_case().into(), ..input.member.clone() };
            mapped.take(machine, Part::Header, &Input::new(member), None, is_required);
        }
        Some((note, part)) => mapped.take(machine, part, input, Some(note), is_required),
        None if notes.has(&["RequestBean"]) && is_outer => {
            for field in Bean::of(machine, *ty).each(Kind::Field) {
                bind(machine, mapped, &Input::new(field.clone()), false);
            }
        }
        None if machine.ty(*ty).name == "Pageable" => {
            ["page", "size", "sort"]
                .into_iter()
                .for_each(|name| mapped.take_unseen(machine, name.into(), input));
        }
        None if input.is_bare && (is_simple(machine, *ty) || is_file(machine, *ty)) => {
            let part = if mapped.takes_body() && !is_in_query { Part::Body } else { Part::Query };
            mapped.take(machine, part, input, None, is_required);
        }
        None => {}
    }
}

/// `@Client` takes a service's name or a URL.
fn call_client(machine: &mut Machine<'_>, call: &AbstractCall<'_>) -> Option<Value> {
    let class = machine.ty(call.receiver).class?;
    let marker = MICRONAUT.annotation(&machine.program.class(class).modifiers, &["Client"])?;
    let mapping = WORDS.mapping_of(machine, call.method)?;
    let given = annotated::texts(
        machine,
        marker.first_or(&["value", "id"]),
        FunctionRef { file: class.file, index: 0 },
        Some(class),
    );
    let base = given
        .texts()
        .map(
            |text| {
                if is_url_like(&text) { Value::text(&text) } else { Value::text(&format!("http://{text}")) }
            },
        )
        .collect();
    Some(WORDS.request(machine, call, mapping, base))
}
