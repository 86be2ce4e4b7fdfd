import type { Redis } from "ioredis";
import { build } from "../../../tools/build/build";
import { fixture } from "../../tools/build/fixture";

export { script } from "../../tools/build/fixture";

type Word = string | number | Buffer;

/** Builds these scripts, named by their file in one group, and calls them as any client would. */
export function compiled(scripts: Record<string, string>) {
  const project = fixture(
    Object.fromEntries(Object.entries(scripts).map(([name, text]) => [`demo/${name}.ts`, text])),
  );
  const { problems } = build(project.root, "write");
  if (problems.length > 0) throw new Error(problems.join("\n"));
  const entries = project.manifest().scripts;
  const entry = (name: string) => entries.find(({ file }) => file === `demo/${name}.lua`)!;
  return {
    library: project.read("dist-lua/functions.lua"),
    run: (redis: Redis, name: string, keys: string[], ...args: Word[]) =>
      redis.eval(project.read(`dist-lua/${entry(name).file}`), keys.length, ...keys, ...args) as Promise<
        unknown[]
      >,
    fcall: (redis: Redis, name: string, keys: string[], ...args: Word[]) =>
      redis.fcall(entry(name).function, keys.length, ...keys, ...args) as Promise<unknown[]>,
  };
}

export async function isRedis7(redis: Redis) {
  return Number(/redis_version:(\d+)/.exec(await redis.info("server"))?.[1]) >= 7;
}
