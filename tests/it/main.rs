//! Tests of the real daemon, from outside. They are one binary, because linking is slow.

mod scripts;
mod server;
mod support;
mod tool_list;
