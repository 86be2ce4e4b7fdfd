-- entry.renew, generated from lua-src/entry/renew.ts
--
-- Extends the lease of a load or a write-through that is still running. A lost lease is never taken again.
--
-- EVALSHA sha1 numkeys key... (lease leaseFor)...
--
-- KEYS, 1 to 1000:
--   key: The entry.
-- ARGV, for each key:
--   lease: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The token given to `getOrClaim` or `beginWrite`.
--   leaseFor: whole milliseconds, from 1 to ten years. How long the lease lasts from now.
-- Reply, an array with an error or one of these for each key:
--   "lost"
--   "renewed"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride)
  local NOTHING = {record = ""}
  local UNREADABLE = {record = "", unreadable = true}

  --- Where `part` first occurs at or after `from`, counting from 0, or -1.
  local function find(text, part, from)
    local at = string.find(text, part, from + 1, true)
    return (at or 0) - 1
  end

  --- `wholeNumber` of the text from `start` up to `end`, where the text ends or a non-digit stands.
  local function wholeNumberIn(text, start, end2)
    local decimal = string.match(text, "^%d+", start + 1)
    if decimal == nil or #decimal ~= end2 - start or #decimal > 16 then
      return nil
    end
    return decimal * 1
  end

  --- The comma-separated fields between a record's kind and the bar at `bar`.
  local function fieldsOf(record, bar)
    -- Searching the header alone keeps the cost independent of the payload's size.
    local header = string.sub(record, 3, bar)
    local fields = {}
    local start = 0
    local comma = find(header, ",", 0)
    while comma >= 0 and #fields < 256 do
      fields[#fields + 1] = string.sub(header, start + 1, comma)
      start = comma + 1
      comma = find(header, ",", start)
    end
    fields[#fields + 1] = string.sub(header, start + 1, #header)
    return fields
  end

  --- The value of 1 to 16 decimal digits, or `undefined` for any other text.
  local function wholeNumber(text)
    return wholeNumberIn(text, 0, #text)
  end

  --- `undefined` for anything but an entry of this format.
  local function readEntry(record)
    local kind = string.sub(record, 1, 2)
    if kind ~= "1V" and kind ~= "1N" and kind ~= "1T" then
      return nil
    end
    local bar = find(record, "|", 2)
    local comma = find(record, ",", 2)
    local filledAt = wholeNumberIn(record, 2, comma)
    if bar < 0 or filledAt == nil then
      return nil
    end
    local payload = string.sub(record, bar + 1 + 1, #record)
    -- Most headers end after their second field, and are read without being split.
    local freshFor = wholeNumberIn(record, comma + 1, bar)
    if freshFor ~= nil then
      return {kind = kind, filledAt = filledAt, freshFor = freshFor, schema = "", tags = "", version = "", versionUntil = 0, payload = payload}
    end
    local fields = fieldsOf(record, bar)
    if #fields ~= 4 and #fields ~= 6 then
      return nil
    end
    freshFor = wholeNumber(fields[2])
    local temp
    if #fields == 6 then
      temp = wholeNumber(fields[6])
    else
      temp = 0
    end
    local versionUntil = temp
    if freshFor == nil or versionUntil == nil then
      return nil
    end
    local schema, tags, version = fields[3], fields[4], fields[5] or ""
    local entry = {kind = kind, filledAt = filledAt, freshFor = freshFor, schema = schema, tags = tags, version = version, versionUntil = versionUntil, payload = payload}
    if versionUntil > 0 and string.sub(fields[6], 1, 1) == "0" then
      entry.unversioned = true
    end
    return entry
  end

  local function readLease(record)
    if string.sub(record, 1, 2) ~= "1L" then
      return nil
    end
    local bar = find(record, "|", 2)
    if bar < 0 then
      return nil
    end
    local fields = fieldsOf(record, bar)
    if #fields ~= 4 then
      return nil
    end
    local since = wholeNumber(fields[2])
    local expiresAt = wholeNumber(fields[3])
    if since == nil or expiresAt == nil then
      return nil
    end
    local rest = string.sub(record, bar + 1 + 1, #record)
    return {token = fields[1], since = since, expiresAt = expiresAt, state = fields[4], rest = rest}
  end

  local function withEntry(stored)
    if stored.record == "" then
      return stored
    end
    stored.entry = readEntry(stored.record)
    return stored.entry == nil and UNREADABLE or stored
  end

  local function readWriters(record)
    if string.sub(record, 1, 2) ~= "1W" then
      return nil
    end
    local bar = find(record, "|", 2)
    if bar < 0 then
      return nil
    end
    local fields = fieldsOf(record, bar)
    local since = wholeNumber(fields[1])
    if since == nil or #fields % 2 ~= 0 then
      return nil
    end
    local members = {}
    do
      local at = 2
      while at < #fields do
        local expiresAt = wholeNumber(fields[at + 1 + 1])
        if expiresAt == nil then
          return nil
        end
        members[#members + 1] = {token = fields[at + 1], expiresAt = expiresAt}
        at = at + 2
      end
    end
    return {since = since, disturbed = fields[2] ~= "0", members = members, rest = string.sub(record, bar + 1 + 1, #record)}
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

  local function stillWriting(writers)
    local members = {}
    for _, writer in ipairs(writers.members) do
      if writer.expiresAt > now() then
        members[#members + 1] = writer
      end
    end
    writers.members = members
    return #members > 0 and writers or nil
  end

  --- `raw` is the reply to a `GET` of the key.
  local function storedIn(key, raw)
    if raw == false then
      return NOTHING
    end
    if type(raw) == "table" and raw.err ~= nil then
      -- TYPE raises the error again if the cause was a missing permission for the key.
      redis.call("TYPE", key)
      return UNREADABLE
    end
    local entry = readEntry(raw)
    if entry ~= nil then
      return {record = raw, entry = entry}
    end
    local lease = readLease(raw)
    if lease ~= nil then
      return withEntry({record = lease.rest, lease = lease})
    end
    local writers = readWriters(raw)
    return writers == nil and UNREADABLE or withEntry({record = writers.rest, writers = stillWriting(writers)})
  end

  local function writerNamed(stored, token)
    if stored.writers == nil then
      return nil
    end
    for _, writer in ipairs(stored.writers.members) do
      if writer.token == token then
        return writer
      end
    end
    return nil
  end

  --- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
  local function digits(whole)
    local text = string.format("%d", whole)
    -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
    return (whole * whole < 1000000000000000000 or #text > 11) and text or string.format("%.0f", whole)
  end

  local function writeWriters(writers)
    local header = "1W" .. digits(writers.since) .. (writers.disturbed and ",1" or ",0")
    for _, writer in ipairs(writers.members) do
      header = header .. "," .. writer.token .. "," .. digits(writer.expiresAt)
    end
    return header .. "|" .. writers.rest
  end

  local function saveWriters(key, writers, leaseFor)
    redis.call("SET", key, writeWriters(writers), "PX", digits(math.max(leaseFor, redis.call("PTTL", key))))
  end

  local function writeLease(lease)
    local times = digits(lease.since) .. "," .. digits(lease.expiresAt)
    return "1L" .. lease.token .. "," .. times .. "," .. lease.state .. "|" .. lease.rest
  end

  --- How long the key must live for its entry to keep its life, and for a header to last `atLeast`.
  local function lifeFor(key, stored, atLeast)
    return digits(stored.record == "" and atLeast or math.max(atLeast, redis.call("PTTL", key)))
  end

  --- Makes a running load's lease last `leaseFor` from now, and its record `kept` longer.
  local function prolong(key, stored, token, leaseFor, kept)
    local held = stored.lease
    if held == nil or not (held.token == token or find("." .. held.token .. ".", "." .. token .. ".", 0) >= 0) or held.state == "f" then
      return false
    end
    held.expiresAt = now() + leaseFor
    redis.call("SET", key, writeLease(held), "PX", lifeFor(key, stored, leaseFor + kept))
    return true
  end

  --- Extends the lease of a load or a write-through that is still running. A lost lease is never taken again.
  -- @param key The entry.
  -- @param lease The token given to `getOrClaim` or `beginWrite`.
  -- @param leaseFor How long the lease lasts from now.
  local function renew(key, lease, leaseFor)
    local stored = storedIn(key, redis.pcall("GET", key))
    local writer = writerNamed(stored, lease)
    if stored.writers ~= nil and writer ~= nil then
      writer.expiresAt = now() + leaseFor
      saveWriters(key, stored.writers, leaseFor)
      return "renewed"
    end
    return prolong(key, stored, lease, leaseFor, 0) and "renewed" or "lost"
  end

  for index = current, count do
    current = index
    local at = (index - 1) * stride + 1
    local lease = ARGV2[at]
    local leaseFor = ARGV2[at + 1]
    KEYS2[index] = renew(KEYS2[index], lease, leaseFor)
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG entry.renew: expected 1 to 1000 keys"}
end
local stride = 2
if #ARGV ~= 0 + count * 2 then
  if #ARGV ~= 3 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG entry.renew: expected 0 shared argument(s), then 2 for each key"}
  end
  stride = 0
end
local lease
local leaseText
local leaseFor
local leaseForText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 1, (count - 1) * stride + 1, 2 do
  if ARGV[at] ~= leaseText then
    leaseText = ARGV[at]
    lease = leaseText
    lease = #lease <= 64 and (string.find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
    if lease == nil then
      return {err = "BADARG entry.renew: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 1] ~= leaseForText then
    leaseForText = ARGV[at + 1]
    leaseFor = leaseForText
    -- wholeArgument
    do
      local value = (string.find(leaseFor, "^%d+$", 1)) ~= nil and leaseFor * 1 or -1
      leaseFor = value >= 1 and value <= 315576000000 and value or nil
    end
    if leaseFor == nil then
      return {err = "BADARG entry.renew: leaseFor must be whole milliseconds, from 1 to ten years"}
    end
  end
  ARGV[at + 1] = leaseFor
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
  KEYS[current] = keyFailure("entry.renew", thrown)
  current = current + 1
end
return KEYS