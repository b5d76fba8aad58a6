//! What one function takes from a request and says of its reply, whichever framework runs it: the keys that it looks
//! up, and the statuses and headers that it names.

use api_model::{
    Mark, Name, NameMap,
    http::{as_status, is_header_like, status_named},
};

use super::{is_key_like, is_shouted};
use crate::{
    languages::property_of_getter,
    summary::{Call, Expr, Function, Item, Key, Modifiers},
};

/// What the classes and modules that list statuses are called, in lower case.
#[rustfmt::skip]
const STATUS_HOLDERS: &[&str] = &[
    "status", "httpstatus", "statuscodes", "codes", "httpservletresponse", "responseentity", "response", "serverresponse",
    "httpresponse", "restresponse", "httpstatuscode", "http", "results", "typedresults",
];
/// They give a dictionary with the keys of their receiver or their argument.
const COPYING: &[&str] = &["copy", "dict", "to_dict", "deepcopy"];
const EMPTINESS: &[&str] = &["isBlank", "isEmpty", "isNull", "isNullOrEmpty"];
/// Methods that set a header without spelling it.
const HEADER_SETTERS: &[(&str, &str)] = &[
    ("setBearerAuth", "Authorization"),
    ("setLocation", "Location"),
    ("location", "Location"),
    ("created", "Location"),
    ("eTag", "ETag"),
    ("setETag", "ETag"),
];

#[derive(Default)]
pub struct Exchange<'c> {
    pub lookups: Vec<Lookup<'c>>,
    /// The members without which it refuses.
    pub demanded_members: Vec<(Name, Mark)>,
    pub statuses: Vec<(u16, Mark)>,
    pub headers: Vec<(Spelling<'c>, Mark)>,
}

#[derive(Clone, Copy)]
pub enum Spelling<'c> {
    Text(Name),
    /// Only flow knows its value.
    Constant(&'c Expr),
}

/// `request.args.get("q")` or `body["isbn"]`.
pub struct Lookup<'c> {
    /// The names that lead to what is looked in, with the function's own variables replaced.
    pub source: Vec<Name>,
    pub key: Spelling<'c>,
    pub mark: Mark,
    /// Without the key, the function fails or refuses.
    pub is_demanded: bool,
}

impl<'c> Spelling<'c> {
    fn of(expression: &'c Expr) -> Option<(Self, Mark)> {
        match expression {
            Expr::Text(text, mark) => {
                (is_key_like(&text.replace(['-', '.', '[', ']'], "_"))).then_some((Self::Text(*text), *mark))
            }
            Expr::Name(name, mark) | Expr::Member(_, name, mark) => {
                is_shouted(name).then_some((Self::Constant(expression), *mark))
            }
            _ => None,
        }
    }

    /// The text, or else the constant's name.
    pub(super) fn name(self) -> Option<Name> {
        match self {
            Self::Text(text) => Some(text),
            Self::Constant(constant) => constant.last_name(),
        }
    }

    pub fn text(self) -> Option<Name> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// What an expression is, as far as names tell.
#[derive(Clone, Default)]
struct Chain {
    names: Vec<Name>,
    /// The lookup that gave it.
    lookup: Option<usize>,
}

#[derive(Default)]
struct Walker<'c> {
    found: Exchange<'c>,
    variables: NameMap<Chain>,
    /// How many conditions the code being read hangs on.
    conditions: u32,
}

impl<'c> Exchange<'c> {
    pub fn of(function: &'c Function) -> Self {
        let mut walker = Walker { found: Self::of_annotations(&function.modifiers), ..Walker::default() };
        function.body.iter().for_each(|body| _ = walker.walk(body));
        walker.found
    }

    pub fn of_annotations(modifiers: &'c Modifiers) -> Self {
        let mut walker = Walker::default();
        // The others describe the handler, as `@ApiResponse` does, and change nothing.
        let sets_status = |call: &&Call| {
            call.name().ends_with("Status")
                || ["status_code", "status"].iter().any(|key| call.named(key).is_some())
        };
        for call in modifiers.annotations.iter().map(|annotation| &annotation.call).filter(sets_status) {
            walker.note_statuses(call.name(), &call.arguments, call.mark);
            call.arguments
                .iter()
                .filter(|item| item.value.last_name().is_some())
                .for_each(|item| _ = walker.walk(&item.value));
        }
        walker.found
    }
}

fn is_failure(name: &str) -> bool {
    ["Error", "Exception", "Invalid", "abort", "BadRequest", "badRequest"]
        .iter()
        .any(|word| name.contains(word))
}

fn is_headers(chain: &Chain) -> bool {
    chain.names.last().is_some_and(|name| name.to_lowercase().ends_with("headers"))
}

