//! Listening on a network, in a namespace of the test's own that leads nowhere.

use std::net::SocketAddr;
use std::process::Command;
use std::time::Duration;

use mdns_sd::{ServiceDaemon, ServiceEvent};

use super::SHOW;
use super::live::{Socket, printed, request};
use super::safety::UPGRADE;
use crate::support::Folder;

const IS_INSIDE: &str = "THROWLIGHT_TEST_IN_NAMESPACE";
const NETWORK: &str = "ip link set lo up && ip link add name near type veth peer name far && ip addr add 192.168.1.7/24 dev near \
    && ip link set near up && ip link set far up && exec \"$@\"";

/// If not, it runs the test that calls it again, where it is.
pub fn is_in_own_network() -> bool {
    if std::env::var_os(IS_INSIDE).is_some() {
        return true;
    }
    let mut inside = Command::new("unshare");
    inside
        .args(["--map-root-user", "--net", "sh", "-c", NETWORK, "sh"])
        .arg(std::env::current_exe().unwrap());
    inside.args(["--exact", std::thread::current().name().unwrap()]).env(IS_INSIDE, "1");
    let output =
        inside.env("PATH", format!("{}:/usr/sbin:/sbin", std::env::var("PATH").unwrap())).output().unwrap();
    let said = String::from_utf8_lossy_owned([output.stdout, output.stderr].concat());
    assert!(said.contains("1 passed"), "{said}");
    false
}

/// What zbar reads from the code that is drawn with half blocks in `messages`.
fn scan(folder: &Folder, messages: &str) -> String {
    let rows: Vec<Vec<char>> = messages
        .lines()
        .filter(|line| line.contains(['█', '▀']))
        .map(|line| line.chars().collect())
        .collect();
    let picture = image::RgbaImage::from_fn(rows[0].len() as u32 * 4, rows.len() as u32 * 8, |x, y| {
        let (block, half) = (rows[y as usize / 8][x as usize / 4], if y % 8 < 4 { '▀' } else { '▄' });
        (if block == '█' || block == half { [255; 4] } else { [0, 0, 0, 255] }).into()
    });
    let mut zbar = Command::new("zbarimg");
    zbar.args(["--quiet", "--raw", "--nodbus"])
        .arg(folder.write_image("code.png", &picture).path("code.png"));
    String::from_utf8(zbar.output().expect("scripts/test installs zbarimg").stdout).unwrap().trim().into()
}

#[test]
fn the_qr_code_has_the_token_that_is_needed_and_the_show_is_announced() {
    if !is_in_own_network() {
        return;
    }
    let folder = Folder::with_show(SHOW);
    folder.write("venue.toml", "[http]\ntrust = '127.0.0.1'");
    let _running = folder.start("run . --headless --http 0.0.0.0:8080 --osc 0.0.0.0:9000");
    let (link, server): (_, SocketAddr) = (printed(&folder, "remote: "), "192.168.1.7:8080".parse().unwrap());
    let token = link.strip_prefix("http://192.168.1.7:8080/?token=").expect(&link);
    let ways = [
        ("POST /api", ""),
        ("GET /api/master", ""),
        ("GET /", ""),
        ("GET /remote", ""),
        ("GET /api", UPGRADE),
        ("GET /", UPGRADE),
    ];
    for (line, more) in ways {
        let with = |query: &str, headers: &str| {
            request(server, &format!("{line}{query}"), &format!("{headers}{more}"), "").status
        };
        let right = format!("?token={token}");
        assert_eq!(
            [with("", ""), with(&format!("{right}x"), ""), with(&right, "Origin: http://a.example\r\n")],
            [401, 401, 403]
        );
    }
    let mut socket = Socket::open(server, &format!("/api?token={token}"));
    socket.send(serde_json::json!({ "address": "/next", "id": 1 }));
    while socket.next().unwrap()["ok"] != true {}
    assert_eq!(
        request(server, "GET /api/current", &format!("Authorization: Bearer {token}\r\n"), "").json(),
        "Café"
    );
    assert_eq!(
        request("127.0.0.1:8080".parse().unwrap(), "GET /?HOST_INFO", "", "").json()["OSC_PORT"],
        9000
    );
    assert_eq!(scan(&folder, &folder.text("stderr")), link);

    let browser = ServiceDaemon::new().unwrap();
    for (kind, port) in [("_oscjson._tcp.local.", 8080), ("_osc._udp.local.", 9000)] {
        let events = browser.browse(kind).unwrap();
        let is_it = |event| matches!(event, ServiceEvent::ServiceResolved(it) if it.port == port && it.get_addresses_v4().contains(&[192, 168, 1, 7].into()));
        assert!(
            std::iter::from_fn(|| events.recv_timeout(Duration::from_secs(60)).ok()).any(is_it),
            "{kind}"
        );
    }
}
