-- behind.peek, generated from lua-src/behind/peek.ts
--
-- Reads the change to a key that the database may not have yet, pending or set aside. Ask after claiming an
-- entry and before loading it.
--
-- EVALSHA sha1 numkeys key... (id)...
--
-- KEYS, 1 to 1000:
--   key: The shard.
-- ARGV, for each key:
--   id: any bytes, the empty string included. The changed key, as text.
-- Reply, an array with an error or one of these for each key:
--   [id: string, keyType: string, version: number, schema: string, failure: string, payload: string]
--   null

--- Unlike an entry, a shard cannot be loaded again, so what is not understood is left as it is.
local function unreadable()
    error("UNREADABLE the write-behind shard holds another format", 0)
end

--- The value of digits that a pattern has matched.
local function exact(matched)
    local value = tonumber(matched)
    return value < 9007199254740992 and value or unreadable()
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

--- Whether `redis.pcall` failed.
local function isError(reply)
    return type(reply) == "table" and reply.err ~= nil
end

local EMPTY_STATE = "1,0,0,0,0,0,0,0,0,0,0,"
local STATE = "^1,(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),([%w_-]*)$"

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

--- Reads the change to a key that the database may not have yet, pending or set aside. Ask after claiming an
-- entry and before loading it.
-- 
-- @param key The shard.
-- @param id The changed key, as text.
local function peek(key, id)
    local row = readRow(
        readShard(key),
        id
    )
    local ____temp_0
    if row == nil then
        ____temp_0 = false
    else
        ____temp_0 = replyOf(row)
    end
    return ____temp_0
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
        return {err = "BADARG behind.peek: expected 1 to 1000 keys"}
    end
    if #ARGV ~= count * 1 then
        return {err = "BADARG behind.peek: expected 0 shared argument(s), then 1 for each key"}
    end
    local replies = {}
    for index = 1, count do
        local at = (index - 1) * 1
        local ok, reply = pcall(peek, KEYS[index], ARGV[at + 1])
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("behind.peek", reply)
        end
    end
    return replies
end

return main()