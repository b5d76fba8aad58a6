//! Java's standard library, with Guava's and Android's additions to it.

use api_flow::{Arguments, Atom, Framework, Machine, Package, Registry, Role, Value};
use api_model::Scalar;
use api_source::languages::Dialect;

use crate::common::{functions, methods, strings};

const JDK: Package = Package(Dialect::Java, &["java", "com.google.common", "android", "androidx"]);

pub(crate) struct Jdk;

impl Framework for Jdk {
    fn register(&self, registry: &mut Registry) {
        registry.types(JDK, &["Optional"], Role::Optional);
        registry.types(
            JDK,
            &[
                "Future",
                "CompletableFuture",
                "CompletionStage",
                "ListenableFuture",
                "Callable",
                "AtomicReference",
                "LiveData",
            ],
            Role::Wrapper,
        );
        registry.types(
            JDK,
            &[
                "List",
                "ArrayList",
                "LinkedList",
                "Set",
                "HashSet",
                "TreeSet",
                "LinkedHashSet",
                "SortedSet",
                "Collection",
                "Iterable",
                "Iterator",
                "Stream",
                "Deque",
                "Queue",
                "Vector",
                "ImmutableList",
                "ImmutableSet",
            ],
            Role::List,
        );
        registry.types(
            JDK,
            &["Map", "HashMap", "TreeMap", "LinkedHashMap", "SortedMap", "ConcurrentHashMap", "ImmutableMap"],
            Role::Map,
        );
        registry.types(JDK, &["void", "Void"], Role::Empty);
        registry.types(JDK, &["Object"], Role::Any);
        registry.types(JDK, &["Serializable", "Comparable", "Cloneable", "Parcelable"], Role::Plain);
        registry.types(
            JDK,
            &[
                "String",
                "char",
                "Character",
                "CharSequence",
                "UUID",
                "URI",
                "URL",
                "LocalDate",
                "LocalDateTime",
                "LocalTime",
                "Instant",
                "ZonedDateTime",
                "OffsetDateTime",
                "Date",
                "Timestamp",
            ],
            Role::Scalar(Scalar::Text),
        );
        registry.types(
            JDK,
            &["int", "Integer", "long", "Long", "short", "Short", "byte", "Byte", "BigInteger"],
            Role::Scalar(Scalar::Integer),
        );
        registry.types(
            JDK,
            &["double", "Double", "float", "Float", "BigDecimal", "Number"],
            Role::Scalar(Scalar::Number),
        );
        registry.types(JDK, &["boolean", "Boolean"], Role::Scalar(Scalar::Boolean));
        registry.function(
            JDK,
            &[
                "Optional.of",
                "Optional.ofNullable",
                "completedFuture",
                "requireNonNull",
                "URI.create",
                "URI",
                "URL",
                "StringBuilder",
                "String.valueOf",
            ],
            functions::same,
        );
        registry.function(JDK, &["Optional.empty"], functions::nothing);
        registry.function(JDK, &["String.format", "MessageFormat.format"], functions::format);
        registry.function(
            JDK,
            &[
                "List.of",
                "List.copyOf",
                "Set.of",
                "Stream.of",
                "Arrays.asList",
                "Arrays.stream",
                "singletonList",
                "emptyList",
                "unmodifiableList",
                "ArrayList",
                "LinkedList",
                "HashSet",
                "TreeSet",
                "LinkedHashSet",
                "newArrayList",
                "ImmutableList.of",
            ],
            functions::list,
        );
        registry.function(
            JDK,
            &["HashMap", "LinkedHashMap", "TreeMap", "ConcurrentHashMap", "newHashMap"],
            functions::dictionary,
        );
        registry.function(
            JDK,
            &["Map.of", "ImmutableMap.of", "singletonMap"],
            functions::alternating_dictionary,
        );
        registry.function(JDK, &["getenv", "System.getProperty"], functions::setting);
        registry.function(JDK, &["supplyAsync"], functions::invoke);
        registry.function(JDK, &["MutableLiveData"], functions::holder);
        registry.function(
            JDK,
            &[
                "toMap",
                "groupingBy",
                "mapping",
                "comparing",
                "comparingInt",
                "comparingLong",
                "comparingDouble",
                "summingInt",
                "summingDouble",
            ],
            functions::callbacks,
        );
        registry.method(JDK, &["format", "formatted"], strings::format);
        registry.method(JDK, &["concat", "append"], strings::concatenate);
        registry.method(JDK, &["resolve"], strings::add_path);
        registry.method(JDK, &["replace"], strings::replace);
        registry.method(JDK, &["get", "getOrDefault", "getAttribute", "getProperty", "remove"], methods::get);
        registry.method(JDK, &["put", "putIfAbsent", "setAttribute", "set"], methods::put);
        registry.method(JDK, &["add", "push", "offer", "setValue", "postValue"], methods::add);
        registry.method(JDK, &["addAll", "putAll"], methods::merge);
        registry.method(
            JDK,
            &["findFirst", "findAny", "getFirst", "getLast", "getValue", "next", "poll"],
            methods::element,
        );
        registry.method(JDK, &["values"], methods::values);
        registry.method(JDK, &["entrySet"], methods::values);
        registry.method(JDK, &["keySet"], methods::keys);
        registry.method(
            JDK,
            &["map", "flatMap", "mapToInt", "mapToLong", "mapToDouble", "mapToObj", "reduce"],
            methods::map,
        );
        registry.method(JDK, &["thenApply", "thenApplyAsync", "thenCompose", "thenAccept"], methods::then);
        registry.method(JDK, &["collect", "toList", "toArray"], methods::collect);
        registry.method(JDK, &["orElse", "orElseGet"], methods::fallback);
        registry.method(JDK, &["build", "orElseThrow", "clone", "toBuilder", "getType"], methods::same);
        registry.inert_methods(&["equals", "hashCode", "canEqual"]);
        registry.method(JDK, &["submit", "run", "execute", "executeSupplier"], methods::invoke);
        registry.method(
            JDK,
            &[
                "toString",
                "hashCode",
                "equals",
                "size",
                "isEmpty",
                "isPresent",
                "indexOf",
                "split",
                "length",
                "startsWith",
                "substring",
                "contains",
            ],
            methods::opaque,
        );
        registry.method(JDK, &["info", "debug", "warn", "error", "trace", "println"], logged);
        registry.not_requests(&[
            "File",
            "Path",
            "Paths",
            "of",
            "matches",
            "matcher",
            "compile",
            "endsWith",
            "getResource",
            "getResourceAsStream",
        ]);
    }
}

/// Logging a whole object is no use of its fields.
fn logged(_: &mut Machine<'_>, receiver: &Value, arguments: &Arguments) -> Option<Value> {
    (!receiver.any(Atom::is_traced)
        && (arguments.at(0).any(|atom| matches!(atom, Atom::Text(_) | Atom::Scalar(_)))
            || arguments.name == "println"))
        .then(Value::default)
}
