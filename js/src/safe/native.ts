// What the safe worker computes in Rust. `src/script/worker/compute.rs` is the other side. Bytes are in base64.
import { unwrap } from '../host';
import type { Answer } from '../protocol';
import { parse, stringify } from '../values';

export interface KeyInfo {
  type: string;
  details: { modulusLength?: number; namedCurve?: string };
  public: string;
  private: string | null;
}

export interface Signing {
  key: string;
  hash: string;
  pss: boolean;
  data: string;
}

interface Computations {
  randomBytes: [number, number[]];
  decode: [{ label: string; data: string; fatal: boolean; keepBom: boolean }, { encoding: string; text: string }];
  hmac: [{ key: string; hash: string; data: string }, string];
  keyInfo: [string, KeyInfo];
  sign: [Signing, string];
  verify: [[Signing, signature: string], boolean];
}

export const native = platform as Platform & { random(): number; compute(request: string): string };

export function compute<K extends keyof Computations>(kind: K, input: Computations[K][0]): Computations[K][1] {
  return unwrap(parse(native.compute(stringify({ [kind]: input })!)) as Answer<Computations[K][1]>);
}
