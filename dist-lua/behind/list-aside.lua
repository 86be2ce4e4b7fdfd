-- behind.listAside, generated from lua-src/behind/list-aside.ts
--
-- Reads a page of the rows that are set aside. A row that is tried again meanwhile may appear twice.
--
-- EVALSHA sha1 numkeys key... (cursor)...
--
-- KEYS, 1 to 1000:
--   key: The shard.
-- ARGV, for each key:
--   cursor: a whole number from 0 to 2^53 - 1. 0, and then the cursor of the last reply until that is 0.
-- Reply, an array with an error or one of these for each key:
--   [cursor: number, rows: [id: string, keyType: string, version: number, schema: string, failure: string, payload: string][]]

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

local PAGE_ROWS = 100
local PAGE_BYTES = 262144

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

--- Reads a page of the rows that are set aside. A row that is tried again meanwhile may appear twice.
-- 
-- @param key The shard.
-- @param cursor 0, and then the cursor of the last reply until that is 0.
local function listAside(key, cursor)
    local shard = readShard(key)
    local rows = {}
    local bytes = 0
    local reached = walk(
        shard,
        shard.aside,
        cursor,
        function(row)
            if #rows >= PAGE_ROWS or bytes >= PAGE_BYTES then
                return false
            end
            bytes = bytes + sizeOf(row)
            rows[#rows + 1] = replyOf(row)
            return true
        end
    )
    return {reached < shard.aside.tail and reached or 0, rows}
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
        return {err = "BADARG behind.listAside: expected 1 to 1000 keys"}
    end
    if #ARGV ~= count * 1 then
        return {err = "BADARG behind.listAside: expected 0 shared argument(s), then 1 for each key"}
    end
    local raw
    local value
    local cursorText
    local cursorValue
    -- Nothing can be undone, so every key's arguments are checked before the first key runs.
    for at = 0, (count - 1) * 1, 1 do
        if ARGV[at + 1] ~= cursorText then
            raw = ARGV[at + 1]
            value = asCount(raw)
            if value == nil then
                return {err = "BADARG behind.listAside: cursor must be a whole number from 0 to 2^53 - 1"}
            end
            cursorValue = value
            cursorText = raw
        end
        ARGV[at + 1] = cursorValue
    end
    local replies = {}
    for index = 1, count do
        local at = (index - 1) * 1
        local ok, reply = pcall(listAside, KEYS[index], ARGV[at + 1])
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("behind.listAside", reply)
        end
    end
    return replies
end

return main()