-- bloom.begin, generated from lua-src/bloom/begin.ts
--
-- Starts a rebuild of one shard: from now on adds also reach a new bitmap. List the keys only after this,
-- and hand them over with `merge`. A rebuild of the same size that is under way is joined, and one of
-- another size is ended.
--
-- EVALSHA sha1 numkeys shard... blocks probes lease notBefore
--
-- KEYS, 1 to 1000:
--   shard
-- ARGV, once:
--   blocks: a whole number from 1 to 8,191. The size of the new bitmap, in blocks of 512 bytes.
--   probes: a whole number from 1 to 16. How many bits each key sets.
--   lease: whole milliseconds, from 1 to ten years. How long the new bitmap is kept without a `renew`.
--   notBefore: empty or whole milliseconds since 1970 on Redis's clock. Bits begun before this are dropped: the start of a node that loaded a snapshot, which may lack adds.
-- Reply, an array with an error or one of these for each key:
--   [epoch: number, listedAt: number]
-- The epoch that names the new bitmap, and the time to give to `merge`.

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

local function ifCurrent(bitmap, notBefore)
    if bitmap == nil or bitmap.expiresAt <= now() then
        return nil
    end
    return bitmap.epoch >= (notBefore or 0) * 1000 and bitmap or nil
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

--- Lets the key live as long as either bitmap. Once a script has written, Redis lets it go on even when out of
-- memory, so this also comes before writes that need no more room: a refused add would refuse a known key.
local function setShardExpiry(key, shard)
    local ____opt_1 = shard.live
    local ____temp_5 = ____opt_1 and ____opt_1.expiresAt or 0
    local ____opt_3 = shard.next
    local last = math.max(
        ____temp_5,
        ____opt_3 and ____opt_3.expiresAt or 0,
        now()
    )
    -- The extra second keeps this from deleting the key while the script still needs it.
    redis.call(
        "PEXPIREAT",
        key,
        digits(last + 1000)
    )
end

local function describeBitmap(bitmap)
    if bitmap == nil then
        return string.rep("\0", BITMAP_FIELD_BYTES)
    end
    local ____bitmap_6 = bitmap
    local epoch = ____bitmap_6.epoch
    local listedAt = ____bitmap_6.listedAt
    local expiresAt = ____bitmap_6.expiresAt
    local blocks = ____bitmap_6.blocks
    local probes = ____bitmap_6.probes
    local merged = ____bitmap_6.merged
    local joined = ____bitmap_6.joined
    return struct.pack(
        BITMAP_FIELDS,
        epoch,
        listedAt,
        expiresAt,
        blocks,
        probes,
        merged,
        joined
    )
end

local function shardHeader(shard)
    return SHARD_FORMAT .. describeBitmap(shard.live) .. describeBitmap(shard.next)
end

--- Replaces the whole string: one that grows in place is given twice the memory, and one that shrinks keeps it.
local function writeShard(key, shard, liveBits, nextBits)
    redis.call(
        "SET",
        key,
        shardHeader(shard) .. liveBits .. nextBits
    )
    setShardExpiry(key, shard)
    if shard.live ~= nil then
        shard.live.offset = SHARD_HEADER_BYTES
    end
    if shard.next ~= nil then
        shard.next.offset = SHARD_HEADER_BYTES + #liveBits
    end
end

local function readBlocks(key, bitmap, first, count)
    local start = bitmap.offset + first * BLOCK_BYTES
    return redis.call(
        "GETRANGE",
        key,
        digits(start),
        digits(start + count * BLOCK_BYTES - 1)
    )
end

local function readBits(key, bitmap)
    return bitmap == nil and "" or readBlocks(key, bitmap, 0, bitmap.blocks)
end

--- Rewrites the key with only the bitmaps of `kept`.
local function shrinkShard(key, kept)
    if kept.live == nil and kept.next == nil then
        redis.call("DEL", key)
    else
        setShardExpiry(key, kept)
        writeShard(
            key,
            kept,
            readBits(key, kept.live),
            readBits(key, kept.next)
        )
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

