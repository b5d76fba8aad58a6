//! Whether a consumer reads a header that is no longer set, or sends one that is no longer read.

use api_model::{
    Name, NameSet,
    http::{header_key, is_header_like},
    mentions::{Grouping, Receiver},
    surface::Part,
    usage::{Confidence, How},
};

use super::{Doubt, Inquiries, calls::Nearness};

/// Frameworks set and read these whatever the code says.
const MANAGED: &[&str] = &["content-type", "content-length", "accept", "cache-control", "user-agent"];

impl Inquiries<'_> {
    /// Without a `part`, it is not known which way the header goes.
    pub(crate) fn doubt_of_header(
        &self,
        provider: usize,
        name: Name,
        part: Option<Part>,
        endpoints: &NameSet,
    ) -> Option<Doubt> {
        let key = header_key(&name);
        if MANAGED.contains(&key.as_str()) {
            return None;
        }
        let outline = &self.world.analyses[provider].outline;
        let mut named = outline
            .wordings
            .iter()
            .flat_map(|it| &it.words)
            .map(|(word, _)| word)
            .chain(&outline.configured_headers);
        let is_gone = !named.any(|word| is_header_like(word) && word.eq_ignore_ascii_case(&key));
        let (is_it, mut spots) = (|word: &Name| word.eq_ignore_ascii_case(&key), Vec::new());
        for caller in self.callers(provider, endpoints) {
            let mentions = &caller.usage.mentions;
            // A header of one word is a common name too.
            let is_headers = |it: &&Receiver| {
                key.contains('-') || it.labels.iter().any(|label| label.to_lowercase().ends_with("headers"))
            };
            let read = mentions
                .receivers
                .iter()
                .filter(is_headers)
                .filter(|it| it.is_quoted || part != Some(Part::Header));
            let read =
                read.flat_map(|it| it.reads.iter().map(|&(word, place)| (word, it.file, place, How::Reads)));
            let keys = mentions
                .groups
                .iter()
                .filter(|group| group.role == Grouping::Keys && part != Some(Part::ResponseHeader));
            let sent = keys.flat_map(|group| {
                group.words.iter().map(|&(word, place)| (word, group.file, place, How::Sends))
            });
            for (_, file, place, how) in
                sent.filter(|(word, ..)| is_header_like(word)).chain(read).filter(|(word, ..)| is_it(word))
            {
                let near =
                    caller.calls.iter().map(|&(call, ..)| self.nearness(&caller, call, file, place)).max();
                let confidence = match near {
                    _ if !self.is_calling(provider, &caller, file) => continue,
                    Some(Nearness::Beside | Nearness::Reached) => Confidence::Inferred,
                    None if !caller.is_obscure => continue,
                    _ if is_gone => Confidence::Inferred,
                    _ => Confidence::Possible,
                };
                spots.push((caller.app, place, how, confidence));
            }
        }
        self.doubt_from(provider, &[name], spots, |at| {
            format!("{name} is named at {at}, and may be of this exchange")
        })
    }
}
