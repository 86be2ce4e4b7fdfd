/// <reference lib="es2024.string" />
import { isUint8Array } from "node:util/types";
import { invalid } from "../input/invalid";
import { checkFunction } from "../input/options";
import { show } from "../input/show";
import { fromBase64, toBase64 } from "./base64";
import type { Codec, PayloadCodec } from "./codec";
import { messageOf, UnreadablePayloadError } from "./errors";
import { CUSTOM_BYTES, CUSTOM_TEXT, isRecord, withinSizeLimit } from "./format";
import { TypedJson } from "./json-codec";
import { Refusal } from "./refusal";

export type { Codec, PayloadCodec };

const DEFAULT = new TypedJson([]);

function mark(encoded: unknown): string {
  if (isUint8Array(encoded)) return CUSTOM_BYTES + toBase64(encoded);
  if (typeof encoded !== "string") {
    throw new Refusal(`codec.encode must return a string or a Uint8Array, not ${show(encoded)}`);
  }
  if (!encoded.isWellFormed()) throw new Refusal("codec.encode returned a lone surrogate, which UTF-8 lacks");
  return CUSTOM_TEXT + encoded;
}

function unmark(payload: string): string | Buffer {
  if (payload.startsWith(CUSTOM_TEXT)) return payload.slice(1);
  if (payload.startsWith(CUSTOM_BYTES)) return fromBase64(payload.slice(1));
  throw new TypeError("a custom codec did not write it");
}

function custom<V>(codec: Codec<V>): PayloadCodec<V> {
  return {
    encode(value) {
      if (value === undefined || value === null) return DEFAULT.encode(value);
      let payload: string;
      try {
        payload = mark(codec.encode(value));
      } catch (thrown) {
        throw Refusal.of(thrown).toError();
      }
      return withinSizeLimit(payload);
    },
    decode(payload) {
      if (payload === "" || payload === "null") return DEFAULT.decode<null | undefined>(payload);
      try {
        return codec.decode(unmark(payload) as string & Buffer);
      } catch (cause) {
        throw new UnreadablePayloadError(messageOf(cause), { cause });
      }
    },
  };
}

/** Checks a cache's `codec` option, and gives the codec that writes and reads its payloads. */
export function payloadCodec<V>(codec?: Codec<V>): PayloadCodec<V> {
  if (codec === undefined) return DEFAULT;
  if (codec instanceof TypedJson) return codec;
  if (!isRecord(codec)) throw invalid("codec", "{ encode, decode }", codec);
  for (const method of ["encode", "decode"]) checkFunction(codec[method], `codec.${method}`);
  return custom(codec);
}
