//! A debugger that a Java program connects to, on loopback. It reads the variables where an exception is thrown,
//! and over a few passes when the program is about to be stopped. It changes nothing and calls nothing.

use std::{
    env, io,
    net::{Ipv4Addr, TcpListener},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    jdwp::{self, Connection, Data},
    variables::{Frame, Machine},
};
use crate::observed::{Call, Crash, Observed, Pass};

const STEP: u8 = 1;
const EXCEPTION: u8 = 4;
const VM_START: u8 = 90;
const SUSPEND_THREAD: u8 = 1;
const EXCLUDE_CLASS: u8 = 6;
const ONLY_EXCEPTION: u8 = 8;
const ONLY_STEP: u8 = 10;
const LINE: i32 = 1;
const OVER: i32 = 1;

/// A `finally` catches too, so caught exceptions count. Past this many none is watched, because that makes each
/// `throw` many times slower.
const MOST_EXCEPTIONS: usize = 100;
const MOST_STEPS: usize = 120;
const FRAMES_READ: i32 = 24;
const CALLS_SHOWN: usize = 4;
const POLL: Duration = Duration::from_millis(20);
const SAMPLING_TIME: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Shared {
    observed: Mutex<Observed>,
    wants_passes: AtomicBool,
    is_done: AtomicBool,
}

impl Shared {
    fn observed(&self) -> MutexGuard<'_, Observed> {
        self.observed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) struct Debugger {
    pub port: u16,
    shared: Arc<Shared>,
}

impl Debugger {
    /// `None` if there is no loopback, or if the environment gives Java a debugger, since it refuses a second.
    pub(crate) fn listen() -> Option<Self> {
        let has_one = |name| env::var(name).is_ok_and(|options| options.contains("jdwp"));
        if ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"].into_iter().any(has_one) {
            return None;
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).ok()?;
        listener.set_nonblocking(true).ok()?;
        let debugger = Self { port: listener.local_addr().ok()?.port(), shared: Arc::default() };
        let shared = debugger.shared.clone();
        // However the session ends, the connection closes, and the program then runs on by itself.
        thread::spawn(move || {
            serve(listener, &shared).ok();
            shared.is_done.store(true, Relaxed);
        });
        Some(debugger)
    }

    pub(crate) fn sample_passes(&self) {
        self.shared.wants_passes.store(true, Relaxed);
        let deadline = Instant::now() + SAMPLING_TIME;
        while !self.shared.is_done.load(Relaxed) && Instant::now() < deadline {
            thread::sleep(POLL);
        }
    }

    pub(crate) fn observed(&self) -> Observed {
        self.shared.observed().clone()
    }
}

impl Drop for Debugger {
    fn drop(&mut self) {
        self.shared.is_done.store(true, Relaxed);
    }
}

fn serve(listener: TcpListener, shared: &Shared) -> io::Result<()> {
    let stream = loop {
        match listener.accept() {
            Ok((stream, _)) => break stream,
            Err(error) if shared.is_done.load(Relaxed) => return Err(error),
            Err(_) => thread::sleep(Duration::from_millis(2)),
        }
    };
    drop(listener);
    let mut machine = Machine::new(Connection::open(stream)?);
    let (mut main, mut request, mut thrown, mut steps) = (0, 0, 0, 0);
    while !shared.is_done.load(Relaxed) && steps < MOST_STEPS {
        if shared.wants_passes.swap(false, Relaxed) {
            start_stepping(&mut machine.connection, main)?;
        }
        let Some(mut event) = machine.connection.event(POLL)? else { continue };
        // The policy and the number of events come first. No two of our requests can match at once.
        let (_, kind, _) = (event.bytes::<5>()?, event.byte()?, event.int()?);
        let thread = event.id()?;
        match kind {
            VM_START => {
                main = thread;
                request = watch_exceptions(&mut machine.connection)?;
                machine.connection.ask(jdwp::RESUME_ALL, Data::default())?;
                continue;
            }
            EXCEPTION => {
                if let Ok(Some(crash)) = crash(&mut machine, thread) {
                    let crashes = &mut shared.observed().crashes;
                    crashes.retain(|earlier| earlier.at != crash.at);
                    crashes.push(crash);
                }
                thrown += 1;
                if thrown == MOST_EXCEPTIONS {
                    // A later exception at one of these lines must not be shown with their values.
                    shared.observed().crashes.clear();
                    machine
                        .connection
                        .ask(jdwp::CLEAR_EVENT, Data::default().with(&[EXCEPTION]).with_int(request))?;
                }
            }
            STEP => {
                steps += 1;
                if let Some(frame) = machine.own_frames(thread, 0, 1)?.first() {
                    let pass = Pass { at: machine.point(frame)?, values: machine.variables(frame)? };
                    shared.observed().passes.push(pass);
                }
            }
            _ => return Ok(()),
        }
        machine.connection.ask(jdwp::THREAD_RESUME, Data::of(&[thread]))?;
    }
    Ok(())
}

fn watch_exceptions(connection: &mut Connection) -> io::Result<i32> {
    let request = Data::default().with(&[EXCEPTION, SUSPEND_THREAD]).with_int(1);
    let request = request.with(&[ONLY_EXCEPTION]).with_id(0).with(&[1, 1]);
    connection.ask(jdwp::REQUEST_EVENT, request)?.int()
}

fn start_stepping(connection: &mut Connection, thread: u64) -> io::Result<()> {
    let libraries = ["java.*", "jdk.*", "sun.*", "PrecedentProbe*"];
    let request = Data::default().with(&[STEP, SUSPEND_THREAD]).with_int(1 + libraries.len() as i32);
    let request = request.with(&[ONLY_STEP]).with_id(thread).with_int(LINE).with_int(OVER);
    let request =
        libraries.iter().fold(request, |request, name| request.with(&[EXCLUDE_CLASS]).with_text(name));
    connection.ask(jdwp::THREAD_SUSPEND, Data::of(&[thread]))?;
    connection.ask(jdwp::REQUEST_EVENT, request)?;
    connection.ask(jdwp::THREAD_RESUME, Data::of(&[thread])).map(drop)
}

/// `None` if the student's code is not near the top of the stack.
fn crash(machine: &mut Machine, thread: u64) -> io::Result<Option<Crash>> {
    let depth = machine.connection.ask(jdwp::THREAD_FRAME_COUNT, Data::of(&[thread]))?.int()?;
    let inner = machine.own_frames(thread, 0, depth.min(2 * FRAMES_READ))?;
    let Some(top) = inner.first() else { return Ok(None) };
    let mut crash = Crash { at: machine.point(top)?, values: machine.variables(top)?, ..Crash::default() };
    if depth > 20 * FRAMES_READ {
        let (repeated, outer) =
            (&inner[inner.len() / 2], machine.own_frames(thread, depth - FRAMES_READ, FRAMES_READ)?);
        let mut calls = |frames: Vec<&Frame>| -> io::Result<Vec<Call>> {
            let same = frames.into_iter().filter(|frame| frame.method == repeated.method);
            same.take(CALLS_SHOWN).map(|frame| machine.call(frame)).collect()
        };
        crash.first_calls = calls(outer.iter().rev().collect())?;
        crash.last_calls = calls(inner.iter().collect())?;
        crash.last_calls.reverse();
    }
    Ok(Some(crash))
}
