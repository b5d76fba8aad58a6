//! Types as they are written, in any language.

use api_model::Name;
use serde::{Deserialize, Serialize};

use super::Expr;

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
    pub const NULLABLE: &str = "?!";
    pub const MAP: &str = "map";
    /// Several results.
    pub const TUPLE: &str = "()";
    /// An object type that is written in place. Each argument is a key, with its type as its own argument.
    pub const RECORD: &str = "{}";

    /// Before the name of a type that is one string, or one integer.
    pub const TEXT: char = '"';
    pub const INTEGER: char = '#';

    /// The type that an expression spells, where types are values too.
    pub fn spelt_by(expression: &Expr) -> Option<Self> {
        let any = |part: &Expr| match part {
            Expr::Text(forward, _) => Self::parse(forward),
            Expr::Call(call) => Self::spelt_by(&call.callee).unwrap_or_default(),
            _ => Self::spelt_by(part).unwrap_or_default(),
        };
        Some(match expression {
            Expr::Type(written) => (**written).clone(),
            Expr::Null => Self::named("None".into()),
            Expr::Name(name, _) => Self::named(*name),
            Expr::Member(owner, name, _) => {
                Self::named(format!("{}.{name}", Self::spelt_by(owner)?.name).into())
            }
            Expr::Join(members, _)
                if matches!(members.first()?, Expr::Name(..) | Expr::Member(..) | Expr::Index(..)) =>
            {
                Self { name: Self::UNION.into(), arguments: members.iter().map(any).collect() }
            }
            Expr::Index(parts, _) => {
                let generic = Self::spelt_by(&parts[0])?;
                let argument = |part: &Expr| match part {
                    Expr::Text(text, _) if generic.is_literal() => Self::constant(Self::TEXT, text),
                    Expr::Integer(number) => Self::constant(Self::INTEGER, &number.to_string()),
                    _ => any(part),
                };
                Self { arguments: parts[1].each().into_iter().map(argument).collect(), ..generic }
            }
            _ => return None,
        })
    }

    fn constant(kind: char, value: &str) -> Self {
        Self::named(format!("{kind}{value}").into())
    }

    fn is_literal(&self) -> bool {
        self.simple_name() == "Literal"
    }

    pub fn parse(text: &str) -> Self {
        Reader { rest: text }.union(0)
    }

    pub fn of(name: &str, arguments: impl IntoIterator<Item = Type>) -> Self {
        Self { name: name.into(), arguments: arguments.into_iter().collect() }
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
        while matches!(name, "?" | "extends" | "super" | "readonly" | "out" | "in" | "reified")
            || name.starts_with('@')
        {
            self.skip_call();
            name = self.word();
        }
        self.skip_call();
        let is_nullable = name.ends_with('?');
        let name = name.trim_end_matches('?');
        let mut ty =
            if name.is_empty() && self.eat("{") { self.record(depth) } else { Type::named(name.into()) };
        if !self.rest.starts_with("[]") && (self.eat("<") || self.eat("[")) {
            let mut arguments = Vec::new();
            // A list may end with a comma.
            while arguments.is_empty() || (self.eat(",") && !self.rest.trim_start().starts_with(']')) {
                let constant = if ty.is_literal() { self.constant() } else { None };
                arguments.push(constant.unwrap_or_else(|| self.union(depth + 1)));
                self.eat("*");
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
        let is_marked =
            self.rest.strip_prefix('?').filter(|rest| !rest.starts_with(' ')).map(|rest| self.rest = rest);
        if is_nullable || is_marked.is_some() { Type::of(Type::NULLABLE, [ty]) } else { ty }
    }

    fn constant(&mut self) -> Option<Type> {
        let rest = self.rest.trim_start();
        if let Some(quote) = rest.chars().next().filter(|first| "\"'".contains(*first)) {
            let (text, rest) = rest[1..].split_once(quote)?;
            self.rest = rest;
            return Some(Type::constant(Type::TEXT, text));
        }
        let (number, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit() && c != '-')?);
        number.parse::<i64>().ok()?;
        self.rest = rest;
        Some(Type::constant(Type::INTEGER, number))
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
        let is_filler = |c: char| c.is_whitespace() || "\"':".contains(c);
        self.rest = self.rest.trim_start_matches(is_filler);
        while self.rest.starts_with("# ") {
            self.rest = self.rest.split_once('\n').unwrap_or_default().1.trim_start_matches(is_filler);
        }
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
            ("Literal['on-loan', \"a, b\", -1, None,] | None", "|(Literal(\"on-loan \"a, b #-1 None) None)"),
            ("Union[A,  # The usual one.\n B]", "Union(A B)"),
        ] {
            assert_eq!(shown(&Type::parse(text)), expected);
        }
    }
}
