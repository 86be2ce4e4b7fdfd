-- fleet.hottest, generated from lua-src/fleet/hottest.ts
--
-- Lists a cache's most-read keys.
--
-- EVALSHA sha1 numkeys ranking... (most)...
--
-- KEYS, 1 to 1000:
--   ranking: The cache's ranking.
-- ARGV, for each key:
--   most: a whole number from 0 to 2^53 - 1. The number of keys wanted.
-- Reply, an array with an error or one of these for each key:
--   [state: "ranked", allReads: number, keys: [key: string, reads: number][]]
--   [state: "unreadable"]
-- `keys` holds percent-encoded keys, hottest first. A key's `reads` divided by `allReads` is its share of the
-- cache's recent reads. `unreadable`: the key holds another format.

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

local MOST_RANKED = 256

--- Lists a cache's most-read keys.
-- 
-- @param ranking The cache's ranking.
-- @param most The number of keys wanted.
local function hottest(ranking, most)
    local header = readRankingHeader(ranking)
    if header == nil then
        return {"unreadable"}
    end
    local limit = digits(math.min(most, MOST_RANKED))
    local ranked = redis.call(
        "ZRANGE",
        ranking,
        "+inf",
        "1",
        "BYSCORE",
        "REV",
        "LIMIT",
        "0",
        limit,
        "WITHSCORES"
    )
    local keys = {}
    do
        local at = 0
        while at < #ranked do
            keys[#keys + 1] = {
                ranked[at + 1],
                math.min(
                    tonumber(ranked[at + 1 + 1]) or 0,
                    2 ^ 52
                )
            }
            at = at + 2
        end
    end
    return {"ranked", header.reads, keys}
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
        return {err = "BADARG fleet.hottest: expected 1 to 1000 keys"}
    end
    if #ARGV ~= count * 1 then
        return {err = "BADARG fleet.hottest: expected 0 shared argument(s), then 1 for each key"}
    end
    local raw
    local value
    local mostText
    local mostValue
    -- Nothing can be undone, so every key's arguments are checked before the first key runs.
    for at = 0, (count - 1) * 1, 1 do
        if ARGV[at + 1] ~= mostText then
            raw = ARGV[at + 1]
            value = asCount(raw)
            if value == nil then
                return {err = "BADARG fleet.hottest: most must be a whole number from 0 to 2^53 - 1"}
            end
            mostValue = value
            mostText = raw
        end
        ARGV[at + 1] = mostValue
    end
    local replies = {}
    for index = 1, count do
        local at = (index - 1) * 1
        local ok, reply = pcall(hottest, KEYS[index], ARGV[at + 1])
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("fleet.hottest", reply)
        end
    end
    return replies
end

return main()