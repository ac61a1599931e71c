//! Tests of the real daemon, from outside. They are one binary, because linking is slow.

mod example;
mod net;
mod scripts;
mod server;
mod shutdown;
mod support;
mod tool_list;
