-- fleet.reports, generated from lua-src/fleet/reports.ts
--
-- Lists the reports of the last five seconds.
--
-- EVALSHA sha1 numkeys board...
--
-- KEYS, 1 to 1000:
--   board: The reports of all processes.
-- Reply, an array with an error or one of these for each key:
--   string[]
-- One body for each process, in no order.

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

local REPORT_FORMAT = "1"

--- The body of a current report in this format.
local function openReport(stored)
    if not isCurrent(stored) then
        return nil
    end
    local body = string.match(stored, "^r" .. REPORT_FORMAT .. "|%d+|(.*)")
    return body
end

--- Lists the reports of the last five seconds.
-- 
-- @param board The reports of all processes.
-- @returns One body for each process, in no order.
local function reports(board)
    local bodies = {}
    for ____, stored in ipairs(redis.call("HVALS", board)) do
        local body = openReport(stored)
        if body ~= nil then
            bodies[#bodies + 1] = body
        end
    end
    return bodies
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
        return {err = "BADARG fleet.reports: expected 1 to 1000 keys"}
    end
    if #ARGV ~= 0 then
        return {err = "BADARG fleet.reports: expected 0 shared argument(s), then 0 for each key"}
    end
    local replies = {}
    for index = 1, count do
        local ok, reply = pcall(reports, KEYS[index])
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("fleet.reports", reply)
        end
    end
    return replies
end

return main()