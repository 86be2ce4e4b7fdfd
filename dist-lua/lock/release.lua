-- lock.release, generated from lua-src/lock/release.ts
--
-- Gives up whatever an owner has: the lock, a turn that it has not picked up, or a place in the queue.
-- The lock goes to the first waiter. A holder that ran late cannot free its successor's lock.
--
-- EVALSHA sha1 numkeys lock... channel (owner)...
--
-- KEYS, 1 to 1000:
--   lock
-- ARGV, once:
--   channel: the name of a pub/sub channel. Where the next waiter's turn is announced: the channel given to `lock.acquire`.
-- ARGV, for each key:
--   owner: 1 to 64 letters, digits, `_` or `-`, unique to its owner.
-- Reply, an array with an error or one of these for each key:
--   "left"
--   "not-held"
--   "released"
-- `released`: the lease was still running. `left`: the owner was waiting. `not-held`: neither.

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride, channel)
  local knownHead
  local clockMicros
  local clockMillis
  local releaseContended
  local redis_pcall = redis.pcall
  local string_sub = string.sub
  local string_match = string.match
  local redis_call = redis.call
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 2
    local owner = ARGV2[at]
    -- release
    do
      local lock = KEYS2[index]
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
        if releaseContended == nil then
          --- The text from `start` up to, but not including, `end`. Both count from 0 and are not negative.
          local function cut(text2, start, end2)
            return string.sub(text2, start + 1, end2)
          end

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

          local function parseLock(text2)
            if text2 == false then
              return {phase = "free", fence = 0, ends = 0, owner = "", waiters = 0, queue = ""}
            end
            local _, last, phase, fence, ends, waiters, owner2 = string.find(text2, "^L1 (%l+) (%d+) (%d+) (%d+) ([%w_-]*)|")
            if phase ~= "held" and phase ~= "offered" and phase ~= "calling" and phase ~= "free" then
              return nil
            end
            local state = {phase = phase, fence = tonumber(fence), ends = tonumber(ends), owner = owner2, waiters = tonumber(waiters), queue = string.sub(text2, last + 1)}
            return math.max(state.fence, state.ends, state.waiters) < 9000000000000000 and state or nil
          end

          --- Where `part` first occurs at or after `from`, counting from 0, or -1.
          local function find(text2, part, from)
            local at2 = string.find(text2, part, from + 1, true)
            return (at2 or 0) - 1
          end

          local function dropSilent(state)
            if find(state.queue, ";", 0) >= 0 then
              state.queue = (string.gsub(state.queue, "%d+;[%w_-]+,", ""))
            end
          end

          local function firstWaiter(state)
            local owner2 = string.match(state.queue, "^%d+:([%w_-]+),")
            return owner2
          end

          local function clearQueue(state)
            state.queue = ""
            state.waiters = 0
          end

          --- `wholeNumber` of the text from `start` up to `end`, where the text ends or a non-digit stands.
          local function wholeNumberIn(text2, start, end2)
            local decimal = string.match(text2, "^%d+", start + 1)
            if decimal == nil or #decimal ~= end2 - start or #decimal > 16 then
              return nil
            end
            return decimal * 1
          end

          --- The value of 1 to 16 decimal digits, or `undefined` for any other text.
          local function wholeNumber(text2)
            return wholeNumberIn(text2, 0, #text2)
          end

          --- The start of the first item that begins after `offset`, or the end of the queue.
          local function itemAfter(state, offset)
            local comma = find(state.queue, ",", offset)
            return comma < 0 and #state.queue or comma + 1
          end

          local function leave(state, place)
            local queue = state.queue
            state.queue = string.sub(queue, 1, place) .. cut(queue, itemAfter(state, place), #queue)
            state.waiters = math.max(state.waiters - 1, 0)
          end

          --- Sends a message. After a write, call it only if `mayPublishTo` has allowed it, as for every channel in `settings`.
          local function publish(channel2, message)
            redis.call("PUBLISH", channel2, message)
          end

          --- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
          local function digits(whole)
            local text2 = string.format("%d", whole)
            -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
            return (whole * whole < 1000000000000000000 or #text2 > 11) and text2 or string.format("%.0f", whole)
          end

          --- Offers the lock to the first waiter, or frees it.
          local function handOver(lock2, state, channel2)
            dropSilent(state)
            local temp
            if state.queue == "" then
              temp = nil
            else
              temp = firstWaiter(state)
            end
            local first = temp
            if first == nil then
              clearQueue(state)
              state.phase = "free"
              state.owner = ""
              state.ends = 0
              return
            end
            local ticket = wholeNumber(string.sub(state.queue, 1, 16)) or 0
            leave(state, 0)
            -- The fence is made at pick-up, so an offer that comes back from a snapshot cannot repeat one.
            state.phase = "offered"
            state.owner = first
            state.ends = now() + 200
            publish(channel2, "turn " .. digits(ticket) .. " " .. first .. " " .. (firstWaiter(state) or "*") .. " " .. lock2)
          end

          local function writeLock(lock2, state)
            -- The key stays until the clock has passed its fence: from then on the clock alone gives a higher one.
            if state.phase == "free" and state.fence < nowMicros() then
              redis.call("DEL", lock2)
              return
            end
            local awaited = state.queue ~= "" or state.phase == "offered"
            local needed = awaited and math.max(state.ends, now()) + 2000 or state.ends
            local life = digits(math.max(needed - now(), math.floor(state.fence / 1000) + 1 - now(), 1))
            -- A full Redis allows SET only after another write, and holders must still renew and hand over.
            redis.call("PEXPIRE", lock2, life)
            local numbers = digits(state.fence) .. " " .. digits(state.ends) .. " " .. digits(state.waiters)
            local text2 = "L1 " .. state.phase .. " " .. numbers .. " " .. state.owner .. "|" .. state.queue
            if string.sub(state.owner, 1, 7) == "pinned-" and now() < state.ends then
              redis.call("SET", lock2, text2)
            else
              redis.call("SET", lock2, text2, "PX", life)
            end
          end

          releaseContended = function(lock2, text2, owner2, channel2)
            local state = parseLock(text2)
            if state == nil then
              return "not-held"
            end
            if state.owner == owner2 then
              local verdict = state.phase == "held" and state.owner == owner2 and now() < state.ends and "released" or (state.phase == "offered" and "left" or "not-held")
              handOver(lock2, state, channel2)
              writeLock(lock2, state)
              return verdict
            end
            local place = math.max(find(state.queue, ":" .. owner2 .. ",", 16) - 16, -1)
            if place < 0 then
              return "not-held"
            end
            leave(state, place)
            writeLock(lock2, state)
            return "left"
          end
        end
        KEYS2[index] = releaseContended(lock, text, owner, channel)
      else
        local heldAlone
        repeat
          if knownHead ~= nil and text == knownHead .. owner .. "|" then
            heldAlone = true
            break
          end
          local head, fence, ends, holder = string_match(text, "^(L1 held (%d+) (%d+) 0 )(.*)|$")
          if holder ~= owner then
            heldAlone = false
            break
          end
          local nowMicros
          -- nowMicros
          do
            if clockMicros == nil then
              local time = redis_call("TIME")
              clockMicros = time[1] * 1000000 + time[2]
            end
            nowMicros = clockMicros
          end
          if fence * 1 >= nowMicros then
            heldAlone = false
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
          if now >= ends * 1 then
            heldAlone = false
            break
          end
          knownHead = head
          heldAlone = true
        until true
        if not heldAlone then
          if releaseContended == nil then
            --- The text from `start` up to, but not including, `end`. Both count from 0 and are not negative.
            local function cut(text2, start, end2)
              return string.sub(text2, start + 1, end2)
            end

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

            local function parseLock(text2)
              if text2 == false then
                return {phase = "free", fence = 0, ends = 0, owner = "", waiters = 0, queue = ""}
              end
              local _, last, phase, fence, ends, waiters, owner2 = string.find(text2, "^L1 (%l+) (%d+) (%d+) (%d+) ([%w_-]*)|")
              if phase ~= "held" and phase ~= "offered" and phase ~= "calling" and phase ~= "free" then
                return nil
              end
              local state = {phase = phase, fence = tonumber(fence), ends = tonumber(ends), owner = owner2, waiters = tonumber(waiters), queue = string.sub(text2, last + 1)}
              return math.max(state.fence, state.ends, state.waiters) < 9000000000000000 and state or nil
            end

            --- Where `part` first occurs at or after `from`, counting from 0, or -1.
            local function find(text2, part, from)
              local at2 = string.find(text2, part, from + 1, true)
              return (at2 or 0) - 1
            end

            local function dropSilent(state)
              if find(state.queue, ";", 0) >= 0 then
                state.queue = (string.gsub(state.queue, "%d+;[%w_-]+,", ""))
              end
            end

            local function firstWaiter(state)
              local owner2 = string.match(state.queue, "^%d+:([%w_-]+),")
              return owner2
            end

            local function clearQueue(state)
              state.queue = ""
              state.waiters = 0
            end

            --- `wholeNumber` of the text from `start` up to `end`, where the text ends or a non-digit stands.
            local function wholeNumberIn(text2, start, end2)
              local decimal = string.match(text2, "^%d+", start + 1)
              if decimal == nil or #decimal ~= end2 - start or #decimal > 16 then
                return nil
              end
              return decimal * 1
            end

            --- The value of 1 to 16 decimal digits, or `undefined` for any other text.
            local function wholeNumber(text2)
              return wholeNumberIn(text2, 0, #text2)
            end

            --- The start of the first item that begins after `offset`, or the end of the queue.
            local function itemAfter(state, offset)
              local comma = find(state.queue, ",", offset)
              return comma < 0 and #state.queue or comma + 1
            end

            local function leave(state, place)
              local queue = state.queue
              state.queue = string.sub(queue, 1, place) .. cut(queue, itemAfter(state, place), #queue)
              state.waiters = math.max(state.waiters - 1, 0)
            end

            --- Sends a message. After a write, call it only if `mayPublishTo` has allowed it, as for every channel in `settings`.
            local function publish(channel2, message)
              redis.call("PUBLISH", channel2, message)
            end

            --- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
            local function digits(whole)
              local text2 = string.format("%d", whole)
              -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
              return (whole * whole < 1000000000000000000 or #text2 > 11) and text2 or string.format("%.0f", whole)
            end

            --- Offers the lock to the first waiter, or frees it.
            local function handOver(lock2, state, channel2)
              dropSilent(state)
              local temp
              if state.queue == "" then
                temp = nil
              else
                temp = firstWaiter(state)
              end
              local first = temp
              if first == nil then
                clearQueue(state)
                state.phase = "free"
                state.owner = ""
                state.ends = 0
                return
              end
              local ticket = wholeNumber(string.sub(state.queue, 1, 16)) or 0
              leave(state, 0)
              -- The fence is made at pick-up, so an offer that comes back from a snapshot cannot repeat one.
              state.phase = "offered"
              state.owner = first
              state.ends = now() + 200
              publish(channel2, "turn " .. digits(ticket) .. " " .. first .. " " .. (firstWaiter(state) or "*") .. " " .. lock2)
            end

            local function writeLock(lock2, state)
              -- The key stays until the clock has passed its fence: from then on the clock alone gives a higher one.
              if state.phase == "free" and state.fence < nowMicros() then
                redis.call("DEL", lock2)
                return
              end
              local awaited = state.queue ~= "" or state.phase == "offered"
              local needed = awaited and math.max(state.ends, now()) + 2000 or state.ends
              local life = digits(math.max(needed - now(), math.floor(state.fence / 1000) + 1 - now(), 1))
              -- A full Redis allows SET only after another write, and holders must still renew and hand over.
              redis.call("PEXPIRE", lock2, life)
              local numbers = digits(state.fence) .. " " .. digits(state.ends) .. " " .. digits(state.waiters)
              local text2 = "L1 " .. state.phase .. " " .. numbers .. " " .. state.owner .. "|" .. state.queue
              if string.sub(state.owner, 1, 7) == "pinned-" and now() < state.ends then
                redis.call("SET", lock2, text2)
              else
                redis.call("SET", lock2, text2, "PX", life)
              end
            end

            releaseContended = function(lock2, text2, owner2, channel2)
              local state = parseLock(text2)
              if state == nil then
                return "not-held"
              end
              if state.owner == owner2 then
                local verdict = state.phase == "held" and state.owner == owner2 and now() < state.ends and "released" or (state.phase == "offered" and "left" or "not-held")
                handOver(lock2, state, channel2)
                writeLock(lock2, state)
                return verdict
              end
              local place = math.max(find(state.queue, ":" .. owner2 .. ",", 16) - 16, -1)
              if place < 0 then
                return "not-held"
              end
              leave(state, place)
              writeLock(lock2, state)
              return "left"
            end
          end
          KEYS2[index] = releaseContended(lock, text, owner, channel)
        else
          redis_call("DEL", lock)
          KEYS2[index] = "released"
        end
      end
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG lock.release: expected 1 to 1000 keys"}
end
local stride = 1
if #ARGV ~= 1 + count then
  if #ARGV ~= 3 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG lock.release: expected 1 shared argument(s), then 1 for each key"}
  end
  stride = 0
end
local channel = ARGV[1]
channel = channel ~= "" and channel or nil
if channel == nil then
  return {err = "BADARG lock.release: channel must be the name of a pub/sub channel"}
end
if not (redis.acl_check_cmd == nil or redis.acl_check_cmd("PUBLISH", channel, "")) then
  return {err = "NOPERM lock.release: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
end
local owner
local ownerText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 2, (count - 1) * stride + 2, 1 do
  if ARGV[at] ~= ownerText then
    ownerText = ARGV[at]
    owner = ownerText
    owner = #owner <= 64 and (string.find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
    if owner == nil then
      return {err = "BADARG lock.release: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count, stride, channel)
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
  KEYS[current] = keyFailure("lock.release", thrown)
  current = current + 1
end
return KEYS