//! The inputs that a handler's parameters declare, as FastAPI and Django Ninja read them.

use api_flow::{Atom, Closure, Handler, Machine, Property, Role, TypeId};
use api_model::{Name, surface::Part, url::route_path};
use api_source::{
    program::{ClassRef, FunctionRef, Site},
    summary::{Expr, Gathers, Parameter},
};

use super::{
    enums::is_enum,
    types::remarks,
    written::{Called, Place, Written, attribute},
};

const MAX_DEPENDENCIES: usize = 64;
const DEPENDS: &[&str] = &["Depends", "Security"];
pub(crate) const MARKERS: &[&str] = &["Query", "Header", "Cookie", "Form", "File", "Body", "Path"];
/// Types from libraries that are given as text.
const TEXTUAL: &[&str] = &["Decimal", "condecimal", "timedelta"];

/// Collects the inputs of a handler and of all that it depends on.
pub(crate) struct Signature<'h> {
    handler: &'h mut Handler,
    /// The parameters that take JSON, and whether each asks to stand under its name.
    bodies: Vec<(Property, bool)>,
    visited: Vec<FunctionRef>,
}

/// The `Depends(...)` of a parameter, in its default or its type.
pub(crate) fn dependency<'a>(place: Place<'a>, parameter: &'a Parameter) -> Option<Called<'a>> {
    descriptions(place, parameter).into_iter().rfind(|call| DEPENDS.contains(&call.name()))
}

fn descriptions<'a>(place: Place<'a>, parameter: &'a Parameter) -> Vec<Called<'a>> {
    let remarks = parameter.ty.iter().flat_map(|written| remarks(place, written, &parameter.modifiers));
    remarks.chain(parameter.default.as_ref().and_then(|default| place.written(default).call())).collect()
}

impl<'h> Signature<'h> {
    pub(crate) fn new(handler: &'h mut Handler) -> Self {
        Self { handler, bodies: Vec::new(), visited: Vec::new() }
    }

    /// One body is the whole of it, and each of several stands under its name.
    pub(crate) fn finish(self) {
        match &self.bodies[..] {
            [(only, false)] => (self.handler.request, self.handler.validates) = (Some(only.ty), true),
            _ => self.handler.inputs.extend(self.bodies.into_iter().map(|(body, _)| (Part::Body, body))),
        }
    }

    /// Takes the parameters after the first `skipped`.
    pub(crate) fn add_function(&mut self, machine: &mut Machine<'_>, function: FunctionRef, skipped: usize) {
        if self.visited.contains(&function) || self.visited.len() > MAX_DEPENDENCIES {
            return;
        }
        self.visited.push(function);
        let parameters = machine.program.function(function).parameters.iter();
        for parameter in parameters.skip(skipped + usize::from(machine.takes_self(function))) {
            // A bare `*` has no name.
            if parameter.gathers == Gathers::One && !parameter.name().is_empty() {
                self.add_parameter(machine, function, parameter);
            }
        }
    }

