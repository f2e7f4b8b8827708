//! DTLS 1.2 for a bystander: the two hellos, then records opened with a logged secret.

use super::record::{ContentType, DTLS_1_0, DTLS_1_2, DTLS_1_3, RecordHeader};
use super::record_cipher::{RecordCipher, Suite};
use crate::keys::{ClientRandom, Keyring};
use crate::model::{Malformed, PerSide, Reader, Refusal, Side};
use crate::transport::range_set::RangeSet;

const CLIENT_HELLO: u8 = 1;
const SERVER_HELLO: u8 = 2;
const USE_SRTP: u16 = 14;
const SUPPORTED_VERSIONS: u16 = 43;
/// Far above any hello, post-quantum key shares included.
const LARGEST_HELLO: usize = 1 << 14;

/// The random of the ClientHello that this record starts, which tells one association from the next.
pub(crate) fn hello_random(header: &RecordHeader, body: &[u8]) -> Option<ClientRandom> {
    let fragment = Fragment::read(&mut Reader::new(body)).ok().filter(|_| is_plain_handshake(header))?;
    random_of(fragment.bytes).filter(|_| fragment.kind == CLIENT_HELLO && fragment.offset == 0)
}

/// Whether this record starts a ClientHello with the `use_srtp` extension, which WebRTC sends even with no media.
pub(crate) fn offers_srtp(header: &RecordHeader, body: &[u8]) -> bool {
    let search = || -> Result<(), Malformed> {
        let mut hello = Reader::new(Fragment::read(&mut Reader::new(body))?.bytes);
        hello.skip(2 + size_of::<ClientRandom>())?;
        // The session id, cookie, cipher suites and compression methods, each after its length.
        for wide in [false, false, true, false] {
            let length = if wide { hello.u16_be()? } else { hello.u8()?.into() };
            hello.skip(length.into())?;
        }
        hello.skip(2)?;
        while hello.u16_be()? != USE_SRTP {
            let length = hello.u16_be()?;
            hello.skip(length.into())?;
        }
        Ok(())
    };
    hello_random(header, body).is_some() && search().is_ok()
}

pub(crate) fn is_plain_handshake(header: &RecordHeader) -> bool {
    header.epoch == 0 && header.content_type == ContentType::Handshake
}

fn random_of(hello: &[u8]) -> Option<[u8; 32]> {
    hello.get(2..)?.first_chunk().copied()
}

struct Fragment<'a> {
    kind: u8,
    total: usize,
    offset: usize,
    bytes: &'a [u8],
}

impl<'a> Fragment<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Fragment<'a>, Malformed> {
        let [kind, a, b, c, _, _, d, e, f, g, h, i] = reader.array()?;
        let [total, offset, length] =
            [[0, a, b, c], [0, d, e, f], [0, g, h, i]].map(|n| u32::from_be_bytes(n) as usize);
        Ok(Fragment { kind, total, offset, bytes: reader.take(length)? })
    }
}

/// A hello, put together from fragments that may repeat, overlap and come in any order.
#[derive(Default)]
struct Hello {
    bytes: Vec<u8>,
    filled: RangeSet,
}

impl Hello {
    fn add(&mut self, fragment: &Fragment<'_>) {
        let range = fragment.offset..fragment.offset + fragment.bytes.len();
        if range.end > fragment.total || fragment.total > LARGEST_HELLO || self.whole().is_some() {
            return;
        }
        if self.bytes.len() != fragment.total {
            *self = Hello { bytes: vec![0; fragment.total], filled: RangeSet::default() };
        }
        self.filled.fill(range.start as u64..range.end as u64);
        self.bytes[range].copy_from_slice(fragment.bytes);
    }

    fn whole(&self) -> Option<&[u8]> {
        let complete = !self.bytes.is_empty() && self.filled.first_absent(0..self.bytes.len() as u64).is_none();
        complete.then_some(&self.bytes)
    }
}

