-- lock.inspect, generated from lua-src/lock/inspect.ts
--
-- Shows who holds a lock and who waits for it.
--
-- EVALSHA sha1 numkeys lock...
--
-- KEYS, 1 to 1000:
--   lock
-- Reply, an array with an error or one of these for each key:
--   [state: "free" | "unreadable"]
--   [state: "held" | "passing", holder: string, fence: number, timeLeft: number, queue: string[]]
-- `held`: `holder` has the lock for `timeLeft` more milliseconds. `passing`: it is between two holders, so
-- `holder` is empty and `fence` is the last one given. `queue` lists the waiting owners, first to last.

--- Past this a Lua number could not count on by one.
local LARGEST_NUMBER = 9000000000000000

local function parseLock(text)
    if text == false then
        return {
            phase = "free",
            fence = 0,
            ends = 0,
            owner = "",
            waiters = 0,
            queue = ""
        }
    end
    local ____, last, phase, fence, ends, waiters, owner = string.find(text, "^L1 (%l+) (%d+) (%d+) (%d+) ([%w_-]*)|")
    if phase ~= "held" and phase ~= "offered" and phase ~= "calling" and phase ~= "free" then
        return nil
    end
    local state = {
        phase = phase,
        fence = tonumber(fence),
        ends = tonumber(ends),
        owner = owner,
        waiters = tonumber(waiters),
        queue = string.sub(text, last + 1)
    }
    return math.max(state.fence, state.ends, state.waiters) < LARGEST_NUMBER and state or nil
end

--- Whether `redis.pcall` failed.
local function isError(reply)
    return type(reply) == "table" and reply.err ~= nil
end

--- The text from `start` up to, but not including, `end`. Both count from 0 and are not negative.
local function cut(text, start, ____end)
    return string.sub(text, start + 1, ____end)
end

--- `false` for an absent key, and the empty string for one of another type.
local function readRecord(lock)
    local text = redis.pcall("GET", lock)
    if not isError(text) then
        return text
    end
    if cut(text.err, 0, 9) ~= "WRONGTYPE" then
        error(text.err, 0)
    end
    return ""
end

--- `undefined` when the key holds anything but a lock of this format.
local function readLock(lock)
    return parseLock(readRecord(lock))
end

local clockMillis
local clockMicros

--- Microseconds since 1970 on Redis's clock. All keys of one command see the same time.
local function nowMicros()
    if clockMicros == nil then
        local time = redis.call("TIME")
        clockMicros = tonumber(time[1]) * 1000000 + tonumber(time[2])
    end
    return clockMicros
end

--- Whole milliseconds since 1970 on Redis's clock.
local function now()
    if clockMillis == nil then
        clockMillis = math.floor(nowMicros() / 1000)
    end
    return clockMillis
end

--- Shows who holds a lock and who waits for it.
local function inspect(lock)
    local state = readLock(lock)
    if state == nil then
        return {"unreadable"}
    end
    local timeLeft = math.max(
        state.ends - now(),
        0
    )
    if timeLeft == 0 and state.queue == "" then
        return {"free"}
    end
    local queue = state.phase == "offered" and ({state.owner}) or ({})
    for waiter in string.gmatch(state.queue, ":([%w_-]+),") do
        queue[#queue + 1] = waiter
    end
    if state.phase == "held" and timeLeft > 0 then
        return {
            "held",
            state.owner,
            state.fence,
            timeLeft,
            queue
        }
    end
    return {
        "passing",
        "",
        state.fence,
        timeLeft,
        queue
    }
end

--- Puts one key's failure in its place in the reply, with the error code first.
local function keyFailure(script, thrown)
    -- Lua's own errors, and some from Redis 6, begin with a position.
    local text = string.gsub(
        isError(thrown) and thrown.err or tostring(thrown),
        "^@?user_%a+: ?%d+: %-?",
        ""
    )
    local code, cause = string.match(text, "^(%u%u+) (.*)$")
    if code == nil then
        return {err = "ERR " .. script .. ": " .. text}
    end
    return {err = code == "BADARG" and "BADARG " .. script .. ": " .. cause or text}
end

local function main()
    local count = #KEYS
    if count < 1 or count > 1000 then
        return {err = "BADARG lock.inspect: expected 1 to 1000 keys"}
    end
    if #ARGV ~= 0 then
        return {err = "BADARG lock.inspect: expected 0 shared argument(s), then 0 for each key"}
    end
    local replies = {}
    for index = 1, count do
        local ok, reply = pcall(inspect, KEYS[index])
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("lock.inspect", reply)
        end
    end
    return replies
end

return main()