//! The reader thread: opens the inputs in order, and feeds them to the demultiplexer.

use super::dispatch::Dispatcher;
use super::input_order::InputOrder;
use super::{Input, pipe};
use crate::capture::{self, CaptureError};
use crate::engine::{Demux, OpenInput, Shards};
use std::sync::Arc;

pub(crate) fn read_all(inputs: Vec<Input>, dispatcher: Dispatcher) {
    let (mut demux, mut order) = (Demux::new(dispatcher), InputOrder::new(inputs));
    while !demux.shards.is_disconnected()
        && let Some(input) = order.next_input()
    {
        let begun = demux.begin_input(&input.name);
        let mut name = Arc::clone(&input.name);
        read(&mut demux, begun, input);
        while !demux.shards.is_disconnected()
            && let Some(next) = order.continuation(&name.path, demux.now(), |flow| demux.is_open(flow))
        {
            name = Arc::clone(&next.name);
            let begun = demux.begin_continuation(&name);
            read(&mut demux, begun, next);
        }
        demux.end_recording();
    }
    demux.end_fight_files();
}

fn read(demux: &mut Demux<Dispatcher>, begun: OpenInput, input: Input) {
    let content = match input.watch {
        Some(watch) => pipe::open(input.open, watch),
        None => (input.open)().map_err(CaptureError::from).and_then(capture::open),
    };
    match content {
        Err(error) if input.incidental && error.is_other_file() => {}
        content => demux.read(begun, content),
    }
}
