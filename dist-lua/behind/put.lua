-- behind.put, generated from lua-src/behind/put.ts
--
-- Queues a change in place of any earlier one to its key, and gives it a version: the greater of the shard's
-- last plus one and Redis's time in microseconds, so that versions rise even if the shard is lost.
-- `late` and `full` change nothing. Call it between `entry.beginWrite` and `entry.finishWrite`.
--
-- EVALSHA sha1 numkeys key... deadline schema mostRows mostBytes (id keyType token payload)...
--
-- KEYS, 1 to 1000:
--   key: The shard, `<prefix>w:<cache>:<first hexadecimal digit of the id's SHA-1>`.
-- ARGV, once:
--   deadline: whole milliseconds since 1970 on Redis's clock, up to 2^53 - 1 for "never". After this the caller has given up, and the change is refused.
--   schema: empty or up to 16,384 printable ASCII characters, without space, `,` or `|`. The label of the value's shape.
--   mostRows: a whole number from 0 to 2^53 - 1. The most rows in a shard, those set aside included.
--   mostBytes: a whole number from 0 to 2^53 - 1. The most bytes of ids and payloads in a shard. A row that is alone may be larger.
-- ARGV, for each key:
--   id: any bytes, the empty string included. The changed key, as text.
--   keyType: one of bigint, number, string. The type in which the flusher is given the key.
--   token: 1 to 64 letters, digits, `_` or `-`, unique to its owner. Names this write, so that sending it twice queues it once.
--   payload: any bytes, the empty string included. The encoded value. Empty to delete.
-- Reply, an array with an error or one of these for each key:
--   [verdict: "full" | "late"]
--   [verdict: "queued", version: number]

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride, deadline, schema, mostRows, mostBytes)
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

  local function textOfRow(row)
    local queue = row.queue
    local keyType = row.keyType
    local token = row.token
    local schema2 = row.schema
    local failure = row.failure
    local payload = row.payload
    return digits(row.version) .. "," .. queue .. digits(row.place) .. "," .. keyType .. "," .. token .. "," .. schema2 .. "," .. failure .. "|" .. payload
  end

  local function saveRow(shard, row)
    redis.call("HSET", shard.key, "k:" .. row.id, textOfRow(row))
  end

  local clockDigits

  local function nowDigits()
    if clockDigits == nil then
      clockDigits = digits(now())
    end
    return clockDigits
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

  --- Puts a change in the place of `before`, and returns its version: 0 if the shard is full.
  local function queueChange(shard, before, id, keyType, token, payload, settings)
    local version = math.max(shard.lastVersion + 1, nowMicros())
    local schema2 = settings.schema or ""
    local place = before and before.place or 0
    local row = {id = id, version = version, queue = "p", place = place, keyType = keyType, token = token, schema = schema2, failure = "", payload = payload}
    local growth = #row.id + #row.payload - (before == nil and 0 or #before.id + #before.payload)
    local others = shard.pending.size + shard.aside.size - (before == nil and 0 or 1)
    if before == nil and others >= settings.mostRows then
      return 0
    end
    if growth > 0 and others > 0 and shard.bytes + growth > settings.mostBytes then
      return 0
    end
    -- A row keeps its place, or one that changes often would never reach the front.
    if (before and before.queue) == "p" then
      saveRow(shard, row)
    else
      enqueue(shard, shard.pending, row)
    end
    if (before and before.queue) == "a" then
      dequeue(shard, before)
    end
    shard.lastVersion = version
    shard.bytes = math.max(shard.bytes + growth, 0)
    saveShard(shard)
    return version
  end

  local redis_pcall = redis.pcall
  local redis_call = redis.call
  local string_match = string.match
  local string_sub = string.sub
  local settings = {deadline = deadline, schema = schema, mostRows = mostRows, mostBytes = mostBytes}
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 5
    local id = ARGV2[stride == 0 and index > 1 and (index - 2) * 2 + 9 or at]
    local keyType = ARGV2[at + 1]
    local token = ARGV2[at + 2]
    local payload = ARGV2[stride == 0 and index > 1 and (index - 2) * 2 + 10 or at + 3]
    -- put
    do
      local key = KEYS2[index]
      if id == "" then
        error("BADARG id must not be empty", 0)
      end
      local shard
      -- readShard
      do
        local shard2 = known[key]
        known[key] = nil
        local either = (shard2 and shard2.key) == key and shard2
        if not either then
          -- fetchShard
          do
            local raw = redis_pcall("HGET", key, "state")
            -- TYPE raises the error again if the cause was a missing permission for the key.
            if (raw == false or type(raw) == "table" and raw.err ~= nil) and redis_call("TYPE", key).ok ~= "none" then
              error("UNREADABLE the write-behind shard holds another format", 0)
            end
            local version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner = string_match(raw == false and "1,0,0,0,0,0,0,0,0,0,0," or raw, "^1,(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),([%w_-]*)$")
            if owner == nil then
              error("UNREADABLE the write-behind shard holds another format", 0)
            end
            local exact2
            -- exact
            do
              local value = version * 1
              local either2 = value < 9007199254740992 and value
              if not either2 then
                error("UNREADABLE the write-behind shard holds another format", 0)
                either2 = nil
              end
              exact2 = either2
            end
            local exact3
            -- exact
            do
              local value = bytes * 1
              local either2 = value < 9007199254740992 and value
              if not either2 then
                error("UNREADABLE the write-behind shard holds another format", 0)
                either2 = nil
              end
              exact3 = either2
            end
            local exact4
            -- exact
            do
              local value = deferrals * 1
              local either2 = value < 9007199254740992 and value
              if not either2 then
                error("UNREADABLE the write-behind shard holds another format", 0)
                either2 = nil
              end
              exact4 = either2
            end
            local exact5
            -- exact
            do
              local value = size * 1
              local either2 = value < 9007199254740992 and value
              if not either2 then
                error("UNREADABLE the write-behind shard holds another format", 0)
                either2 = nil
              end
              exact5 = either2
            end
            local exact6
            -- exact
            do
              local value = head * 1
              local either2 = value < 9007199254740992 and value
              if not either2 then
                error("UNREADABLE the write-behind shard holds another format", 0)
                either2 = nil
              end
              exact6 = either2
            end
            local exact7
            -- exact
            do
              local value = tail * 1
              local either2 = value < 9007199254740992 and value
              if not either2 then
                error("UNREADABLE the write-behind shard holds another format", 0)
                either2 = nil
              end
              exact7 = either2
            end
            local held = {name = "p", size = exact5, head = exact6, tail = exact7}
            local exact8
            -- exact
            do
              local value = asideSize * 1
              local either2 = value < 9007199254740992 and value
              if not either2 then
                error("UNREADABLE the write-behind shard holds another format", 0)
                either2 = nil
              end
              exact8 = either2
            end
            local exact9
            -- exact
            do
              local value = asideHead * 1
              local either2 = value < 9007199254740992 and value
              if not either2 then
                error("UNREADABLE the write-behind shard holds another format", 0)
                either2 = nil
              end
              exact9 = either2
            end
            local exact10
            -- exact
            do
              local value = asideTail * 1
              local either2 = value < 9007199254740992 and value
              if not either2 then
                error("UNREADABLE the write-behind shard holds another format", 0)
                either2 = nil
              end
              exact10 = either2
            end
            local held2 = {name = "a", size = exact8, head = exact9, tail = exact10}
            local exact11
            -- exact
            do
              local value = leaseEnds * 1
              local either2 = value < 9007199254740992 and value
              if not either2 then
                error("UNREADABLE the write-behind shard holds another format", 0)
                either2 = nil
              end
              exact11 = either2
            end
            either = {key = key, lastVersion = exact2, bytes = exact3, deferrals = exact4, pending = held, aside = held2, leaseEnds = exact11, owner = owner, lacksNotes = false}
          end
        end
        shard = either
      end
      local before
      repeat
        local raw = redis_call("HGET", shard.key, "k:" .. id)
        if raw == false then
          before = nil
          break
        end
        local header, version, queue, place, keyType2, token2, schema2, failure = string_match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)")
        if header == nil then
          error("UNREADABLE the write-behind shard holds another format", 0)
        end
        local exact2
        -- exact
        do
          local value = version * 1
          local either = value < 9007199254740992 and value
          if not either then
            error("UNREADABLE the write-behind shard holds another format", 0)
            either = nil
          end
          exact2 = either
        end
        local exact3
        -- exact
        do
          local value = place * 1
          local either = value < 9007199254740992 and value
          if not either then
            error("UNREADABLE the write-behind shard holds another format", 0)
            either = nil
          end
          exact3 = either
        end
        before = {id = id, version = exact2, queue = queue, place = exact3, keyType = keyType2, token = token2, schema = schema2, failure = failure, payload = string_sub(raw, #header + 1, #raw)}
      until true
      if before ~= nil and before.token == token then
        KEYS2[index] = {"queued", before.version}
      else
        local now2
        -- now
        do
          if clockMillis == nil then
            -- Arithmetic is cheaper than a call of `math.floor`.
            local micros
            -- nowMicros
            do
              if clockMicros == nil then
                local time = redis_call("TIME")
                clockMicros = time[1] * 1000000 + time[2]
              end
              micros = clockMicros
            end
            clockMillis = (micros - micros % 1000) / 1000
          end
          now2 = clockMillis
        end
        if now2 > settings.deadline then
          KEYS2[index] = {"late"}
        else
          local version = queueChange(shard, before, id, keyType, token, payload, settings)
          KEYS2[index] = version == 0 and {"full"} or {"queued", version}
        end
      end
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG behind.put: expected 1 to 1000 keys"}
end
local stride = 4
if #ARGV ~= 4 + count * 4 then
  if #ARGV ~= 9 + (count - 1) * 2 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG behind.put: expected 4 shared argument(s), then 4 for each key"}
  end
  stride = 0
end
local deadline = ARGV[1]
-- wholeArgument
do
  -- Settings that are off are 0, and a command for one key spends most of its time on settings.
  if deadline == "0" then
    deadline = 0
  else
    local value = (string.find(deadline, "^%d+$", 1)) ~= nil and deadline * 1 or -1
    deadline = value >= 0 and value <= 9007199254740991 and value or nil
  end
end
if deadline == nil then
  return {err = "BADARG behind.put: deadline must be whole milliseconds since 1970 on Redis's clock, up to 2^53 - 1 for \"never\""}
end
local schema = ARGV[2]
if schema == "" then
  schema = nil
else
  schema = #schema <= 16384 and (string.find(schema, "^[!-+.-{}~-]*$", 1)) ~= nil and schema or nil
  if schema == nil then
    return {err = "BADARG behind.put: schema must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`"}
  end
end
local mostRows = ARGV[3]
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
  return {err = "BADARG behind.put: mostRows must be a whole number from 0 to 2^53 - 1"}
end
local mostBytes = ARGV[4]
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
  return {err = "BADARG behind.put: mostBytes must be a whole number from 0 to 2^53 - 1"}
end
local keyType
local keyTypeText
local token
local tokenText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 5, (count - 1) * stride + 5, 4 do
  if ARGV[at + 1] ~= keyTypeText then
    keyTypeText = ARGV[at + 1]
    keyType = keyTypeText
    if keyType ~= "bigint" and keyType ~= "number" and keyType ~= "string" then
      return {err = "BADARG behind.put: keyType must be one of bigint, number, string"}
    end
  end
  if ARGV[at + 2] ~= tokenText then
    tokenText = ARGV[at + 2]
    token = tokenText
    token = #token <= 64 and (string.find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
    if token == nil then
      return {err = "BADARG behind.put: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count, stride, deadline, schema, mostRows, mostBytes)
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
  KEYS[current] = keyFailure("behind.put", thrown)
  current = current + 1
end
return KEYS