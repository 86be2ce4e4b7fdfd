-- entry.abandon, generated from lua-src/entry/abandon.ts
--
-- Gives up a lease after a failed load, and wakes its waiters. If the entry has an old value, callers who
-- may be served it start no new load for the length of the back-off.
--
-- EVALSHA sha1 numkeys key... channel (lease backOff)...
--
-- KEYS, 1 to 1000:
--   key: The entry.
-- ARGV, once:
--   channel: `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`. The cache's channel.
-- ARGV, for each key:
--   lease: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The token given to `getOrClaim`.
--   backOff: whole milliseconds, from 0 to ten years. How long to spare the origin. 0 for not at all.
-- Reply, an array with an error or one of these for each key:
--   "abandoned"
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
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 2
    local lease = ARGV2[at]
    local backOff = ARGV2[at + 1]
    -- abandon
    do
      local key = KEYS2[index]
      repeat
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
        local held = stored.lease
        if held == nil then
          KEYS2[index] = "lost"
          break
        end
        local either = held.token == lease
        if not either then
          local text = "." .. held.token .. "."
          local part = "." .. lease .. "."
          local at2 = string_find(text, part, 1, true)
          local find2 = (at2 or 0) - 1
          either = find2 >= 0
        end
        if not either then
          KEYS2[index] = "lost"
          break
        end
        local temp = backOff > 0
        if temp then
          local opt = stored.entry
          temp = (opt and opt.kind) == "1V"
        end
        if temp then
          local held2 = held.since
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
          local expiresAt = now + backOff
          local rest = held.rest
          local text = string_format("%d", held2)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local digits = (held2 * held2 < 1000000000000000000 or #text > 11) and text or string_format("%.0f", held2)
          local text2 = string_format("%d", expiresAt)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local digits2 = (expiresAt * expiresAt < 1000000000000000000 or #text2 > 11) and text2 or string_format("%.0f", expiresAt)
          local times = digits .. "," .. digits2
          local writeLease = "1L" .. lease .. "," .. times .. ",f|" .. rest
          redis_call("SET", key, writeLease, "KEEPTTL")
        elseif stored.record == "" then
          redis_call("DEL", key)
        else
          redis_call("SET", key, stored.record, "KEEPTTL")
        end
        -- wakeWaiters
        do
          local opt = stored.lease
          if (opt and opt.state) == "w" or stored.writers ~= nil then
            local channel2 = channel .. ":wake"
            redis_call("PUBLISH", channel2, key)
          end
        end
        KEYS2[index] = "abandoned"
      until true
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG entry.abandon: expected 1 to 1000 keys"}
end
local stride = 2
if #ARGV ~= 1 + count * 2 then
  if #ARGV ~= 4 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG entry.abandon: expected 1 shared argument(s), then 2 for each key"}
  end
  stride = 0
end
local channel = ARGV[1]
channel = (string.find(channel, "e:[%w_.-]+$", 1)) ~= nil and channel or nil
if channel == nil then
  return {err = "BADARG entry.abandon: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
end
local start = channel .. ":"
for index = 1, count do
  if not ((string.find(KEYS[index], start, 1, true)) == 1) then
    return {err = "BADARG entry.abandon: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
  end
end
if not (redis.acl_check_cmd == nil or redis.acl_check_cmd("PUBLISH", channel, "")) then
  return {err = "NOPERM entry.abandon: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
end
local lease
local leaseText
local backOff
local backOffText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 2, (count - 1) * stride + 2, 2 do
  if ARGV[at] ~= leaseText then
    leaseText = ARGV[at]
    lease = leaseText
    lease = #lease <= 64 and (string.find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
    if lease == nil then
      return {err = "BADARG entry.abandon: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 1] ~= backOffText then
    backOffText = ARGV[at + 1]
    backOff = backOffText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if backOff == "0" then
        backOff = 0
      else
        local value = (string.find(backOff, "^%d+$", 1)) ~= nil and backOff * 1 or -1
        backOff = value >= 0 and value <= 315576000000 and value or nil
      end
    end
    if backOff == nil then
      return {err = "BADARG entry.abandon: backOff must be whole milliseconds, from 0 to ten years"}
    end
  end
  ARGV[at + 1] = backOff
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
  KEYS[current] = keyFailure("entry.abandon", thrown)
  current = current + 1
end
return KEYS