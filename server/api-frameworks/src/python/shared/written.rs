//! Options as they are written, through any constants. The evaluator's values keep no order, boolean or number.

use api_flow::{Machine, Role};
use api_model::{
    Name,
    http::{as_status, status_named},
};
use api_source::{
    program::{ClassRef, FileId, FunctionRef, Program, Site, Symbol},
    summary::{Call, Expr, FunctionKind, Item, Key, Type},
};

/// Constants can refer to each other in a circle.
const MAX_HOPS: u32 = 8;
/// Or each can hold the next many times.
const MAX_ITEMS: usize = 2000;

/// The function in whose body some code stands.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub(crate) program: &'a Program<'a>,
    pub(crate) function: FunctionRef,
}

#[derive(Clone, Copy)]
pub(crate) struct Written<'a> {
    pub(crate) place: Place<'a>,
    pub(crate) expr: &'a Expr,
}

#[derive(Clone, Copy)]
pub(crate) struct Called<'a> {
    pub(crate) place: Place<'a>,
    pub(crate) call: &'a Call,
}

/// A dictionary's key, its place and its value.
pub(crate) type Entry<'a> = (Name, Site, Written<'a>);

impl<'a> Place<'a> {
    pub(crate) fn module(program: &'a Program<'a>, file: FileId) -> Self {
        Self { program, function: FunctionRef { file, index: 0 } }
    }

    /// Where a function's decorators and defaults stand.
    pub(crate) fn around(program: &'a Program<'a>, function: FunctionRef) -> Self {
        let index = program.class_of(function).map_or(0, |class| program.class(class).scope);
        Self { program, function: FunctionRef { index, ..function } }
    }

    pub(crate) fn written(self, expr: &'a Expr) -> Written<'a> {
        Written { place: self, expr }
    }

    pub(crate) fn called(self, call: &'a Call) -> Called<'a> {
        Called { place: self, call }
    }

    /// What a dotted name is here, if it is no local.
    pub(crate) fn symbol(self, dotted: &str) -> Option<Symbol> {
        let mut parts = dotted.split('.').map(Name::from);
        let first = self.program.symbol(self.function.file, parts.next()?)?;
        Some(parts.fold(first, |owner, part| self.program.member_symbol(owner, part)))
    }

    /// What a variable or a class's attribute is set to.
    pub(crate) fn value_of(self, symbol: Symbol) -> Option<Written<'a>> {
        match symbol {
            Symbol::Variable(file, name) => Self::module(self.program, file).assigned(name),
            Symbol::Member(class, name) => attribute(self.program, class, &name),
            _ => None,
        }
    }

    fn assigned(self, name: Name) -> Option<Written<'a>> {
        Some(self.written(self.program.function(self.function).assigned(name)?))
    }

    /// Visits every expression of the function's body, in the order of the source.
    pub(crate) fn walk(self, mut visit: impl FnMut(Written<'a>)) {
        let body = &self.program.function(self.function).body;
        body.iter().for_each(|body| body.walk(&mut |expr| visit(self.written(expr))));
    }

    /// The call or the decorator at a site. It is sought here first.
    pub(crate) fn call_at(self, site: Site) -> Option<Called<'a>> {
        let (program, count) = (self.program, self.program.code(site.file).functions.len() as u32);
        let all = (0..count).map(|index| FunctionRef { file: site.file, index });
        [self.function].into_iter().filter(|it| it.file == site.file).chain(all).find_map(|function| {
            let mut found = decorators(program, function).find(|it| it.call.mark == site.mark);
            Self { program, function }.walk(|it| {
                let call = it.expr.as_call().filter(|call| call.mark == site.mark);
                found = found.or(call.map(|call| it.place.called(call)));
            });
            found
        })
    }
}

/// The call that the evaluator is making.
pub(crate) fn running_call<'a>(machine: &Machine<'a>, site: Site) -> Option<Called<'a>> {
    Place { program: machine.program, function: machine.running() }.call_at(site)
}

pub(crate) fn decorators<'a>(
    program: &'a Program<'a>,
    function: FunctionRef,
) -> impl Iterator<Item = Called<'a>> {
    let place = Place::around(program, function);
    program.function(function).modifiers.annotations.iter().map(move |it| place.called(it))
}

/// Those of a class's direct bases that are the application's.
pub(crate) fn bases(program: &Program<'_>, class: ClassRef) -> Vec<ClassRef> {
    let own = |base: &Type| match Place::module(program, class.file).symbol(&base.name)? {
        Symbol::Class(base) if base != class => Some(base),
        _ => None,
    };
    program.class(class).bases.iter().filter_map(own).collect()
}

/// The class and its bases in the application, in the order in which Python looks through them.
pub(crate) fn lineage(program: &Program<'_>, class: ClassRef) -> Vec<ClassRef> {
    let (mut order, mut pending) = (Vec::new(), vec![class]);
    for _ in 0..8 * MAX_HOPS {
        let Some(next) = pending.pop() else { break };
        // A shared base comes after all that extend it.
        order.retain(|&held| held != next);
        order.push(next);
        pending.extend(bases(program, next).into_iter().rev());
    }
    order
}

