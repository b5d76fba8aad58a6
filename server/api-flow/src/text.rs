//! Strings that are only partly known. A hole stands for an unknown piece, and a hint names the setting
//! or variable that a piece came from, which often names the provider.

use api_model::{
    Name, Scalar,
    url::{HINT_END, HINT_START, HOLE},
};
use api_source::{environment::key_and_default, index::is_key_like};

use crate::{
    arguments::Arguments,
    machine::Machine,
    value::{Atom, Value},
};

const MAX_ALTERNATIVES: usize = 12;
const MAX_LENGTH: usize = 400;
/// A text is never freed, so a long one counts against the budget.
const BYTES_PER_RECORD: usize = 100;

pub fn hinted(hint: &str, text: &str) -> Atom {
    Atom::Text(format!("{HINT_START}{hint}{HINT_END}{text}").into())
}

/// A string that can be a key: nothing in it is unknown.
pub fn is_exact(text: &str) -> bool {
    !text.contains([HOLE, HINT_START])
}

/// A path, or a piece of a URL that comes from a setting.
pub fn is_url_like(text: &str) -> bool {
    (text.contains('/') || text.starts_with(HINT_START)) && !text.contains([' ', '<', '\n'])
}

impl Machine<'_> {
    /// Every way to spell a value inside a string.
    pub fn spellings(&self, value: &Value) -> Vec<Name> {
        let mut known: Vec<Name> = value.texts().collect();
        if known.is_empty() {
            for atom in value.atoms() {
                if let Atom::Library(path) = atom {
                    known.extend(
                        self.setting(path.rsplit('.').next().unwrap_or_default(), &Value::default()).texts(),
                    );
                }
            }
        }
        if known.is_empty() { vec![HOLE.to_string().into()] } else { known }
    }

    pub fn concatenate(&self, pieces: &[Value]) -> Value {
        let mut joined = vec![String::new()];
        for piece in pieces {
            if joined.iter().all(|text| text.len() > MAX_LENGTH) {
                break;
            }
            let spellings = self.spellings(piece);
            self.budget.charge(joined.len());
            let combined =
                joined.iter().flat_map(|start| spellings.iter().map(move |end| format!("{start}{end}")));
            joined = combined.take(MAX_ALTERNATIVES).collect();
        }
        self.budget.charge_records(joined.iter().map(|text| text.len() / BYTES_PER_RECORD).sum());
        joined.iter().map(|text| text_atom(text)).collect()
    }

    /// A piece that is empty or only a query brings no slash, which would end the path.
    pub fn join_paths(&self, pieces: &[Value]) -> Value {
        let after_slash = |text: Name| {
            Atom::Text(if text.is_empty() || text.starts_with('?') {
                text
            } else {
                format!("/{text}").into()
            })
        };
        let rest =
            pieces.iter().skip(1).map(|piece| self.spellings(piece).into_iter().map(after_slash).collect());
        self.concatenate(&Vec::from_iter(pieces.first().cloned().into_iter().chain(rest)))
    }

    /// The configured values of a key, and its default.
    pub fn setting(&self, key: &str, default: &Value) -> Value {
        let configured = self.program.environment.values(key).into_iter().map(|value| hinted(key, &value));
        let found: Value = configured.chain(default.texts().map(|text| hinted(key, &text))).collect();
        if found.is_empty() { hinted(key, &HOLE.to_string()).into() } else { found }
    }

    /// Replaces each `${key:default}`.
    pub fn with_settings(&self, text: &str) -> Value {
        let Some((before, (placeholder, after))) =
            text.split_once("${").and_then(|(b, r)| Some((b, r.split_once('}')?)))
        else {
            return Value::text(text);
        };
        let (key, default) = key_and_default(placeholder);
        let default = default.map(Value::text).unwrap_or_default();
        self.concatenate(&[Value::text(before), self.setting(key, &default), self.with_settings(after)])
    }

    /// Fills `{}`, `{name}`, `{0[key]}`, `%s` and `%(name)s`. A name may be a key of what is given, which is then read.
    pub fn format(&mut self, template: &Value, arguments: &Arguments) -> Value {
        let fill = |template: Name| {
            let (mut pieces, mut rest, mut next) = (Vec::new(), template.as_str(), 0);
            while let Some((before, field, after)) = placeholder_in(rest) {
                let (name, path) = field.split_at(field.find(['.', '[']).unwrap_or(field.len()));
                let value = match (arguments.named(name), name.parse()) {
                    (Some(named), _) => named.clone(),
                    (_, Ok(position)) => arguments.at(position),
                    _ if is_key_like(name) && rest[before.len()..].starts_with("%(") => {
                        self.member(&arguments.at(0), name.into(), arguments.site)
                    }
                    _ if is_key_like(name) && !arguments.keywords.is_empty() => {
                        self.member(&arguments.keywords, name.into(), arguments.site)
                    }
                    _ => arguments.at(next),
                };
                pieces.extend([Value::text(before), self.member_at(&value, path, arguments.site)]);
                (rest, next) = (after, next + 1);
            }
            pieces.push(Value::text(rest));
            self.concatenate(&pieces)
        };
        template.texts().map(fill).collect::<Value>().or_unknown()
    }
}

/// The text before the first placeholder, what that names, and the text after it.
fn placeholder_in(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_at(text.find(['{', '%'])?);
    let (field, after) = match rest.split_at(1) {
        ("{", inside) => inside
            .split_once('}')
            .map(|(field, after)| (field.split([':', '!']).next().unwrap_or(field), after))?,
        (_, inside) => {
            let (name, form) =
                inside.strip_prefix('(').and_then(|named| named.split_once(')')).unwrap_or(("", inside));
            (name, form.split_once(['s', 'd', 'f', 'r'])?.1)
        }
    };
    Some((before, field, after))
}

pub fn text_atom(text: &str) -> Atom {
    let is_prose = text.len() > MAX_LENGTH || (text.contains(' ') && !text.contains('/'));
    if is_prose { Atom::Scalar(Scalar::Text) } else { Atom::Text(text.into()) }
}
