-- origin.leave, generated from lua-src/origin/leave.ts
--
-- Returns a process's permits to an origin, without waiting for their lease to end.
--
-- EVALSHA sha1 numkeys origin... channel (member running)...
--
-- KEYS, 1 to 1000:
--   origin: The origin's record.
-- ARGV, once:
--   channel: the name of a pub/sub channel. The channel of `renew`.
-- ARGV, for each key:
--   member: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The process.
--   running: a whole number from 0 to 2^53 - 1. Its loads that have not ended. Their permits stay taken until the lease ends.
-- Reply, an array with an error or one of these for each key:
--   "left"
--   "not-a-member"

--- Whether `redis.pcall` failed.
local function isError(reply)
    return type(reply) == "table" and reply.err ~= nil
end

local FLEET_FORMAT = "1"

--- Ends this key's run with a BADARG error. Earlier writes are not undone, so refuse first.
local function refuse(message)
    error("BADARG " .. message, 0)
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

local function fieldOf(text, most)
    return math.min(
        tonumber(text),
        most
    )
end

local MEMBER_PATTERN = "|([%w_-]+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+)"

--- No limit is higher, and sums of counts up to it stay exact.
local MOST_PERMITS = 1000000

--- A missing or damaged record reads as an empty fleet, which its members then rebuild.
local function readFleet(origin)
    local fleet = {writtenAt = 0, rollCallAt = 0, nextSlot = 0, members = {}}
    local raw = redis.pcall("GET", origin)
    if raw == false or isError(raw) then
        return fleet
    end
    local format = string.match(raw, "^o(%d+)|")
    if format ~= nil and format ~= FLEET_FORMAT then
        refuse("the origin's record has an unknown format")
    end
    local writtenAt, rollCallAt, nextSlot = string.match(raw, "^o%d+|(%d+),(%d+),(%d+)")
    if writtenAt == nil then
        return fleet
    end
    -- Times are capped, so that a clock that was set back does not lengthen a lease.
    local time = now()
    fleet.writtenAt = fieldOf(writtenAt, time)
    fleet.rollCallAt = fieldOf(rollCallAt, time)
    fleet.nextSlot = fieldOf(nextSlot, (time + 3600000) * 1000)
    for id, report, seenAt, turnAt, limit, wanted, granted, held, remembered in string.gmatch(raw, MEMBER_PATTERN) do
        local ____fleet_members_0 = fleet.members
        ____fleet_members_0[#____fleet_members_0 + 1] = {
            id = id,
            report = fieldOf(report, 2 ^ 53),
            seenAt = fieldOf(seenAt, time),
            turnAt = fieldOf(turnAt, time),
            concurrency = fieldOf(limit, MOST_PERMITS),
            wanted = fieldOf(wanted, MOST_PERMITS),
            granted = fieldOf(granted, MOST_PERMITS),
            held = fieldOf(held, MOST_PERMITS),
            remembered = fieldOf(remembered, MOST_PERMITS)
        }
    end
    return fleet
end

local function findMember(fleet, id)
    for ____, member in ipairs(fleet.members) do
        if member.id == id then
            return member
        end
    end
    return nil
end

