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
--   notBefore: empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds. Bits begun before this are dropped: the start of a node that loaded a snapshot, which may lack adds.
-- ARGV, for each key:
--   digests: 1 to 256 SHA-256 digests of 64 hexadecimal digits each, with nothing between them. The SHA-256 of each key's UTF-8 text.
-- Reply, an array with an error or one of these for each key:
--   number
-- How many of the keys a lookup would have refused before.

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride, notBefore)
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

  local function holdsDigest(key, bitmap, digest)
    local block = readBlocks(key, bitmap, tonumber(string.sub(digest, 9, 16), 16) % bitmap.blocks, 1)
    for probe = 0, bitmap.probes - 1 do
      local at = tonumber(string.sub(digest, 16 + 3 * probe + 1, 19 + 3 * probe), 16)
      local inByte = at % 8
      if string.byte(block, (at - inByte) / 8 + 1) % 2 ^ (8 - inByte) < 2 ^ (7 - inByte) then
        return false
      end
    end
    return true
  end

  local function setDigestBits(key, bitmap, digest)
    local first = 8 * (bitmap.offset + 512 * (tonumber(string.sub(digest, 9, 16), 16) % bitmap.blocks))
    local operations = {}
    for probe = 0, bitmap.probes - 1 do
      operations[4 * probe + 1] = "SET"
      operations[4 * probe + 1 + 1] = "u1"
      operations[4 * probe + 2 + 1] = string.format("%d", first + tonumber(string.sub(digest, 16 + 3 * probe + 1, 19 + 3 * probe), 16))
      operations[4 * probe + 3 + 1] = "1"
    end
    redis.call("BITFIELD", key, unpack(operations))
  end

  --- Records that keys exist, in the bits that answer lookups and in those of a rebuild under way, at whatever
  -- size each has. An unbuilt shard needs no record. One that cannot be read is deleted, so that a client
  -- which can read it does not miss the add.
  -- @param shard The filter's key for these digests: its number is their first 8 digits modulo 112.
  -- @param digests The SHA-256 of each key's UTF-8 text.
  -- @returns How many of the keys a lookup would have refused before.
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
    for at = 0, #digests - 1, 64 do
      local digest = string.sub(digests, at + 1, at + 64)
      if put(state.live, digest) then
        added = added + 1
      end
      put(state.next, digest)
    end
    return added
  end

  local settings = {notBefore = notBefore}
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 2
    local digests = ARGV2[at]
    KEYS2[index] = add(KEYS2[index], digests, settings)
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG bloom.add: expected 1 to 1000 keys"}
end
local stride = 1
if #ARGV ~= 1 + count then
  if #ARGV ~= 3 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG bloom.add: expected 1 shared argument(s), then 1 for each key"}
  end
  stride = 0
end
local notBefore = ARGV[1]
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
    return {err = "BADARG bloom.add: notBefore must be empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
  end
end
local digests
local digestsText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 2, (count - 1) * stride + 2, 1 do
  if ARGV[at] ~= digestsText then
    digestsText = ARGV[at]
    digests = digestsText
    if #digests % 64 ~= 0 or #digests > 16384 then
      digests = nil
    else
      local start = string.find(digests, "^%x+$")
      digests = start ~= nil and digests or nil
    end
    if digests == nil then
      return {err = "BADARG bloom.add: digests must be 1 to 256 SHA-256 digests of 64 hexadecimal digits each, with nothing between them"}
    end
  end
  ARGV[at] = digests
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count, stride, notBefore)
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
  KEYS[current] = keyFailure("bloom.add", thrown)
  current = current + 1
end
return KEYS