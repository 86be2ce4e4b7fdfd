-- entry.fill, generated from lua-src/entry/fill.ts
--
-- Stores a loaded value, but only under the lease that the load began with. Any change to the entry voids
-- the lease, so a slow load cannot put an old value back.
--
-- - A number: stored, and fresh for that many milliseconds.
-- - `lost`: not stored. The value may go to callers who asked while the lease held, and to nobody else.
-- - `older`: not stored, and not to be returned. The lease stays, so load again.
--
-- EVALSHA sha1 numkeys key... notBefore channel schema jitter notFoundTtl staleFor (lease payload ttl version tags)...
--
-- KEYS, 1 to 1000:
--   key: The entry.
-- ARGV, once:
--   notBefore: whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds. A lease older than this is void: the time at which the node started from a snapshot, or 0.
--   channel: `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`. The cache's channel. Changes are published on it, and wake-ups on it with `:wake` added.
--   schema: empty or up to 16,384 printable ASCII characters, without space, `,` or `|`. The label of the value's shape.
--   jitter: a number from 0 to 1. `ttl` is shortened by a random share up to this.
--   notFoundTtl: whole milliseconds, from 0 to ten years. The life of a "not found", at most `ttl`. With 0 it is not cached.
--   staleFor: whole milliseconds, from 0 to ten years. How long a value is kept past its freshness: the longer of the two stale windows.
-- ARGV, for each key:
--   lease: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The token given to `getOrClaim`.
--   payload: any bytes, the empty string included. The encoded value. Empty or `null` means "not found".
--   ttl: whole milliseconds, from 1 to ten years. The longest time that the value is fresh.
--   version: empty or a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros. The value's version. It may equal the stored one.
--   tags: empty or `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters. The tokens of the entry's tags, as read before the load.
-- Reply, an array with an error or one of these for each key:
--   "lost"
--   "older"
--   number

local KEYS, ARGV = KEYS, ARGV
local current = 1
local asTags
local keyFailure

local function run(KEYS2, ARGV2, count, stride, notBefore, channel, schema, jitter, notFoundTtl, staleFor)
  local knownLease = ""
  local knownToken = ""
  local clockMillis
  local clockMicros
  local clockDigits
  local fillOver
  local redis_call = redis.call
  local math_randomseed = math.randomseed
  local redis_pcall = redis.pcall
  local string_find = string.find
  local string_sub = string.sub
  local string_match = string.match
  local math_min = math.min
  local math_random = math.random
  local string_format = string.format
  -- seedFromClock
  do
    local nowMicros
    -- nowMicros
    do
      if clockMicros == nil then
        local time = redis_call("TIME")
        clockMicros = time[1] * 1000000 + time[2]
      end
      nowMicros = clockMicros
    end
    math_randomseed(nowMicros % 2147483647)
  end
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 7
    local lease = ARGV2[at]
    local payload = ARGV2[stride == 0 and index > 1 and index - 2 + 12 or at + 1]
    local ttl = ARGV2[at + 2]
    local version = ARGV2[at + 3]
    if version == "" then
      version = nil
    end
    local tags = ARGV2[at + 4]
    if tags == "" then
      tags = nil
    end
    -- fill
    do
      local key = KEYS2[index]
      repeat
        local raw = redis_pcall("GET", key)
        if raw ~= knownLease or lease ~= knownToken then
          if type(raw) ~= "string" then
            if fillOver == nil then
              local NOTHING = {record = ""}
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
                local payload2 = string.sub(record, bar + 1 + 1, #record)
                -- Most headers end after their second field, and are read without being split.
                local freshFor = wholeNumberIn(record, comma + 1, bar)
                if freshFor ~= nil then
                  return {kind = kind, filledAt = filledAt, freshFor = freshFor, schema = "", tags = "", version = "", versionUntil = 0, payload = payload2}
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
                local schema2, tags2, version2 = fields[3], fields[4], fields[5] or ""
                local entry = {kind = kind, filledAt = filledAt, freshFor = freshFor, schema = schema2, tags = tags2, version = version2, versionUntil = versionUntil, payload = payload2}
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

              local function asVersion(raw2)
                if not ((string.find(raw2, "^%-?[1-9]%d*$", 1)) ~= nil) then
                  return raw2 == "0" and raw2 or nil
                end
                if #raw2 < 20 then
                  return raw2
                end
                if #raw2 > 20 then
                  return nil
                end
                -- Both limits are 20 characters long, and too large for a Lua number to hold exactly.
                if string.sub(raw2, 1, 1) == "-" then
                  return string.sub(raw2, 2) <= "9223372036854775808" and raw2 or nil
                end
                return raw2 <= "18446744073709551615" and raw2 or nil
              end

              --- The version that a write must not fall below, if one still binds.
              local function versionOf(stored)
                local entry = stored.entry
                -- Text that is no version would outrank every real one, and outlive deletes.
                local temp
                if entry ~= nil and entry.version ~= "" and entry.versionUntil > now() then
                  temp = asVersion(entry.version)
                else
                  temp = nil
                end
                return temp
              end

              --- Whether version `a` is below `b`. They are compared as text, since a double holds only 53 bits.
              local function isOlder(a, b)
                if a == b then
                  return false
                end
                local aNegative = string.sub(a, 1, 1) == "-"
                if aNegative ~= (string.sub(b, 1, 1) == "-") then
                  return aNegative
                end
                local temp
                if #a == #b then
                  temp = a < b
                else
                  temp = #a < #b
                end
                local nearerZero = temp
                return nearerZero ~= aNegative
              end

              --- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
              local function digits(whole)
                local text = string.format("%d", whole)
                -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
                return (whole * whole < 1000000000000000000 or #text > 11) and text or string.format("%.0f", whole)
              end

              --- The header's fields after the second. Unused ones are left off the end: most entries have none.
              local function labelFields(schema2, tags2, version2, until2, unversioned)
                if version2 == "" then
                  return schema2 == "" and tags2 == "" and "" or "," .. schema2 .. "," .. tags2
                end
                return "," .. schema2 .. "," .. tags2 .. "," .. version2 .. (unversioned and ",0" or ",") .. digits(until2)
              end

              --- `writeEntry` without the object, for the fill that every miss runs.
              local function entryRecord(kind, filledAt, freshFor, labels, payload2)
                return kind .. filledAt .. "," .. freshFor .. labels .. "|" .. payload2
              end

              local function nowDigits()
                if clockDigits == nil then
                  clockDigits = digits(now())
                end
                return clockDigits
              end

              --- Replaces whatever the key holds with a fresh entry, and returns for how long that is fresh. `floor` is the
              -- version that binds until `floorUntil`, if there is one.
              local function store(key2, floor, floorUntil, payload2, ttl2, version2, tags2, settings)
                local missing = payload2 == "" or payload2 == "null"
                local longest = missing and math.min(ttl2, settings.notFoundTtl) or ttl2
                local shortening = longest * settings.jitter * math.random()
                local freshFor = longest - (shortening - shortening % 1)
                local life = missing and freshFor or freshFor + settings.staleFor
                local labels = ""
                if (version2 or floor or tags2 or settings.schema) ~= nil then
                  local filledAt = now()
                  local until2 = floor == nil and 0 or floorUntil
                  if version2 ~= nil and until2 < filledAt + life then
                    until2 = filledAt + life
                  end
                  if until2 > filledAt + life then
                    life = until2 - filledAt
                  end
                  local unversioned = version2 == nil and not missing
                  labels = labelFields(settings.schema or "", tags2 or "", version2 or floor or "", until2, unversioned)
                end
                if life <= 0 then
                  redis.call("DEL", key2)
                  return 0
                end
                local kind = missing and (freshFor > 0 and "1N" or "1T") or "1V"
                local length = digits(freshFor)
                local record = entryRecord(kind, nowDigits(), length, labels, payload2)
                if life ~= freshFor then
                  length = digits(life)
                end
                redis.call("SET", key2, record, "PX", length)
                return freshFor
              end

              --- Sends a message. After a write, call it only if `mayPublishTo` has allowed it, as for every channel in `settings`.
              local function publish(channel2, message)
                redis.call("PUBLISH", channel2, message)
              end

              --- Tells those who wait for `before`'s lease or writers to ask again. An uncontended load publishes nothing.
              local function wakeWaiters(key2, before, channel2)
                local opt = before.lease
                if (opt and opt.state) == "w" or before.writers ~= nil then
                  publish(channel2 .. ":wake", key2)
                end
              end

              fillOver = function(key2, raw2, lease2, payload2, ttl2, version2, tags2, settings)
                local stored = storedIn(key2, raw2)
                local floor = versionOf(stored)
                if version2 ~= nil and floor ~= nil and isOlder(version2, floor) then
                  return "older"
                end
                local held = stored.lease
                if held == nil or not (held.token == lease2 or find("." .. held.token .. ".", "." .. lease2 .. ".", 0) >= 0) or held.since < settings.notBefore then
                  return "lost"
                end
                local opt = stored.entry
                local freshFor = store(key2, floor, opt and opt.versionUntil or 0, payload2, ttl2, version2, tags2, settings)
                wakeWaiters(key2, stored, settings.channel)
                return freshFor
              end
            end
            KEYS2[index] = fillOver(key, raw, lease, payload, ttl, version, tags, {notBefore = notBefore, channel = channel, schema = schema, jitter = jitter, notFoundTtl = notFoundTtl, staleFor = staleFor})
            break
          end
          local isQuietLease
          -- isQuietLease
          do
            local _, end2, holder, since = string_find(raw, "^1L([^,|]*),(%d+),%d+,h|")
            local both = holder == lease and (notBefore == 0 or since * 1 >= notBefore)
            if both then
              -- isPlain
              do
                local head = string_sub(raw, end2 + 1, end2 + 96)
                if head == "" then
                  both = true
                else
                  local _2, _3, next = string_find(head, "^1[VN]%d+,%d+([,|])")
                  both = next == "|" or next == "," and (string_match(head, "^[^,]*,%d+,[^,|]*,[^,|]*(|)")) == "|"
                end
              end
            end
            isQuietLease = both
          end
          if not isQuietLease then
            if fillOver == nil then
              local NOTHING = {record = ""}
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
                local payload2 = string.sub(record, bar + 1 + 1, #record)
                -- Most headers end after their second field, and are read without being split.
                local freshFor = wholeNumberIn(record, comma + 1, bar)
                if freshFor ~= nil then
                  return {kind = kind, filledAt = filledAt, freshFor = freshFor, schema = "", tags = "", version = "", versionUntil = 0, payload = payload2}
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
                local schema2, tags2, version2 = fields[3], fields[4], fields[5] or ""
                local entry = {kind = kind, filledAt = filledAt, freshFor = freshFor, schema = schema2, tags = tags2, version = version2, versionUntil = versionUntil, payload = payload2}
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

              local function asVersion(raw2)
                if not ((string.find(raw2, "^%-?[1-9]%d*$", 1)) ~= nil) then
                  return raw2 == "0" and raw2 or nil
                end
                if #raw2 < 20 then
                  return raw2
                end
                if #raw2 > 20 then
                  return nil
                end
                -- Both limits are 20 characters long, and too large for a Lua number to hold exactly.
                if string.sub(raw2, 1, 1) == "-" then
                  return string.sub(raw2, 2) <= "9223372036854775808" and raw2 or nil
                end
                return raw2 <= "18446744073709551615" and raw2 or nil
              end

              --- The version that a write must not fall below, if one still binds.
              local function versionOf(stored)
                local entry = stored.entry
                -- Text that is no version would outrank every real one, and outlive deletes.
                local temp
                if entry ~= nil and entry.version ~= "" and entry.versionUntil > now() then
                  temp = asVersion(entry.version)
                else
                  temp = nil
                end
                return temp
              end

              --- Whether version `a` is below `b`. They are compared as text, since a double holds only 53 bits.
              local function isOlder(a, b)
                if a == b then
                  return false
                end
                local aNegative = string.sub(a, 1, 1) == "-"
                if aNegative ~= (string.sub(b, 1, 1) == "-") then
                  return aNegative
                end
                local temp
                if #a == #b then
                  temp = a < b
                else
                  temp = #a < #b
                end
                local nearerZero = temp
                return nearerZero ~= aNegative
              end

              --- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
              local function digits(whole)
                local text = string.format("%d", whole)
                -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
                return (whole * whole < 1000000000000000000 or #text > 11) and text or string.format("%.0f", whole)
              end

              --- The header's fields after the second. Unused ones are left off the end: most entries have none.
              local function labelFields(schema2, tags2, version2, until2, unversioned)
                if version2 == "" then
                  return schema2 == "" and tags2 == "" and "" or "," .. schema2 .. "," .. tags2
                end
                return "," .. schema2 .. "," .. tags2 .. "," .. version2 .. (unversioned and ",0" or ",") .. digits(until2)
              end

              --- `writeEntry` without the object, for the fill that every miss runs.
              local function entryRecord(kind, filledAt, freshFor, labels, payload2)
                return kind .. filledAt .. "," .. freshFor .. labels .. "|" .. payload2
              end

              local function nowDigits()
                if clockDigits == nil then
                  clockDigits = digits(now())
                end
                return clockDigits
              end

              --- Replaces whatever the key holds with a fresh entry, and returns for how long that is fresh. `floor` is the
              -- version that binds until `floorUntil`, if there is one.
              local function store(key2, floor, floorUntil, payload2, ttl2, version2, tags2, settings)
                local missing = payload2 == "" or payload2 == "null"
                local longest = missing and math.min(ttl2, settings.notFoundTtl) or ttl2
                local shortening = longest * settings.jitter * math.random()
                local freshFor = longest - (shortening - shortening % 1)
                local life = missing and freshFor or freshFor + settings.staleFor
                local labels = ""
                if (version2 or floor or tags2 or settings.schema) ~= nil then
                  local filledAt = now()
                  local until2 = floor == nil and 0 or floorUntil
                  if version2 ~= nil and until2 < filledAt + life then
                    until2 = filledAt + life
                  end
                  if until2 > filledAt + life then
                    life = until2 - filledAt
                  end
                  local unversioned = version2 == nil and not missing
                  labels = labelFields(settings.schema or "", tags2 or "", version2 or floor or "", until2, unversioned)
                end
                if life <= 0 then
                  redis.call("DEL", key2)
                  return 0
                end
                local kind = missing and (freshFor > 0 and "1N" or "1T") or "1V"
                local length = digits(freshFor)
                local record = entryRecord(kind, nowDigits(), length, labels, payload2)
                if life ~= freshFor then
                  length = digits(life)
                end
                redis.call("SET", key2, record, "PX", length)
                return freshFor
              end

              --- Sends a message. After a write, call it only if `mayPublishTo` has allowed it, as for every channel in `settings`.
              local function publish(channel2, message)
                redis.call("PUBLISH", channel2, message)
              end

              --- Tells those who wait for `before`'s lease or writers to ask again. An uncontended load publishes nothing.
              local function wakeWaiters(key2, before, channel2)
                local opt = before.lease
                if (opt and opt.state) == "w" or before.writers ~= nil then
                  publish(channel2 .. ":wake", key2)
                end
              end

              fillOver = function(key2, raw2, lease2, payload2, ttl2, version2, tags2, settings)
                local stored = storedIn(key2, raw2)
                local floor = versionOf(stored)
                if version2 ~= nil and floor ~= nil and isOlder(version2, floor) then
                  return "older"
                end
                local held = stored.lease
                if held == nil or not (held.token == lease2 or find("." .. held.token .. ".", "." .. lease2 .. ".", 0) >= 0) or held.since < settings.notBefore then
                  return "lost"
                end
                local opt = stored.entry
                local freshFor = store(key2, floor, opt and opt.versionUntil or 0, payload2, ttl2, version2, tags2, settings)
                wakeWaiters(key2, stored, settings.channel)
                return freshFor
              end
            end
            KEYS2[index] = fillOver(key, raw, lease, payload, ttl, version, tags, {notBefore = notBefore, channel = channel, schema = schema, jitter = jitter, notFoundTtl = notFoundTtl, staleFor = staleFor})
            break
          end
          knownLease = raw
          knownToken = lease
        end
        local missing = payload == "" or payload == "null"
        local longest = missing and math_min(ttl, notFoundTtl) or ttl
        local shortening = longest * jitter * math_random()
        local freshFor = longest - (shortening - shortening % 1)
        local life = missing and freshFor or freshFor + staleFor
        local labels = ""
        if (version or nil or tags or schema) ~= nil then
          local filledAt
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
            filledAt = clockMillis
          end
          local until2 = 0
          if version ~= nil and until2 < filledAt + life then
            until2 = filledAt + life
          end
          if until2 > filledAt + life then
            life = until2 - filledAt
          end
          local unversioned = version == nil and not missing
          -- labelFields
          do
            local schema2 = schema or ""
            local tags2 = tags or ""
            local version2 = version or nil or ""
            if version2 == "" then
              labels = schema2 == "" and tags2 == "" and "" or "," .. schema2 .. "," .. tags2
            else
              local text = string_format("%d", until2)
              -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
              local digits = (until2 * until2 < 1000000000000000000 or #text > 11) and text or string_format("%.0f", until2)
              labels = "," .. schema2 .. "," .. tags2 .. "," .. version2 .. (unversioned and ",0" or ",") .. digits
            end
          end
        end
        if life <= 0 then
          redis_call("DEL", key)
          KEYS2[index] = 0
          break
        end
        local kind = missing and (freshFor > 0 and "1N" or "1T") or "1V"
        local text = string_format("%d", freshFor)
        -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
        local length = (freshFor * freshFor < 1000000000000000000 or #text > 11) and text or string_format("%.0f", freshFor)
        local record
        -- entryRecord
        do
          local filledAt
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
                local text2 = string_format("%d", whole)
                -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
                clockDigits = (whole * whole < 1000000000000000000 or #text2 > 11) and text2 or string_format("%.0f", whole)
              end
            end
            filledAt = clockDigits
          end
          record = kind .. filledAt .. "," .. length .. labels .. "|" .. payload
        end
        if life ~= freshFor then
          local text2 = string_format("%d", life)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          length = (life * life < 1000000000000000000 or #text2 > 11) and text2 or string_format("%.0f", life)
        end
        redis_call("SET", key, record, "PX", length)
        KEYS2[index] = freshFor
      until true
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG entry.fill: expected 1 to 1000 keys"}
end
local stride = 5
if #ARGV ~= 6 + count * 5 then
  if #ARGV ~= 12 + (count - 1) or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG entry.fill: expected 6 shared argument(s), then 5 for each key"}
  end
  stride = 0
end
local notBefore = ARGV[1]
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
  return {err = "BADARG entry.fill: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
end
local channel = ARGV[2]
channel = (string.find(channel, "e:[%w_.-]+$", 1)) ~= nil and channel or nil
if channel == nil then
  return {err = "BADARG entry.fill: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
end
local start = channel .. ":"
for index = 1, count do
  if not ((string.find(KEYS[index], start, 1, true)) == 1) then
    return {err = "BADARG entry.fill: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
  end
end
if not (redis.acl_check_cmd == nil or redis.acl_check_cmd("PUBLISH", channel, "")) then
  return {err = "NOPERM entry.fill: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
end
local schema = ARGV[3]
if schema == "" then
  schema = nil
else
  schema = #schema <= 16384 and (string.find(schema, "^[!-+.-{}~-]*$", 1)) ~= nil and schema or nil
  if schema == nil then
    return {err = "BADARG entry.fill: schema must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`"}
  end
