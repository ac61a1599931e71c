// Computes crypto-js's hashes in native code. QuickJS is about a hundred times slower at it than Node.
import type { Bytes, Hash } from '../protocol';
import { isObject } from '../values';
import { compute } from './native';

type Helper = (message: unknown, key?: unknown) => unknown;

interface CryptoJs {
  [helper: string]: unknown;
  lib: { WordArray: { create(words: number[]): unknown } };
}

const HASHES: Record<string, Hash> = { MD5: 'md5', SHA1: 'sha1', SHA256: 'sha256', SHA512: 'sha512' };

/** Replaces helpers such as `SHA256` and `HmacSHA256`. An unusual argument still goes to crypto-js's own code. */
export function hashNatively(cryptoJs: CryptoJs): void {
  const { WordArray } = cryptoJs.lib;
  for (const [name, hash] of Object.entries(HASHES)) {
    const [plain, keyed] = [cryptoJs[name], cryptoJs[`Hmac${name}`]] as [Helper, Helper];
    cryptoJs[name] = (message: unknown, settings?: unknown) => {
      const data = bytesOf(message);
      return data ? WordArray.create(compute('digest', { hash, key: null, data })) : plain(message, settings);
    };
    cryptoJs[`Hmac${name}`] = (message: unknown, secret: unknown) => {
      const [data, key] = [bytesOf(message), bytesOf(secret)];
      return data && key ? WordArray.create(compute('digest', { hash, key, data })) : keyed(message, secret);
    };
  }
}

function bytesOf(value: unknown): Bytes | undefined {
  // crypto-js throws an error of its own for half of a surrogate pair.
  if (typeof value === 'string') return /\p{Surrogate}/u.test(value) ? undefined : { text: value };
  if (!isObject(value) || !Array.isArray(value.words) || !Number.isInteger(value.sigBytes)) return undefined;
  const length = value.sigBytes as number;
  if (length < 0 || value.words.length !== Math.ceil(length / 4)) return undefined;
  return { words: [Array.from(value.words as number[], (word) => word | 0), length] };
}
