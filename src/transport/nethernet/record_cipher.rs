//! The AEAD suites of DTLS 1.2: key expansion (RFC 5246), AES-GCM (RFC 5288) and ChaCha20-Poly1305 (RFC 7905).

use super::record::RecordHeader;
use crate::keys::{ClientRandom, MasterSecret};
use aes_gcm::{AeadInOut, Aes128Gcm, Aes256Gcm, KeyInit};
use chacha20poly1305::ChaCha20Poly1305;
use hmac::{Hmac, Mac};
use sha2::{Sha256, Sha384};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Suite {
    Aes128Gcm,
    Aes256Gcm,
    ChaCha20Poly1305,
}

impl Suite {
    /// By IANA's number, for the RSA, DHE and ECDHE key exchanges. The error names the suite.
    pub(crate) fn from_id(id: u16) -> Result<Suite, String> {
        match id {
            0x009c | 0x009e | 0xc02b | 0xc02f => Ok(Suite::Aes128Gcm),
            0x009d | 0x009f | 0xc02c | 0xc030 => Ok(Suite::Aes256Gcm),
            0xcca8..=0xccaa => Ok(Suite::ChaCha20Poly1305),
            _ => Err(format!("the cipher suite {} ({id:#06x})", unsupported_name(id))),
        }
    }
}

/// The other suites that WebRTC stacks offer.
fn unsupported_name(id: u16) -> &'static str {
    match id {
        0xc009 => "TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA",
        0xc00a => "TLS_ECDHE_ECDSA_WITH_AES_256_CBC_SHA",
        0xc013 => "TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA",
        0xc014 => "TLS_ECDHE_RSA_WITH_AES_256_CBC_SHA",
        0xc0ac => "TLS_ECDHE_ECDSA_WITH_AES_128_CCM",
        0xc0ae => "TLS_ECDHE_ECDSA_WITH_AES_128_CCM_8",
        _ => "of unknown name",
    }
}

enum Aead {
    Aes128(Box<Aes128Gcm>),
    Aes256(Box<Aes256Gcm>),
    ChaCha(ChaCha20Poly1305),
}

/// Opens the records of one direction.
pub(crate) struct RecordCipher {
    aead: Aead,
    iv: [u8; 12],
}

impl RecordCipher {
    /// The ciphers for what the DTLS client writes and for what the DTLS server writes.
    pub(crate) fn pair(
        suite: Suite,
        master: &MasterSecret,
        client: &ClientRandom,
        server: &[u8; 32],
    ) -> Option<[RecordCipher; 2]> {
        let seed = [b"key expansion".as_slice(), server, client].concat();
        let (key_size, iv_size, block) = match suite {
            Suite::Aes128Gcm => (16, 4, expand::<Hmac<Sha256>>(master, &seed)?),
            Suite::Aes256Gcm => (32, 4, expand::<Hmac<Sha384>>(master, &seed)?),
            Suite::ChaCha20Poly1305 => (32, 12, expand::<Hmac<Sha256>>(master, &seed)?),
        };
        let cipher = |writer: usize| {
            let key = &block[writer * key_size..][..key_size];
            let mut iv = [0; 12];
            iv[..iv_size].copy_from_slice(&block[2 * key_size + writer * iv_size..][..iv_size]);
            let aead = match suite {
                Suite::Aes128Gcm => Aead::Aes128(Box::new(Aes128Gcm::new_from_slice(key).ok()?)),
                Suite::Aes256Gcm => Aead::Aes256(Box::new(Aes256Gcm::new_from_slice(key).ok()?)),
                Suite::ChaCha20Poly1305 => Aead::ChaCha(ChaCha20Poly1305::new_from_slice(key).ok()?),
            };
            Some(RecordCipher { aead, iv })
        };
        Some([cipher(0)?, cipher(1)?])
    }

    /// Puts the plaintext in `plain`, or fails if the record is not authentic.
    pub(crate) fn open(&self, header: &RecordHeader, body: &[u8], plain: &mut Vec<u8>) -> Option<()> {
        let sequence = (u64::from(header.epoch) << 48 | header.sequence_number).to_be_bytes();
        let (varying, sealed) = match self.aead {
            Aead::ChaCha(_) => (&sequence, body),
            _ => body.split_first_chunk()?,
        };
        // The GCM salt is padded with zeros, so this is concatenation there and the XOR that ChaCha wants.
        let mut nonce = self.iv;
        nonce[4..].iter_mut().zip(varying).for_each(|(byte, mask)| *byte ^= mask);
        let (ciphertext, tag) = sealed.split_last_chunk::<16>()?;
        let mut associated = [0; 13];
        associated[..8].copy_from_slice(&sequence);
        associated[8] = header.content_type as u8;
        associated[9..11].copy_from_slice(&header.version.to_be_bytes());
        associated[11..].copy_from_slice(&u16::try_from(ciphertext.len()).ok()?.to_be_bytes());
        ciphertext.clone_into(plain);
        let (nonce, buffer, tag) = (&nonce.into(), plain.as_mut_slice().into(), tag.into());
        match &self.aead {
            Aead::Aes128(aead) => aead.decrypt_inout_detached(nonce, &associated, buffer, tag),
            Aead::Aes256(aead) => aead.decrypt_inout_detached(nonce, &associated, buffer, tag),
            Aead::ChaCha(aead) => aead.decrypt_inout_detached(nonce, &associated, buffer, tag),
        }
        .ok()
    }
}

/// `P_hash`, long enough for the largest key block.
fn expand<M: Mac + KeyInit + Clone>(secret: &[u8], seed: &[u8]) -> Option<Vec<u8>> {
    const KEY_BLOCK: usize = 2 * (32 + 12);
    let keyed = M::new_from_slice(secret).ok()?;
    let (mut chain, mut block) = (seed.to_vec(), Vec::new());
    while block.len() < KEY_BLOCK {
        chain = keyed.clone().chain_update(&chain).finalize().into_bytes().to_vec();
        block.extend(keyed.clone().chain_update(&chain).chain_update(seed).finalize().into_bytes());
    }
    Some(block)
}
