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

--- A report counts for this long, so a process that has died or gone idle drops out.
local REPORT_LIFE = 5000

--- Every format begins `r<format>|<time>|`, so that any version can tell when a report has lapsed.
local function isCurrent(stored)
    local time = string.match(stored, "^r%d+|(%d+)|")
    return time ~= nil and math.abs(now() - tonumber(time)) < REPORT_LIFE
end

local MOST_PROCESSES = 1024
local REPORT_FORMAT = "1"
local BILLION = 1000000000
local lastSmall = 0
local lastSmallDigits = "0"
local lastLarge = 0
local lastLargeDigits = ""

--- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
local function digits(whole)
    -- "%d" is several times faster than "%.0f", but is only sure to hold 32 bits.
    -- The latest of each size is kept: a life is often written twice, and all keys of a command share the time.
    if whole < BILLION then
        if whole ~= lastSmall then
            lastSmall = whole
            lastSmallDigits = string.format(whole > -BILLION and "%d" or "%.0f", whole)
        end
        return lastSmallDigits
    end
    if whole ~= lastLarge then
        local low = whole % BILLION
        lastLarge = whole
        lastLargeDigits = string.format("%d%09d", (whole - low) / BILLION, low)
    end
    return lastLargeDigits
end

local function sealReport(body)
    return "r" .. REPORT_FORMAT .. "|" .. digits(now()) .. "|" .. body
end

--- Replaces a process's report, which then counts for five seconds.
-- 
-- @param board The reports of all processes.
-- @param member The process.
-- @param body Its counts, as JSON.
-- @returns `full`: 1,024 other processes have a report there.
-- @allowOom
local function report(board, member, body)
    -- A few at random, so that the cost of a report does not grow with the fleet.
    local others = redis.call("HRANDFIELD", board, "3", "WITHVALUES")
    local lapsed = {}
    do
        local at = 0
        while at < #others do
            if not isCurrent(others[at + 1 + 1]) then
                lapsed[#lapsed + 1] = others[at + 1]
            end
            at = at + 2
        end
    end
    -- Deleting first also lets the write through when Redis is out of memory, which is when it is wanted most.
    redis.call(
        "HDEL",
        board,
        member,
        unpack(lapsed)
    )
    if redis.call("HLEN", board) >= MOST_PROCESSES then
        return "full"
    end
    redis.call(
        "HSET",
        board,
        member,
        sealReport(body)
    )
    redis.call(
        "PEXPIRE",
        board,
        digits(REPORT_LIFE)
    )
    return "stored"
end

local function asToken(raw)
    if #raw > 64 then
        return nil
    end
    local text = string.match(raw, "^[%w_-]+$")
    return text
end

local LONGEST_REPORT = 65536

local function asReportBody(raw)
    return #raw <= LONGEST_REPORT and raw or nil
end

--- Whether `redis.pcall` failed.
local function isError(reply)
    return type(reply) == "table" and reply.err ~= nil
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
        return {err = "BADARG fleet.report: expected 1 to 1000 keys"}
    end
    if #ARGV ~= count * 2 then
        return {err = "BADARG fleet.report: expected 0 shared argument(s), then 2 for each key"}
    end
    local raw
    local value
    local memberText
    local memberValue
    local bodyText
    local bodyValue
    -- Nothing can be undone, so every key's arguments are checked before the first key runs.
    for at = 0, (count - 1) * 2, 2 do
        if ARGV[at + 1] ~= memberText then
            raw = ARGV[at + 1]
            value = asToken(raw)
            if value == nil then
                return {err = "BADARG fleet.report: member must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
            end
            memberValue = value
            memberText = raw
        end
        ARGV[at + 1] = memberValue
        if ARGV[at + 2] ~= bodyText then
            raw = ARGV[at + 2]
            value = asReportBody(raw)
            if value == nil then
                return {err = "BADARG fleet.report: body must be up to 65,536 bytes"}
            end
            bodyValue = value
            bodyText = raw
        end
        ARGV[at + 2] = bodyValue
    end
    local replies = {}
    for index = 1, count do
        local at = (index - 1) * 2
        local ok, reply = pcall(report, KEYS[index], ARGV[at + 1], ARGV[at + 2])
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("fleet.report", reply)
        end
    end
    return replies
end

return main()