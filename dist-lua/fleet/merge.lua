-- fleet.merge, generated from lua-src/fleet/merge.ts
--
-- Adds one process's most-read keys to a cache's ranking, which keeps 256 and halves them every three seconds.
--
-- EVALSHA sha1 numkeys ranking... (token reads tally)...
--
-- KEYS, 1 to 1000:
--   ranking: The cache's ranking.
-- ARGV, for each key:
--   token: 1 to 64 letters, digits, `_` or `-`, unique to its owner. New for each tally. A repeat of one of the last 16 is ignored.
--   reads: a whole number from 0 to 10^12. All of the process's reads of the cache since its last tally.
--   tally: empty or up to 64 items `<reads>:<key>,` with reads from 1 to 10^12, and keys percent-encoded in up to 1,200 characters. The part of them that went to each of its most-read keys.
-- Reply, an array with an error or one of these for each key:
--   "merged"
--   "repeated"
--   "unreadable"
-- `unreadable`: the key holds another format, and is left to expire.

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

--- A ranking's counts are halved this often, so that they follow the present.
local HALF_LIFE = 3000

local function currentPeriod()
    return math.floor(now() / HALF_LIFE)
end

local RANKING_FORMAT = "h1"

--- `undefined` if the key holds something else, such as another format.
local function readRankingHeader(ranking)
    local first = redis.call(
        "ZRANGE",
        ranking,
        "0",
        "0",
        "WITHSCORES"
    )
    local member = first[1]
    if member == nil then
        return {
            member = member,
            period = currentPeriod(),
            reads = 0,
            merges = ""
        }
    end
    local period, reads, merges = string.match(member, "^" .. RANKING_FORMAT .. "|(%d+)|(%d+)|([%w_,-]*)$")
    if first[2] ~= "-1" or merges == nil then
        return nil
    end
    return {
        member = member,
        period = tonumber(period),
        reads = math.min(
            tonumber(reads),
            2 ^ 52
        ),
        merges = merges
    }
end

--- Where `part` first occurs at or after `from`, counting from 0, or -1.
local function find(text, part, from)
    local at = string.find(text, part, from + 1, true)
    return (at or 0) - 1
end

local function rankingHeaderText(reads, merges)
    return string.format(
        "%s|%.0f|%.0f|%s",
        RANKING_FORMAT,
        currentPeriod(),
        reads,
        merges
    )
end

local REMEMBERED_MERGES = 16

