-- origin.leave, generated from lua-src/origin/leave.ts
--
-- Returns a process's permits to an origin, without waiting for their lease to end.
--
-- EVALSHA sha1 numkeys origin... channel (member running)...
--
-- KEYS, 1 to 1000:
--   origin: The origin's record.
-- ARGV, once:
--   channel: the name of a pub/sub channel. The channel of `renew`.
-- ARGV, for each key:
--   member: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The process.
--   running: a whole number from 0 to 2^53 - 1. Its loads that have not ended. Their permits stay taken until the lease ends.
-- Reply, an array with an error or one of these for each key:
--   "left"
--   "not-a-member"

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count_, stride, channel)
  local HEADER = {"writtenAt", "rollCallAt", "nextSlot", "stringUntil", "reviewedAt", "reviewAt", "size", "limit", "held", "waiting", "least", "most"}
  local ROW = {"report", "seenAt", "gainedAt", "concurrency", "wanted", "granted", "held", "remembered", "turn"}

  --- Ends this key's run with a BADARG error. Earlier writes are not undone, so refuse first.
  local function refuse(message)
    error("BADARG " .. message, 0)
  end

  --- Missing numbers read as 0.
  local function parse(names, text)
    local values = {}
    for value in string.gmatch(text, "%d+") do
      values[#values + 1] = tonumber(value)
    end
    local numbers = {}
    local at = 0
    for _, name in ipairs(names) do
      local at2 = at
      at = at2 + 1
      numbers[name] = math.min(values[at2 + 1] or 0, 2 ^ 53)
    end
    return numbers
  end

  local clockMillis
  local clockMicros

  --- Microseconds since 1970 on Redis's clock. It is read once for a command, and again after a key that fails.
  local function nowMicros()
    if clockMicros == nil then
      local time = redis.call("TIME")
      clockMicros = time[1] * 1000000 + time[2]
    end
    return clockMicros
  end

  --- Whole milliseconds since 1970 on Redis's clock.
  local function now()
    if clockMillis == nil then
      -- Arithmetic is cheaper than a call of `math.floor`.
      local micros = nowMicros()
      clockMillis = (micros - micros % 1000) / 1000
    end
    return clockMillis
  end

  --- An answer to a roll call may have lain in a frozen Redis's buffer while its sender went up to its share.
  local function mayBeUsing(bindingPattern0, holding)
    local remembered = bindingPattern0.remembered
    local concurrency = bindingPattern0.concurrency
    local share = remembered > 0 and math.max(1, math.floor(concurrency / remembered)) or 0
    return math.min(math.max(holding, share), 1000000)
  end

  local function memberOf(id, row)
    local member = parse(ROW, row)
    member.id = id
    member.row = row
    -- Capped, so that a clock that was set back does not lengthen a lease.
    member.seenAt = math.min(member.seenAt, now())
    member.held = mayBeUsing(member, member.held)
    return member
  end

  local function readRows(fleet, text)
    for id, row in string.gmatch(text == false and "" or text, "|([%w_-]+)(,%d+,%d+,%d+,[%d,]+)") do
      local fleet_rows, id2 = fleet.rows, id
      if fleet_rows[id2] == nil then
        fleet_rows[id2] = memberOf(id, row)
      end
    end
  end

  --- Reads the header and at least `member`'s row. A missing or damaged record reads as an empty fleet.
  local function readFleet(key, member)
    local kind = redis.call("TYPE", key).ok
    local temp
    if kind == "hash" then
      temp = redis.call("HGET", key, "#")
    else
      temp = kind == "string" and redis.call("GET", key)
    end
    local text = temp
    local version, header = string.match(text == false and "" or text, "^o(%d+)|([%d,;]*)")
    if version ~= nil and version ~= "1" then
      refuse("the origin's record has an unknown format")
    end
    local fleet = parse(HEADER, header or "")
    fleet.key = key
    fleet.hashed = kind == "hash" and header ~= nil
    fleet.rows = {}
    fleet.rollCallAt = math.min(fleet.rollCallAt, now())
    fleet.nextSlot = math.min(fleet.nextSlot, (now() + 3600000) * 1000)
    -- Release 0.1.0 leaves out the header's second part, and can share only a string.
    if fleet.reviewedAt == 0 then
      fleet.stringUntil = math.max(fleet.stringUntil, fleet.writtenAt + 4000)
    end
    if header ~= nil then
      local fleet_hashed
      if fleet.hashed then
        fleet_hashed = redis.call("HGET", key, member)
      else
        fleet_hashed = text
      end
      readRows(fleet, fleet_hashed)
    end
    return fleet
  end

  local function within(wanted, least, most)
    return math.max(least, math.min(wanted, most))
  end

  --- 1 if the member is due a permit that it lacks and wants, or its first spare one.
  local function waits(bindingPattern0, member)
    local least = bindingPattern0.least
    local most = bindingPattern0.most
    return member.held < within(member.wanted, math.min(least, 1), math.max(most, 1)) and 1 or 0
  end

  --- Adds a member to the header's sums, or takes it out of them while it changes.
  local function count(fleet, member, sign)
    fleet.held = math.max(0, fleet.held + sign * member.held)
    fleet.waiting = math.max(0, fleet.waiting + sign * waits(fleet, member))
  end

  local function dropMember(fleet, member)
    if fleet.hashed then
      redis.call("HDEL", fleet.key, member.id)
    end
    fleet.rows[member.id] = nil
    fleet.size = fleet.size - 1
  end

  local function format(pattern, names, numbers)
    local values = {}
    for _, name in ipairs(names) do
      values[#values + 1] = numbers[name]
    end
    return string.format(pattern, unpack(values))
  end

  local function saveMember(fleet, member)
    member.row = format(",%.0f,%.0f,%.0f,%d,%d,%d,%d,%d,%d", ROW, member)
    if fleet.hashed then
      redis.call("HSET", fleet.key, member.id, "|" .. member.id .. member.row)
    end
  end

  --- In the order of their ids.
  local function everyMember(fleet)
    if fleet.hashed then
      readRows(fleet, table.concat(redis.call("HVALS", fleet.key), " "))
    end
    local ids = {}
    for id in pairs(fleet.rows) do
      if fleet.rows[id] ~= nil then
        ids[#ids + 1] = id
      end
    end
    table.sort(ids)
    local members = {}
    for _, id in ipairs(ids) do
      members[#members + 1] = fleet.rows[id]
    end
    return members
  end

  --- Whether every member in the record has answered, and as many as any of them remembers.
  local function allAnswered(fleet, members)
    local expected = 1
    local veterans = 0
    for _, member in ipairs(members) do
      if member.seenAt < fleet.rollCallAt then
        return false
      end
      expected = math.max(expected, member.remembered)
      if member.remembered > 0 then
        veterans = veterans + 1
      end
    end
    return veterans >= expected
  end

  --- The highest number from `low` to `high` that fits, or `low`.
  local function highest(low, high, fits)
    do
      local level = high
      while low < high do
        if fits(level) then
          low = level
        else
          high = level - 1
        end
        level = math.ceil((low + high) / 2)
      end
    end
    return low
  end

  --- Busy members get equal parts. What they leave waits with the others, so that a load needs no round trip.
  local function divide(fleet, members)
    local size = fleet.size
    local limit = fleet.limit

    local function fits(least, most)
      local taken = 0
      -- Slow loaders can keep a member above its grant for long. Meanwhile the others share what remains.
      for _, value in ipairs(members) do
        local wanted = value.wanted
        local granted = value.granted
        local held = value.held
        taken = taken + math.max(math.max(least, math.min(wanted, most)), held > granted and held or 0)
      end
      return taken <= limit
    end

    -- An idle member keeps one permit for an outage, unless that would cost a busy one over a quarter.
    local kept = size - 1 <= limit / 4 and 1 or 0
    fleet.most = highest(kept, limit, function(most)
      return fits(kept, most)
    end)
    -- A lone member leaves half, so that its successor after a crash need not wait for the lease.
    fleet.least = highest(kept, math.floor(limit / math.max(size, 2)), function(least)
      return fits(least, limit)
    end)
  end

  --- Each turn is for as many members as there are permits. A join or a leave moves few to another.
  local function assignTurns(fleet, members)
    local place = 0
    for _, member in ipairs(members) do
      local before = member.turn
      local place2 = place
      place = place2 + 1
      member.turn = math.floor(place2 / fleet.limit)
      if member.turn ~= before then
        saveMember(fleet, member)
      end
    end
  end

  --- Returns whether all members should renew now: a roll call has ended, or they may keep another number of permits.
  local function review(fleet, changed)
    local time = now()
    local rollCallAt = fleet.rollCallAt
    local reviewedAt = fleet.reviewedAt
    local least = fleet.least
    if changed or rollCallAt > 0 then
      fleet.reviewAt = reviewedAt + math.floor(fleet.size / 3)
    end
    if fleet.hashed and time >= reviewedAt and time < math.min(fleet.reviewAt, reviewedAt + 1000) then
      return false
    end
    local listed = everyMember(fleet)
    if rollCallAt > 0 and (time >= rollCallAt + 4000 or allAnswered(fleet, listed)) then
      fleet.rollCallAt = 0
    end
    local members = {}
    for _, member in ipairs(listed) do
      if fleet.rollCallAt > 0 or time < member.seenAt + 4000 then
        members[#members + 1] = member
      else
        dropMember(fleet, member)
      end
    end
    fleet.reviewedAt = time
    fleet.reviewAt = time + 1000
    fleet.size = #members
    fleet.limit = 1000000
    -- While members disagree, as in a rolling deploy, the lowest limit holds.
    for _, member in ipairs(members) do
      fleet.limit = math.max(1, math.min(member.concurrency, fleet.limit))
    end
    divide(fleet, members)
    if fleet.size > fleet.limit then
      assignTurns(fleet, members)
    end
    fleet.waiting = 0
    fleet.held = 0
    for _, member in ipairs(members) do
      count(fleet, member, 1)
    end
    return fleet.rollCallAt == 0 and (rollCallAt > 0 or fleet.least ~= least and reviewedAt > 0)
  end

  --- Sends a message. After a write, call it only if `mayPublishTo` has allowed it, as for every channel in `settings`.
  local function publish(channel2, message)
    redis.call("PUBLISH", channel2, message)
  end

  --- A whole number in decimal, with every digit: Lua's own conversion keeps only 14.
  local function digits(whole)
    local text = string.format("%d", whole)
    -- "%d" is several times faster than "%.0f", but where it holds only 32 bits it writes at most 11 characters.
    return (whole * whole < 1000000000000000000 or #text > 11) and text or string.format("%.0f", whole)
  end

  --- The record lasts as long as a lease, or a reserved slot, still needs it.
  local function writeFleet(fleet)
    local key = fleet.key
    local life = math.max(math.ceil(fleet.nextSlot / 1000) - now(), fleet.size > 0 and 4000 or 0)
    local parts = {format("o1|%.0f,%.0f,%.0f;%.0f,%.0f,%.0f,%d,%d,%.0f,%d,%d,%d", HEADER, fleet)}
    local members = fleet.hashed and {} or everyMember(fleet)
    if not fleet.hashed and life > 0 and (fleet.size <= 16 or now() < fleet.stringUntil) then
      for _, member in ipairs(members) do
        parts[#parts + 1] = member.id .. member.row
      end
      redis.call("SET", key, table.concat(parts, "|"), "PX", digits(life))
      return
    end
    if not fleet.hashed then
      redis.call("DEL", key)
    end
    fleet.hashed = true
    for _, member in ipairs(members) do
      saveMember(fleet, member)
    end
    redis.call("HSET", key, "#", parts[1])
    redis.call("PEXPIRE", key, digits(life))
  end

  --- Returns a process's permits to an origin, without waiting for their lease to end.
  -- @param origin The origin's record.
  -- @param member The process.
  -- @param running Its loads that have not ended. Their permits stay taken until the lease ends.
  local function leave(origin, member, running, settings)
    local fleet = readFleet(origin, member)
    local own = fleet.rows[member]
    if own == nil then
      return "not-a-member"
    end
    count(fleet, own, -1)
    own.remembered = 0
    own.granted = 0
    own.wanted = 0
    own.held = math.min(running, own.held)
    if running == 0 then
      dropMember(fleet, own)
    else
      count(fleet, own, 1)
      saveMember(fleet, own)
    end
    if review(fleet, true) or not fleet.hashed then
      publish(settings.channel, "*")
    end
    writeFleet(fleet)
    return "left"
  end

  local settings = {channel = channel}
  for index = current, count_ do
    current = index
    local at = (index - 1) * stride + 2
    local member = ARGV2[at]
    local running = ARGV2[at + 1]
    KEYS2[index] = leave(KEYS2[index], member, running, settings)
  end
end

local count_ = #KEYS
if count_ < 1 or count_ > 1000 then
  return {err = "BADARG origin.leave: expected 1 to 1000 keys"}
end
local stride = 2
if #ARGV ~= 1 + count_ * 2 then
  if #ARGV ~= 4 + (count_ - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG origin.leave: expected 1 shared argument(s), then 2 for each key"}
  end
  stride = 0
end
local channel = ARGV[1]
channel = channel ~= "" and channel or nil
if channel == nil then
  return {err = "BADARG origin.leave: channel must be the name of a pub/sub channel"}
end
if not (redis.acl_check_cmd == nil or redis.acl_check_cmd("PUBLISH", channel, "")) then
  return {err = "NOPERM origin.leave: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
end
local member
local memberText
local running
local runningText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 2, (count_ - 1) * stride + 2, 2 do
  if ARGV[at] ~= memberText then
    memberText = ARGV[at]
    member = memberText
    member = #member <= 64 and (string.find(member, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and member or nil
    if member == nil then
      return {err = "BADARG origin.leave: member must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 1] ~= runningText then
    runningText = ARGV[at + 1]
    running = runningText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if running == "0" then
        running = 0
      else
        local value = (string.find(running, "^%d+$", 1)) ~= nil and running * 1 or -1
        running = value >= 0 and value <= 9007199254740991 and value or nil
      end
    end
    if running == nil then
      return {err = "BADARG origin.leave: running must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at + 1] = running
end
while current <= count_ do
  local ok, thrown = pcall(run, KEYS, ARGV, count_, stride, channel)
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
  KEYS[current] = keyFailure("origin.leave", thrown)
  current = current + 1
end
return KEYS