-- behind.settle, generated from lua-src/behind/settle.ts
--
-- Records what became of a row from `take`: `flushed` removes it, `deferred` sends it to the back of the
-- queue, and `aside` keeps it out of the queue. Only `flushed` works without the lease.
--
-- `superseded`: the key has a newer change, which stays pending. `gone`: it has none. `lost`: the lease is.
--
-- EVALSHA sha1 numkeys key... (owner id version outcome failure)...
--
-- KEYS, 1 to 1000:
--   key: The shard.
-- ARGV, for each key:
--   owner: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The token given to `take`.
--   id: any bytes, the empty string included. The row's key, as text.
--   version: a whole number from 0 to 2^53 - 1. The version that was taken.
--   outcome: one of aside, deferred, flushed. What became of it.
--   failure: empty or up to 16,384 printable ASCII characters, without space, `,` or `|`. With `aside`, the reason.
-- Reply, an array with an error or one of these for each key:
--   "gone"
--   "lost"
--   "settled"
--   "superseded"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride)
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
  local redis_pcall = redis.pcall
  local redis_call = redis.call
  local string_match = string.match
  local string_sub = string.sub
  local math_max = math.max
  local string_format = string.format
  local string_rep = string.rep
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 1
    local owner = ARGV2[at]
    local id = ARGV2[stride == 0 and index > 1 and index - 2 + 6 or at + 1]
    local version = ARGV2[at + 2]
    local outcome = ARGV2[at + 3]
    local failure = ARGV2[at + 4]
    if failure == "" then
      failure = nil
    end
    -- settle
    do
      local key = KEYS2[index]
      repeat
        if outcome == "aside" and failure == nil then
          error("BADARG failure must be given with aside", 0)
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
              local version2, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner2 = string_match(raw == false and "1,0,0,0,0,0,0,0,0,0,0," or raw, "^1,(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),([%w_-]*)$")
              if owner2 == nil then
                error("UNREADABLE the write-behind shard holds another format", 0)
              end
              local exact2
              -- exact
              do
                local value = version2 * 1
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
              either = {key = key, lastVersion = exact2, bytes = exact3, deferrals = exact4, pending = held, aside = held2, leaseEnds = exact11, owner = owner2, lacksNotes = false}
            end
          end
          shard = either
        end
        local row
        repeat
          local raw = redis_call("HGET", shard.key, "k:" .. id)
          if raw == false then
            row = nil
            break
          end
          local header, version2, queue, place, keyType, token, schema, failure2 = string_match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)")
          if header == nil then
            error("UNREADABLE the write-behind shard holds another format", 0)
          end
          local exact2
          -- exact
          do
            local value = version2 * 1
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
          row = {id = id, version = exact2, queue = queue, place = exact3, keyType = keyType, token = token, schema = schema, failure = failure2, payload = string_sub(raw, #header + 1, #raw)}
        until true
        if row == nil then
          KEYS2[index] = "gone"
          break
        end
        local current2 = row.version == version
        if current2 and outcome == "flushed" then
          dequeue(shard, row)
          redis_call("HDEL", shard.key, "k:" .. row.id)
          shard.bytes = math_max(shard.bytes - (#row.id + #row.payload), 0)
        elseif shard.owner ~= owner then
          KEYS2[index] = current2 and "lost" or "superseded"
          break
        elseif current2 and outcome == "aside" then
          row.failure = failure
          moveToBack(shard, shard.aside, row)
        elseif row.queue == "p" then
          local temp
          if outcome == "flushed" then
            temp = nil
          else
            local opt
            -- readPlace
            do
              local queue = shard.pending
              local place = row.place
              local held = shard.key
              local held2 = queue.name
              local text = string_format("%d", place)
              -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
              local digits2 = (place * place < 1000000000000000000 or #text > 11) and text or string_format("%.0f", place)
              local raw = redis_call("HGET", held, held2 .. digits2)
              if raw == false then
                opt = nil
              else
                local since = string_match(raw, "^(%d+)|")
                if since == nil then
                  error("UNREADABLE the write-behind shard holds another format", 0)
                end
                local exact2
                -- exact
                do
                  local value = since * 1
                  local either = value < 9007199254740992 and value
                  if not either then
                    error("UNREADABLE the write-behind shard holds another format", 0)
                    either = nil
                  end
                  exact2 = either
                end
                opt = {since = exact2, id = string_sub(raw, #since + 1 + 1, #raw)}
              end
            end
            temp = opt and opt.since
          end
          if outcome ~= "flushed" then
            shard.deferrals = shard.deferrals + 1
          end
          moveToBack(shard, shard.pending, row, temp)
        end
        -- saveShard
        do
          -- "%d" is several times faster, but some builds of Redis give it only 32 bits.
          if stateFormat == nil then
            stateFormat = "1," .. string_rep(#string_format("%d", 1000000000000) > 11 and "%d," or "%.0f,", 10) .. "%s"
          end
          local pending = shard.pending
          local aside = shard.aside
          local state = string_format(stateFormat, shard.lastVersion, shard.bytes, shard.deferrals, pending.size, pending.head, pending.tail, aside.size, aside.head, aside.tail, shard.leaseEnds, shard.owner)
          redis_call("HSET", shard.key, "state", state)
          known[shard.key] = shard
        end
        KEYS2[index] = current2 and "settled" or "superseded"
      until true
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG behind.settle: expected 1 to 1000 keys"}
end
local stride = 5
if #ARGV ~= 0 + count * 5 then
  if #ARGV ~= 6 + (count - 1) or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG behind.settle: expected 0 shared argument(s), then 5 for each key"}
  end
  stride = 0
end
local owner
local ownerText
local version
local versionText
local outcome
local outcomeText
local failure
local failureText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 1, (count - 1) * stride + 1, 5 do
  if ARGV[at] ~= ownerText then
    ownerText = ARGV[at]
    owner = ownerText
    owner = #owner <= 64 and (string.find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
    if owner == nil then
      return {err = "BADARG behind.settle: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 2] ~= versionText then
    versionText = ARGV[at + 2]
    version = versionText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if version == "0" then
        version = 0
      else
        local value = (string.find(version, "^%d+$", 1)) ~= nil and version * 1 or -1
        version = value >= 0 and value <= 9007199254740991 and value or nil
      end
    end
    if version == nil then
      return {err = "BADARG behind.settle: version must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at + 2] = version
  if ARGV[at + 3] ~= outcomeText then
    outcomeText = ARGV[at + 3]
    outcome = outcomeText
    if outcome ~= "aside" and outcome ~= "deferred" and outcome ~= "flushed" then
      return {err = "BADARG behind.settle: outcome must be one of aside, deferred, flushed"}
    end
  end
  if ARGV[at + 4] ~= failureText then
    failureText = ARGV[at + 4]
    failure = failureText
    if failure == "" then
      failure = nil
    else
      failure = #failure <= 16384 and (string.find(failure, "^[!-+.-{}~-]*$", 1)) ~= nil and failure or nil
      if failure == nil then
        return {err = "BADARG behind.settle: failure must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`"}
      end
    end
  end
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
  KEYS[current] = keyFailure("behind.settle", thrown)
  current = current + 1
end
return KEYS