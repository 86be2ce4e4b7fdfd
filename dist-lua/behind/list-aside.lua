-- behind.listAside, generated from lua-src/behind/list-aside.ts
--
-- Reads a page of the rows that are set aside. A row that is tried again meanwhile may appear twice.
--
-- EVALSHA sha1 numkeys key... (cursor)...
--
-- KEYS, 1 to 1000:
--   key: The shard.
-- ARGV, for each key:
--   cursor: a whole number from 0 to 2^53 - 1. 0, and then the cursor of the last reply until that is 0.
-- Reply, an array with an error or one of these for each key:
--   [cursor: number, rows: [id: bytes, keyType: string, version: number, schema: string, failure: string, payload: bytes][]]

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride)
  --- The shards that this command has met. One is taken out until it is saved, so a key that fails leaves no half change.
  local known = {}

  --- Unlike an entry, a shard cannot be loaded again, so what is not understood is left as it is.
  local function unreadable()
    error("UNREADABLE the write-behind shard holds another format", 0)
  end

  --- The value of digits that a pattern has matched.
  local function exact(matched)
    local value = matched * 1
    return value < 9007199254740992 and value or unreadable()
  end

  local function fetchShard(key)
    local raw = redis.pcall("HGET", key, "state")
    -- TYPE raises the error again if the cause was a missing permission for the key.
    if (raw == false or type(raw) == "table" and raw.err ~= nil) and redis.call("TYPE", key).ok ~= "none" then
      unreadable()
    end
    local version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner = string.match(raw == false and "1,0,0,0,0,0,0,0,0,0,0," or raw, "^1,(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),([%w_-]*)$")
    if owner == nil then
      unreadable()
    end
    return {key = key, lastVersion = exact(version), bytes = exact(bytes), deferrals = exact(deferrals), pending = {name = "p", size = exact(size), head = exact(head), tail = exact(tail)}, aside = {name = "a", size = exact(asideSize), head = exact(asideHead), tail = exact(asideTail)}, leaseEnds = exact(leaseEnds), owner = owner, lacksNotes = false}
  end

  local function readShard(key)
    local shard = known[key]
    known[key] = nil
    return (shard and shard.key) == key and shard or fetchShard(key)
  end

  --- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
  local function digits(whole)
    local text = string.format("%d", whole)
    -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
    return (whole * whole < 1000000000000000000 or #text > 11) and text or string.format("%.0f", whole)
  end

  local function readPlace(shard, queue, place)
    local raw = redis.call("HGET", shard.key, queue.name .. digits(place))
    if raw == false then
      return nil
    end
    local since = string.match(raw, "^(%d+)|")
    if since == nil then
      unreadable()
    end
    return {since = exact(since), id = string.sub(raw, #since + 1 + 1, #raw)}
  end

  local function readRow(shard, id)
    local raw = redis.call("HGET", shard.key, "k:" .. id)
    if raw == false then
      return nil
    end
    local header, version, queue, place, keyType, token, schema, failure = string.match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)")
    if header == nil then
      unreadable()
    end
    return {id = id, version = exact(version), queue = queue, place = exact(place), keyType = keyType, token = token, schema = schema, failure = failure, payload = string.sub(raw, #header + 1, #raw)}
  end

  --- Calls `visit` for each row from place `from` on until it returns false. Returns the place to go on from.
  local function walk(shard, queue, from, visit)
    local at = math.max(from, queue.head)
    local empty = 0
    while at < queue.tail and empty < 1000 do
      local place = readPlace(shard, queue, at)
      if place == nil then
        empty = empty + 1
      elseif not visit(readRow(shard, place.id) or unreadable(), place.since) then
        break
      end
      at = at + 1
    end
    return at
  end

  --- Reads a page of the rows that are set aside. A row that is tried again meanwhile may appear twice.
  -- @param key The shard.
  -- @param cursor 0, and then the cursor of the last reply until that is 0.
  local function listAside(key, cursor)
    local shard = readShard(key)
    local rows = {}
    local bytes = 0
    local reached = walk(shard, shard.aside, cursor, function(row)
      if #rows >= 100 or bytes >= 262144 then
        return false
      end
      bytes = bytes + (#row.id + #row.payload)
      rows[#rows + 1] = {row.id, row.keyType, row.version, row.schema, row.failure, row.payload}
      return true
    end)
    return {reached < shard.aside.tail and reached or 0, rows}
  end

  for index = current, count do
    current = index
    local at = (index - 1) * stride + 1
    local cursor = ARGV2[at]
    KEYS2[index] = listAside(KEYS2[index], cursor)
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG behind.listAside: expected 1 to 1000 keys"}
end
local stride = 1
if #ARGV ~= 0 + count then
  if #ARGV ~= 2 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG behind.listAside: expected 0 shared argument(s), then 1 for each key"}
  end
  stride = 0
end
local cursor
local cursorText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 1, (count - 1) * stride + 1, 1 do
  if ARGV[at] ~= cursorText then
    cursorText = ARGV[at]
    cursor = cursorText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if cursor == "0" then
        cursor = 0
      else
        local value = (string.find(cursor, "^%d+$", 1)) ~= nil and cursor * 1 or -1
        cursor = value >= 0 and value <= 9007199254740991 and value or nil
      end
    end
    if cursor == nil then
      return {err = "BADARG behind.listAside: cursor must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at] = cursor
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
  KEYS[current] = keyFailure("behind.listAside", thrown)
  current = current + 1
end
return KEYS