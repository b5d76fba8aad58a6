//! Passing a program's input and output along, while keeping what it wrote.

use std::{
    io::{self, IsTerminal, Read, Stderr, Stdout, Write},
    process::{Child, ChildStderr, ChildStdin, ChildStdout},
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
/// What a pipe holds, so that one read empties it.
const PIPE_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Traffic {
    pub written: AtomicUsize,
    pub fed: AtomicUsize,
    pub input_ended: AtomicBool,
    /// How many streams are waiting for whoever reads our own output.
    echoing: AtomicUsize,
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
        let outlets = child.stdout.take().zip(child.stderr.take()).map(|(output, errors)| {
            drain(
                Outlet::new(output, echo.then(io::stdout), (traffic.clone(), 0), limit),
                Outlet::new(errors, echo.then(io::stderr), (traffic.clone(), 1), limit),
            )
        });
        Self { traffic, readers: outlets.unwrap_or_default() }
    }

    /// Standard output and standard error. A daemon that the program left behind may hold the pipes for ever.
    pub(crate) fn finish(&self) -> [String; 2] {
        let (traffic, patience) = (&self.traffic, Duration::from_secs(2));
        // Each of two pipes and two buffers may be full. Anything beyond is a daemon's.
        let all_written = traffic.written.load(Relaxed) + 4 * PIPE_BYTES;
        let mut deadline = Instant::now() + patience;
        while !self.readers.iter().all(JoinHandle::is_finished) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
            // A pager takes its time, and the trace comes last.
            if traffic.echoing.load(Relaxed) > 0 && traffic.written.load(Relaxed) <= all_written {
                deadline = Instant::now() + patience;
            }
        }
        let text = |kept: &Mutex<Vec<u8>>| {
            String::from_utf8_lossy(&kept.lock().unwrap_or_else(PoisonError::into_inner)).into_owned()
        };
        traffic.kept.each_ref().map(text)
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

type Output = Outlet<ChildStdout, Stdout>;
type Errors = Outlet<ChildStderr, Stderr>;

/// One thread takes both, so that a trace is shown after all that was printed before it.
#[cfg(unix)]
fn drain(mut output: Output, mut errors: Errors) -> Vec<JoinHandle<()>> {
    use std::os::fd::AsFd;

    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    fn is_ready(pipe: impl AsFd) -> bool {
        poll(&mut [PollFd::new(&pipe, PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
    }

    vec![thread::spawn(move || {
        while output.is_open || errors.is_open {
            let pipes = [(output.is_open, output.pipe.as_fd()), (errors.is_open, errors.pipe.as_fd())];
            let open = pipes.iter().filter(|(is_open, _)| *is_open);
            poll(&mut Vec::from_iter(open.map(|(_, pipe)| PollFd::new(pipe, PollFlags::IN))), None).ok();
            if errors.is_open && is_ready(&errors.pipe) {
                errors.read();
            }
            if output.is_open && is_ready(&output.pipe) {
                output.read();
            }
            output.pass_on();
            errors.pass_on();
        }
    })]
}

#[cfg(not(unix))]
fn drain(output: Output, errors: Errors) -> Vec<JoinHandle<()>> {
    fn to_its_end(mut outlet: Outlet<impl Read, impl Write + IsTerminal>) {
        while outlet.is_open {
            outlet.read();
            outlet.pass_on();
        }
    }

    vec![thread::spawn(|| to_its_end(output)), thread::spawn(|| to_its_end(errors))]
}

/// One of the pipes that the program writes to.
struct Outlet<Pipe, Echo> {
    pipe: Pipe,
    is_open: bool,
    echo: Option<Echo>,
    traffic: Arc<Traffic>,
    /// Its place in [`Traffic::kept`].
    stream: usize,
    limit: usize,
    buffer: Vec<u8>,
    unpassed: usize,
}

impl<Pipe: Read, Echo: Write + IsTerminal> Outlet<Pipe, Echo> {
    fn new(pipe: Pipe, echo: Option<Echo>, (traffic, stream): (Arc<Traffic>, usize), limit: usize) -> Self {
        Self { pipe, is_open: true, echo, traffic, stream, limit, buffer: vec![0; PIPE_BYTES], unpassed: 0 }
    }

    fn read(&mut self) {
        self.unpassed = self.pipe.read(&mut self.buffer).unwrap_or(0);
        self.is_open = self.unpassed > 0;
    }

    fn pass_on(&mut self) {
        let count = std::mem::take(&mut self.unpassed);
        let room = self.limit.saturating_sub(self.traffic.written.fetch_add(count, Relaxed));
        let chunk = &self.buffer[..count.min(room)];
        {
            let mut kept = self.traffic.kept[self.stream].lock().unwrap_or_else(PoisonError::into_inner);
            if kept.len() > 2 * KEPT_BYTES {
                kept.drain(..KEPT_BYTES);
            }
            kept.extend_from_slice(chunk);
        }
        if let Some(sink) = &mut self.echo {
            self.traffic.echoing.fetch_add(1, Relaxed);
            // A Windows console refuses anything but UTF-8, and build tools write in the code page.
            let written = if cfg!(windows) && sink.is_terminal() {
                sink.write_all(String::from_utf8_lossy(chunk).as_bytes())
            } else {
                sink.write_all(chunk)
            };
            if written.and_then(|()| sink.flush()).is_err() {
                self.echo = None;
            }
            self.traffic.echoing.fetch_sub(1, Relaxed);
        }
    }
}
