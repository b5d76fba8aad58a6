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
        match self.rng.u8(..16) {
            0 => (if self.rng.bool() { at..input.len() } else { 0..at }, Vec::new()),
            1 => (at..at, vec![self.rng.u8(..)]),
            2 | 3 => (piece, Vec::new()),
            4 => (piece.clone(), input[piece].repeat(if self.rng.u8(..8) == 0 { 40 } else { 2 })),
            5..=7 => (place, self.pick(CHARACTERS.chars().collect()).to_string().into()),
            8..=10 => (run_at(input, at, u8::is_ascii_digit), self.pick(NUMBERS.split(' ').collect()).into()),
            11..=13 => (place, self.pick(self.words.clone()).into()),
            _ => {
                let other = &self.seeds[self.rng.usize(..self.seeds.len())];
                (place, other[self.piece(other)].to_vec())
            }
        }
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
