//! Angular's client, components, injection and signals.

use api_flow::{Arguments, Atom, Client, Decoration, Framework, Machine, Package, Registry, Role, Value};
use api_model::mentions::Why;
use api_source::languages::Dialect;

use crate::common::{components, functions};

const ANGULAR: Package = Package(Dialect::Script, &["@angular"]);

static HTTP_CLIENT: Client = Client::new(&[], &["get", "post", "put", "patch", "delete", "request"]);

pub(crate) struct Angular;

impl Framework for Angular {
    fn register(&self, registry: &mut Registry) {
        registry.client(ANGULAR, &["HttpClient"], &HTTP_CLIENT);
        registry.types(ANGULAR, &["Signal", "WritableSignal", "InputSignal", "EventEmitter"], Role::Wrapper);
        registry.types(ANGULAR, &["HttpResponse"], Role::Response);
        registry.function(ANGULAR, &["core.inject"], inject);
        registry.function(
            ANGULAR,
            &[
                "signal",
                "core.computed",
                "core.input",
                "input.required",
                "core.model",
                "core.output",
                "linkedSignal",
                "EventEmitter",
            ],
            functions::holder,
        );
        registry.function(ANGULAR, &["toSignal", "toObservable"], functions::same);
        registry.not_requests(&["navigate", "navigateByUrl", "createUrlTree", "parseUrl"]);
        registry.hooks(ANGULAR).decorator.push((&["Component"], component));
    }
}

fn inject(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let injected = |token| match token {
        Atom::Class(class) => Atom::Object(machine.shared_instance(class)),
        Atom::Client(_) | Atom::Object(_) => token,
        _ => Atom::Unknown(Why::Library),
    };
    arguments.at(0).atoms().map(injected).collect()
}

/// `@Component({ selector, templateUrl })`.
fn component(machine: &mut Machine<'_>, Decoration { arguments, target, .. }: &Decoration<'_>) {
    let instance: Value =
        target.classes().map(|class| Atom::Object(machine.shared_instance(class))).collect();
    let [selector, url, inline] =
        ["selector", "templateUrl", "template"].map(|key| machine.key_of(&arguments.at(0), key));
    selector.texts().for_each(|selector| components::register(machine, &selector, &instance));
    machine.render(&url.with(&inline), &instance, arguments.site);
}
