-- lock.acquire, generated from lua-src/lock/acquire.ts
--
-- Takes a lock, or a place in its queue. Each grant has a higher fence than the one before. A holder that
-- calls again keeps its fence.
--
-- A waiter calls again, with its ticket, after `askAgainIn` milliseconds. That alone is enough. To be quicker,
-- listen on `channel` and also call on either message:
-- `turn <ticket> <owner> <next owner or *> <lock>` keeps the lock 200 ms for that owner;
-- `call <lock>` follows a missed turn, and drops from the queue all who do not call within 200 ms.
-- To stop waiting, call `lock.release`.
--
-- EVALSHA sha1 numkeys lock... ttl queue channel (owner ticket)...
--
-- KEYS, 1 to 1000:
--   lock
-- ARGV, once:
--   ttl: whole milliseconds, from 1 to ten years. The length of the lease.
--   queue: 0 or 1. Whether to join the queue of a lock that is taken.
--   channel: the name of a pub/sub channel. Where turns and roll calls are announced. All users of a lock name the same channel.
-- ARGV, for each key:
--   owner: 1 to 64 letters, digits, `_` or `-`, unique to its owner. New for each attempt to take the lock. While one that begins with `pinned-` has the lock, the key has no TTL, so no `volatile-*` policy evicts it. See `lock.unpin`.
--   ticket: empty or a whole number from 0 to 2^53 - 1. From an earlier reply. It restores the place of a waiter that was dropped from the queue.
-- Reply, an array with an error or one of these for each key:
--   [verdict: "acquired", fence: number]
--   [verdict: "busy" | "full" | "unreadable"]
--   [verdict: "joined" | "waiting", ticket: number, askAgainIn: number]
-- `acquired`: the lease runs for `ttl` from now. `joined`: put in the queue by this call. `waiting`: already in it.
-- `busy`: taken, and `queue` is 0. `full`: 2,000 others wait. `unreadable`: the key holds something else, which stays.

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride, ttl, queue, channel)
  local newHead
  local clockMicros
  local clockMillis
  local newLife
  local created
  local arrivals = 0
  local contend
  local redis_call = redis.call
  local string_format = string.format
  local string_sub = string.sub
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 4
    local owner = ARGV2[at]
    local ticket = ARGV2[at + 1]
    -- acquire
    do
      local lock = KEYS2[index]
      local createLock
      -- createLock
      do
        if newHead == nil then
          local digits
          -- digits
          do
            local whole
            -- nowMicros
            do
              if clockMicros == nil then
                local time = redis_call("TIME")
                clockMicros = time[1] * 1000000 + time[2]
              end
              whole = clockMicros
            end
            local text = string_format("%d", whole)
            -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
            digits = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
          end
          local digits2
          -- digits
          do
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
            local whole = now + ttl
            local text = string_format("%d", whole)
            -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
            digits2 = (whole * whole < 1000000000000000000 or #text > 11) and text or string_format("%.0f", whole)
          end
          newHead = "L1 held " .. digits .. " " .. digits2 .. " 0 "
        end
        local text = newHead .. owner .. "|"
        if string_sub(owner, 1, 7) == "pinned-" then
          createLock = redis_call("SET", lock, text, "NX") ~= false
        else
          if newLife == nil then
            local text2 = string_format("%d", ttl)
            -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
            newLife = (ttl * ttl < 1000000000000000000 or #text2 > 11) and text2 or string_format("%.0f", ttl)
          end
          createLock = redis_call("SET", lock, text, "NX", "PX", newLife) ~= false
        end
      end
      if createLock then
        local either = created
        if not either then
          local nowMicros
          -- nowMicros
          do
            if clockMicros == nil then
              local time = redis_call("TIME")
              clockMicros = time[1] * 1000000 + time[2]
            end
            nowMicros = clockMicros
          end
          either = {"acquired", nowMicros}
        end
        created = either
        KEYS2[index] = created
      else
        if contend == nil then
          --- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
          local function digits(whole)
            local text = string.format("%d", whole)
            -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
            return (whole * whole < 1000000000000000000 or #text > 11) and text or string.format("%.0f", whole)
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

          --- The text from `start` up to, but not including, `end`. Both count from 0 and are not negative.
          local function cut(text, start, end2)
            return string.sub(text, start + 1, end2)
          end

          local function parseLock(text)
            if text == false then
              return {phase = "free", fence = 0, ends = 0, owner = "", waiters = 0, queue = ""}
            end
            local _, last, phase, fence, ends, waiters, owner2 = string.find(text, "^L1 (%l+) (%d+) (%d+) (%d+) ([%w_-]*)|")
            if phase ~= "held" and phase ~= "offered" and phase ~= "calling" and phase ~= "free" then
              return nil
            end
            local state = {phase = phase, fence = tonumber(fence), ends = tonumber(ends), owner = owner2, waiters = tonumber(waiters), queue = string.sub(text, last + 1)}
            return math.max(state.fence, state.ends, state.waiters) < 9000000000000000 and state or nil
          end

          --- `false` for an absent key, and the empty string for one of another type.
          local function readRecord(lock2)
            local text = redis.pcall("GET", lock2)
            if not (type(text) == "table" and text.err ~= nil) then
              return text
            end
            if string.sub(text.err, 1, 9) ~= "WRONGTYPE" then
              error(text.err, 0)
            end
            return ""
          end

          --- Waiters keep their places meanwhile, since one that only polls may have no ticket to show.
          local function callRoll(state)
            state.queue = (string.gsub(state.queue, ":", ";"))
            state.waiters = 0
          end

          --- Sends a message. After a write, call it only if `mayPublishTo` has allowed it, as for every channel in `settings`.
          local function publish(channel2, message)
            redis.call("PUBLISH", channel2, message)
          end

          --- Where `part` first occurs at or after `from`, counting from 0, or -1.
          local function find(text, part, from)
            local at2 = string.find(text, part, from + 1, true)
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

          --- The start of the first item that begins after `offset`, or the end of the queue.
          local function itemAfter(state, offset)
            local comma = find(state.queue, ",", offset)
            return comma < 0 and #state.queue or comma + 1
          end

          local function leave(state, place)
            local queue2 = state.queue
            state.queue = string.sub(queue2, 1, place) .. cut(queue2, itemAfter(state, place), #queue2)
            state.waiters = math.max(state.waiters - 1, 0)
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
            local ticket2 = wholeNumber(string.sub(state.queue, 1, 16)) or 0
            leave(state, 0)
            -- The fence is made at pick-up, so an offer that comes back from a snapshot cannot repeat one.
            state.phase = "offered"
            state.owner = first
            state.ends = now() + 200
            publish(channel2, "turn " .. digits(ticket2) .. " " .. first .. " " .. (firstWaiter(state) or "*") .. " " .. lock2)
          end

          --- Ends a phase whose time is up, and says whether it did.
          local function moveOn(lock2, state, channel2)
            if state.phase == "free" or now() < state.ends then
              return false
            end
            if state.phase == "offered" and state.queue ~= "" then
              -- Waiters die in groups, with their process. One roll call drops them all, where an offer to each would add up.
              callRoll(state)
              state.phase = "calling"
              state.owner = ""
              state.ends = now() + 200
              publish(channel2, "call " .. lock2)
            else
              handOver(lock2, state, channel2)
            end
            return true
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
            local text = "L1 " .. state.phase .. " " .. numbers .. " " .. state.owner .. "|" .. state.queue
            if string.sub(state.owner, 1, 7) == "pinned-" and now() < state.ends then
              redis.call("SET", lock2, text)
            else
              redis.call("SET", lock2, text, "PX", life)
            end
          end

          --- The place of an owner that had yet to answer, or -1.
          local function answerRollCall(state, owner2)
            local queue2 = state.queue
            local mark = find(queue2, ";" .. owner2 .. ",", 16)
            if mark < 0 then
              return -1
            end
            state.queue = string.sub(queue2, 1, mark) .. ":" .. string.sub(queue2, mark + 1 + 1, #queue2)
            state.waiters = state.waiters + 1
            return mark - 16
          end

          --- Bisects, because after a roll call every waiter comes back at once.
          local function placeFor(state, ticket2)
            if (wholeNumber(string.sub(state.queue, 1, 16)) or 0) > ticket2 then
              return 0
            end
            local low = 0
            local high = #state.queue
            while low < high do
              local middle = math.floor((low + high) / 2)
              local place = itemAfter(state, middle)
              if place == #state.queue or (wholeNumber(string.sub(state.queue, place + 1, place + 16)) or 0) > ticket2 then
                high = middle
              else
                low = middle + 1
              end
            end
            return itemAfter(state, low)
          end

          --- Adds a waiter in the order of its ticket, and returns its place.
          local function join(state, owner2, ticket2)
            local queue2 = state.queue
            local place = placeFor(state, ticket2)
            local item = string.format("%016.0f:%s,", ticket2, owner2)
            state.queue = string.sub(queue2, 1, place) .. item .. string.sub(queue2, place + 1, #queue2)
            state.waiters = state.waiters + 1
            return place
          end

          --- The time of arrival. The keys of one command see one time, so they are counted apart.
          local function newTicket()
            arrivals = arrivals + 1
            return nowMicros() + arrivals
          end

          local function waitInQueue(state, owner2, ticket2)
            local place = math.max(find(state.queue, ":" .. owner2 .. ",", 16) - 16, -1)
            local isNew = place < 0
            if isNew then
              place = answerRollCall(state, owner2)
            end
            if place < 0 then
              if state.waiters >= 2000 then
                return {"full"}
              end
              place = join(state, owner2, ticket2 or newTicket())
            end
            local every = place < 16400 and 100 or 500
            local pause = place == 0 and math.min(every, state.ends - now()) or every
            return {isNew and "joined" or "waiting", wholeNumber(string.sub(state.queue, place + 1, place + 16)) or 0, pause}
          end

          --- For a lock whose key exists.
          contend = function(lock2, owner2, ticket2, settings)
            local ttl2 = settings.ttl
            local state = parseLock(readRecord(lock2))
            if state == nil then
              return {"unreadable"}
            end
            -- A late pick-up is as good as any while nobody else has moved the lock on.
            local moved = not (state.phase == "offered" and state.owner == owner2) and moveOn(lock2, state, settings.channel)
            if state.phase == "free" or state.phase == "offered" and state.owner == owner2 then
              -- The clock outlives the key, and is ahead of whatever a snapshot or a lagging replica remembers.
              state.fence = math.max(state.fence + 1, nowMicros())
              state.phase = "held"
              state.owner = owner2
              state.ends = now() + ttl2
            end
            if state.phase == "held" and state.owner == owner2 and now() < state.ends then
              state.ends = math.max(state.ends, now() + ttl2)
              writeLock(lock2, state)
              return {"acquired", state.fence}
            end
            local reply = settings.queue and waitInQueue(state, owner2, ticket2) or {"busy"}
            if moved or reply[1] == "joined" then
              writeLock(lock2, state)
            end
            return reply
          end
        end
        KEYS2[index] = contend(lock, owner, ticket, {ttl = ttl, queue = queue, channel = channel})
      end
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG lock.acquire: expected 1 to 1000 keys"}
end
local stride = 2
if #ARGV ~= 3 + count * 2 then
  if #ARGV ~= 6 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG lock.acquire: expected 3 shared argument(s), then 2 for each key"}
  end
  stride = 0
end
local ttl = ARGV[1]
-- wholeArgument
do
  local value = (string.find(ttl, "^%d+$", 1)) ~= nil and ttl * 1 or -1
  ttl = value >= 1 and value <= 315576000000 and value or nil
end
if ttl == nil then
  return {err = "BADARG lock.acquire: ttl must be whole milliseconds, from 1 to ten years"}
end
local queue = ARGV[2]
if queue ~= "0" and queue ~= "1" then
  return {err = "BADARG lock.acquire: queue must be 0 or 1"}
end
queue = queue == "1"
local channel = ARGV[3]
channel = channel ~= "" and channel or nil
if channel == nil then
  return {err = "BADARG lock.acquire: channel must be the name of a pub/sub channel"}
end
if not (redis.acl_check_cmd == nil or redis.acl_check_cmd("PUBLISH", channel, "")) then
  return {err = "NOPERM lock.acquire: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
end
local owner
local ownerText
local ticket
local ticketText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 4, (count - 1) * stride + 4, 2 do
  if ARGV[at] ~= ownerText then
    ownerText = ARGV[at]
    owner = ownerText
    owner = #owner <= 64 and (string.find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
    if owner == nil then
      return {err = "BADARG lock.acquire: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 1] ~= ticketText then
    ticketText = ARGV[at + 1]
    ticket = ticketText
    if ticket == "" then
      ticket = nil
    else
      -- wholeArgument
      do
        -- Settings that are off are 0, and a command for one key spends most of its time on settings.
        if ticket == "0" then
          ticket = 0
        else
          local value = (string.find(ticket, "^%d+$", 1)) ~= nil and ticket * 1 or -1
          ticket = value >= 0 and value <= 9007199254740991 and value or nil
        end
      end
      if ticket == nil then
        return {err = "BADARG lock.acquire: ticket must be empty or a whole number from 0 to 2^53 - 1"}
      end
    end
  end
  ARGV[at + 1] = ticket
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count, stride, ttl, queue, channel)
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
  KEYS[current] = keyFailure("lock.acquire", thrown)
  current = current + 1
end
return KEYS