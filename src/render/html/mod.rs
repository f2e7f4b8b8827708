//! The self-contained HTML report: a page, and the data that its script draws.
//!
//! Names reach the page only as JSON, and the script puts them in as text. Each fight's attacks are a block of their
//! own that is parsed when the fight is opened, which keeps a large report quick to load.

use super::Sink;
use crate::engine::FightReport;
use crate::report::{Context, Summary, web};
use serde::Serialize;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

const PAGE: &str = include_str!("report.html");
const STYLE: &str = include_str!("report.css");
const SCRIPTS: [&str; 12] = [
    include_str!("dom.js"),
    include_str!("text.js"),
    include_str!("geometry.js"),
    include_str!("marks.js"),
    include_str!("data.js"),
    include_str!("widgets.js"),
    include_str!("summary.js"),
    include_str!("chart.js"),
    include_str!("scene.js"),
    include_str!("fouls.js"),
    include_str!("fights.js"),
    include_str!("main.js"),
];

pub(crate) struct Html<W: Write> {
    out: BufWriter<W>,
    context: Context,
    json: Vec<u8>,
}

impl<W: Write> Html<W> {
    pub(crate) fn new(out: W, context: &Context) -> io::Result<Html<W>> {
        let mut html = Html { out: BufWriter::with_capacity(1 << 16, out), context: context.clone(), json: Vec::new() };
        html.out.write_all(PAGE.replacen("<style></style>", &format!("<style>\n{STYLE}</style>"), 1).as_bytes())?;
        html.block("head", &web::head(context))?;
        Ok(html)
    }

    fn block(&mut self, class: &str, data: &impl Serialize) -> io::Result<()> {
        self.json.clear();
        serde_json::to_writer(&mut self.json, data)?;
        // With no `<` in it, nothing in a name can end the element.
        let json = str::from_utf8(&self.json).map_err(io::Error::other)?.replace('<', "\\u003c");
        writeln!(self.out, "<script type=\"application/json\" class=\"{class}\">{json}</script>")
    }
}

impl<W: Write> Sink for Html<W> {
    fn fight(&mut self, fight: &Arc<FightReport>) -> io::Result<()> {
        self.block("fight", &web::fight_entry(fight, &self.context))?;
        self.block("detail", &web::fight_detail(fight, &self.context))
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        self.block("summary", &web::summary(summary, &self.context))?;
        writeln!(self.out, "<script>\n{}</script>\n</body>\n</html>", SCRIPTS.concat())?;
        self.out.flush()
    }
}
