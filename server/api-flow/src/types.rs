//! Resolves written types to the application's classes, and follows inheritance and generics.

use std::rc::Rc;

use api_model::{Name, Scalar};
use api_source::{
    languages::Dialect,
    program::{ClassRef, FileId, FunctionRef, Site, Symbol},
    summary::{Class, Type},
};
use rustc_hash::FxHashMap;

use crate::{
    machine::{Machine, Set},
    model::{Model, WrittenAs},
    registry::{Package, Role},
    value::TypeId,
};

/// A class that holds a `Box<Box<T>>` of itself would expand forever.
const MAX_NESTING: u8 = 8;
const MAX_ANCESTORS: usize = 24;
const MAX_DEPTH: u32 = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Resolved {
    /// The simple name, with its outer class where that was written: `WebClient.Builder`.
    pub name: Name,
    /// `None` for a library's type or an unbound variable.
    pub class: Option<ClassRef>,
    pub arguments: Vec<TypeId>,
    /// A library's type by its qualified name, with what it is on the wire.
    pub path: Name,
    pub role: Role,
    pub dialect: Dialect,
    /// What the place where a class is used says of it, for a framework's model: a key to leave out, or a view.
    pub remarks: Vec<(&'static str, Name)>,
    nesting: u8,
}

#[derive(Default)]
pub(crate) struct Types {
    all: Set<Resolved>,
    /// What each written name is in each scope, without arguments.
    names: FxHashMap<(FileId, Option<ClassRef>, Name), TypeId>,
    of_classes: FxHashMap<ClassRef, TypeId>,
    lineages: FxHashMap<TypeId, Rc<[TypeId]>>,
    /// What was found under a name, with the number of arguments where that tells.
    pub(crate) methods: FxHashMap<(TypeId, Name, Option<u8>), Methods>,
    pub(crate) fields: FxHashMap<(TypeId, Name), Option<FieldAt>>,
    depth: u32,
}

/// The class that declares a field, the type that it has there, and the field's position.
type FieldAt = (ClassRef, TypeId, u32);
pub type Methods = smallvec::SmallVec<[FunctionRef; 2]>;

/// Where a type is written, and what the type variables there stand for.
#[derive(Clone, Copy)]
pub struct Scope {
    pub file: FileId,
    pub class: Option<ClassRef>,
    pub applied: Option<TypeId>,
}

impl Machine<'_> {
    pub fn ty(&self, id: TypeId) -> &Resolved {
        &self.types.all[id as usize]
    }

    fn intern(&mut self, mut resolved: Resolved) -> TypeId {
        resolved.arguments.retain(|&argument| self.ty(argument).nesting < MAX_NESTING);
        resolved.nesting =
            resolved.arguments.iter().map(|&argument| self.ty(argument).nesting + 1).max().unwrap_or(0);
        self.types.all.insert_full(resolved).0 as TypeId
    }

    /// The same container around other types.
    pub fn with_arguments(&mut self, ty: TypeId, arguments: Vec<TypeId>) -> TypeId {
        self.intern(Resolved { arguments, ..self.ty(ty).clone() })
    }

    /// The type, told from itself by `tag`, with the model that `make` gives: one without some of its keys, say.
    pub fn variant(&mut self, ty: TypeId, tag: &str, make: impl FnOnce(&mut Self) -> Model) -> TypeId {
        let mut resolved = self.ty(ty).clone();
        resolved.remarks.push(("variant", tag.into()));
        let variant = self.intern(resolved);
        self.model_by(variant, |machine| {
            machine.deeper(make).unwrap_or(Model::written_as(WrittenAs::Unknown))
        });
        variant
    }

    /// A type that a framework makes of something else than a class, which stands at `site`.
    pub fn made_type(
        &mut self,
        name: &str,
        site: Site,
        tag: &str,
        make: impl FnOnce(&mut Self) -> Model,
    ) -> TypeId {
        let bare = self.built_in_type(name, Role::Envelope, Vec::new());
        self.variant(bare, &format!("{}:{}:{tag}", site.file, site.mark), |machine| Model {
            site: Some(site),
            ..make(machine)
        })
    }

    /// `None` past a depth, since each declaration of a long chain can lead to the next.
    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        (self.types.depth < MAX_DEPTH).then(|| {
            self.types.depth += 1;
            let result = work(self);
            self.types.depth -= 1;
            result
        })
    }

    /// A type that has no name in any library.
    pub fn built_in_type(&mut self, name: &str, role: Role, arguments: Vec<TypeId>) -> TypeId {
        self.intern(Resolved { name: name.into(), role, arguments, ..Resolved::default() })
    }

    pub fn unknown_type(&mut self) -> TypeId {
        self.built_in_type("", Role::Any, Vec::new())
    }

    pub fn type_of_class(&mut self, class: ClassRef) -> TypeId {
        *self.types.of_classes.entry(class).or_insert_with(|| {
            let (name, dialect) = (self.program.class(class).name, self.program.code(class.file).dialect);
            let resolved = Resolved { name, class: Some(class), dialect, ..Resolved::default() };
            self.types.all.insert_full(resolved).0 as TypeId
        })
    }

    pub fn list_type(&mut self, element: TypeId) -> TypeId {
        self.built_in_type(Type::ARRAY, Role::List, vec![element])
    }

    /// A type that is said to hold null at times, in any language.
    pub fn nullable_type(&mut self, ty: TypeId) -> TypeId {
        self.built_in_type("", Role::Optional, vec![ty])
    }

    /// The same containers around something else.
    pub fn with_innermost(&mut self, ty: TypeId, inner: TypeId) -> TypeId {
        let Some(content) = self.content_type(ty) else { return inner };
        let (mut outer, replaced) = (self.ty(ty).clone(), self.with_innermost(content, inner));
        outer
            .arguments
            .iter_mut()
            .rfind(|held| **held == content)
            .into_iter()
            .for_each(|held| *held = replaced);
        self.intern(outer)
    }

    /// The type with [`Resolved::remarks`] on the class inside its containers.
    pub fn with_remarks(&mut self, ty: TypeId, remarks: Vec<(&'static str, Name)>) -> TypeId {
        let inner = self.ty(self.innermost(ty));
        if inner.class.is_none() && inner.role != Role::Envelope {
            return ty;
        }
        let remarked = self.intern(Resolved { remarks, ..inner.clone() });
        self.with_innermost(ty, remarked)
    }

    pub fn scope_of(&self, function: FunctionRef) -> Scope {
        Scope { file: function.file, class: self.program.class_of(function), applied: None }
    }

    /// The scope inside a class, with its variables bound as `applied` binds them.
    pub fn scope_inside(&self, class: ClassRef, applied: Option<TypeId>) -> Scope {
        Scope { file: class.file, class: Some(class), applied }
    }

    pub fn resolve(&mut self, written: &Type, scope: Scope) -> TypeId {
        let applied = scope.applied.map(|applied| self.ty(applied));
        let variable = |applied: &Resolved| {
            let position =
                self.program.class(applied.class?).variables.iter().position(|&v| v == written.name)?;
            applied.arguments.get(position).copied()
        };
        if let Some(bound) = applied.and_then(variable) {
            return bound;
        }
        if written.name == Type::RECORD {
            let entry = |entry: &Type| {
                let value = entry.arguments.iter().map(|value| self.resolve(value, scope)).collect();
                self.built_in_type(&entry.name, Role::Wrapper, value)
            };
            let entries = written.arguments.iter().map(entry).collect();
            return self.built_in_type(Type::RECORD, Role::Record, entries);
        }
        let arguments =
            Vec::from_iter(written.arguments.iter().map(|argument| self.resolve(argument, scope)));
        let key = (scope.file, scope.class, written.name);
        let bare = self.types.names.get(&key).copied().unwrap_or_else(|| self.type_named(written, scope));
        self.types.names.insert(key, bare);
        if arguments.is_empty() { bare } else { self.intern(Resolved { arguments, ..self.ty(bare).clone() }) }
    }

    fn type_named(&mut self, written: &Type, scope: Scope) -> TypeId {
        let dialect = self.program.code(scope.file).dialect;
        for (sign, scalar) in [(Type::TEXT, Scalar::Text), (Type::INTEGER, Scalar::Integer)] {
            if let Some(value) = written.name.strip_prefix(sign) {
                return self.built_in_type(value, Role::Scalar(scalar), Vec::new());
            }
        }
        let path = match self.symbol_named(written.name, scope) {
            Symbol::Class(class) => {
                return self.aliased_class(class).unwrap_or_else(|| self.type_of_class(class));
            }
            Symbol::Variable(file, name) if let Some(class) = self.class_in_variable(file, name) => {
                return self.type_of_class(class);
            }
            Symbol::Variable(file, name) if let Some(ty) = self.aliased_type(file, name) => return ty,
            Symbol::Library(path) => path,
            _ => written.name,
        };
        let role = match written.name.as_str() {
            "" => Role::Any,
            Type::ARRAY => Role::List,
            Type::UNION => Role::Union,
            Type::NULLABLE => return self.built_in_type("", Role::Optional, Vec::new()),
            _ => self.registry.roles.get(dialect, path).unwrap_or_default(),
        };
        // Declaration files can make a type known everywhere.
        let is_ambient = role == Role::Other
            && path == written.name
            && dialect.rules().has_structural_types
            && path.len() > 2;
        if let Some(class) = self.program.only_class(path, scope.file).filter(|_| is_ambient) {
            return self.type_of_class(class);
        }
        self.intern(Resolved { name: short_name(written), path, role, dialect, ..Resolved::default() })
    }

    /// What another name for a type stands for. A distinct name for a scalar stays, since it may list its values.
    fn aliased_class(&mut self, class: ClassRef) -> Option<TypeId> {
        let declared = self.program.class(class);
        let base = declared.bases.first().filter(|_| declared.modifiers.has("alias"))?;
        let ty = self.deeper(|machine| {
            machine.resolve(base, Scope { file: class.file, class: None, applied: None })
        })?;
        (!declared.modifiers.has("distinct") || self.scalar_of(ty).is_none()).then_some(ty)
    }

    /// What a variable stands for where types are values: `Key = Annotated[int, Field(gt=0)]`.
    fn aliased_type(&mut self, file: FileId, name: Name) -> Option<TypeId> {
        if self.program.rules(file).has_structural_types {
            return None;
        }
        let written = Type::spelt_by(self.program.code(file).functions[0].assigned(name)?)?;
        // An alias that holds itself ends at this.
        let unknown = self.unknown_type();
        if let Some(&known) = self.types.names.get(&(file, None, name)) {
            return Some(known);
        }
        self.types.names.insert((file, None, name), unknown);
        let ty =
            self.deeper(|machine| machine.resolve(&written, Scope { file, class: None, applied: None }))?;
        self.types.names.insert((file, None, name), ty);
        Some(ty)
    }

    /// The class that a module exports by default.
    fn class_in_variable(&self, file: FileId, name: Name) -> Option<ClassRef> {
        let mut classes = (0..).zip(&self.program.code(file).classes).filter(|_| name == "default");
        let is_named_as_file =
            |class: &Class| class.name.eq_ignore_ascii_case(self.program.path(file).stem());
        let found = classes
            .clone()
            .find(|(_, class)| is_named_as_file(class))
            .or_else(|| classes.find(|(_, class)| !class.is_type()));
        found.map(|(index, _)| ClassRef { file, index })
    }

    fn symbol_named(&self, dotted: Name, scope: Scope) -> Symbol {
        let mut parts = dotted.split('.').map(Name::from);
        let Some(first) = parts.next().filter(|first| !first.is_empty()) else {
            return Symbol::Library(dotted);
        };
        let mut enclosing = std::iter::successors(scope.class, |&class| self.program.outer_of(class));
        let nested = enclosing.find_map(|outer| self.program.nested_class(outer, first)).map(Symbol::Class);
        let start =
            nested.or_else(|| self.program.symbol(scope.file, first)).unwrap_or(Symbol::Library(first));
        parts.fold(start, |symbol, part| self.program.member_symbol(symbol, part))
    }

    /// The type and everything that it inherits from, nearest first. Library bases are included.
    pub fn lineage(&mut self, ty: TypeId) -> Rc<[TypeId]> {
        if let Some(known) = self.types.lineages.get(&ty) {
            return known.clone();
        }
        let (mut lineage, mut next) = (vec![ty], 0);
        while let Some(&current) = lineage.get(next).filter(|_| next < MAX_ANCESTORS) {
            next += 1;
            let Some(class) = self.ty(current).class else { continue };
            let scope = Scope {
                file: class.file,
                class: self.program.outer_of(class).or(Some(class)),
                applied: Some(current),
            };
            let program = self.program;
            let mut bases = Vec::from_iter(program.other_parts(class).map(|part| self.type_of_class(part)));
            bases.extend(program.class(class).bases.iter().map(|base| self.resolve(base, scope)));
            for base in bases {
                if !lineage.contains(&base) {
                    lineage.push(base);
                }
            }
        }
        self.types.lineages.entry(ty).or_insert(lineage.into()).clone()
    }

    /// The classes of [`Self::lineage`], each with the type as which it is inherited.
    pub fn ancestors(&mut self, ty: TypeId) -> Vec<(ClassRef, TypeId)> {
        self.lineage(ty).iter().filter_map(|&ancestor| Some((self.ty(ancestor).class?, ancestor))).collect()
    }

    pub fn class_ancestors(&mut self, class: ClassRef) -> Vec<(ClassRef, TypeId)> {
        let ty = self.type_of_class(class);
        self.ancestors(ty)
    }

    /// The nearest library base that passes the test.
    pub fn library_base(&mut self, ty: TypeId, test: impl Fn(&Resolved) -> bool) -> Option<TypeId> {
        self.lineage(ty).iter().copied().find(|&base| self.ty(base).class.is_none() && test(self.ty(base)))
    }

    /// Whether a type inherits from one of a package's. A name that starts with `*` is an ending.
    pub fn extends(&mut self, ty: TypeId, package: Package, names: &[&str]) -> bool {
        self.library_base(ty, |base| names.iter().any(|name| package.names(&base.path, name))).is_some()
    }

    /// Whether a class has room for values whose type it does not declare.
    pub(crate) fn holds_anything(&self, class: ClassRef) -> bool {
        let (declared, dialect) = (self.program.class(class), self.program.code(class.file).dialect);
        let role = |ty: &Type| {
            let ty = ty.arguments.first().filter(|_| ty.name == Type::NULLABLE).unwrap_or(ty);
            if ty.name.is_empty() { Some(Role::Any) } else { self.registry.roles.get(dialect, ty.name) }
        };
        let hides = |ty: &Type| match role(ty) {
            Some(Role::List | Role::Map) => {
                ty.arguments.last().is_none_or(|content| role(content) == Some(Role::Any))
            }
            role => role == Some(Role::Any),
        };
        let mut fields = declared
            .fields
            .iter()
            .filter(|field| !field.modifiers.has("static"))
            .filter_map(|field| field.ty.as_ref());
        !declared.variables.is_empty()
            || declared.bases.iter().any(|base| role(base) == Some(Role::Map))
            || fields.any(hides)
    }

    /// Whether a type hides what it holds: `Object`, `?`, a map, or a generic class without its arguments.
    pub(crate) fn is_erased(&self, ty: TypeId) -> bool {
        let resolved = self.ty(self.innermost(ty));
        if self.ty(self.unwrapped(ty)).role == Role::Map {
            return true;
        }
        let Some(class) = resolved.class else {
            return !matches!(resolved.role, Role::Scalar(_) | Role::Empty | Role::Envelope);
        };
        let declared = self.program.class(class);
        declared.modifiers.has("interface")
            || declared.modifiers.has("abstract")
            || resolved.arguments.len() < declared.variables.len()
            || resolved.arguments.iter().any(|&argument| self.is_erased(argument))
            || (declared.variables.is_empty() && self.holds_anything(class))
    }

    /// What a wrapper, a list, a map or an optional holds.
    pub fn content_type(&self, ty: TypeId) -> Option<TypeId> {
        let Resolved { role, arguments, .. } = self.ty(ty);
        match role {
            Role::Union => {
                let mut members =
                    arguments.iter().copied().filter(|&member| self.ty(member).role != Role::Empty);
                members
                    .clone()
                    .find(|&member| self.ty(self.innermost(member)).class.is_some())
                    .or(members.next())
            }
            Role::List | Role::Annotated => arguments.first().copied(),
            Role::Wrapper | Role::Optional | Role::Response | Role::Map => arguments.last().copied(),
            _ => None,
        }
    }

    /// The type inside all containers.
    pub fn innermost(&self, ty: TypeId) -> TypeId {
        std::iter::successors(Some(ty), |&outer| self.content_type(outer)).last().unwrap_or(ty)
    }

    /// The type inside wrappers, but not inside lists and maps.
    pub fn unwrapped(&self, ty: TypeId) -> TypeId {
        let is_collection = |ty| matches!(self.ty(ty).role, Role::List | Role::Map);
        let inner = |&outer: &TypeId| self.content_type(outer).filter(|_| !is_collection(outer));
        std::iter::successors(Some(ty), inner).last().unwrap_or(ty)
    }

    pub fn scalar_of(&self, ty: TypeId) -> Option<Scalar> {
        if let Role::Scalar(scalar) = self.ty(ty).role { Some(scalar) } else { None }
    }

    /// The application's classes that extend or implement `base`.
    pub fn descendants(&mut self, base: ClassRef) -> Vec<ClassRef> {
        struct Descendants(FxHashMap<ClassRef, Vec<ClassRef>>);
        let known = self.cached(|machine| {
            let (mut all, program) = (Descendants(FxHashMap::default()), machine.program);
            for class in program
                .all_classes()
                .filter(|&it| !program.class(it).bases.is_empty() && !program.class(it).name.is_empty())
            {
                for (ancestor, _) in machine.class_ancestors(class).into_iter().skip(1) {
                    all.0.entry(ancestor).or_default().push(class);
                }
            }
            all
        });
        known.0.get(&base).cloned().unwrap_or_default()
    }
}

fn short_name(written: &Type) -> Name {
    let mut parts = written.name.rsplit('.');
    match (parts.next(), parts.next()) {
        (Some(inner), Some(outer)) if outer.starts_with(char::is_uppercase) => {
            format!("{outer}.{inner}").into()
        }
        _ => written.simple_name().into(),
    }
}
