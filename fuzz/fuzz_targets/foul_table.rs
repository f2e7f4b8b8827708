//! Foul tables, profiles and baselines.
#![no_main]

use hitaudit::audit::Settings;
use hitaudit::foul_table::FoulTable;
use hitaudit::gate::Baseline;
use hitaudit::model::decode_text;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = decode_text(data);
    if let Ok(table) = FoulTable::parse(&text) {
        assert!(table.rows.iter().all(|row| row.deviation_h.is_finite() && row.ack_ms.is_finite()));
    }
    if let Ok(settings) = Settings::from_profile(&text) {
        assert_eq!(Settings::from_profile(&settings.to_profile()).unwrap(), settings);
    }
    Baseline::parse(&text).ok();
});
