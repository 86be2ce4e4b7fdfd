import { MAX_BYTES, TOO_LARGE } from "./format";

export function toBase64(view: ArrayBufferView): string {
  if (view.byteLength > MAX_BYTES) throw new RangeError(TOO_LARGE);
  return Buffer.from(view.buffer, view.byteOffset, view.byteLength).toString("base64");
}

export function fromBase64(text: unknown): Buffer {
  if (typeof text === "string" && text.length % 4 === 0) {
    const bytes = Buffer.from(text, "base64");
    // Node skips what is not base64, which leaves fewer bytes than the length promises.
    if (bytes.length === Buffer.byteLength(text, "base64")) return bytes;
  }
  throw new TypeError("its bytes are not base64");
}
