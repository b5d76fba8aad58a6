//! A server on loopback that gives scripted replies and records what it was sent, for tests.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub enum Reply {
    Http {
        status: u16,
        headers: Vec<(String, String)>,
        body: Vec<u8>,
    },
    /// Says nothing until the client leaves.
    Hang,
    /// Closes the connection without a reply.
    Drop,
}

impl Reply {
    pub fn status(status: u16, body: impl ToString) -> Self {
        Self::Http { status, headers: Vec::new(), body: body.to_string().into() }
    }

    /// A finished completion with this content.
    pub fn says(content: impl ToString) -> Self {
        Self::message(json!({"content": content.to_string()}), "stop")
    }

    pub fn message(message: Value, finish_reason: &str) -> Self {
        let choice = json!({"message": message, "finish_reason": finish_reason});
        Self::status(200, json!({"model": "scripted", "choices": [choice]}))
    }

    pub fn error(status: u16, error: Value) -> Self {
        Self::status(status, json!({"error": error}))
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        if let Self::Http { headers, .. } = &mut self {
            headers.push((name.to_owned(), value.to_owned()));
        }
        self
    }
}

#[derive(Clone, Debug)]
pub struct Received {
    /// The request line and the headers.
    pub head: String,
    pub body: Value,
}

#[derive(Default)]
struct State {
    script: VecDeque<Reply>,
    received: Vec<Received>,
    abandoned: usize,
}

#[derive(Clone)]
pub struct Server {
    url: String,
    shared: Arc<(Mutex<State>, Condvar)>,
}

impl Server {
    /// Past the end of its script it answers 418.
    pub fn start(script: impl IntoIterator<Item = Reply>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
        let url = format!("http://{}/v1", listener.local_addr().expect("it is bound"));
        let server = Self { url, shared: Arc::default() };
        server.then(script);
        let accepting = server.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let serving = accepting.clone();
                thread::spawn(move || serving.serve(stream));
            }
        });
        server
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn then(&self, script: impl IntoIterator<Item = Reply>) {
        self.state().script.extend(script);
    }

    pub fn received(&self) -> Vec<Received> {
        self.state().received.clone()
    }

    pub fn wait_for_requests(&self, count: usize) {
        self.wait_until(|state| state.received.len() >= count);
    }

    /// Returns once a client has left a [`Reply::Hang`].
    pub fn wait_for_hang_up(&self) {
        self.wait_until(|state| state.abandoned > 0);
    }

    fn wait_until(&self, done: impl Fn(&State) -> bool) {
        let waited = self.shared.1.wait_timeout_while(self.state(), Duration::from_secs(60), |s| !done(s));
        assert!(waited.is_ok_and(|(_, result)| !result.timed_out()), "the scripted server waited in vain");
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.shared.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, mut stream: TcpStream) -> io::Result<()> {
        let received = read_request(&stream)?;
        let reply = {
            let mut state = self.state();
            state.received.push(received);
            state.script.pop_front().unwrap_or_else(|| Reply::error(418, "the script has ended".into()))
        };
        self.shared.1.notify_all();
        match reply {
            Reply::Http { status, headers, body } => {
                let headers: String =
                    headers.iter().map(|(name, text)| format!("{name}: {text}\r\n")).collect();
                let head = format!("HTTP/1.1 {status} Scripted\r\nconnection: close\r\n{headers}");
                stream.write_all(
                    &[format!("{head}content-length: {}\r\n\r\n", body.len()).into_bytes(), body].concat(),
                )?;
            }
            Reply::Hang => {
                let _ = stream.read(&mut [0]);
                self.state().abandoned += 1;
                self.shared.1.notify_all();
            }
            Reply::Drop => {}
        }
        Ok(())
    }
}

fn read_request(stream: &TcpStream) -> io::Result<Received> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while !head.ends_with("\r\n\r\n") {
        if reader.read_line(&mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok(Received { head, body: serde_json::from_slice(&body).unwrap_or_default() })
}
