//! Key logs and PEM files.
#![no_main]

use hitaudit::keys::{KeyExchange, Keyring};
use hitaudit::model::decode_text;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut keyring = Keyring::default();
    if keyring.add(&decode_text(data)).is_ok() {
        keyring.keys_for(&KeyExchange { salt: vec![0; 16], server_key: data.to_vec(), client_key: Vec::new() });
    }
});
