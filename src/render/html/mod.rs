//! The self-contained HTML report: a page, and the data that its script draws.
//!
//! Names reach the page only as JSON, and the script puts them in as text. Each fight's attacks are a block of their
//! own that is parsed when the fight is opened, which keeps a large report quick to load.

use super::Sink;
use super::aside::Aside;
use crate::engine::FightReport;
use crate::report::{Context, Summary, web};
use serde::Serialize;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

const PAGE: &str = include_str!("report.html");
const STYLE: &str = include_str!("report.css");
const SCRIPTS: [&str; 16] = [
    include_str!("dom.js"),
    include_str!("text.js"),
    include_str!("geometry.js"),
    include_str!("marks.js"),
    include_str!("data.js"),
    include_str!("address.js"),
    include_str!("widgets.js"),
    include_str!("table.js"),
    include_str!("players.js"),
    include_str!("summary.js"),
    include_str!("chart.js"),
    include_str!("scene.js"),
    include_str!("attack.js"),
    include_str!("fight.js"),
    include_str!("player.js"),
    include_str!("main.js"),
];

pub(crate) struct Html<W: Write> {
    out: BufWriter<W>,
    context: Context,
    selection: web::Selection,
    candidates: Aside,
    candidate_bytes: u64,
}

impl<W: Write> Html<W> {
    pub(crate) fn new(out: W, context: &Context) -> Html<W> {
        Html {
            out: BufWriter::with_capacity(1 << 16, out),
            context: context.clone(),
            selection: web::Selection::default(),
            candidates: Aside::new(),
            candidate_bytes: 0,
        }
    }
}

/// Returns its length.
fn write_block(out: &mut impl Write, class: &str, data: &impl Serialize) -> io::Result<u64> {
    // With no `<` in it, nothing in a name can end the element.
    let json = serde_json::to_string(data)?.replace('<', "\\u003c");
    let block = format!("<script type=\"application/json\" class=\"{class}\">{json}</script>\n");
    out.write_all(block.as_bytes())?;
    Ok(block.len() as u64)
}

impl<W: Write> Sink for Html<W> {
    fn fight(&mut self, fight: &Arc<FightReport>) -> io::Result<()> {
        self.selection.add(fight, &self.context, |view| {
            let start = self.candidate_bytes;
            self.candidate_bytes += write_block(&mut self.candidates, "fight", &view.entry)?;
            self.candidate_bytes += write_block(&mut self.candidates, "detail", &view.detail)?;
            Ok(start..self.candidate_bytes)
        })
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        let (out, context) = (&mut self.out, &self.context);
        let start = PAGE.replacen("<style></style>", &format!("<style>\n{STYLE}</style>"), 1);
        let end = format!("<script>\n{}</script>\n</body>\n</html>\n", SCRIPTS.concat());
        out.write_all(start.as_bytes())?;
        let mut taken = (start.len() + end.len()) as u64;
        taken += write_block(out, "summary", &web::summary(summary, context))?;
        for player in web::players(summary, &self.selection, context) {
            taken += write_block(out, "player", &player)?;
        }
        taken += write_block(out, "head", &web::head(context))?;
        let contents = self.selection.choose(summary, context, taken);
        write_block(out, "contents", &contents)?;
        contents.stored.into_iter().try_for_each(|part| self.candidates.copy_part_to(part, out))?;
        out.write_all(end.as_bytes())?;
        out.flush()
    }
}
