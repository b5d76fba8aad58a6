//! Django REST framework's paginators: their envelopes and their parameters.

use api_flow::{Arguments, Atom, Machine, Native, ObjectId, Package, Property, Registry, TypeId, Value};
use api_model::Scalar;
use api_source::{
    languages::Dialect,
    program::{ClassRef, Site},
};

use super::{
    rest_settings::{Chosen, setting},
    shared::{
        types::{overrides, scalar},
        written::{Written, attribute},
    },
};

const DRF: Package = Package(Dialect::Python, &["rest_framework"]);

struct Style {
    class: &'static str,
    has_count: bool,
    /// The attribute that holds the size of a page.
    size: &'static str,
    /// The attributes that name its parameters, with their defaults. The last is the one that asks for a size.
    parameters: [(&'static str, &'static str); 2],
}

const STYLES: &[Style] = &[
    Style {
        class: "PageNumberPagination",
        has_count: true,
        size: "page_size",
        parameters: [("page_query_param", "page"), ("page_size_query_param", "")],
    },
    Style {
        class: "LimitOffsetPagination",
        has_count: true,
        size: "default_limit",
        parameters: [("offset_query_param", "offset"), ("limit_query_param", "limit")],
    },
    Style {
        class: "CursorPagination",
        has_count: false,
        size: "page_size",
        parameters: [("cursor_query_param", "cursor"), ("page_size_query_param", "")],
    },
];

/// One of the library's own, which a view makes and uses by itself.
static PAGINATOR: Native = Native {
    method: |machine, id, arguments| {
        let class = machine.hidden(id, "class").texts().next()?;
        inherited_method(machine, Chosen::Library(class), arguments)
    },
    ..Native::named("drf paginator")
};

pub(super) fn register(registry: &mut Registry) {
    registry.function(DRF, &Vec::from_iter(STYLES.iter().map(|style| style.class)), |machine, arguments| {
        machine.native(&PAGINATOR, arguments.site, &[("class", &Value::text(&arguments.name))])
    });
    registry.hooks(DRF).method.push(|machine, _: ObjectId, ty: TypeId, arguments| {
        inherited_method(machine, Chosen::Own(machine.ty(ty).class?), arguments)
    });
}

fn style_of(machine: &mut Machine<'_>, paginator: Chosen) -> Option<&'static Style> {
    STYLES.iter().find(|style| paginator.is(machine, style.class))
}

fn inherited_method(machine: &mut Machine<'_>, paginator: Chosen, arguments: &Arguments) -> Option<Value> {
    if arguments.name != "get_paginated_response" {
        return None;
    }
    let (style, text) = (style_of(machine, paginator)?, scalar(machine, Scalar::Text));
    let link = Value::from(Atom::Typed(machine.nullable_type(text)));
    let entries = [
        ("count", Atom::Scalar(Scalar::Integer).into()),
        ("next", link.clone()),
        ("previous", link),
        ("results", arguments.at_or(0, &["data"])),
    ];
    Some(machine.dictionary(arguments.site, &entries[usize::from(!style.has_count)..]))
}

/// The view's paginator, or the one in the project's settings.
fn written_for<'a>(machine: &mut Machine<'a>, view: ClassRef) -> Option<Written<'a>> {
    let own = attribute(machine.program, view, "pagination_class");
    own.or_else(|| setting(machine, "DEFAULT_PAGINATION_CLASS")).filter(|written| !written.is_none())
}

/// A list as the view sends it. A paginator that has no size leaves it bare.
pub(super) fn paginated(machine: &mut Machine<'_>, view: ClassRef, list: Value, site: Site) -> Value {
    let Some(written) = written_for(machine, view) else { return list };
    let Some(paginator) = Chosen::of(written) else { return Value::unknown() };
    let arguments =
        Arguments { name: "get_paginated_response".into(), ..Arguments::new(site, [list.clone()]) };
    let envelope = match paginator {
        Chosen::Own(class) => {
            let this = Atom::Object(machine.shared_instance(class));
            machine.call_method(&this.into(), arguments.name, &arguments)
        }
        Chosen::Library(_) => inherited_method(machine, paginator, &arguments).unwrap_or_else(Value::unknown),
    };
    let Some(style) = style_of(machine, paginator) else { return envelope };
    let decides_size = ["__init__", "get_page_size", "get_limit", "paginate_queryset"]
        .iter()
        .any(|method| overrides(machine, paginator.own(), method));
    let size = paginator.own().and_then(|class| attribute(machine.program, class, style.size));
    if decides_size || size.or_else(|| setting(machine, "PAGE_SIZE")).is_some_and(|size| !size.is_none()) {
        return envelope;
    }
    if parameter(machine, paginator, style.parameters[1], site).is_some() {
        envelope.with(&list)
    } else {
        list
    }
}

fn parameter(
    machine: &mut Machine<'_>,
    paginator: Chosen,
    (key, default): (&str, &str),
    site: Site,
) -> Option<Property> {
    let own = paginator.own().and_then(|class| Some((class, attribute(machine.program, class, key)?)));
    let (name, site) = own.map_or(Some((default.into(), site)), |(_, written)| written.placed_text())?;
    let owner = own.map_or("Pagination".into(), |(class, _)| machine.program.class(class).name);
    (!name.is_empty()).then(|| Property::new(name, machine.unknown_type(), owner, Some(site)))
}

pub(super) fn parameters(machine: &mut Machine<'_>, view: ClassRef, site: Site) -> Vec<Property> {
    let Some(paginator) = written_for(machine, view).and_then(Chosen::of) else { return Vec::new() };
    let keys = style_of(machine, paginator).into_iter().flat_map(|style| style.parameters);
    keys.filter_map(|key| parameter(machine, paginator, key, site)).collect()
}
