//! Secrets that are known by the name before them, in settings, commands, code and prose.
//!
//! Three things are weighed: how surely the name means a secret, how the value is joined to it, and what the value
//! looks like. `DB_PASSWORD=x` is a secret; `password = form.password` and "the password is rotated" are not.

use std::{ops::Range, sync::LazyLock};

use heck::ToSnakeCase;
use precedent_base::text::pattern;
use regex::Regex;

use crate::value::{is_code, is_description, is_password_like, is_placeholder, is_random};

/// How many bytes of a value are looked at to judge it, which keeps the work linear.
const JUDGED_BYTES: usize = 200;

/// Words that make the `key` after them a secret one.
const KEY_KINDS: [&str; 14] = [
    "api",
    "access",
    "account",
    "app",
    "auth",
    "client",
    "encryption",
    "licence",
    "license",
    "master",
    "private",
    "secret",
    "signing",
    "subscription",
];

static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)[a-z0-9_.-]*(?:pass|pwd|secret|token|key|credential|auth|sig|sess|cookie|salt)[a-z0-9_-]*",
    )
});

/// What follows a name, up to its value. Each group is a [`Joint`].
static JOINT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:(?<mention> (?:(?:for|of|to|on) (?:[^\s]+ ){1,4}?)?(?:is|was|to)(?: now| still)?:? )",
        r"|(?<operand>[\x22']?[(,] ?| *===? *)",
        r"|(?<setting>=>?|>)",
        r"|(?<assignment>[\x22']?\]?(?:: ?[A-Za-z]+)? *(?::=|=>|=) *)",
        r"|(?<label>[\x22'*?]* ?(?:\([^()\n]*\))?(?::\**|[|›→]|\s+value:)[ \t]*)",
        r"|(?<space> +))",
    ))
});

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    /// Such as `key` or `session_id`, which often name something else.
    Hint,
    /// Such as `token` or `apiKey`.
    Key,
    Password,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Joint {
    /// `NAME=value`, `--name value` or `<name>value`.
    Setting,
    /// `name = value`.
    Assignment,
    /// `name: value`, or a table's next cell.
    Label,
    /// "name is value".
    Mention,
    /// `name("value")`, `("name", "value")` or `name == "value"`.
    Operand,
    Space,
}

struct Value<'t> {
    start: usize,
    text: &'t str,
    is_quoted: bool,
    /// The rest of the text.
    after: &'t str,
}

pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let (mut secrets, mut from) = (Vec::new(), 0);
    while let Some(name) = NAME.find_at(text, from) {
        let secret = secret_after(text, name.range());
        from = secret.as_ref().map_or(name.end(), |secret| secret.end);
        secrets.extend(secret);
    }
    secrets
}

fn secret_after(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let (spelling, before) = (&text[name.clone()], &text[..name.start]);
    let (joint, length) = Joint::at(judged(&text[name.end..]), spelling)?;
    // The next setting of a connection string, or the next parameter of an address, is no part of the value.
    let separator = if before.ends_with(['?', '&']) { '&' } else { ';' };
    let value = Value::at(text, name.end + length, separator)?;
    if !value.is_secret(Name::of(spelling, before)?, spelling, joint) {
        return None;
    }
    // A long value goes on past what was judged.
    let is_cut = value.text.len() + 4 > JUDGED_BYTES;
    let is_end = |character| character == separator || ends_any_value(character);
    let rest = if is_cut { value.after.find(is_end).unwrap_or(value.after.len()) } else { 0 };
    Some(value.start..value.start + value.text.len() + rest)
}

fn judged(text: &str) -> &str {
    &text[..text.floor_char_boundary(JUDGED_BYTES)]
}

fn ends_any_value(character: char) -> bool {
    character.is_whitespace() || "\"'`".contains(character)
}

impl Name {
    /// `before` may end in the first word of a name that has two, such as "API key".
    fn of(spelling: &str, before: &str) -> Option<Self> {
        let snake = spelling.trim_end_matches(|it: char| it.is_ascii_digit()).to_snake_case();
        let words: Vec<_> = snake.split('_').collect();
        let (last, others) = words.split_last()?;
        let ends = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
        let previous = match others.last() {
            Some(word) => word,
            None => before.strip_suffix(' ').unwrap_or("").rsplit(|it: char| !it.is_alphabetic()).next()?,
        };
        let is_kind = |word: &str| KEY_KINDS.iter().any(|kind| kind.eq_ignore_ascii_case(word));
        let is_secret_key = last
            .strip_suffix("key")
            .is_some_and(|kind| is_kind(kind) || kind.is_empty() && is_kind(previous));
        let hints = [
            "password",
            "pass",
            "secret",
            "token",
            "key",
            "apikey",
            "credential",
            "credentials",
            "auth",
            "authorization",
            "sig",
            "signature",
            "session",
            "sessionid",
            "jsessionid",
            "phpsessid",
            "cookie",
            "salt",
        ];
        if ends(&["password", "passwd", "passphrase", "passcode", "pwd"]) {
            Some(Self::Password)
        } else if ends(&["secret", "token"]) || is_secret_key || (*last == "pass" && !others.is_empty()) {
            Some(Self::Key)
        } else {
            words.iter().any(|word| hints.contains(word)).then_some(Self::Hint)
        }
    }
}

