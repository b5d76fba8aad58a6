//! Text in a Markdown file that a person edits, and that is then read back.

/// Text that Markdown shows as it is, with no more backslashes than that takes.
pub fn escaped(text: &str) -> String {
    let line = |line: &str| {
        let mut escaped = String::new();
        let line = line.trim();
        for (at, character) in line.char_indices() {
            let opens_block = at == 0 && ("#>=~".contains(character) || line.starts_with("--"));
            let opens_emphasis = character == '_' && !line[..at].ends_with(char::is_alphanumeric);
            if "\\`*<[".contains(character) || opens_block || opens_emphasis {
                escaped.push('\\');
            }
            escaped.push(if character.is_control() { ' ' } else { character });
        }
        escaped
    };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// The reverse of [`escaped`].
pub fn unescaped(text: &str) -> String {
    let (mut plain, mut characters) = (String::new(), text.chars().peekable());
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|next| character == '\\' && next.is_ascii_punctuation());
        plain.push(escaped.unwrap_or(character));
    }
    plain
}
