//! The headings and labels that say what the lines after them are.

use std::sync::LazyLock;

use precedent_base::text::pattern;
use regex::Regex;

use super::speaker;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    /// "Action items": each line is one.
    Actions,
    /// "Action items from last time": each line was agreed before, perhaps in other words.
    Carried,
    /// "Next steps" or "Tasks", whose lines may also be wishes.
    Steps,
    Completed,
    /// "Definition of done": its lines tell what is to be true, and report nothing.
    Criteria,
}

static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^[^a-zA-Z]*(?i-u:((?:completed|done|closed|finished)(?: (?:action ?items?|actions|items|tasks|since [a-z ]*))?|(?:action items|actions) \(?(?:completed|done|closed))",
        r"|(definition of done|done when|(?:acceptance|success|exit) criteria|(?:desired|expected) outcomes?|examples?|template)",
        r"|(?:(?:new|open|agreed|my|our|all|other|previous|prior|past|last|old|current|outstanding|pending|ongoing|recurring|remaining|carried|over|review",
        r"|check|summary|status|list|recap|updates?|follow[- ]?up|of|on|the|(?:meeting|week|month|today)(?:'?s)?|decisions (?:and|&)) )*",
        r"(?:(action[ -]?(?:items?|points?)|action|ais)|actions|next steps?|to-? ?dos?|follow[- ]?ups?|tasks)",
        r"(?: (?:and|&|/|-|from|for|resulting|arising|carried) [a-z0-9' ]*| (?:review|updates?|status|list|log|summary)| ?\([ -~]*\))?)[^a-zA-Z]*$",
    ))
});
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^\s*(?:[\[(]?(?:(?i-u:(?:new )?action[ -]?(?:items?|points?)?|to-?do|next steps?|follow[- ]?up)|AI|AP)",
        r"(?: ?#?[0-9]+)?(?:[\])]:?|:| [-–—]) *|(?:AI|TODO|ACTION|Action) ?([(\[@])",
        r"|(?i-u:action(?:[ -](?:item|point))?)(?: (?:for|on))? ((?:\p{Lu}[\w.'’-]*(?: and | & |, |/| )?){1,5}?)(?::| to | will )|(?:TODO|ACTION) )",
    ))
});

impl Section {
    /// A line that is no heading must say nothing else, since "Send the action items" is one of them.
    pub(super) fn headed(title: &str, is_heading: bool) -> Option<Self> {
        static CARRIED: LazyLock<Regex> =
            LazyLock::new(|| pattern("previous|prior|past|last|old|outstanding|pending|carried|review"));
        let title = title.replace('’', "'").to_lowercase();
        let named = [(1, Self::Completed), (2, Self::Criteria), (3, Self::Actions)];
        let section = match HEADING.captures(&title) {
            Some(found) => named
                .into_iter()
                .find(|(group, _)| found.get(*group).is_some())
                .map_or(Self::Steps, |it| it.1),
            None if is_heading && ["action item", "action point"].iter().any(|it| title.contains(it)) => {
                Self::Actions
            }
            None => return None,
        };
        Some(if matches!(section, Self::Actions | Self::Steps) && CARRIED.is_match(&title) {
            Self::Carried
        } else {
            section
        })
    }

    pub(crate) fn lists_tasks(self) -> bool {
        self != Self::Criteria
    }
}

/// Where the task starts after "Action:", or its owner in "AI(dana):" and "Action Dana to".
pub(crate) fn after_action_label(text: &str) -> Option<usize> {
    let found = LABEL.captures(text)?;
    if let Some(names) = found.get(2) {
        let first = names.as_str().split([' ', '/', ',']).next()?;
        return (speaker::is_owner(first) || text.trim_start().starts_with("ACTION"))
            .then_some(names.start());
    }
    Some(found.get(1).map_or(found.get_match().end(), |bracket| bracket.start()))
}
