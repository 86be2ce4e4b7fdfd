-- bloom.add, generated from lua-src/bloom/add.ts
--
-- Records that keys exist, in the bits that answer lookups and in those of a rebuild under way, at whatever
-- size each has. An unbuilt shard needs no record. One that cannot be read is deleted, so that a client
-- which can read it does not miss the add.
--
-- EVALSHA sha1 numkeys shard... notBefore (digests)...
--
-- KEYS, 1 to 1000:
--   shard: The filter's key for these digests: its number is their first 8 digits modulo 112.
-- ARGV, once:
--   notBefore: empty or whole milliseconds since 1970 on Redis's clock. Bits begun before this are dropped: the start of a node that loaded a snapshot, which may lack adds.
-- ARGV, for each key:
--   digests: 1 to 256 SHA-256 digests of 64 hexadecimal digits each, with nothing between them. The SHA-256 of each key's UTF-8 text.
-- Reply, an array with an error or one of these for each key:
--   number
-- How many of the keys a lookup would have refused before.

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

--- The value of the hexadecimal digits from `start` up to, but not including, `end`.
local function hexValue(text, start, ____end)
    return tonumber(
        string.sub(text, start + 1, ____end),
        16
    )
end

local function blockOf(digest, blocks)
    return hexValue(digest, 8, 16) % blocks
end

--- `probe` counts from 0.
local function bitOf(digest, probe)
    return hexValue(digest, 16 + 3 * probe, 19 + 3 * probe)
end

local function holdsDigest(key, bitmap, digest)
    local block = readBlocks(
        key,
        bitmap,
        blockOf(digest, bitmap.blocks),
        1
    )
    for probe = 0, bitmap.probes - 1 do
        local at = bitOf(digest, probe)
        local inByte = at % 8
        if string.byte(block, (at - inByte) / 8 + 1) % 2 ^ (8 - inByte) < 2 ^ (7 - inByte) then
            return false
        end
    end
    return true
end

local function setDigestBits(key, bitmap, digest)
    local first = 8 * (bitmap.offset + BLOCK_BYTES * blockOf(digest, bitmap.blocks))
    local operations = {}
    for probe = 0, bitmap.probes - 1 do
        operations[4 * probe + 1] = "SET"
        operations[4 * probe + 1 + 1] = "u1"
        operations[4 * probe + 2 + 1] = string.format(
            "%d",
            first + bitOf(digest, probe)
        )
        operations[4 * probe + 3 + 1] = "1"
    end
    redis.call(
        "BITFIELD",
        key,
        unpack(operations)
    )
end

local DIGEST_LENGTH = 64

--- The text from `start` up to, but not including, `end`. Both count from 0 and are not negative.
local function cut(text, start, ____end)
    return string.sub(text, start + 1, ____end)
end

--- Records that keys exist, in the bits that answer lookups and in those of a rebuild under way, at whatever
-- size each has. An unbuilt shard needs no record. One that cannot be read is deleted, so that a client
-- which can read it does not miss the add.
-- 
-- @param shard The filter's key for these digests: its number is their first 8 digits modulo 112.
-- @param digests The SHA-256 of each key's UTF-8 text.
-- @returns How many of the keys a lookup would have refused before.
-- @allowOom
local function add(shard, digests, settings)
    local state = openShard(shard, settings.notBefore)
    if state.foreign == true then
        redis.call("DEL", shard)
    end
    local writing = false
    local function put(bitmap, digest)
        if bitmap == nil or holdsDigest(shard, bitmap, digest) then
            return false
        end
        if not writing then
            setShardExpiry(shard, state)
        end
        writing = true
        setDigestBits(shard, bitmap, digest)
        return true
    end
    local added = 0
    for at = 0, #digests - 1, DIGEST_LENGTH do
        local digest = cut(digests, at, at + DIGEST_LENGTH)
        if put(state.live, digest) then
            added = added + 1
        end
        put(state.next, digest)
    end
    return added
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

local function asDigests(raw)
    if #raw % DIGEST_LENGTH ~= 0 or #raw > 256 * DIGEST_LENGTH then
        return nil
    end
    local start = string.find(raw, "^%x+$")
    return start ~= nil and raw or nil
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
        return {err = "BADARG bloom.add: expected 1 to 1000 keys"}
    end
    if #ARGV ~= 1 + count * 1 then
        return {err = "BADARG bloom.add: expected 1 shared argument(s), then 1 for each key"}
    end
    local raw
    local value
    local settings = {notBefore = ARGV[1]}
    raw = ARGV[1]
    if raw == "" then
        settings.notBefore = nil
    else
        value = asInstant(raw)
        if value == nil then
            return {err = "BADARG bloom.add: notBefore must be empty or whole milliseconds since 1970 on Redis's clock"}
        end
        settings.notBefore = value
    end
    local digestsText
    local digestsValue
    -- Nothing can be undone, so every key's arguments are checked before the first key runs.
    for at = 1, 1 + (count - 1) * 1, 1 do
        if ARGV[at + 1] ~= digestsText then
            raw = ARGV[at + 1]
            value = asDigests(raw)
            if value == nil then
                return {err = "BADARG bloom.add: digests must be 1 to 256 SHA-256 digests of 64 hexadecimal digits each, with nothing between them"}
            end
            digestsValue = value
            digestsText = raw
        end
        ARGV[at + 1] = digestsValue
    end
    local replies = {}
    for index = 1, count do
        local at = 1 + (index - 1) * 1
        local ok, reply = pcall(add, KEYS[index], ARGV[at + 1], settings)
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("bloom.add", reply)
        end
    end
    return replies
end

return main()