-- behind.take, generated from lua-src/behind/take.ts
--
-- Takes the shard's lease and reads the rows at the front of its queue, and up to four set-aside rows that are
-- due another try. They all stay until `settle`. Both lists are empty if another flusher holds the lease.
--
-- EVALSHA sha1 numkeys key... leaseFor retryAfter (owner mostRows mostBytes)...
--
-- KEYS, 1 to 1000:
--   key: The shard.
-- ARGV, once:
--   leaseFor: whole milliseconds, from 1 to ten years. How long the lease lasts unless it is renewed.
--   retryAfter: whole milliseconds, from 1 to ten years. How long a row stays aside before it is tried again.
-- ARGV, for each key:
--   owner: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The flusher's token, new for each batch.
--   mostRows: a whole number from 0 to 2^53 - 1. The most pending rows to read, up to 10,000.
--   mostBytes: a whole number from 0 to 2^53 - 1. The most bytes of ids and payloads to read. A first row may be larger.
-- Reply, an array with an error or one of these for each key:
--   [pending: [id: string, keyType: string, version: number, schema: string, failure: string, payload: string][], aside: [id: string, keyType: string, version: number, schema: string, failure: string, payload: string][]]

local MOST_TAKEN = 10000

--- Ends this key's run with a BADARG error. Earlier writes are not undone, so refuse first.
local function refuse(message)
    error("BADARG " .. message, 0)
end

--- Whether `redis.pcall` failed.
local function isError(reply)
    return type(reply) == "table" and reply.err ~= nil
end

--- Unlike an entry, a shard cannot be loaded again, so what is not understood is left as it is.
local function unreadable()
    error("UNREADABLE the write-behind shard holds another format", 0)
end

local EMPTY_STATE = "1,0,0,0,0,0,0,0,0,0,0,"
local STATE = "^1,(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),([%w_-]*)$"

--- The value of digits that a pattern has matched.
local function exact(matched)
    local value = tonumber(matched)
    return value < 9007199254740992 and value or unreadable()
end

local function readShard(key)
    local raw = redis.pcall("HGET", key, "state")
    -- TYPE raises the error again if the cause was a missing permission for the key.
    if (raw == false or isError(raw)) and redis.call("TYPE", key).ok ~= "none" then
        unreadable()
    end
    local version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner = string.match(raw == false and EMPTY_STATE or raw, STATE)
    if owner == nil then
        unreadable()
    end
    return {
        key = key,
        lastVersion = exact(version),
        bytes = exact(bytes),
        deferrals = exact(deferrals),
        pending = {
            name = "p",
            size = exact(size),
            head = exact(head),
            tail = exact(tail)
        },
        aside = {
            name = "a",
            size = exact(asideSize),
            head = exact(asideHead),
            tail = exact(asideTail)
        },
        leaseEnds = exact(leaseEnds),
        owner = owner
    }
end

local clockMillis
local clockMicros

--- Microseconds since 1970 on Redis's clock. All keys of one command see the same time.
local function nowMicros()
    if clockMicros == nil then
        local time = redis.call("TIME")
        clockMicros = tonumber(time[1]) * 1000000 + tonumber(time[2])
    end
    return clockMicros
end

--- Whole milliseconds since 1970 on Redis's clock.
local function now()
    if clockMillis == nil then
        clockMillis = math.floor(nowMicros() / 1000)
    end
    return clockMillis
end

local function leaseLeft(shard)
    return math.max(
        shard.leaseEnds - now(),
        0
    )
end

--- No call looks at more empty places than this in a row, so that none stalls Redis.
local MOST_EMPTY = 1000
local BILLION = 1000000000
local lastSmall = 0
local lastSmallDigits = "0"
local lastLarge = 0
local lastLargeDigits = ""

--- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
local function digits(whole)
    -- "%d" is several times faster than "%.0f", but is only sure to hold 32 bits.
    -- The latest of each size is kept: a life is often written twice, and all keys of a command share the time.
    if whole < BILLION then
        if whole ~= lastSmall then
            lastSmall = whole
            lastSmallDigits = string.format(whole > -BILLION and "%d" or "%.0f", whole)
        end
        return lastSmallDigits
    end
    if whole ~= lastLarge then
        local low = whole % BILLION
        lastLarge = whole
        lastLargeDigits = string.format("%d%09d", (whole - low) / BILLION, low)
    end
    return lastLargeDigits
end

