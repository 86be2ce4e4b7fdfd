-- copy.fill, generated from lua-src/copy/fill.ts
--
-- Fills a copy from its home entry, under the lease. It lives for `freshFor` from the claim, and 2 s at most.
--
-- EVALSHA sha1 numkeys copy... (lease record freshFor)...
--
-- KEYS, 1 to 1000:
--   copy: The copy.
-- ARGV, for each key:
--   lease: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The token given to `claim`.
--   record: any bytes, the empty string included. The home entry's record, read after the claim. Empty to give the lease up.
--   freshFor: whole milliseconds, from 0 to ten years. The freshness that the home entry had left when it was read.
-- Reply, an array with an error or one of these for each key:
--   "dropped"
--   "filled"
--   "lost"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride)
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

  local NOTHING = {record = ""}
  local UNREADABLE = {record = "", unreadable = true}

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
  local math_min = math.min
  local string_format = string.format
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 1
    local lease = ARGV2[at]
    local record = ARGV2[stride == 0 and index > 1 and index - 2 + 4 or at + 1]
    local freshFor = ARGV2[at + 2]
    -- fill
    do
      local copy = KEYS2[index]
      repeat
        local entry
        -- copiedEntry
        do
          local entry2 = readEntry(record)
          local temp
          if (entry2 and entry2.kind) == "1T" then
            temp = nil
          else
            temp = entry2
          end
          entry = temp
        end
        if record ~= "" and entry == nil then
          error("BADARG record must be an entry's record", 0)
        end
        local storedIn
        -- storedIn
        do
          local raw = redis_pcall("GET", copy)
          repeat
            if raw == false then
              storedIn = NOTHING
              break
            end
            if type(raw) == "table" and raw.err ~= nil then
              -- TYPE raises the error again if the cause was a missing permission for the key.
              redis_call("TYPE", copy)
              storedIn = UNREADABLE
              break
            end
            local entry2 = readEntry(raw)
            if entry2 ~= nil then
              storedIn = {record = raw, entry = entry2}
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
              local stored = {record = lease2.rest, lease = lease2}
              if stored.record == "" then
                storedIn = stored
                break
              end
              stored.entry = readEntry(stored.record)
              storedIn = stored.entry == nil and UNREADABLE or stored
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
                local stored = {record = held, writers = stillWriting}
                if stored.record == "" then
                  either = stored
                else
                  stored.entry = readEntry(stored.record)
                  either = stored.entry == nil and UNREADABLE or stored
                end
              end
            end
            storedIn = either
          until true
        end
        local held = storedIn.lease
        if (held and held.token) ~= lease then
          KEYS2[index] = "lost"
          break
        end
        local life = math_min(freshFor, 2000)
        local held2 = held.since + life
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
        local left = held2 - now
        if entry == nil or left <= 0 then
          redis_call("DEL", copy)
          KEYS2[index] = "dropped"
          break
        end
        entry.filledAt = held.since
        entry.freshFor = life
        local writeEntry
        -- writeEntry
        do
          local schema = entry.schema
          local tags = entry.tags
          local version = entry.version
          local versionUntil = entry.versionUntil
          local unversioned = entry.unversioned
          local labels
          -- labelFields
          do
            local unversioned2 = unversioned == true
            if version == "" then
              labels = schema == "" and tags == "" and "" or "," .. schema .. "," .. tags
            else
              local text = string_format("%d", versionUntil)
              -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
              local digits = (versionUntil * versionUntil < 1000000000000000000 or #text > 11) and text or string_format("%.0f", versionUntil)
              labels = "," .. schema .. "," .. tags .. "," .. version .. (unversioned2 and ",0" or ",") .. digits
            end
          end
          local kind = entry.kind
          local whole = entry.filledAt
          local text = string_format("%d", whole)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local filledAt = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
          local whole2 = entry.freshFor
          local text2 = string_format("%d", whole2)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local freshFor2 = (whole2 * whole2 < 1000000000000000000 or #text2 > 11) and text2 or string_format("%.0f", whole2)
          local payload = entry.payload
          writeEntry = kind .. filledAt .. "," .. freshFor2 .. labels .. "|" .. payload
        end
        local text = string_format("%d", left)
        -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
        local digits = (left * left < 1000000000000000000 or #text > 11) and text or string_format("%.0f", left)
        redis_call("SET", copy, writeEntry, "PX", digits)
        KEYS2[index] = "filled"
      until true
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG copy.fill: expected 1 to 1000 keys"}
end
local stride = 3
if #ARGV ~= 0 + count * 3 then
  if #ARGV ~= 4 + (count - 1) or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG copy.fill: expected 0 shared argument(s), then 3 for each key"}
  end
  stride = 0
end
local lease
local leaseText
local freshFor
local freshForText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 1, (count - 1) * stride + 1, 3 do
  if ARGV[at] ~= leaseText then
    leaseText = ARGV[at]
    lease = leaseText
    lease = #lease <= 64 and (string.find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
    if lease == nil then
      return {err = "BADARG copy.fill: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 2] ~= freshForText then
    freshForText = ARGV[at + 2]
    freshFor = freshForText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if freshFor == "0" then
        freshFor = 0
      else
        local value = (string.find(freshFor, "^%d+$", 1)) ~= nil and freshFor * 1 or -1
        freshFor = value >= 0 and value <= 315576000000 and value or nil
      end
    end
    if freshFor == nil then
      return {err = "BADARG copy.fill: freshFor must be whole milliseconds, from 0 to ten years"}
    end
  end
  ARGV[at + 2] = freshFor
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
  KEYS[current] = keyFailure("copy.fill", thrown)
  current = current + 1
end
return KEYS