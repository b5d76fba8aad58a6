//! Feeds: their addresses, which hold tokens and so stay out of the memory and of every message, and fetching them.

use std::{
    collections::BTreeMap,
    io::Write,
    path::PathBuf,
    sync::atomic::AtomicBool,
    time::{Duration, Instant},
};

use anyhow::{Context as _, anyhow, bail, ensure};
use precedent_base::short_id;
use precedent_calendar::MAX_BYTES;
use precedent_memory::SECRET_MARK;
use precedent_project::{Home, read_text};
use precedent_web::{
    block_on, body_up_to, client_for,
    reqwest::{self, StatusCode, Url, header},
    root_cause,
};
use regex::bytes::Regex;

const HEADER: &str = "# The address of each calendar feed. Whoever has one can read that calendar.\n";
const MOST_REDIRECTS: usize = 5;
const LONGEST_ADDRESS: usize = 4096;

/// It has no `Debug` or `Display`, so that it cannot end up in a message.
#[derive(Clone)]
pub(crate) struct Address(Url);

impl Address {
    /// `None` for what is no address, and so may be a path.
    pub(crate) fn parse(text: &str) -> Option<anyhow::Result<Self>> {
        let (scheme, rest) = text.trim().trim_matches(['<', '>', '"']).split_once("://")?;
        let parsed = || {
            ensure!(
                text.len() <= LONGEST_ADDRESS,
                "a feed's address has at most {LONGEST_ADDRESS} characters"
            );
            let scheme = match &*scheme.to_lowercase() {
                "http" => "http",
                "https" | "webcal" | "webcals" => "https",
                _ => bail!("a feed's address starts with https://, http:// or webcal://"),
            };
            Ok(Self(Url::parse(&format!("{scheme}://{rest}")).context("that is not a feed's address")?))
        };
        Some(parsed())
    }

    pub(crate) fn digest(&self) -> String {
        short_id(&[self.0.as_str()], 16)
    }

    pub(crate) fn host(&self) -> &str {
        self.0.host_str().unwrap_or("the server")
    }

    /// Blocks until it ends or `cancelled` is set. With the `etag` of what is held, an unchanged feed is not sent again.
    pub(crate) fn fetch(
        &self,
        etag: Option<&str>,
        patience: Duration,
        cancelled: &AtomicBool,
    ) -> anyhow::Result<Download> {
        block_on(cancelled, self.download(etag, patience))?.context("reading it was cancelled")?
    }

    async fn download(&self, known: Option<&str>, patience: Duration) -> anyhow::Result<Download> {
        let host = self.host();
        let failure = |error: reqwest::Error| match error.is_timeout() {
            true => anyhow!("{host} gave no answer in {} s", patience.as_secs()),
            false => anyhow!("{host} could not be read: {}", root_cause(&error.without_url())),
        };
        let (mut address, deadline) = (self.clone(), Instant::now() + patience);
        for _ in 0..=MOST_REDIRECTS {
            let client = client_for(&address.0, deadline.saturating_duration_since(Instant::now()));
            let mut request = client.build().map_err(failure)?.get(address.0.clone());
            if let Some(etag) = known {
                request = request.header(header::IF_NONE_MATCH, etag);
            }
            let mut response = request.send().await.map_err(failure)?;
            let text_of = |name| Some(response.headers().get(name)?.to_str().ok()?.to_owned());
            let (etag, location) = (text_of(header::ETAG), text_of(header::LOCATION));
            match (response.status(), location) {
                (StatusCode::NOT_MODIFIED, _) if known.is_some() => {
                    return Ok(Download { bytes: None, etag: known.map(str::to_owned) });
                }
                (status, Some(location)) if status.is_redirection() => {
                    address =
                        address.redirected(&location).with_context(|| format!("{host} could not be read"))?;
                }
                (status, _) if status.is_success() => {
                    let bytes = body_up_to(&mut response, MAX_BYTES).await.map_err(failure)?;
                    let bytes = self.without_tokens(&bytes.ok_or(precedent_calendar::Error::TooLarge)?)?;
                    return Ok(Download { bytes: Some(bytes), etag });
                }
                (
                    status @ (StatusCode::UNAUTHORIZED
                    | StatusCode::FORBIDDEN
                    | StatusCode::NOT_FOUND
                    | StatusCode::GONE),
                    _,
                ) => {
                    bail!(
                        "{host} answered {status}. The address may have been reset: copy it again and add it"
                    )
                }
                (status, _) => bail!("{host} answered {status}"),
            }
        }
        bail!("{host} could not be read: it redirects too often")
    }

