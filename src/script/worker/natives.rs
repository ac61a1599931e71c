//! The Rust functions that the script API calls.
//!
//! None of them may keep a JavaScript value after it returns, because the heap is reset after each job.

use std::io;

use rquickjs::{Ctx, Function, Module, Object, Result};

use super::channel::Channel;
use super::compiled::{self, CompiledScripts, Source};
use super::compute;
use super::preload::LibraryUse;
use crate::script::embedded;
use crate::script::protocol::FrameKind;

/// Runs the script API, and returns its exports.
pub fn load_api<'js>(
    ctx: &Ctx<'js>,
    channel: &'static Channel,
    libraries: &'static LibraryUse,
    scripts: &'static CompiledScripts,
) -> Result<Object<'js>> {
    let module = Object::new(ctx.clone())?;
    let api = library(ctx.clone(), "api".into())?.ok_or(rquickjs::Error::Unknown)?;
    api.call::<_, ()>((module.clone(), platform(ctx, channel, libraries, scripts)?))?;
    // The C library reads the time zone's file on first use, which must happen before the worker is confined.
    ctx.eval::<(), _>("new Date().toString()")?;
    module.get("exports")
}

fn platform<'js>(
    ctx: &Ctx<'js>,
    channel: &'static Channel,
    libraries: &'static LibraryUse,
    scripts: &'static CompiledScripts,
) -> Result<Object<'js>> {
    let tell = move |message: String| or_exit(channel.send(FrameKind::Notice, &message));
    let ask = move |message: String| or_exit(channel.ask(FrameKind::Question, &message));
    let evaluate = |ctx: Ctx<'js>, code: String, name: String| compiled::evaluate(&ctx, &Source { code, name });
    let evaluate_saved = move |ctx: Ctx<'js>, code: String, name: String| scripts.evaluate(&ctx, Source { code, name });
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
    platform.set("evaluateSaved", Function::new(ctx.clone(), evaluate_saved)?)?;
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

fn library<'js>(ctx: Ctx<'js>, name: String) -> Result<Option<Function<'js>>> {
    let Some(bytecode) = embedded::bytecode(&name) else { return Ok(None) };
    // SAFETY: `build.rs` wrote these bytes, with this same version of QuickJS.
    let (module, _) = unsafe { Module::load(ctx, bytecode) }?.eval()?;
    module.get("default")
}
