//! Feeds, and the token in their address.

use precedent_llm::scripted::{Reply, Server};

use super::{assignment, column, due, ics, say};
use crate::{
    recall::{any_file_holds, assert_holds},
    support::{Editor, Sandbox},
};

const TOKEN: &str = "Qm9vdHN0cmFwVG9rZW4x";

fn address(server: &Server) -> String {
    format!("{}/feeds/user_{TOKEN}.ics", server.url())
}

fn feed(title: &str) -> Reply {
    let link = format!("|URL:https://school.example/feeds/user_{TOKEN}.ics");
    Reply::status(200, ics("Canvas", &[assignment(1, title, "20260306") + &link]))
}

#[test]
fn a_feed_is_refreshed_and_its_token_is_kept_in_one_private_file() {
    let (mut sandbox, server) = (Sandbox::new(), Server::start([feed("Essay"), feed("Long essay")]));
    let added = sandbox.run_with_input(&["calendar", "add", "-"], &format!("{}\n", address(&server)));
    assert_holds(&added.stdout, &["Added Canvas: 1 event"]);
    assert_eq!((due(&sandbox), server.received().len()), (vec!["Essay: due Friday 6 Mar".to_owned()], 1));
    sandbox.today = "2026-03-03".to_owned();
    assert_eq!(due(&sandbox), ["Long essay: due Friday 6 Mar"]);

    for arguments in [&["calendar"][..], &["calendar", "list"], &["memory", "--personal", "log"], &["doctor"]]
    {
        assert!(!sandbox.json(arguments).to_string().contains(TOKEN), "{arguments:?}");
    }
    assert!(!any_file_holds(&sandbox.home.join("personal"), TOKEN));
    assert!(any_file_holds(&sandbox.home, TOKEN));
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&sandbox.home.join("feeds.toml").metadata().unwrap()) & 0o777,
        0o600
    );

    let listed = sandbox.json(&["memory", "list", "--kind", "calendar"]);
    say(&sandbox, &["memory", "forget", column(&listed["memories"], "id")[0]]);
    assert!(!any_file_holds(&sandbox.home, TOKEN) && !any_file_holds(&sandbox.home, "ssay"));
}

#[test]
fn a_feed_that_fails_keeps_its_events_and_the_brief_says_so() {
    let (mut sandbox, server) = (Sandbox::new(), Server::start([feed("Essay"), Reply::status(403, "")]));
    say(&sandbox, &["calendar", "add", &address(&server)]);
    sandbox.today = "2026-03-03".to_owned();
    assert_holds(
        &say(&sandbox, &["brief"]),
        &["Essay", "Canvas is as it was on 2 Mar: 127.0.0.1 answered 403"],
    );

    assert_holds(&sandbox.run(&["doctor"]).stdout, &["Canvas was last read on 2026-03-02"]);

    let again = || Reply::status(302, "").header("location", &address(&server));
    for (replies, cause) in [
        (vec![Reply::status(200, "<html>Sign in</html>")], "it is a web page"),
        (vec![Reply::Drop], "could not be read"),
        (vec![again(); 6], "redirects too often"),
    ] {
        server.then(replies);
        let outcome = sandbox.run(&["calendar", "update"]);
        assert!(
            outcome.status == 2 && outcome.stderr.contains(cause) && !outcome.stderr.contains(TOKEN),
            "{outcome:?}"
        );
    }
    server.then([again(), feed("Essay")]);
    say(&sandbox, &["calendar", "update", "canvas"]);
    assert!(!say(&sandbox, &["brief"]).contains("Note"));
    assert!(server.received().iter().all(|request| !request.head.contains("referer")));

    let unschemed = sandbox.run(&["calendar", "add", address(&server).trim_start_matches("http://")]);
    assert!(unschemed.stderr.contains("starts with https://") && !unschemed.stderr.contains(TOKEN));
    say(&sandbox, &["calendar", "remove", "Canvas"]);
    assert!(due(&sandbox).is_empty() && !any_file_holds(&sandbox.home, TOKEN));
}

#[test]
fn the_server_refreshes_feeds_unless_that_is_switched_off() {
    let (mut sandbox, server) = (Sandbox::new(), Server::start([feed("Essay"), feed("Long essay")]));
    say(&sandbox, &["calendar", "add", &address(&server)]);
    sandbox.today = "2026-03-03".to_owned();
    sandbox.write_user_settings("[brief]\nrefresh = false\n");
    assert_eq!((due(&sandbox).len(), server.received().len()), (1, 1));
    sandbox.write_user_settings("");
    Editor::start(&sandbox).wait_for(|message| message["params"]["first"] == "Long essay: due Friday 6 Mar");
}

#[test]
fn a_feed_comes_packed_and_is_not_sent_again_until_it_changes() {
    let Reply::Http { body, .. } = feed("Essay") else { unreachable!() };
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut packer, &body).unwrap();
    let packed = Reply::Http { status: 200, headers: Vec::new(), body: packer.finish().unwrap() };
    let packed = packed.header("content-encoding", "gzip").header("etag", "\"v1\"");
    let (mut sandbox, server) =
        (Sandbox::new(), Server::start([packed, Reply::status(304, ""), feed("Long essay")]));
    say(&sandbox, &["calendar", "add", &address(&server)]);
    sandbox.today = "2026-03-03".to_owned();
    assert_eq!(due(&sandbox), ["Essay: due Friday 6 Mar"]);
    assert_holds(&say(&sandbox, &["calendar"]), &["on 2026-03-03"]);
    assert_holds(&server.received()[1].head, &["if-none-match: \"v1\"", "accept-encoding: gzip"]);
    sandbox.today = "2026-03-04".to_owned();
    assert_eq!(due(&sandbox), ["Long essay: due Friday 6 Mar"]);
}
