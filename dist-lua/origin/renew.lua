-- origin.renew, generated from lua-src/origin/renew.ts
--
-- Reports a process's use of an origin, and renews its permits for 4 seconds. Call it every second, when
-- demand changes, and when the channel names the member. Permits are reused for load after load.
--
-- EVALSHA sha1 numkeys origin... concurrency spacing unsure channel (member report holding wanted starts remembered)...
--
-- KEYS, 1 to 1000:
--   origin: The origin's record.
-- ARGV, once:
--   concurrency: a whole number from 0 to 2^53 - 1. The most loads at once, over all members: 1 to 1,000,000.
--   spacing: a whole number from 0 to 2^53 - 1. Microseconds between the starts of loads, over all members. 0 means no rate limit.
--   unsure: 0 or 1. Whether the member's last report failed, or another Redis process has taken over since.
--   channel: the name of a pub/sub channel. Carries `*`, or the members that should renew now, joined by commas.
-- ARGV, for each key:
--   member: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The process.
--   report: a whole number from 0 to 2^53 - 1. Higher with every call. A repeated or overtaken report changes nothing.
--   holding: a whole number from 0 to 2^53 - 1. The most loads that the member may be running until it has the reply.
--   wanted: a whole number from 0 to 2^53 - 1. How many loads it would like to run at once.
--   starts: a whole number from 0 to 2^53 - 1. How many loads it would like to start under the rate limit.
--   remembered: a whole number from 0 to 2^53 - 1. `members` from the last reply in which it was not 0, or else 0.
-- Reply, an array with an error or one of these for each key:
--   [permits: number, members: number, share: number, contended: number, starts: number, wait: number]
-- `permits`: start a load only while fewer run. `members` and `share`: the fleet's size and each
-- member's permits in an outage, both 0 during a roll call. `contended`: 1 if others may be waiting.
-- `starts` loads may start in `wait` milliseconds.

--- No limit is higher, and sums of counts up to it stay exact.
local MOST_PERMITS = 1000000

--- Ends this key's run with a BADARG error. Earlier writes are not undone, so refuse first.
local function refuse(message)
    error("BADARG " .. message, 0)
end

local LONGEST_SPACING = 1000000000

--- Whether `redis.pcall` failed.
local function isError(reply)
    return type(reply) == "table" and reply.err ~= nil
end

local FLEET_FORMAT = "1"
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

--- Permits that were not renewed for this long go to the other members.
local PERMIT_LEASE = 4000

