//! The Rust functions that the script API calls.
//!
//! None of them may keep a JavaScript value after it returns, because the heap is reset after each job.

use std::io;

use rquickjs::context::EvalOptions;
use rquickjs::{Ctx, Function, Module, Object, Result, Value};

use super::channel::Channel;
use super::compute;
use super::preload::LibraryUse;
use crate::script::embedded;
use crate::script::protocol::FrameKind;

/// Runs the script API, and returns its exports.
pub fn load_api<'js>(ctx: &Ctx<'js>, channel: &'static Channel, libraries: &'static LibraryUse) -> Result<Object<'js>> {
    let module = Object::new(ctx.clone())?;
    let api = library(ctx.clone(), "api".into())?.ok_or(rquickjs::Error::Unknown)?;
    api.call::<_, ()>((module.clone(), platform(ctx, channel, libraries)?))?;
    // The C library reads the time zone's file on first use, which must happen before the worker is confined.
    ctx.eval::<(), _>("new Date().toString()")?;
    module.get("exports")
}

fn platform<'js>(ctx: &Ctx<'js>, channel: &'static Channel, libraries: &'static LibraryUse) -> Result<Object<'js>> {
    let tell = move |message: String| or_exit(channel.send(FrameKind::Notice, &message));
    let ask = move |message: String| or_exit(channel.ask(FrameKind::Question, &message));
    let record_use = move |name: String| {
        if let Some(name) = embedded::library_name(&name) {
            libraries.record(name);
        }
    };

    let platform = Object::new(ctx.clone())?;
    platform.set("safe", true)?;
    platform.set("tell", Function::new(ctx.clone(), tell)?)?;
    platform.set("ask", Function::new(ctx.clone(), ask)?)?;
    platform.set("evaluate", Function::new(ctx.clone(), evaluate)?)?;
    platform.set("library", Function::new(ctx.clone(), library)?)?;
    platform.set("recordUse", Function::new(ctx.clone(), record_use)?)?;
    platform.set("random", Function::new(ctx.clone(), rand::random::<f64>)?)?;
    platform.set("compute", Function::new(ctx.clone(), |request: String| compute::answer(&request))?)?;
    Ok(platform)
}

/// Ends the process if the daemon is gone, because a script could catch an error and keep running.
fn or_exit<T>(result: io::Result<T>) -> T {
    result.unwrap_or_else(|_| std::process::exit(0))
}

fn evaluate<'js>(ctx: Ctx<'js>, code: String, name: String) -> Result<Value<'js>> {
    let mut options = EvalOptions::default();
    options.strict = false;
    options.filename = Some(name);
    ctx.eval_with_options(code, options)
}

fn library<'js>(ctx: Ctx<'js>, name: String) -> Result<Option<Function<'js>>> {
    let Some(bytecode) = embedded::bytecode(&name) else { return Ok(None) };
    // SAFETY: `build.rs` wrote these bytes, with this same version of QuickJS.
    let (module, _) = unsafe { Module::load(ctx, bytecode) }?.eval()?;
    module.get("default")
}
