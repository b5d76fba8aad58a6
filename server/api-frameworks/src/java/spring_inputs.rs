//! What Spring binds to the parameters of a handler.

use api_flow::{Machine, TypeId};
use api_model::{Name, surface::Part};
use api_source::summary::Expr;

use crate::common::{
    annotated::Mapped,
    beans::{Note, is_primitive},
    inputs::{Input, is_file, is_simple},
};

const NAMED: &[(&str, Part)] = &[
    ("RequestParam", Part::Query),
    ("RequestHeader", Part::Header),
    ("CookieValue", Part::Cookie),
    ("RequestPart", Part::Body),
];
/// Each with the setting that renames it.
const PAGING: &[(&str, &str)] = &[
    ("page", "spring.data.web.pageable.page-parameter"),
    ("size", "spring.data.web.pageable.size-parameter"),
    ("sort", "spring.data.web.sort.sort-parameter"),
];

pub(super) fn bind(machine: &mut Machine<'_>, mapped: &mut Mapped) {
    mapped.parameters(machine).iter().for_each(|input| bind_one(machine, mapped, input));
}

fn bind_one<'a>(machine: &mut Machine<'a>, mapped: &mut Mapped, input: &Input<'a>) {
    let (notes, ty) = (&input.member.notes, input.member.ty);
    let named = NAMED.iter().find_map(|&(name, part)| Some((notes.find(&[name])?, part)));
    let library = machine.ty(ty).class.map_or(machine.ty(ty).name.as_str(), |_| "");
    if notes.has(&["RequestBody"]) || (input.is_bare && ["HttpEntity", "RequestEntity"].contains(&library)) {
        mapped.take_body(machine, input);
    } else if named.is_some() || (input.is_bare && (is_simple(machine, ty) || is_file(machine, ty))) {
        let (note, part) = named.map_or((None, Part::Query), |(note, part)| (Some(note), part));
        let (part, is_required) =
            (if is_file(machine, ty) { Part::Body } else { part }, is_required(machine, input, note));
        mapped.take(machine, part, input, note, is_required);
    } else if ["Pageable", "Sort"].contains(&library) {
        let environment = machine.program.environment;
        let prefix = environment.first(&["spring.data.web.pageable.prefix"]).unwrap_or_default();
        for &(name, setting) in PAGING.iter().filter(|(name, _)| library == "Pageable" || *name == "sort") {
            let own = environment.first(&[setting]).unwrap_or(name.to_owned());
            mapped.take_unseen(
                machine,
                if name == "sort" { own } else { format!("{prefix}{own}") }.into(),
                input,
            );
        }
    } else if notes.has(&["ModelAttribute"]) || (input.is_bare && !has_resolver(machine, ty)) {
        mapped.take_properties(machine, Part::Query, input);
    }
}

/// A primitive cannot be null, so one without a default fails whatever its annotation says. A flag is false.
fn is_required(machine: &Machine<'_>, input: &Input<'_>, note: Option<Note<'_>>) -> bool {
    let ty = input.member.ty;
    let is_stated = note.is_some_and(|note| note.flag("required") != Some(false))
        && !input.is_nullable(machine)
        && input.member.initial.is_none();
    let is_number = is_primitive(machine, ty) && machine.ty(ty).name != "boolean";
    note.is_none_or(|note| note.call.named("defaultValue").is_none())
        && (is_stated || is_number || input.is_constrained(machine))
}

/// Whether the application fills parameters of this type itself, as it may the current user.
fn has_resolver(machine: &mut Machine<'_>, ty: TypeId) -> bool {
    struct Resolved(Vec<Name>);
    let program = machine.program;
    let resolved = machine.cached(|_| {
        let (methods, mut types) =
            (program.all_classes().flat_map(|class| program.methods_of(class)), Vec::new());
        for body in
            methods.filter(|(_, it)| it.name == "supportsParameter").filter_map(|(_, it)| it.body.as_ref())
        {
            body.walk(&mut |part| {
                if let Expr::Type(ty) = part {
                    types.push(ty.name);
                }
            });
        }
        Resolved(types)
    });
    machine.lineage(ty).iter().any(|&ancestor| resolved.0.contains(&machine.ty(ancestor).name))
}
