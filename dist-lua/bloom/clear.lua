-- bloom.clear, generated from lua-src/bloom/clear.ts
--
-- Makes a shard answer "maybe" until a rebuild that begins after this: the way out when adds were lost.
--
-- EVALSHA sha1 numkeys shard... (unlessListedSince)...
--
-- KEYS, 1 to 1000:
--   shard
-- ARGV, for each key:
--   unlessListedSince: empty or whole milliseconds since 1970 on Redis's clock. Keeps a shard whose listing began at or after this time. After a failover, it tells whether the end of a rebuild survived.
-- Reply, an array with an error or one of these for each key:
--   "cleared"
--   "kept"

--- Whether `redis.pcall` failed.
local function isError(reply)
    return type(reply) == "table" and reply.err ~= nil
end

local SHARD_HEADER_BYTES = 64
local SHARD_FORMAT = "bwb1"
local BITMAP_FIELDS = ">I8I8I8I2BI2B"

local function readBitmap(header, from, offset)
    local epoch, listedAt, expiresAt, blocks, probes, merged, joined = struct.unpack(BITMAP_FIELDS, header, from)
    if blocks == 0 then
        return nil
    end
    return {
        epoch = epoch,
        listedAt = listedAt,
        expiresAt = expiresAt,
        blocks = blocks,
        probes = probes,
        merged = merged,
        joined = joined,
        offset = offset
    }
end

local BITMAP_FIELD_BYTES = 30
local BLOCK_BYTES = 512

local function bytesOf(bitmap)
    return bitmap == nil and 0 or bitmap.blocks * BLOCK_BYTES
end

local MOST_BLOCKS = 8191
local MOST_PROBES = 16

local function isSound(bitmap)
    if bitmap == nil then
        return true
    end
    local ____bitmap_0 = bitmap
    local blocks = ____bitmap_0.blocks
    local probes = ____bitmap_0.probes
    local exact = math.max(bitmap.epoch, bitmap.listedAt, bitmap.expiresAt) < 2 ^ 53
    return exact and blocks <= MOST_BLOCKS and probes >= 1 and probes <= MOST_PROBES
end

local function readShard(key)
    local header = redis.pcall("GETRANGE", key, "0", "63")
    if isError(header) then
        if string.sub(header.err, 1, 9) ~= "WRONGTYPE" then
            error(header.err, 0)
        end
        return {foreign = true}
    end
    if header == "" then
        return {}
    end
    if #header < SHARD_HEADER_BYTES or string.sub(header, 1, 4) ~= SHARD_FORMAT then
        return {foreign = true}
    end
    local live = readBitmap(header, 5, SHARD_HEADER_BYTES)
    local next = readBitmap(
        header,
        5 + BITMAP_FIELD_BYTES,
        SHARD_HEADER_BYTES + bytesOf(live)
    )
    local whole = redis.call("STRLEN", key) == SHARD_HEADER_BYTES + bytesOf(live) + bytesOf(next)
    return whole and isSound(live) and isSound(next) and ({live = live, next = next}) or ({foreign = true})
end

--- Makes a shard answer "maybe" until a rebuild that begins after this: the way out when adds were lost.
-- 
-- @param unlessListedSince Keeps a shard whose listing began at or after this time. After a failover, it
-- tells whether the end of a rebuild survived.
local function clear(shard, unlessListedSince)
    if unlessListedSince ~= nil then
        local ____readShard_result_1 = readShard(shard)
        local live = ____readShard_result_1.live
        if live ~= nil and live.listedAt >= unlessListedSince then
            return "kept"
        end
    end
    redis.call("DEL", shard)
    return "cleared"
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

local function asInstant(raw)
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
        return {err = "BADARG bloom.clear: expected 1 to 1000 keys"}
    end
    if #ARGV ~= count * 1 then
        return {err = "BADARG bloom.clear: expected 0 shared argument(s), then 1 for each key"}
    end
    local raw
    local value
    local unlessListedSinceText
    local unlessListedSinceValue
    -- Nothing can be undone, so every key's arguments are checked before the first key runs.
    for at = 0, (count - 1) * 1, 1 do
        if ARGV[at + 1] ~= unlessListedSinceText then
            raw = ARGV[at + 1]
            if raw == "" then
                unlessListedSinceValue = nil
            else
                value = asInstant(raw)
                if value == nil then
                    return {err = "BADARG bloom.clear: unlessListedSince must be empty or whole milliseconds since 1970 on Redis's clock"}
                end
                unlessListedSinceValue = value
            end
            unlessListedSinceText = raw
        end
        ARGV[at + 1] = unlessListedSinceValue
    end
    local replies = {}
    for index = 1, count do
        local at = (index - 1) * 1
        local ok, reply = pcall(clear, KEYS[index], ARGV[at + 1])
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("bloom.clear", reply)
        end
    end
    return replies
end

return main()