// The vocabulary of script signatures. The build checks each argument by the name of its type.

/** The name of a Redis key. Only a script's first parameter has this type. */
export type Key = string & { readonly isKey: true };

/** The name of a pub/sub channel. */
export type Channel = string;

/** 1 to 64 letters, digits, `_` or `-`, unique to its owner. */
export type Token = string;

/** Up to 16,384 printable ASCII characters, without space, `,` or `|`. Percent-encode anything else. */
export type Label = string;

/** Any bytes, the empty string included. */
export type Bytes = string;

/** Whole milliseconds, from 0 to ten years. */
export type Millis = number;

/** Whole milliseconds, from 1 to ten years. */
export type Lifetime = number;

/** Whole milliseconds since 1970 on Redis's clock. */
export type Instant = number;

/** A whole number from 0 to 2^53 - 1. */
export type Count = number;

/** A number from 0 to 1. */
export type Share = number;

/** A whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros. */
export type Version = string;
