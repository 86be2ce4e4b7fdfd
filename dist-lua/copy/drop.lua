-- copy.drop, generated from lua-src/copy/drop.ts
--
-- Deletes a copy and voids its lease. After any change to the home entry, drop every copy: pushing the new
-- value to them instead would let two changes arrive in different orders.
--
-- EVALSHA sha1 numkeys copy...
--
-- KEYS, 1 to 1000:
--   copy: The copy.
-- Reply, an array with an error or one of these for each key:
--   "dropped"

--- Deletes a copy and voids its lease. After any change to the home entry, drop every copy: pushing the new
-- value to them instead would let two changes arrive in different orders.
-- 
-- @param copy The copy.
local function drop(copy)
    redis.call("DEL", copy)
    return "dropped"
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
        return {err = "BADARG copy.drop: expected 1 to 1000 keys"}
    end
    if #ARGV ~= 0 then
        return {err = "BADARG copy.drop: expected 0 shared argument(s), then 0 for each key"}
    end
    local replies = {}
    for index = 1, count do
        local ok, reply = pcall(drop, KEYS[index])
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("copy.drop", reply)
        end
    end
    return replies
end

return main()