end
local jitter = ARGV[4]
if jitter == "0" then
  jitter = 0
else
  -- On its own, tonumber also takes spaces, hexadecimal and "nan".
  local matches_result
  if (string.find(jitter, "^[%d.][%d.eE+-]*$", 1)) ~= nil then
    matches_result = tonumber(jitter)
  else
    matches_result = nil
  end
  jitter = matches_result ~= nil and matches_result <= 1 and matches_result or nil
end
if jitter == nil then
  return {err = "BADARG entry.fill: jitter must be a number from 0 to 1"}
end
local notFoundTtl = ARGV[5]
-- wholeArgument
do
  -- Settings that are off are 0, and a command for one key spends most of its time on settings.
  if notFoundTtl == "0" then
    notFoundTtl = 0
  else
    local value = (string.find(notFoundTtl, "^%d+$", 1)) ~= nil and notFoundTtl * 1 or -1
    notFoundTtl = value >= 0 and value <= 315576000000 and value or nil
  end
end
if notFoundTtl == nil then
  return {err = "BADARG entry.fill: notFoundTtl must be whole milliseconds, from 0 to ten years"}
end
local staleFor = ARGV[6]
-- wholeArgument
do
  -- Settings that are off are 0, and a command for one key spends most of its time on settings.
  if staleFor == "0" then
    staleFor = 0
  else
    local value = (string.find(staleFor, "^%d+$", 1)) ~= nil and staleFor * 1 or -1
    staleFor = value >= 0 and value <= 315576000000 and value or nil
  end
