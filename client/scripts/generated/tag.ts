// Generated from lua-src/ by `npm run build:lua`. Do not edit.
import type { Script } from "../script";

export const tag = {
  /**
   * Deletes every entry that carries a tag, loads in flight included, by deleting the tag's token.
   * @param tag The tag's key.
   */
  delete: {
    name: "tag.delete",
    sha1: "24b4bb22a3db8ded63b01a7f471427795f1aa7b5",
    readOnly: false,
    args: [],
    payloads: [],
    settings: ["channel"],
    channels: ["channel"],
    source: "-- tag.delete, generated from lua-src/tag/delete.ts\n--\n-- Deletes every entry that carries a tag, loads in flight included, by deleting the tag's token.\n--\n-- EVALSHA sha1 numkeys tag... channel\n--\n-- KEYS, 1 to 1000:\n--   tag: The tag's key.\n-- ARGV, once:\n--   channel: `<prefix>e:<cache>`, where each key is `<prefix>t:<cache>:<tag>`. The cache's channel.\n-- Reply, an array with an error or one of these for each key:\n--   \"deleted\"\n\nlocal KEYS, ARGV = KEYS, ARGV\nlocal current = 1\nlocal keyFailure\n\nlocal function run(KEYS2, ARGV2, count, channel)\n  local redis_call = redis.call\n  for index = current, count do\n    current = index\n    local tag = KEYS2[index]\n    redis_call(\"DEL\", tag)\n    redis_call(\"PUBLISH\", channel, tag)\n    KEYS2[index] = \"deleted\"\n  end\nend\n\nlocal count = #KEYS\nif count < 1 or count > 1000 then\n  return {err = \"BADARG tag.delete: expected 1 to 1000 keys\"}\nend\nif #ARGV ~= 1 + count * 0 then\n  return {err = \"BADARG tag.delete: expected 1 shared argument(s), then 0 for each key\"}\nend\nlocal channel = ARGV[1]\nchannel = (string.find(channel, \"e:[%w_.-]+$\", 1)) ~= nil and channel or nil\nif channel == nil then\n  return {err = \"BADARG tag.delete: channel must be `<prefix>e:<cache>`, where each key is `<prefix>t:<cache>:<tag>`\"}\nend\nlocal at = string.find(channel, \"e:[^:]*$\")\nlocal start = string.sub(channel, 1, at - 1) .. \"t\" .. string.sub(channel, at + 1, #channel) .. \":\"\nfor index = 1, count do\n  if not ((string.find(KEYS[index], start, 1, true)) == 1) then\n    return {err = \"BADARG tag.delete: channel must be `<prefix>e:<cache>`, where each key is `<prefix>t:<cache>:<tag>`\"}\n  end\nend\nif not (redis.acl_check_cmd == nil or redis.acl_check_cmd(\"PUBLISH\", channel, \"\")) then\n  return {err = \"NOPERM tag.delete: this user may not publish to channel: allow PUBLISH and the channel in its ACL\"}\nend\nwhile current <= count do\n  local ok, thrown = pcall(run, KEYS, ARGV, count, channel)\n  if ok then\n    break\n  end\n  if keyFailure == nil then\n    --- Puts one key's failure in its place in the reply, with the error code first.\n    keyFailure = function(script, thrown2)\n      -- Lua's own errors, and some from Redis 6, begin with a position.\n      local text = string.gsub(type(thrown2) == \"table\" and thrown2.err ~= nil and thrown2.err or tostring(thrown2), \"^@?user_%a+: ?%d+: %-?\", \"\")\n      local code, cause = string.match(text, \"^(%u%u+) (.*)$\")\n      if code == nil then\n        return {err = \"ERR \" .. script .. \": \" .. text}\n      end\n      return {err = code == \"BADARG\" and \"BADARG \" .. script .. \": \" .. cause or text}\n    end\n  end\n  KEYS[current] = keyFailure(\"tag.delete\", thrown)\n  current = current + 1\nend\nreturn KEYS",
  } as Script<
    [],
    {
      /** The cache's channel. */
      channel: string;
    },
    "deleted"
  >,

  /**
   * Adds a cache to the list of those that have tags, by which a tag is deleted in every cache. Call it after `ensure`
   * has made a token and before you use it, so that whoever finds the list lost will find the token by a scan.
   * @param list The list, `<prefix>g:tagged`.
   * @param name The cache's name, or a scan's mark: `?<time>` before it, and `!<time>` after it has added what it found.
   */
  enlist: {
    name: "tag.enlist",
    sha1: "902b271724a5a1a5577eeab8d343f776d7bff116",
    readOnly: false,
    args: ["name"],
    payloads: [],
    settings: [],
    channels: [],
    source: "-- tag.enlist, generated from lua-src/tag/enlist.ts\n--\n-- Adds a cache to the list of those that have tags, by which a tag is deleted in every cache. Call it after `ensure`\n-- has made a token and before you use it, so that whoever finds the list lost will find the token by a scan.\n--\n-- EVALSHA sha1 numkeys list... (name)...\n--\n-- KEYS, 1 to 1000:\n--   list: The list, `<prefix>g:tagged`.\n-- ARGV, for each key:\n--   name: up to 16,384 printable ASCII characters, without space, `,` or `|`. The cache's name, or a scan's mark: `?<time>` before it, and `!<time>` after it has added what it found.\n-- Reply, an array with an error or one of these for each key:\n--   \"listed\"\n\nlocal KEYS, ARGV = KEYS, ARGV\nlocal current = 1\nlocal keyFailure\n\nlocal function run(KEYS2, ARGV2, count, stride)\n  local redis_call = redis.call\n  for index = current, count do\n    current = index\n    local at = (index - 1) * stride + 1\n    local name = ARGV2[at]\n    local list = KEYS2[index]\n    redis_call(\"HSET\", list, name, \"\")\n    KEYS2[index] = \"listed\"\n  end\nend\n\nlocal count = #KEYS\nif count < 1 or count > 1000 then\n  return {err = \"BADARG tag.enlist: expected 1 to 1000 keys\"}\nend\nlocal stride = 1\nif #ARGV ~= 0 + count then\n  if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= \"ditto\" then\n    return {err = \"BADARG tag.enlist: expected 0 shared argument(s), then 1 for each key\"}\n  end\n  stride = 0\nend\nlocal name\nlocal nameText\n-- Nothing can be undone, so every key's arguments are checked before the first key runs.\nfor at = 1, (count - 1) * stride + 1, 1 do\n  if ARGV[at] ~= nameText then\n    nameText = ARGV[at]\n    name = nameText\n    name = #name <= 16384 and (string.find(name, \"^[!-+.-{}~-]*$\", 1)) ~= nil and name or nil\n    if name == nil then\n      return {err = \"BADARG tag.enlist: name must be up to 16,384 printable ASCII characters, without space, `,` or `|`\"}\n    end\n  end\nend\nwhile current <= count do\n  local ok, thrown = pcall(run, KEYS, ARGV, count, stride)\n  if ok then\n    break\n  end\n  if keyFailure == nil then\n    --- Puts one key's failure in its place in the reply, with the error code first.\n    keyFailure = function(script, thrown2)\n      -- Lua's own errors, and some from Redis 6, begin with a position.\n      local text = string.gsub(type(thrown2) == \"table\" and thrown2.err ~= nil and thrown2.err or tostring(thrown2), \"^@?user_%a+: ?%d+: %-?\", \"\")\n      local code, cause = string.match(text, \"^(%u%u+) (.*)$\")\n      if code == nil then\n        return {err = \"ERR \" .. script .. \": \" .. text}\n      end\n      return {err = code == \"BADARG\" and \"BADARG \" .. script .. \": \" .. cause or text}\n    end\n  end\n  KEYS[current] = keyFailure(\"tag.enlist\", thrown)\n  current = current + 1\nend\nreturn KEYS",
  } as Script<
    [name: string],
    void,
    "listed"
  >,

  /**
   * Returns a tag's token, making one if it has none. Call it before the load and store the token with the
   * entry, which is valid only while the tag's key still holds that token. Losing the key is therefore safe.
   * @param tag The tag's key.
   * @param candidate The random part of a new token.
   * @param keepFor The token lives at least this long from now: as long as the entry can.
   * @returns Up to 16,384 printable ASCII characters, without space, `,` or `|`. Percent-encode anything else.
   */
  ensure: {
    name: "tag.ensure",
    sha1: "dd5b25fb92ff3f83a9d65021f1258fb49e22534e",
    readOnly: false,
    args: ["candidate", "keepFor"],
    payloads: [],
    settings: ["notBefore"],
    channels: [],
    source: "-- tag.ensure, generated from lua-src/tag/ensure.ts\n--\n-- Returns a tag's token, making one if it has none. Call it before the load and store the token with the\n-- entry, which is valid only while the tag's key still holds that token. Losing the key is therefore safe.\n--\n-- EVALSHA sha1 numkeys tag... notBefore (candidate keepFor)...\n--\n-- KEYS, 1 to 1000:\n--   tag: The tag's key.\n-- ARGV, once:\n--   notBefore: whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds. An older token is replaced: the time at which the node started from a snapshot, or 0.\n-- ARGV, for each key:\n--   candidate: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The random part of a new token.\n--   keepFor: whole milliseconds, from 1 to ten years. The token lives at least this long from now: as long as the entry can.\n-- Reply, an array with an error or one of these for each key:\n--   string\n-- Up to 16,384 printable ASCII characters, without space, `,` or `|`. Percent-encode anything else.\n\nlocal KEYS, ARGV = KEYS, ARGV\nlocal current = 1\nlocal keyFailure\n\nlocal function run(KEYS2, ARGV2, count, stride, notBefore)\n  local clockMillis\n  local clockMicros\n  local redis_pcall = redis.pcall\n  local string_find = string.find\n  local string_sub = string.sub\n  local string_match = string.match\n  local string_gsub = string.gsub\n  local redis_call = redis.call\n  local string_format = string.format\n  for index = current, count do\n    current = index\n    local at = (index - 1) * stride + 2\n    local candidate = ARGV2[at]\n    local keepFor = ARGV2[at + 1]\n    -- ensure\n    do\n      local tag = KEYS2[index]\n      local current2 = redis_pcall(\"GET\", tag)\n      local both = type(current2) == \"string\"\n      if both then\n        local tokenMadeAt\n        -- tokenMadeAt\n        do\n          local at2 = string_find(current2, \"-\", 3, true)\n          local dash = (at2 or 0) - 1\n          if string_sub(current2, 1, 2) ~= \"1G\" or dash < 0 then\n            tokenMadeAt = -1\n          else\n            local wholeNumber\n            -- wholeNumber\n            do\n              local text = string_sub(current2, 3, dash)\n              local end2 = #text\n              local decimal = string_match(text, \"^%d+\", 1)\n              if decimal == nil or #decimal ~= end2 - 0 or #decimal > 16 then\n                wholeNumber = nil\n              else\n                wholeNumber = decimal * 1\n              end\n            end\n            tokenMadeAt = wholeNumber or -1\n          end\n        end\n        both = tokenMadeAt >= notBefore\n      end\n      if both and (#current2 <= 100 and (string_gsub(current2, \"[%w_-]\", \"\")) == \"\") then\n        if redis_call(\"PTTL\", tag) < keepFor then\n          local text = string_format(\"%d\", keepFor)\n          -- \"%d\" is several times faster than \"%.0f\", but where it holds only 32 bits it writes at most 11 characters.\n          local digits = (keepFor * keepFor < 1000000000000000000 or #text > 11) and text or string_format(\"%.0f\", keepFor)\n          redis_call(\"PEXPIRE\", tag, digits)\n        end\n        KEYS2[index] = current2\n      else\n        local token\n        -- writeTagToken\n        do\n          local madeAt\n          -- now\n          do\n            if clockMillis == nil then\n              -- Arithmetic is cheaper than a call of `math.floor`.\n              local micros\n              -- nowMicros\n              do\n                if clockMicros == nil then\n                  local time = redis_call(\"TIME\")\n                  clockMicros = time[1] * 1000000 + time[2]\n                end\n                micros = clockMicros\n              end\n              clockMillis = (micros - micros % 1000) / 1000\n            end\n            madeAt = clockMillis\n          end\n          local text = string_format(\"%d\", madeAt)\n          -- \"%d\" is several times faster than \"%.0f\", but where it holds only 32 bits it writes at most 11 characters.\n          local digits = (madeAt * madeAt < 1000000000000000000 or #text > 11) and text or string_format(\"%.0f\", madeAt)\n          token = \"1G\" .. digits .. \"-\" .. candidate\n        end\n        local text = string_format(\"%d\", keepFor)\n        -- \"%d\" is several times faster than \"%.0f\", but where it holds only 32 bits it writes at most 11 characters.\n        local digits = (keepFor * keepFor < 1000000000000000000 or #text > 11) and text or string_format(\"%.0f\", keepFor)\n        redis_call(\"SET\", tag, token, \"PX\", digits)\n        KEYS2[index] = token\n      end\n    end\n  end\nend\n\nlocal count = #KEYS\nif count < 1 or count > 1000 then\n  return {err = \"BADARG tag.ensure: expected 1 to 1000 keys\"}\nend\nlocal stride = 2\nif #ARGV ~= 1 + count * 2 then\n  if #ARGV ~= 4 + (count - 1) * 0 or ARGV[#ARGV] ~= \"ditto\" then\n    return {err = \"BADARG tag.ensure: expected 1 shared argument(s), then 2 for each key\"}\n  end\n  stride = 0\nend\nlocal notBefore = ARGV[1]\n-- asInstant\ndo\n  -- Ten digits are a date in seconds, and sixteen one in microseconds.\n  local temp\n  if #notBefore == 10 then\n    temp = nil\n  else\n    -- wholeArgument\n    do\n      -- Settings that are off are 0, and a command for one key spends most of its time on settings.\n      if notBefore == \"0\" then\n        temp = 0\n      else\n        local value = (string.find(notBefore, \"^%d+$\", 1)) ~= nil and notBefore * 1 or -1\n        temp = value >= 0 and value <= 99999999999999 and value or nil\n      end\n    end\n  end\n  notBefore = temp\nend\nif notBefore == nil then\n  return {err = \"BADARG tag.ensure: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds\"}\nend\nlocal candidate\nlocal candidateText\nlocal keepFor\nlocal keepForText\n-- Nothing can be undone, so every key's arguments are checked before the first key runs.\nfor at = 2, (count - 1) * stride + 2, 2 do\n  if ARGV[at] ~= candidateText then\n    candidateText = ARGV[at]\n    candidate = candidateText\n    candidate = #candidate <= 64 and (string.find(candidate, \"^[a-z0-9A-Z_-]+$\", 1)) ~= nil and candidate or nil\n    if candidate == nil then\n      return {err = \"BADARG tag.ensure: candidate must be 1 to 64 letters, digits, `_` or `-`, unique to its owner\"}\n    end\n  end\n  if ARGV[at + 1] ~= keepForText then\n    keepForText = ARGV[at + 1]\n    keepFor = keepForText\n    -- wholeArgument\n    do\n      local value = (string.find(keepFor, \"^%d+$\", 1)) ~= nil and keepFor * 1 or -1\n      keepFor = value >= 1 and value <= 315576000000 and value or nil\n    end\n    if keepFor == nil then\n      return {err = \"BADARG tag.ensure: keepFor must be whole milliseconds, from 1 to ten years\"}\n    end\n  end\n  ARGV[at + 1] = keepFor\nend\nwhile current <= count do\n  local ok, thrown = pcall(run, KEYS, ARGV, count, stride, notBefore)\n  if ok then\n    break\n  end\n  if keyFailure == nil then\n    --- Puts one key's failure in its place in the reply, with the error code first.\n    keyFailure = function(script, thrown2)\n      -- Lua's own errors, and some from Redis 6, begin with a position.\n      local text = string.gsub(type(thrown2) == \"table\" and thrown2.err ~= nil and thrown2.err or tostring(thrown2), \"^@?user_%a+: ?%d+: %-?\", \"\")\n      local code, cause = string.match(text, \"^(%u%u+) (.*)$\")\n      if code == nil then\n        return {err = \"ERR \" .. script .. \": \" .. text}\n      end\n      return {err = code == \"BADARG\" and \"BADARG \" .. script .. \": \" .. cause or text}\n    end\n  end\n  KEYS[current] = keyFailure(\"tag.ensure\", thrown)\n  current = current + 1\nend\nreturn KEYS",
  } as Script<
    [candidate: string, keepFor: number],
    {
      /** An older token is replaced: the time at which the node started from a snapshot, or 0. */
      notBefore: number;
    },
    string
  >,

  /**
   * Lists the caches that have tags. The list is complete only if it has both marks of one scan, whose time is not
   * before the node's `notBefore`.
   * @param list The list, `<prefix>g:tagged`.
   * @returns Caches' names, and scans' marks.
   */
  listed: {
    name: "tag.listed",
    sha1: "2d0ce38595a47212d763077cbfa77f7d190a44b3",
    readOnly: true,
    args: [],
    payloads: [],
    settings: [],
    channels: [],
    source: "-- tag.listed, generated from lua-src/tag/listed.ts\n--\n-- Lists the caches that have tags. The list is complete only if it has both marks of one scan, whose time is not\n-- before the node's `notBefore`.\n--\n-- EVALSHA sha1 numkeys list...\n--\n-- KEYS, 1 to 1000:\n--   list: The list, `<prefix>g:tagged`.\n-- Reply, an array with an error or one of these for each key:\n--   string[]\n-- Caches' names, and scans' marks.\n\nlocal KEYS, ARGV = KEYS, ARGV\nlocal current = 1\nlocal keyFailure\n\nlocal function run(KEYS2, ARGV2, count)\n  local redis_call = redis.call\n  for index = current, count do\n    current = index\n    -- listed\n    do\n      local list = KEYS2[index]\n      local fields = redis_call(\"HGETALL\", list)\n      local names = {}\n      do\n        local at = 0\n        while at < #fields do\n          names[#names + 1] = fields[at + 1]\n          at = at + 2\n        end\n      end\n      KEYS2[index] = names\n    end\n  end\nend\n\nlocal count = #KEYS\nif count < 1 or count > 1000 then\n  return {err = \"BADARG tag.listed: expected 1 to 1000 keys\"}\nend\nif #ARGV ~= 0 + count * 0 then\n  return {err = \"BADARG tag.listed: expected 0 shared argument(s), then 0 for each key\"}\nend\nwhile current <= count do\n  local ok, thrown = pcall(run, KEYS, ARGV, count)\n  if ok then\n    break\n  end\n  if keyFailure == nil then\n    --- Puts one key's failure in its place in the reply, with the error code first.\n    keyFailure = function(script, thrown2)\n      -- Lua's own errors, and some from Redis 6, begin with a position.\n      local text = string.gsub(type(thrown2) == \"table\" and thrown2.err ~= nil and thrown2.err or tostring(thrown2), \"^@?user_%a+: ?%d+: %-?\", \"\")\n      local code, cause = string.match(text, \"^(%u%u+) (.*)$\")\n      if code == nil then\n        return {err = \"ERR \" .. script .. \": \" .. text}\n      end\n      return {err = code == \"BADARG\" and \"BADARG \" .. script .. \": \" .. cause or text}\n    end\n  end\n  KEYS[current] = keyFailure(\"tag.listed\", thrown)\n  current = current + 1\nend\nreturn KEYS",
  } as Script<
    [],
    void,
    string[]
  >,
};
