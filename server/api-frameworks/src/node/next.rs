//! Next.js's route handlers and API routes, and SvelteKit's, whose paths are those of their files.

use api_flow::{Answers, Arguments, Framework, Handler, Machine, Package, Registry, Value};
use api_model::url::HTTP_METHODS;
use api_source::{
    languages::Dialect,
    program::{Site, Symbol},
};

use crate::common::{node, servers};

const NEXT: Package = Package(Dialect::Script, &["next/server", "@sveltejs/kit"]);

pub(crate) struct Next;

impl Framework for Next {
    fn register(&self, registry: &mut Registry) {
        registry.signs.extend(["next/server", "NextApi", "Response.json", "@sveltejs/kit"]);
        registry.served_files.push(|file| route_of(file).is_some());
        registry.function(
            NEXT,
            &["NextResponse.json", "Response.json", "NextResponse", "kit.json"],
            response,
        );
        registry.function(NEXT, &["Response"], response);
        registry.hooks(NEXT).handlers.push(handlers);
    }
}

fn response(_: &mut Machine<'_>, arguments: &Arguments) -> Value {
    if arguments.has_failure { Value::default() } else { arguments.at(0) }
}

/// Its path, and whether it exports a function for each method.
fn route_of(file: &str) -> Option<(String, bool)> {
    let (file, _) =
        format!("/{file}").rsplit_once('.').map(|(start, end)| (start.to_owned(), end.to_owned()))?;
    let within =
        |folder: &str, name: &str| file.strip_suffix(name)?.rsplit_once(folder).map(|(_, path)| path);
    let of_folder = within("/app/", "route")
        .or_else(|| within("/routes/", "+server"))
        .filter(|it| it.is_empty() || it.ends_with('/'));
    let of_page =
        || file.split_once("/pages/api/").map(|(_, path)| format!("api/{}", path.trim_end_matches("index")));
    let written = of_folder.map(str::to_owned).or_else(of_page)?;
    let segment = |folder: &str| match folder.strip_prefix('[').map(|name| name.trim_matches(['[', ']'])) {
        Some(name) => {
            name.strip_prefix("...").map_or_else(|| format!("/:{name}"), |rest| format!("/*{rest}"))
        }
        None if folder.starts_with('(') || folder.is_empty() => String::new(),
        None => format!("/{folder}"),
    };
    Some((written.split('/').map(segment).collect(), of_folder.is_some()))
}

fn handlers(machine: &mut Machine<'_>) -> Vec<Handler> {
    let (program, mut handlers) = (machine.program, Vec::new());
    for (file, held) in (0..).zip(&program.files).filter(|&(file, _)| program.is_on_server(file)) {
        let Some((path, by_method)) = route_of(held.path.as_str()) else { continue };
        let exports = if by_method { &HTTP_METHODS[..] } else { &["default"] };
        for &name in exports.iter().filter(|&&name| program.has_variable(file, name.into())) {
            let site = Site { file, mark: 0 };
            let mut common = Handler { paths: vec![path.clone()], site, ..Handler::default() };
            if by_method {
                common.methods.push(name.into());
            } else {
                (common.arguments, common.answers) = (node::request_and_response(machine), Answers::BySink);
            }
            for function in
                machine.symbol_value(Symbol::Variable(file, name.into()), site).functions().atoms()
            {
                handlers.extend(servers::handlers(machine, function, common.clone()));
            }
        }
    }
    handlers
}
