//! Finds the code that sets up the mapper of an application's replies. Its other mappers, such as a cache's, do not count.

use api_model::Name;
use api_source::{
    program::{ClassRef, FunctionRef, Program, Symbol},
    summary::{Call, Expr, Function, FunctionKind},
};
use indexmap::IndexSet;

const MAX_FUNCTIONS: usize = 32;
const MAPPERS: &[&str] = &["ObjectMapper", "JsonMapper", "Gson"];
/// How the names of the other beans end that a framework applies to its mapper.
#[rustfmt::skip]
const PARTS: &[&str] = &[
    "MapperBuilder", "MapperBuilderCustomizer", "GsonBuilderCustomizer", "HttpMessageConverter",
    "HttpMessageConverters", "Module",
];
/// The methods that a framework calls, each with how the name of their class's base ends.
const CALLBACKS: &[(&str, &str)] = &[
    ("configureMessageConverters", ""),
    ("extendMessageConverters", ""),
    ("customize", "MapperCustomizer"),
    ("customize", "MapperBuilderCustomizer"),
    ("customize", "GsonBuilderCustomizer"),
];

#[derive(Default)]
pub(super) struct SetUp<'a> {
    /// In the order in which they run.
    pub(super) calls: Vec<&'a Call>,
    /// The classes of which it makes instances.
    pub(super) made: Vec<&'static str>,
    /// The application makes the mapper itself, with the library's defaults.
    pub(super) is_from_scratch: bool,
    /// The types that a `@JsonComponent` writes, each with the serializer's name.
    pub(super) components: Vec<(Name, Name)>,
    functions: IndexSet<FunctionRef>,
}

impl<'a> SetUp<'a> {
    pub(super) fn of(program: &Program<'a>) -> Self {
        let (mut set_up, mut mappers, mut parts) = (Self::default(), Vec::new(), Vec::new());
        for class in program.all_classes() {
            set_up.add_component(program, class);
            let bases = &program.class(class).bases;
            let resolves_mapper = bases.iter().any(|base| {
                base.simple_name() == "ContextResolver"
                    && base.arguments.iter().any(|it| MAPPERS.contains(&it.simple_name()))
            });
            for (function, method) in program.methods_of(class) {
                let is_bean = ["Bean", "Produces"].iter().any(|name| method.modifiers.has_annotation(name));
                let bean = method.returns.as_ref().filter(|_| is_bean).map_or("", |ty| ty.simple_name());
                let is_called = |&(name, base): &(&str, &str)| {
                    method.name == name && bases.iter().any(|it| it.simple_name().ends_with(base))
                };
                if MAPPERS.contains(&bean) {
                    mappers.push(function);
                } else if resolves_mapper
                    || PARTS.iter().any(|end| bean.ends_with(end))
                    || CALLBACKS.iter().any(is_called)
                {
                    parts.push(function);
                }
            }
        }
        let is_primary = |it: &FunctionRef| program.function(*it).modifiers.has_annotation("Primary");
        if mappers.iter().any(is_primary) {
            mappers.retain(is_primary);
        }
        parts.into_iter().chain(mappers).for_each(|function| set_up.follow(program, function));
        set_up
    }

    fn add_component(&mut self, program: &Program<'a>, class: ClassRef) {
        let is_marked = |class: ClassRef| {
            ["JsonComponent", "JacksonComponent"]
                .iter()
                .any(|it| program.class(class).modifiers.has_annotation(it))
        };
        if is_marked(class) || program.outer_of(class).is_some_and(is_marked) {
            let declared = program.class(class);
            let written = declared.bases.iter().filter(|base| base.name.ends_with("Serializer"));
            let types = written.flat_map(|base| &base.arguments);
            self.components.extend(types.map(|ty| (ty.simple_name().into(), declared.name)));
        }
    }

    fn follow(&mut self, program: &Program<'a>, function: FunctionRef) {
        if self.functions.len() < MAX_FUNCTIONS && self.functions.insert(function) {
            program.function(function).body.iter().for_each(|body| self.read(program, function, body));
        }
    }

    fn follow_methods(&mut self, program: &Program<'a>, class: ClassRef, wanted: impl Fn(&Function) -> bool) {
        for (method, _) in program.methods_of(class).filter(|(_, method)| wanted(method)) {
            self.follow(program, method);
        }
    }

    fn read(&mut self, program: &Program<'a>, function: FunctionRef, expression: &'a Expr) {
        expression.children().into_iter().for_each(|child| self.read(program, function, child));
        let file = function.file;
        let class_named =
            |name| if let Some(Symbol::Class(it)) = program.symbol(file, name) { Some(it) } else { None };
        // The application's class that a name is sought in, with that name.
        let member = |expression: &Expr| match expression {
            Expr::Name(name, _) => Some((program.class_of(function)?, *name)),
            Expr::Member(holder, name, _) if **holder == Expr::This => {
                Some((program.class_of(function)?, *name))
            }
            Expr::Member(holder, name, _) => Some((class_named(holder.last_name()?)?, *name)),
            _ => None,
        };
        match expression {
            Expr::Function(index) => self.follow(program, FunctionRef { file, index: *index }),
            Expr::Call(call) => {
                self.calls.push(call);
                self.is_from_scratch |= matches!(&call.callee, Expr::Member(class, name, _)
                    if name == "builder" && class.last_name().is_some_and(|it| it == "JsonMapper"));
                if let Some((class, name)) = member(&call.callee) {
                    self.follow_methods(program, class, |method| method.name == name);
                }
            }
            Expr::New(new) => {
                let own = class_named(new.ty.name);
                let bases = own.into_iter().flat_map(|class| &program.class(class).bases);
                for name in bases.chain([&new.ty]).map(|ty| ty.simple_name()) {
                    self.is_from_scratch |= MAPPERS.contains(&name) || name == "GsonBuilder";
                    self.made.push(name);
                }
                if let Some(index) = new.body {
                    self.follow_methods(program, ClassRef { file, index }, |_| true);
                }
                if let Some(class) = own {
                    self.follow_methods(program, class, |it| it.kind == FunctionKind::Constructor);
                }
            }
            other => {
                let Some((class, name)) = member(other) else { return };
                let Some(field) = program.class(class).fields.iter().find(|it| it.name == name) else {
                    return;
                };
                if field.ty.as_ref().is_some_and(|ty| MAPPERS.contains(&ty.simple_name())) {
                    field
                        .initial
                        .iter()
                        .for_each(|&index| self.follow(program, FunctionRef { file: class.file, index }));
                    // A static block has no name.
                    self.follow_methods(program, class, |method| method.name.is_empty());
                }
            }
        }
    }
}
