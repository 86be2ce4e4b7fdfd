-- behind.take, generated from lua-src/behind/take.ts
--
-- Takes the shard's lease and reads the rows at the front of its queue, and up to four set-aside rows that are
-- due another try. They all stay until `settle`. Both lists are empty if another flusher holds the lease.
--
-- EVALSHA sha1 numkeys key... leaseFor retryAfter (owner mostRows mostBytes)...
--
-- KEYS, 1 to 1000:
--   key: The shard.
-- ARGV, once:
--   leaseFor: whole milliseconds, from 1 to ten years. How long the lease lasts unless it is renewed.
--   retryAfter: whole milliseconds, from 1 to ten years. How long a row stays aside before it is tried again.
-- ARGV, for each key:
--   owner: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The flusher's token, new for each batch.
--   mostRows: a whole number from 0 to 2^53 - 1. The most pending rows to read, up to 10,000.
--   mostBytes: a whole number from 0 to 2^53 - 1. The most bytes of ids and payloads to read. A first row may be larger.
-- Reply, an array with an error or one of these for each key:
--   [pending: [id: bytes, keyType: string, version: number, schema: string, failure: string, payload: bytes][], aside: [id: bytes, keyType: string, version: number, schema: string, failure: string, payload: bytes][]]

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride, leaseFor, retryAfter)
  --- Ends this key's run with a BADARG error. Earlier writes are not undone, so refuse first.
  local function refuse(message)
    error("BADARG " .. message, 0)
  end

  --- The shards that this command has met. One is taken out until it is saved, so a key that fails leaves no half change.
  local known = {}

  --- Unlike an entry, a shard cannot be loaded again, so what is not understood is left as it is.
  local function unreadable()
    error("UNREADABLE the write-behind shard holds another format", 0)
  end

  --- The value of digits that a pattern has matched.
  local function exact(matched)
    local value = matched * 1
    return value < 9007199254740992 and value or unreadable()
  end

  local function fetchShard(key)
    local raw = redis.pcall("HGET", key, "state")
    -- TYPE raises the error again if the cause was a missing permission for the key.
    if (raw == false or type(raw) == "table" and raw.err ~= nil) and redis.call("TYPE", key).ok ~= "none" then
      unreadable()
    end
    local version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner = string.match(raw == false and "1,0,0,0,0,0,0,0,0,0,0," or raw, "^1,(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),([%w_-]*)$")
    if owner == nil then
      unreadable()
    end
    return {key = key, lastVersion = exact(version), bytes = exact(bytes), deferrals = exact(deferrals), pending = {name = "p", size = exact(size), head = exact(head), tail = exact(tail)}, aside = {name = "a", size = exact(asideSize), head = exact(asideHead), tail = exact(asideTail)}, leaseEnds = exact(leaseEnds), owner = owner, lacksNotes = false}
  end

  local function readShard(key)
    local shard = known[key]
    known[key] = nil
    return (shard and shard.key) == key and shard or fetchShard(key)
  end

  local clockMillis
  local clockMicros

  --- Microseconds since 1970 on Redis's clock. It is read once for a command, and again after a key that fails.
  local function nowMicros()
    if clockMicros == nil then
      local time = redis.call("TIME")
      clockMicros = time[1] * 1000000 + time[2]
    end
    return clockMicros
  end

  --- Whole milliseconds since 1970 on Redis's clock.
  local function now()
    if clockMillis == nil then
      -- Arithmetic is cheaper than a call of `math.floor`.
      local micros = nowMicros()
      clockMillis = (micros - micros % 1000) / 1000
    end
    return clockMillis
  end

  --- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
  local function digits(whole)
    local text = string.format("%d", whole)
    -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
    return (whole * whole < 1000000000000000000 or #text > 11) and text or string.format("%.0f", whole)
  end

  --- Moves the head past empty places.
  local function trim(shard, queue)
    if queue.size == 0 then
      queue.head = queue.tail
    end
    -- From here on there are only as many places as rows.
    local end2 = math.min(queue.tail - queue.size, queue.head + 1000)
    while queue.head < end2 and redis.call("HEXISTS", shard.key, queue.name .. digits(queue.head)) == 0 do
      queue.head = queue.head + 1
    end
  end

  local function readPlace(shard, queue, place)
    local raw = redis.call("HGET", shard.key, queue.name .. digits(place))
    if raw == false then
      return nil
    end
    local since = string.match(raw, "^(%d+)|")
    if since == nil then
      unreadable()
    end
    return {since = exact(since), id = string.sub(raw, #since + 1 + 1, #raw)}
  end

  local function readRow(shard, id)
    local raw = redis.call("HGET", shard.key, "k:" .. id)
    if raw == false then
      return nil
    end
    local header, version, queue, place, keyType, token, schema, failure = string.match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)")
    if header == nil then
      unreadable()
    end
    return {id = id, version = exact(version), queue = queue, place = exact(place), keyType = keyType, token = token, schema = schema, failure = failure, payload = string.sub(raw, #header + 1, #raw)}
  end

  --- Calls `visit` for each row from place `from` on until it returns false. Returns the place to go on from.
  local function walk(shard, queue, from, visit)
    local at = math.max(from, queue.head)
    local empty = 0
    while at < queue.tail and empty < 1000 do
      local place = readPlace(shard, queue, at)
      if place == nil then
        empty = empty + 1
      elseif not visit(readRow(shard, place.id) or unreadable(), place.since) then
        break
      end
      at = at + 1
    end
    return at
  end

  --- Flushing is what frees a full Redis, which lets a script write only once it has run a delete.
  local function allowWhenFull(shard)
    redis.call("HDEL", shard.key, "")
  end

  local stateFormat

  local function saveShard(shard)
    -- "%d" is several times faster, but some builds of Redis give it only 32 bits.
    if stateFormat == nil then
      stateFormat = "1," .. string.rep(#string.format("%d", 1000000000000) > 11 and "%d," or "%.0f,", 10) .. "%s"
    end
    local pending = shard.pending
    local aside = shard.aside
    local state = string.format(stateFormat, shard.lastVersion, shard.bytes, shard.deferrals, pending.size, pending.head, pending.tail, aside.size, aside.head, aside.tail, shard.leaseEnds, shard.owner)
    redis.call("HSET", shard.key, "state", state)
    known[shard.key] = shard
  end

  --- Takes the shard's lease and reads the rows at the front of its queue, and up to four set-aside rows that are
  -- due another try. They all stay until `settle`. Both lists are empty if another flusher holds the lease.
  -- @param key The shard.
  -- @param owner The flusher's token, new for each batch.
  -- @param mostRows The most pending rows to read, up to 10,000.
  -- @param mostBytes The most bytes of ids and payloads to read. A first row may be larger.
  local function take(key, owner, mostRows, mostBytes, settings)
    if mostRows > 10000 then
      refuse("mostRows must be at most 10,000")
    end
    local shard = readShard(key)
    local pending = {}
    local aside = {}
    if shard.pending.size + shard.aside.size == 0 then
      return {pending, aside}
    end
    if shard.owner ~= owner and math.max(shard.leaseEnds - now(), 0) > 0 then
      return {pending, aside}
    end
    trim(shard, shard.pending)
    trim(shard, shard.aside)
    local bytes = 0
    walk(shard, shard.pending, 0, function(row)
      if #pending >= mostRows or bytes > 0 and bytes + (#row.id + #row.payload) > mostBytes then
        return false
      end
      bytes = bytes + (#row.id + #row.payload)
      pending[#pending + 1] = {row.id, row.keyType, row.version, row.schema, row.failure, row.payload}
      return true
    end)
    walk(shard, shard.aside, 0, function(row, since)
      if #aside >= 4 or now() - since < settings.retryAfter then
        return false
      end
      aside[#aside + 1] = {row.id, row.keyType, row.version, row.schema, row.failure, row.payload}
      return true
    end)
    if #pending + #aside > 0 then
      shard.owner = owner
      shard.leaseEnds = now() + settings.leaseFor
    end
    allowWhenFull(shard)
    saveShard(shard)
    return {pending, aside}
  end

  local settings = {leaseFor = leaseFor, retryAfter = retryAfter}
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 3
    local owner = ARGV2[at]
    local mostRows = ARGV2[at + 1]
    local mostBytes = ARGV2[at + 2]
    KEYS2[index] = take(KEYS2[index], owner, mostRows, mostBytes, settings)
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG behind.take: expected 1 to 1000 keys"}
end
local stride = 3
if #ARGV ~= 2 + count * 3 then
  if #ARGV ~= 6 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG behind.take: expected 2 shared argument(s), then 3 for each key"}
  end
  stride = 0
end
local leaseFor = ARGV[1]
-- wholeArgument
do
  local value = (string.find(leaseFor, "^%d+$", 1)) ~= nil and leaseFor * 1 or -1
  leaseFor = value >= 1 and value <= 315576000000 and value or nil
end
if leaseFor == nil then
  return {err = "BADARG behind.take: leaseFor must be whole milliseconds, from 1 to ten years"}
end
local retryAfter = ARGV[2]
-- wholeArgument
do
  local value = (string.find(retryAfter, "^%d+$", 1)) ~= nil and retryAfter * 1 or -1
  retryAfter = value >= 1 and value <= 315576000000 and value or nil
end
if retryAfter == nil then
  return {err = "BADARG behind.take: retryAfter must be whole milliseconds, from 1 to ten years"}
end
local owner
local ownerText
local mostRows
local mostRowsText
local mostBytes
local mostBytesText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 3, (count - 1) * stride + 3, 3 do
  if ARGV[at] ~= ownerText then
    ownerText = ARGV[at]
    owner = ownerText
    owner = #owner <= 64 and (string.find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
    if owner == nil then
      return {err = "BADARG behind.take: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 1] ~= mostRowsText then
    mostRowsText = ARGV[at + 1]
    mostRows = mostRowsText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if mostRows == "0" then
        mostRows = 0
      else
        local value = (string.find(mostRows, "^%d+$", 1)) ~= nil and mostRows * 1 or -1
        mostRows = value >= 0 and value <= 9007199254740991 and value or nil
      end
    end
    if mostRows == nil then
      return {err = "BADARG behind.take: mostRows must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at + 1] = mostRows
  if ARGV[at + 2] ~= mostBytesText then
    mostBytesText = ARGV[at + 2]
    mostBytes = mostBytesText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if mostBytes == "0" then
        mostBytes = 0
      else
        local value = (string.find(mostBytes, "^%d+$", 1)) ~= nil and mostBytes * 1 or -1
        mostBytes = value >= 0 and value <= 9007199254740991 and value or nil
      end
    end
    if mostBytes == nil then
      return {err = "BADARG behind.take: mostBytes must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at + 2] = mostBytes
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count, stride, leaseFor, retryAfter)
  if ok then
    break
  end
  if keyFailure == nil then
    --- Puts one key's failure in its place in the reply, with the error code first.
    keyFailure = function(script, thrown2)
      -- Lua's own errors, and some from Redis 6, begin with a position.
      local text = string.gsub(type(thrown2) == "table" and thrown2.err ~= nil and thrown2.err or tostring(thrown2), "^@?user_%a+: ?%d+: %-?", "")
      local code, cause = string.match(text, "^(%u%u+) (.*)$")
      if code == nil then
        return {err = "ERR " .. script .. ": " .. text}
      end
      return {err = code == "BADARG" and "BADARG " .. script .. ": " .. cause or text}
    end
  end
  KEYS[current] = keyFailure("behind.take", thrown)
  current = current + 1
end
return KEYS