//! Hooks that run a function and offer its result as `data`: TanStack Query's, SWR's, Nuxt's, and any that is named like them.

use api_flow::{Arguments, Atom, Client, Framework, Kind, Machine, Package, Registry, Value};
use api_source::languages::Dialect;

use crate::common::functions;

const HOOKS: Package = Package(
    Dialect::Script,
    &["@tanstack", "react-query", "vue-query", "swr", "ahooks", "react-use", "@vueuse", "#app", "ofetch"],
);

static FETCH: Client = Client::new(&[], &["", "get", "post", "put", "patch", "delete"]);
/// `useFetch(url)` gives something whose `data` is the body.
static USE_FETCH: Client = Client::new(&[""], &[]);

pub(crate) struct QueryHooks;

impl Framework for QueryHooks {
    fn register(&self, registry: &mut Registry) {
        registry.client(HOOKS, &["$fetch", "ofetch"], &FETCH);
        registry.client(HOOKS, &["useFetch", "useLazyFetch"], &USE_FETCH);
        registry.function(
            HOOKS,
            &[
                "useQuery",
                "useSuspenseQuery",
                "useInfiniteQuery",
                "useMutation",
                "useSWR",
                "swr",
                "useAsyncData",
                "useRequest",
                "useAsyncState",
            ],
            query,
        );
        registry.function(HOOKS, &["queryOptions"], functions::same);
        registry.function(HOOKS, &["computedAsync"], functions::holder);
        registry.method(HOOKS, &["fetchQuery", "ensureQueryData"], fetch_query);
        registry.hooks(HOOKS).unknown_call.push(named_alike);
    }
}

fn query(machine: &mut Machine<'_>, arguments: &Arguments) -> Value {
    let (site, options) =
        (arguments.site, arguments.atoms(|atom| machine.kind_of(atom) == Some(Kind::Dictionary)));
    let [query, mutation, select, on_success] =
        ["queryFn", "mutationFn", "select", "onSuccess"].map(|key| machine.key_of(&options, key));
    let fetchers = query.with(&mutation).with(&arguments.atoms(Atom::is_callable));
    // With a fetcher that is set up elsewhere, the key is the URL.
    if fetchers.is_empty() {
        return machine.unknown_function(arguments);
    }
    let holder = machine.collection(Kind::Holder, site, &Value::default());
    let given = machine.unboxed(&holder).with(&arguments.at(0).only(Atom::is_text));
    let mut data = machine.apply(&fetchers, site, [&given]).or_unknown();
    if arguments.name.contains("Infinite") {
        let pages = machine.allocate_for(Kind::Dictionary, site, "pages".into());
        let list = machine.collection(Kind::List, site, &data);
        machine.put(pages, "pages".into(), &list, site);
        data = Atom::Object(pages).into();
    }
    if !select.is_empty() {
        data = machine.apply(&select, site, [&data]);
    }
    machine.apply(&on_success, site, [&data]);
    let mutate = machine.bound_method(holder, "add".into(), site);
    machine.dictionary(
        site,
        &[("data", data.clone()), ("state", data), ("mutate", mutate), ("mutateAsync", fetchers)],
    )
}

fn fetch_query(machine: &mut Machine<'_>, _: &Value, arguments: &Arguments) -> Option<Value> {
    let result = query(machine, arguments);
    Some(machine.key_of(&result, "data").or_unknown())
}

fn named_alike(machine: &mut Machine<'_>, arguments: &Arguments) -> Option<Value> {
    let is_named = arguments.name.starts_with("use")
        && ["Query", "Request", "Async", "Data", "Resource"].iter().any(|word| arguments.name.contains(word));
    (is_named && arguments.all().any(|given| given.any(Atom::is_callable)))
        .then(|| query(machine, arguments).with(&Value::unknown()))
}
