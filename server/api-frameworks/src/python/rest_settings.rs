//! Django REST framework's settings.

use api_flow::Machine;
use api_model::Name;
use api_source::{
    program::{ClassRef, FileId, Symbol},
    summary::{Expr, Item},
};

use super::shared::written::{Place, Written};

/// A class of the application's, or the name of a library's.
#[derive(Clone, Copy)]
pub(super) enum Chosen {
    Own(ClassRef),
    Library(Name),
}

impl Chosen {
    /// Settings name a class by its dotted path.
    pub(super) fn of(written: Written<'_>) -> Option<Self> {
        let Some(dotted) = written.text() else {
            return written.class().map(Self::Own).or(written.library().map(Self::Library));
        };
        let (Place { program, function }, (module, class)) = (written.place, dotted.rsplit_once('.')?);
        match program
            .module(function.file, module)
            .map(|it| program.member_symbol(Symbol::Module(it), class.into()))
        {
            Some(Symbol::Class(class)) => Some(Self::Own(class)),
            _ => Some(Self::Library(dotted)),
        }
    }

    pub(super) fn own(self) -> Option<ClassRef> {
        if let Self::Own(class) = self { Some(class) } else { None }
    }

    /// Whether it is or extends a library's class of this name.
    pub(super) fn is(self, machine: &mut Machine<'_>, name: &str) -> bool {
        match self {
            Self::Library(path) => path.rsplit('.').next() == Some(name),
            Self::Own(class) => {
                let ty = machine.type_of_class(class);
                machine.library_base(ty, |base| base.name == name).is_some()
            }
        }
    }
}

/// A key of `REST_FRAMEWORK`, in the dictionary or assigned to it later.
pub(super) fn setting<'a>(machine: &mut Machine<'a>, key: &str) -> Option<Written<'a>> {
    struct Files(Vec<FileId>);
    let (program, name) = (machine.program, Name::from("REST_FRAMEWORK"));
    let files = machine.cached(|_| {
        Files((0..program.files.len() as FileId).filter(|&file| program.has_variable(file, name)).collect())
    });
    let mut found = None;
    for &file in &files.0 {
        Place::module(program, file).walk(|it| {
            let Expr::Assign(assign) = it.expr else { return };
            let value = match (&assign.target, &assign.value) {
                (Expr::Index(parts, _), value) if parts[0].last_name() == Some(name) => {
                    parts[1].text().filter(|held| held == key).map(|_| value)
                }
                (Expr::Name(target, _), Expr::Object(entries, _)) if *target == name => {
                    Item::named(entries, key)
                }
                (Expr::Name(target, _), Expr::Call(call)) if *target == name => call.named(key),
                _ => None,
            };
            found = found.or(value.map(|value| it.with(value)));
        });
    }
    found
}