local function keepMembers(fleet, keep)
    local kept = {}
    for ____, member in ipairs(fleet.members) do
        if keep(member) then
            kept[#kept + 1] = member
        end
    end
    fleet.members = kept
end

--- A member renews at least this often, in milliseconds.
local HEARTBEAT = 1000

--- Starts a roll call if there is reason to, and otherwise drops the members whose lease has ended.
local function reviewFleet(fleet, unsure, remembered)
    local time = now()
    if fleet.rollCallAt > 0 then
        if time < fleet.rollCallAt + PERMIT_LEASE then
            return
        end
        keepMembers(
            fleet,
            function(member) return member.seenAt >= fleet.rollCallAt end
        )
        fleet.rollCallAt = 0
    end
    -- When nobody at all was heard, the fault is more likely Redis's than that of every member.
    if unsure or remembered > 0 and time - fleet.writtenAt > 2 * HEARTBEAT then
        fleet.rollCallAt = time
        -- A report from earlier in this very millisecond is no answer.
        for ____, member in ipairs(fleet.members) do
            member.seenAt = math.min(member.seenAt, time - 1)
        end
    else
        keepMembers(
            fleet,
            function(member) return time < member.seenAt + PERMIT_LEASE end
        )
    end
end

local MOST_MEMBERS = 256

local function admit(fleet, id)
    if #fleet.members >= MOST_MEMBERS then
        refuse("an origin has at most 256 members")
    end
    local member = {
        id = id,
        report = 0,
        seenAt = 0,
        turnAt = 0,
        concurrency = 0,
        wanted = 0,
        granted = 0,
        held = 0,
        remembered = 0
    }
    local ____fleet_members_1 = fleet.members
    ____fleet_members_1[#____fleet_members_1 + 1] = member
    return member
end

--- Whether every member in the record has answered, and as many as any of them remembers.
local function allAnswered(fleet)
    local expected = 1
    local veterans = 0
    for ____, member in ipairs(fleet.members) do
        if member.seenAt < fleet.rollCallAt then
            return false
        end
        expected = math.max(expected, member.remembered)
        if member.remembered > 0 then
            veterans = veterans + 1
        end
    end
    return veterans >= expected
end

--- While members disagree, as in a rolling deploy, the lowest limit holds.
local function limitOf(fleet)
    local limit = MOST_PERMITS
    for ____, member in ipairs(fleet.members) do
        limit = math.min(limit, member.concurrency)
    end
    return limit
end

local function grantNoMore(member, fleet)
    local left = limitOf(fleet)
    for ____, other in ipairs(fleet.members) do
        if other ~= member then
            left = left - other.held
        end
    end
    member.granted = math.max(
        0,
        math.min(member.held, left)
    )
end

--- The most that a member may be using. An answer to a roll call may have lain in a frozen Redis's buffer
-- while its sender went up to its share, so that share stays set aside until the sender reports again.
local function mayBeUsing(member, limit)
    return member.remembered > 0 and math.max(
        member.held,
        math.floor(limit / member.remembered)
    ) or member.held
end

--- How long a permit that cannot be divided stays with one member while others wait.
local TURN = 100

local function placeInLine(part)
    return now() - part.member.turnAt < TURN and -1 or part.member.turnAt
end

--- Max-min fairness: equal parts, except that nobody gets more than it needs.
local function divideFairly(parts, permits)
    for ____, part in ipairs(parts) do
        part.due = 0
    end
    local left = permits
    local short = parts
    while #short > 0 and left > 0 do
        if left < #short then
            table.sort(
                short,
                function(a, b) return placeInLine(a) < placeInLine(b) end
            )
        end
        local each = math.max(
            1,
            math.floor(left / #short)
        )
        local stillShort = {}
        for ____, part in ipairs(short) do
            local more = math.min(each, part.needed - part.due, left)
            part.due = part.due + more
            left = left - more
            if part.due < part.needed then
                stillShort[#stillShort + 1] = part
            end
        end
        short = stillShort
    end
end

--- The permits taken if everybody had at least `level`.
local function takenAt(takers, level)
    local taken = 0
    for ____, taker in ipairs(takers) do
        taken = taken + math.max(taker.due, level)
    end
    return taken
end

local function highestLevel(takers, limit, most)
    if takenAt(takers, most) <= limit then
        return most
    end
    local fits = 0
    local tooHigh = most
    while tooHigh - fits > 1 do
        local level = math.floor((fits + tooHigh) / 2)
        if takenAt(takers, level) <= limit then
            fits = level
        else
            tooHigh = level
        end
    end
    return fits
end

--- Permits that nobody needs wait with the members, so that a load starts without a round trip, and an outage
-- finds them evenly spread. Those with the fewest come first, up to `most` each.
local function spreadSpare(takers, limit, most)
    local level = highestLevel(takers, limit, most)
    -- Too few to go round still save some members from having none.
    local odd = level == 0 and most > 0 and limit - takenAt(takers, 0) or 0
    for ____, taker in ipairs(takers) do
        do
            local __continue65
            repeat
                taker.due = math.max(taker.due, level)
                if taker.due > 0 or odd == 0 then
                    __continue65 = true
                    break
                end
                taker.due = 1
                odd = odd - 1
                __continue65 = true
            until true
            if not __continue65 then
                break
            end
        end
    end
end

--- Slow loaders can keep a member above its part for long. Meanwhile the others share what remains.
local function shareRemainder(parts, limit)
    local within = {}
    local remainder = limit
    for ____, part in ipairs(parts) do
        if part.using > part.due and part.using > part.member.granted then
            remainder = remainder - part.using
        else
            within[#within + 1] = part
        end
    end
    if #within < #parts then
        divideFairly(within, remainder)
    end
end

--- What each member is due, given what all of them want.
local function dividePermits(fleet)
    local limit = limitOf(fleet)
    local size = #fleet.members
    -- An idle member keeps one permit for an outage, unless that would cost a busy one over a quarter.
    local least = size - 1 <= limit / 4 and 1 or 0
    local parts = {}
    local free = limit
    local needed = 0
    local atRest = true
    for ____, member in ipairs(fleet.members) do
        local part = {
            member = member,
            using = mayBeUsing(member, limit),
            needed = math.max(member.wanted, least),
            due = 0
        }
        parts[#parts + 1] = part
        free = free - part.using
        needed = needed + part.needed
        if part.needed > limit / size then
            atRest = false
        end
    end
    divideFairly(parts, limit)
    -- A lone idle member leaves half, so that its successor after a crash need not wait for the lease.
    if needed <= limit then
        spreadSpare(
            parts,
            limit,
            math.floor(limit / math.max(size, 2))
        )
    else
        shareRemainder(parts, limit)
    end
    return {parts = parts, free = free, contended = needed > limit, atRest = atRest}
end

local function grantDue(member, division)
    for ____, part in ipairs(division.parts) do
        do
            local __continue81
            repeat
                if part.member ~= member then
                    __continue81 = true
                    break
                end
                member.granted = math.max(
                    0,
                    math.min(part.due, part.using + division.free)
                )
                local gained = math.max(0, member.granted - part.using)
                -- A long holder goes to the back of the line too.
                if gained > 0 or member.granted > 0 and now() - member.turnAt > HEARTBEAT then
                    member.turnAt = now()
                end
                local ____member_3 = member
                local ____temp_2 = part.using + gained
                part.using = ____temp_2
                ____member_3.held = ____temp_2
                division.free = division.free - gained
                __continue81 = true
            until true
            if not __continue81 then
                break
            end
        end
    end
end

--- What a member should get without waiting for its heartbeat. Any other spare permit is not worth a report.
local function owed(part, division)
    return division.atRest and part.due or math.min(
        part.due,
        math.max(part.needed, 1)
    )
end

--- The members that should renew now: to take permits that they are owed, or to give some up to those who are.
local function membersToWake(division)
    local lacking = 0
    for ____, part in ipairs(division.parts) do
        lacking = lacking + math.max(
            0,
            owed(part, division) - part.using
        )
    end
    local ids = {}
    for ____, part in ipairs(division.parts) do
        local ____part_member_4 = part.member
        local granted = ____part_member_4.granted
        local id = ____part_member_4.id
        local mayTake = granted < math.min(
            owed(part, division),
            part.using + division.free
        )
        local mustGive = granted > part.due and lacking > division.free
        if mayTake or mustGive then
            ids[#ids + 1] = id
        end
    end
    return ids
end

--- The message that asks every member to renew. Any other is a list of members, joined by commas.
local EVERYONE = "*"
local LONGEST_SLOT = 50000

--- Unused rate is saved up for this long, which makes up for round trips.
local SAVED_UP = 100000

--- Slots are short and follow each other, so members that all want more take turns.
local function reserveSlot(nextFree, time, spacing, wanted)
    local starts = math.min(
        wanted,
        math.ceil(LONGEST_SLOT / spacing)
    )
    local from = math.max(nextFree, time - SAVED_UP)
    return {starts = starts, from = from, next = from + starts * spacing}
end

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

--- Reports a process's use of an origin, and renews its permits for 4 seconds. Call it every second, when
-- demand changes, and when the channel names the member. Permits are reused for load after load.
-- 
-- @param origin The origin's record.
-- @param member The process.
-- @param report Higher with every call. A repeated or overtaken report changes nothing.
-- @param holding The most loads that the member may be running until it has the reply.
-- @param wanted How many loads it would like to run at once.
-- @param starts How many loads it would like to start under the rate limit.
-- @param remembered `members` from the last reply in which it was not 0, or else 0.
-- @returns `permits`: start a load only while fewer run. `members` and `share`: the fleet's size and each
-- member's permits in an outage, both 0 during a roll call. `contended`: 1 if others may be waiting.
-- `starts` loads may start in `wait` milliseconds.
local function renew(origin, member, report, holding, wanted, starts, remembered, settings)
    local ____settings_5 = settings
    local concurrency = ____settings_5.concurrency
    local spacing = ____settings_5.spacing
    local channel = ____settings_5.channel
    if concurrency < 1 or concurrency > MOST_PERMITS then
        refuse("concurrency must be from 1 to 1000000")
    end
    if spacing > LONGEST_SPACING then
        refuse("spacing must be at most 1000000000")
    end
    local fleet = readFleet(origin)
    local earlier = findMember(fleet, member)
    if earlier ~= nil and report <= earlier.report then
        return {
            earlier.granted,
            0,
            0,
            1,
            0,
            0
        }
    end
    local rollCallBefore = fleet.rollCallAt
    reviewFleet(fleet, settings.unsure, remembered)
    local known = findMember(fleet, member)
    local own = known or admit(fleet, member)
    own.report = report
    local ____now_result_6 = now()
    fleet.writtenAt = ____now_result_6
    own.seenAt = ____now_result_6
    own.concurrency = concurrency
    own.wanted = math.min(wanted, concurrency)
    own.held = math.min(holding, MOST_PERMITS)
    own.remembered = math.min(remembered, MOST_MEMBERS)
    if fleet.rollCallAt > 0 and allAnswered(fleet) then
        fleet.rollCallAt = 0
    end
    local members = 0
    local contended = true
    local wake = ""
    if fleet.rollCallAt > 0 then
        grantNoMore(own, fleet)
    else
        own.remembered = 0
        local division = dividePermits(fleet)
        grantDue(own, division)
        members = #fleet.members
        contended = division.contended
        wake = table.concat(
            membersToWake(division),
            ","
        )
    end
    -- Everybody's share in an outage depends on the size of the fleet.
    if fleet.rollCallAt ~= rollCallBefore or known == nil and members > 1 then
        wake = EVERYONE
    end
    local slot = spacing > 0 and starts > 0 and reserveSlot(
        fleet.nextSlot,
        nowMicros(),
        spacing,
        starts
    ) or nil
    if slot ~= nil then
        fleet.nextSlot = slot.next
    end
    writeFleet(origin, fleet)
    if wake ~= "" then
        publish(channel, wake)
    end
    local share = members > 0 and math.floor(limitOf(fleet) / members) or 0
    local wait = math.max(
        0,
        math.ceil(((slot and slot.from or 0) - nowMicros()) / 1000)
    )
    return {
        own.granted,
        members,
        share,
        contended and 1 or 0,
        slot and slot.starts or 0,
        wait
    }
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
        return {err = "BADARG origin.renew: expected 1 to 1000 keys"}
    end
    if #ARGV ~= 4 + count * 6 then
        return {err = "BADARG origin.renew: expected 4 shared argument(s), then 6 for each key"}
    end
    local raw
    local value
    local settings = {concurrency = ARGV[1], spacing = ARGV[2], unsure = ARGV[3], channel = ARGV[4]}
    raw = ARGV[1]
    value = asCount(raw)
    if value == nil then
        return {err = "BADARG origin.renew: concurrency must be a whole number from 0 to 2^53 - 1"}
    end
    settings.concurrency = value
    raw = ARGV[2]
    value = asCount(raw)
    if value == nil then
        return {err = "BADARG origin.renew: spacing must be a whole number from 0 to 2^53 - 1"}
    end
    settings.spacing = value
    raw = ARGV[3]
    if raw ~= "0" and raw ~= "1" then
        return {err = "BADARG origin.renew: unsure must be 0 or 1"}
    end
    settings.unsure = raw == "1"
    raw = ARGV[4]
    value = asChannel(raw)
    if value == nil then
        return {err = "BADARG origin.renew: channel must be the name of a pub/sub channel"}
    end
    settings.channel = value
    if not mayPublishTo(raw) then
        return {err = "NOPERM origin.renew: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
    end
    local memberText
    local memberValue
    local reportText
    local reportValue
    local holdingText
    local holdingValue
    local wantedText
    local wantedValue
    local startsText
    local startsValue
    local rememberedText
    local rememberedValue
    -- Nothing can be undone, so every key's arguments are checked before the first key runs.
    for at = 4, 4 + (count - 1) * 6, 6 do
        if ARGV[at + 1] ~= memberText then
            raw = ARGV[at + 1]
            value = asToken(raw)
            if value == nil then
                return {err = "BADARG origin.renew: member must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
            end
            memberValue = value
            memberText = raw
        end
        ARGV[at + 1] = memberValue
        if ARGV[at + 2] ~= reportText then
            raw = ARGV[at + 2]
            value = asCount(raw)
            if value == nil then
                return {err = "BADARG origin.renew: report must be a whole number from 0 to 2^53 - 1"}
            end
            reportValue = value
            reportText = raw
        end
        ARGV[at + 2] = reportValue
        if ARGV[at + 3] ~= holdingText then
            raw = ARGV[at + 3]
            value = asCount(raw)
            if value == nil then
                return {err = "BADARG origin.renew: holding must be a whole number from 0 to 2^53 - 1"}
            end
            holdingValue = value
            holdingText = raw
        end
        ARGV[at + 3] = holdingValue
        if ARGV[at + 4] ~= wantedText then
            raw = ARGV[at + 4]
            value = asCount(raw)
            if value == nil then
                return {err = "BADARG origin.renew: wanted must be a whole number from 0 to 2^53 - 1"}
            end
            wantedValue = value
            wantedText = raw
        end
        ARGV[at + 4] = wantedValue
        if ARGV[at + 5] ~= startsText then
            raw = ARGV[at + 5]
            value = asCount(raw)
            if value == nil then
                return {err = "BADARG origin.renew: starts must be a whole number from 0 to 2^53 - 1"}
            end
            startsValue = value
            startsText = raw
        end
        ARGV[at + 5] = startsValue
        if ARGV[at + 6] ~= rememberedText then
            raw = ARGV[at + 6]
            value = asCount(raw)
            if value == nil then
                return {err = "BADARG origin.renew: remembered must be a whole number from 0 to 2^53 - 1"}
            end
            rememberedValue = value
            rememberedText = raw
        end
        ARGV[at + 6] = rememberedValue
    end
    local replies = {}
    for index = 1, count do
        local at = 4 + (index - 1) * 6
        local ok, reply = pcall(
            renew,
            KEYS[index],
            ARGV[at + 1],
            ARGV[at + 2],
            ARGV[at + 3],
            ARGV[at + 4],
            ARGV[at + 5],
            ARGV[at + 6],
            settings
        )
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("origin.renew", reply)
        end
    end
    return replies
end

return main()