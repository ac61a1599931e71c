//! A WebSocket server on loopback, whose path says how it behaves.
//!
//! | Path | It |
//! | --- | --- |
//! | `/echo` | echoes each message, and closes with 4000 `done` on `bye` or a third ping |
//! | `/flood` | sends 1, 2, 3… without end |
//! | `/binary` | sends one binary frame, and drops the connection |
//! | `/forbidden`, `/moved?URL` | refuses the handshake, or redirects it |

use std::net::SocketAddr;

use futures_util::{SinkExt, StreamExt, TryFutureExt};
use http::header::{LOCATION, SEC_WEBSOCKET_PROTOCOL};
use http::{HeaderValue, StatusCode};
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio_tungstenite::tungstenite::handshake::server::{ErrorResponse, Request, Response};
use tokio_tungstenite::tungstenite::protocol::CloseFrame;
use tokio_tungstenite::tungstenite::{Message, Result};
use tokio_tungstenite::{WebSocketStream, accept_hdr_async};

/// Serves until the test's runtime ends.
pub struct SocketServer {
    pub address: SocketAddr,
    seen: watch::Sender<Seen>,
}

#[derive(Default)]
struct Seen {
    handshakes: Vec<Request>,
    close_code: Option<u16>,
}

impl SocketServer {
    pub async fn start() -> Self {
        let seen = watch::Sender::default();
        let noted = seen.clone();
        let serving = move |connection| serve(connection, noted.clone()).map_err(std::io::Error::other);
        Self { address: super::serve_sockets(serving).await, seen }
    }

    pub fn url(&self, target: &str) -> String {
        format!("ws://{}{target}", self.address)
    }

    pub fn handshakes(&self) -> Vec<Request> {
        self.seen.borrow().handshakes.clone()
    }

    /// Waits for a client's close frame.
    pub async fn close_code(&self) -> u16 {
        super::eventually(&self.seen, |seen| seen.close_code).await
    }
}

async fn serve(connection: TcpStream, seen: watch::Sender<Seen>) -> Result<()> {
    let mut path = String::new();
    #[allow(clippy::result_large_err, reason = "the library's signature")]
    let greet = |request: &Request, mut response: Response| {
        seen.send_modify(|seen| seen.handshakes.push(request.clone()));
        path = request.uri().path().to_owned();
        if let Some(offered) = request.headers().get(SEC_WEBSOCKET_PROTOCOL) {
            let last = offered.to_str().unwrap().rsplit(", ").next().unwrap();
            response.headers_mut().insert(SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_str(last).unwrap());
        }
        refusal(request).map_or(Ok(response), Err)
    };
    let mut socket = accept_hdr_async(connection, greet).await?;
    match path.as_str() {
        "/binary" => socket.send(Message::binary(vec![0, 255, 254, 16])).await,
        "/flood" => flood(socket).await,
        _ => converse(socket, seen).await,
    }
}

fn refusal(request: &Request) -> Option<ErrorResponse> {
    let response = match request.uri().path() {
        "/forbidden" => Response::builder().status(StatusCode::FORBIDDEN),
        "/moved" => Response::builder().status(StatusCode::FOUND).header(LOCATION, request.uri().query()?),
        _ => return None,
    };
    response.body(None).ok()
}

async fn flood(mut socket: WebSocketStream<TcpStream>) -> Result<()> {
    for count in 1.. {
        socket.send(Message::text(count.to_string())).await?;
    }
    Ok(())
}

async fn converse(mut socket: WebSocketStream<TcpStream>, seen: watch::Sender<Seen>) -> Result<()> {
    let done = || Some(CloseFrame { code: 4000.into(), reason: "done".into() });
    let mut pings = 0;
    while let Some(message) = socket.next().await {
        match message? {
            Message::Text(text) if text == "bye" => socket.close(done()).await?,
            Message::Text(text) => socket.send(Message::Text(text)).await?,
            Message::Ping(_) if pings == 2 => socket.close(done()).await?,
            Message::Ping(_) => pings += 1,
            Message::Close(frame) => seen.send_modify(|seen| seen.close_code = frame.map(|frame| frame.code.into())),
            _ => {}
        }
    }
    Ok(())
}
