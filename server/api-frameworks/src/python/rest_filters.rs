//! The query parameters of a view's filter backends, with django-filter's.

use api_flow::{Machine, Property};
use api_model::Name;
use api_source::program::{ClassRef, Site};

use super::{
    rest_settings::{Chosen, setting},
    shared::{
        tables::Table,
        written::{Written, attribute, lineage, meta, own_attribute},
    },
};

/// Filters that take two parameters, and how those end.
const RANGES: &[(&str, [&str; 2])] = &[
    ("RangeFilter", ["_min", "_max"]),
    ("NumericRangeFilter", ["_min", "_max"]),
    ("DateFromToRangeFilter", ["_after", "_before"]),
    ("DateTimeFromToRangeFilter", ["_after", "_before"]),
    ("IsoDateTimeFromToRangeFilter", ["_after", "_before"]),
    ("TimeRangeFilter", ["_after", "_before"]),
];

pub(super) fn backends(machine: &mut Machine<'_>, view: ClassRef) -> Vec<Chosen> {
    let listed = attribute(machine.program, view, "filter_backends")
        .or_else(|| setting(machine, "DEFAULT_FILTER_BACKENDS"));
    listed.into_iter().flat_map(Written::items).filter_map(Chosen::of).collect()
}

pub(super) fn parameters(machine: &mut Machine<'_>, view: ClassRef, site: Site) -> Vec<Property> {
    let (program, mut found) = (machine.program, Vec::new());
    let option =
        |keys: &[&str]| keys.iter().find_map(|key| attribute(program, view, key)).filter(|it| !it.is_none());
    for backend in backends(machine, view) {
        let mut named = |machine: &mut Machine<'_>, default: &str| {
            let own = backend.own().and_then(|class| attribute(program, class, &format!("{default}_param")));
            let configured =
                setting(machine, &format!("{}_PARAM", default.to_uppercase())).and_then(Written::placed_text);
            let (name, site) =
                own.and_then(Written::placed_text).or(configured).unwrap_or((default.into(), site));
            found.push(loose(machine, name, view, site));
        };
        if backend.is(machine, "OrderingFilter") {
            named(machine, "ordering");
        } else if backend.is(machine, "SearchFilter") && option(&["search_fields"]).is_some() {
            named(machine, "search");
        } else if backend.is(machine, "DjangoFilterBackend") {
            match option(&["filterset_class", "filter_class"]) {
                Some(set) => {
                    found.extend(set.class().into_iter().flat_map(|set| of_filter_set(machine, set)))
                }
                None => found.extend(
                    option(&["filterset_fields", "filter_fields"])
                        .into_iter()
                        .flat_map(|it| of_fields(machine, it, view)),
                ),
            }
        }
    }
    found
}

fn loose(machine: &mut Machine<'_>, name: Name, owner: ClassRef, site: Site) -> Property {
    Property::new(name, machine.unknown_type(), machine.program.class(owner).name, Some(site))
}

/// `["title"]`, or `{"title": ["exact", "icontains"]}`.
fn of_fields(machine: &mut Machine<'_>, fields: Written<'_>, owner: ClassRef) -> Vec<Property> {
    let mut names = Vec::new();
    match fields.entries() {
        Some(entries) => {
            for (name, site, lookups) in entries {
                let spelt =
                    |lookup: Name| Name::from(format!("{name}__{lookup}").trim_end_matches("__exact"));
                names.extend(
                    lookups.items().into_iter().filter_map(Written::text).map(|it| (spelt(it), site)),
                );
            }
        }
        None => names.extend(fields.items().into_iter().filter_map(Written::placed_text)),
    }
    names
        .into_iter()
        .filter(|(name, _)| name != "__all__")
        .map(|(name, site)| loose(machine, name, owner, site))
        .collect()
}

fn of_filter_set(machine: &mut Machine<'_>, set: ClassRef) -> Vec<Property> {
    let program = machine.program;
    let listed = meta(program, set, "fields");
    let mut found = listed.map(|fields| of_fields(machine, fields, set)).unwrap_or_default();
    if listed.and_then(Written::text).is_some_and(|all| all == "__all__")
        && let Some(table) = meta(program, set, "model").and_then(Written::class)
    {
        let columns = Table::of(machine, table).columns;
        found.extend(columns.into_iter().map(|column| loose(machine, column.name, set, column.site)));
    }
    for owner in lineage(program, set).into_iter().rev() {
        for field in &program.class(owner).fields {
            let Some(call) = own_attribute(program, owner, &field.name).and_then(Written::call) else {
                continue;
            };
            let path = call.callee().library_class(machine).unwrap_or_default();
            let Some(class) = path.rsplit('.').next().filter(|class| class.ends_with("Filter")) else {
                continue;
            };
            found.retain(|held| held.code_name != field.name);
            let endings =
                RANGES.iter().find(|(name, _)| *name == class).map_or(&[""][..], |(_, endings)| endings);
            for ending in endings {
                let site = Site { file: owner.file, mark: field.mark };
                let property = loose(machine, format!("{}{ending}", field.name).into(), owner, site);
                found
                    .push(Property { is_required: call.is_set("required") && ending.is_empty(), ..property });
            }
        }
    }
    found
}
