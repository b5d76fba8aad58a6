//! Telling a deadline from a meeting. Course feeds send both as plain events.

use crate::Entry;

/// In the `UID`s of Canvas's assignments and Blackboard's graded items.
const ASSIGNMENT_IDS: [&str; 3] = ["event-assignment-", "event-sub-assignment-", "gradebook2.GradableItem"];

const DEADLINE_WORDS: &str = "due deadline deadlines fällig abgabe abgabefrist abgabetermin échéance scadenza \
    vencimiento vence prazo inleverdatum";
/// For scripts that put no spaces between words.
const DEADLINE_PARTS: [&str; 6] = ["締切", "締め切り", "提出期限", "截止", "到期", "마감"];
/// After these, "due" is not about a deadline.
const NOT_DUE: [&str; 3] = ["diligence", "process", "to"];

/// Moodle sends the opening of a quiz, or a roll call, in the same form as a deadline.
const OPENING_WORDS: &str = "opens open opened starts start begins available attendance öffnet beginnt geöffnet \
    anwesenheit abre apertura inicia inicio início comienza asistencia ouvre ouverture début présence apre inizio opent";
const OPENING_PARTS: [&str; 3] = ["開始", "开始", "开放"];

pub(crate) fn is_deadline(entry: &Entry, uid: &str, producer: &str) -> bool {
    let title = entry.summary.to_lowercase();
    let words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_among = |word: &str, all: &str| all.split_whitespace().any(|known| known == word);
    let holds = |parts: &[&str]| parts.iter().any(|part| title.contains(part));
    let says_so = words.iter().enumerate().any(|(index, &word)| {
        let is_idiom = word == "due" && words.get(index + 1).is_some_and(|next| NOT_DUE.contains(next));
        is_among(word, DEADLINE_WORDS) && !is_idiom
    });
    let is_instant = entry.start == entry.end;
    let closes = is_instant && (title.ends_with(" closes") || title.ends_with("availability ends"));
    // Moodle's titles are in the site's language, but a course's event of no length is a deadline in any.
    let is_moodles = producer.contains("Moodle")
        && is_instant
        && entry.categories.iter().any(|course| course != "Site events")
        && !words.iter().any(|word| is_among(word, OPENING_WORDS))
        && !holds(&OPENING_PARTS);
    ASSIGNMENT_IDS.iter().any(|id| uid.contains(id))
        || says_so
        || holds(&DEADLINE_PARTS)
        || closes
        || is_moodles
}
