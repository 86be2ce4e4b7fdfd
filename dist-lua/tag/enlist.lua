-- tag.enlist, generated from lua-src/tag/enlist.ts
--
-- Adds a cache to the list of those that have tags, by which a tag is deleted in every cache. Call it after `ensure`
-- has made a token and before you use it, so that whoever finds the list lost will find the token by a scan.
--
-- EVALSHA sha1 numkeys list... (name)...
--
-- KEYS, 1 to 1000:
--   list: The list, `<prefix>g:tagged`.
-- ARGV, for each key:
--   name: up to 16,384 printable ASCII characters, without space, `,` or `|`. The cache's name, or a scan's mark: `?<time>` before it, and `!<time>` after it has added what it found.
-- Reply, an array with an error or one of these for each key:
--   "listed"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride)
  local redis_call = redis.call
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 1
    local name = ARGV2[at]
    local list = KEYS2[index]
    redis_call("HSET", list, name, "")
    KEYS2[index] = "listed"
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG tag.enlist: expected 1 to 1000 keys"}
end
local stride = 1
if #ARGV ~= 0 + count then
  if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG tag.enlist: expected 0 shared argument(s), then 1 for each key"}
  end
  stride = 0
end
local name
local nameText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 1, (count - 1) * stride + 1, 1 do
  if ARGV[at] ~= nameText then
    nameText = ARGV[at]
    name = nameText
    name = #name <= 16384 and (string.find(name, "^[!-+.-{}~-]*$", 1)) ~= nil and name or nil
    if name == nil then
      return {err = "BADARG tag.enlist: name must be up to 16,384 printable ASCII characters, without space, `,` or `|`"}
    end
  end
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count, stride)
  if ok then
    break
  end
  if keyFailure == nil then
    --- Puts one key's failure in its place in the reply, with the error code first.
    keyFailure = function(script, thrown2)
      -- Lua's own errors, and some from Redis 6, begin with a position.
      local text = string.gsub(type(thrown2) == "table" and thrown2.err ~= nil and thrown2.err or tostring(thrown2), "^@?user_%a+: ?%d+: %-?", "")
      local code, cause = string.match(text, "^(%u%u+) (.*)$")
      if code == nil then
        return {err = "ERR " .. script .. ": " .. text}
      end
      return {err = code == "BADARG" and "BADARG " .. script .. ": " .. cause or text}
    end
  end
  KEYS[current] = keyFailure("tag.enlist", thrown)
  current = current + 1
end
return KEYS