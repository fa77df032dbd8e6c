//! DMX over a network: Art-Net and sACN (ANSI E1.31), as a receiver.

pub mod artnet;
pub mod sacn;
#[cfg(test)]
mod tests;
mod universe;

use std::fmt;
use std::net::IpAddr;

pub use universe::Universe;

pub const SLOTS: usize = 512;

/// Why a packet was refused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Malformed(&'static str);

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sender {
    ArtNet { address: IpAddr, port: u8 },
    Sacn { id: [u8; 16] },
}

/// One sender's levels for one universe.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DmxFrame<'a> {
    /// As on the wire: Art-Net counts from 0, and sACN from 1.
    pub universe: u16,
    pub sender: Sender,
    pub priority: u8,
    pub sequence: Option<u8>,
    /// Whether the sender is leaving. Its levels then mean nothing.
    pub is_last: bool,
    /// From channel 1; at most `SLOTS`.
    pub levels: &'a [u8],
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), Malformed> {
    holds.ok_or(Malformed(otherwise))
}

/// A packet's fixed part, in which any offset can be read.
fn header<const SIZE: usize>(packet: &[u8]) -> Result<&[u8; SIZE], Malformed> {
    packet.first_chunk().ok_or(Malformed("the packet is cut short"))
}

fn big_endian(header: &[u8], at: usize) -> u16 {
    u16::from_be_bytes([header[at], header[at + 1]])
}
