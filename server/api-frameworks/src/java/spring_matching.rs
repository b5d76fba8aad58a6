//! How Spring chooses a handler beyond its path: by the last slash, by parameters and headers, and by version.

use api_flow::Machine;
use api_model::surface::{Condition, Part, SlashRule};
use api_source::{
    program::{ClassRef, FileId, FunctionRef},
    summary::Annotation,
    version::Version,
};

use crate::common::{
    annotated::{self, Mapped, SPRING_BOOT},
    flags,
};

const FRAMEWORK: &[&str] = &["spring-framework-bom", "spring-webmvc", "spring-webflux"];

pub(super) fn describe(machine: &mut Machine<'_>, class: ClassRef, mapped: &mut Mapped) {
    mapped.handler.slash_rule = *machine.cached(slash_rule);
    let mut holders = annotated::inherited_modifiers(machine, class);
    holders.push(&machine.program.function(mapped.method).modifiers);
    for annotation in holders.into_iter().flat_map(|modifiers| &modifiers.annotations) {
        if annotation.name().ends_with("Mapping") {
            add_conditions(machine, annotation, mapped.method, &mut mapped.handler.conditions);
        }
    }
}

/// Spring 6, which came with Boot 3, stopped ignoring an extra slash.
fn slash_rule(machine: &mut Machine<'_>) -> Option<SlashRule> {
    let program = machine.program;
    let imports = |name: &'static str| {
        (0..program.files.len() as FileId).filter(move |&file| {
            program.code(file).imports.iter().any(|import| import.local.is_some_and(|local| local == name))
        })
    };
    if imports("UrlHandlerFilter").next().is_some() {
        return Some(SlashRule::Lenient);
    }
    let configures = |&file: &FileId| {
        program.code(file).functions.iter().any(|function| function.name.starts_with("configurePathMatch"))
    };
    let mut configurers = (0..program.files.len() as FileId).filter(configures);
    let drops = configurers
        .find_map(|file| flags::written(machine, file, "setUseTrailingSlashMatch"))
        .or_else(|| Some(program.environment.version(SPRING_BOOT)? < Version(3, 0)))
        .or_else(|| Some(program.environment.version(FRAMEWORK)? < Version(6, 0)));
    // Where the version is not known, only what every version refuses counts.
    Some(if drops == Some(false) { SlashRule::Exact } else { SlashRule::Drops })
}

fn add_conditions<'a>(
    machine: &mut Machine<'a>,
    annotation: &'a Annotation,
    method: FunctionRef,
    conditions: &mut Vec<Condition>,
) {
    let class = machine.program.class_of(method);
    let mut texts =
        |key| Vec::from_iter(annotated::texts(machine, annotation.named(key), method, class).texts());
    for (key, part) in [("params", Part::Query), ("headers", Part::Header)] {
        let written = texts(key).into_iter().filter(|text| api_flow::is_exact(text));
        conditions.extend(written.filter_map(|text| key_condition(part, &text)));
    }
    if let Some(version) = texts("version").first() {
        // A method's version replaces its class's.
        conditions.retain(|condition| !matches!(condition, Condition::Version { .. }));
        conditions.push(Condition::Version {
            number: version.trim_end_matches('+').into(),
            is_baseline: version.ends_with('+'),
        });
    }
}

/// `name`, `!name`, `name=value` or `name!=value`. Spring takes two headers as media types, which are negotiated.
fn key_condition(part: Part, text: &str) -> Option<Condition> {
    let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value.into())));
    let bare = name.trim_matches('!');
    let is_media_type =
        part == Part::Header && ["accept", "content-type"].iter().any(|it| it.eq_ignore_ascii_case(bare));
    (!is_media_type).then(|| Condition::Key { part, name: bare.into(), value, is_negated: bare != name })
}