local function writeShardHeader(key, shard)
    setShardExpiry(key, shard)
    redis.call(
        "SETRANGE",
        key,
        "0",
        shardHeader(shard)
    )
end

local function emptyBlocks(count)
    if count == 1 then
        return string.rep("\0", BLOCK_BYTES)
    end
    -- string.rep copies byte by byte, and joining copies whole strings.
    local half = emptyBlocks(math.floor(count / 2))
    return count % 2 == 0 and half .. half or half .. half .. emptyBlocks(1)
end

--- Starts a rebuild of one shard: from now on adds also reach a new bitmap. List the keys only after this,
-- and hand them over with `merge`. A rebuild of the same size that is under way is joined, and one of
-- another size is ended.
-- 
-- @returns The epoch that names the new bitmap, and the time to give to `merge`.
local function begin(shard, settings)
    local ____settings_7 = settings
    local blocks = ____settings_7.blocks
    local probes = ____settings_7.probes
    local state = openShard(shard, settings.notBefore)
    local expiresAt = now() + settings.lease
    local live = state.live
    local next = state.next
    if next ~= nil and next.blocks == blocks and next.probes == probes then
        next.joined = 1
        next.expiresAt = math.max(next.expiresAt, expiresAt)
        writeShardHeader(shard, state)
        return {
            next.epoch,
            now()
        }
    end
    -- Rising even if the clock does not, so that no two bitmaps of a shard share a name.
    local epoch = math.max(
        nowMicros(),
        (live and live.epoch or 0) + 1,
        (next and next.epoch or 0) + 1
    )
    state.next = {
        epoch = epoch,
        listedAt = 0,
        expiresAt = expiresAt,
        blocks = blocks,
        probes = probes,
        merged = 0,
        joined = 0,
        offset = 0
    }
    writeShard(
        shard,
        state,
        readBits(shard, live),
        emptyBlocks(blocks)
    )
    return {
        epoch,
        now()
    }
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

local function fromOneTo(most, raw)
    local count = asCount(raw)
    return count ~= nil and count >= 1 and count <= most and count or nil
end

local function asBlockCount(raw)
    return fromOneTo(MOST_BLOCKS, raw)
end

local function asProbeCount(raw)
    return fromOneTo(MOST_PROBES, raw)
end

local function asLifetime(raw)
    return wholeArgument(raw, 1, 315576000000)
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
        return {err = "BADARG bloom.begin: expected 1 to 1000 keys"}
    end
    if #ARGV ~= 4 then
        return {err = "BADARG bloom.begin: expected 4 shared argument(s), then 0 for each key"}
    end
    local raw
    local value
    local settings = {blocks = ARGV[1], probes = ARGV[2], lease = ARGV[3], notBefore = ARGV[4]}
    raw = ARGV[1]
    value = asBlockCount(raw)
    if value == nil then
        return {err = "BADARG bloom.begin: blocks must be a whole number from 1 to 8,191"}
    end
    settings.blocks = value
    raw = ARGV[2]
    value = asProbeCount(raw)
    if value == nil then
        return {err = "BADARG bloom.begin: probes must be a whole number from 1 to 16"}
    end
    settings.probes = value
    raw = ARGV[3]
    value = asLifetime(raw)
    if value == nil then
        return {err = "BADARG bloom.begin: lease must be whole milliseconds, from 1 to ten years"}
    end
    settings.lease = value
    raw = ARGV[4]
    if raw == "" then
        settings.notBefore = nil
    else
        value = asInstant(raw)
        if value == nil then
            return {err = "BADARG bloom.begin: notBefore must be empty or whole milliseconds since 1970 on Redis's clock"}
        end
        settings.notBefore = value
    end
    local replies = {}
    for index = 1, count do
        local ok, reply = pcall(begin, KEYS[index], settings)
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("bloom.begin", reply)
        end
    end
    return replies
end

return main()