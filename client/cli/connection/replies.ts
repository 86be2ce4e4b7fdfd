import { isReplyError } from "./explain";

/** A RESP2 reply of alternating names and values. */
export function fieldsOf(reply: unknown): Map<string, unknown> {
  const list: unknown[] = Array.isArray(reply) ? reply : [];
  return new Map(list.flatMap((name, index) => (index % 2 === 0 ? [[String(name), list[index + 1]]] : [])));
}

/** `undefined` when this user or server lacks the command. */
export async function ifAllowed<T>(reply: Promise<T>): Promise<T | undefined> {
  try {
    return await reply;
  } catch (error) {
    if (isReplyError(error) && /^NO(PERM|PROTO)|unknown (sub)?command/i.test(error.message)) return undefined;
    throw error;
  }
}
