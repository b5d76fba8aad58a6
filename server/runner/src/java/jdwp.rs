//! The packets of the Java Debug Wire Protocol, for a virtual machine whose ids have eight bytes, as HotSpot's do.

use std::{
    collections::VecDeque,
    io::{self, Read, Write},
    net::TcpStream,
    time::Duration,
};

const HANDSHAKE: &[u8; 14] = b"JDWP-Handshake";
const HEADER_BYTES: usize = 11;
const IS_REPLY: u8 = 0x80;
const MOST_BYTES: usize = 64 << 20;
const REPLY_TIME: Duration = Duration::from_secs(10);

/// A command set, and a command in it.
pub(super) type Command = [u8; 2];
pub(super) const ID_SIZES: Command = [1, 7];
pub(super) const RESUME_ALL: Command = [1, 9];
pub(super) const TYPE_SIGNATURE: Command = [2, 1];
pub(super) const TYPE_FIELDS: Command = [2, 4];
pub(super) const TYPE_METHODS: Command = [2, 5];
pub(super) const TYPE_VALUES: Command = [2, 6];
pub(super) const TYPE_SOURCE_FILE: Command = [2, 7];
pub(super) const METHOD_LINES: Command = [6, 1];
pub(super) const METHOD_VARIABLES: Command = [6, 2];
pub(super) const OBJECT_TYPE: Command = [9, 1];
pub(super) const OBJECT_VALUES: Command = [9, 2];
pub(super) const STRING_VALUE: Command = [10, 1];
pub(super) const THREAD_SUSPEND: Command = [11, 2];
pub(super) const THREAD_RESUME: Command = [11, 3];
pub(super) const THREAD_FRAMES: Command = [11, 6];
pub(super) const THREAD_FRAME_COUNT: Command = [11, 7];
pub(super) const ARRAY_LENGTH: Command = [13, 1];
pub(super) const ARRAY_VALUES: Command = [13, 2];
pub(super) const REQUEST_EVENT: Command = [15, 1];
pub(super) const CLEAR_EVENT: Command = [15, 2];
pub(super) const FRAME_VALUES: Command = [16, 1];
pub(super) const FRAME_THIS: Command = [16, 3];

/// A packet's data, which is written at its end and read from its start.
#[derive(Default)]
pub(super) struct Data(VecDeque<u8>);

impl Data {
    pub(super) fn of(ids: &[u64]) -> Self {
        ids.iter().fold(Self::default(), |data, &id| data.with_id(id))
    }

    pub(super) fn with(mut self, bytes: &[u8]) -> Self {
        self.0.extend(bytes);
        self
    }

    pub(super) fn with_id(self, id: u64) -> Self {
        self.with(&id.to_be_bytes())
    }

    pub(super) fn with_int(self, number: i32) -> Self {
        self.with(&number.to_be_bytes())
    }

    pub(super) fn with_text(self, text: &str) -> Self {
        self.with_int(text.len() as i32).with(text.as_bytes())
    }

    pub(super) fn bytes<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.0.read_exact(&mut bytes).map(|()| bytes)
    }

    pub(super) fn byte(&mut self) -> io::Result<u8> {
        self.bytes().map(u8::from_be_bytes)
    }

    pub(super) fn int(&mut self) -> io::Result<i32> {
        self.bytes().map(i32::from_be_bytes)
    }

    pub(super) fn id(&mut self) -> io::Result<u64> {
        self.bytes().map(u64::from_be_bytes)
    }

    pub(super) fn text(&mut self) -> io::Result<String> {
        let length = (self.int()? as usize).min(self.0.len());
        Ok(String::from_utf8_lossy(&Vec::from_iter(self.0.drain(..length))).into_owned())
    }

    /// A count, and then that many items.
    pub(super) fn list<T>(&mut self, item: impl Fn(&mut Self) -> io::Result<T>) -> io::Result<Vec<T>> {
        (0..self.int()?).map(|_| item(self)).collect()
    }
}

pub(super) struct Connection {
    stream: TcpStream,
    sent: i32,
    /// Those that came while a reply was awaited.
    events: VecDeque<Data>,
}

impl Connection {
    pub(super) fn open(mut stream: TcpStream) -> io::Result<Self> {
        stream.set_nonblocking(false)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(REPLY_TIME))?;
        stream.write_all(HANDSHAKE)?;
        let mut answer = [0; HANDSHAKE.len()];
        stream.read_exact(&mut answer)?;
        let mut connection = Self { stream, sent: 0, events: VecDeque::new() };
        let mut sizes = connection.ask(ID_SIZES, Data::default())?;
        if answer != *HANDSHAKE || (0..5).any(|_| sizes.int().ok() != Some(8)) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        Ok(connection)
    }

    pub(super) fn ask(&mut self, command: Command, data: Data) -> io::Result<Data> {
        self.sent += 1;
        let header = Data::default().with_int((HEADER_BYTES + data.0.len()) as i32).with_int(self.sent);
        let packet = Vec::from_iter(header.with(&[0]).with(&command).0.into_iter().chain(data.0));
        self.stream.write_all(&packet)?;
        loop {
            match self.read()? {
                (None, event) => self.events.push_back(event),
                (Some(0), reply) => return Ok(reply),
                (Some(code), _) => return Err(io::Error::other(format!("JDWP error {code}"))),
            }
        }
    }

    /// `None` if none comes within `patience`.
    pub(super) fn event(&mut self, patience: Duration) -> io::Result<Option<Data>> {
        if let Some(event) = self.events.pop_front() {
            return Ok(Some(event));
        }
        self.stream.set_read_timeout(Some(patience))?;
        let waiting = self.stream.peek(&mut [0]);
        self.stream.set_read_timeout(Some(REPLY_TIME))?;
        match waiting.map_err(|error| error.kind()) {
            Err(io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut | io::ErrorKind::Interrupted) => Ok(None),
            _ => Ok(Some(self.read()?.1)),
        }
    }

    /// The next packet's data, with its error code if it is a reply.
    fn read(&mut self) -> io::Result<(Option<u16>, Data)> {
        let mut header = [0; HEADER_BYTES];
        self.stream.read_exact(&mut header)?;
        let [a, b, c, d, .., flags, high, low] = header;
        let length = (u32::from_be_bytes([a, b, c, d]) as usize).saturating_sub(HEADER_BYTES);
        if length > MOST_BYTES {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut body = vec![0; length];
        self.stream.read_exact(&mut body)?;
        Ok(((flags == IS_REPLY).then(|| u16::from_be_bytes([high, low])), Data(body.into())))
    }
}
