//! The worker's end of its socket. Notices gather, so that a quick job crosses the boundary once.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rustix::io::ioctl_fionread;

use crate::script::protocol::Kind;

const BUFFER_BYTES: usize = 32 << 10;
/// How long to look for a message before sleeping. The next phase or an answer is usually that near,
/// and on a virtual machine waking an idle core takes longer than a script does.
const AWAKE: Duration = Duration::from_millis(1);

pub struct Channel {
    reader: Mutex<BufReader<UnixStream>>,
    writer: Mutex<BufWriter<UnixStream>>,
}

impl Channel {
    pub fn on_stdin() -> io::Result<Self> {
        let socket = || io::stdin().as_fd().try_clone_to_owned().map(UnixStream::from);
        Ok(Self {
            reader: Mutex::new(BufReader::with_capacity(BUFFER_BYTES, socket()?)),
            writer: Mutex::new(BufWriter::with_capacity(BUFFER_BYTES, socket()?)),
        })
    }

    pub fn send(&self, kind: Kind, text: &str) -> io::Result<()> {
        let length = u32::try_from(text.len() + 1).map_err(io::Error::other)?;
        let mut writer = self.writer.lock();
        writer.write_all(&length.to_be_bytes())?;
        writer.write_all(&[kind as u8])?;
        writer.write_all(text.as_bytes())?;
        if matches!(kind, Kind::Notice) { Ok(()) } else { writer.flush() }
    }

    pub fn flush(&self) -> io::Result<()> {
        self.writer.lock().flush()
    }

    pub fn receive(&self) -> io::Result<String> {
        let mut reader = self.reader.lock();
        let began = Instant::now();
        while reader.buffer().is_empty() && ioctl_fionread(reader.get_ref())? == 0 && began.elapsed() < AWAKE {
            std::thread::yield_now();
        }
        let mut length = [0; 4];
        reader.read_exact(&mut length)?;
        let mut text = vec![0; u32::from_be_bytes(length) as usize];
        reader.read_exact(&mut text)?;
        String::from_utf8(text).map_err(io::Error::other)
    }
}
