//! The files of one application, and what each name in them refers to.

use std::cell::RefCell;

use api_model::{Mark, Name, NameMap};
use precedent_base::RelPath;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    environment::Environment,
    languages::{Alias, Rules, bundler_aliases},
    lower::is_component,
    summary::{Class, ClassIndex, Code, Function, FunctionIndex, FunctionKind, Import, exported},
};

/// Bounds the following of re-exports, which can form cycles.
const MAX_HOPS: u32 = 6;
/// Up to this many, searching a function's locals is quicker than hashing.
const FEW_LOCALS: usize = 32;

pub type FileId = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub file: FileId,
    pub mark: Mark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassRef {
    pub file: FileId,
    pub index: ClassIndex,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionRef {
    pub file: FileId,
    pub index: FunctionIndex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Class(ClassRef),
    /// A static member that is imported by name.
    Member(ClassRef, Name),
    Module(Name),
    Variable(FileId, Name),
    Library(Name),
}

pub struct File<'a> {
    pub path: &'a RelPath,
    pub code: &'a Code,
    /// False for a shared module's file, whose code counts only where the application reaches it.
    pub is_own: bool,
}

pub struct Program<'a> {
    pub files: Vec<File<'a>>,
    pub environment: &'a Environment,
    /// The nearest and the most exact come first.
    pub(crate) aliases: Vec<Alias>,
    by_stem: FxHashMap<&'a str, Vec<FileId>>,
    modules: FxHashMap<&'a str, FileId>,
    folders: FxHashSet<&'a str>,
    classes: NameMap<Vec<ClassRef>>,
    methods: NameMap<Vec<FunctionRef>>,
    /// For each file, its package.
    packages: Vec<Name>,
    /// For a package and a name, the class of the file that declares that function or variable.
    package_members: FxHashMap<(Name, Name), ClassRef>,
    /// Methods that are declared outside the type of their receiver.
    extensions: NameMap<Vec<FunctionRef>>,
    /// For each file, whether it is a script that a server runs.
    on_server: Vec<bool>,
    /// Top-level names of scripts that are not modules, which every other script can see.
    globals: NameMap<Vec<FileId>>,
    /// Following an import tries many paths, and the same names are asked for again and again.
    symbols: RefCell<FxHashMap<(FileId, Name), Option<Symbol>>>,
    members: RefCell<FxHashMap<(Symbol, Name), Symbol>>,
    local_positions: RefCell<FxHashMap<FunctionRef, NameMap<usize>>>,
}

impl<'a> Program<'a> {
    pub fn new(files: Vec<File<'a>>, environment: &'a Environment) -> Self {
        let (modules, folders, classes, methods, globals, symbols, members) = Default::default();
        let mut program = Self {
            files: Vec::new(),
            environment,
            aliases: environment.aliases.clone(),
            by_stem: FxHashMap::default(),
            modules,
            folders,
            classes,
            methods,
            globals,
            symbols,
            members,
            local_positions: RefCell::default(),
            packages: Vec::new(),
            package_members: FxHashMap::default(),
            extensions: NameMap::default(),
            on_server: Vec::new(),
        };
        for (file, &File { path, code, .. }) in (0..).zip(&files) {
            let module = &path.as_str()[..path.as_str().len() - path.extension().len() - 1];
            if code.template.is_none() || is_component(path) {
                program.modules.entry(module.trim_end_matches(".d")).or_insert(file);
            }
            program.by_stem.entry(path.name().split('.').next().unwrap_or_default()).or_default().push(file);
            program.aliases.extend(bundler_aliases(path, code));
            program.folders.extend(path.folders());
            for (index, class) in (0..).zip(&code.classes) {
                program.classes.entry(class.name).or_default().push(ClassRef { file, index });
            }
            for (index, function) in
                (0..).zip(&code.functions).filter(|(_, f)| f.kind == FunctionKind::Method)
            {
                let all =
                    if function.is_extension() { &mut program.extensions } else { &mut program.methods };
                all.entry(function.name).or_default().push(FunctionRef { file, index });
            }
            let is_in_folder = code.dialect.rules().packages_are_folders;
            let package = if is_in_folder { format!("/{}", path.parent()).into() } else { code.package };
            program.packages.push(package);
            if let Some(class) = code.classes.first().filter(|class| class.name == Class::OF_FILE) {
                let functions = class.methods.iter().map(|&index| &code.functions[index as usize]);
                let names = functions
                    .filter(|it| !it.is_extension())
                    .map(|it| it.name)
                    .chain(class.fields.iter().map(|it| it.name));
                program
                    .package_members
                    .extend(names.map(|name| ((package, name), ClassRef { file, index: 0 })));
            }
            if path.extension() == "js" && code.imports.is_empty() {
                code.functions[0]
                    .locals
                    .iter()
                    .for_each(|&name| program.globals.entry(name).or_default().push(file));
            }
        }
        program
            .aliases
            .sort_by_key(|alias| std::cmp::Reverse((alias.prefix.len(), alias.scope.as_str().len())));
        Self { files, ..program }
    }

