-- origin.renew, generated from lua-src/origin/renew.ts
--
-- Reports a process's use of an origin, and renews its permits for 4 seconds. Call it every second, when
-- demand changes, and on a message. Permits are reused for load after load.
--
-- EVALSHA sha1 numkeys origin... concurrency spacing unsure channel (member report holding wanted starts remembered)...
--
-- KEYS, 1 to 1000:
--   origin: The origin's record.
-- ARGV, once:
--   concurrency: a whole number from 0 to 2^53 - 1. The most loads at once, over all members: 1 to 1,000,000.
--   spacing: a whole number from 0 to 2^53 - 1. Microseconds between the starts of loads, over all members. 0 means no rate limit.
--   unsure: 0 or 1. Whether another Redis process has taken over since the member's last reply. It starts a roll call.
--   channel: the name of a pub/sub channel. Carries `*` when every member should renew now.
-- ARGV, for each key:
--   member: 1 to 64 letters, digits, `_` or `-`, unique to its owner. The process.
--   report: a whole number from 0 to 2^53 - 1. Higher with every call. A repeated or overtaken report changes nothing.
--   holding: a whole number from 0 to 2^53 - 1. The most loads that the member may be running until it has the reply.
--   wanted: a whole number from 0 to 2^53 - 1. How many loads it would like to run at once.
--   starts: a whole number from 0 to 2^53 - 1. How many loads it would like to start under the rate limit.
--   remembered: a whole number from 0 to 2^53 - 1. `members` from the last reply in which it was not 0, or else 0.
-- Reply, an array with an error or one of these for each key:
--   [permits: number, members: number, share: number, contended: number, starts: number, wait: number, turn?: [number, number]]
-- `permits`: start a load only while fewer run. `members` and `share`: the fleet's size and each
-- member's permits in an outage, both 0 during a roll call. `contended`: 1 if others may be waiting, or more if
-- this member is: ask again in that many milliseconds. `starts` loads may start in `wait` milliseconds. `turn`
-- comes only with more members than permits: the milliseconds until its turn in an outage, and between its turns.

local function __TS__CountVarargs(...)
    return select("#", ...)
end

local function __TS__SparseArrayNew(...)
    local sparseArray = {...}
    sparseArray.sparseLength = __TS__CountVarargs(...)
    return sparseArray
end

local function __TS__SparseArrayPush(sparseArray, ...)
    local args = {...}
    local argsLen = __TS__CountVarargs(...)
    local listLen = sparseArray.sparseLength
    for i = 1, argsLen do
        sparseArray[listLen + i] = args[i]
    end
    sparseArray.sparseLength = listLen + argsLen
end

local function __TS__SparseArraySpread(sparseArray)
    local _unpack = unpack or table.unpack
    return _unpack(sparseArray, 1, sparseArray.sparseLength)
