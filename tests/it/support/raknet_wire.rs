//! Writes RakNet's datagrams and frames.

pub(crate) fn u24(value: u32) -> [u8; 3] {
    [value as u8, (value >> 8) as u8, (value >> 16) as u8]
}

/// A reliable ordered frame. `split` is the part count, the split id and the part's index.
pub(crate) fn frame(reliable: u32, order: u32, channel: u8, split: Option<(u32, u16, u32)>, body: &[u8]) -> Vec<u8> {
    let split =
        split.map(|(count, id, index)| [&count.to_be_bytes()[..], &id.to_be_bytes(), &index.to_be_bytes()].concat());
    let head = [
        &[0x60 | u8::from(split.is_some()) << 4][..],
        &(body.len() as u16 * 8).to_be_bytes(),
        &u24(reliable),
        &u24(order),
        &[channel],
    ];
    [&head.concat()[..], &split.unwrap_or_default(), body].concat()
}

pub(crate) fn data(number: u32, frames: &[u8]) -> Vec<u8> {
    [&[0x84][..], &u24(number), frames].concat()
}

/// An ACK, or with `kind` 0xa0 a NACK.
pub(crate) fn ack(kind: u8, number: u32) -> Vec<u8> {
    [&[kind, 0, 1, 1][..], &u24(number)].concat()
}
