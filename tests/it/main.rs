//! Tests of the real daemon, from outside. They are one binary, because linking is slow.

mod example;
mod net;
mod scripts;
mod server;
mod shutdown;
mod assertions;
mod running;
mod server;
mod suites;
mod support;
mod tool_list;
