//! The player's name and the public halves of the key exchange. Nothing else of a login is kept.
//!
//! Sources: gophertunnel, minecraft-data and BedrockProtocol, which `packets` lists in full.

use crate::keys::decode_base64;
use crate::model::{Malformed, Reader};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::Value;

#[derive(Default)]
pub(crate) struct Login {
    pub name: Option<String>,
    pub client_key: Vec<u8>,
}

const HEADER: usize = 0;
const CLAIMS: usize = 1;

fn segment(jwt: &str, index: usize) -> Value {
    let json = jwt.split('.').nth(index).and_then(|part| URL_SAFE_NO_PAD.decode(part.trim_end_matches('=')).ok());
    json.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
}

fn text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// Reads what follows a Login's protocol number. It goes by shape, since peers took up `Token` at different times.
pub(crate) fn read_login(reader: &mut Reader<'_>) -> Result<Login, Malformed> {
    let mut request = Reader::new(reader.prefixed()?);
    let mut sized = || request.u32_le().and_then(|length| request.take(length as usize));
    let identity: Value = serde_json::from_slice(sized()?).map_err(|_| Malformed)?;
    let certificate: Option<Value> = text(&identity["Certificate"]).and_then(|json| serde_json::from_str(json).ok());
    let chain = certificate.as_ref().unwrap_or(&identity)["chain"].as_array().and_then(|chain| chain.last());
    let [token, link] = [Some(&identity["Token"]), chain].map(|jwt| segment(jwt.and_then(text).unwrap_or(""), CLAIMS));
    let client_key = text(&token["cpk"]).or(text(&link["identityPublicKey"])).and_then(decode_base64).or_else(|| {
        let client_data = str::from_utf8(sized().ok()?).ok()?;
        decode_base64(text(&segment(client_data, HEADER)["x5u"])?)
    });
    let name = text(&token["xname"]).or(text(&link["extraData"]["displayName"]));
    Ok(Login {
        name: name.map(|name| super::packets::name_of(name.as_bytes())),
        client_key: client_key.unwrap_or_default(),
    })
}

/// The salt and the server's public key, each empty if the handshake lacks it.
pub(crate) fn read_handshake(reader: &mut Reader<'_>) -> (Vec<u8>, Vec<u8>) {
    let jwt = reader.prefixed().ok().and_then(|jwt| str::from_utf8(jwt).ok()).unwrap_or("");
    let field = |index, name| text(&segment(jwt, index)[name]).and_then(decode_base64).unwrap_or_default();
    (field(CLAIMS, "salt"), field(HEADER, "x5u"))
}
