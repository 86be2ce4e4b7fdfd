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
--   notBefore: empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds. Bits begun before this are dropped: the start of a node that loaded a snapshot, which may lack adds.
-- ARGV, for each key:
--   epoch: a whole number from 0 to 2^53 - 1. From `begin`.
--   listedAt: whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds. From `begin`.
--   firstBlock: a whole number from 0 to 2^53 - 1. Where `bits` belong, counting from 0.
--   bits: 1 to 64 blocks of 512 bytes each.
-- Reply, an array with an error or one of these for each key:
--   "built"
--   "lost"
--   "merged"
--   "superseded"
-- `merged`: send the next part. `built`: that was the last. `superseded`: a rebuild that began later
-- has finished, so stop. `lost`: the bitmap or an earlier part is gone, so begin again.

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride, maxAge, notBefore)
  local function readBitmap(header, from, offset)
    local epoch, listedAt, expiresAt, blocks, probes, merged, joined = struct.unpack(">I8I8I8I2BI2B", header, from)
    if blocks == 0 then
      return nil
    end
    return {epoch = epoch, listedAt = listedAt, expiresAt = expiresAt, blocks = blocks, probes = probes, merged = merged, joined = joined, offset = offset}
  end

  local function isSound(bitmap)
    if bitmap == nil then
      return true
    end
    local blocks = bitmap.blocks
    local probes = bitmap.probes
    local exact = math.max(bitmap.epoch, bitmap.listedAt, bitmap.expiresAt) < 2 ^ 53
    return exact and blocks <= 8191 and probes >= 1 and probes <= 16
  end

  local function readShard(key)
    local header = redis.pcall("GETRANGE", key, "0", "63")
    if type(header) == "table" and header.err ~= nil then
      if string.sub(header.err, 1, 9) ~= "WRONGTYPE" then
        error(header.err, 0)
      end
      return {foreign = true}
    end
    if header == "" then
      return {}
    end
    if #header < 64 or string.sub(header, 1, 4) ~= "bwb1" then
      return {foreign = true}
    end
    local live = readBitmap(header, 5, 64)
    local next = readBitmap(header, 35, 64 + (live == nil and 0 or live.blocks * 512))
    local whole = redis.call("STRLEN", key) == 64 + (live == nil and 0 or live.blocks * 512) + (next == nil and 0 or next.blocks * 512)
    return whole and isSound(live) and isSound(next) and {live = live, next = next} or {foreign = true}
  end

  local clockMillis
  local clockMicros

  --- Microseconds since 1970 on Redis's clock. It is read once for a command, and again after a key that fails.
  local function nowMicros()
    if clockMicros == nil then
      local time = redis.call("TIME")
      clockMicros = time[1] * 1000000 + time[2]
    end
    return clockMicros
  end

  --- Whole milliseconds since 1970 on Redis's clock.
  local function now()
    if clockMillis == nil then
      -- Arithmetic is cheaper than a call of `math.floor`.
      local micros = nowMicros()
      clockMillis = (micros - micros % 1000) / 1000
    end
    return clockMillis
  end

  local function ifCurrent(bitmap, notBefore2)
    if bitmap == nil or bitmap.expiresAt <= now() then
      return nil
    end
    return bitmap.epoch >= (notBefore2 or 0) * 1000 and bitmap or nil
  end

  --- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
  local function digits(whole)
    local text = string.format("%d", whole)
    -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
    return (whole * whole < 1000000000000000000 or #text > 11) and text or string.format("%.0f", whole)
  end

  --- Lets the key live as long as either bitmap. Once a script has written, Redis lets it go on even when out of
  -- memory, so this also comes before writes that need no more room: a refused add would refuse a known key.
  local function setShardExpiry(key, shard)
    local opt = shard.live
    local temp = opt and opt.expiresAt or 0
    local opt2 = shard.next
    local last = math.max(temp, opt2 and opt2.expiresAt or 0, now())
    -- The extra second keeps this from deleting the key while the script still needs it.
    redis.call("PEXPIREAT", key, digits(last + 1000))
  end

  local function describeBitmap(bitmap)
    if bitmap == nil then
      return string.rep("\000", 30)
    end
    local epoch = bitmap.epoch
    local listedAt = bitmap.listedAt
    local expiresAt = bitmap.expiresAt
    local blocks = bitmap.blocks
    local probes = bitmap.probes
    local merged = bitmap.merged
    local joined = bitmap.joined
    return struct.pack(">I8I8I8I2BI2B", epoch, listedAt, expiresAt, blocks, probes, merged, joined)
  end

  --- Replaces the whole string: one that grows in place is given twice the memory, and one that shrinks keeps it.
  local function writeShard(key, shard, liveBits, nextBits)
    redis.call("SET", key, "bwb1" .. describeBitmap(shard.live) .. describeBitmap(shard.next) .. liveBits .. nextBits)
    setShardExpiry(key, shard)
    if shard.live ~= nil then
      shard.live.offset = 64
    end
    if shard.next ~= nil then
      shard.next.offset = 64 + #liveBits
    end
  end

  local function readBlocks(key, bitmap, first, count2)
    local start = bitmap.offset + first * 512
    return redis.call("GETRANGE", key, digits(start), digits(start + count2 * 512 - 1))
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
      writeShard(key, kept, readBits(key, kept.live), readBits(key, kept.next))
    end
    return kept
  end

  --- Reads a shard, and frees whatever in it has expired or came from a snapshot.
  local function openShard(key, notBefore2)
    local shard = readShard(key)
    local live = ifCurrent(shard.live, notBefore2)
    local next = ifCurrent(shard.next, notBefore2)
    return live == shard.live and next == shard.next and shard or shrinkShard(key, {live = live, next = next})
  end

  --- Ends this key's run with a BADARG error. Earlier writes are not undone, so refuse first.
  local function refuse(message)
    error("BADARG " .. message, 0)
  end

  local function emptyBlocks(count2)
    if count2 == 1 then
      return string.rep("\000", 512)
    end
    -- string.rep copies byte by byte, and joining copies whole strings.
    local half = emptyBlocks(math.floor(count2 / 2))
    return count2 % 2 == 0 and half .. half or half .. half .. emptyBlocks(1)
  end

  local function unionOfBlock(one, other)
    local bytes = {string.byte(one, 1, 512)}
    local others = {string.byte(other, 1, 512)}
    for at = 0, 511 do
      bytes[at + 1] = bit.bor(bytes[at + 1], others[at + 1])
    end
    return string.char(unpack(bytes))
  end

  --- The bitwise or of two runs of blocks. It is quick where `stored` is empty, as most of a new bitmap is.
  local function unionOfBlocks(stored, incoming)
    local empty = emptyBlocks(1)
    local blocks = {}
    for start = 1, #stored, 512 do
      local old = string.sub(stored, start, start + 512 - 1)
      local fresh = string.sub(incoming, start, start + 512 - 1)
      blocks[#blocks + 1] = old == empty and fresh or unionOfBlock(old, fresh)
    end
    return table.concat(blocks)
  end

  local function writeShardHeader(key, shard)
    setShardExpiry(key, shard)
    redis.call("SETRANGE", key, "0", "bwb1" .. describeBitmap(shard.live) .. describeBitmap(shard.next))
  end

  --- Joins part of a rebuild's bitmap, which the caller made from every key that exists, to the adds since
  -- `begin`. Send the parts in order: with the last one the new bitmap replaces the old, for `maxAge`.
  -- @param epoch From `begin`.
  -- @param listedAt From `begin`.
  -- @param firstBlock Where `bits` belong, counting from 0.
  -- @returns `merged`: send the next part. `built`: that was the last. `superseded`: a rebuild that began later
  -- has finished, so stop. `lost`: the bitmap or an earlier part is gone, so begin again.
  local function merge(shard, epoch, listedAt, firstBlock, bits, settings)
    local state = openShard(shard, settings.notBefore)
    local live = state.live
    local next = state.next
    -- A rebuild that shares the bitmap may have finished first, without some of this one's keys.
    local bitmap = (next and next.epoch) == epoch and next or live
    if (bitmap and bitmap.epoch) ~= epoch then
      return live ~= nil and live.epoch > epoch and live.listedAt >= listedAt and "superseded" or "lost"
    end
    local count2 = #bits / 512
    local end2 = firstBlock + count2
    if end2 > bitmap.blocks then
      refuse("bits must end within the shard's " .. digits(bitmap.blocks) .. " blocks")
    end
    -- A failover can keep the bitmap and lose the parts before this one.
    if firstBlock > bitmap.merged then
      return "lost"
    end
    local union = unionOfBlocks(readBlocks(shard, bitmap, firstBlock, count2), bits)
    setShardExpiry(shard, state)
    redis.call("SETRANGE", shard, digits(bitmap.offset + firstBlock * 512), union)
    bitmap.merged = math.max(bitmap.merged, end2)
    if end2 < bitmap.blocks then
      writeShardHeader(shard, state)
      return "merged"
    end
    bitmap.listedAt = math.max(bitmap.listedAt, math.min(listedAt, now()))
    bitmap.expiresAt = bitmap.listedAt + settings.maxAge
    if bitmap == live then
      writeShardHeader(shard, state)
    else
      shrinkShard(shard, {live = bitmap})
    end
    return "built"
  end

  local settings = {maxAge = maxAge, notBefore = notBefore}
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 3
    local epoch = ARGV2[at]
    local listedAt = ARGV2[at + 1]
    local firstBlock = ARGV2[at + 2]
    local bits = ARGV2[at + 3]
    KEYS2[index] = merge(KEYS2[index], epoch, listedAt, firstBlock, bits, settings)
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG bloom.merge: expected 1 to 1000 keys"}
end
local stride = 4
if #ARGV ~= 2 + count * 4 then
  if #ARGV ~= 7 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG bloom.merge: expected 2 shared argument(s), then 4 for each key"}
  end
  stride = 0
end
local maxAge = ARGV[1]
-- wholeArgument
do
  local value = (string.find(maxAge, "^%d+$", 1)) ~= nil and maxAge * 1 or -1
  maxAge = value >= 1 and value <= 315576000000 and value or nil
end
if maxAge == nil then
  return {err = "BADARG bloom.merge: maxAge must be whole milliseconds, from 1 to ten years"}
end
local notBefore = ARGV[2]
if notBefore == "" then
  notBefore = nil
else
  -- asInstant
  do
    -- Ten digits are a date in seconds, and sixteen one in microseconds.
    local temp
    if #notBefore == 10 then
      temp = nil
    else
      -- wholeArgument
      do
        -- Settings that are off are 0, and a command for one key spends most of its time on settings.
        if notBefore == "0" then
          temp = 0
        else
          local value = (string.find(notBefore, "^%d+$", 1)) ~= nil and notBefore * 1 or -1
          temp = value >= 0 and value <= 99999999999999 and value or nil
        end
      end
    end
    notBefore = temp
  end
  if notBefore == nil then
    return {err = "BADARG bloom.merge: notBefore must be empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
  end
end
local epoch
local epochText
local listedAt
local listedAtText
local firstBlock
local firstBlockText
local bits
local bitsText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 3, (count - 1) * stride + 3, 4 do
  if ARGV[at] ~= epochText then
    epochText = ARGV[at]
    epoch = epochText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if epoch == "0" then
        epoch = 0
      else
        local value = (string.find(epoch, "^%d+$", 1)) ~= nil and epoch * 1 or -1
        epoch = value >= 0 and value <= 9007199254740991 and value or nil
      end
    end
    if epoch == nil then
      return {err = "BADARG bloom.merge: epoch must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at] = epoch
  if ARGV[at + 1] ~= listedAtText then
    listedAtText = ARGV[at + 1]
    listedAt = listedAtText
    -- asInstant
    do
      -- Ten digits are a date in seconds, and sixteen one in microseconds.
      local temp
      if #listedAt == 10 then
        temp = nil
      else
        -- wholeArgument
        do
          -- Settings that are off are 0, and a command for one key spends most of its time on settings.
          if listedAt == "0" then
            temp = 0
          else
            local value = (string.find(listedAt, "^%d+$", 1)) ~= nil and listedAt * 1 or -1
            temp = value >= 0 and value <= 99999999999999 and value or nil
          end
        end
      end
      listedAt = temp
    end
    if listedAt == nil then
      return {err = "BADARG bloom.merge: listedAt must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
    end
  end
  ARGV[at + 1] = listedAt
  if ARGV[at + 2] ~= firstBlockText then
    firstBlockText = ARGV[at + 2]
    firstBlock = firstBlockText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if firstBlock == "0" then
        firstBlock = 0
      else
        local value = (string.find(firstBlock, "^%d+$", 1)) ~= nil and firstBlock * 1 or -1
        firstBlock = value >= 0 and value <= 9007199254740991 and value or nil
      end
    end
    if firstBlock == nil then
      return {err = "BADARG bloom.merge: firstBlock must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at + 2] = firstBlock
  if ARGV[at + 3] ~= bitsText then
    bitsText = ARGV[at + 3]
    bits = bitsText
    bits = bits ~= "" and #bits % 512 == 0 and #bits <= 32768 and bits or nil
    if bits == nil then
      return {err = "BADARG bloom.merge: bits must be 1 to 64 blocks of 512 bytes each"}
    end
  end
  ARGV[at + 3] = bits
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count, stride, maxAge, notBefore)
  if ok then
    break
  end
  if keyFailure == nil then
    --- Puts one key's failure in its place in the reply, with the error code first.
    keyFailure = function(script, thrown2)
      -- Lua's own errors, and some from Redis 6, begin with a position.
      local text = string.gsub(type(thrown2) == "table" and thrown2.err ~= nil and thrown2.err or tostring(thrown2), "^@?user_%a+: ?%d+: %-?", "")
      local code, cause = string.match(text, "^(%u%u+) (.*)$")
      if code == nil then
        return {err = "ERR " .. script .. ": " .. text}
      end
      return {err = code == "BADARG" and "BADARG " .. script .. ": " .. cause or text}
    end
  end
  KEYS[current] = keyFailure("bloom.merge", thrown)
  current = current + 1
end
return KEYS