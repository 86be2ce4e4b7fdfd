// Generated from lua-src/ by `npm run build:lua`. Do not edit.
import type { Script } from "../script";

export const replica = {
  /**
   * Leaves a marker behind a client's writes, so that it can wait for replicas without blocking its connection.
   * On a second connection, `DEL` the marker and `WAIT`. If `DEL` answers 1, the replicas that `WAIT` counts have all
   * that this node had before the marker. A marker that is not deleted expires after a minute.
   * @param marker A new key on the node that took the writes.
   */
  mark: {
    name: "replica.mark",
    sha1: "13dcce50b0172d01564b4e0fa2ae0346bfdbbf14",
    readOnly: false,
    args: [],
    payloads: [],
    settings: [],
    channels: [],
    source: "-- replica.mark, generated from lua-src/replica/mark.ts\n--\n-- Leaves a marker behind a client's writes, so that it can wait for replicas without blocking its connection.\n-- On a second connection, `DEL` the marker and `WAIT`. If `DEL` answers 1, the replicas that `WAIT` counts have all\n-- that this node had before the marker. A marker that is not deleted expires after a minute.\n--\n-- EVALSHA sha1 numkeys marker...\n--\n-- KEYS, 1 to 1000:\n--   marker: A new key on the node that took the writes.\n-- Reply, an array with an error or one of these for each key:\n--   \"marked\"\n\nlocal KEYS, ARGV = KEYS, ARGV\nlocal current = 1\nlocal keyFailure\n\nlocal function run(KEYS2, ARGV2, count)\n  local redis_call = redis.call\n  for index = current, count do\n    current = index\n    local marker = KEYS2[index]\n    -- A full Redis allows SET only after another write, and still takes deletes, which must reach replicas too.\n    redis_call(\"PEXPIRE\", marker, \"60000\")\n    redis_call(\"SET\", marker, \"1\", \"PX\", \"60000\")\n    KEYS2[index] = \"marked\"\n  end\nend\n\nlocal count = #KEYS\nif count < 1 or count > 1000 then\n  return {err = \"BADARG replica.mark: expected 1 to 1000 keys\"}\nend\nif #ARGV ~= 0 + count * 0 then\n  return {err = \"BADARG replica.mark: expected 0 shared argument(s), then 0 for each key\"}\nend\nwhile current <= count do\n  local ok, thrown = pcall(run, KEYS, ARGV, count)\n  if ok then\n    break\n  end\n  if keyFailure == nil then\n    --- Puts one key's failure in its place in the reply, with the error code first.\n    keyFailure = function(script, thrown2)\n      -- Lua's own errors, and some from Redis 6, begin with a position.\n      local text = string.gsub(type(thrown2) == \"table\" and thrown2.err ~= nil and thrown2.err or tostring(thrown2), \"^@?user_%a+: ?%d+: %-?\", \"\")\n      local code, cause = string.match(text, \"^(%u%u+) (.*)$\")\n      if code == nil then\n        return {err = \"ERR \" .. script .. \": \" .. text}\n      end\n      return {err = code == \"BADARG\" and \"BADARG \" .. script .. \": \" .. cause or text}\n    end\n  end\n  KEYS[current] = keyFailure(\"replica.mark\", thrown)\n  current = current + 1\nend\nreturn KEYS",
  } as Script<
    [],
    void,
    "marked"
  >,
};
