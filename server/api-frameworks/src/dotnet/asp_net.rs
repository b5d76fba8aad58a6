//! ASP.NET Core's controllers and minimal APIs.

use api_flow::{
    Arguments, Atom, Framework, Handler, Machine, Native, ObjectId, Package, Property, Registry, Role, Route,
    TypeId, Value,
};
use api_model::{Name, surface::Part};
use api_source::{
    languages::Dialect,
    program::{ClassRef, FunctionRef, Site},
    summary::{Expr, Function, FunctionKind, Modifiers, Parameter},
};

use crate::common::{
    annotated,
    beans::is_enum,
    servers::{self, the},
};

const ASP_NET: Package = Package(Dialect::CSharp, &["Microsoft.AspNetCore"]);
const VERBS: [&str; 5] = ["Get", "Post", "Put", "Patch", "Delete"];
const MAPPING: &[&str] = &["MapGet", "MapPost", "MapPut", "MapPatch", "MapDelete", "MapGroup"];
#[rustfmt::skip]
const SOURCES: &[(&str, Part)] = &[("FromBody", Part::Body), ("FromForm", Part::Body), ("FromQuery", Part::Query), ("FromHeader", Part::Header), ("AsParameters", Part::Query)];

static GROUP: Native = servers::router("asp.net group", map);

pub(crate) struct AspNet;

#[rustfmt::skip]
impl Framework for AspNet {
    fn register(&self, registry: &mut Registry) {
        registry.servers.push(Package(Dialect::CSharp, &["Microsoft.AspNetCore.Mvc"]));
        registry.signs.extend(["[Http", "[ApiController", ".MapGet(", ".MapPost(", ".MapGroup("]);
        registry.types(ASP_NET, &["ActionResult", "Ok", "Created", "CreatedAtRoute", "Accepted", "JsonHttpResult"], Role::Wrapper);
        registry.types(ASP_NET, &["Results"], Role::Union);
        registry.types(ASP_NET, &["NotFound", "NoContent", "BadRequest", "Conflict", "UnauthorizedHttpResult", "ProblemHttpResult", "ValidationProblem"], Role::Empty);
        registry.types(ASP_NET, &["IActionResult", "IResult", "JsonResult"], Role::Any);
        registry.function(ASP_NET, &["Ok", "Json", "OkObjectResult", "JsonResult", "ObjectResult"], with_value);
        registry.function(ASP_NET, &["Created", "CreatedAtAction", "CreatedAtRoute", "Accepted", "StatusCode"], with_value);
        registry.function(ASP_NET, &["NotFound", "NoContent", "BadRequest", "Unauthorized", "Forbid", "Conflict", "Problem", "ValidationProblem", "UnprocessableEntity"], no_data);
        registry.function(ASP_NET, &["View", "PartialView", "Page", "Redirect", "RedirectToAction", "RedirectToPage", "LocalRedirect", "File", "Challenge"], no_data);
        registry.method(ASP_NET, MAPPING, |machine, _, arguments| the(machine, &GROUP).objects().next().and_then(|root| map(machine, root, arguments)));
        registry.hooks(ASP_NET).handlers.push(controllers);
    }
}

fn no_data(machine: &mut Machine<'_>, _: &Arguments) -> Value {
    Atom::Typed(machine.built_in_type("", Role::Empty, Vec::new())).into()
}

/// The value comes first, or after a status, a location or an action.
fn with_value(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let is_last = ["Created", "Accepted", "StatusCode"].iter().any(|start| arguments.name.starts_with(start));
    match arguments.positional.len() {
        count if arguments.has_failure || count <= usize::from(is_last) => no_data(machine, arguments),
        _ if is_last => arguments.last(),
        _ => arguments.at(0).or_unknown(),
    }
}

