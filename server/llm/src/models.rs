//! The models that a server offers.

use std::sync::atomic::AtomicBool;

use precedent_base::Date;
use serde_json::Value;

use crate::{
    Client, Failure,
    client::{block_on, not_the_api},
    fault::Fault,
    http::Http,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offered {
    pub name: String,
    /// The day on which the provider has said that it will stop serving it.
    pub shutdown: Option<Date>,
}

impl Offered {
    /// Gemini lists `models/NAME` and Ollama `NAME:latest`, and both answer to `NAME`.
    pub fn answers_to(&self, model: &str) -> bool {
        let name = self.name.as_str();
        [Some(name), name.strip_prefix("models/"), name.strip_suffix(":latest")].contains(&Some(model))
    }
}

impl Client {
    /// Nothing of the user's is sent but the key.
    pub fn models(&self, cancelled: &AtomicBool) -> Result<Vec<Offered>, Failure> {
        block_on(cancelled, async {
            let response = Http::new(self.endpoint())?.send("models", None).await?;
            if response.status != 200 {
                return Err(Fault::of(&response).into_failure());
            }
            let list: Value = serde_json::from_str(&response.body).map_err(|_| not_the_api())?;
            let offered = |model: &Value| {
                let shutdown = model["shutdown_date"].as_str().and_then(|day| day.parse().ok());
                Some(Offered { name: model["id"].as_str()?.to_owned(), shutdown })
            };
            // Together sends the list by itself.
            Ok(list
                .as_array()
                .or(list["data"].as_array())
                .into_iter()
                .flatten()
                .filter_map(offered)
                .collect())
        })
    }
}
