//! Recall by meaning, with the real models.

use std::{fs, path::PathBuf};

use precedent_llm::scripted::{Reply, Server};
use precedent_memory::Models;
use precedent_models::Local;
use serde_json::Value;

use super::{assert_holds, assert_refused, each};
use crate::support::{Sandbox, is_available, repository};

const POLICY: &str = "# Staff handbook\n\nEvery laptop's drive is encrypted before it is handed out.\n\n\
    When someone resigns or is dismissed, their accounts are disabled within one business day.\n\n\
    The company picnic is held each June, and employees may bring their families.\n\n\
    Old disks are shredded by a contractor.\n";
const FORM: &str = "No,Question,Answer\n1,How quickly is access revoked after termination?,\n2,Is your source code held in escrow?,\n";

fn models() -> Option<PathBuf> {
    let folder = repository().join(".ci/tools/models");
    is_available(Local::installed_in(&folder).is_some(), "the models of .ci/install/models.sh")
        .then_some(folder)
}

fn handbook() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("handbook.md", POLICY);
    sandbox.write("form.csv", FORM);
    sandbox
}

fn vectors_file(sandbox: &Sandbox) -> PathBuf {
    let memory = fs::read_dir(sandbox.home.join("workspaces")).unwrap().next().unwrap().unwrap();
    memory.path().join("memory.vectors")
}

#[test]
fn the_models_give_the_figures_that_their_authors_publish() {
    let Some(folder) = models() else { return };
    let models = Local::installed_in(&folder).unwrap();
    let is_near = |found: &[f32], expected: &[f32]| {
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3)
    };
    let passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ];
    let scores =
        models.rerank("How many people live in Berlin?", &passages.map(str::to_owned)).unwrap().unwrap();
    assert!(is_near(&scores, &[8.607, -4.320]), "{scores:?}");
    let texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."];
    let vectors = models.embed(&texts.map(str::to_owned)).unwrap();
    let cosines =
        Vec::from_iter(vectors.iter().map(|it| it.iter().zip(&vectors[0]).map(|(a, b)| a * b).sum()));
    assert!(is_near(&cosines, &[1.0, 0.666, 0.1046]), "{cosines:?}");
}

#[test]
fn evidence_that_shares_no_word_is_found_until_it_is_forgotten() {
    let Some(folder) = models() else { return };
    let sandbox = handbook();
    assert_holds(&sandbox.run(&["answers", "learn", "handbook.md"]).stdout, &["precedent answers models"]);
    assert_eq!(each(&sandbox.json(&["answers", "fill", "form.csv"]), "status"), ["gap", "gap"]);

    let install =
        || sandbox.json(&["answers", "models", "--from", folder.to_str().unwrap()])["changed"].clone();
    assert_eq!([install(), install()], [true, false]);
    let filled = sandbox.json(&["answers", "fill", "form.csv"]);
    assert_eq!(each(&filled, "status"), ["review", "gap"]);
    assert!(each(&filled, "answer")[0].starts_with("When someone resigns"), "{filled:#}");

    let vectors = vectors_file(&sandbox);
    let before = fs::metadata(&vectors).unwrap();
    assert_eq!(sandbox.json(&["answers", "learn", "handbook.md"])["notes"], Value::Array(Vec::new()));
    assert_eq!(fs::metadata(&vectors).unwrap().modified().unwrap(), before.modified().unwrap());

    let question = "how do we destroy retired storage hardware?";
    let found = sandbox.json(&["memory", "search", question]);
    assert_eq!(found["memories"][0]["text"], "Old disks are shredded by a contractor.", "{found:#}");
    assert_holds(&sandbox.run(&["ask", question]).stdout, &["shredded"]);
    assert_holds(&sandbox.run(&["ask", "which volcano erupted?"]).stdout, &["I do not know"]);
    sandbox.json(&["memory", "forget", found["memories"][0]["id"].as_str().unwrap()]);
    assert!(before.len() - fs::metadata(&vectors).unwrap().len() >= 384 * 4);

    fs::write(sandbox.home.join("models/ms-marco-MiniLM-L6-v2/model.safetensors"), "damaged").unwrap();
    assert_holds(&sandbox.run(&["answers", "fill", "form.csv"]).stdout, &["words alone", "answers models"]);
    assert_eq!(install(), true);
}

#[test]
fn a_file_that_is_not_the_published_one_is_refused() {
    let hub = Server::start([]);
    hub.then([
        Reply::status(302, "").header("Location", &format!("{}/elsewhere", hub.url())),
        Reply::status(200, "[CLS]"),
        Reply::status(404, ""),
    ]);
    let mut sandbox = handbook();
    sandbox.environment.push(("HF_ENDPOINT".into(), hub.url().into()));
    sandbox.json(&["answers", "learn", "handbook.md"]);
    sandbox.json(&["answers", "fill", "form.csv"]);
    assert!(hub.received().is_empty());

    assert_refused(&sandbox, &["models"], "not the vocab.txt that was published");
    assert_holds(
        &hub.received()[0].head,
        &["/sentence-transformers/all-MiniLM-L6-v2/resolve/main/vocab.txt"],
    );
    assert_refused(&sandbox, &["models"], "answered 404");
    assert_refused(&sandbox, &["models", "--from", "copies"], "vocab.txt");
    sandbox.write("copies/all-MiniLM-L6-v2/vocab.txt", "[CLS]");
    assert_refused(&sandbox, &["models", "--from", "copies"], "SHA-256");
    assert_eq!(fs::read_dir(sandbox.home.join("models/all-MiniLM-L6-v2")).unwrap().count(), 0);
}
