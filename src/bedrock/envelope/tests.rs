//! Each transition of the diagrams, on batches of one one-byte packet.

use super::*;
use crate::bedrock::cipher::testing::{KEY, message, plain_batch, sealed_batches};

const SERVER: Side = Side::Second;
const ONE_FRAME: Missing = Missing { messages: 1, bytes: 1500 };

#[derive(Debug, PartialEq)]
enum Got {
    Packet(u8),
    Corrupt,
    Pending,
    /// The packets of the batches that came back.
    Found(Vec<u8>),
    FoundAfterGap(Vec<u8>),
}

struct Reader {
    envelope: Envelope,
    keyring: Keyring,
    buffers: Buffers,
}

impl Reader {
    /// Just after `NetworkSettings` chose DEFLATE.
    fn new(key: Option<SessionKey>) -> Reader {
        let (mut envelope, mut keyring) = (Envelope::new(true), Keyring::default());
        envelope.start_compression(256, DEFLATE.into());
        if let Some(key) = key {
            keyring.add(&hex::encode(key.0)).unwrap();
        }
        Reader { envelope, keyring, buffers: Buffers::default() }
    }

    fn after_handshake(key: Option<SessionKey>) -> Reader {
        let mut reader = Reader::new(key);
        reader.envelope.start_encryption(&KeyExchange::default(), &reader.keyring);
        reader
    }

    /// Has read the server's batch 0.
    fn decrypting() -> Reader {
        let mut reader = Reader::after_handshake(Some(KEY));
        assert_eq!(reader.open(&sealed_batches(1)[0]), Ok(Got::Found(vec![0])));
        reader
    }

    fn open(&mut self, bytes: &[u8]) -> Result<Got, Refusal> {
        self.open_from(SERVER, bytes)
    }

    fn open_from(&mut self, side: Side, bytes: &[u8]) -> Result<Got, Refusal> {
        let batch = message(bytes);
        let (batches, after_gap) = match self.envelope.open(side, &batch, &self.keyring, &mut self.buffers)? {
            Opened::Packets(mut packets) => return Ok(Got::Packet(packets.next().unwrap()[0])),
            Opened::Corrupt => return Ok(Got::Corrupt),
            Opened::Pending => return Ok(Got::Pending),
            Opened::Found { batches, after_gap } => (batches, after_gap),
        };
        let packets = batches.iter().map(|batch| match self.open_from(side, &batch.bytes) {
            Ok(Got::Packet(packet)) => packet,
            other => panic!("a batch that was found gave {other:?}"),
        });
        Ok(if after_gap { Got::FoundAfterGap(packets.collect()) } else { Got::Found(packets.collect()) })
    }
}

#[test]
fn the_worked_example_passes_through_its_states() {
    let (mut reader, sealed) = (Reader::new(Some(KEY)), sealed_batches(4));
    assert_eq!(reader.open(&plain_batch(3)), Ok(Got::Packet(3)));
    assert!(matches!(reader.envelope.state, State::Undecided(_)));
    reader.envelope.start_encryption(&KeyExchange::default(), &reader.keyring);
    assert!(matches!(reader.envelope.state, State::Announced { .. }));
    assert_eq!(reader.open(&sealed[0]), Ok(Got::Found(vec![0])));
    assert!(reader.envelope.is_decrypted());
    assert_eq!(reader.open(&sealed[1]), Ok(Got::Packet(1)));
    reader.envelope.gap(SERVER, ONE_FRAME);
    assert_eq!(reader.open(&sealed[3]), Ok(Got::FoundAfterGap(vec![3])));
    assert_eq!(reader.envelope.finish(&reader.keyring), Ok(()));
}

#[test]
fn batches_after_a_long_gap_wait_and_none_is_lost() {
    let (mut reader, sealed) = (Reader::decrypting(), sealed_batches(104));
    assert_eq!(reader.open_from(SERVER.other(), &sealed[0]), Ok(Got::Found(vec![0])));
    reader.envelope.gap(SERVER, Missing { messages: 100, bytes: 150_000 });
    assert_eq!(reader.open(&sealed[101]), Ok(Got::Pending));
    assert_eq!(reader.open_from(SERVER.other(), &sealed[1]), Ok(Got::Packet(1)));
    assert_eq!(reader.open(&sealed[102]), Ok(Got::Pending));
    assert!(reader.envelope.holds_back());
    assert_eq!(reader.open(&sealed[103]), Ok(Got::FoundAfterGap(vec![101, 102, 103])));
    assert!(!reader.envelope.holds_back());
}

