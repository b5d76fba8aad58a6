//! Resolves written types to the application's classes, and follows inheritance and generics.

use std::rc::Rc;

use api_model::{Name, Scalar};
use api_source::summary::Type;

use super::{
    machine::Machine,
    program::{ClassRef, FileId, FunctionRef, Symbol},
    value::TypeId,
};
use crate::tables::TYPES;

/// A class that holds a `Box<Box<T>>` of itself would expand forever.
const MAX_NESTING: u8 = 8;
const MAX_ANCESTORS: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Resolved {
    /// The simple name, with its outer class where that was written: `WebClient.Builder`.
    pub(crate) name: Name,
    /// `None` for a library's type or an unbound variable.
    pub(crate) class: Option<ClassRef>,
    pub(crate) arguments: Vec<TypeId>,
    nesting: u8,
}

/// Where a type is written, and what the type variables there stand for.
#[derive(Clone, Copy)]
pub(crate) struct Scope {
    pub(crate) file: FileId,
    pub(crate) class: Option<ClassRef>,
    pub(crate) applied: Option<TypeId>,
}

impl Machine<'_> {
    pub(crate) fn ty(&self, id: TypeId) -> &Resolved {
        &self.types[id as usize]
    }

    pub(crate) fn intern_type(
        &mut self,
        name: Name,
        class: Option<ClassRef>,
        mut arguments: Vec<TypeId>,
    ) -> TypeId {
        arguments.retain(|&argument| self.ty(argument).nesting < MAX_NESTING);
        let nesting = arguments.iter().map(|&argument| self.ty(argument).nesting + 1).max().unwrap_or(0);
        self.types.insert_full(Resolved { name, class, arguments, nesting }).0 as TypeId
    }

    pub(crate) fn type_of_class(&mut self, class: ClassRef) -> TypeId {
        self.intern_type(self.program.class(class).name, Some(class), Vec::new())
    }

    pub(crate) fn list_type(&mut self, element: TypeId) -> TypeId {
        self.intern_type(Type::ARRAY.into(), None, vec![element])
    }

    pub(crate) fn scope_of(&self, function: FunctionRef) -> Scope {
        Scope { file: function.file, class: self.program.class_of(function), applied: None }
    }

    /// The scope inside a class, with its variables bound as `applied` binds them.
    pub(crate) fn scope_inside(&self, class: ClassRef, applied: Option<TypeId>) -> Scope {
        Scope { file: class.file, class: Some(class), applied }
    }

    pub(crate) fn resolve(&mut self, written: &Type, scope: Scope) -> TypeId {
        let applied = scope.applied.map(|applied| self.ty(applied));
        let variable = |applied: &Resolved| {
            let position =
                self.program.class(applied.class?).variables.iter().position(|&v| v == written.name)?;
            applied.arguments.get(position).copied()
        };
        if let Some(bound) = applied.and_then(variable) {
            return bound;
        }
        let arguments = written.arguments.iter().map(|argument| self.resolve(argument, scope)).collect();
        let key = (scope.file, scope.class, written.name);
        let (name, class) = match self.type_names.get(&key) {
            Some(&known) => known,
            None => {
                let class = self.class_named(written.name, scope);
                let name = class.map_or_else(|| short_name(written), |class| self.program.class(class).name);
                *self.type_names.entry(key).or_insert((name, class))
            }
        };
        self.intern_type(name, class, arguments)
    }

    fn class_named(&self, dotted: Name, scope: Scope) -> Option<ClassRef> {
        let mut parts = dotted.split('.').map(Name::from);
        let first = parts.next().filter(|first| !first.is_empty())?;
        let mut enclosing = std::iter::successors(scope.class, |&class| self.program.outer_of(class));
        let nested = enclosing.find_map(|outer| self.program.nested_class(outer, first)).map(Symbol::Class);
        let start =
            nested.or_else(|| self.program.symbol(scope.file, first)).unwrap_or(Symbol::Library(first));
        match parts.fold(start, |symbol, part| self.program.member_symbol(symbol, part)) {
            Symbol::Class(class) => Some(class),
            // `export default class`.
            Symbol::Variable(file, name)
                if name == "default" && !self.program.code(file).classes.is_empty() =>
            {
                Some(ClassRef { file, index: 0 })
            }
            _ => None,
        }
    }

    /// The type and everything that it inherits from, nearest first. Library bases are included.
    pub(crate) fn lineage(&mut self, ty: TypeId) -> Rc<[TypeId]> {
        if let Some(known) = self.lineages.get(&ty) {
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
            for base in &self.program.class(class).bases {
                let base = self.resolve(base, scope);
                if !lineage.contains(&base) {
                    lineage.push(base);
                }
            }
        }
        self.lineages.entry(ty).or_insert(lineage.into()).clone()
    }

    /// The classes of [`Self::lineage`], each with the type as which it is inherited.
    pub(crate) fn ancestors(&mut self, ty: TypeId) -> Vec<(ClassRef, TypeId)> {
        self.lineage(ty).iter().filter_map(|&ancestor| Some((self.ty(ancestor).class?, ancestor))).collect()
    }

    pub(crate) fn class_ancestors(&mut self, class: ClassRef) -> Vec<(ClassRef, TypeId)> {
        let ty = self.type_of_class(class);
        self.ancestors(ty)
    }

    /// The nearest library base whose name passes the test.
    pub(crate) fn library_base(&mut self, ty: TypeId, test: impl Fn(&Name) -> bool) -> Option<TypeId> {
        self.lineage(ty)
            .iter()
            .copied()
            .find(|&base| self.ty(base).class.is_none() && test(&self.ty(base).name))
    }

    /// What a wrapper, a list, a map or an optional holds.
    pub(crate) fn content_type(&self, ty: TypeId) -> Option<TypeId> {
        let Resolved { name, class: None, arguments, .. } = self.ty(ty) else { return None };
        if TYPES.unions.contains(name) {
            let mut members =
                arguments.iter().copied().filter(|&member| !TYPES.empty.contains(&self.ty(member).name));
            return members.clone().find(|&member| self.ty(member).class.is_some()).or(members.next());
        }
        let holds_last =
            [&TYPES.wrappers, &TYPES.responses, &TYPES.maps].iter().any(|table| table.contains(name));
        match () {
            () if *name == "Annotated" || TYPES.lists.contains(name) => arguments.first().copied(),
            () if holds_last => arguments.last().copied(),
            () => None,
        }
    }

    /// The type inside all containers.
    pub(crate) fn innermost(&self, ty: TypeId) -> TypeId {
        std::iter::successors(Some(ty), |&outer| self.content_type(outer)).last().unwrap_or(ty)
    }

    /// The type inside wrappers, but not inside lists and maps.
    pub(crate) fn unwrapped(&self, ty: TypeId) -> TypeId {
        let is_collection =
            |ty| TYPES.lists.contains(&self.ty(ty).name) || TYPES.maps.contains(&self.ty(ty).name);
        let inner = |&outer: &TypeId| self.content_type(outer).filter(|_| !is_collection(outer));
        std::iter::successors(Some(ty), inner).last().unwrap_or(ty)
    }

    pub(crate) fn scalar_of(&self, ty: TypeId) -> Option<Scalar> {
        TYPES.scalars.get(&self.ty(ty).name).copied().filter(|_| self.ty(ty).class.is_none())
    }

    /// The application's classes that extend or implement `base`.
    pub(crate) fn descendants(&mut self, base: ClassRef) -> Vec<ClassRef> {
        if self.descendants.is_none() {
            let mut all = rustc_hash::FxHashMap::<ClassRef, Vec<ClassRef>>::default();
            let program = self.program;
            for class in program
                .all_classes()
                .filter(|&c| !program.class(c).bases.is_empty() && !program.class(c).name.is_empty())
            {
                for (ancestor, _) in self.class_ancestors(class).into_iter().skip(1) {
                    all.entry(ancestor).or_default().push(class);
                }
            }
            self.descendants = Some(all);
        }
        self.descendants.as_ref().and_then(|all| all.get(&base)).cloned().unwrap_or_default()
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
