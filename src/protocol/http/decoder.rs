//! Decompresses a body chunk by chunk, and stops at a limit on what comes out.

use std::io::{self, Write};

use brotli_decompressor::DecompressorWriter;
use flate2::write::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};

#[derive(Clone, Copy, Debug)]
pub enum Coding {
    Gzip,
    Deflate,
    Brotli,
}

impl Coding {
    pub fn named(content_encoding: &str) -> Option<Self> {
        match content_encoding.trim().to_ascii_lowercase().as_str() {
            // Like Bruno, we ask for `compress` and expect gzip under that name.
            "gzip" | "x-gzip" | "compress" | "x-compress" => Some(Self::Gzip),
            "deflate" => Some(Self::Deflate),
            "br" => Some(Self::Brotli),
            _ => None,
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    TooLarge,
    Corrupt,
}

pub struct Decoder {
    /// Until the first byte, which tells the wrappings of deflate apart.
    expected: Option<Coding>,
    stage: Stage,
}

enum Stage {
    Plain(Output),
    Gzip(Box<MultiGzDecoder<Output>>),
    Zlib(Box<ZlibDecoder<Output>>),
    Raw(Box<DeflateDecoder<Output>>),
    Brotli(Box<DecompressorWriter<Output>>),
}

impl Decoder {
    pub fn new(coding: Option<Coding>, limit: usize) -> Self {
        Self { expected: coding, stage: Stage::Plain(Output::new(limit)) }
    }

    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), Fault> {
        let Some(&first) = chunk.first() else { return Ok(()) };
        if let Some(coding) = self.expected.take() {
            self.stage = Stage::new(coding, first, Output::new(self.stage.output().room));
        }
        let input = self.stage.input();
        let written = match input.write_all(chunk) {
            // The compressed data has ended, and what follows it is ignored.
            Err(error) if error.kind() == io::ErrorKind::WriteZero => input.flush(),
            written => written.and_then(|()| input.flush()),
        };
        written.map_err(|_| if self.stage.output().has_overflowed { Fault::TooLarge } else { Fault::Corrupt })
    }

    /// What has come out since the last call.
    pub fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.stage.output().bytes)
    }
}

impl Stage {
    fn new(coding: Coding, first_byte: u8, output: Output) -> Self {
        match (coding, first_byte) {
            (Coding::Brotli, _) => Self::Brotli(Box::new(DecompressorWriter::new(output, 32 << 10))),
            (_, zlib) if zlib & 0x8f == 0x08 => Self::Zlib(Box::new(ZlibDecoder::new(output))),
            (Coding::Gzip, _) | (_, 0x1f) => Self::Gzip(Box::new(MultiGzDecoder::new(output))),
            (Coding::Deflate, _) => Self::Raw(Box::new(DeflateDecoder::new(output))),
        }
    }

    fn input(&mut self) -> &mut dyn Write {
        match self {
            Self::Plain(output) => output,
            Self::Gzip(decoder) => decoder,
            Self::Zlib(decoder) => decoder,
            Self::Raw(decoder) => decoder,
            Self::Brotli(decoder) => decoder,
        }
    }

    fn output(&mut self) -> &mut Output {
        match self {
            Self::Plain(output) => output,
            Self::Gzip(decoder) => decoder.get_mut(),
            Self::Zlib(decoder) => decoder.get_mut(),
            Self::Raw(decoder) => decoder.get_mut(),
            Self::Brotli(decoder) => decoder.get_mut(),
        }
    }
}

struct Output {
    bytes: Vec<u8>,
    room: usize,
    has_overflowed: bool,
}

impl Output {
    fn new(room: usize) -> Self {
        Self { bytes: Vec::new(), room, has_overflowed: false }
    }
}

impl Write for Output {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        let fitting = &data[..data.len().min(self.room)];
        self.bytes.extend_from_slice(fitting);
        self.room -= fitting.len();
        self.has_overflowed |= fitting.len() < data.len();
        if self.has_overflowed { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(data.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use flate2::Compression;
    use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};

    use super::*;

    fn packed(mut encoder: impl Read) -> Vec<u8> {
        let mut bytes = Vec::new();
        encoder.read_to_end(&mut bytes).unwrap();
        bytes
    }

    /// Each holds "hello hello hello hello".
    fn samples() -> [(Option<Coding>, Vec<u8>); 5] {
        let (text, level) = (&b"hello hello hello hello"[..], Compression::default());
        [
            (None, text.to_vec()),
            (
                Coding::named("GZIP"),
                [packed(GzEncoder::new(&text[..6], level)), packed(GzEncoder::new(&text[6..], level))].concat(),
            ),
            (Coding::named("deflate"), packed(ZlibEncoder::new(text, level))),
            (Coding::named("deflate"), packed(DeflateEncoder::new(text, level))),
            (Coding::named("br"), hex::decode("1b1600f88d946ede445586966c206f214f1ce038").unwrap()),
        ]
    }

    #[test]
    fn every_coding_is_read_in_chunks_of_any_size() {
        for ((coding, bytes), size) in samples().iter().flat_map(|sample| [1, 7, 100].map(|size| (sample, size))) {
            let mut decoder = Decoder::new(*coding, 23);
            bytes.chunks(size).for_each(|chunk| decoder.feed(chunk).unwrap());
            assert_eq!(decoder.take(), b"hello hello hello hello", "{coding:?} in chunks of {size}");
        }
    }

    #[test]
    fn the_limit_counts_what_comes_out_and_keeps_what_fits() {
        for (coding, bytes) in samples() {
            let mut decoder = Decoder::new(coding, 8);
            assert_eq!(
                (decoder.feed(&bytes), decoder.take()),
                (Err(Fault::TooLarge), b"hello he".to_vec()),
                "{coding:?}"
            );
        }
    }

    #[test]
    fn plain_text_that_claims_to_be_compressed_is_corrupt() {
        assert_eq!(Decoder::new(Some(Coding::Gzip), 99).feed(b"not gzip at all"), Err(Fault::Corrupt));
    }
}
