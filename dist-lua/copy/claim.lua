-- copy.claim, generated from lua-src/copy/claim.ts
--
-- Takes a copy's lease. Claim first, then read the home entry, then fill: a change that comes in between
-- drops the copy and so voids the lease. A value that the copy still holds stays readable.
--
-- EVALSHA sha1 numkeys copy... (lease)...
--
-- KEYS, 1 to 1000:
--   copy: The copy.
-- ARGV, for each key:
--   lease: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The token under which you will fill.
-- Reply, an array with an error or one of these for each key:
--   "busy"
--   "claimed"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride)
  local clockMillis
  local clockMicros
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

  local redis_pcall = redis.pcall
  local redis_call = redis.call
  local string_sub = string.sub
  local string_find = string.find
  local string_match = string.match
  local string_format = string.format
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 1
    local lease = ARGV2[at]
    -- claim
    do
      local copy = KEYS2[index]
      local claimCopy
      -- claimCopy
      do
        local stored
        -- storedIn
        do
          local raw = redis_pcall("GET", copy)
          repeat
            if raw == false then
              stored = NOTHING
              break
            end
            if type(raw) == "table" and raw.err ~= nil then
              -- TYPE raises the error again if the cause was a missing permission for the key.
              redis_call("TYPE", copy)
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
        repeat
          if stored.lease ~= nil then
            claimCopy = stored.lease.token == lease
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
          local expiresAt = now2 + 2000
          local rest = stored.record
          local text = string_format("%d", now)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local digits = (now * now < 1000000000000000000 or #text > 11) and text or string_format("%.0f", now)
          local text2 = string_format("%d", expiresAt)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local digits2 = (expiresAt * expiresAt < 1000000000000000000 or #text2 > 11) and text2 or string_format("%.0f", expiresAt)
          local times = digits .. "," .. digits2
          local writeLease = "1L" .. lease .. "," .. times .. ",h|" .. rest
          local text3 = string_format("%d", 2000)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local digits3 = (4000000 < 1000000000000000000 or #text3 > 11) and text3 or string_format("%.0f", 2000)
          redis_call("SET", copy, writeLease, "PX", digits3)
          claimCopy = true
        until true
      end
      KEYS2[index] = claimCopy and "claimed" or "busy"
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG copy.claim: expected 1 to 1000 keys"}
end
local stride = 1
if #ARGV ~= 0 + count then
  if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG copy.claim: expected 0 shared argument(s), then 1 for each key"}
  end
  stride = 0
end
local lease
local leaseText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 1, (count - 1) * stride + 1, 1 do
  if ARGV[at] ~= leaseText then
    leaseText = ARGV[at]
    lease = leaseText
    lease = #lease <= 64 and (string.find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
    if lease == nil then
      return {err = "BADARG copy.claim: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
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
  KEYS[current] = keyFailure("copy.claim", thrown)
  current = current + 1
end
return KEYS