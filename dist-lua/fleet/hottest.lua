-- fleet.hottest, generated from lua-src/fleet/hottest.ts
--
-- Lists a cache's most-read keys.
--
-- EVALSHA sha1 numkeys ranking... (most)...
--
-- KEYS, 1 to 1000:
--   ranking: The cache's ranking.
-- ARGV, for each key:
--   most: a whole number from 0 to 2^53 - 1. The number of keys wanted.
-- Reply, an array with an error or one of these for each key:
--   [state: "ranked", allReads: number, keys: [key: string, reads: number][]]
--   [state: "unreadable"]
-- `keys` holds percent-encoded keys, hottest first. A key's `reads` divided by `allReads` is its share of the
-- cache's recent reads. `unreadable`: the key holds another format.

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride)
  local clockMillis
  local clockMicros
  local redis_call = redis.call
  local math_floor = math.floor
  local string_match = string.match
  local math_min = math.min
  local string_format = string.format
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 1
    local most = ARGV2[at]
    -- hottest
    do
      local ranking = KEYS2[index]
      repeat
        local header
        -- readRankingHeader
        do
          local first = redis_call("ZRANGE", ranking, "0", "0", "WITHSCORES")
          local member = first[1]
          if member == nil then
            local now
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
              now = clockMillis
            end
            header = {member = member, period = math_floor(now / 3000), reads = 0, merges = ""}
          else
            local period, reads, merges = string_match(member, "^h1|(%d+)|(%d+)|([%w_,-]*)$")
            if first[2] ~= "-1" or merges == nil then
              header = nil
            else
              header = {member = member, period = tonumber(period), reads = math_min(tonumber(reads), 2 ^ 52), merges = merges}
            end
          end
        end
        if header == nil then
          KEYS2[index] = {"unreadable"}
          break
        end
        local whole = math_min(most, 256)
        local text = string_format("%d", whole)
        -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
        local limit = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
        local ranked = redis_call("ZRANGE", ranking, "+inf", "1", "BYSCORE", "REV", "LIMIT", "0", limit, "WITHSCORES")
        local keys = {}
        do
          local at2 = 0
          while at2 < #ranked do
            keys[#keys + 1] = {ranked[at2 + 1], math_min(tonumber(ranked[at2 + 1 + 1]) or 0, 2 ^ 52)}
            at2 = at2 + 2
          end
        end
        KEYS2[index] = {"ranked", header.reads, keys}
      until true
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG fleet.hottest: expected 1 to 1000 keys"}
end
local stride = 1
if #ARGV ~= 0 + count then
  if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG fleet.hottest: expected 0 shared argument(s), then 1 for each key"}
  end
  stride = 0
end
local most
local mostText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 1, (count - 1) * stride + 1, 1 do
  if ARGV[at] ~= mostText then
    mostText = ARGV[at]
    most = mostText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if most == "0" then
        most = 0
      else
        local value = (string.find(most, "^%d+$", 1)) ~= nil and most * 1 or -1
        most = value >= 0 and value <= 9007199254740991 and value or nil
      end
    end
    if most == nil then
      return {err = "BADARG fleet.hottest: most must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at] = most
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
  KEYS[current] = keyFailure("fleet.hottest", thrown)
  current = current + 1
end
return KEYS