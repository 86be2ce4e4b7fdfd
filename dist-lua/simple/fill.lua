-- simple.fill, generated from lua-src/simple/fill.ts
--
-- Stores what you loaded after `simple.get` said `load` or `refresh`, unless the entry has changed since. So a slow
-- load cannot put an old value back.
--
-- - `stored`: it is fresh for that many milliseconds.
-- - `lost`: not stored. Return the value to your caller, and keep it nowhere.
-- - `older`: its version is below the entry's, as from a lagging replica. Do not return it: pause, and load again.
--
-- EVALSHA sha1 1 key token payload ttl [option value]...
--
-- KEYS:
--   key: The entry, `<prefix>e:<cache>:<key>`.
-- ARGV:
--   token: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The one given to `simple.get`.
--   payload: any bytes, the empty string included. The value, as JSON. Empty or `null` means "not found".
--   ttl: whole milliseconds, from 1 to ten years. The longest time that the value is fresh.
-- Options:
--   version: a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros. The version of the row.
--   jitter: a number from 0 to 1; by default 0.1. `ttl` is shortened by a random share up to this.
--   notFoundTtl: whole milliseconds, from 0 to ten years; by default 30000. The life of a "not found", at most `ttl`. With 0 it is not cached.
--   staleWhileRevalidate: whole milliseconds, from 0 to ten years; by default 0. How long past its freshness a value is served while it is refreshed. Give it to reads and to writes.
--   staleIfError: whole milliseconds, from 0 to ten years; by default 0. How long past its freshness a value is served when loads fail. Give it to reads and to writes.
--   schema: up to 16,384 printable ASCII characters, without space, `,` or `|`. The label of the value's shape. A value with another is a miss.
--   tags: `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters. The replies of `simple.tag` for the entry's tags, joined by `&`. Get them before the load or the write.
--   notBefore: whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds; by default 0. The reply of `simple.notBefore`. Whatever is older counts as missing.
--   prefix: any bytes, the empty string included; by default bw:. What the key begins with, before its kind.
-- Reply, one of:
--   [verdict: "lost" | "older"]
--   [verdict: "stored", freshFor: number]

local KEYS, ARGV = KEYS, ARGV
local knownLease = ""
local knownToken = ""
local clockMillis
local clockMicros
local clockDigits
local asTags
local fillOver
local count = #ARGV
if #KEYS ~= 1 then
  return {err = "BADARG simple.fill: expected EVALSHA sha1 1 key token payload ttl [option value]..."}
end
local version = nil
local jitter = 0.1
local notFoundTtl = 30000
local staleWhileRevalidate = 0
local staleIfError = 0
local schema = nil
local tags = nil
local notBefore = 0
local prefix = "bw:"
if count ~= 3 then
  if count < 3 or count % 2 ~= 1 then
    return {err = "BADARG simple.fill: expected EVALSHA sha1 1 key token payload ttl [option value]..."}
  end
  for at = 4, count, 2 do
    local option = string.lower(ARGV[at])
    local value = ARGV[at + 1]
    if option == "version" then
      if value ~= "" then
        if not ((string.find(value, "^%-?[1-9]%d*$", 1)) ~= nil) then
          value = value == "0" and value or nil
        elseif #value < 20 then
          value = value
        elseif #value > 20 then
          value = nil
        else
          -- Both limits are 20 characters long, and too large for a Lua number to hold exactly.
          if string.sub(value, 1, 1) == "-" then
            value = string.sub(value, 2) <= "9223372036854775808" and value or nil
          else
            value = value <= "18446744073709551615" and value or nil
          end
        end
        if value == nil then
          return {err = "BADARG simple.fill: version must be a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros"}
        end
        version = value
      end
    elseif option == "jitter" then
      if value ~= "" then
        if value == "0" then
          value = 0
        else
          -- On its own, tonumber also takes spaces, hexadecimal and "nan".
          local matches_result
          if (string.find(value, "^[%d.][%d.eE+-]*$", 1)) ~= nil then
            matches_result = tonumber(value)
          else
            matches_result = nil
          end
          value = matches_result ~= nil and matches_result <= 1 and matches_result or nil
        end
        if value == nil then
          return {err = "BADARG simple.fill: jitter must be a number from 0 to 1"}
        end
        jitter = value
      end
    elseif option == "notfoundttl" then
      if value ~= "" then
        -- wholeArgument
        do
          -- Settings that are off are 0, and a command for one key spends most of its time on settings.
          if value == "0" then
            value = 0
          else
            local value2 = (string.find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
            value = value2 >= 0 and value2 <= 315576000000 and value2 or nil
          end
        end
        if value == nil then
          return {err = "BADARG simple.fill: notFoundTtl must be whole milliseconds, from 0 to ten years"}
        end
        notFoundTtl = value
      end
    elseif option == "stalewhilerevalidate" then
      if value ~= "" then
        -- wholeArgument
        do
          -- Settings that are off are 0, and a command for one key spends most of its time on settings.
          if value == "0" then
            value = 0
          else
            local value2 = (string.find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
            value = value2 >= 0 and value2 <= 315576000000 and value2 or nil
          end
        end
        if value == nil then
          return {err = "BADARG simple.fill: staleWhileRevalidate must be whole milliseconds, from 0 to ten years"}
        end
        staleWhileRevalidate = value
      end
    elseif option == "staleiferror" then
      if value ~= "" then
        -- wholeArgument
        do
          -- Settings that are off are 0, and a command for one key spends most of its time on settings.
          if value == "0" then
            value = 0
          else
            local value2 = (string.find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
            value = value2 >= 0 and value2 <= 315576000000 and value2 or nil
          end
        end
        if value == nil then
          return {err = "BADARG simple.fill: staleIfError must be whole milliseconds, from 0 to ten years"}
        end
        staleIfError = value
      end
    elseif option == "schema" then
      if value ~= "" then
        value = #value <= 16384 and (string.find(value, "^[!-+.-{}~-]*$", 1)) ~= nil and value or nil
        if value == nil then
          return {err = "BADARG simple.fill: schema must be up to 16,384 printable ASCII characters, without space, `,` or `|`"}
        end
        schema = value
      end
    elseif option == "tags" then
      if value ~= "" then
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
        value = asTags(value)
        if value == nil then
          return {err = "BADARG simple.fill: tags must be `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters"}
        end
        tags = value
      end
    elseif option == "notbefore" then
      if value ~= "" then
        -- asInstant
        do
          -- Ten digits are a date in seconds, and sixteen one in microseconds.
          local temp
          if #value == 10 then
            temp = nil
          else
            -- wholeArgument
            do
              -- Settings that are off are 0, and a command for one key spends most of its time on settings.
              if value == "0" then
                temp = 0
              else
                local value2 = (string.find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
                temp = value2 >= 0 and value2 <= 99999999999999 and value2 or nil
              end
            end
          end
          value = temp
        end
        if value == nil then
          return {err = "BADARG simple.fill: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
        end
        notBefore = value
      end
    elseif option == "prefix" then
      prefix = value
    else
      return {err = "BADARG simple.fill: there is no option \"" .. string.sub(option, 1, 40) .. "\"; it has version, jitter, notFoundTtl, staleWhileRevalidate, staleIfError, schema, tags, notBefore, prefix"}
    end
    ARGV[at] = option
    for earlier = 4, at - 2, 2 do
      if ARGV[earlier] == option then
        return {err = "BADARG simple.fill: the option \"" .. string.sub(option, 1, 40) .. "\" is given twice"}
      end
    end
  end
end
local token = ARGV[1]
token = #token <= 64 and (string.find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
if token == nil then
  return {err = "BADARG simple.fill: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
end
local payload = ARGV[2]
local ttl = ARGV[3]
-- wholeArgument
do
  local value = (string.find(ttl, "^%d+$", 1)) ~= nil and ttl * 1 or -1
  ttl = value >= 1 and value <= 315576000000 and value or nil
end
if ttl == nil then
  return {err = "BADARG simple.fill: ttl must be whole milliseconds, from 1 to ten years"}
end
-- seedFromClock
do
  local nowMicros
  -- nowMicros
  do
    if clockMicros == nil then
      local time = redis.call("TIME")
      clockMicros = time[1] * 1000000 + time[2]
    end
    nowMicros = clockMicros
  end
  math.randomseed(nowMicros % 2147483647)
end
local key = KEYS[1]
local channel
-- entryChannel
do
  repeat
    if prefix == "bw:" then
      channel = (string.match(key, "^(bw:e:[a-z0-9A-Z_.-]+):."))
      break
    end
    local fits
    -- fits
    do
      if prefix == "bw:" then
        fits = (string.find(key, "^bw:e:[a-z0-9A-Z_.-]+:.", 1)) ~= nil
      else
        fits = (string.find(key, prefix, 1, true)) == 1 and (string.find(key, "^e:[a-z0-9A-Z_.-]+:.", #prefix + 1)) ~= nil
      end
    end
    if not fits then
      channel = nil
      break
    end
    local start = #prefix + 2
    local from = #prefix + 2
    local at = string.find(key, ":", from + 1, true)
    local end2 = (at or 0) - 1
    local cache = string.sub(key, start + 1, end2)
    channel = prefix .. "e:" .. cache
  until true
end
if channel == nil then
  return {err = "BADARG the key must be " .. prefix .. "e:<cache>:<key>. If it has another prefix, give the option prefix"}
end
if not (redis.acl_check_cmd == nil or redis.acl_check_cmd("PUBLISH", channel, "")) then
  return {err = "NOPERM this user may not publish to " .. channel .. ": allow PUBLISH and the channel in its ACL"}
end
local outcome
-- fillEntry
do
  local staleFor = staleWhileRevalidate > staleIfError and staleWhileRevalidate or staleIfError
  repeat
    local raw = redis.pcall("GET", key)
    if raw ~= knownLease or token ~= knownToken then
      if type(raw) ~= "string" then
        if fillOver == nil then
          --- Where `part` first occurs at or after `from`, counting from 0, or -1.
          local function find(text, part, from)
            local at = string.find(text, part, from + 1, true)
            return (at or 0) - 1
          end

          local NOTHING = {record = ""}
          local UNREADABLE = {record = "", unreadable = true}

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
            local lease = readLease(raw2)
            if lease ~= nil then
              return withEntry({record = lease.rest, lease = lease})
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

          fillOver = function(key2, raw2, lease, payload2, ttl2, version2, tags2, settings)
            local stored = storedIn(key2, raw2)
            local floor = versionOf(stored)
            if version2 ~= nil and floor ~= nil and isOlder(version2, floor) then
              return "older"
            end
            local held = stored.lease
            if held == nil or not (held.token == lease or find("." .. held.token .. ".", "." .. lease .. ".", 0) >= 0) or held.since < settings.notBefore then
              return "lost"
            end
            local opt = stored.entry
            local freshFor = store(key2, floor, opt and opt.versionUntil or 0, payload2, ttl2, version2, tags2, settings)
            wakeWaiters(key2, stored, settings.channel)
            return freshFor
          end
        end
        outcome = fillOver(key, raw, token, payload, ttl, version, tags, {channel = channel, schema = schema, jitter = jitter, notFoundTtl = notFoundTtl, staleFor = staleFor, notBefore = notBefore})
        break
      end
      local isQuietLease
      -- isQuietLease
      do
        local _, end2, holder, since = string.find(raw, "^1L([^,|]*),(%d+),%d+,h|")
        local both = holder == token and (notBefore == 0 or since * 1 >= notBefore)
        if both then
          -- isPlain
          do
            local head = string.sub(raw, end2 + 1, end2 + 96)
            if head == "" then
              both = true
            else
              local _2, _3, next = string.find(head, "^1[VN]%d+,%d+([,|])")
              both = next == "|" or next == "," and (string.match(head, "^[^,]*,%d+,[^,|]*,[^,|]*(|)")) == "|"
            end
          end
        end
        isQuietLease = both
      end
      if not isQuietLease then
        if fillOver == nil then
          --- Where `part` first occurs at or after `from`, counting from 0, or -1.
          local function find(text, part, from)
            local at = string.find(text, part, from + 1, true)
            return (at or 0) - 1
          end

          local NOTHING = {record = ""}
          local UNREADABLE = {record = "", unreadable = true}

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
            local lease = readLease(raw2)
            if lease ~= nil then
              return withEntry({record = lease.rest, lease = lease})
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

          fillOver = function(key2, raw2, lease, payload2, ttl2, version2, tags2, settings)
            local stored = storedIn(key2, raw2)
            local floor = versionOf(stored)
            if version2 ~= nil and floor ~= nil and isOlder(version2, floor) then
              return "older"
            end
            local held = stored.lease
            if held == nil or not (held.token == lease or find("." .. held.token .. ".", "." .. lease .. ".", 0) >= 0) or held.since < settings.notBefore then
              return "lost"
            end
            local opt = stored.entry
            local freshFor = store(key2, floor, opt and opt.versionUntil or 0, payload2, ttl2, version2, tags2, settings)
            wakeWaiters(key2, stored, settings.channel)
            return freshFor
          end
        end
        outcome = fillOver(key, raw, token, payload, ttl, version, tags, {channel = channel, schema = schema, jitter = jitter, notFoundTtl = notFoundTtl, staleFor = staleFor, notBefore = notBefore})
        break
      end
      knownLease = raw
      knownToken = token
    end
    local missing = payload == "" or payload == "null"
    local longest = missing and math.min(ttl, notFoundTtl) or ttl
    local shortening = longest * jitter * math.random()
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
              local time = redis.call("TIME")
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
          local text = string.format("%d", until2)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local digits = (until2 * until2 < 1000000000000000000 or #text > 11) and text or string.format("%.0f", until2)
          labels = "," .. schema2 .. "," .. tags2 .. "," .. version2 .. (unversioned and ",0" or ",") .. digits
        end
      end
    end
    if life <= 0 then
      redis.call("DEL", key)
      outcome = 0
      break
    end
    local kind = missing and (freshFor > 0 and "1N" or "1T") or "1V"
    local text = string.format("%d", freshFor)
    -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
    local length = (freshFor * freshFor < 1000000000000000000 or #text > 11) and text or string.format("%.0f", freshFor)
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
                    local time = redis.call("TIME")
                    clockMicros = time[1] * 1000000 + time[2]
                  end
                  micros = clockMicros
                end
                clockMillis = (micros - micros % 1000) / 1000
              end
              whole = clockMillis
            end
            local text2 = string.format("%d", whole)
            -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
            clockDigits = (whole * whole < 1000000000000000000 or #text2 > 11) and text2 or string.format("%.0f", whole)
          end
        end
        filledAt = clockDigits
      end
      record = kind .. filledAt .. "," .. length .. labels .. "|" .. payload
    end
    if life ~= freshFor then
      local text2 = string.format("%d", life)
      -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
      length = (life * life < 1000000000000000000 or #text2 > 11) and text2 or string.format("%.0f", life)
    end
    redis.call("SET", key, record, "PX", length)
    outcome = freshFor
  until true
end
return (outcome == "lost" or outcome == "older") and {outcome} or {"stored", outcome}