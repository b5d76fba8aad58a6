//! Reads a change as people type it.

use api_model::{Name, http::status_named, surface::Part, url::http_method};

const REMOVING: &[&str] =
    &["remove", "drop", "delete", "omit", "hide", "stop", "retire", "kill", "strip", "rid", "without"];
const ADDING: &[&str] = &["add", "introduce", "expose"];
const DEPRECATING: &[&str] = &["deprecate"];
const RENAMING: &[&str] = &["rename", "move", "replace"];
const CHANGING: &[&str] = &["change", "make", "turn", "convert", "switch", "retype"];
#[rustfmt::skip]
const TYPES: &[&str] = &[
    "string", "str", "text", "int", "integer", "long", "number", "float", "double", "decimal", "bool", "boolean",
    "list", "array", "object", "uuid", "enum", "date", "nullable", "optional", "null",
];
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "the", "a", "an", "its", "our", "my", "we", "i", "if", "what", "happens", "can", "could", "should", "want", "would",
    "like", "to", "is", "it", "safe", "ok", "okay", "please", "get", "field", "fields", "property", "attribute", "key",
    "column", "endpoint", "route", "response", "responses", "payload", "json", "returning", "sending", "serving", "type",
    "class", "model", "dto", "out", "s", "will", "break", "breaks", "anything", "who", "do", "does", "going", "am",
];
const DEMANDING: &[&str] = &["require", "requires", "required", "requiring", "mandatory"];
const NULLS: &[&str] = &["null", "nullable", "none"];
const VALUES: &[&str] = &["value", "enum", "constant", "member", "literal"];
const INPUTS: &[&str] = &["parameter", "param", "query", "request", "body", "form", "input"];
const PREPOSITIONS: &[&str] = &["from", "in", "of", "on", "for"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Add,
    Deprecate,
    Remove,
    Rename { to: String },
    Retype { to: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Phrase {
    pub(super) action: Action,
    /// The names between the prepositions, such as "description" and "Course API".
    pub(super) names: Vec<String>,
    /// Filler words, one of which may be the field after all: "remove type from Course API".
    pub(super) fillers: Vec<String>,
    pub(super) endpoint: Option<(Option<Name>, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Topic {
    Demand,
    Null,
    Status,
    Header,
    Value,
    Input,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Topical {
    pub(super) topic: Topic,
    /// Where an input travels.
    pub(super) part: Part,
    /// What changes, and then what holds it.
    pub(super) names: Vec<String>,
    pub(super) to: Option<String>,
    pub(super) endpoint: Option<(Option<Name>, String)>,
}

fn is_form_of(word: &str, verbs: &[&str]) -> bool {
    let is_ending = |ending: &str| {
        matches!(ending, "" | "e" | "s" | "es" | "ed" | "ing" | "ped" | "ping" | "ted" | "ting")
    };
    verbs
        .iter()
        .any(|verb| word.to_lowercase().strip_prefix(verb.trim_end_matches('e')).is_some_and(is_ending))
}

fn is_one_of(word: &str, list: &[&str]) -> bool {
    list.contains(&word.to_lowercase().as_str())
}

fn is_constant(word: &str) -> bool {
    word.len() > 1 && word != "API" && word.chars().all(|c| c.is_uppercase() || c == '_')
}

fn spelt_out(text: &str) -> String {
    text.replace("'s ", " of_ ").replace("’s ", " of_ ").replace("->", " to ").replace('→', " to ")
}

fn words_in(text: &str) -> Vec<&str> {
    let words = text.split_whitespace().map(|word| word.trim_matches(|c| "\"'`“”‘’,.?!;:()".contains(c)));
    words.filter(|word| !word.is_empty()).collect()
}

fn take_endpoint(words: &mut Vec<&str>) -> Option<(Option<Name>, String)> {
    words.iter().position(|word| word.starts_with('/')).map(|at| {
        let path = words.remove(at).to_owned();
        (
            at.checked_sub(1)
                .and_then(|before| http_method(words[before]).inspect(|_| _ = words.remove(before))),
            path,
        )
    })
}

/// `None` unless a change to something else than a response's field or an endpoint is named.
pub(super) fn parse_topic(text: &str) -> Option<Topical> {
    let text = spelt_out(text);
    let mut words = words_in(&text);
    let endpoint = take_endpoint(&mut words);
    let has = |cues: &[&str]| words.iter().any(|word| is_one_of(word, cues));
    let is_verb =
        |word: &&str| [REMOVING, RENAMING, CHANGING, ADDING].iter().any(|verbs| is_form_of(word, verbs));
    let is_taken_away = words.iter().any(|word| is_verb(word) && !is_form_of(word, ADDING));
    let topic = match () {
        () if has(DEMANDING)
            && !has(&["not", "longer"])
            && !words.iter().any(|word| is_form_of(word, REMOVING)) =>
        {
            Topic::Demand
        }
        () if has(NULLS) => Topic::Null,
        () if !is_taken_away && !has(&["instead"]) => return None,
        () if endpoint.is_some()
            && (has(&["answering", "answer"])
                || words.iter().any(|word| word.len() == 3 && status_named(word).is_some())) =>
        {
            Topic::Status
        }
        () if has(&["header"]) => Topic::Header,
        () if has(VALUES) => Topic::Value,
        () if has(INPUTS) => Topic::Input,
        () if words.iter().any(|word| word.rsplit('.').next().is_some_and(is_constant)) => Topic::Value,
        () => return None,
    };
    let part = if has(&["header"]) {
        Part::Header
    } else if has(&["query", "parameter", "param"]) {
        Part::Query
    } else {
        Part::Body
    };
    // "return 200 instead of 201" names the new one first.
    if let Some(at) = words.iter().position(|word| *word == "instead") {
        words.drain(..=at);
    }
    let is_adding = words.iter().any(|word| is_form_of(word, ADDING));
    let marker = words
        .iter()
        .rposition(|word| is_one_of(word, &["to", "into", "as", "with"]))
        .filter(|&at| !is_adding && at + 1 < words.len());
    let to = marker.map(|at| words.remove(at + 1).to_owned()).filter(|_| topic != Topic::Null);
    let is_noise = |word: &&str| {
        is_verb(word)
            || [
                FILLER,
                DEMANDING,
                NULLS,
                VALUES,
                INPUTS,
                &["header", "answering", "answer", "be", "new", "allow", "as", "with", "into"],
            ]
            .iter()
            .any(|list| is_one_of(word, list))
    };
    let groups =
        words.split(|word| is_one_of(word, PREPOSITIONS) || *word == "of_" || (is_adding && *word == "to"));
    let names = groups.map(|group| {
        Vec::from_iter(
            group
                .iter()
                .copied()
                .filter(|word| !is_noise(word) && (topic != Topic::Status || *word != "status")),
        )
        .join(" ")
    });
    Some(Topical { topic, part, names: names.filter(|name| !name.is_empty()).collect(), to, endpoint })
}

/// `None` if no change is named.
pub(super) fn parse(text: &str) -> Option<Phrase> {
    let text = spelt_out(text);
    let mut words = words_in(&text);
    let verb = words.remove(words.iter().position(|word| {
        [REMOVING, RENAMING, CHANGING, ADDING, DEPRECATING].iter().any(|verbs| is_form_of(word, verbs))
    })?);

    let mut action = match () {
        () if is_form_of(verb, ADDING) => Action::Add,
        () if is_form_of(verb, DEPRECATING) => Action::Deprecate,
        () => Action::Remove,
    };
    if is_form_of(verb, RENAMING) || is_form_of(verb, CHANGING) {
        let marker = words
            .iter()
            .rposition(|word| is_one_of(word, &["to", "into", "as", "with"]))
            .filter(|&at| at > 0);
        let at = marker.or_else(|| {
            words.iter().rposition(|word| is_one_of(word, TYPES))?.checked_sub(1).map(|at| at + 1)
        })?;
        let end = words[at..]
            .iter()
            .position(|word| is_one_of(word, PREPOSITIONS) && *word != "of")
            .map_or(words.len(), |length| at + length);
        let target: Vec<&str> = words
            .drain(at..end)
            .skip(usize::from(marker.is_some()))
            .filter(|word| !is_one_of(word, &["a", "an", "be", "the"]))
            .collect();
        let is_type = !is_form_of(verb, RENAMING)
            && (words.contains(&"type") || target.iter().any(|word| is_one_of(word, TYPES)));
        // "from int to string" names the old type too.
        if is_type
            && let Some(old) =
                words.windows(2).position(|pair| pair[0] == "from" && is_one_of(pair[1], TYPES))
        {
            words.drain(old..old + 2);
        }
        let to = Some(target.join(" ")).filter(|to| !to.is_empty())?;
        action = if is_type { Action::Retype { to } } else { Action::Rename { to } };
    }
    let endpoint = take_endpoint(&mut words);
    let groups = words.split(|word| is_one_of(word, PREPOSITIONS) || *word == "of_");
    let names = groups.map(|group| {
        group.iter().filter(|word| !is_one_of(word, FILLER)).copied().collect::<Vec<_>>().join(" ")
    });
    let fillers =
        words.iter().filter(|word| is_one_of(word, FILLER)).map(|word| (*word).to_owned()).collect();
    Some(Phrase { action, names: names.filter(|name| !name.is_empty()).collect(), fillers, endpoint })
}

#[cfg(test)]
mod tests {
    use super::{Action, parse};

    #[test]
    fn changes_are_read_as_people_type_them() {
        let (rename, retype) =
            (|to: &str| Action::Rename { to: to.into() }, |to: &str| Action::Retype { to: to.into() });
        for (text, action, names) in [
            ("drop the description field from course-api", Action::Remove, vec!["description", "course-api"]),
            (
                "What if we remove `description` from the Course API?",
                Action::Remove,
                vec!["description", "Course API"],
            ),
            ("rename Course.description to summary", rename("summary"), vec!["Course.description"]),
            ("rename title to name in Course API", rename("name"), vec!["title", "Course API"]),
            ("change Course API's id from long to string", retype("string"), vec!["Course API", "id"]),
            ("make credits a string", retype("string"), vec!["credits"]),
        ] {
            let phrase = parse(text).unwrap();
            assert_eq!(
                (phrase.action, phrase.names),
                (action, names.into_iter().map(String::from).collect()),
                "{text}"
            );
        }
        assert_eq!(parse("how is the weather"), None);
    }
}