#[derive(Default)]
pub(crate) struct Dtls {
    client_hello: Hello,
    server_hello: Hello,
    ciphers: Option<PerSide<RecordCipher>>,
    /// Sequence numbers of the encrypted records.
    pub sequences: PerSide<RangeSet>,
    pub opened: PerSide<u64>,
    unopened: u64,
}

impl Dtls {
    /// Takes a record, and returns whether it put new application data in `plain`.
    pub(crate) fn record(
        &mut self,
        side: Side,
        (header, body): (RecordHeader, &[u8]),
        keyring: &Keyring,
        plain: &mut Vec<u8>,
    ) -> Result<bool, Refusal> {
        if header.epoch == 0 {
            if is_plain_handshake(&header) && self.ciphers.is_none() {
                self.handshake(side, body, keyring)?;
            }
            return Ok(false);
        }
        if self.ciphers.as_ref().and_then(|ciphers| ciphers[side].open(&header, body, plain)).is_none() {
            self.unopened += 1;
            return Ok(false);
        }
        let is_new = self.sequences[side].insert(header.sequence_number);
        self.opened[side] += u64::from(is_new);
        Ok(is_new && header.content_type == ContentType::ApplicationData)
    }

    fn handshake(&mut self, side: Side, body: &[u8], keyring: &Keyring) -> Result<(), Refusal> {
        let mut reader = Reader::new(body);
        while let Ok(fragment) = Fragment::read(&mut reader) {
            match fragment.kind {
                CLIENT_HELLO => self.client_hello.add(&fragment),
                SERVER_HELLO => self.server_hello.add(&fragment),
                _ => continue,
            }
            let dtls_client = if fragment.kind == CLIENT_HELLO { side } else { side.other() };
            self.ciphers = self.derive(keyring)?.map(|mut ciphers| {
                ciphers.rotate_left(dtls_client as usize);
                PerSide(ciphers)
            });
        }
        Ok(())
    }

    fn derive(&self, keyring: &Keyring) -> Result<Option<[RecordCipher; 2]>, Refusal> {
        let Some(Ok(server)) = self.server_hello.whole().map(ServerHello::read) else { return Ok(None) };
        let suite = match server.version {
            DTLS_1_2 => Suite::from_id(server.suite),
            DTLS_1_0 => Err("DTLS 1.0".to_owned()),
            DTLS_1_3 => Err("DTLS 1.3".to_owned()),
            other => Err(format!("DTLS version {other:#06x}")),
        };
        let suite = suite.map_err(Refusal::UnsupportedDtls)?;
        let Some(client_random) = self.client_hello.whole().and_then(random_of) else { return Ok(None) };
        let no_key = || Refusal::NoDtlsKey { client_random: hex::encode(client_random) };
        let master = keyring.master_secret(&client_random).ok_or_else(no_key)?;
        Ok(RecordCipher::pair(suite, master, &client_random, &server.random))
    }

    /// Why nothing could be opened, if there was something to open.
    pub(crate) fn verdict(&self) -> Result<(), Refusal> {
        match (self.opened.0, self.unopened, &self.ciphers) {
            ([0, 0], 1.., None) => Err(Refusal::NoDtlsHandshake),
            ([0, 0], 1.., Some(_)) => Err(Refusal::WrongDtlsKey),
            _ => Ok(()),
        }
    }
}

struct ServerHello {
    version: u16,
    random: [u8; 32],
    suite: u16,
}

impl ServerHello {
    fn read(bytes: &[u8]) -> Result<ServerHello, Malformed> {
        let mut reader = Reader::new(bytes);
        let (mut version, random) = (reader.u16_be()?, reader.array()?);
        let session_id = reader.u8()?;
        reader.skip(session_id.into())?;
        let suite = reader.u16_be()?;
        // The compression method and the extensions' length. DTLS 1.3 poses as 1.2, and owns up in an extension.
        if reader.skip(3).is_ok() {
            while let (Ok(kind), Ok(length)) = (reader.u16_be(), reader.u16_be()) {
                let value = reader.take(length.into())?;
                if kind == SUPPORTED_VERSIONS {
                    version = Reader::new(value).u16_be()?;
                }
            }
        }
        Ok(ServerHello { version, random, suite })
    }
}
