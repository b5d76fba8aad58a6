//! What each column of a form's table is for.

use precedent_base::text::one_line;
use precedent_documents::{Row, Table, column_number};

use super::{FormError, Layout, wording};
use crate::english::{pattern, periods};

const LONGEST_HEADER: usize = 70;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Purpose {
    Id,
    Question,
    /// Holds the questions, unless another column is headed "Question".
    Topic,
    Answer,
    /// Holds the answers, unless another column is headed "Answer".
    Detail,
    /// Holds the answers beside a column of requirements, and is a section's name anywhere else.
    Verdict,
    Tick,
    Year,
    Section,
    Date,
    Client,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Columns {
    pub(super) id: Option<usize>,
    pub(super) question: usize,
    pub(super) answer: usize,
    pub(super) detail: Option<usize>,
    /// In place of one answer column: one to tick for each choice, or one for each year.
    pub(super) ticks: Vec<(usize, String)>,
    pub(super) years: Vec<(usize, String)>,
    pub(super) section: Option<usize>,
    pub(super) date: Option<usize>,
    pub(super) client: Option<usize>,
    /// A header that repeats often holds the name of its section.
    pub(super) title: String,
}

fn purpose(header: &str) -> Option<Purpose> {
    if pattern!(r"(?i)^(?:compliant|comply|compliance|met|in place|implemented)\??(?: ?\(.*\))?$")
        .is_match(header)
    {
        return Some(Purpose::Verdict);
    } else if header.len() > LONGEST_HEADER || header.contains('?') {
        return None;
    }
    let header = one_line(&pattern!(r"\([^)]*\)|[*:.]").replace_all(header, " ")).to_lowercase();
    if pattern!(r"\b(?:for|of|about|on) (?:the |this )?(?:question|answer)").is_match(&header) {
        return None;
    }
    let purposes = [
        (
            Purpose::Id,
            pattern!(
                r"^(?:(?:question|q|item|s|sl|sr|serial|ref|req) ?)?(?:#|id|no|nr|number|ref|reference|code)$"
            ),
        ),
        (Purpose::Tick, pattern!(r"^(?:yes|no|n/?a|not applicable|partial(?:ly)?|partly)$")),
        (
            Purpose::Answer,
            pattern!(
                r"^(?:\S+ ){0,3}(?:answers?|responses?|reply)(?: \S+){0,2}$|^y(?:es)? ?/ ?no?\b|to be (?:filled|completed)"
            ),
        ),
        (Purpose::Question, pattern!(r"^(?:\S+ ){0,2}(?:questions?|quer(?:y|ies))(?: text| asked| / \S+)?$")),
        (
            Purpose::Topic,
            pattern!(
                r"^(?:particulars?|items?|requirements?|criteri(?:a|on)|description|fields?|controls?|parameters?|prompt|(?:information|details|documents?) (?:required|requested|sought))$"
            ),
        ),
        (
            Purpose::Detail,
            pattern!(
                r"^(?:\S+ ){0,2}(?:details?|comments?|notes?|remarks?|explanation|justification|value|additional information|implementation description)(?: ?(?:/|or|and) ?\S+)?$"
            ),
        ),
        (Purpose::Section, pattern!(r"^(?:control )?(?:section|category|domain|area|topic|part)$")),
        (
            Purpose::Date,
            pattern!(
                r"^(?:date|when|submitted|answered|sent|approved|last (?:updated|reviewed))(?: (?:on|at|date|answered|submitted|sent))?$"
            ),
        ),
        (Purpose::Client, pattern!(r"^(?:client|customer|buyer|form|asked by|sent to|submitted to)$")),
    ];
    let found = purposes.iter().find(|(_, pattern)| pattern.is_match(&header)).map(|(purpose, _)| *purpose);
    found.or_else(|| periods::whole(&header).map(|_| Purpose::Year))
}

impl Columns {
    /// The columns that the row at `index` heads, and how many rows the header takes.
    pub(super) fn headed(table: &Table, index: usize) -> Option<(Self, usize)> {
        let row = &table.rows[index];
        if row
            .texts()
            .any(|(_, text)| (wording::is_id(text) || text.ends_with('?')) && purpose(text).is_none())
        {
            return None;
        }
        let mut purposes: Vec<_> =
            row.texts().filter_map(|(at, text)| Some((at, purpose(text)?, text))).collect();
        // The columns to tick may be named on a second row.
        let mut height = 1;
        if let Some(below) =
            table.rows.get(index + 1).filter(|below| !purposes.is_empty() && ticks(below).len() > 1)
        {
            height += usize::from(below.texts().count() == ticks(below).len());
        }
        let ticks =
            Some(ticks(&table.rows[index + height - 1])).filter(|it| it.len() > 1).unwrap_or_default();
        // "No" heads the numbers, unless it stands beside a "Yes".
        purposes.retain(|(at, ..)| ticks.iter().all(|(tick, _)| tick != at));
        let all = |wanted| purposes.iter().filter(move |(_, purpose, _)| *purpose == wanted);
        let first = |wanted| all(wanted).next().map(|(at, ..)| *at);
        let body = &table.rows[index + height..];
        // Over a column of ids, "Required questions" is the name of a section.
        let holds_ids = |at: &usize| {
            let sample = || body.iter().take(5).map(|row| row.text(*at)).filter(|text| !text.is_empty());
            2 * sample().filter(|text| wording::is_id(text)).count() > sample().count()
        };
        let named =
            all(Purpose::Question).chain(all(Purpose::Topic)).map(|(at, ..)| *at).find(|at| !holds_ids(at));
        let years: Vec<_> = all(Purpose::Year).map(|(at, _, text)| (*at, (*text).to_owned())).collect();
        let years = if years.len() > 1 && (named.is_some() || years.len() == row.texts().count()) {
            years
        } else {
            Vec::new()
        };
        let answer = ticks
            .first()
            .or(years.first())
            .map(|(at, _)| *at)
            .or(first(Purpose::Answer))
            .or(first(Purpose::Verdict).filter(|at| named.is_some_and(|named| named < *at)));
        let (question, answer) = match (named, answer) {
            (Some(question), Some(answer)) => (question, answer),
            (None, Some(answer)) if row.texts().count() > 1 => (wordiest(body, answer)?, answer),
            (Some(question), None) => match all(Purpose::Detail).find(|(at, ..)| *at > question) {
                Some((answer, ..)) => (question, *answer),
                None if first(Purpose::Question).is_some() && !is_title(row, body) => {
                    (question, free_column(table, question))
                }
                None => return None,
            },
            (None, _) => return None,
        };
        let is_detail = |(at, purpose, _): &&(usize, Purpose, &str)| {
            *at > answer
                && *at != question
                && (*purpose == Purpose::Detail || *purpose == Purpose::Answer && ticks.len() > 1)
        };
        let columns = Self {
            id: first(Purpose::Id).or_else(|| ids(body, question)),
            detail: purposes.iter().find(is_detail).map(|(at, ..)| *at),
            section: first(Purpose::Section).filter(|at| *at != question),
            date: first(Purpose::Date),
            client: first(Purpose::Client),
            title: row
                .texts()
                .next()
                .filter(|(at, _)| named.is_none() && *at < answer)
                .map_or("", |it| it.1)
                .to_owned(),
            ..Self { question, answer, ticks, years, ..Self::default() }
        };
        Some((columns, height))
    }

    /// For a table with no header: the wordiest column asks, and the first free one after it answers.
    pub(super) fn guessed(table: &Table) -> Option<Self> {
        let question = wordiest(&table.rows, usize::MAX)?;
        let answer = free_column(table, question);
        Some(Self { id: ids(&table.rows, question), question, answer, ..Self::default() })
    }

    pub(super) fn overridden(mut self, table: &Table, layout: &Layout) -> Result<Self, FormError> {
        let find = |name: &Option<String>| name.as_ref().map(|name| column(table, name)).transpose();
        if let Some(question) = find(&layout.question_column)?.filter(|it| *it != self.question) {
            self.question = question;
            if self.answer <= question {
                self.answer = free_column(table, question);
            }
        }
        if let Some(answer) = find(&layout.answer_column)? {
            (self.answer, self.ticks, self.years) = (answer, Vec::new(), Vec::new());
        }
        self.id = find(&layout.id_column)?.or(self.id);
        self.detail = find(&layout.detail_column)?.or(self.detail).filter(|it| *it != self.answer);
        Ok(self)
    }
}

fn ticks(row: &Row) -> Vec<(usize, String)> {
    let yes = row.texts().find(|(_, text)| text.eq_ignore_ascii_case("yes")).map_or(usize::MAX, |(at, _)| at);
    let is_tick = |(at, text): &(usize, &str)| {
        *at >= yes && (purpose(text) == Some(Purpose::Tick) || text.eq_ignore_ascii_case("no"))
    };
    let ticks: Vec<_> = row.texts().filter(is_tick).map(|(at, text)| (at, text.to_owned())).collect();
    // An answered row may hold two words such as these, but hardly the same one twice or both in this order.
    if ticks.get(1).is_some_and(|(_, second)| second.eq_ignore_ascii_case("yes")) {
        Vec::new()
    } else {
        ticks
    }
}

/// "Security questions" alone on its row is a title, if the real header is still to come.
fn is_title(row: &Row, body: &[Row]) -> bool {
    row.texts().count() == 1 && body.iter().take(5).any(|row| row.texts().count() > 1)
}

/// The column left of `limit` that reads most like questions.
fn wordiest(rows: &[Row], limit: usize) -> Option<usize> {
    let mut scores = std::collections::BTreeMap::new();
    for (column, text) in
        rows.iter().take(60).flat_map(Row::texts).filter(|(at, it)| *at < limit && !wording::is_id(it))
    {
        let asks = text.contains('?') || wording::is_request(text);
        *scores.entry(std::cmp::Reverse(column)).or_insert(0) += if asks { 200 } else { text.len().min(40) };
    }
    scores.into_iter().max_by_key(|(column, score)| (*score, *column)).map(|(column, _)| column.0)
}

fn ids(rows: &[Row], question: usize) -> Option<usize> {
    let asked = || rows.iter().take(60).filter(|row| !row.text(question).is_empty());
    (0..question)
        .rev()
        .find(|&at| 2 * asked().filter(|row| wording::is_id(row.text(at))).count() > asked().count())
}

/// The first column after the questions' that holds nothing but answers, if anything.
fn free_column(table: &Table, question: usize) -> usize {
    let is_taken = |column: &usize| {
        let asked = || table.rows.iter().filter(|row| !row.text(question).is_empty());
        let is_used = |row: &&Row| {
            !wording::is_blank(row.text(*column)) || row.cells.get(*column).is_some_and(|it| it.is_covered)
        };
        2 * asked().filter(is_used).count() > asked().count()
    };
    (question + 1..).find(|column| !is_taken(column)).unwrap_or(question + 1)
}

fn column(table: &Table, name: &str) -> Result<usize, FormError> {
    let mut texts = table.rows.iter().take(50).flat_map(Row::texts);
    let headed = texts.find(|(_, text)| name.len() > 1 && text.eq_ignore_ascii_case(name)).map(|(at, _)| at);
    let numbered = name.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    let column = numbered.or(headed).or(column_number(name));
    column.filter(|column| *column < 256).ok_or_else(|| FormError::NoColumn(name.to_owned()))
}
