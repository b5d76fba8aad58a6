//! Python's standard library.

use api_flow::{Arguments, Atom, Framework, Machine, Native, ObjectId, Package, Registry, Role, Value};
use api_model::Scalar;
use api_source::languages::Dialect;

use crate::common::{functions, methods, strings};

const STANDARD: Package = Package(
    Dialect::Python,
    &[
        "typing",
        "typing_extensions",
        "collections",
        "datetime",
        "uuid",
        "json",
        "os",
        "copy",
        "asyncio",
        "functools",
        "itertools",
        "operator",
        "dataclasses",
        "random",
        "urllib.parse",
        "types",
        "abc",
        "decouple",
        "concurrent",
    ],
);

/// A class that is made from a list of names, all of which it requires.
static RECORD: Native = Native::function("named tuple", make_record);

pub(crate) struct Builtins;

impl Framework for Builtins {
    fn register(&self, registry: &mut Registry) {
        registry.types(STANDARD, &["Optional"], Role::Optional);
        registry.types(STANDARD, &["Annotated"], Role::Annotated);
        registry.types(
            STANDARD,
            &["Awaitable", "Required", "NotRequired", "Final", "InitVar"],
            Role::Wrapper,
        );
        registry.types(
            STANDARD,
            &[
                "list",
                "List",
                "set",
                "Set",
                "frozenset",
                "tuple",
                "Tuple",
                "Sequence",
                "Iterable",
                "Iterator",
                "Collection",
            ],
            Role::List,
        );
        registry.types(STANDARD, &["dict", "Dict", "Mapping"], Role::Map);
        registry.types(STANDARD, &["Literal"], Role::Literal);
        registry.types(STANDARD, &["Union"], Role::Union);
        registry.types(STANDARD, &["None"], Role::Empty);
        registry.types(STANDARD, &["Any"], Role::Any);
        registry.types(STANDARD, &["object", "Generic", "ABC"], Role::Plain);
        registry.types(STANDARD, &["str", "date", "datetime", "time", "UUID"], Role::Scalar(Scalar::Text));
        registry.types(STANDARD, &["int"], Role::Scalar(Scalar::Integer));
        registry.types(STANDARD, &["float"], Role::Scalar(Scalar::Number));
        registry.types(STANDARD, &["bool"], Role::Scalar(Scalar::Boolean));
        registry.value(STANDARD, &["os.environ"], functions::store);
        registry.function(
            STANDARD,
            &[
                "str",
                "json.dumps",
                "json.loads",
                "asdict",
                "deepcopy",
                "copy.copy",
                "as_completed",
                "asyncio.run",
                "create_task",
                "wait_for",
                "partial",
            ],
            functions::same,
        );
        registry.function(STANDARD, &["cast"], |_, arguments| arguments.at(1));
        registry.function(STANDARD, &["print", "len", "isinstance"], functions::nothing);
        registry.function(STANDARD, &["urljoin", "path.join"], functions::join_paths);
        registry.function(
            STANDARD,
            &["list", "sorted", "reversed", "set", "tuple", "chain"],
            functions::list,
        );
        registry.function(STANDARD, &["next", "anext", "min", "max", "choice"], functions::element);
        registry.function(STANDARD, &["enumerate", "zip"], functions::pairs);
        registry.function(STANDARD, &["gather"], functions::tuple);
        registry.function(
            STANDARD,
            &["dict", "OrderedDict", "defaultdict", "SimpleNamespace"],
            functions::dictionary,
        );
        registry.function(STANDARD, &["getattr"], functions::attribute);
        registry.function(STANDARD, &["itemgetter", "attrgetter"], functions::getter);
        registry.function(STANDARD, &["namedtuple"], named_tuple);
        registry.function(STANDARD, &["getenv", "decouple.config"], functions::setting);
        registry.function(STANDARD, &["to_thread"], functions::invoke);
        registry.method(STANDARD, &["format"], strings::format);
        registry.method(STANDARD, &["joinpath"], strings::add_path);
        registry.method(STANDARD, &["join"], strings::join);
        registry.method(STANDARD, &["replace"], strings::replace);
        registry.method(STANDARD, &["get", "pop", "remove"], methods::get);
        registry.method(STANDARD, &["setdefault"], methods::put);
        registry.method(STANDARD, &["add", "append", "insert"], methods::add);
        registry.method(STANDARD, &["extend", "update"], methods::merge);
        registry.method(STANDARD, &["values"], methods::values);
        registry.method(STANDARD, &["items"], methods::items);
        registry.method(STANDARD, &["keys"], methods::keys);
        registry.method(STANDARD, &["result", "copy"], methods::same);
        registry.method(STANDARD, &["submit", "run_in_executor", "run"], methods::invoke);
        registry.method(STANDARD, &["split", "startswith", "endswith"], methods::opaque);
        registry.method(STANDARD, &["debug", "info", "warning", "error", "exception"], |_, receiver, _| {
            (!receiver.any(Atom::is_traced)).then(Value::default)
        });
        registry.not_requests(&["open", "Path", "exists", "compile", "match", "search", "sub", "makedirs"]);
    }
}

fn named_tuple(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let listed = machine.elements(&arguments.at(1)).with(&arguments.at(1));
    let names =
        listed.texts().flat_map(|text| text.as_str().split([' ', ','])).filter(|name| !name.is_empty());
    machine.native(&RECORD, arguments.site, &[("names", &names.map(Value::text).collect())])
}

fn make_record(machine: &mut Machine<'_>, id: ObjectId, arguments: &Arguments) -> Value {
    let given = machine.flattened(&arguments.keywords);
    for name in machine.hidden(id, "names").texts() {
        machine.require_key(&given, name, arguments.site);
    }
    machine.keyword_dictionary(arguments)
}
