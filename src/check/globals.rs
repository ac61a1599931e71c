//! Finds the globals that scripts read and no sandbox has.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::finding::{Findings, Rule};
use crate::javascript::{CodeOrigin, Outline};

const LANGUAGE: &str = "\
    AggregateError Array ArrayBuffer AsyncDisposableStack Atomics BigInt BigInt64Array BigUint64Array Boolean DataView \
    Date DisposableStack Error EvalError FinalizationRegistry Float16Array Float32Array Float64Array Function Infinity \
    Int16Array Int32Array Int8Array InternalError Intl Iterator JSON Map Math NaN Number Object Promise Proxy \
    RangeError ReferenceError Reflect RegExp Set SharedArrayBuffer String SuppressedError Symbol SyntaxError Temporal \
    TypeError URIError Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet arguments \
    decodeURI decodeURIComponent encodeURI encodeURIComponent escape eval globalThis isFinite isNaN parseFloat \
    parseInt undefined unescape";
const BRUNO: &str = "\
    Ajv __dirname __filename assert axios bru console expect jwt moment nanoid path req require res test tv4 uuid";
const NODE: &str = "\
    AbortController AbortSignal Blob BroadcastChannel Buffer ByteLengthQueuingStrategy CloseEvent CompressionStream \
    CountQueuingStrategy Crypto CryptoKey CustomEvent DOMException DecompressionStream Event EventTarget File FormData \
    Headers MessageChannel MessageEvent MessagePort Navigator Performance PerformanceEntry PerformanceMark \
    PerformanceMeasure PerformanceObserver PerformanceObserverEntryList PerformanceResourceTiming \
    ReadableByteStreamController ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest \
    ReadableStreamDefaultController ReadableStreamDefaultReader Request Response SubtleCrypto TextDecoder \
    TextDecoderStream TextEncoder TextEncoderStream TransformStream TransformStreamDefaultController URL URLPattern \
    URLSearchParams WebAssembly WebSocket WritableStream WritableStreamDefaultController WritableStreamDefaultWriter \
    atob btoa clearImmediate clearInterval clearTimeout crypto fetch global navigator performance process \
    queueMicrotask setImmediate setInterval setTimeout structuredClone";

static KNOWN: LazyLock<HashSet<&str>> =
    LazyLock::new(|| [LANGUAGE, BRUNO, NODE].into_iter().flat_map(str::split_whitespace).collect());

/// Collects the names from all scripts first, because one script can create a global for another.
#[derive(Default)]
pub(super) struct GlobalNames {
    /// Each name comes with the file and the line of its first use in a script.
    unknown: Vec<(String, String, u32)>,
    created: HashSet<String>,
}

impl GlobalNames {
    pub fn add(&mut self, outline: Outline, origin: CodeOrigin, file: &str, line_at: impl Fn(usize) -> u32) {
        let mut seen = HashSet::new();
        for free in outline.free_names {
            let is_known = KNOWN.contains(free.name.as_str())
                || (origin == CodeOrigin::Module && matches!(free.name.as_str(), "module" | "exports"));
            if !is_known && !free.is_guarded && seen.insert(free.name.clone()) {
                self.unknown.push((free.name, file.to_owned(), line_at(free.span.start)));
            }
        }
        self.created.extend(outline.created_globals);
    }

    pub fn report(&self, findings: &mut Findings) {
        for (name, file, line) in self.unknown.iter().filter(|(name, ..)| !self.created.contains(name)) {
            let advice = match name.as_str() {
                "pm" | "postman" | "tests" | "responseBody" | "responseCode" => {
                    "it is Postman's, so use `bru`, `req`, `res` and `test` instead"
                }
                "_" => "get it with `require(\"lodash\")`",
                "CryptoJS" => "get it with `require(\"crypto-js\")`",
                _ => "declare it, or read a variable with `bru.getVar` or `bru.getEnvVar`",
            };
            let message = format!("`{name:.100}` is not declared, and no sandbox has such a global; {advice}");
            findings.add(Rule::UnknownGlobal, file, Some(*line), message);
        }
    }
}
