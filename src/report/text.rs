//! Text in which each run says what it is, so that every format can escape and stress it in its own way.

use crate::model::printable;
use serde::ser::{Serialize, SerializeMap, Serializer};
use smallvec::SmallVec;

/// What a run of text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    /// The program's own words, in which backticks mark what can be typed.
    Plain,
    /// Someone else's text, such as a name or a path. A format must keep it from becoming markup.
    Foreign,
    Strong,
    /// What counts against a player.
    Alert,
    Faint,
    /// A qualifier of the count before it.
    Range,
    /// An explanation in small print, which a format with no small print leaves out.
    Gloss,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TextRun {
    pub role: Role,
    pub text: String,
}

/// A line or a cell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Text(SmallVec<TextRun, 1>);

/// Joins strings and [`Text`]s.
macro_rules! text {
    ($($part:expr),+ $(,)?) => { $crate::report::Text::default()$(.and($part))+ };
}
pub(super) use text;

impl Text {
    pub(crate) fn new(role: Role, text: impl Into<String>) -> Text {
        Text([TextRun { role, text: text.into() }].into())
    }

    /// Someone else's text, with the characters that could hide or disguise part of it spelled out.
    pub(crate) fn foreign(text: &str) -> Text {
        Text::new(Role::Foreign, printable(text))
    }

    #[must_use]
    pub(crate) fn and(mut self, more: impl Into<Text>) -> Text {
        self.0.extend(more.into().0.into_iter().filter(|run| !run.text.is_empty()));
        self
    }

    pub(crate) fn runs(&self) -> &[TextRun] {
        &self.0
    }
}

impl From<String> for Text {
    fn from(text: String) -> Text {
        Text::new(Role::Plain, text)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Text {
        Text::new(Role::Plain, text)
    }
}

/// A plain run is a string, and any other is `{"role": "text"}`.
impl Serialize for TextRun {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.role == Role::Plain {
            return serializer.serialize_str(&self.text);
        }
        let mut map = serializer.serialize_map(Some(1))?;
        map.serialize_entry(&self.role, &self.text)?;
        map.end()
    }
}

/// A list of runs, or the run itself if there is only one, as in most cells.
impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.runs() {
            [run] => run.serialize(serializer),
            runs => runs.serialize(serializer),
        }
    }
}
