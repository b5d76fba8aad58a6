//! The pages of Spring Data, MyBatis-Plus and PageHelper, as Jackson writes them.

use api_flow::{Framework, Machine, Model, Package, Property, Registry, Role, TypeId};
use api_model::{Name, Scalar};
use api_source::{languages::Dialect, summary::config_key};

const SPRING_DATA: Package = Package(Dialect::Java, &["org.springframework.data"]);
const MYBATIS: Package = Package(Dialect::Java, &["com.baomidou.mybatisplus", "com.github.pagehelper"]);

const TOTALS: &[&str] = &["totalElements", "totalPages"];

/// The key of the rows, and those of the numbers, the flags and the rest.
struct Layout(&'static str, &'static [&'static str], &'static [&'static str], &'static [&'static str]);

const SLICE: Layout = Layout(
    "content",
    &["number", "size", "numberOfElements"],
    &["first", "last", "empty"],
    &["pageable", "sort"],
);
const MYBATIS_PAGE: Layout = Layout("records", &["total", "size", "current", "pages"], &[], &[]);
const PAGE_INFO: Layout = Layout(
    "list",
    &["total", "pageNum", "pageSize", "size", "pages", "prePage", "nextPage"],
    &["isFirstPage", "isLastPage", "hasPreviousPage", "hasNextPage"],
    &[],
);
/// A page with this remark stands for what `PagedModel` has under `page`.
const METADATA: &str = "metadata";

pub(crate) struct Pages;

impl Framework for Pages {
    fn register(&self, registry: &mut Registry) {
        registry.types(
            SPRING_DATA,
            &["Page", "PageImpl", "Slice", "SliceImpl", "web.PagedModel"],
            Role::Envelope,
        );
        registry.types(MYBATIS, &["IPage", "pagination.Page", "PageInfo"], Role::Envelope);
        registry.hooks(SPRING_DATA).model.push(model);
    }
}

fn scalars(machine: &mut Machine<'_>, owner: Name, names: &[&str], role: Role) -> Vec<Property> {
    let ty = machine.built_in_type("", role, Vec::new());
    names.iter().map(|&name| Property::new(name.into(), ty, owner, None)).collect()
}

fn model(machine: &mut Machine<'_>, ty: TypeId) -> Option<Model> {
    let page = Some(machine.ty(ty).clone()).filter(|page| page.role == Role::Envelope)?;
    let (name, is_mybatis) = (page.name, MYBATIS.holds(&page.path) || page.name == "IPage");
    if page.remarks.iter().any(|(key, _)| *key == METADATA) {
        let numbers = [&["size", "number"], TOTALS].concat();
        let properties = scalars(machine, "PageMetadata".into(), &numbers, Role::Scalar(Scalar::Integer));
        return Some(Model { properties, ..Model::default() });
    }
    let Layout(rows, numbers, flags, others) = match name.as_str() {
        "PageInfo" => PAGE_INFO,
        _ if is_mybatis => MYBATIS_PAGE,
        _ => SLICE,
    };
    let row = page.arguments.first().copied().unwrap_or_else(|| machine.unknown_type());
    let row = machine.with_remarks(row, page.remarks);
    let mut properties = vec![Property::new(rows.into(), machine.list_type(row), name, None)];
    let has_totals = rows == "content" && name.starts_with("Page");
    let numbers = [if has_totals { TOTALS } else { &[] }, numbers].concat();
    properties.extend(scalars(machine, name, &numbers, Role::Scalar(Scalar::Integer)));
    properties.extend(scalars(machine, name, flags, Role::Scalar(Scalar::Boolean)));
    properties.extend(scalars(machine, name, others, Role::Any));
    if name == "PagedModel" || (has_totals && writes_pages_as_models(machine)) {
        // A consumer still reads a `Page` by its own names.
        properties[1..]
            .iter_mut()
            .for_each(|it| (it.is_sent, it.is_received) = (false, name != "PagedModel"));
        let metadata = machine.with_remarks(ty, vec![(METADATA, Name::default())]);
        properties.push(Property::new("page".into(), metadata, name, None));
    }
    Some(Model { properties, is_open: true, ..Model::default() })
}

fn writes_pages_as_models(machine: &Machine<'_>) -> bool {
    let program = machine.program;
    let mut annotations = program.all_classes().flat_map(|class| &program.class(class).modifiers.annotations);
    let stated = annotations.find_map(|annotation| annotation.named("pageSerializationMode")?.last_name());
    let configured = || program.environment.first(&["spring.data.web.pageable.serialization-mode"]);
    stated.map(|mode| mode.to_string()).or_else(configured).is_some_and(|mode| config_key(&mode) == "viadto")
}
