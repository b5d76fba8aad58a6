//! Promises about a consumer's use of an API's field, which the analyser can see kept.

use std::{collections::BTreeMap, sync::LazyLock};

use precedent_base::{Date, RelPath, text::pattern, words};
use regex::Regex;

use super::Ledger;
use crate::{Event, Kind, Origin, Promise, Source};

/// That an application uses a field, or once did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldUse {
    pub consumer: String,
    /// `None` for a consumer whose code is elsewhere.
    pub consumer_folder: Option<RelPath>,
    pub api: String,
    pub field: String,
    /// Where it was read last, with the line from 1.
    pub place: Option<(RelPath, u32)>,
    pub ended: Option<Date>,
    /// False if it ended because the consumer's folder went, which is not the same as its moving on.
    pub is_consumer_here: bool,
}

/// By the name of the field, as a task's word would be.
#[derive(Clone, Debug, Default)]
pub struct Uses(BTreeMap<String, Vec<FieldUse>>);

impl FromIterator<FieldUse> for Uses {
    fn from_iter<All: IntoIterator<Item = FieldUse>>(all: All) -> Self {
        let mut uses = Self::default();
        all.into_iter()
            .for_each(|it| uses.0.entry(spaced(&it.field).trim().to_owned()).or_default().push(it));
        uses
    }
}

/// Tasks whose whole aim is that the consumer C stops reading the fields F. The group holds the fields.
/// Any other task that names them, such as "remove F from the API once C has moved", only shows beside them.
static LEAVING: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let (fields, uses) =
        ("(F[0-9]+(?: and F[0-9]+)*)", "(?:use|uses|usage|usages|read|reads|dependency|dependence|reliance)");
    let (using, remove) = ("(?:using|reading|depending on|relying on)", "(?:remove|drop|delete|replace)");
    let forms = [
        format!("stop C {using} {fields}"),
        format!("(?:move|migrate|switch|get|take|wean|port|shift) C (?:off of|off|away from|from) {fields}"),
        format!("(?:stop|make|get|update|change) C (?:from|stop|to stop) {using} {fields}"),
        format!("(?:stop {using}|move off|migrate off|move away from) {fields} in C"),
        format!(
            "{remove} (?:last )?(?:{uses} (?:of|on) )?{fields}(?: {uses})?(?: with [^ ]+)? (?:from|in) C"
        ),
        format!("(?:remove|drop|end) C {uses} (?:of|on) {fields}"),
    ];
    let whole = |form: &String| pattern(&format!("^{form}(?: (?:to|onto|and onto) [^ ]+)?( .*)?$"));
    forms.iter().map(whole).collect()
});

/// In lower case, with a space before and after each word. `courseTitle` and `course_title` stay one word.
fn spaced(text: &str) -> String {
    let text = text.to_lowercase().replace("'s", "").replace("’s", "").replace(['-', '_'], "");
    let words: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!(" {} ", words.join(" "))
}

impl FieldUse {
    /// "E-Learning App" is also "e-learning".
    fn consumer_names(&self) -> Vec<String> {
        let name = spaced(&self.consumer);
        let short = ["app ", "service ", "application "]
            .iter()
            .find_map(|it| name.strip_suffix(it))
            .filter(|it| it.len() > 4)
            .map(str::to_owned);
        let folder =
            self.consumer_folder.as_ref().map(|folder| spaced(folder.name())).filter(|it| it.len() > 6);
        let mut names: Vec<_> =
            [spaced(&self.consumer.replace('-', " ")), name].into_iter().chain(short).chain(folder).collect();
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        names
    }
}

