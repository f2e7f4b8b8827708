//! RakNet reassembly under loss, duplication, reordering and wraparound.

use super::RakNet;
use crate::model::{FrameId, Moment, Side, Timestamp};
use crate::transport::{Delivery, Receiver};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[path = "../../../tests/it/support/raknet_wire.rs"]
mod encoder;
use encoder::{ack, data, frame};

#[derive(Default)]
struct Log {
    messages: Vec<(Vec<u8>, u64)>,
    acked: Vec<u64>,
    gaps: Vec<u64>,
}

impl Receiver for Log {
    fn receive(&mut self, _: Side, delivery: Delivery<'_>) {
        match delivery {
            Delivery::Message(message) => self.messages.push((message.bytes.to_vec(), message.at.frame().0)),
            Delivery::Acked(_, ack) => self.acked.push(ack.at.frame().0),
            Delivery::Gap(_, missing) | Delivery::MissedStart(_, missing) => self.gaps.push(missing.messages),
            Delivery::MissedAck(_) => panic!("every frame has an acknowledged copy"),
        }
    }
}

/// For each copy of a part: how late it passes, and whether it is lost beyond the capture point.
fn fates() -> impl Strategy<Value = Vec<(usize, bool)>> {
    (prop::collection::vec((0..40usize, any::<bool>()), 0..3), 0..40usize).prop_map(|(mut extra, delay)| {
        extra.push((delay, false));
        extra
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::with_cases(300) })]
    #[test]
    fn every_message_comes_once_in_order_and_is_confirmed_when_it_should_be(
        messages in prop::collection::vec(prop::collection::vec(fates(), 1..5), 1..25),
        starts in [0..30u32, 0..30, 0..30],
        wraps in any::<bool>(),
    ) {
        let [first_datagram, first_reliable, first_order] = starts.map(|start| if wraps { 0xff_ffff - start } else { 0 });
        let (mut copies, mut reliable) = (Vec::new(), first_reliable);
        for (index, parts) in messages.iter().enumerate() {
            for (part, fates) in parts.iter().enumerate() {
                let split = (parts.len() > 1).then_some((parts.len() as u32, index as u16 % 2, part as u32));
                let bytes = frame(reliable, first_order + index as u32, 0, split, &[0xfe, index as u8, part as u8]);
                reliable += 1;
                for &(delay, lost) in fates {
                    // The first message opens the capture, as it would after a late start.
                    let place = if index == 0 { 0 } else { 1 + copies.len() + delay };
                    copies.push((place, copies.len() as u32, (index, part), lost, bytes.clone()));
                }
            }
        }
        copies.sort();

        let (mut raknet, mut log) = (RakNet::default(), Log::default());
        let mut firsts = [false, true].map(|_| std::collections::BTreeMap::new());
        let mut feed = |side, frame: u64, payload: &[u8]| {
            let time = Timestamp(frame as i64 * 1000);
            raknet.datagram(side, Moment::new(FrameId(frame), time), payload, &mut log).unwrap();
        };
        for (turn, (_, number, part, lost, bytes)) in (0..).step_by(2).zip(&copies) {
            feed(Side::First, turn, &data(first_datagram + number, bytes));
            feed(Side::Second, turn + 1, &ack(if *lost { 0xa0 } else { 0xc0 }, first_datagram + number));
            firsts[0].entry(*part).or_insert(turn);
            if !lost {
                firsts[1].entry(*part).or_insert(turn + 1);
            }
        }
        raknet.finish(&mut log);

        let by_message = |which: usize| (0..messages.len()).map(|index| *firsts[which].range(..(index + 1, 0)).map(|(_, turn)| turn).max().unwrap()).collect::<Vec<_>>();
        let body = |index: usize| (0..messages[index].len()).flat_map(|part| [0xfe, index as u8, part as u8]).skip(1).collect::<Vec<_>>();
        prop_assert_eq!(log.messages, (0..messages.len()).map(body).zip(by_message(0)).collect::<Vec<_>>());
        prop_assert_eq!(log.acked, by_message(1));
        prop_assert_eq!(log.gaps, if wraps { vec![u64::from(first_order)] } else { Vec::new() });
    }
}

#[test]
fn a_hole_in_one_channel_does_not_hold_up_another() {
    let (mut raknet, mut log) = (RakNet::default(), Log::default());
    for (number, (order, channel)) in (0..).zip([(1, 0), (0, 1), (0, 0)]) {
        let payload = data(number, &frame(number, order, channel, None, &[0xfe, number as u8]));
        raknet.datagram(Side::First, Moment::new(FrameId(number.into()), Timestamp(0)), &payload, &mut log).unwrap();
    }
    assert_eq!(log.messages, [(vec![1], 1), (vec![2], 2), (vec![0], 2)]);
}
