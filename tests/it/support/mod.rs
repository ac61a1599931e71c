//! What the tests share: a [`Workspace`] of files, the [`Daemon`] that serves it, and an [`Api`] to call.
//!
//! ```text
//! let api = Api::start().await;
//! let workspace = Workspace::new().bru_collection("shop").file("shop/ping.bru", bru("GET", &api.url("/ping")));
//! let daemon = Daemon::start(&workspace).await;
//! let run = daemon.call("bruno_run_request", json!({"collection_path": "shop", "item_pathname": "ping.bru"})).await;
//! assert_eq!(api.only_hit().target, "/ping");
//! ```
#![allow(dead_code, unused_imports)]

mod api;
mod daemon;
mod files;

pub use api::{Api, Hit};
pub use daemon::{Daemon, TOKEN, command, http_client};
pub use files::{Workspace, bru, yml};
pub use serde_json::{Value, json};
