-- definition.declare, generated from lua-src/definition/declare.ts
--
-- Adds a duty to a cache's definition, unless it is there. Others may be relied on to do it from one second after
-- the time beside it in the record.
--
-- EVALSHA sha1 numkeys key... (duty)...
--
-- KEYS, 1 to 1000:
--   key: The definition, `<prefix>d:<cache>`.
-- ARGV, for each key:
--   duty: up to 16,384 printable ASCII characters, without space, `,` or `|`. `copies:<count>`, `filter:<name>`, `pending` or `json`.
-- Reply, an array with an error or one of these for each key:
--   string
-- The definition's record.

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride)
  --- `wholeNumber` of the text from `start` up to `end`, where the text ends or a non-digit stands.
  local function wholeNumberIn(text, start, end2)
    local decimal = string.match(text, "^%d+", start + 1)
    if decimal == nil or #decimal ~= end2 - start or #decimal > 16 then
      return nil
    end
    return decimal * 1
  end

  --- The value of 1 to 16 decimal digits, or `undefined` for any other text.
  local function wholeNumber(text)
    return wholeNumberIn(text, 0, #text)
  end

  --- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
  local function digits(whole)
    local text = string.format("%d", whole)
    -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
    return (whole * whole < 1000000000000000000 or #text > 11) and text or string.format("%.0f", whole)
  end

  --- The count, if this is a well-formed duty to drop copies.
  local function copiesIn(duty)
    local count2 = wholeNumber(string.sub(duty, 8, #duty)) or 0
    return count2 >= 1 and count2 <= 128 and duty == "copies:" .. digits(count2) and count2 or nil
  end

  --- Where `part` first occurs at or after `from`, counting from 0, or -1.
  local function find(text, part, from)
    local at = string.find(text, part, from + 1, true)
    return (at or 0) - 1
  end

  --- The filter's name, if this is a well-formed duty to add to one.
  local function filterIn(duty)
    local name = string.sub(duty, 8, #duty)
    if not ((string.find(duty, "filter:", 1, true)) == 1) or name == "" or #name > 128 then
      return nil
    end
    do
      local at = 0
      while at < #name do
        if find("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-", string.sub(name, at + 1, at + 1), 0) < 0 then
          return nil
        end
        at = at + 1
      end
    end
    return name
  end

  --- Ends this key's run with a BADARG error. Earlier writes are not undone, so refuse first.
  local function refuse(message)
    error("BADARG " .. message, 0)
  end

  --- The record is `1D`, and then `<name>@<since>,` for each duty. `undefined` for any other text.
  local function readDuties(record)
    if string.sub(record, 1, 2) ~= "1D" then
      return nil
    end
    local duties = {}
    local start = 2
    while start < #record do
      local at = find(record, "@", start)
      local comma = find(record, ",", start)
      local temp
      if at > start and comma > at then
        temp = wholeNumber(string.sub(record, at + 1 + 1, comma))
      else
        temp = nil
      end
      local since = temp
      if since == nil then
        return nil
      end
      duties[#duties + 1] = {name = string.sub(record, start + 1, at), since = since}
      start = comma + 1
    end
    return duties
  end

  --- What is not understood is left as it is, since it may be a later version's.
  local function storedDuties(key)
    local record = redis.call("GET", key)
    local duties = record == false and {} or readDuties(record)
    if duties == nil then
      error("UNREADABLE the definition has another format", 0)
    end
    return duties
  end

  local function writeDuties(duties)
    local record = "1D"
    for _, duty in ipairs(duties) do
      record = record .. duty.name .. "@" .. digits(duty.since) .. ","
    end
    return record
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

  --- Adds a duty to a cache's definition, unless it is there. Others may be relied on to do it from one second after
  -- the time beside it in the record.
  -- @param key The definition, `<prefix>d:<cache>`.
  -- @param duty `copies:<count>`, `filter:<name>`, `pending` or `json`.
  -- @returns The definition's record.
  local function declareDuty(key, duty)
    -- A misspelt duty would make every client refuse the cache.
    if not ((copiesIn(duty) or filterIn(duty)) ~= nil or duty == "pending" or duty == "json") then
      refuse("duty must be copies:<1 to 128>, filter:<name>, pending or json")
    end
    if not ((string.find(key, "d:[%w_.-]+$", 1)) ~= nil) then
      refuse("the key must be <prefix>d:<cache>")
    end
    local duties = storedDuties(key)
    for _, known in ipairs(duties) do
      if known.name == duty then
        return writeDuties(duties)
      end
    end
    if #duties >= 256 then
      refuse("a definition holds at most 256 duties")
    end
    duties[#duties + 1] = {name = duty, since = now()}
    local record = writeDuties(duties)
    redis.call("SET", key, record)
    return record
  end

  for index = current, count do
    current = index
    local at = (index - 1) * stride + 1
    local duty = ARGV2[at]
    KEYS2[index] = declareDuty(KEYS2[index], duty)
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG definition.declare: expected 1 to 1000 keys"}
end
local stride = 1
if #ARGV ~= 0 + count then
  if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG definition.declare: expected 0 shared argument(s), then 1 for each key"}
  end
  stride = 0
end
local duty
local dutyText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 1, (count - 1) * stride + 1, 1 do
  if ARGV[at] ~= dutyText then
    dutyText = ARGV[at]
    duty = dutyText
    duty = #duty <= 16384 and (string.find(duty, "^[!-+.-{}~-]*$", 1)) ~= nil and duty or nil
    if duty == nil then
      return {err = "BADARG definition.declare: duty must be up to 16,384 printable ASCII characters, without space, `,` or `|`"}
    end
  end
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
  KEYS[current] = keyFailure("definition.declare", thrown)
  current = current + 1
end
return KEYS