--- Moves the head past empty places.
local function trim(shard, queue)
    if queue.size == 0 then
        queue.head = queue.tail
    end
    local ____end = math.min(queue.tail, queue.head + MOST_EMPTY)
    while queue.head < ____end and redis.call(
        "HEXISTS",
        shard.key,
        queue.name .. digits(queue.head)
    ) == 0 do
        queue.head = queue.head + 1
    end
end

--- Where `part` first occurs at or after `from`, counting from 0, or -1.
local function find(text, part, from)
    local at = string.find(text, part, from + 1, true)
    return (at or 0) - 1
end

--- `wholeNumber` of the text from `start` up to `end`, where the text ends or a non-digit stands.
local function wholeNumberIn(text, start, ____end)
    local decimal = string.match(text, "^%d+", start + 1)
    if decimal == nil or #decimal ~= ____end - start or #decimal > 16 then
        return nil
    end
    return tonumber(decimal)
end

--- The value of 1 to 16 decimal digits, or `undefined` for any other text.
local function wholeNumber(text)
    return wholeNumberIn(text, 0, #text)
end

--- The text from `start` up to, but not including, `end`. Both count from 0 and are not negative.
local function cut(text, start, ____end)
    return string.sub(text, start + 1, ____end)
end

local function readPlace(shard, queue, place)
    local raw = redis.call(
        "HGET",
        shard.key,
        queue.name .. digits(place)
    )
    if raw == false then
        return nil
    end
    local bar = find(raw, "|", 0)
    local since = wholeNumber(cut(
        raw,
        0,
        math.max(bar, 0)
    )) or unreadable()
    return {
        since = since,
        id = cut(raw, bar + 1, #raw)
    }
end

local function readRow(shard, id)
    local raw = redis.call("HGET", shard.key, "k:" .. id)
    if raw == false then
        return nil
    end
    local header, version, queue, place, keyType, token, schema, failure = string.match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)")
    if header == nil then
        unreadable()
    end
    return {
        id = id,
        version = exact(version),
        queue = queue,
        place = exact(place),
        keyType = keyType,
        token = token,
        schema = schema,
        failure = failure,
        payload = cut(raw, #header, #raw)
    }
end

--- Calls `visit` for each row from place `from` on until it returns false. Returns the place to go on from.
local function walk(shard, queue, from, visit)
    local at = math.max(from, queue.head)
    local empty = 0
    while at < queue.tail and empty < MOST_EMPTY do
        local place = readPlace(shard, queue, at)
        if place == nil then
            empty = empty + 1
        elseif not visit(
            readRow(shard, place.id) or unreadable(),
            place.since
        ) then
            break
        end
        at = at + 1
    end
    return at
end

local function sizeOf(row)
    return #row.id + #row.payload
end

local function replyOf(row)
    return {
        row.id,
        row.keyType,
        row.version,
        row.schema,
        row.failure,
        row.payload
    }
end

local MOST_RETRIED = 4

--- Flushing is what frees a full Redis, which lets a script write only once it has run a delete.
local function allowWhenFull(shard)
    redis.call("HDEL", shard.key, "")
end

local function saveShard(shard)
    local ____shard_0 = shard
    local pending = ____shard_0.pending
    local aside = ____shard_0.aside
    local state = string.format(
        "1,%.0f,%.0f,%.0f,%.0f,%.0f,%.0f,%.0f,%.0f,%.0f,%.0f,%s",
        shard.lastVersion,
        shard.bytes,
        shard.deferrals,
        pending.size,
        pending.head,
        pending.tail,
        aside.size,
        aside.head,
        aside.tail,
        shard.leaseEnds,
        shard.owner
    )
    redis.call("HSET", shard.key, "state", state)
end

--- Takes the shard's lease and reads the rows at the front of its queue, and up to four set-aside rows that are
-- due another try. They all stay until `settle`. Both lists are empty if another flusher holds the lease.
-- 
-- @param key The shard.
-- @param owner The flusher's token, new for each batch.
-- @param mostRows The most pending rows to read, up to 10,000.
-- @param mostBytes The most bytes of ids and payloads to read. A first row may be larger.
-- @allowOom
local function take(key, owner, mostRows, mostBytes, settings)
    if mostRows > MOST_TAKEN then
        refuse("mostRows must be at most 10,000")
    end
    local shard = readShard(key)
    local pending = {}
    local aside = {}
    if shard.pending.size + shard.aside.size == 0 then
        return {pending, aside}
    end
    if shard.owner ~= owner and leaseLeft(shard) > 0 then
        return {pending, aside}
    end
    trim(shard, shard.pending)
    trim(shard, shard.aside)
    local bytes = 0
    walk(
        shard,
        shard.pending,
        0,
        function(row)
            if #pending >= mostRows or bytes > 0 and bytes + sizeOf(row) > mostBytes then
                return false
            end
            bytes = bytes + sizeOf(row)
            pending[#pending + 1] = replyOf(row)
            return true
        end
    )
    walk(
        shard,
        shard.aside,
        0,
        function(row, since)
            if #aside >= MOST_RETRIED or now() - since < settings.retryAfter then
                return false
            end
            aside[#aside + 1] = replyOf(row)
            return true
        end
    )
    if #pending + #aside > 0 then
        shard.owner = owner
        shard.leaseEnds = now() + settings.leaseFor
    end
    allowWhenFull(shard)
    saveShard(shard)
    return {pending, aside}
end

local function wholeArgument(raw, least, most)
    -- Settings that are off are 0, and a command for one key spends most of its time on settings.
    if raw == "0" and least == 0 then
        return 0
    end
    local text = string.match(raw, "^%d+$")
    if text == nil then
        return nil
    end
    local value = tonumber(raw)
    return value >= least and value <= most and value or nil
end

local function asLifetime(raw)
    return wholeArgument(raw, 1, 315576000000)
end

local function asToken(raw)
    if #raw > 64 then
        return nil
    end
    local text = string.match(raw, "^[%w_-]+$")
    return text
end

local function asCount(raw)
    return wholeArgument(raw, 0, 9007199254740991)
end

--- Puts one key's failure in its place in the reply, with the error code first.
local function keyFailure(script, thrown)
    -- Lua's own errors, and some from Redis 6, begin with a position.
    local text = string.gsub(
        isError(thrown) and thrown.err or tostring(thrown),
        "^@?user_%a+: ?%d+: %-?",
        ""
    )
    local code, cause = string.match(text, "^(%u%u+) (.*)$")
    if code == nil then
        return {err = "ERR " .. script .. ": " .. text}
    end
    return {err = code == "BADARG" and "BADARG " .. script .. ": " .. cause or text}
end

local function main()
    local count = #KEYS
    if count < 1 or count > 1000 then
        return {err = "BADARG behind.take: expected 1 to 1000 keys"}
    end
    if #ARGV ~= 2 + count * 3 then
        return {err = "BADARG behind.take: expected 2 shared argument(s), then 3 for each key"}
    end
    local raw
    local value
    local settings = {leaseFor = ARGV[1], retryAfter = ARGV[2]}
    raw = ARGV[1]
    value = asLifetime(raw)
    if value == nil then
        return {err = "BADARG behind.take: leaseFor must be whole milliseconds, from 1 to ten years"}
    end
    settings.leaseFor = value
    raw = ARGV[2]
    value = asLifetime(raw)
    if value == nil then
        return {err = "BADARG behind.take: retryAfter must be whole milliseconds, from 1 to ten years"}
    end
    settings.retryAfter = value
    local ownerText
    local ownerValue
    local mostRowsText
    local mostRowsValue
    local mostBytesText
    local mostBytesValue
    -- Nothing can be undone, so every key's arguments are checked before the first key runs.
    for at = 2, 2 + (count - 1) * 3, 3 do
        if ARGV[at + 1] ~= ownerText then
            raw = ARGV[at + 1]
            value = asToken(raw)
            if value == nil then
                return {err = "BADARG behind.take: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
            end
            ownerValue = value
            ownerText = raw
        end
        ARGV[at + 1] = ownerValue
        if ARGV[at + 2] ~= mostRowsText then
            raw = ARGV[at + 2]
            value = asCount(raw)
            if value == nil then
                return {err = "BADARG behind.take: mostRows must be a whole number from 0 to 2^53 - 1"}
            end
            mostRowsValue = value
            mostRowsText = raw
        end
        ARGV[at + 2] = mostRowsValue
        if ARGV[at + 3] ~= mostBytesText then
            raw = ARGV[at + 3]
            value = asCount(raw)
            if value == nil then
                return {err = "BADARG behind.take: mostBytes must be a whole number from 0 to 2^53 - 1"}
            end
            mostBytesValue = value
            mostBytesText = raw
        end
        ARGV[at + 3] = mostBytesValue
    end
    local replies = {}
    for index = 1, count do
        local at = 2 + (index - 1) * 3
        local ok, reply = pcall(
            take,
            KEYS[index],
            ARGV[at + 1],
            ARGV[at + 2],
            ARGV[at + 3],
            settings
        )
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("behind.take", reply)
        end
    end
    return replies
end

return main()