//! Field types that several packets share.

use crate::bedrock::version::ItemForm;
use crate::model::{Malformed, Reader, RuntimeId, UniqueId};
use glam::Vec3;

/// A name for display, cut to a length that no real name reaches.
pub fn name_of(bytes: &[u8]) -> String {
    const LONGEST: usize = 256;
    String::from_utf8_lossy(bytes.get(..LONGEST).unwrap_or(bytes)).into_owned()
}

pub trait Fields: Sized {
    /// Anything but 0 or 1 is refused: it is the first sign of a wrong layout.
    fn flag(&mut self) -> Result<bool, Malformed>;
    fn runtime_id(&mut self) -> Result<RuntimeId, Malformed>;
    fn unique_id(&mut self) -> Result<UniqueId, Malformed>;
    fn vec3(&mut self) -> Result<Vec3, Malformed>;
    fn skip_varints(&mut self, count: usize) -> Result<(), Malformed>;
    fn skip_item(&mut self, form: ItemForm) -> Result<(), Malformed>;
    /// A count and that many items. Each must take at least a byte, so that a false count ends early.
    fn list<E: From<Malformed>>(&mut self, item: impl FnMut(&mut Self) -> Result<(), E>) -> Result<(), E>;

    #[inline]
    fn option<T>(&mut self, value: impl FnOnce(&mut Self) -> Result<T, Malformed>) -> Result<Option<T>, Malformed> {
        self.flag()?.then(|| value(self)).transpose()
    }
}

impl Fields for Reader<'_> {
    #[inline]
    fn flag(&mut self) -> Result<bool, Malformed> {
        self.u8().and_then(|byte| if byte <= 1 { Ok(byte == 1) } else { Err(Malformed) })
    }

    #[inline]
    fn runtime_id(&mut self) -> Result<RuntimeId, Malformed> {
        self.varint().map(RuntimeId)
    }

    #[inline]
    fn unique_id(&mut self) -> Result<UniqueId, Malformed> {
        self.zigzag().map(UniqueId)
    }

    #[inline]
    fn vec3(&mut self) -> Result<Vec3, Malformed> {
        Ok(Vec3::new(self.f32_le()?, self.f32_le()?, self.f32_le()?))
    }

    #[inline]
    fn skip_varints(&mut self, count: usize) -> Result<(), Malformed> {
        (0..count).try_for_each(|_| self.varint().map(drop))
    }

    fn skip_item(&mut self, form: ItemForm) -> Result<(), Malformed> {
        match form {
            ItemForm::Compact if self.varint()? == 0 => return Ok(()),
            ItemForm::Compact => self.skip(2)?,
            ItemForm::KindedStack | ItemForm::PlainStack => self.skip(4)?,
        }
        self.skip_varints(1)?;
        self.option(|stack| stack.skip_varints(if form == ItemForm::KindedStack { 2 } else { 1 }))?;
        self.skip_varints(1)?;
        self.prefixed().map(drop)
    }

    #[inline]
    fn list<E: From<Malformed>>(&mut self, mut item: impl FnMut(&mut Self) -> Result<(), E>) -> Result<(), E> {
        (0..self.varint()?).try_for_each(|_| item(self))
    }
}