impl<'c> Walker<'c> {
    fn walk(&mut self, expression: &'c Expr) -> Chain {
        match expression {
            Expr::Name(name, mark) => {
                let is_status =
                    name.starts_with("HTTP_") || name.starts_with("Http") || name.starts_with("SC_");
                self.found
                    .statuses
                    .extend(status_named(name).filter(|_| is_status).map(|code| (code, *mark)));
                return self
                    .variables
                    .get(name)
                    .cloned()
                    .unwrap_or(Chain { names: vec![*name], lookup: None });
            }
            Expr::Member(object, name, mark) => return self.member(object, *name, *mark),
            Expr::Index(parts, _) => {
                let source = self.walk(&parts[0]);
                self.walk(&parts[1]);
                return self.look_up(source, &parts[1], self.conditions == 0);
            }
            Expr::Call(call) => return self.call(call),
            Expr::New(new) => {
                self.note_statuses(new.ty.simple_name(), &new.arguments, new.mark);
                new.arguments.iter().for_each(|item| _ = self.walk(&item.value));
                return Chain { names: vec![new.ty.name], lookup: None };
            }
            Expr::Assign(assign) => self.assign(&assign.target, &assign.value),
            Expr::Cast(cast) => return self.walk(&cast.0),
            Expr::Either(options) => {
                let first = options.first().map(|first| self.walk(first)).unwrap_or_default();
                self.conditionally(options.iter().skip(1));
                return first;
            }
            Expr::Then(steps) => self.conditionally(steps.iter()),
            Expr::Effects(steps) if let [Expr::Maybe(test), rest @ ..] = &**steps => self.branch(test, rest),
            Expr::Maybe(code) => self.conditionally([&**code].into_iter()),
            Expr::When(parts) => self.conditionally(parts.iter()),
            // `return body, 201`.
            Expr::Return(result) if let Expr::Tuple(items, mark) = &**result => {
                self.note_statuses("status", items.get(1..).unwrap_or_default(), *mark);
                self.walk(result);
            }
            Expr::Compare(..) => self.condition(expression, false),
            Expr::Object(entries, _) => {
                for Item { key, value } in entries {
                    if let Key::Name(name, mark) = *key
                        && is_header_like(&name)
                    {
                        self.found.headers.push((Spelling::Text(name), mark));
                    }
                    self.walk(value);
                }
            }
            other => other.children().into_iter().for_each(|child| _ = self.walk(child)),
        }
        Chain::default()
    }

    fn conditionally(&mut self, code: impl Iterator<Item = &'c Expr>) {
        self.conditions += 1;
        code.for_each(|expression| _ = self.walk(expression));
        self.conditions -= 1;
    }

    /// An `if` with its arms, or a `try` with its handlers. A handler that does not refuse makes up for what is missing.
    fn branch(&mut self, first: &'c Expr, rest: &'c [Expr]) {
        let mut refuses = false;
        for arm in rest.iter().take(1) {
            arm.walk(&mut |part| match part {
                Expr::Integer(number) => refuses |= matches!(number, 400 | 422),
                Expr::New(new) => refuses |= is_failure(&new.ty.name),
                other => {
                    refuses |= other
                        .last_name()
                        .is_some_and(|name| is_failure(&name) || name.contains("BAD_REQUEST"))
                }
            });
        }
        if matches!(first, Expr::Effects(_)) && !refuses {
            self.conditionally([first].into_iter());
        } else {
            self.condition(first, refuses && self.conditions == 0);
        }
        self.conditionally(rest.iter());
    }

    /// Notes a member that is refused when it is empty.
    fn demand(&mut self, checked: &Expr) {
        let member = match checked {
            Expr::Call(call) if call.arguments.is_empty() => {
                Some((property_of_getter(call.name()).unwrap_or(call.name().into()), call.mark))
            }
            Expr::Member(_, name, mark) => Some((*name, *mark)),
            _ => None,
        };
        self.found.demanded_members.extend(member);
    }

    /// Where the function `refuses` if the condition holds, a key that it finds missing is demanded.
    fn condition(&mut self, test: &'c Expr, refuses: bool) {
        match test {
            Expr::Compare(parts, false, _) if let [Expr::Either(options), Expr::Null] = &**parts => {
                self.conditions += 1;
                options.iter().for_each(|option| self.condition(option, refuses));
                self.conditions -= 1;
            }
            Expr::Compare(parts, is_equal, _) => {
                // A status that is compared is somebody else's.
                let statuses = self.found.statuses.len();
                let [left, right] = [&parts[0], &parts[1]].map(|part| self.walk(part));
                self.found.statuses.truncate(statuses);
                if parts[0].text().is_some() && right.lookup.is_none() {
                    self.look_up(right, &parts[0], refuses && !is_equal);
                } else if let Some(lookup) = left.lookup.filter(|_| parts[1] == Expr::Null) {
                    self.found.lookups[lookup].is_demanded |= refuses && *is_equal;
                } else if parts[1] == Expr::Null && refuses && *is_equal {
                    self.demand(&parts[0]);
                }
            }
            Expr::Call(call)
                if let ([checked], true) =
                    (&*call.arguments, refuses && EMPTINESS.contains(&call.name())) =>
            {
                match self.walk(&checked.value).lookup {
                    Some(lookup) => self.found.lookups[lookup].is_demanded = true,
                    None => self.demand(&checked.value),
                }
            }
            other => _ = self.walk(other),
        }
    }

