//! Tests of the real daemon, from outside. They are one binary, because linking is slow.

mod assertions;
mod bruno_mcp;
mod callers;
mod check;
mod cli;
mod clients;
mod contexts;
mod contract;
mod example;
mod import;
mod memory;
mod net;
mod replies;
mod running;
mod runs;
mod scripts;
mod search;
mod secret_managers;
mod server;
mod shutdown;
mod stored_state;
mod streams;
mod suites;
mod support;
mod tool_list;
mod workspace;
