//! The marks with which minutes say how an action item stands: struck out, ticked, "[DONE]", "PENDING".

use std::{ops::Range, sync::LazyLock};

use precedent_base::text::pattern;
use regex::Regex;

use crate::Kind;

const TICK: &str = r"[✅✔✓☑]\x{FE0F}?|:(?:white_check_mark|heavy_check_mark|ballot_box_with_check):";
const DONE: &str = "done|completed?|finished|closed|resolved";
const DROPPED: &str = "cancell?ed|dropped|abandoned|obsolete|withdrawn|won['’]?t (?:do|fix)|no longer (?:needed|relevant|required)";
const OPEN: &str = "new|open|pending|on-?going|in[ -]pro(?:gr|c)ess|wip|no updates?|carried (?:over|forward)|carry[ -]?over|not (?:yet )?(?:done|started)|blocked|on hold";

fn compiled(source: &str) -> Regex {
    let any = format!("{DONE}|{DROPPED}|{OPEN}");
    pattern(&source.replace("TICK", TICK).replace("SHOUTED", &any.to_uppercase()).replace("STATUS", &any))
}

static LEADING: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r"^\s*(?:TICK|[\[(](?i:STATUS)[\])]|(?:SHOUTED)\b|(?i-u:done|completed|cancell?ed) ?[:–-])[\s:–-]*",
    )
});
/// In capitals a mark may stand anywhere. Otherwise it is set apart, and is all that its clause says.
static TRAILING: LazyLock<Regex> = LazyLock::new(|| {
    compiled(concat!(
        r"\s*(?:TICK)|[\s(\[:–—=>-]+(?:(?:NOT|ALMOST|NEARLY|MOSTLY|PARTLY|PARTIALLY) )?(?:SHOUTED)\b",
        r"|(?:\s*[(\[]|\s+[–—-]+\s*|\s*[-=]>\s*|\s*→\s*|[:.;,]\s+)",
        r"(?i:(?:status: )?(?:(?:this|it|that) (?:was|is|has been) )?(?:now |already |all |still |almost |nearly |mostly |partly |partially )?",
        r"(?:STATUS))(?:\s*(?:$|[)\].,;:!(–—-]|TICK)| (?:on|in|at|via|by|see|last|today|yesterday|[0-9#]|https?:))",
    ))
});
static STRUCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:[^~<]{0,60}(?::|\s-|\sto)\**\s+|[*_]*)(?:~~|<s>|<del>|<strike>)\s*\S+\s[^~]*?(?:$|(?:~~|</s>|</del>|</strike>)[*_.]*\s*(?:$|[^\w\s]|(?i-u:done|completed?|cancell?ed|dropped|see|https?)\b))",
    )
});

/// What a mark, with the words after it, says of its item. `None` if that is still open.
pub(super) fn meaning(mark: &str) -> Option<Kind> {
    static FIRST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(r"(?i)({TICK}|\b(?:{DONE})\b)|\b({DROPPED})\b|\b(?:{OPEN}|not)\b"))
    });
    static RESERVED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i)\?|\b(?:but|except|almost|nearly|mostly|part(?:ly|ially)?|half|still|not|yet|think|maybe|probably|by|once|when)\b",
        )
    });
    let found = FIRST.captures(mark)?;
    match (found.get(1), found.get(2)) {
        (Some(_), _) if RESERVED.is_match(mark) => Some(Kind::Hinted),
        (Some(_), _) => Some(Kind::Done),
        (_, dropped) => dropped.map(|_| Kind::Cancelled),
    }
}

/// Where the mark that opens a line ends.
pub(super) fn leading(text: &str) -> Option<usize> {
    let end = LEADING.find(text)?.end();
    // "OPEN SOURCE DAY" is a title in capitals.
    (end == text.len() || text[end..].contains(char::is_lowercase)).then_some(end)
}

/// From the mark that follows a task to the end of the text.
pub(super) fn trailing(text: &str) -> Option<Range<usize>> {
    let is_after_task = |start: usize| text[..start].contains(char::is_lowercase);
    // "Mark it as DONE" and "move the OPEN issues" name a status and report none.
    let is_named = |mark: &regex::Match<'_>| {
        let before = text[..mark.start()].rsplit(' ').next().unwrap_or_default();
        let is_bare = mark.as_str().trim_start().starts_with(char::is_alphabetic);
        is_bare
            && (["as", "to", "the", "be", "is", "are", "a", "of"].contains(&before)
                || text[mark.end()..].trim_start().starts_with(char::is_alphabetic) && !before.ends_with('.'))
    };
    let mark = TRAILING.find_iter(text).find(|mark| is_after_task(mark.start()) && !is_named(mark))?;
    Some(mark.start()..text.len())
}

/// Whether a line's whole task is struck out. A word that is, as in "by ~~Friday~~ Monday", is a correction.
pub(super) fn is_struck(line: &str) -> bool {
    STRUCK.is_match(line)
}
