//! WebVTT. Teams names the speaker in a `<v>` tag, Zoom before a colon, and both cut sentences across cues.
//! It is read here, since `subtp` fails on a byte order mark or a missing last line break, and leaves the tags unread.

use precedent_base::Date;

use super::{Form, Notes, Passage, Remark, Unreadable, Voice, lines, meeting_date, speaker};

pub(super) fn read(text: &str, today: Date) -> Result<Notes, Unreadable> {
    let lines = lines(text);
    let is_timing =
        |line: &str| line.contains("-->") && line.trim_start().starts_with(|c: char| c.is_ascii_digit());
    let first_cue = lines.iter().position(|(_, line)| is_timing(line)).ok_or(Unreadable::NoCues)?;
    let date = lines[..first_cue]
        .iter()
        .filter(|(_, line)| line.contains(' '))
        .find_map(|(_, line)| meeting_date::in_title(line, today));
    let mut notes = Notes { date, is_speech: true, is_captions: true, ..Notes::default() };
    let (mut is_in_cue, mut voice) = (false, Voice::Writer);
    for (index, &(offset, line)) in lines.iter().enumerate().skip(first_cue) {
        let is_identifier =
            !line.contains(' ') && lines.get(index + 1).is_some_and(|(_, next)| is_timing(next));
        let is_text = is_in_cue && !line.trim().is_empty() && !is_timing(line) && !is_identifier;
        is_in_cue = is_text || is_timing(line);
        if is_timing(line)
            && voice != Voice::Writer
            && notes
                .remarks
                .last()
                .is_some_and(|last| last.passage.text.trim_end().ends_with(['.', '?', '!']))
        {
            voice = Voice::Anonymous(String::new());
        }
        if !is_text {
            continue;
        }
        let mut starts: Vec<_> = line.match_indices("<v").map(|(at, _)| at).filter(|&at| at > 0).collect();
        starts.insert(0, 0);
        for (turn, &start) in starts.iter().enumerate() {
            let piece = &line[start..starts.get(turn + 1).copied().unwrap_or(line.len())];
            let mut passage = Passage::of(piece, offset + start);
            if let Some(name) = tagged_name(piece) {
                voice = speaker::voice(&Passage::of(name, 0).text);
            } else if let Some(label) = speaker::label(&passage.text, false)
                .or_else(|| first_line_label(lines[index - 1].1, &passage.text))
            {
                (voice, passage) = (label.voice, passage.after(label.end));
            }
            add(&mut notes.remarks, &voice, passage);
        }
    }
    Ok(notes)
}

/// Zoom shows a name as its owner typed it, such as "dana's iPad".
fn first_line_label(previous: &str, line: &str) -> Option<speaker::Label> {
    let is_typed_name = |label: &speaker::Label| {
        line[..label.end].starts_with(char::is_lowercase)
            && label.end < 24
            && line[label.end..].starts_with(char::is_uppercase)
    };
    speaker::label(line, true).filter(|label| previous.contains("-->") && is_typed_name(label))
}

fn tagged_name(piece: &str) -> Option<&str> {
    let tag = piece
        .strip_prefix("<v")
        .filter(|rest| rest.starts_with([' ', '\u{a0}', '.', '>']))?
        .split('>')
        .next()?;
    Some(tag.split_once(char::is_whitespace).map_or("", |(_, name)| name))
}

/// Joins what one person goes on to say, also across another's "Mm-hmm."
fn add(remarks: &mut Vec<Remark>, voice: &Voice, passage: Passage) {
    let is_unfinished = |remark: &Remark| !remark.passage.text.trim_end().ends_with(['.', '?', '!']);
    match &mut remarks[..] {
        _ if passage.text.trim().is_empty() => {}
        [.., last] if last.voice == *voice => last.passage.append(" ", &passage),
        [.., own, aside] if own.voice == *voice && is_unfinished(own) && aside.passage.text.len() < 12 => {
            own.passage.append(" ", &passage);
        }
        _ => remarks.push(Remark::new(voice.clone(), passage, Form::Prose)),
    }
}
