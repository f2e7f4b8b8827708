//! Why a hitbox.b foul fired.

use super::{is_foul, measure};
use crate::check::{Cause, Evidence, Ruling};
use crate::replay::client::Standing;
use crate::replay::{ClickKind, Lerp};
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
    let (client, server, prompt) = (&evidence.client.holding, evidence.server, &evidence.client.if_confirmed);
    let if_confirmed = prompt.positions(model);
    let size = prompt.shape.size.unwrap_or(server.size);
    if !is_foul(measure(evidence.click.point, if_confirmed, size, settings), settings) {
        return Cause::LateAck;
    }
    let newest = if client.held > server.events { client.view.newest } else { server.view.newest };
    let (from, to) = client.view.aimed_between(kind);
    let is_nearer = from.midpoint(to).distance(newest) < ruling.positions.newer.distance(newest);
    // Where the target turns, an older box can be nearer to the newest position. To be newer, the client must follow
    // faster than the server does, or have had a move first.
    let is_faster = kind == ClientKind::Snap && model == Model::Interp;
    let has_led = Lerp::departure(ruling.positions.newer, if_confirmed.newer).is_some();
    if is_nearer && (is_faster || has_led) { Cause::TrackerAhead } else { Cause::TrackerBehind }
}
