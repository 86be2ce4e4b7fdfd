-- behind.reserve, generated from lua-src/behind/reserve.ts
--
-- Begins a read-modify-write of a key, which `update` ends. `pending`: start from the row's value. `load`: read the
-- database now; the key is reserved, in place of any earlier reservation. `barred`: a write-through is under way,
-- so ask again shortly.
--
-- If the reply to `update` is lost, wait for its deadline and call this with a `keepFor` of 0. It was queued if `receipt`
-- is now its token. It was not if `receipt` is as before, on the same server. Otherwise that is unknown.
--
-- EVALSHA sha1 numkeys key... (id token keepFor)...
--
-- KEYS, 1 to 1000:
--   key: The shard.
-- ARGV, for each key:
--   id: any bytes, the empty string included. The key, as text.
--   token: 1 to 64 letters, digits, `_` or `-`, unique to its owner. New for each call.
--   keepFor: whole milliseconds, from 0 to ten years. How long a reservation must last. With 0, nothing is written.
-- Reply, an array with an error or one of these for each key:
--   [verdict: "barred" | "load", receipt: string]
--   [verdict: "pending", receipt: string, row: [id: bytes, keyType: string, version: number, schema: string, failure: string, payload: bytes]]

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride)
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

  --- `readShard`, for a script that leaves the state as it is.
  local function viewShard(key)
    local shard = readShard(key)
    known[key] = shard
    return shard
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

  local function readNote(shard, field)
    local opt = parseNote(shard, field)
    return opt and opt[2] or ""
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

  --- The write-throughs of a key that are still under way, but for one, and when the last of them lapses.
  local function barsOf(shard, id, except)
    local bars = ""
    local latest = 0
    for token, endsAt in string.gmatch(readNote(shard, "w:" .. id), "([%w_-]+):(%d+),") do
      if token ~= except and exact(endsAt) > now() then
        bars = bars .. token .. ":" .. endsAt .. ","
        latest = math.max(latest, exact(endsAt))
      end
    end
    return {bars, latest}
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

  local function dropNote(shard, field)
    local note = parseNote(shard, field)
    if note ~= nil then
      redis.call("HDEL", shard.key, field, note[1])
    end
  end

  --- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
  local function digits(whole)
    local text = string.format("%d", whole)
    -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
    return (whole * whole < 1000000000000000000 or #text > 11) and text or string.format("%.0f", whole)
  end

  local function sweep(shard, notes)
    local end2 = math.min(notes.tail, notes.head + 3)
    while notes.head < end2 do
      local place = "n" .. digits(notes.head)
      local raw = redis.call("HGET", shard.key, place)
      if raw ~= false then
        local endsAt, field = string.match(raw, "^(%d+)|(.*)$")
        if field == nil then
          unreadable()
        end
        if exact(endsAt) > now() then
          return
        end
        redis.call("HDEL", shard.key, field, place)
      end
      notes.head = notes.head + 1
    end
  end

  --- Call `saveShard` first on a shard that may be new.
  local function writeNote(shard, field, text, endsAt)
    local notes = readNotes(shard) or {departures = 0, head = 0, tail = 0}
    shard.lacksNotes = false
    dropNote(shard, field)
    sweep(shard, notes)
    local place = digits(notes.tail)
    notes.tail = notes.tail + 1
    local note, finder = place .. "," .. text, digits(endsAt) .. "|" .. field
    redis.call("HSET", shard.key, field, note, "n" .. place, finder, "notes", digits(notes.departures) .. "," .. digits(notes.head) .. "," .. digits(notes.tail))
  end

  --- What a reservation must still read when its update is queued. The scripts of release 0.1.0 void none as they flush,
  -- so it includes how many rows have left the queue unnoted: after any such row, the database may have changed.
  local function reservationText(shard, token)
    local shard_pending = shard.pending
    local tail = shard_pending.tail
    local size = shard_pending.size
    local temp = tail - size
    local opt = readNotes(shard)
    return token .. "," .. digits(temp - (opt and opt.departures or 0))
  end

  --- Begins a read-modify-write of a key, which `update` ends. `pending`: start from the row's value. `load`: read the
  -- database now; the key is reserved, in place of any earlier reservation. `barred`: a write-through is under way,
  -- so ask again shortly.
  -- If the reply to `update` is lost, wait for its deadline and call this with a `keepFor` of 0. It was queued if `receipt`
  -- is now its token. It was not if `receipt` is as before, on the same server. Otherwise that is unknown.
  -- @param key The shard.
  -- @param id The key, as text.
  -- @param token New for each call.
  -- @param keepFor How long a reservation must last. With 0, nothing is written.
  local function reserve(key, id, token, keepFor)
    if id == "" then
      refuse("id must not be empty")
    end
    local shard = viewShard(key)
    local row = readRow(shard, id)
    local field = "r" .. string.sub(redis.sha1hex(id), 2, 3)
    local receipt = redis.call("HGET", key, field)
    if receipt == false and keepFor > 0 then
      -- An absent receipt would read the same after the shard was lost.
      receipt = "." .. token
      saveShard(shard)
      redis.call("HSET", key, field, receipt)
    end
    if receipt == false then
      receipt = ""
    end
    if barsOf(shard, id, "")[1] ~= "" then
      return {"barred", receipt}
    end
    if row ~= nil then
      return {"pending", receipt, {row.id, row.keyType, row.version, row.schema, row.failure, row.payload}}
    end
    if keepFor > 0 then
      writeNote(shard, "u:" .. id, reservationText(shard, token), now() + keepFor)
    end
    return {"load", receipt}
  end

  for index = current, count do
    current = index
    local at = (index - 1) * stride + 1
    local id = ARGV2[stride == 0 and index > 1 and index - 2 + 4 or at]
    local token = ARGV2[at + 1]
    local keepFor = ARGV2[at + 2]
    KEYS2[index] = reserve(KEYS2[index], id, token, keepFor)
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG behind.reserve: expected 1 to 1000 keys"}
end
local stride = 3
if #ARGV ~= 0 + count * 3 then
  if #ARGV ~= 4 + (count - 1) or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG behind.reserve: expected 0 shared argument(s), then 3 for each key"}
  end
  stride = 0
end
local token
local tokenText
local keepFor
local keepForText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 1, (count - 1) * stride + 1, 3 do
  if ARGV[at + 1] ~= tokenText then
    tokenText = ARGV[at + 1]
    token = tokenText
    token = #token <= 64 and (string.find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
    if token == nil then
      return {err = "BADARG behind.reserve: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 2] ~= keepForText then
    keepForText = ARGV[at + 2]
    keepFor = keepForText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if keepFor == "0" then
        keepFor = 0
      else
        local value = (string.find(keepFor, "^%d+$", 1)) ~= nil and keepFor * 1 or -1
        keepFor = value >= 0 and value <= 315576000000 and value or nil
      end
    end
    if keepFor == nil then
      return {err = "BADARG behind.reserve: keepFor must be whole milliseconds, from 0 to ten years"}
    end
  end
  ARGV[at + 2] = keepFor
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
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
  KEYS[current] = keyFailure("behind.reserve", thrown)
  current = current + 1
end
return KEYS