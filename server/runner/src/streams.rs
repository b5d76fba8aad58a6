//! Passing a program's input and output along, while keeping what it wrote.

use std::{
    io::{self, IsTerminal, Read, Write},
    process::{Child, ChildStdin},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crate::Input;

/// How much of each stream is kept when output has no limit. Errors come last, so the start goes.
const KEPT_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(crate) struct Traffic {
    pub written: AtomicUsize,
    pub fed: AtomicUsize,
    pub input_ended: AtomicBool,
    kept: [Mutex<Vec<u8>>; 2],
}

pub(crate) struct Streams {
    pub traffic: Arc<Traffic>,
    readers: Vec<JoinHandle<()>>,
}

impl Streams {
    pub(crate) fn attach(child: &mut Child, input: &Input, echo: bool, limit: Option<usize>) -> Self {
        let traffic = Arc::new(Traffic::default());
        if let Some(pipe) = child.stdin.take() {
            let (traffic, input) = (traffic.clone(), input.clone());
            thread::spawn(move || match input {
                Input::Inherited => feed(io::stdin(), pipe, &traffic),
                Input::Text(text) => feed(text.as_bytes(), pipe, &traffic),
            });
        }
        let limit = limit.unwrap_or(usize::MAX);
        let (for_out, for_err) = (traffic.clone(), traffic.clone());
        let stdout = child.stdout.take().map(|pipe| {
            thread::spawn(move || drain(pipe, echo.then(io::stdout), &for_out, &for_out.kept[0], limit))
        });
        let stderr = child.stderr.take().map(|pipe| {
            thread::spawn(move || drain(pipe, echo.then(io::stderr), &for_err, &for_err.kept[1], limit))
        });
        Self { traffic, readers: stdout.into_iter().chain(stderr).collect() }
    }

    /// Standard output and standard error. A daemon that the program left behind may hold the pipes for ever.
    pub(crate) fn finish(&self) -> [String; 2] {
        let deadline = Instant::now() + Duration::from_secs(2);
        while !self.readers.iter().all(JoinHandle::is_finished) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
        let text = |kept: &Mutex<Vec<u8>>| {
            String::from_utf8_lossy(&kept.lock().unwrap_or_else(PoisonError::into_inner)).into_owned()
        };
        self.traffic.kept.each_ref().map(text)
    }
}

fn feed(mut source: impl Read, mut pipe: ChildStdin, traffic: &Traffic) {
    let mut buffer = [0; 8192];
    while let Ok(count @ 1..) = source.read(&mut buffer) {
        traffic.fed.fetch_add(count, Relaxed);
        if pipe.write_all(&buffer[..count]).is_err() {
            break;
        }
    }
    traffic.input_ended.store(true, Relaxed);
}

fn drain(
    mut pipe: impl Read,
    mut echo: Option<impl Write + IsTerminal>,
    traffic: &Traffic,
    kept: &Mutex<Vec<u8>>,
    limit: usize,
) {
    let mut buffer = vec![0; 1 << 16];
    while let Ok(count @ 1..) = pipe.read(&mut buffer) {
        let room = limit.saturating_sub(traffic.written.fetch_add(count, Relaxed));
        let chunk = &buffer[..count.min(room)];
        {
            let mut kept = kept.lock().unwrap_or_else(PoisonError::into_inner);
            if kept.len() > 2 * KEPT_BYTES {
                kept.drain(..KEPT_BYTES);
            }
            kept.extend_from_slice(chunk);
        }
        if let Some(sink) = &mut echo {
            // A Windows console refuses anything but UTF-8, and build tools write in the code page.
            let written = if cfg!(windows) && sink.is_terminal() {
                sink.write_all(String::from_utf8_lossy(chunk).as_bytes())
            } else {
                sink.write_all(chunk)
            };
            if written.and_then(|()| sink.flush()).is_err() {
                echo = None;
            }
        }
    }
}