end
if staleFor == nil then
  return {err = "BADARG entry.fill: staleFor must be whole milliseconds, from 0 to ten years"}
end
local lease
local leaseText
local ttl
local ttlText
local version
local versionText
local tags
local tagsText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 7, (count - 1) * stride + 7, 5 do
  if ARGV[at] ~= leaseText then
    leaseText = ARGV[at]
    lease = leaseText
    lease = #lease <= 64 and (string.find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
    if lease == nil then
      return {err = "BADARG entry.fill: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 2] ~= ttlText then
    ttlText = ARGV[at + 2]
    ttl = ttlText
    -- wholeArgument
    do
      local value = (string.find(ttl, "^%d+$", 1)) ~= nil and ttl * 1 or -1
      ttl = value >= 1 and value <= 315576000000 and value or nil
    end
    if ttl == nil then
      return {err = "BADARG entry.fill: ttl must be whole milliseconds, from 1 to ten years"}
    end
  end
  ARGV[at + 2] = ttl
  if ARGV[at + 3] ~= versionText then
    versionText = ARGV[at + 3]
    version = versionText
    if version == "" then
      version = nil
    else
      if not ((string.find(version, "^%-?[1-9]%d*$", 1)) ~= nil) then
        version = version == "0" and version or nil
      elseif #version < 20 then
        version = version
      elseif #version > 20 then
        version = nil
      else
        -- Both limits are 20 characters long, and too large for a Lua number to hold exactly.
        if string.sub(version, 1, 1) == "-" then
          version = string.sub(version, 2) <= "9223372036854775808" and version or nil
        else
          version = version <= "18446744073709551615" and version or nil
        end
      end
      if version == nil then
        return {err = "BADARG entry.fill: version must be empty or a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros"}
      end
    end
  end
  if ARGV[at + 4] ~= tagsText then
    tagsText = ARGV[at + 4]
    tags = tagsText
    if tags == "" then
      tags = nil
    else
      if asTags == nil then
        asTags = function(raw)
          if #raw > 16384 then
            return nil
          end
          local pairs = raw .. "&"
          do
            local from = 1
            while from <= #pairs do
              local _, last = string.find(pairs, "^[%w%%_.!~*'()-]+=1G%d+%-[%w_-]*&", from)
              if last == nil then
                return nil
              end
              from = last + 1
            end
          end
          return raw
        end
      end
      tags = asTags(tags)
      if tags == nil then
        return {err = "BADARG entry.fill: tags must be empty or `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters"}
      end
    end
  end
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count, stride, notBefore, channel, schema, jitter, notFoundTtl, staleFor)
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
  KEYS[current] = keyFailure("entry.fill", thrown)
  current = current + 1
end
return KEYS