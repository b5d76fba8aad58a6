//! Vectors for texts, from the endpoint's `/embeddings`.

use std::sync::atomic::AtomicBool;

use precedent_secrets::scrub;
use serde::Deserialize;
use serde_json::json;

use crate::{Client, Failure, client::block_on, fault::Fault, http::Http};

/// Few enough that the reply stays within its size limit at 4,096 dimensions.
const BATCH: usize = 32;

#[derive(Deserialize)]
struct List {
    data: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Client {
    /// One vector of length 1 for each text, in order. Nothing is retried: the caller can do without.
    pub fn embed(&self, texts: &[String], cancelled: &AtomicBool) -> Result<Vec<Vec<f32>>, Failure> {
        let endpoint = self.endpoint();
        let model = endpoint
            .embedding_model()
            .ok_or_else(|| Failure::Settings("`llm.embeddings` is not set".into()))?;
        block_on(cancelled, async {
            let (http, mut vectors) = (Http::new(endpoint)?, Vec::new());
            for batch in texts.chunks(BATCH) {
                let input: Vec<_> = batch.iter().map(|text| endpoint.without_key(&scrub(text))).collect();
                let response =
                    http.send("embeddings", Some(&json!({"model": model, "input": input}))).await?;
                if response.status != 200 {
                    return Err(Fault::of(&response).into_failure());
                }
                let mut rows =
                    serde_json::from_str::<List>(&response.body).map(|list| list.data).unwrap_or_default();
                rows.sort_by_key(|row| row.index);
                let units: Option<Vec<_>> = rows.into_iter().map(|row| unit(row.embedding)).collect();
                let units = units.filter(|units| units.len() == batch.len());
                vectors.extend(
                    units.ok_or_else(|| {
                        Failure::Rejected("it does not hold one vector for each text".into())
                    })?,
                );
            }
            Ok(vectors)
        })
    }
}

fn unit(vector: Vec<f32>) -> Option<Vec<f32>> {
    let length = vector.iter().map(|part| part * part).sum::<f32>().sqrt();
    length.is_normal().then(|| vector.into_iter().map(|part| part / length).collect())
}
