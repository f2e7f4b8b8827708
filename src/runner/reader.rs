//! The reader thread: opens the inputs in order, and feeds them to the demultiplexer.

use super::Input;
use super::dispatch::Dispatcher;
use super::input_order::InputOrder;
use crate::capture::{self, CaptureError};
use crate::engine::{Demux, OpenInput, Shards};

pub(crate) fn read_all(inputs: Vec<Input>, dispatcher: Dispatcher) {
    let (mut demux, mut order) = (Demux::new(dispatcher), InputOrder::new(inputs));
    while !demux.shards.is_disconnected()
        && let Some(mut input) = order.next_input()
    {
        let begun = demux.begin_input(&input.name);
        read(&mut demux, begun, &input);
        while !demux.shards.is_disconnected()
            && let Some(next) = order.continuation(&input.name.path, demux.now(), |flow| demux.is_open(flow))
        {
            input = next;
            let begun = demux.begin_continuation(&input.name);
            read(&mut demux, begun, &input);
        }
        demux.end_recording();
    }
    demux.end_fight_files();
}

fn read(demux: &mut Demux<Dispatcher>, begun: OpenInput, input: &Input) {
    match (input.open)().map_err(CaptureError::from).and_then(capture::open) {
        Err(error) if input.incidental && error.is_other_file() => {}
        content => demux.read(begun, content),
    }
}
