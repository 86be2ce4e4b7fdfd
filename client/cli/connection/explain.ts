import { BreakwaterError, RedisRefusedError, RedisUnavailableError } from "../../errors";
import { messageOf } from "../errors";
import type { Target } from "./target";

const REFUSALS: [RegExp, string][] = [
  [/^NOAUTH/, "needs a password"],
  [/^WRONGPASS|invalid password/, "refused the user name or password"],
  [/^NOPERM/, "denies this ACL user a command"],
  [/^READONLY/, "is a replica; give the primary's address"],
  [/unknown command .function/i, "has no Functions, which need Redis 7"],
];

const OUTAGES: [RegExp, string][] = [
  [/ECONNREFUSED/, "refused the connection; is Redis running there?"],
  [/ENOTFOUND|EAI_AGAIN/, "has a host name that does not resolve"],
  [/ENOENT/, "is not a socket that exists"],
  [
    /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/,
    "has a certificate from an unknown authority; pass it with --ca",
  ],
  [/certificate required/i, "asks for a client certificate; pass --cert and --key"],
  [/wrong version number|packet length/i, "does not speak TLS; use redis://"],
];

export function isReplyError(error: unknown): error is Error {
  return error instanceof Error && error.name === "ReplyError";
}

/** Turns what ioredis threw into one line that names the server and the cause. */
export function explain(error: unknown, server: string, target: Target): BreakwaterError {
  if (error instanceof BreakwaterError) return error;
  if (isReplyError(error)) {
    // Redis quotes the arguments of a command that it does not know, and those of AUTH are secret.
    const reply = error.message.replace(/,? with args beginning with.*/s, "");
    const meaning = REFUSALS.find(([pattern]) => pattern.test(reply))?.[1] ?? "answered with an error";
    return new RedisRefusedError(`${server} ${meaning} (${reply})`);
  }
  return new RedisUnavailableError(`${server} ${outage(error, target)}`);
}

function outage(error: unknown, { tls, timeoutMs }: Target): string {
  const code = error instanceof Error && "code" in error ? String(error.code) : "";
  const text = `${code} ${messageOf(error)}`.trim();
  const known = OUTAGES.find(([pattern]) => pattern.test(text));
  if (known) return known[1];
  if (/ETIMEDOUT|timed out/i.test(text)) {
    return `did not answer within ${timeoutMs} ms; it may be frozen, firewalled${tls ? " or not speak TLS" : " or busy"}`;
  }
  if (/ECONNRESET|EPIPE|Connection is closed/.test(text)) {
    return `closed the connection; ${tls ? "it may need --cert and --key" : "if it speaks TLS, use rediss://"}`;
  }
  return `cannot be reached (${text})`;
}
