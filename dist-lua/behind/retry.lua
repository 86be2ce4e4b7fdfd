-- behind.retry, generated from lua-src/behind/retry.ts
--
-- Puts a row that was set aside back in the queue, with its version.
--
-- EVALSHA sha1 numkeys key... (id)...
--
-- KEYS, 1 to 1000:
--   key: The shard.
-- ARGV, for each key:
--   id: any bytes, the empty string included. The row's key, as text.
-- Reply, an array with an error or one of these for each key:
--   "not-aside"
--   "queued"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count)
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

  --- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
  local function digits(whole)
    local text = string.format("%d", whole)
    -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
    return (whole * whole < 1000000000000000000 or #text > 11) and text or string.format("%.0f", whole)
  end

  local function readNotes(shard)
    local raw = not shard.lacksNotes and redis.call("HGET", shard.key, "notes")
    shard.lacksNotes = raw == false
    if raw == false then
      return nil
    end
    local departures, head, tail = string.match(raw, "^(%d+),(%d+),(%d+)$")
    if tail == nil then
      unreadable()
    end
    return {departures = exact(departures), head = exact(head), tail = exact(tail)}
  end

  --- A note's place and text.
  local function parseNote(shard, field)
    local raw = redis.call("HGET", shard.key, field)
    if raw == false then
      return nil
    end
    local place, text = string.match(raw, "^(%d+),(.*)$")
    if text == nil then
      unreadable()
    end
    return {"n" .. place, text}
  end

  local function dropNote(shard, field)
    local note = parseNote(shard, field)
    if note ~= nil then
      redis.call("HDEL", shard.key, field, note[1])
    end
  end

  --- A row has left the pending queue, so a value that was loaded for its key may be out of date.
  local function noteDeparture(shard, id)
    local notes = readNotes(shard)
    if notes == nil then
      return
    end
    notes.departures = notes.departures + 1
    dropNote(shard, "u:" .. id)
    redis.call("HSET", shard.key, "notes", digits(notes.departures) .. "," .. digits(notes.head) .. "," .. digits(notes.tail))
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

  local function dequeue(shard, row)
    local queue = row.queue == "p" and shard.pending or shard.aside
    redis.call("HDEL", shard.key, queue.name .. digits(row.place))
    queue.size = math.max(queue.size - 1, 0)
    if row.queue == "p" then
      noteDeparture(shard, row.id)
    end
    local wasFirst = row.place == queue.head
    if wasFirst then
      queue.head = queue.head + 1
    end
    if wasFirst or queue.size == 0 then
      trim(shard, queue)
    end
  end

  local clockDigits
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

  local function nowDigits()
    if clockDigits == nil then
      clockDigits = digits(now())
    end
    return clockDigits
  end

  local function textOfRow(row)
    local queue = row.queue
    local keyType = row.keyType
    local token = row.token
    local schema = row.schema
    local failure = row.failure
    local payload = row.payload
    return digits(row.version) .. "," .. queue .. digits(row.place) .. "," .. keyType .. "," .. token .. "," .. schema .. "," .. failure .. "|" .. payload
  end

  --- Saves the row at the back of a queue.
  local function enqueue(shard, queue, row, since)
    row.queue = queue.name
    row.place = queue.tail
    local waiting = (since == nil and nowDigits() or digits(since)) .. "|" .. row.id
    redis.call("HSET", shard.key, "k:" .. row.id, textOfRow(row), queue.name .. digits(row.place), waiting)
    queue.tail = queue.tail + 1
    queue.size = queue.size + 1
  end

  local function moveToBack(shard, queue, row, since)
    dequeue(shard, row)
    enqueue(shard, queue, row, since)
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

  --- Puts a row that was set aside back in the queue, with its version.
  -- @param key The shard.
  -- @param id The row's key, as text.
  local function retry(key, id)
    local shard = readShard(key)
    local row = readRow(shard, id)
    if row == nil or row.queue ~= "a" then
      return "not-aside"
    end
    moveToBack(shard, shard.pending, row)
    saveShard(shard)
    return "queued"
  end

  for index = current, count do
    current = index
    local at = index - 1 + 1
    local id = ARGV2[at]
    KEYS2[index] = retry(KEYS2[index], id)
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG behind.retry: expected 1 to 1000 keys"}
end
if #ARGV ~= 0 + count then
  return {err = "BADARG behind.retry: expected 0 shared argument(s), then 1 for each key"}
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count)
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
  KEYS[current] = keyFailure("behind.retry", thrown)
  current = current + 1
end
return KEYS