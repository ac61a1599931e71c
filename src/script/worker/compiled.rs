//! Keeps the bytecode of the scripts and modules that a worker has met twice, so that later jobs need not parse them.
//!
//! Only the text passes from a job to this cache. It is compiled between jobs in a clean heap, because QuickJS reads
//! prototypes while it writes bytecode, and a script may have changed those.

use std::collections::{HashMap, HashSet};
use std::ffi::CString;
use std::hash::BuildHasher;
use std::slice;
use std::sync::Arc;

use parking_lot::Mutex;
use rquickjs::context::EvalOptions;
use rquickjs::{Ctx, Error, Result, Value, qjs};

use super::heap::Heap;

/// At most this much text is compiled after one job, so a longer script is parsed every time.
const MAX_TEXT_BYTES: usize = 256 << 10;
/// The cache starts again empty when it would hold more than this.
const MAX_BYTES: usize = 4 << 20;
/// Once compiling has made the heap grow by this much, no more is written after that job.
const MAX_COMPILING_BYTES: usize = 4 << 20;
/// A text is kept if it comes again before this many others have come.
const REMEMBERED_TEXTS: usize = 1024;

/// The name is part of the bytecode, because stack traces show it.
#[derive(PartialEq, Eq, Hash)]
pub struct Source {
    pub code: String,
    pub name: String,
}

#[derive(Default)]
pub struct CompiledScripts(Mutex<Cache>);

#[derive(Default)]
struct Cache {
    bytecode: HashMap<Source, Arc<[u8]>>,
    bytes: usize,
    /// The hashes of the texts that have come once.
    seen: HashSet<u64>,
    wanted: Vec<Source>,
    wanted_bytes: usize,
}

impl CompiledScripts {
    /// Works like [`evaluate`], and uses the text's bytecode if that is kept.
    pub fn evaluate<'js>(&self, ctx: &Ctx<'js>, source: Source) -> Result<Value<'js>> {
        let kept = self.0.lock().bytecode.get(&source).cloned();
        match kept {
            Some(bytecode) => run_bytecode(ctx, &bytecode),
            None => evaluate(ctx, &source).inspect(|_| self.0.lock().note(source)),
        }
    }

    pub fn wants_compiling(&self) -> bool {
        !self.0.lock().wanted.is_empty()
    }

    /// Compiles the texts that have come a second time. No script may have run in `heap` since it was restored.
    pub fn compile_wanted(&self, ctx: &Ctx<'_>, heap: Heap) {
        let mut cache = self.0.lock();
        // Each nested function has a copy of its text, so writing even a short script could fill the heap.
        let max_heap_bytes = heap.size() + MAX_COMPILING_BYTES;
        cache.wanted_bytes = 0;
        for source in std::mem::take(&mut cache.wanted) {
            let Some(function) = compile(ctx, &source) else { continue };
            if heap.size() > max_heap_bytes {
                break;
            }
            if let Some(bytecode) = write(&function) {
                cache.insert(source, bytecode);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.0.lock().bytes
    }
}

impl Cache {
    fn note(&mut self, source: Source) {
        if self.wanted_bytes + source.code.len() > MAX_TEXT_BYTES {
            return;
        }
        let hash = self.seen.hasher().hash_one(&source);
        if self.seen.remove(&hash) {
            self.wanted_bytes += source.code.len();
            return self.wanted.push(source);
        }
        if self.seen.len() == REMEMBERED_TEXTS {
            self.seen.clear();
        }
        self.seen.insert(hash);
    }

    fn insert(&mut self, source: Source, bytecode: Arc<[u8]>) {
        let bytes = source.code.len() + source.name.len() + bytecode.len();
        if bytes > MAX_BYTES || self.bytecode.contains_key(&source) {
            return;
        }
        if self.bytes + bytes > MAX_BYTES {
            (self.bytecode, self.bytes) = Default::default();
        }
        self.bytes += bytes;
        self.bytecode.insert(source, bytecode);
    }
}

/// Runs a text as a global script that is not strict.
pub fn evaluate<'js>(ctx: &Ctx<'js>, source: &Source) -> Result<Value<'js>> {
    let mut options = EvalOptions::default();
    options.strict = false;
    options.filename = Some(source.name.clone());
    ctx.eval_with_options(source.code.as_str(), options)
}

