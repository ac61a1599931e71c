// Generated from `src/script/protocol`. Do not edit it; run `UPDATE_PROTOCOL=1 cargo test --lib typescript`.

export type Annotation = { name: string, value?: string, };

export type Answer = { "kind": "error", "value": ErrorFields }
  | { "kind": "undefined" }
  | { "kind": "wait", "value": Array<[number, TaskResult]> }
  | { "kind": "failure", "value": ErrorFields }
  | { "kind": "get", "value": JsonValue }
  | { "kind": "has", "value": boolean }
  | { "kind": "all", "value": Record<string, unknown> }
  | { "kind": "visible", "value": JsonValue }
  | { "kind": "processEnv", "value": string | null }
  | { "kind": "interpolate", "value": JsonValue }
  | { "kind": "cookies", "value": Array<Cookie> }
  | { "kind": "module", "value": string | null }
  | { "kind": "request", "value": Draft }
  | { "kind": "bodyBytes", "value": string }
  | { "kind": "assertions", "value": Array<AssertionFields> }
  | { "kind": "transcript", "value": Array<GrpcMessage> };

export type Assertion = { expression: string, operator: Operator, operand: string, };

export type AssertionFields = { status: Verdict, lhsExpr: string, rhsExpr: string, operator: Operator, rhsOperand: string, error?: string, };

export type Bytes = { "text": string }
  | { "words": [Array<number>, number] };

export type Cookie = { key: string, value: string, domain: string | null, path: string | null, secure: boolean, httpOnly: boolean, expires: string | null, maxAge: number | null, sameSite: string | null, };

export type Draft = { name: string, tags: Array<string>, method: string, url: string, pathParams: Array<Entry>, headers: Array<Entry>, omittedHeaders: Array<string>, body: unknown, bodyMode: string, authMode: string, timeoutMs: number | null, maxRedirects: number | null, parseResponseJson: boolean, };

export type Entry = { name: string, value: string, enabled: boolean, description?: string, annotations: Array<Annotation>, };

export type ErrorFields = { code: string, message: string, hint?: string, file?: string, line?: number, };

export type Evaluated = { "value": JsonValue }
  | "undefined" | { "error": string };

export type Failure = { message: string, at?: Location, expected?: string, actual?: string, };

export type FetchTask = { method: string, url: string, headers: Array<[string, string]>, body?: Payload, timeoutMs?: number, maxRedirects?: number, binary: boolean, };

export enum FrameKind { "Notice" = 0, "Question" = 1, "Ready" = 2, "OutOfMemory" = 3, "NeedMemory" = 4, "Unconfined" = 5, "Preloaded" = 6 }

export type GrpcCall = { hook: ScriptSlot, methodType: string | null, protoPath: string | null, message: GrpcMessage | null, metadata: Array<[string, string]>, end: GrpcEnd | null, };

export type GrpcEnd = { statusCode: number, statusText: string, duration: number, trailers: Array<[string, string]>, };

export type GrpcMessage = { sent: boolean, data: JsonValue, timestamp: number, };

export type Hash = "md5" | "sha1" | "sha256" | "sha384" | "sha512";

export type JobCode = { "scripts": Array<Script> }
  | { "assertions": Array<Assertion> }
  | { "expressions": Array<string> };

export type JobMessage = { "run": RunJob }
  | { "checkSyntax": string };

export type JsonValue = unknown;

export type KeyDetails = { modulusLength?: number, namedCurve?: string, };

export type KeyInfo = { type: string, details: KeyDetails, isPrivate: boolean, };

export type Layer = "global" | "collection" | "environment" | "folder" | "request" | "oauth2" | "runtime" | "iteration" | "secret_manager" | "prompt" | "dotenv" | "process" | "dynamic";

export type Location = { source: number, line: number, };

export type LogLine = { level: string, message: string, };