local function remember(token, earlier)
    local tokens = {token .. ","}
    for each in string.gmatch(earlier, "[^,]*,") do
        if #tokens == REMEMBERED_MERGES then
            break
        end
        tokens[#tokens + 1] = each
    end
    return table.concat(tokens)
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

local RANKING_LIFE = 10000
local MOST_RANKED = 256

local function fade(ranking, divisor)
    local ranked = redis.call(
        "ZRANGE",
        ranking,
        digits(-MOST_RANKED - 1),
        "-1",
        "WITHSCORES"
    )
    local faded = {}
    do
        local at = 0
        while at < #ranked do
            do
                local __continue21
                repeat
                    local count = math.min(
                        tonumber(ranked[at + 1 + 1]) or 0,
                        2 ^ 52
                    )
                    if count < 0 then
                        __continue21 = true
                        break
                    end
                    faded[#faded + 1] = digits(math.floor(count / divisor))
                    faded[#faded + 1] = ranked[at + 1]
                    __continue21 = true
                until true
                if not __continue21 then
                    break
                end
            end
            at = at + 2
        end
    end
    if #faded > 0 then
        redis.call(
            "ZADD",
            ranking,
            unpack(faded)
        )
    end
    redis.call("ZREMRANGEBYSCORE", ranking, "0", "0")
end

local TALLY_ITEM = "([1-9]%d*):([%w%%_.!~*'()-]+),"

--- Adds one process's most-read keys to a cache's ranking, which keeps 256 and halves them every three seconds.
-- 
-- @param ranking The cache's ranking.
-- @param token New for each tally. A repeat of one of the last 16 is ignored.
-- @param reads All of the process's reads of the cache since its last tally.
-- @param tally The part of them that went to each of its most-read keys.
-- @returns `unreadable`: the key holds another format, and is left to expire.
local function merge(ranking, token, reads, tally)
    local header = readRankingHeader(ranking)
    if header == nil then
        return "unreadable"
    end
    if find("," .. header.merges, "," .. token .. ",", 0) >= 0 then
        return "repeated"
    end
    local divisor = 2 ^ math.max(
        currentPeriod() - header.period,
        0
    )
    local next = rankingHeaderText(
        math.floor(header.reads / divisor) + reads,
        remember(token, header.merges)
    )
    -- Added before the old one goes: a key that vanished while its slot migrates could not be written again.
    redis.call("ZADD", ranking, "-1", next)
    if header.member ~= nil then
        redis.call("ZREM", ranking, header.member)
    end
    redis.call(
        "PEXPIRE",
        ranking,
        digits(RANKING_LIFE)
    )
    if divisor > 1 then
        fade(ranking, divisor)
    end
    for count, key in string.gmatch(tally or "", TALLY_ITEM) do
        redis.call("ZINCRBY", ranking, count, key)
    end
    redis.call(
        "ZREMRANGEBYRANK",
        ranking,
        "1",
        digits(-MOST_RANKED - 1)
    )
    return "merged"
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

--- Keeps every sum exact.
local MOST_READS = 1000000000000

local function asReadCount(raw)
    local count = asCount(raw)
    return count ~= nil and count <= MOST_READS and count or nil
end

local MOST_TALLIED = 64

--- Percent-encoded.
local LONGEST_TALLIED_KEY = 1200

local function asTally(raw)
    -- Anchored, so that a long argument that does not match is refused in one pass.
    local from = 1
    do
        local items = 0
        while items < MOST_TALLIED and from <= #raw do
            local reads, key = string.match(raw, "^" .. TALLY_ITEM, from)
            if reads == nil or key == nil then
                return nil
            end
            if asReadCount(reads) == nil or #key > LONGEST_TALLIED_KEY then
                return nil
            end
            from = from + (#reads + #key + 2)
            items = items + 1
        end
    end
    return from > #raw and raw or nil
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
        return {err = "BADARG fleet.merge: expected 1 to 1000 keys"}
    end
    if #ARGV ~= count * 3 then
        return {err = "BADARG fleet.merge: expected 0 shared argument(s), then 3 for each key"}
    end
    local raw
    local value
    local tokenText
    local tokenValue
    local readsText
    local readsValue
    local tallyText
    local tallyValue
    -- Nothing can be undone, so every key's arguments are checked before the first key runs.
    for at = 0, (count - 1) * 3, 3 do
        if ARGV[at + 1] ~= tokenText then
            raw = ARGV[at + 1]
            value = asToken(raw)
            if value == nil then
                return {err = "BADARG fleet.merge: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
            end
            tokenValue = value
            tokenText = raw
        end
        ARGV[at + 1] = tokenValue
        if ARGV[at + 2] ~= readsText then
            raw = ARGV[at + 2]
            value = asReadCount(raw)
            if value == nil then
                return {err = "BADARG fleet.merge: reads must be a whole number from 0 to 10^12"}
            end
            readsValue = value
            readsText = raw
        end
        ARGV[at + 2] = readsValue
        if ARGV[at + 3] ~= tallyText then
            raw = ARGV[at + 3]
            if raw == "" then
                tallyValue = nil
            else
                value = asTally(raw)
                if value == nil then
                    return {err = "BADARG fleet.merge: tally must be empty or up to 64 items `<reads>:<key>,` with reads from 1 to 10^12, and keys percent-encoded in up to 1,200 characters"}
                end
                tallyValue = value
            end
            tallyText = raw
        end
        ARGV[at + 3] = tallyValue
    end
    local replies = {}
    for index = 1, count do
        local at = (index - 1) * 3
        local ok, reply = pcall(
            merge,
            KEYS[index],
            ARGV[at + 1],
            ARGV[at + 2],
            ARGV[at + 3]
        )
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("fleet.merge", reply)
        end
    end
    return replies
end

return main()