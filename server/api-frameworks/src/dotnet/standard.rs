//! .NET's base library, LINQ, and the mappers that name the type which they make.

use api_flow::{Atom, Framework, Package, Registry, Role, Value};
use api_model::Scalar;
use api_source::languages::Dialect;

use crate::common::{functions, methods};

const SYSTEM: Package = Package(Dialect::CSharp, &["System"]);

pub(crate) struct Standard;

#[rustfmt::skip]
impl Framework for Standard {
    fn register(&self, registry: &mut Registry) {
        registry.types(SYSTEM, &["string", "String", "char", "Guid", "DateTime", "DateTimeOffset", "DateOnly", "TimeOnly", "TimeSpan", "Uri"], Role::Scalar(Scalar::Text));
        registry.types(SYSTEM, &["int", "long", "short", "uint", "ulong", "ushort", "Int32", "Int64"], Role::Scalar(Scalar::Integer));
        registry.types(SYSTEM, &["double", "float", "decimal"], Role::Scalar(Scalar::Number));
        registry.types(SYSTEM, &["bool", "Boolean"], Role::Scalar(Scalar::Boolean));
        registry.types(SYSTEM, &["void"], Role::Empty);
        registry.types(SYSTEM, &["object", "dynamic"], Role::Any);
        registry.types(SYSTEM, &["Task", "ValueTask", "Lazy"], Role::Wrapper);
        registry.types(SYSTEM, &["Nullable"], Role::Optional);
        registry.types(SYSTEM, &["List", "IList", "IEnumerable", "IAsyncEnumerable", "IQueryable", "ICollection", "Collection", "IReadOnlyList", "IReadOnlyCollection", "HashSet", "ISet", "ObservableCollection", "ImmutableArray", "ImmutableList", "DbSet"], Role::List);
        registry.types(SYSTEM, &["Dictionary", "IDictionary", "IReadOnlyDictionary", "ConcurrentDictionary"], Role::Map);
        registry.function(SYSTEM, &["Uri", "Task.FromResult", "StringBuilder"], functions::same);
        registry.function(SYSTEM, &["List", "HashSet", "ObservableCollection"], functions::list);
        registry.function(SYSTEM, &["Dictionary"], functions::dictionary);
        registry.function(SYSTEM, &["string.Format", "String.Format"], functions::format);
        registry.function(SYSTEM, &["Environment.GetEnvironmentVariable"], functions::setting);
        registry.function(SYSTEM, &["Task.Run", "InvokeAsync"], functions::invoke);
        registry.function(SYSTEM, &["string.IsNullOrEmpty", "string.IsNullOrWhiteSpace", "Console.WriteLine", "Uri.EscapeDataString"], functions::computed);
        registry.method(SYSTEM, &["Select", "SelectMany", "ConvertAll"], methods::map);
        registry.method(SYSTEM, &["First", "FirstOrDefault", "FirstAsync", "FirstOrDefaultAsync", "Single", "SingleOrDefault", "SingleAsync", "SingleOrDefaultAsync", "Last", "LastOrDefault", "Find", "FindAsync", "MaxBy", "MinBy"], methods::element);
        registry.method(SYSTEM, &["ToList", "ToArray", "ToListAsync", "ToArrayAsync"], methods::collect);
        registry.method(SYSTEM, &["Add"], methods::put);
        registry.method(SYSTEM, &["AddRange"], methods::merge);
        registry.method(SYSTEM, &["ConfigureAwait", "GetAwaiter", "GetResult", "EnsureSuccessStatusCode"], methods::same);
        registry.method(SYSTEM, &["Any", "All", "Count", "Sum"], |machine, receiver, arguments| methods::element(machine, receiver, arguments).map(|_| Value::computed()));
        // AutoMapper's and Mapster's.
        registry.method(SYSTEM, &["ProjectTo", "ProjectToType"], |machine, _, arguments| Some(Atom::Typed(machine.list_type(arguments.ty?)).into()));
        registry.method(SYSTEM, &["Map", "Adapt"], |machine, receiver, arguments| {
            let source = arguments.atoms(|_| true).with(receiver);
            machine.forward(&source.only(Atom::is_payload), None);
            Some(Atom::Typed(arguments.ty?).into())
        });
        registry.inert_methods(&["Equals", "GetHashCode"]);
        registry.not_requests(&["NavigateTo", "Redirect", "LocalRedirect", "RedirectToPage", "StartsWith", "StartsWithSegments", "EndsWith", "Contains", "Combine", "Regex", "UseExceptionHandler", "UsePathBase"]);
    }
}
