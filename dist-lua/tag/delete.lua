-- tag.delete, generated from lua-src/tag/delete.ts
--
-- Deletes every entry that carries a tag, loads in flight included, by deleting the tag's token.
--
-- EVALSHA sha1 numkeys tag... channel
--
-- KEYS, 1 to 1000:
--   tag: The tag's key.
-- ARGV, once:
--   channel: the name of a pub/sub channel. The cache's channel.
-- Reply, an array with an error or one of these for each key:
--   "deleted"

--- Sends a message. The user's right to the channel was checked with the arguments, before any write.
local function publish(channel, message)
    redis.call("PUBLISH", channel, message)
end

--- Deletes every entry that carries a tag, loads in flight included, by deleting the tag's token.
-- 
-- @param tag The tag's key.
local function deleteTag(tag, settings)
    redis.call("DEL", tag)
    publish(settings.channel, tag)
    return "deleted"
end

local function asChannel(raw)
    return raw ~= "" and raw or nil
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

--- A refused PUBLISH would fail after the writes before it had landed, so ask first where Redis can tell.
local function mayPublishTo(channel)
    return redis.acl_check_cmd == nil or redis.acl_check_cmd("PUBLISH", channel, "")
end

local function main()
    local count = #KEYS
    if count < 1 or count > 1000 then
        return {err = "BADARG tag.delete: expected 1 to 1000 keys"}
    end
    if #ARGV ~= 1 then
        return {err = "BADARG tag.delete: expected 1 shared argument(s), then 0 for each key"}
    end
    local raw
    local value
    local settings = {channel = ARGV[1]}
    raw = ARGV[1]
    value = asChannel(raw)
    if value == nil then
        return {err = "BADARG tag.delete: channel must be the name of a pub/sub channel"}
    end
    settings.channel = value
    if not mayPublishTo(raw) then
        return {err = "NOPERM tag.delete: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
    end
    local replies = {}
    for index = 1, count do
        local ok, reply = pcall(deleteTag, KEYS[index], settings)
        if ok then
            replies[index] = reply
        else
            replies[index] = keyFailure("tag.delete", reply)
        end
    end
    return replies
end

return main()