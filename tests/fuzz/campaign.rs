//! Runs one parser on many inputs, and shrinks those that fail.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashSet},
    env, fs, panic,
    path::Path,
    sync::{Once, mpsc},
    thread,
    time::{Duration, Instant},
};

use fastrand::Rng;

use crate::{mutate::Mutator, novelty::take_traits};

/// Far above any honest run, even unoptimised on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);
const MOST_KEPT: usize = 200;
const MOST_SHRINKING_RUNS: usize = 600;

pub(crate) struct Target<'a> {
    /// The inputs under `found/NAME` once failed, and are tried first.
    pub(crate) name: &'a str,
    pub(crate) seeds: Vec<Vec<u8>>,
    /// Pieces of the format, parted by `|`.
    pub(crate) words: &'a str,
    /// How many inputs an ordinary `cargo test` tries.
    pub(crate) runs: usize,
    /// Whether it found something in the input. Such inputs are damaged further, and most of all those of which it
    /// noted something new.
    pub(crate) parse: fn(&[u8]) -> bool,
}

struct Fault {
    place: String,
    message: String,
}

/// Whether the input was understood, and the traits of its result.
type Verdict = Result<(bool, HashSet<u64>), Fault>;

/// The files of a folder beside this one, if it exists.
pub(crate) fn seeds_in(folder: &str) -> Vec<Vec<u8>> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz").join(folder));
    let mut files: Vec<_> = entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files.iter().map(|file| fs::read(file).unwrap()).collect()
}

impl Target<'_> {
    pub(crate) fn run(self) {
        let number = |name| env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
        let (name, seconds) = (self.name, number("FUZZ_SECONDS"));
        let seed = number("FUZZ_SEED").unwrap_or_else(|| seconds.map_or(0, |_| fastrand::u64(..)));
        eprintln!("{name}: FUZZ_SEED={seed}");
        let words = self.words.split('|').collect();
        let mut mutator = Mutator { rng: Rng::with_seed(seed), seeds: &self.seeds, words };
        let (attempt, started) = (worker(self.parse), Instant::now());
        let seeds = self.seeds.iter().take(seconds.map_or(self.runs, |_| usize::MAX)).cloned();
        let mut given = seeds_in(&format!("found/{name}")).into_iter().chain(seeds);
        let (mut novel, mut traits) = (Vec::new(), HashSet::new());
        let (mut kept, mut faults, mut runs, mut understood) = (self.seeds.clone(), BTreeMap::new(), 0, 0);
        while seconds.map_or(runs < self.runs, |seconds| started.elapsed().as_secs() < seconds) {
            let input = given.next().unwrap_or_else(|| {
                runs += 1;
                let pool = [&self.seeds, &kept, &novel, &novel][mutator.rng.usize(..4)];
                let parent = mutator.rng.choice(pool).unwrap_or(&self.seeds[0]);
                mutator.mutated(parent)
            });
            match attempt(&input) {
                Ok((is_understood, shown)) => {
                    if shown.into_iter().filter(|&it| traits.insert(it)).count() > 0 {
                        novel.push(input.clone());
                    }
                    if !is_understood {
                        continue;
                    }
                    understood += usize::from(runs > 0);
                    if kept.len() >= MOST_KEPT {
                        kept.swap_remove(mutator.rng.usize(..kept.len()));
                    }
                    kept.push(input);
                }
                Err(fault) => drop(faults.entry(fault.place.clone()).or_insert((fault, input))),
            }
        }
        eprintln!(
            "{name}: {runs} inputs, {understood} understood, {} novel, {} faults",
            novel.len(),
            faults.len()
        );
        let report = |(number, (fault, input)): (usize, (Fault, Vec<u8>))| {
            let small = shrunk(input, |input| attempt(input).is_err_and(|other| other.place == fault.place));
            let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{number}"));
            fs::write(&file, &small).unwrap();
            let shown = String::from_utf8_lossy(&small);
            format!("\n{}: {}\n  on {shown:?}\n  saved as {}", fault.place, fault.message, file.display())
        };
        let reports: String = faults.into_values().enumerate().map(report).collect();
        assert!(
            reports.is_empty(),
            "{reports}\nOnce it is mended, keep the input in tests/fuzz/found/{name}"
        );
        assert!(understood * 10 > runs, "too few inputs get past the parser's first checks");
    }
}

thread_local! {
    /// On a worker's thread, where it last panicked.
    static PLACE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs `parse` on a thread of its own, so that a stall fails the test and names its input.
fn worker(parse: fn(&[u8]) -> bool) -> impl Fn(&[u8]) -> Verdict {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            PLACE.with_borrow_mut(|place| match place {
                Some(place) => *place = panic.location().unwrap().to_string(),
                None => usual(panic),
            });
        }));
    });
    let ((inputs, queue), (sender, verdicts)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
    let work = move || {
        for input in queue {
            PLACE.set(Some("another thread".to_owned()));
            let verdict = panic::catch_unwind(|| (parse(&input), take_traits())).map_err(|payload| {
                let text = payload.downcast_ref::<String>().map(String::as_str);
                let message = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default();
                Fault { place: PLACE.take().unwrap(), message: message.chars().take(300).collect() }
            });
            sender.send(verdict).ok();
        }
    };
    thread::Builder::new().stack_size(precedent_contracts::STACK_BYTES).spawn(work).unwrap();
    move |input| {
        inputs.send(input.to_vec()).unwrap();
        let verdict = verdicts.recv_timeout(PATIENCE);
        verdict.unwrap_or_else(|_| panic!("it stalls on {:?}", String::from_utf8_lossy(input)))
    }
}

fn shrunk(mut input: Vec<u8>, still_fails: impl Fn(&[u8]) -> bool) -> Vec<u8> {
    let (mut size, mut at) = (input.len() / 2, 0);
    for _ in 0..MOST_SHRINKING_RUNS {
        if at >= input.len() {
            (size, at) = (size / 2, 0);
        }
        if size == 0 {
            break;
        }
        let shorter = [&input[..at], &input[input.len().min(at + size)..]].concat();
        if still_fails(&shorter) { input = shorter } else { at += size }
    }
    input
}

#[test]
#[should_panic(expected = "on \"é\"")]
fn a_planted_fault_is_found_and_shrunk() {
    fn parse(bytes: &[u8]) -> bool {
        assert!(!String::from_utf8_lossy(bytes).contains('é'));
        true
    }
    Target { name: "planted", seeds: vec!["a plain line".into()], words: "x", runs: 5000, parse }.run();
}

/// Blind damage would have to make all the steps at once.
#[test]
#[should_panic(expected = "on \"abcde\"")]
fn a_fault_that_takes_several_steps_is_reached() {
    fn parse(bytes: &[u8]) -> bool {
        let has = |start: &[u8]| bytes.windows(start.len()).any(|it| it == start);
        let steps = (1..=5).take_while(|&count| has(&b"abcde"[..count])).count();
        crate::novelty::note(steps);
        assert!(steps < 5);
        false
    }
    Target { name: "stepped", seeds: vec!["0 0".into()], words: "a|b|c|d|e", runs: 20_000, parse }.run();
}
