//! A Hindsight server as a store of documents. They are read back whole and by id: its recall is ranked, and may leave one out.

use std::{cell::Cell, collections::BTreeMap, env, sync::atomic::AtomicBool, time::Duration};

use anyhow::{Context as _, ensure};
use precedent_web::reqwest::{Client, Method, RequestBuilder, Response, StatusCode, Url, header};
use serde_json::{Value, json};

use super::settings::UserApi;
use crate::DocumentServer;

const TAG: &str = "precedent-manifest";
const ID_PREFIX: &str = "precedent-";
const PAGE: usize = 100;
const MOST_DOCUMENTS: usize = 10_000;
const MAX_REPLY_BYTES: usize = 16 << 20;
/// The server embeds a document before it answers.
const TIMEOUT: Duration = Duration::from_secs(120);
const MOST_WAITS: usize = 5;
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub struct Hindsight {
    client: Client,
    url: Url,
    bank: String,
    key: Option<String>,
    /// The bank exists, and this sync has not looked at how it treats what it is given.
    needs_look: Cell<bool>,
}

impl Hindsight {
    /// `None` if no server is set.
    pub fn new(UserApi { sync: settings, .. }: &UserApi) -> anyhow::Result<Option<Self>> {
        let variable = |name| {
            env::var(format!("PRECEDENT_SYNC_{name}"))
                .ok()
                .map(|it| it.trim().to_owned())
                .filter(|it| !it.is_empty())
        };
        let Some(written) = variable("URL").or(settings.url.clone()) else { return Ok(None) };
        let url = Url::parse(written.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.context("the address for `api sync` must start with http:// or https://")?;
        let key = variable("API_KEY");
        ensure!(
            key.is_none() || url.scheme() == "https" || precedent_web::is_local(&url),
            "PRECEDENT_SYNC_API_KEY is sent only over https"
        );
        // Each request has a runtime of its own, so no connection can outlive one.
        let client = precedent_web::client_for(&url, TIMEOUT).pool_max_idle_per_host(0).build()?;
        Ok(Some(Self {
            client,
            url,
            bank: variable("BANK").or(settings.bank.clone()).unwrap_or("precedent".to_owned()),
            key,
            needs_look: Cell::new(true),
        }))
    }

    fn address(&self, segments: &[&str]) -> Url {
        let mut url = self.url.clone();
        url.path_segments_mut().map(|mut path| _ = path.pop_if_empty().extend(segments)).ok();
        url
    }

    fn in_bank(&self, segments: &[&str]) -> Url {
        self.address(&[&["v1", "default", "banks", &self.bank], segments].concat())
    }

    fn document(&self, id: &str) -> Url {
        self.in_bank(&["documents", &format!("{ID_PREFIX}{id}")])
    }

    /// `None` if the server has no such thing.
    fn ask(&self, method: Method, url: Url, body: Option<Value>) -> Result<Option<Value>, String> {
        let server = self.url.origin().ascii_serialization();
        let mut request = self.client.request(method, url);
        if let Some(body) = body {
            request = request.header(header::CONTENT_TYPE, "application/json").body(body.to_string());
        }
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let exchange = async {
            let mut response = send_when_admitted(request).await?;
            Ok((response.status(), precedent_web::body_up_to(&mut response, MAX_REPLY_BYTES).await?))
        };
        let outcome =
            precedent_web::block_on(&AtomicBool::new(false), exchange).map_err(|cause| cause.to_string())?;
        let unreachable = |error: precedent_web::reqwest::Error| {
            format!("{server} cannot be reached: {}", precedent_web::root_cause(&error.without_url()))
        };
        let (status, bytes) = outcome.ok_or("it was cancelled")?.map_err(unreachable)?;
        let bytes =
            bytes.ok_or_else(|| format!("{server} answered with more than {} MiB", MAX_REPLY_BYTES >> 20))?;
        match (status, serde_json::from_slice::<Value>(&bytes)) {
            (StatusCode::NOT_FOUND, _) => Ok(None),
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, _) => {
                Err(format!("{server} answered {status}. Set PRECEDENT_SYNC_API_KEY"))
            }
            (status, Ok(reply)) if status.is_success() => Ok(Some(reply)),
            (status, Err(_)) if status.is_success() => Err(self.not_hindsight()),
            (status, reply) => {
                let detail = reply.ok().and_then(|it| {
                    Some(format!(": {:.200}", precedent_memory::scrub(it["detail"].as_str()?)))
                });
                Err(format!("{server} answered {status}{}", detail.unwrap_or_default()))
            }
        }
    }

