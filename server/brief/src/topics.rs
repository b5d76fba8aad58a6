//! What an event is about: its categories, the user's own words that it holds, and a few broad themes.

use std::sync::LazyLock;

use precedent_base::words::stem;

use crate::{event::Event, stated::Stated};

/// Many feeds have no categories, and an interest in music should find a jazz night.
const THEMES: [(&str, &str); 14] = [
    (
        "music",
        "concert jazz choir orchestra band gig karaoke recital opera symphony guitar piano songwriting",
    ),
    (
        "sport",
        "football soccer basketball volleyball tennis cricket rugby hockey badminton frisbee swimming marathon 5k yoga gym fitness climbing",
    ),
    ("programming", "coding hackathon python java javascript rust linux software developer algorithms"),
    ("technology", "tech robotics ai electronics arduino cybersecurity hackathon"),
    ("careers", "internship resume cv recruiting interview employer networking job"),
    ("art", "painting drawing gallery exhibition sculpture pottery photography sketching crafts"),
    ("theatre", "theater drama improv comedy"),
    ("film", "movie cinema documentary"),
    ("games", "chess esports trivia tabletop poker"),
    ("science", "physics chemistry biology astronomy neuroscience mathematics"),
    ("business", "startup entrepreneurship finance investing marketing"),
    ("food", "cooking baking potluck barbecue tasting"),
    ("outdoors", "hike camping kayaking birdwatching"),
    ("volunteering", "charity fundraiser cleanup donation"),
];

static THEME_WORDS: LazyLock<Vec<(&str, Vec<String>)>> =
    LazyLock::new(|| THEMES.iter().map(|(name, words)| (*name, stems(&format!("{name} {words}")))).collect());

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Topic {
    pub(crate) name: String,
    pub(crate) key: String,
    /// The stems that show it. Two topics that rest on the same word are one.
    pub(crate) signs: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub(crate) category: String,
    pub(crate) topics: Vec<Topic>,
}

impl Topic {
    pub(crate) fn named(name: &str) -> Self {
        let signs = stems(name);
        Self { name: name.to_lowercase(), key: signs.join(" "), signs }
    }
}

impl Reading {
    pub(crate) fn of(event: &Event, stated: &Stated) -> Self {
        let entry = &event.entry;
        let heading = stems(&format!("{} {}", entry.summary, entry.categories.join(" ")));
        let (about, hosts) = (stems(&entry.about), [stems(&entry.organizer), stems(&event.calendar)]);
        let themes = THEME_WORDS.iter().filter_map(|(name, words)| {
            let signs: Vec<_> = words.iter().filter(|word| heading.contains(word)).cloned().collect();
            (!signs.is_empty()).then(|| Topic { signs, ..Topic::named(name) })
        });
        let mut topics: Vec<_> =
            entry.categories.iter().map(|name| Topic::named(name)).chain(themes).collect();
        topics.retain(|topic| !topic.key.is_empty());
        // With nothing else to go by, a series that keeps its title is a category of its own.
        topics.extend(topics.is_empty().then(|| Topic::named(&entry.summary)));
        let category = topics[0].name.clone();
        for said in stated.all() {
            let topic = Topic::named(&said.name);
            if [&heading, &about].into_iter().chain(&hosts).any(|text| holds(text, &topic.signs)) {
                topics.push(topic);
            }
        }
        let mut seen = std::collections::BTreeSet::new();
        topics.retain(|topic| seen.insert(topic.key.clone()));
        Self { category, topics }
    }
}

pub(crate) fn stems(text: &str) -> Vec<String> {
    let text = text.to_lowercase();
    let words = text
        .split(|c: char| !c.is_alphanumeric() && !"+#".contains(c))
        .map(|it| it.trim_start_matches(['#', '+']));
    words.filter(|word| !word.is_empty()).map(stem).collect()
}

/// The same for "Sports" and "sport".
pub(crate) fn key_of(name: &str) -> String {
    stems(name).join(" ")
}

fn holds(text: &[String], phrase: &[String]) -> bool {
    !phrase.is_empty() && text.windows(phrase.len()).any(|words| words == phrase)
}
