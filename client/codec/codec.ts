/** Turns a cache's values into text or bytes, and back. It never sees `null` or `undefined`. */
export interface Codec<V> {
  encode(value: V): string | Uint8Array;
  /** Gets a string if `encode` returned one, and otherwise a `Buffer`. The type lets either kind of decoder fit. */
  decode(data: string & Buffer): V;
}

/** A codec as the cache uses it: between any value, "not found" included, and the text after a record's header. */
export interface PayloadCodec<V> {
  /** @throws UnsupportedValueError */
  encode(value: V | null | undefined): string;
  /** @throws UnreadablePayloadError */
  decode(payload: string): V | null | undefined;
}
