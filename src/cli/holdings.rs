//! Says what the inputs hold in place of a session, and how to record one.

use crate::engine::FileReport;

/// Later IP fragments have no port, so a filter by port alone drops them.
pub(super) const RECORD: &str =
    "tcpdump -i any -s 0 -w fight.pcap 'udp port 19132 or ip[6:2] & 0x1fff != 0 or ip6[6] == 44'";

/// Frames of all inputs, by kind.
#[derive(Default)]
pub(super) struct Holdings {
    tcp: u64,
    encrypted_tunnel: u64,
    pings: u64,
    udp: u64,
}

impl Holdings {
    pub(super) fn add(&mut self, file: &FileReport) {
        self.tcp += file.contents.tcp;
        self.encrypted_tunnel += file.contents.encrypted_tunnel;
        self.pings += file.contents.pings;
        self.udp += file.udp_datagrams;
    }

    pub(super) fn advice(&self) -> String {
        let Holdings { tcp, encrypted_tunnel, pings, udp } = *self;
        let any_port = "start `tcpdump -i any -s 0 -w fight.pcap udp` before the client joins";
        if encrypted_tunnel > 0 {
            format!(
                "{encrypted_tunnel} are WireGuard or IPsec, which is encrypted; on a machine at the tunnel's end, {any_port}"
            )
        } else if pings > 0 {
            format!("{pings} are the server list's pings, but nobody joins on a recorded port; {any_port}")
        } else if udp > 0 {
            format!("they hold {udp} UDP datagrams of other traffic, or of a session without its start; {any_port}")
        } else if tcp > 0 {
            format!("they hold TCP and no UDP, which Bedrock uses (Java Edition is not read); record with `{RECORD}`")
        } else {
            format!(
                "they hold neither UDP nor TCP in any wrapper that hitaudit reads; on the server or the client, {any_port}"
            )
        }
    }
}