/// rquickjs can write the bytecode of a module only, and a module is strict. So this calls QuickJS itself.
fn compile<'js>(ctx: &Ctx<'js>, source: &Source) -> Option<Value<'js>> {
    let (code, name) = (CString::new(source.code.as_str()).ok()?, CString::new(source.name.as_str()).ok()?);
    let (raw, flags) = (ctx.as_raw().as_ptr(), qjs::JS_EVAL_TYPE_GLOBAL | qjs::JS_EVAL_FLAG_COMPILE_ONLY);
    // SAFETY: `ctx` is alive, and both texts end in a zero.
    unsafe { own(ctx, qjs::JS_Eval(raw, code.as_ptr(), source.code.len() as _, name.as_ptr(), flags as _)).ok() }
}

fn write(function: &Value<'_>) -> Option<Arc<[u8]>> {
    let (raw, mut length) = (function.ctx().as_raw().as_ptr(), 0);
    // SAFETY: the function's context is alive. QuickJS fills the buffer up to `length`, and it is freed after the copy.
    unsafe {
        let buffer = qjs::JS_WriteObject(raw, &mut length, function.as_raw(), qjs::JS_WRITE_OBJ_BYTECODE as _);
        let bytecode = (!buffer.is_null()).then(|| slice::from_raw_parts(buffer, length as usize).into());
        qjs::js_free(raw, buffer.cast());
        bytecode
    }
}

fn run_bytecode<'js>(ctx: &Ctx<'js>, bytecode: &[u8]) -> Result<Value<'js>> {
    let raw = ctx.as_raw().as_ptr();
    // SAFETY: `ctx` is alive, and this process wrote the bytes. `JS_EvalFunction` frees the function that it is given.
    unsafe {
        let function = qjs::JS_ReadObject(raw, bytecode.as_ptr(), bytecode.len() as _, qjs::JS_READ_OBJ_BYTECODE as _);
        own(ctx, if qjs::JS_IsException(function) { function } else { qjs::JS_EvalFunction(raw, function) })
    }
}

/// # Safety
/// `value` must be what a call of QuickJS in this context has returned, and nothing else may free it.
unsafe fn own<'js>(ctx: &Ctx<'js>, value: qjs::JSValue) -> Result<Value<'js>> {
    unsafe { if qjs::JS_IsException(value) { Err(Error::Exception) } else { Ok(Value::from_raw(ctx.clone(), value)) } }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(code: impl ToString) -> Source {
        Source { code: code.to_string(), name: "script".into() }
    }

    #[test]
    fn a_text_is_wanted_when_it_comes_again_soon_and_is_not_too_long() {
        let mut cache = Cache::default();
        let long = "x".repeat(MAX_TEXT_BYTES + 1);
        for code in ["early", &long, &long] {
            cache.note(source(code));
        }
        for number in 0..REMEMBERED_TEXTS {
            cache.note(source(number));
        }
        for code in ["early", "late", "late"] {
            cache.note(source(code));
        }
        assert_eq!(Vec::from_iter(cache.wanted.iter().map(|wanted| wanted.code.as_str())), ["late"]);
    }

    #[test]
    fn the_cache_keeps_to_its_limit() {
        let mut cache = Cache::default();
        for number in 0..5 {
            cache.insert(source(number), vec![0; MAX_BYTES / 4].into());
        }
        assert_eq!((cache.bytecode.len(), cache.bytes), (2, 2 * ("0script".len() + MAX_BYTES / 4)));
    }
}
