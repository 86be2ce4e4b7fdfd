-- bloom.renew, generated from lua-src/bloom/renew.ts
--
-- Keeps a rebuild's bitmap for another lease.
--
-- EVALSHA sha1 numkeys shard... lease (epoch)...
--
-- KEYS, 1 to 1000:
--   shard
-- ARGV, once:
--   lease: whole milliseconds, from 1 to ten years. How long the bitmap is kept from now.
-- ARGV, for each key:
--   epoch: a whole number from 0 to 2^53 - 1. From `begin`.
-- Reply, an array with an error or one of these for each key:
--   "not-held"
--   "renewed"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride, lease)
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

  local function ifCurrent(bitmap, notBefore)
    if bitmap == nil or bitmap.expiresAt <= now() then
      return nil
    end
    return bitmap.epoch >= (notBefore or 0) * 1000 and bitmap or nil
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
  local function openShard(key, notBefore)
    local shard = readShard(key)
    local live = ifCurrent(shard.live, notBefore)
    local next = ifCurrent(shard.next, notBefore)
    return live == shard.live and next == shard.next and shard or shrinkShard(key, {live = live, next = next})
  end

  local redis_call = redis.call
  local math_max = math.max
  local string_format = string.format
  local string_rep = string.rep
  local struct_pack = struct.pack
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 2
    local epoch = ARGV2[at]
    -- renew
    do
      local shard = KEYS2[index]
      local state = openShard(shard, nil)
      local next = state.next
      if (next and next.epoch) ~= epoch then
        KEYS2[index] = "not-held"
      else
        local held = next.expiresAt
        local now2
        -- now
        do
          if clockMillis == nil then
            -- Arithmetic is cheaper than a call of `math.floor`.
            local micros
            -- nowMicros
            do
              if clockMicros == nil then
                local time = redis_call("TIME")
                clockMicros = time[1] * 1000000 + time[2]
              end
              micros = clockMicros
            end
            clockMillis = (micros - micros % 1000) / 1000
          end
          now2 = clockMillis
        end
        next.expiresAt = math_max(held, now2 + lease)
        -- writeShardHeader
        do
          -- setShardExpiry
          do
            local opt = state.live
            local temp = opt and opt.expiresAt or 0
            local opt2 = state.next
            local held2 = opt2 and opt2.expiresAt or 0
            local now3
            -- now
            do
              if clockMillis == nil then
                -- Arithmetic is cheaper than a call of `math.floor`.
                local micros
                -- nowMicros
                do
                  if clockMicros == nil then
                    local time = redis_call("TIME")
                    clockMicros = time[1] * 1000000 + time[2]
                  end
                  micros = clockMicros
                end
                clockMillis = (micros - micros % 1000) / 1000
              end
              now3 = clockMillis
            end
            local last = math_max(temp, held2, now3)
            local whole = last + 1000
            local text = string_format("%d", whole)
            -- The extra second keeps this from deleting the key while the script still needs it.
            -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
            local digits2 = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
            redis_call("PEXPIREAT", shard, digits2)
          end
          local describeBitmap2
          -- describeBitmap
          do
            local bitmap = state.live
            repeat
              if bitmap == nil then
                describeBitmap2 = string_rep("\000", 30)
                break
              end
              local epoch2 = bitmap.epoch
              local listedAt = bitmap.listedAt
              local expiresAt = bitmap.expiresAt
              local blocks = bitmap.blocks
              local probes = bitmap.probes
              local merged = bitmap.merged
              local joined = bitmap.joined
              describeBitmap2 = struct_pack(">I8I8I8I2BI2B", epoch2, listedAt, expiresAt, blocks, probes, merged, joined)
            until true
          end
          local describeBitmap3
          -- describeBitmap
          do
            local bitmap = state.next
            repeat
              if bitmap == nil then
                describeBitmap3 = string_rep("\000", 30)
                break
              end
              local epoch2 = bitmap.epoch
              local listedAt = bitmap.listedAt
              local expiresAt = bitmap.expiresAt
              local blocks = bitmap.blocks
              local probes = bitmap.probes
              local merged = bitmap.merged
              local joined = bitmap.joined
              describeBitmap3 = struct_pack(">I8I8I8I2BI2B", epoch2, listedAt, expiresAt, blocks, probes, merged, joined)
            until true
          end
          redis_call("SETRANGE", shard, "0", "bwb1" .. describeBitmap2 .. describeBitmap3)
        end
        KEYS2[index] = "renewed"
      end
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG bloom.renew: expected 1 to 1000 keys"}
end
local stride = 1
if #ARGV ~= 1 + count then
  if #ARGV ~= 3 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG bloom.renew: expected 1 shared argument(s), then 1 for each key"}
  end
  stride = 0
end
local lease = ARGV[1]
-- wholeArgument
do
  local value = (string.find(lease, "^%d+$", 1)) ~= nil and lease * 1 or -1
  lease = value >= 1 and value <= 315576000000 and value or nil
end
if lease == nil then
  return {err = "BADARG bloom.renew: lease must be whole milliseconds, from 1 to ten years"}
end
local epoch
local epochText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 2, (count - 1) * stride + 2, 1 do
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
      return {err = "BADARG bloom.renew: epoch must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at] = epoch
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count, stride, lease)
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
  KEYS[current] = keyFailure("bloom.renew", thrown)
  current = current + 1
end
return KEYS