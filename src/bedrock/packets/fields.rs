//! Named fields, and the field types that several packets share.
//!
//! Source of the item forms: minecraft-data and gophertunnel, and up to protocol 1001 BedrockProtocol.

use super::Unreadable;
use crate::bedrock::version::ItemForm;
use crate::model::{Malformed, Reader, RuntimeId, UniqueId};
use glam::Vec3;

/// A name for display, cut to a length that no real name reaches.
pub(crate) fn name_of(bytes: &[u8]) -> String {
    const LONGEST: usize = 256;
    String::from_utf8_lossy(bytes.get(..LONGEST).unwrap_or(bytes)).into_owned()
}

pub(crate) trait Fields: Sized {
    /// Reads one field, and says which and where if it does not fit. Nothing else turns `Malformed` into `Unreadable`,
    /// so a decoder cannot leave a field unnamed.
    fn field<T>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&mut Self) -> Result<T, Malformed>,
    ) -> Result<T, Unreadable>;
    fn skip_field(&mut self, name: &'static str, size: usize) -> Result<(), Unreadable>;
    /// Anything but 0 or 1 is refused: it is the first sign of a wrong layout.
    fn flag(&mut self) -> Result<bool, Malformed>;
    fn runtime_id(&mut self) -> Result<RuntimeId, Malformed>;
    fn unique_id(&mut self) -> Result<UniqueId, Malformed>;
    fn vec3(&mut self) -> Result<Vec3, Malformed>;
    fn skip_varints(&mut self, count: usize) -> Result<(), Malformed>;
    fn skip_item(&mut self, form: ItemForm) -> Result<(), Malformed>;
    /// The network id that an item starts with, which is 0 for none.
    fn item_id(&mut self, form: ItemForm) -> Result<i16, Malformed>;

    /// A count and that many items. Each must take at least a byte, so that a false count ends early.
    fn list(
        &mut self,
        count_name: &'static str,
        item: impl FnMut(&mut Self) -> Result<(), Unreadable>,
    ) -> Result<(), Unreadable>;

    #[inline]
    fn option<T>(&mut self, value: impl FnOnce(&mut Self) -> Result<T, Malformed>) -> Result<Option<T>, Malformed> {
        self.flag()?.then(|| value(self)).transpose()
    }
}

impl Fields for Reader<'_> {
    #[inline]
    fn field<T>(
        &mut self,
        name: &'static str,
        read: impl FnOnce(&mut Self) -> Result<T, Malformed>,
    ) -> Result<T, Unreadable> {
        let from_end = self.rest().len();
        read(self).map_err(|Malformed| Unreadable::Malformed { field: name, from_end })
    }

    #[inline]
    fn skip_field(&mut self, name: &'static str, size: usize) -> Result<(), Unreadable> {
        self.field(name, |field| field.skip(size))
    }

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

    fn item_id(&mut self, form: ItemForm) -> Result<i16, Malformed> {
        match form {
            ItemForm::Compact => self.zigzag().map(|id| i16::try_from(id).unwrap_or(i16::MIN)),
            ItemForm::KindedStack | ItemForm::PlainStack => self.u16_le().map(u16::cast_signed),
        }
    }

    fn skip_item(&mut self, form: ItemForm) -> Result<(), Malformed> {
        match form {
            ItemForm::Compact if self.varint()? == 0 => return Ok(()),
            ItemForm::Compact => self.skip(2)?,                            // count
            ItemForm::KindedStack | ItemForm::PlainStack => self.skip(4)?, // id, count
        }
        self.skip_varints(1)?; // auxiliary value
        self.option(|stack| stack.skip_varints(if form == ItemForm::KindedStack { 2 } else { 1 }))?;
        self.skip_varints(1)?; // block
        self.prefixed().map(drop) // extra data
    }

    #[inline]
    fn list(
        &mut self,
        count_name: &'static str,
        mut item: impl FnMut(&mut Self) -> Result<(), Unreadable>,
    ) -> Result<(), Unreadable> {
        (0..self.field(count_name, Reader::varint)?).try_for_each(|_| item(self))
    }
}
