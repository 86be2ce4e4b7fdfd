-- behind.peek, generated from lua-src/behind/peek.ts
--
-- Reads the change to a key that the database may not have yet, pending or set aside. Ask after claiming an
-- entry and before loading it.
--
-- EVALSHA sha1 numkeys key... (id)...
--
-- KEYS, 1 to 1000:
--   key: The shard.
-- ARGV, for each key:
--   id: any bytes, the empty string included. The changed key, as text.
-- Reply, an array with an error or one of these for each key:
--   [id: bytes, keyType: string, version: number, schema: string, failure: string, payload: bytes]
--   null

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count)
  --- The shards that this command has met. One is taken out until it is saved, so a key that fails leaves no half change.
  local known = {}
  local redis_pcall = redis.pcall
  local redis_call = redis.call
  local string_match = string.match
  local string_sub = string.sub
  for index = current, count do
    current = index
    local at = index - 1 + 1
    local id = ARGV2[at]
    -- peek
    do
      local key = KEYS2[index]
      local row
      -- readRow
      do
        local shard
        -- viewShard
        do
          local shard2
          -- readShard
          do
            local shard3 = known[key]
            known[key] = nil
            local either = (shard3 and shard3.key) == key and shard3
            if not either then
              -- fetchShard
              do
                local raw = redis_pcall("HGET", key, "state")
                -- TYPE raises the error again if the cause was a missing permission for the key.
                if (raw == false or type(raw) == "table" and raw.err ~= nil) and redis_call("TYPE", key).ok ~= "none" then
                  error("UNREADABLE the write-behind shard holds another format", 0)
                end
                local version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner = string_match(raw == false and "1,0,0,0,0,0,0,0,0,0,0," or raw, "^1,(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),([%w_-]*)$")
                if owner == nil then
                  error("UNREADABLE the write-behind shard holds another format", 0)
                end
                local exact
                -- exact
                do
                  local value = version * 1
                  local either2 = value < 9007199254740992 and value
                  if not either2 then
                    error("UNREADABLE the write-behind shard holds another format", 0)
                    either2 = nil
                  end
                  exact = either2
                end
                local exact2
                -- exact
                do
                  local value = bytes * 1
                  local either2 = value < 9007199254740992 and value
                  if not either2 then
                    error("UNREADABLE the write-behind shard holds another format", 0)
                    either2 = nil
                  end
                  exact2 = either2
                end
                local exact3
                -- exact
                do
                  local value = deferrals * 1
                  local either2 = value < 9007199254740992 and value
                  if not either2 then
                    error("UNREADABLE the write-behind shard holds another format", 0)
                    either2 = nil
                  end
                  exact3 = either2
                end
                local exact4
                -- exact
                do
                  local value = size * 1
                  local either2 = value < 9007199254740992 and value
                  if not either2 then
                    error("UNREADABLE the write-behind shard holds another format", 0)
                    either2 = nil
                  end
                  exact4 = either2
                end
                local exact5
                -- exact
                do
                  local value = head * 1
                  local either2 = value < 9007199254740992 and value
                  if not either2 then
                    error("UNREADABLE the write-behind shard holds another format", 0)
                    either2 = nil
                  end
                  exact5 = either2
                end
                local exact6
                -- exact
                do
                  local value = tail * 1
                  local either2 = value < 9007199254740992 and value
                  if not either2 then
                    error("UNREADABLE the write-behind shard holds another format", 0)
                    either2 = nil
                  end
                  exact6 = either2
                end
                local held = {name = "p", size = exact4, head = exact5, tail = exact6}
                local exact7
                -- exact
                do
                  local value = asideSize * 1
                  local either2 = value < 9007199254740992 and value
                  if not either2 then
                    error("UNREADABLE the write-behind shard holds another format", 0)
                    either2 = nil
                  end
                  exact7 = either2
                end
                local exact8
                -- exact
                do
                  local value = asideHead * 1
                  local either2 = value < 9007199254740992 and value
                  if not either2 then
                    error("UNREADABLE the write-behind shard holds another format", 0)
                    either2 = nil
                  end
                  exact8 = either2
                end
                local exact9
                -- exact
                do
                  local value = asideTail * 1
                  local either2 = value < 9007199254740992 and value
                  if not either2 then
                    error("UNREADABLE the write-behind shard holds another format", 0)
                    either2 = nil
                  end
                  exact9 = either2
                end
                local held2 = {name = "a", size = exact7, head = exact8, tail = exact9}
                local exact10
                -- exact
                do
                  local value = leaseEnds * 1
                  local either2 = value < 9007199254740992 and value
                  if not either2 then
                    error("UNREADABLE the write-behind shard holds another format", 0)
                    either2 = nil
                  end
                  exact10 = either2
                end
                either = {key = key, lastVersion = exact, bytes = exact2, deferrals = exact3, pending = held, aside = held2, leaseEnds = exact10, owner = owner, lacksNotes = false}
              end
            end
            shard2 = either
          end
          known[key] = shard2
          shard = shard2
        end
        repeat
          local raw = redis_call("HGET", shard.key, "k:" .. id)
          if raw == false then
            row = nil
            break
          end
          local header, version, queue, place, keyType, token, schema, failure = string_match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)")
          if header == nil then
            error("UNREADABLE the write-behind shard holds another format", 0)
          end
          local exact
          -- exact
          do
            local value = version * 1
            local either = value < 9007199254740992 and value
            if not either then
              error("UNREADABLE the write-behind shard holds another format", 0)
              either = nil
            end
            exact = either
          end
          local exact2
          -- exact
          do
            local value = place * 1
            local either = value < 9007199254740992 and value
            if not either then
              error("UNREADABLE the write-behind shard holds another format", 0)
              either = nil
            end
            exact2 = either
          end
          row = {id = id, version = exact, queue = queue, place = exact2, keyType = keyType, token = token, schema = schema, failure = failure, payload = string_sub(raw, #header + 1, #raw)}
        until true
      end
      local temp
      if row == nil then
        temp = false
      else
        temp = {row.id, row.keyType, row.version, row.schema, row.failure, row.payload}
      end
      KEYS2[index] = temp
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG behind.peek: expected 1 to 1000 keys"}
end
if #ARGV ~= 0 + count then
  return {err = "BADARG behind.peek: expected 0 shared argument(s), then 1 for each key"}
end
while current <= count do
  local ok, thrown = pcall(run, KEYS, ARGV, count)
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
  KEYS[current] = keyFailure("behind.peek", thrown)
  current = current + 1
end
return KEYS