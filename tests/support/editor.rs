//! A small editor that drives `precedent lsp`. It waits for messages, never for time to pass.

use std::{
    collections::BTreeMap,
    io::{BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdin, Stdio},
    sync::mpsc::{Receiver, RecvTimeoutError, channel},
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;

use super::Sandbox;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Editor {
    /// Every message from the server so far.
    pub received: Vec<Value>,
    pub capabilities: Value,
    /// Leaves the server's requests unanswered, as a busy editor does.
    pub is_deaf: bool,
    root: PathBuf,
    server: Child,
    input: Option<ChildStdin>,
    messages: Receiver<Result<Value, String>>,
    /// The latest publication for each URI.
    published: BTreeMap<String, Value>,
    buffers: BTreeMap<String, (i64, String)>,
    last_id: i64,
}

impl Editor {
    /// Opens the sandbox's root as VS Code would, with UTF-16 positions.
    pub fn start(sandbox: &Sandbox) -> Self {
        Self::start_with(sandbox, |_| {})
    }

    /// `adjust` may change the parameters of `initialize`.
    pub fn start_with(sandbox: &Sandbox, adjust: impl FnOnce(&mut Value)) -> Self {
        let mut server =
            sandbox.command(&["lsp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        thread::spawn(move || {
            std::iter::from_fn(|| read_frame(&mut output)).try_for_each(|frame| sender.send(frame))
        });
        let mut editor = Self {
            received: Vec::new(),
            capabilities: Value::Null,
            is_deaf: false,
            root: sandbox.root.clone(),
            input: server.stdin.take(),
            server,
            messages,
            published: BTreeMap::new(),
            buffers: BTreeMap::new(),
            last_id: 0,
        };
        let mut params = json!({
            "processId": std::process::id(),
            "workspaceFolders": [{ "uri": uri(&sandbox.root), "name": "project" }],
            "capabilities": {
                "textDocument": {
                    "publishDiagnostics": { "versionSupport": true, "relatedInformation": true },
                    "codeAction": { "codeActionLiteralSupport": { "codeActionKind": { "valueSet": ["quickfix", "source"] } } },
                    "hover": { "contentFormat": ["markdown"] },
                },
                "window": { "workDoneProgress": true, "showDocument": { "support": true } },
                "workspace": { "workspaceEdit": { "documentChanges": true }, "codeLens": { "refreshSupport": true } },
            },
        });
        adjust(&mut params);
        editor.capabilities = editor.request("initialize", params)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    /// Every method that takes a `path` takes one relative to the root, or a whole URI.
    pub fn uri(&self, path: &str) -> String {
        if path.contains(':') { path.to_owned() } else { uri(&self.root.join(path)) }
    }

    pub fn path_of(&self, uri: &str) -> String {
        let path = uri.parse::<Uri>().unwrap().to_file_path().map(|path| path.into_owned());
        let inside = path.as_ref().and_then(|path| path.strip_prefix(&self.root).ok());
        inside.map_or(uri.to_owned(), |path| path.to_string_lossy().replace('\\', "/"))
    }

    pub fn process_id(&self) -> u32 {
        self.server.id()
    }

    /// Opens a file with the text that it has on disk.
    pub fn open(&mut self, path: &str) {
        let text = String::from_utf8_lossy(&std::fs::read(self.root.join(path)).unwrap()).into_owned();
        self.open_with(path, &text);
    }

    /// The language follows from the extension, also for a name such as `untitled:1.py`.
    pub fn open_with(&mut self, path: &str, text: &str) {
        let language = path.rsplit('.').next().unwrap().replace("py", "python");
        self.buffers.insert(path.to_owned(), (1, text.to_owned()));
        self.published.remove(&self.uri(path));
        let document = json!({ "uri": self.uri(path), "languageId": language, "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        self.buffers.get(path).map(|(_, text)| text.as_str())
    }

    /// Replaces the first `old` in a buffer, as one incremental change.
    #[track_caller]
    pub fn replace(&mut self, path: &str, old: &str, new: &str) {
        let text = self.text(path).unwrap();
        let start = text.find(old).unwrap_or_else(|| panic!("{path} does not hold {old:?}"));
        let range = json!({ "start": position(text, start), "end": position(text, start + old.len()) });
        let changed = text.replacen(old, new, 1);
        self.change(path, json!([{ "range": range, "text": new }]), changed);
    }

    /// Sends only the part that differs. Both texts must be ASCII.
    pub fn edit_to(&mut self, path: &str, new: &str) {
        let old = self.text(path).unwrap();
        let start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
        let kept =
            old[start..].bytes().rev().zip(new[start..].bytes().rev()).take_while(|(a, b)| a == b).count();
        let range = json!({ "start": position(old, start), "end": position(old, old.len() - kept) });
        self.change(path, json!([{ "range": range, "text": new[start..new.len() - kept] }]), new.to_owned());
    }

    pub fn set_text(&mut self, path: &str, text: &str) {
        self.change(path, json!([{ "text": text }]), text.to_owned());
    }

    /// Sends `changes`, which must turn the buffer into `result`.
    pub fn change(&mut self, path: &str, changes: Value, result: String) {
        let version = self.buffers[path].0 + 1;
        self.buffers.insert(path.to_owned(), (version, result));
        let document = json!({ "uri": self.uri(path), "version": version });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    pub fn save(&mut self, path: &str) {
        let file = self.root.join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(file, self.text(path).unwrap()).unwrap();
        self.notify("textDocument/didSave", self.about(path));
    }

    pub fn close(&mut self, path: &str) {
        self.buffers.remove(path);
        self.notify("textDocument/didClose", self.about(path));
    }

    /// The first diagnostics for the buffer's current version, or later ones if they have been read.
    pub fn diagnostics(&mut self, path: &str) -> Vec<Value> {
        self.diagnostics_when(path, |_| true)
    }

    #[track_caller]
    pub fn diagnostics_when(&mut self, path: &str, wanted: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        let (uri, version) = (self.uri(path), json!(self.buffers.get(path).map(|(version, _)| version)));
        let deadline = Instant::now() + PATIENCE;
        loop {
            let current = self.published.get(&uri).filter(|params| params["version"] == version);
            if let Some(found) =
                current.and_then(|params| params["diagnostics"].as_array()).filter(|found| wanted(found))
            {
                return found.clone();
            }
            self.receive(deadline);
        }
    }

    /// Makes the server read the disk and the memory, and returns all that it then shows, by path.
    pub fn settle(&mut self) -> Vec<(String, Value)> {
        let token = format!("settle-{}", self.last_id);
        self.send_request(
            "workspace/executeCommand",
            json!({ "command": "precedent.refresh", "workDoneToken": token }),
        );
        self.wait_for(|message| {
            message["params"]["token"] == token && message["params"]["value"]["kind"] == "end"
        });
        self.shown()
    }

    /// All that has been published and read so far, by path.
    pub fn shown(&self) -> Vec<(String, Value)> {
        let each = self.published.iter().flat_map(|(uri, params)| {
            params["diagnostics"].as_array().unwrap().iter().map(|found| (self.path_of(uri), found.clone()))
        });
        each.collect()
    }

    /// The Markdown shown on the first `word` of a buffer.
    pub fn hover(&mut self, path: &str, word: &str) -> Option<String> {
        let hover = self.request("textDocument/hover", self.at(path, word));
        hover["contents"]["value"].as_str().map(str::to_owned)
    }

    /// Each as `path:line`.
    pub fn references(&mut self, path: &str, word: &str) -> Vec<String> {
        let mut params = self.at(path, word);
        params["context"] = json!({ "includeDeclaration": false });
        items(self.request("textDocument/references", params))
            .iter()
            .map(|location| self.place(location))
            .collect()
    }

    /// A protocol location as `path:line`.
    pub fn place(&self, location: &Value) -> String {
        let line = location["range"]["start"]["line"].as_u64().unwrap() + 1;
        format!("{}:{line}", self.path_of(location["uri"].as_str().unwrap()))
    }

    pub fn lenses(&mut self, path: &str) -> Vec<Value> {
        items(self.request("textDocument/codeLens", self.about(path)))
    }

    /// The code actions of a whole buffer.
    pub fn actions(&mut self, path: &str) -> Vec<Value> {
        let (mut params, text) = (self.about(path), self.text(path).unwrap());
        params["range"] = json!({ "start": position(text, 0), "end": position(text, text.len()) });
        params["context"] = json!({ "diagnostics": [] });
        items(self.request("textDocument/codeAction", params))
    }

    /// Carries out a code action or a lens, and returns the paths of the buffers that it edited.
    pub fn apply(&mut self, action: &Value) -> Vec<String> {
        let mut edited = Vec::new();
        for change in items(action["edit"]["documentChanges"].clone()) {
            let path = self.path_of(change["textDocument"]["uri"].as_str().unwrap());
            assert_eq!(
                change["textDocument"]["version"],
                json!(self.buffers.get(&path).map(|(version, _)| version))
            );
            if self.text(&path).is_none() {
                self.open(&path);
            }
            let mut text = self.text(&path).unwrap().to_owned();
            let edits: Vec<_> = items(change["edits"].clone()).into_iter().rev().collect();
            for edit in &edits {
                let span = offset(&text, &edit["range"]["start"])..offset(&text, &edit["range"]["end"]);
                text.replace_range(span, edit["newText"].as_str().unwrap());
            }
            let changes = edits.iter().map(|edit| json!({ "range": edit["range"], "text": edit["newText"] }));
            self.change(&path, changes.collect(), text);
            edited.push(path);
        }
        if let Some(name) = action["command"]["command"].as_str() {
            self.execute(name, action["command"]["arguments"][0].clone());
        }
        edited
    }

    #[track_caller]
    pub fn execute(&mut self, command: &str, argument: Value) -> Value {
        self.request("workspace/executeCommand", json!({ "command": command, "arguments": [argument] }))
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send_request(method, params);
        let mut response = self.response(id);
        assert!(response["error"].is_null(), "{method} failed: {}", response["error"]);
        response["result"].take()
    }

    pub fn send_request(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    #[track_caller]
    pub fn response(&mut self, id: i64) -> Value {
        self.wait_for(|message| message["id"] == id && message["method"].is_null())
    }

    /// The first message, past or to come, that is `wanted`.
    #[track_caller]
    pub fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        let (deadline, mut seen) = (Instant::now() + PATIENCE, 0);
        loop {
            if let Some(message) = self.received[seen..].iter().find(|message| wanted(message)) {
                return message.clone();
            }
            seen = self.received.len();
            self.receive(deadline);
        }
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Ends the server with no warning, and reads what it had sent by then.
    pub fn kill(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).unwrap();
        self.received.extend(self.messages.iter().flatten());
    }

    /// Waits for the server to end by itself.
    pub fn exit_status(&mut self) -> Option<i32> {
        loop {
            match self.messages.recv_timeout(PATIENCE) {
                Ok(message) => self.received.push(message.unwrap()),
                Err(RecvTimeoutError::Disconnected) => return self.server.wait().unwrap().code(),
                Err(RecvTimeoutError::Timeout) => panic!("the server is still running"),
            }
        }
    }

    fn about(&self, path: &str) -> Value {
        json!({ "textDocument": { "uri": self.uri(path) } })
    }

    pub fn at(&self, path: &str, word: &str) -> Value {
        let mut params = self.about(path);
        params["position"] = position_of(self.text(path).unwrap(), word);
        params
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        message.as_object_mut().unwrap().retain(|key, value| key != "params" || !value.is_null());
        self.send_bytes(message.to_string().as_bytes());
    }

    /// Sends one frame, whatever it holds.
    pub fn send_bytes(&mut self, body: &[u8]) {
        let frame = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
        self.input.as_mut().unwrap().write_all(&frame).expect("the server has ended");
    }

    #[track_caller]
    fn receive(&mut self, deadline: Instant) {
        let message = match self.messages.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(message) => message.unwrap(),
            Err(cause) => {
                let last = &self.received[self.received.len().saturating_sub(8)..];
                panic!("the awaited message did not come ({cause}). The last were {:#}", json!(last))
            }
        };
        let params = &message["params"];
        match message["method"].as_str() {
            Some("textDocument/publishDiagnostics") => {
                self.published.insert(params["uri"].as_str().unwrap().to_owned(), params.clone());
            }
            Some("window/logMessage") => {
                assert_ne!(params["type"], 1, "the server logged an error: {params}")
            }
            Some(method) if !message["id"].is_null() && !self.is_deaf => {
                let result = (method == "window/showDocument").then(|| json!({ "success": true }));
                self.send(json!({ "id": message["id"], "result": result }));
            }
            _ => {}
        }
        self.received.push(message);
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}

pub fn uri(path: &Path) -> String {
    Uri::from_file_path(path).unwrap().to_string()
}

/// Where the first `word` starts, in UTF-16 units. A `^` in the word marks a later place in it.
#[track_caller]
pub fn position_of(text: &str, word: &str) -> Value {
    let start =
        text.find(&word.replace('^', "")).unwrap_or_else(|| panic!("the buffer does not hold {word:?}"));
    position(text, start + word.find('^').unwrap_or(0))
}

fn position(text: &str, offset: usize) -> Value {
    let before = &text[..offset];
    let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
    json!({ "line": before.matches('\n').count(), "character": column })
}

fn offset(text: &str, wanted: &Value) -> usize {
    let found = (0..=text.len()).find(|&at| text.is_char_boundary(at) && position(text, at) == *wanted);
    found.unwrap_or_else(|| panic!("the buffer has no position {wanted}"))
}

fn items(list: Value) -> Vec<Value> {
    list.as_array().cloned().unwrap_or_default()
}

/// Strict, so that anything else on standard output fails the test.
fn read_frame(output: &mut impl BufRead) -> Option<Result<Value, String>> {
    let mut header = String::new();
    output.read_line(&mut header).ok().filter(|&read| read > 0)?;
    let Some(length) =
        header.strip_prefix("Content-Length: ").and_then(|rest| rest.trim_end().parse::<usize>().ok())
    else {
        return Some(Err(format!("not a header: {header:?}")));
    };
    let mut frame = vec![0; 2 + length];
    output.read_exact(&mut frame).ok()?;
    Some(serde_json::from_slice(&frame[2..]).map_err(|error| error.to_string()))
}
