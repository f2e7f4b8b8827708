//! Tells a file's format by its content, through gzip or zstd.

use super::CaptureError;
use crate::model::decode_text;
use flate2::read::MultiGzDecoder;
use std::io::{Cursor, Read};

pub(crate) type Stream = Box<dyn Read + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// pcap or pcapng.
    Capture,
    ProxyLog,
    FightFile,
}

/// Enough for the start of a fight file's first line in any encoding.
pub(crate) const HEAD: u64 = 256;

/// Returns the format and the unpacked content from its first byte.
pub(crate) fn open(stream: Stream) -> Result<(Format, Stream), CaptureError> {
    let (mut head, mut stream) = peek(stream)?;
    match head[..] {
        [0x1f, 0x8b, ..] => (head, stream) = peek(Box::new(MultiGzDecoder::new(stream)))?,
        // A zstd frame, or the skippable one with which pzstd starts.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            (head, stream) = peek(Box::new(zstd::Decoder::new(stream)?))?;
        }
        _ => {}
    }
    let format = match head[..] {
        [] => return Err(CaptureError::Empty),
        [0x0a, 0x0d, 0x0d, 0x0a, ..] | [0xa1, 0xb2, ..] | [_, _, 0xb2, 0xa1, ..] => Format::Capture,
        [b'B', b'T', b'C', b'P', ..] => Format::ProxyLog,
        _ if starts_fight_file(&decode_text(&head)) => Format::FightFile,
        _ => return Err(name_other_file(&decode_text(&head))),
    };
    Ok((format, stream))
}

fn starts_fight_file(head: &str) -> bool {
    head.trim_start().starts_with('{') && head.contains("\"hitaudit-fight\"")
}

fn name_other_file(head: &str) -> CaptureError {
    // pcap's version and pcapng's byte-order mark are ASCII, so they outlive any code page. Only a mangled magic
    // number, a block's length or a terminal's chatter comes before them, where an archive has a binary header.
    let follows_text =
        |mark, binary| head.split_once(mark).is_some_and(|(before, _)| before.matches('\0').count() <= binary);
    let is_listed = |line: &str| {
        line.trim_start().starts_with(|first: char| first.is_ascii_digit())
            && (line.contains(" IP") && line.contains(" > ") || line.contains(" → "))
    };
    if follows_text("\x02\0\x04\0\0\0\0\0", 1) || follows_text("M<+\x1a", 3) {
        CaptureError::SavedAsText
    } else if head.starts_with("tcpdump: ") || head.lines().any(is_listed) {
        CaptureError::Listing
    } else {
        CaptureError::Unrecognised
    }
}

/// Reads the first bytes and chains them back, since pipes and decompressors cannot seek.
fn peek(mut stream: Stream) -> Result<(Vec<u8>, Stream), CaptureError> {
    let mut head = Vec::new();
    stream.by_ref().take(HEAD).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}
