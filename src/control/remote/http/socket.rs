//! WebSockets: commands one way, and the values that are listened to the other.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use serde_json::json;
use tokio::sync::mpsc;

use super::super::desk::{Changes, Line, News, Question};
use super::super::osc::{self, Style};
use super::api::{self, Call};
use super::connections::IDLE_TIME;
use super::{Failure, MOST_BYTES, State};
use crate::attribute::Literal;

/// With this many unanswered, no more is read.
const MOST_OPEN_CALLS: usize = 256;
const MOST_UNREAD_FRAMES: usize = 4;

/// How a socket is told of values and of changes. Either kind understands all that can be sent.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Json,
    Query,
}

#[derive(serde::Deserialize)]
#[serde(untagged)]
enum Text {
    Call(Call),
    Query {
        #[serde(rename = "COMMAND")]
        command: String,
        #[serde(rename = "DATA", default)]
        data: Literal,
    },
    Listen {
        listen: String,
    },
    Ignore {
        ignore: String,
    },
}

type Answer = Pin<Box<dyn Future<Output = Literal> + Send>>;

struct Session {
    id: u64,
    line: Arc<Line>,
    dialect: Dialect,
    answers: VecDeque<Answer>,
}

fn text(literal: &Literal) -> Message {
    Message::text(literal.to_string())
}

impl Session {
    fn take_text(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        let question = match api::parse(&self.line, bytes, Call::EXAMPLE)? {
            Text::Call(mut call) => {
                let id = call.id.take();
                let outcome = call.post(&self.line, id.is_some());
                self.answers.extend(id.map(|id| -> Answer {
                    Box::pin(async move {
                        outcome.await.map_or_else(
                            |no| json!({ "id": id, "error": no.1 }),
                            |()| json!({ "id": id, "ok": true }),
                        )
                    })
                }));
                return Ok(());
            }
            Text::Listen { listen } => Question::Listen(self.id, listen),
            Text::Ignore { ignore } => Question::Ignore(self.id, ignore),
            Text::Query { command, data: Literal::String(address) } if command == "LISTEN" => {
                Question::Listen(self.id, address)
            }
            Text::Query { command, data: Literal::String(address) } if command == "IGNORE" => {
                Question::Ignore(self.id, address)
            }
            // Clients try the extensions of their own servers.
            Text::Query { .. } => return Ok(()),
        };
        let is_long = matches!(&question, Question::Listen(_, it) | Question::Ignore(_, it) if it.len() > super::super::watch::LONGEST);
        (is_long || self.line.put(question)).ok_or_else(Failure::busy)
    }

    /// Gives what there is to say at once.
    fn take(&mut self, message: Message) -> Option<Message> {
        let fault = match message {
            Message::Text(text) => self.take_text(text.as_bytes()).err()?.1,
            Message::Binary(packet) => {
                format!("dropped an OSC packet with {}", osc::receive(&packet, &self.line, |_| false).err()?)
            }
            _ => return None,
        };
        (self.dialect == Dialect::Json).then(|| text(&json!({ "error": fault })))
    }

    fn tell(&self, News { changes: Changes { has_cut, has_new_addresses }, values }: News) -> Vec<Message> {
        let changed = if has_new_addresses { Some("/") } else { has_cut.then_some("/active") };
        let changed = changed.map(|path| match self.dialect {
            Dialect::Json => text(&json!({ "changed": path })),
            Dialect::Query => text(&json!({ "COMMAND": "PATH_CHANGED", "DATA": path })),
        });
        let values = values.into_iter().filter_map(|it| match self.dialect {
            Dialect::Json => Some(text(&json!({ "address": it.address, "value": it.value }))),
            // A trigger's message is a bang, so it is sent only as it fires.
            Dialect::Query if it.kind == Some(crate::attribute::Kind::Trigger) && it.value == false => None,
            Dialect::Query => {
                Some(Message::binary(osc::encode(&it.address, &it.value, Style::Declared(it.kind))))
            }
        });
        changed.into_iter().chain(values).collect()
    }

    async fn run(mut self, mut socket: WebSocket) -> Option<()> {
        let (sender, mut news) = mpsc::channel(MOST_UNREAD_FRAMES);
        self.line.put(Question::Subscribe(self.id, sender));
        let every = IDLE_TIME / 10;
        let mut pings = tokio::time::interval_at(tokio::time::Instant::now() + every, every);
        loop {
            while self.line.is_crowded() {
                tokio::time::sleep(std::time::Duration::from_millis(5)).await;
            }
            let (has_room, first) = (self.answers.len() < MOST_OPEN_CALLS, self.answers.front_mut());
            let answered = async {
                match first {
                    Some(answer) => answer.await,
                    None => std::future::pending().await,
                }
            };
            let outgoing = tokio::select! {
                message = socket.recv(), if has_room => Vec::from_iter(self.take(message?.ok()?)),
                news = news.recv() => self.tell(news?),
                answer = answered => {
                    self.answers.pop_front();
                    vec![text(&answer)]
                }
                _ = pings.tick() => vec![Message::Ping(Default::default())],
            };
            for message in outgoing {
                tokio::time::timeout(every, socket.send(message)).await.ok()?.ok()?;
            }
        }
    }
}

pub fn open(shared: &State, upgrade: WebSocketUpgrade, dialect: Dialect) -> Response {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let id = COUNT.fetch_add(1, Ordering::Relaxed);
    let session = Session { id, line: shared.line.clone(), dialect, answers: VecDeque::new() };
    let limited = upgrade.max_message_size(MOST_BYTES).max_frame_size(MOST_BYTES).read_buffer_size(4096);
    limited.on_upgrade(async |socket| _ = session.run(socket).await)
}

pub async fn of_api(shared: State, upgrade: WebSocketUpgrade) -> Response {
    open(&shared, upgrade, Dialect::Json)
}
