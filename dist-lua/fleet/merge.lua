-- fleet.merge, generated from lua-src/fleet/merge.ts
--
-- Adds one process's most-read keys to a cache's ranking, which keeps 256 and halves them every three seconds.
--
-- EVALSHA sha1 numkeys ranking... (token reads tally)...
--
-- KEYS, 1 to 1000:
--   ranking: The cache's ranking.
-- ARGV, for each key:
--   token: 1 to 64 letters, digits, `_` or `-`, unique to its owner. New for each tally. A repeat of one of the last 16 is ignored.
--   reads: a whole number from 0 to 10^12. All of the process's reads of the cache since its last tally.
--   tally: empty or up to 64 items `<reads>:<key>,` with reads from 1 to 10^12, and keys percent-encoded in up to 1,200 characters. The part of them that went to each of its most-read keys.
-- Reply, an array with an error or one of these for each key:
--   "merged"
--   "repeated"
--   "unreadable"
-- `unreadable`: the key holds another format, and is left to expire.

local KEYS, ARGV = KEYS, ARGV

local function wholeArgument(raw, least, most)
  -- Settings that are off are 0, and a command for one key spends most of its time on settings.
  if least == 0 and raw == "0" then
    return 0
  end
  local value = (string.find(raw, "^%d+$", 1)) ~= nil and raw * 1 or -1
  return value >= least and value <= most and value or nil
end

local function asReadCount(raw)
  local count = wholeArgument(raw, 0, 9007199254740991)
  return count ~= nil and count <= 1000000000000 and count or nil
end

