-- bloom.merge, generated from lua-src/bloom/merge.ts
--
-- Joins part of a rebuild's bitmap, which the caller made from every key that exists, to the adds since
-- `begin`. Send the parts in order: with the last one the new bitmap replaces the old, for `maxAge`.
--
-- EVALSHA sha1 numkeys shard... maxAge notBefore (epoch listedAt firstBlock bits)...
--
-- KEYS, 1 to 1000:
--   shard
-- ARGV, once:
--   maxAge: whole milliseconds, from 1 to ten years. Bits whose listing began longer ago than this are not trusted.
--   notBefore: empty or whole milliseconds since 1970 on Redis's clock. Bits begun before this are dropped: the start of a node that loaded a snapshot, which may lack adds.
-- ARGV, for each key:
--   epoch: a whole number from 0 to 2^53 - 1. From `begin`.
--   listedAt: whole milliseconds since 1970 on Redis's clock. From `begin`.
--   firstBlock: a whole number from 0 to 2^53 - 1. Where `bits` belong, counting from 0.
--   bits: 1 to 64 blocks of 512 bytes each.
-- Reply, an array with an error or one of these for each key:
--   "built"
--   "lost"
--   "merged"
--   "superseded"
-- `merged`: send the next part. `built`: that was the last. `superseded`: a rebuild that began later
-- has finished, so stop. `lost`: the bitmap or an earlier part is gone, so begin again.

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

--- Ends this key's run with a BADARG error. Earlier writes are not undone, so refuse first.
local function refuse(message)
    error("BADARG " .. message, 0)
end

local function emptyBlocks(count)
    if count == 1 then
        return string.rep("\0", BLOCK_BYTES)
    end
    -- string.rep copies byte by byte, and joining copies whole strings.
    local half = emptyBlocks(math.floor(count / 2))
    return count % 2 == 0 and half .. half or half .. half .. emptyBlocks(1)
end

local function unionOfBlock(one, other)
    local bytes = {string.byte(one, 1, BLOCK_BYTES)}
    local others = {string.byte(other, 1, BLOCK_BYTES)}
    for at = 0, BLOCK_BYTES - 1 do
        bytes[at + 1] = bit.bor(bytes[at + 1], others[at + 1])
    end
    return string.char(unpack(bytes))
end