pub(crate) fn own_attribute<'a>(
    program: &'a Program<'a>,
    class: ClassRef,
    name: &str,
) -> Option<Written<'a>> {
    let index = program.class(class).fields.iter().rfind(|field| field.name == name)?.initial?;
    let function = FunctionRef { file: class.file, index };
    Some(Place { program, function }.written(program.function(function).only_result()?))
}

pub(crate) fn attribute<'a>(program: &'a Program<'a>, class: ClassRef, name: &str) -> Option<Written<'a>> {
    lineage(program, class).into_iter().find_map(|class| own_attribute(program, class, name))
}

/// An attribute of the nearest `Meta` class.
pub(crate) fn meta<'a>(program: &'a Program<'a>, class: ClassRef, name: &str) -> Option<Written<'a>> {
    let meta = lineage(program, class).into_iter().find_map(|it| program.nested_class(it, "Meta".into()))?;
    attribute(program, meta, name)
}

impl<'a> Written<'a> {
    pub(crate) fn with(self, expr: &'a Expr) -> Self {
        Self { expr, ..self }
    }

    /// What it stands for, past the names of constants.
    pub(crate) fn followed(self) -> Self {
        std::iter::successors(Some(self), |it| it.step()).take(MAX_HOPS as usize).last().unwrap_or(self)
    }

    fn step(self) -> Option<Self> {
        let Place { program, function } = self.place;
        let class = program.class_of(function);
        match self.expr {
            Expr::Name(name, _) if program.local(function, *name).is_some() => {
                self.place.assigned(*name).filter(|it| !matches!(it.expr, Expr::Class(_)))
            }
            // A class's body sees what it has already set.
            Expr::Name(name, _)
                if program.function(function).kind == FunctionKind::Initializer
                    && let Some(earlier) = own_attribute(program, class?, name)
                    && earlier.place.function.index < function.index =>
            {
                Some(earlier)
            }
            Expr::Member(member, name, _) if *name == "value" && matches!(**member, Expr::Member(..)) => {
                self.with(member).step()
            }
            _ => self.place.value_of(self.symbol()?),
        }
    }

    fn symbol(self) -> Option<Symbol> {
        let Place { program, function } = self.place;
        match self.expr {
            Expr::Name(name, _) => {
                let nested = program.class_of(function).and_then(|class| program.nested_class(class, *name));
                nested.map(Symbol::Class).or_else(|| program.symbol(function.file, *name))
            }
            Expr::Member(owner, name, _) => Some(program.member_symbol(self.with(owner).symbol()?, *name)),
            Expr::Type(written) => self.place.symbol(&written.name),
            _ => None,
        }
    }

    pub(crate) fn class(self) -> Option<ClassRef> {
        if let Symbol::Class(class) = self.followed().symbol()? { Some(class) } else { None }
    }

    /// The dotted name of something from outside the application.
    pub(crate) fn library(self) -> Option<Name> {
        if let Symbol::Library(path) = self.followed().symbol()? { Some(path) } else { None }
    }

    pub(crate) fn function(self) -> Option<FunctionRef> {
        let Self { place, expr: &Expr::Function(index) } = self.followed() else { return None };
        Some(FunctionRef { index, ..place.function })
    }