local function asTally(raw)
  -- Anchored, so that a long argument that does not match is refused in one pass.
  local from = 1
  do
    local items = 0
    while items < 64 and from <= #raw do
      local reads, key = string.match(raw, "^([1-9]%d*):([%w%%_.!~*'()-]+),", from)
      if reads == nil or key == nil then
        return nil
      end
      if asReadCount(reads) == nil or #key > 1200 then
        return nil
      end
      from = from + (#reads + #key + 2)
      items = items + 1
    end
  end
  return from > #raw and raw or nil
end

local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride)
  local clockMillis
  local clockMicros
  local redis_call = redis.call
  local math_floor = math.floor
  local string_match = string.match
  local math_min = math.min
  local string_find = string.find
  local math_max = math.max
  local string_gmatch = string.gmatch
  local table_concat = table.concat
  local string_format = string.format
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 1
    local token = ARGV2[at]
    local reads = ARGV2[at + 1]
    local tally = ARGV2[at + 2]
    -- merge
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
            local period, reads2, merges = string_match(member, "^h1|(%d+)|(%d+)|([%w_,-]*)$")
            if first[2] ~= "-1" or merges == nil then
              header = nil
            else
              header = {member = member, period = tonumber(period), reads = math_min(tonumber(reads2), 2 ^ 52), merges = merges}
            end
          end
        end
        if header == nil then
          KEYS2[index] = "unreadable"
          break
        end
        local text = "," .. header.merges
        local part = "," .. token .. ","
        local at2 = string_find(text, part, 1, true)
        local find = (at2 or 0) - 1
        if find >= 0 then
          KEYS2[index] = "repeated"
          break
        end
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
        local divisor = 2 ^ math_max(math_floor(now / 3000) - header.period, 0)
        local next
        -- rankingHeaderText
        do
          local reads2 = math_floor(header.reads / divisor) + reads
          local merges
          -- remember
          do
            local earlier = header.merges
            local tokens = {token .. ","}
            for each in string_gmatch(earlier, "[^,]*,") do
              if #tokens == 16 then
                break
              end
              tokens[#tokens + 1] = each
            end
            merges = table_concat(tokens)
          end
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
          next = string_format("%s|%.0f|%.0f|%s", "h1", math_floor(now2 / 3000), reads2, merges)
        end
        -- Added before the old one goes: a key that vanished while its slot migrates could not be written again.
        redis_call("ZADD", ranking, "-1", next)
        if header.member ~= nil then
          redis_call("ZREM", ranking, header.member)
        end
        local text2 = string_format("%d", 10000)
        -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
        local digits = (100000000 < 1000000000000000000 or #text2 > 11) and text2 or string_format("%.0f", 10000)
        redis_call("PEXPIRE", ranking, digits)
        if divisor > 1 then
          -- fade
          do
            local whole = -256 - 1
            local text3 = string_format("%d", whole)
            -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
            local digits2 = (whole * whole < 1000000000000000000 or #text3 > 11) and text3 or string_format("%.0f", whole)
            local ranked = redis_call("ZRANGE", ranking, digits2, "-1", "WITHSCORES")
            local faded = {}
            do
              local at3 = 0
              while at3 < #ranked do
                do
                  local __continue19
                  repeat
                    local count2 = math_min(tonumber(ranked[at3 + 1 + 1]) or 0, 2 ^ 52)
                    if count2 < 0 then
                      __continue19 = true
                      break
                    end
                    local held = #faded + 1
                    local whole2 = math_floor(count2 / divisor)
                    local text4 = string_format("%d", whole2)
                    -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
                    faded[held] = (whole2 * whole2 < 1000000000000000000 or #text4 > 11) and text4 or string_format("%.0f", whole2)
                    faded[#faded + 1] = ranked[at3 + 1]
                    __continue19 = true
                  until true
                  if not __continue19 then
                    break
                  end
                end
                at3 = at3 + 2
              end
            end
            if #faded > 0 then
              redis_call("ZADD", ranking, unpack(faded))
            end
            redis_call("ZREMRANGEBYSCORE", ranking, "0", "0")
          end
        end
        for count2, key in string_gmatch(tally or "", "([1-9]%d*):([%w%%_.!~*'()-]+),") do
          redis_call("ZINCRBY", ranking, count2, key)
        end
        local whole = -256 - 1
        local text3 = string_format("%d", whole)
        -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
        local digits2 = (whole * whole < 1000000000000000000 or #text3 > 11) and text3 or string_format("%.0f", whole)
        redis_call("ZREMRANGEBYRANK", ranking, "1", digits2)
        KEYS2[index] = "merged"
      until true
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG fleet.merge: expected 1 to 1000 keys"}
end
local stride = 3
if #ARGV ~= 0 + count * 3 then
  if #ARGV ~= 4 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG fleet.merge: expected 0 shared argument(s), then 3 for each key"}
  end
  stride = 0
end
local token
local tokenText
local reads
local readsText
local tally
local tallyText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 1, (count - 1) * stride + 1, 3 do
  if ARGV[at] ~= tokenText then
    tokenText = ARGV[at]
    token = tokenText
    token = #token <= 64 and (string.find(token, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and token or nil
    if token == nil then
      return {err = "BADARG fleet.merge: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 1] ~= readsText then
    readsText = ARGV[at + 1]
    reads = readsText
    -- asReadCount
    do
      local count2
      -- wholeArgument
      do
        -- Settings that are off are 0, and a command for one key spends most of its time on settings.
        if reads == "0" then
          count2 = 0
        else
          local value = (string.find(reads, "^%d+$", 1)) ~= nil and reads * 1 or -1
          count2 = value >= 0 and value <= 9007199254740991 and value or nil
        end
      end
      reads = count2 ~= nil and count2 <= 1000000000000 and count2 or nil
    end
    if reads == nil then
      return {err = "BADARG fleet.merge: reads must be a whole number from 0 to 10^12"}
    end
  end
  ARGV[at + 1] = reads
  if ARGV[at + 2] ~= tallyText then
    tallyText = ARGV[at + 2]
    tally = tallyText
    if tally == "" then
      tally = nil
    else
      tally = asTally(tally)
      if tally == nil then
        return {err = "BADARG fleet.merge: tally must be empty or up to 64 items `<reads>:<key>,` with reads from 1 to 10^12, and keys percent-encoded in up to 1,200 characters"}
      end
    end
  end
  ARGV[at + 2] = tally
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
  KEYS[current] = keyFailure("fleet.merge", thrown)
  current = current + 1
end
return KEYS