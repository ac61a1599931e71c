//! The daemon's end of a worker's socket.
//!
//! A socket that is watched for writing wakes the daemon each time the worker reads from it, which delays the worker
//! too. So this one is watched only for reading, except while a frame does not fit into its buffer.

use std::io::{self, IoSlice};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use bytes::{Buf, BytesMut};
use futures_util::StreamExt;
use rustix::io::{Errno, writev};
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe::{Receiver, Sender};
use tokio_util::codec::{FramedRead, LengthDelimitedCodec};

/// Tokio's types for a pipe only read and write, so they fit a socket too. Each is watched in one direction only.
pub struct WorkerSocket(FramedRead<Receiver, LengthDelimitedCodec>);

impl WorkerSocket {
    /// Also returns the worker's end.
    pub fn pair(max_frame_bytes: usize) -> io::Result<(Self, UnixStream)> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        let receiver = Receiver::from_owned_fd_unchecked(ours.into())?;
        Ok((Self(LengthDelimitedCodec::builder().max_frame_length(max_frame_bytes).new_read(receiver)), theirs))
    }

    pub async fn send(&mut self, content: &[u8]) -> io::Result<()> {
        let length = u32::try_from(content.len()).map_err(|_| io::ErrorKind::FileTooLarge)?.to_be_bytes();
        let socket = self.0.get_ref().as_fd();
        let mut unsent = length.as_slice().chain(content);
        match writev(socket, &[IoSlice::new(&length), IoSlice::new(content)]) {
            Ok(sent) => unsent.advance(sent),
            Err(Errno::AGAIN) => {}
            Err(error) => return Err(error.into()),
        }
        if unsent.has_remaining() {
            Sender::from_owned_fd_unchecked(socket.try_clone_to_owned()?)?.write_all_buf(&mut unsent).await?;
        }
        Ok(())
    }

    /// Returns `None` once the worker has closed its end. It is safe to cancel.
    pub async fn receive(&mut self) -> Option<io::Result<BytesMut>> {
        self.0.next().await
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    use super::*;

    #[tokio::test]
    async fn frames_of_any_size_arrive_whole_and_in_order() {
        let (mut socket, mut theirs) = WorkerSocket::pair(4 << 20).unwrap();
        let frames = [0, 5, 3 << 20, 1].map(|length| Vec::from_iter((0..length).map(|at: usize| (at % 251) as u8)));
        let total = frames.iter().map(|frame| 4 + frame.len()).sum();
        let echo = std::thread::spawn(move || {
            let mut all = vec![0; total];
            theirs.read_exact(&mut all).unwrap();
            theirs.write_all(&all).unwrap();
        });
        for frame in &frames {
            socket.send(frame).await.unwrap();
        }
        for frame in &frames {
            assert!(socket.receive().await.unwrap().unwrap() == frame[..]);
        }
        echo.join().unwrap();
        assert!(socket.receive().await.is_none());
        assert_eq!(socket.send(b"x").await.unwrap_err().kind(), io::ErrorKind::BrokenPipe);
    }
}
