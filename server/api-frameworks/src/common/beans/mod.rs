//! A Java class as reflection shows it to a serializer or a binder: its fields, accessors and constructor.

mod lombok;
mod notes;
pub(crate) mod remarks;
pub(crate) mod validation;

use api_flow::{Machine, Property, Role, Scope, TypeId};
use api_model::Name;
use api_source::{
    program::{ClassRef, Site},
    summary::{Expr, Function, FunctionKind, Modifiers, Type},
};

use self::lombok::Lombok;
pub(crate) use self::notes::{Note, Notes, class_names};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Field,
    /// Any method that takes nothing and returns something.
    Getter,
    /// Any method that takes one argument.
    Setter,
    /// Of the constructor or the factory through which the class is read.
    Parameter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Access {
    Private,
    Package,
    Protected,
    Public,
}

#[derive(Clone)]
pub(crate) struct Member<'a> {
    pub(crate) kind: Kind,
    pub(crate) name: Name,
    pub(crate) ty: TypeId,
    pub(crate) access: Access,
    pub(crate) notes: Notes<'a>,
    /// The field that it is, returns or sets.
    pub(crate) field: Option<Name>,
    pub(crate) initial: Option<&'a Expr>,
    pub(crate) is_transient: bool,
    pub(crate) is_final: bool,
    pub(crate) owner: Name,
    pub(crate) site: Site,
}

#[derive(Default)]
pub(crate) struct Bean<'a> {
    /// Its own annotations, and then its ancestors'.
    pub(crate) notes: Notes<'a>,
    /// A base's come first. One that is overridden has passed its annotations on.
    pub(crate) members: Vec<Member<'a>>,
    pub(crate) is_record: bool,
    pub(crate) is_interface: bool,
    /// It is made from one value, by code of its own.
    pub(crate) has_delegate: bool,
    /// `@JsonCreator` says through what it is read.
    pub(crate) has_marked_creator: bool,
}

impl Access {
    fn of(modifiers: &Modifiers, unstated: Self) -> Self {
        let levels = [("public", Self::Public), ("protected", Self::Protected), ("private", Self::Private)];
        levels.into_iter().find(|(keyword, _)| modifiers.has(keyword)).map_or(unstated, |(_, level)| level)
    }
}

impl Member<'_> {
    /// A property that has its name, type and place.
    pub(crate) fn property(&self) -> Property {
        Property::new(self.name, self.ty, self.owner, Some(self.site))
    }

    pub(crate) fn plain(kind: Kind, name: Name, ty: TypeId, owner: Name, site: Site) -> Self {
        let (notes, field, initial, is_transient, is_final) = Default::default();
        Self {
            kind,
            name,
            ty,
            access: Access::Public,
            notes,
            field,
            initial,
            is_transient,
            is_final,
            owner,
            site,
        }
    }
}

impl<'a> Bean<'a> {
    pub(crate) fn of(machine: &mut Machine<'a>, ty: TypeId) -> Self {
        let (program, ancestors) = (machine.program, machine.ancestors(ty));
        let Some(&(own, _)) = ancestors.first() else { return Self::default() };
        let notes = |&(class, _): &(ClassRef, _)| Notes::of(program, &program.class(class).modifiers, class);
        let mut bean = Self {
            notes: ancestors.iter().map(notes).collect(),
            is_record: program.class(own).modifiers.has("record"),
            is_interface: program.class(own).modifiers.has("interface"),
            ..Self::default()
        };
        for &(class, applied) in ancestors.iter().rev() {
            let scope = machine.scope_inside(class, Some(applied));
            let (fields, methods) = (fields(machine, class, scope), methods(machine, class, scope));
            let (lombok, is_record) =
                (Lombok::of(program, class), program.class(class).modifiers.has("record"));
            let mut generated = Vec::new();
            for field in &fields {
                generated.extend(lombok.accessors(machine, field, &methods));
                let is_written = |it: &Member<'_>| it.kind == Kind::Getter && it.name == field.name;
                if is_record && !methods.iter().any(is_written) {
                    generated.push(Member { kind: Kind::Getter, access: Access::Public, ..field.clone() });
                }
            }
            let parameters =
                if class == own { bean.creator(machine, class, scope, &fields) } else { Vec::new() };
            [fields, generated, methods, parameters]
                .into_iter()
                .flatten()
                .for_each(|member| bean.add(member));
        }
        bean
    }

