//! The venue's OSC and HTTP ports, and the programs that it sends to.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use crate::attribute::{Literal, describe, one_or_many};
use crate::name::Names;
use crate::show::table::Table;

const MOST_PEERS: usize = 64;
const MOST_FEEDBACK: usize = 1000;
const TOKEN_LENGTHS: std::ops::RangeInclusive<usize> = 16..=128;

/// Another program that speaks OSC.
#[derive(Clone, Debug, PartialEq)]
pub struct Peer {
    /// Its role, as in `/osc/ROLE/...`.
    pub name: String,
    /// A host and a port. The host is looked up when something is sent.
    pub address: String,
    /// The addresses and patterns whose values it is sent as they change.
    pub feedback: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Network {
    pub osc: Option<SocketAddr>,
    pub peers: Vec<Peer>,
    pub http: Option<SocketAddr>,
    /// With none, each run makes up its own.
    pub token: Option<String>,
    /// The machines that need no token.
    pub trusted: Vec<IpAddr>,
}

/// Reads `[ADDR:]PORT`. With no address, it is loopback.
pub fn parse_port(text: &str) -> Result<SocketAddr, String> {
    let text = text.trim();
    let local = text.trim_prefix("localhost:").parse().map(|port| (Ipv4Addr::LOCALHOST, port));
    (local.map(SocketAddr::from).or_else(|_| text.parse()))
        .map_err(|_| "expected a port like 9000, or an address and a port like 0.0.0.0:9000".into())
}

fn text_of(literal: &Literal) -> String {
    literal.as_str().map_or_else(|| literal.to_string(), |text| text.trim().into())
}

fn parse_destination(literal: &Literal) -> Result<String, String> {
    let text = text_of(literal);
    let text = parse_port(&text).map_or(text, |address| address.to_string());
    let is_whole = |(host, port): (&str, &str)| {
        !host.is_empty() && !host.contains(['/', ' ']) && port.parse::<u16>().is_ok_and(|port| port > 0)
    };
    let expected =
        || format!("expected a host and a port like \"192.168.1.20:9000\", found {}", describe(literal));
    text.rsplit_once(':').is_some_and(is_whole).then(|| text.clone()).ok_or_else(expected)
}

/// One item, or a list of them.
fn parse_list<T>(literal: &Literal, what: &str, parse: fn(&str) -> Option<T>) -> Result<Vec<T>, String> {
    let items = one_or_many(literal);
    if items.len() > MOST_FEEDBACK {
        return Err(format!("more than the limit of {MOST_FEEDBACK}"));
    }
    let item = |item: &Literal| {
        item.as_str()
            .map(str::trim)
            .and_then(parse)
            .ok_or_else(|| format!("expected {what}, found {}", describe(item)))
    };
    items.iter().map(item).collect()
}

fn parse_token(literal: &Literal) -> Result<String, String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    let token =
        literal.as_str().filter(|token| TOKEN_LENGTHS.contains(&token.len()) && token.chars().all(is_plain));
    token.map(Into::into).ok_or_else(|| "expected 16 to 128 letters, digits, `-` and `_`".into())
}

fn read_peer(mut table: Table<'_>, names: &mut Names) -> Option<Peer> {
    table.text("label");
    for key in ["name", "address"].into_iter().filter(|key| !table.contains(key)) {
        table.report(key, format!("a peer needs its `{key}`"));
    }
    let (name, address) = (table.name(names), table.parse("address", parse_destination));
    let feedback = table.parse("feedback", |literal| {
        parse_list(literal, "addresses like \"/master\"", |text| text.starts_with('/').then(|| text.into()))
    });
    table.finish("peer");
    Some(Peer { name: name?, address: address?, feedback: feedback.unwrap_or_default() })
}

impl Network {
    pub(super) fn read(venue: &mut Table<'_>) -> Self {
        let (mut network, mut names) = (Self::default(), Names::default());
        let listen = |table: &mut Table<'_>| table.parse("listen", |literal| parse_port(&text_of(literal)));
        if let Some(mut osc) = venue.table("osc") {
            network.osc = listen(&mut osc);
            let peers = osc.tables("peer", MOST_PEERS).into_iter();
            network.peers = peers.filter_map(|peer| read_peer(peer, &mut names)).collect();
            osc.finish("osc");
        }
        if let Some(mut http) = venue.table("http") {
            (network.http, network.token) = (listen(&mut http), http.parse("token", parse_token));
            let machines = |literal: &_| {
                parse_list(literal, "addresses like \"192.168.1.20\"", |text| text.parse().ok())
            };
            network.trusted = http.parse("trust", machines).unwrap_or_default();
            http.finish("http");
        }
        network
    }

    /// Its keys in the venue's JSON schema.
    #[cfg(test)]
    pub(super) fn schema() -> Vec<(&'static str, Literal)> {
        use serde_json::json;

        use crate::show::reference::list;

        let table = |keys: Literal| json!({ "type": "object", "properties": keys });
        let (text, port) = (json!({ "type": "string" }), json!({ "type": ["string", "integer"] }));
        let texts = json!({ "type": ["string", "array"], "items": text });
        let peer = table(json!({ "name": text, "label": text, "address": port, "feedback": texts }));
        vec![
            ("osc", table(json!({ "listen": port, "peer": list(peer) }))),
            ("http", table(json!({ "listen": port, "token": text, "trust": texts }))),
        ]
    }
}
