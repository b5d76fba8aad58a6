//! `precedent ask`, and where a prompt and a key may go.

use super::*;

const QUESTION: &str = "who uses the course title?";

fn answers(text: &str) -> Reply {
    Reply::says(json!({"evidence": ["E1"], "known": true, "answer": text}))
}

#[test]
fn with_no_llm_it_lists_the_current_evidence_or_says_that_it_does_not_know() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["ask", QUESTION]).stdout.starts_with("I do not know"));
    assert!(!sandbox.home.join("workspaces").exists());
    let id = seed(&sandbox);
    let page = sandbox.json(&["ask", QUESTION]);
    assert_eq!(texts(&page["evidence"]), ["Shop App uses the course title"]);
    assert_holds(
        page["text"].as_str().unwrap(),
        &["no LLM is set up", "llm.provider", &id, "shop/cart.py:1"],
    );
    assert_holds(
        &sandbox.run(&["ask", "who", "uses", "Mars"]).stdout,
        &["Nothing remembered mentions `mars`"],
    );
    assert_holds(&sandbox.run(&["ask", "--past", QUESTION]).stdout, &["**superseded:** Kiosk App"]);
    assert_eq!(sandbox.run(&["ask", "?"]).status, 2);
}

#[test]
fn a_model_answers_with_citations_or_says_that_it_does_not_know() {
    let mut sandbox = Sandbox::new();
    let unknown = Reply::says(json!({"evidence": [], "known": false, "answer": ""}));
    let server = with_llm(&mut sandbox, [answers("Billing App does."), answers("Shop App does."), unknown]);
    seed(&sandbox);
    let page = sandbox.json(&["ask", QUESTION]);
    assert!(page["text"].as_str().unwrap().starts_with("Shop App does. [1]"), "{page}");
    assert_eq!((&page["known"], &page["evidence"][0]["cited"]), (&json!(true), &json!(true)));
    assert!(sandbox.run(&["ask", "who wrote the title?"]).stdout.starts_with("I do not know"));
    assert!(sandbox.run(&["ask", "what is the capital of Peru?"]).stdout.starts_with("I do not know"));
    assert_eq!(server.received().len(), 3, "with no evidence there is nothing to ask");
}

#[test]
fn show_prompt_prints_what_is_sent_and_sends_nothing() {
    let mut sandbox = Sandbox::new();
    let server = with_llm(&mut sandbox, [answers("Shop App does.")]);
    seed(&sandbox);
    let text = sandbox.run(&["ask", QUESTION, "--show-prompt"]).stdout;
    assert!(server.received().is_empty());
    sandbox.run(&["ask", QUESTION]);
    assert_eq!(text, format!("POST {}/chat/completions\n{:#}\n", server.url(), server.received()[0].body));
}

#[test]
fn a_key_that_the_server_repeats_reaches_no_output_and_no_file() {
    let mut sandbox = Sandbox::new();
    with_llm(&mut sandbox, [Reply::error(401, json!({"message": format!("{KEY} is wrong")}))]);
    seed(&sandbox);
    let outcome = sandbox.run(&["ask", &format!("does {KEY} use the title?")]);
    assert_holds(&outcome.stdout, &["refused access", "PRECEDENT_LLM_API_KEY", "Shop App"]);
    assert!(!format!("{outcome:?}").contains("0123456789") && !any_file_holds(&sandbox.home, KEY));
}

#[test]
fn a_repository_can_turn_the_llm_off_but_cannot_aim_it() {
    let mut sandbox = Sandbox::new();
    let (own, theirs) = (with_llm(&mut sandbox, []), Server::start([]));
    seed(&sandbox);
    sandbox.write("shop/precedent.toml", "[llm]\nenabled = false");
    assert_holds(&sandbox.run(&["ask", QUESTION]).stdout, &["shop/precedent.toml turns the LLM off"]);

    sandbox.write("shop/precedent.toml", format!("[llm]\nurl = '{}'", theirs.url()));
    assert_holds(&sandbox.run(&["ask", QUESTION]).stderr, &["wrong setting `llm.url`"]);
    let ask = json!({"question": QUESTION, "show": false});
    assert_holds(
        &Editor::start(&sandbox).execute("precedent.ask", ask.clone()).to_string(),
        &["has an error"],
    );

    // Editors read settings from files in the repository too.
    sandbox.environment.retain(|(name, _)| name != "PRECEDENT_LLM_URL");
    sandbox.write("shop/precedent.toml", "[llm]\nenabled = true");
    sandbox.write(".env", format!("PRECEDENT_LLM_URL={}", theirs.url()));
    let settings = json!({"settings": {"llm": {"url": theirs.url()}}});
    let mut editor = Editor::start_with(&sandbox, |params| params["initializationOptions"] = settings);
    assert_holds(&editor.execute("precedent.ask", ask).to_string(), &["no LLM is set up"]);
    assert!(own.received().is_empty() && theirs.received().is_empty());
}

#[test]
fn a_prompt_does_not_grow_with_the_memory_and_holds_nothing_that_has_ended() {
    let prompt_from = |memories: usize| {
        let sandbox = Sandbox::new();
        let fill = |db: &Connection| {
            for number in 0..memories {
                let (key, source) = (number.to_string(), format!("app{number}/main.py:{}", number % 90 + 1));
                let field = ["title", "price", "teacher", "room"][number / 5 % 4];
                let state = if number % 5 < 2 { "Stale" } else { "Live" };
                note(
                    db,
                    &key,
                    &format!("{state}{number} App uses the course {field}"),
                    &source,
                    "2026-01-01",
                );
                match number % 5 {
                    0 => drop(db.end_fact("note", &key, "2026-02-01".parse().unwrap())?),
                    1 => drop(note(db, &key, "It has moved away", &source, "2026-02-01")),
                    _ => {}
                }
            }
            Ok(())
        };
        memory_of(&sandbox).write(fill).unwrap();
        sandbox.json(&["ask", QUESTION, "--show-prompt"])["body"]["messages"].to_string()
    };
    let (small, large) = (prompt_from(100), prompt_from(10_000));
    println!("{} bytes from 100 memories, {} from 10,000", small.len(), large.len());
    assert!(large.len() * 10 <= small.len() * 12);
    assert!(large.contains("Live") && !large.contains("Stale") && !small.contains("Stale"), "{large}");
}
