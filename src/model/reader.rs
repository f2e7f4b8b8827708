//! A checked cursor over bytes. No method panics, whatever the bytes are.

/// The bytes ended early or held a value that the layout forbids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

#[derive(Clone, Debug)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
}

macro_rules! fixed_width {
    ($($name:ident: $type:ty = $from:ident,)+) => {$(
        #[inline]
        pub(crate) fn $name(&mut self) -> Result<$type, Malformed> {
            self.array().map(<$type>::$from)
        }
    )+};
}

impl<'a> Reader<'a> {
    #[inline]
    pub(crate) fn new(bytes: &'a [u8]) -> Reader<'a> {
        Reader { rest: bytes }
    }

    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// Fails unless every byte has been read.
    #[inline]
    pub(crate) fn end(&self) -> Result<(), Malformed> {
        if self.is_empty() { Ok(()) } else { Err(Malformed) }
    }

    #[inline]
    pub(crate) fn take(&mut self, length: usize) -> Result<&'a [u8], Malformed> {
        self.rest.split_off(..length).ok_or(Malformed)
    }

    #[inline]
    pub(crate) fn skip(&mut self, length: usize) -> Result<(), Malformed> {
        self.take(length).map(drop)
    }

    #[inline]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        let (head, rest) = self.rest.split_first_chunk().ok_or(Malformed)?;
        self.rest = rest;
        Ok(*head)
    }

    fixed_width! {
        u8: u8 = from_le_bytes,
        u16_le: u16 = from_le_bytes,
        u16_be: u16 = from_be_bytes,
        u32_le: u32 = from_le_bytes,
        u32_be: u32 = from_be_bytes,
        u64_le: u64 = from_le_bytes,
        f32_le: f32 = from_le_bytes,
    }

    #[inline]
    pub(crate) fn u24_le(&mut self) -> Result<u32, Malformed> {
        self.array().map(|[a, b, c]| u32::from_le_bytes([a, b, c, 0]))
    }

    /// LEB128 of at most ten bytes. Bits past the 64th are dropped, as a 65-bit flag set needs.
    #[inline]
    pub(crate) fn varint(&mut self) -> Result<u64, Malformed> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.u8()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(Malformed)
    }

    #[inline]
    pub(crate) fn zigzag(&mut self) -> Result<i64, Malformed> {
        self.varint().map(|raw| (raw >> 1).cast_signed() ^ -(raw & 1).cast_signed())
    }

    /// Bytes behind a LEB128 length.
    #[inline]
    pub(crate) fn prefixed(&mut self) -> Result<&'a [u8], Malformed> {
        let length = usize::try_from(self.varint()?).map_err(|_| Malformed)?;
        self.take(length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn varints_decode_and_end() {
        assert_eq!(Reader::new(&[0xac, 0x02]).varint(), Ok(300));
        assert_eq!(Reader::new(&[0x03]).zigzag(), Ok(-2));
        assert_eq!(Reader::new(&[0x80; 11]).varint(), Err(Malformed));
        assert_eq!(Reader::new(&[0x05, 1, 2]).prefixed(), Err(Malformed));
    }
}
