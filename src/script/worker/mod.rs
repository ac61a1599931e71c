//! The safe worker: a process with one QuickJS context, which is reset after every job.

mod channel;
mod compiled;
mod compute;
mod confine;
mod growth;
mod heap;
mod keys;
mod natives;
mod preload;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
mod seccomp;

use std::os::unix::process::parent_id;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use channel::Channel;
use compiled::CompiledScripts;
use confine::confine;
use growth::GrowthControl;
use heap::Heap;
use preload::LibraryUse;
use rquickjs::{Context, Ctx, Function, Object, Persistent, Runtime, Value, qjs};

use super::protocol::FrameKind;

type WorkerResult<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const THREAD_STACK_BYTES: usize = 16 << 20;
/// The script's stack is much smaller than the thread's, because QuickJS checks only its own frames.
const SCRIPT_STACK_BYTES: usize = 4 << 20;
/// Most jobs allocate less than this, so they need no garbage collection before the reset frees everything.
const FIRST_COLLECTION_BYTES: usize = 16 << 20;
/// A smaller heap has no room to spare for libraries that a script may not use, or for writing bytecode.
const MIN_HEAP_BYTES_TO_PRELOAD: usize = 64 << 20;
const FLUSH_INTERVAL: Duration = Duration::from_millis(25);

/// The main function of a worker process, which the binary calls when its argument is `script-worker`.
/// The next argument is the heap's size in MiB, and standard input is the socket to the daemon.
pub fn worker_main() -> ExitCode {
    // A panic must end the process, because rquickjs would otherwise turn it into an exception that a script can catch.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("script-worker: {panic}");
        std::process::exit(101);
    }));
    match supervise() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("script-worker: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Runs scripts on a second thread. A script may loop forever, so this thread sends its buffered notices, and ends the
/// process when the daemon is gone.
fn supervise() -> WorkerResult<()> {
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
        if channel.is_receiving() {
            thread::park();
        }
        thread::sleep(FLUSH_INTERVAL);
        channel.flush()?;
    }
    serving.join().map_err(|_| "the engine panicked")?
}

fn serve(channel: &'static Channel, heap_bytes: usize) -> WorkerResult<()> {
    let growth: &GrowthControl = Box::leak(Box::new(GrowthControl::new(channel)));
    let heap = Heap::map(heap_bytes, growth)?;
    let runtime = Runtime::new_with_alloc(heap)?;
    let context = Context::full(&runtime)?;
    let libraries: &LibraryUse = Box::leak(Box::default());
    let scripts: &CompiledScripts = Box::leak(Box::default());
    let api = libraries.ignoring(|| warm_up(&runtime, &context, channel, libraries, scripts))?;
    let refused = confine(heap_bytes);
    if !refused.is_empty() {
        channel.send(FrameKind::Unconfined, &refused.join("; "))?;
    }

    let (base, base_bytes) = (heap.snapshot(), heap.size());
    let mut preloaded = Vec::new();
    let mut with_libraries = None;
    let mut library_bytes = 0;
    loop {
        channel.send(FrameKind::Ready, "")?;
        growth.finish_job();
        let wanted = libraries.finish_job();
        if scripts.wants_compiling() && heap_bytes >= MIN_HEAP_BYTES_TO_PRELOAD {
            // SAFETY: as for the restore below.
            unsafe { heap.restore(with_libraries.as_ref().unwrap_or(&base)) };
            context.with(|ctx| scripts.compile_wanted(&ctx, heap));
            channel.send(FrameKind::Preloaded, &(library_bytes + scripts.bytes()).to_string())?;
        }
        if wanted != preloaded && heap_bytes >= MIN_HEAP_BYTES_TO_PRELOAD {
            // SAFETY: as for the restore below. The other snapshot is replaced before it could be restored again.
            unsafe { heap.restore(&base) };
            libraries.ignoring(|| context.with(|ctx| load_libraries(&api.clone().restore(&ctx)?, &wanted)))?;
            collect_garbage(&runtime);
            with_libraries = Some(heap.snapshot());
            preloaded = wanted;
            // The libraries are in memory twice: in the heap, and in its second snapshot.
            library_bytes = heap.size() - base_bytes + heap.size();
            channel.send(FrameKind::Preloaded, &(library_bytes + scripts.bytes()).to_string())?;
        }
        // SAFETY: the heap has grown from this snapshot, and QuickJS is not running. `runtime`, `context` and `api` are
        // older than it, and no other handle outlives `Context::with`. The note in `heap.rs` covers rquickjs's own state.
        unsafe { heap.restore(with_libraries.as_ref().unwrap_or(&base)) };
        growth.start_job(heap.size());
        let job = match channel.receive() {
            Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => return Ok(()),
            other => other?,
        };
        context.with(|ctx| run(&ctx, &api.clone().restore(&ctx)?, job))?;
    }
}

/// Loads the script API and chai, and returns the API's exports.
fn warm_up(
    runtime: &Runtime,
    context: &Context,
    channel: &'static Channel,
    libraries: &'static LibraryUse,
    scripts: &'static CompiledScripts,
) -> WorkerResult<Persistent<Object<'static>>> {
    runtime.set_max_stack_size(SCRIPT_STACK_BYTES);
    let api = context.with(|ctx| {
        let loaded = natives::load_api(&ctx, channel, libraries, scripts).map(|api| Persistent::save(&ctx, api));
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
    collect_garbage(runtime);
    Ok(api)
}

fn load_libraries(api: &Object<'_>, names: &[&str]) -> rquickjs::Result<()> {
    api.get::<_, Function>("preload")?.call((names.to_vec(),))
}

fn collect_garbage(runtime: &Runtime) {
    runtime.run_gc();
    runtime.set_gc_threshold(FIRST_COLLECTION_BYTES);
}

/// Runs the event loop of one job.
fn run<'js>(ctx: &Ctx<'js>, api: &Object<'js>, job: String) -> rquickjs::Result<()> {
    let function = |name| api.get::<_, Function>(name);
    function("begin")?.call::<_, ()>((job,))?;
    loop {
        while let Err(error) = run_microtasks(ctx) {
            function("fail")?.call::<_, ()>((error,))?;
        }
        if !function("handleNextEvent")?.call::<_, bool>(())? {
            return Ok(());
        }
    }
}

/// Runs promise callbacks until none is left, or until one throws.
///
/// `Ctx::drain_jobs` must not be used for this. It keeps the last 32 thrown values outside the heap, and would free
/// them after a reset had given their memory to other objects.
fn run_microtasks<'js>(ctx: &Ctx<'js>) -> Result<(), Value<'js>> {
    loop {
        let mut job_context = std::ptr::null_mut();
        // SAFETY: a `Ctx` proves that its runtime is alive and locked by this thread.
        let status = unsafe { qjs::JS_ExecutePendingJob(qjs::JS_GetRuntime(ctx.as_raw().as_ptr()), &mut job_context) };
        match status {
            0 => return Ok(()),
            1.. => {}
            _ => return Err(ctx.catch()),
        }
    }
}