    fn add_parameter<'a>(
        &mut self,
        machine: &mut Machine<'a>,
        function: FunctionRef,
        parameter: &'a Parameter,
    ) {
        let (place, name) = (Place::around(machine.program, function), parameter.name());
        let ty = machine.resolve(&parameter.ty.clone().unwrap_or_default(), machine.scope_of(function));
        if let Some(depends) = dependency(place, parameter) {
            return self.add_dependency(machine, depends, Some(machine.unwrapped(ty)));
        }
        let is_option = |call: &Called<'_>| MARKERS.contains(&call.name()) || call.name() == "Field";
        let options = Vec::from_iter(descriptions(place, parameter).into_iter().filter(is_option));
        let option = |key| options.iter().rev().find_map(|call| call.named(key));
        let default = parameter.default.as_ref().map(|default| place.written(default));
        let has_default = options.iter().any(|call| call.has_default())
            || default.is_some_and(|it| !it.is_ellipsis() && !it.call().is_some_and(|call| is_option(&call)));
        let alias = option("validation_alias").or(option("alias"));
        let Some(key) = alias.map_or(Some(name), Written::text) else { return };
        // Ninja's `Query[Filters]` is a marker too.
        let written = parameter.ty.as_ref().filter(|it| !it.arguments.is_empty()).map(|it| it.simple_name());
        let marker = options.iter().map(|call| call.name()).chain(written).rfind(|it| MARKERS.contains(it));
        let Some(marker) = marker.or_else(|| self.implied_marker(machine, key, ty)) else { return };
        let site = if let Expr::Name(_, mark) = parameter.target {
            Some(Site { file: function.file, mark })
        } else {
            None
        };
        let owner = machine.program.function(function).name;
        let property = Property {
            received_as: key,
            is_required: !has_default,
            is_deprecated: option("deprecated").is_some_and(|it| it.flag() != Some(false) && !it.is_none()),
            ..Property::new(name, ty, owner, site)
        };
        let part = match marker {
            "Body" if self.bodies.iter().any(|(held, _)| held.code_name == name) => return,
            "Body" => {
                return self.bodies.push((property, option("embed").and_then(Written::flag) == Some(true)));
            }
            "Query" => Part::Query,
            "Header" => Part::Header,
            "Cookie" => Part::Cookie,
            "Form" | "File" => Part::Body,
            _ => return,
        };
        let has_dashes =
            part == Part::Header && option("convert_underscores").and_then(Written::flag) != Some(false);
        let model = machine.model(machine.unwrapped(ty));
        let all = if model.validates { model.properties.clone() } else { vec![property] };
        for mut property in all.into_iter().filter(|property| property.is_received) {
            if has_dashes && property.received_as == property.code_name {
                property.received_as = property.received_as.replace('_', "-").into();
            }
            self.handler.inputs.push((part, property));
        }
    }

    /// Where a parameter with no marker comes from. `None` for what the framework may supply itself.
    fn implied_marker(&self, machine: &mut Machine<'_>, name: Name, ty: TypeId) -> Option<&'static str> {
        let is_variable = |path: &String| route_path(path).contains(&format!("{{{name}}}"));
        if self.handler.paths.iter().any(is_variable) {
            return Some("Path");
        }
        if machine.ty(machine.innermost(ty)).name.starts_with("Upload") {
            return Some("File");
        }
        let inner = machine.unwrapped(ty);
        let (model, resolved) = (machine.model(inner), machine.ty(inner).clone());
        match resolved.role {
            Role::List | Role::Map => Some("Body"),
            Role::Scalar(_) | Role::Literal | Role::Any => Some("Query"),
            _ if TEXTUAL.contains(&resolved.name.as_str()) => Some("Query"),
            _ if resolved.class.is_none() => None,
            _ if is_enum(machine, inner) => Some("Query"),
            _ => (model.validates || model.written_as.is_some()).then_some("Body"),
        }
    }

    /// A bare `Depends()` calls its parameter's type.
    pub(crate) fn add_dependency<'a>(
        &mut self,
        machine: &mut Machine<'a>,
        depends: Called<'a>,
        ty: Option<TypeId>,
    ) {
        let Some(provider) = depends.at_or(0, "dependency") else {
            match ty.map(|ty| (machine.ty(ty).class, machine.ty(ty).name)) {
                Some((Some(class), _)) => self.add_class(machine, class),
                Some((None, name)) => self.add_login_form(machine, &name, depends.site()),
                None => {}
            }
            return;
        };
        self.add_login_form(machine, provider.name(), depends.site());
        self.add_api_key(machine, provider);
        let value = machine.constant(provider.expr, provider.place.function, None);
        let mut closures = machine.closures_in(&value);
        for id in value.objects() {
            let Some(class) = machine.object(id).class else { continue };
            let ty = machine.type_of_class(class);
            let called = machine.methods_named(ty, "__call__".into(), None);
            closures.extend(called.into_iter().map(|it| machine.method_closure(it, Some(Atom::Object(id)))));
        }
        value.classes().for_each(|class| self.add_class(machine, class));
        closures.into_iter().for_each(|closure| self.add_closure(machine, closure));
    }

    fn add_closure(&mut self, machine: &mut Machine<'_>, closure: Closure) {
        if !self.visited.contains(&closure.function) {
            self.handler.also_runs.push(closure);
            self.add_function(machine, closure.function, 0);
        }
    }

    /// Its constructor's parameters, which for a model are its fields.
    fn add_class(&mut self, machine: &mut Machine<'_>, class: ClassRef) {
        let ty = machine.type_of_class(class);
        if let Some(&constructor) = machine.methods_named(ty, "__init__".into(), None).first() {
            return self.add_function(machine, constructor, 0);
        }
        let model = machine.model(ty);
        for property in model.properties.iter().filter(|property| model.validates && property.is_received) {
            let written = attribute(machine.program, class, &property.code_name);
            let marker = written.and_then(Written::call).map(Called::name).filter(|name| *name != "Field");
            // The model does not know that a marker may have no default.
            let is_required = match written.and_then(Written::call) {
                Some(call) if marker == Some("Query") => !call.has_default(),
                _ => property.is_required,
            };
            if marker.or_else(|| self.implied_marker(machine, property.received_as, property.ty))
                == Some("Query")
            {
                self.handler
                    .inputs
                    .push((Part::Query, Property { is_required, aliases: Vec::new(), ..property.clone() }));
            }
        }
    }

    fn add_loose(
        &mut self,
        machine: &mut Machine<'_>,
        part: Part,
        name: Name,
        is_required: bool,
        site: Site,
    ) {
        let property = Property::new(name, machine.unknown_type(), self.handler.name, Some(site));
        self.handler.inputs.push((part, Property { is_required, ..property }));
    }

    fn add_login_form(&mut self, machine: &mut Machine<'_>, class: &str, site: Site) {
        if class.starts_with("OAuth2PasswordRequestForm") {
            for name in ["username", "password", "grant_type", "scope", "client_id", "client_secret"] {
                let is_required = matches!(name, "username" | "password")
                    || (name == "grant_type" && class.ends_with("Strict"));
                self.add_loose(machine, Part::Body, name.into(), is_required, site);
            }
        }
    }

    /// `APIKeyHeader(name="X-Key")`.
    fn add_api_key(&mut self, machine: &mut Machine<'_>, provider: Written<'_>) {
        let Some(scheme) = provider.call() else { return };
        let part = match scheme.name() {
            "APIKeyHeader" => Part::Header,
            "APIKeyQuery" => Part::Query,
            "APIKeyCookie" => Part::Cookie,
            _ => return,
        };
        if let Some((name, site)) = scheme.named("name").and_then(Written::placed_text) {
            let is_required = scheme.named("auto_error").is_none_or(|it| it.flag() == Some(true));
            self.add_loose(machine, part, name, is_required, site);
        }
    }
}