    /// The last word of its name, as its library or its declaration spells it.
    pub(crate) fn name(self) -> &'static str {
        let declared = self.function().map(|function| self.place.program.function(function).name);
        let name = self.library().or(declared).or(self.followed().expr.last_name()).unwrap_or_default();
        name.as_str().rsplit('.').next().unwrap_or_default()
    }

    pub(crate) fn text(self) -> Option<Name> {
        Some(self.placed_text()?.0)
    }

    pub(crate) fn placed_text(self) -> Option<(Name, Site)> {
        let Self { place, expr: &Expr::Text(text, mark) } = self.followed() else { return None };
        Some((text, Site { file: place.function.file, mark }))
    }

    pub(crate) fn integer(self) -> Option<u32> {
        if let Expr::Integer(number) = self.followed().expr { Some(*number) } else { None }
    }

    /// `201` or `HTTPStatus.CREATED`.
    pub(crate) fn status(self) -> Option<u16> {
        self.integer().map_or_else(|| status_named(self.name()), as_status)
    }

    pub(crate) fn flag(self) -> Option<bool> {
        if let Expr::Boolean(flag) = self.followed().expr { Some(*flag) } else { None }
    }

    pub(crate) fn is_none(self) -> bool {
        *self.followed().expr == Expr::Null
    }

    pub(crate) fn is_ellipsis(self) -> bool {
        self.expr.last_name().is_some_and(|name| name == "...")
    }

    pub(crate) fn call(self) -> Option<Called<'a>> {
        let followed = self.followed();
        Some(followed.place.called(followed.expr.as_call()?))
    }

    /// The items of a list, with those that are added or spread into it. A part that is not known is one item.
    pub(crate) fn items(self) -> Vec<Self> {
        let (mut items, mut pending) = (Vec::new(), vec![(self, true)]);
        for _ in 0..MAX_ITEMS {
            let Some((next, is_opened)) = pending.pop() else { break };
            let list = next.followed();
            match list.expr {
                _ if !is_opened => items.push(next),
                Expr::List(held, _) | Expr::Tuple(held, _) => {
                    pending.extend(held.iter().rev().map(|it| (list.with(&it.value), it.key == Key::Spread)));
                }
                Expr::Join(parts, _) => {
                    pending.extend(parts.iter().rev().map(|part| (list.with(part), true)))
                }
                Expr::Call(call)
                    if let ("list" | "tuple" | "set" | "frozenset", [only]) =
                        (call.name(), &*call.arguments) =>
                {
                    pending.push((list.with(&only.value), true));
                }
                _ => items.push(next),
            }
        }
        items.extend(pending.first().map(|_| self.with(&Expr::Unknown)));
        items
    }

    /// The strings of a list, if all are known.
    pub(crate) fn texts(self) -> Option<Vec<Name>> {
        self.items().into_iter().map(Self::text).collect()
    }

    /// The entries of a dictionary, if all its keys are known. A later one overrides an earlier.
    pub(crate) fn entries(self) -> Option<Vec<Entry<'a>>> {
        let (mut entries, mut pending) = (Vec::new(), vec![(None, self)]);
        for _ in 0..MAX_ITEMS {
            let Some((key, next)) = pending.pop() else { return Some(entries) };
            if let Some((name, site)) = key {
                entries.push((name, site, next));
                continue;
            }
            let held = next.followed();
            let items: &[Item] = match held.expr {
                Expr::Object(items, _) => items,
                Expr::Call(call) if call.name().to_lowercase().ends_with("dict") => &call.arguments,
                Expr::Join(parts, _) => {
                    pending.extend(parts.iter().rev().map(|part| (None, held.with(part))));
                    continue;
                }
                _ => return None,
            };
            for item in items.iter().rev() {
                let key = match &item.key {
                    Key::Name(name, mark) => {
                        Some((*name, Site { file: held.place.function.file, mark: *mark }))
                    }
                    Key::Computed(key) => Some(held.with(key).placed_text()?),
                    _ => None,
                };
                pending.push((key, held.with(&item.value)));
            }
        }
        None
    }

    pub(crate) fn entry(self, key: &str) -> Option<Self> {
        Some(self.entries()?.into_iter().rfind(|(name, ..)| name == key)?.2)
    }

    /// The library's class that it is, or else that it extends.
    pub(crate) fn library_class(self, machine: &mut Machine<'_>) -> Option<Name> {
        let Some(class) = self.class() else { return self.library() };
        let ty = machine.type_of_class(class);
        machine.library_base(ty, |base| base.role != Role::Plain).map(|base| machine.ty(base).path)
    }
}

impl<'a> Called<'a> {
    pub(crate) fn site(self) -> Site {
        Site { file: self.place.function.file, mark: self.call.mark }
    }

    pub(crate) fn callee(self) -> Written<'a> {
        self.place.written(&self.call.callee)
    }

    /// `router` in `router.get(...)`.
    pub(crate) fn receiver(self) -> Option<Written<'a>> {
        if let Expr::Member(receiver, ..) = &self.call.callee {
            Some(self.place.written(receiver))
        } else {
            None
        }
    }

    pub(crate) fn name(self) -> &'static str {
        self.callee().name()
    }

    pub(crate) fn positional(self) -> impl Iterator<Item = Written<'a>> {
        let items = self.call.arguments.iter().filter(|item| item.key == Key::None);
        items.map(move |item| self.place.written(&item.value))
    }

    fn spreads(self) -> impl Iterator<Item = Written<'a>> {
        let items = self.call.arguments.iter().filter(|item| item.key == Key::SpreadKeywords);
        items.map(move |item| self.place.written(&item.value))
    }

    pub(crate) fn named(self, key: &str) -> Option<Written<'a>> {
        let direct = self.call.named(key).map(|value| self.place.written(value));
        direct.or_else(|| self.spreads().find_map(|options| options.entry(key)))
    }

    pub(crate) fn at_or(self, position: usize, key: &str) -> Option<Written<'a>> {
        self.positional().nth(position).or_else(|| self.named(key))
    }

    pub(crate) fn flag(self, key: &str) -> Option<bool> {
        self.named(key)?.flag()
    }

    pub(crate) fn is_set(self, key: &str) -> bool {
        self.flag(key) == Some(true)
    }

    /// Whether an option is, or could be, anything but `False`.
    pub(crate) fn may_be_set(self, key: &str) -> bool {
        self.named(key).map_or(self.hides_options(), |value| value.flag() != Some(false))
    }

    pub(crate) fn hides_options(self) -> bool {
        self.spreads().any(|options| options.entries().is_none())
    }

    /// Whether a call that describes a field or a parameter supplies a value for it.
    pub(crate) fn has_default(self) -> bool {
        self.at_or(0, "default").is_some_and(|default| !default.is_ellipsis())
            || ["default_factory", "factory"].iter().any(|key| self.named(key).is_some())
            || self.hides_options()
    }
}