impl Promise {
    /// The uses whose consumer and field it names. A comment in a consumer's own code need not name the consumer,
    /// if it is plain that it means the field, and not the word.
    pub fn uses<'u>(&self, all: &'u Uses) -> Vec<&'u FieldUse> {
        let task = spaced(self.task());
        let is_inside = |folder: &RelPath| {
            let mut markers = self.statements().filter(|event| event.origin == Origin::Marker);
            !folder.is_root()
                && markers
                    .any(|event| event.source.path().is_some_and(|it| it.inside(folder.as_str()).is_some()))
        };
        let is_named = |it: &&FieldUse| {
            let without_consumer = || {
                let name = it.consumer_names().into_iter().find(|name| task.contains(name));
                name.map(|name| task.replace(&name, " "))
                    .or_else(|| it.consumer_folder.as_ref().filter(|it| is_inside(it)).map(|_| task.clone()))
            };
            let field = spaced(&it.field);
            without_consumer().is_some_and(|rest| rest.contains(&field))
        };
        let words: std::collections::BTreeSet<_> = task.split_whitespace().collect();
        let mut named: Vec<_> =
            words.into_iter().filter_map(|word| all.0.get(word)).flatten().filter(is_named).collect();
        let names_api = |it: &FieldUse| task.contains(&spaced(&it.api));
        if named.iter().any(|it| names_api(it)) {
            named.retain(|it| names_api(it));
        }
        let means_the_field = |it: &FieldUse| {
            let is_beside = |event: &Event| event.source.path() == it.place.as_ref().map(|(path, _)| path);
            it.consumer_names().iter().any(|name| task.contains(name))
                || names_api(it)
                || it.field.contains(|c: char| c == '_' || c.is_uppercase())
                || self.task().contains(&format!("`{}`", it.field))
                || self.statements().any(is_beside)
        };
        if self.uses_to_end(&named).is_none() {
            named.retain(|it| means_the_field(it));
        }
        named
    }

    /// The uses that it promises to end, and whether it promises nothing else.
    fn uses_to_end<'u>(&self, named: &[&'u FieldUse]) -> Option<(Vec<&'u FieldUse>, bool)> {
        let first = named.first().filter(|first| named.iter().all(|it| it.consumer == first.consumer))?;
        let mut task = spaced(self.task());
        match first.consumer_names().iter().find(|name| task.contains(*name)) {
            Some(name) => task = task.replace(name, " C "),
            None => task += "in C ",
        }
        let fields: BTreeMap<_, _> =
            named.iter().enumerate().map(|(number, it)| (spaced(&it.field), number)).collect();
        for it in named {
            let api = spaced(&it.api);
            task = [format!(" in{api}"), format!(" of{api}"), api]
                .iter()
                .fold(task.replace(" the ", " "), |task, api| task.replace(api, " "));
        }
        for (field, number) in &fields {
            task = task.replace(field, &format!(" F{number} "));
        }
        let words: Vec<_> = task
            .split_whitespace()
            .filter(|word| !["the", "field", "fields", "old", "deprecated", "our"].contains(word))
            .collect();
        let task = words.join(" ");
        let found = LEAVING.iter().find_map(|form| form.captures(&task))?;
        let is_left = |it: &&FieldUse| {
            found[1].split(' ').any(|word| word == format!("F{}", fields[&spaced(&it.field)]))
        };
        Some((named.iter().copied().filter(is_left).collect(), found.get(2).is_none()))
    }
}

impl Ledger {
    /// `all` holds the uses that have ended too. The analyser's word lasts only while the read stays gone.
    pub fn join(&mut self, all: &Uses) {
        for index in 0..self.promises.len() {
            let promise = &self.promises[index];
            let Some((uses, is_all)) = promise.uses_to_end(&promise.uses(all)) else { continue };
            let last =
                uses.iter().max_by_key(|it| it.ended).filter(|_| uses.iter().all(|it| it.ended.is_some()));
            let event = last.and_then(|last| {
                let on = last.ended.filter(|&on| promise.made_on().is_some_and(|made| made <= on))?;
                let (path, line) = last.place.clone()?;
                let fields: std::collections::BTreeSet<_> = uses.iter().map(|it| &it.field).collect();
                let fields = words::list(&Vec::from_iter(fields));
                let (kind, quote) = if last.is_consumer_here {
                    (
                        if is_all { Kind::Done } else { Kind::Hinted },
                        format!("{} no longer reads {fields} of {}", last.consumer, last.api),
                    )
                } else {
                    (Kind::Hinted, format!("{} is no longer in the workspace", last.consumer))
                };
                Some(Event {
                    line: Some(line),
                    ..Event::new(on, kind, Origin::Analyser, quote, Source::File(path))
                })
            });
            if !promise.events.iter().filter(|held| held.origin == Origin::Analyser).eq(&event) {
                let events = &mut self.promises[index].events;
                events.retain(|held| held.origin != Origin::Analyser);
                events.extend(event);
                self.changed(index);
            }
        }
    }
}
