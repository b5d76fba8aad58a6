//! Jackson's naming strategies and Gson's policies.

use api_model::Name;
use api_source::summary::{Expr, config_key};

use crate::common::beans::capitalized;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Naming {
    #[default]
    Same,
    Lower,
    UpperCamel,
    Snake,
    UpperSnake,
    /// Jackson's kebab and dot case.
    Separated(char),
    /// Gson's, in which each capital starts a word.
    LowerWords(char),
    UpperWords,
    UpperCamelWords,
    /// The application's own.
    Unknown,
}

impl Naming {
    /// From a constant, a class or an instance.
    pub(super) fn of(expression: &Expr) -> Self {
        match expression {
            Expr::Type(ty) => Self::named(&ty.name),
            Expr::New(new) if new.body.is_none() => Self::named(&new.ty.name),
            Expr::Member(class, name, _) if name == "INSTANCE" => Self::of(class),
            other => other.last_name().map_or(Self::Unknown, |name| Self::named(&name)),
        }
    }

    pub(super) fn named(name: &str) -> Self {
        let key = config_key(name.rsplit(['.', '$']).next().unwrap_or(name));
        match key.trim_end_matches("strategy") {
            "" | "lowercamelcase" | "propertynaming" | "identity" => Self::Same,
            "lowercase" => Self::Lower,
            "uppercamelcase" | "pascalcase" => Self::UpperCamel,
            "snakecase" | "camelcasetolowercasewithunderscores" => Self::Snake,
            "lowercasewithunderscores" if key.ends_with("strategy") => Self::Snake,
            "uppersnakecase" => Self::UpperSnake,
            "kebabcase" => Self::Separated('-'),
            "lowerdotcase" => Self::Separated('.'),
            "lowercasewithunderscores" => Self::LowerWords('_'),
            "lowercasewithdashes" => Self::LowerWords('-'),
            "lowercasewithdots" => Self::LowerWords('.'),
            "uppercasewithunderscores" => Self::UpperWords,
            "uppercamelcasewithspaces" => Self::UpperCamelWords,
            _ => Self::Unknown,
        }
    }

    pub(super) fn apply(self, name: Name) -> Name {
        match self {
            Self::Same | Self::Unknown => return name,
            Self::Lower => name.to_lowercase(),
            Self::UpperCamel => capitalized(&name),
            Self::Snake => snake(&name),
            Self::UpperSnake => snake(&name).to_uppercase(),
            Self::Separated(separator) => separated(&name, separator),
            Self::LowerWords(separator) => words(&name, separator).to_lowercase(),
            Self::UpperWords => words(&name, '_').to_uppercase(),
            Self::UpperCamelWords => with_capital_letter(&words(&name, ' ')),
        }
        .into()
    }
}

/// Gson passes over what is no letter: `_title` is `_Title`.
pub(super) fn with_capital_letter(name: &str) -> String {
    let (before, rest) = name.split_at(name.find(char::is_alphabetic).unwrap_or(0));
    format!("{before}{}", capitalized(rest))
}

/// A run of capitals takes the lower-case letters after it: `myURLPath` is `my_urlpath`.
fn snake(name: &str) -> String {
    let (mut result, mut follows_capital) = (String::new(), false);
    for letter in name.strip_prefix('_').unwrap_or(name).chars() {
        if letter.is_uppercase() && !follows_capital && !result.is_empty() && !result.ends_with('_') {
            result.push('_');
        }
        follows_capital = letter.is_uppercase();
        result.extend(letter.to_lowercase());
    }
    result
}

/// The last of a run of capitals starts the next word: `myURLPath` is `my-url-path`.
fn separated(name: &str, separator: char) -> String {
    let (mut result, mut capitals) = (Vec::new(), 0);
    for letter in name.chars() {
        match (letter.is_uppercase(), capitals) {
            (true, 0) if !result.is_empty() => result.push(separator),
            (false, 2..) => result.insert(result.len() - 1, separator),
            _ => {}
        }
        capitals = if letter.is_uppercase() { capitals + 1 } else { 0 };
        result.extend(letter.to_lowercase());
    }
    result.into_iter().collect()
}

fn words(name: &str, separator: char) -> String {
    let spaced = |(at, letter): (usize, char)| {
        (at > 0 && letter.is_uppercase()).then_some(separator).into_iter().chain([letter])
    };
    name.char_indices().flat_map(spaced).collect()
}
