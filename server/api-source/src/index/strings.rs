//! A file's strings: those that look like paths, and those that may be keys.

use api_model::{Mark, Name, http::is_header_like, url::HOLE};

use super::{
    is_key_like, is_path_like,
    reads::{Id, Walker},
};
use crate::summary::Expr;

impl Walker<'_> {
    pub(super) fn string(&mut self, text: Name, mark: Mark, context: Name, data: Option<Id>) {
        if is_path_like(&text) {
            return self.index.paths.push((text, mark));
        }
        // A sort order may have a sign.
        let keys = text.trim_start_matches('-');
        if !keys.split('.').all(is_key_like) && !is_header_like(keys) {
            return;
        }
        let labels = self.labels_of(data);
        let group = labels.first().map_or(context, |label| format!("{context} {label}").into());
        let mut receiver = self.strings.get(&group).copied().unwrap_or_else(|| {
            let id = self.fresh(labels);
            self.index.receivers[id].is_quoted = true;
            *self.strings.entry(group).or_insert(id)
        });
        for key in keys.split('.') {
            receiver = self.read(Some(receiver), key.into(), mark);
        }
    }

    pub(super) fn join(&mut self, pieces: &[Expr], mark: Mark) {
        let mut joined = String::new();
        for piece in pieces {
            match piece.text() {
                Some(text) => joined += &text,
                None => {
                    self.walk(piece);
                    joined.push(HOLE);
                }
            }
        }
        if is_path_like(&joined) {
            self.index.paths.push((joined.into(), mark));
        }
    }
}
