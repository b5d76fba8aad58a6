//! Types as they are written, in any language.

use api_model::Name;
use serde::{Deserialize, Serialize};

const MAX_DEPTH: usize = 16;

/// `List<Course>`, `list[Course]` and `Course[]` are each a name with one argument.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Type {
    /// As written, with dots. Empty where the text is no type that Precedent follows.
    pub name: Name,
    pub arguments: Box<[Type]>,
}

impl Type {
    pub const ARRAY: &str = "[]";
    pub const UNION: &str = "|";
    /// An object type that is written in place. Each argument is a key, with its type as its own argument.
    pub const RECORD: &str = "{}";

    pub fn parse(text: &str) -> Self {
        Reader { rest: text }.union(0)
    }

    pub fn named(name: Name) -> Self {
        Self { name, arguments: Box::default() }
    }

    /// The name without its package.
    pub fn simple_name(&self) -> &'static str {
        self.name.as_str().rsplit('.').next().unwrap_or_default()
    }
}

struct Reader<'t> {
    rest: &'t str,
}

impl<'t> Reader<'t> {
    fn union(&mut self, depth: usize) -> Type {
        self.eat("|");
        let mut members = vec![self.single(depth)];
        while self.eat("|") || self.eat("&") {
            members.push(self.single(depth));
        }
        if members.len() == 1 {
            members.remove(0)
        } else {
            Type { name: Type::UNION.into(), arguments: members.into() }
        }
    }

    fn single(&mut self, depth: usize) -> Type {
        if depth > MAX_DEPTH {
            self.rest = "";
        }
        let mut name = self.word();
        // Java's `? extends Course` and `@Valid Course`, TypeScript's `readonly Course[]`.
        while matches!(name, "?" | "extends" | "super" | "readonly") || name.starts_with('@') {
            self.skip_call();
            name = self.word();
        }
        self.skip_call();
        let mut ty =
            if name.is_empty() && self.eat("{") { self.record(depth) } else { Type::named(name.into()) };
        if !self.rest.starts_with("[]") && (self.eat("<") || self.eat("[")) {
            let mut arguments = vec![self.union(depth + 1)];
            while self.eat(",") {
                arguments.push(self.union(depth + 1));
            }
            let _ = self.eat(">") || self.eat("]");
            // Java's diamond has no argument.
            if arguments.iter().any(|argument| !argument.name.is_empty()) {
                ty.arguments = arguments.into();
            }
        }
        for _ in 0..MAX_DEPTH {
            if self.eat("[]") {
                ty = Type { name: Type::ARRAY.into(), arguments: [ty].into() };
            }
        }
        ty
    }

    /// Reads through the closing brace.
    fn record(&mut self, depth: usize) -> Type {
        let mut entries = Vec::new();
        while !self.rest.is_empty() && !self.eat("}") {
            let key = self.word().trim_end_matches('?');
            if !key.is_empty() && self.rest.starts_with(':') {
                entries.push(Type { name: key.into(), arguments: [self.union(depth + 1)].into() });
            }
            self.skip_entry();
        }
        Type { name: Type::RECORD.into(), arguments: entries.into() }
    }

    /// Passes over what is left of a record's entry. One that ends with its line has nothing left.
    fn skip_entry(&mut self) {
        if self.rest.starts_with(char::is_alphabetic) {
            return;
        }
        let mut open = 0;
        let end = self.rest.find(|c| {
            open += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
            open < 0 || (open == 0 && ",;\n".contains(c))
        });
        let rest = end.map_or("", |end| &self.rest[end..]);
        self.rest = if rest.starts_with('}') { rest } else { rest.get(1..).unwrap_or_default() };
    }

    /// Quotes are passed over, which reads Python's forward references.
    fn skip_filler(&mut self) {
        self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || "\"':".contains(c));
    }

    fn word(&mut self) -> &'t str {
        self.skip_filler();
        let end =
            self.rest.find(|c: char| !c.is_alphanumeric() && !"_.$?@".contains(c)).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        self.rest = rest;
        word
    }

    fn skip_call(&mut self) {
        if !self.rest.starts_with('(') {
            return;
        }
        let mut open = 0;
        let end = self.rest.find(|c| {
            open += i32::from(c == '(') - i32::from(c == ')');
            open == 0
        });
        self.rest = end.map_or("", |end| &self.rest[end + 1..]);
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_filler();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::Type;

    fn shown(ty: &Type) -> String {
        let arguments: Vec<_> = ty.arguments.iter().map(shown).collect();
        if arguments.is_empty() {
            ty.name.to_string()
        } else {
            format!("{}({})", ty.name, arguments.join(" "))
        }
    }

    #[test]
    fn each_language_reads_alike() {
        for (text, expected) in [
            ("Map<String, List<? extends @Valid a.B>>", "Map(String List(a.B))"),
            ("Page<>", "Page"),
            ("{ a?: A[]; f: (x: X) => void\n b: { c: C }\n d: D }", "{}(a([](A)) f() b({}(c(C))) d(D))"),
            (": Course[] | null", "|([](Course) null)"),
            ("Optional['list[Course]']", "Optional(list(Course))"),
            ("Annotated[int, Field(alias='a]')]", "Annotated(int Field)"),
        ] {
            assert_eq!(shown(&Type::parse(text)), expected);
        }
    }
}
