-- behind.discard, generated from lua-src/behind/discard.ts
--
-- Drops a row that was set aside, for good. Its entry may hold the dropped value, so call this between
-- `entry.beginWrite` and an `entry.finishWrite` that deletes.
--
-- EVALSHA sha1 numkeys key... (id)...
--
-- KEYS, 1 to 1000:
--   key: The shard.
-- ARGV, for each key:
--   id: any bytes, the empty string included. The row's key, as text.
-- Reply, an array with an error or one of these for each key:
--   "discarded"
--   "not-aside"

--- Whether `redis.pcall` failed.
local function isError(reply)
    return type(reply) == "table" and reply.err ~= nil
end

--- Unlike an entry, a shard cannot be loaded again, so what is not understood is left as it is.
local function unreadable()
    error("UNREADABLE the write-behind shard holds another format", 0)
end

local EMPTY_STATE = "1,0,0,0,0,0,0,0,0,0,0,"

--- The value of 1 to 16 decimal digits, or `undefined` for any other text.
local function wholeNumber(text)
    local decimal = string.match(text, "^%d+$")
    if decimal == nil or #decimal > 16 then
        return nil
    end
    return tonumber(decimal)
end

local function readShard(key)
    local raw = redis.pcall("HGET", key, "state")
    -- TYPE raises the error again if the cause was a missing permission for the key.
    if (raw == false or isError(raw)) and redis.call("TYPE", key).ok ~= "none" then
        unreadable()
    end
    local list, owner = string.match(raw == false and EMPTY_STATE or raw, "^1,([%d,]+,)([%w_-]*)$")
    if list == nil then
        unreadable()
    end
    local numbers = {}
    for field in string.gmatch(list, "(%d*),") do
        numbers[#numbers + 1] = wholeNumber(field) or unreadable()
    end
    if #numbers ~= 10 then
        unreadable()
    end
    local function at(index)
        return numbers[index + 1]
    end
    return {
        key = key,
        lastVersion = at(0),
        bytes = at(1),
        deferrals = at(2),
        pending = {
            name = "p",
            size = at(3),
            head = at(4),
            tail = at(5)
        },
        aside = {
            name = "a",
            size = at(6),
            head = at(7),
            tail = at(8)
        },
        leaseEnds = at(9),
        owner = owner
    }
end

--- The text from `start` up to, but not including, `end`. Both count from 0 and are not negative.
local function cut(text, start, ____end)
    return string.sub(text, start + 1, ____end)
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
        version = wholeNumber(version) or unreadable(),
        queue = queue,
        place = wholeNumber(place) or unreadable(),
        keyType = keyType,
        token = token,
        schema = schema,
        failure = failure,
        payload = cut(raw, #header, #raw)
    }
end

--- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
local function digits(whole)
    return string.format("%.0f", whole)
end

--- No call looks at more empty places than this in a row, so that none stalls Redis.
local MOST_EMPTY = 1000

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

local function dequeue(shard, row)
    local queue = row.queue == "p" and shard.pending or shard.aside
    redis.call(
        "HDEL",
        shard.key,
        queue.name .. digits(row.place)
    )
    queue.size = math.max(queue.size - 1, 0)
    if row.place == queue.head or queue.size == 0 then
        trim(shard, queue)
    end
end

local function sizeOf(row)
    return #row.id + #row.payload
end

local function removeRow(shard, row)
    dequeue(shard, row)
    redis.call("HDEL", shard.key, "k:" .. row.id)
    shard.bytes = math.max(
        shard.bytes - sizeOf(row),
        0
    )
end

local function saveShard(shard)
    local ____shard_0 = shard
    local pending = ____shard_0.pending
    local aside = ____shard_0.aside
    local state = string.format(
        "1,%.0f,%.0f,%.0f,%.0f,%.0f,%.0f,%.0f,%.0f,%.0f,%s,%s",
        shard.lastVersion,
        shard.bytes,
        shard.deferrals,
        pending.size,
        pending.head,
        pending.tail,
        aside.size,
        aside.head,
        aside.tail,
        digits(shard.leaseEnds),
        shard.owner
    )
    redis.call("HSET", shard.key, "state", state)
end

--- Drops a row that was set aside, for good. Its entry may hold the dropped value, so call this between
-- `entry.beginWrite` and an `entry.finishWrite` that deletes.
-- 
-- @param key The shard.
-- @param id The row's key, as text.
-- @allowOom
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
        return {err = (("ERR " .. script) .. ": ") .. text}
    end
    return {err = code == "BADARG" and (("BADARG " .. script) .. ": ") .. cause or text}
end

local function main()
    local count = #KEYS
    if count < 1 or count > 1000 then
        return {err = "BADARG behind.discard: expected 1 to 1000 keys"}
    end
    if #ARGV ~= count * 1 then
        return {err = "BADARG behind.discard: expected 0 shared argument(s), then 1 for each key"}
    end
    local replies = {}
    for index = 1, count do
        local at = (index - 1) * 1
        local ok, reply = pcall(discard, KEYS[index], ARGV[at + 1])
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("behind.discard", reply)
        end
    end
    return replies
end

return main()