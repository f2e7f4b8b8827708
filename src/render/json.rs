//! One JSON object, with a line for each attack.

use super::Sink;
use super::json_stream::JsonObject;
use crate::engine::FightReport;
use crate::report::columns::{AttackRow, Column, Values, columns};
use crate::report::records::{fight_head, head, players, tail};
use crate::report::{Context, Summary};
use serde_json::{json, to_writer};
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

pub(crate) struct Json<W: Write> {
    out: BufWriter<W>,
    context: Context,
    /// Each with the text that goes before its value, so that no key is escaped again for every attack.
    columns: Vec<(String, Column)>,
    root: JsonObject,
}

impl<W: Write> Json<W> {
    pub(crate) fn new(out: W, context: &Context) -> io::Result<Json<W>> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        let mut root = JsonObject::default();
        root.members(&mut out, &head(context))?;
        let keyed = |(index, column): (usize, Column)| {
            (format!("{}{}:", if index == 0 { '{' } else { ',' }, json!(column.name)), column)
        };
        Ok(Json {
            out,
            context: context.clone(),
            columns: columns(context).into_iter().enumerate().map(keyed).collect(),
            root,
        })
    }
}

impl<W: Write> Sink for Json<W> {
    fn fight(&mut self, fight: &Arc<FightReport>) -> io::Result<()> {
        let out = &mut self.out;
        self.root.next_item(out, "fights")?;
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
        self.root.end_list(&mut self.out, "fights")?;
        for player in players(summary, &self.context) {
            self.root.next_item(&mut self.out, "players")?;
            to_writer(&mut self.out, &player)?;
        }
        self.root.end_list(&mut self.out, "players")?;
        self.root.members(&mut self.out, &tail(summary, &self.context))?;
        self.root.end(&mut self.out)?;
        writeln!(self.out)?;
        self.out.flush()
    }
}
