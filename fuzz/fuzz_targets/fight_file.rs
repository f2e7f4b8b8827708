//! Fight files, and the audit of whatever they hold.
#![no_main]

use hitaudit::model::decode_text;
use hitaudit::timeline::file;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = decode_text(data);
    if let (Ok(provenance), Ok(fight)) = (file::read_provenance(&text), file::read(&text)) {
        hitaudit_fuzz::audit(&fight, provenance.facts.clone(), Some(&provenance));
    }
});
