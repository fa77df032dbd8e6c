//! Sends to the programs that the venue names: the show's own messages, and feedback.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};

use super::super::desk::{Changes, Line};
use super::super::tally::Patience;
use super::super::watch::Watcher;
use super::super::{Tell, spawn};
use super::codec::{Message, Style, encode};
use crate::attribute::Literal;
use crate::engine::Engine;
use crate::faults::locked;
use crate::name;
use crate::problem::{Printable, Problem};
use crate::show::Venue;
use crate::show::venue::network::Peer;

const MOST_WAITING: usize = 1024;
/// How long a host that was not found is left alone.
const RETRY_TIME: Duration = Duration::from_secs(5);

/// A frame's messages of one style.
struct Parcel {
    messages: Vec<(String, Literal)>,
    style: Style,
}

/// `/listen` or `/ignore`, from the peers of that role.
struct Request {
    role: String,
    text: String,
    listens: bool,
}

/// The machine of each peer that has been found, by its role.
type Machines = Arc<Mutex<HashMap<String, IpAddr>>>;

/// For the thread that listens. Only peers can ask for values, so that nobody can aim them at a third machine.
pub struct Requests {
    machines: Machines,
    sender: Sender<Request>,
}

impl Requests {
    /// Says whether `message` is a peer's request.
    pub fn take(&self, from: IpAddr, Message { address, args, .. }: &Message) -> bool {
        let listens = address == "/listen";
        if !listens && address != "/ignore" {
            return false;
        }
        let machines = locked(&self.machines);
        let roles: Vec<_> = machines.iter().filter(|(_, machine)| **machine == from.to_canonical()).collect();
        for text in args.iter().filter_map(Literal::as_str) {
            let request = |role: &String| Request { role: role.clone(), text: text.into(), listens };
            roles.iter().for_each(|(role, _)| _ = self.sender.try_send(request(role)));
        }
        !roles.is_empty()
    }
}

/// The socket hears from nobody else, and for a peer on this machine it stays on loopback.
fn connect(address: &str) -> io::Result<UdpSocket> {
    let found = address.to_socket_addrs()?.min_by_key(SocketAddr::is_ipv6).ok_or(io::ErrorKind::NotFound)?;
    let own: IpAddr = match found.ip() {
        IpAddr::V4(ip) => (if ip.is_loopback() { Ipv4Addr::LOCALHOST } else { Ipv4Addr::UNSPECIFIED }).into(),
        IpAddr::V6(ip) => (if ip.is_loopback() { Ipv6Addr::LOCALHOST } else { Ipv6Addr::UNSPECIFIED }).into(),
    };
    let socket = UdpSocket::bind((own, 0))?;
    socket.set_broadcast(true).and_then(|()| socket.connect(found)).map(|()| socket)
}

/// A thread for each peer, so that a name that is slow to look up delays no other.
fn carry(peer: &Peer, parcels: &Receiver<Parcel>, machines: &Machines, line: &Line, tell: Tell) {
    let (mut has_failed, mut tried) = (false, Instant::now());
    let mut open = || {
        let socket = connect(&peer.address);
        if let Ok(machine) = socket.as_ref().map_err(drop).and_then(|socket| socket.peer_addr().map_err(drop))
        {
            locked(machines).insert(peer.name.clone(), machine.ip());
        }
        if let Some(error) = socket.as_ref().err().filter(|_| !std::mem::replace(&mut has_failed, true)) {
            tell(
                "warning",
                &format!("cannot reach the peer `{}` at {}: {error}", peer.name, Printable(&peer.address)),
            );
        }
        socket.ok()
    };
    let mut socket = open();
    for Parcel { messages, style } in parcels {
        if socket.is_none() && tried.elapsed() > RETRY_TIME {
            (socket, tried) = (open(), Instant::now());
        }
        for (address, value) in messages {
            let packet = encode(&address, &value, style);
            // The first try may only report that the packet before found nobody listening.
            let is_sent = socket.as_ref().is_some_and(|socket| (0..2).any(|_| socket.send(&packet).is_ok()));
            (if is_sent { &line.tally.sent } else { &line.tally.dropped }).count();
        }
    }
}

