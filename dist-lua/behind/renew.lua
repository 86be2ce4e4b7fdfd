-- behind.renew, generated from lua-src/behind/renew.ts
--
-- Extends a flusher's lease, or ends it. `lost`: it was released, or another flusher has taken the shard.
--
-- EVALSHA sha1 numkeys key... (owner leaseFor)...
--
-- KEYS, 1 to 1000:
--   key: The shard.
-- ARGV, for each key:
--   owner: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The token given to `take`.
--   leaseFor: whole milliseconds, from 0 to ten years. How long the lease lasts from now. 0 releases it.
-- Reply, an array with an error or one of these for each key:
--   "lost"
--   "released"
--   "renewed"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count, stride)
  --- The shards that this command has met. One is taken out until it is saved, so a key that fails leaves no half change.
  local known = {}
  local clockMillis
  local clockMicros
  local stateFormat
  local redis_pcall = redis.pcall
  local redis_call = redis.call
  local string_match = string.match
  local string_rep = string.rep
  local string_format = string.format
  for index = current, count do
    current = index
    local at = (index - 1) * stride + 1
    local owner = ARGV2[at]
    local leaseFor = ARGV2[at + 1]
    -- renew
    do
      local key = KEYS2[index]
      repeat
        local shard
        -- readShard
        do
          local shard2 = known[key]
          known[key] = nil
          local either = (shard2 and shard2.key) == key and shard2
          if not either then
            -- fetchShard
            do
              local raw = redis_pcall("HGET", key, "state")
              -- TYPE raises the error again if the cause was a missing permission for the key.
              if (raw == false or type(raw) == "table" and raw.err ~= nil) and redis_call("TYPE", key).ok ~= "none" then
                error("UNREADABLE the write-behind shard holds another format", 0)
              end
              local version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner2 = string_match(raw == false and "1,0,0,0,0,0,0,0,0,0,0," or raw, "^1,(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),([%w_-]*)$")
              if owner2 == nil then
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
              either = {key = key, lastVersion = exact, bytes = exact2, deferrals = exact3, pending = held, aside = held2, leaseEnds = exact10, owner = owner2, lacksNotes = false}
            end
          end
          shard = either
        end
        if shard.owner ~= owner then
          KEYS2[index] = "lost"
          break
        end
        local either = leaseFor == 0 and 0
        if not either then
          local now
          -- now
          do
            if clockMillis == nil then
              -- Arithmetic is cheaper than a call of `math.floor`.
              local micros
              -- nowMicros
              do
                if clockMicros == nil then
                  local time = redis_call("TIME")
                  clockMicros = time[1] * 1000000 + time[2]
                end
                micros = clockMicros
              end
              clockMillis = (micros - micros % 1000) / 1000
            end
            now = clockMillis
          end
          either = now + leaseFor
        end
        shard.leaseEnds = either
        if leaseFor == 0 then
          shard.owner = ""
        end
        redis_call("HDEL", shard.key, "")
        -- saveShard
        do
          -- "%d" is several times faster, but some builds of Redis give it only 32 bits.
          if stateFormat == nil then
            stateFormat = "1," .. string_rep(#string_format("%d", 1000000000000) > 11 and "%d," or "%.0f,", 10) .. "%s"
          end
          local pending = shard.pending
          local aside = shard.aside
          local state = string_format(stateFormat, shard.lastVersion, shard.bytes, shard.deferrals, pending.size, pending.head, pending.tail, aside.size, aside.head, aside.tail, shard.leaseEnds, shard.owner)
          redis_call("HSET", shard.key, "state", state)
          known[shard.key] = shard
        end
        KEYS2[index] = leaseFor == 0 and "released" or "renewed"
      until true
    end
  end
end

local count = #KEYS
if count < 1 or count > 1000 then
  return {err = "BADARG behind.renew: expected 1 to 1000 keys"}
end
local stride = 2
if #ARGV ~= 0 + count * 2 then
  if #ARGV ~= 3 + (count - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG behind.renew: expected 0 shared argument(s), then 2 for each key"}
  end
  stride = 0
end
local owner
local ownerText
local leaseFor
local leaseForText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 1, (count - 1) * stride + 1, 2 do
  if ARGV[at] ~= ownerText then
    ownerText = ARGV[at]
    owner = ownerText
    owner = #owner <= 64 and (string.find(owner, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and owner or nil
    if owner == nil then
      return {err = "BADARG behind.renew: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 1] ~= leaseForText then
    leaseForText = ARGV[at + 1]
    leaseFor = leaseForText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if leaseFor == "0" then
        leaseFor = 0
      else
        local value = (string.find(leaseFor, "^%d+$", 1)) ~= nil and leaseFor * 1 or -1
        leaseFor = value >= 0 and value <= 315576000000 and value or nil
      end
    end
    if leaseFor == nil then
      return {err = "BADARG behind.renew: leaseFor must be whole milliseconds, from 0 to ten years"}
    end
  end
  ARGV[at + 1] = leaseFor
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
  KEYS[current] = keyFailure("behind.renew", thrown)
  current = current + 1
end
return KEYS