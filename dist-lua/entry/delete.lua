-- entry.delete, generated from lua-src/entry/delete.ts
--
-- Deletes an entry and voids any load under way. It works when Redis is out of memory. If the entry or the
-- call has a version, a tombstone keeps the higher one for the entry's remaining life, and at least 60 s.
--
-- EVALSHA sha1 numkeys key... channel (version)...
--
-- KEYS, 1 to 1000:
--   key: The entry.
-- ARGV, once:
--   channel: `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`. The cache's channel.
-- ARGV, for each key:
--   version: empty or a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros. The version at which the row changed. Loads of a lower one are then refused.
-- Reply, an array with an error or one of these for each key:
--   "deleted"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride, channel)
  local clockMillis
  local clockMicros
  local removeOver
  local redis_call = redis.call
  local redis_pcall = redis.pcall
  local string_find = string.find
  local string_match = string.match
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 2
    local version = ARGV2[at]
    if version == "" then
      version = nil
    end
    -- deleteEntry
    do
      local key = KEYS2[index]
      -- removeEntry
      do
        redis_call("PUBLISH", channel, key)
        local both = version == nil
        if both then
          -- isPlain
          do
            local head = redis_pcall("GETRANGE", key, "0", "95")
            -- Text has no `err`, and looking is cheaper than a call of `type`.
            local head2 = head.err == nil and head or "?"
            if head2 == "" then
              both = true
            else
              local _, _2, next = string_find(head2, "^1[VN]%d+,%d+([,|])")
              both = next == "|" or next == "," and (string_match(head2, "^[^,]*,%d+,[^,|]*,[^,|]*(|)")) == "|"
            end
          end
        end
        if both then
          redis_call("DEL", key)
        else
          if removeOver == nil then
            --- Sends a message. After a write, call it only if `mayPublishTo` has allowed it, as for every channel in `settings`.
            local function publish(channel2, message)
              redis.call("PUBLISH", channel2, message)
            end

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
              local schema, tags, version2 = fields[3], fields[4], fields[5] or ""
              local entry = {kind = kind, filledAt = filledAt, freshFor = freshFor, schema = schema, tags = tags, version = version2, versionUntil = versionUntil, payload = payload}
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
              local lease = readLease(raw)
              if lease ~= nil then
                return withEntry({record = lease.rest, lease = lease})
              end
              local writers = readWriters(raw)
              return writers == nil and UNREADABLE or withEntry({record = writers.rest, writers = stillWriting(writers)})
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
            local function labelFields(schema, tags, version2, until2, unversioned)
              if version2 == "" then
                return schema == "" and tags == "" and "" or "," .. schema .. "," .. tags
              end
              return "," .. schema .. "," .. tags .. "," .. version2 .. (unversioned and ",0" or ",") .. digits(until2)
            end

            --- `writeEntry` without the object, for the fill that every miss runs.
            local function entryRecord(kind, filledAt, freshFor, labels, payload)
              return kind .. filledAt .. "," .. freshFor .. labels .. "|" .. payload
            end

            local function writeEntry(entry)
              local schema = entry.schema
              local tags = entry.tags
              local version2 = entry.version
              local versionUntil = entry.versionUntil
              local unversioned = entry.unversioned
              local labels = labelFields(schema, tags, version2, versionUntil, unversioned == true)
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
            local function erase(key2, before, version2, writers)
              local kept = versionOf(before)
              local temp
              if version2 == nil or kept ~= nil and isOlder(version2, kept) then
                temp = kept
              else
                temp = version2
              end
              local highest = temp
              local record = ""
              local endsAt = 0
              if highest ~= nil then
                endsAt = tombstoneEnd(key2, before, version2 ~= nil)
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

            --- The writers that a change by somebody else leaves behind.
            local function disturb(before)
              if before.writers ~= nil then
                before.writers.disturbed = true
              end
              return before.writers
            end

            --- Tells those who wait for `before`'s lease or writers to ask again. An uncontended load publishes nothing.
            local function wakeWaiters(key2, before, channel2)
              local opt = before.lease
              if (opt and opt.state) == "w" or before.writers ~= nil then
                publish(channel2 .. ":wake", key2)
              end
            end

            removeOver = function(key2, version2, channel2)
              local stored = storedIn(key2, redis.pcall("GET", key2))
              erase(key2, stored, version2, disturb(stored))
              wakeWaiters(key2, stored, channel2)
            end
          end
          removeOver(key, version, channel)
        end
      end
      KEYS2[index] = "deleted"
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG entry.delete: expected 1 to 1000 keys"}
end
local stride = 1
if #ARGV ~= 1 + count then
  if #ARGV ~= 3 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG entry.delete: expected 1 shared argument(s), then 1 for each key"}
  end
  stride = 0
end
local channel = ARGV[1]
channel = (string.find(channel, "e:[%w_.-]+$", 1)) ~= nil and channel or nil
if channel == nil then
  return {err = "BADARG entry.delete: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
end
local start = channel .. ":"
for index = 1, count do
  if not ((string.find(KEYS[index], start, 1, true)) == 1) then
    return {err = "BADARG entry.delete: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
  end
end
if not (redis.acl_check_cmd == nil or redis.acl_check_cmd("PUBLISH", channel, "")) then
  return {err = "NOPERM entry.delete: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
end
local version
local versionText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 2, (count - 1) * stride + 2, 1 do
  if ARGV[at] ~= versionText then
    versionText = ARGV[at]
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
        return {err = "BADARG entry.delete: version must be empty or a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros"}
      end
    end
  end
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
  KEYS[current] = keyFailure("entry.delete", thrown)
  current = current + 1
end
return KEYS