//! The ways in which an input is damaged.

use std::ops::Range;

use fastrand::Rng;

const MOST_BYTES: usize = 16 << 10;

/// At the edges of the integer types, of dates and of floats.
const NUMBERS: &str = "0 -1 00 13 32 60 127 128 255 256 366 9999 32767 32768 65535 65536 1048577 2147483647 -2147483648 \
    4294967295 4294967296 9223372036854775807 -9223372036854775808 18446744073709551615 99999999999999999999999 1e999 NaN 0.5";

/// With some whose length changes with their case, and digits and spaces that are not ASCII.
const CHARACTERS: &str =
    "é’“—…日😀İẞ\u{212a}ß\u{301}٣²½\u{a0}\u{2003}\u{85}\u{2028}\u{feff}\0\r\n\t \"'\\()[]{}<>|:;,.#*-/=";

/// Finds the part of some kind that stands at an offset, or next after it.
type Finder = fn(&[u8], usize) -> Option<Range<usize>>;

pub(crate) struct Mutator<'a> {
    pub(crate) rng: Rng,
    pub(crate) seeds: &'a [Vec<u8>],
    pub(crate) words: Vec<&'a str>,
}

impl Mutator<'_> {
    pub(crate) fn mutated(&mut self, input: &[u8]) -> Vec<u8> {
        let mut input = input.to_vec();
        loop {
            let (place, text) = self.edit(&input);
            input.splice(place, text);
            input.truncate(MOST_BYTES);
            if self.rng.bool() {
                return input;
            }
        }
    }

    fn edit(&mut self, input: &[u8]) -> (Range<usize>, Vec<u8>) {
        let (at, piece) = (self.rng.usize(..=input.len()), self.piece(input));
        let place = if self.rng.bool() { at..at } else { piece.clone() };
        match self.rng.u8(..24) {
            0 => (if self.rng.bool() { at..input.len() } else { 0..at }, Vec::new()),
            1 => (at..at, vec![self.rng.u8(..)]),
            2 | 3 => (piece, Vec::new()),
            4 => (piece.clone(), input[piece].repeat(if self.rng.u8(..8) == 0 { 40 } else { 2 })),
            5..=7 => (place, self.pick(CHARACTERS.chars().collect()).to_string().into()),
            8..=10 => (run_at(input, at, u8::is_ascii_digit), self.pick(NUMBERS.split(' ').collect()).into()),
            11..=13 => (place, self.pick(self.words.clone()).into()),
            14 | 15 => {
                let other = &self.seeds[self.rng.usize(..self.seeds.len())];
                (place, other[self.piece(other)].to_vec())
            }
            // A name in the place of another makes cycles and clashes.
            16 | 17 => {
                let name = run_at(input, self.rng.usize(..=input.len()), u8::is_ascii_alphanumeric);
                (run_at(input, at, u8::is_ascii_alphanumeric), input[name].to_vec())
            }
            _ => self.graft(input, at),
        }
    }

    /// Puts a part of any seed, or of the input itself, in the place of a part of the same kind or before it.
    /// The result mostly still parses, and combines what no seed does.
    fn graft(&mut self, input: &[u8], at: usize) -> (Range<usize>, Vec<u8>) {
        let kinds: [Finder; 4] = [brackets_at, block_at, quoted_at, element_at];
        let find = kinds[self.rng.usize(..kinds.len())];
        let Some(place) = find(input, at).or_else(|| block_at(input, at)) else {
            return (at..at, Vec::new());
        };
        let lead = |text: &[u8]| (indentation(text), text.first().copied().filter(u8::is_ascii_punctuation));
        for _ in 0..20 {
            let other =
                self.seeds.get(self.rng.usize(..=self.seeds.len() * 5 / 4)).map_or(input, Vec::as_slice);
            let part = find(other, self.rng.usize(..=other.len())).map(|part| &other[part]);
            if let Some(part) = part.filter(|part| lead(part) == lead(&input[place.clone()])) {
                let is_added = part.ends_with(b"\n") && self.rng.bool();
                return (if is_added { place.start..place.start } else { place }, part.to_vec());
            }
        }
        (place, Vec::new())
    }

    fn pick<T>(&mut self, choices: Vec<T>) -> T {
        self.rng.choice(choices).unwrap()
    }

    /// Mostly a whole word, line or element, so that what is around it can still be read.
    fn piece(&mut self, input: &[u8]) -> Range<usize> {
        let at = self.rng.usize(..=input.len());
        match self.rng.u8(..6) {
            0 => at..input.len().min(at + self.rng.usize(1..20)),
            1 | 2 => element_at(input, at).unwrap_or_else(|| {
                let line = run_at(input, at, |&byte| byte != b'\n');
                line.start..input.len().min(line.end + 1)
            }),
            _ => run_at(input, at, u8::is_ascii_alphanumeric),
        }
    }
}

/// The whole run of such bytes that holds `at`, or else the next one.
fn run_at(input: &[u8], at: usize, belongs: fn(&u8) -> bool) -> Range<usize> {
    let Some(inside) = (at..input.len()).find(|&index| belongs(&input[index])) else { return at..at };
    let before = input[..inside].iter().rev().take_while(|byte| belongs(byte)).count();
    inside - before..inside + input[inside..].iter().take_while(|byte| belongs(byte)).count()
}

/// The next bracket, up to the one that closes it.
fn brackets_at(input: &[u8], at: usize) -> Option<Range<usize>> {
    let (start, mut depth) = ((at..input.len()).find(|&index| b"([{".contains(&input[index]))?, 0);
    let end = (start..input.len()).find(|&index| {
        depth += i32::from(b"([{".contains(&input[index])) - i32::from(b")]}".contains(&input[index]));
        depth == 0
    });
    Some(start..end? + 1)
}

/// This line, with those after it that are indented further.
fn block_at(input: &[u8], at: usize) -> Option<Range<usize>> {
    let start = input[..at].iter().rposition(|&byte| byte == b'\n').map_or(0, |index| index + 1);
    let mut lines = input[start..].split_inclusive(|&byte| byte == b'\n');
    let first = lines.next()?;
    let inner = lines.take_while(|line| indentation(line) > indentation(first));
    Some(start..start + first.len() + inner.map(<[u8]>::len).sum::<usize>())
}

fn indentation(line: &[u8]) -> usize {
    line.iter().take_while(|&&byte| byte == b' ').count()
}

/// The next text in double quotes, with them.
fn quoted_at(input: &[u8], at: usize) -> Option<Range<usize>> {
    let quotes = Vec::from_iter((0..input.len()).filter(|&index| input[index] == b'"'));
    quotes.chunks_exact(2).map(|pair| pair[0]..pair[1] + 1).find(|quoted| quoted.end > at)
}

/// The XML element that starts next on this line.
fn element_at(input: &[u8], at: usize) -> Option<Range<usize>> {
    let mut line = (at..input.len()).take_while(|&index| input[index] != b'\n');
    let start = line.find(|&index| input[index] == b'<' && input.get(index + 1) != Some(&b'/'))?;
    let mut depth = 0;
    for index in start..input.len() {
        match input[index..] {
            [b'<', b'/', ..] | [b'/', b'>', ..] => depth -= 1,
            [b'<', ..] => depth += 1,
            [b'>', ..] if depth <= 0 => return Some(start..index + 1),
            _ => {}
        }
    }
    None
}
