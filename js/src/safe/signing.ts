// The part of Node's `crypto` on which jsonwebtoken stands.
import type * as curves from '@noble/curves/nist.js';
import { library } from '../libraries';
import { compute, type KeyInfo, type Signing } from './native';

type Material = string | Uint8Array | KeyObject | { key: Material; padding?: number };

const PSS_PADDING = 6;

class KeyObject {
  readonly asymmetricKeyType?: string;
  readonly asymmetricKeyDetails?: object;

  constructor(readonly type: 'secret' | 'private' | 'public', readonly bytes: Buffer, info?: KeyInfo) {
    this.asymmetricKeyType = info?.type;
    this.asymmetricKeyDetails = info?.details;
  }

  export(): Buffer {
    return this.bytes;
  }
}

function bytesOf(key: Material): Buffer {
  if (key instanceof KeyObject) return key.bytes;
  return typeof key === 'object' && 'key' in key ? bytesOf(key.key) : Buffer.from(key);
}

function asymmetricKey(type: 'private' | 'public', key: Material): KeyObject {
  const info = compute('keyInfo', bytesOf(key).toString());
  if (type === 'private' && !info.private) throw new Error('this is not a private key');
  return new KeyObject(type, bytesOf(key), info);
}

/** Gathers data for `finish`, as Node's hashes and signers do. `algorithm` ends in the size of its hash. */
function gathering<T>(algorithm: string, finish: (input: () => { hash: string; data: string }) => T) {
  const chunks: Buffer[] = [];
  const gatherer = {
    ...finish(() => ({ hash: `sha${algorithm.slice(-3)}`, data: Buffer.concat(chunks).toString('base64') })),
    update(chunk: string): unknown {
      chunks.push(Buffer.from(chunk));
      return gatherer;
    },
  };
  return gatherer;
}

const keyFields = (key: Material) => ({
  key: bytesOf(key).toString(),
  pss: typeof key === 'object' && 'padding' in key && key.padding === PSS_PADDING,
});

// The worker's Rust has every algorithm but ES512.
const p521 = () => library<typeof curves>('p521').p521;
const P521_OPTIONS = { format: 'der', lowS: false } as const;
const isP521 = (key: KeyInfo) => key.details.namedCurve === 'secp521r1';
const bytes = (base64: string | null) => new Uint8Array(Buffer.from(base64 ?? '', 'base64'));

function sign(input: Signing): string {
  const key = compute('keyInfo', input.key);
  if (!isP521(key)) return compute('sign', input);
  return Buffer.from(p521().sign(bytes(input.data), bytes(key.private), P521_OPTIONS)).toString('base64');
}

function verify(input: Signing, signature: string): boolean {
  const key = compute('keyInfo', input.key);
  if (!isP521(key)) return compute('verify', [input, signature]);
  return p521().verify(bytes(signature), bytes(input.data), bytes(key.public), P521_OPTIONS);
}

export const signing = {
  KeyObject,
  constants: { RSA_PKCS1_PSS_PADDING: PSS_PADDING, RSA_PSS_SALTLEN_DIGEST: -1 },
  createSecretKey: (key: Material) => new KeyObject('secret', bytesOf(key)),
  createPrivateKey: (key: Material) => asymmetricKey('private', key),
  createPublicKey: (key: Material) => asymmetricKey('public', key),
  // These give base64, the one encoding that jsonwebtoken asks for.
  createHmac: (algorithm: string, key: Material) => gathering(algorithm, (input) => ({
    digest: () => compute('hmac', { ...input(), key: bytesOf(key).toString('base64') }),
  })),
  createSign: (algorithm: string) => gathering(algorithm, (input) => ({
    sign: (key: Material) => sign({ ...input(), ...keyFields(key) }),
  })),
  createVerify: (algorithm: string) => gathering(algorithm, (input) => ({
    verify: (key: Material, signature: string) => verify({ ...input(), ...keyFields(key) }, signature),
  })),
};
