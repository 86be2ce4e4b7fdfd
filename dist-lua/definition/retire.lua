-- definition.retire, generated from lua-src/definition/retire.ts
--
-- Removes a duty that no process needs any more. One that still does declares it again.
--
-- EVALSHA sha1 numkeys key... (duty)...
--
-- KEYS, 1 to 1000:
--   key: The definition, `<prefix>d:<cache>`.
-- ARGV, for each key:
--   duty: up to 16,384 printable ASCII characters, without space, `,` or `|`. Its name, as in the record.
-- Reply, an array with an error or one of these for each key:
--   "retired"
--   "unknown"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride)
  --- Where `part` first occurs at or after `from`, counting from 0, or -1.
  local function find(text, part, from)
    local at = string.find(text, part, from + 1, true)
    return (at or 0) - 1
  end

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

  local redis_call = redis.call
  local string_format = string.format
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 1
    local duty = ARGV2[at]
    -- retire
    do
      local key = KEYS2[index]
      local duties
      -- storedDuties
      do
        local record = redis_call("GET", key)
        local duties2 = record == false and {} or readDuties(record)
        if duties2 == nil then
          error("UNREADABLE the definition has another format", 0)
        end
        duties = duties2
      end
      local kept = {}
      for _, known in ipairs(duties) do
        if known.name ~= duty then
          kept[#kept + 1] = known
        end
      end
      if #kept == #duties then
        KEYS2[index] = "unknown"
      else
        -- An empty record tells running processes that the duty was retired. A missing key may have been lost.
        if #kept == 0 then
          local writeDuties
          -- writeDuties
          do
            local record = "1D"
            for _, duty2 in ipairs(kept) do
              local held = duty2.name
              local whole = duty2.since
              local text = string_format("%d", whole)
              -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
              local digits = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
              record = record .. held .. "@" .. digits .. ","
            end
            writeDuties = record
          end
          redis_call("SET", key, writeDuties, "PX", "86400000")
        else
          local writeDuties
          -- writeDuties
          do
            local record = "1D"
            for _, duty2 in ipairs(kept) do
              local held = duty2.name
              local whole = duty2.since
              local text = string_format("%d", whole)
              -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
              local digits = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
              record = record .. held .. "@" .. digits .. ","
            end
            writeDuties = record
          end
          redis_call("SET", key, writeDuties)
        end
        KEYS2[index] = "retired"
      end
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG definition.retire: expected 1 to 1000 keys"}
end
local stride = 1
if #ARGV ~= 0 + count then
  if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG definition.retire: expected 0 shared argument(s), then 1 for each key"}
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
      return {err = "BADARG definition.retire: duty must be up to 16,384 printable ASCII characters, without space, `,` or `|`"}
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
  KEYS[current] = keyFailure("definition.retire", thrown)
  current = current + 1
end
return KEYS