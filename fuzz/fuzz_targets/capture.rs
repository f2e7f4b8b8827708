//! pcap and pcapng records, link headers and IP fragments.
#![no_main]

use hitaudit::capture::{LinkDecoder, PcapReader, Record, Unpacked};
use std::io::Cursor;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(mut reader) = PcapReader::new(Box::new(Cursor::new(data.to_vec()))) else { return };
    let mut link = LinkDecoder::default();
    while let Ok(Some(record)) = reader.next_record() {
        if let Record::Frame(frame) = record
            && let Unpacked::Udp(datagram) = link.unpack(&frame, frame.time.unwrap_or_default())
        {
            assert!(datagram.payload.len() < data.len());
        }
    }
});