fn map(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Option<Value> {
    match arguments.name.as_str() {
        "MapGroup" => return Some(servers::group(machine, id, &arguments.at(0), arguments.site)),
        name if MAPPING.contains(&name) => servers::add(machine, id, servers::route(arguments, expand)),
        // Its conventions give it back, and any other method may be the application's own.
        name if !["With", "Require", "Has", "Add", "Allow"].iter().any(|start| name.starts_with(start)) => {
            return None;
        }
        _ => {}
    }
    Some(Atom::Object(id).into())
}

fn expand(machine: &mut Machine<'_>, _: &Route, function: Atom, common: Handler) -> Vec<Handler> {
    let mut handlers = servers::handlers(machine, function, common);
    handlers.iter_mut().for_each(|handler| describe(machine, handler));
    handlers
}

fn controllers(machine: &mut Machine<'_>) -> Vec<Handler> {
    let (program, mut handlers) = (machine.program, Vec::new());
    let may_be_one = |class: &ClassRef| {
        let declared = program.class(*class);
        program.code(class.file).dialect == ASP_NET.0
            && !declared.modifiers.has("abstract")
            && declared.name.ends_with("Controller")
    };
    for class in program.all_classes().filter(may_be_one) {
        let (ancestors, this) = (machine.class_ancestors(class), Atom::Object(machine.shared_object(class)));
        let inherited = ancestors.iter().map(|&(it, _)| prefixes(machine, it)).find(|all| !all.is_empty());
        let is_inherited = |it: ClassRef| it == class || program.other_parts(class).all(|part| part != it);
        for (method, declared) in
            ancestors.iter().filter(|it| is_inherited(it.0)).flat_map(|&(it, _)| program.methods_of(it))
        {
            for (verb, path) in routes(machine, method, inherited.as_deref().unwrap_or_default()) {
                let paths = servers::spellings(&with_tokens(machine, &path, class, declared));
                let common = Handler { methods: Vec::from_iter(verb), paths, ..Handler::default() };
                let mut handler = machine.handler_for(machine.method_closure(method, Some(this)), common);
                describe(machine, &mut handler);
                handlers.push(handler);
            }
        }
    }
    handlers
}

/// Those of its `Route`s, and of the application's own attributes that extend that.
fn prefixes(machine: &mut Machine<'_>, controller: ClassRef) -> Vec<String> {
    let (program, modifiers) = (machine.program, &machine.program.class(controller).modifiers);
    let mut found = templates(machine, modifiers, controller, "Route");
    let named = modifiers
        .annotations
        .iter()
        .filter_map(|it| program.only_class(format!("{}Attribute", it.name()).into(), controller.file));
    for attribute in
        named.filter(|&it| program.class(it).bases.iter().any(|base| base.simple_name() == "RouteAttribute"))
    {
        // A constructor's call of its base is kept as an attribute with no name.
        program
            .methods_of(attribute)
            .for_each(|(_, it)| found.extend(templates(machine, &it.modifiers, attribute, "")));
    }
    found
}

/// Those of each attribute of this name. One that has none gives an empty one.
fn templates<'a>(
    machine: &mut Machine<'a>,
    modifiers: &'a Modifiers,
    class: ClassRef,
    name: &str,
) -> Vec<String> {
    let template = |attribute: &'a api_source::summary::Annotation| {
        let found = annotated::texts(
            machine,
            attribute.first_or(&["template"]),
            FunctionRef { file: class.file, index: 0 },
            Some(class),
        );
        found.texts().next().unwrap_or_default().to_string()
    };
    modifiers.annotations.iter().filter(|it| it.name() == name).map(template).collect()
}