    pub(crate) fn each(&self, kind: Kind) -> impl Iterator<Item = &Member<'a>> {
        self.members.iter().filter(move |member| member.kind == kind)
    }

    pub(crate) fn field_behind(&self, member: &Member<'_>) -> Option<&Member<'a>> {
        self.each(Kind::Field).find(|field| Some(field.name) == member.field)
    }

    fn add(&mut self, mut member: Member<'a>) {
        // Setters of one name may be overloads.
        let is_replaced = |held: &&mut Member<'a>| {
            (held.kind, held.name) == (member.kind, member.name)
                && (held.kind != Kind::Setter || held.ty == member.ty)
        };
        match self.members.iter_mut().find(is_replaced) {
            Some(held) if held.kind == Kind::Field => *held = member,
            Some(held) => {
                member.notes.0.append(&mut held.notes.0);
                *held = Member { field: member.field.or(held.field), ..member };
            }
            None => self.members.push(member),
        }
    }

    /// Parameters are known by name, as they are in a build with `-parameters`, which Spring Boot's is.
    fn creator(
        &mut self,
        machine: &mut Machine<'a>,
        class: ClassRef,
        scope: Scope,
        fields: &[Member<'a>],
    ) -> Vec<Member<'a>> {
        let (program, owner) = (machine.program, machine.program.class(class).name);
        let functions = || program.methods_of(class).map(|(_, function)| function);
        let constructors = Vec::from_iter(functions().filter(|it| it.kind == FunctionKind::Constructor));
        let is_named = |function: &&Function| {
            function.parameters.iter().any(|parameter| parameter.modifiers.has_annotation("JsonProperty"))
        };
        let marked = functions().find(|function| function.modifiers.has_annotation("JsonCreator"));
        self.has_marked_creator = marked.is_some();
        if let Some(function) = marked {
            let notes = Notes::of(program, &function.modifiers, class);
            self.has_delegate = match notes.word("JsonCreator", "mode") {
                "" | "DEFAULT" => function.parameters.len() == 1 && !is_named(&function),
                mode => mode == "DELEGATING",
            };
        }
        let as_parameter = |field: &Member<'a>| Member { kind: Kind::Parameter, ..field.clone() };
        let generated = Lombok::of(program, class).constructors(fields, !constructors.is_empty());
        let chosen = marked.or(constructors.iter().copied().find(is_named));
        let function = match (chosen, &constructors[..], &generated[..]) {
            (Some(function), ..) => function,
            _ if self.is_record => return fields.iter().map(as_parameter).collect(),
            (_, [only], []) => only,
            (_, [], [only]) => {
                return only
                    .iter()
                    .map(|field| Member { notes: Notes::default(), ..as_parameter(field) })
                    .collect();
            }
            _ => return Vec::new(),
        };
        let site = Site { file: class.file, mark: function.mark };
        let parameters = function.parameters.iter().filter(|_| !self.has_delegate).map(|parameter| {
            let ty = machine.resolve(&parameter.ty.clone().unwrap_or_default(), scope);
            Member {
                notes: Notes::of(program, &parameter.modifiers, class),
                field: assigned_field(function, parameter.name()),
                ..Member::plain(Kind::Parameter, parameter.name(), ty, owner, site)
            }
        });
        parameters.collect()
    }
}

