//! RxJS. A stream stands for what it emits.

use api_flow::{Arguments, Atom, Framework, Machine, Native, Package, Registry, Role, Value};
use api_source::languages::Dialect;

use crate::common::{functions, methods};

const RXJS: Package = Package(Dialect::Script, &["rxjs"]);

/// An operator that only looks at what passes.
static OBSERVER: Native = Native::named("rxjs observer");

pub(crate) struct RxJs;

impl Framework for RxJs {
    fn register(&self, registry: &mut Registry) {
        registry.types(RXJS, &["Observable", "Subject", "BehaviorSubject", "ReplaySubject"], Role::Wrapper);
        registry.function(
            RXJS,
            &["of", "from", "firstValueFrom", "lastValueFrom", "forkJoin", "combineLatest"],
            functions::same,
        );
        registry.function(RXJS, &["Subject", "BehaviorSubject", "ReplaySubject"], functions::holder);
        registry.function(RXJS, &["defer"], functions::invoke);
        registry.function(
            RXJS,
            &["map", "switchMap", "mergeMap", "concatMap", "exhaustMap"],
            functions::callbacks,
        );
        registry.function(RXJS, &["pluck"], functions::getter);
        registry.function(RXJS, &["tap", "filter"], observer);
        registry.function(RXJS, &["catchError", "finalize"], functions::nothing);
        registry.method(RXJS, &["pipe"], pipe);
        registry.method(RXJS, &["asObservable", "toPromise"], methods::same);
    }
}

fn observer(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let callbacks = machine.callbacks(arguments);
    machine.native(&OBSERVER, arguments.site, &[("callbacks", &callbacks)])
}

fn pipe(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let mut value = machine.unboxed(receiver);
    for operator in &arguments.positional {
        let observers = machine.hidden_in(operator, &OBSERVER, "callbacks");
        machine.apply(&observers, arguments.site, [&value]);
        // An operator that is not known gives back its callback, and passes the stream on.
        if operator.any(Atom::is_callable) {
            let mapped = machine.apply(operator, arguments.site, [&value]);
            value = if operator.any(Atom::is_unknown) { value } else { machine.unboxed(&mapped) };
        }
    }
    Some(value)
}
