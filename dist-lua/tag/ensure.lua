-- tag.ensure, generated from lua-src/tag/ensure.ts
--
-- Returns a tag's token, making one if it has none. Call it before the load and store the token with the
-- entry, which is valid only while the tag's key still holds that token. Losing the key is therefore safe.
--
-- EVALSHA sha1 numkeys tag... notBefore (candidate keepFor)...
--
-- KEYS, 1 to 1000:
--   tag: The tag's key.
-- ARGV, once:
--   notBefore: whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds. An older token is replaced: the time at which the node started from a snapshot, or 0.
-- ARGV, for each key:
--   candidate: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The random part of a new token.
--   keepFor: whole milliseconds, from 1 to ten years. The token lives at least this long from now: as long as the entry can.
-- Reply, an array with an error or one of these for each key:
--   string
-- Up to 16,384 printable ASCII characters, without space, `,` or `|`. Percent-encode anything else.

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride, notBefore)
  local clockMillis
  local clockMicros
  local redis_pcall = redis.pcall
  local string_find = string.find
  local string_sub = string.sub
  local string_match = string.match
  local string_gsub = string.gsub
  local redis_call = redis.call
  local string_format = string.format
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 2
    local candidate = ARGV2[at]
    local keepFor = ARGV2[at + 1]
    -- ensure
    do
      local tag = KEYS2[index]
      local current2 = redis_pcall("GET", tag)
      local both = type(current2) == "string"
      if both then
        local tokenMadeAt
        -- tokenMadeAt
        do
          local at2 = string_find(current2, "-", 3, true)
          local dash = (at2 or 0) - 1
          if string_sub(current2, 1, 2) ~= "1G" or dash < 0 then
            tokenMadeAt = -1
          else
            local wholeNumber
            -- wholeNumber
            do
              local text = string_sub(current2, 3, dash)
              local end2 = #text
              local decimal = string_match(text, "^%d+", 1)
              if decimal == nil or #decimal ~= end2 - 0 or #decimal > 16 then
                wholeNumber = nil
              else
                wholeNumber = decimal * 1
              end
            end
            tokenMadeAt = wholeNumber or -1
          end
        end
        both = tokenMadeAt >= notBefore
      end
      if both and (#current2 <= 100 and (string_gsub(current2, "[%w_-]", "")) == "") then
        if redis_call("PTTL", tag) < keepFor then
          local text = string_format("%d", keepFor)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local digits = (keepFor * keepFor < 1000000000000000000 or #text > 11) and text or string_format("%.0f", keepFor)
          redis_call("PEXPIRE", tag, digits)
        end
        KEYS2[index] = current2
      else
        local token
        -- writeTagToken
        do
          local madeAt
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
            madeAt = clockMillis
          end
          local text = string_format("%d", madeAt)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local digits = (madeAt * madeAt < 1000000000000000000 or #text > 11) and text or string_format("%.0f", madeAt)
          token = "1G" .. digits .. "-" .. candidate
        end
        local text = string_format("%d", keepFor)
        -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
        local digits = (keepFor * keepFor < 1000000000000000000 or #text > 11) and text or string_format("%.0f", keepFor)
        redis_call("SET", tag, token, "PX", digits)
        KEYS2[index] = token
      end
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG tag.ensure: expected 1 to 1000 keys"}
end
local stride = 2
if #ARGV ~= 1 + count * 2 then
  if #ARGV ~= 4 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG tag.ensure: expected 1 shared argument(s), then 2 for each key"}
  end
  stride = 0
end
local notBefore = ARGV[1]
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
  return {err = "BADARG tag.ensure: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds"}
end
local candidate
local candidateText
local keepFor
local keepForText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 2, (count - 1) * stride + 2, 2 do
  if ARGV[at] ~= candidateText then
    candidateText = ARGV[at]
    candidate = candidateText
    candidate = #candidate <= 64 and (string.find(candidate, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and candidate or nil
    if candidate == nil then
      return {err = "BADARG tag.ensure: candidate must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 1] ~= keepForText then
    keepForText = ARGV[at + 1]
    keepFor = keepForText
    -- wholeArgument
    do
      local value = (string.find(keepFor, "^%d+$", 1)) ~= nil and keepFor * 1 or -1
      keepFor = value >= 1 and value <= 315576000000 and value or nil
    end
    if keepFor == nil then
      return {err = "BADARG tag.ensure: keepFor must be whole milliseconds, from 1 to ten years"}
    end
  end
  ARGV[at + 1] = keepFor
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
  KEYS[current] = keyFailure("tag.ensure", thrown)
  current = current + 1
end
return KEYS