//! Holds payloads for a short while, in blocks that are used again and again.

use std::collections::VecDeque;

const BLOCK_SIZE: usize = 64 << 10;

#[derive(Clone, Copy)]
pub(super) struct Place {
    block: u32,
    start: u32,
    end: u32,
}

#[derive(Default)]
struct Block {
    bytes: Vec<u8>,
    in_use: usize,
}

#[derive(Default)]
pub(super) struct Payloads {
    blocks: VecDeque<Block>,
    /// The number of the front block.
    first: u32,
    spare: Vec<Block>,
}

impl Payloads {
    #[inline]
    pub(super) fn put(&mut self, payload: &[u8]) -> Place {
        if self.blocks.back().is_none_or(|block| block.bytes.len() + payload.len() > BLOCK_SIZE) {
            let new = || Block { bytes: Vec::with_capacity(BLOCK_SIZE), in_use: 0 };
            self.blocks.push_back(self.spare.pop().unwrap_or_else(new));
        }
        let last = self.blocks.len() - 1;
        let block = &mut self.blocks[last];
        let start = block.bytes.len() as u32;
        block.bytes.extend_from_slice(payload);
        block.in_use += 1;
        Place { block: self.first.wrapping_add(last as u32), start, end: block.bytes.len() as u32 }
    }

    #[inline]
    pub(super) fn get(&self, place: Place) -> &[u8] {
        &self.blocks[place.block.wrapping_sub(self.first) as usize].bytes[place.start as usize..place.end as usize]
    }

    #[inline]
    pub(super) fn free(&mut self, place: Place) {
        self.blocks[place.block.wrapping_sub(self.first) as usize].in_use -= 1;
        while let Some(mut block) = self.blocks.pop_front_if(|block| block.in_use == 0) {
            block.bytes.clear();
            self.spare.push(block);
            self.first = self.first.wrapping_add(1);
        }
    }

    #[inline]
    pub(super) fn size(&self) -> usize {
        self.blocks.len() * BLOCK_SIZE
    }
}
