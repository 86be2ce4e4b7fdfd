-- bloom.abandon, generated from lua-src/bloom/abandon.ts
--
-- Frees the bitmap of a rebuild that will not finish. If another rebuild has joined it, it is left to
-- that one, or to expire.
--
-- EVALSHA sha1 numkeys shard... (epoch)...
--
-- KEYS, 1 to 1000:
--   shard
-- ARGV, for each key:
--   epoch: a whole number from 0 to 2^53 - 1. From `begin`.
-- Reply, an array with an error or one of these for each key:
--   "freed"
--   "not-held"
--   "shared"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride)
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

  local redis_pcall = redis.pcall
  local string_sub = string.sub
  local struct_unpack = struct.unpack
  local redis_call = redis.call
  local math_max = math.max
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 1
    local epoch = ARGV2[at]
    -- abandon
    do
      local shard = KEYS2[index]
      local openShard_result
      -- openShard
      do
        local shard2
        repeat
          local header = redis_pcall("GETRANGE", shard, "0", "63")
          if type(header) == "table" and header.err ~= nil then
            if string_sub(header.err, 1, 9) ~= "WRONGTYPE" then
              error(header.err, 0)
            end
            shard2 = {foreign = true}
            break
          end
          if header == "" then
            shard2 = {}
            break
          end
          if #header < 64 or string_sub(header, 1, 4) ~= "bwb1" then
            shard2 = {foreign = true}
            break
          end
          local live
          -- readBitmap
          do
            local epoch2, listedAt, expiresAt, blocks, probes, merged, joined = struct_unpack(">I8I8I8I2BI2B", header, 5)
            if blocks == 0 then
              live = nil
            else
              live = {epoch = epoch2, listedAt = listedAt, expiresAt = expiresAt, blocks = blocks, probes = probes, merged = merged, joined = joined, offset = 64}
            end
          end
          local next
          -- readBitmap
          do
            local offset = 64 + (live == nil and 0 or live.blocks * 512)
            local epoch2, listedAt, expiresAt, blocks, probes, merged, joined = struct_unpack(">I8I8I8I2BI2B", header, 35)
            if blocks == 0 then
              next = nil
            else
              next = {epoch = epoch2, listedAt = listedAt, expiresAt = expiresAt, blocks = blocks, probes = probes, merged = merged, joined = joined, offset = offset}
            end
          end
          local whole = redis_call("STRLEN", shard) == 64 + (live == nil and 0 or live.blocks * 512) + (next == nil and 0 or next.blocks * 512)
          local both = whole
          if both then
            if live == nil then
              both = true
            else
              local blocks = live.blocks
              local probes = live.probes
              local exact = math_max(live.epoch, live.listedAt, live.expiresAt) < 2 ^ 53
              both = exact and blocks <= 8191 and probes >= 1 and probes <= 16
            end
          end
          local both2 = both
          if both2 then
            if next == nil then
              both2 = true
            else
              local blocks = next.blocks
              local probes = next.probes
              local exact = math_max(next.epoch, next.listedAt, next.expiresAt) < 2 ^ 53
              both2 = exact and blocks <= 8191 and probes >= 1 and probes <= 16
            end
          end
          shard2 = both2 and {live = live, next = next} or {foreign = true}
        until true
        local live
        -- ifCurrent
        do
          local bitmap = shard2.live
          if bitmap == nil then
            live = nil
          else
            local held = bitmap.expiresAt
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
            if held <= now2 then
              live = nil
            else
              live = bitmap.epoch >= 0 and bitmap or nil
            end
          end
        end
        local next
        -- ifCurrent
        do
          local bitmap = shard2.next
          if bitmap == nil then
            next = nil
          else
            local held = bitmap.expiresAt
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
            if held <= now2 then
              next = nil
            else
              next = bitmap.epoch >= 0 and bitmap or nil
            end
          end
        end
        openShard_result = live == shard2.live and next == shard2.next and shard2 or shrinkShard(shard, {live = live, next = next})
      end
      local live = openShard_result.live
      local next = openShard_result.next
      if (next and next.epoch) ~= epoch then
        KEYS2[index] = "not-held"
      elseif next.joined ~= 0 then
        KEYS2[index] = "shared"
      else
        shrinkShard(shard, {live = live})
        KEYS2[index] = "freed"
      end
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG bloom.abandon: expected 1 to 1000 keys"}
end
local stride = 1
if #ARGV ~= 0 + count then
  if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG bloom.abandon: expected 0 shared argument(s), then 1 for each key"}
  end
  stride = 0
end
local epoch
local epochText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 1, (count - 1) * stride + 1, 1 do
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
      return {err = "BADARG bloom.abandon: epoch must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at] = epoch
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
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
  KEYS[current] = keyFailure("bloom.abandon", thrown)
  current = current + 1
end
return KEYS