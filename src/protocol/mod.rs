//! Speaks HTTP, server-sent events, WebSocket and gRPC, with auth, over connections from `net`.

pub mod auth;
mod download;
pub mod graphql;
pub mod grpc;
mod headers;
pub mod http;
pub mod oauth2;
mod opening;
mod outgoing;
mod peer;
mod session;
mod sse;
mod transcript;
pub mod websocket;

pub use self::download::{Download, as_url, download};
pub use self::outgoing::Outgoing;
pub use self::session::Session;
