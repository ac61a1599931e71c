// Converts between bytes and Base64. The engine's own methods are far faster than the safe sandbox's `Buffer`.

interface NativeBase64 {
  fromBase64?(text: string): Uint8Array;
  prototype: { toBase64?(): string };
}

const { fromBase64: decode, prototype: { toBase64: encode } } = Uint8Array as NativeBase64;

export const fromBase64 = (text: string): Buffer => (decode ? Buffer.from(decode(text).buffer) : Buffer.from(text, 'base64'));

export function toBase64({ buffer, byteOffset, byteLength }: ArrayBufferView): string {
  return encode?.call(new Uint8Array(buffer, byteOffset, byteLength)) ?? Buffer.from(buffer, byteOffset, byteLength).toString('base64');
}
