-- bloom.clear, generated from lua-src/bloom/clear.ts
--
-- Makes a shard answer "maybe" until a rebuild that begins after this: the way out when adds were lost.
--
-- EVALSHA sha1 numkeys shard... (unlessListedSince)...
--
-- KEYS, 1 to 1000:
--   shard
-- ARGV, for each key:
--   unlessListedSince: empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds. Keeps a shard whose listing began at or after this time. After a failover, it tells whether the end of a rebuild survived.
-- Reply, an array with an error or one of these for each key:
--   "cleared"
--   "kept"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride)
  local redis_pcall = redis.pcall
  local string_sub = string.sub
  local struct_unpack = struct.unpack
  local redis_call = redis.call
  local math_max = math.max
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 1
    local unlessListedSince = ARGV2[at]
    -- clear
    do
      local shard = KEYS2[index]
      repeat
        if unlessListedSince ~= nil then
          local readShard_result
          repeat
            local header = redis_pcall("GETRANGE", shard, "0", "63")
            if type(header) == "table" and header.err ~= nil then
              if string_sub(header.err, 1, 9) ~= "WRONGTYPE" then
                error(header.err, 0)
              end
              readShard_result = {foreign = true}
              break
            end
            if header == "" then
              readShard_result = {}
              break
            end
            if #header < 64 or string_sub(header, 1, 4) ~= "bwb1" then
              readShard_result = {foreign = true}
              break
            end
            local live
            -- readBitmap
            do
              local epoch, listedAt, expiresAt, blocks, probes, merged, joined = struct_unpack(">I8I8I8I2BI2B", header, 5)
              if blocks == 0 then
                live = nil
              else
                live = {epoch = epoch, listedAt = listedAt, expiresAt = expiresAt, blocks = blocks, probes = probes, merged = merged, joined = joined, offset = 64}
              end
            end
            local next
            -- readBitmap
            do
              local offset = 64 + (live == nil and 0 or live.blocks * 512)
              local epoch, listedAt, expiresAt, blocks, probes, merged, joined = struct_unpack(">I8I8I8I2BI2B", header, 35)
              if blocks == 0 then
                next = nil
              else
                next = {epoch = epoch, listedAt = listedAt, expiresAt = expiresAt, blocks = blocks, probes = probes, merged = merged, joined = joined, offset = offset}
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
            readShard_result = both2 and {live = live, next = next} or {foreign = true}
          until true
          local live = readShard_result.live
          if live ~= nil and live.listedAt >= unlessListedSince then
            KEYS2[index] = "kept"
            break
          end
        end
        redis_call("DEL", shard)
        KEYS2[index] = "cleared"
      until true
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG bloom.clear: expected 1 to 1000 keys"}
end
local stride = 1
if #ARGV ~= 0 + count then
  if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG bloom.clear: expected 0 shared argument(s), then 1 for each key"}
  end
  stride = 0
end
local unlessListedSince
local unlessListedSinceText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 1, (count - 1) * stride + 1, 1 do
  if ARGV[at] ~= unlessListedSinceText then
    unlessListedSinceText = ARGV[at]
    unlessListedSince = unlessListedSinceText
    if unlessListedSince == "" then
      unlessListedSince = nil
    else
      -- asInstant
      do
        -- Ten digits are a date in seconds, and sixteen one in microseconds.
        local temp
        if #unlessListedSince == 10 then
          temp = nil
        else
          -- wholeArgument
          do
            -- Settings that are off are 0, and a command for one key spends most of its time on settings.
            if unlessListedSince == "0" then
              temp = 0
            else
              local value = (string.find(unlessListedSince, "^%d+$", 1)) ~= nil and unlessListedSince * 1 or -1
              temp = value >= 0 and value <= 99999999999999 and value or nil
            end
          end
        end
        unlessListedSince = temp
      end
      if unlessListedSince == nil then
        return {err = "BADARG bloom.clear: unlessListedSince must be empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
      end
    end
  end
  ARGV[at] = unlessListedSince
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
  KEYS[current] = keyFailure("bloom.clear", thrown)
  current = current + 1
end
return KEYS