end

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count_, stride, concurrency, spacing, unsure, channel)
  --- Ends this key's run with a BADARG error. Earlier writes are not undone, so refuse first.
  local function refuse(message)
    error("BADARG " .. message, 0)
  end

  local HEADER = {"writtenAt", "rollCallAt", "nextSlot", "stringUntil", "reviewedAt", "reviewAt", "size", "limit", "held", "waiting", "least", "most"}
  local ROW = {"report", "seenAt", "gainedAt", "concurrency", "wanted", "granted", "held", "remembered", "turn"}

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
    local concurrency2 = bindingPattern0.concurrency
    local share = remembered > 0 and math.max(1, math.floor(concurrency2 / remembered)) or 0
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

  local function dropMember(fleet, member)
    if fleet.hashed then
      redis.call("HDEL", fleet.key, member.id)
    end
    fleet.rows[member.id] = nil
    fleet.size = fleet.size - 1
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

  --- Slots are short and follow each other, so members that all want more take turns.
  local function reserveSlot(nextFree, time, spacing2, wanted)
    local starts = math.min(wanted, math.ceil(50000 / spacing2))
    local from = math.max(nextFree, time - 100000)
    return {starts = starts, from = from, next = from + starts * spacing2}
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

  --- Sends a message. After a write, call it only if `mayPublishTo` has allowed it, as for every channel in `settings`.
  local function publish(channel2, message)
    redis.call("PUBLISH", channel2, message)
  end

  --- Reports a process's use of an origin, and renews its permits for 4 seconds. Call it every second, when
  -- demand changes, and on a message. Permits are reused for load after load.
  -- @param origin The origin's record.
  -- @param member The process.
  -- @param report Higher with every call. A repeated or overtaken report changes nothing.
  -- @param holding The most loads that the member may be running until it has the reply.
  -- @param wanted How many loads it would like to run at once.
  -- @param starts How many loads it would like to start under the rate limit.
  -- @param remembered `members` from the last reply in which it was not 0, or else 0.
  -- @returns `permits`: start a load only while fewer run. `members` and `share`: the fleet's size and each
  -- member's permits in an outage, both 0 during a roll call. `contended`: 1 if others may be waiting, or more if
  -- this member is: ask again in that many milliseconds. `starts` loads may start in `wait` milliseconds. `turn`
  -- comes only with more members than permits: the milliseconds until its turn in an outage, and between its turns.
  local function renew(origin, member, report, holding, wanted, starts, remembered, settings)
    local concurrency2 = settings.concurrency
    local spacing2 = settings.spacing
    local channel2 = settings.channel
    if concurrency2 < 1 or concurrency2 > 1000000 then
      refuse("concurrency must be from 1 to 1000000")
    end
    if spacing2 > 1000000000 then
      refuse("spacing must be at most 1000000000")
    end
    local fleet = readFleet(origin, member)
    local known = fleet.rows[member]
    if known ~= nil and report <= known.report then
      return {known.granted, 0, 0, 1, 0, 0}
    end
    -- After an outage, a flush or a failover the record may lack members that still use permits. So nobody gains
    -- one until all have reported again, or have lost their lease. When nobody at all was heard, Redis was away.
    local time = now()
    local calling = fleet.rollCallAt == 0 and (settings.unsure or remembered > 0 and time - fleet.writtenAt > 2000)
    if calling then
      fleet.rollCallAt = time
    end
    local temp = known or memberOf(member, "")
    fleet.rows[member] = temp
    local released = holding < temp.held
    local changed = known == nil or released or temp.wanted ~= math.min(wanted, concurrency2)
    if known == nil then
      fleet.size = fleet.size + 1
    else
      count(fleet, temp, -1)
    end
    temp.report = report
    fleet.writtenAt = time
    temp.seenAt = time
    temp.concurrency = concurrency2
    temp.wanted = math.min(wanted, concurrency2)
    temp.remembered = fleet.rollCallAt > 0 and math.min(remembered, 1000000) or 0
    temp.held = mayBeUsing(temp, holding)
    count(fleet, temp, 1)
    local news = review(fleet, changed)
    count(fleet, temp, -1)
    local within_result = math.max(1, math.min(fleet.limit, concurrency2))
    fleet.limit = within_result
    local othersWait = fleet.waiting > 0
    -- What the division leaves over is for anyone, unless others wait. If busy members outnumber the permits they
    -- take turns, and each sits out about a round before its next.
    local rested = time >= temp.gainedAt + 50 * fleet.waiting / within_result
    local temp2
    if temp.held > 0 then
      temp2 = time < temp.gainedAt + 50
    else
      temp2 = rested and not released
    end
    local hasTurn = temp2
    local odd = not othersWait or fleet.most == 0 and hasTurn
    local due = math.max(fleet.least, math.min(temp.wanted, fleet.most + (odd and 1 or 0)))
    -- This line is the ceiling: a member gets only what no other may be using.
    temp.granted = fleet.rollCallAt > 0 and math.min(holding, within_result) or math.max(0, math.min(within_result - fleet.held, due))
    if temp.granted > temp.held then
      temp.gainedAt = time
    end
    temp.held = math.max(temp.held, temp.granted)
    count(fleet, temp, 1)
    local slot = reserveSlot(fleet.nextSlot, nowMicros(), spacing2, spacing2 > 0 and starts or 0)
    if slot.starts > 0 then
      fleet.nextSlot = slot.next
    end
    saveMember(fleet, temp)
    writeFleet(fleet)
    -- Shares depend on the fleet's size. But a message costs a report from each, so a large fleet waits for them.
    local joined = known == nil and fleet.size > 1 and fleet.rollCallAt == 0 and not fleet.hashed
    if calling or news or joined then
      publish(channel2, "*")
    end
    local wait = slot.starts > 0 and math.max(0, math.ceil((slot.from - nowMicros()) / 1000)) or 0
    if fleet.rollCallAt > 0 then
      return {temp.granted, 0, 0, 1, slot.starts, wait}
    end
    -- However many wait, together they ask about a thousand times a second.
    local contended = waits(fleet, temp) > 0 and math.max(10, fleet.waiting) or (othersWait and 1 or 0)
    local round = math.ceil(fleet.size / within_result) * 1000
    local turnIn = round - (time - temp.turn * 1000) % round
    local share = math.floor(within_result / fleet.size)
    local array = __TS__SparseArrayNew(temp.granted, fleet.size, share, contended, slot.starts, wait)
    local temp3
    if share > 0 then
      temp3 = nil
    else
      temp3 = {turnIn, round}
    end
    __TS__SparseArrayPush(array, temp3)
    return {__TS__SparseArraySpread(array)}
  end

  local settings = {concurrency = concurrency, spacing = spacing, unsure = unsure, channel = channel}
  for index = current, count_ do
    current = index
    local at = (index - 1) * stride + 5
    local member = ARGV2[at]
    local report = ARGV2[at + 1]
    local holding = ARGV2[at + 2]
    local wanted = ARGV2[at + 3]
    local starts = ARGV2[at + 4]
    local remembered = ARGV2[at + 5]
    KEYS2[index] = renew(KEYS2[index], member, report, holding, wanted, starts, remembered, settings)
  end
end

