//! The self-contained HTML report: a page, and the data that its script draws.
//!
//! Names reach the page only as JSON, and the script puts them in as text. Each fight's attacks are a block of their
//! own that is parsed when the fight is opened, which keeps a large report quick to load.

use super::json::{fight_head, head, tail};
use super::{Context, Sink, Summary};
use crate::audit::{AttackRecord, Measured, Shot};
use crate::check::{ByRule, Cause, by_rule};
use crate::replay::Status;
use crate::runner::FightReport;
use glam::DVec3;
use serde::Serialize;
use serde_json::{Map, Value, json};
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use strum::VariantArray;

const PAGE: &str = include_str!("report.html");
const STYLE: &str = include_str!("report.css");
const SCRIPTS: [&str; 13] = [
    include_str!("dom.js"),
    include_str!("format.js"),
    include_str!("geometry.js"),
    include_str!("marks.js"),
    include_str!("data.js"),
    include_str!("widgets.js"),
    include_str!("summary.js"),
    include_str!("reports.js"),
    include_str!("chart.js"),
    include_str!("scene.js"),
    include_str!("fouls.js"),
    include_str!("fights.js"),
    include_str!("main.js"),
];

pub struct Html<W: Write> {
    out: BufWriter<W>,
    context: Context,
    json: Vec<u8>,
}

#[derive(Serialize)]
struct Attack {
    attack: u32,
    frame: u64,
    /// Seconds from the fight's first attack.
    t: f64,
    status: Status,
    cps: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    measured: Option<Figures>,
    /// Only where a recorded or replayed click is a foul.
    #[serde(skip_serializing_if = "Option::is_none")]
    scene: Option<Scene>,
}

#[derive(Serialize)]
struct Figures {
    ack: f64,
    estimated: bool,
    models: ByRule<ModelFigures>,
}

#[derive(Serialize)]
struct ModelFigures {
    /// The deviation, its horizontal part, and the deviation in ticks.
    recorded: Option<(f64, f64, Option<f64>)>,
    foul: Option<(u32, Cause)>,
    /// Per tracker, a deviation or `"miss"`, or null with no ray.
    replays: Vec<Value>,
    replayed_fouls: Vec<bool>,
}

type Point = [f64; 3];

#[derive(Serialize)]
struct Scene {
    eye: Point,
    click: Option<Point>,
    ray: Option<Point>,
    confirmed_size: [f64; 2],
    received_size: [f64; 2],
    positions: ByRule<[Point; 2]>,
    /// Per tracker, the target's feet and the replayed click.
    replays: Vec<(Point, Option<Point>)>,
}

/// A ten-thousandth of a block is finer than the page shows, and halves its size.
fn short(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

/// A figure that the page prints. It is rounded here alone, and as the terminal rounds it.
fn shown(value: f64, decimals: usize) -> f64 {
    format!("{value:.decimals$}").parse().unwrap_or(value)
}

fn point(point: DVec3) -> Point {
    point.to_array().map(short)
}

impl<W: Write> Html<W> {
    pub fn new(out: W, context: &Context) -> io::Result<Html<W>> {
        let mut html = Html { out: BufWriter::with_capacity(1 << 16, out), context: context.clone(), json: Vec::new() };
        html.out.write_all(PAGE.replacen("<style></style>", &format!("<style>\n{STYLE}</style>"), 1).as_bytes())?;
        let causes = Cause::VARIANTS.iter().map(|cause| (cause.to_string(), json!(cause.meaning())));
        let statuses = Status::VARIANTS.iter().map(|status| (status.to_string(), json!(status.meaning())));
        html.block("head", &head(context))?;
        html.block("meanings", &causes.chain(statuses).collect::<Map<_, _>>())?;
        Ok(html)
    }

    fn block(&mut self, class: &str, data: &impl Serialize) -> io::Result<()> {
        self.json.clear();
        serde_json::to_writer(&mut self.json, data)?;
        // With no `<` in it, nothing in a name can end the element.
        let json = str::from_utf8(&self.json).map_err(io::Error::other)?.replace('<', "\\u003c");
        writeln!(self.out, "<script type=\"application/json\" class=\"{class}\">{json}</script>")
    }

    fn attack(&self, fight: &FightReport, attack: &AttackRecord) -> Attack {
        let has_foul = |measured: &&Measured| {
            self.context.settings.shown_rules().iter().any(|&model| {
                measured.fouls[model].is_some() || measured.replays.iter().any(|replay| replay.fouls[model].likely)
            })
        };
        Attack {
            attack: attack.number,
            frame: fight.files.locate(attack.at.frame()).1,
            t: short((attack.at.time - fight.first().at.time).as_millis() / 1e3),
            status: attack.status,
            cps: attack.cps,
            measured: attack.measured.as_ref().map(|measured| self.figures(measured)),
            scene: attack
                .measured
                .as_ref()
                .filter(has_foul)
                .map(|measured| scene(attack, measured, &self.context.settings)),
        }
    }

    fn figures(&self, measured: &Measured) -> Figures {
        let models = by_rule(self.context.settings.rules(), |model| {
            let result = &measured.rulings[model];
            let replays = measured.replays.iter().map(|replay| match replay.shot {
                Shot::Hit { deviations, .. } => shown(deviations[model], 3).into(),
                Shot::Miss => "miss".into(),
                Shot::NoRay => Value::Null,
            });
            let recorded = result.recorded.map(|own| {
                (shown(own.total, 3), shown(own.horizontal, 3), measured.in_ticks(own).map(|ticks| shown(ticks, 1)))
            });
            let replayed_fouls = measured.replays.iter().map(|replay| replay.fouls[model].likely).collect();
            ModelFigures {
                recorded,
                foul: measured.fouls[model].map(|foul| (foul.number, foul.cause)),
                replays: replays.collect(),
                replayed_fouls,
            }
        });
        Figures {
            ack: shown(measured.ack(&self.context.settings).as_millis(), 0),
            estimated: measured.estimated,
            models,
        }
    }
}

fn scene(attack: &AttackRecord, measured: &Measured, settings: &crate::settings::Settings) -> Scene {
    let replays = measured.replays.iter().map(|replay| match replay.shot {
        Shot::Hit { click, .. } => (point(replay.feet), Some(point(click))),
        Shot::Miss | Shot::NoRay => (point(replay.feet), None),
    });
    let [confirmed_size, received_size] = [measured.rulings[settings.rules()[0]].size, measured.received_size]
        .map(|size| [size.width, size.height].map(short));
    Scene {
        eye: point(attack.eye),
        click: attack.click.filter(|_| measured.has_click()).map(point),
        ray: measured.ray.map(point),
        confirmed_size,
        received_size,
        positions: by_rule(settings.rules(), |model| {
            [measured.rulings[model].positions.older, measured.rulings[model].positions.newer].map(point)
        }),
        replays: replays.collect(),
    }
}

impl<W: Write> Sink for Html<W> {
    fn fight(&mut self, fight: &Arc<FightReport>) -> io::Result<()> {
        self.block("fight", &fight_head(fight, &self.context))?;
        let attacks: Vec<Attack> = fight.attacks.iter().map(|attack| self.attack(fight, attack)).collect();
        self.block("attacks", &attacks)
    }

    fn finish(&mut self, summary: &Summary) -> io::Result<()> {
        self.block("tail", &tail(summary, &self.context))?;
        writeln!(self.out, "<script>\n{}</script>\n</body>\n</html>", SCRIPTS.concat())?;
        self.out.flush()
    }
}
