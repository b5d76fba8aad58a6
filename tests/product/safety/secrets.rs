//! No secret reaches the memory, a review file or a model, and none that was stored stays.

use std::{fs, path::Path};

use precedent_memory::rusqlite::Connection;

use super::*;
use crate::support::repository;

fn secret() -> String {
    "q7zk".repeat(9)
}

/// The files in a folder whose bytes hold the secret.
fn holders(folder: &Path) -> Vec<String> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(holders(&path));
        } else if String::from_utf8_lossy(&fs::read(&path).unwrap()).contains(&secret()) {
            found.push(path.display().to_string());
        }
    }
    found
}

#[test]
fn common_forms_in_a_comment_do_not_reach_the_memory() {
    let forms = [
        "DB_PASSWORD={}",
        "password: {}",
        "AWS_SECRET_ACCESS_KEY={}",
        "Authorization: Basic {}",
        "X-Api-Key: {}",
        "Server=db;User Id=sa;Password={};",
        "redis://:{}@cache.invalid:6379",
        "https://hooks.slack.com/services/T000/B000/{}",
        "npm_{}",
        "AccountName=x;AccountKey={}==",
        "the password is {}",
        "mysql --password={}",
    ];
    let sandbox = Sandbox::new();
    let line = |(n, form): (usize, &&str)| format!("# TODO(dana): rotate key{n} {form}\nx{n} = 1\n");
    sandbox.write(
        "settings.py",
        forms.iter().enumerate().map(line).collect::<String>().replace("{}", &secret()),
    );
    expect(&sandbox, &["check"], 0, &[]);
    expect(&sandbox, &["memory", "export"], 0, &["rotate key0", "rotate key11"]);
    assert_eq!(holders(&sandbox.home), [""; 0]);
}

#[test]
fn a_learnt_password_reaches_neither_the_memory_nor_a_review_file_nor_a_prompt() {
    let sandbox = Sandbox::new();
    let runbook = "# Runbook\n\nTo reach the system we use password = \"{}\" in production.\n\n\
                   Database backups are encrypted and run with DB_PASSWORD={} each night.\n\n- Portal password: {}\n";
    sandbox.write("company/runbook.md", runbook.replace("{}", &secret()));
    sandbox.write("company/access.csv", format!("Field,Value\nVPN password,{}\n", secret()));
    sandbox.write("form.csv", "No,Question,Answer\n1,Portal password,\n2,Are database backups encrypted?,\n");
    expect(&sandbox, &["answers", "learn", "company"], 0, &[]);
    expect(&sandbox, &["answers", "learn", "company"], 0, &["0 new, 0 changed"]);
    assert_ne!(sandbox.json(&["answers", "fill", "form.csv"])["answers"][0]["status"], "filled");
    assert!(!sandbox.read("form.review.md").contains(&secret()));
    let prompt = expect(
        &sandbox,
        &["ask", "--show-prompt", "how are database backups encrypted?"],
        0,
        &["each night"],
    );
    assert!(!prompt.stdout.contains(&secret()));
    assert_eq!(holders(&sandbox.home), [""; 0]);
}

#[test]
fn a_released_memory_and_its_backups_lose_their_secrets_and_nothing_else() {
    let sandbox = Sandbox::new();
    let file = Path::new(sandbox.json(&["memory", "path"])["path"].as_str().unwrap()).to_owned();
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, fs::read(repository().join("tests/fixtures/formats/4/workspace.db")).unwrap()).unwrap();
    let stored = "UPDATE facts SET text = 'Portal password: [secret]',
                      data = json_set(data, '$.label', 'Portal password', '$.value', '{}') WHERE kind = 'statement';
                  UPDATE facts SET text = text || ' DB_PASSWORD={}' WHERE kind = 'promise';
                  UPDATE log SET purpose = 'ask: is the password {}?';
                  INSERT INTO search (rowid, words) VALUES (9999, '{}');";
    Connection::open(&file).unwrap().execute_batch(&stored.replace("{}", &secret())).unwrap();
    fs::copy(&file, file.with_extension("format-3.backup")).unwrap();
    let rows = |file: &Path| {
        let all = "SELECT group_concat(id || key || text || data || valid_from, '\n') FROM facts";
        Connection::open(file).unwrap().query_row(all, [], |row| row.get::<_, String>(0)).unwrap()
    };
    let expected = rows(&file).replace(&secret(), "[secret]");

    expect(&sandbox, &["memory", "search", "portal"], 0, &["Portal password"]);
    assert_eq!(holders(&sandbox.home), [""; 0]);
    for extension in ["db", "format-3.backup", "format-4.backup"] {
        assert_eq!(rows(&file.with_extension(extension)), expected);
    }
}

#[test]
fn a_key_in_an_openapi_document_does_not_reach_the_memory() {
    let sandbox = Sandbox::new();
    let parameter = format!("{{name: k, in: query, schema: {{type: string, default: ghp_{}}}}}", secret());
    sandbox.write(
        "openapi.yaml",
        format!("openapi: 3.0.3\npaths:\n  /a: {{get: {{parameters: [{parameter}]}}}}\n"),
    );
    expect(&sandbox, &["check"], 0, &[]);
    assert!(!expect(&sandbox, &["memory", "export"], 0, &["GET"]).stdout.contains(&secret()));
}
