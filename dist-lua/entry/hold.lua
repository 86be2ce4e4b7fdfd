-- entry.hold, generated from lua-src/entry/hold.ts
--
-- Sets how much longer a lease from `claim` lasts. With 0 it lapses and its waiters are woken, but unlike after
-- `abandon` its load can still be stored, for a minute, if the entry does not change.
--
-- EVALSHA sha1 numkeys key... channel (lease leaseFor)...
--
-- KEYS, 1 to 1000:
--   key: The entry.
-- ARGV, once:
--   channel: `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`. The cache's channel.
-- ARGV, for each key:
--   lease: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The token under which you load.
--   leaseFor: whole milliseconds, from 0 to ten years. How long the lease lasts from now.
-- Reply, an array with an error or one of these for each key:
--   "held"
--   "lost"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride, channel)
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
  local redis_pcall = redis.pcall
  local redis_call = redis.call
  local string_sub = string.sub
  local string_find = string.find
  local string_match = string.match
  local string_format = string.format
  local math_max = math.max
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 2
    local lease = ARGV2[at]
    local leaseFor = ARGV2[at + 1]
    -- hold
    do
      local key = KEYS2[index]
      local stored
      -- storedIn
      do
        local raw = redis_pcall("GET", key)
        repeat
          if raw == false then
            stored = NOTHING
            break
          end
          if type(raw) == "table" and raw.err ~= nil then
            -- TYPE raises the error again if the cause was a missing permission for the key.
            redis_call("TYPE", key)
            stored = UNREADABLE
            break
          end
          local entry = readEntry(raw)
          if entry ~= nil then
            stored = {record = raw, entry = entry}
            break
          end
          local lease2
          repeat
            if string_sub(raw, 1, 2) ~= "1L" then
              lease2 = nil
              break
            end
            local at2 = string_find(raw, "|", 3, true)
            local bar = (at2 or 0) - 1
            if bar < 0 then
              lease2 = nil
              break
            end
            local fields
            -- fieldsOf
            do
              -- Searching the header alone keeps the cost independent of the payload's size.
              local header = string_sub(raw, 3, bar)
              local fields2 = {}
              local start = 0
              local at3 = string_find(header, ",", 1, true)
              local comma = (at3 or 0) - 1
              while comma >= 0 and #fields2 < 256 do
                fields2[#fields2 + 1] = string_sub(header, start + 1, comma)
                start = comma + 1
                local at4 = string_find(header, ",", start + 1, true)
                comma = (at4 or 0) - 1
              end
              fields2[#fields2 + 1] = string_sub(header, start + 1, #header)
              fields = fields2
            end
            if #fields ~= 4 then
              lease2 = nil
              break
            end
            local since
            -- wholeNumber
            do
              local text = fields[2]
              local end2 = #text
              local decimal = string_match(text, "^%d+", 1)
              if decimal == nil or #decimal ~= end2 - 0 or #decimal > 16 then
                since = nil
              else
                since = decimal * 1
              end
            end
            local expiresAt
            -- wholeNumber
            do
              local text = fields[3]
              local end2 = #text
              local decimal = string_match(text, "^%d+", 1)
              if decimal == nil or #decimal ~= end2 - 0 or #decimal > 16 then
                expiresAt = nil
              else
                expiresAt = decimal * 1
              end
            end
            if since == nil or expiresAt == nil then
              lease2 = nil
              break
            end
            local rest = string_sub(raw, bar + 1 + 1, #raw)
            lease2 = {token = fields[1], since = since, expiresAt = expiresAt, state = fields[4], rest = rest}
          until true
          if lease2 ~= nil then
            local stored2 = {record = lease2.rest, lease = lease2}
            if stored2.record == "" then
              stored = stored2
              break
            end
            stored2.entry = readEntry(stored2.record)
            stored = stored2.entry == nil and UNREADABLE or stored2
            break
          end
          local writers = readWriters(raw)
          local either = writers == nil and UNREADABLE
          if not either then
            -- withEntry
            do
              local held = writers.rest
              local stillWriting
              -- stillWriting
              do
                local members = {}
                for _, writer in ipairs(writers.members) do
                  local held2 = writer.expiresAt
                  local now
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
                    now = clockMillis
                  end
                  if held2 > now then
                    members[#members + 1] = writer
                  end
                end
                writers.members = members
                stillWriting = #members > 0 and writers or nil
              end
              local stored2 = {record = held, writers = stillWriting}
              if stored2.record == "" then
                either = stored2
              else
                stored2.entry = readEntry(stored2.record)
                either = stored2.entry == nil and UNREADABLE or stored2
              end
            end
          end
          stored = either
        until true
      end
      local prolong
      -- prolong
      do
        repeat
          local held = stored.lease
          local either = held == nil
          if not either then
            local either2 = held.token == lease
            if not either2 then
              local text = "." .. held.token .. "."
              local part = "." .. lease .. "."
              local at2 = string_find(text, part, 1, true)
              local find2 = (at2 or 0) - 1
              either2 = find2 >= 0
            end
            either = not either2
          end
          if either or held.state == "f" then
            prolong = false
            break
          end
          local now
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
            now = clockMillis
          end
          held.expiresAt = now + leaseFor
          local whole = held.since
          local text = string_format("%d", whole)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local digits = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
          local whole2 = held.expiresAt
          local text2 = string_format("%d", whole2)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local digits2 = (whole2 * whole2 < 1000000000000000000 or #text2 > 11) and text2 or string_format("%.0f", whole2)
          local times = digits .. "," .. digits2
          local writeLease = "1L" .. held.token .. "," .. times .. "," .. held.state .. "|" .. held.rest
          local atLeast = leaseFor + 60000
          local whole3 = stored.record == "" and atLeast or math_max(atLeast, redis_call("PTTL", key))
          local text3 = string_format("%d", whole3)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local lifeFor = (whole3 * whole3 < 1000000000000000000 or #text3 > 11) and text3 or string_format("%.0f", whole3)
          redis_call("SET", key, writeLease, "PX", lifeFor)
          prolong = true
        until true
      end
      if not prolong then
        KEYS2[index] = "lost"
      else
        if leaseFor == 0 then
          -- wakeWaiters
          do
            local opt = stored.lease
            if (opt and opt.state) == "w" or stored.writers ~= nil then
              local channel2 = channel .. ":wake"
              redis_call("PUBLISH", channel2, key)
            end
          end
        end
        KEYS2[index] = "held"
      end
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG entry.hold: expected 1 to 1000 keys"}
end
local stride = 2
if #ARGV ~= 1 + count * 2 then
  if #ARGV ~= 4 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG entry.hold: expected 1 shared argument(s), then 2 for each key"}
  end
  stride = 0
end
local channel = ARGV[1]
channel = (string.find(channel, "e:[%w_.-]+$", 1)) ~= nil and channel or nil
if channel == nil then
  return {err = "BADARG entry.hold: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
end
local start = channel .. ":"
for index = 1, count do
  if not ((string.find(KEYS[index], start, 1, true)) == 1) then
    return {err = "BADARG entry.hold: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
  end
end
if not (redis.acl_check_cmd == nil or redis.acl_check_cmd("PUBLISH", channel, "")) then
  return {err = "NOPERM entry.hold: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
end
local lease
local leaseText
local leaseFor
local leaseForText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 2, (count - 1) * stride + 2, 2 do
  if ARGV[at] ~= leaseText then
    leaseText = ARGV[at]
    lease = leaseText
    lease = #lease <= 64 and (string.find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
    if lease == nil then
      return {err = "BADARG entry.hold: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 1] ~= leaseForText then
    leaseForText = ARGV[at + 1]
    leaseFor = leaseForText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if leaseFor == "0" then
        leaseFor = 0
      else
        local value = (string.find(leaseFor, "^%d+$", 1)) ~= nil and leaseFor * 1 or -1
        leaseFor = value >= 0 and value <= 315576000000 and value or nil
      end
    end
    if leaseFor == nil then
      return {err = "BADARG entry.hold: leaseFor must be whole milliseconds, from 0 to ten years"}
    end
  end
  ARGV[at + 1] = leaseFor
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count, stride, channel)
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
  KEYS[current] = keyFailure("entry.hold", thrown)
  current = current + 1
end
return KEYS