--- The bitwise or of two runs of blocks. It is quick where `stored` is empty, as most of a new bitmap is.
local function unionOfBlocks(stored, incoming)
    local empty = emptyBlocks(1)
    local blocks = {}
    for start = 1, #stored, BLOCK_BYTES do
        local old = string.sub(stored, start, start + BLOCK_BYTES - 1)
        local fresh = string.sub(incoming, start, start + BLOCK_BYTES - 1)
        blocks[#blocks + 1] = old == empty and fresh or unionOfBlock(old, fresh)
    end
    return table.concat(blocks)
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

--- Joins part of a rebuild's bitmap, which the caller made from every key that exists, to the adds since
-- `begin`. Send the parts in order: with the last one the new bitmap replaces the old, for `maxAge`.
-- 
-- @param epoch From `begin`.
-- @param listedAt From `begin`.
-- @param firstBlock Where `bits` belong, counting from 0.
-- @returns `merged`: send the next part. `built`: that was the last. `superseded`: a rebuild that began later
-- has finished, so stop. `lost`: the bitmap or an earlier part is gone, so begin again.
-- @allowOom
local function merge(shard, epoch, listedAt, firstBlock, bits, settings)
    local state = openShard(shard, settings.notBefore)
    local live = state.live
    local next = state.next
    -- A rebuild that shares the bitmap may have finished first, without some of this one's keys.
    local bitmap = (next and next.epoch) == epoch and next or live
    if (bitmap and bitmap.epoch) ~= epoch then
        return live ~= nil and live.epoch > epoch and live.listedAt >= listedAt and "superseded" or "lost"
    end
    local count = #bits / BLOCK_BYTES
    local ____end = firstBlock + count
    if ____end > bitmap.blocks then
        refuse("bits must end within the shard's " .. digits(bitmap.blocks) .. " blocks")
    end
    -- A failover can keep the bitmap and lose the parts before this one.
    if firstBlock > bitmap.merged then
        return "lost"
    end
    local union = unionOfBlocks(
        readBlocks(shard, bitmap, firstBlock, count),
        bits
    )
    setShardExpiry(shard, state)
    redis.call(
        "SETRANGE",
        shard,
        digits(bitmap.offset + firstBlock * BLOCK_BYTES),
        union
    )
    bitmap.merged = math.max(bitmap.merged, ____end)
    if ____end < bitmap.blocks then
        writeShardHeader(shard, state)
        return "merged"
    end
    bitmap.listedAt = math.max(
        bitmap.listedAt,
        math.min(
            listedAt,
            now()
        )
    )
    bitmap.expiresAt = bitmap.listedAt + settings.maxAge
    if bitmap == live then
        writeShardHeader(shard, state)
    else
        shrinkShard(shard, {live = bitmap})
    end
    return "built"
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

local function asInstant(raw)
    return wholeArgument(raw, 0, 9007199254740991)
end

local function asCount(raw)
    return wholeArgument(raw, 0, 9007199254740991)
end

local function asBlocks(raw)
    return raw ~= "" and #raw % BLOCK_BYTES == 0 and #raw <= 64 * BLOCK_BYTES and raw or nil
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
        return {err = "BADARG bloom.merge: expected 1 to 1000 keys"}
    end
    if #ARGV ~= 2 + count * 4 then
        return {err = "BADARG bloom.merge: expected 2 shared argument(s), then 4 for each key"}
    end
    local raw
    local value
    local settings = {maxAge = ARGV[1], notBefore = ARGV[2]}
    raw = ARGV[1]
    value = asLifetime(raw)
    if value == nil then
        return {err = "BADARG bloom.merge: maxAge must be whole milliseconds, from 1 to ten years"}
    end
    settings.maxAge = value
    raw = ARGV[2]
    if raw == "" then
        settings.notBefore = nil
    else
        value = asInstant(raw)
        if value == nil then
            return {err = "BADARG bloom.merge: notBefore must be empty or whole milliseconds since 1970 on Redis's clock"}
        end
        settings.notBefore = value
    end
    local epochText
    local epochValue
    local listedAtText
    local listedAtValue
    local firstBlockText
    local firstBlockValue
    local bitsText
    local bitsValue
    -- Nothing can be undone, so every key's arguments are checked before the first key runs.
    for at = 2, 2 + (count - 1) * 4, 4 do
        if ARGV[at + 1] ~= epochText then
            raw = ARGV[at + 1]
            value = asCount(raw)
            if value == nil then
                return {err = "BADARG bloom.merge: epoch must be a whole number from 0 to 2^53 - 1"}
            end
            epochValue = value
            epochText = raw
        end
        ARGV[at + 1] = epochValue
        if ARGV[at + 2] ~= listedAtText then
            raw = ARGV[at + 2]
            value = asInstant(raw)
            if value == nil then
                return {err = "BADARG bloom.merge: listedAt must be whole milliseconds since 1970 on Redis's clock"}
            end
            listedAtValue = value
            listedAtText = raw
        end
        ARGV[at + 2] = listedAtValue
        if ARGV[at + 3] ~= firstBlockText then
            raw = ARGV[at + 3]
            value = asCount(raw)
            if value == nil then
                return {err = "BADARG bloom.merge: firstBlock must be a whole number from 0 to 2^53 - 1"}
            end
            firstBlockValue = value
            firstBlockText = raw
        end
        ARGV[at + 3] = firstBlockValue
        if ARGV[at + 4] ~= bitsText then
            raw = ARGV[at + 4]
            value = asBlocks(raw)
            if value == nil then
                return {err = "BADARG bloom.merge: bits must be 1 to 64 blocks of 512 bytes each"}
            end
            bitsValue = value
            bitsText = raw
        end
        ARGV[at + 4] = bitsValue
    end
    local replies = {}
    for index = 1, count do
        local at = 2 + (index - 1) * 4
        local ok, reply = pcall(
            merge,
            KEYS[index],
            ARGV[at + 1],
            ARGV[at + 2],
            ARGV[at + 3],
            ARGV[at + 4],
            settings
        )
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("bloom.merge", reply)
        end
    end
    return replies
end

return main()