//! A JSON object that is written while its contents are still being found.
//!
//! serde writes every key and value. It cannot write the object itself, since a serializer has to finish within one call.

use serde_json::{Value, to_writer};
use std::io::{self, Write};

/// How far the object has been written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum JsonObject {
    #[default]
    Unopened,
    AfterMember,
    InList,
    AfterList,
}

impl JsonObject {
    fn key(&mut self, out: &mut impl Write, key: &str) -> io::Result<()> {
        out.write_all(match self {
            JsonObject::Unopened => b"{",
            JsonObject::AfterMember => b",",
            JsonObject::InList => b"],\n",
            JsonObject::AfterList => b",\n",
        })?;
        *self = JsonObject::AfterMember;
        to_writer(&mut *out, key)?;
        out.write_all(b":")
    }

    /// Adds each member of another object.
    pub(crate) fn members(&mut self, out: &mut impl Write, object: &Value) -> io::Result<()> {
        for (key, value) in object.as_object().into_iter().flatten() {
            self.key(out, key)?;
            to_writer(&mut *out, value)?;
        }
        Ok(())
    }

    /// Starts a line for the next item of the list named `key`. The caller writes the item.
    pub(crate) fn next_item(&mut self, out: &mut impl Write, key: &str) -> io::Result<()> {
        if *self == JsonObject::InList {
            return out.write_all(b",\n");
        }
        self.key(out, key)?;
        *self = JsonObject::InList;
        out.write_all(b"[\n")
    }

    /// Ends the list named `key`, which may have had no items.
    pub(crate) fn end_list(&mut self, out: &mut impl Write, key: &str) -> io::Result<()> {
        if *self != JsonObject::InList {
            self.key(out, key)?;
            out.write_all(b"[")?;
        }
        *self = JsonObject::AfterList;
        out.write_all(b"]")
    }

    pub(crate) fn end(self, out: &mut impl Write) -> io::Result<()> {
        out.write_all(match self {
            JsonObject::Unopened => b"{}",
            JsonObject::InList => b"]}",
            JsonObject::AfterMember | JsonObject::AfterList => b"}",
        })
    }
}
