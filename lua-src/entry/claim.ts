import type { Count, Key, Token } from "../runtime/types";
import { LOAD, readOrClaim, type ClaimReply, type ClaimSettings, type InheritedReply } from "./claiming";

/**
 * `getOrClaim`, for a client that stores slow loads too. A lease's record stays for a minute after it has lapsed, and
 * whoever takes it over inherits its token. Both loads may then fill, and whichever ends first is stored.
 *
 * A fourth element after `load` or `refresh` is that token: use it in place of your own. Renew with `hold`.
 * `1` is short for a `load` that stands alone, the usual reply.
 *
 * @param key The entry.
 * @param lease The token under which you would load. Different keys may share one.
 * @param ignore The fill time of a record to treat as missing: its tag is dead, or it cannot be decoded.
 * @allowOom
 */
export default function claim(
  key: Key,
  lease: Token,
  ignore: Count | undefined,
  settings: ClaimSettings,
): 1 | ClaimReply | InheritedReply {
  const reply = readOrClaim(key, lease, ignore, settings, "inherit");
  return reply === LOAD ? 1 : reply;
}