/// Each with its method, unless it takes any.
fn routes(
    machine: &mut Machine<'_>,
    method: FunctionRef,
    prefixes: &[String],
) -> Vec<(Option<Name>, String)> {
    let declared = machine.program.function(method);
    let Some(class) = machine.program.class_of(method).filter(|_| declared.kind == FunctionKind::Method)
    else {
        return Vec::new();
    };
    let (shared, mut own) = (templates(machine, &declared.modifiers, class, "Route"), Vec::new());
    for verb in VERBS {
        for template in templates(machine, &declared.modifiers, class, &format!("Http{verb}")) {
            let paths =
                if template.is_empty() && !shared.is_empty() { shared.clone() } else { vec![template] };
            own.extend(paths.into_iter().map(|path| (Some(Name::from(verb.to_uppercase())), path)));
        }
    }
    if own.is_empty() {
        own.extend(shared.into_iter().map(|path| (None, path)));
    }
    let whole = |(verb, path): (Option<Name>, String)| match path.trim_start_matches('~') {
        absolute if absolute.starts_with('/') => vec![(verb, absolute.to_owned())],
        // Without a template it is served by the conventional route.
        "" if prefixes.is_empty() => vec![(verb, "[controller]/[action]".to_owned())],
        _ if prefixes.is_empty() => vec![(verb, path)],
        _ => prefixes.iter().map(|prefix| (verb, format!("{prefix}/{path}"))).collect(),
    };
    own.into_iter().flat_map(whole).collect()
}

fn with_tokens(machine: &Machine<'_>, path: &str, class: ClassRef, action: &Function) -> String {
    let controller = machine.program.class(class);
    let version =
        ASP_NET.annotation(&controller.modifiers, &["ApiVersion"]).and_then(|it| match it.first_or(&[])? {
            Expr::Integer(number) => Some(number.to_string()),
            written => Some(written.text()?.trim_end_matches(".0").to_owned()),
        });
    path.replace("[controller]", controller.name.trim_end_matches("Controller"))
        .replace("[action]", action.name.trim_end_matches("Async"))
        .replace("{version:apiVersion}", version.as_deref().unwrap_or("1"))
}

/// What its signature says of its reply and its inputs.
fn describe(machine: &mut Machine<'_>, handler: &mut Handler) {
    let Some(function) = handler.closure.map(|closure| closure.function) else { return };
    let (declared, scope) = (machine.program.function(function), machine.scope_of(function));
    handler.declared = declared.returns.as_ref().map(|written| machine.resolve(written, scope));
    for parameter in &declared.parameters {
        let ty = machine.resolve(&parameter.ty.clone().unwrap_or_default(), scope);
        bind(machine, handler, function, parameter, ty);
    }
}

fn bind(
    machine: &mut Machine<'_>,
    handler: &mut Handler,
    function: FunctionRef,
    parameter: &Parameter,
    ty: TypeId,
) {
    let marked = SOURCES
        .iter()
        .find_map(|&(name, part)| Some((ASP_NET.annotation(&parameter.modifiers, &[name])?, part)));
    let inner = machine.innermost(ty);
    let is_simple = machine.scalar_of(inner).is_some() || is_enum(machine, inner);
    let is_in_path = handler
        .paths
        .iter()
        .any(|path| path.to_lowercase().contains(&format!("{{{}", parameter.name().to_lowercase())));
    // A class that has methods is a service.
    let is_data = machine.ty(inner).class.is_some_and(|class| {
        !machine.program.class(class).is_type() && machine.program.class(class).methods.is_empty()
    });
    let part = match marked {
        Some((_, part)) => part,
        None if is_in_path || !parameter.modifiers.annotations.is_empty() => return,
        None if is_simple => Part::Query,
        None if is_data && handler.methods.iter().any(|method| method.starts_with('P')) => Part::Body,
        None => return,
    };
    if part == Part::Body && marked.is_none_or(|(it, _)| it.name() == "FromBody") {
        (handler.request, handler.validates) = (Some(ty), true);
    } else if is_simple {
        let name = marked.and_then(|(it, _)| it.named("Name")?.text()).unwrap_or(parameter.name());
        let site = if let Expr::Name(_, mark) = parameter.target {
            Site { file: function.file, mark }
        } else {
            handler.site
        };
        handler.inputs.push((part, Property::new(name, machine.unknown_type(), handler.name, Some(site))));
    } else {
        handler.inputs.extend(machine.model(inner).properties.iter().map(|it| (part, it.clone())));
    }
}
