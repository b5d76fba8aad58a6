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
/// With one of these, an event is about handing in.
const MEETING_WORDS: &str = "how workshop lecture seminar session meeting tutorial briefing clinic";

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
    let is_denied = words.iter().position(|word| is_among(word, DEADLINE_WORDS)).is_some_and(|at| {
        let is_number = |at: usize| words.get(at + 1).is_some_and(|next| next.starts_with(char::is_numeric));
        // In "No class, essay due" the denial is of something else, and "No. 3" is a number.
        let clause =
            title[..title.rfind(words[at]).unwrap_or(0)].rsplit([',', ';', ':', '(', '-', '–', '/']).next();
        (0..at).any(|at| {
            is_among(words[at], "no nothing not")
                && !is_number(at)
                && clause.is_some_and(|it| it.split(' ').any(|word| word == words[at]))
        })
    });
    let is_opening = words.iter().any(|word| is_among(word, OPENING_WORDS));
    let is_handed_in = !is_opening
        && !words.iter().any(|word| is_among(word, MEETING_WORDS))
        && (words.iter().any(|word| is_among(word, "submit submission handin"))
            || words.windows(2).any(|pair| matches!(pair, ["hand" | "turn", "in"])));
    // A description that only mentions what is due belongs to a class.
    let label = entry.about.to_lowercase();
    let label = Vec::from_iter(label.split([':', '.', ',']).next().unwrap_or_default().split_whitespace());
    let is_labelled = matches!(
        label[..],
        ["due" | "deadline"] | ["due", "date"] | ["assignment" | "submission", "due" | "deadline"]
    );
    let is_instant = entry.start == entry.end;
    let closes = is_instant && (title.ends_with(" closes") || title.ends_with("availability ends"));
    // Moodle's titles are in the site's language, but a course's event of no length is a deadline in any.
    let is_moodles = producer.contains("Moodle")
        && is_instant
        && entry.categories.iter().any(|course| course != "Site events")
        && !is_opening
        && !holds(&OPENING_PARTS);
    ASSIGNMENT_IDS.iter().any(|id| uid.contains(id))
        || says_so && !is_denied
        || is_handed_in
        || is_labelled
        || holds(&DEADLINE_PARTS)
        || closes
        || is_moodles
}