    /// Tells a server's scripts from a browser's: they are these files and all that they import, or all where there is no page.
    pub fn find_servers(&mut self, starts_server: impl Fn(&File<'_>) -> bool) {
        let is_script = |file: &File<'_>| {
            file.code.dialect.rules().shares_globals
                && file.code.template.is_none()
                && !file.path.extension().ends_with('x')
        };
        let starts = (0..).zip(&self.files).filter(|(_, file)| is_script(file) && starts_server(file));
        let (mut pending, mut on_server) =
            (Vec::from_iter(starts.map(|(id, _)| id)), vec![false; self.files.len()]);
        let is_page = |file: &File<'_>| {
            file.code.template.is_some() || (file.code.dialect.rules().shares_globals && !is_script(file))
        };
        if !pending.is_empty() && !self.files.iter().any(is_page) {
            pending.extend((0..).zip(&self.files).filter(|(_, file)| file.is_own).map(|(id, _)| id));
        }
        while let Some(file) = pending.pop() {
            if is_script(&self.files[file as usize])
                && !std::mem::replace(&mut on_server[file as usize], true)
            {
                pending.extend(self.imported_files(file));
                let required = self.code(file).required.iter();
                pending.extend(required.filter_map(|name| self.module_file(self.module(file, name)?)));
            }
        }
        self.on_server = on_server;
    }

    pub fn is_on_server(&self, file: FileId) -> bool {
        self.on_server.get(file as usize) == Some(&true)
    }

    /// A server's scripts count as a language of their own, since they are not its callers.
    pub fn language(&self, file: FileId) -> Name {
        if self.is_on_server(file) { "Node" } else { self.rules(file).name }.into()
    }

    pub fn extensions(&self, name: Name) -> &[FunctionRef] {
        self.extensions.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn methods(&self, name: Name) -> &[FunctionRef] {
        self.methods.get(&name).map_or(&[], Vec::as_slice)
    }

    /// The other parts of a class that is declared in several.
    pub fn other_parts(&self, class: ClassRef) -> impl Iterator<Item = ClassRef> + '_ {
        let (declared, package) = (self.class(class), self.packages[class.file as usize]);
        let named = self.classes.get(&declared.name).filter(|_| declared.modifiers.has("partial"));
        let is_part = move |other: &ClassRef| {
            let is_beside = self.path(other.file).parent() == self.path(class.file).parent();
            *other != class
                && (is_beside || (!package.is_empty() && self.packages[other.file as usize] == package))
        };
        named.into_iter().flatten().copied().filter(is_part)
    }

    pub fn code(&self, file: FileId) -> &'a Code {
        self.files[file as usize].code
    }

    pub fn rules(&self, file: FileId) -> &'static Rules {
        self.code(file).dialect.rules()
    }

    pub fn path(&self, file: FileId) -> &'a RelPath {
        self.files[file as usize].path
    }

    pub fn class(&self, class: ClassRef) -> &'a Class {
        &self.code(class.file).classes[class.index as usize]
    }

    pub fn function(&self, function: FunctionRef) -> &'a Function {
        &self.code(function.file).functions[function.index as usize]
    }

    /// Where a name stands among a function's locals.
    pub fn local(&self, function: FunctionRef, name: Name) -> Option<usize> {
        let locals = &self.function(function).locals;
        if locals.len() <= FEW_LOCALS {
            return locals.iter().position(|&local| local == name);
        }
        let index = || locals.iter().copied().zip(0..).collect();
        self.local_positions.borrow_mut().entry(function).or_insert_with(index).get(&name).copied()
    }

    pub fn has_variable(&self, file: FileId, name: Name) -> bool {
        self.local(FunctionRef { file, index: 0 }, name).is_some()
    }

    pub fn class_of(&self, function: FunctionRef) -> Option<ClassRef> {
        self.function(function).class.map(|index| ClassRef { file: function.file, index })
    }

    pub fn outer_of(&self, class: ClassRef) -> Option<ClassRef> {
        self.class(class).outer.map(|index| ClassRef { index, ..class })
    }

    pub fn all_classes(&self) -> impl Iterator<Item = ClassRef> + '_ {
        let of_file = |(file, held): (FileId, &File<'_>)| {
            (0..held.code.classes.len() as u32).map(move |index| ClassRef { file, index })
        };
        (0..).zip(&self.files).flat_map(of_file)
    }

    pub fn methods_of(&self, class: ClassRef) -> impl Iterator<Item = (FunctionRef, &'a Function)> + '_ {
        let methods =
            self.class(class).methods.iter().map(move |&index| FunctionRef { file: class.file, index });
        methods.map(|method| (method, self.function(method)))
    }

    /// The method with this name, if the caller's language has exactly one besides the caller itself.
    pub fn only_method(&self, name: Name, caller: FunctionRef) -> Option<FunctionRef> {
        let dialect = self.code(caller.file).dialect;
        let is_candidate =
            |method: &&FunctionRef| **method != caller && self.code(method.file).dialect == dialect;
        let mut found = self.methods.get(&name)?.iter().filter(is_candidate);
        found.next().copied().filter(|_| found.next().is_none())
    }

    pub fn scripts_declaring(&self, name: Name) -> &[FileId] {
        self.globals.get(&name).map_or(&[], Vec::as_slice)
    }

    pub fn nested_class(&self, outer: ClassRef, name: Name) -> Option<ClassRef> {
        self.classes.get(&name)?.iter().copied().find(|&class| self.outer_of(class) == Some(outer))
    }

    /// A name that no function or class around it declares.
    pub fn symbol(&self, file: FileId, name: Name) -> Option<Symbol> {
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
        let top_level = named.filter(|&class| self.class(class).outer.is_none());
        if let Some(class) = top_level.clone().find(|class| class.file == file) {
            return Some(Symbol::Class(class));
        }
        if self.has_variable(file, name) {
            return Some(Symbol::Variable(file, name));
        }
        if let Some(import) = code.imports.iter().find(|import| import.local == Some(name)) {
            return Some(self.imported(file, import, import.member, hops));
        }
        let (rules, package) = (code.dialect.rules(), self.packages[file as usize]);
        let is_declared = |symbol: &Symbol| match *symbol {
            Symbol::Library(_) => false,
            Symbol::Member(class, name) => self.declares(class, name),
            _ => true,
        };
        let sibling = rules.has_packages.then(|| self.in_package(package, name)).flatten();
        let wildcards = code.imports.iter().filter(|import| import.local.is_none());
        let mut imported = wildcards.map(|import| self.imported(file, import, Some(name), hops));
        sibling.or_else(|| imported.find(is_declared)).or_else(|| {
            let shared_start = |class: &ClassRef| {
                let (own, other) = (self.path(file).as_str(), self.path(class.file).as_str());
                own.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count()
            };
            let visible = top_level
                .filter(|class| rules.imports_for_all_files && self.code(class.file).dialect == code.dialect);
            visible.max_by_key(shared_start).map(Symbol::Class)
        })
    }

    fn in_package(&self, package: Name, name: Name) -> Option<Symbol> {
        let is_inside = |class: &&ClassRef| {
            self.packages[class.file as usize] == package && self.class(**class).outer.is_none()
        };
        let class = self.classes.get(&name).and_then(|named| named.iter().find(is_inside));
        let member = || Some(Symbol::Member(*self.package_members.get(&(package, name))?, name));
        class.map(|&class| Symbol::Class(class)).or_else(member)
    }

    /// The package that an import's path means, if one of the application's modules has it.
    fn package_at(&self, path: Name) -> Option<Name> {
        let modules = self.environment.modules.iter();
        let inside = modules.filter_map(|(name, folder)| Some((path.strip_prefix(name.as_str())?, folder)));
        let (rest, folder) = inside
            .filter(|(rest, _)| rest.is_empty() || rest.starts_with('/'))
            .min_by_key(|(rest, _)| rest.len())?;
        Some(format!("/{}", folder.join(rest.trim_start_matches('/'))).into())
    }

    fn export_of(&self, file: FileId, name: Name, hops: u32) -> Option<Symbol> {
        let is_imported = self.code(file).imports.iter().any(|import| import.local == Some(name));
        let apart = is_imported.then(|| exported(name)).filter(|&apart| self.has_variable(file, apart));
        self.symbol_within(file, apart.unwrap_or(name), hops)
    }

    fn declares(&self, class: ClassRef, name: Name) -> bool {
        self.class(class).fields.iter().any(|field| field.name == name)
            || self.methods_of(class).any(|(_, m)| m.name == name)
    }

    fn imported(&self, file: FileId, import: &Import, member: Option<Name>, hops: u32) -> Symbol {
        let module = if self.rules(file).packages_are_folders {
            Symbol::Library(self.package_at(import.module).unwrap_or(import.module))
        } else if self.rules(file).has_packages {
            self.qualified(import.module)
        } else {
            self.module(file, &import.module).map_or(Symbol::Library(import.module), Symbol::Module)
        };
        match (module, member) {
            (Symbol::Library(_), Some(member)) if member == "default" => module,
            (_, Some(member)) => self.member_within(module, member, hops),
            (_, None) => module,
        }
    }

    /// A name such as `com.campus.Course.Level`.
    fn qualified(&self, dotted: Name) -> Symbol {
        let Some((outer, name)) =
            dotted.rsplit_once('.').filter(|(_, name)| name.starts_with(char::is_uppercase))
        else {
            return Symbol::Library(dotted);
        };
        self.member_symbol(self.qualified(outer.into()), name.into())
    }

    pub fn member_symbol(&self, owner: Symbol, name: Name) -> Symbol {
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
                let declared = self.module_file(path).and_then(|file| self.export_of(file, name, hops));
                let submodule = || self.existing(&format!("{path}/{name}")).map(Symbol::Module);
                // `from . import x` inside a package finds itself before it finds the submodule.
                let inside =
                    declared.filter(|symbol| !matches!(symbol, Symbol::Library(_))).or_else(submodule);
                inside.or(declared).unwrap_or_else(|| outside(path))
            }
            Symbol::Library(package) => self.in_package(package, name).unwrap_or_else(|| outside(package)),
            Symbol::Variable(_, owner) | Symbol::Member(_, owner) => outside(owner),
        }
    }

    pub fn module_file(&self, path: Name) -> Option<FileId> {
        let inside = |name: &str| self.modules.get(RelPath::new(&path).join(name).as_str());
        self.modules.get(path.as_str()).or_else(|| inside("__init__")).or_else(|| inside("index")).copied()
    }

    pub(crate) fn has_module(&self, path: &str) -> bool {
        self.modules.contains_key(path.trim_start_matches('/'))
    }

    /// The module or the folder at a path.
    pub(crate) fn existing(&self, path: &str) -> Option<Name> {
        let path = path.trim_start_matches('/');
        (self.modules.contains_key(path) || self.folders.contains(path)).then(|| path.into())
    }

    /// The module that `file` means by `written`, unless that is a library.
    pub fn module(&self, file: FileId, written: &str) -> Option<Name> {
        (self.rules(file).find_module)(self, file, written)
    }

    /// The files that a file imports, through any files that only export them again.
    pub fn imported_files(&self, file: FileId) -> Vec<FileId> {
        let file_of = |import: &Import| match self.imported(file, import, import.member, MAX_HOPS) {
            Symbol::Class(class) | Symbol::Member(class, _) => Some(class.file),
            Symbol::Variable(file, _) => Some(file),
            Symbol::Module(path) => self.module_file(path),
            Symbol::Library(_) => self.module_file(self.module(file, &import.module)?),
        };
        self.code(file).imports.iter().filter_map(file_of).collect()
    }

    /// The one class of this name in the language of `file`, wherever it is declared.
    pub fn only_class(&self, name: Name, file: FileId) -> Option<ClassRef> {
        let is_alike = |class: &&ClassRef| self.code(class.file).dialect == self.code(file).dialect;
        let mut found = self.classes.get(&name)?.iter().filter(is_alike);
        found.next().copied().filter(|_| found.next().is_none())
    }

    /// The file that `name` means as a template or a script: the nearest one whose path ends that way.
    pub fn nearest_file(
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
        let namesakes = self.by_stem.get(ending.rsplit('/').next()?.split('.').next()?)?;
        let candidates = namesakes
            .iter()
            .map(|&id| (id, &self.files[id as usize]))
            .filter(|(_, file)| wanted(file) && ends_so(file));
        candidates
            .max_by_key(|(_, file)| (shared_start(file), usize::MAX - file.path.as_str().len()))
            .map(|(id, _)| id)
    }
}
