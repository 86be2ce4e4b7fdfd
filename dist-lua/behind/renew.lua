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

--- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
local function digits(whole)
    return string.format("%.0f", whole)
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
        return {err = (("ERR " .. script) .. ": ") .. text}
    end
    return {err = code == "BADARG" and (("BADARG " .. script) .. ": ") .. cause or text}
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
    -- Nothing can be undone, so every key's arguments are checked before the first key runs.
    for at = 0, (count - 1) * 2, 2 do
        raw = ARGV[at + 1]
        value = asToken(raw)
        if value == nil then
            return {err = "BADARG behind.renew: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
        end
        ARGV[at + 1] = value
        raw = ARGV[at + 2]
        value = asMillis(raw)
        if value == nil then
            return {err = "BADARG behind.renew: leaseFor must be whole milliseconds, from 0 to ten years"}
        end
        ARGV[at + 2] = value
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