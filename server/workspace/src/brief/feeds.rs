//! Feeds: their addresses, which hold tokens and so stay out of the memory and of every message, and fetching them.

use std::{collections::BTreeMap, io::Write, path::PathBuf, sync::atomic::AtomicBool, time::Duration};

use anyhow::{Context as _, anyhow, bail, ensure};
use precedent_base::short_id;
use precedent_calendar::MAX_BYTES;
use precedent_project::{Home, read_text};
use precedent_web::{
    block_on, body_up_to, client_for,
    reqwest::{self, StatusCode, Url, redirect},
    root_cause,
};

const HEADER: &str = "# The address of each calendar feed. Whoever has one can read that calendar.\n";
const MOST_REDIRECTS: usize = 5;
const LONGEST_ADDRESS: usize = 4096;

/// It has no `Debug` or `Display`, so that it cannot end up in a message.
#[derive(Clone)]
pub(super) struct Address(Url);

impl Address {
    /// `None` for what is no address, and so may be a path.
    pub(super) fn parse(text: &str) -> Option<anyhow::Result<Self>> {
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

    pub(super) fn digest(&self) -> String {
        short_id(&[self.0.as_str()], 16)
    }

    pub(super) fn host(&self) -> &str {
        self.0.host_str().unwrap_or("the server")
    }

    /// Blocks until it ends or `cancelled` is set.
    pub(super) fn fetch(&self, patience: Duration, cancelled: &AtomicBool) -> anyhow::Result<Vec<u8>> {
        block_on(cancelled, self.download(patience))?.context("reading it was cancelled")?
    }

    async fn download(&self, patience: Duration) -> anyhow::Result<Vec<u8>> {
        let host = self.host();
        let failure = |error: reqwest::Error| match error.is_timeout() {
            true => anyhow!("{host} gave no answer in {} s", patience.as_secs()),
            false => anyhow!("{host} could not be read: {}", root_cause(&error.without_url())),
        };
        let mut response =
            self.client(patience).map_err(failure)?.get(self.0.clone()).send().await.map_err(failure)?;
        match response.status() {
            status if status.is_success() => {}
            status @ (StatusCode::UNAUTHORIZED
            | StatusCode::FORBIDDEN
            | StatusCode::NOT_FOUND
            | StatusCode::GONE) => {
                bail!("{host} answered {status}. The address may have been reset: copy it again and add it")
            }
            status => bail!("{host} answered {status}"),
        }
        let bytes = body_up_to(&mut response, MAX_BYTES).await.map_err(failure)?;
        Ok(self.without_tokens(bytes.ok_or(precedent_calendar::Error::TooLarge)?))
    }

    fn client(&self, patience: Duration) -> reqwest::Result<reqwest::Client> {
        let is_encrypted = self.0.scheme() == "https";
        let redirects = redirect::Policy::custom(move |attempt| match attempt.url().scheme() {
            _ if attempt.previous().len() > MOST_REDIRECTS => attempt.error("it redirects too often"),
            "http" if is_encrypted => attempt.error("it redirects to an address that is not encrypted"),
            _ => attempt.follow(),
        });
        client_for(&self.0, patience).redirect(redirects).referer(false).build()
    }

    /// Some feeds quote their own address, in their name or in each event's link.
    fn without_tokens(&self, bytes: Vec<u8>) -> Vec<u8> {
        let Ok(text) = std::str::from_utf8(&bytes) else { return bytes };
        let words = self.0.as_str().split(|c: char| !c.is_ascii_alphanumeric());
        let tokens = words.filter(|word| word.len() >= 16 && !self.host().contains(word));
        let unfolded = ["\r\n ", "\n "].iter().fold(text.to_owned(), |text, fold| text.replace(fold, ""));
        let quoted: Vec<_> = tokens.filter(|token| unfolded.contains(token)).collect();
        if quoted.is_empty() {
            return bytes;
        }
        quoted.iter().fold(unfolded, |text, token| text.replace(token, "[secret]")).into_bytes()
    }
}

/// `feeds.toml`. It is apart from `config.toml`, which people commit with their dotfiles.
pub(crate) struct Feeds(PathBuf);

impl Feeds {
    pub(crate) fn of(home: &Home) -> Self {
        Self(home.feeds_file())
    }

    pub(super) fn address(&self, name: &str) -> anyhow::Result<Address> {
        let address = self.load()?.get(name).and_then(|text| Address::parse(text));
        address.with_context(|| format!("its address is not in {}. Add the feed again", self.0.display()))?
    }

    /// The same feed under an earlier name is dropped.
    pub(super) fn set(&self, name: &str, address: &Address) -> anyhow::Result<()> {
        let mut all = self.load()?;
        all.retain(|_, known| known != address.0.as_str());
        all.insert(name.to_owned(), address.0.to_string());
        self.save(&all)
    }

    pub(crate) fn remove(&self, name: &str) -> anyhow::Result<()> {
        let mut all = self.load()?;
        all.remove(name).map_or(Ok(()), |_| self.save(&all))
    }

    pub(super) fn load(&self) -> anyhow::Result<BTreeMap<String, String>> {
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