struct Link {
    peer: Peer,
    parcels: Sender<Parcel>,
    watcher: Watcher,
}

/// On the frame thread.
pub struct Peers {
    line: Arc<Line>,
    venue: Option<Arc<Venue>>,
    links: Vec<Link>,
    /// To the thread that starts the peers' own.
    newcomers: Sender<(Peer, Receiver<Parcel>)>,
    requests: Receiver<Request>,
    patience: Patience,
}

impl Peers {
    pub fn new(line: Arc<Line>, tell: Tell) -> Result<(Self, Requests), Problem> {
        let (newcomers, arrivals) = crossbeam_channel::unbounded::<(Peer, Receiver<Parcel>)>();
        let ((sender, requests), machines) = (crossbeam_channel::bounded(MOST_WAITING), Machines::default());
        let shared = (machines.clone(), line.clone());
        spawn("osc out", move || {
            for (peer, parcels) in arrivals {
                let (machines, line) = shared.clone();
                let started = spawn("osc out", move || carry(&peer, &parcels, &machines, &line, tell));
                started.unwrap_or_else(|problem| tell("warning", &problem.to_string()));
            }
        })?;
        let peers =
            Self { line, venue: None, links: Vec::new(), newcomers, requests, patience: Patience::default() };
        Ok((peers, Requests { machines, sender }))
    }

    fn follow(&mut self, venue: &Arc<Venue>) {
        if self.venue.as_ref().is_some_and(|known| Arc::ptr_eq(known, venue)) {
            return;
        }
        self.venue = Some(venue.clone());
        self.links.retain(|link| venue.network.peers.contains(&link.peer));
        for peer in &venue.network.peers {
            if self.links.iter().all(|link| link.peer != *peer) {
                let ((parcels, carried), mut watcher) =
                    (crossbeam_channel::bounded(MOST_WAITING), Watcher::default());
                peer.feedback.iter().for_each(|text| watcher.listen(text));
                self.newcomers.send((peer.clone(), carried)).ok();
                self.links.push(Link { peer: peer.clone(), parcels, watcher });
            }
        }
    }

    /// Sends what the frame has given.
    pub fn send(&mut self, engine: &mut Engine, changes: &Changes) {
        self.follow(engine.venue());
        let mut own = vec![Vec::new(); self.links.len()];
        for message in engine.outbox.as_mut().map_or_default(std::mem::take) {
            let names = self.links.iter().map(|link| &link.peer.name);
            match names.clone().position(|name| name::fold(name) == name::fold(&message.role)) {
                Some(place) => own[place].push((message.address, message.args.into())),
                None if self.patience.allows(&message.role) => {
                    let why = name::unknown("OSC peer", &message.role, names);
                    engine.complain(Problem::new(format!("{why} (the venue names them, as [[osc.peer]])")));
                }
                None => {}
            }
        }
        for Request { role, text, listens } in self.requests.try_iter().take(MOST_WAITING) {
            for Link { watcher, .. } in self.links.iter_mut().filter(|link| link.peer.name == role) {
                if listens { watcher.listen(&text) } else { watcher.ignore(&text) }
            }
        }
        for (Link { parcels, watcher, .. }, own) in self.links.iter_mut().zip(own) {
            let changed =
                if parcels.len() < MOST_WAITING / 2 { watcher.poll(engine, changes) } else { Vec::new() };
            let feedback = changed.into_iter().map(|change| (change.address, change.value)).collect();
            for (messages, style) in [(own, Style::Written), (feedback, Style::Floats)] {
                if !messages.is_empty() && parcels.try_send(Parcel { messages, style }).is_err() {
                    self.line.tally.dropped.count();
                }
            }
        }
    }
}
