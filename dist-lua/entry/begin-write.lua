-- entry.beginWrite, generated from lua-src/entry/begin-write.ts
--
-- Call before writing a row through. It removes the entry's value and lets nothing be stored until every
-- writer has finished or its lease has ended, so a writer that dies after its commit leaves no old value.
-- `crowded`: 100 writers are already marked. Go on; their mark covers you, and `finishWrite` will delete.
--
-- EVALSHA sha1 numkeys key... channel (lease leaseFor)...
--
-- KEYS, 1 to 1000:
--   key: The entry.
-- ARGV, once:
--   channel: `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`. The cache's channel.
-- ARGV, for each key:
--   lease: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The writer's token. Keep it alive with `renew`.
--   leaseFor: whole milliseconds, from 1 to ten years. How long the lease lasts unless it is renewed.
-- Reply, an array with an error or one of these for each key:
--   "begun"
--   "crowded"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride, channel)
  local clockMillis
  local clockMicros
  local clockDigits
  local beginOver
  local redis_pcall = redis.pcall
  local string_find = string.find
  local string_match = string.match
  local redis_call = redis.call
  local string_format = string.format
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 2
    local lease = ARGV2[at]
    local leaseFor = ARGV2[at + 1]
    -- beginWrite
    do
      local key = KEYS2[index]
      local isPlain
      -- isPlain
      do
        local head = redis_pcall("GETRANGE", key, "0", "95")
        -- Text has no `err`, and looking is cheaper than a call of `type`.
        local head2 = head.err == nil and head or "?"
        if head2 == "" then
          isPlain = true
        else
          local _, _2, next = string_find(head2, "^1[VN]%d+,%d+([,|])")
          isPlain = next == "|" or next == "," and (string_match(head2, "^[^,]*,%d+,[^,|]*,[^,|]*(|)")) == "|"
        end
      end
      if not isPlain then
        if beginOver == nil then
          local NOTHING = {record = ""}

          --- Whether `redis.pcall` failed.
          local function isError(reply)
            return type(reply) == "table" and reply.err ~= nil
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
          local function storedIn(key2, raw)
            if raw == false then
              return NOTHING
            end
            if type(raw) == "table" and raw.err ~= nil then
              -- TYPE raises the error again if the cause was a missing permission for the key.
              redis.call("TYPE", key2)
              return UNREADABLE
            end
            local entry = readEntry(raw)
            if entry ~= nil then
              return {record = raw, entry = entry}
            end
            local lease2 = readLease(raw)
            if lease2 ~= nil then
              return withEntry({record = lease2.rest, lease = lease2})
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

          local function asVersion(raw)
            if not ((string.find(raw, "^%-?[1-9]%d*$", 1)) ~= nil) then
              return raw == "0" and raw or nil
            end
            if #raw < 20 then
              return raw
            end
            if #raw > 20 then
              return nil
            end
            -- Both limits are 20 characters long, and too large for a Lua number to hold exactly.
            if string.sub(raw, 1, 1) == "-" then
              return string.sub(raw, 2) <= "9223372036854775808" and raw or nil
            end
            return raw <= "18446744073709551615" and raw or nil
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

          --- Only a new version or a deleted value starts a tombstone's life; deleting again does not extend it.
          local function tombstoneEnd(key2, before, versionGiven)
            local opt = before.entry
            local keptUntil = opt and opt.versionUntil or 0
            local opt2 = before.entry
            if (opt2 and opt2.kind) == "1V" then
              return now() + math.max(60000, redis.call("PTTL", key2))
            end
            return versionGiven and math.max(keptUntil, now() + 60000) or keptUntil
          end

          --- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
          local function digits(whole)
            local text = string.format("%d", whole)
            -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
            return (whole * whole < 1000000000000000000 or #text > 11) and text or string.format("%.0f", whole)
          end

          --- The header's fields after the second. Unused ones are left off the end: most entries have none.
          local function labelFields(schema, tags, version, until2, unversioned)
            if version == "" then
              return schema == "" and tags == "" and "" or "," .. schema .. "," .. tags
            end
            return "," .. schema .. "," .. tags .. "," .. version .. (unversioned and ",0" or ",") .. digits(until2)
          end

          --- `writeEntry` without the object, for the fill that every miss runs.
          local function entryRecord(kind, filledAt, freshFor, labels, payload)
            return kind .. filledAt .. "," .. freshFor .. labels .. "|" .. payload
          end

          local function writeEntry(entry)
            local schema = entry.schema
            local tags = entry.tags
            local version = entry.version
            local versionUntil = entry.versionUntil
            local unversioned = entry.unversioned
            local labels = labelFields(schema, tags, version, versionUntil, unversioned == true)
            return entryRecord(entry.kind, digits(entry.filledAt), digits(entry.freshFor), labels, entry.payload)
          end

          local function writeWriters(writers)
            local header = "1W" .. digits(writers.since) .. (writers.disturbed and ",1" or ",0")
            for _, writer in ipairs(writers.members) do
              header = header .. "," .. writer.token .. "," .. digits(writer.expiresAt)
            end
            return header .. "|" .. writers.rest
          end

          --- A write that also works when Redis is out of memory, where `SET` is allowed only after a `DEL`.
          local function overwrite(key2, record, life)
            -- DEL is not the first resort: in a migrating slot, a deleted key cannot be written again.
            if not isError(redis.pcall("SET", key2, record, "PX", life)) then
              return
            end
            redis.call("DEL", key2)
            redis.call("SET", key2, record, "PX", life)
          end

          --- Removes the value and voids the lease. What stays is the highest version, and the mark of `writers`.
          local function erase(key2, before, version, writers)
            local kept = versionOf(before)
            local temp
            if version == nil or kept ~= nil and isOlder(version, kept) then
              temp = kept
            else
              temp = version
            end
            local highest = temp
            local record = ""
            local endsAt = 0
            if highest ~= nil then
              endsAt = tombstoneEnd(key2, before, version ~= nil)
              record = writeEntry({kind = "1T", filledAt = now(), freshFor = 0, schema = "", tags = "", version = highest, versionUntil = endsAt, payload = ""})
            end
            if writers ~= nil then
              writers.rest = record
              record = writeWriters(writers)
              for _, writer in ipairs(writers.members) do
                endsAt = math.max(endsAt, writer.expiresAt)
              end
            end
            if record == "" then
              redis.call("DEL", key2)
            else
              overwrite(key2, record, digits(endsAt - now()))
            end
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

          --- Tells memory tiers too. They may hold a value that Redis has evicted, so this never depends on `before`.
          local function announceChange(key2, before, channel2)
            publish(channel2, key2)
            wakeWaiters(key2, before, channel2)
          end

          beginOver = function(key2, lease2, leaseFor2, channel2)
            local stored = storedIn(key2, redis.pcall("GET", key2))
            if writerNamed(stored, lease2) ~= nil then
              return "begun"
            end
            local writers = stored.writers or {since = now(), disturbed = false, members = {}, rest = ""}
            if #writers.members >= 100 then
              return "crowded"
            end
            writers.disturbed = #writers.members > 0
            local writers_members = writers.members
            writers_members[#writers_members + 1] = {token = lease2, expiresAt = now() + leaseFor2}
            erase(key2, stored, nil, writers)
            announceChange(key2, stored, channel2)
            return "begun"
          end
        end
        KEYS2[index] = beginOver(key, lease, leaseFor, channel)
      else
        -- overwrite
        do
          local record
          -- bareMark
          do
            local since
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
              since = clockDigits
            end
            local expiresAt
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
              expiresAt = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
            end
            record = "1W" .. since .. ",0," .. lease .. "," .. expiresAt .. "|"
          end
          local text = string_format("%d", leaseFor)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local life = (leaseFor * leaseFor < 1000000000000000000 or #text > 11) and text or string_format("%.0f", leaseFor)
          local reply = redis_pcall("SET", key, record, "PX", life)
          -- DEL is not the first resort: in a migrating slot, a deleted key cannot be written again.
          local isError = type(reply) == "table" and reply.err ~= nil
          if not isError then
          else
            redis_call("DEL", key)
            redis_call("SET", key, record, "PX", life)
          end
        end
        redis_call("PUBLISH", channel, key)
        KEYS2[index] = "begun"
      end
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG entry.beginWrite: expected 1 to 1000 keys"}
end
local stride = 2
if #ARGV ~= 1 + count * 2 then
  if #ARGV ~= 4 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG entry.beginWrite: expected 1 shared argument(s), then 2 for each key"}
  end
  stride = 0
end
local channel = ARGV[1]
channel = (string.find(channel, "e:[%w_.-]+$", 1)) ~= nil and channel or nil
if channel == nil then
  return {err = "BADARG entry.beginWrite: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
end
local start = channel .. ":"
for index = 1, count do
  if not ((string.find(KEYS[index], start, 1, true)) == 1) then
    return {err = "BADARG entry.beginWrite: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
  end
end
if not (redis.acl_check_cmd == nil or redis.acl_check_cmd("PUBLISH", channel, "")) then
  return {err = "NOPERM entry.beginWrite: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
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
      return {err = "BADARG entry.beginWrite: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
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
      return {err = "BADARG entry.beginWrite: leaseFor must be whole milliseconds, from 1 to ten years"}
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
  KEYS[current] = keyFailure("entry.beginWrite", thrown)
  current = current + 1
end
return KEYS