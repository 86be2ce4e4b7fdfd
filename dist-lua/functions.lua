#!lua name=breakwater_d2d3fd3d94c4
-- Generated from lua-src/. Call these with FCALL and the keys and arguments of EVALSHA.

-- Redis offers no `string` or `math` while a library loads, so this runs at the first call.
local function defineScripts()
local function __TS__CountVarargs(...)
    return select("#", ...)
end

local function __TS__SparseArrayNew(...)
    local sparseArray = {...}
    sparseArray.sparseLength = __TS__CountVarargs(...)
    return sparseArray
end

local function __TS__SparseArrayPush(sparseArray, ...)
    local args = {...}
    local argsLen = __TS__CountVarargs(...)
    local listLen = sparseArray.sparseLength
    for i = 1, argsLen do
        sparseArray[listLen + i] = args[i]
    end
    sparseArray.sparseLength = listLen + argsLen
end

local function __TS__SparseArraySpread(sparseArray)
    local _unpack = unpack or table.unpack
    return _unpack(sparseArray, 1, sparseArray.sparseLength)
end

local redis_call = redis.call
local string_format = string.format
local string_find = string.find
local string_gsub = string.gsub
local string_match = string.match
local string_sub = string.sub
local redis_pcall = redis.pcall
local math_min = math.min
local math_max = math.max
local math_random = math.random
local math_floor = math.floor
local string_gmatch = string.gmatch
local string_rep = string.rep
local redis_sha1hex = redis.sha1hex
local struct_unpack = struct.unpack
local struct_pack = struct.pack
local string_byte = string.byte
local bit_bor = bit.bor
local string_char = string.char
local table_concat = table.concat
local redis_acl_check_cmd = redis.acl_check_cmd
local math_randomseed = math.randomseed
local math_abs = math.abs
local table_sort = table.sort
local math_ceil = math.ceil
local string_lower = string.lower
local scripts = {}
local clockMillis
local clockMicros

--- Microseconds since 1970 on Redis's clock. It is read once for a command, and again after a key that fails.
local function nowMicros()
  if clockMicros == nil then
    local time = redis_call("TIME")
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

--- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
local function digits(whole)
  local text = string_format("%d", whole)
  -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
  return (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
end

local function wholeArgument(raw, least, most)
  -- Settings that are off are 0, and a command for one key spends most of its time on settings.
  if least == 0 and raw == "0" then
    return 0
  end
  local value = (string_find(raw, "^%d+$", 1)) ~= nil and raw * 1 or -1
  return value >= least and value <= most and value or nil
end

--- Puts one key's failure in its place in the reply, with the error code first.
local function keyFailure(script, thrown)
  -- Lua's own errors, and some from Redis 6, begin with a position.
  local text = string_gsub(type(thrown) == "table" and thrown.err ~= nil and thrown.err or tostring(thrown), "^@?user_%a+: ?%d+: %-?", "")
  local code, cause = string_match(text, "^(%u%u+) (.*)$")
  if code == nil then
    return {err = "ERR " .. script .. ": " .. text}
  end
  return {err = code == "BADARG" and "BADARG " .. script .. ": " .. cause or text}
end

local current = 1

--- Ends this key's run with a BADARG error. Earlier writes are not undone, so refuse first.
local function refuse(message)
  error("BADARG " .. message, 0)
end

local clockDigits

local function nowDigits()
  if clockDigits == nil then
    clockDigits = digits(now())
  end
  return clockDigits
end

local function asInstant(raw)
  -- Ten digits are a date in seconds, and sixteen one in microseconds.
  local temp
  if #raw == 10 then
    temp = nil
  else
    temp = wholeArgument(raw, 0, 99999999999999)
  end
  return temp
end

local function writeLease(lease)
  local times = digits(lease.since) .. "," .. digits(lease.expiresAt)
  return "1L" .. lease.token .. "," .. times .. "," .. lease.state .. "|" .. lease.rest
end

local function claimCopy(copy, stored, token)
  if stored.lease ~= nil then
    return stored.lease.token == token
  end
  local claimed = {token = token, since = now(), expiresAt = now() + 2000, state = "h", rest = stored.record}
  redis_call("SET", copy, writeLease(claimed), "PX", digits(2000))
  return true
end

local NOTHING = {record = ""}
local UNREADABLE = {record = "", unreadable = true}

--- Where `part` first occurs at or after `from`, counting from 0, or -1.
local function find(text, part, from)
  local at = string_find(text, part, from + 1, true)
  return (at or 0) - 1
end

--- `wholeNumber` of the text from `start` up to `end`, where the text ends or a non-digit stands.
local function wholeNumberIn(text, start, end2)
  local decimal = string_match(text, "^%d+", start + 1)
  if decimal == nil or #decimal ~= end2 - start or #decimal > 16 then
    return nil
  end
  return decimal * 1
end

--- The comma-separated fields between a record's kind and the bar at `bar`.
local function fieldsOf(record, bar)
  -- Searching the header alone keeps the cost independent of the payload's size.
  local header = string_sub(record, 3, bar)
  local fields = {}
  local start = 0
  local comma = find(header, ",", 0)
  while comma >= 0 and #fields < 256 do
    fields[#fields + 1] = string_sub(header, start + 1, comma)
    start = comma + 1
    comma = find(header, ",", start)
  end
  fields[#fields + 1] = string_sub(header, start + 1, #header)
  return fields
end

--- The value of 1 to 16 decimal digits, or `undefined` for any other text.
local function wholeNumber(text)
  return wholeNumberIn(text, 0, #text)
end

--- `undefined` for anything but an entry of this format.
local function readEntry(record)
  local kind = string_sub(record, 1, 2)
  if kind ~= "1V" and kind ~= "1N" and kind ~= "1T" then
    return nil
  end
  local bar = find(record, "|", 2)
  local comma = find(record, ",", 2)
  local filledAt = wholeNumberIn(record, 2, comma)
  if bar < 0 or filledAt == nil then
    return nil
  end
  local payload = string_sub(record, bar + 1 + 1, #record)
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
  if versionUntil > 0 and string_sub(fields[6], 1, 1) == "0" then
    entry.unversioned = true
  end
  return entry
end

local function readLease(record)
  if string_sub(record, 1, 2) ~= "1L" then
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
  local rest = string_sub(record, bar + 1 + 1, #record)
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
  if string_sub(record, 1, 2) ~= "1W" then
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
  return {since = since, disturbed = fields[2] ~= "0", members = members, rest = string_sub(record, bar + 1 + 1, #record)}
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
    redis_call("TYPE", key)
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

--- The entry in a record, if it is one that can be copied.
local function copiedEntry(record)
  local entry = readEntry(record)
  local temp
  if (entry and entry.kind) == "1T" then
    temp = nil
  else
    temp = entry
  end
  return temp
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

--- Without an entry, the lease is given up.
local function fillCopyWith(copy, token, entry, freshFor)
  local held = storedIn(copy, redis_pcall("GET", copy)).lease
  if (held and held.token) ~= token then
    return "lost"
  end
  local life = math_min(freshFor, 2000)
  local left = held.since + life - now()
  if entry == nil or left <= 0 then
    redis_call("DEL", copy)
    return "dropped"
  end
  entry.filledAt = held.since
  entry.freshFor = life
  redis_call("SET", copy, writeEntry(entry), "PX", digits(left))
  return "filled"
end

--- The key of copy `index`, counting from 0, of the entry `<prefix>e:<cache>:<key>`.
local function copyKey(prefix, home, index)
  return prefix .. "c:{" .. string_sub("2hB2JF3ia3Ke6dO6FK61E6WI8EX0nD1Mc1og5Pl4bI4QO47C2jb2Hf3kA2Yd6fo6Dk63e6Ui8Gx0ld1OC09n4Bm5pH4So45c0i40K00x60Z24e973V40362u0mt0Op1lW1NS4aybyN44s6650oT0MP1nw1Ls4cY75646Sbjl53071v6VY60U1j71H31Y12KV7LQ7nU4m04O404726qekm0C94xr4Zv4ip4Kt00w1FZ11T0Gy4zR4XV4kP4IT02W1Dz13t0EYdhn24Q1741Q86OR6mV5L75n37oE7MA6nf6Lb27a2Qm2bk3PN5KG4yb4Jd5xA0Wk01g0Fi0dm4YF5kc4HD5za0UK03G0DI0fM25A2SM34b2BO6lF6NB7Oa69L", index * 3 + 1, index * 3 + 3) .. "}" .. string_sub(home, #prefix + 2 + 1, #home)
end

local function copyKeys(prefix, home, count)
  local keys = {}
  do
    local index = 0
    while index < count do
      keys[#keys + 1] = copyKey(prefix, home, index)
      index = index + 1
    end
  end
  return keys
end

--- Leaves the entry as it was before its lease.
local function dropLease(key, stored)
  if stored.record == "" then
    redis_call("DEL", key)
  else
    redis_call("SET", key, stored.record, "KEEPTTL")
  end
end

--- Sends a message. After a write, call it only if `mayPublishTo` has allowed it, as for every channel in `settings`.
local function publish(channel, message)
  redis_call("PUBLISH", channel, message)
end

--- Tells those who wait for `before`'s lease or writers to ask again. An uncontended load publishes nothing.
local function wakeWaiters(key, before, channel)
  local opt = before.lease
  if (opt and opt.state) == "w" or before.writers ~= nil then
    publish(channel .. ":wake", key)
  end
end

local function giveUp(key, token, backOff, channel)
  local stored = storedIn(key, redis_pcall("GET", key))
  local held = stored.lease
  if held == nil or not (held.token == token or find("." .. held.token .. ".", "." .. token .. ".", 0) >= 0) then
    return "lost"
  end
  local temp = backOff > 0
  if temp then
    local opt = stored.entry
    temp = (opt and opt.kind) == "1V"
  end
  if temp then
    local failed = {token = token, since = held.since, expiresAt = now() + backOff, state = "f", rest = held.rest}
    redis_call("SET", key, writeLease(failed), "KEEPTTL")
  else
    dropLease(key, stored)
  end
  wakeWaiters(key, stored, channel)
  return "abandoned"
end

--- Whether `redis.pcall` failed.
local function isError(reply)
  return type(reply) == "table" and reply.err ~= nil
end

local function asVersion(raw)
  if not ((string_find(raw, "^%-?[1-9]%d*$", 1)) ~= nil) then
    return raw == "0" and raw or nil
  end
  if #raw < 20 then
    return raw
  end
  if #raw > 20 then
    return nil
  end
  -- Both limits are 20 characters long, and too large for a Lua number to hold exactly.
  if string_sub(raw, 1, 1) == "-" then
    return string_sub(raw, 2) <= "9223372036854775808" and raw or nil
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
  local aNegative = string_sub(a, 1, 1) == "-"
  if aNegative ~= (string_sub(b, 1, 1) == "-") then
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
local function tombstoneEnd(key, before, versionGiven)
  local opt = before.entry
  local keptUntil = opt and opt.versionUntil or 0
  local opt2 = before.entry
  if (opt2 and opt2.kind) == "1V" then
    return now() + math_max(60000, redis_call("PTTL", key))
  end
  return versionGiven and math_max(keptUntil, now() + 60000) or keptUntil
end

local function writeWriters(writers)
  local header = "1W" .. digits(writers.since) .. (writers.disturbed and ",1" or ",0")
  for _, writer in ipairs(writers.members) do
    header = header .. "," .. writer.token .. "," .. digits(writer.expiresAt)
  end
  return header .. "|" .. writers.rest
end

--- A write that also works when Redis is out of memory, where `SET` is allowed only after a `DEL`.
local function overwrite(key, record, life)
  -- DEL is not the first resort: in a migrating slot, a deleted key cannot be written again.
  if not isError(redis_pcall("SET", key, record, "PX", life)) then
    return
  end
  redis_call("DEL", key)
  redis_call("SET", key, record, "PX", life)
end

--- Removes the value and voids the lease. What stays is the highest version, and the mark of `writers`.
local function erase(key, before, version, writers)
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
    endsAt = tombstoneEnd(key, before, version ~= nil)
    record = writeEntry({kind = "1T", filledAt = now(), freshFor = 0, schema = "", tags = "", version = highest, versionUntil = endsAt, payload = ""})
  end
  if writers ~= nil then
    writers.rest = record
    record = writeWriters(writers)
    for _, writer in ipairs(writers.members) do
      endsAt = math_max(endsAt, writer.expiresAt)
    end
  end
  if record == "" then
    redis_call("DEL", key)
  else
    overwrite(key, record, digits(endsAt - now()))
  end
end

--- Except under `replace`, a lease's record outlasts its lapse.
local function leaseLife(leaseFor, takeOver)
  return takeOver == "replace" and leaseFor or leaseFor + 60000
end

local LOAD = {"load"}

--- The text from `start` up to, but not including, `end`. Both count from 0 and are not negative.
local function cut(text, start, end2)
  return string_sub(text, start + 1, end2)
end

--- The first load is the likeliest to end, so it is the second that makes room.
local function withHolder(lease, token)
  local all = lease.token .. "." .. token
  if #all <= 1000 then
    return all
  end
  local second = find(all, ".", 0)
  local third = find(all, ".", second + 1)
  return third < 0 and token or string_sub(all, 1, second) .. string_sub(all, third + 1, #all)
end

--- When a read should start a refresh: `refreshAhead` of the way through a value's freshness, or at its end.
local function refreshAt(entry, refreshAhead)
  return entry.filledAt + entry.freshFor * (refreshAhead > 0 and entry.kind == "1V" and refreshAhead or 1)
end

--- Out of memory nobody refreshes, and the value is still served.
local function tryLease(key, stored, lease, life)
  return not isError(redis_pcall("SET", key, writeLease(lease), "PX", digits(stored.record == "" and life or math_max(life, redis_call("PTTL", key)))))
end

local function newLease(token, leaseFor, rest)
  return {token = token, since = now(), expiresAt = now() + leaseFor, state = "h", rest = rest}
end

local function claimStored(key, stored, lease, ignore, settings, takeOver)
  if stored.writers ~= nil then
    return {"writing"}
  end
  local entry = stored.entry
  local record = stored.record
  local life = leaseLife(settings.leaseFor, takeOver)
  local other = stored.lease
  local trusted = other ~= nil and other.since >= settings.notBefore
  local foreign = trusted and not (other.token == lease or find("." .. other.token .. ".", "." .. lease .. ".", 0) >= 0)
  local held = foreign and other.expiresAt > now()
  -- No change has come since that lease was taken, or its record would be gone. So its load is as good as ours.
  local inherited = foreign and takeOver == "inherit" and cut(other.token, 0, find(other.token .. ".", ".", 0)) or nil
  local holders = trusted and (not foreign or takeOver == "inherit") and other.token or lease
  if foreign and takeOver == "join" then
    holders = withHolder(other, lease)
  end
  local old = ""
  local tags = ""
  if entry ~= nil and entry.filledAt ~= ignore and (entry.kind ~= "1T" and entry.schema == (settings.schema or "") and entry.filledAt >= settings.notBefore) then
    local overdue = now() - entry.filledAt - entry.freshFor
    if entry.kind == "1N" then
      if overdue < 0 then
        return {"not-found", record, entry.tags}
      end
    elseif overdue < settings.staleWhileRevalidate then
      local due = not held and now() >= refreshAt(entry, settings.refreshAhead)
      if due and tryLease(key, stored, newLease(holders, settings.leaseFor, record), life) then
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
      redis_pcall("SET", key, writeLease(other), "KEEPTTL")
    end
    return {"wait", old, tags, cut(other.token, 0, find(other.token .. ".", ".", 0)), other.expiresAt - now()}
  end
  local claimed = newLease(holders, settings.leaseFor, record)
  if (other and other.state) == "w" then
    claimed.state = "w"
  end
  redis_call("SET", key, writeLease(claimed), "PX", digits(stored.record == "" and life or math_max(life, redis_call("PTTL", key))))
  if stored.unreadable == true then
    return {"repair"}
  end
  if inherited ~= nil then
    return {"load", old, tags, inherited}
  end
  return old == "" and LOAD or {"load", old, tags}
end

--- The writers that a change by somebody else leaves behind.
local function disturb(before)
  if before.writers ~= nil then
    before.writers.disturbed = true
  end
  return before.writers
end

local function removeOver(key, version, channel)
  local stored = storedIn(key, redis_pcall("GET", key))
  erase(key, stored, version, disturb(stored))
  wakeWaiters(key, stored, channel)
end

local knownLease = ""
local knownToken = ""

--- Replaces whatever the key holds with a fresh entry, and returns for how long that is fresh. `floor` is the
-- version that binds until `floorUntil`, if there is one.
local function store(key, floor, floorUntil, payload, ttl, version, tags, settings)
  local missing = payload == "" or payload == "null"
  local longest = missing and math_min(ttl, settings.notFoundTtl) or ttl
  local shortening = longest * settings.jitter * math_random()
  local freshFor = longest - (shortening - shortening % 1)
  local life = missing and freshFor or freshFor + settings.staleFor
  local labels = ""
  if (version or floor or tags or settings.schema) ~= nil then
    local filledAt = now()
    local until2 = floor == nil and 0 or floorUntil
    if version ~= nil and until2 < filledAt + life then
      until2 = filledAt + life
    end
    if until2 > filledAt + life then
      life = until2 - filledAt
    end
    local unversioned = version == nil and not missing
    labels = labelFields(settings.schema or "", tags or "", version or floor or "", until2, unversioned)
  end
  if life <= 0 then
    redis_call("DEL", key)
    return 0
  end
  local kind = missing and (freshFor > 0 and "1N" or "1T") or "1V"
  local length = digits(freshFor)
  local record = entryRecord(kind, nowDigits(), length, labels, payload)
  if life ~= freshFor then
    length = digits(life)
  end
  redis_call("SET", key, record, "PX", length)
  return freshFor
end

local function fillOver(key, raw, lease, payload, ttl, version, tags, settings)
  local stored = storedIn(key, raw)
  local floor = versionOf(stored)
  if version ~= nil and floor ~= nil and isOlder(version, floor) then
    return "older"
  end
  local held = stored.lease
  if held == nil or not (held.token == lease or find("." .. held.token .. ".", "." .. lease .. ".", 0) >= 0) or held.since < settings.notBefore then
    return "lost"
  end
  local opt = stored.entry
  local freshFor = store(key, floor, opt and opt.versionUntil or 0, payload, ttl, version, tags, settings)
  wakeWaiters(key, stored, settings.channel)
  return freshFor
end

local function asTags(raw)
  if #raw > 16384 then
    return nil
  end
  local pairs2 = raw .. "&"
  do
    local from = 1
    while from <= #pairs2 do
      local _, last = string_find(pairs2, "^[%w%%_.!~*'()-]+=1G%d+%-[%w_-]*&", from)
      if last == nil then
        return nil
      end
      from = last + 1
    end
  end
  return raw
end

--- How long the key must live for its entry to keep its life, and for a header to last `atLeast`.
local function lifeFor(key, stored, atLeast)
  return digits(stored.record == "" and atLeast or math_max(atLeast, redis_call("PTTL", key)))
end

--- Makes a running load's lease last `leaseFor` from now, and its record `kept` longer.
local function prolong(key, stored, token, leaseFor, kept)
  local held = stored.lease
  if held == nil or not (held.token == token or find("." .. held.token .. ".", "." .. token .. ".", 0) >= 0) or held.state == "f" then
    return false
  end
  held.expiresAt = now() + leaseFor
  redis_call("SET", key, writeLease(held), "PX", lifeFor(key, stored, leaseFor + kept))
  return true
end

local function setOver(key, payload, ttl, version, tags, settings)
  local stored = storedIn(key, redis_pcall("GET", key))
  local floor = versionOf(stored)
  -- A value that came without a version may be older than the floor, so the floor's own value replaces it.
  local temp = version == floor
  if temp then
    local opt = stored.entry
    temp = (opt and opt.unversioned) == true
  end
  local replaces = temp
  if version ~= nil and floor ~= nil and not isOlder(floor, version) and not replaces then
    return "not-newer"
  end
  if stored.writers ~= nil then
    erase(key, stored, version, disturb(stored))
  else
    local opt = stored.entry
    store(key, floor, opt and opt.versionUntil or 0, payload, ttl, version, tags, settings)
  end
  wakeWaiters(key, stored, settings.channel)
  return "stored"
end

local newHead
local newLife

local function parseLock(text)
  if text == false then
    return {phase = "free", fence = 0, ends = 0, owner = "", waiters = 0, queue = ""}
  end
  local _, last, phase, fence, ends, waiters, owner = string_find(text, "^L1 (%l+) (%d+) (%d+) (%d+) ([%w_-]*)|")
  if phase ~= "held" and phase ~= "offered" and phase ~= "calling" and phase ~= "free" then
    return nil
  end
  local state = {phase = phase, fence = tonumber(fence), ends = tonumber(ends), owner = owner, waiters = tonumber(waiters), queue = string_sub(text, last + 1)}
  return math_max(state.fence, state.ends, state.waiters) < 9000000000000000 and state or nil
end

--- `false` for an absent key, and the empty string for one of another type.
local function readRecord(lock)
  local text = redis_pcall("GET", lock)
  if not (type(text) == "table" and text.err ~= nil) then
    return text
  end
  if string_sub(text.err, 1, 9) ~= "WRONGTYPE" then
    error(text.err, 0)
  end
  return ""
end

--- Waiters keep their places meanwhile, since one that only polls may have no ticket to show.
local function callRoll(state)
  state.queue = (string_gsub(state.queue, ":", ";"))
  state.waiters = 0
end

local function dropSilent(state)
  if find(state.queue, ";", 0) >= 0 then
    state.queue = (string_gsub(state.queue, "%d+;[%w_-]+,", ""))
  end
end

local function firstWaiter(state)
  local owner = string_match(state.queue, "^%d+:([%w_-]+),")
  return owner
end

local function clearQueue(state)
  state.queue = ""
  state.waiters = 0
end

--- The start of the first item that begins after `offset`, or the end of the queue.
local function itemAfter(state, offset)
  local comma = find(state.queue, ",", offset)
  return comma < 0 and #state.queue or comma + 1
end

local function leave(state, place)
  local queue = state.queue
  state.queue = string_sub(queue, 1, place) .. cut(queue, itemAfter(state, place), #queue)
  state.waiters = math_max(state.waiters - 1, 0)
end

--- Offers the lock to the first waiter, or frees it.
local function handOver(lock, state, channel)
  dropSilent(state)
  local temp
  if state.queue == "" then
    temp = nil
  else
    temp = firstWaiter(state)
  end
  local first = temp
  if first == nil then
    clearQueue(state)
    state.phase = "free"
    state.owner = ""
    state.ends = 0
    return
  end
  local ticket = wholeNumber(string_sub(state.queue, 1, 16)) or 0
  leave(state, 0)
  -- The fence is made at pick-up, so an offer that comes back from a snapshot cannot repeat one.
  state.phase = "offered"
  state.owner = first
  state.ends = now() + 200
  publish(channel, "turn " .. digits(ticket) .. " " .. first .. " " .. (firstWaiter(state) or "*") .. " " .. lock)
end

--- Ends a phase whose time is up, and says whether it did.
local function moveOn(lock, state, channel)
  if state.phase == "free" or now() < state.ends then
    return false
  end
  if state.phase == "offered" and state.queue ~= "" then
    -- Waiters die in groups, with their process. One roll call drops them all, where an offer to each would add up.
    callRoll(state)
    state.phase = "calling"
    state.owner = ""
    state.ends = now() + 200
    publish(channel, "call " .. lock)
  else
    handOver(lock, state, channel)
  end
  return true
end

local function writeLock(lock, state)
  -- The key stays until the clock has passed its fence: from then on the clock alone gives a higher one.
  if state.phase == "free" and state.fence < nowMicros() then
    redis_call("DEL", lock)
    return
  end
  local awaited = state.queue ~= "" or state.phase == "offered"
  local needed = awaited and math_max(state.ends, now()) + 2000 or state.ends
  local life = digits(math_max(needed - now(), math_floor(state.fence / 1000) + 1 - now(), 1))
  -- A full Redis allows SET only after another write, and holders must still renew and hand over.
  redis_call("PEXPIRE", lock, life)
  local numbers = digits(state.fence) .. " " .. digits(state.ends) .. " " .. digits(state.waiters)
  local text = "L1 " .. state.phase .. " " .. numbers .. " " .. state.owner .. "|" .. state.queue
  if string_sub(state.owner, 1, 7) == "pinned-" and now() < state.ends then
    redis_call("SET", lock, text)
  else
    redis_call("SET", lock, text, "PX", life)
  end
end

--- The place of an owner that had yet to answer, or -1.
local function answerRollCall(state, owner)
  local queue = state.queue
  local mark = find(queue, ";" .. owner .. ",", 16)
  if mark < 0 then
    return -1
  end
  state.queue = string_sub(queue, 1, mark) .. ":" .. string_sub(queue, mark + 1 + 1, #queue)
  state.waiters = state.waiters + 1
  return mark - 16
end

--- Bisects, because after a roll call every waiter comes back at once.
local function placeFor(state, ticket)
  if (wholeNumber(string_sub(state.queue, 1, 16)) or 0) > ticket then
    return 0
  end
  local low = 0
  local high = #state.queue
  while low < high do
    local middle = math_floor((low + high) / 2)
    local place = itemAfter(state, middle)
    if place == #state.queue or (wholeNumber(string_sub(state.queue, place + 1, place + 16)) or 0) > ticket then
      high = middle
    else
      low = middle + 1
    end
  end
  return itemAfter(state, low)
end

--- Adds a waiter in the order of its ticket, and returns its place.
local function join(state, owner, ticket)
  local queue = state.queue
  local place = placeFor(state, ticket)
  local item = string_format("%016.0f:%s,", ticket, owner)
  state.queue = string_sub(queue, 1, place) .. item .. string_sub(queue, place + 1, #queue)
  state.waiters = state.waiters + 1
  return place
end

local arrivals = 0

--- The time of arrival. The keys of one command see one time, so they are counted apart.
local function newTicket()
  arrivals = arrivals + 1
  return nowMicros() + arrivals
end

local function waitInQueue(state, owner, ticket)
  local place = math_max(find(state.queue, ":" .. owner .. ",", 16) - 16, -1)
  local isNew = place < 0
  if isNew then
    place = answerRollCall(state, owner)
  end
  if place < 0 then
    if state.waiters >= 2000 then
      return {"full"}
    end
    place = join(state, owner, ticket or newTicket())
  end
  local every = place < 16400 and 100 or 500
  local pause = place == 0 and math_min(every, state.ends - now()) or every
  return {isNew and "joined" or "waiting", wholeNumber(string_sub(state.queue, place + 1, place + 16)) or 0, pause}
end

--- For a lock whose key exists.
local function contend(lock, owner, ticket, settings)
  local ttl = settings.ttl
  local state = parseLock(readRecord(lock))
  if state == nil then
    return {"unreadable"}
  end
  -- A late pick-up is as good as any while nobody else has moved the lock on.
  local moved = not (state.phase == "offered" and state.owner == owner) and moveOn(lock, state, settings.channel)
  if state.phase == "free" or state.phase == "offered" and state.owner == owner then
    -- The clock outlives the key, and is ahead of whatever a snapshot or a lagging replica remembers.
    state.fence = math_max(state.fence + 1, nowMicros())
    state.phase = "held"
    state.owner = owner
    state.ends = now() + ttl
  end
  if state.phase == "held" and state.owner == owner and now() < state.ends then
    state.ends = math_max(state.ends, now() + ttl)
    writeLock(lock, state)
    return {"acquired", state.fence}
  end
  local reply = settings.queue and waitInQueue(state, owner, ticket) or {"busy"}
  if moved or reply[1] == "joined" then
    writeLock(lock, state)
  end
  return reply
end

--- Without a fence, the owner alone names the grant.
local function extendLock(lock, owner, fence, ttl)
  local state = parseLock(readRecord(lock))
  if state == nil or not (state.phase == "held" and state.owner == owner and now() < state.ends) or state.fence ~= (fence or state.fence) then
    return false
  end
  state.ends = math_max(state.ends, now() + ttl)
  writeLock(lock, state)
  return true
end

local knownHead

local function releaseContended(lock, text, owner, channel)
  local state = parseLock(text)
  if state == nil then
    return "not-held"
  end
  if state.owner == owner then
    local verdict = state.phase == "held" and state.owner == owner and now() < state.ends and "released" or (state.phase == "offered" and "left" or "not-held")
    handOver(lock, state, channel)
    writeLock(lock, state)
    return verdict
  end
  local place = math_max(find(state.queue, ":" .. owner .. ",", 16) - 16, -1)
  if place < 0 then
    return "not-held"
  end
  leave(state, place)
  writeLock(lock, state)
  return "left"
end

--- -1 for anything but a token.
local function tokenMadeAt(text)
  local dash = find(text, "-", 2)
  if string_sub(text, 1, 2) ~= "1G" or dash < 0 then
    return -1
  end
  return wholeNumber(string_sub(text, 3, dash)) or -1
end

--- A tag's key holds `1G<made at>-<token>`, and entries record that text whole.
local function writeTagToken(madeAt, token)
  return "1G" .. digits(madeAt) .. "-" .. token
end

--- A tag's token, made from `candidate` if it has none. It then lives at least `keepFor`.
local function currentToken(tag, candidate, keepFor, notBefore)
  local current2 = redis_pcall("GET", tag)
  if type(current2) == "string" and tokenMadeAt(current2) >= notBefore and (#current2 <= 100 and (string_gsub(current2, "[%w_-]", "")) == "") then
    if redis_call("PTTL", tag) < keepFor then
      redis_call("PEXPIRE", tag, digits(keepFor))
    end
    return current2
  end
  local token = writeTagToken(now(), candidate)
  redis_call("SET", tag, token, "PX", digits(keepFor))
  return token
end

-- behind
do
  --- The shards that this command has met. One is taken out until it is saved, so a key that fails leaves no half change.
  local known = {}

  --- Unlike an entry, a shard cannot be loaded again, so what is not understood is left as it is.
  local function unreadable()
    error("UNREADABLE the write-behind shard holds another format", 0)
  end

  --- The value of digits that a pattern has matched.
  local function exact(matched)
    local value = matched * 1
    return value < 9007199254740992 and value or unreadable()
  end

  local function fetchShard(key)
    local raw = redis_pcall("HGET", key, "state")
    -- TYPE raises the error again if the cause was a missing permission for the key.
    if (raw == false or type(raw) == "table" and raw.err ~= nil) and redis_call("TYPE", key).ok ~= "none" then
      unreadable()
    end
    local version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner = string_match(raw == false and "1,0,0,0,0,0,0,0,0,0,0," or raw, "^1,(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),([%w_-]*)$")
    if owner == nil then
      unreadable()
    end
    return {key = key, lastVersion = exact(version), bytes = exact(bytes), deferrals = exact(deferrals), pending = {name = "p", size = exact(size), head = exact(head), tail = exact(tail)}, aside = {name = "a", size = exact(asideSize), head = exact(asideHead), tail = exact(asideTail)}, leaseEnds = exact(leaseEnds), owner = owner, lacksNotes = false}
  end

  local function readShard(key)
    local shard = known[key]
    known[key] = nil
    return (shard and shard.key) == key and shard or fetchShard(key)
  end

  local function readRow(shard, id)
    local raw = redis_call("HGET", shard.key, "k:" .. id)
    if raw == false then
      return nil
    end
    local header, version, queue, place, keyType, token, schema, failure = string_match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)")
    if header == nil then
      unreadable()
    end
    return {id = id, version = exact(version), queue = queue, place = exact(place), keyType = keyType, token = token, schema = schema, failure = failure, payload = string_sub(raw, #header + 1, #raw)}
  end

  --- A note's place and text.
  local function parseNote(shard, field)
    local raw = redis_call("HGET", shard.key, field)
    if raw == false then
      return nil
    end
    local place, text = string_match(raw, "^(%d+),(.*)$")
    if text == nil then
      unreadable()
    end
    return {"n" .. place, text}
  end

  local function readNote(shard, field)
    local opt = parseNote(shard, field)
    return opt and opt[2] or ""
  end

  --- The write-throughs of a key that are still under way, but for one, and when the last of them lapses.
  local function barsOf(shard, id, except)
    local bars = ""
    local latest = 0
    for token, endsAt in string_gmatch(readNote(shard, "w:" .. id), "([%w_-]+):(%d+),") do
      if token ~= except and exact(endsAt) > now() then
        bars = bars .. token .. ":" .. endsAt .. ","
        latest = math_max(latest, exact(endsAt))
      end
    end
    return {bars, latest}
  end

  --- Flushing is what frees a full Redis, which lets a script write only once it has run a delete.
  local function allowWhenFull(shard)
    redis_call("HDEL", shard.key, "")
  end

  local function dropNote(shard, field)
    local note = parseNote(shard, field)
    if note ~= nil then
      redis_call("HDEL", shard.key, field, note[1])
    end
  end

  local stateFormat

  local function saveShard(shard)
    -- "%d" is several times faster, but some builds of Redis give it only 32 bits.
    if stateFormat == nil then
      stateFormat = "1," .. string_rep(#string_format("%d", 1000000000000) > 11 and "%d," or "%.0f,", 10) .. "%s"
    end
    local pending = shard.pending
    local aside = shard.aside
    local state = string_format(stateFormat, shard.lastVersion, shard.bytes, shard.deferrals, pending.size, pending.head, pending.tail, aside.size, aside.head, aside.tail, shard.leaseEnds, shard.owner)
    redis_call("HSET", shard.key, "state", state)
    known[shard.key] = shard
  end

  local function readNotes(shard)
    local raw = not shard.lacksNotes and redis_call("HGET", shard.key, "notes")
    shard.lacksNotes = raw == false
    if raw == false then
      return nil
    end
    local departures, head, tail = string_match(raw, "^(%d+),(%d+),(%d+)$")
    if tail == nil then
      unreadable()
    end
    return {departures = exact(departures), head = exact(head), tail = exact(tail)}
  end

  local function sweep(shard, notes)
    local end2 = math_min(notes.tail, notes.head + 3)
    while notes.head < end2 do
      local place = "n" .. digits(notes.head)
      local raw = redis_call("HGET", shard.key, place)
      if raw ~= false then
        local endsAt, field = string_match(raw, "^(%d+)|(.*)$")
        if field == nil then
          unreadable()
        end
        if exact(endsAt) > now() then
          return
        end
        redis_call("HDEL", shard.key, field, place)
      end
      notes.head = notes.head + 1
    end
  end

  --- Call `saveShard` first on a shard that may be new.
  local function writeNote(shard, field, text, endsAt)
    local notes = readNotes(shard) or {departures = 0, head = 0, tail = 0}
    shard.lacksNotes = false
    dropNote(shard, field)
    sweep(shard, notes)
    local place = digits(notes.tail)
    notes.tail = notes.tail + 1
    local note, finder = place .. "," .. text, digits(endsAt) .. "|" .. field
    redis_call("HSET", shard.key, field, note, "n" .. place, finder, "notes", digits(notes.departures) .. "," .. digits(notes.head) .. "," .. digits(notes.tail))
  end

  --- A row has left the pending queue, so a value that was loaded for its key may be out of date.
  local function noteDeparture(shard, id)
    local notes = readNotes(shard)
    if notes == nil then
      return
    end
    notes.departures = notes.departures + 1
    dropNote(shard, "u:" .. id)
    redis_call("HSET", shard.key, "notes", digits(notes.departures) .. "," .. digits(notes.head) .. "," .. digits(notes.tail))
  end

  --- Moves the head past empty places.
  local function trim(shard, queue)
    if queue.size == 0 then
      queue.head = queue.tail
    end
    -- From here on there are only as many places as rows.
    local end2 = math_min(queue.tail - queue.size, queue.head + 1000)
    while queue.head < end2 and redis_call("HEXISTS", shard.key, queue.name .. digits(queue.head)) == 0 do
      queue.head = queue.head + 1
    end
  end

  local function dequeue(shard, row)
    local queue = row.queue == "p" and shard.pending or shard.aside
    redis_call("HDEL", shard.key, queue.name .. digits(row.place))
    queue.size = math_max(queue.size - 1, 0)
    if row.queue == "p" then
      noteDeparture(shard, row.id)
    end
    local wasFirst = row.place == queue.head
    if wasFirst then
      queue.head = queue.head + 1
    end
    if wasFirst or queue.size == 0 then
      trim(shard, queue)
    end
  end

  local function removeRow(shard, row)
    dequeue(shard, row)
    redis_call("HDEL", shard.key, "k:" .. row.id)
    shard.bytes = math_max(shard.bytes - (#row.id + #row.payload), 0)
  end

  local function readPlace(shard, queue, place)
    local raw = redis_call("HGET", shard.key, queue.name .. digits(place))
    if raw == false then
      return nil
    end
    local since = string_match(raw, "^(%d+)|")
    if since == nil then
      unreadable()
    end
    return {since = exact(since), id = string_sub(raw, #since + 1 + 1, #raw)}
  end

  --- Calls `visit` for each row from place `from` on until it returns false. Returns the place to go on from.
  local function walk(shard, queue, from, visit)
    local at = math_max(from, queue.head)
    local empty = 0
    while at < queue.tail and empty < 1000 do
      local place = readPlace(shard, queue, at)
      if place == nil then
        empty = empty + 1
      elseif not visit(readRow(shard, place.id) or unreadable(), place.since) then
        break
      end
      at = at + 1
    end
    return at
  end

  --- `readShard`, for a script that leaves the state as it is.
  local function viewShard(key)
    local shard = readShard(key)
    known[key] = shard
    return shard
  end

  local function textOfRow(row)
    local queue = row.queue
    local keyType = row.keyType
    local token = row.token
    local schema = row.schema
    local failure = row.failure
    local payload = row.payload
    return digits(row.version) .. "," .. queue .. digits(row.place) .. "," .. keyType .. "," .. token .. "," .. schema .. "," .. failure .. "|" .. payload
  end

  local function saveRow(shard, row)
    redis_call("HSET", shard.key, "k:" .. row.id, textOfRow(row))
  end

  --- Saves the row at the back of a queue.
  local function enqueue(shard, queue, row, since)
    row.queue = queue.name
    row.place = queue.tail
    local waiting = (since == nil and nowDigits() or digits(since)) .. "|" .. row.id
    redis_call("HSET", shard.key, "k:" .. row.id, textOfRow(row), queue.name .. digits(row.place), waiting)
    queue.tail = queue.tail + 1
    queue.size = queue.size + 1
  end

  --- Puts a change in the place of `before`, and returns its version: 0 if the shard is full.
  local function queueChange(shard, before, id, keyType, token, payload, settings)
    local version = math_max(shard.lastVersion + 1, nowMicros())
    local schema = settings.schema or ""
    local place = before and before.place or 0
    local row = {id = id, version = version, queue = "p", place = place, keyType = keyType, token = token, schema = schema, failure = "", payload = payload}
    local growth = #row.id + #row.payload - (before == nil and 0 or #before.id + #before.payload)
    local others = shard.pending.size + shard.aside.size - (before == nil and 0 or 1)
    if before == nil and others >= settings.mostRows then
      return 0
    end
    if growth > 0 and others > 0 and shard.bytes + growth > settings.mostBytes then
      return 0
    end
    -- A row keeps its place, or one that changes often would never reach the front.
    if (before and before.queue) == "p" then
      saveRow(shard, row)
    else
      enqueue(shard, shard.pending, row)
    end
    if (before and before.queue) == "a" then
      dequeue(shard, before)
    end
    shard.lastVersion = version
    shard.bytes = math_max(shard.bytes + growth, 0)
    saveShard(shard)
    return version
  end

  --- What a reservation must still read when its update is queued. The scripts of release 0.1.0 void none as they flush,
  -- so it includes how many rows have left the queue unnoted: after any such row, the database may have changed.
  local function reservationText(shard, token)
    local shard_pending = shard.pending
    local tail = shard_pending.tail
    local size = shard_pending.size
    local temp = tail - size
    local opt = readNotes(shard)
    return token .. "," .. digits(temp - (opt and opt.departures or 0))
  end

  local function moveToBack(shard, queue, row, since)
    dequeue(shard, row)
    enqueue(shard, queue, row, since)
  end

  do
    --- Keeps updates off a key while its row is written straight to the database, since they would start from the old row
    -- and overwrite the new one. Call again to renew that. Write only after `clear`: `pending` means an unflushed change.
    -- @param key The shard.
    -- @param id The key, as text.
    -- @param token Names this writer. Several may bar one key.
    -- @param barFor How long the bar lasts from now. 0 lifts it.
    local function bar(key, id, token, barFor)
      local shard = readShard(key)
      local verdict = readRow(shard, id) == nil and "clear" or "pending"
      local others, latest = unpack(barsOf(shard, id, token), 1, 2)
      local endsAt = now() + barFor
      local bars = barFor == 0 and others or others .. token .. ":" .. digits(endsAt) .. ","
      allowWhenFull(shard)
      dropNote(shard, "u:" .. id)
      if bars == "" then
        dropNote(shard, "w:" .. id)
      else
        saveShard(shard)
        writeNote(shard, "w:" .. id, bars, math_max(latest, endsAt))
      end
      return verdict
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local id = ARGV[stride == 0 and index > 1 and index - 2 + 4 or at]
        local token = ARGV[at + 1]
        local barFor = ARGV[at + 2]
        KEYS[index] = bar(KEYS[index], id, token, barFor)
      end
    end

    scripts["behind.bar"] = function(KEYS, ARGV)
      known = {}
      clockMillis = nil
      clockMicros = nil
      stateFormat = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG behind.bar: expected 1 to 1000 keys"}
      end
      local stride = 3
      if #ARGV ~= 0 + count * 3 then
        if #ARGV ~= 4 + (count - 1) or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG behind.bar: expected 0 shared argument(s), then 3 for each key"}
        end
        stride = 0
      end
      local token
      local tokenText
      local barFor
      local barForText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 1, (count - 1) * stride + 1, 3 do
        if ARGV[at + 1] ~= tokenText then
          tokenText = ARGV[at + 1]
          token = tokenText
          token = #token <= 64 and (string_find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
          if token == nil then
            return {err = "BADARG behind.bar: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 2] ~= barForText then
          barForText = ARGV[at + 2]
          barFor = barForText
          barFor = wholeArgument(barFor, 0, 315576000000)
          if barFor == nil then
            return {err = "BADARG behind.bar: barFor must be whole milliseconds, from 0 to ten years"}
          end
        end
        ARGV[at + 2] = barFor
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
        if ok then
          break
        end
        KEYS[current] = keyFailure("behind.bar", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Drops a row that was set aside, for good. Its entry may hold the dropped value, so call this between
    -- `entry.beginWrite` and an `entry.finishWrite` that deletes.
    -- @param key The shard.
    -- @param id The row's key, as text.
    local function discard(key, id)
      local shard = readShard(key)
      local row = readRow(shard, id)
      if row == nil or row.queue ~= "a" then
        return "not-aside"
      end
      removeRow(shard, row)
      saveShard(shard)
      return "discarded"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count)
      for index = current, count do
        current = index
        local at = index - 1 + 1
        local id = ARGV[at]
        KEYS[index] = discard(KEYS[index], id)
      end
    end

    scripts["behind.discard"] = function(KEYS, ARGV)
      known = {}
      stateFormat = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG behind.discard: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 0 + count then
        return {err = "BADARG behind.discard: expected 0 shared argument(s), then 1 for each key"}
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count)
        if ok then
          break
        end
        KEYS[current] = keyFailure("behind.discard", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    local function waited(shard, queue, otherwiseSince)
      if queue.size == 0 then
        return 0
      end
      local now_result = now()
      local opt = readPlace(shard, queue, queue.head)
      return math_max(now_result - (opt and opt.since or otherwiseSince), 0)
    end

    --- Counts a shard's rows, at a cost that does not depend on their number.
    -- @param key The shard.
    -- @returns `pendingFor` and `asideFor` are how long the first row of each queue has waited. `head` and `tail`
    -- are places in the pending queue, and `deferrals` counts the rows sent to its back unflushed.
    local function inspect(key)
      local shard = readShard(key)
      local pending = shard.pending
      local aside = shard.aside
      return {pending.size, aside.size, shard.bytes, waited(shard, pending, now()), waited(shard, aside, 0), math_max(shard.leaseEnds - now(), 0), pending.head, pending.tail, shard.deferrals}
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count)
      for index = current, count do
        current = index
        KEYS[index] = inspect(KEYS[index])
      end
    end

    scripts["behind.inspect"] = function(KEYS, ARGV)
      known = {}
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG behind.inspect: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 0 + count * 0 then
        return {err = "BADARG behind.inspect: expected 0 shared argument(s), then 0 for each key"}
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count)
        if ok then
          break
        end
        KEYS[current] = keyFailure("behind.inspect", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Reads a page of the rows that are set aside. A row that is tried again meanwhile may appear twice.
    -- @param key The shard.
    -- @param cursor 0, and then the cursor of the last reply until that is 0.
    local function listAside(key, cursor)
      local shard = readShard(key)
      local rows = {}
      local bytes = 0
      local reached = walk(shard, shard.aside, cursor, function(row)
        if #rows >= 100 or bytes >= 262144 then
          return false
        end
        bytes = bytes + (#row.id + #row.payload)
        rows[#rows + 1] = {row.id, row.keyType, row.version, row.schema, row.failure, row.payload}
        return true
      end)
      return {reached < shard.aside.tail and reached or 0, rows}
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local cursor = ARGV[at]
        KEYS[index] = listAside(KEYS[index], cursor)
      end
    end

    scripts["behind.listAside"] = function(KEYS, ARGV)
      known = {}
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG behind.listAside: expected 1 to 1000 keys"}
      end
      local stride = 1
      if #ARGV ~= 0 + count then
        if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG behind.listAside: expected 0 shared argument(s), then 1 for each key"}
        end
        stride = 0
      end
      local cursor
      local cursorText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 1, (count - 1) * stride + 1, 1 do
        if ARGV[at] ~= cursorText then
          cursorText = ARGV[at]
          cursor = cursorText
          cursor = wholeArgument(cursor, 0, 9007199254740991)
          if cursor == nil then
            return {err = "BADARG behind.listAside: cursor must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at] = cursor
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
        if ok then
          break
        end
        KEYS[current] = keyFailure("behind.listAside", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Reads the change to a key that the database may not have yet, pending or set aside. Ask after claiming an
    -- entry and before loading it.
    -- @param key The shard.
    -- @param id The changed key, as text.
    local function peek(key, id)
      local row = readRow(viewShard(key), id)
      local temp
      if row == nil then
        temp = false
      else
        temp = {row.id, row.keyType, row.version, row.schema, row.failure, row.payload}
      end
      return temp
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count)
      for index = current, count do
        current = index
        local at = index - 1 + 1
        local id = ARGV[at]
        KEYS[index] = peek(KEYS[index], id)
      end
    end

    scripts["behind.peek"] = function(KEYS, ARGV)
      known = {}
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG behind.peek: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 0 + count then
        return {err = "BADARG behind.peek: expected 0 shared argument(s), then 1 for each key"}
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count)
        if ok then
          break
        end
        KEYS[current] = keyFailure("behind.peek", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Queues a change in place of any earlier one to its key, and gives it a version: the greater of the shard's
    -- last plus one and Redis's time in microseconds, so that versions rise even if the shard is lost.
    -- `late` and `full` change nothing. Call it between `entry.beginWrite` and `entry.finishWrite`.
    -- @param key The shard, `<prefix>w:<cache>:<first hexadecimal digit of the id's SHA-1>`.
    -- @param id The changed key, as text.
    -- @param keyType The type in which the flusher is given the key.
    -- @param token Names this write, so that sending it twice queues it once.
    -- @param payload The encoded value. Empty to delete.
    local function put(key, id, keyType, token, payload, settings)
      if id == "" then
        refuse("id must not be empty")
      end
      local shard = readShard(key)
      local before = readRow(shard, id)
      if before ~= nil and before.token == token then
        return {"queued", before.version}
      end
      if now() > settings.deadline then
        return {"late"}
      end
      local version = queueChange(shard, before, id, keyType, token, payload, settings)
      return version == 0 and {"full"} or {"queued", version}
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, deadline, schema, mostRows, mostBytes)
      local settings = {deadline = deadline, schema = schema, mostRows = mostRows, mostBytes = mostBytes}
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 5
        local id = ARGV[stride == 0 and index > 1 and (index - 2) * 2 + 9 or at]
        local keyType = ARGV[at + 1]
        local token = ARGV[at + 2]
        local payload = ARGV[stride == 0 and index > 1 and (index - 2) * 2 + 10 or at + 3]
        KEYS[index] = put(KEYS[index], id, keyType, token, payload, settings)
      end
    end

    scripts["behind.put"] = function(KEYS, ARGV)
      known = {}
      clockMillis = nil
      clockMicros = nil
      clockDigits = nil
      stateFormat = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG behind.put: expected 1 to 1000 keys"}
      end
      local stride = 4
      if #ARGV ~= 4 + count * 4 then
        if #ARGV ~= 9 + (count - 1) * 2 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG behind.put: expected 4 shared argument(s), then 4 for each key"}
        end
        stride = 0
      end
      local deadline = ARGV[1]
      deadline = wholeArgument(deadline, 0, 9007199254740991)
      if deadline == nil then
        return {err = "BADARG behind.put: deadline must be whole milliseconds since 1970 on Redis's clock, up to 2^53 - 1 for \"never\""}
      end
      local schema = ARGV[2]
      if schema == "" then
        schema = nil
      else
        schema = #schema <= 16384 and (string_find(schema, "^[!-+.-{}~-]*$", 1)) ~= nil and schema or nil
        if schema == nil then
          return {err = "BADARG behind.put: schema must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`"}
        end
      end
      local mostRows = ARGV[3]
      mostRows = wholeArgument(mostRows, 0, 9007199254740991)
      if mostRows == nil then
        return {err = "BADARG behind.put: mostRows must be a whole number from 0 to 2^53 - 1"}
      end
      local mostBytes = ARGV[4]
      mostBytes = wholeArgument(mostBytes, 0, 9007199254740991)
      if mostBytes == nil then
        return {err = "BADARG behind.put: mostBytes must be a whole number from 0 to 2^53 - 1"}
      end
      local keyType
      local keyTypeText
      local token
      local tokenText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 5, (count - 1) * stride + 5, 4 do
        if ARGV[at + 1] ~= keyTypeText then
          keyTypeText = ARGV[at + 1]
          keyType = keyTypeText
          if keyType ~= "bigint" and keyType ~= "number" and keyType ~= "string" then
            return {err = "BADARG behind.put: keyType must be one of bigint, number, string"}
          end
        end
        if ARGV[at + 2] ~= tokenText then
          tokenText = ARGV[at + 2]
          token = tokenText
          token = #token <= 64 and (string_find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
          if token == nil then
            return {err = "BADARG behind.put: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride, deadline, schema, mostRows, mostBytes)
        if ok then
          break
        end
        KEYS[current] = keyFailure("behind.put", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Extends a flusher's lease, or ends it. `lost`: it was released, or another flusher has taken the shard.
    -- @param key The shard.
    -- @param owner The token given to `take`.
    -- @param leaseFor How long the lease lasts from now. 0 releases it.
    local function renew(key, owner, leaseFor)
      local shard = readShard(key)
      if shard.owner ~= owner then
        return "lost"
      end
      shard.leaseEnds = leaseFor == 0 and 0 or now() + leaseFor
      if leaseFor == 0 then
        shard.owner = ""
      end
      allowWhenFull(shard)
      saveShard(shard)
      return leaseFor == 0 and "released" or "renewed"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local owner = ARGV[at]
        local leaseFor = ARGV[at + 1]
        KEYS[index] = renew(KEYS[index], owner, leaseFor)
      end
    end

    scripts["behind.renew"] = function(KEYS, ARGV)
      known = {}
      clockMillis = nil
      clockMicros = nil
      stateFormat = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG behind.renew: expected 1 to 1000 keys"}
      end
      local stride = 2
      if #ARGV ~= 0 + count * 2 then
        if #ARGV ~= 3 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG behind.renew: expected 0 shared argument(s), then 2 for each key"}
        end
        stride = 0
      end
      local owner
      local ownerText
      local leaseFor
      local leaseForText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 1, (count - 1) * stride + 1, 2 do
        if ARGV[at] ~= ownerText then
          ownerText = ARGV[at]
          owner = ownerText
          owner = #owner <= 64 and (string_find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
          if owner == nil then
            return {err = "BADARG behind.renew: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 1] ~= leaseForText then
          leaseForText = ARGV[at + 1]
          leaseFor = leaseForText
          leaseFor = wholeArgument(leaseFor, 0, 315576000000)
          if leaseFor == nil then
            return {err = "BADARG behind.renew: leaseFor must be whole milliseconds, from 0 to ten years"}
          end
        end
        ARGV[at + 1] = leaseFor
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
        if ok then
          break
        end
        KEYS[current] = keyFailure("behind.renew", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Begins a read-modify-write of a key, which `update` ends. `pending`: start from the row's value. `load`: read the
    -- database now; the key is reserved, in place of any earlier reservation. `barred`: a write-through is under way,
    -- so ask again shortly.
    -- If the reply to `update` is lost, wait for its deadline and call this with a `keepFor` of 0. It was queued if `receipt`
    -- is now its token. It was not if `receipt` is as before, on the same server. Otherwise that is unknown.
    -- @param key The shard.
    -- @param id The key, as text.
    -- @param token New for each call.
    -- @param keepFor How long a reservation must last. With 0, nothing is written.
    local function reserve(key, id, token, keepFor)
      if id == "" then
        refuse("id must not be empty")
      end
      local shard = viewShard(key)
      local row = readRow(shard, id)
      local field = "r" .. string_sub(redis_sha1hex(id), 2, 3)
      local receipt = redis_call("HGET", key, field)
      if receipt == false and keepFor > 0 then
        -- An absent receipt would read the same after the shard was lost.
        receipt = "." .. token
        saveShard(shard)
        redis_call("HSET", key, field, receipt)
      end
      if receipt == false then
        receipt = ""
      end
      if barsOf(shard, id, "")[1] ~= "" then
        return {"barred", receipt}
      end
      if row ~= nil then
        return {"pending", receipt, {row.id, row.keyType, row.version, row.schema, row.failure, row.payload}}
      end
      if keepFor > 0 then
        writeNote(shard, "u:" .. id, reservationText(shard, token), now() + keepFor)
      end
      return {"load", receipt}
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local id = ARGV[stride == 0 and index > 1 and index - 2 + 4 or at]
        local token = ARGV[at + 1]
        local keepFor = ARGV[at + 2]
        KEYS[index] = reserve(KEYS[index], id, token, keepFor)
      end
    end

    scripts["behind.reserve"] = function(KEYS, ARGV)
      known = {}
      stateFormat = nil
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG behind.reserve: expected 1 to 1000 keys"}
      end
      local stride = 3
      if #ARGV ~= 0 + count * 3 then
        if #ARGV ~= 4 + (count - 1) or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG behind.reserve: expected 0 shared argument(s), then 3 for each key"}
        end
        stride = 0
      end
      local token
      local tokenText
      local keepFor
      local keepForText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 1, (count - 1) * stride + 1, 3 do
        if ARGV[at + 1] ~= tokenText then
          tokenText = ARGV[at + 1]
          token = tokenText
          token = #token <= 64 and (string_find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
          if token == nil then
            return {err = "BADARG behind.reserve: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 2] ~= keepForText then
          keepForText = ARGV[at + 2]
          keepFor = keepForText
          keepFor = wholeArgument(keepFor, 0, 315576000000)
          if keepFor == nil then
            return {err = "BADARG behind.reserve: keepFor must be whole milliseconds, from 0 to ten years"}
          end
        end
        ARGV[at + 2] = keepFor
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
        if ok then
          break
        end
        KEYS[current] = keyFailure("behind.reserve", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Puts a row that was set aside back in the queue, with its version.
    -- @param key The shard.
    -- @param id The row's key, as text.
    local function retry(key, id)
      local shard = readShard(key)
      local row = readRow(shard, id)
      if row == nil or row.queue ~= "a" then
        return "not-aside"
      end
      moveToBack(shard, shard.pending, row)
      saveShard(shard)
      return "queued"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count)
      for index = current, count do
        current = index
        local at = index - 1 + 1
        local id = ARGV[at]
        KEYS[index] = retry(KEYS[index], id)
      end
    end

    scripts["behind.retry"] = function(KEYS, ARGV)
      known = {}
      clockDigits = nil
      clockMillis = nil
      clockMicros = nil
      stateFormat = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG behind.retry: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 0 + count then
        return {err = "BADARG behind.retry: expected 0 shared argument(s), then 1 for each key"}
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count)
        if ok then
          break
        end
        KEYS[current] = keyFailure("behind.retry", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Records what became of a row from `take`: `flushed` removes it, `deferred` sends it to the back of the
    -- queue, and `aside` keeps it out of the queue. Only `flushed` works without the lease.
    -- `superseded`: the key has a newer change, which stays pending. `gone`: it has none. `lost`: the lease is.
    -- @param key The shard.
    -- @param owner The token given to `take`.
    -- @param id The row's key, as text.
    -- @param version The version that was taken.
    -- @param outcome What became of it.
    -- @param failure With `aside`, the reason.
    local function settle(key, owner, id, version, outcome, failure)
      if outcome == "aside" and failure == nil then
        refuse("failure must be given with aside")
      end
      local shard = readShard(key)
      local row = readRow(shard, id)
      if row == nil then
        return "gone"
      end
      local current2 = row.version == version
      if current2 and outcome == "flushed" then
        removeRow(shard, row)
      elseif shard.owner ~= owner then
        return current2 and "lost" or "superseded"
      elseif current2 and outcome == "aside" then
        row.failure = failure
        moveToBack(shard, shard.aside, row)
      elseif row.queue == "p" then
        local temp
        if outcome == "flushed" then
          temp = nil
        else
          local opt = readPlace(shard, shard.pending, row.place)
          temp = opt and opt.since
        end
        local since = temp
        if outcome ~= "flushed" then
          shard.deferrals = shard.deferrals + 1
        end
        moveToBack(shard, shard.pending, row, since)
      end
      saveShard(shard)
      return current2 and "settled" or "superseded"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local owner = ARGV[at]
        local id = ARGV[stride == 0 and index > 1 and index - 2 + 6 or at + 1]
        local version = ARGV[at + 2]
        local outcome = ARGV[at + 3]
        local failure = ARGV[at + 4]
        if failure == "" then
          failure = nil
        end
        KEYS[index] = settle(KEYS[index], owner, id, version, outcome, failure)
      end
    end

    scripts["behind.settle"] = function(KEYS, ARGV)
      known = {}
      clockDigits = nil
      clockMillis = nil
      clockMicros = nil
      stateFormat = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG behind.settle: expected 1 to 1000 keys"}
      end
      local stride = 5
      if #ARGV ~= 0 + count * 5 then
        if #ARGV ~= 6 + (count - 1) or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG behind.settle: expected 0 shared argument(s), then 5 for each key"}
        end
        stride = 0
      end
      local owner
      local ownerText
      local version
      local versionText
      local outcome
      local outcomeText
      local failure
      local failureText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 1, (count - 1) * stride + 1, 5 do
        if ARGV[at] ~= ownerText then
          ownerText = ARGV[at]
          owner = ownerText
          owner = #owner <= 64 and (string_find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
          if owner == nil then
            return {err = "BADARG behind.settle: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 2] ~= versionText then
          versionText = ARGV[at + 2]
          version = versionText
          version = wholeArgument(version, 0, 9007199254740991)
          if version == nil then
            return {err = "BADARG behind.settle: version must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at + 2] = version
        if ARGV[at + 3] ~= outcomeText then
          outcomeText = ARGV[at + 3]
          outcome = outcomeText
          if outcome ~= "aside" and outcome ~= "deferred" and outcome ~= "flushed" then
            return {err = "BADARG behind.settle: outcome must be one of aside, deferred, flushed"}
          end
        end
        if ARGV[at + 4] ~= failureText then
          failureText = ARGV[at + 4]
          failure = failureText
          if failure == "" then
            failure = nil
          else
            failure = #failure <= 16384 and (string_find(failure, "^[!-+.-{}~-]*$", 1)) ~= nil and failure or nil
            if failure == nil then
              return {err = "BADARG behind.settle: failure must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`"}
            end
          end
        end
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
        if ok then
          break
        end
        KEYS[current] = keyFailure("behind.settle", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Takes the shard's lease and reads the rows at the front of its queue, and up to four set-aside rows that are
    -- due another try. They all stay until `settle`. Both lists are empty if another flusher holds the lease.
    -- @param key The shard.
    -- @param owner The flusher's token, new for each batch.
    -- @param mostRows The most pending rows to read, up to 10,000.
    -- @param mostBytes The most bytes of ids and payloads to read. A first row may be larger.
    local function take(key, owner, mostRows, mostBytes, settings)
      if mostRows > 10000 then
        refuse("mostRows must be at most 10,000")
      end
      local shard = readShard(key)
      local pending = {}
      local aside = {}
      if shard.pending.size + shard.aside.size == 0 then
        return {pending, aside}
      end
      if shard.owner ~= owner and math_max(shard.leaseEnds - now(), 0) > 0 then
        return {pending, aside}
      end
      trim(shard, shard.pending)
      trim(shard, shard.aside)
      local bytes = 0
      walk(shard, shard.pending, 0, function(row)
        if #pending >= mostRows or bytes > 0 and bytes + (#row.id + #row.payload) > mostBytes then
          return false
        end
        bytes = bytes + (#row.id + #row.payload)
        pending[#pending + 1] = {row.id, row.keyType, row.version, row.schema, row.failure, row.payload}
        return true
      end)
      walk(shard, shard.aside, 0, function(row, since)
        if #aside >= 4 or now() - since < settings.retryAfter then
          return false
        end
        aside[#aside + 1] = {row.id, row.keyType, row.version, row.schema, row.failure, row.payload}
        return true
      end)
      if #pending + #aside > 0 then
        shard.owner = owner
        shard.leaseEnds = now() + settings.leaseFor
      end
      allowWhenFull(shard)
      saveShard(shard)
      return {pending, aside}
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, leaseFor, retryAfter)
      local settings = {leaseFor = leaseFor, retryAfter = retryAfter}
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 3
        local owner = ARGV[at]
        local mostRows = ARGV[at + 1]
        local mostBytes = ARGV[at + 2]
        KEYS[index] = take(KEYS[index], owner, mostRows, mostBytes, settings)
      end
    end

    scripts["behind.take"] = function(KEYS, ARGV)
      known = {}
      clockMillis = nil
      clockMicros = nil
      stateFormat = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG behind.take: expected 1 to 1000 keys"}
      end
      local stride = 3
      if #ARGV ~= 2 + count * 3 then
        if #ARGV ~= 6 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG behind.take: expected 2 shared argument(s), then 3 for each key"}
        end
        stride = 0
      end
      local leaseFor = ARGV[1]
      leaseFor = wholeArgument(leaseFor, 1, 315576000000)
      if leaseFor == nil then
        return {err = "BADARG behind.take: leaseFor must be whole milliseconds, from 1 to ten years"}
      end
      local retryAfter = ARGV[2]
      retryAfter = wholeArgument(retryAfter, 1, 315576000000)
      if retryAfter == nil then
        return {err = "BADARG behind.take: retryAfter must be whole milliseconds, from 1 to ten years"}
      end
      local owner
      local ownerText
      local mostRows
      local mostRowsText
      local mostBytes
      local mostBytesText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 3, (count - 1) * stride + 3, 3 do
        if ARGV[at] ~= ownerText then
          ownerText = ARGV[at]
          owner = ownerText
          owner = #owner <= 64 and (string_find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
          if owner == nil then
            return {err = "BADARG behind.take: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 1] ~= mostRowsText then
          mostRowsText = ARGV[at + 1]
          mostRows = mostRowsText
          mostRows = wholeArgument(mostRows, 0, 9007199254740991)
          if mostRows == nil then
            return {err = "BADARG behind.take: mostRows must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at + 1] = mostRows
        if ARGV[at + 2] ~= mostBytesText then
          mostBytesText = ARGV[at + 2]
          mostBytes = mostBytesText
          mostBytes = wholeArgument(mostBytes, 0, 9007199254740991)
          if mostBytes == nil then
            return {err = "BADARG behind.take: mostBytes must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at + 2] = mostBytes
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride, leaseFor, retryAfter)
        if ok then
          break
        end
        KEYS[current] = keyFailure("behind.take", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- `put`, but only if the key has not changed since `reserve`. After `conflict`, which changes nothing, reserve again.
    -- Call it between `entry.beginWrite` and `entry.finishWrite`.
    -- @param key The shard.
    -- @param id The changed key, as text.
    -- @param keyType The type in which the flusher is given the key.
    -- @param token The token given to `reserve`.
    -- @param payload The encoded value. Empty to delete.
    -- @param version That of the row from `reserve`, or 0 after `load`.
    local function update(key, id, keyType, token, payload, version, settings)
      if now() > settings.deadline then
        return "late"
      end
      local shard = readShard(key)
      local before = readRow(shard, id)
      local receipt, reservation = "r" .. string_sub(redis_sha1hex(id), 2, 3), "u:" .. id
      local temp
      if before == nil then
        temp = version == 0 and readNote(shard, reservation) == reservationText(shard, token)
      else
        temp = before.version == version
      end
      local unchanged = temp
      if not unchanged then
        return redis_call("HGET", key, receipt) == token and "queued" or "conflict"
      end
      if queueChange(shard, before, id, keyType, token, payload, settings) == 0 then
        return "full"
      end
      if before == nil then
        dropNote(shard, reservation)
      end
      redis_call("HSET", key, receipt, token)
      return "queued"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, deadline, schema, mostRows, mostBytes)
      local settings = {deadline = deadline, schema = schema, mostRows = mostRows, mostBytes = mostBytes}
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 5
        local id = ARGV[stride == 0 and index > 1 and (index - 2) * 2 + 10 or at]
        local keyType = ARGV[at + 1]
        local token = ARGV[at + 2]
        local payload = ARGV[stride == 0 and index > 1 and (index - 2) * 2 + 11 or at + 3]
        local version = ARGV[at + 4]
        KEYS[index] = update(KEYS[index], id, keyType, token, payload, version, settings)
      end
    end

    scripts["behind.update"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      known = {}
      clockDigits = nil
      stateFormat = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG behind.update: expected 1 to 1000 keys"}
      end
      local stride = 5
      if #ARGV ~= 4 + count * 5 then
        if #ARGV ~= 10 + (count - 1) * 2 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG behind.update: expected 4 shared argument(s), then 5 for each key"}
        end
        stride = 0
      end
      local deadline = ARGV[1]
      deadline = wholeArgument(deadline, 0, 9007199254740991)
      if deadline == nil then
        return {err = "BADARG behind.update: deadline must be whole milliseconds since 1970 on Redis's clock, up to 2^53 - 1 for \"never\""}
      end
      local schema = ARGV[2]
      if schema == "" then
        schema = nil
      else
        schema = #schema <= 16384 and (string_find(schema, "^[!-+.-{}~-]*$", 1)) ~= nil and schema or nil
        if schema == nil then
          return {err = "BADARG behind.update: schema must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`"}
        end
      end
      local mostRows = ARGV[3]
      mostRows = wholeArgument(mostRows, 0, 9007199254740991)
      if mostRows == nil then
        return {err = "BADARG behind.update: mostRows must be a whole number from 0 to 2^53 - 1"}
      end
      local mostBytes = ARGV[4]
      mostBytes = wholeArgument(mostBytes, 0, 9007199254740991)
      if mostBytes == nil then
        return {err = "BADARG behind.update: mostBytes must be a whole number from 0 to 2^53 - 1"}
      end
      local keyType
      local keyTypeText
      local token
      local tokenText
      local version
      local versionText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 5, (count - 1) * stride + 5, 5 do
        if ARGV[at + 1] ~= keyTypeText then
          keyTypeText = ARGV[at + 1]
          keyType = keyTypeText
          if keyType ~= "bigint" and keyType ~= "number" and keyType ~= "string" then
            return {err = "BADARG behind.update: keyType must be one of bigint, number, string"}
          end
        end
        if ARGV[at + 2] ~= tokenText then
          tokenText = ARGV[at + 2]
          token = tokenText
          token = #token <= 64 and (string_find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
          if token == nil then
            return {err = "BADARG behind.update: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 4] ~= versionText then
          versionText = ARGV[at + 4]
          version = versionText
          version = wholeArgument(version, 0, 9007199254740991)
          if version == nil then
            return {err = "BADARG behind.update: version must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at + 4] = version
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride, deadline, schema, mostRows, mostBytes)
        if ok then
          break
        end
        KEYS[current] = keyFailure("behind.update", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
end
-- bloom
do
  local function readBitmap(header, from, offset)
    local epoch, listedAt, expiresAt, blocks, probes, merged, joined = struct_unpack(">I8I8I8I2BI2B", header, from)
    if blocks == 0 then
      return nil
    end
    return {epoch = epoch, listedAt = listedAt, expiresAt = expiresAt, blocks = blocks, probes = probes, merged = merged, joined = joined, offset = offset}
  end

  local function isSound(bitmap)
    if bitmap == nil then
      return true
    end
    local blocks = bitmap.blocks
    local probes = bitmap.probes
    local exact = math_max(bitmap.epoch, bitmap.listedAt, bitmap.expiresAt) < 2 ^ 53
    return exact and blocks <= 8191 and probes >= 1 and probes <= 16
  end

  local function readShard(key)
    local header = redis_pcall("GETRANGE", key, "0", "63")
    if type(header) == "table" and header.err ~= nil then
      if string_sub(header.err, 1, 9) ~= "WRONGTYPE" then
        error(header.err, 0)
      end
      return {foreign = true}
    end
    if header == "" then
      return {}
    end
    if #header < 64 or string_sub(header, 1, 4) ~= "bwb1" then
      return {foreign = true}
    end
    local live = readBitmap(header, 5, 64)
    local next = readBitmap(header, 35, 64 + (live == nil and 0 or live.blocks * 512))
    local whole = redis_call("STRLEN", key) == 64 + (live == nil and 0 or live.blocks * 512) + (next == nil and 0 or next.blocks * 512)
    return whole and isSound(live) and isSound(next) and {live = live, next = next} or {foreign = true}
  end

  local function ifCurrent(bitmap, notBefore)
    if bitmap == nil or bitmap.expiresAt <= now() then
      return nil
    end
    return bitmap.epoch >= (notBefore or 0) * 1000 and bitmap or nil
  end

  --- Lets the key live as long as either bitmap. Once a script has written, Redis lets it go on even when out of
  -- memory, so this also comes before writes that need no more room: a refused add would refuse a known key.
  local function setShardExpiry(key, shard)
    local opt = shard.live
    local temp = opt and opt.expiresAt or 0
    local opt2 = shard.next
    local last = math_max(temp, opt2 and opt2.expiresAt or 0, now())
    -- The extra second keeps this from deleting the key while the script still needs it.
    redis_call("PEXPIREAT", key, digits(last + 1000))
  end

  local function describeBitmap(bitmap)
    if bitmap == nil then
      return string_rep("\000", 30)
    end
    local epoch = bitmap.epoch
    local listedAt = bitmap.listedAt
    local expiresAt = bitmap.expiresAt
    local blocks = bitmap.blocks
    local probes = bitmap.probes
    local merged = bitmap.merged
    local joined = bitmap.joined
    return struct_pack(">I8I8I8I2BI2B", epoch, listedAt, expiresAt, blocks, probes, merged, joined)
  end

  --- Replaces the whole string: one that grows in place is given twice the memory, and one that shrinks keeps it.
  local function writeShard(key, shard, liveBits, nextBits)
    redis_call("SET", key, "bwb1" .. describeBitmap(shard.live) .. describeBitmap(shard.next) .. liveBits .. nextBits)
    setShardExpiry(key, shard)
    if shard.live ~= nil then
      shard.live.offset = 64
    end
    if shard.next ~= nil then
      shard.next.offset = 64 + #liveBits
    end
  end

  local function readBlocks(key, bitmap, first, count)
    local start = bitmap.offset + first * 512
    return redis_call("GETRANGE", key, digits(start), digits(start + count * 512 - 1))
  end

  local function readBits(key, bitmap)
    return bitmap == nil and "" or readBlocks(key, bitmap, 0, bitmap.blocks)
  end

  --- Rewrites the key with only the bitmaps of `kept`.
  local function shrinkShard(key, kept)
    if kept.live == nil and kept.next == nil then
      redis_call("DEL", key)
    else
      setShardExpiry(key, kept)
      writeShard(key, kept, readBits(key, kept.live), readBits(key, kept.next))
    end
    return kept
  end

  --- Reads a shard, and frees whatever in it has expired or came from a snapshot.
  local function openShard(key, notBefore)
    local shard = readShard(key)
    local live = ifCurrent(shard.live, notBefore)
    local next = ifCurrent(shard.next, notBefore)
    return live == shard.live and next == shard.next and shard or shrinkShard(key, {live = live, next = next})
  end

  local function holdsDigest(key, bitmap, digest)
    local block = readBlocks(key, bitmap, tonumber(string_sub(digest, 9, 16), 16) % bitmap.blocks, 1)
    for probe = 0, bitmap.probes - 1 do
      local at = tonumber(string_sub(digest, 16 + 3 * probe + 1, 19 + 3 * probe), 16)
      local inByte = at % 8
      if string_byte(block, (at - inByte) / 8 + 1) % 2 ^ (8 - inByte) < 2 ^ (7 - inByte) then
        return false
      end
    end
    return true
  end

  local function asDigests(raw)
    if #raw % 64 ~= 0 or #raw > 16384 then
      return nil
    end
    local start = string_find(raw, "^%x+$")
    return start ~= nil and raw or nil
  end

  local function writeShardHeader(key, shard)
    setShardExpiry(key, shard)
    redis_call("SETRANGE", key, "0", "bwb1" .. describeBitmap(shard.live) .. describeBitmap(shard.next))
  end

  local function emptyBlocks(count)
    if count == 1 then
      return string_rep("\000", 512)
    end
    -- string.rep copies byte by byte, and joining copies whole strings.
    local half = emptyBlocks(math_floor(count / 2))
    return count % 2 == 0 and half .. half or half .. half .. emptyBlocks(1)
  end

  --- The bitmap that lookups may believe.
  local function trustedBitmap(shard, maxAge)
    local live = shard.live
    return live ~= nil and now() - live.listedAt < maxAge and live or nil
  end

  do
    --- Frees the bitmap of a rebuild that will not finish. If another rebuild has joined it, it is left to
    -- that one, or to expire.
    -- @param epoch From `begin`.
    local function abandon(shard, epoch)
      local openShard_result = openShard(shard, nil)
      local live = openShard_result.live
      local next = openShard_result.next
      if (next and next.epoch) ~= epoch then
        return "not-held"
      end
      if next.joined ~= 0 then
        return "shared"
      end
      shrinkShard(shard, {live = live})
      return "freed"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local epoch = ARGV[at]
        KEYS[index] = abandon(KEYS[index], epoch)
      end
    end

    scripts["bloom.abandon"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG bloom.abandon: expected 1 to 1000 keys"}
      end
      local stride = 1
      if #ARGV ~= 0 + count then
        if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG bloom.abandon: expected 0 shared argument(s), then 1 for each key"}
        end
        stride = 0
      end
      local epoch
      local epochText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 1, (count - 1) * stride + 1, 1 do
        if ARGV[at] ~= epochText then
          epochText = ARGV[at]
          epoch = epochText
          epoch = wholeArgument(epoch, 0, 9007199254740991)
          if epoch == nil then
            return {err = "BADARG bloom.abandon: epoch must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at] = epoch
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
        if ok then
          break
        end
        KEYS[current] = keyFailure("bloom.abandon", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    local function setDigestBits(key, bitmap, digest)
      local first = 8 * (bitmap.offset + 512 * (tonumber(string_sub(digest, 9, 16), 16) % bitmap.blocks))
      local operations = {}
      for probe = 0, bitmap.probes - 1 do
        operations[4 * probe + 1] = "SET"
        operations[4 * probe + 1 + 1] = "u1"
        operations[4 * probe + 2 + 1] = string_format("%d", first + tonumber(string_sub(digest, 16 + 3 * probe + 1, 19 + 3 * probe), 16))
        operations[4 * probe + 3 + 1] = "1"
      end
      redis_call("BITFIELD", key, unpack(operations))
    end

    --- Records that keys exist, in the bits that answer lookups and in those of a rebuild under way, at whatever
    -- size each has. An unbuilt shard needs no record. One that cannot be read is deleted, so that a client
    -- which can read it does not miss the add.
    -- @param shard The filter's key for these digests: its number is their first 8 digits modulo 112.
    -- @param digests The SHA-256 of each key's UTF-8 text.
    -- @returns How many of the keys a lookup would have refused before.
    local function add(shard, digests, settings)
      local state = openShard(shard, settings.notBefore)
      if state.foreign == true then
        redis_call("DEL", shard)
      end
      local writing = false

      local function put(bitmap, digest)
        if bitmap == nil or holdsDigest(shard, bitmap, digest) then
          return false
        end
        if not writing then
          setShardExpiry(shard, state)
        end
        writing = true
        setDigestBits(shard, bitmap, digest)
        return true
      end

      local added = 0
      for at = 0, #digests - 1, 64 do
        local digest = string_sub(digests, at + 1, at + 64)
        if put(state.live, digest) then
          added = added + 1
        end
        put(state.next, digest)
      end
      return added
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, notBefore)
      local settings = {notBefore = notBefore}
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 2
        local digests = ARGV[at]
        KEYS[index] = add(KEYS[index], digests, settings)
      end
    end

    scripts["bloom.add"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG bloom.add: expected 1 to 1000 keys"}
      end
      local stride = 1
      if #ARGV ~= 1 + count then
        if #ARGV ~= 3 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG bloom.add: expected 1 shared argument(s), then 1 for each key"}
        end
        stride = 0
      end
      local notBefore = ARGV[1]
      if notBefore == "" then
        notBefore = nil
      else
        notBefore = asInstant(notBefore)
        if notBefore == nil then
          return {err = "BADARG bloom.add: notBefore must be empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
        end
      end
      local digests
      local digestsText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 2, (count - 1) * stride + 2, 1 do
        if ARGV[at] ~= digestsText then
          digestsText = ARGV[at]
          digests = digestsText
          digests = asDigests(digests)
          if digests == nil then
            return {err = "BADARG bloom.add: digests must be 1 to 256 SHA-256 digests of 64 hexadecimal digits each, with nothing between them"}
          end
        end
        ARGV[at] = digests
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride, notBefore)
        if ok then
          break
        end
        KEYS[current] = keyFailure("bloom.add", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Starts a rebuild of one shard: from now on adds also reach a new bitmap. List the keys only after this,
    -- and hand them over with `merge`. A rebuild of the same size that is under way is joined, and one of
    -- another size is ended.
    -- @returns The epoch that names the new bitmap, and the time to give to `merge`.
    local function begin(shard, settings)
      local blocks = settings.blocks
      local probes = settings.probes
      local state = openShard(shard, settings.notBefore)
      local expiresAt = now() + settings.lease
      local live = state.live
      local next = state.next
      if next ~= nil and next.blocks == blocks and next.probes == probes then
        next.joined = 1
        next.expiresAt = math_max(next.expiresAt, expiresAt)
        writeShardHeader(shard, state)
        return {next.epoch, now()}
      end
      -- Rising even if the clock does not, so that no two bitmaps of a shard share a name.
      local epoch = math_max(nowMicros(), (live and live.epoch or 0) + 1, (next and next.epoch or 0) + 1)
      state.next = {epoch = epoch, listedAt = 0, expiresAt = expiresAt, blocks = blocks, probes = probes, merged = 0, joined = 0, offset = 0}
      writeShard(shard, state, live == nil and "" or readBlocks(shard, live, 0, live.blocks), emptyBlocks(blocks))
      return {epoch, now()}
    end

    local function fromOneTo(most, raw)
      local count = wholeArgument(raw, 0, 9007199254740991)
      return count ~= nil and count >= 1 and count <= most and count or nil
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, blocks, probes, lease, notBefore)
      local settings = {blocks = blocks, probes = probes, lease = lease, notBefore = notBefore}
      for index = current, count do
        current = index
        KEYS[index] = begin(KEYS[index], settings)
      end
    end

    scripts["bloom.begin"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG bloom.begin: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 4 + count * 0 then
        return {err = "BADARG bloom.begin: expected 4 shared argument(s), then 0 for each key"}
      end
      local blocks = ARGV[1]
      blocks = fromOneTo(8191, blocks)
      if blocks == nil then
        return {err = "BADARG bloom.begin: blocks must be a whole number from 1 to 8,191"}
      end
      local probes = ARGV[2]
      probes = fromOneTo(16, probes)
      if probes == nil then
        return {err = "BADARG bloom.begin: probes must be a whole number from 1 to 16"}
      end
      local lease = ARGV[3]
      lease = wholeArgument(lease, 1, 315576000000)
      if lease == nil then
        return {err = "BADARG bloom.begin: lease must be whole milliseconds, from 1 to ten years"}
      end
      local notBefore = ARGV[4]
      if notBefore == "" then
        notBefore = nil
      else
        notBefore = asInstant(notBefore)
        if notBefore == nil then
          return {err = "BADARG bloom.begin: notBefore must be empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
        end
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, blocks, probes, lease, notBefore)
        if ok then
          break
        end
        KEYS[current] = keyFailure("bloom.begin", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Makes a shard answer "maybe" until a rebuild that begins after this: the way out when adds were lost.
    -- @param unlessListedSince Keeps a shard whose listing began at or after this time. After a failover, it
    -- tells whether the end of a rebuild survived.
    local function clear(shard, unlessListedSince)
      if unlessListedSince ~= nil then
        local readShard_result = readShard(shard)
        local live = readShard_result.live
        if live ~= nil and live.listedAt >= unlessListedSince then
          return "kept"
        end
      end
      redis_call("DEL", shard)
      return "cleared"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local unlessListedSince = ARGV[at]
        KEYS[index] = clear(KEYS[index], unlessListedSince)
      end
    end

    scripts["bloom.clear"] = function(KEYS, ARGV)
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG bloom.clear: expected 1 to 1000 keys"}
      end
      local stride = 1
      if #ARGV ~= 0 + count then
        if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG bloom.clear: expected 0 shared argument(s), then 1 for each key"}
        end
        stride = 0
      end
      local unlessListedSince
      local unlessListedSinceText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 1, (count - 1) * stride + 1, 1 do
        if ARGV[at] ~= unlessListedSinceText then
          unlessListedSinceText = ARGV[at]
          unlessListedSince = unlessListedSinceText
          if unlessListedSince == "" then
            unlessListedSince = nil
          else
            unlessListedSince = asInstant(unlessListedSince)
            if unlessListedSince == nil then
              return {err = "BADARG bloom.clear: unlessListedSince must be empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
            end
          end
        end
        ARGV[at] = unlessListedSince
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
        if ok then
          break
        end
        KEYS[current] = keyFailure("bloom.clear", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- `clear`, for a filter that has been found out of date. It spares a shard that is being rebuilt, which is the cure.
    local function distrust(shard)
      if readShard(shard).next ~= nil then
        return "kept"
      end
      redis_call("DEL", shard)
      return "cleared"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count)
      for index = current, count do
        current = index
        KEYS[index] = distrust(KEYS[index])
      end
    end

    scripts["bloom.distrust"] = function(KEYS, ARGV)
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG bloom.distrust: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 0 + count * 0 then
        return {err = "BADARG bloom.distrust: expected 0 shared argument(s), then 0 for each key"}
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count)
        if ok then
          break
        end
        KEYS[current] = keyFailure("bloom.distrust", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Asks whether keys may exist. A shard that is missing, unbuilt, too old or unreadable answers "maybe".
    -- It writes only to free bits that have expired.
    -- @param shard The filter's key for these digests: its number is their first 8 digits modulo 112.
    -- @param digests The SHA-256 of each key's UTF-8 text.
    -- @returns One character for each digest: 0 if that key does not exist, 1 if it may.
    local function has(shard, digests, settings)
      local bitmap = trustedBitmap(openShard(shard, settings.notBefore), settings.maxAge)
      local answers = ""
      for at = 0, #digests - 1, 64 do
        local maybe = bitmap == nil or holdsDigest(shard, bitmap, string_sub(digests, at + 1, at + 64))
        answers = answers .. (maybe and "1" or "0")
      end
      return answers
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, maxAge, notBefore)
      local settings = {maxAge = maxAge, notBefore = notBefore}
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 3
        local digests = ARGV[at]
        KEYS[index] = has(KEYS[index], digests, settings)
      end
    end

    scripts["bloom.has"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG bloom.has: expected 1 to 1000 keys"}
      end
      local stride = 1
      if #ARGV ~= 2 + count then
        if #ARGV ~= 4 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG bloom.has: expected 2 shared argument(s), then 1 for each key"}
        end
        stride = 0
      end
      local maxAge = ARGV[1]
      maxAge = wholeArgument(maxAge, 1, 315576000000)
      if maxAge == nil then
        return {err = "BADARG bloom.has: maxAge must be whole milliseconds, from 1 to ten years"}
      end
      local notBefore = ARGV[2]
      if notBefore == "" then
        notBefore = nil
      else
        notBefore = asInstant(notBefore)
        if notBefore == nil then
          return {err = "BADARG bloom.has: notBefore must be empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
        end
      end
      local digests
      local digestsText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 3, (count - 1) * stride + 3, 1 do
        if ARGV[at] ~= digestsText then
          digestsText = ARGV[at]
          digests = digestsText
          digests = asDigests(digests)
          if digests == nil then
            return {err = "BADARG bloom.has: digests must be 1 to 256 SHA-256 digests of 64 hexadecimal digits each, with nothing between them"}
          end
        end
        ARGV[at] = digests
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride, maxAge, notBefore)
        if ok then
          break
        end
        KEYS[current] = keyFailure("bloom.has", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Describes one shard. It writes only to free bits that have expired.
    -- @returns `rebuilding` is 0 or 1. The rest describe the bits that answer lookups, and are 0 if none do.
    local function info(shard, settings)
      local state = openShard(shard, settings.notBefore)
      local rebuilding = state.next == nil and 0 or 1
      local bitmap = trustedBitmap(state, settings.maxAge)
      if bitmap == nil then
        return {rebuilding, 0, 0, 0, 0}
      end
      local last = bitmap.offset + (bitmap == nil and 0 or bitmap.blocks * 512) - 1
      local bitsSet = redis_call("BITCOUNT", shard, digits(bitmap.offset), digits(last))
      return {rebuilding, bitmap.blocks, bitmap.probes, bitsSet, math_max(0, now() - bitmap.listedAt)}
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, maxAge, notBefore)
      local settings = {maxAge = maxAge, notBefore = notBefore}
      for index = current, count do
        current = index
        KEYS[index] = info(KEYS[index], settings)
      end
    end

    scripts["bloom.info"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG bloom.info: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 2 + count * 0 then
        return {err = "BADARG bloom.info: expected 2 shared argument(s), then 0 for each key"}
      end
      local maxAge = ARGV[1]
      maxAge = wholeArgument(maxAge, 1, 315576000000)
      if maxAge == nil then
        return {err = "BADARG bloom.info: maxAge must be whole milliseconds, from 1 to ten years"}
      end
      local notBefore = ARGV[2]
      if notBefore == "" then
        notBefore = nil
      else
        notBefore = asInstant(notBefore)
        if notBefore == nil then
          return {err = "BADARG bloom.info: notBefore must be empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
        end
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, maxAge, notBefore)
        if ok then
          break
        end
        KEYS[current] = keyFailure("bloom.info", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    local function unionOfBlock(one, other)
      local bytes = {string_byte(one, 1, 512)}
      local others = {string_byte(other, 1, 512)}
      for at = 0, 511 do
        bytes[at + 1] = bit_bor(bytes[at + 1], others[at + 1])
      end
      return string_char(unpack(bytes))
    end

    --- The bitwise or of two runs of blocks. It is quick where `stored` is empty, as most of a new bitmap is.
    local function unionOfBlocks(stored, incoming)
      local empty = emptyBlocks(1)
      local blocks = {}
      for start = 1, #stored, 512 do
        local old = string_sub(stored, start, start + 512 - 1)
        local fresh = string_sub(incoming, start, start + 512 - 1)
        blocks[#blocks + 1] = old == empty and fresh or unionOfBlock(old, fresh)
      end
      return table_concat(blocks)
    end

    --- Joins part of a rebuild's bitmap, which the caller made from every key that exists, to the adds since
    -- `begin`. Send the parts in order: with the last one the new bitmap replaces the old, for `maxAge`.
    -- @param epoch From `begin`.
    -- @param listedAt From `begin`.
    -- @param firstBlock Where `bits` belong, counting from 0.
    -- @returns `merged`: send the next part. `built`: that was the last. `superseded`: a rebuild that began later
    -- has finished, so stop. `lost`: the bitmap or an earlier part is gone, so begin again.
    local function merge(shard, epoch, listedAt, firstBlock, bits, settings)
      local state = openShard(shard, settings.notBefore)
      local live = state.live
      local next = state.next
      -- A rebuild that shares the bitmap may have finished first, without some of this one's keys.
      local bitmap = (next and next.epoch) == epoch and next or live
      if (bitmap and bitmap.epoch) ~= epoch then
        return live ~= nil and live.epoch > epoch and live.listedAt >= listedAt and "superseded" or "lost"
      end
      local count = #bits / 512
      local end2 = firstBlock + count
      if end2 > bitmap.blocks then
        refuse("bits must end within the shard's " .. digits(bitmap.blocks) .. " blocks")
      end
      -- A failover can keep the bitmap and lose the parts before this one.
      if firstBlock > bitmap.merged then
        return "lost"
      end
      local union = unionOfBlocks(readBlocks(shard, bitmap, firstBlock, count), bits)
      setShardExpiry(shard, state)
      redis_call("SETRANGE", shard, digits(bitmap.offset + firstBlock * 512), union)
      bitmap.merged = math_max(bitmap.merged, end2)
      if end2 < bitmap.blocks then
        writeShardHeader(shard, state)
        return "merged"
      end
      bitmap.listedAt = math_max(bitmap.listedAt, math_min(listedAt, now()))
      bitmap.expiresAt = bitmap.listedAt + settings.maxAge
      if bitmap == live then
        writeShardHeader(shard, state)
      else
        shrinkShard(shard, {live = bitmap})
      end
      return "built"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, maxAge, notBefore)
      local settings = {maxAge = maxAge, notBefore = notBefore}
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 3
        local epoch = ARGV[at]
        local listedAt = ARGV[at + 1]
        local firstBlock = ARGV[at + 2]
        local bits = ARGV[at + 3]
        KEYS[index] = merge(KEYS[index], epoch, listedAt, firstBlock, bits, settings)
      end
    end

    scripts["bloom.merge"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG bloom.merge: expected 1 to 1000 keys"}
      end
      local stride = 4
      if #ARGV ~= 2 + count * 4 then
        if #ARGV ~= 7 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG bloom.merge: expected 2 shared argument(s), then 4 for each key"}
        end
        stride = 0
      end
      local maxAge = ARGV[1]
      maxAge = wholeArgument(maxAge, 1, 315576000000)
      if maxAge == nil then
        return {err = "BADARG bloom.merge: maxAge must be whole milliseconds, from 1 to ten years"}
      end
      local notBefore = ARGV[2]
      if notBefore == "" then
        notBefore = nil
      else
        notBefore = asInstant(notBefore)
        if notBefore == nil then
          return {err = "BADARG bloom.merge: notBefore must be empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
        end
      end
      local epoch
      local epochText
      local listedAt
      local listedAtText
      local firstBlock
      local firstBlockText
      local bits
      local bitsText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 3, (count - 1) * stride + 3, 4 do
        if ARGV[at] ~= epochText then
          epochText = ARGV[at]
          epoch = epochText
          epoch = wholeArgument(epoch, 0, 9007199254740991)
          if epoch == nil then
            return {err = "BADARG bloom.merge: epoch must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at] = epoch
        if ARGV[at + 1] ~= listedAtText then
          listedAtText = ARGV[at + 1]
          listedAt = listedAtText
          listedAt = asInstant(listedAt)
          if listedAt == nil then
            return {err = "BADARG bloom.merge: listedAt must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
          end
        end
        ARGV[at + 1] = listedAt
        if ARGV[at + 2] ~= firstBlockText then
          firstBlockText = ARGV[at + 2]
          firstBlock = firstBlockText
          firstBlock = wholeArgument(firstBlock, 0, 9007199254740991)
          if firstBlock == nil then
            return {err = "BADARG bloom.merge: firstBlock must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at + 2] = firstBlock
        if ARGV[at + 3] ~= bitsText then
          bitsText = ARGV[at + 3]
          bits = bitsText
          bits = bits ~= "" and #bits % 512 == 0 and #bits <= 32768 and bits or nil
          if bits == nil then
            return {err = "BADARG bloom.merge: bits must be 1 to 64 blocks of 512 bytes each"}
          end
        end
        ARGV[at + 3] = bits
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride, maxAge, notBefore)
        if ok then
          break
        end
        KEYS[current] = keyFailure("bloom.merge", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Keeps a rebuild's bitmap for another lease.
    -- @param epoch From `begin`.
    local function renew(shard, epoch, settings)
      local state = openShard(shard, nil)
      local next = state.next
      if (next and next.epoch) ~= epoch then
        return "not-held"
      end
      next.expiresAt = math_max(next.expiresAt, now() + settings.lease)
      writeShardHeader(shard, state)
      return "renewed"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, lease)
      local settings = {lease = lease}
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 2
        local epoch = ARGV[at]
        KEYS[index] = renew(KEYS[index], epoch, settings)
      end
    end

    scripts["bloom.renew"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG bloom.renew: expected 1 to 1000 keys"}
      end
      local stride = 1
      if #ARGV ~= 1 + count then
        if #ARGV ~= 3 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG bloom.renew: expected 1 shared argument(s), then 1 for each key"}
        end
        stride = 0
      end
      local lease = ARGV[1]
      lease = wholeArgument(lease, 1, 315576000000)
      if lease == nil then
        return {err = "BADARG bloom.renew: lease must be whole milliseconds, from 1 to ten years"}
      end
      local epoch
      local epochText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 2, (count - 1) * stride + 2, 1 do
        if ARGV[at] ~= epochText then
          epochText = ARGV[at]
          epoch = epochText
          epoch = wholeArgument(epoch, 0, 9007199254740991)
          if epoch == nil then
            return {err = "BADARG bloom.renew: epoch must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at] = epoch
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride, lease)
        if ok then
          break
        end
        KEYS[current] = keyFailure("bloom.renew", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
end
-- copy
do
  do
    --- Takes a copy's lease. Claim first, then read the home entry, then fill: a change that comes in between
    -- drops the copy and so voids the lease. A value that the copy still holds stays readable.
    -- @param copy The copy.
    -- @param lease The token under which you will fill.
    local function claim(copy, lease)
      return claimCopy(copy, storedIn(copy, redis_pcall("GET", copy)), lease) and "claimed" or "busy"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local lease = ARGV[at]
        KEYS[index] = claim(KEYS[index], lease)
      end
    end

    scripts["copy.claim"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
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
          lease = #lease <= 64 and (string_find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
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
        KEYS[current] = keyFailure("copy.claim", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Deletes a copy and voids its lease. After any change to the home entry, drop every copy: pushing the new
    -- value to them instead would let two changes arrive in different orders.
    -- @param copy The copy.
    local function drop(copy)
      redis_call("DEL", copy)
      return "dropped"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count)
      for index = current, count do
        current = index
        KEYS[index] = drop(KEYS[index])
      end
    end

    scripts["copy.drop"] = function(KEYS, ARGV)
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG copy.drop: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 0 + count * 0 then
        return {err = "BADARG copy.drop: expected 0 shared argument(s), then 0 for each key"}
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count)
        if ok then
          break
        end
        KEYS[current] = keyFailure("copy.drop", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Fills a copy from its home entry, under the lease. It lives for `freshFor` from the claim, and 2 s at most.
    -- @param copy The copy.
    -- @param lease The token given to `claim`.
    -- @param record The home entry's record, read after the claim. Empty to give the lease up.
    -- @param freshFor The freshness that the home entry had left when it was read.
    local function fill(copy, lease, record, freshFor)
      local entry = copiedEntry(record)
      if record ~= "" and entry == nil then
        refuse("record must be an entry's record")
      end
      return fillCopyWith(copy, lease, entry, freshFor)
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local lease = ARGV[at]
        local record = ARGV[stride == 0 and index > 1 and index - 2 + 4 or at + 1]
        local freshFor = ARGV[at + 2]
        KEYS[index] = fill(KEYS[index], lease, record, freshFor)
      end
    end

    scripts["copy.fill"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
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
          lease = #lease <= 64 and (string_find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
          if lease == nil then
            return {err = "BADARG copy.fill: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 2] ~= freshForText then
          freshForText = ARGV[at + 2]
          freshFor = freshForText
          freshFor = wholeArgument(freshFor, 0, 315576000000)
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
        KEYS[current] = keyFailure("copy.fill", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Names the copies of a hot entry. They never change, so ask once. Read one at random with `GET`; it is an
    -- entry's record, under a lease while it is being filled.
    -- @param home The entry, `<prefix>e:<cache>:<key>`.
    -- @param count How many copies, from 1 to 128.
    local function names(home, count, settings)
      local prefix = settings.prefix
      if count < 1 or count > 128 then
        refuse("count must be from 1 to 128")
      end
      if string_sub(home, 1, #prefix + 2) ~= prefix .. "e:" then
        refuse("home must begin with the prefix and e:")
      end
      return copyKeys(prefix, home, count)
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count_, stride, prefix)
      local settings = {prefix = prefix}
      for index = current, count_ do
        current = index
        local at = (index - 1) * stride + 2
        local count = ARGV[at]
        KEYS[index] = names(KEYS[index], count, settings)
      end
    end

    scripts["copy.names"] = function(KEYS, ARGV)
      current = 1
      local count_ = #KEYS
      if count_ < 1 or count_ > 1000 then
        return {err = "BADARG copy.names: expected 1 to 1000 keys"}
      end
      local stride = 1
      if #ARGV ~= 1 + count_ then
        if #ARGV ~= 3 + (count_ - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG copy.names: expected 1 shared argument(s), then 1 for each key"}
        end
        stride = 0
      end
      local prefix = ARGV[1]
      local count
      local countText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 2, (count_ - 1) * stride + 2, 1 do
        if ARGV[at] ~= countText then
          countText = ARGV[at]
          count = countText
          count = wholeArgument(count, 0, 9007199254740991)
          if count == nil then
            return {err = "BADARG copy.names: count must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at] = count
      end
      while current <= count_ do
        local ok, thrown = pcall(run, KEYS, ARGV, count_, stride, prefix)
        if ok then
          break
        end
        KEYS[current] = keyFailure("copy.names", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
end
-- definition
do
  --- The record is `1D`, and then `<name>@<since>,` for each duty. `undefined` for any other text.
  local function readDuties(record)
    if string_sub(record, 1, 2) ~= "1D" then
      return nil
    end
    local duties = {}
    local start = 2
    while start < #record do
      local at = find(record, "@", start)
      local comma = find(record, ",", start)
      local temp
      if at > start and comma > at then
        temp = wholeNumber(string_sub(record, at + 1 + 1, comma))
      else
        temp = nil
      end
      local since = temp
      if since == nil then
        return nil
      end
      duties[#duties + 1] = {name = string_sub(record, start + 1, at), since = since}
      start = comma + 1
    end
    return duties
  end

  --- What is not understood is left as it is, since it may be a later version's.
  local function storedDuties(key)
    local record = redis_call("GET", key)
    local duties = record == false and {} or readDuties(record)
    if duties == nil then
      error("UNREADABLE the definition has another format", 0)
    end
    return duties
  end

  local function writeDuties(duties)
    local record = "1D"
    for _, duty in ipairs(duties) do
      record = record .. duty.name .. "@" .. digits(duty.since) .. ","
    end
    return record
  end

  do
    --- The count, if this is a well-formed duty to drop copies.
    local function copiesIn(duty)
      local count = wholeNumber(string_sub(duty, 8, #duty)) or 0
      return count >= 1 and count <= 128 and duty == "copies:" .. digits(count) and count or nil
    end

    --- The filter's name, if this is a well-formed duty to add to one.
    local function filterIn(duty)
      local name = string_sub(duty, 8, #duty)
      if not ((string_find(duty, "filter:", 1, true)) == 1) or name == "" or #name > 128 then
        return nil
      end
      do
        local at = 0
        while at < #name do
          if find("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-", string_sub(name, at + 1, at + 1), 0) < 0 then
            return nil
          end
          at = at + 1
        end
      end
      return name
    end

    --- Adds a duty to a cache's definition, unless it is there. Others may be relied on to do it from one second after
    -- the time beside it in the record.
    -- @param key The definition, `<prefix>d:<cache>`.
    -- @param duty `copies:<count>`, `filter:<name>`, `pending` or `json`.
    -- @returns The definition's record.
    local function declareDuty(key, duty)
      -- A misspelt duty would make every client refuse the cache.
      if not ((copiesIn(duty) or filterIn(duty)) ~= nil or duty == "pending" or duty == "json") then
        refuse("duty must be copies:<1 to 128>, filter:<name>, pending or json")
      end
      if not ((string_find(key, "d:[%w_.-]+$", 1)) ~= nil) then
        refuse("the key must be <prefix>d:<cache>")
      end
      local duties = storedDuties(key)
      for _, known in ipairs(duties) do
        if known.name == duty then
          return writeDuties(duties)
        end
      end
      if #duties >= 256 then
        refuse("a definition holds at most 256 duties")
      end
      duties[#duties + 1] = {name = duty, since = now()}
      local record = writeDuties(duties)
      redis_call("SET", key, record)
      return record
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local duty = ARGV[at]
        KEYS[index] = declareDuty(KEYS[index], duty)
      end
    end

    scripts["definition.declare"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG definition.declare: expected 1 to 1000 keys"}
      end
      local stride = 1
      if #ARGV ~= 0 + count then
        if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG definition.declare: expected 0 shared argument(s), then 1 for each key"}
        end
        stride = 0
      end
      local duty
      local dutyText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 1, (count - 1) * stride + 1, 1 do
        if ARGV[at] ~= dutyText then
          dutyText = ARGV[at]
          duty = dutyText
          duty = #duty <= 16384 and (string_find(duty, "^[!-+.-{}~-]*$", 1)) ~= nil and duty or nil
          if duty == nil then
            return {err = "BADARG definition.declare: duty must be up to 16,384 printable ASCII characters, without space, `,` or `|`"}
          end
        end
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
        if ok then
          break
        end
        KEYS[current] = keyFailure("definition.declare", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Removes a duty that no process needs any more. One that still does declares it again.
    -- @param key The definition, `<prefix>d:<cache>`.
    -- @param duty Its name, as in the record.
    local function retire(key, duty)
      local duties = storedDuties(key)
      local kept = {}
      for _, known in ipairs(duties) do
        if known.name ~= duty then
          kept[#kept + 1] = known
        end
      end
      if #kept == #duties then
        return "unknown"
      end
      -- An empty record tells running processes that the duty was retired. A missing key may have been lost.
      if #kept == 0 then
        redis_call("SET", key, writeDuties(kept), "PX", "86400000")
      else
        redis_call("SET", key, writeDuties(kept))
      end
      return "retired"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local duty = ARGV[at]
        KEYS[index] = retire(KEYS[index], duty)
      end
    end

    scripts["definition.retire"] = function(KEYS, ARGV)
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG definition.retire: expected 1 to 1000 keys"}
      end
      local stride = 1
      if #ARGV ~= 0 + count then
        if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG definition.retire: expected 0 shared argument(s), then 1 for each key"}
        end
        stride = 0
      end
      local duty
      local dutyText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 1, (count - 1) * stride + 1, 1 do
        if ARGV[at] ~= dutyText then
          dutyText = ARGV[at]
          duty = dutyText
          duty = #duty <= 16384 and (string_find(duty, "^[!-+.-{}~-]*$", 1)) ~= nil and duty or nil
          if duty == nil then
            return {err = "BADARG definition.retire: duty must be up to 16,384 printable ASCII characters, without space, `,` or `|`"}
          end
        end
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
        if ok then
          break
        end
        KEYS[current] = keyFailure("definition.retire", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
end
-- entry
do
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

  --- Tells memory tiers too. They may hold a value that Redis has evicted, so this never depends on `before`.
  local function announceChange(key, before, channel)
    publish(channel, key)
    wakeWaiters(key, before, channel)
  end

  local bareToken = ""
  local bareRecord = ""
  local bareLife = ""

  local function claimOver(key, raw, lease, ignore, settings, takeOver)
    local stored = type(raw) == "string" and storedIn(key, raw) or storedIn(key, redis_pcall("GET", key))
    return claimStored(key, stored, lease, ignore, settings, takeOver)
  end

  do
    --- Gives up a lease after a failed load, and wakes its waiters. If the entry has an old value, callers who
    -- may be served it start no new load for the length of the back-off.
    -- @param key The entry.
    -- @param lease The token given to `getOrClaim`.
    -- @param backOff How long to spare the origin. 0 for not at all.
    local function abandon(key, lease, backOff, settings)
      return giveUp(key, lease, backOff, settings.channel)
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, channel)
      local settings = {channel = channel}
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 2
        local lease = ARGV[at]
        local backOff = ARGV[at + 1]
        KEYS[index] = abandon(KEYS[index], lease, backOff, settings)
      end
    end

    scripts["entry.abandon"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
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
      channel = (string_find(channel, "e:[%w_.-]+$", 1)) ~= nil and channel or nil
      if channel == nil then
        return {err = "BADARG entry.abandon: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
      end
      local start = channel .. ":"
      for index = 1, count do
        if not ((string_find(KEYS[index], start, 1, true)) == 1) then
          return {err = "BADARG entry.abandon: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
        end
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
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
          lease = #lease <= 64 and (string_find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
          if lease == nil then
            return {err = "BADARG entry.abandon: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 1] ~= backOffText then
          backOffText = ARGV[at + 1]
          backOff = backOffText
          backOff = wholeArgument(backOff, 0, 315576000000)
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
        KEYS[current] = keyFailure("entry.abandon", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    local function beginOver(key, lease, leaseFor, channel)
      local stored = storedIn(key, redis_pcall("GET", key))
      if writerNamed(stored, lease) ~= nil then
        return "begun"
      end
      local writers = stored.writers or {since = now(), disturbed = false, members = {}, rest = ""}
      if #writers.members >= 100 then
        return "crowded"
      end
      writers.disturbed = #writers.members > 0
      local writers_members = writers.members
      writers_members[#writers_members + 1] = {token = lease, expiresAt = now() + leaseFor}
      erase(key, stored, nil, writers)
      announceChange(key, stored, channel)
      return "begun"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, channel)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 2
        local lease = ARGV[at]
        local leaseFor = ARGV[at + 1]
        -- beginWrite
        do
          local key = KEYS[index]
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
            KEYS[index] = beginOver(key, lease, leaseFor, channel)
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
                  local whole = now2 + leaseFor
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
              local isError2 = type(reply) == "table" and reply.err ~= nil
              if not isError2 then
              else
                redis_call("DEL", key)
                redis_call("SET", key, record, "PX", life)
              end
            end
            redis_call("PUBLISH", channel, key)
            KEYS[index] = "begun"
          end
        end
      end
    end

    scripts["entry.beginWrite"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      clockDigits = nil
      current = 1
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
      channel = (string_find(channel, "e:[%w_.-]+$", 1)) ~= nil and channel or nil
      if channel == nil then
        return {err = "BADARG entry.beginWrite: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
      end
      local start = channel .. ":"
      for index = 1, count do
        if not ((string_find(KEYS[index], start, 1, true)) == 1) then
          return {err = "BADARG entry.beginWrite: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
        end
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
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
          lease = #lease <= 64 and (string_find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
          if lease == nil then
            return {err = "BADARG entry.beginWrite: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 1] ~= leaseForText then
          leaseForText = ARGV[at + 1]
          leaseFor = leaseForText
          -- wholeArgument
          do
            local value = (string_find(leaseFor, "^%d+$", 1)) ~= nil and leaseFor * 1 or -1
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
        KEYS[current] = keyFailure("entry.beginWrite", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, leaseFor, schema, staleWhileRevalidate, staleIfError, refreshAhead, notBefore)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 7
        local lease = ARGV[at]
        local ignore = ARGV[at + 1]
        -- claim
        do
          local key = KEYS[index]
          local reply
          -- readOrClaim
          do
            repeat
              if lease ~= bareToken then
                bareToken = lease
                -- bareLease
                do
                  local nowDigits2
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
                    nowDigits2 = clockDigits
                  end
                  local digits2
                  -- digits
                  do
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
                    local whole = now2 + leaseFor
                    local text = string_format("%d", whole)
                    -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
                    digits2 = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
                  end
                  bareRecord = "1L" .. lease .. "," .. nowDigits2 .. "," .. digits2 .. ",h|"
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
                    if now2 >= due then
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
              reply = claimOver(key, raw, lease, ignore, {leaseFor = leaseFor, schema = schema, staleWhileRevalidate = staleWhileRevalidate, staleIfError = staleIfError, refreshAhead = refreshAhead, notBefore = notBefore}, "inherit")
            until true
          end
          KEYS[index] = reply == LOAD and 1 or reply
        end
      end
    end

    scripts["entry.claim"] = function(KEYS, ARGV)
      bareToken = ""
      bareRecord = ""
      clockDigits = nil
      clockMillis = nil
      clockMicros = nil
      bareLife = ""
      current = 1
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
        local value = (string_find(leaseFor, "^%d+$", 1)) ~= nil and leaseFor * 1 or -1
        leaseFor = value >= 1 and value <= 315576000000 and value or nil
      end
      if leaseFor == nil then
        return {err = "BADARG entry.claim: leaseFor must be whole milliseconds, from 1 to ten years"}
      end
      local schema = ARGV[2]
      if schema == "" then
        schema = nil
      else
        schema = #schema <= 16384 and (string_find(schema, "^[!-+.-{}~-]*$", 1)) ~= nil and schema or nil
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
          local value = (string_find(staleWhileRevalidate, "^%d+$", 1)) ~= nil and staleWhileRevalidate * 1 or -1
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
          local value = (string_find(staleIfError, "^%d+$", 1)) ~= nil and staleIfError * 1 or -1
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
        if (string_find(refreshAhead, "^[%d.][%d.eE+-]*$", 1)) ~= nil then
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
              local value = (string_find(notBefore, "^%d+$", 1)) ~= nil and notBefore * 1 or -1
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
          lease = #lease <= 64 and (string_find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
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
                local value = (string_find(ignore, "^%d+$", 1)) ~= nil and ignore * 1 or -1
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
        KEYS[current] = keyFailure("entry.claim", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, channel)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 2
        local version = ARGV[at]
        if version == "" then
          version = nil
        end
        -- deleteEntry
        do
          local key = KEYS[index]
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
              removeOver(key, version, channel)
            end
          end
          KEYS[index] = "deleted"
        end
      end
    end

    scripts["entry.delete"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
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
      channel = (string_find(channel, "e:[%w_.-]+$", 1)) ~= nil and channel or nil
      if channel == nil then
        return {err = "BADARG entry.delete: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
      end
      local start = channel .. ":"
      for index = 1, count do
        if not ((string_find(KEYS[index], start, 1, true)) == 1) then
          return {err = "BADARG entry.delete: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
        end
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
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
            if not ((string_find(version, "^%-?[1-9]%d*$", 1)) ~= nil) then
              version = version == "0" and version or nil
            elseif #version < 20 then
              version = version
            elseif #version > 20 then
              version = nil
            else
              -- Both limits are 20 characters long, and too large for a Lua number to hold exactly.
              if string_sub(version, 1, 1) == "-" then
                version = string_sub(version, 2) <= "9223372036854775808" and version or nil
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
        KEYS[current] = keyFailure("entry.delete", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Deletes an entry if it was filled before its node started from a snapshot. Readers already ignore such
    -- entries; removing them keeps a replica, which cannot tell them from the rest, from serving them later.
    -- @param key The entry.
    local function expel(key, settings)
      local stored = storedIn(key, redis_pcall("GET", key))
      local entry = stored.entry
      if entry == nil or entry.kind == "1T" or entry.filledAt >= settings.notBefore then
        return "kept"
      end
      erase(key, stored, nil, stored.writers)
      return "expelled"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, notBefore)
      local settings = {notBefore = notBefore}
      for index = current, count do
        current = index
        KEYS[index] = expel(KEYS[index], settings)
      end
    end

    scripts["entry.expel"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG entry.expel: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 1 + count * 0 then
        return {err = "BADARG entry.expel: expected 1 shared argument(s), then 0 for each key"}
      end
      local notBefore = ARGV[1]
      notBefore = asInstant(notBefore)
      if notBefore == nil then
        return {err = "BADARG entry.expel: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, notBefore)
        if ok then
          break
        end
        KEYS[current] = keyFailure("entry.expel", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, notBefore, channel, schema, jitter, notFoundTtl, staleFor)
      -- seedFromClock
      do
        local nowMicros2
        -- nowMicros
        do
          if clockMicros == nil then
            local time = redis_call("TIME")
            clockMicros = time[1] * 1000000 + time[2]
          end
          nowMicros2 = clockMicros
        end
        math_randomseed(nowMicros2 % 2147483647)
      end
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 7
        local lease = ARGV[at]
        local payload = ARGV[stride == 0 and index > 1 and index - 2 + 12 or at + 1]
        local ttl = ARGV[at + 2]
        local version = ARGV[at + 3]
        if version == "" then
          version = nil
        end
        local tags = ARGV[at + 4]
        if tags == "" then
          tags = nil
        end
        -- fill
        do
          local key = KEYS[index]
          repeat
            local raw = redis_pcall("GET", key)
            if raw ~= knownLease or lease ~= knownToken then
              if type(raw) ~= "string" then
                KEYS[index] = fillOver(key, raw, lease, payload, ttl, version, tags, {notBefore = notBefore, channel = channel, schema = schema, jitter = jitter, notFoundTtl = notFoundTtl, staleFor = staleFor})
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
                KEYS[index] = fillOver(key, raw, lease, payload, ttl, version, tags, {notBefore = notBefore, channel = channel, schema = schema, jitter = jitter, notFoundTtl = notFoundTtl, staleFor = staleFor})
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
                  local digits2 = (until2 * until2 < 1000000000000000000 or #text > 11) and text or string_format("%.0f", until2)
                  labels = "," .. schema2 .. "," .. tags2 .. "," .. version2 .. (unversioned and ",0" or ",") .. digits2
                end
              end
            end
            if life <= 0 then
              redis_call("DEL", key)
              KEYS[index] = 0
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
            KEYS[index] = freshFor
          until true
        end
      end
    end

    scripts["entry.fill"] = function(KEYS, ARGV)
      knownLease = ""
      knownToken = ""
      clockMillis = nil
      clockMicros = nil
      clockDigits = nil
      current = 1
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
              local value = (string_find(notBefore, "^%d+$", 1)) ~= nil and notBefore * 1 or -1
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
      channel = (string_find(channel, "e:[%w_.-]+$", 1)) ~= nil and channel or nil
      if channel == nil then
        return {err = "BADARG entry.fill: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
      end
      local start = channel .. ":"
      for index = 1, count do
        if not ((string_find(KEYS[index], start, 1, true)) == 1) then
          return {err = "BADARG entry.fill: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
        end
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
        return {err = "NOPERM entry.fill: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
      end
      local schema = ARGV[3]
      if schema == "" then
        schema = nil
      else
        schema = #schema <= 16384 and (string_find(schema, "^[!-+.-{}~-]*$", 1)) ~= nil and schema or nil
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
        if (string_find(jitter, "^[%d.][%d.eE+-]*$", 1)) ~= nil then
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
          local value = (string_find(notFoundTtl, "^%d+$", 1)) ~= nil and notFoundTtl * 1 or -1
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
          local value = (string_find(staleFor, "^%d+$", 1)) ~= nil and staleFor * 1 or -1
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
          lease = #lease <= 64 and (string_find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
          if lease == nil then
            return {err = "BADARG entry.fill: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 2] ~= ttlText then
          ttlText = ARGV[at + 2]
          ttl = ttlText
          -- wholeArgument
          do
            local value = (string_find(ttl, "^%d+$", 1)) ~= nil and ttl * 1 or -1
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
            if not ((string_find(version, "^%-?[1-9]%d*$", 1)) ~= nil) then
              version = version == "0" and version or nil
            elseif #version < 20 then
              version = version
            elseif #version > 20 then
              version = nil
            else
              -- Both limits are 20 characters long, and too large for a Lua number to hold exactly.
              if string_sub(version, 1, 1) == "-" then
                version = string_sub(version, 2) <= "9223372036854775808" and version or nil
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
        KEYS[current] = keyFailure("entry.fill", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    local function finishOver(key, raw, lease, payload, ttl, version, tags, settings)
      local stored = storedIn(key, raw)
      local temp = writerNamed(stored, lease) ~= nil
      if temp then
        local opt = stored.writers
        temp = (opt and opt.disturbed) == false
      end
      local alone = temp
      local opt = stored.writers
      local trusted = (opt and opt.since or 0) >= settings.notBefore
      local floor = versionOf(stored)
      local older = version ~= nil and floor ~= nil and isOlder(version, floor)
      local keep = alone and trusted and not older and payload ~= ""
      if keep then
        local opt2 = stored.entry
        store(key, floor, opt2 and opt2.versionUntil or 0, payload, ttl, version, tags, settings)
      else
        local writers = disturb(stored)
        local others = {}
        if writers ~= nil then
          for _, writer in ipairs(writers.members) do
            if writer.token ~= lease then
              others[#others + 1] = writer
            end
          end
          writers.members = others
        end
        local temp2
        if #others > 0 then
          temp2 = writers
        else
          temp2 = nil
        end
        erase(key, stored, version, temp2)
      end
      announceChange(key, stored, settings.channel)
      return keep and "stored" or "deleted"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, notBefore, channel, schema, jitter, notFoundTtl, staleFor)
      -- seedFromClock
      do
        local nowMicros2
        -- nowMicros
        do
          if clockMicros == nil then
            local time = redis_call("TIME")
            clockMicros = time[1] * 1000000 + time[2]
          end
          nowMicros2 = clockMicros
        end
        math_randomseed(nowMicros2 % 2147483647)
      end
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 7
        local lease = ARGV[at]
        local payload = ARGV[stride == 0 and index > 1 and index - 2 + 12 or at + 1]
        local ttl = ARGV[at + 2]
        local version = ARGV[at + 3]
        if version == "" then
          version = nil
        end
        local tags = ARGV[at + 4]
        if tags == "" then
          tags = nil
        end
        -- finishWrite
        do
          local key = KEYS[index]
          repeat
            local raw = redis_pcall("GET", key)
            if payload == "" or type(raw) ~= "string" then
              KEYS[index] = finishOver(key, raw, lease, payload, ttl, version, tags, {notBefore = notBefore, channel = channel, schema = schema, jitter = jitter, notFoundTtl = notFoundTtl, staleFor = staleFor})
              break
            end
            local isBareMark
            -- isBareMark
            do
              local since, writer, until2 = string_match(raw, "^1W(%d+),0,([^,|]*),(%d+)|$")
              local both = writer == lease and since * 1 >= notBefore
              if both then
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
                both = until2 * 1 > now2
              end
              isBareMark = both
            end
            if not isBareMark then
              KEYS[index] = finishOver(key, raw, lease, payload, ttl, version, tags, {notBefore = notBefore, channel = channel, schema = schema, jitter = jitter, notFoundTtl = notFoundTtl, staleFor = staleFor})
              break
            end
            -- store
            do
              repeat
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
                      local digits2 = (until2 * until2 < 1000000000000000000 or #text > 11) and text or string_format("%.0f", until2)
                      labels = "," .. schema2 .. "," .. tags2 .. "," .. version2 .. (unversioned and ",0" or ",") .. digits2
                    end
                  end
                end
                if life <= 0 then
                  redis_call("DEL", key)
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
              until true
            end
            redis_call("PUBLISH", channel, key)
            local channel2 = channel .. ":wake"
            redis_call("PUBLISH", channel2, key)
            KEYS[index] = "stored"
          until true
        end
      end
    end

    scripts["entry.finishWrite"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      clockDigits = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG entry.finishWrite: expected 1 to 1000 keys"}
      end
      local stride = 5
      if #ARGV ~= 6 + count * 5 then
        if #ARGV ~= 12 + (count - 1) or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG entry.finishWrite: expected 6 shared argument(s), then 5 for each key"}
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
              local value = (string_find(notBefore, "^%d+$", 1)) ~= nil and notBefore * 1 or -1
              temp = value >= 0 and value <= 99999999999999 and value or nil
            end
          end
        end
        notBefore = temp
      end
      if notBefore == nil then
        return {err = "BADARG entry.finishWrite: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
      end
      local channel = ARGV[2]
      channel = (string_find(channel, "e:[%w_.-]+$", 1)) ~= nil and channel or nil
      if channel == nil then
        return {err = "BADARG entry.finishWrite: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
      end
      local start = channel .. ":"
      for index = 1, count do
        if not ((string_find(KEYS[index], start, 1, true)) == 1) then
          return {err = "BADARG entry.finishWrite: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
        end
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
        return {err = "NOPERM entry.finishWrite: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
      end
      local schema = ARGV[3]
      if schema == "" then
        schema = nil
      else
        schema = #schema <= 16384 and (string_find(schema, "^[!-+.-{}~-]*$", 1)) ~= nil and schema or nil
        if schema == nil then
          return {err = "BADARG entry.finishWrite: schema must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`"}
        end
      end
      local jitter = ARGV[4]
      if jitter == "0" then
        jitter = 0
      else
        -- On its own, tonumber also takes spaces, hexadecimal and "nan".
        local matches_result
        if (string_find(jitter, "^[%d.][%d.eE+-]*$", 1)) ~= nil then
          matches_result = tonumber(jitter)
        else
          matches_result = nil
        end
        jitter = matches_result ~= nil and matches_result <= 1 and matches_result or nil
      end
      if jitter == nil then
        return {err = "BADARG entry.finishWrite: jitter must be a number from 0 to 1"}
      end
      local notFoundTtl = ARGV[5]
      -- wholeArgument
      do
        -- Settings that are off are 0, and a command for one key spends most of its time on settings.
        if notFoundTtl == "0" then
          notFoundTtl = 0
        else
          local value = (string_find(notFoundTtl, "^%d+$", 1)) ~= nil and notFoundTtl * 1 or -1
          notFoundTtl = value >= 0 and value <= 315576000000 and value or nil
        end
      end
      if notFoundTtl == nil then
        return {err = "BADARG entry.finishWrite: notFoundTtl must be whole milliseconds, from 0 to ten years"}
      end
      local staleFor = ARGV[6]
      -- wholeArgument
      do
        -- Settings that are off are 0, and a command for one key spends most of its time on settings.
        if staleFor == "0" then
          staleFor = 0
        else
          local value = (string_find(staleFor, "^%d+$", 1)) ~= nil and staleFor * 1 or -1
          staleFor = value >= 0 and value <= 315576000000 and value or nil
        end
      end
      if staleFor == nil then
        return {err = "BADARG entry.finishWrite: staleFor must be whole milliseconds, from 0 to ten years"}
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
          lease = #lease <= 64 and (string_find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
          if lease == nil then
            return {err = "BADARG entry.finishWrite: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 2] ~= ttlText then
          ttlText = ARGV[at + 2]
          ttl = ttlText
          -- wholeArgument
          do
            local value = (string_find(ttl, "^%d+$", 1)) ~= nil and ttl * 1 or -1
            ttl = value >= 1 and value <= 315576000000 and value or nil
          end
          if ttl == nil then
            return {err = "BADARG entry.finishWrite: ttl must be whole milliseconds, from 1 to ten years"}
          end
        end
        ARGV[at + 2] = ttl
        if ARGV[at + 3] ~= versionText then
          versionText = ARGV[at + 3]
          version = versionText
          if version == "" then
            version = nil
          else
            if not ((string_find(version, "^%-?[1-9]%d*$", 1)) ~= nil) then
              version = version == "0" and version or nil
            elseif #version < 20 then
              version = version
            elseif #version > 20 then
              version = nil
            else
              -- Both limits are 20 characters long, and too large for a Lua number to hold exactly.
              if string_sub(version, 1, 1) == "-" then
                version = string_sub(version, 2) <= "9223372036854775808" and version or nil
              else
                version = version <= "18446744073709551615" and version or nil
              end
            end
            if version == nil then
              return {err = "BADARG entry.finishWrite: version must be empty or a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros"}
            end
          end
        end
        if ARGV[at + 4] ~= tagsText then
          tagsText = ARGV[at + 4]
          tags = tagsText
          if tags == "" then
            tags = nil
          else
            tags = asTags(tags)
            if tags == nil then
              return {err = "BADARG entry.finishWrite: tags must be empty or `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters"}
            end
          end
        end
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride, notBefore, channel, schema, jitter, notFoundTtl, staleFor)
        if ok then
          break
        end
        KEYS[current] = keyFailure("entry.finishWrite", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    local function forgetOver(key, channel)
      local stored = storedIn(key, redis_pcall("GET", key))
      erase(key, NOTHING, nil, disturb(stored))
      wakeWaiters(key, stored, channel)
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, channel)
      for index = current, count do
        current = index
        -- forget
        do
          local key = KEYS[index]
          redis_call("PUBLISH", channel, key)
          local head = redis_pcall("GETRANGE", key, "0", "95")
          -- Text has no `err`, and looking is cheaper than a call of `type`.
          local head2 = head.err == nil and head or "?"
          local isUnguarded = head2 == "" or (string_match(head2, "^(1)[VNT]")) == "1"
          if isUnguarded then
            redis_call("DEL", key)
          else
            forgetOver(key, channel)
          end
          KEYS[index] = "deleted"
        end
      end
    end

    scripts["entry.forget"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG entry.forget: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 1 + count * 0 then
        return {err = "BADARG entry.forget: expected 1 shared argument(s), then 0 for each key"}
      end
      local channel = ARGV[1]
      channel = (string_find(channel, "e:[%w_.-]+$", 1)) ~= nil and channel or nil
      if channel == nil then
        return {err = "BADARG entry.forget: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
      end
      local start = channel .. ":"
      for index = 1, count do
        if not ((string_find(KEYS[index], start, 1, true)) == 1) then
          return {err = "BADARG entry.forget: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
        end
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
        return {err = "NOPERM entry.forget: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, channel)
        if ok then
          break
        end
        KEYS[current] = keyFailure("entry.forget", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, leaseFor, schema, staleWhileRevalidate, staleIfError, refreshAhead, notBefore)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 7
        local lease = ARGV[at]
        local ignore = ARGV[at + 1]
        -- getOrClaim
        do
          local key = KEYS[index]
          repeat
            if lease ~= bareToken then
              bareToken = lease
              -- bareLease
              do
                local nowDigits2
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
                  nowDigits2 = clockDigits
                end
                local digits2
                -- digits
                do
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
                  local whole = now2 + leaseFor
                  local text = string_format("%d", whole)
                  -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
                  digits2 = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
                end
                bareRecord = "1L" .. lease .. "," .. nowDigits2 .. "," .. digits2 .. ",h|"
              end
              if bareLife == "" then
                local whole = leaseFor or leaseFor + 60000
                local text = string_format("%d", whole)
                -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
                bareLife = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
              end
            end
            -- An absent key is read and claimed in one step. Out of memory, and before Redis 7, this is refused.
            local raw = redis_pcall("SET", key, bareRecord, "NX", "GET", "PX", bareLife)
            if raw == false then
              KEYS[index] = LOAD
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
                  if now2 >= due then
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
                KEYS[index] = {string_sub(raw, 1, 2) == "1N" and "not-found" or "fresh", raw, ""}
                break
              end
            end
            KEYS[index] = claimOver(key, raw, lease, ignore, {leaseFor = leaseFor, schema = schema, staleWhileRevalidate = staleWhileRevalidate, staleIfError = staleIfError, refreshAhead = refreshAhead, notBefore = notBefore}, "replace")
          until true
        end
      end
    end

    scripts["entry.getOrClaim"] = function(KEYS, ARGV)
      bareToken = ""
      bareRecord = ""
      clockDigits = nil
      clockMillis = nil
      clockMicros = nil
      bareLife = ""
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG entry.getOrClaim: expected 1 to 1000 keys"}
      end
      local stride = 2
      if #ARGV ~= 6 + count * 2 then
        if #ARGV ~= 9 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG entry.getOrClaim: expected 6 shared argument(s), then 2 for each key"}
        end
        stride = 0
      end
      local leaseFor = ARGV[1]
      -- wholeArgument
      do
        local value = (string_find(leaseFor, "^%d+$", 1)) ~= nil and leaseFor * 1 or -1
        leaseFor = value >= 1 and value <= 315576000000 and value or nil
      end
      if leaseFor == nil then
        return {err = "BADARG entry.getOrClaim: leaseFor must be whole milliseconds, from 1 to ten years"}
      end
      local schema = ARGV[2]
      if schema == "" then
        schema = nil
      else
        schema = #schema <= 16384 and (string_find(schema, "^[!-+.-{}~-]*$", 1)) ~= nil and schema or nil
        if schema == nil then
          return {err = "BADARG entry.getOrClaim: schema must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`"}
        end
      end
      local staleWhileRevalidate = ARGV[3]
      -- wholeArgument
      do
        -- Settings that are off are 0, and a command for one key spends most of its time on settings.
        if staleWhileRevalidate == "0" then
          staleWhileRevalidate = 0
        else
          local value = (string_find(staleWhileRevalidate, "^%d+$", 1)) ~= nil and staleWhileRevalidate * 1 or -1
          staleWhileRevalidate = value >= 0 and value <= 315576000000 and value or nil
        end
      end
      if staleWhileRevalidate == nil then
        return {err = "BADARG entry.getOrClaim: staleWhileRevalidate must be whole milliseconds, from 0 to ten years"}
      end
      local staleIfError = ARGV[4]
      -- wholeArgument
      do
        -- Settings that are off are 0, and a command for one key spends most of its time on settings.
        if staleIfError == "0" then
          staleIfError = 0
        else
          local value = (string_find(staleIfError, "^%d+$", 1)) ~= nil and staleIfError * 1 or -1
          staleIfError = value >= 0 and value <= 315576000000 and value or nil
        end
      end
      if staleIfError == nil then
        return {err = "BADARG entry.getOrClaim: staleIfError must be whole milliseconds, from 0 to ten years"}
      end
      local refreshAhead = ARGV[5]
      if refreshAhead == "0" then
        refreshAhead = 0
      else
        -- On its own, tonumber also takes spaces, hexadecimal and "nan".
        local matches_result
        if (string_find(refreshAhead, "^[%d.][%d.eE+-]*$", 1)) ~= nil then
          matches_result = tonumber(refreshAhead)
        else
          matches_result = nil
        end
        refreshAhead = matches_result ~= nil and matches_result <= 1 and matches_result or nil
      end
      if refreshAhead == nil then
        return {err = "BADARG entry.getOrClaim: refreshAhead must be a number from 0 to 1"}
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
              local value = (string_find(notBefore, "^%d+$", 1)) ~= nil and notBefore * 1 or -1
              temp = value >= 0 and value <= 99999999999999 and value or nil
            end
          end
        end
        notBefore = temp
      end
      if notBefore == nil then
        return {err = "BADARG entry.getOrClaim: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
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
          lease = #lease <= 64 and (string_find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
          if lease == nil then
            return {err = "BADARG entry.getOrClaim: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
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
                local value = (string_find(ignore, "^%d+$", 1)) ~= nil and ignore * 1 or -1
                ignore = value >= 0 and value <= 9007199254740991 and value or nil
              end
            end
            if ignore == nil then
              return {err = "BADARG entry.getOrClaim: ignore must be empty or a whole number from 0 to 2^53 - 1"}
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
        KEYS[current] = keyFailure("entry.getOrClaim", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Sets how much longer a lease from `claim` lasts. With 0 it lapses and its waiters are woken, but unlike after
    -- `abandon` its load can still be stored, for a minute, if the entry does not change.
    -- @param key The entry.
    -- @param lease The token under which you load.
    -- @param leaseFor How long the lease lasts from now.
    local function hold(key, lease, leaseFor, settings)
      local stored = storedIn(key, redis_pcall("GET", key))
      if not prolong(key, stored, lease, leaseFor, 60000) then
        return "lost"
      end
      if leaseFor == 0 then
        wakeWaiters(key, stored, settings.channel)
      end
      return "held"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, channel)
      local settings = {channel = channel}
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 2
        local lease = ARGV[at]
        local leaseFor = ARGV[at + 1]
        KEYS[index] = hold(KEYS[index], lease, leaseFor, settings)
      end
    end

    scripts["entry.hold"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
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
      channel = (string_find(channel, "e:[%w_.-]+$", 1)) ~= nil and channel or nil
      if channel == nil then
        return {err = "BADARG entry.hold: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
      end
      local start = channel .. ":"
      for index = 1, count do
        if not ((string_find(KEYS[index], start, 1, true)) == 1) then
          return {err = "BADARG entry.hold: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
        end
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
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
          lease = #lease <= 64 and (string_find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
          if lease == nil then
            return {err = "BADARG entry.hold: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 1] ~= leaseForText then
          leaseForText = ARGV[at + 1]
          leaseFor = leaseForText
          leaseFor = wholeArgument(leaseFor, 0, 315576000000)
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
        KEYS[current] = keyFailure("entry.hold", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Ends a value's freshness now and voids any load under way. The stale windows count from this moment, or
    -- from an earlier end of freshness. A "not found" is deleted.
    -- @param key The entry.
    local function markStale(key, settings)
      local stored = storedIn(key, redis_pcall("GET", key))
      local entry = stored.entry
      if (entry and entry.kind) == "1V" then
        entry.freshFor = math_max(0, math_min(entry.freshFor, now() - entry.filledAt))
        overwrite(key, writeEntry(entry), digits(stored.record == "" and 1 or math_max(1, redis_call("PTTL", key))))
      else
        erase(key, stored, nil, disturb(stored))
      end
      announceChange(key, stored, settings.channel)
      return (entry and entry.kind) == "1V" and "stale" or "missing"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, channel)
      local settings = {channel = channel}
      for index = current, count do
        current = index
        KEYS[index] = markStale(KEYS[index], settings)
      end
    end

    scripts["entry.markStale"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG entry.markStale: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 1 + count * 0 then
        return {err = "BADARG entry.markStale: expected 1 shared argument(s), then 0 for each key"}
      end
      local channel = ARGV[1]
      channel = (string_find(channel, "e:[%w_.-]+$", 1)) ~= nil and channel or nil
      if channel == nil then
        return {err = "BADARG entry.markStale: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
      end
      local start = channel .. ":"
      for index = 1, count do
        if not ((string_find(KEYS[index], start, 1, true)) == 1) then
          return {err = "BADARG entry.markStale: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
        end
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
        return {err = "NOPERM entry.markStale: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, channel)
        if ok then
          break
        end
        KEYS[current] = keyFailure("entry.markStale", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    local function saveWriters(key, writers, leaseFor)
      redis_call("SET", key, writeWriters(writers), "PX", digits(math_max(leaseFor, redis_call("PTTL", key))))
    end

    --- Extends the lease of a load or a write-through that is still running. A lost lease is never taken again.
    -- @param key The entry.
    -- @param lease The token given to `getOrClaim` or `beginWrite`.
    -- @param leaseFor How long the lease lasts from now.
    local function renew(key, lease, leaseFor)
      local stored = storedIn(key, redis_pcall("GET", key))
      local writer = writerNamed(stored, lease)
      if stored.writers ~= nil and writer ~= nil then
        writer.expiresAt = now() + leaseFor
        saveWriters(key, stored.writers, leaseFor)
        return "renewed"
      end
      return prolong(key, stored, lease, leaseFor, 0) and "renewed" or "lost"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local lease = ARGV[at]
        local leaseFor = ARGV[at + 1]
        KEYS[index] = renew(KEYS[index], lease, leaseFor)
      end
    end

    scripts["entry.renew"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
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
          lease = #lease <= 64 and (string_find(lease, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and lease or nil
          if lease == nil then
            return {err = "BADARG entry.renew: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 1] ~= leaseForText then
          leaseForText = ARGV[at + 1]
          leaseFor = leaseForText
          leaseFor = wholeArgument(leaseFor, 1, 315576000000)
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
        KEYS[current] = keyFailure("entry.renew", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, deadline, channel, schema, jitter, notFoundTtl, staleFor)
      -- seedFromClock
      do
        local nowMicros2
        -- nowMicros
        do
          if clockMicros == nil then
            local time = redis_call("TIME")
            clockMicros = time[1] * 1000000 + time[2]
          end
          nowMicros2 = clockMicros
        end
        math_randomseed(nowMicros2 % 2147483647)
      end
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 7
        local payload = ARGV[stride == 0 and index > 1 and index - 2 + 11 or at]
        local ttl = ARGV[at + 1]
        local version = ARGV[at + 2]
        if version == "" then
          version = nil
        end
        local tags = ARGV[at + 3]
        if tags == "" then
          tags = nil
        end
        -- set
        do
          local key = KEYS[index]
          repeat
            if deadline ~= nil then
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
              if now2 > deadline then
                KEYS[index] = "late"
                break
              end
            end
            redis_call("PUBLISH", channel, key)
            local head = redis_pcall("GETRANGE", key, "0", "95")
            -- Text has no `err`, and looking is cheaper than a call of `type`.
            local head2 = head.err == nil and head or "?"
            local until2 = 0
            local isPlain
            if head2 == "" then
              isPlain = true
            else
              local _, _2, next = string_find(head2, "^1[VN]%d+,%d+([,|])")
              isPlain = next == "|" or next == "," and (string_match(head2, "^[^,]*,%d+,[^,|]*,[^,|]*(|)")) == "|"
            end
            if not isPlain then
              local either = version == nil and -1
              if not either then
                -- olderUntil
                do
                  local floor, until3 = string_match(head2, "^1[VNT]%d+,%d+,[^,|]*,[^,|]*,([1-9]%d*),(%d+)|")
                  local both = floor ~= nil and #until3 <= 16
                  if both then
                    if floor == version then
                      both = false
                    else
                      local aNegative = string_sub(floor, 1, 1) == "-"
                      if aNegative ~= (string_sub(version, 1, 1) == "-") then
                        both = aNegative
                      else
                        local temp
                        if #floor == #version then
                          temp = floor < version
                        else
                          temp = #floor < #version
                        end
                        both = temp ~= aNegative
                      end
                    end
                  end
                  either = both and until3 * 1 or -1
                end
              end
              until2 = either
              if until2 < 0 then
                KEYS[index] = setOver(key, payload, ttl, version, tags, {deadline = deadline, channel = channel, schema = schema, jitter = jitter, notFoundTtl = notFoundTtl, staleFor = staleFor})
                break
              end
            end
            repeat
              local missing = payload == "" or payload == "null"
              local longest = missing and math_min(ttl, notFoundTtl) or ttl
              local shortening = longest * jitter * math_random()
              local freshFor = longest - (shortening - shortening % 1)
              local life = missing and freshFor or freshFor + staleFor
              local labels = ""
              if (version or version or tags or schema) ~= nil then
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
                local until3 = version == nil and 0 or until2
                if version ~= nil and until3 < filledAt + life then
                  until3 = filledAt + life
                end
                if until3 > filledAt + life then
                  life = until3 - filledAt
                end
                local unversioned = version == nil and not missing
                -- labelFields
                do
                  local schema2 = schema or ""
                  local tags2 = tags or ""
                  local version2 = version or version or ""
                  if version2 == "" then
                    labels = schema2 == "" and tags2 == "" and "" or "," .. schema2 .. "," .. tags2
                  else
                    local text = string_format("%d", until3)
                    -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
                    local digits2 = (until3 * until3 < 1000000000000000000 or #text > 11) and text or string_format("%.0f", until3)
                    labels = "," .. schema2 .. "," .. tags2 .. "," .. version2 .. (unversioned and ",0" or ",") .. digits2
                  end
                end
              end
              if life <= 0 then
                redis_call("DEL", key)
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
            until true
            KEYS[index] = "stored"
          until true
        end
      end
    end

    scripts["entry.set"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      clockDigits = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG entry.set: expected 1 to 1000 keys"}
      end
      local stride = 4
      if #ARGV ~= 6 + count * 4 then
        if #ARGV ~= 11 + (count - 1) or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG entry.set: expected 6 shared argument(s), then 4 for each key"}
        end
        stride = 0
      end
      local deadline = ARGV[1]
      if deadline == "" then
        deadline = nil
      else
        -- wholeArgument
        do
          -- Settings that are off are 0, and a command for one key spends most of its time on settings.
          if deadline == "0" then
            deadline = 0
          else
            local value = (string_find(deadline, "^%d+$", 1)) ~= nil and deadline * 1 or -1
            deadline = value >= 0 and value <= 9007199254740991 and value or nil
          end
        end
        if deadline == nil then
          return {err = "BADARG entry.set: deadline must be empty or whole milliseconds since 1970 on Redis's clock, up to 2^53 - 1 for \"never\""}
        end
      end
      local channel = ARGV[2]
      channel = (string_find(channel, "e:[%w_.-]+$", 1)) ~= nil and channel or nil
      if channel == nil then
        return {err = "BADARG entry.set: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
      end
      local start = channel .. ":"
      for index = 1, count do
        if not ((string_find(KEYS[index], start, 1, true)) == 1) then
          return {err = "BADARG entry.set: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`"}
        end
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
        return {err = "NOPERM entry.set: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
      end
      local schema = ARGV[3]
      if schema == "" then
        schema = nil
      else
        schema = #schema <= 16384 and (string_find(schema, "^[!-+.-{}~-]*$", 1)) ~= nil and schema or nil
        if schema == nil then
          return {err = "BADARG entry.set: schema must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`"}
        end
      end
      local jitter = ARGV[4]
      if jitter == "0" then
        jitter = 0
      else
        -- On its own, tonumber also takes spaces, hexadecimal and "nan".
        local matches_result
        if (string_find(jitter, "^[%d.][%d.eE+-]*$", 1)) ~= nil then
          matches_result = tonumber(jitter)
        else
          matches_result = nil
        end
        jitter = matches_result ~= nil and matches_result <= 1 and matches_result or nil
      end
      if jitter == nil then
        return {err = "BADARG entry.set: jitter must be a number from 0 to 1"}
      end
      local notFoundTtl = ARGV[5]
      -- wholeArgument
      do
        -- Settings that are off are 0, and a command for one key spends most of its time on settings.
        if notFoundTtl == "0" then
          notFoundTtl = 0
        else
          local value = (string_find(notFoundTtl, "^%d+$", 1)) ~= nil and notFoundTtl * 1 or -1
          notFoundTtl = value >= 0 and value <= 315576000000 and value or nil
        end
      end
      if notFoundTtl == nil then
        return {err = "BADARG entry.set: notFoundTtl must be whole milliseconds, from 0 to ten years"}
      end
      local staleFor = ARGV[6]
      -- wholeArgument
      do
        -- Settings that are off are 0, and a command for one key spends most of its time on settings.
        if staleFor == "0" then
          staleFor = 0
        else
          local value = (string_find(staleFor, "^%d+$", 1)) ~= nil and staleFor * 1 or -1
          staleFor = value >= 0 and value <= 315576000000 and value or nil
        end
      end
      if staleFor == nil then
        return {err = "BADARG entry.set: staleFor must be whole milliseconds, from 0 to ten years"}
      end
      local ttl
      local ttlText
      local version
      local versionText
      local tags
      local tagsText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 7, (count - 1) * stride + 7, 4 do
        if ARGV[at + 1] ~= ttlText then
          ttlText = ARGV[at + 1]
          ttl = ttlText
          -- wholeArgument
          do
            local value = (string_find(ttl, "^%d+$", 1)) ~= nil and ttl * 1 or -1
            ttl = value >= 1 and value <= 315576000000 and value or nil
          end
          if ttl == nil then
            return {err = "BADARG entry.set: ttl must be whole milliseconds, from 1 to ten years"}
          end
        end
        ARGV[at + 1] = ttl
        if ARGV[at + 2] ~= versionText then
          versionText = ARGV[at + 2]
          version = versionText
          if version == "" then
            version = nil
          else
            if not ((string_find(version, "^%-?[1-9]%d*$", 1)) ~= nil) then
              version = version == "0" and version or nil
            elseif #version < 20 then
              version = version
            elseif #version > 20 then
              version = nil
            else
              -- Both limits are 20 characters long, and too large for a Lua number to hold exactly.
              if string_sub(version, 1, 1) == "-" then
                version = string_sub(version, 2) <= "9223372036854775808" and version or nil
              else
                version = version <= "18446744073709551615" and version or nil
              end
            end
            if version == nil then
              return {err = "BADARG entry.set: version must be empty or a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros"}
            end
          end
        end
        if ARGV[at + 3] ~= tagsText then
          tagsText = ARGV[at + 3]
          tags = tagsText
          if tags == "" then
            tags = nil
          else
            tags = asTags(tags)
            if tags == nil then
              return {err = "BADARG entry.set: tags must be empty or `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters"}
            end
          end
        end
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride, deadline, channel, schema, jitter, notFoundTtl, staleFor)
        if ok then
          break
        end
        KEYS[current] = keyFailure("entry.set", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
end
-- fleet
do
  --- `undefined` if the key holds something else, such as another format.
  local function readRankingHeader(ranking)
    local first = redis_call("ZRANGE", ranking, "0", "0", "WITHSCORES")
    local member = first[1]
    if member == nil then
      return {member = member, period = math_floor(now() / 3000), reads = 0, merges = ""}
    end
    local period, reads, merges = string_match(member, "^h1|(%d+)|(%d+)|([%w_,-]*)$")
    if first[2] ~= "-1" or merges == nil then
      return nil
    end
    return {member = member, period = tonumber(period), reads = math_min(tonumber(reads), 2 ^ 52), merges = merges}
  end

  --- Every format begins `r<format>|<time>|`, so that any version can tell when a report has lapsed.
  local function isCurrent(stored)
    local time = string_match(stored, "^r%d+|(%d+)|")
    return time ~= nil and math_abs(now() - tonumber(time)) < 5000
  end

  do
    --- Lists a cache's most-read keys.
    -- @param ranking The cache's ranking.
    -- @param most The number of keys wanted.
    local function hottest(ranking, most)
      local header = readRankingHeader(ranking)
      if header == nil then
        return {"unreadable"}
      end
      local limit = digits(math_min(most, 256))
      local ranked = redis_call("ZRANGE", ranking, "+inf", "1", "BYSCORE", "REV", "LIMIT", "0", limit, "WITHSCORES")
      local keys = {}
      do
        local at = 0
        while at < #ranked do
          keys[#keys + 1] = {ranked[at + 1], math_min(tonumber(ranked[at + 1 + 1]) or 0, 2 ^ 52)}
          at = at + 2
        end
      end
      return {"ranked", header.reads, keys}
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local most = ARGV[at]
        KEYS[index] = hottest(KEYS[index], most)
      end
    end

    scripts["fleet.hottest"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG fleet.hottest: expected 1 to 1000 keys"}
      end
      local stride = 1
      if #ARGV ~= 0 + count then
        if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG fleet.hottest: expected 0 shared argument(s), then 1 for each key"}
        end
        stride = 0
      end
      local most
      local mostText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 1, (count - 1) * stride + 1, 1 do
        if ARGV[at] ~= mostText then
          mostText = ARGV[at]
          most = mostText
          most = wholeArgument(most, 0, 9007199254740991)
          if most == nil then
            return {err = "BADARG fleet.hottest: most must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at] = most
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
        if ok then
          break
        end
        KEYS[current] = keyFailure("fleet.hottest", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    local function rankingHeaderText(reads, merges)
      return string_format("%s|%.0f|%.0f|%s", "h1", math_floor(now() / 3000), reads, merges)
    end

    local function remember(token, earlier)
      local tokens = {token .. ","}
      for each in string_gmatch(earlier, "[^,]*,") do
        if #tokens == 16 then
          break
        end
        tokens[#tokens + 1] = each
      end
      return table_concat(tokens)
    end

    local function fade(ranking, divisor)
      local ranked = redis_call("ZRANGE", ranking, digits(-256 - 1), "-1", "WITHSCORES")
      local faded = {}
      do
        local at = 0
        while at < #ranked do
          do
            local __continue19
            repeat
              local count = math_min(tonumber(ranked[at + 1 + 1]) or 0, 2 ^ 52)
              if count < 0 then
                __continue19 = true
                break
              end
              faded[#faded + 1] = digits(math_floor(count / divisor))
              faded[#faded + 1] = ranked[at + 1]
              __continue19 = true
            until true
            if not __continue19 then
              break
            end
          end
          at = at + 2
        end
      end
      if #faded > 0 then
        redis_call("ZADD", ranking, unpack(faded))
      end
      redis_call("ZREMRANGEBYSCORE", ranking, "0", "0")
    end

    --- Adds one process's most-read keys to a cache's ranking, which keeps 256 and halves them every three seconds.
    -- @param ranking The cache's ranking.
    -- @param token New for each tally. A repeat of one of the last 16 is ignored.
    -- @param reads All of the process's reads of the cache since its last tally.
    -- @param tally The part of them that went to each of its most-read keys.
    -- @returns `unreadable`: the key holds another format, and is left to expire.
    local function merge(ranking, token, reads, tally)
      local header = readRankingHeader(ranking)
      if header == nil then
        return "unreadable"
      end
      if find("," .. header.merges, "," .. token .. ",", 0) >= 0 then
        return "repeated"
      end
      local divisor = 2 ^ math_max(math_floor(now() / 3000) - header.period, 0)
      local next = rankingHeaderText(math_floor(header.reads / divisor) + reads, remember(token, header.merges))
      -- Added before the old one goes: a key that vanished while its slot migrates could not be written again.
      redis_call("ZADD", ranking, "-1", next)
      if header.member ~= nil then
        redis_call("ZREM", ranking, header.member)
      end
      redis_call("PEXPIRE", ranking, digits(10000))
      if divisor > 1 then
        fade(ranking, divisor)
      end
      for count, key in string_gmatch(tally or "", "([1-9]%d*):([%w%%_.!~*'()-]+),") do
        redis_call("ZINCRBY", ranking, count, key)
      end
      redis_call("ZREMRANGEBYRANK", ranking, "1", digits(-256 - 1))
      return "merged"
    end

    local function asReadCount(raw)
      local count = wholeArgument(raw, 0, 9007199254740991)
      return count ~= nil and count <= 1000000000000 and count or nil
    end

    local function asTally(raw)
      -- Anchored, so that a long argument that does not match is refused in one pass.
      local from = 1
      do
        local items = 0
        while items < 64 and from <= #raw do
          local reads, key = string_match(raw, "^([1-9]%d*):([%w%%_.!~*'()-]+),", from)
          if reads == nil or key == nil then
            return nil
          end
          if asReadCount(reads) == nil or #key > 1200 then
            return nil
          end
          from = from + (#reads + #key + 2)
          items = items + 1
        end
      end
      return from > #raw and raw or nil
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local token = ARGV[at]
        local reads = ARGV[at + 1]
        local tally = ARGV[at + 2]
        KEYS[index] = merge(KEYS[index], token, reads, tally)
      end
    end

    scripts["fleet.merge"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG fleet.merge: expected 1 to 1000 keys"}
      end
      local stride = 3
      if #ARGV ~= 0 + count * 3 then
        if #ARGV ~= 4 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG fleet.merge: expected 0 shared argument(s), then 3 for each key"}
        end
        stride = 0
      end
      local token
      local tokenText
      local reads
      local readsText
      local tally
      local tallyText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 1, (count - 1) * stride + 1, 3 do
        if ARGV[at] ~= tokenText then
          tokenText = ARGV[at]
          token = tokenText
          token = #token <= 64 and (string_find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
          if token == nil then
            return {err = "BADARG fleet.merge: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 1] ~= readsText then
          readsText = ARGV[at + 1]
          reads = readsText
          reads = asReadCount(reads)
          if reads == nil then
            return {err = "BADARG fleet.merge: reads must be a whole number from 0 to 10^12"}
          end
        end
        ARGV[at + 1] = reads
        if ARGV[at + 2] ~= tallyText then
          tallyText = ARGV[at + 2]
          tally = tallyText
          if tally == "" then
            tally = nil
          else
            tally = asTally(tally)
            if tally == nil then
              return {err = "BADARG fleet.merge: tally must be empty or up to 64 items `<reads>:<key>,` with reads from 1 to 10^12, and keys percent-encoded in up to 1,200 characters"}
            end
          end
        end
        ARGV[at + 2] = tally
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
        if ok then
          break
        end
        KEYS[current] = keyFailure("fleet.merge", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Replaces a process's report, which then counts for five seconds.
    -- @param board The reports of all processes.
    -- @param member The process.
    -- @param body Its counts, as JSON.
    -- @returns `full`: 1,024 other processes have a report there.
    local function report(board, member, body)
      -- A few at random, so that the cost of a report does not grow with the fleet.
      local others = redis_call("HRANDFIELD", board, "3", "WITHVALUES")
      local lapsed = {}
      do
        local at = 0
        while at < #others do
          if not isCurrent(others[at + 1 + 1]) then
            lapsed[#lapsed + 1] = others[at + 1]
          end
          at = at + 2
        end
      end
      -- Deleting first also lets the write through when Redis is out of memory, which is when it is wanted most.
      redis_call("HDEL", board, member, unpack(lapsed))
      if redis_call("HLEN", board) >= 1024 then
        return "full"
      end
      redis_call("HSET", board, member, "r1|" .. digits(now()) .. "|" .. body)
      redis_call("PEXPIRE", board, digits(5000))
      return "stored"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local member = ARGV[at]
        local body = ARGV[at + 1]
        KEYS[index] = report(KEYS[index], member, body)
      end
    end

    scripts["fleet.report"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG fleet.report: expected 1 to 1000 keys"}
      end
      local stride = 2
      if #ARGV ~= 0 + count * 2 then
        if #ARGV ~= 3 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG fleet.report: expected 0 shared argument(s), then 2 for each key"}
        end
        stride = 0
      end
      local member
      local memberText
      local body
      local bodyText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 1, (count - 1) * stride + 1, 2 do
        if ARGV[at] ~= memberText then
          memberText = ARGV[at]
          member = memberText
          member = #member <= 64 and (string_find(member, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and member or nil
          if member == nil then
            return {err = "BADARG fleet.report: member must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 1] ~= bodyText then
          bodyText = ARGV[at + 1]
          body = bodyText
          body = #body <= 65536 and body or nil
          if body == nil then
            return {err = "BADARG fleet.report: body must be up to 65,536 bytes"}
          end
        end
        ARGV[at + 1] = body
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
        if ok then
          break
        end
        KEYS[current] = keyFailure("fleet.report", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- The body of a current report in this format.
    local function openReport(stored)
      if not isCurrent(stored) then
        return nil
      end
      local body = string_match(stored, "^r1|%d+|(.*)")
      return body
    end

    --- Lists the reports of the last five seconds.
    -- @param board The reports of all processes.
    -- @returns One body for each process, in no order.
    local function reports(board)
      local bodies = {}
      for _, stored in ipairs(redis_call("HVALS", board)) do
        local body = openReport(stored)
        if body ~= nil then
          bodies[#bodies + 1] = body
        end
      end
      return bodies
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count)
      for index = current, count do
        current = index
        KEYS[index] = reports(KEYS[index])
      end
    end

    scripts["fleet.reports"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG fleet.reports: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 0 + count * 0 then
        return {err = "BADARG fleet.reports: expected 0 shared argument(s), then 0 for each key"}
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count)
        if ok then
          break
        end
        KEYS[current] = keyFailure("fleet.reports", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
end
-- lock
do
  do
    local created

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, ttl, queue, channel)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 4
        local owner = ARGV[at]
        local ticket = ARGV[at + 1]
        -- acquire
        do
          local lock = KEYS[index]
          local createLock
          -- createLock
          do
            if newHead == nil then
              local digits2
              -- digits
              do
                local whole
                -- nowMicros
                do
                  if clockMicros == nil then
                    local time = redis_call("TIME")
                    clockMicros = time[1] * 1000000 + time[2]
                  end
                  whole = clockMicros
                end
                local text = string_format("%d", whole)
                -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
                digits2 = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
              end
              local digits3
              -- digits
              do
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
                local whole = now2 + ttl
                local text = string_format("%d", whole)
                -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
                digits3 = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
              end
              newHead = "L1 held " .. digits2 .. " " .. digits3 .. " 0 "
            end
            local text = newHead .. owner .. "|"
            if string_sub(owner, 1, 7) == "pinned-" then
              createLock = redis_call("SET", lock, text, "NX") ~= false
            else
              if newLife == nil then
                local text2 = string_format("%d", ttl)
                -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
                newLife = (ttl * ttl < 1000000000000000000 or #text2 > 11) and text2 or string_format("%.0f", ttl)
              end
              createLock = redis_call("SET", lock, text, "NX", "PX", newLife) ~= false
            end
          end
          if createLock then
            local either = created
            if not either then
              local nowMicros2
              -- nowMicros
              do
                if clockMicros == nil then
                  local time = redis_call("TIME")
                  clockMicros = time[1] * 1000000 + time[2]
                end
                nowMicros2 = clockMicros
              end
              either = {"acquired", nowMicros2}
            end
            created = either
            KEYS[index] = created
          else
            KEYS[index] = contend(lock, owner, ticket, {ttl = ttl, queue = queue, channel = channel})
          end
        end
      end
    end

    scripts["lock.acquire"] = function(KEYS, ARGV)
      newHead = nil
      clockMicros = nil
      clockMillis = nil
      newLife = nil
      created = nil
      arrivals = 0
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG lock.acquire: expected 1 to 1000 keys"}
      end
      local stride = 2
      if #ARGV ~= 3 + count * 2 then
        if #ARGV ~= 6 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG lock.acquire: expected 3 shared argument(s), then 2 for each key"}
        end
        stride = 0
      end
      local ttl = ARGV[1]
      -- wholeArgument
      do
        local value = (string_find(ttl, "^%d+$", 1)) ~= nil and ttl * 1 or -1
        ttl = value >= 1 and value <= 315576000000 and value or nil
      end
      if ttl == nil then
        return {err = "BADARG lock.acquire: ttl must be whole milliseconds, from 1 to ten years"}
      end
      local queue = ARGV[2]
      if queue ~= "0" and queue ~= "1" then
        return {err = "BADARG lock.acquire: queue must be 0 or 1"}
      end
      queue = queue == "1"
      local channel = ARGV[3]
      channel = channel ~= "" and channel or nil
      if channel == nil then
        return {err = "BADARG lock.acquire: channel must be the name of a pub/sub channel"}
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
        return {err = "NOPERM lock.acquire: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
      end
      local owner
      local ownerText
      local ticket
      local ticketText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 4, (count - 1) * stride + 4, 2 do
        if ARGV[at] ~= ownerText then
          ownerText = ARGV[at]
          owner = ownerText
          owner = #owner <= 64 and (string_find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
          if owner == nil then
            return {err = "BADARG lock.acquire: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 1] ~= ticketText then
          ticketText = ARGV[at + 1]
          ticket = ticketText
          if ticket == "" then
            ticket = nil
          else
            -- wholeArgument
            do
              -- Settings that are off are 0, and a command for one key spends most of its time on settings.
              if ticket == "0" then
                ticket = 0
              else
                local value = (string_find(ticket, "^%d+$", 1)) ~= nil and ticket * 1 or -1
                ticket = value >= 0 and value <= 9007199254740991 and value or nil
              end
            end
            if ticket == nil then
              return {err = "BADARG lock.acquire: ticket must be empty or a whole number from 0 to 2^53 - 1"}
            end
          end
        end
        ARGV[at + 1] = ticket
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride, ttl, queue, channel)
        if ok then
          break
        end
        KEYS[current] = keyFailure("lock.acquire", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Makes a running lease last at least `ttl` from now. A lease that has ended is never revived, even when
    -- the lock is free: another holder may have come and gone.
    -- @param fence The fence of the grant to extend.
    local function extend(lock, owner, fence, ttl)
      return extendLock(lock, owner, fence, ttl) and "extended" or "not-held"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local owner = ARGV[at]
        local fence = ARGV[at + 1]
        local ttl = ARGV[at + 2]
        KEYS[index] = extend(KEYS[index], owner, fence, ttl)
      end
    end

    scripts["lock.extend"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG lock.extend: expected 1 to 1000 keys"}
      end
      local stride = 3
      if #ARGV ~= 0 + count * 3 then
        if #ARGV ~= 4 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG lock.extend: expected 0 shared argument(s), then 3 for each key"}
        end
        stride = 0
      end
      local owner
      local ownerText
      local fence
      local fenceText
      local ttl
      local ttlText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 1, (count - 1) * stride + 1, 3 do
        if ARGV[at] ~= ownerText then
          ownerText = ARGV[at]
          owner = ownerText
          owner = #owner <= 64 and (string_find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
          if owner == nil then
            return {err = "BADARG lock.extend: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 1] ~= fenceText then
          fenceText = ARGV[at + 1]
          fence = fenceText
          fence = wholeArgument(fence, 0, 9007199254740991)
          if fence == nil then
            return {err = "BADARG lock.extend: fence must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at + 1] = fence
        if ARGV[at + 2] ~= ttlText then
          ttlText = ARGV[at + 2]
          ttl = ttlText
          ttl = wholeArgument(ttl, 1, 315576000000)
          if ttl == nil then
            return {err = "BADARG lock.extend: ttl must be whole milliseconds, from 1 to ten years"}
          end
        end
        ARGV[at + 2] = ttl
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
        if ok then
          break
        end
        KEYS[current] = keyFailure("lock.extend", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Shows who holds a lock and who waits for it.
    local function inspect(lock)
      local state = parseLock(readRecord(lock))
      if state == nil then
        return {"unreadable"}
      end
      dropSilent(state)
      local timeLeft = math_max(state.ends - now(), 0)
      if timeLeft == 0 and state.queue == "" then
        return {"free"}
      end
      local queue = state.phase == "offered" and {state.owner} or {}
      for waiter in string_gmatch(state.queue, ":([%w_-]+),") do
        queue[#queue + 1] = waiter
      end
      if state.phase == "held" and timeLeft > 0 then
        return {"held", state.owner, state.fence, timeLeft, queue}
      end
      return {"passing", "", state.fence, timeLeft, queue}
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count)
      for index = current, count do
        current = index
        KEYS[index] = inspect(KEYS[index])
      end
    end

    scripts["lock.inspect"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG lock.inspect: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 0 + count * 0 then
        return {err = "BADARG lock.inspect: expected 0 shared argument(s), then 0 for each key"}
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count)
        if ok then
          break
        end
        KEYS[current] = keyFailure("lock.inspect", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, channel)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 2
        local owner = ARGV[at]
        -- release
        do
          local lock = KEYS[index]
          local text
          -- readRecord
          do
            local text2 = redis_pcall("GET", lock)
            if not (type(text2) == "table" and text2.err ~= nil) then
              text = text2
            else
              if string_sub(text2.err, 1, 9) ~= "WRONGTYPE" then
                error(text2.err, 0)
              end
              text = ""
            end
          end
          if text == false then
            KEYS[index] = releaseContended(lock, text, owner, channel)
          else
            local heldAlone
            repeat
              if knownHead ~= nil and text == knownHead .. owner .. "|" then
                heldAlone = true
                break
              end
              local head, fence, ends, holder = string_match(text, "^(L1 held (%d+) (%d+) 0 )(.*)|$")
              if holder ~= owner then
                heldAlone = false
                break
              end
              local nowMicros2
              -- nowMicros
              do
                if clockMicros == nil then
                  local time = redis_call("TIME")
                  clockMicros = time[1] * 1000000 + time[2]
                end
                nowMicros2 = clockMicros
              end
              if fence * 1 >= nowMicros2 then
                heldAlone = false
                break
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
              if now2 >= ends * 1 then
                heldAlone = false
                break
              end
              knownHead = head
              heldAlone = true
            until true
            if not heldAlone then
              KEYS[index] = releaseContended(lock, text, owner, channel)
            else
              redis_call("DEL", lock)
              KEYS[index] = "released"
            end
          end
        end
      end
    end

    scripts["lock.release"] = function(KEYS, ARGV)
      knownHead = nil
      clockMicros = nil
      clockMillis = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG lock.release: expected 1 to 1000 keys"}
      end
      local stride = 1
      if #ARGV ~= 1 + count then
        if #ARGV ~= 3 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG lock.release: expected 1 shared argument(s), then 1 for each key"}
        end
        stride = 0
      end
      local channel = ARGV[1]
      channel = channel ~= "" and channel or nil
      if channel == nil then
        return {err = "BADARG lock.release: channel must be the name of a pub/sub channel"}
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
        return {err = "NOPERM lock.release: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
      end
      local owner
      local ownerText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 2, (count - 1) * stride + 2, 1 do
        if ARGV[at] ~= ownerText then
          ownerText = ARGV[at]
          owner = ownerText
          owner = #owner <= 64 and (string_find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
          if owner == nil then
            return {err = "BADARG lock.release: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride, channel)
        if ok then
          break
        end
        KEYS[current] = keyFailure("lock.release", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Makes a running lease end `ttl` from now, which may be sooner than before. So from the moment that you send
    -- it, rely on the earlier of the two ends. If its reply is lost, ask for no longer lease until `deadline` has passed.
    -- @param fence The fence of the grant.
    local function reset(lock, owner, fence, ttl, settings)
      if now() > settings.deadline then
        return "late"
      end
      local state = parseLock(readRecord(lock))
      if state == nil or not (state.phase == "held" and state.owner == owner and now() < state.ends) or state.fence ~= fence then
        return "not-held"
      end
      state.ends = now() + ttl
      writeLock(lock, state)
      return "extended"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, deadline)
      local settings = {deadline = deadline}
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 2
        local owner = ARGV[at]
        local fence = ARGV[at + 1]
        local ttl = ARGV[at + 2]
        KEYS[index] = reset(KEYS[index], owner, fence, ttl, settings)
      end
    end

    scripts["lock.reset"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG lock.reset: expected 1 to 1000 keys"}
      end
      local stride = 3
      if #ARGV ~= 1 + count * 3 then
        if #ARGV ~= 5 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG lock.reset: expected 1 shared argument(s), then 3 for each key"}
        end
        stride = 0
      end
      local deadline = ARGV[1]
      deadline = wholeArgument(deadline, 0, 9007199254740991)
      if deadline == nil then
        return {err = "BADARG lock.reset: deadline must be whole milliseconds since 1970 on Redis's clock, up to 2^53 - 1 for \"never\""}
      end
      local owner
      local ownerText
      local fence
      local fenceText
      local ttl
      local ttlText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 2, (count - 1) * stride + 2, 3 do
        if ARGV[at] ~= ownerText then
          ownerText = ARGV[at]
          owner = ownerText
          owner = #owner <= 64 and (string_find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
          if owner == nil then
            return {err = "BADARG lock.reset: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 1] ~= fenceText then
          fenceText = ARGV[at + 1]
          fence = fenceText
          fence = wholeArgument(fence, 0, 9007199254740991)
          if fence == nil then
            return {err = "BADARG lock.reset: fence must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at + 1] = fence
        if ARGV[at + 2] ~= ttlText then
          ttlText = ARGV[at + 2]
          ttl = ttlText
          ttl = wholeArgument(ttl, 1, 315576000000)
          if ttl == nil then
            return {err = "BADARG lock.reset: ttl must be whole milliseconds, from 1 to ten years"}
          end
        end
        ARGV[at + 2] = ttl
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride, deadline)
        if ok then
          break
        end
        KEYS[current] = keyFailure("lock.reset", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Lets the key of a pinned owner expire, once its time is up. A holder that died blocks nobody past its lease,
    -- but leaves its key until the lock is next taken. So whoever pins locks calls this now and then on the keys that
    -- `SCAN` finds. It is safe on any lock.
    local function unpin(lock)
      local state = parseLock(readRecord(lock))
      if state == nil or not (string_sub(state.owner, 1, 7) == "pinned-") or now() < state.ends then
        return "untouched"
      end
      writeLock(lock, state)
      return "unpinned"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count)
      for index = current, count do
        current = index
        KEYS[index] = unpin(KEYS[index])
      end
    end

    scripts["lock.unpin"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG lock.unpin: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 0 + count * 0 then
        return {err = "BADARG lock.unpin: expected 0 shared argument(s), then 0 for each key"}
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count)
        if ok then
          break
        end
        KEYS[current] = keyFailure("lock.unpin", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
end
-- origin
do
  local HEADER = {"writtenAt", "rollCallAt", "nextSlot", "stringUntil", "reviewedAt", "reviewAt", "size", "limit", "held", "waiting", "least", "most"}
  local ROW = {"report", "seenAt", "gainedAt", "concurrency", "wanted", "granted", "held", "remembered", "turn"}

  --- Missing numbers read as 0.
  local function parse(names, text)
    local values = {}
    for value in string_gmatch(text, "%d+") do
      values[#values + 1] = tonumber(value)
    end
    local numbers = {}
    local at = 0
    for _, name in ipairs(names) do
      local at2 = at
      at = at2 + 1
      numbers[name] = math_min(values[at2 + 1] or 0, 2 ^ 53)
    end
    return numbers
  end

  --- An answer to a roll call may have lain in a frozen Redis's buffer while its sender went up to its share.
  local function mayBeUsing(bindingPattern0, holding)
    local remembered = bindingPattern0.remembered
    local concurrency = bindingPattern0.concurrency
    local share = remembered > 0 and math_max(1, math_floor(concurrency / remembered)) or 0
    return math_min(math_max(holding, share), 1000000)
  end

  local function memberOf(id, row)
    local member = parse(ROW, row)
    member.id = id
    member.row = row
    -- Capped, so that a clock that was set back does not lengthen a lease.
    member.seenAt = math_min(member.seenAt, now())
    member.held = mayBeUsing(member, member.held)
    return member
  end

  local function readRows(fleet, text)
    for id, row in string_gmatch(text == false and "" or text, "|([%w_-]+)(,%d+,%d+,%d+,[%d,]+)") do
      local fleet_rows, id2 = fleet.rows, id
      if fleet_rows[id2] == nil then
        fleet_rows[id2] = memberOf(id, row)
      end
    end
  end

  --- Reads the header and at least `member`'s row. A missing or damaged record reads as an empty fleet.
  local function readFleet(key, member)
    local kind = redis_call("TYPE", key).ok
    local temp
    if kind == "hash" then
      temp = redis_call("HGET", key, "#")
    else
      temp = kind == "string" and redis_call("GET", key)
    end
    local text = temp
    local version, header = string_match(text == false and "" or text, "^o(%d+)|([%d,;]*)")
    if version ~= nil and version ~= "1" then
      refuse("the origin's record has an unknown format")
    end
    local fleet = parse(HEADER, header or "")
    fleet.key = key
    fleet.hashed = kind == "hash" and header ~= nil
    fleet.rows = {}
    fleet.rollCallAt = math_min(fleet.rollCallAt, now())
    fleet.nextSlot = math_min(fleet.nextSlot, (now() + 3600000) * 1000)
    -- Release 0.1.0 leaves out the header's second part, and can share only a string.
    if fleet.reviewedAt == 0 then
      fleet.stringUntil = math_max(fleet.stringUntil, fleet.writtenAt + 4000)
    end
    if header ~= nil then
      local fleet_hashed
      if fleet.hashed then
        fleet_hashed = redis_call("HGET", key, member)
      else
        fleet_hashed = text
      end
      readRows(fleet, fleet_hashed)
    end
    return fleet
  end

  local function within(wanted, least, most)
    return math_max(least, math_min(wanted, most))
  end

  --- 1 if the member is due a permit that it lacks and wants, or its first spare one.
  local function waits(bindingPattern0, member)
    local least = bindingPattern0.least
    local most = bindingPattern0.most
    return member.held < within(member.wanted, math_min(least, 1), math_max(most, 1)) and 1 or 0
  end

  --- Adds a member to the header's sums, or takes it out of them while it changes.
  local function count(fleet, member, sign)
    fleet.held = math_max(0, fleet.held + sign * member.held)
    fleet.waiting = math_max(0, fleet.waiting + sign * waits(fleet, member))
  end

  local function dropMember(fleet, member)
    if fleet.hashed then
      redis_call("HDEL", fleet.key, member.id)
    end
    fleet.rows[member.id] = nil
    fleet.size = fleet.size - 1
  end

  local function format(pattern, names, numbers)
    local values = {}
    for _, name in ipairs(names) do
      values[#values + 1] = numbers[name]
    end
    return string_format(pattern, unpack(values))
  end

  local function saveMember(fleet, member)
    member.row = format(",%.0f,%.0f,%.0f,%d,%d,%d,%d,%d,%d", ROW, member)
    if fleet.hashed then
      redis_call("HSET", fleet.key, member.id, "|" .. member.id .. member.row)
    end
  end

  --- In the order of their ids.
  local function everyMember(fleet)
    if fleet.hashed then
      readRows(fleet, table_concat(redis_call("HVALS", fleet.key), " "))
    end
    local ids = {}
    for id in pairs(fleet.rows) do
      if fleet.rows[id] ~= nil then
        ids[#ids + 1] = id
      end
    end
    table_sort(ids)
    local members = {}
    for _, id in ipairs(ids) do
      members[#members + 1] = fleet.rows[id]
    end
    return members
  end

  --- Whether every member in the record has answered, and as many as any of them remembers.
  local function allAnswered(fleet, members)
    local expected = 1
    local veterans = 0
    for _, member in ipairs(members) do
      if member.seenAt < fleet.rollCallAt then
        return false
      end
      expected = math_max(expected, member.remembered)
      if member.remembered > 0 then
        veterans = veterans + 1
      end
    end
    return veterans >= expected
  end

  --- The highest number from `low` to `high` that fits, or `low`.
  local function highest(low, high, fits)
    do
      local level = high
      while low < high do
        if fits(level) then
          low = level
        else
          high = level - 1
        end
        level = math_ceil((low + high) / 2)
      end
    end
    return low
  end

  --- Busy members get equal parts. What they leave waits with the others, so that a load needs no round trip.
  local function divide(fleet, members)
    local size = fleet.size
    local limit = fleet.limit

    local function fits(least, most)
      local taken = 0
      -- Slow loaders can keep a member above its grant for long. Meanwhile the others share what remains.
      for _, value in ipairs(members) do
        local wanted = value.wanted
        local granted = value.granted
        local held = value.held
        taken = taken + math_max(math_max(least, math_min(wanted, most)), held > granted and held or 0)
      end
      return taken <= limit
    end

    -- An idle member keeps one permit for an outage, unless that would cost a busy one over a quarter.
    local kept = size - 1 <= limit / 4 and 1 or 0
    fleet.most = highest(kept, limit, function(most)
      return fits(kept, most)
    end)
    -- A lone member leaves half, so that its successor after a crash need not wait for the lease.
    fleet.least = highest(kept, math_floor(limit / math_max(size, 2)), function(least)
      return fits(least, limit)
    end)
  end

  --- Each turn is for as many members as there are permits. A join or a leave moves few to another.
  local function assignTurns(fleet, members)
    local place = 0
    for _, member in ipairs(members) do
      local before = member.turn
      local place2 = place
      place = place2 + 1
      member.turn = math_floor(place2 / fleet.limit)
      if member.turn ~= before then
        saveMember(fleet, member)
      end
    end
  end

  --- Returns whether all members should renew now: a roll call has ended, or they may keep another number of permits.
  local function review(fleet, changed)
    local time = now()
    local rollCallAt = fleet.rollCallAt
    local reviewedAt = fleet.reviewedAt
    local least = fleet.least
    if changed or rollCallAt > 0 then
      fleet.reviewAt = reviewedAt + math_floor(fleet.size / 3)
    end
    if fleet.hashed and time >= reviewedAt and time < math_min(fleet.reviewAt, reviewedAt + 1000) then
      return false
    end
    local listed = everyMember(fleet)
    if rollCallAt > 0 and (time >= rollCallAt + 4000 or allAnswered(fleet, listed)) then
      fleet.rollCallAt = 0
    end
    local members = {}
    for _, member in ipairs(listed) do
      if fleet.rollCallAt > 0 or time < member.seenAt + 4000 then
        members[#members + 1] = member
      else
        dropMember(fleet, member)
      end
    end
    fleet.reviewedAt = time
    fleet.reviewAt = time + 1000
    fleet.size = #members
    fleet.limit = 1000000
    -- While members disagree, as in a rolling deploy, the lowest limit holds.
    for _, member in ipairs(members) do
      fleet.limit = math_max(1, math_min(member.concurrency, fleet.limit))
    end
    divide(fleet, members)
    if fleet.size > fleet.limit then
      assignTurns(fleet, members)
    end
    fleet.waiting = 0
    fleet.held = 0
    for _, member in ipairs(members) do
      count(fleet, member, 1)
    end
    return fleet.rollCallAt == 0 and (rollCallAt > 0 or fleet.least ~= least and reviewedAt > 0)
  end

  --- The record lasts as long as a lease, or a reserved slot, still needs it.
  local function writeFleet(fleet)
    local key = fleet.key
    local life = math_max(math_ceil(fleet.nextSlot / 1000) - now(), fleet.size > 0 and 4000 or 0)
    local parts = {format("o1|%.0f,%.0f,%.0f;%.0f,%.0f,%.0f,%d,%d,%.0f,%d,%d,%d", HEADER, fleet)}
    local members = fleet.hashed and {} or everyMember(fleet)
    if not fleet.hashed and life > 0 and (fleet.size <= 16 or now() < fleet.stringUntil) then
      for _, member in ipairs(members) do
        parts[#parts + 1] = member.id .. member.row
      end
      redis_call("SET", key, table_concat(parts, "|"), "PX", digits(life))
      return
    end
    if not fleet.hashed then
      redis_call("DEL", key)
    end
    fleet.hashed = true
    for _, member in ipairs(members) do
      saveMember(fleet, member)
    end
    redis_call("HSET", key, "#", parts[1])
    redis_call("PEXPIRE", key, digits(life))
  end

  do
    --- Returns a process's permits to an origin, without waiting for their lease to end.
    -- @param origin The origin's record.
    -- @param member The process.
    -- @param running Its loads that have not ended. Their permits stay taken until the lease ends.
    local function leave2(origin, member, running, settings)
      local fleet = readFleet(origin, member)
      local own = fleet.rows[member]
      if own == nil then
        return "not-a-member"
      end
      count(fleet, own, -1)
      own.remembered = 0
      own.granted = 0
      own.wanted = 0
      own.held = math_min(running, own.held)
      if running == 0 then
        dropMember(fleet, own)
      else
        count(fleet, own, 1)
        saveMember(fleet, own)
      end
      if review(fleet, true) or not fleet.hashed then
        publish(settings.channel, "*")
      end
      writeFleet(fleet)
      return "left"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count_, stride, channel)
      local settings = {channel = channel}
      for index = current, count_ do
        current = index
        local at = (index - 1) * stride + 2
        local member = ARGV[at]
        local running = ARGV[at + 1]
        KEYS[index] = leave2(KEYS[index], member, running, settings)
      end
    end

    scripts["origin.leave"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count_ = #KEYS
      if count_ < 1 or count_ > 1000 then
        return {err = "BADARG origin.leave: expected 1 to 1000 keys"}
      end
      local stride = 2
      if #ARGV ~= 1 + count_ * 2 then
        if #ARGV ~= 4 + (count_ - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG origin.leave: expected 1 shared argument(s), then 2 for each key"}
        end
        stride = 0
      end
      local channel = ARGV[1]
      channel = channel ~= "" and channel or nil
      if channel == nil then
        return {err = "BADARG origin.leave: channel must be the name of a pub/sub channel"}
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
        return {err = "NOPERM origin.leave: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
      end
      local member
      local memberText
      local running
      local runningText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 2, (count_ - 1) * stride + 2, 2 do
        if ARGV[at] ~= memberText then
          memberText = ARGV[at]
          member = memberText
          member = #member <= 64 and (string_find(member, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and member or nil
          if member == nil then
            return {err = "BADARG origin.leave: member must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 1] ~= runningText then
          runningText = ARGV[at + 1]
          running = runningText
          running = wholeArgument(running, 0, 9007199254740991)
          if running == nil then
            return {err = "BADARG origin.leave: running must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at + 1] = running
      end
      while current <= count_ do
        local ok, thrown = pcall(run, KEYS, ARGV, count_, stride, channel)
        if ok then
          break
        end
        KEYS[current] = keyFailure("origin.leave", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Slots are short and follow each other, so members that all want more take turns.
    local function reserveSlot(nextFree, time, spacing, wanted)
      local starts = math_min(wanted, math_ceil(50000 / spacing))
      local from = math_max(nextFree, time - 100000)
      return {starts = starts, from = from, next = from + starts * spacing}
    end

    --- Reports a process's use of an origin, and renews its permits for 4 seconds. Call it every second, when
    -- demand changes, and on a message. Permits are reused for load after load.
    -- @param origin The origin's record.
    -- @param member The process.
    -- @param report Higher with every call. A repeated or overtaken report changes nothing.
    -- @param holding The most loads that the member may be running until it has the reply.
    -- @param wanted How many loads it would like to run at once.
    -- @param starts How many loads it would like to start under the rate limit.
    -- @param remembered `members` from the last reply in which it was not 0, or else 0.
    -- @returns `permits`: start a load only while fewer run. `members` and `share`: the fleet's size and each
    -- member's permits in an outage, both 0 during a roll call. `contended`: 1 if others may be waiting, or more if
    -- this member is: ask again in that many milliseconds. `starts` loads may start in `wait` milliseconds. `turn`
    -- comes only with more members than permits: the milliseconds until its turn in an outage, and between its turns.
    local function renew(origin, member, report, holding, wanted, starts, remembered, settings)
      local concurrency = settings.concurrency
      local spacing = settings.spacing
      local channel = settings.channel
      if concurrency < 1 or concurrency > 1000000 then
        refuse("concurrency must be from 1 to 1000000")
      end
      if spacing > 1000000000 then
        refuse("spacing must be at most 1000000000")
      end
      local fleet = readFleet(origin, member)
      local known = fleet.rows[member]
      if known ~= nil and report <= known.report then
        return {known.granted, 0, 0, 1, 0, 0}
      end
      -- After an outage, a flush or a failover the record may lack members that still use permits. So nobody gains
      -- one until all have reported again, or have lost their lease. When nobody at all was heard, Redis was away.
      local time = now()
      local calling = fleet.rollCallAt == 0 and (settings.unsure or remembered > 0 and time - fleet.writtenAt > 2000)
      if calling then
        fleet.rollCallAt = time
      end
      local temp = known or memberOf(member, "")
      fleet.rows[member] = temp
      local released = holding < temp.held
      local changed = known == nil or released or temp.wanted ~= math_min(wanted, concurrency)
      if known == nil then
        fleet.size = fleet.size + 1
      else
        count(fleet, temp, -1)
      end
      temp.report = report
      fleet.writtenAt = time
      temp.seenAt = time
      temp.concurrency = concurrency
      temp.wanted = math_min(wanted, concurrency)
      temp.remembered = fleet.rollCallAt > 0 and math_min(remembered, 1000000) or 0
      temp.held = mayBeUsing(temp, holding)
      count(fleet, temp, 1)
      local news = review(fleet, changed)
      count(fleet, temp, -1)
      local within_result = math_max(1, math_min(fleet.limit, concurrency))
      fleet.limit = within_result
      local othersWait = fleet.waiting > 0
      -- What the division leaves over is for anyone, unless others wait. If busy members outnumber the permits they
      -- take turns, and each sits out about a round before its next.
      local rested = time >= temp.gainedAt + 50 * fleet.waiting / within_result
      local temp2
      if temp.held > 0 then
        temp2 = time < temp.gainedAt + 50
      else
        temp2 = rested and not released
      end
      local hasTurn = temp2
      local odd = not othersWait or fleet.most == 0 and hasTurn
      local due = math_max(fleet.least, math_min(temp.wanted, fleet.most + (odd and 1 or 0)))
      -- This line is the ceiling: a member gets only what no other may be using.
      temp.granted = fleet.rollCallAt > 0 and math_min(holding, within_result) or math_max(0, math_min(within_result - fleet.held, due))
      if temp.granted > temp.held then
        temp.gainedAt = time
      end
      temp.held = math_max(temp.held, temp.granted)
      count(fleet, temp, 1)
      local slot = reserveSlot(fleet.nextSlot, nowMicros(), spacing, spacing > 0 and starts or 0)
      if slot.starts > 0 then
        fleet.nextSlot = slot.next
      end
      saveMember(fleet, temp)
      writeFleet(fleet)
      -- Shares depend on the fleet's size. But a message costs a report from each, so a large fleet waits for them.
      local joined = known == nil and fleet.size > 1 and fleet.rollCallAt == 0 and not fleet.hashed
      if calling or news or joined then
        publish(channel, "*")
      end
      local wait = slot.starts > 0 and math_max(0, math_ceil((slot.from - nowMicros()) / 1000)) or 0
      if fleet.rollCallAt > 0 then
        return {temp.granted, 0, 0, 1, slot.starts, wait}
      end
      -- However many wait, together they ask about a thousand times a second.
      local contended = waits(fleet, temp) > 0 and math_max(10, fleet.waiting) or (othersWait and 1 or 0)
      local round = math_ceil(fleet.size / within_result) * 1000
      local turnIn = round - (time - temp.turn * 1000) % round
      local share = math_floor(within_result / fleet.size)
      local array = __TS__SparseArrayNew(temp.granted, fleet.size, share, contended, slot.starts, wait)
      local temp3
      if share > 0 then
        temp3 = nil
      else
        temp3 = {turnIn, round}
      end
      __TS__SparseArrayPush(array, temp3)
      return {__TS__SparseArraySpread(array)}
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count_, stride, concurrency, spacing, unsure, channel)
      local settings = {concurrency = concurrency, spacing = spacing, unsure = unsure, channel = channel}
      for index = current, count_ do
        current = index
        local at = (index - 1) * stride + 5
        local member = ARGV[at]
        local report = ARGV[at + 1]
        local holding = ARGV[at + 2]
        local wanted = ARGV[at + 3]
        local starts = ARGV[at + 4]
        local remembered = ARGV[at + 5]
        KEYS[index] = renew(KEYS[index], member, report, holding, wanted, starts, remembered, settings)
      end
    end

    scripts["origin.renew"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count_ = #KEYS
      if count_ < 1 or count_ > 1000 then
        return {err = "BADARG origin.renew: expected 1 to 1000 keys"}
      end
      local stride = 6
      if #ARGV ~= 4 + count_ * 6 then
        if #ARGV ~= 11 + (count_ - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG origin.renew: expected 4 shared argument(s), then 6 for each key"}
        end
        stride = 0
      end
      local concurrency = ARGV[1]
      concurrency = wholeArgument(concurrency, 0, 9007199254740991)
      if concurrency == nil then
        return {err = "BADARG origin.renew: concurrency must be a whole number from 0 to 2^53 - 1"}
      end
      local spacing = ARGV[2]
      spacing = wholeArgument(spacing, 0, 9007199254740991)
      if spacing == nil then
        return {err = "BADARG origin.renew: spacing must be a whole number from 0 to 2^53 - 1"}
      end
      local unsure = ARGV[3]
      if unsure ~= "0" and unsure ~= "1" then
        return {err = "BADARG origin.renew: unsure must be 0 or 1"}
      end
      unsure = unsure == "1"
      local channel = ARGV[4]
      channel = channel ~= "" and channel or nil
      if channel == nil then
        return {err = "BADARG origin.renew: channel must be the name of a pub/sub channel"}
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
        return {err = "NOPERM origin.renew: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
      end
      local member
      local memberText
      local report
      local reportText
      local holding
      local holdingText
      local wanted
      local wantedText
      local starts
      local startsText
      local remembered
      local rememberedText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 5, (count_ - 1) * stride + 5, 6 do
        if ARGV[at] ~= memberText then
          memberText = ARGV[at]
          member = memberText
          member = #member <= 64 and (string_find(member, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and member or nil
          if member == nil then
            return {err = "BADARG origin.renew: member must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 1] ~= reportText then
          reportText = ARGV[at + 1]
          report = reportText
          report = wholeArgument(report, 0, 9007199254740991)
          if report == nil then
            return {err = "BADARG origin.renew: report must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at + 1] = report
        if ARGV[at + 2] ~= holdingText then
          holdingText = ARGV[at + 2]
          holding = holdingText
          holding = wholeArgument(holding, 0, 9007199254740991)
          if holding == nil then
            return {err = "BADARG origin.renew: holding must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at + 2] = holding
        if ARGV[at + 3] ~= wantedText then
          wantedText = ARGV[at + 3]
          wanted = wantedText
          wanted = wholeArgument(wanted, 0, 9007199254740991)
          if wanted == nil then
            return {err = "BADARG origin.renew: wanted must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at + 3] = wanted
        if ARGV[at + 4] ~= startsText then
          startsText = ARGV[at + 4]
          starts = startsText
          starts = wholeArgument(starts, 0, 9007199254740991)
          if starts == nil then
            return {err = "BADARG origin.renew: starts must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at + 4] = starts
        if ARGV[at + 5] ~= rememberedText then
          rememberedText = ARGV[at + 5]
          remembered = rememberedText
          remembered = wholeArgument(remembered, 0, 9007199254740991)
          if remembered == nil then
            return {err = "BADARG origin.renew: remembered must be a whole number from 0 to 2^53 - 1"}
          end
        end
        ARGV[at + 5] = remembered
      end
      while current <= count_ do
        local ok, thrown = pcall(run, KEYS, ARGV, count_, stride, concurrency, spacing, unsure, channel)
        if ok then
          break
        end
        KEYS[current] = keyFailure("origin.renew", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
end
-- replica
do
  do
    --- Leaves a marker behind a client's writes, so that it can wait for replicas without blocking its connection.
    -- On a second connection, `DEL` the marker and `WAIT`. If `DEL` answers 1, the replicas that `WAIT` counts have all
    -- that this node had before the marker. A marker that is not deleted expires after a minute.
    -- @param marker A new key on the node that took the writes.
    local function mark(marker)
      -- A full Redis allows SET only after another write, and still takes deletes, which must reach replicas too.
      redis_call("PEXPIRE", marker, "60000")
      redis_call("SET", marker, "1", "PX", "60000")
      return "marked"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count)
      for index = current, count do
        current = index
        KEYS[index] = mark(KEYS[index])
      end
    end

    scripts["replica.mark"] = function(KEYS, ARGV)
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG replica.mark: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 0 + count * 0 then
        return {err = "BADARG replica.mark: expected 0 shared argument(s), then 0 for each key"}
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count)
        if ok then
          break
        end
        KEYS[current] = keyFailure("replica.mark", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
end
-- simple
do
  local function fits(key, prefix, shape)
    if prefix == "bw:" then
      return (string_find(key, "^bw:" .. shape, 1)) ~= nil
    end
    return (string_find(key, prefix, 1, true)) == 1 and (string_find(key, "^" .. shape, #prefix + 1)) ~= nil
  end

  --- Changes to a cache are published here.
  local function cacheChannel(prefix, cache)
    return prefix .. "e:" .. cache
  end

  --- `undefined` unless the key is an entry's.
  local function entryChannel(key, prefix)
    if prefix == "bw:" then
      return (string_match(key, "^(bw:e:[a-z0-9A-Z_.-]+):."))
    end
    if not fits(key, prefix, "e:[a-z0-9A-Z_.-]+:.") then
      return nil
    end
    return cacheChannel(prefix, cut(key, #prefix + 2, find(key, ":", #prefix + 2)))
  end

  local function misfit(prefix, shape)
    local form = shape == "e:[a-z0-9A-Z_.-]+:." and "e:<cache>:<key>" or (shape == "t:[a-z0-9A-Z_.-]+:." and "t:<cache>:<tag>" or (shape == "l:." and "l:<name>" or "c:{<hash tag>}<cache>:<key>"))
    return {err = "BADARG the key must be " .. prefix .. form .. ". If it has another prefix, give the option prefix"}
  end

  local function isAmong(some, all)
    local pairs2 = "&" .. all .. "&"
    for pair in string_gmatch(some, "[^&]+") do
      if find(pairs2, "&" .. pair .. "&", 0) < 0 then
        return false
      end
    end
    return true
  end

  --- Whether an entry has just these tags, with these tokens.
  local function hasTags(recorded, given)
    return recorded == given or isAmong(recorded, given) and isAmong(given, recorded)
  end

  do
    --- Gives up a load that failed, so that the next caller need not wait for its lease to end.
    -- @param key The entry, `<prefix>e:<cache>:<key>`.
    -- @param token The one given to `simple.get`.
    local function abandon(key, token, options)
      local channel = entryChannel(key, options.prefix)
      if channel == nil then
        return misfit(options.prefix, "e:[a-z0-9A-Z_.-]+:.")
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
        return {err = "NOPERM this user may not publish to " .. channel .. ": allow PUBLISH and the channel in its ACL"}
      end
      return {giveUp(key, token, options.backOff, channel)}
    end

    scripts["simple.abandon"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      local count = #ARGV
      if #KEYS ~= 1 then
        return {err = "BADARG simple.abandon: expected EVALSHA sha1 1 key token [option value]..."}
      end
      local backOff = 1000
      local prefix = "bw:"
      if count ~= 1 then
        if count < 1 or count % 2 ~= 1 then
          return {err = "BADARG simple.abandon: expected EVALSHA sha1 1 key token [option value]..."}
        end
        for at = 2, count, 2 do
          local option = string_lower(ARGV[at])
          local value = ARGV[at + 1]
          if option == "backoff" then
            if value ~= "" then
              value = wholeArgument(value, 0, 315576000000)
              if value == nil then
                return {err = "BADARG simple.abandon: backOff must be whole milliseconds, from 0 to ten years"}
              end
              backOff = value
            end
          elseif option == "prefix" then
            prefix = value
          else
            return {err = "BADARG simple.abandon: there is no option \"" .. string_sub(option, 1, 40) .. "\"; it has backOff, prefix"}
          end
          ARGV[at] = option
          for earlier = 2, at - 2, 2 do
            if ARGV[earlier] == option then
              return {err = "BADARG simple.abandon: the option \"" .. string_sub(option, 1, 40) .. "\" is given twice"}
            end
          end
        end
      end
      local token = ARGV[1]
      token = #token <= 64 and (string_find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
      if token == nil then
        return {err = "BADARG simple.abandon: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
      end
      return abandon(KEYS[1], token, {backOff = backOff, prefix = prefix})
    end
  end
  do
    --- Names the copies of a hot entry, which lie in different slots. They never change, so ask once, or spell them from
    -- the manifest's `hashTags`.
    -- @param key The entry, `<prefix>e:<cache>:<key>`.
    -- @param count How many copies, from 1 to 128.
    local function copies(key, count, options)
      if not fits(key, options.prefix, "e:[a-z0-9A-Z_.-]+:.") then
        return misfit(options.prefix, "e:[a-z0-9A-Z_.-]+:.")
      end
      if count < 1 or count > 128 then
        return {err = "BADARG count must be from 1 to 128"}
      end
      return copyKeys(options.prefix, key, count)
    end

    scripts["simple.copies"] = function(KEYS, ARGV)
      local count_ = #ARGV
      if #KEYS ~= 1 then
        return {err = "BADARG simple.copies: expected EVALSHA sha1 1 key count [option value]..."}
      end
      local prefix = "bw:"
      if count_ ~= 1 then
        if count_ < 1 or count_ % 2 ~= 1 then
          return {err = "BADARG simple.copies: expected EVALSHA sha1 1 key count [option value]..."}
        end
        for at = 2, count_, 2 do
          local option = string_lower(ARGV[at])
          local value = ARGV[at + 1]
          if option == "prefix" then
            prefix = value
          else
            return {err = "BADARG simple.copies: there is no option \"" .. string_sub(option, 1, 40) .. "\"; it has prefix"}
          end
          ARGV[at] = option
          for earlier = 2, at - 2, 2 do
            if ARGV[earlier] == option then
              return {err = "BADARG simple.copies: the option \"" .. string_sub(option, 1, 40) .. "\" is given twice"}
            end
          end
        end
      end
      local count = ARGV[1]
      count = wholeArgument(count, 0, 9007199254740991)
      if count == nil then
        return {err = "BADARG simple.copies: count must be a whole number from 0 to 2^53 - 1"}
      end
      return copies(KEYS[1], count, {prefix = prefix})
    end
  end
  do
    --- Whether the key is absent, or holds a value or "not found" with no version, lease or writers to respect.
    local function isPlain(head)
      if head == "" then
        return true
      end
      local _, _2, next = string_find(head, "^1[VN]%d+,%d+([,|])")
      return next == "|" or next == "," and (string_match(head, "^[^,]*,%d+,[^,|]*,[^,|]*(|)")) == "|"
    end

    --- The start of a record: "" for an absent key, and "?" on an error.
    local function glance(key, bytes)
      local head = redis_pcall("GETRANGE", key, "0", bytes == 96 and "95" or "511")
      -- Text has no `err`, and looking is cheaper than a call of `type`.
      return head.err == nil and head or "?"
    end

    local function removeEntry(key, version, channel)
      publish(channel, key)
      if version == nil and isPlain(glance(key, 96)) then
        redis_call("DEL", key)
      else
        removeOver(key, version, channel)
      end
    end

    --- Deletes an entry, and voids any load under way. Call it after the database has committed.
    -- @param key The entry, `<prefix>e:<cache>:<key>`.
    local function deleteEntry(key, options)
      local channel = entryChannel(key, options.prefix)
      if channel == nil then
        return misfit(options.prefix, "e:[a-z0-9A-Z_.-]+:.")
      end
      removeEntry(key, options.version, channel)
      return {"deleted"}
    end

    scripts["simple.delete"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      local count = #ARGV
      if #KEYS ~= 1 then
        return {err = "BADARG simple.delete: expected EVALSHA sha1 1 key [option value]..."}
      end
      local version = nil
      local prefix = "bw:"
      if count ~= 0 then
        if count < 0 or count % 2 ~= 0 then
          return {err = "BADARG simple.delete: expected EVALSHA sha1 1 key [option value]..."}
        end
        for at = 1, count, 2 do
          local option = string_lower(ARGV[at])
          local value = ARGV[at + 1]
          if option == "version" then
            if value ~= "" then
              value = asVersion(value)
              if value == nil then
                return {err = "BADARG simple.delete: version must be a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros"}
              end
              version = value
            end
          elseif option == "prefix" then
            prefix = value
          else
            return {err = "BADARG simple.delete: there is no option \"" .. string_sub(option, 1, 40) .. "\"; it has version, prefix"}
          end
          ARGV[at] = option
          for earlier = 1, at - 2, 2 do
            if ARGV[earlier] == option then
              return {err = "BADARG simple.delete: the option \"" .. string_sub(option, 1, 40) .. "\" is given twice"}
            end
          end
        end
      end
      return deleteEntry(KEYS[1], {version = version, prefix = prefix})
    end
  end
  do
    --- Deletes a copy, and voids any refill under way. After each change to a hot entry, call it on all the copies.
    -- @param key The copy, from `simple.copies`.
    local function dropCopy(key, options)
      if not fits(key, options.prefix, "c:{...}[a-z0-9A-Z_.-]+:.") then
        return misfit(options.prefix, "c:{...}[a-z0-9A-Z_.-]+:.")
      end
      redis_call("DEL", key)
      return {"dropped"}
    end

    scripts["simple.dropCopy"] = function(KEYS, ARGV)
      local count = #ARGV
      if #KEYS ~= 1 then
        return {err = "BADARG simple.dropCopy: expected EVALSHA sha1 1 key [option value]..."}
      end
      local prefix = "bw:"
      if count ~= 0 then
        if count < 0 or count % 2 ~= 0 then
          return {err = "BADARG simple.dropCopy: expected EVALSHA sha1 1 key [option value]..."}
        end
        for at = 1, count, 2 do
          local option = string_lower(ARGV[at])
          local value = ARGV[at + 1]
          if option == "prefix" then
            prefix = value
          else
            return {err = "BADARG simple.dropCopy: there is no option \"" .. string_sub(option, 1, 40) .. "\"; it has prefix"}
          end
          ARGV[at] = option
          for earlier = 1, at - 2, 2 do
            if ARGV[earlier] == option then
              return {err = "BADARG simple.dropCopy: the option \"" .. string_sub(option, 1, 40) .. "\" is given twice"}
            end
          end
        end
      end
      return dropCopy(KEYS[1], {prefix = prefix})
    end
  end
  do
    --- Makes a lock that you still hold last at least `ttl` from now.
    -- @param key The lock, `<prefix>l:<name>`.
    -- @returns 0 if it is no longer yours: stop the work, since another holder may have come.
    local function extend(key, owner, ttl, options)
      if not fits(key, options.prefix, "l:.") then
        return misfit(options.prefix, "l:.")
      end
      return extendLock(key, owner, nil, ttl) and 1 or 0
    end

    scripts["simple.extend"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      local count = #ARGV
      if #KEYS ~= 1 then
        return {err = "BADARG simple.extend: expected EVALSHA sha1 1 key owner ttl [option value]..."}
      end
      local prefix = "bw:"
      if count ~= 2 then
        if count < 2 or count % 2 ~= 0 then
          return {err = "BADARG simple.extend: expected EVALSHA sha1 1 key owner ttl [option value]..."}
        end
        for at = 3, count, 2 do
          local option = string_lower(ARGV[at])
          local value = ARGV[at + 1]
          if option == "prefix" then
            prefix = value
          else
            return {err = "BADARG simple.extend: there is no option \"" .. string_sub(option, 1, 40) .. "\"; it has prefix"}
          end
          ARGV[at] = option
          for earlier = 3, at - 2, 2 do
            if ARGV[earlier] == option then
              return {err = "BADARG simple.extend: the option \"" .. string_sub(option, 1, 40) .. "\" is given twice"}
            end
          end
        end
      end
      local owner = ARGV[1]
      owner = #owner <= 64 and (string_find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
      if owner == nil then
        return {err = "BADARG simple.extend: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
      end
      local ttl = ARGV[2]
      ttl = wholeArgument(ttl, 1, 315576000000)
      if ttl == nil then
        return {err = "BADARG simple.extend: ttl must be whole milliseconds, from 1 to ten years"}
      end
      return extend(KEYS[1], owner, ttl, {prefix = prefix})
    end
  end
  do
    scripts["simple.fill"] = function(KEYS, ARGV)
      knownLease = ""
      knownToken = ""
      clockMillis = nil
      clockMicros = nil
      clockDigits = nil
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
          local option = string_lower(ARGV[at])
          local value = ARGV[at + 1]
          if option == "version" then
            if value ~= "" then
              if not ((string_find(value, "^%-?[1-9]%d*$", 1)) ~= nil) then
                value = value == "0" and value or nil
              elseif #value < 20 then
                value = value
              elseif #value > 20 then
                value = nil
              else
                -- Both limits are 20 characters long, and too large for a Lua number to hold exactly.
                if string_sub(value, 1, 1) == "-" then
                  value = string_sub(value, 2) <= "9223372036854775808" and value or nil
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
                if (string_find(value, "^[%d.][%d.eE+-]*$", 1)) ~= nil then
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
                  local value2 = (string_find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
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
                  local value2 = (string_find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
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
                  local value2 = (string_find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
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
              value = #value <= 16384 and (string_find(value, "^[!-+.-{}~-]*$", 1)) ~= nil and value or nil
              if value == nil then
                return {err = "BADARG simple.fill: schema must be up to 16,384 printable ASCII characters, without space, `,` or `|`"}
              end
              schema = value
            end
          elseif option == "tags" then
            if value ~= "" then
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
                      local value2 = (string_find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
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
            return {err = "BADARG simple.fill: there is no option \"" .. string_sub(option, 1, 40) .. "\"; it has version, jitter, notFoundTtl, staleWhileRevalidate, staleIfError, schema, tags, notBefore, prefix"}
          end
          ARGV[at] = option
          for earlier = 4, at - 2, 2 do
            if ARGV[earlier] == option then
              return {err = "BADARG simple.fill: the option \"" .. string_sub(option, 1, 40) .. "\" is given twice"}
            end
          end
        end
      end
      local token = ARGV[1]
      token = #token <= 64 and (string_find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
      if token == nil then
        return {err = "BADARG simple.fill: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
      end
      local payload = ARGV[2]
      local ttl = ARGV[3]
      -- wholeArgument
      do
        local value = (string_find(ttl, "^%d+$", 1)) ~= nil and ttl * 1 or -1
        ttl = value >= 1 and value <= 315576000000 and value or nil
      end
      if ttl == nil then
        return {err = "BADARG simple.fill: ttl must be whole milliseconds, from 1 to ten years"}
      end
      -- seedFromClock
      do
        local nowMicros2
        -- nowMicros
        do
          if clockMicros == nil then
            local time = redis_call("TIME")
            clockMicros = time[1] * 1000000 + time[2]
          end
          nowMicros2 = clockMicros
        end
        math_randomseed(nowMicros2 % 2147483647)
      end
      local key = KEYS[1]
      local channel
      -- entryChannel
      do
        repeat
          if prefix == "bw:" then
            channel = (string_match(key, "^(bw:e:[a-z0-9A-Z_.-]+):."))
            break
          end
          local fits2
          -- fits
          do
            if prefix == "bw:" then
              fits2 = (string_find(key, "^bw:e:[a-z0-9A-Z_.-]+:.", 1)) ~= nil
            else
              fits2 = (string_find(key, prefix, 1, true)) == 1 and (string_find(key, "^e:[a-z0-9A-Z_.-]+:.", #prefix + 1)) ~= nil
            end
          end
          if not fits2 then
            channel = nil
            break
          end
          local start = #prefix + 2
          local from = #prefix + 2
          local at = string_find(key, ":", from + 1, true)
          local end2 = (at or 0) - 1
          local cache = string_sub(key, start + 1, end2)
          channel = prefix .. "e:" .. cache
        until true
      end
      if channel == nil then
        return {err = "BADARG the key must be " .. prefix .. "e:<cache>:<key>. If it has another prefix, give the option prefix"}
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
        return {err = "NOPERM this user may not publish to " .. channel .. ": allow PUBLISH and the channel in its ACL"}
      end
      local outcome
      -- fillEntry
      do
        local staleFor = staleWhileRevalidate > staleIfError and staleWhileRevalidate or staleIfError
        repeat
          local raw = redis_pcall("GET", key)
          if raw ~= knownLease or token ~= knownToken then
            if type(raw) ~= "string" then
              outcome = fillOver(key, raw, token, payload, ttl, version, tags, {channel = channel, schema = schema, jitter = jitter, notFoundTtl = notFoundTtl, staleFor = staleFor, notBefore = notBefore})
              break
            end
            local isQuietLease
            -- isQuietLease
            do
              local _, end2, holder, since = string_find(raw, "^1L([^,|]*),(%d+),%d+,h|")
              local both = holder == token and (notBefore == 0 or since * 1 >= notBefore)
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
              outcome = fillOver(key, raw, token, payload, ttl, version, tags, {channel = channel, schema = schema, jitter = jitter, notFoundTtl = notFoundTtl, staleFor = staleFor, notBefore = notBefore})
              break
            end
            knownLease = raw
            knownToken = token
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
                local digits2 = (until2 * until2 < 1000000000000000000 or #text > 11) and text or string_format("%.0f", until2)
                labels = "," .. schema2 .. "," .. tags2 .. "," .. version2 .. (unversioned and ",0" or ",") .. digits2
              end
            end
          end
          if life <= 0 then
            redis_call("DEL", key)
            outcome = 0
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
          outcome = freshFor
        until true
      end
      return (outcome == "lost" or outcome == "older") and {outcome} or {"stored", outcome}
    end
  end
  do
    --- Fills a copy with what `simple.get` answered after `simple.getCopy` said `refill`. The copy lives for 2 s at most.
    -- It is `lost` if the entry has changed since.
    -- @param key The copy, from `simple.copies`.
    -- @param token The one given to `simple.getCopy`.
    -- @param payload From `simple.get`.
    -- @param stamp From `simple.get`. If that gave none, leave it empty, and the next reader refills the copy.
    local function fillCopy(key, token, payload, stamp, options)
      if not fits(key, options.prefix, "c:{...}[a-z0-9A-Z_.-]+:.") then
        return misfit(options.prefix, "c:{...}[a-z0-9A-Z_.-]+:.")
      end
      local entry = copiedEntry(stamp)
      if stamp ~= "" and (entry and entry.payload) ~= "" then
        return {err = "BADARG stamp must be empty, or the one from simple.get"}
      end
      if entry ~= nil then
        entry.payload = payload
      end
      return {fillCopyWith(key, token, entry, entry and entry.freshFor or 0)}
    end

    scripts["simple.fillCopy"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      local count = #ARGV
      if #KEYS ~= 1 then
        return {err = "BADARG simple.fillCopy: expected EVALSHA sha1 1 key token payload stamp [option value]..."}
      end
      local prefix = "bw:"
      if count ~= 3 then
        if count < 3 or count % 2 ~= 1 then
          return {err = "BADARG simple.fillCopy: expected EVALSHA sha1 1 key token payload stamp [option value]..."}
        end
        for at = 4, count, 2 do
          local option = string_lower(ARGV[at])
          local value = ARGV[at + 1]
          if option == "prefix" then
            prefix = value
          else
            return {err = "BADARG simple.fillCopy: there is no option \"" .. string_sub(option, 1, 40) .. "\"; it has prefix"}
          end
          ARGV[at] = option
          for earlier = 4, at - 2, 2 do
            if ARGV[earlier] == option then
              return {err = "BADARG simple.fillCopy: the option \"" .. string_sub(option, 1, 40) .. "\" is given twice"}
            end
          end
        end
      end
      local token = ARGV[1]
      token = #token <= 64 and (string_find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
      if token == nil then
        return {err = "BADARG simple.fillCopy: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
      end
      local payload = ARGV[2]
      local stamp = ARGV[3]
      return fillCopy(KEYS[1], token, payload, stamp, {prefix = prefix})
    end
  end
  do
    --- Whether the entry has an answer, of any age, for a reader with this schema and this trust in the node.
    local function answers(entry, schema, notBefore)
      return entry.kind ~= "1T" and entry.schema == schema and entry.filledAt >= notBefore
    end

    --- Asks about the tags of an entry whose tokens the reader has not given, if there are any.
    local function tagsToCheck(recorded, given)
      local reply = {"check-tags"}
      for label in string_gmatch("&" .. recorded, "&([^&=]+)=") do
        do
          local __continue69
          repeat
            if find("&" .. given, "&" .. label .. "=", 0) >= 0 then
              __continue69 = true
              break
            end
            reply[#reply + 1] = (string_gsub(label, "%%(%x%x)", function(hex)
              return string_char(tonumber(hex, 16))
            end))
            __continue69 = true
          until true
          if not __continue69 then
            break
          end
        end
      end
      return #reply > 1 and reply or nil
    end

    --- The header of a copy. It ends where a refresh falls due, so that the home entry sees the read that starts it.
    local function stampOf(entry, refreshAhead)
      local left = math_max(math_floor(entry.filledAt + entry.freshFor * (refreshAhead > 0 and entry.kind == "1V" and refreshAhead or 1)) - now(), 0)
      return entryRecord(entry.kind, digits(now()), digits(left), labelFields(entry.schema, entry.tags, "", 0, false), "")
    end

    local function getOtherwise(key, token, options)
      -- A node's start is rounded up to a second. Until then every lease would count as missing, and all would load.
      local early = options.notBefore - now()
      if early > 60000 then
        return {err = "BADARG notBefore must not be in the future"}
      end
      if early > 0 then
        return {"wait", math_min(early, 100)}
      end
      local stored = storedIn(key, redis_pcall("GET", key))
      local ignore
      if stored.entry ~= nil and answers(stored.entry, options.schema or "", options.notBefore) then
        local unchecked = tagsToCheck(stored.entry.tags, options.tags or "")
        if unchecked ~= nil then
          return unchecked
        end
        if not hasTags(stored.entry.tags, options.tags or "") then
          ignore = stored.entry.filledAt
        end
      end
      local verdict, record, _, _2, timeLeft = unpack(claimStored(key, stored, token, ignore, options, "join"), 1, 5)
      local entry = stored.entry
      local temp
      if (record or "") == "" then
        temp = nil
      else
        temp = entry.payload
      end
      local payload = temp
      if verdict == "load" or verdict == "repair" then
        return {"load", payload}
      end
      if verdict == "wait" or verdict == "writing" then
        -- The longer a load has run, the longer it is likely to go on.
        local now_result = now()
        local opt = stored.lease
        local temp2 = opt and opt.since
        if temp2 == nil then
          local opt2 = stored.writers
          temp2 = opt2 and opt2.since
        end
        local waited = now_result - (temp2 or 0)
        local pause = math_min(math_max(math_floor(waited / 2), 5), timeLeft or 100, 100)
        return {"wait", pause, payload}
      end
      if verdict == "stale" or verdict == "refresh" then
        return {verdict, entry.payload}
      end
      return {verdict, entry.payload, options.stamp and stampOf(entry, options.refreshAhead) or nil}
    end

    scripts["simple.get"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      clockDigits = nil
      local count = #ARGV
      if #KEYS ~= 1 then
        return {err = "BADARG simple.get: expected EVALSHA sha1 1 key token [option value]..."}
      end
      local leaseFor = 2500
      local refreshAhead = 0
      local stamp = false
      local staleWhileRevalidate = 0
      local staleIfError = 0
      local schema = nil
      local tags = nil
      local notBefore = 0
      local prefix = "bw:"
      if count ~= 1 then
        if count < 1 or count % 2 ~= 1 then
          return {err = "BADARG simple.get: expected EVALSHA sha1 1 key token [option value]..."}
        end
        for at = 2, count, 2 do
          local option = string_lower(ARGV[at])
          local value = ARGV[at + 1]
          if option == "leasefor" then
            if value ~= "" then
              -- wholeArgument
              do
                local value2 = (string_find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
                value = value2 >= 1 and value2 <= 315576000000 and value2 or nil
              end
              if value == nil then
                return {err = "BADARG simple.get: leaseFor must be whole milliseconds, from 1 to ten years"}
              end
              leaseFor = value
            end
          elseif option == "refreshahead" then
            if value ~= "" then
              if value == "0" then
                value = 0
              else
                -- On its own, tonumber also takes spaces, hexadecimal and "nan".
                local matches_result
                if (string_find(value, "^[%d.][%d.eE+-]*$", 1)) ~= nil then
                  matches_result = tonumber(value)
                else
                  matches_result = nil
                end
                value = matches_result ~= nil and matches_result <= 1 and matches_result or nil
              end
              if value == nil then
                return {err = "BADARG simple.get: refreshAhead must be a number from 0 to 1"}
              end
              refreshAhead = value
            end
          elseif option == "stamp" then
            if value ~= "" then
              if value ~= "0" and value ~= "1" then
                return {err = "BADARG simple.get: stamp must be 0 or 1"}
              end
              value = value == "1"
              stamp = value
            end
          elseif option == "stalewhilerevalidate" then
            if value ~= "" then
              -- wholeArgument
              do
                -- Settings that are off are 0, and a command for one key spends most of its time on settings.
                if value == "0" then
                  value = 0
                else
                  local value2 = (string_find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
                  value = value2 >= 0 and value2 <= 315576000000 and value2 or nil
                end
              end
              if value == nil then
                return {err = "BADARG simple.get: staleWhileRevalidate must be whole milliseconds, from 0 to ten years"}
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
                  local value2 = (string_find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
                  value = value2 >= 0 and value2 <= 315576000000 and value2 or nil
                end
              end
              if value == nil then
                return {err = "BADARG simple.get: staleIfError must be whole milliseconds, from 0 to ten years"}
              end
              staleIfError = value
            end
          elseif option == "schema" then
            if value ~= "" then
              value = #value <= 16384 and (string_find(value, "^[!-+.-{}~-]*$", 1)) ~= nil and value or nil
              if value == nil then
                return {err = "BADARG simple.get: schema must be up to 16,384 printable ASCII characters, without space, `,` or `|`"}
              end
              schema = value
            end
          elseif option == "tags" then
            if value ~= "" then
              value = asTags(value)
              if value == nil then
                return {err = "BADARG simple.get: tags must be `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters"}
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
                      local value2 = (string_find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
                      temp = value2 >= 0 and value2 <= 99999999999999 and value2 or nil
                    end
                  end
                end
                value = temp
              end
              if value == nil then
                return {err = "BADARG simple.get: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
              end
              notBefore = value
            end
          elseif option == "prefix" then
            prefix = value
          else
            return {err = "BADARG simple.get: there is no option \"" .. string_sub(option, 1, 40) .. "\"; it has leaseFor, refreshAhead, stamp, staleWhileRevalidate, staleIfError, schema, tags, notBefore, prefix"}
          end
          ARGV[at] = option
          for earlier = 2, at - 2, 2 do
            if ARGV[earlier] == option then
              return {err = "BADARG simple.get: the option \"" .. string_sub(option, 1, 40) .. "\" is given twice"}
            end
          end
        end
      end
      local token = ARGV[1]
      token = #token <= 64 and (string_find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
      if token == nil then
        return {err = "BADARG simple.get: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
      end
      local key = KEYS[1]
      local fits2
      -- fits
      do
        if prefix == "bw:" then
          fits2 = (string_find(key, "^bw:e:[a-z0-9A-Z_.-]+:.", 1)) ~= nil
        else
          fits2 = (string_find(key, prefix, 1, true)) == 1 and (string_find(key, "^e:[a-z0-9A-Z_.-]+:.", #prefix + 1)) ~= nil
        end
      end
      if not fits2 then
        return {err = "BADARG the key must be " .. prefix .. "e:<cache>:<key>. If it has another prefix, give the option prefix"}
      end
      local head = redis_pcall("GETRANGE", key, "0", "511")
      -- Text has no `err`, and looking is cheaper than a call of `type`.
      local head2 = head.err == nil and head or "?"
      local both = head2 == ""
      if both then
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
        both = notBefore <= now2
      end
      if both then
        local whole = leaseFor + 60000
        local text = string_format("%d", whole)
        -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
        local life = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
        local bareLease
        -- bareLease
        do
          local nowDigits2
          -- nowDigits
          do
            if clockDigits == nil then
              -- digits
              do
                local whole2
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
                  whole2 = clockMillis
                end
                local text2 = string_format("%d", whole2)
                -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
                clockDigits = (whole2 * whole2 < 1000000000000000000 or #text2 > 11) and text2 or string_format("%.0f", whole2)
              end
            end
            nowDigits2 = clockDigits
          end
          local digits2
          -- digits
          do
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
            local whole2 = now2 + leaseFor
            local text2 = string_format("%d", whole2)
            -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
            digits2 = (whole2 * whole2 < 1000000000000000000 or #text2 > 11) and text2 or string_format("%.0f", whole2)
          end
          bareLease = "1L" .. token .. "," .. nowDigits2 .. "," .. digits2 .. ",h|"
        end
        if redis_call("SET", key, bareLease, "NX", "PX", life) ~= false then
          return {"load"}
        end
      elseif not stamp then
        local hit
        -- plainHit
        do
          repeat
            if tags ~= nil then
              hit = nil
              break
            end
            local start
            -- freshFrom
            do
              local schema2 = schema or ""
              repeat
                local _, end2, filled, fresh, next = string_find(head2, "^1[VN](%d+),(%d+)([,|])")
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
                if now2 >= due then
                  start = 0
                  break
                end
                if next == "|" then
                  start = schema2 == "" and end2 or 0
                  break
                end
                local _2, comma, label, after = string_find(head2, "^([^,|]*),([,|])", end2 + 1)
                if label ~= schema2 then
                  start = 0
                  break
                end
                if after == "|" then
                  start = comma
                  break
                end
                local _3, bar, until2 = string_find(head2, "^[^,|]*,(%d+)|", comma + 1)
                start = until2 ~= nil and #until2 <= 16 and bar or 0
              until true
            end
            if start == 0 then
              hit = nil
              break
            end
            local whole = #head2 < 512
            local either = whole and string_sub(head2, start + 1, #head2)
            if not either then
              local text = string_format("%d", start)
              -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
              local digits2 = (start * start < 1000000000000000000 or #text > 11) and text or string_format("%.0f", start)
              either = redis_call("GETRANGE", key, digits2, "-1")
            end
            hit = {string_sub(head2, 1, 2) == "1N" and "not-found" or "fresh", either}
          until true
        end
        if hit ~= nil then
          return hit
        end
      end
      return getOtherwise(key, token, {leaseFor = leaseFor, refreshAhead = refreshAhead, stamp = stamp, staleWhileRevalidate = staleWhileRevalidate, staleIfError = staleIfError, schema = schema, tags = tags, notBefore = notBefore, prefix = prefix})
    end
  end
  do
    --- Asks about the tags of an entry whose tokens the reader has not given, if there are any.
    local function tagsToCheck(recorded, given)
      local reply = {"check-tags"}
      for label in string_gmatch("&" .. recorded, "&([^&=]+)=") do
        do
          local __continue65
          repeat
            if find("&" .. given, "&" .. label .. "=", 0) >= 0 then
              __continue65 = true
              break
            end
            reply[#reply + 1] = (string_gsub(label, "%%(%x%x)", function(hex)
              return string_char(tonumber(hex, 16))
            end))
            __continue65 = true
          until true
          if not __continue65 then
            break
          end
        end
      end
      return #reply > 1 and reply or nil
    end

    local function getCopyOtherwise(key, token, options)
      local stored = storedIn(key, redis_pcall("GET", key))
      local entry = stored.entry
      if entry ~= nil and (entry.kind ~= "1T" and entry.schema == (options.schema or "") and entry.filledAt >= options.notBefore) and now() < entry.filledAt + entry.freshFor then
        local unchecked = tagsToCheck(entry.tags, options.tags or "")
        if unchecked ~= nil then
          return unchecked
        end
        if hasTags(entry.tags, options.tags or "") then
          return {entry.kind == "1N" and "not-found" or "fresh", entry.payload}
        end
      end
      return {claimCopy(key, stored, token) and "refill" or "home"}
    end

    scripts["simple.getCopy"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      local count = #ARGV
      if #KEYS ~= 1 then
        return {err = "BADARG simple.getCopy: expected EVALSHA sha1 1 key token [option value]..."}
      end
      local schema = nil
      local tags = nil
      local notBefore = 0
      local prefix = "bw:"
      if count ~= 1 then
        if count < 1 or count % 2 ~= 1 then
          return {err = "BADARG simple.getCopy: expected EVALSHA sha1 1 key token [option value]..."}
        end
        for at = 2, count, 2 do
          local option = string_lower(ARGV[at])
          local value = ARGV[at + 1]
          if option == "schema" then
            if value ~= "" then
              value = #value <= 16384 and (string_find(value, "^[!-+.-{}~-]*$", 1)) ~= nil and value or nil
              if value == nil then
                return {err = "BADARG simple.getCopy: schema must be up to 16,384 printable ASCII characters, without space, `,` or `|`"}
              end
              schema = value
            end
          elseif option == "tags" then
            if value ~= "" then
              value = asTags(value)
              if value == nil then
                return {err = "BADARG simple.getCopy: tags must be `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters"}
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
                      local value2 = (string_find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
                      temp = value2 >= 0 and value2 <= 99999999999999 and value2 or nil
                    end
                  end
                end
                value = temp
              end
              if value == nil then
                return {err = "BADARG simple.getCopy: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
              end
              notBefore = value
            end
          elseif option == "prefix" then
            prefix = value
          else
            return {err = "BADARG simple.getCopy: there is no option \"" .. string_sub(option, 1, 40) .. "\"; it has schema, tags, notBefore, prefix"}
          end
          ARGV[at] = option
          for earlier = 2, at - 2, 2 do
            if ARGV[earlier] == option then
              return {err = "BADARG simple.getCopy: the option \"" .. string_sub(option, 1, 40) .. "\" is given twice"}
            end
          end
        end
      end
      local token = ARGV[1]
      token = #token <= 64 and (string_find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
      if token == nil then
        return {err = "BADARG simple.getCopy: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
      end
      local key = KEYS[1]
      local fits2
      -- fits
      do
        if prefix == "bw:" then
          fits2 = (string_find(key, "^bw:c:{...}[a-z0-9A-Z_.-]+:.", 1)) ~= nil
        else
          fits2 = (string_find(key, prefix, 1, true)) == 1 and (string_find(key, "^c:{...}[a-z0-9A-Z_.-]+:.", #prefix + 1)) ~= nil
        end
      end
      if not fits2 then
        return {err = "BADARG the key must be " .. prefix .. "c:{<hash tag>}<cache>:<key>. If it has another prefix, give the option prefix"}
      end
      local plainHit
      -- plainHit
      do
        local head = redis_pcall("GETRANGE", key, "0", "511")
        -- Text has no `err`, and looking is cheaper than a call of `type`.
        local head2 = head.err == nil and head or "?"
        repeat
          if tags ~= nil then
            plainHit = nil
            break
          end
          local start
          -- freshFrom
          do
            local schema2 = schema or ""
            repeat
              local _, end2, filled, fresh, next = string_find(head2, "^1[VN](%d+),(%d+)([,|])")
              if filled == nil or #filled > 16 or #fresh > 16 then
                start = 0
                break
              end
              local filledAt = filled * 1
              local due = filledAt + fresh * (0 > 0 and 0 or 1)
              if filledAt < notBefore then
                start = 0
                break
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
              if now2 >= due then
                start = 0
                break
              end
              if next == "|" then
                start = schema2 == "" and end2 or 0
                break
              end
              local _2, comma, label, after = string_find(head2, "^([^,|]*),([,|])", end2 + 1)
              if label ~= schema2 then
                start = 0
                break
              end
              if after == "|" then
                start = comma
                break
              end
              local _3, bar, until2 = string_find(head2, "^[^,|]*,(%d+)|", comma + 1)
              start = until2 ~= nil and #until2 <= 16 and bar or 0
            until true
          end
          if start == 0 then
            plainHit = nil
            break
          end
          local whole = #head2 < 512
          local either = whole and string_sub(head2, start + 1, #head2)
          if not either then
            local text = string_format("%d", start)
            -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
            local digits2 = (start * start < 1000000000000000000 or #text > 11) and text or string_format("%.0f", start)
            either = redis_call("GETRANGE", key, digits2, "-1")
          end
          plainHit = {string_sub(head2, 1, 2) == "1N" and "not-found" or "fresh", either}
        until true
      end
      return plainHit or getCopyOtherwise(key, token, {schema = schema, tags = tags, notBefore = notBefore, prefix = prefix})
    end
  end
  do
    --- Takes a lock whose key is absent, with the clock as its fence. `ttl` is the same for a whole command.
    local function createLock(lock, owner, ttl)
      if newHead == nil then
        newHead = "L1 held " .. digits(nowMicros()) .. " " .. digits(now() + ttl) .. " 0 "
      end
      local text = newHead .. owner .. "|"
      if string_sub(owner, 1, 7) == "pinned-" then
        return redis_call("SET", lock, text, "NX") ~= false
      end
      if newLife == nil then
        newLife = digits(ttl)
      end
      return redis_call("SET", lock, text, "NX", "PX", newLife) ~= false
    end

    --- Takes a lock. To wait for it, give the option `wait` and call again at least every 100 ms: waiters get it in the
    -- order of their first call. To stop waiting, call `simple.unlock`.
    -- @param key The lock, `<prefix>l:<name>`.
    -- @param owner From `simple.owner`. New for each attempt to take the lock, and the same while it waits.
    -- @param ttl How long you hold the lock, unless you extend it.
    -- @returns The fence, which is higher with each grant, or 0 if the lock is not yours.
    local function lock(key, owner, ttl, options)
      if not fits(key, options.prefix, "l:.") then
        return misfit(options.prefix, "l:.")
      end
      local channel = options.prefix .. "locks"
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
        return {err = "NOPERM this user may not publish to " .. channel .. ": allow PUBLISH and the channel in its ACL"}
      end
      if createLock(key, owner, ttl) then
        return nowMicros()
      end
      local reply = contend(key, owner, nil, {ttl = ttl, queue = options.wait > 0, channel = channel})
      if reply[1] == "unreadable" then
        return {err = "UNREADABLE the key holds something else than a lock"}
      end
      return reply[1] == "acquired" and reply[2] or 0
    end

    scripts["simple.lock"] = function(KEYS, ARGV)
      newHead = nil
      clockMicros = nil
      clockMillis = nil
      newLife = nil
      arrivals = 0
      local count = #ARGV
      if #KEYS ~= 1 then
        return {err = "BADARG simple.lock: expected EVALSHA sha1 1 key owner ttl [option value]..."}
      end
      local wait = 0
      local prefix = "bw:"
      if count ~= 2 then
        if count < 2 or count % 2 ~= 0 then
          return {err = "BADARG simple.lock: expected EVALSHA sha1 1 key owner ttl [option value]..."}
        end
        for at = 3, count, 2 do
          local option = string_lower(ARGV[at])
          local value = ARGV[at + 1]
          if option == "wait" then
            if value ~= "" then
              value = wholeArgument(value, 0, 315576000000)
              if value == nil then
                return {err = "BADARG simple.lock: wait must be whole milliseconds, from 0 to ten years"}
              end
              wait = value
            end
          elseif option == "prefix" then
            prefix = value
          else
            return {err = "BADARG simple.lock: there is no option \"" .. string_sub(option, 1, 40) .. "\"; it has wait, prefix"}
          end
          ARGV[at] = option
          for earlier = 3, at - 2, 2 do
            if ARGV[earlier] == option then
              return {err = "BADARG simple.lock: the option \"" .. string_sub(option, 1, 40) .. "\" is given twice"}
            end
          end
        end
      end
      local owner = ARGV[1]
      owner = #owner <= 64 and (string_find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
      if owner == nil then
        return {err = "BADARG simple.lock: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
      end
      local ttl = ARGV[2]
      ttl = wholeArgument(ttl, 1, 315576000000)
      if ttl == nil then
        return {err = "BADARG simple.lock: ttl must be whole milliseconds, from 1 to ten years"}
      end
      return lock(KEYS[1], owner, ttl, {wait = wait, prefix = prefix})
    end
  end
  do
    --- Tells from when on a node's entries can be trusted. One that started from a snapshot may hold entries that were deleted
    -- after it was taken. Call it at each connect, and give the highest reply that you have had as the option `notBefore`.
    -- @param _key Any key on the node. It is not touched.
    -- @returns When the node started from a file. 0 if it did not, if it was a replica, or if `INFO` does not tell.
    local function notBefore(_key)
      local info = redis_pcall("INFO")
      if type(info) ~= "string" then
        return 0
      end

      local function field(name)
        return tonumber((string_match(info, "\010" .. name .. ":(%d+)")) or "")
      end

      local uptime = field("uptime_in_seconds")
      local fromFile = field("rdb_last_load_keys_loaded") ~= 0 or field("aof_enabled") == 1
      if uptime == nil or not fromFile or (field("total_net_repl_input_bytes") or 0) > 0 then
        return 0
      end
      -- Uptime comes in whole seconds, so take the end of the second in which the node started.
      local second = math_floor((field("server_time_usec") or now() * 1000) / 1000000)
      return (second - uptime + 1) * 1000
    end

    scripts["simple.notBefore"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      local count = #ARGV
      if #KEYS ~= 1 then
        return {err = "BADARG simple.notBefore: expected EVALSHA sha1 1 key"}
      end
      if count ~= 0 then
        return {err = "BADARG simple.notBefore: expected EVALSHA sha1 1 key"}
      end
      return notBefore(KEYS[1])
    end
  end
  do
    --- From the fields `maxmemory_policy` and `maxmemory` of `INFO`.
    local function evictionOf(policy, limit)
      if policy == nil then
        return "unknown"
      end
      if policy == "noeviction" then
        return "nothing"
      end
      local dash = find(policy, "-", 0)
      local order = string_sub(policy, dash + 1 + 1, #policy)
      if order ~= "lru" and order ~= "lfu" and order ~= "lrm" and order ~= "random" and order ~= "ttl" then
        return "anything"
      end
      local scope = string_sub(policy, 1, dash + 1)
      if scope == "volatile-" then
        return "expiring"
      end
      -- Only with Redis's own policies is it known that a limit of 0 means none.
      return scope == "allkeys-" and limit == "0" and "nothing" or "anything"
    end

    --- Makes an owner for `simple.lock` whose lock a full Redis cannot evict. Where the node evicts keys that have a TTL, or
    -- hides its policy, the owner begins with `pinned-`. Where it could evict any key, the reply is the error `UNSAFE_EVICTION`.
    -- It reads `INFO`, so a busy client may instead put the same beginning before its own tokens for 5 s.
    -- @param key The lock, `<prefix>l:<name>`. It is not touched.
    -- @param token New for each attempt to take the lock, and at most 57 characters long.
    local function owner(key, token, options)
      if not fits(key, options.prefix, "l:.") then
        return misfit(options.prefix, "l:.")
      end
      if #token > 57 then
        return {err = "BADARG token must be at most 57 characters long"}
      end
      local reply = redis_pcall("INFO")
      local info = type(reply) == "string" and reply or ""
      local policy = string_match(info, "\010maxmemory_policy:([^\013\010]+)")
      local evicts = evictionOf(policy, (string_match(info, "\010maxmemory:(%d+)")))
      if evicts == "expiring" or evicts == "unknown" then
        return "pinned-" .. token
      end
      if evicts == "nothing" or options.acceptLoss then
        return token
      end
      return {err = "UNSAFE_EVICTION the policy " .. policy .. " can evict a held lock: change to volatile-lru, or give the option acceptLoss"}
    end

    scripts["simple.owner"] = function(KEYS, ARGV)
      local count = #ARGV
      if #KEYS ~= 1 then
        return {err = "BADARG simple.owner: expected EVALSHA sha1 1 key token [option value]..."}
      end
      local acceptLoss = false
      local prefix = "bw:"
      if count ~= 1 then
        if count < 1 or count % 2 ~= 1 then
          return {err = "BADARG simple.owner: expected EVALSHA sha1 1 key token [option value]..."}
        end
        for at = 2, count, 2 do
          local option = string_lower(ARGV[at])
          local value = ARGV[at + 1]
          if option == "acceptloss" then
            if value ~= "" then
              if value ~= "0" and value ~= "1" then
                return {err = "BADARG simple.owner: acceptLoss must be 0 or 1"}
              end
              value = value == "1"
              acceptLoss = value
            end
          elseif option == "prefix" then
            prefix = value
          else
            return {err = "BADARG simple.owner: there is no option \"" .. string_sub(option, 1, 40) .. "\"; it has acceptLoss, prefix"}
          end
          ARGV[at] = option
          for earlier = 2, at - 2, 2 do
            if ARGV[earlier] == option then
              return {err = "BADARG simple.owner: the option \"" .. string_sub(option, 1, 40) .. "\" is given twice"}
            end
          end
        end
      end
      local token = ARGV[1]
      token = #token <= 64 and (string_find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
      if token == nil then
        return {err = "BADARG simple.owner: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
      end
      return owner(KEYS[1], token, {acceptLoss = acceptLoss, prefix = prefix})
    end
  end
  do
    --- Keeps others waiting for a slow load. Call it every third of `leaseFor`.
    -- @param key The entry, `<prefix>e:<cache>:<key>`.
    -- @param token The one given to `simple.get`.
    local function renew(key, token, options)
      if not fits(key, options.prefix, "e:[a-z0-9A-Z_.-]+:.") then
        return misfit(options.prefix, "e:[a-z0-9A-Z_.-]+:.")
      end
      return {prolong(key, storedIn(key, redis_pcall("GET", key)), token, options.leaseFor, 60000) and "renewed" or "lost"}
    end

    scripts["simple.renew"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      local count = #ARGV
      if #KEYS ~= 1 then
        return {err = "BADARG simple.renew: expected EVALSHA sha1 1 key token [option value]..."}
      end
      local leaseFor = 2500
      local prefix = "bw:"
      if count ~= 1 then
        if count < 1 or count % 2 ~= 1 then
          return {err = "BADARG simple.renew: expected EVALSHA sha1 1 key token [option value]..."}
        end
        for at = 2, count, 2 do
          local option = string_lower(ARGV[at])
          local value = ARGV[at + 1]
          if option == "leasefor" then
            if value ~= "" then
              value = wholeArgument(value, 1, 315576000000)
              if value == nil then
                return {err = "BADARG simple.renew: leaseFor must be whole milliseconds, from 1 to ten years"}
              end
              leaseFor = value
            end
          elseif option == "prefix" then
            prefix = value
          else
            return {err = "BADARG simple.renew: there is no option \"" .. string_sub(option, 1, 40) .. "\"; it has leaseFor, prefix"}
          end
          ARGV[at] = option
          for earlier = 2, at - 2, 2 do
            if ARGV[earlier] == option then
              return {err = "BADARG simple.renew: the option \"" .. string_sub(option, 1, 40) .. "\" is given twice"}
            end
          end
        end
      end
      local token = ARGV[1]
      token = #token <= 64 and (string_find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
      if token == nil then
        return {err = "BADARG simple.renew: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
      end
      return renew(KEYS[1], token, {leaseFor = leaseFor, prefix = prefix})
    end
  end
  do
    scripts["simple.set"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      clockDigits = nil
      local count = #ARGV
      if #KEYS ~= 1 then
        return {err = "BADARG simple.set: expected EVALSHA sha1 1 key payload ttl [option value]..."}
      end
      local deadline = nil
      local version = nil
      local jitter = 0.1
      local notFoundTtl = 30000
      local staleWhileRevalidate = 0
      local staleIfError = 0
      local schema = nil
      local tags = nil
      local notBefore = 0
      local prefix = "bw:"
      if count ~= 2 then
        if count < 2 or count % 2 ~= 0 then
          return {err = "BADARG simple.set: expected EVALSHA sha1 1 key payload ttl [option value]..."}
        end
        for at = 3, count, 2 do
          local option = string_lower(ARGV[at])
          local value = ARGV[at + 1]
          if option == "deadline" then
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
                      local value2 = (string_find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
                      temp = value2 >= 0 and value2 <= 99999999999999 and value2 or nil
                    end
                  end
                end
                value = temp
              end
              if value == nil then
                return {err = "BADARG simple.set: deadline must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
              end
              deadline = value
            end
          elseif option == "version" then
            if value ~= "" then
              if not ((string_find(value, "^%-?[1-9]%d*$", 1)) ~= nil) then
                value = value == "0" and value or nil
              elseif #value < 20 then
                value = value
              elseif #value > 20 then
                value = nil
              else
                -- Both limits are 20 characters long, and too large for a Lua number to hold exactly.
                if string_sub(value, 1, 1) == "-" then
                  value = string_sub(value, 2) <= "9223372036854775808" and value or nil
                else
                  value = value <= "18446744073709551615" and value or nil
                end
              end
              if value == nil then
                return {err = "BADARG simple.set: version must be a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros"}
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
                if (string_find(value, "^[%d.][%d.eE+-]*$", 1)) ~= nil then
                  matches_result = tonumber(value)
                else
                  matches_result = nil
                end
                value = matches_result ~= nil and matches_result <= 1 and matches_result or nil
              end
              if value == nil then
                return {err = "BADARG simple.set: jitter must be a number from 0 to 1"}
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
                  local value2 = (string_find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
                  value = value2 >= 0 and value2 <= 315576000000 and value2 or nil
                end
              end
              if value == nil then
                return {err = "BADARG simple.set: notFoundTtl must be whole milliseconds, from 0 to ten years"}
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
                  local value2 = (string_find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
                  value = value2 >= 0 and value2 <= 315576000000 and value2 or nil
                end
              end
              if value == nil then
                return {err = "BADARG simple.set: staleWhileRevalidate must be whole milliseconds, from 0 to ten years"}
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
                  local value2 = (string_find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
                  value = value2 >= 0 and value2 <= 315576000000 and value2 or nil
                end
              end
              if value == nil then
                return {err = "BADARG simple.set: staleIfError must be whole milliseconds, from 0 to ten years"}
              end
              staleIfError = value
            end
          elseif option == "schema" then
            if value ~= "" then
              value = #value <= 16384 and (string_find(value, "^[!-+.-{}~-]*$", 1)) ~= nil and value or nil
              if value == nil then
                return {err = "BADARG simple.set: schema must be up to 16,384 printable ASCII characters, without space, `,` or `|`"}
              end
              schema = value
            end
          elseif option == "tags" then
            if value ~= "" then
              value = asTags(value)
              if value == nil then
                return {err = "BADARG simple.set: tags must be `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters"}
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
                      local value2 = (string_find(value, "^%d+$", 1)) ~= nil and value * 1 or -1
                      temp = value2 >= 0 and value2 <= 99999999999999 and value2 or nil
                    end
                  end
                end
                value = temp
              end
              if value == nil then
                return {err = "BADARG simple.set: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
              end
              notBefore = value
            end
          elseif option == "prefix" then
            prefix = value
          else
            return {err = "BADARG simple.set: there is no option \"" .. string_sub(option, 1, 40) .. "\"; it has deadline, version, jitter, notFoundTtl, staleWhileRevalidate, staleIfError, schema, tags, notBefore, prefix"}
          end
          ARGV[at] = option
          for earlier = 3, at - 2, 2 do
            if ARGV[earlier] == option then
              return {err = "BADARG simple.set: the option \"" .. string_sub(option, 1, 40) .. "\" is given twice"}
            end
          end
        end
      end
      local payload = ARGV[1]
      local ttl = ARGV[2]
      -- wholeArgument
      do
        local value = (string_find(ttl, "^%d+$", 1)) ~= nil and ttl * 1 or -1
        ttl = value >= 1 and value <= 315576000000 and value or nil
      end
      if ttl == nil then
        return {err = "BADARG simple.set: ttl must be whole milliseconds, from 1 to ten years"}
      end
      -- seedFromClock
      do
        local nowMicros2
        -- nowMicros
        do
          if clockMicros == nil then
            local time = redis_call("TIME")
            clockMicros = time[1] * 1000000 + time[2]
          end
          nowMicros2 = clockMicros
        end
        math_randomseed(nowMicros2 % 2147483647)
      end
      local key = KEYS[1]
      local channel
      -- entryChannel
      do
        repeat
          if prefix == "bw:" then
            channel = (string_match(key, "^(bw:e:[a-z0-9A-Z_.-]+):."))
            break
          end
          local fits2
          -- fits
          do
            if prefix == "bw:" then
              fits2 = (string_find(key, "^bw:e:[a-z0-9A-Z_.-]+:.", 1)) ~= nil
            else
              fits2 = (string_find(key, prefix, 1, true)) == 1 and (string_find(key, "^e:[a-z0-9A-Z_.-]+:.", #prefix + 1)) ~= nil
            end
          end
          if not fits2 then
            channel = nil
            break
          end
          local start = #prefix + 2
          local from = #prefix + 2
          local at = string_find(key, ":", from + 1, true)
          local end2 = (at or 0) - 1
          local cache = string_sub(key, start + 1, end2)
          channel = prefix .. "e:" .. cache
        until true
      end
      if channel == nil then
        return {err = "BADARG the key must be " .. prefix .. "e:<cache>:<key>. If it has another prefix, give the option prefix"}
      end
      if deadline ~= nil then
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
        if now2 > deadline then
          return {"late"}
        end
      end
      local setEntry
      -- setEntry
      do
        local staleFor = staleWhileRevalidate > staleIfError and staleWhileRevalidate or staleIfError
        repeat
          redis_call("PUBLISH", channel, key)
          local head = redis_pcall("GETRANGE", key, "0", "95")
          -- Text has no `err`, and looking is cheaper than a call of `type`.
          local head2 = head.err == nil and head or "?"
          local until2 = 0
          local isPlain
          if head2 == "" then
            isPlain = true
          else
            local _, _2, next = string_find(head2, "^1[VN]%d+,%d+([,|])")
            isPlain = next == "|" or next == "," and (string_match(head2, "^[^,]*,%d+,[^,|]*,[^,|]*(|)")) == "|"
          end
          if not isPlain then
            local either = version == nil and -1
            if not either then
              -- olderUntil
              do
                local floor, until3 = string_match(head2, "^1[VNT]%d+,%d+,[^,|]*,[^,|]*,([1-9]%d*),(%d+)|")
                local both = floor ~= nil and #until3 <= 16
                if both then
                  if floor == version then
                    both = false
                  else
                    local aNegative = string_sub(floor, 1, 1) == "-"
                    if aNegative ~= (string_sub(version, 1, 1) == "-") then
                      both = aNegative
                    else
                      local temp
                      if #floor == #version then
                        temp = floor < version
                      else
                        temp = #floor < #version
                      end
                      both = temp ~= aNegative
                    end
                  end
                end
                either = both and until3 * 1 or -1
              end
            end
            until2 = either
            if until2 < 0 then
              setEntry = setOver(key, payload, ttl, version, tags, {channel = channel, schema = schema, jitter = jitter, notFoundTtl = notFoundTtl, staleFor = staleFor, notBefore = notBefore})
              break
            end
          end
          repeat
            local missing = payload == "" or payload == "null"
            local longest = missing and math_min(ttl, notFoundTtl) or ttl
            local shortening = longest * jitter * math_random()
            local freshFor = longest - (shortening - shortening % 1)
            local life = missing and freshFor or freshFor + staleFor
            local labels = ""
            if (version or version or tags or schema) ~= nil then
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
              local until3 = version == nil and 0 or until2
              if version ~= nil and until3 < filledAt + life then
                until3 = filledAt + life
              end
              if until3 > filledAt + life then
                life = until3 - filledAt
              end
              local unversioned = version == nil and not missing
              -- labelFields
              do
                local schema2 = schema or ""
                local tags2 = tags or ""
                local version2 = version or version or ""
                if version2 == "" then
                  labels = schema2 == "" and tags2 == "" and "" or "," .. schema2 .. "," .. tags2
                else
                  local text = string_format("%d", until3)
                  -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
                  local digits2 = (until3 * until3 < 1000000000000000000 or #text > 11) and text or string_format("%.0f", until3)
                  labels = "," .. schema2 .. "," .. tags2 .. "," .. version2 .. (unversioned and ",0" or ",") .. digits2
                end
              end
            end
            if life <= 0 then
              redis_call("DEL", key)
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
          until true
          setEntry = "stored"
        until true
      end
      return {setEntry}
    end
  end
  do
    --- The name of the cache in a key that fits `ENTRY` or `TAG`.
    local function cacheIn(key, prefix)
      return cut(key, #prefix + 2, find(key, ":", #prefix + 2))
    end

    --- Gives a tag's present token, for the option `tags`. An entry is valid only while its tags keep their tokens.
    -- To give a cache tags of your own, or to delete one, follow the protocol's rules for tags.
    -- @param key The tag, `<prefix>t:<cache>:<tag>`.
    -- @param token Random, in case the tag needs a new token.
    -- @param keepFor As long as a load and then its entry can last.
    -- @returns `<label>=<token>`.
    local function tag(key, token, keepFor, options)
      if not fits(key, options.prefix, "t:[a-z0-9A-Z_.-]+:.") then
        return misfit(options.prefix, "t:[a-z0-9A-Z_.-]+:.")
      end
      local cache = cacheIn(key, options.prefix)
      local name = string_sub(key, #(options.prefix .. "t:" .. cache .. ":") + 1, #key)
      -- The ranges are spelt out, since %w follows the server's locale.
      local label = string_gsub(name, "[^A-Za-z0-9_.!~*'()-]", function(byte)
        return string_format("%%%02X", string_byte(byte))
      end)
      return label .. "=" .. currentToken(key, token, keepFor, options.notBefore)
    end

    scripts["simple.tag"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      local count = #ARGV
      if #KEYS ~= 1 then
        return {err = "BADARG simple.tag: expected EVALSHA sha1 1 key token keepFor [option value]..."}
      end
      local notBefore = 0
      local prefix = "bw:"
      if count ~= 2 then
        if count < 2 or count % 2 ~= 0 then
          return {err = "BADARG simple.tag: expected EVALSHA sha1 1 key token keepFor [option value]..."}
        end
        for at = 3, count, 2 do
          local option = string_lower(ARGV[at])
          local value = ARGV[at + 1]
          if option == "notbefore" then
            if value ~= "" then
              value = asInstant(value)
              if value == nil then
                return {err = "BADARG simple.tag: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
              end
              notBefore = value
            end
          elseif option == "prefix" then
            prefix = value
          else
            return {err = "BADARG simple.tag: there is no option \"" .. string_sub(option, 1, 40) .. "\"; it has notBefore, prefix"}
          end
          ARGV[at] = option
          for earlier = 3, at - 2, 2 do
            if ARGV[earlier] == option then
              return {err = "BADARG simple.tag: the option \"" .. string_sub(option, 1, 40) .. "\" is given twice"}
            end
          end
        end
      end
      local token = ARGV[1]
      token = #token <= 64 and (string_find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
      if token == nil then
        return {err = "BADARG simple.tag: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
      end
      local keepFor = ARGV[2]
      keepFor = wholeArgument(keepFor, 1, 315576000000)
      if keepFor == nil then
        return {err = "BADARG simple.tag: keepFor must be whole milliseconds, from 1 to ten years"}
      end
      return tag(KEYS[1], token, keepFor, {notBefore = notBefore, prefix = prefix})
    end
  end
  do
    --- The usual release, told without parsing the record: `owner` holds it, nobody waits, and the key can go.
    local function heldAlone(text, owner)
      if knownHead ~= nil and text == knownHead .. owner .. "|" then
        return true
      end
      local head, fence, ends, holder = string_match(text, "^(L1 held (%d+) (%d+) 0 )(.*)|$")
      if holder ~= owner or fence * 1 >= nowMicros() or now() >= ends * 1 then
        return false
      end
      knownHead = head
      return true
    end

    local function releaseLock(lock, owner, channel)
      local text = readRecord(lock)
      if text == false or not heldAlone(text, owner) then
        return releaseContended(lock, text, owner, channel)
      end
      redis_call("DEL", lock)
      return "released"
    end

    --- Gives up a lock, or a place in its queue. A holder that ran late cannot free its successor's lock.
    -- @param key The lock, `<prefix>l:<name>`.
    -- @returns 1 if you still held it.
    local function unlock(key, owner, options)
      if not fits(key, options.prefix, "l:.") then
        return misfit(options.prefix, "l:.")
      end
      local channel = options.prefix .. "locks"
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
        return {err = "NOPERM this user may not publish to " .. channel .. ": allow PUBLISH and the channel in its ACL"}
      end
      return releaseLock(key, owner, channel) == "released" and 1 or 0
    end

    scripts["simple.unlock"] = function(KEYS, ARGV)
      knownHead = nil
      clockMicros = nil
      clockMillis = nil
      local count = #ARGV
      if #KEYS ~= 1 then
        return {err = "BADARG simple.unlock: expected EVALSHA sha1 1 key owner [option value]..."}
      end
      local prefix = "bw:"
      if count ~= 1 then
        if count < 1 or count % 2 ~= 1 then
          return {err = "BADARG simple.unlock: expected EVALSHA sha1 1 key owner [option value]..."}
        end
        for at = 2, count, 2 do
          local option = string_lower(ARGV[at])
          local value = ARGV[at + 1]
          if option == "prefix" then
            prefix = value
          else
            return {err = "BADARG simple.unlock: there is no option \"" .. string_sub(option, 1, 40) .. "\"; it has prefix"}
          end
          ARGV[at] = option
          for earlier = 2, at - 2, 2 do
            if ARGV[earlier] == option then
              return {err = "BADARG simple.unlock: the option \"" .. string_sub(option, 1, 40) .. "\" is given twice"}
            end
          end
        end
      end
      local owner = ARGV[1]
      owner = #owner <= 64 and (string_find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
      if owner == nil then
        return {err = "BADARG simple.unlock: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
      end
      return unlock(KEYS[1], owner, {prefix = prefix})
    end
  end
end
-- tag
do
  do
    --- Deletes every entry that carries a tag, loads in flight included, by deleting the tag's token.
    -- @param tag The tag's key.
    local function deleteTag(tag, settings)
      redis_call("DEL", tag)
      publish(settings.channel, tag)
      return "deleted"
    end

    local function keysOfTagChannel(channel)
      local at = string_find(channel, "e:[^:]*$")
      return string_sub(channel, 1, at - 1) .. "t" .. string_sub(channel, at + 1, #channel) .. ":"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, channel)
      local settings = {channel = channel}
      for index = current, count do
        current = index
        KEYS[index] = deleteTag(KEYS[index], settings)
      end
    end

    scripts["tag.delete"] = function(KEYS, ARGV)
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG tag.delete: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 1 + count * 0 then
        return {err = "BADARG tag.delete: expected 1 shared argument(s), then 0 for each key"}
      end
      local channel = ARGV[1]
      channel = (string_find(channel, "e:[%w_.-]+$", 1)) ~= nil and channel or nil
      if channel == nil then
        return {err = "BADARG tag.delete: channel must be `<prefix>e:<cache>`, where each key is `<prefix>t:<cache>:<tag>`"}
      end
      local start = keysOfTagChannel(channel)
      for index = 1, count do
        if not ((string_find(KEYS[index], start, 1, true)) == 1) then
          return {err = "BADARG tag.delete: channel must be `<prefix>e:<cache>`, where each key is `<prefix>t:<cache>:<tag>`"}
        end
      end
      if not (redis_acl_check_cmd == nil or redis_acl_check_cmd("PUBLISH", channel, "")) then
        return {err = "NOPERM tag.delete: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, channel)
        if ok then
          break
        end
        KEYS[current] = keyFailure("tag.delete", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Adds a cache to the list of those that have tags, by which a tag is deleted in every cache. Call it after `ensure`
    -- has made a token and before you use it, so that whoever finds the list lost will find the token by a scan.
    -- @param list The list, `<prefix>g:tagged`.
    -- @param name The cache's name, or a scan's mark: `?<time>` before it, and `!<time>` after it has added what it found.
    local function enlist(list, name)
      redis_call("HSET", list, name, "")
      return "listed"
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride)
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 1
        local name = ARGV[at]
        KEYS[index] = enlist(KEYS[index], name)
      end
    end

    scripts["tag.enlist"] = function(KEYS, ARGV)
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG tag.enlist: expected 1 to 1000 keys"}
      end
      local stride = 1
      if #ARGV ~= 0 + count then
        if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG tag.enlist: expected 0 shared argument(s), then 1 for each key"}
        end
        stride = 0
      end
      local name
      local nameText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 1, (count - 1) * stride + 1, 1 do
        if ARGV[at] ~= nameText then
          nameText = ARGV[at]
          name = nameText
          name = #name <= 16384 and (string_find(name, "^[!-+.-{}~-]*$", 1)) ~= nil and name or nil
          if name == nil then
            return {err = "BADARG tag.enlist: name must be up to 16,384 printable ASCII characters, without space, `,` or `|`"}
          end
        end
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
        if ok then
          break
        end
        KEYS[current] = keyFailure("tag.enlist", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Returns a tag's token, making one if it has none. Call it before the load and store the token with the
    -- entry, which is valid only while the tag's key still holds that token. Losing the key is therefore safe.
    -- @param tag The tag's key.
    -- @param candidate The random part of a new token.
    -- @param keepFor The token lives at least this long from now: as long as the entry can.
    local function ensure(tag, candidate, keepFor, settings)
      return currentToken(tag, candidate, keepFor, settings.notBefore)
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count, stride, notBefore)
      local settings = {notBefore = notBefore}
      for index = current, count do
        current = index
        local at = (index - 1) * stride + 2
        local candidate = ARGV[at]
        local keepFor = ARGV[at + 1]
        KEYS[index] = ensure(KEYS[index], candidate, keepFor, settings)
      end
    end

    scripts["tag.ensure"] = function(KEYS, ARGV)
      clockMillis = nil
      clockMicros = nil
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG tag.ensure: expected 1 to 1000 keys"}
      end
      local stride = 2
      if #ARGV ~= 1 + count * 2 then
        if #ARGV ~= 4 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
          return {err = "BADARG tag.ensure: expected 1 shared argument(s), then 2 for each key"}
        end
        stride = 0
      end
      local notBefore = ARGV[1]
      notBefore = asInstant(notBefore)
      if notBefore == nil then
        return {err = "BADARG tag.ensure: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
      end
      local candidate
      local candidateText
      local keepFor
      local keepForText
      -- Nothing can be undone, so every key's arguments are checked before the first key runs.
      for at = 2, (count - 1) * stride + 2, 2 do
        if ARGV[at] ~= candidateText then
          candidateText = ARGV[at]
          candidate = candidateText
          candidate = #candidate <= 64 and (string_find(candidate, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and candidate or nil
          if candidate == nil then
            return {err = "BADARG tag.ensure: candidate must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
          end
        end
        if ARGV[at + 1] ~= keepForText then
          keepForText = ARGV[at + 1]
          keepFor = keepForText
          keepFor = wholeArgument(keepFor, 1, 315576000000)
          if keepFor == nil then
            return {err = "BADARG tag.ensure: keepFor must be whole milliseconds, from 1 to ten years"}
          end
        end
        ARGV[at + 1] = keepFor
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count, stride, notBefore)
        if ok then
          break
        end
        KEYS[current] = keyFailure("tag.ensure", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
  do
    --- Lists the caches that have tags. The list is complete only if it has both marks of one scan, whose time is not
    -- before the node's `notBefore`.
    -- @param list The list, `<prefix>g:tagged`.
    -- @returns Caches' names, and scans' marks.
    local function listed(list)
      local fields = redis_call("HGETALL", list)
      local names = {}
      do
        local at = 0
        while at < #fields do
          names[#names + 1] = fields[at + 1]
          at = at + 2
        end
      end
      return names
    end

    --- Runs the keys from `current` on, and puts each one's reply in its place.
    local function run(KEYS, ARGV, count)
      for index = current, count do
        current = index
        KEYS[index] = listed(KEYS[index])
      end
    end

    scripts["tag.listed"] = function(KEYS, ARGV)
      current = 1
      local count = #KEYS
      if count < 1 or count > 1000 then
        return {err = "BADARG tag.listed: expected 1 to 1000 keys"}
      end
      if #ARGV ~= 0 + count * 0 then
        return {err = "BADARG tag.listed: expected 0 shared argument(s), then 0 for each key"}
      end
      while current <= count do
        local ok, thrown = pcall(run, KEYS, ARGV, count)
        if ok then
          break
        end
        KEYS[current] = keyFailure("tag.listed", thrown)
        current = current + 1
      end
      return KEYS
    end
  end
end
return scripts
end

local scripts

local function register(script, name, flags)
  redis.register_function{function_name = name, flags = flags, callback = function(keys, args)
    scripts = scripts or defineScripts()
    return scripts[script](keys, args)
  end}
end

register("behind.bar", "breakwater_d2d3fd3d94c4_behind_bar", {"allow-oom"})
register("behind.discard", "breakwater_d2d3fd3d94c4_behind_discard", {"allow-oom"})
register("behind.inspect", "breakwater_d2d3fd3d94c4_behind_inspect", {"no-writes"})
register("behind.listAside", "breakwater_d2d3fd3d94c4_behind_listAside", {"no-writes"})
register("behind.peek", "breakwater_d2d3fd3d94c4_behind_peek", {"no-writes"})
register("behind.put", "breakwater_d2d3fd3d94c4_behind_put", {})
register("behind.renew", "breakwater_d2d3fd3d94c4_behind_renew", {"allow-oom"})
register("behind.reserve", "breakwater_d2d3fd3d94c4_behind_reserve", {})
register("behind.retry", "breakwater_d2d3fd3d94c4_behind_retry", {"allow-oom"})
register("behind.settle", "breakwater_d2d3fd3d94c4_behind_settle", {"allow-oom"})
register("behind.take", "breakwater_d2d3fd3d94c4_behind_take", {"allow-oom"})
register("behind.update", "breakwater_d2d3fd3d94c4_behind_update", {})
register("bloom.abandon", "breakwater_d2d3fd3d94c4_bloom_abandon", {"allow-oom"})
register("bloom.add", "breakwater_d2d3fd3d94c4_bloom_add", {"allow-oom"})
register("bloom.begin", "breakwater_d2d3fd3d94c4_bloom_begin", {})
register("bloom.clear", "breakwater_d2d3fd3d94c4_bloom_clear", {"allow-oom"})
register("bloom.distrust", "breakwater_d2d3fd3d94c4_bloom_distrust", {"allow-oom"})
register("bloom.has", "breakwater_d2d3fd3d94c4_bloom_has", {"allow-oom"})
register("bloom.info", "breakwater_d2d3fd3d94c4_bloom_info", {"allow-oom"})
register("bloom.merge", "breakwater_d2d3fd3d94c4_bloom_merge", {"allow-oom"})
register("bloom.renew", "breakwater_d2d3fd3d94c4_bloom_renew", {"allow-oom"})
register("copy.claim", "breakwater_d2d3fd3d94c4_copy_claim", {})
register("copy.drop", "breakwater_d2d3fd3d94c4_copy_drop", {"allow-oom"})
register("copy.fill", "breakwater_d2d3fd3d94c4_copy_fill", {})
register("copy.names", "breakwater_d2d3fd3d94c4_copy_names", {"no-writes"})
register("definition.declare", "breakwater_d2d3fd3d94c4_definition_declare", {})
register("definition.retire", "breakwater_d2d3fd3d94c4_definition_retire", {})
register("entry.abandon", "breakwater_d2d3fd3d94c4_entry_abandon", {"allow-oom"})
register("entry.beginWrite", "breakwater_d2d3fd3d94c4_entry_beginWrite", {"allow-oom"})
register("entry.claim", "breakwater_d2d3fd3d94c4_entry_claim", {"allow-oom"})
register("entry.delete", "breakwater_d2d3fd3d94c4_entry_delete", {"allow-oom"})
register("entry.expel", "breakwater_d2d3fd3d94c4_entry_expel", {"allow-oom"})
register("entry.fill", "breakwater_d2d3fd3d94c4_entry_fill", {})
register("entry.finishWrite", "breakwater_d2d3fd3d94c4_entry_finishWrite", {"allow-oom"})
register("entry.forget", "breakwater_d2d3fd3d94c4_entry_forget", {"allow-oom"})
register("entry.getOrClaim", "breakwater_d2d3fd3d94c4_entry_getOrClaim", {"allow-oom"})
register("entry.hold", "breakwater_d2d3fd3d94c4_entry_hold", {})
register("entry.markStale", "breakwater_d2d3fd3d94c4_entry_markStale", {"allow-oom"})
register("entry.renew", "breakwater_d2d3fd3d94c4_entry_renew", {})
register("entry.set", "breakwater_d2d3fd3d94c4_entry_set", {})
register("fleet.hottest", "breakwater_d2d3fd3d94c4_fleet_hottest", {"no-writes"})
register("fleet.merge", "breakwater_d2d3fd3d94c4_fleet_merge", {})
register("fleet.report", "breakwater_d2d3fd3d94c4_fleet_report", {"allow-oom"})
register("fleet.reports", "breakwater_d2d3fd3d94c4_fleet_reports", {"no-writes"})
register("lock.acquire", "breakwater_d2d3fd3d94c4_lock_acquire", {})
register("lock.extend", "breakwater_d2d3fd3d94c4_lock_extend", {"allow-oom"})
register("lock.inspect", "breakwater_d2d3fd3d94c4_lock_inspect", {"no-writes"})
register("lock.release", "breakwater_d2d3fd3d94c4_lock_release", {"allow-oom"})
register("lock.reset", "breakwater_d2d3fd3d94c4_lock_reset", {"allow-oom"})
register("lock.unpin", "breakwater_d2d3fd3d94c4_lock_unpin", {"allow-oom"})
register("origin.leave", "breakwater_d2d3fd3d94c4_origin_leave", {})
register("origin.renew", "breakwater_d2d3fd3d94c4_origin_renew", {})
register("replica.mark", "breakwater_d2d3fd3d94c4_replica_mark", {"allow-oom"})
register("simple.abandon", "breakwater_d2d3fd3d94c4_simple_abandon", {"allow-oom"})
register("simple.copies", "breakwater_d2d3fd3d94c4_simple_copies", {"no-writes"})
register("simple.delete", "breakwater_d2d3fd3d94c4_simple_delete", {"allow-oom"})
register("simple.dropCopy", "breakwater_d2d3fd3d94c4_simple_dropCopy", {"allow-oom"})
register("simple.extend", "breakwater_d2d3fd3d94c4_simple_extend", {"allow-oom"})
register("simple.fill", "breakwater_d2d3fd3d94c4_simple_fill", {})
register("simple.fillCopy", "breakwater_d2d3fd3d94c4_simple_fillCopy", {})
register("simple.get", "breakwater_d2d3fd3d94c4_simple_get", {"allow-oom"})
register("simple.getCopy", "breakwater_d2d3fd3d94c4_simple_getCopy", {"allow-oom"})
register("simple.lock", "breakwater_d2d3fd3d94c4_simple_lock", {})
register("simple.notBefore", "breakwater_d2d3fd3d94c4_simple_notBefore", {"no-writes"})
register("simple.owner", "breakwater_d2d3fd3d94c4_simple_owner", {"no-writes"})
register("simple.renew", "breakwater_d2d3fd3d94c4_simple_renew", {})
register("simple.set", "breakwater_d2d3fd3d94c4_simple_set", {})
register("simple.tag", "breakwater_d2d3fd3d94c4_simple_tag", {})
register("simple.unlock", "breakwater_d2d3fd3d94c4_simple_unlock", {"allow-oom"})
register("tag.delete", "breakwater_d2d3fd3d94c4_tag_delete", {"allow-oom"})
register("tag.enlist", "breakwater_d2d3fd3d94c4_tag_enlist", {})
register("tag.ensure", "breakwater_d2d3fd3d94c4_tag_ensure", {})
register("tag.listed", "breakwater_d2d3fd3d94c4_tag_listed", {"no-writes"})
