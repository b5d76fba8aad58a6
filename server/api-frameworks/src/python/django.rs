//! Django's URL patterns and responses.

use api_flow::{
    Arguments, Atom, Framework, Handler, Kind, Machine, Native, Package, Registry, Route, Value, is_exact,
};
use api_model::{
    Name,
    surface::{Part, SlashRule},
    url::http_method,
};
use api_source::{
    languages::Dialect,
    program::{FileId, FunctionRef, Symbol},
    summary::Expr,
};

use super::shared::requests::keep_allowed;
use crate::common::{flags, functions, routes};

const DJANGO: Package = Package(Dialect::Python, &["django"]);

/// `path("courses/", view)` is a router with one route, or with what it includes mounted on it.
static PATTERN: Native = Native { is_router: true, ..Native::named("django pattern") };

pub(crate) struct Django;

impl Framework for Django {
    fn register(&self, registry: &mut Registry) {
        registry.servers.push(DJANGO);
        registry.signs.push("urlpatterns");
        registry.hooks(DJANGO).applications.push(applications);
        registry.function(DJANGO, &["urls.path", "re_path", "urls.url"], path);
        registry.function(DJANGO, &["urls.include"], include);
        registry.request_members(DJANGO, Part::Query, &["GET"]);
        registry.request_members(DJANGO, Part::Body, &["POST", "FILES", "body"]);
        registry.request_members(DJANGO, Part::Header, &["headers", "META"]);
        registry.request_members(DJANGO, Part::Cookie, &["COOKIES"]);
        registry.function(DJANGO, &["JsonResponse", "csrf_exempt", "login_required"], functions::same);
        registry.function(DJANGO, &["redirect", "HttpResponseRedirect"], functions::nothing);
        registry.function(
            DJANGO,
            &["render", "render_to_string", "TemplateResponse"],
            functions::render_page,
        );
    }
}

/// The patterns that the settings name.
fn applications(machine: &mut Machine<'_>) -> Vec<(Value, SlashRule)> {
    let (program, name, mut found) = (machine.program, Name::from("ROOT_URLCONF"), Vec::new());
    for file in (0..program.files.len() as FileId).filter(|&file| program.has_variable(file, name)) {
        let site = machine.site_of(FunctionRef { file, index: 0 });
        let module = machine.symbol_value(Symbol::Variable(file, name), site);
        if module.texts().any(|name| program.module(file, &name).is_some()) {
            let is_exact = flags::written(machine, file, "APPEND_SLASH") == Some(false);
            let rule = if is_exact { SlashRule::Exact } else { SlashRule::AddsForGet };
            found.push((include(machine, &Arguments::new(site, [module])), rule));
        }
    }
    found
}

fn path(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (site, target) = (arguments.site, arguments.at_or(1, &["view"]));
    let this = machine.new_router(&PATTERN, site, "", &arguments.at_or(0, &["route"]));
    machine.mount(&this, &target, &Value::default(), false, site);
    if target.any(Atom::is_code) {
        let route = Route {
            methods: Vec::new(),
            path: Value::text(""),
            handler: target.only(Atom::is_code),
            options: arguments.clone(),
            expand,
        };
        machine.add_route(this.objects().next(), route);
    }
    this
}

/// The routers behind `include("courses.urls")`, `include(router.urls)` or `include([...])`.
fn include(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (site, tuples) = (arguments.site, machine.of_kind(&arguments.at(0), Kind::Tuple));
    let included = machine.at_position(&tuples, 0).with(&arguments.at(0));
    let modules: Value = included
        .texts()
        .filter_map(|name| machine.program.module(site.file, &name))
        .map(Atom::Module)
        .collect();
    let modules = modules.with(&included.only(|atom| matches!(atom, Atom::Module(_))));
    let patterns = machine.member(&modules, "urlpatterns".into(), site).with(&included);
    if included.any(Atom::is_unknown) || included.texts().any(|name| !is_exact(&name)) {
        machine.note_mounted(&Value::unknown(), site);
    }
    // A list of patterns can be longer than one value, so they are mounted on a router of its own.
    let all = machine.new_router(&PATTERN, site, "", &Value::default());
    for pattern in machine.members_of(&patterns) {
        machine.mount(&all, &pattern.into(), &Value::default(), false, site);
    }
    all
}

fn expand(machine: &mut Machine<'_>, route: &Route, view: Atom, common: Handler) -> Vec<Handler> {
    if let Atom::Class(class) = view
        && let Some(handlers) =
            machine.hooks(class.file).view.iter().find_map(|expand| expand(machine, class, &common))
    {
        return handlers;
    }
    let mut handlers = routes::expand(machine, route, view, common);
    for handler in &mut handlers {
        let annotations = handler
            .closure
            .iter()
            .flat_map(|closure| &machine.program.function(closure.function).modifiers.annotations);
        for listed in
            annotations.filter(|annotation| matches!(annotation.name(), "api_view" | "require_http_methods"))
        {
            let listed = listed.first_or(&["http_method_names"]).map(Expr::each).unwrap_or_default();
            handler.methods = listed.into_iter().filter_map(|method| http_method(&method.text()?)).collect();
        }
    }
    if let Atom::Class(class) = view {
        keep_allowed(machine.program, class, &mut handlers);
    }
    handlers
}
