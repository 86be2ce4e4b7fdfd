// The libraries that Redis adds to Lua.

/** @noSelf */
declare namespace cjson {
  /** Keeps only 14 digits of a number. */
  function encode(value: unknown): string;
  function decode(text: string): unknown;
}

/**
 * Results are signed 32-bit numbers.
 * @noSelf
 */
declare namespace bit {
  function tobit(value: number): number;
  function tohex(value: number, length?: number): string;
  function bnot(value: number): number;
  function band(...values: number[]): number;
  function bor(...values: number[]): number;
  function bxor(...values: number[]): number;
  function lshift(value: number, by: number): number;
  function rshift(value: number, by: number): number;
  function arshift(value: number, by: number): number;
  function rol(value: number, by: number): number;
  function ror(value: number, by: number): number;
}

/** @noSelf */
declare namespace struct {
  function pack(format: string, ...values: (string | number)[]): string;
  function unpack(format: string, bytes: string, from?: number): LuaMultiReturn<(string | number)[]>;
  function size(format: string): number;
}
