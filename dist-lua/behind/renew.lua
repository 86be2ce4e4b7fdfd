-- behind.renew, generated from lua-src/behind/renew.ts
--
-- Extends a flusher's lease, or ends it. `lost`: it was released, or another flusher has taken the shard.
--
-- EVALSHA sha1 numkeys key... (owner leaseFor)...
--
-- KEYS, 1 to 1000:
--   key: The shard.
-- ARGV, for each key:
--   owner: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The token given to `take`.
--   leaseFor: whole milliseconds, from 0 to ten years. How long the lease lasts from now. 0 releases it.
-- Reply, an array with an error or one of these for each key:
--   "lost"
--   "released"
--   "renewed"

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

--- Extends a flusher's lease, or ends it. `lost`: it was released, or another flusher has taken the shard.
-- 
-- @param key The shard.
-- @param owner The token given to `take`.
-- @param leaseFor How long the lease lasts from now. 0 releases it.
-- @allowOom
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

local function asToken(raw)
    if #raw > 64 then
        return nil
    end
    local text = string.match(raw, "^[%w_-]+$")
    return text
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

local function asMillis(raw)
    return wholeArgument(raw, 0, 315576000000)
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
        return {err = "BADARG behind.renew: expected 1 to 1000 keys"}
    end
    if #ARGV ~= count * 2 then
        return {err = "BADARG behind.renew: expected 0 shared argument(s), then 2 for each key"}
    end
    local raw
    local value
    local ownerText
    local ownerValue
    local leaseForText
    local leaseForValue
    -- Nothing can be undone, so every key's arguments are checked before the first key runs.
    for at = 0, (count - 1) * 2, 2 do
        if ARGV[at + 1] ~= ownerText then
            raw = ARGV[at + 1]
            value = asToken(raw)
            if value == nil then
                return {err = "BADARG behind.renew: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
            end
            ownerValue = value
            ownerText = raw
        end
        ARGV[at + 1] = ownerValue
        if ARGV[at + 2] ~= leaseForText then
            raw = ARGV[at + 2]
            value = asMillis(raw)
            if value == nil then
                return {err = "BADARG behind.renew: leaseFor must be whole milliseconds, from 0 to ten years"}
            end
            leaseForValue = value
            leaseForText = raw
        end
        ARGV[at + 2] = leaseForValue
    end
    local replies = {}
    for index = 1, count do
        local at = (index - 1) * 2
        local ok, reply = pcall(renew, KEYS[index], ARGV[at + 1], ARGV[at + 2])
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("behind.renew", reply)
        end
    end
    return replies
end

return main()