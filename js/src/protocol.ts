// What a worker and the daemon say to each other. `src/script/protocol.rs` is the other side.

export type Layer = 'global' | 'collection' | 'environment' | 'folder' | 'request' | 'oauth2' | 'runtime' | 'iteration';
export type Pairs = [name: string, value: string][];

export interface Job {
  work: { scripts: Source[] } | { assertions: Assertion[] } | { expressions: string[] } | { syntax: string };
  place: Place;
  /** `"large"` where it has to be asked for. */
  request?: Draft | 'large';
  response?: ResponseHead & { text?: string; replaced?: Replaced };
  grpc?: Grpc;
}

export interface Source {
  code: string;
  path: string;
}

export interface Assertion {
  expression: string;
  operator: string;
  operand: string;
}

export interface Place {
  collectionName: string;
  collectionDirectory: string;
  contextRoots: string[];
  environmentName?: string;
  iterationIndex: number;
  totalIterations: number;
}

export interface Entry {
  name: string;
  value: string;
  enabled: boolean;
}

export interface Draft {
  name: string;
  tags: string[];
  method: string;
  url: string;
  pathParams: Entry[];
  headers: Entry[];
  omittedHeaders: string[];
  body: unknown;
  authMode: string;
  timeoutMs: number | null;
  maxRedirects: number | null;
  parseResponseJson: boolean;
}

export interface ResponseHead {
  status: number;
  statusText: string;
  headers: Pairs;
  url: string;
  responseTime: number;
  size: number;
}

/** A value, and the paths in it that are `undefined`, which JSON cannot say. */
export interface Replaced {
  value: unknown;
  undefinedAt: string[][];
}

export interface GrpcMessage {
  sent: boolean;
  data: unknown;
  timestamp: number;
}

export interface Grpc {
  hook: 'before-call-start' | 'before-message-send' | 'after-message-receive' | 'after-call-end';
  methodType?: string;
  protoPath?: string;
  message?: GrpcMessage;
  metadata?: Pairs;
  end?: { statusCode: number; statusText: string; duration: number; trailers: Pairs };
}

export interface Cookie {
  key: string;
  value: string;
  [attribute: string]: unknown;
}

export interface Fetch {
  method: string;
  url: string;
  headers: Pairs;
  body?: { text: string } | { base64: string };
  timeoutMs?: number;
  maxRedirects?: number;
  /** Whether the response's `text` is to be its bytes, in base64. */
  binary: boolean;
}

export type Fetched = ResponseHead & { text: string };
export type Nested = { answered: Fetched } | { failed: string } | 'skipped';

/** A line of the job's script of that index. */
export interface Location {
  source: number;
  line: number;
}

export interface Failure {
  message: string;
  at?: Location;
  /** Both as JSON. */
  expected?: string;
  actual?: string;
}

/** One of the daemon's errors. */
export interface Fault {
  message: string;
  code: string;
}

export type Answer<T = unknown> = { ok?: T } | { error: Fault };

/** Messages that get no answer. */
export interface Notices {
  set: { layer: Layer; name: string; value: unknown };
  delete: { layer: Layer; name: string };
  clear: Layer;
  resetCredential: string;
  clearCookies: null;
  start: { id: number; task: { fetch: Fetch } | { runRequest: string } };
  skip: null;
  stop: null;
  next: string | null;
  enter: number;
  test: { description: string; failure?: Failure };
  log: { level: string; message: string };
  warn: string;
  parsedBody: null;
  parsedRequestBody: null;
  evaluated: Answer;
  request: Draft;
  body: Replaced;
  fail: Failure;
  /** Milliseconds that a Node worker spent waiting by itself. */
  idled: number;
}

/** Messages that block until they are answered: the argument, then the answer. */
export interface Questions {
  get: [{ layer: Layer; name: string }, unknown];
  has: [{ layer: Layer; name: string }, boolean];
  all: [Layer, Record<string, unknown>];
  visible: [string, unknown];
  processEnv: [string, string | undefined];
  interpolate: [unknown, unknown];
  cookies: [string, Cookie[]];
  setCookie: [{ url: string; cookie: Cookie }, undefined];
  removeCookies: [{ url: string; name?: string }, undefined];
  module: [string, string | undefined];
  request: [null, Draft];
  bodyBytes: [null, string];
  assertions: [null, { status: string; [field: string]: unknown }[]];
  transcript: [null, GrpcMessage[]];
  /** Answered only if no response comes. */
  failure: [null, Fault];
  /** Until a task settles, or for that many milliseconds. */
  wait: [number | null, [id: number, answer: Answer][]];
}

/** Questions whose answer is bare text, since it may be large. */
export interface TextQuestions {
  bodyText: null;
  library: string;
}
