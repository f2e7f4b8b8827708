//! Key logs and private keys.
//!
//! No type here implements `Debug` or `Display`, so a secret cannot reach an output by accident.

use p384::pkcs8::DecodePublicKey;
use p384::{PublicKey, SecretKey};
use rustc_hash::{FxHashMap, FxHashSet};
use sha2::{Digest, Sha256};

/// The AES-256 key of one Bedrock connection.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SessionKey(pub [u8; 32]);

pub(crate) type ClientRandom = [u8; 32];
pub(crate) type MasterSecret = [u8; 48];

/// What the login and the handshake show of the key exchange. Public keys are DER.
#[derive(Clone, Default)]
pub(crate) struct KeyExchange {
    pub salt: Vec<u8>,
    pub server_key: Vec<u8>,
    pub client_key: Vec<u8>,
}

/// Why a text gave no key.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeyError {
    /// Nothing in it has the form of a key.
    #[error(
        "it holds no key; expected `BEDROCK_KEY <salt> <key>` or `CLIENT_RANDOM` lines, a 64-digit hex word, \
         or a P-384 private key in PEM"
    )]
    NoKeys,
    /// Its PEM block cannot be used.
    #[error("its PEM block is not an unencrypted P-384 private key; `openssl pkey -in KEY` removes a passphrase")]
    BadPem,
}

#[derive(Clone, Default)]
pub(crate) struct Keyring {
    session_keys: Vec<SessionKey>,
    known: FxHashSet<SessionKey>,
    by_salt: FxHashMap<Vec<u8>, SessionKey>,
    private_keys: Vec<(SecretKey, PublicKey)>,
    master_secrets: FxHashMap<ClientRandom, MasterSecret>,
}

fn from_hex<const N: usize>(word: &str) -> Option<[u8; N]> {
    let mut bytes = [0; N];
    let digits = word.strip_prefix("0x").unwrap_or(word);
    hex::decode_to_slice(digits, &mut bytes).ok().map(|()| bytes)
}

impl Keyring {
    /// Adds every key in a key log or PEM file.
    pub(crate) fn add(&mut self, text: &str) -> Result<(), KeyError> {
        let mut found = false;
        let mut lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
        while let Some(line) = lines.next() {
            if line.starts_with("-----BEGIN") && line.contains("PRIVATE KEY") {
                let body = lines.by_ref().take_while(|line| !line.starts_with("-----END")).collect::<String>();
                self.add_private_key(&body)?;
                found = true;
            } else {
                found |= self.add_line(line);
            }
        }
        if found { Ok(()) } else { Err(KeyError::NoKeys) }
    }

    fn add_private_key(&mut self, base64: &str) -> Result<(), KeyError> {
        let der = decode_base64(base64).ok_or(KeyError::BadPem)?;
        let secret = SecretKey::from_der(&der).map_err(|_| KeyError::BadPem)?;
        let public = secret.public_key();
        self.private_keys.push((secret, public));
        Ok(())
    }

    fn add_line(&mut self, line: &str) -> bool {
        let words: Vec<&str> = line.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).collect();
        if let Some(secret) = words.windows(2).find_map(|pair| Some((from_hex(pair[0])?, from_hex(pair[1])?))) {
            self.master_secrets.insert(secret.0, secret.1);
            return true;
        }
        // TLS 1.3 lines have 64-digit words that are not Bedrock keys. They count, so that DTLS 1.3 gets named.
        if line.contains("_TRAFFIC_SECRET") || line.contains("EXPORTER_SECRET") {
            return true;
        }
        let mut found = false;
        for (index, key) in words.iter().enumerate().filter_map(|(i, word)| Some((i, SessionKey(from_hex(word)?)))) {
            if self.known.insert(key) {
                self.session_keys.push(key);
            }
            if let Some(salt) = index.checked_sub(1).and_then(|before| hex::decode(words[before]).ok()) {
                self.by_salt.insert(salt, key);
            }
            found = true;
        }
        found
    }

    pub(crate) fn has_bedrock_keys(&self) -> bool {
        !self.session_keys.is_empty() || !self.private_keys.is_empty()
    }

    /// Every logged key, for a session whose salt is unknown or unlogged.
    pub(crate) fn session_keys(&self) -> &[SessionKey] {
        &self.session_keys
    }

    /// The keys that this exchange points to: logged under its salt, or derived from one side's private key.
    pub(crate) fn keys_for(&self, exchange: &KeyExchange) -> Vec<SessionKey> {
        let mut keys: Vec<SessionKey> = self.by_salt.get(&exchange.salt).copied().into_iter().collect();
        if self.private_keys.is_empty() {
            return keys;
        }
        let [server, client] =
            [&exchange.server_key, &exchange.client_key].map(|der| PublicKey::from_public_key_der(der).ok());
        for (secret, public) in &self.private_keys {
            let peer = match Some(*public) {
                own if own == server => client,
                // Without the login, any private key may be the client's.
                own if own == client || client.is_none() => server,
                _ => None,
            };
            keys.extend(peer.map(|peer| {
                let shared = p384::ecdh::diffie_hellman(secret.to_nonzero_scalar(), peer.as_affine());
                SessionKey(
                    Sha256::new_with_prefix(&exchange.salt).chain_update(shared.raw_secret_bytes()).finalize().into(),
                )
            }));
        }
        keys
    }

    pub(crate) fn master_secret(&self, client_random: &ClientRandom) -> Option<&MasterSecret> {
        self.master_secrets.get(client_random)
    }
}

/// Standard base64, padded or not.
pub(crate) fn decode_base64(text: &str) -> Option<Vec<u8>> {
    use base64::Engine;
    base64::engine::general_purpose::STANDARD_NO_PAD.decode(text.trim_end_matches('=')).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_found_under_its_salt_however_the_line_is_typed() {
        let key = "Ab".repeat(32);
        for line in [format!("BEDROCK_KEY 0102 {key}"), format!("# x\r\n\"BEDROCK_KEY\";\"0102\";\"0x{key}\" \r\n")] {
            let mut keyring = Keyring::default();
            keyring.add(&line).unwrap();
            let exchange = KeyExchange { salt: vec![1, 2], ..KeyExchange::default() };
            assert!(keyring.keys_for(&exchange) == [SessionKey([0xab; 32])]);
        }
    }

    #[test]
    fn a_client_random_is_not_taken_for_a_bedrock_key() {
        let mut keyring = Keyring::default();
        keyring.add(&format!("CLIENT_RANDOM {} {}", "01".repeat(32), "02".repeat(48))).unwrap();
        assert!(!keyring.has_bedrock_keys());
        assert_eq!(keyring.master_secret(&[1; 32]), Some(&[2; 48]));
    }

    #[test]
    fn files_without_a_usable_key_are_refused() {
        assert_eq!(Keyring::default().add(&"a".repeat(63)), Err(KeyError::NoKeys));
        let pem = "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----";
        assert_eq!(Keyring::default().add(pem), Err(KeyError::BadPem));
    }
}