    /// Redirects are followed here, since the HTTP library would refuse one to `webcal://`.
    fn redirected(&self, location: &str) -> anyhow::Result<Self> {
        let next = self.0.join(location).ok().and_then(|url| Self::parse(url.as_str())?.ok());
        let next = next.context("it redirects to something that is no feed's address")?;
        ensure!(
            self.0.scheme() == "http" || next.0.scheme() == "https",
            "it redirects to an address that is not encrypted"
        );
        Ok(next)
    }

    /// Some feeds quote their own address, in their name or in each event's link, where a fold may split it.
    fn without_tokens(&self, bytes: &[u8]) -> anyhow::Result<Vec<u8>> {
        let words = self.0.as_str().split(|c: char| !c.is_ascii_alphanumeric());
        let mut kept = bytes.to_vec();
        for token in words.filter(|word| word.len() >= 16 && !self.host().contains(word)) {
            let foldable = Vec::from_iter(token.chars().map(String::from)).join(r"(?:\r?\n[ \t])?");
            kept = Regex::new(&foldable)?.replace_all(&kept, SECRET_MARK.as_bytes()).into_owned();
        }
        Ok(kept)
    }
}

pub(crate) struct Download {
    /// `None` if the feed has not changed.
    pub(crate) bytes: Option<Vec<u8>>,
    pub(crate) etag: Option<String>,
}

/// `feeds.toml`. It is apart from `config.toml`, which people commit with their dotfiles.
pub struct Feeds(PathBuf);

impl Feeds {
    pub fn of(home: &Home) -> Self {
        Self(home.feeds_file())
    }

    pub(crate) fn address(&self, name: &str) -> anyhow::Result<Address> {
        let address = self.load()?.get(name).and_then(|text| Address::parse(text));
        address.with_context(|| format!("its address is not in {}. Add the feed again", self.0.display()))?
    }

    /// The same feed under an earlier name is dropped.
    pub(crate) fn set(&self, name: &str, address: &Address) -> anyhow::Result<()> {
        let mut all = self.load()?;
        all.retain(|_, known| known != address.0.as_str());
        all.insert(name.to_owned(), address.0.to_string());
        self.save(&all)
    }

    pub fn remove(&self, name: &str) -> anyhow::Result<()> {
        let mut all = self.load()?;
        all.remove(name).map_or(Ok(()), |_| self.save(&all))
    }

    pub(crate) fn load(&self) -> anyhow::Result<BTreeMap<String, String>> {
        if !self.0.exists() {
            return Ok(BTreeMap::new());
        }
        let failure = || format!("cannot read {}", self.0.display());
        let text = read_text(&self.0).with_context(failure)?.intact().with_context(failure)?;
        // The parser's own message would quote the line.
        toml::from_str(&text).map_err(|error| {
            let line = precedent_base::LineIndex::new(&text)
                .position(error.span().unwrap_or_default().start as u32)
                .line;
            anyhow!("{}:{}: each line must be \"NAME\" = \"ADDRESS\"", self.0.display(), line + 1)
        })
    }

    /// A temporary file is for its owner alone, and stays so when it takes the place of the old one.
    fn save(&self, all: &BTreeMap<String, String>) -> anyhow::Result<()> {
        let write = || {
            let folder = self.0.parent().context("it has no folder")?;
            precedent_project::edit::create_private(&self.0)?;
            let mut file = tempfile::NamedTempFile::new_in(folder)?;
            write!(file, "{HEADER}{}", toml::to_string(all)?)?;
            file.persist(&self.0)?;
            anyhow::Ok(())
        };
        write().with_context(|| format!("cannot write {}", self.0.display()))
    }
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn a_redirect_may_name_webcal_and_may_not_drop_encryption() {
        let feed = Address::parse("webcal://school.invalid/a/feed.ics").unwrap().unwrap();
        let next = |location| feed.redirected(location).map(|next| next.0.to_string()).ok();
        assert_eq!(next("webcal://cdn.invalid/b.ics").as_deref(), Some("https://cdn.invalid/b.ics"));
        assert_eq!(next("b.ics").as_deref(), Some("https://school.invalid/a/b.ics"));
        assert_eq!([next("http://cdn.invalid/b.ics"), next("file:///b.ics")], [None, None]);
    }
}
