import type { Redis } from "ioredis";
import { fieldsOf } from "../connection/replies";
import { readPackageFile } from "../package-file";

/** The scripts as one Redis Functions library. */
export interface Library {
  readonly name: string;
  readonly code: string;
}

export type LibraryState = "current" | "different" | "missing";

export function readLibrary(): Library {
  const code = readPackageFile("dist-lua/functions.lua");
  const name = /^#!lua name=(\w+)/.exec(code)?.[1];
  if (name === undefined) throw new Error("dist-lua/functions.lua does not name its library");
  return { name, code };
}

export async function libraryState(redis: Redis, { name, code }: Library): Promise<LibraryState> {
  const [found] = (await redis.call("FUNCTION", "LIST", "LIBRARYNAME", name, "WITHCODE")) as unknown[];
  if (found === undefined) return "missing";
  return fieldsOf(found).get("library_code") === code ? "current" : "different";
}
