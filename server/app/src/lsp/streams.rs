//! Standard input and output for the transport.
//!
//! Tokio's own hand every read, write and flush to another thread, and each hand-over delays a keystroke.

use std::{
    io::{self, Write},
    pin::Pin,
    task::{Context, Poll, ready},
    thread,
};

use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    sync::mpsc,
};

use super::frames;

/// Always drained by a thread of its own, so an editor's write never waits for the server's.
pub(super) struct Input {
    chunks: mpsc::UnboundedReceiver<Vec<u8>>,
    unread: io::Cursor<Vec<u8>>,
}

impl Input {
    /// `dropped` is told why a message was.
    pub(super) fn start(dropped: impl Fn(String) + Send + 'static) -> io::Result<Self> {
        let (sender, chunks) = mpsc::unbounded_channel();
        thread::Builder::new().name("input".to_owned()).spawn(move || {
            let mut input = io::BufReader::with_capacity(64 << 10, io::stdin());
            while let Ok(frame) = frames::read(&mut input) {
                match frame {
                    Ok(frame) => drop(sender.send(frame)),
                    Err(cause) => dropped(cause),
                }
            }
        })?;
        Ok(Self { chunks, unread: io::Cursor::default() })
    }
}

impl AsyncRead for Input {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.unread.position() == self.unread.get_ref().len() as u64 {
            self.unread = io::Cursor::new(ready!(self.chunks.poll_recv(context)).unwrap_or_default());
        }
        Pin::new(&mut self.unread).poll_read(context, buffer)
    }
}

/// Writes on the caller's thread, which waits only while the editor is not reading.
pub(super) struct Output;

impl AsyncWrite for Output {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Poll::Ready(io::stdout().write_all(bytes).map(|()| bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(io::stdout().flush())
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(context)
    }
}
