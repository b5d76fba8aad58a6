//! What people say in an event's title, for want of a field.

const CALLED_OFF: [&str; 3] = ["cancelled", "canceled", "postponed"];
const EXAMS: [&str; 3] = ["exam", "midterm", "examination"];
/// With one of these, the event is about an exam and is not one.
const ABOUT_EXAMS: [&str; 9] =
    ["review", "revision", "prep", "preparation", "practice", "study", "results", "period", "week"];

/// "Canceled: Seminar", "Seminar (postponed)" or "CANCELLED Seminar", but not "Cancelled flights and the law".
pub(crate) fn is_called_off(title: &str) -> bool {
    let first = title.split_whitespace().next().filter(|word| !word.contains(char::is_lowercase));
    let mut parts = title.split(|character| ":-–—()[]!|*".contains(character)).chain(first);
    parts.any(|part| CALLED_OFF.contains(&&*part.trim().to_lowercase()))
}

pub(crate) fn is_exam(title: &str) -> bool {
    let title = title.to_lowercase();
    let has = |words: &[&str]| title.split(|c: char| !c.is_alphanumeric()).any(|word| words.contains(&word));
    has(&EXAMS) && !has(&ABOUT_EXAMS)
}
