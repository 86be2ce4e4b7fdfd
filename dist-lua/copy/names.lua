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

local KEYS, ARGV = KEYS, ARGV
local current = 1
local keyFailure

local function run(KEYS2, ARGV2, count_, stride, prefix)
  local string_sub = string.sub
  for index = current, count_ do
    current = index
    local at = (index - 1) * stride + 2
    local count = ARGV2[at]
    -- names
    do
      local home = KEYS2[index]
      if count < 1 or count > 128 then
        error("BADARG count must be from 1 to 128", 0)
      end
      if string_sub(home, 1, #prefix + 2) ~= prefix .. "e:" then
        error("BADARG home must begin with the prefix and e:", 0)
      end
      local keys = {}
      do
        local index2 = 0
        while index2 < count do
          local held = #keys + 1
          keys[held] = prefix .. "c:{" .. string_sub("2hB2JF3ia3Ke6dO6FK61E6WI8EX0nD1Mc1og5Pl4bI4QO47C2jb2Hf3kA2Yd6fo6Dk63e6Ui8Gx0ld1OC09n4Bm5pH4So45c0i40K00x60Z24e973V40362u0mt0Op1lW1NS4aybyN44s6650oT0MP1nw1Ls4cY75646Sbjl53071v6VY60U1j71H31Y12KV7LQ7nU4m04O404726qekm0C94xr4Zv4ip4Kt00w1FZ11T0Gy4zR4XV4kP4IT02W1Dz13t0EYdhn24Q1741Q86OR6mV5L75n37oE7MA6nf6Lb27a2Qm2bk3PN5KG4yb4Jd5xA0Wk01g0Fi0dm4YF5kc4HD5za0UK03G0DI0fM25A2SM34b2BO6lF6NB7Oa69L", index2 * 3 + 1, index2 * 3 + 3) .. "}" .. string_sub(home, #prefix + 2 + 1, #home)
          index2 = index2 + 1
        end
      end
      KEYS2[index] = keys
    end
  end
end

local count_ = #KEYS
if count_ < 1 or count_ > 1000 then
  return {err = "BADARG copy.names: expected 1 to 1000 keys"}
end
local stride = 1
if #ARGV ~= 1 + count_ then
  if #ARGV ~= 3 + (count_ - 1) * 0 or ARGV[#ARGV] ~= "ditto" then
    return {err = "BADARG copy.names: expected 1 shared argument(s), then 1 for each key"}
  end
  stride = 0
end
local prefix = ARGV[1]
local count
local countText
-- Nothing can be undone, so every key's arguments are checked before the first key runs.
for at = 2, (count_ - 1) * stride + 2, 1 do
  if ARGV[at] ~= countText then
    countText = ARGV[at]
    count = countText
    -- wholeArgument
    do
      -- Settings that are off are 0, and a command for one key spends most of its time on settings.
      if count == "0" then
        count = 0
      else
        local value = (string.find(count, "^%d+$", 1)) ~= nil and count * 1 or -1
        count = value >= 0 and value <= 9007199254740991 and value or nil
      end
    end
    if count == nil then
      return {err = "BADARG copy.names: count must be a whole number from 0 to 2^53 - 1"}
    end
  end
  ARGV[at] = count
end
while current <= count_ do
  local ok, thrown = pcall(run, KEYS, ARGV, count_, stride, prefix)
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
  KEYS[current] = keyFailure("copy.names", thrown)
  current = current + 1
end
return KEYS