//! Why a hitbox.b foul fired.

use super::{is_foul, measure};
use crate::check::{Cause, Evidence, Ruling};
use crate::replay::ClickKind;
use crate::replay::client::Standing;
use crate::settings::{Model, Settings};
use crate::timeline::ClientKind;

pub(crate) fn cause(model: Model, ruling: &Ruling, evidence: &Evidence<'_>, settings: &Settings) -> Cause {
    let click = evidence.click;
    if click.kind == ClickKind::Relative {
        return Cause::RelativeClick;
    }
    if ruling.recorded.is_some_and(|deviation| deviation.total <= click.rounding) {
        return Cause::Precision;
    }
    let padded_as_client = Settings { padding: settings.client_padding, ..*settings };
    if !is_foul(measure(click.point, ruling.positions, ruling.size, &padded_as_client), settings) {
        return Cause::ThinPadding;
    }
    match evidence.client.standing {
        Standing::OnBoxOf(kind) => honest_cause(model, ruling, kind, evidence, &padded_as_client),
        Standing::Unsure => Cause::Uncertain,
        Standing::Outside(_) => Cause::Unexplained,
    }
}

fn honest_cause(
    model: Model,
    ruling: &Ruling,
    kind: ClientKind,
    evidence: &Evidence<'_>,
    settings: &Settings,
) -> Cause {
    let (client, server) = (&evidence.client.holding, evidence.server);
    let holds_more = client.held > server.events;
    let newest = if holds_more { client.view.newest } else { server.view.newest };
    let (from, to) = client.view.aimed_between(kind);
    let is_ahead = from.midpoint(to).distance(newest) < ruling.positions.newer.distance(newest);
    let size = client.view.shape.size.unwrap_or(server.size);
    let if_confirmed = measure(evidence.click.point, client.view.positions(model), size, settings);
    if (is_ahead || holds_more) && !is_foul(if_confirmed, settings) {
        Cause::LateAck
    } else if is_ahead {
        Cause::TrackerAhead
    } else {
        Cause::TrackerBehind
    }
}
