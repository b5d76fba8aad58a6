//! Spring MVC and WebFlux: annotated controllers, and the interfaces that are annotated alike to be clients.

use api_flow::{AbstractCall, Arguments, Atom, Framework, Handler, Machine, Package, Registry, Role, Value};
use api_model::surface::Part;
use api_source::{languages::Dialect, program::FunctionRef, summary::Parameter};

use super::{spring_inputs, spring_matching, spring_prefixes};
use crate::common::{
    annotated::{self, Mapped, Vocabulary},
    beans::remarks,
    functions, methods,
};

const SPRING: Package = Package(Dialect::Java, &["org.springframework", "reactivefeign"]);

const WORDS: Vocabulary = Vocabulary {
    package: SPRING,
    verbs: &[
        ("GetMapping", "GET"),
        ("PostMapping", "POST"),
        ("PutMapping", "PUT"),
        ("PatchMapping", "PATCH"),
        ("DeleteMapping", "DELETE"),
        ("GetExchange", "GET"),
        ("PostExchange", "POST"),
        ("PutExchange", "PUT"),
        ("PatchExchange", "PATCH"),
        ("DeleteExchange", "DELETE"),
    ],
    paths: &["RequestMapping", "HttpExchange"],
    bodies: &["RequestBody"],
    query_parameters: &["RequestParam"],
    query_maps: &["SpringQueryMap", "QueryMap"],
};
const CONTROLLERS: &[&str] = &["RestController", "Controller", "RepositoryRestController"];
/// Without one of these, a handler returns the name of a template.
const BODY_MARKERS: &[&str] = &["RestController", "RepositoryRestController", "ResponseBody"];
const FEIGN: &[&str] = &["FeignClient", "ReactiveFeignClient"];
/// The types of the parameters that a handler fills for its template.
const VIEW_MODELS: &[&str] = &["Model", "ModelMap"];

pub(crate) struct SpringWeb;

impl Framework for SpringWeb {
    fn register(&self, registry: &mut Registry) {
        registry.servers.push(Package(Dialect::Java, &["org.springframework.web.bind"]));
        registry.signs.extend([
            "@RestController",
            "@Controller",
            "@RepositoryRestController",
            "FeignClient",
            "Exchange(",
            "@HttpExchange",
        ]);
        registry.types(SPRING, &["ResponseEntity", "HttpEntity"], Role::Response);
        registry.types(
            SPRING,
            &["DeferredResult", "WebAsyncTask", "EntityModel", "ListenableFuture"],
            Role::Wrapper,
        );
        registry.function(
            SPRING,
            &[
                "ResponseEntity.ok",
                "ResponseEntity.of",
                "ResponseEntity.ofNullable",
                "ResponseEntity",
                "EntityModel.of",
                "HttpEntity",
            ],
            with_body,
        );
        registry.function(
            SPRING,
            &[
                "ResponseEntity.notFound",
                "ResponseEntity.noContent",
                "ResponseEntity.badRequest",
                "ResponseEntity.status",
                "ResponseEntity.created",
            ],
            functions::nothing,
        );
        registry.function(SPRING, &["ModelAndView"], functions::render);
        registry.method(SPRING, &["body", "bodyValue"], methods::wrap);
        registry.method(SPRING, &["addAttribute", "addObject"], methods::put);
        registry.method(SPRING, &["addAllAttributes"], methods::merge);
        // Of the servlet API, `WebRequest` and `ServerHttpRequest`.
        registry.request_members(
            SPRING,
            Part::Query,
            &["getParameter", "getParameterValues", "getParameterMap", "getQueryParams"],
        );
        registry.request_members(
            SPRING,
            Part::Header,
            &["getHeader", "getHeaders", "getIntHeader", "getDateHeader"],
        );
        registry.request_members(SPRING, Part::Cookie, &["getCookies"]);
        registry.request_members(SPRING, Part::Body, &["getPart", "getFile", "getFiles"]);
        registry.not_requests(&[
            "antMatchers",
            "requestMatchers",
            "pathMatchers",
            "mvcMatchers",
            "addMapping",
            "addPathPatterns",
            "addPathPrefix",
            "excludePathPatterns",
            "addViewController",
            "loginPage",
            "logoutUrl",
            "sendRedirect",
        ]);
        let hooks = registry.hooks(SPRING);
        hooks.handlers.push(handlers);
        hooks.implement.push(call_client);
        hooks.parameter.push(view_model);
        hooks.publishes.push(|modifiers| {
            SPRING
                .annotation(
                    modifiers,
                    &["Tool", "SendTo", "QueryMapping", "MutationMapping", "SchemaMapping", "MessageMapping"],
                )
                .is_some()
        });
    }
}

