//! Tells whoever stands at the machine how to reach the phone remote.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};

use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};

use super::Tell;

/// The address that this machine has on the network that it would use first.
fn own_address() -> Option<IpAddr> {
    // Connecting sends nothing: it only has the system pick a route. A show's network may have no gateway.
    let targets =
        [[192, 0, 2, 1], [192, 168, 255, 254], [192, 168, 0, 254], [192, 168, 1, 254], [10, 0, 0, 254]];
    targets.into_iter().find_map(|target| {
        let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
        socket.connect((Ipv4Addr::from(target), 9)).ok()?;
        Some(socket.local_addr().ok()?.ip())
    })
}

/// Light on dark, as a terminal is. On one, the colours are forced.
fn qr_code(text: &str) -> Option<String> {
    let code = QrCode::with_error_correction_level(text, EcLevel::L).ok()?;
    let picture = code.render::<Dense1x2>().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build();
    let is_coloured = std::io::IsTerminal::is_terminal(&std::io::stderr());
    let (on, off) = if is_coloured { ("\x1b[97;40m", "\x1b[0m") } else { ("", "") };
    Some(picture.lines().map(|line| format!("\n{on}{line}{off}")).collect())
}

pub fn invite(listening: SocketAddr, token: Option<&str>, tell: Tell) {
    let own = Some(listening.ip()).filter(|ip| !ip.is_unspecified()).or_else(own_address);
    let address = SocketAddr::new(own.unwrap_or(Ipv4Addr::LOCALHOST.into()), listening.port());
    let link = format!("http://{address}/{}", token.map_or_default(|token| format!("?token={token}")));
    tell("http", &format!("listening on {listening}"));
    tell("remote", &format!("{link}{}", qr_code(&link).unwrap_or_default()));
    if listening.ip().is_loopback() {
        tell(
            "remote",
            &format!("only this machine can open that; for a phone, use --http 0.0.0.0:{}", address.port()),
        );
    } else if own.is_none() {
        tell("warning", "found no network for a phone to use; give --http this machine's address");
    }
}
