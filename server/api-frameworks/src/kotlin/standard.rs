//! Kotlin's standard library, its coroutines, and Compose's state.

use api_flow::{Arguments, Atom, Framework, Kind, Machine, Package, Registry, Role, Value};
use api_model::Scalar;
use api_source::languages::Dialect;

use crate::common::{functions, methods};

const KOTLIN: Package = Package(Dialect::Java, &["kotlin", "kotlinx", "androidx", "org.jetbrains.exposed"]);

pub(crate) struct Standard;

#[rustfmt::skip]
impl Framework for Standard {
    fn register(&self, registry: &mut Registry) {
        registry.types(KOTLIN, &["Int", "UInt", "ULong"], Role::Scalar(Scalar::Integer));
        registry.types(KOTLIN, &["Char", "Uuid", "Instant", "LocalDate", "LocalDateTime"], Role::Scalar(Scalar::Text));
        registry.types(KOTLIN, &["Unit", "Nothing"], Role::Empty);
        registry.types(KOTLIN, &["Any"], Role::Any);
        registry.types(KOTLIN, &["MutableList", "MutableSet", "Array", "Sequence", "ImmutableList", "PersistentList"], Role::List);
        registry.types(KOTLIN, &["MutableMap"], Role::Map);
        registry.types(KOTLIN, &["Flow", "StateFlow", "SharedFlow", "MutableStateFlow", "State", "MutableState", "Deferred", "Lazy", "Result"], Role::Wrapper);
        registry.function(KOTLIN, &["listOf", "mutableListOf", "listOfNotNull", "arrayOf", "setOf", "mutableSetOf", "arrayListOf"], list);
        registry.function(KOTLIN, &["mapOf", "mutableMapOf", "hashMapOf", "linkedMapOf", "emptyMap"], map);
        registry.function(KOTLIN, &["buildList"], |machine, arguments| built(machine, Kind::List, arguments));
        registry.function(KOTLIN, &["buildMap", "buildJsonObject"], |machine, arguments| built(machine, Kind::Dictionary, arguments));
        registry.function(KOTLIN, &["Pair", "Triple"], functions::tuple);
        registry.function(KOTLIN, &["requireNotNull", "checkNotNull", "Result.success", "flowOf"], functions::same);
        registry.function(KOTLIN, &["error", "TODO", "println", "require", "check", "Result.failure"], functions::nothing);
        registry.function(KOTLIN, &["MutableStateFlow", "MutableSharedFlow", "mutableStateOf", "derivedStateOf"], functions::holder);
        registry.function(KOTLIN, &["withContext", "runBlocking", "coroutineScope", "supervisorScope", "async", "launch", "withTimeout", "withTimeoutOrNull", "runCatching", "run", "lazy", "remember", "transaction", "newSuspendedTransaction", "suspendTransaction"], block);
        registry.function(KOTLIN, &["with"], |machine, arguments| machine.apply_within(&arguments.at(0), &arguments.last(), arguments.site));
        registry.function(KOTLIN, &["combine"], |machine, arguments| {
            let given = arguments.positional.iter().map(|flow| machine.unboxed(flow));
            let given = Arguments::new(arguments.site, Vec::from_iter(given));
            machine.call(&arguments.last().functions(), &given)
        });
        registry.method(KOTLIN, &["to"], |machine, key, arguments| Some(pair(machine, key, arguments)));
        registry.method(KOTLIN, &["let", "use", "fold", "mapCatching"], let_);
        registry.method(KOTLIN, &["also", "takeIf", "takeUnless", "onSuccess"], |machine, receiver, arguments| {
            let_(machine, receiver, arguments).map(|_| receiver.clone())
        });
        registry.method(KOTLIN, &["run", "runCatching"], within);
        registry.method(KOTLIN, &["apply"], |machine, receiver, arguments| within(machine, receiver, arguments).map(|_| receiver.clone()));
        registry.method(KOTLIN, &["launch", "async", "withLock", "getOrPut"], |machine, _, arguments| Some(block(machine, arguments)));
        registry.method(KOTLIN, &["mapNotNull", "mapLatest", "flatMapLatest", "associate", "sumOf"], methods::map);
        registry.method(KOTLIN, &["first", "firstOrNull", "last", "lastOrNull", "find", "singleOrNull", "maxByOrNull", "minByOrNull"], methods::element);
        registry.method(KOTLIN, &["copy", "await", "getOrNull", "getOrThrow", "orEmpty", "onFailure", "collectAsState", "collectAsStateWithLifecycle"], methods::same);
        registry.method(KOTLIN, &["getOrElse", "ifEmpty"], methods::fallback);
        registry.method(KOTLIN, &["emit", "tryEmit"], methods::add);
        registry.method(KOTLIN, &["update"], methods::merge);
    }
}

fn list(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    machine.sequence(Kind::List, arguments.site, &arguments.positional)
}

/// Its place is that of its key.
fn pair(machine: &mut Machine<'_>, key: &Value, arguments: &Arguments) -> Value {
    machine.sequence(Kind::Tuple, arguments.site, &[key.clone(), arguments.at(0)])
}

fn map(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let pairs = list(machine, arguments);
    functions::dictionary(machine, &Arguments::new(arguments.site, [pairs]))
}

fn built(machine: &mut Machine<'_>, kind: Kind, arguments: &Arguments) -> Value {
    let made = Atom::Object(machine.allocate(kind, arguments.site)).into();
    machine.apply_within(&made, &arguments.last(), arguments.site);
    made
}

/// Gives what its lambda does.
fn block(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    machine.apply(&arguments.atoms(Atom::is_callable), arguments.site, []).or_unknown()
}

fn let_(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let lambda = arguments.all().find(|given| given.any(Atom::is_callable))?;
    Some(machine.apply(lambda, arguments.site, [receiver]))
}

/// Java has methods of these names too, whose lambdas have no receiver.
fn within(machine: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    let is_kotlin = machine.program.path(arguments.site.file).extension() == "kt";
    (is_kotlin && arguments.last().any(Atom::is_callable))
        .then(|| machine.apply_within(receiver, &arguments.last(), arguments.site))
}