export type NativeCall = { "randomBytes": number }
  | { "decode": { label: string, data: string, fatal: boolean, keepBom: boolean, } }
  | { "hmac": { key: string, hash: Hash, data: string, } }
  | { "digest": { hash: Hash, key: Bytes | null, data: Bytes, } }
  | { "keyInfo": string }
  | { "sign": Signing }
  | { "verify": [Signing, string] }
  | { "compare": [string, string] };

export type NativeResult = { "kind": "error", "value": ErrorFields }
  | { "kind": "randomBytes", "value": Array<number> }
  | { "kind": "decode", "value": { encoding: string, text: string, } }
  | { "kind": "hmac", "value": string }
  | { "kind": "digest", "value": Array<number> }
  | { "kind": "keyInfo", "value": KeyInfo }
  | { "kind": "sign", "value": string }
  | { "kind": "verify", "value": boolean }
  | { "kind": "compare", "value": number };

export type Notice = { "set": { layer: Layer, name: string, value: JsonValue, } }
  | { "delete": { layer: Layer, name: string, } }
  | { "clear": Layer }
  | { "resetCredential": string }
  | "clearCookies" | { "start": { id: number, task: Task, } }
  | "skip" | "stop" | { "next": string | null }
  | { "enter": number }
  | { "test": { description: string, failure?: Failure, } }
  | { "log": LogLine }
  | { "warn": string }
  | "parsedBody" | "parsedRequestBody" | { "evaluated": Evaluated }
  | { "request": RequestChanges }
  | { "body": ReplacedBody }
  | { "fail": Failure };

export type Operator = "eq" | "neq" | "gt" | "gte" | "lt" | "lte" | "in" | "notIn" | "contains" | "notContains" | "length" | "matches" | "notMatches" | "startsWith" | "endsWith" | "between" | "isEmpty" | "isNotEmpty" | "isNull" | "isUndefined" | "isDefined" | "isTruthy" | "isFalsy" | "isJson" | "isNumber" | "isString" | "isBoolean" | "isArray";

export type Payload = { "text": string }
  | { "base64": string };

export type Question = { "wait": number | null }
  | "failure" | { "get": { layer: Layer, name: string, } }
  | { "has": { layer: Layer, name: string, } }
  | { "all": Layer }
  | { "visible": string }
  | { "processEnv": string }
  | { "interpolate": JsonValue }
  | { "cookies": string }
  | { "setCookie": { url: string, cookie: Cookie, } }
  | { "removeCookies": { url: string, name: string | null, } }
  | { "module": string }
  | "request" | "bodyBytes" | "assertions" | "transcript" | { "text": TextQuestion };

export type ReplacedBody = { value: JsonValue, undefinedAt: Array<Array<string>>, };

export type RequestChanges = { method: string, url: string, headers: Array<Entry>, omittedHeaders: Array<string>, body: JsonValue, timeoutMs: number | null, maxRedirects: number | null, parseResponseJson: boolean, };

export type ResponseFields = { status: number, statusText: string, headers: Array<[string, string]>, url: string, responseTime: number, size: number, text?: string, replaced?: ReplacedBody, };

export type RunFields = { collectionName: string, collectionDirectory: string, contextRoots: Array<string>, environmentName?: string, iterationIndex: number, totalIterations: number, };

export type RunJob = { code: JobCode, run: RunFields, request?: Draft, parseResponseJson: boolean, response?: ResponseFields, grpc?: GrpcCall, };

export type Script = { code: string, path: string, };

export type ScriptSlot = "pre-request" | "post-response" | "tests" | "before-call-start" | "before-message-send" | "after-message-receive" | "after-call-end";

export type Signing = { key: string, hash: Hash, pss: boolean, data: string, };

export type Task = { "fetch": FetchTask }
  | { "runRequest": string };

export type TaskResult = { "kind": "response", "value": ResponseFields }
  | { "kind": "skipped" }
  | { "kind": "failed", "value": string }
  | { "kind": "error", "value": ErrorFields };

export type TextQuestion = "responseBody" | { "library": string };

export type Verdict = "pass" | "fail";
