//! Executes one request: its scripts, the exchange, and its assertions.

mod attempt;
mod contract;
mod grpc_hooks;
mod host;
mod scripts;
mod send;
mod state;
mod taint;

pub use self::attempt::attempt;
pub use self::send::proto_sources;
