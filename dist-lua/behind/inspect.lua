-- behind.inspect, generated from lua-src/behind/inspect.ts
--
-- Counts a shard's rows, at a cost that does not depend on their number.
--
-- EVALSHA sha1 numkeys key...
--
-- KEYS, 1 to 1000:
--   key: The shard.
-- Reply, an array with an error or one of these for each key:
--   [pending: number, setAside: number, bytes: number, pendingFor: number, asideFor: number, leaseLeft: number, head: number, tail: number, deferrals: number]
-- `pendingFor` and `asideFor` are how long the first row of each queue has waited. `head` and `tail`
-- are places in the pending queue, and `deferrals` counts the rows sent to its back unflushed.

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

local function waited(shard, queue, otherwiseSince)
    if queue.size == 0 then
        return 0
    end
    local ____now_result_2 = now()
    local ____opt_0 = readPlace(shard, queue, queue.head)
    return math.max(____now_result_2 - (____opt_0 and ____opt_0.since or otherwiseSince), 0)
end

local function leaseLeft(shard)
    return math.max(
        shard.leaseEnds - now(),
        0
    )
end

--- Counts a shard's rows, at a cost that does not depend on their number.
-- 
-- @param key The shard.
-- @returns `pendingFor` and `asideFor` are how long the first row of each queue has waited. `head` and `tail`
-- are places in the pending queue, and `deferrals` counts the rows sent to its back unflushed.
local function inspect(key)
    local shard = readShard(key)
    local pending = shard.pending
    local aside = shard.aside
    return {
        pending.size,
        aside.size,
        shard.bytes,
        waited(
            shard,
            pending,
            now()
        ),
        waited(shard, aside, 0),
        leaseLeft(shard),
        pending.head,
        pending.tail,
        shard.deferrals
    }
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
        return {err = "BADARG behind.inspect: expected 1 to 1000 keys"}
    end
    if #ARGV ~= 0 then
        return {err = "BADARG behind.inspect: expected 0 shared argument(s), then 0 for each key"}
    end
    local replies = {}
    for index = 1, count do
        local ok, reply = pcall(inspect, KEYS[index])
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("behind.inspect", reply)
        end
    end
    return replies
end

return main()