impl Joint {
    /// With its length.
    fn at(text: &str, name: &str) -> Option<(Self, usize)> {
        let found = JOINT.captures(text)?;
        let groups = [
            ("mention", Self::Mention),
            ("operand", Self::Operand),
            ("setting", Self::Setting),
            ("assignment", Self::Assignment),
            ("label", Self::Label),
            ("space", Self::Space),
        ];
        groups.into_iter().find_map(|(group, joint)| Some((joint, found.name(group)?.end()))).map(
            |(joint, length)| {
                // After an option, a word may as well be prose about it.
                (if joint == Self::Space && name.starts_with("--") { Self::Label } else { joint }, length)
            },
        )
    }
}

impl<'t> Value<'t> {
    fn at(whole: &'t str, start: usize, separator: char) -> Option<Self> {
        let rest = judged(&whole[start..]);
        let quotes = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’')];
        let (start, text, is_quoted) = match quotes.into_iter().find(|&(open, _)| rest.starts_with(open)) {
            Some((open, close)) => {
                let inner = rest[open.len_utf8()..].split([close, '\n']).next()?;
                // In `input("Password: ")`, the mark ends a string.
                if inner.starts_with([' ', ')', ',', ';', '+', '.']) {
                    return None;
                }
                (start + open.len_utf8(), inner, true)
            }
            None => {
                let word = rest.split(char::is_whitespace).next()?;
                let word = word.split("</").next()?.split(separator).next()?;
                (start, word.split(ends_any_value).next()?.trim_end_matches([',', '.', ':', ')', '}']), false)
            }
        };
        (!text.is_empty()).then(|| Self { start, text, is_quoted, after: &whole[start + text.len()..] })
    }

    fn is_secret(&self, name: Name, spelling: &str, joint: Joint) -> bool {
        if is_placeholder(self.text) || (!self.is_quoted && is_code(self.text)) {
            return false;
        }
        let (is_one_word, lower) = (!self.text.contains(' '), self.text.to_lowercase());
        let is_described = is_description(self.text);
        if is_one_word && is_random(self.text) && !is_described {
            return name > Name::Hint || !matches!(joint, Joint::Space | Joint::Mention | Joint::Operand);
        }
        // As in `self.password = password1`, and in a message about a password.
        let repeats_name = ["password", "token", "secret", "key"].iter().any(|word| lower.contains(word));
        let is_variable = !spelling.contains(|it: char| it.is_ascii_lowercase());
        let is_mixed = is_one_word && is_password_like(self.text) && !is_described;
        match joint {
            _ if name == Name::Hint => false,
            Joint::Operand => is_mixed && self.is_quoted,
            Joint::Space | Joint::Mention => {
                is_mixed
                    && (name == Name::Password || self.is_quoted)
                    && !self.is_identifier_like(repeats_name)
            }
            _ if self.is_quoted && name == Name::Password => {
                is_one_word && !is_described || !is_one_word && !repeats_name
            }
            _ if self.is_quoted => is_one_word && self.text.len() >= 6 && !is_described,
            Joint::Setting if is_variable || spelling.starts_with("--") => true,
            // An argument by name is followed by the next, or by the call's end.
            Joint::Setting if name == Name::Password && !self.after.starts_with([',', ')']) => {
                is_mixed || !(repeats_name || is_described)
            }
            _ if is_mixed => !self.is_identifier_like(repeats_name),
            Joint::Assignment if !is_variable => false,
            _ => name == Name::Password && self.is_lone_word() && !repeats_name && !is_described,
        }
    }

    fn is_identifier_like(&self, repeats_name: bool) -> bool {
        let is_name = self.text.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        !self.is_quoted
            && is_name
            && repeats_name
            && self.text.matches(|it: char| it.is_ascii_digit()).count() < 2
    }

    /// Nothing else is said on its line, so it is no sentence's first word.
    fn is_lone_word(&self) -> bool {
        let rest = judged(self.after).lines().next().unwrap_or("").trim();
        self.text.len() >= 4
            && !self.text.contains('_')
            && (rest.is_empty() || rest.starts_with(['#', '|', ';']))
    }
}