fn fields<'a>(machine: &mut Machine<'a>, class: ClassRef, scope: Scope) -> Vec<Member<'a>> {
    let (program, declared) = (machine.program, machine.program.class(class));
    let (lombok, mut members) = (Lombok::of(program, class), Vec::new());
    for field in declared
        .fields
        .iter()
        .filter(|it| !declared.modifiers.has("interface") || it.modifiers.has("property"))
    {
        // Kotlin makes a getter for each property, and its constructor's other parameters are no members.
        let (is_property, inferred) = (field.modifiers.has("property"), Type::default());
        let is_member = !field.modifiers.has("static") && (is_property || !field.modifiers.has("primary"));
        let Some(written) = field.ty.as_ref().or(is_property.then_some(&inferred)).filter(|_| is_member)
        else {
            continue;
        };
        let (ty, site) = (machine.resolve(written, scope), Site { file: class.file, mark: field.mark });
        let notes = Notes::of(program, &field.modifiers, class);
        let unstated = if is_property {
            Access::Public
        } else if declared.modifiers.has("record") {
            Access::Private
        } else {
            lombok.access(&field.name, &notes)
        };
        members.push(Member {
            access: Access::of(&field.modifiers, unstated),
            field: Some(field.name),
            initial: machine.initial_expression(class, field),
            is_transient: field.modifiers.has("transient"),
            is_final: field.modifiers.has("final") || lombok.makes_final(&field.name, &notes),
            notes,
            ..Member::plain(Kind::Field, field.name, ty, declared.name, site)
        });
    }
    members
}

fn methods<'a>(machine: &mut Machine<'a>, class: ClassRef, scope: Scope) -> Vec<Member<'a>> {
    let (program, declared, mut members) = (machine.program, machine.program.class(class), Vec::new());
    let unstated = if declared.modifiers.has("interface") { Access::Public } else { Access::Package };
    for (_, method) in program.methods_of(class) {
        let (kind, written, field) = match &*method.parameters {
            [] => (Kind::Getter, &method.returns, method.returned_field()),
            [only] => (Kind::Setter, &only.ty, assigned_field(method, only.name())),
            _ => continue,
        };
        let is_accessor = method.kind == FunctionKind::Method && !method.modifiers.has("static");
        let Some(written) = written.as_ref().filter(|_| is_accessor) else { continue };
        let (ty, site) = (machine.resolve(written, scope), Site { file: class.file, mark: method.mark });
        if machine.ty(ty).role != Role::Empty {
            members.push(Member {
                access: Access::of(&method.modifiers, unstated),
                notes: Notes::of(program, &method.modifiers, class),
                field,
                ..Member::plain(kind, method.name, ty, declared.name, site)
            });
        }
    }
    members
}

/// The field in which a function stores a parameter as it is.
pub(crate) fn assigned_field(function: &Function, parameter: Name) -> Option<Name> {
    let mut found = None;
    function.body.as_ref()?.walk(&mut |expression| {
        if let Expr::Assign(assign) = expression
            && assign.ty.is_none()
            && matches!(assign.value, Expr::Name(name, _) if name == parameter)
        {
            found = found.or(assign.target.last_name());
        }
    });
    found
}

pub(crate) fn is_primitive(machine: &Machine<'_>, ty: TypeId) -> bool {
    matches!(machine.ty(ty).role, Role::Scalar(_)) && machine.ty(ty).name.starts_with(char::is_lowercase)
}

pub(crate) fn is_enum(machine: &Machine<'_>, ty: TypeId) -> bool {
    machine.ty(ty).class.is_some_and(|class| machine.program.class(class).modifiers.has("enum"))
}

pub(crate) fn capitalized(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// By the rule of JavaBeans: `Title` is `title`, and `URL` stays as it is.
pub(crate) fn decapitalized(name: &str) -> String {
    if name.chars().nth(1).is_some_and(char::is_uppercase) {
        return name.to_owned();
    }
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}