/// A response may be made of a status alone.
fn with_body(_: &mut Machine<'_>, arguments: &Arguments) -> Value {
    arguments.at(0).without(|atom| matches!(atom, Atom::Library(path) if path.contains("Status.")))
}

/// The handlers of every controller. One that renders a page is run here, and is no endpoint.
fn handlers(machine: &mut Machine<'_>) -> Vec<Handler> {
    let (program, mut handlers) = (machine.program, Vec::new());
    let prefixes = spring_prefixes::all(machine);
    for class in program.all_classes() {
        if !WORDS.marks(machine, class, CONTROLLERS) {
            continue;
        }
        let sends_bodies = WORDS.marks(machine, class, BODY_MARKERS);
        let prefix = spring_prefixes::of(machine, &prefixes, class);
        for mut mapped in WORDS.handlers(machine, class) {
            spring_matching::describe(machine, class, &mut mapped);
            mapped.add_prefix(machine, &prefix);
            spring_inputs::bind(machine, &mut mapped);
            apply_view(machine, &mut mapped);
            let is_response = mapped.handler.declared.is_some_and(|ty| machine.ty(ty).role == Role::Response);
            if sends_bodies
                || is_response
                || SPRING.annotation(&program.function(mapped.method).modifiers, BODY_MARKERS).is_some()
            {
                handlers.push(mapped.handler);
            } else {
                render_page(machine, &mapped.handler);
            }
        }
    }
    handlers
}

/// `@JsonView` on a handler leaves out the properties of other views.
fn apply_view(machine: &mut Machine<'_>, mapped: &mut Mapped) {
    let annotations = &machine.program.function(mapped.method).modifiers.annotations;
    let view = annotations.iter().find(|annotation| annotation.name() == "JsonView");
    if let Some((view, declared)) = view.zip(mapped.handler.declared) {
        let views = remarks::of_classes(machine, remarks::VIEW, view.first_or(&["value"]), mapped.scope);
        mapped.handler.declared = Some(machine.with_remarks(declared, views));
    }
}

fn view_model(machine: &mut Machine<'_>, function: FunctionRef, parameter: &Parameter) -> Option<Value> {
    let is_model = parameter.ty.as_ref().is_some_and(|ty| VIEW_MODELS.contains(&ty.name.as_str()));
    is_model.then(|| machine.dictionary(machine.site_of(function), &[]))
}

fn render_page(machine: &mut Machine<'_>, handler: &Handler) {
    let Some(closure) = handler.closure else { return };
    let parameters = machine.program.function(closure.function).parameters.iter();
    let given = Vec::from_iter(
        parameters.map(|parameter| view_model(machine, closure.function, parameter).unwrap_or_default()),
    );
    let view = machine.call_closure(closure, &Arguments::new(handler.site, given.clone()));
    machine.render(&view, &given.into_iter().collect(), handler.site);
}

/// A method of a Feign client or of an HTTP interface.
fn call_client(machine: &mut Machine<'_>, call: &AbstractCall<'_>) -> Option<Value> {
    let (mapping, class) = (WORDS.mapping_of(machine, call.method)?, machine.ty(call.receiver).class?);
    let (declared, beside) = (machine.program.class(class), FunctionRef { file: class.file, index: 0 });
    let Some(feign) = SPRING.annotation(&declared.modifiers, FEIGN) else {
        let is_served =
            machine.descendants(class).into_iter().any(|other| WORDS.marks(machine, other, CONTROLLERS));
        let base = annotated::labelled(machine, &declared.name, &Value::unknown());
        return (!is_served).then(|| WORDS.request(machine, call, mapping, base));
    };
    let [provider, address, prefix] =
        [feign.first_or(&["name", "value"]), feign.named("url"), feign.named("path")]
            .map(|written| annotated::texts(machine, written, beside, Some(class)));
    let base = if address.is_empty() {
        machine.concatenate(&[Value::text("http://"), provider])
    } else {
        annotated::labelled(machine, &provider.texts().next().unwrap_or(declared.name), &address)
    };
    let base = machine.extended_url(&base, &prefix);
    Some(WORDS.request(machine, call, mapping, base))
}
