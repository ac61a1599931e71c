// `TextEncoder` and `TextDecoder`.
import { binaryBody } from '../http';
import { compute } from './native';

export class TextEncoder {
  readonly encoding = 'utf-8';

  encode(text: unknown = ''): Uint8Array {
    return new Uint8Array(Buffer.from(String(text)));
  }
}

export class TextDecoder {
  readonly encoding: string;
  readonly fatal: boolean;
  readonly ignoreBOM: boolean;

  constructor(label = 'utf-8', { fatal = false, ignoreBOM = false } = {}) {
    this.encoding = compute('decode', { label, data: '', fatal: false, keepBom: false }).encoding;
    this.fatal = Boolean(fatal);
    this.ignoreBOM = Boolean(ignoreBOM);
  }

  decode(bytes: unknown = new Uint8Array()): string {
    const data = binaryBody(bytes)?.base64;
    if (data === undefined) throw new TypeError('decode takes an ArrayBuffer or a view of one');
    return compute('decode', { label: this.encoding, data, fatal: this.fatal, keepBom: this.ignoreBOM }).text;
  }
}
