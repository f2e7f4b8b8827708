//! Why a recorded foul fired.

use super::click::{Click, ClickKind};
use super::confirmed::{Confirmed, positions};
use super::received::State;
use super::{Cause, Deviation, Hitbox, Model, Settings};
use crate::timeline::{Change, ClientFit, Event, Size, Surface};
use crate::tracker::Builtin;
use glam::DVec3;

pub struct Evidence<'a> {
    pub click: &'a Click,
    pub server: &'a Confirmed,
    /// The client under the best, the earliest and the latest arrival times.
    pub client: [&'a State; 3],
    /// The client under the most extreme arrival times that are conceivable. Few fouls need them.
    pub extremes: &'a dyn Fn() -> [State; 2],
    pub events: &'a [Event],
    pub fit: ClientFit,
    pub settings: &'a Settings,
}

impl Evidence<'_> {
    /// The tracker on whose box the click lies.
    pub fn own_tracker(&self) -> Option<Builtin> {
        let preferred =
            if self.fit == ClientFit::Lerp { [Builtin::Lerp, Builtin::Snap] } else { [Builtin::Snap, Builtin::Lerp] };
        // An eye inside a box is weak evidence, which counts only for the tracker that the session has shown.
        let candidates = match (self.click.kind, self.fit) {
            (ClickKind::World, _) => 2,
            (_, ClientFit::Snap | ClientFit::Lerp) => 1,
            _ => 0,
        };
        let fits = |&tracker: &Builtin| {
            self.click.fits(&self.client[0].view, Surface { tracker, padding: self.settings.client_padding }, 0.0)
        };
        preferred.into_iter().take(candidates).find(fits)
    }

    pub fn cause(&self, model: Model, deviation: Deviation) -> Cause {
        if self.click.kind == ClickKind::Relative {
            return Cause::RelativeClick;
        }
        if deviation.total <= self.click.rounding {
            return Cause::Precision;
        }
        let as_client = Settings { padding: self.settings.client_padding, ..*self.settings };
        if !Deviation::measure(self.click.point, positions(&self.server.view, model), self.server.size, &as_client)
            .is_foul(self.settings)
        {
            return Cause::ThinPadding;
        }
        match self.own_tracker() {
            Some(tracker) => self.honest_cause(model, tracker, &as_client),
            None if self.server.view.shape.assumed || self.could_have_held() => Cause::Uncertain,
            None => Cause::Unexplained,
        }
    }

    fn honest_cause(&self, model: Model, tracker: Builtin, as_client: &Settings) -> Cause {
        let (client, server) = (self.client[0], self.server);
        let has_more = client.held > server.events;
        let newest = if has_more { client.view.newest } else { server.view.newest };
        let ahead = client.view.feet(tracker).distance(newest) < positions(&server.view, model)[1].distance(newest);
        let size = client.view.shape.size.unwrap_or(server.size);
        let if_confirmed = Deviation::measure(self.click.point, positions(&client.view, model), size, as_client);
        match (ahead, has_more) {
            (true, _) | (_, true) if !if_confirmed.is_foul(self.settings) => Cause::LateAck,
            (true, _) => Cause::TrackerAhead,
            (false, _) => Cause::TrackerBehind,
        }
    }

    /// Whether any box of either tracker, under any plausible timing, holds the click.
    fn could_have_held(&self) -> bool {
        let [earliest, latest] = (self.extremes)();
        let [best, early, late] = self.client;
        let states = [&earliest, early, best, late, &latest];
        let views = states.map(|state| &state.view);
        let sizes = views.iter().filter_map(|view| view.shape.size);
        let size =
            sizes.fold(self.server.size, |a, b| Size { width: a.width.max(b.width), height: a.height.max(b.height) });
        let allowed = self.settings.threshold + self.click.rounding;
        let holds = |from: DVec3, to: DVec3| {
            Hitbox::new(from, size, self.settings.client_padding).swept_offset(to - from, self.click.point).length()
                <= allowed
        };
        let in_doubt = &self.events[best.held.min(latest.held)..best.held.max(earliest.held)];
        let arrived = in_doubt.iter().filter_map(|event| match event.change {
            Change::Move(step) => Some(step.feet),
            Change::Spawn { feet } => Some(feet),
            _ => None,
        });
        let mut snap = [best.view.newest, latest.view.newest].into_iter().chain(arrived);
        // The game draws, and aims at, positions between two ticks.
        let drawn = views.map(|view| (view.lerp.previous, view.lerp.current));
        let mut lerp =
            drawn.into_iter().chain(views.windows(2).map(|pair| (pair[0].lerp.current, pair[1].lerp.current)));
        (self.fit != ClientFit::Lerp && snap.any(|feet| holds(feet, feet)))
            || (self.fit != ClientFit::Snap && lerp.any(|(from, to)| holds(from, to)))
    }
}
