//! The date, the title and the attendees in YAML or TOML front matter.

use precedent_base::Date;

use super::{FIELD, Reader};
use crate::notes::{Unreadable, meeting_date, speaker};

impl Reader {
    /// Gives the number of its lines.
    pub(super) fn front_matter(&mut self, lines: &[(usize, &str)], today: Date) -> Result<usize, Unreadable> {
        let start = lines.iter().position(|(_, line)| !line.trim().is_empty()).unwrap_or(0);
        let fence = lines[start].1.trim().trim_start_matches('\u{feff}');
        let length = lines[start + 1..].iter().position(|(_, line)| line.trim() == fence);
        let Some(length) = length.filter(|_| ["---", "+++"].contains(&fence)) else { return Ok(0) };
        let (mut title, mut created) = (None, None);
        for (_, line) in &lines[start + 1..=start + length] {
            let line = line.replacen(" = ", ": ", 1).replace(['"', '\'', '[', ']'], "");
            let Some(field) = FIELD.captures(&line) else {
                let item = line.trim().strip_prefix("- ").filter(|_| self.is_listing_attendees);
                self.is_listing_attendees = item.inspect(|names| self.attend(names)).is_some();
                continue;
            };
            let value = field.get(4).map_or("", |value| value.as_str().trim());
            let date = meeting_date::in_title(value, today);
            self.is_listing_attendees = field.get(3).inspect(|_| self.attend(value)).is_some();
            match field.get(1).map(|key| key.as_str()) {
                Some("created") => created = date,
                Some(_) if date.is_none() && value.starts_with(|c: char| c.is_ascii_digit()) => {
                    return Err(Unreadable::WrongDate(value.chars().take(40).collect()));
                }
                Some(_) => self.notes.date = date,
                None => {
                    title = title.or(date);
                    self.notes.with = self.notes.with.take().or_else(|| speaker::other_side(value, today));
                }
            }
        }
        (self.notes.date, self.is_listing_attendees) = (self.notes.date.or(title).or(created), false);
        Ok(start + length + 2)
    }
}