    fn member(&mut self, object: &'c Expr, name: Name, mark: Mark) -> Chain {
        let holder = object.last_name().unwrap_or_default().to_lowercase();
        if STATUS_HOLDERS.contains(&holder.as_str())
            && (name.starts_with(char::is_uppercase) || !matches!(&*holder, "http" | "results"))
            && (holder != "response" || object.last_name().is_some_and(|it| it == "Response"))
        {
            self.found.statuses.extend(status_named(&name).map(|code| (code, mark)));
        }
        let mut names = self.walk(object).names;
        names.push(name);
        Chain { names, lookup: None }
    }

    fn look_up(&mut self, source: Chain, key: &'c Expr, is_demanded: bool) -> Chain {
        let Some((key, mark)) = Spelling::of(key).filter(|_| !source.names.is_empty()) else {
            return Chain::default();
        };
        let names = [source.names.as_slice(), &[key.text().unwrap_or_default()]].concat();
        self.found.lookups.push(Lookup { source: source.names, key, mark, is_demanded });
        Chain { names, lookup: Some(self.found.lookups.len() - 1) }
    }

    fn assign(&mut self, target: &'c Expr, value: &'c Expr) {
        let held = self.walk(value);
        match target {
            Expr::Name(name, _) if held.names.is_empty() => _ = self.variables.remove(name),
            Expr::Name(name, _) => _ = self.variables.insert(*name, held),
            Expr::Index(parts, _)
                if is_headers(&self.walk(&parts[0]))
                    || parts[1].text().is_some_and(|key| is_header_like(&key)) =>
            {
                self.found.headers.extend(Spelling::of(&parts[1]));
            }
            Expr::Member(_, name, mark)
                if name.starts_with("status")
                    && let Expr::Integer(number) = value =>
            {
                self.found.statuses.extend(as_status(*number).map(|code| (code, *mark)));
            }
            _ => {}
        }
    }

    fn call(&mut self, call: &'c Call) -> Chain {
        let name = call.name();
        let mut callee = self.walk(&call.callee);
        self.note_statuses(name, &call.arguments, call.mark);
        let arguments = Vec::from_iter(call.arguments.iter().map(|item| self.walk(&item.value)));
        if name == "loads" {
            return arguments.into_iter().next().unwrap_or_default();
        }
        let first = call.arguments.first().filter(|first| first.key == Key::None).map(|first| &first.value);
        let (Expr::Member(..), Some(first)) = (&call.callee, first) else {
            if COPYING.contains(&name) {
                callee.names.pop();
                return arguments.into_iter().next().unwrap_or(callee);
            }
            return callee;
        };
        let mut receiver = callee.clone();
        receiver.names.pop();
        if matches!(name, "param" | "firstHeader")
            || ["get", "opt", "pop", "path", "query"].iter().any(|start| name.starts_with(start))
        {
            // `getParameter` says where it looks, and `get` does not.
            let is_plain = matches!(name, "get" | "getlist" | "getFirst" | "firstHeader" | "pop");
            return self.look_up(if is_plain { receiver } else { callee }, first, false);
        }
        if call.arguments.len() > 1 && (name.to_lowercase().ends_with("header") || is_headers(&receiver)) {
            self.found.headers.extend(Spelling::of(first));
        }
        let set = HEADER_SETTERS.iter().find(|(setter, _)| *setter == name);
        self.found.headers.extend(set.map(|&(_, header)| (Spelling::Text(header.into()), call.mark)));
        callee
    }

    /// `abort(404)`, `Response(status=201)` or `NotFound()`.
    fn note_statuses(&mut self, callee: &str, arguments: &[Item], mark: Mark) {
        let lower = callee.to_lowercase();
        let takes_status =
            ["status", "abort", "error", "exception", "response"].iter().any(|word| lower.contains(word));
        for item in arguments {
            let is_status = match item.key {
                Key::Name(name, _) => name.contains("status") || name == "code",
                _ => takes_status,
            };
            if let (Expr::Integer(number), true) = (&item.value, is_status) {
                self.found.statuses.extend(as_status(*number).map(|code| (code, mark)));
            }
        }
        let named =
            status_named(callee).filter(|&code| code >= 400 && callee.starts_with(char::is_uppercase));
        self.found.statuses.extend(named.map(|code| (code, mark)));
    }
}
