//! What the parameters of an annotated handler take from a request. Each framework says which goes where.

use api_flow::{Machine, Property, Role, TypeId};
use api_model::{Name, Scalar, http::header_key, surface::Part};
use api_source::{
    index::Exchange,
    program::Site,
    summary::{Annotation, Expr, Parameter},
};

use super::{
    annotated::Mapped,
    beans::{
        Access, Bean, Kind, Member, Note, Notes, decapitalized, is_enum,
        remarks::{CONVERTED, RECEIVED, Remarks},
        validation,
    },
};

/// These check or describe a parameter, and do not say where it comes from.
#[rustfmt::skip]
const NEUTRAL: &[&str] = &[
    "Valid", "Validated", "NotNull", "NotBlank", "NotEmpty", "Nullable", "NonNull", "Nonnull", "Min", "Max", "Size",
    "Pattern", "Positive", "PositiveOrZero", "Email", "Length", "Range", "Parameter", "ParameterObject", "ApiParam",
    "Schema", "DateTimeFormat", "NumberFormat", "PageableDefault", "SortDefault", "SuppressWarnings", "Deprecated",
];
const NEUTRAL_PACKAGES: &[&str] =
    &[".validation", ".validator", "swagger", "openapi", "springdoc", "springfox"];
const FILES: &[&str] =
    &["MultipartFile", "Part", "FilePart", "FileUpload", "CompletedFileUpload", "StreamingFileUpload"];

pub(crate) struct Input<'a> {
    pub(crate) member: Member<'a>,
    /// No annotation says where it comes from.
    pub(crate) is_bare: bool,
    /// Those in which the object that it holds is validated.
    pub(crate) groups: Remarks,
}

fn is_neutral(annotation: &Annotation) -> bool {
    annotation.is_in_type
        || NEUTRAL.contains(&annotation.name())
        || NEUTRAL_PACKAGES.iter().any(|package| annotation.origin.contains(package))
}

/// One value of text, or an array of them.
pub(crate) fn is_simple(machine: &Machine<'_>, ty: TypeId) -> bool {
    let ty = machine.unwrapped(ty);
    let single = machine.content_type(ty).filter(|_| machine.ty(ty).name == "[]").unwrap_or(ty);
    machine.scalar_of(single).is_some() || is_enum(machine, single)
}

pub(crate) fn is_file(machine: &Machine<'_>, ty: TypeId) -> bool {
    let inner = machine.ty(machine.innermost(ty));
    inner.class.is_none() && FILES.contains(&inner.name.as_str())
}

impl<'a> Input<'a> {
    pub(crate) fn new(member: Member<'a>) -> Self {
        Self { member, is_bare: false, groups: Vec::new() }
    }

    pub(crate) fn is_nullable(&self, machine: &Machine<'_>) -> bool {
        machine.ty(self.member.ty).role == Role::Optional || self.member.notes.has(&["Nullable"])
    }

    /// Whether its own constraints refuse a request that lacks it.
    pub(crate) fn is_constrained(&self, machine: &Machine<'_>) -> bool {
        let Member { notes, ty, initial, .. } = &self.member;
        validation::demands(machine, notes, &validation::default_group(), *ty, *initial)
    }
}

