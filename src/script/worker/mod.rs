//! The safe worker: a process around one QuickJS context, which is as new for every job.

mod channel;
mod compute;
mod heap;
mod keys;
mod natives;

use std::os::unix::process::parent_id;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use channel::Channel;
use heap::Heap;
use rquickjs::{Context, Ctx, Function, Object, Persistent, Runtime, Value};
use rustix::process::{Resource, Rlimit, setrlimit};

use super::protocol::Kind;

type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const THREAD_STACK_BYTES: usize = 16 << 20;
/// Well below the thread's, since the engine checks its own frames only.
const SCRIPT_STACK_BYTES: usize = 4 << 20;
/// Most jobs end before this much is allocated, and the reset frees it all.
const FIRST_COLLECTION_BYTES: usize = 16 << 20;
const TICK: Duration = Duration::from_millis(25);

/// The main function of a worker process, which the binary calls when its argument is `script-worker`.
/// The next argument is the heap's size in MiB, and standard input is the socket to the daemon.
pub fn worker_main() -> ExitCode {
    match supervise() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("script-worker: {error}");
            ExitCode::FAILURE
        }
    }
}

/// A script may never give its thread back. So this one sends what the script has done so far, and
/// ends the process when the daemon is gone.
fn supervise() -> Fallible<()> {
    let daemon = parent_id();
    let megabytes: usize = std::env::args().nth(2).ok_or("only the daemon starts a worker")?.parse()?;
    let channel: &Channel = Box::leak(Box::new(Channel::on_stdin()?));
    let serving = thread::Builder::new()
        .stack_size(THREAD_STACK_BYTES)
        .spawn(move || serve(channel, megabytes.saturating_mul(1 << 20)))?;
    while !serving.is_finished() {
        if parent_id() != daemon {
            return Ok(());
        }
        thread::sleep(TICK);
        channel.flush()?;
    }
    serving.join().map_err(|_| "the engine panicked")?
}

fn serve(channel: &'static Channel, heap_bytes: usize) -> Fallible<()> {
    let when_full = Box::leak(Box::new(move || {
        channel.send(Kind::OutOfMemory, "").ok();
        std::process::exit(1)
    }));
    let heap = Heap::map(heap_bytes, when_full)?;
    let runtime = Runtime::new_with_alloc(heap)?;
    let context = Context::full(&runtime)?;
    let api = warm_up(&runtime, &context, channel)?;
    confine(heap_bytes)?;

    let snapshot = heap.snapshot();
    loop {
        channel.send(Kind::Ready, "")?;
        // SAFETY: every handle that is alive here was alive at the snapshot, and no job is under way.
        unsafe { heap.restore(&snapshot) };
        let job = channel.receive()?;
        context.with(|ctx| run(&ctx, &api.clone().restore(&ctx)?, job))?;
    }
}

/// Loads the API and chai, and gives the API's exports.
fn warm_up(runtime: &Runtime, context: &Context, channel: &'static Channel) -> Fallible<Persistent<Object<'static>>> {
    runtime.set_max_stack_size(SCRIPT_STACK_BYTES);
    let api = context.with(|ctx| {
        let loaded = natives::load_api(&ctx, channel).map(|api| Persistent::save(&ctx, api));
        loaded.map_err(|error| rquickjs::CaughtError::from_error(&ctx, error).to_string())
    })?;
    let tracker = api.clone();
    runtime.set_host_promise_rejection_tracker(Some(Box::new(move |ctx, promise, reason, is_handled| {
        let tracked = tracker
            .clone()
            .restore(&ctx)
            .and_then(|api| api.get::<_, Function>("trackRejection")?.call::<_, ()>((promise, reason, is_handled)));
        if tracked.is_err() {
            ctx.catch();
        }
    })));
    runtime.run_gc();
    runtime.set_gc_threshold(FIRST_COLLECTION_BYTES);
    Ok(api)
}

/// Should a script break out of the engine, it can open no file or socket and start no process.
fn confine(heap_bytes: usize) -> Fallible<()> {
    // Text on its way in or out is also held beside the heap.
    let data = (heap_bytes as u64).saturating_mul(3).saturating_add(512 << 20);
    for (resource, limit) in
        [(Resource::Nofile, 0), (Resource::Fsize, 0), (Resource::Core, 0), (Resource::Nproc, 0), (Resource::Data, data)]
    {
        let limit = rustix::process::getrlimit(resource).maximum.map_or(limit, |most| most.min(limit));
        setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) })?;
    }
    Ok(())
}

/// The event loop of one job.
fn run<'js>(ctx: &Ctx<'js>, api: &Object<'js>, job: String) -> rquickjs::Result<()> {
    let function = |name| api.get::<_, Function>(name);
    function("begin")?.call::<_, ()>((job,))?;
    loop {
        while let Err(thrown) = ctx.drain_jobs() {
            // The runtime would otherwise keep this value outside the heap.
            let error: Value = thrown.into_value(ctx)?;
            function("fail")?.call::<_, ()>((error,))?;
        }
        if !function("turn")?.call::<_, bool>(())? {
            return Ok(());
        }
    }
}
