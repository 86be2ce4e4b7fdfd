import type { Config } from "../cache/config";
import { InvalidArgumentError } from "../errors";
import { invalid } from "../input/invalid";
import type { CacheKey } from "../input/key";
import { Backlog } from "./backlog";
import { drain } from "./drain";
import { Flusher } from "./flusher";
import { settingsOf, type Options } from "./options";
import { SetAside } from "./set-aside";
import type { WriteBehind } from "./types";
import { Writer } from "./writer";

/** From here on the cache's misses look at pending changes, and with a `flush` this process flushes them. */
export function writeBehind(config: Config, options: Options | undefined): WriteBehind<unknown, CacheKey> {
  const settings = settingsOf(options);
  const { core, name } = config.space;
  const backlog = Backlog.of(config.space);
  if (settings.flush) {
    if (backlog.flushers.has(config.schema)) {
      throw new InvalidArgumentError(`Cache ${name} already has a flush: keep the result of writeBehind()`);
    }
    backlog.flushers.set(config.schema, new Flusher(backlog, config, settings, settings.flush));
  }
  if (settings.migrate) backlog.migrations.set(config, settings.migrate);
  const writer = new Writer(backlog, config, settings);
  const aside = new SetAside(backlog, config);
  const whileOpen =
    <Args extends unknown[], Result>(method: (...args: Args) => Promise<Result>) =>
    async (...args: Args): Promise<Result> => {
      core.life.checkOpen();
      return method(...args);
    };
  return {
    set: whileOpen((key: CacheKey, value: unknown) => {
      if (value === undefined || value === null) throw invalid("value", "given (or use delete)", value);
      return writer.write(key, value);
    }),
    delete: whileOpen((key: CacheKey) => writer.write(key, undefined)),
    drain: whileOpen((given) => drain(backlog, given)),
    ready: whileOpen(() => core.ready().then(() => backlog.eviction.now())),
    stats: whileOpen(() => backlog.shards.stats()),
    listSetAside: whileOpen((given) => aside.list(given)),
    retry: whileOpen((keys) => aside.retry(keys)),
    discard: whileOpen((keys) => aside.discard(keys)),
  };
}
