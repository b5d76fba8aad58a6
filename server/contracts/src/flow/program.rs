//! The files of one application, and what each name in them refers to.

use std::cell::RefCell;

use api_model::{Mark, Name, NameMap};
use api_source::{
    environment::Environment,
    summary::{Class, ClassIndex, Code, Dialect, Function, FunctionIndex, FunctionKind, Import},
};
use precedent_base::RelPath;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::tables::ANNOTATIONS;

/// Bounds the following of re-exports, which can form cycles.
const MAX_HOPS: u32 = 6;
/// Up to this many, searching a function's locals is quicker than hashing.
const FEW_LOCALS: usize = 32;

pub(crate) type FileId = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Site {
    pub(crate) file: FileId,
    pub(crate) mark: Mark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ClassRef {
    pub(crate) file: FileId,
    pub(crate) index: ClassIndex,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FunctionRef {
    pub(crate) file: FileId,
    pub(crate) index: FunctionIndex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Symbol {
    Class(ClassRef),
    /// A static member that is imported by name.
    Member(ClassRef, Name),
    Module(Name),
    Variable(FileId, Name),
    Library(Name),
}

pub(crate) struct File<'a> {
    pub(crate) path: &'a RelPath,
    pub(crate) code: &'a Code,
    /// False for a shared module's file, whose code counts only where the application reaches it.
    pub(crate) is_own: bool,
}

pub(crate) struct Program<'a> {
    pub(crate) files: Vec<File<'a>>,
    pub(crate) environment: &'a Environment,
    /// Methods that make a bean.
    pub(crate) factories: Vec<FunctionRef>,
    modules: FxHashMap<&'a str, FileId>,
    folders: FxHashSet<&'a str>,
    classes: NameMap<Vec<ClassRef>>,
    methods: NameMap<Vec<FunctionRef>>,
    /// Top-level names of scripts that are not modules, which every other script can see.
    globals: NameMap<Vec<FileId>>,
    /// Following an import tries many paths, and the same names are asked for again and again.
    symbols: RefCell<FxHashMap<(FileId, Name), Option<Symbol>>>,
    members: RefCell<FxHashMap<(Symbol, Name), Symbol>>,
    local_positions: RefCell<FxHashMap<FunctionRef, NameMap<usize>>>,
}

impl<'a> Program<'a> {
    pub(crate) fn new(files: Vec<File<'a>>, environment: &'a Environment) -> Self {
        let (modules, folders, classes, methods, globals, symbols, members) = Default::default();
        let mut program = Self {
            files: Vec::new(),
            environment,
            factories: Vec::new(),
            modules,
            folders,
            classes,
            methods,
            globals,
            symbols,
            members,
            local_positions: RefCell::default(),
        };
        for (file, &File { path, code, .. }) in (0..).zip(&files) {
            let module = &path.as_str()[..path.as_str().len() - path.extension().len() - 1];
            if code.template.is_none() || path.extension() == "vue" {
                program.modules.entry(module).or_insert(file);
            }
            program.folders.extend(path.folders());
            for (index, class) in (0..).zip(&code.classes) {
                program.classes.entry(class.name).or_default().push(ClassRef { file, index });
            }
            for (index, function) in
                (0..).zip(&code.functions).filter(|(_, f)| f.kind == FunctionKind::Method)
            {
                program.methods.entry(function.name).or_default().push(FunctionRef { file, index });
                if function.modifiers.any_annotation(&ANNOTATIONS.factories).is_some() {
                    program.factories.push(FunctionRef { file, index });
                }
            }
            if path.extension() == "js" && code.imports.is_empty() {
                code.functions[0]
                    .locals
                    .iter()
                    .for_each(|&name| program.globals.entry(name).or_default().push(file));
            }
        }
        Self { files, ..program }
    }

    pub(crate) fn code(&self, file: FileId) -> &'a Code {
        self.files[file as usize].code
    }

    pub(crate) fn path(&self, file: FileId) -> &'a RelPath {
        self.files[file as usize].path
    }

    pub(crate) fn class(&self, class: ClassRef) -> &'a Class {
        &self.code(class.file).classes[class.index as usize]
    }

    pub(crate) fn function(&self, function: FunctionRef) -> &'a Function {
        &self.code(function.file).functions[function.index as usize]
    }

    /// Where a name stands among a function's locals.
    pub(crate) fn local(&self, function: FunctionRef, name: Name) -> Option<usize> {
        let locals = &self.function(function).locals;
        if locals.len() <= FEW_LOCALS {
            return locals.iter().position(|&local| local == name);
        }
        let index = || locals.iter().copied().zip(0..).collect();
        self.local_positions.borrow_mut().entry(function).or_insert_with(index).get(&name).copied()
    }

    pub(crate) fn has_variable(&self, file: FileId, name: Name) -> bool {
        self.local(FunctionRef { file, index: 0 }, name).is_some()
    }

    pub(crate) fn class_of(&self, function: FunctionRef) -> Option<ClassRef> {
        self.function(function).class.map(|index| ClassRef { file: function.file, index })
    }

    pub(crate) fn outer_of(&self, class: ClassRef) -> Option<ClassRef> {
        self.class(class).outer.map(|index| ClassRef { index, ..class })
    }

    pub(crate) fn all_classes(&self) -> impl Iterator<Item = ClassRef> + '_ {
        let of_file = |(file, held): (FileId, &File<'_>)| {
            (0..held.code.classes.len() as u32).map(move |index| ClassRef { file, index })
        };
        (0..).zip(&self.files).flat_map(of_file)
    }

    pub(crate) fn methods_of(
        &self,
        class: ClassRef,
    ) -> impl Iterator<Item = (FunctionRef, &'a Function)> + '_ {
        let methods =
            self.class(class).methods.iter().map(move |&index| FunctionRef { file: class.file, index });
        methods.map(|method| (method, self.function(method)))
    }

    /// The method with this name, if the caller's language has exactly one besides the caller itself.
    pub(crate) fn only_method(&self, name: Name, caller: FunctionRef) -> Option<FunctionRef> {
        let dialect = self.code(caller.file).dialect;
        let is_candidate =
            |method: &&FunctionRef| **method != caller && self.code(method.file).dialect == dialect;
        let mut found = self.methods.get(&name)?.iter().filter(is_candidate);
        found.next().copied().filter(|_| found.next().is_none())
    }

    pub(crate) fn scripts_declaring(&self, name: Name) -> &[FileId] {
        self.globals.get(&name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn nested_class(&self, outer: ClassRef, name: Name) -> Option<ClassRef> {
        self.classes.get(&name)?.iter().copied().find(|&class| self.outer_of(class) == Some(outer))
    }

    /// A name that no function or class around it declares.
    pub(crate) fn symbol(&self, file: FileId, name: Name) -> Option<Symbol> {
        let known = self.symbols.borrow().get(&(file, name)).copied();
        known.unwrap_or_else(|| {
            let found = self.symbol_within(file, name, MAX_HOPS);
            self.symbols.borrow_mut().insert((file, name), found);
            found
        })
    }

    fn symbol_within(&self, file: FileId, name: Name, hops: u32) -> Option<Symbol> {
        let (code, hops) = (self.code(file), hops.checked_sub(1)?);
        let named = self.classes.get(&name).map_or(&[][..], Vec::as_slice).iter().copied();
        let mut top_level = named.filter(|&class| self.class(class).outer.is_none());
        if let Some(class) = top_level.clone().find(|class| class.file == file) {
            return Some(Symbol::Class(class));
        }
        if self.has_variable(file, name) {
            return Some(Symbol::Variable(file, name));
        }
        if let Some(import) = code.imports.iter().find(|import| import.local == Some(name)) {
            return Some(self.imported(file, import, import.member, hops));
        }
        let is_sibling =
            |class: &ClassRef| code.dialect == Dialect::Java && self.code(class.file).package == code.package;
        top_level.find(is_sibling).map(Symbol::Class).or_else(|| {
            let wildcards = code.imports.iter().filter(|import| import.local.is_none());
            wildcards.map(|import| self.imported(file, import, Some(name), hops)).find(|symbol| match *symbol
            {
                Symbol::Library(_) => false,
                Symbol::Member(class, name) => self.declares(class, name),
                _ => true,
            })
        })
    }

    fn declares(&self, class: ClassRef, name: Name) -> bool {
        self.class(class).fields.iter().any(|field| field.name == name)
            || self.methods_of(class).any(|(_, m)| m.name == name)
    }

    fn imported(&self, file: FileId, import: &Import, member: Option<Name>, hops: u32) -> Symbol {
        let module = match self.code(file).dialect {
            Dialect::Java => self.qualified(import.module),
            _ => self.module(file, &import.module).map_or(Symbol::Library(import.module), Symbol::Module),
        };
        match (module, member) {
            (Symbol::Library(_), Some(member)) if member == "default" => module,
            (_, Some(member)) => self.member_within(module, member, hops),
            (_, None) => module,
        }
    }

    /// A Java name such as `com.campus.Course.Level`.
    fn qualified(&self, dotted: Name) -> Symbol {
        let Some((outer, name)) =
            dotted.rsplit_once('.').filter(|(_, name)| name.starts_with(char::is_uppercase))
        else {
            return Symbol::Library(dotted);
        };
        self.member_symbol(self.qualified(outer.into()), name.into())
    }

    pub(crate) fn member_symbol(&self, owner: Symbol, name: Name) -> Symbol {
        let known = self.members.borrow().get(&(owner, name)).copied();
        known.unwrap_or_else(|| {
            let found = self.member_within(owner, name, MAX_HOPS);
            self.members.borrow_mut().insert((owner, name), found);
            found
        })
    }

    fn member_within(&self, owner: Symbol, name: Name, hops: u32) -> Symbol {
        let outside = |path: Name| Symbol::Library(format!("{path}.{name}").into());
        match owner {
            Symbol::Class(class) => {
                self.nested_class(class, name).map_or(Symbol::Member(class, name), Symbol::Class)
            }
            Symbol::Module(path) => {
                let declared = self.module_file(path).and_then(|file| self.symbol_within(file, name, hops));
                let submodule = || self.existing(&format!("{path}/{name}")).map(Symbol::Module);
                // `from . import x` inside a package finds itself before it finds the submodule.
                let inside =
                    declared.filter(|symbol| !matches!(symbol, Symbol::Library(_))).or_else(submodule);
                inside.or(declared).unwrap_or_else(|| outside(path))
            }
            Symbol::Library(package) => {
                let in_package = |class: &&ClassRef| {
                    self.code(class.file).package == package && self.class(**class).outer.is_none()
                };
                let class = self.classes.get(&name).and_then(|named| named.iter().find(in_package));
                class.map_or_else(|| outside(package), |&class| Symbol::Class(class))
            }
            Symbol::Variable(_, owner) | Symbol::Member(_, owner) => outside(owner),
        }
    }

    pub(crate) fn module_file(&self, path: Name) -> Option<FileId> {
        let inside = |name: &str| self.modules.get(RelPath::new(&path).join(name).as_str());
        self.modules.get(path.as_str()).or_else(|| inside("__init__")).or_else(|| inside("index")).copied()
    }

    fn existing(&self, path: &str) -> Option<Name> {
        let path = path.trim_start_matches('/');
        (self.modules.contains_key(path) || self.folders.contains(path)).then(|| path.into())
    }

    /// The module that `file` means by `written`, unless that is a library.
    pub(crate) fn module(&self, file: FileId, written: &str) -> Option<Name> {
        let here = self.path(file);
        if self.code(file).dialect == Dialect::Python {
            let dotted = written.trim_start_matches('.');
            let path = dotted.replace('.', "/");
            if dotted.len() < written.len() {
                return self
                    .existing(here.join(&"../".repeat(written.len() - dotted.len())).join(&path).as_str());
            }
            // A package's own folder is not on the import path, so `requests.py` in one hides nothing.
            let is_package = |folder: &&str| self.modules.contains_key(format!("{folder}/__init__").as_str());
            let is_itself = |found: &Name| self.modules.get(found.as_str()) == Some(&file);
            let mut roots: Vec<&str> = here.folders().collect();
            roots.sort_by_key(is_package);
            roots.retain(|folder| !is_package(folder) || !crate::flow::http::is_client_module(written));
            let near = roots
                .iter()
                .filter_map(|root| self.existing(&format!("{root}/{path}")))
                .find(|m| !is_itself(m));
            return near.or_else(|| self.shared_module(&path));
        }
        let path = [".js", ".jsx", ".ts", ".tsx", ".vue"]
            .iter()
            .find_map(|end| written.strip_suffix(end))
            .unwrap_or(written);
        if path.starts_with('.') {
            return self.existing(here.parent().join(path).as_str());
        }
        // Aliases such as `@/api` and `@app/api` point at some folder above the file.
        let path = path.trim_start_matches(['@', '~', '#']).trim_start_matches('/');
        let candidates = here
            .folders()
            .flat_map(|root| ["", "src/", "src/app/"].map(|inner| format!("{root}/{inner}{path}")));
        let is_alias = written.contains('/') || written.starts_with(['@', '~', '#']);
        candidates
            .filter(|_| is_alias)
            .filter_map(|candidate| self.existing(&candidate))
            .find(|&m| self.module_file(m).is_some())
    }

    fn shared_module(&self, path: &str) -> Option<Name> {
        let shared = self.files.iter().filter(|file| !file.is_own);
        let package = format!("/{}/", path.split('/').next()?);
        shared
            .filter_map(|file| file.path.as_str().rsplit_once(&package))
            .find_map(|(root, _)| self.existing(&format!("{root}/{path}")))
    }

    /// The file that `name` means as a template or a script: the nearest one whose path ends that way.
    pub(crate) fn nearest_file(
        &self,
        from: FileId,
        name: &str,
        wanted: impl Fn(&File<'_>) -> bool,
    ) -> Option<FileId> {
        let name = name.split('?').next()?.trim_start_matches("@{").trim_end_matches('}');
        let ending = format!("/{}", name.trim_start_matches(['.', '/']));
        let here = self.path(from).as_str();
        let ends_so = |file: &File<'_>| {
            let path = format!("/{}", file.path);
            path.ends_with(&ending) || path.rsplit_once('.').is_some_and(|(stem, _)| stem.ends_with(&ending))
        };
        let shared_start = |file: &File<'_>| {
            file.path.as_str().bytes().zip(here.bytes()).take_while(|(a, b)| a == b).count()
        };
        let candidates = (0..).zip(&self.files).filter(|(_, file)| wanted(file) && ends_so(file));
        candidates
            .max_by_key(|(_, file)| (shared_start(file), usize::MAX - file.path.as_str().len()))
            .map(|(id, _)| id)
    }
}