impl Mapped {
    /// An implementation may annotate the parameters that its interface leaves bare.
    pub(crate) fn parameters<'a>(&self, machine: &mut Machine<'a>) -> Vec<Input<'a>> {
        let (program, own) = (machine.program, self.handler.closure.map_or(self.method, |it| it.function));
        let Some((class, own_class)) = program.class_of(self.method).zip(program.class_of(own)) else {
            return Vec::new();
        };
        let (declared, implemented) = (program.function(self.method), program.function(own));
        let on_method: Notes<'a> = [(implemented, own_class), (declared, class)]
            .map(|(it, class)| Notes::of(program, &it.modifiers, class))
            .into_iter()
            .collect();
        let input = |(stated, parameter): (&'a Parameter, &'a Parameter)| {
            let both = [(parameter, own_class), (stated, class)];
            let notes: Notes<'a> =
                both.iter().map(|&(it, class)| Notes::of(program, &it.modifiers, class)).collect();
            let ty = machine.resolve(&stated.ty.clone().unwrap_or_default(), self.scope);
            let mark = if let Expr::Name(_, mark) = parameter.target { mark } else { implemented.mark };
            let site = Site { file: own.file, mark };
            Input {
                is_bare: both.iter().all(|(it, _)| it.modifiers.annotations.iter().all(is_neutral)),
                groups: validation::groups(machine, &notes, &on_method, self.scope),
                member: Member {
                    notes,
                    initial: parameter.default.as_ref(),
                    ..Member::plain(Kind::Parameter, parameter.name(), ty, declared.name, site)
                },
            }
        };
        declared.parameters.iter().zip(&implemented.parameters).map(input).collect()
    }

    pub(crate) fn takes_body(&self) -> bool {
        self.handler.methods.is_empty() || self.handler.methods.iter().any(|method| method.starts_with('P'))
    }

    pub(crate) fn has_path_variable(&self, name: Name) -> bool {
        let mut variables = self.handler.paths.iter().flat_map(|path| path.split('{').skip(1));
        variables.any(|rest| rest.trim_start_matches(['/', '+', '*']).split(['}', ':']).next() == Some(&name))
    }

    /// The remarks decide what is validated, at each depth.
    pub(crate) fn take_body<'a>(&mut self, machine: &mut Machine<'a>, input: &Input<'a>) {
        let remarks = [vec![(RECEIVED, Name::default())], input.groups.clone()].concat();
        self.handler.request = Some(machine.with_remarks(input.member.ty, remarks));
        self.handler.validates = true;
        self.take_looked_up(machine, Part::Body, input);
    }

    /// One value, under the name that `note` gives or else its own. A map takes whatever the handler looks up in it.
    pub(crate) fn take<'a>(
        &mut self,
        machine: &mut Machine<'a>,
        part: Part,
        input: &Input<'a>,
        note: Option<Note<'a>>,
        is_required: bool,
    ) {
        let written = note.and_then(Note::value);
        let ty = machine.ty(machine.unwrapped(input.member.ty));
        let is_map = ty.role == Role::Map || ["MultiValueMap", "HttpHeaders"].contains(&ty.name.as_str());
        if is_map && written.is_none() {
            return self.take_looked_up(machine, part, input);
        }
        let name = match note.map(|note| note.texts(machine, written)) {
            Some(Some(given)) => given.into_iter().find(|it| !it.is_empty()).or(Some(input.member.name)),
            // A library's constant for a header is named like it.
            Some(None) => written
                .and_then(Expr::last_name)
                .filter(|_| part == Part::Header)
                .map(|it| header_key(&it).into()),
            None => Some(input.member.name),
        };
        let ty = converted(machine, input.member.ty);
        let property = |name| Property { received_as: name, ty, is_required, ..input.member.property() };
        self.handler.inputs.extend(name.map(|name| (part, property(name))));
    }

    /// A parameter that a library reads for the handler.
    pub(crate) fn take_unseen(&mut self, machine: &mut Machine<'_>, name: Name, input: &Input<'_>) {
        let ty = machine.built_in_type("", Role::Scalar(Scalar::Text), Vec::new());
        self.handler
            .inputs
            .push((Part::Query, Property::new(name, ty, input.member.owner, Some(input.member.site))));
    }

    /// The properties of an object that is filled through its setters or its constructor.
    pub(crate) fn take_properties<'a>(&mut self, machine: &mut Machine<'a>, part: Part, input: &Input<'a>) {
        let bean = Bean::of(machine, machine.unwrapped(input.member.ty));
        for member in &bean.members {
            let stem = member.name.strip_prefix("set").filter(|_| member.access == Access::Public);
            let implied = match (member.kind, stem) {
                (Kind::Parameter, _) => member.name,
                (Kind::Setter, Some(stem)) if !stem.is_empty() => decapitalized(stem).into(),
                _ => continue,
            };
            let declared = bean.field_behind(member).unwrap_or(member);
            // The case of the first letter does not matter to a binder.
            let name = if declared.name.eq_ignore_ascii_case(&implied) { declared.name } else { implied };
            if self.has_path_variable(name) {
                continue;
            }
            let linked = bean.members.iter().filter(|it| it.field.is_some() && it.field == member.field);
            let notes: Notes<'a> = linked.chain([member]).map(|it| it.notes.clone()).collect();
            let is_required =
                validation::demands(machine, &notes, &input.groups, member.ty, declared.initial);
            let ty = converted(machine, member.ty);
            let part = if is_file(machine, member.ty) { Part::Body } else { part };
            self.handler
                .inputs
                .push((part, Property { received_as: name, ty, is_required, ..declared.property() }));
        }
    }

    /// The keys that the handler itself looks up in a map or a tree.
    fn take_looked_up(&mut self, machine: &mut Machine<'_>, part: Part, input: &Input<'_>) {
        let Some(function) = self.handler.closure.map(|it| it.function) else { return };
        if machine.ty(machine.unwrapped(input.member.ty)).class.is_some() {
            return;
        }
        let (unknown, owner) = (machine.unknown_type(), input.member.owner);
        for lookup in Exchange::of(machine.program.function(function)).lookups {
            let is_direct = match &lookup.source[..] {
                [holder] => *holder == input.member.name,
                [holder, method] => {
                    *holder == input.member.name
                        && ["get", "opt", "path"].iter().any(|it| method.starts_with(it))
                }
                _ => false,
            };
            let Some(key) = lookup.key.text().filter(|_| is_direct) else { continue };
            let property =
                Property::new(key, unknown, owner, Some(Site { file: function.file, mark: lookup.mark }));
            self.handler.inputs.push((part, Property { is_required: lookup.is_demanded, ..property }));
        }
    }
}

/// The type of a parameter's text. Only an enum limits it, unless the application converts that itself.
fn converted(machine: &mut Machine<'_>, ty: TypeId) -> TypeId {
    struct Converted(Vec<&'static str>);
    let (inner, program) = (machine.innermost(ty), machine.program);
    if !is_enum(machine, inner) {
        let role = machine.scalar_of(inner).map_or(Role::Any, Role::Scalar);
        return machine.built_in_type("", role, Vec::new());
    }
    let targets = machine.cached(|_| {
        let bases = program.all_classes().flat_map(|class| &program.class(class).bases);
        let converters = bases.filter(|base| {
            ["Converter", "ConverterFactory", "ParamConverter", "TypeConverter"].contains(&base.simple_name())
        });
        let target = |base: &api_source::summary::Type| match base.simple_name() {
            "ConverterFactory" => Some("Enum"),
            _ => Some(base.arguments.last()?.simple_name()),
        };
        Converted(converters.filter_map(target).collect())
    });
    let is_own = targets.0.iter().any(|target| *target == "Enum" || machine.ty(inner).name == *target)
        || !machine.methods_named(inner, "fromString".into(), Some(1)).is_empty();
    if is_own {
        machine.unknown_type()
    } else {
        machine.with_remarks(inner, vec![(CONVERTED, Name::default())])
    }
}