    fn not_hindsight(&self) -> String {
        format!("{} does not answer as a Hindsight server does", self.url.origin().ascii_serialization())
    }

    /// The settings of a bank that holds anything else are its owner's.
    fn holds_only_manifests(&self) -> Result<bool, String> {
        let total = |query: &str| {
            let mut url = self.in_bank(&["documents"]);
            url.set_query(Some(query));
            Ok::<_, String>(self.ask(Method::GET, url, None)?.and_then(|page| page["total"].as_u64()))
        };
        Ok(total("limit=1")? == total(&format!("tags={TAG}&tags_match=all_strict&limit=1"))?)
    }

    /// `None` if the bank does not exist. A write meanwhile moves its document to the front, which would make
    /// the pages overlap and hide it, so the list is read until it adds up.
    fn ids(&self) -> Result<Option<Vec<String>>, String> {
        let mut ids = std::collections::BTreeSet::new();
        for _attempt in 0..3 {
            for offset in (0..MOST_DOCUMENTS).step_by(PAGE) {
                let mut url = self.in_bank(&["documents"]);
                url.set_query(Some(&format!(
                    "tags={TAG}&tags_match=all_strict&limit={PAGE}&offset={offset}"
                )));
                let Some(page) = self.ask(Method::GET, url, None)? else { return Ok(None) };
                let (items, total) = page["items"]
                    .as_array()
                    .zip(page["total"].as_u64())
                    .ok_or_else(|| self.not_hindsight())?;
                ids.extend(items.iter().filter_map(|item| Some(item["id"].as_str()?.to_owned())));
                if total > MOST_DOCUMENTS as u64 {
                    return Err(format!("the bank holds more than {MOST_DOCUMENTS} manifests"));
                } else if ids.len() as u64 >= total {
                    return Ok(Some(
                        ids.iter().filter_map(|id| Some(id.strip_prefix(ID_PREFIX)?.to_owned())).collect(),
                    ));
                } else if items.is_empty() {
                    break;
                }
            }
        }
        Err("the bank's list of documents keeps changing. Try again".to_owned())
    }
}

/// A busy server turns a request away before it does anything, and says when to come back.
async fn send_when_admitted(request: RequestBuilder) -> precedent_web::reqwest::Result<Response> {
    for _ in 0..MOST_WAITS {
        let Some(attempt) = request.try_clone() else { break };
        let response = attempt.send().await?;
        let is_busy =
            [StatusCode::SERVICE_UNAVAILABLE, StatusCode::TOO_MANY_REQUESTS].contains(&response.status());
        match precedent_web::retry_after(response.headers()) {
            Some(wait) if is_busy && wait <= LONGEST_WAIT => precedent_web::sleep(wait).await,
            _ => return Ok(response),
        }
    }
    request.send().await
}

impl DocumentServer for Hindsight {
    fn pull(&self) -> Result<Option<BTreeMap<String, String>>, String> {
        let Some(ids) = self.ids()? else {
            return self
                .ask(Method::GET, self.address(&["health"]), None)?
                .map(|_| None)
                .ok_or_else(|| self.not_hindsight());
        };
        let mut documents = BTreeMap::new();
        for id in ids {
            if let Some(document) = self.ask(Method::GET, self.document(&id), None)? {
                let text = document["original_text"]
                    .as_str()
                    .ok_or("the server does not keep documents' text. Turn on its store_document_text")?;
                documents.insert(id, text.to_owned());
            }
        }
        Ok(Some(documents))
    }

    fn create(&self) -> Result<(), String> {
        self.needs_look.set(false);
        // Manifests are only ever read back whole, so a model's work on them would be wasted.
        let settings = json!({ "retain_extraction_mode": "chunks", "enable_observations": false });
        self.ask(Method::PUT, self.in_bank(&[]), Some(settings)).map(drop)
    }

    fn push(&self, id: &str, text: &str) -> Result<(), String> {
        if self.needs_look.replace(false) && self.holds_only_manifests()? {
            self.create()?;
        }
        let item = json!({ "content": text, "document_id": format!("{ID_PREFIX}{id}"), "tags": [TAG], "update_mode": "replace" });
        let reply = self.ask(
            Method::POST,
            self.in_bank(&["memories"]),
            Some(json!({ "items": [item], "async": false })),
        )?;
        reply
            .filter(|reply| reply["success"] == true)
            .map(drop)
            .ok_or_else(|| format!("the server did not accept {id}"))
    }

    fn delete(&self, id: &str) -> Result<(), String> {
        self.ask(Method::DELETE, self.document(id), None).map(drop)
    }
}