local function keepMembers(fleet, keep)
    local kept = {}
    for ____, member in ipairs(fleet.members) do
        if keep(member) then
            kept[#kept + 1] = member
        end
    end
    fleet.members = kept
end

--- Permits that were not renewed for this long go to the other members.
local PERMIT_LEASE = 4000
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

--- The record lasts as long as a lease, or a reserved slot, still needs it.
local function writeFleet(origin, fleet)
    local reserved = math.ceil(fleet.nextSlot / 1000) - now()
    local life = math.max(reserved, #fleet.members > 0 and PERMIT_LEASE or 0)
    if life <= 0 then
        redis.call("DEL", origin)
        return
    end
    local parts = {string.format(
        "o%s|%.0f,%.0f,%.0f",
        FLEET_FORMAT,
        fleet.writtenAt,
        fleet.rollCallAt,
        fleet.nextSlot
    )}
    for ____, each in ipairs(fleet.members) do
        parts[#parts + 1] = string.format(
            "%s,%.0f,%.0f,%.0f,%d,%d,%d,%d,%d",
            each.id,
            each.report,
            each.seenAt,
            each.turnAt,
            each.concurrency,
            each.wanted,
            each.granted,
            each.held,
            each.remembered
        )
    end
    redis.call(
        "SET",
        origin,
        table.concat(parts, "|"),
        "PX",
        digits(life)
    )
end

--- Sends a message. The user's right to the channel was checked with the arguments, before any write.
local function publish(channel, message)
    redis.call("PUBLISH", channel, message)
end

--- The message that asks every member to renew. Any other is a list of members, joined by commas.
local EVERYONE = "*"

--- Returns a process's permits to an origin, without waiting for their lease to end.
-- 
-- @param origin The origin's record.
-- @param member The process.
-- @param running Its loads that have not ended. Their permits stay taken until the lease ends.
local function leave(origin, member, running, settings)
    local fleet = readFleet(origin)
    local own = findMember(fleet, member)
    if own == nil then
        return "not-a-member"
    end
    local ____math_min_result_1 = math.min(running, own.held)
    own.wanted = ____math_min_result_1
    own.held = ____math_min_result_1
    own.remembered = 0
    own.granted = 0
    if running == 0 then
        keepMembers(
            fleet,
            function(each) return each ~= own end
        )
    end
    writeFleet(origin, fleet)
    publish(settings.channel, EVERYONE)
    return "left"
end

local function asChannel(raw)
    return raw ~= "" and raw or nil
end

local function asToken(raw)
    if #raw > 64 then
        return nil
    end
    local text = string.match(raw, "^[%w_-]+$")
    return text
end

local function wholeArgument(raw, least, most)
    -- Settings that are off are 0, and a command for one key spends most of its time on settings.
    if raw == "0" and least == 0 then
        return 0
    end
    local text = string.match(raw, "^%d+$")
    if text == nil then
        return nil
    end
    local value = tonumber(raw)
    return value >= least and value <= most and value or nil
end

local function asCount(raw)
    return wholeArgument(raw, 0, 9007199254740991)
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

--- A refused PUBLISH would fail after the writes before it had landed, so ask first where Redis can tell.
local function mayPublishTo(channel)
    return redis.acl_check_cmd == nil or redis.acl_check_cmd("PUBLISH", channel, "")
end

local function main()
    local count = #KEYS
    if count < 1 or count > 1000 then
        return {err = "BADARG origin.leave: expected 1 to 1000 keys"}
    end
    if #ARGV ~= 1 + count * 2 then
        return {err = "BADARG origin.leave: expected 1 shared argument(s), then 2 for each key"}
    end
    local raw
    local value
    local settings = {channel = ARGV[1]}
    raw = ARGV[1]
    value = asChannel(raw)
    if value == nil then
        return {err = "BADARG origin.leave: channel must be the name of a pub/sub channel"}
    end
    settings.channel = value
    if not mayPublishTo(raw) then
        return {err = "NOPERM origin.leave: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
    end
    local memberText
    local memberValue
    local runningText
    local runningValue
    -- Nothing can be undone, so every key's arguments are checked before the first key runs.
    for at = 1, 1 + (count - 1) * 2, 2 do
        if ARGV[at + 1] ~= memberText then
            raw = ARGV[at + 1]
            value = asToken(raw)
            if value == nil then
                return {err = "BADARG origin.leave: member must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
            end
            memberValue = value
            memberText = raw
        end
        ARGV[at + 1] = memberValue
        if ARGV[at + 2] ~= runningText then
            raw = ARGV[at + 2]
            value = asCount(raw)
            if value == nil then
                return {err = "BADARG origin.leave: running must be a whole number from 0 to 2^53 - 1"}
            end
            runningValue = value
            runningText = raw
        end
        ARGV[at + 2] = runningValue
    end
    local replies = {}
    for index = 1, count do
        local at = 1 + (index - 1) * 2
        local ok, reply = pcall(
            leave,
            KEYS[index],
            ARGV[at + 1],
            ARGV[at + 2],
            settings
        )
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("origin.leave", reply)
        end
    end
    return replies
end

return main()