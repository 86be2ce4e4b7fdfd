-- copy.names, generated from lua-src/copy/names.ts
--
-- Names the copies of a hot entry. They never change, so ask once. Read one at random with `GET`; it is an
-- entry's record, under a lease while it is being filled.
--
-- EVALSHA sha1 numkeys home... prefix (count)...
--
-- KEYS, 1 to 1000:
--   home: The entry, `<prefix>e:<cache>:<key>`.
-- ARGV, once:
--   prefix: any bytes, the empty string included. The prefix that `home` begins with.
-- ARGV, for each key:
--   count: a whole number from 0 to 2^53 - 1. How many copies, from 1 to 128.
-- Reply, an array with an error or one of these for each key:
--   string[]

local MOST_COPIES = 128

--- Ends this key's run with a BADARG error. Earlier writes are not undone, so refuse first.
local function refuse(message)
    error("BADARG " .. message, 0)
end

--- The text from `start` up to, but not including, `end`. Both count from 0 and are not negative.
local function cut(text, start, ____end)
    return string.sub(text, start + 1, ____end)
end

--- Three characters for each copy. Tag i hashes into the 128th of the slots whose number is i with its seven
-- bits reversed, plus 3, so that any count of copies spreads evenly over any split of the slots. The 3 makes
-- 24 copies fall 8, 8 and 8 on three primaries.
local HASH_TAGS = "2hB2JF3ia3Ke6dO6FK61E6WI8EX0nD1Mc1og5Pl4bI4QO47C2jb2Hf3kA2Yd6fo6Dk63e6Ui8Gx0ld1OC09n4Bm5pH4So45c" .. "0i40K00x60Z24e973V40362u0mt0Op1lW1NS4aybyN44s6650oT0MP1nw1Ls4cY75646Sbjl53071v6VY60U1j71H31Y12KV" .. "7LQ7nU4m04O404726qekm0C94xr4Zv4ip4Kt00w1FZ11T0Gy4zR4XV4kP4IT02W1Dz13t0EYdhn24Q1741Q86OR6mV5L75n3" .. "7oE7MA6nf6Lb27a2Qm2bk3PN5KG4yb4Jd5xA0Wk01g0Fi0dm4YF5kc4HD5za0UK03G0DI0fM25A2SM34b2BO6lF6NB7Oa69L"

--- The key of copy `index`, counting from 0, of the entry `<prefix>e:<cache>:<key>`.
local function copyKey(prefix, home, index)
    local tag = cut(HASH_TAGS, index * 3, index * 3 + 3)
    return prefix .. "c:{" .. tag .. "}" .. cut(home, #prefix + 2, #home)
end

--- Names the copies of a hot entry. They never change, so ask once. Read one at random with `GET`; it is an
-- entry's record, under a lease while it is being filled.
-- 
-- @param home The entry, `<prefix>e:<cache>:<key>`.
-- @param count How many copies, from 1 to 128.
local function names(home, count, settings)
    local ____settings_0 = settings
    local prefix = ____settings_0.prefix
    if count < 1 or count > MOST_COPIES then
        refuse("count must be from 1 to 128")
    end
    if cut(home, 0, #prefix + 2) ~= prefix .. "e:" then
        refuse("home must begin with the prefix and e:")
    end
    local keys = {}
    do
        local index = 0
        while index < count do
            keys[#keys + 1] = copyKey(prefix, home, index)
            index = index + 1
        end
    end
    return keys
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
        return {err = "BADARG copy.names: expected 1 to 1000 keys"}
    end
    if #ARGV ~= 1 + count * 1 then
        return {err = "BADARG copy.names: expected 1 shared argument(s), then 1 for each key"}
    end
    local raw
    local value
    local settings = {prefix = ARGV[1]}
    local countText
    local countValue
    -- Nothing can be undone, so every key's arguments are checked before the first key runs.
    for at = 1, 1 + (count - 1) * 1, 1 do
        if ARGV[at + 1] ~= countText then
            raw = ARGV[at + 1]
            value = asCount(raw)
            if value == nil then
                return {err = "BADARG copy.names: count must be a whole number from 0 to 2^53 - 1"}
            end
            countValue = value
            countText = raw
        end
        ARGV[at + 1] = countValue
    end
    local replies = {}
    for index = 1, count do
        local at = 1 + (index - 1) * 1
        local ok, reply = pcall(names, KEYS[index], ARGV[at + 1], settings)
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("copy.names", reply)
        end
    end
    return replies
end

return main()