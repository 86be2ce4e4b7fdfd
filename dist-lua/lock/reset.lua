-- lock.reset, generated from lua-src/lock/reset.ts
--
-- Makes a running lease end `ttl` from now, which may be sooner than before. So from the moment that you send
-- it, rely on the earlier of the two ends. If its reply is lost, ask for no longer lease until `deadline` has passed.
--
-- EVALSHA sha1 numkeys lock... deadline (owner fence ttl)...
--
-- KEYS, 1 to 1000:
--   lock
-- ARGV, once:
--   deadline: whole milliseconds since 1970 on Redis's clock, up to 2^53 - 1 for "never". After this it is refused, so that it cannot cut short a lease that was extended since.
-- ARGV, for each key:
--   owner: 1 to 64 letters, digits, `_` or `-`, unique to its owner.
--   fence: a whole number from 0 to 2^53 - 1. The fence of the grant.
--   ttl: whole milliseconds, from 1 to ten years.
-- Reply, an array with an error or one of these for each key:
--   "extended"
--   "late"
--   "not-held"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride, deadline)
  local clockMillis
  local clockMicros
  local redis_call = redis.call
  local redis_pcall = redis.pcall
  local string_sub = string.sub
  local string_find = string.find
  local math_max = math.max
  local math_floor = math.floor
  local string_format = string.format
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 2
    local owner = ARGV2[at]
    local fence = ARGV2[at + 1]
    local ttl = ARGV2[at + 2]
    -- reset
    do
      local lock = KEYS2[index]
      repeat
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
        if now > deadline then
          KEYS2[index] = "late"
          break
        end
        local state
        -- parseLock
        do
          local text
          -- readRecord
          do
            local text2 = redis_pcall("GET", lock)
            if not (type(text2) == "table" and text2.err ~= nil) then
              text = text2
            else
              if string_sub(text2.err, 1, 9) ~= "WRONGTYPE" then
                error(text2.err, 0)
              end
              text = ""
            end
          end
          if text == false then
            state = {phase = "free", fence = 0, ends = 0, owner = "", waiters = 0, queue = ""}
          else
            local _, last, phase, fence2, ends, waiters, owner2 = string_find(text, "^L1 (%l+) (%d+) (%d+) (%d+) ([%w_-]*)|")
            if phase ~= "held" and phase ~= "offered" and phase ~= "calling" and phase ~= "free" then
              state = nil
            else
              local state2 = {phase = phase, fence = tonumber(fence2), ends = tonumber(ends), owner = owner2, waiters = tonumber(waiters), queue = string_sub(text, last + 1)}
              state = math_max(state2.fence, state2.ends, state2.waiters) < 9000000000000000 and state2 or nil
            end
          end
        end
        local either = state == nil
        if not either then
          local both = state.phase == "held" and state.owner == owner
          if both then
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
            both = now2 < state.ends
          end
          either = not both
        end
        if either or state.fence ~= fence then
          KEYS2[index] = "not-held"
          break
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
        state.ends = now2 + ttl
        repeat
          -- The key stays until the clock has passed its fence: from then on the clock alone gives a higher one.
          if state.phase == "free" then
            local held = state.fence
            local nowMicros
            -- nowMicros
            do
              if clockMicros == nil then
                local time = redis_call("TIME")
                clockMicros = time[1] * 1000000 + time[2]
              end
              nowMicros = clockMicros
            end
            if held < nowMicros then
              redis_call("DEL", lock)
              break
            end
          end
          local awaited = state.queue ~= "" or state.phase == "offered"
          local both = awaited
          if both then
            local held = state.ends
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
            both = math_max(held, now3) + 2000
          end
          local needed = both or state.ends
          local life
          -- digits
          do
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
            local held = math_floor(state.fence / 1000) + 1
            local now4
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
              now4 = clockMillis
            end
            local whole = math_max(needed - now3, held - now4, 1)
            local text = string_format("%d", whole)
            -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
            life = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
          end
          -- A full Redis allows SET only after another write, and holders must still renew and hand over.
          redis_call("PEXPIRE", lock, life)
          local whole = state.fence
          local text = string_format("%d", whole)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local digits = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
          local whole2 = state.ends
          local text2 = string_format("%d", whole2)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local digits2 = (whole2 * whole2 < 1000000000000000000 or #text2 > 11) and text2 or string_format("%.0f", whole2)
          local whole3 = state.waiters
          local text3 = string_format("%d", whole3)
          -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
          local digits3 = (whole3 * whole3 < 1000000000000000000 or #text3 > 11) and text3 or string_format("%.0f", whole3)
          local numbers = digits .. " " .. digits2 .. " " .. digits3
          local text4 = "L1 " .. state.phase .. " " .. numbers .. " " .. state.owner .. "|" .. state.queue
          local both2 = string_sub(state.owner, 1, 7) == "pinned-"
          if both2 then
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
            both2 = now3 < state.ends
          end
          if both2 then
            redis_call("SET", lock, text4)
          else
            redis_call("SET", lock, text4, "PX", life)
          end
        until true
        KEYS2[index] = "extended"
      until true
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG lock.reset: expected 1 to 1000 keys"}
end
local stride = 3
if #ARGV ~= 1 + count * 3 then
  if #ARGV ~= 5 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG lock.reset: expected 1 shared argument(s), then 3 for each key"}
  end
  stride = 0
end
local deadline = ARGV[1]
-- wholeArgument
do
  -- Settings that are off are 0, and a command for one key spends most of its time on settings.
  if deadline == "0" then
    deadline = 0
  else
    local value = (string.find(deadline, "^%d+$", 1)) ~= nil and deadline * 1 or -1
    deadline = value >= 0 and value <= 9007199254740991 and value or nil
  end
end
if deadline == nil then
  return {err = "BADARG lock.reset: deadline must be whole milliseconds since 1970 on Redis's clock, up to 2^53 - 1 for \"never\""}
end
local owner
local ownerText
local fence
local fenceText
local ttl
local ttlText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 2, (count - 1) * stride + 2, 3 do
  if ARGV[at] ~= ownerText then
    ownerText = ARGV[at]
    owner = ownerText
    owner = #owner <= 64 and (string.find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
    if owner == nil then
      return {err = "BADARG lock.reset: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 1] ~= fenceText then
    fenceText = ARGV[at + 1]
    fence = fenceText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if fence == "0" then
        fence = 0
      else
        local value = (string.find(fence, "^%d+$", 1)) ~= nil and fence * 1 or -1
        fence = value >= 0 and value <= 9007199254740991 and value or nil
      end
    end
    if fence == nil then
      return {err = "BADARG lock.reset: fence must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at + 1] = fence
  if ARGV[at + 2] ~= ttlText then
    ttlText = ARGV[at + 2]
    ttl = ttlText
    -- wholeArgument
    do
      local value = (string.find(ttl, "^%d+$", 1)) ~= nil and ttl * 1 or -1
      ttl = value >= 1 and value <= 315576000000 and value or nil
    end
    if ttl == nil then
      return {err = "BADARG lock.reset: ttl must be whole milliseconds, from 1 to ten years"}
    end
  end
  ARGV[at + 2] = ttl
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count, stride, deadline)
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
  KEYS[current] = keyFailure("lock.reset", thrown)
  current = current + 1
end
return KEYS