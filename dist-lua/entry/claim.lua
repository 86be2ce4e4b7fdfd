-- entry.claim, generated from lua-src/entry/claim.ts
--
-- `getOrClaim`, for a client that stores slow loads too. A lease's record stays for a minute after it has lapsed, and
-- whoever takes it over inherits its token. Both loads may then fill, and whichever ends first is stored.
--
-- A fourth element after `load` or `refresh` is that token: use it in place of your own. Renew with `hold`.
-- `1` is short for a `load` that stands alone, the usual reply.
--
-- EVALSHA sha1 numkeys key... leaseFor schema staleWhileRevalidate staleIfError refreshAhead notBefore (lease ignore)...
--
-- KEYS, 1 to 1000:
--   key: The entry.
-- ARGV, once:
--   leaseFor: whole milliseconds, from 1 to ten years. How long the lease lasts unless it is renewed.
--   schema: empty or up to 16,384 printable ASCII characters, without space, `,` or `|`. A record with another schema counts as missing.
--   staleWhileRevalidate: whole milliseconds, from 0 to ten years. How long past its freshness a value is served while it is refreshed.
--   staleIfError: whole milliseconds, from 0 to ten years. How long past its freshness a value is served when loads fail.
--   refreshAhead: a number from 0 to 1. The share of a value's freshness after which it is refreshed. 0 is off.
--   notBefore: whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds. Older records and leases count as missing: the time at which the node started from a snapshot, or 0.
-- ARGV, for each key:
--   lease: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The token under which you would load. Different keys may share one.
--   ignore: empty or a whole number from 0 to 2^53 - 1. The fill time of a record to treat as missing: its tag is dead, or it cannot be decoded.
-- Reply, an array with an error or one of these for each key:
--   1
--   [verdict: "fresh" | "load" | "not-found" | "refresh" | "stale", record: bytes, tags: string]
--   [verdict: "load" | "refresh", record: bytes, tags: string, lease: string]
--   [verdict: "load" | "repair" | "writing"]
--   [verdict: "wait", record: bytes, tags: string, holder: string, timeLeft: number]

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride, leaseFor, schema, staleWhileRevalidate, staleIfError, refreshAhead, notBefore)
  local bareToken = ""
  local bareRecord = ""
  local clockDigits
  local clockMillis
  local clockMicros
  local bareLife = ""
  local LOAD = {"load"}
  local claimOver
  local redis_call = redis.call
  local string_format = string.format
  local redis_pcall = redis.pcall
  local string_find = string.find
  local string_sub = string.sub
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 7
    local lease = ARGV2[at]
    local ignore = ARGV2[at + 1]
    -- claim
    do
      local key = KEYS2[index]
      local reply
      -- readOrClaim
      do
        repeat
          if lease ~= bareToken then
            bareToken = lease
            -- bareLease
            do
              local nowDigits
              -- nowDigits
              do
                if clockDigits == nil then
                  -- digits
                  do
                    local whole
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
                      whole = clockMillis
                    end
                    local text = string_format("%d", whole)
                    -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
                    clockDigits = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
                  end
                end
                nowDigits = clockDigits
              end
              local digits
              -- digits
              do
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
                local whole = now + leaseFor
                local text = string_format("%d", whole)
                -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
                digits = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
              end
              bareRecord = "1L" .. lease .. "," .. nowDigits .. "," .. digits .. ",h|"
            end
            if bareLife == "" then
              local whole = leaseFor + 60000
              local text = string_format("%d", whole)
              -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
              bareLife = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
            end
          end
          -- An absent key is read and claimed in one step. Out of memory, and before Redis 7, this is refused.
          local raw = redis_pcall("SET", key, bareRecord, "NX", "GET", "PX", bareLife)
          if raw == false then
            reply = LOAD
            break
          end
          if ignore == nil and type(raw) == "string" then
            local start
            -- freshFrom
            do
              local schema2 = schema or ""
              repeat
                local _, end2, filled, fresh, next = string_find(raw, "^1[VN](%d+),(%d+)([,|])")
                if filled == nil or #filled > 16 or #fresh > 16 then
                  start = 0
                  break
                end
                local filledAt = filled * 1
                local due = filledAt + fresh * (refreshAhead > 0 and refreshAhead or 1)
                if filledAt < notBefore then
                  start = 0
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
                if now >= due then
                  start = 0
                  break
                end
                if next == "|" then
                  start = schema2 == "" and end2 or 0
                  break
                end
                local _2, comma, label, after = string_find(raw, "^([^,|]*),([,|])", end2 + 1)
                if label ~= schema2 then
                  start = 0
                  break
                end
                if after == "|" then
                  start = comma
                  break
                end
                local _3, bar, until2 = string_find(raw, "^[^,|]*,(%d+)|", comma + 1)
                start = until2 ~= nil and #until2 <= 16 and bar or 0
              until true
            end
            if start > 0 then
              reply = {string_sub(raw, 1, 2) == "1N" and "not-found" or "fresh", raw, ""}
              break
            end
          end
          if claimOver == nil then
            --- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
            local function digits(whole)
              local text = string.format("%d", whole)
              -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
              return (whole * whole < 1000000000000000000 or #text > 11) and text or string.format("%.0f", whole)
            end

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

            --- Except under `replace`, a lease's record outlasts its lapse.
            local function leaseLife(leaseFor2, takeOver)
              return takeOver == "replace" and leaseFor2 or leaseFor2 + 60000
            end

            --- The text from `start` up to, but not including, `end`. Both count from 0 and are not negative.
            local function cut(text, start, end2)
              return string.sub(text, start + 1, end2)
            end

            local NOTHING = {record = ""}

            --- Whether `redis.pcall` failed.
            local function isError(reply2)
              return type(reply2) == "table" and reply2.err ~= nil
            end

            local UNREADABLE = {record = "", unreadable = true}

            --- Where `part` first occurs at or after `from`, counting from 0, or -1.
            local function find(text, part, from)
              local at2 = string.find(text, part, from + 1, true)
              return (at2 or 0) - 1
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
              local schema2, tags, version = fields[3], fields[4], fields[5] or ""
              local entry = {kind = kind, filledAt = filledAt, freshFor = freshFor, schema = schema2, tags = tags, version = version, versionUntil = versionUntil, payload = payload}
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
                local at2 = 2
                while at2 < #fields do
                  local expiresAt = wholeNumber(fields[at2 + 1 + 1])
                  if expiresAt == nil then
                    return nil
                  end
                  members[#members + 1] = {token = fields[at2 + 1], expiresAt = expiresAt}
                  at2 = at2 + 2
                end
              end
              return {since = since, disturbed = fields[2] ~= "0", members = members, rest = string.sub(record, bar + 1 + 1, #record)}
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
            local function storedIn(key2, raw2)
              if raw2 == false then
                return NOTHING
              end
              if type(raw2) == "table" and raw2.err ~= nil then
                -- TYPE raises the error again if the cause was a missing permission for the key.
                redis.call("TYPE", key2)
                return UNREADABLE
              end
              local entry = readEntry(raw2)
              if entry ~= nil then
                return {record = raw2, entry = entry}
              end
              local lease2 = readLease(raw2)
              if lease2 ~= nil then
                return withEntry({record = lease2.rest, lease = lease2})
              end
              local writers = readWriters(raw2)
              return writers == nil and UNREADABLE or withEntry({record = writers.rest, writers = stillWriting(writers)})
            end

            --- The first load is the likeliest to end, so it is the second that makes room.
            local function withHolder(lease2, token)
              local all = lease2.token .. "." .. token
              if #all <= 1000 then
                return all
              end
              local second = find(all, ".", 0)
              local third = find(all, ".", second + 1)
              return third < 0 and token or string.sub(all, 1, second) .. string.sub(all, third + 1, #all)
            end

            --- When a read should start a refresh: `refreshAhead` of the way through a value's freshness, or at its end.
            local function refreshAt(entry, refreshAhead2)
              return entry.filledAt + entry.freshFor * (refreshAhead2 > 0 and entry.kind == "1V" and refreshAhead2 or 1)
            end

            local function writeLease(lease2)
              local times = digits(lease2.since) .. "," .. digits(lease2.expiresAt)
              return "1L" .. lease2.token .. "," .. times .. "," .. lease2.state .. "|" .. lease2.rest
            end

            --- Out of memory nobody refreshes, and the value is still served.
            local function tryLease(key2, stored, lease2, life)
              return not isError(redis.pcall("SET", key2, writeLease(lease2), "PX", digits(stored.record == "" and life or math.max(life, redis.call("PTTL", key2)))))
            end

            local function newLease(token, leaseFor2, rest)
              return {token = token, since = now(), expiresAt = now() + leaseFor2, state = "h", rest = rest}
            end

            local function claimStored(key2, stored, lease2, ignore2, settings, takeOver)
              if stored.writers ~= nil then
                return {"writing"}
              end
              local entry = stored.entry
              local record = stored.record
              local life = leaseLife(settings.leaseFor, takeOver)
              local other = stored.lease
              local trusted = other ~= nil and other.since >= settings.notBefore
              local foreign = trusted and not (other.token == lease2 or find("." .. other.token .. ".", "." .. lease2 .. ".", 0) >= 0)
              local held = foreign and other.expiresAt > now()
              -- No change has come since that lease was taken, or its record would be gone. So its load is as good as ours.
              local inherited = foreign and takeOver == "inherit" and cut(other.token, 0, find(other.token .. ".", ".", 0)) or nil
              local holders = trusted and (not foreign or takeOver == "inherit") and other.token or lease2
              if foreign and takeOver == "join" then
                holders = withHolder(other, lease2)
              end
              local old = ""
              local tags = ""
              if entry ~= nil and entry.filledAt ~= ignore2 and (entry.kind ~= "1T" and entry.schema == (settings.schema or "") and entry.filledAt >= settings.notBefore) then
                local overdue = now() - entry.filledAt - entry.freshFor
                if entry.kind == "1N" then
                  if overdue < 0 then
                    return {"not-found", record, entry.tags}
                  end
                elseif overdue < settings.staleWhileRevalidate then
                  local due = not held and now() >= refreshAt(entry, settings.refreshAhead)
                  if due and tryLease(key2, stored, newLease(holders, settings.leaseFor, record), life) then
                    return inherited == nil and {"refresh", record, entry.tags} or {"refresh", record, entry.tags, inherited}
                  end
                  return {overdue < 0 and "fresh" or "stale", record, entry.tags}
                elseif overdue < settings.staleIfError then
                  if held and other.state == "f" then
                    return {"stale", record, entry.tags}
                  end
                  old = record
                  tags = entry.tags
                end
              end
              if held and other.state ~= "f" then
                if other.state ~= "w" then
                  other.state = "w"
                  -- Out of memory the mark is not set, which costs the waiter a poll.
                  redis.pcall("SET", key2, writeLease(other), "KEEPTTL")
                end
                return {"wait", old, tags, cut(other.token, 0, find(other.token .. ".", ".", 0)), other.expiresAt - now()}
              end
              local claimed = newLease(holders, settings.leaseFor, record)
              if (other and other.state) == "w" then
                claimed.state = "w"
              end
              redis.call("SET", key2, writeLease(claimed), "PX", digits(stored.record == "" and life or math.max(life, redis.call("PTTL", key2))))
              if stored.unreadable == true then
                return {"repair"}
              end
              if inherited ~= nil then
                return {"load", old, tags, inherited}
              end
              return old == "" and LOAD or {"load", old, tags}
            end

            claimOver = function(key2, raw2, lease2, ignore2, settings, takeOver)
              local stored = type(raw2) == "string" and storedIn(key2, raw2) or storedIn(key2, redis.pcall("GET", key2))
              return claimStored(key2, stored, lease2, ignore2, settings, takeOver)
            end
          end
          reply = claimOver(key, raw, lease, ignore, {leaseFor = leaseFor, schema = schema, staleWhileRevalidate = staleWhileRevalidate, staleIfError = staleIfError, refreshAhead = refreshAhead, notBefore = notBefore}, "inherit")
        until true
      end
      KEYS2[index] = reply == LOAD and 1 or reply
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG entry.claim: expected 1 to 1000 keys"}
end
local stride = 2
if #ARGV ~= 6 + count * 2 then
  if #ARGV ~= 9 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG entry.claim: expected 6 shared argument(s), then 2 for each key"}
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
  return {err = "BADARG entry.claim: leaseFor must be whole milliseconds, from 1 to ten years"}
end
local schema = ARGV[2]
if schema == "" then
  schema = nil
else
  schema = #schema <= 16384 and (string.find(schema, "^[!-+.-{}~-]*$", 1)) ~= nil and schema or nil
  if schema == nil then
    return {err = "BADARG entry.claim: schema must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`"}
  end
end
local staleWhileRevalidate = ARGV[3]
-- wholeArgument
do
  -- Settings that are off are 0, and a command for one key spends most of its time on settings.
  if staleWhileRevalidate == "0" then
    staleWhileRevalidate = 0
  else
    local value = (string.find(staleWhileRevalidate, "^%d+$", 1)) ~= nil and staleWhileRevalidate * 1 or -1
    staleWhileRevalidate = value >= 0 and value <= 315576000000 and value or nil
  end
end
if staleWhileRevalidate == nil then
  return {err = "BADARG entry.claim: staleWhileRevalidate must be whole milliseconds, from 0 to ten years"}
end
local staleIfError = ARGV[4]
-- wholeArgument
do
  -- Settings that are off are 0, and a command for one key spends most of its time on settings.
  if staleIfError == "0" then
    staleIfError = 0
  else
    local value = (string.find(staleIfError, "^%d+$", 1)) ~= nil and staleIfError * 1 or -1
    staleIfError = value >= 0 and value <= 315576000000 and value or nil
  end
end
if staleIfError == nil then
  return {err = "BADARG entry.claim: staleIfError must be whole milliseconds, from 0 to ten years"}
end
local refreshAhead = ARGV[5]
if refreshAhead == "0" then
  refreshAhead = 0
else
  -- On its own, tonumber also takes spaces, hexadecimal and "nan".
  local matches_result
  if (string.find(refreshAhead, "^[%d.][%d.eE+-]*$", 1)) ~= nil then
    matches_result = tonumber(refreshAhead)
  else
    matches_result = nil
  end
  refreshAhead = matches_result ~= nil and matches_result <= 1 and matches_result or nil
end
if refreshAhead == nil then
  return {err = "BADARG entry.claim: refreshAhead must be a number from 0 to 1"}
end
local notBefore = ARGV[6]
-- asInstant
do
  -- Ten digits are a date in seconds, and sixteen one in microseconds.
  local temp
  if #notBefore == 10 then
    temp = nil
  else
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if notBefore == "0" then
        temp = 0
      else
        local value = (string.find(notBefore, "^%d+$", 1)) ~= nil and notBefore * 1 or -1
        temp = value >= 0 and value <= 99999999999999 and value or nil
      end
    end
  end
  notBefore = temp
end
if notBefore == nil then
  return {err = "BADARG entry.claim: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
end
local lease
local leaseText
local ignore
local ignoreText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 7, (count - 1) * stride + 7, 2 do
  if ARGV[at] ~= leaseText then
    leaseText = ARGV[at]
    lease = leaseText
    lease = #lease <= 64 and (string.find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
    if lease == nil then
      return {err = "BADARG entry.claim: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 1] ~= ignoreText then
    ignoreText = ARGV[at + 1]
    ignore = ignoreText
    if ignore == "" then
      ignore = nil
    else
      -- wholeArgument
      do
        -- Settings that are off are 0, and a command for one key spends most of its time on settings.
        if ignore == "0" then
          ignore = 0
        else
          local value = (string.find(ignore, "^%d+$", 1)) ~= nil and ignore * 1 or -1
          ignore = value >= 0 and value <= 9007199254740991 and value or nil
        end
      end
      if ignore == nil then
        return {err = "BADARG entry.claim: ignore must be empty or a whole number from 0 to 2^53 - 1"}
      end
    end
  end
  ARGV[at + 1] = ignore
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count, stride, leaseFor, schema, staleWhileRevalidate, staleIfError, refreshAhead, notBefore)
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
  KEYS[current] = keyFailure("entry.claim", thrown)
  current = current + 1
end
return KEYS