//! Content lines, and the components that they nest into.

use std::sync::LazyLock;

use precedent_base::Decoded;
use regex::bytes::Regex;

use crate::Error;

const DEEPEST: usize = 16;
/// These never nest, so the start of one ends another whose `END` was lost.
const TOP_LEVEL: [&str; 5] = ["VEVENT", "VTODO", "VJOURNAL", "VFREEBUSY", "VTIMEZONE"];

#[derive(Debug, Default)]
pub(crate) struct Component {
    pub(crate) name: String,
    pub(crate) line: u32,
    pub(crate) properties: Vec<Property>,
    pub(crate) children: Vec<Component>,
    pub(crate) is_closed: bool,
}

#[derive(Debug)]
pub(crate) struct Property {
    pub(crate) name: String,
    parameters: Vec<(String, String)>,
    pub(crate) value: String,
}

impl Component {
    pub(crate) fn all(&self, name: &str) -> impl Iterator<Item = &Property> {
        self.properties.iter().filter(move |property| property.name == name && !property.value.is_empty())
    }

    pub(crate) fn first(&self, name: &str) -> Option<&Property> {
        self.all(name).next()
    }

    pub(crate) fn value(&self, name: &str) -> &str {
        self.first(name).map_or("", |property| &property.value)
    }

    pub(crate) fn is(&self, name: &str, value: &str) -> bool {
        self.value(name).eq_ignore_ascii_case(value)
    }
}

impl Property {
    pub(crate) fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    fn parse(line: &str) -> Option<Self> {
        let name = line[..line.find([';', ':'])?].trim().to_ascii_uppercase();
        let mut is_quoted = false;
        let mut marks = Vec::from_iter(line.char_indices().filter(|&(_, character)| {
            is_quoted ^= character == '"';
            !is_quoted && matches!(character, ';' | ':')
        }));
        // Outlook leaves a zone such as `(UTC+01:00) Berlin` unquoted, but no date holds a colon.
        let is_dated = ["DTSTART", "DTEND", "DUE", "EXDATE", "RDATE", "RECURRENCE-ID"].contains(&&*name);
        let mut colons = marks.iter().filter(|(_, mark)| *mark == ':').map(|&(at, _)| at);
        let starts_a_date = |&at: &usize| line[at + 1..].trim().bytes().take(4).all(|b| b.is_ascii_digit());
        let colon = colons.clone().find(|at| is_dated && starts_a_date(at)).or_else(|| colons.next())?;
        marks.retain(|&(at, mark)| at == colon || (at < colon && mark == ';'));
        let parameters = marks.windows(2).filter_map(|pair| {
            let (key, value) = line[pair[0].0 + 1..pair[1].0].split_once('=')?;
            Some((key.trim().to_ascii_uppercase(), value.trim().trim_matches('"').to_owned()))
        });
        Some(Self { name, parameters: parameters.collect(), value: line[colon + 1..].trim().to_owned() })
    }
}

/// Every `VCALENDAR` in a file. A line that is no property is passed over, as calendar programs do.
pub(crate) fn calendars(text: &str) -> Result<Vec<Component>, Error> {
    let mut open = vec![Component::default()];
    for (line, text) in unfolded(text) {
        // Files that were joined end to end each bring their byte order mark.
        let Some(property) = Property::parse(text.trim_start_matches('\u{feff}')) else { continue };
        match &*property.name {
            "BEGIN" => {
                let name = property.value.to_ascii_uppercase();
                let parent = open.iter().rposition(|component| component.name == "VCALENDAR");
                match parent {
                    Some(parent) if TOP_LEVEL.contains(&&*name) => close_down_to(&mut open, parent + 1),
                    Some(_) if name != "VCALENDAR" => {}
                    _ if name == "VCALENDAR" => close_down_to(&mut open, 1),
                    _ => continue,
                }
                if open.len() > DEEPEST {
                    return Err(Error::TooDeep { line, most: DEEPEST });
                }
                open.push(Component { name, line, ..Component::default() });
            }
            "END" => {
                let is_named = |component: &Component| component.name.eq_ignore_ascii_case(&property.value);
                if let Some(depth) = open.iter().rposition(is_named).filter(|&depth| depth > 0) {
                    open[depth].is_closed = true;
                    close_down_to(&mut open, depth);
                }
            }
            _ => open.last_mut().into_iter().zip([property]).for_each(|(it, new)| it.properties.push(new)),
        }
    }
    close_down_to(&mut open, 1);
    Ok(open.remove(0).children)
}

fn close_down_to(open: &mut Vec<Component>, depth: usize) {
    while open.len() > depth {
        let closed = open.remove(open.len() - 1);
        let parent = open.len() - 1;
        open[parent].children.push(closed);
    }
}

/// RFC 5545 lets a fold fall inside a character, so such a fold is first moved to the character's end.
pub(crate) fn decoded(bytes: &[u8]) -> Decoded {
    static FOLD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)(\r*[\r\n][ \t])([\x80-\xbf]+)").expect("the pattern is valid"));
    Decoded::of(&FOLD.replace_all(bytes, b"$2$1"))
}

fn unfolded(text: &str) -> Vec<(u32, String)> {
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    let mut lines: Vec<(u32, String)> = Vec::new();
    for (number, line) in (1..).zip(text.split(ending)) {
        let line = line.trim_end_matches('\r');
        match (line.strip_prefix([' ', '\t']), lines.last_mut()) {
            _ if line.is_empty() => {}
            (Some(rest), Some((_, joined))) => joined.push_str(rest),
            _ => lines.push((number, line.to_owned())),
        }
    }
    lines
}
