//! One JSON object, with the answer first and a line for each attack.

use super::Sink;
use super::aside::Aside;
use super::json_stream::JsonObject;
use crate::engine::FightReport;
use crate::report::columns::{AttackRow, Column, Values, columns};
use crate::report::records::{fight_head, flags, head, lead, players, tail};
use crate::report::{Context, Summary};
use serde_json::{json, to_writer};
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

pub(crate) struct Json<W: Write> {
    out: BufWriter<W>,
    context: Context,
    /// Each with the text that goes before its value, so that no key is escaped again for every attack.
    columns: Vec<(String, Column)>,
    /// The items of the list of fights, which comes last.
    fights: Aside,
    has_fights: bool,
}

impl<W: Write> Json<W> {
    pub(crate) fn new(out: W, context: &Context) -> Json<W> {
        let keyed = |(index, column): (usize, Column)| {
            (format!("{}{}:", if index == 0 { '{' } else { ',' }, json!(column.name)), column)
        };
        Json {
            out: BufWriter::with_capacity(1 << 16, out),
            context: context.clone(),
            columns: columns(context).into_iter().enumerate().map(keyed).collect(),
            fights: Aside::new(),
            has_fights: false,
        }
    }
}

impl<W: Write> Sink for Json<W> {
    fn fight(&mut self, fight: &Arc<FightReport>) -> io::Result<()> {
        let out = &mut self.fights;
        if std::mem::replace(&mut self.has_fights, true) {
            out.write_all(b",\n")?;
        }
        let mut object = JsonObject::default();
        object.members(out, &fight_head(fight, &self.context))?;
        for attack in &fight.attacks {
            object.next_item(out, "attacks")?;
            let row = AttackRow { fight, attack };
            for (key, column) in &self.columns {
                out.write_all(key.as_bytes())?;
                match &column.values {
                    Values::Text(get) => to_writer(&mut *out, &get(row)),
                    Values::Count(get) => to_writer(&mut *out, &get(row)),
                    Values::Id(get) => to_writer(&mut *out, &get(row)),
                    Values::Real(get) => to_writer(&mut *out, &get(row)),
                    Values::Flag(get) => to_writer(&mut *out, &get(row)),
                    Values::Time(get) => to_writer(&mut *out, &get(row).map(|time| time.to_string())),
                }?;
            }
            out.write_all(b"}")?;
        }
        object.end_list(out, "attacks")?;
        object.end(out)
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        let (out, mut root) = (&mut self.out, JsonObject::default());
        root.members(out, &lead(summary))?;
        for player in players(summary, &self.context) {
            root.next_item(out, "players")?;
            to_writer(&mut *out, &player)?;
        }
        root.end_list(out, "players")?;
        if self.context.settings.check().raises_flags() {
            for flag in flags(summary) {
                root.next_item(out, "flags")?;
                to_writer(&mut *out, &flag)?;
            }
            root.end_list(out, "flags")?;
        }
        root.members(out, &tail(summary, &self.context))?;
        root.members(out, &head(&self.context))?;
        if self.has_fights {
            root.next_item(out, "fights")?;
            self.fights.copy_to(out)?;
        }
        root.end_list(out, "fights")?;
        root.end(out)?;
        writeln!(out)?;
        out.flush()
    }
}
