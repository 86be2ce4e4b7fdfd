-- copy.claim, generated from lua-src/copy/claim.ts
--
-- Takes a copy's lease. Claim first, then read the home entry, then fill: a change that comes in between
-- drops the copy and so voids the lease. A value that the copy still holds stays readable.
--
-- EVALSHA sha1 numkeys copy... (lease)...
--
-- KEYS, 1 to 1000:
--   copy: The copy.
-- ARGV, for each key:
--   lease: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The token under which you will fill.
-- Reply, an array with an error or one of these for each key:
--   "busy"
--   "claimed"

--- The first two characters of a record: the format number, then the kind.
local VALUE = "1V"
local NOT_FOUND = "1N"
local TOMBSTONE = "1T"

--- Whether `redis.pcall` failed.
local function isError(reply)
    return type(reply) == "table" and reply.err ~= nil
end

--- The text from `start` up to, but not including, `end`. Both count from 0 and are not negative.
local function cut(text, start, ____end)
    return string.sub(text, start + 1, ____end)
end

local LEASED = "1L"

--- Where `part` first occurs at or after `from`, counting from 0, or -1.
local function find(text, part, from)
    local at = string.find(text, part, from + 1, true)
    return (at or 0) - 1
end

local MOST_FIELDS = 256

--- The comma-separated fields between a record's kind and the bar at `bar`.
local function fieldsOf(record, bar)
    -- Searching the header alone keeps the cost independent of the payload's size.
    local header = cut(record, 2, bar)
    local fields = {}
    local start = 0
    local comma = find(header, ",", 0)
    while comma >= 0 and #fields < MOST_FIELDS do
        fields[#fields + 1] = cut(header, start, comma)
        start = comma + 1
        comma = find(header, ",", start)
    end
    fields[#fields + 1] = cut(header, start, #header)
    return fields
end

--- The value of 1 to 16 decimal digits, or `undefined` for any other text.
local function wholeNumber(text)
    local decimal = string.match(text, "^%d+$")
    if decimal == nil or #decimal > 16 then
        return nil
    end
    return tonumber(decimal)
end

local function readLease(record)
    if cut(record, 0, 2) ~= LEASED then
        return nil
    end
    local bar = find(record, "|", 2)
    if bar < 0 then
        return nil
    end
    local fields = fieldsOf(record, bar)
    if #fields ~= 4 then
        return nil
    end
    local since = wholeNumber(fields[2])
    local expiresAt = wholeNumber(fields[3])
    if since == nil or expiresAt == nil then
        return nil
    end
    local rest = cut(record, bar + 1, #record)
    return {
        token = fields[1],
        since = since,
        expiresAt = expiresAt,
        state = fields[4],
        rest = rest
    }
end

local WRITING = "1W"

local function readWriters(record)
    if cut(record, 0, 2) ~= WRITING then
        return nil
    end
    local bar = find(record, "|", 2)
    if bar < 0 then
        return nil
    end
    local fields = fieldsOf(record, bar)
    local since = wholeNumber(fields[1])
    if since == nil or #fields % 2 ~= 0 then
        return nil
    end
    local members = {}
    do
        local at = 2
        while at < #fields do
            local expiresAt = wholeNumber(fields[at + 1 + 1])
            if expiresAt == nil then
                return nil
            end
            members[#members + 1] = {token = fields[at + 1], expiresAt = expiresAt}
            at = at + 2
        end
    end
    return {
        since = since,
        disturbed = fields[2] ~= "0",
        members = members,
        rest = cut(record, bar + 1, #record)
    }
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

local function stillWriting(writers)
    local members = {}
    for ____, writer in ipairs(writers.members) do
        if writer.expiresAt > now() then
            members[#members + 1] = writer
        end
    end
    writers.members = members
    return #members > 0 and writers or nil
end

--- `undefined` for anything but an entry of this format.
local function readEntry(record)
    local kind = cut(record, 0, 2)
    if kind ~= VALUE and kind ~= NOT_FOUND and kind ~= TOMBSTONE then
        return nil
    end
    local bar = find(record, "|", 2)
    if bar < 0 then
        return nil
    end
    local fields = fieldsOf(record, bar)
    local count = #fields
    if count ~= 2 and count ~= 4 and count ~= 6 then
        return nil
    end
    local filledAt = wholeNumber(fields[1])
    local freshFor = wholeNumber(fields[2])
    local ____temp_0
    if count == 6 then
        ____temp_0 = wholeNumber(fields[6])
    else
        ____temp_0 = 0
    end
    local versionUntil = ____temp_0
    if filledAt == nil or freshFor == nil or versionUntil == nil then
        return nil
    end
    return {
        kind = kind,
        filledAt = filledAt,
        freshFor = freshFor,
        schema = fields[3] or "",
        tags = fields[4] or "",
        version = fields[5] or "",
        versionUntil = versionUntil,
        payload = cut(record, bar + 1, #record)
    }
end

local function readStored(key)
    local raw = redis.pcall("GET", key)
    if raw == false then
        return {record = ""}
    end
    if isError(raw) then
        -- TYPE raises the error again if the cause was a missing permission for the key.
        redis.call("TYPE", key)
        return {record = "", unreadable = true}
    end
    local lease = readLease(raw)
    local ____temp_1
    if lease == nil then
        ____temp_1 = readWriters(raw)
    else
        ____temp_1 = nil
    end
    local marked = ____temp_1
    local record = lease and lease.rest or marked and marked.rest or raw
    local ____temp_6
    if marked == nil then
        ____temp_6 = nil
    else
        ____temp_6 = stillWriting(marked)
    end
    local writers = ____temp_6
    if record == "" and raw ~= "" then
        return {record = record, lease = lease, writers = writers}
    end
    local entry = readEntry(record)
    return entry == nil and ({record = "", unreadable = true}) or ({record = record, entry = entry, lease = lease, writers = writers})
end

--- No copy is served for longer than this after its claim, which heals a writer that missed it.
local COPY_LIFE = 2000

--- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
local function digits(whole)
    return string.format("%.0f", whole)
end

local function writeLease(lease)
    local times = (digits(lease.since) .. ",") .. digits(lease.expiresAt)
    return ((((((LEASED .. lease.token) .. ",") .. times) .. ",") .. lease.state) .. "|") .. lease.rest
end

--- Takes a copy's lease. Claim first, then read the home entry, then fill: a change that comes in between
-- drops the copy and so voids the lease. A value that the copy still holds stays readable.
-- 
-- @param copy The copy.
-- @param lease The token under which you will fill.
local function claim(copy, lease)
    local stored = readStored(copy)
    if stored.lease ~= nil then
        return stored.lease.token == lease and "claimed" or "busy"
    end
    local claimed = {
        token = lease,
        since = now(),
        expiresAt = now() + COPY_LIFE,
        state = "h",
        rest = stored.record
    }
    redis.call(
        "SET",
        copy,
        writeLease(claimed),
        "PX",
        digits(COPY_LIFE)
    )
    return "claimed"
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
        return {err = (("ERR " .. script) .. ": ") .. text}
    end
    return {err = code == "BADARG" and (("BADARG " .. script) .. ": ") .. cause or text}
end

local function main()
    local count = #KEYS
    if count < 1 or count > 1000 then
        return {err = "BADARG copy.claim: expected 1 to 1000 keys"}
    end
    if #ARGV ~= count * 1 then
        return {err = "BADARG copy.claim: expected 0 shared argument(s), then 1 for each key"}
    end
    local raw
    local value
    -- Nothing can be undone, so every key's arguments are checked before the first key runs.
    for at = 0, (count - 1) * 1, 1 do
        raw = ARGV[at + 1]
        value = asToken(raw)
        if value == nil then
            return {err = "BADARG copy.claim: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
        end
        ARGV[at + 1] = value
    end
    local replies = {}
    for index = 1, count do
        local at = (index - 1) * 1
        local ok, reply = pcall(claim, KEYS[index], ARGV[at + 1])
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("copy.claim", reply)
        end
    end
    return replies
end

return main()