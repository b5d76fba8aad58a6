//! Whether a consumer reads a header that is no longer set, or sends one that is no longer read.

use api_model::{
    Name, NameSet,
    http::{header_key, is_header_like},
    mentions::{Grouping, Receiver},
    surface::Part,
    usage::{Confidence, How},
};

use super::{Doubt, Inquiries, calls::Nearness};
use crate::inference::is_compound;

/// Frameworks set and read these whatever the code says.
const MANAGED: &[&str] = &["content-type", "content-length", "accept", "cache-control", "user-agent"];

impl Inquiries<'_> {
    /// A setting that newly names a header may override a framework's own, which no source shows. Gives the header
    /// that a consumer sends and that has a word of the new one.
    pub(super) fn doubt_of_override(&self, provider: usize, header: Name) -> Option<(Name, Doubt)> {
        let (key, mut spots, mut sent) = (header_key(&header), Vec::new(), None);
        let is_alike = |other: &Name| {
            is_header_like(other)
                && key.split('-').any(|word| word.len() > 3 && header_key(other).contains(word))
        };
        for caller in self.callers(provider, &NameSet::default()) {
            let groups = caller
                .usage
                .mentions
                .groups
                .iter()
                .filter(|it| it.role == Grouping::Keys && self.is_calling(provider, &caller, it.file));
            let alike =
                Vec::from_iter(groups.flat_map(|group| &group.words).filter(|(word, _)| is_alike(word)));
            if alike.iter().all(|(word, _)| header_key(word) != key) {
                sent = sent.or(alike.first().map(|&&(word, _)| word));
                spots.extend(
                    alike.iter().map(|&&(_, place)| (caller.app, place, How::Sends, Confidence::Possible)),
                );
            }
        }
        sent.zip(self.doubt_from(provider, &[], spots, |at| {
            format!("{header} may take the place of the header at {at}")
        }))
    }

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
            for (_, file, place, how) in sent
                .filter(|&(word, ..)| is_header_like(&word) || is_compound(word))
                .chain(read)
                .filter(|(word, ..)| is_it(word))
            {
                let near =
                    caller.calls.iter().map(|&(call, ..)| self.nearness(&caller, call, file, place)).max();
                let confidence = match near {
                    _ if !self.is_calling(provider, &caller, file) => continue,
                    Some(Nearness::Beside | Nearness::Reached) => Confidence::Inferred,
                    // A header that is sent is most often set once, for every call.
                    None if !(caller.is_obscure || (is_gone && how == How::Sends)) => continue,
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