local count_ = #KEYS
if count_ < 1 or count_ > 1000 then
  return {err = "BADARG origin.renew: expected 1 to 1000 keys"}
end
local stride = 6
if #ARGV ~= 4 + count_ * 6 then
  if #ARGV ~= 11 + (count_ - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG origin.renew: expected 4 shared argument(s), then 6 for each key"}
  end
  stride = 0
end
local concurrency = ARGV[1]
-- wholeArgument
do
  -- Settings that are off are 0, and a command for one key spends most of its time on settings.
  if concurrency == "0" then
    concurrency = 0
  else
    local value = (string.find(concurrency, "^%d+$", 1)) ~= nil and concurrency * 1 or -1
    concurrency = value >= 0 and value <= 9007199254740991 and value or nil
  end
end
if concurrency == nil then
  return {err = "BADARG origin.renew: concurrency must be a whole number from 0 to 2^53 - 1"}
end
local spacing = ARGV[2]
-- wholeArgument
do
  -- Settings that are off are 0, and a command for one key spends most of its time on settings.
  if spacing == "0" then
    spacing = 0
  else
    local value = (string.find(spacing, "^%d+$", 1)) ~= nil and spacing * 1 or -1
    spacing = value >= 0 and value <= 9007199254740991 and value or nil
  end
end
if spacing == nil then
  return {err = "BADARG origin.renew: spacing must be a whole number from 0 to 2^53 - 1"}
end
local unsure = ARGV[3]
if unsure ~= "0" and unsure ~= "1" then
  return {err = "BADARG origin.renew: unsure must be 0 or 1"}
end
unsure = unsure == "1"
local channel = ARGV[4]
channel = channel ~= "" and channel or nil
if channel == nil then
  return {err = "BADARG origin.renew: channel must be the name of a pub/sub channel"}
end
if not (redis.acl_check_cmd == nil or redis.acl_check_cmd("PUBLISH", channel, "")) then
  return {err = "NOPERM origin.renew: this user may not publish to channel: allow PUBLISH and the channel in its ACL"}
end
local member
local memberText
local report
local reportText
local holding
local holdingText
local wanted
local wantedText
local starts
local startsText
local remembered
local rememberedText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 5, (count_ - 1) * stride + 5, 6 do
  if ARGV[at] ~= memberText then
    memberText = ARGV[at]
    member = memberText
    member = #member <= 64 and (string.find(member, "^[a-z0-9A-Z_-]+$", 1)) ~= nil and member or nil
    if member == nil then
      return {err = "BADARG origin.renew: member must be 1 to 64 letters, digits, `_` or `-`, unique to its owner"}
    end
  end
  if ARGV[at + 1] ~= reportText then
    reportText = ARGV[at + 1]
    report = reportText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if report == "0" then
        report = 0
      else
        local value = (string.find(report, "^%d+$", 1)) ~= nil and report * 1 or -1
        report = value >= 0 and value <= 9007199254740991 and value or nil
      end
    end
    if report == nil then
      return {err = "BADARG origin.renew: report must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at + 1] = report
  if ARGV[at + 2] ~= holdingText then
    holdingText = ARGV[at + 2]
    holding = holdingText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if holding == "0" then
        holding = 0
      else
        local value = (string.find(holding, "^%d+$", 1)) ~= nil and holding * 1 or -1
        holding = value >= 0 and value <= 9007199254740991 and value or nil
      end
    end
    if holding == nil then
      return {err = "BADARG origin.renew: holding must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at + 2] = holding
  if ARGV[at + 3] ~= wantedText then
    wantedText = ARGV[at + 3]
    wanted = wantedText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if wanted == "0" then
        wanted = 0
      else
        local value = (string.find(wanted, "^%d+$", 1)) ~= nil and wanted * 1 or -1
        wanted = value >= 0 and value <= 9007199254740991 and value or nil
      end
    end
    if wanted == nil then
      return {err = "BADARG origin.renew: wanted must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at + 3] = wanted
  if ARGV[at + 4] ~= startsText then
    startsText = ARGV[at + 4]
    starts = startsText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if starts == "0" then
        starts = 0
      else
        local value = (string.find(starts, "^%d+$", 1)) ~= nil and starts * 1 or -1
        starts = value >= 0 and value <= 9007199254740991 and value or nil
      end
    end
    if starts == nil then
      return {err = "BADARG origin.renew: starts must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at + 4] = starts
  if ARGV[at + 5] ~= rememberedText then
    rememberedText = ARGV[at + 5]
    remembered = rememberedText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if remembered == "0" then
        remembered = 0
      else
        local value = (string.find(remembered, "^%d+$", 1)) ~= nil and remembered * 1 or -1
        remembered = value >= 0 and value <= 9007199254740991 and value or nil
      end
    end
    if remembered == nil then
      return {err = "BADARG origin.renew: remembered must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at + 5] = remembered
end
while current <= count_ do
  local ok, thrown = pcall(run, KEYS, ARGV, count_, stride, concurrency, spacing, unsure, channel)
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
  KEYS[current] = keyFailure("origin.renew", thrown)
  current = current + 1
end
return KEYS