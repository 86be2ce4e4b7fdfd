-- fleet.report, generated from lua-src/fleet/report.ts
--
-- Replaces a process's report, which then counts for five seconds.
--
-- EVALSHA sha1 numkeys board... (member body)...
--
-- KEYS, 1 to 1000:
--   board: The reports of all processes.
-- ARGV, for each key:
--   member: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The process.
--   body: up to 65,536 bytes. Its counts, as JSON.
-- Reply, an array with an error or one of these for each key:
--   "full"
--   "stored"
-- `full`: 1,024 other processes have a report there.

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride)
  local clockMillis
  local clockMicros
  local redis_call = redis.call
  local string_match = string.match
  local math_abs = math.abs
  local string_format = string.format
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 1
    local member = ARGV2[at]
    local body = ARGV2[at + 1]
    -- report
    do
      local board = KEYS2[index]
      repeat
        -- A few at random, so that the cost of a report does not grow with the fleet.
        local others = redis_call("HRANDFIELD", board, "3", "WITHVALUES")
        local lapsed = {}
        do
          local at2 = 0
          while at2 < #others do
            local isCurrent
            -- isCurrent
            do
              local stored = others[at2 + 1 + 1]
              local time = string_match(stored, "^r%d+|(%d+)|")
              local both = time ~= nil
              if both then
                local now
                -- now
                do
                  if clockMillis == nil then
                    -- Arithmetic is cheaper than a call of `math.floor`.
                    local micros
                    -- nowMicros
                    do
                      if clockMicros == nil then
                        local time2 = redis_call("TIME")
                        clockMicros = time2[1] * 1000000 + time2[2]
                      end
                      micros = clockMicros
                    end
                    clockMillis = (micros - micros % 1000) / 1000
                  end
                  now = clockMillis
                end
                both = math_abs(now - tonumber(time)) < 5000
              end
              isCurrent = both
            end
            if not isCurrent then
              lapsed[#lapsed + 1] = others[at2 + 1]
            end
            at2 = at2 + 2
          end
        end
        -- Deleting first also lets the write through when Redis is out of memory, which is when it is wanted most.
        redis_call("HDEL", board, member, unpack(lapsed))
        if redis_call("HLEN", board) >= 1024 then
          KEYS2[index] = "full"
          break
        end
        local digits
        -- digits
        do
          local whole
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
            whole = clockMillis
          end
          local text = string_format("%d", whole)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          digits = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
        end
        redis_call("HSET", board, member, "r1|" .. digits .. "|" .. body)
        local text = string_format("%d", 5000)
        -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
        local digits2 = (25000000 < 1000000000000000000 or #text > 11) and text or string_format("%.0f", 5000)
        redis_call("PEXPIRE", board, digits2)
        KEYS2[index] = "stored"
      until true
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG fleet.report: expected 1 to 1000 keys"}
end
local stride = 2
if #ARGV ~= 0 + count * 2 then
  if #ARGV ~= 3 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG fleet.report: expected 0 shared argument(s), then 2 for each key"}
  end
  stride = 0
end
local member
local memberText
local body
local bodyText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 1, (count - 1) * stride + 1, 2 do
  if ARGV[at] ~= memberText then
    memberText = ARGV[at]
    member = memberText
    member = #member <= 64 and (string.find(member, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and member or nil
    if member == nil then
      return {err = "BADARG fleet.report: member must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 1] ~= bodyText then
    bodyText = ARGV[at + 1]
    body = bodyText
    body = #body <= 65536 and body or nil
    if body == nil then
      return {err = "BADARG fleet.report: body must be up to 65,536 bytes"}
    end
  end
  ARGV[at + 1] = body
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
  KEYS[current] = keyFailure("fleet.report", thrown)
  current = current + 1
end
return KEYS