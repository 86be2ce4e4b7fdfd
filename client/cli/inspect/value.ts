import { inspect } from "node:util";
import { CUSTOM_BYTES, CUSTOM_TEXT, TYPED } from "../../codec/format";
import { payloadCodec } from "../../codec/payload";

export interface Value {
  encoding: "json" | "typed-json" | "custom-text" | "custom-base64";
  bytes: number;
  /** Exactly as stored. */
  payload: string;
}

const ENCODINGS: Record<string, Value["encoding"]> = {
  [TYPED]: "typed-json",
  [CUSTOM_TEXT]: "custom-text",
  [CUSTOM_BYTES]: "custom-base64",
};

export function valueOf(payload: string): Value {
  return { encoding: ENCODINGS[payload.charAt(0)] ?? "json", bytes: Buffer.byteLength(payload), payload };
}

/** JSON is shown as it is, since parsing would round the large numbers of other languages. */
export function valueText({ encoding, payload }: Value): string {
  if (encoding === "json") return payload || "undefined";
  if (encoding !== "typed-json") return payload.slice(1);
  try {
    const whole = { depth: null, maxArrayLength: null, maxStringLength: null, breakLength: Infinity };
    return inspect(payloadCodec().decode(payload), { ...whole, compact: true });
  } catch {
    // It has one of the application's own types.
    return payload;
  }
}
