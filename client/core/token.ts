import { randomBytes } from "node:crypto";

const PROCESS = randomBytes(9).toString("base64url");
let issued = 0;

/** A token that no other call, in any process, is given. */
export function newToken(): string {
  return PROCESS + String(issued++);
}