#[test]
fn one_bad_checksum_costs_one_batch() {
    let (mut reader, sealed) = (Reader::decrypting(), sealed_batches(5));
    for next in [2, 4] {
        assert_eq!(reader.open(&vec![0; sealed[0].len()]), Ok(Got::Corrupt));
        assert_eq!(reader.open(&sealed[usize::from(next)]), Ok(Got::Packet(next)));
    }
}

#[test]
fn two_bad_checksums_in_a_row_start_a_search() {
    let (mut reader, sealed) = (Reader::decrypting(), sealed_batches(5));
    assert_eq!(reader.open(&sealed[2]), Ok(Got::Corrupt));
    assert_eq!(reader.open(&sealed[3]), Ok(Got::Corrupt));
    assert_eq!(reader.open(&sealed[4]), Ok(Got::FoundAfterGap(vec![4])));
}

#[test]
fn a_cipher_is_found_without_its_handshake() {
    let sealed = sealed_batches(3);
    let mut reader = Reader::new(Some(KEY));
    assert_eq!(reader.open(&sealed[0]), Ok(Got::Found(vec![0])));
    let mut reader = Reader::new(Some(KEY));
    reader.envelope.gap(SERVER, Missing { messages: 3, bytes: 4500 });
    assert_eq!(reader.open(&sealed[2]), Ok(Got::FoundAfterGap(vec![2])));
    assert_eq!(reader.open_from(SERVER.other(), &sealed[0]), Ok(Got::Found(vec![0])));
}

#[test]
fn after_a_gap_in_the_login_four_batches_prove_that_there_is_no_cipher() {
    let mut reader = Reader::new(None);
    reader.envelope.gap(SERVER, ONE_FRAME);
    for packet in 0..3 {
        assert_eq!(reader.open(&plain_batch(packet)), Ok(Got::Pending));
    }
    assert!(matches!(reader.open(&plain_batch(3)), Ok(Got::FoundAfterGap(packets)) if packets.ends_with(&[3])));
    assert!(!reader.envelope.is_encrypted());
    assert_eq!(reader.envelope.finish(&reader.keyring), Ok(()));
}

#[test]
fn once_play_has_begun_in_the_clear_neither_a_gap_nor_a_handshake_starts_a_cipher() {
    let mut reader = Reader::new(Some(KEY));
    reader.envelope.settle();
    reader.envelope.gap(SERVER, ONE_FRAME);
    reader.envelope.start_encryption(&KeyExchange::default(), &reader.keyring);
    assert_eq!(reader.open(&plain_batch(1)), Ok(Got::Packet(1)));
}

#[test]
fn a_wrong_or_absent_key_is_blamed_after_its_attempts_or_at_the_end() {
    for (key, refusal) in [(Some(SessionKey([1; 32])), Refusal::WrongKey), (None, Refusal::NoKey)] {
        let mut reader = Reader::after_handshake(key);
        assert_eq!(reader.envelope.finish(&reader.keyring), Ok(()));
        let sealed = sealed_batches(KEY_ATTEMPTS as u8);
        let (last, earlier) = sealed.split_last().unwrap();
        for batch in earlier {
            assert_eq!(reader.open(batch), Ok(Got::Pending));
            assert_eq!(reader.envelope.finish(&reader.keyring), Err(refusal.clone()));
        }
        assert_eq!(reader.open(last), Err(refusal));
    }
}

#[test]
fn an_unknown_method_is_believed_only_where_nothing_else_explains_it() {
    let (odd, unsupported) = ([2, 1, 4], Refusal::UnsupportedCompression(2));
    let mut reader = Reader::new(None);
    assert_eq!(reader.open(&odd), Ok(Got::Pending));
    assert_eq!(reader.envelope.finish(&reader.keyring), Err(unsupported.clone()));
    reader.envelope.gap(SERVER, ONE_FRAME);
    assert_eq!(reader.envelope.finish(&reader.keyring), Err(Refusal::NoKey));

    let mut reader = Reader::new(None);
    reader.envelope.settle();
    reader.envelope.gap(SERVER, Missing::default());
    assert_eq!(reader.open(&odd), Ok(Got::Corrupt));
    assert_eq!(reader.open(&odd), Err(unsupported));
}
