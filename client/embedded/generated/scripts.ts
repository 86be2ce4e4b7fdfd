// Generated from lua-src/ by `npm run build:lua`. Do not edit.
// @ts-nocheck: it is checked as the source of the Lua.
import type { LuaGlobals, Scripts } from "../lua";

/** Call it for each command, as Redis runs a script's top level. */
export function scriptsOn(lua: LuaGlobals): Scripts {
    const { redis, string, table, math, bit, struct, tonumber, tostring, type, unpack, pcall, error, LuaTable, $range, $modulo } = lua;
    function isError(reply) {
        return type(reply) === "table" && reply.err !== undefined;
    }
    function unreadable() {
        error("UNREADABLE the write-behind shard holds another format", 0);
    }
    const EMPTY_STATE = "1,0,0,0,0,0,0,0,0,0,0,";
    const STATE = "^1,(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),(%d+),([%w_-]*)$";
    function numberOf(text) {
        return text * 1;
    }
    function exact(matched) {
        const value = numberOf(matched);
        return value < 9007199254740992 ? value : unreadable();
    }
    function cut(text, start, end) {
        return string.sub(text, start + 1, end);
    }
    let clockMillis;
    let clockMicros;
    function nowMicros() {
        if (clockMicros === undefined) {
            const time = redis.call("TIME");
            clockMicros = numberOf(time[0]) * 1000000 + numberOf(time[1]);
        }
        return clockMicros;
    }
    function now() {
        if (clockMillis === undefined) {
            const micros = nowMicros();
            clockMillis = (micros - ($modulo(micros, 1000))) / 1000;
        }
        return clockMillis;
    }
    function digits(whole) {
        const text = string.format("%d", whole);
        return whole * whole < 1e18 || text.length > 11 ? text : string.format("%.0f", whole);
    }
    function reservationOf(id) {
        return "u:" + id;
    }
    let stateFormat;
    const PLACES_PER_SWEEP = 3;
    function textOf(notes) {
        return `${digits(notes.departures)},${digits(notes.head)},${digits(notes.tail)}`;
    }
    function matches(text, pattern, start) {
        return string.find(text, pattern, start + 1)[0] !== undefined;
    }
    function asToken(raw) {
        return raw.length <= 64 && matches(raw, "^[a-z0-9A-Z_-]+$", 0) ? raw : undefined;
    }
    function wholeArgument(raw, least, most) {
        if (least === 0 && raw === "0")
            return 0;
        const value = matches(raw, "^%d+$", 0) ? numberOf(raw) : -1;
        return value >= least && value <= most ? value : undefined;
    }
    function asMillis(raw) {
        return wholeArgument(raw, 0, 315576000000);
    }
    function keyFailure(script, thrown) {
        const [text] = string.gsub(isError(thrown) ? thrown.err : tostring(thrown), "^@?user_%a+: ?%d+: %-?", "");
        const [code, cause] = string.match(text, "^(%u%u+) (.*)$");
        if (code === undefined)
            return { err: `ERR ${script}: ${text}` };
        return { err: code === "BADARG" ? `BADARG ${script}: ${cause}` : text };
    }
    const MOST_EMPTY = 1000;
    function sizeOf(row) {
        return row.id.length + row.payload.length;
    }
    const PAGE_ROWS = 100;
    const PAGE_BYTES = 262144;
    function replyOf(row) {
        return [row.id, row.keyType, row.version, row.schema, row.failure, row.payload];
    }
    function asCount(raw) {
        return wholeArgument(raw, 0, 9007199254740991);
    }
    function refuse(message) {
        error(`BADARG ${message}`, 0);
    }
    function textOfRow(row) {
        const { queue, keyType, token, schema, failure, payload } = row;
        return `${digits(row.version)},${queue}${digits(row.place)},${keyType},${token},${schema},${failure}|${payload}`;
    }
    let clockDigits;
    function nowDigits() {
        if (clockDigits === undefined)
            clockDigits = digits(now());
        return clockDigits;
    }
    function asDeadline(raw) {
        return wholeArgument(raw, 0, 9007199254740991);
    }
    function asLabel(raw) {
        return raw.length <= 16384 && matches(raw, "^[!-+.-{}~-]*$", 0) ? raw : undefined;
    }
    function receiptOf(id) {
        return "r" + string.sub(redis.sha1hex(id), 2, 3);
    }
    const MOST_TAKEN = 10000;
    const MOST_RETRIED = 4;
    function asLifetime(raw) {
        return wholeArgument(raw, 1, 315576000000);
    }
    const SHARD_HEADER_BYTES = 64;
    const SHARD_FORMAT = "bwb1";
    const BITMAP_FIELDS = ">I8I8I8I2BI2B";
    function readBitmap(header, from, offset) {
        const [epoch, listedAt, expiresAt, blocks, probes, merged, joined] = struct.unpack(BITMAP_FIELDS, header, from);
        if (blocks === 0)
            return undefined;
        return { epoch, listedAt, expiresAt, blocks, probes, merged, joined, offset };
    }
    const BITMAP_FIELD_BYTES = 30;
    const BLOCK_BYTES = 512;
    function bytesOf(bitmap) {
        return bitmap === undefined ? 0 : bitmap.blocks * BLOCK_BYTES;
    }
    const MOST_BLOCKS = 8191;
    const MOST_PROBES = 16;
    function isSound(bitmap) {
        if (bitmap === undefined)
            return true;
        const { blocks, probes } = bitmap;
        const exact = Math.max(bitmap.epoch, bitmap.listedAt, bitmap.expiresAt) < 2 ** 53;
        return exact && blocks <= MOST_BLOCKS && probes >= 1 && probes <= MOST_PROBES;
    }
    function ifCurrent(bitmap, notBefore) {
        if (bitmap === undefined || bitmap.expiresAt <= now())
            return undefined;
        return bitmap.epoch >= (notBefore ?? 0) * 1000 ? bitmap : undefined;
    }
    function describeBitmap(bitmap) {
        if (bitmap === undefined)
            return string.rep("\0", BITMAP_FIELD_BYTES);
        const { epoch, listedAt, expiresAt, blocks, probes, merged, joined } = bitmap;
        return struct.pack(BITMAP_FIELDS, epoch, listedAt, expiresAt, blocks, probes, merged, joined);
    }
    function readBlocks(key, bitmap, first, count) {
        const start = bitmap.offset + first * BLOCK_BYTES;
        return redis.call("GETRANGE", key, digits(start), digits(start + count * BLOCK_BYTES - 1));
    }
    function readBits(key, bitmap) {
        return bitmap === undefined ? "" : readBlocks(key, bitmap, 0, bitmap.blocks);
    }
    function hexValue(text, start, end) {
        return tonumber(string.sub(text, start + 1, end), 16);
    }
    function blockOf(digest, blocks) {
        return $modulo(hexValue(digest, 8, 16), blocks);
    }
    function bitOf(digest, probe) {
        return hexValue(digest, 16 + 3 * probe, 19 + 3 * probe);
    }
    function holdsDigest(key, bitmap, digest) {
        const block = readBlocks(key, bitmap, blockOf(digest, bitmap.blocks), 1);
        for (const probe of $range(0, bitmap.probes - 1)) {
            const at = bitOf(digest, probe);
            const inByte = $modulo(at, 8);
            if ($modulo(string.byte(block, (at - inByte) / 8 + 1), 2 ** (8 - inByte)) < 2 ** (7 - inByte))
                return false;
        }
        return true;
    }
    function setDigestBits(key, bitmap, digest) {
        const first = 8 * (bitmap.offset + BLOCK_BYTES * blockOf(digest, bitmap.blocks));
        const operations = [];
        for (const probe of $range(0, bitmap.probes - 1)) {
            operations[4 * probe] = "SET";
            operations[4 * probe + 1] = "u1";
            operations[4 * probe + 2] = string.format("%d", first + bitOf(digest, probe));
            operations[4 * probe + 3] = "1";
        }
        redis.call("BITFIELD", key, ...operations);
    }
    const DIGEST_LENGTH = 64;
    function asInstant(raw) {
        return raw.length === 10 ? undefined : wholeArgument(raw, 0, 99999999999999);
    }
    function asDigests(raw) {
        if ($modulo(raw.length, DIGEST_LENGTH) !== 0 || raw.length > 256 * DIGEST_LENGTH)
            return undefined;
        const [start] = string.find(raw, "^%x+$");
        return start !== undefined ? raw : undefined;
    }
    function emptyBlocks(count) {
        if (count === 1)
            return string.rep("\0", BLOCK_BYTES);
        const half = emptyBlocks(Math.floor(count / 2));
        return $modulo(count, 2) === 0 ? half + half : half + half + emptyBlocks(1);
    }
    function fromOneTo(most, raw) {
        const count = asCount(raw);
        return count !== undefined && count >= 1 && count <= most ? count : undefined;
    }
    function asBlockCount(raw) {
        return fromOneTo(MOST_BLOCKS, raw);
    }
    function asProbeCount(raw) {
        return fromOneTo(MOST_PROBES, raw);
    }
    function unionOfBlock(one, other) {
        const bytes = [...string.byte(one, 1, BLOCK_BYTES)];
        const others = [...string.byte(other, 1, BLOCK_BYTES)];
        for (const at of $range(0, BLOCK_BYTES - 1))
            bytes[at] = bit.bor(bytes[at], others[at]);
        return string.char(...bytes);
    }
    function unionOfBlocks(stored, incoming) {
        const empty = emptyBlocks(1);
        const blocks = [];
        for (const start of $range(1, stored.length, BLOCK_BYTES)) {
            const old = string.sub(stored, start, start + BLOCK_BYTES - 1);
            const fresh = string.sub(incoming, start, start + BLOCK_BYTES - 1);
            blocks.push(old === empty ? fresh : unionOfBlock(old, fresh));
        }
        return table.concat(blocks);
    }
    function asBlocks(raw) {
        return raw !== "" && $modulo(raw.length, BLOCK_BYTES) === 0 && raw.length <= 64 * BLOCK_BYTES ? raw : undefined;
    }
    const VALUE = "1V";
    const NOT_FOUND = "1N";
    const TOMBSTONE = "1T";
    const COPY_LIFE = 2000;
    const LEASED = "1L";
    function writeLease(lease) {
        const times = digits(lease.since) + "," + digits(lease.expiresAt);
        return LEASED + lease.token + "," + times + "," + lease.state + "|" + lease.rest;
    }
    function claimCopy(copy, stored, token) {
        if (stored.lease !== undefined)
            return stored.lease.token === token;
        const claimed = { token, since: now(), expiresAt: now() + COPY_LIFE, state: "h", rest: stored.record };
        redis.call("SET", copy, writeLease(claimed), "PX", digits(COPY_LIFE));
        return true;
    }
    const NOTHING = { record: "" };
    const UNREADABLE = { record: "", unreadable: true };
    function find(text, part, from) {
        const [at] = string.find(text, part, from + 1, true);
        return (at ?? 0) - 1;
    }
    function wholeNumberIn(text, start, end) {
        const [decimal] = string.match(text, "^%d+", start + 1);
        if (decimal === undefined || decimal.length !== end - start || decimal.length > 16)
            return undefined;
        return numberOf(decimal);
    }
    const MOST_FIELDS = 256;
    function fieldsOf(record, bar) {
        const header = cut(record, 2, bar);
        const fields = [];
        let start = 0;
        let comma = find(header, ",", 0);
        while (comma >= 0 && fields.length < MOST_FIELDS) {
            fields.push(cut(header, start, comma));
            start = comma + 1;
            comma = find(header, ",", start);
        }
        fields.push(cut(header, start, header.length));
        return fields;
    }
    function wholeNumber(text) {
        return wholeNumberIn(text, 0, text.length);
    }
    function readEntry(record) {
        const kind = cut(record, 0, 2);
        if (kind !== VALUE && kind !== NOT_FOUND && kind !== TOMBSTONE)
            return undefined;
        const bar = find(record, "|", 2);
        const comma = find(record, ",", 2);
        const filledAt = wholeNumberIn(record, 2, comma);
        if (bar < 0 || filledAt === undefined)
            return undefined;
        const payload = cut(record, bar + 1, record.length);
        let freshFor = wholeNumberIn(record, comma + 1, bar);
        if (freshFor !== undefined) {
            return { kind, filledAt, freshFor, schema: "", tags: "", version: "", versionUntil: 0, payload };
        }
        const fields = fieldsOf(record, bar);
        if (fields.length !== 4 && fields.length !== 6)
            return undefined;
        freshFor = wholeNumber(fields[1]);
        const versionUntil = fields.length === 6 ? wholeNumber(fields[5]) : 0;
        if (freshFor === undefined || versionUntil === undefined)
            return undefined;
        const [schema, tags, version] = [fields[2], fields[3], fields[4] ?? ""];
        const entry = { kind, filledAt, freshFor, schema, tags, version, versionUntil, payload };
        if (versionUntil > 0 && cut(fields[5], 0, 1) === "0")
            entry.unversioned = true;
        return entry;
    }
    function readLease(record) {
        if (cut(record, 0, 2) !== LEASED)
            return undefined;
        const bar = find(record, "|", 2);
        if (bar < 0)
            return undefined;
        const fields = fieldsOf(record, bar);
        if (fields.length !== 4)
            return undefined;
        const since = wholeNumber(fields[1]);
        const expiresAt = wholeNumber(fields[2]);
        if (since === undefined || expiresAt === undefined)
            return undefined;
        const rest = cut(record, bar + 1, record.length);
        return { token: fields[0], since, expiresAt, state: fields[3], rest };
    }
    function withEntry(stored) {
        if (stored.record === "")
            return stored;
        stored.entry = readEntry(stored.record);
        return stored.entry === undefined ? UNREADABLE : stored;
    }
    const WRITING = "1W";
    function readWriters(record) {
        if (cut(record, 0, 2) !== WRITING)
            return undefined;
        const bar = find(record, "|", 2);
        if (bar < 0)
            return undefined;
        const fields = fieldsOf(record, bar);
        const since = wholeNumber(fields[0]);
        if (since === undefined || $modulo(fields.length, 2) !== 0)
            return undefined;
        const members = [];
        for (let at = 2; at < fields.length; at += 2) {
            const expiresAt = wholeNumber(fields[at + 1]);
            if (expiresAt === undefined)
                return undefined;
            members.push({ token: fields[at], expiresAt });
        }
        return { since, disturbed: fields[1] !== "0", members, rest: cut(record, bar + 1, record.length) };
    }
    function stillWriting(writers) {
        const members = [];
        for (const writer of writers.members)
            if (writer.expiresAt > now())
                members.push(writer);
        writers.members = members;
        return members.length > 0 ? writers : undefined;
    }
    function storedIn(key, raw) {
        if (raw === false)
            return NOTHING;
        if (isError(raw)) {
            redis.call("TYPE", key);
            return UNREADABLE;
        }
        const entry = readEntry(raw);
        if (entry !== undefined)
            return { record: raw, entry };
        const lease = readLease(raw);
        if (lease !== undefined)
            return withEntry({ record: lease.rest, lease });
        const writers = readWriters(raw);
        return writers === undefined
            ? UNREADABLE
            : withEntry({ record: writers.rest, writers: stillWriting(writers) });
    }
    function readStored(key) {
        return storedIn(key, redis.pcall("GET", key));
    }
    function drop(copy) {
        redis.call("DEL", copy);
        return "dropped";
    }
    function copiedEntry(record) {
        const entry = readEntry(record);
        return entry?.kind === TOMBSTONE ? undefined : entry;
    }
    function labelFields(schema, tags, version, until, unversioned) {
        if (version === "")
            return schema === "" && tags === "" ? "" : "," + schema + "," + tags;
        return "," + schema + "," + tags + "," + version + (unversioned ? ",0" : ",") + digits(until);
    }
    function entryRecord(kind, filledAt, freshFor, labels, payload) {
        return kind + filledAt + "," + freshFor + labels + "|" + payload;
    }
    function writeEntry(entry) {
        const { schema, tags, version, versionUntil, unversioned } = entry;
        const labels = labelFields(schema, tags, version, versionUntil, unversioned === true);
        return entryRecord(entry.kind, digits(entry.filledAt), digits(entry.freshFor), labels, entry.payload);
    }
    function fillCopyWith(copy, token, entry, freshFor) {
        const held = readStored(copy).lease;
        if (held?.token !== token)
            return "lost";
        const life = Math.min(freshFor, COPY_LIFE);
        const left = held.since + life - now();
        if (entry === undefined || left <= 0) {
            redis.call("DEL", copy);
            return "dropped";
        }
        entry.filledAt = held.since;
        entry.freshFor = life;
        redis.call("SET", copy, writeEntry(entry), "PX", digits(left));
        return "filled";
    }
    const MOST_COPIES = 128;
    const HASH_TAGS = "2hB2JF3ia3Ke6dO6FK61E6WI8EX0nD1Mc1og5Pl4bI4QO47C2jb2Hf3kA2Yd6fo6Dk63e6Ui8Gx0ld1OC09n4Bm5pH4So45c" +
        "0i40K00x60Z24e973V40362u0mt0Op1lW1NS4aybyN44s6650oT0MP1nw1Ls4cY75646Sbjl53071v6VY60U1j71H31Y12KV" +
        "7LQ7nU4m04O404726qekm0C94xr4Zv4ip4Kt00w1FZ11T0Gy4zR4XV4kP4IT02W1Dz13t0EYdhn24Q1741Q86OR6mV5L75n3" +
        "7oE7MA6nf6Lb27a2Qm2bk3PN5KG4yb4Jd5xA0Wk01g0Fi0dm4YF5kc4HD5za0UK03G0DI0fM25A2SM34b2BO6lF6NB7Oa69L";
    function hashTagOf(index) {
        return cut(HASH_TAGS, index * 3, index * 3 + 3);
    }
    function copyKey(prefix, home, index) {
        return prefix + "c:{" + hashTagOf(index) + "}" + cut(home, prefix.length + 2, home.length);
    }
    function copyKeys(prefix, home, count) {
        const keys = [];
        for (let index = 0; index < count; index++)
            keys.push(copyKey(prefix, home, index));
        return keys;
    }
    function names(home, count, settings) {
        const { prefix } = settings;
        if (count < 1 || count > MOST_COPIES)
            refuse("count must be from 1 to 128");
        if (cut(home, 0, prefix.length + 2) !== prefix + "e:")
            refuse("home must begin with the prefix and e:");
        return copyKeys(prefix, home, count);
    }
    function copiesDuty(count) {
        return "copies:" + digits(count);
    }
    function copiesIn(duty) {
        const count = wholeNumber(cut(duty, 7, duty.length)) ?? 0;
        return count >= 1 && count <= MOST_COPIES && duty === copiesDuty(count) ? count : undefined;
    }
    function beginsWith(text, start) {
        return string.find(text, start, 1, true)[0] === 1;
    }
    const IN_NAMES = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-";
    function filterIn(duty) {
        const name = cut(duty, 7, duty.length);
        if (!beginsWith(duty, "filter:") || name === "" || name.length > 128)
            return undefined;
        for (let at = 0; at < name.length; at++)
            if (find(IN_NAMES, cut(name, at, at + 1), 0) < 0)
                return undefined;
        return name;
    }
    const PENDING_DUTY = "pending";
    const JSON_DUTY = "json";
    function isDuty(duty) {
        return (copiesIn(duty) ?? filterIn(duty)) !== undefined || duty === PENDING_DUTY || duty === JSON_DUTY;
    }
    const MOST_DUTIES = 256;
    const A_DAY = "86400000";
    function isHeldBy(lease, token) {
        return lease.token === token || find("." + lease.token + ".", "." + token + ".", 0) >= 0;
    }
    function dropLease(key, stored) {
        if (stored.record === "")
            redis.call("DEL", key);
        else
            redis.call("SET", key, stored.record, "KEEPTTL");
    }
    function publish(channel, message) {
        redis.call("PUBLISH", channel, message);
    }
    function wakeChannel(cacheChannel) {
        return cacheChannel + ":wake";
    }
    function wakeWaiters(key, before, channel) {
        if (before.lease?.state === "w" || before.writers !== undefined)
            publish(wakeChannel(channel), key);
    }
    function giveUp(key, token, backOff, channel) {
        const stored = readStored(key);
        const held = stored.lease;
        if (held === undefined || !isHeldBy(held, token))
            return "lost";
        if (backOff > 0 && stored.entry?.kind === VALUE) {
            const failed = { token, since: held.since, expiresAt: now() + backOff, state: "f", rest: held.rest };
            redis.call("SET", key, writeLease(failed), "KEEPTTL");
        }
        else {
            dropLease(key, stored);
        }
        wakeWaiters(key, stored, channel);
        return "abandoned";
    }
    function asCacheChannel(raw) {
        return matches(raw, "e:[%w_.-]+$", 0) ? raw : undefined;
    }
    function keysOfCacheChannel(channel) {
        return channel + ":";
    }
    function mayPublishTo(channel) {
        return redis.acl_check_cmd === undefined || redis.acl_check_cmd("PUBLISH", channel, "");
    }
    function isPlain(head) {
        if (head === "")
            return true;
        const [, , next] = string.find(head, "^1[VN]%d+,%d+([,|])");
        return next === "|" || (next === "," && string.match(head, "^[^,]*,%d+,[^,|]*,[^,|]*(|)")[0] === "|");
    }
    const GLANCE = 512;
    const HEAD = 96;
    function glance(key, bytes) {
        const head = redis.pcall("GETRANGE", key, "0", bytes === HEAD ? "95" : "511");
        return head.err === undefined ? head : "?";
    }
    function writerNamed(stored, token) {
        if (stored.writers === undefined)
            return undefined;
        for (const writer of stored.writers.members)
            if (writer.token === token)
                return writer;
        return undefined;
    }
    const MOST_WRITERS = 100;
    function asVersion(raw) {
        if (!matches(raw, "^%-?[1-9]%d*$", 0))
            return raw === "0" ? raw : undefined;
        if (raw.length < 20)
            return raw;
        if (raw.length > 20)
            return undefined;
        if (string.sub(raw, 1, 1) === "-")
            return string.sub(raw, 2) <= "9223372036854775808" ? raw : undefined;
        return raw <= "18446744073709551615" ? raw : undefined;
    }
    function versionOf(stored) {
        const entry = stored.entry;
        return entry !== undefined && entry.version !== "" && entry.versionUntil > now()
            ? asVersion(entry.version)
            : undefined;
    }
    function isOlder(a, b) {
        if (a === b)
            return false;
        const aNegative = cut(a, 0, 1) === "-";
        if (aNegative !== (cut(b, 0, 1) === "-"))
            return aNegative;
        const nearerZero = a.length === b.length ? a < b : a.length < b.length;
        return nearerZero !== aNegative;
    }
    const SHORTEST_TOMBSTONE = 60000;
    function tombstoneEnd(key, before, versionGiven) {
        const keptUntil = before.entry?.versionUntil ?? 0;
        if (before.entry?.kind === VALUE)
            return now() + Math.max(SHORTEST_TOMBSTONE, redis.call("PTTL", key));
        return versionGiven ? Math.max(keptUntil, now() + SHORTEST_TOMBSTONE) : keptUntil;
    }
    function writeWriters(writers) {
        let header = WRITING + digits(writers.since) + (writers.disturbed ? ",1" : ",0");
        for (const writer of writers.members)
            header += "," + writer.token + "," + digits(writer.expiresAt);
        return header + "|" + writers.rest;
    }
    function overwrite(key, record, life) {
        if (!isError(redis.pcall("SET", key, record, "PX", life)))
            return;
        redis.call("DEL", key);
        redis.call("SET", key, record, "PX", life);
    }
    function erase(key, before, version, writers) {
        const kept = versionOf(before);
        const highest = version === undefined || (kept !== undefined && isOlder(version, kept)) ? kept : version;
        let record = "";
        let endsAt = 0;
        if (highest !== undefined) {
            endsAt = tombstoneEnd(key, before, version !== undefined);
            record = writeEntry({
                kind: TOMBSTONE,
                filledAt: now(),
                freshFor: 0,
                schema: "",
                tags: "",
                version: highest,
                versionUntil: endsAt,
                payload: "",
            });
        }
        if (writers !== undefined) {
            writers.rest = record;
            record = writeWriters(writers);
            for (const writer of writers.members)
                endsAt = Math.max(endsAt, writer.expiresAt);
        }
        if (record === "")
            redis.call("DEL", key);
        else
            overwrite(key, record, digits(endsAt - now()));
    }
    function announceChange(key, before, channel) {
        publish(channel, key);
        wakeWaiters(key, before, channel);
    }
    function beginOver(key, lease, leaseFor, channel) {
        const stored = readStored(key);
        if (writerNamed(stored, lease) !== undefined)
            return "begun";
        const writers = stored.writers ?? { since: now(), disturbed: false, members: [], rest: "" };
        if (writers.members.length >= MOST_WRITERS)
            return "crowded";
        writers.disturbed = writers.members.length > 0;
        writers.members.push({ token: lease, expiresAt: now() + leaseFor });
        erase(key, stored, undefined, writers);
        announceChange(key, stored, channel);
        return "begun";
    }
    function bareMark(token, since, expiresAt) {
        return WRITING + since + ",0," + token + "," + expiresAt + "|";
    }
    function beginWrite(key, lease, leaseFor, settings) {
        if (!isPlain(glance(key, HEAD)))
            return beginOver(key, lease, leaseFor, settings.channel);
        overwrite(key, bareMark(lease, nowDigits(), digits(now() + leaseFor)), digits(leaseFor));
        publish(settings.channel, key);
        return "begun";
    }
    let bareToken = "";
    let bareRecord = "";
    function bareLease(token, leaseFor) {
        return LEASED + token + "," + nowDigits() + "," + digits(now() + leaseFor) + ",h|";
    }
    let bareLife = "";
    const LEASE_KEPT = 60000;
    function leaseLife(leaseFor, takeOver) {
        return takeOver === "replace" ? leaseFor : leaseFor + LEASE_KEPT;
    }
    const LOAD = ["load"];
    function freshFrom(record, schema, refreshAhead, notBefore) {
        const [, end, filled, fresh, next] = string.find(record, "^1[VN](%d+),(%d+)([,|])");
        if (filled === undefined || filled.length > 16 || fresh.length > 16)
            return 0;
        const filledAt = numberOf(filled);
        const due = filledAt + numberOf(fresh) * (refreshAhead > 0 ? refreshAhead : 1);
        if (filledAt < notBefore || now() >= due)
            return 0;
        if (next === "|")
            return schema === "" ? end : 0;
        const [, comma, label, after] = string.find(record, "^([^,|]*),([,|])", end + 1);
        if (label !== schema)
            return 0;
        if (after === "|")
            return comma;
        const [, bar, until] = string.find(record, "^[^,|]*,(%d+)|", comma + 1);
        return until !== undefined && until.length <= 16 ? bar : 0;
    }
    function firstHolder(lease) {
        return cut(lease.token, 0, find(lease.token + ".", ".", 0));
    }
    const LONGEST_HOLDERS = 1000;
    function withHolder(lease, token) {
        const all = lease.token + "." + token;
        if (all.length <= LONGEST_HOLDERS)
            return all;
        const second = find(all, ".", 0);
        const third = find(all, ".", second + 1);
        return third < 0 ? token : cut(all, 0, second) + cut(all, third, all.length);
    }
    function answers(entry, schema, notBefore) {
        return entry.kind !== TOMBSTONE && entry.schema === schema && entry.filledAt >= notBefore;
    }
    function refreshAt(entry, refreshAhead) {
        return entry.filledAt + entry.freshFor * (refreshAhead > 0 && entry.kind === VALUE ? refreshAhead : 1);
    }
    function lifeFor(key, stored, atLeast) {
        return digits(stored.record === "" ? atLeast : Math.max(atLeast, redis.call("PTTL", key)));
    }
    function tryLease(key, stored, lease, life) {
        return !isError(redis.pcall("SET", key, writeLease(lease), "PX", lifeFor(key, stored, life)));
    }
    function newLease(token, leaseFor, rest) {
        return { token, since: now(), expiresAt: now() + leaseFor, state: "h", rest };
    }
    function claimStored(key, stored, lease, ignore, settings, takeOver) {
        if (stored.writers !== undefined)
            return ["writing"];
        const { entry, record } = stored;
        const life = leaseLife(settings.leaseFor, takeOver);
        const other = stored.lease;
        const trusted = other !== undefined && other.since >= settings.notBefore;
        const foreign = trusted && !isHeldBy(other, lease);
        const held = foreign && other.expiresAt > now();
        const inherited = foreign && takeOver === "inherit" ? firstHolder(other) : undefined;
        let holders = trusted && (!foreign || takeOver === "inherit") ? other.token : lease;
        if (foreign && takeOver === "join")
            holders = withHolder(other, lease);
        let old = "";
        let tags = "";
        if (entry !== undefined &&
            entry.filledAt !== ignore &&
            answers(entry, settings.schema ?? "", settings.notBefore)) {
            const overdue = now() - entry.filledAt - entry.freshFor;
            if (entry.kind === NOT_FOUND) {
                if (overdue < 0)
                    return ["not-found", record, entry.tags];
            }
            else if (overdue < settings.staleWhileRevalidate) {
                const due = !held && now() >= refreshAt(entry, settings.refreshAhead);
                if (due && tryLease(key, stored, newLease(holders, settings.leaseFor, record), life)) {
                    return inherited === undefined
                        ? ["refresh", record, entry.tags]
                        : ["refresh", record, entry.tags, inherited];
                }
                return [overdue < 0 ? "fresh" : "stale", record, entry.tags];
            }
            else if (overdue < settings.staleIfError) {
                if (held && other.state === "f")
                    return ["stale", record, entry.tags];
                old = record;
                tags = entry.tags;
            }
        }
        if (held && other.state !== "f") {
            if (other.state !== "w") {
                other.state = "w";
                redis.pcall("SET", key, writeLease(other), "KEEPTTL");
            }
            return ["wait", old, tags, firstHolder(other), other.expiresAt - now()];
        }
        const claimed = newLease(holders, settings.leaseFor, record);
        if (other?.state === "w")
            claimed.state = "w";
        redis.call("SET", key, writeLease(claimed), "PX", lifeFor(key, stored, life));
        if (stored.unreadable === true)
            return ["repair"];
        if (inherited !== undefined)
            return ["load", old, tags, inherited];
        return old === "" ? LOAD : ["load", old, tags];
    }
    function claimOver(key, raw, lease, ignore, settings, takeOver) {
        const stored = typeof raw === "string" ? storedIn(key, raw) : readStored(key);
        return claimStored(key, stored, lease, ignore, settings, takeOver);
    }
    function readOrClaim(key, lease, ignore, settings, takeOver) {
        if (lease !== bareToken) {
            bareToken = lease;
            bareRecord = bareLease(lease, settings.leaseFor);
            if (bareLife === "")
                bareLife = digits(leaseLife(settings.leaseFor, takeOver));
        }
        const raw = redis.pcall("SET", key, bareRecord, "NX", "GET", "PX", bareLife);
        if (raw === false)
            return LOAD;
        if (ignore === undefined && typeof raw === "string") {
            const start = freshFrom(raw, settings.schema ?? "", settings.refreshAhead, settings.notBefore);
            if (start > 0)
                return [cut(raw, 0, 2) === NOT_FOUND ? "not-found" : "fresh", raw, ""];
        }
        return claimOver(key, raw, lease, ignore, settings, takeOver);
    }
    function asShare(raw) {
        if (raw === "0")
            return 0;
        const value = matches(raw, "^[%d.][%d.eE+-]*$", 0) ? tonumber(raw) : undefined;
        return value !== undefined && value <= 1 ? value : undefined;
    }
    function disturb(before) {
        if (before.writers !== undefined)
            before.writers.disturbed = true;
        return before.writers;
    }
    function removeOver(key, version, channel) {
        const stored = readStored(key);
        erase(key, stored, version, disturb(stored));
        wakeWaiters(key, stored, channel);
    }
    function removeEntry(key, version, channel) {
        publish(channel, key);
        if (version === undefined && isPlain(glance(key, HEAD)))
            redis.call("DEL", key);
        else
            removeOver(key, version, channel);
    }
    function expel(key, settings) {
        const stored = readStored(key);
        const entry = stored.entry;
        if (entry === undefined || entry.kind === TOMBSTONE || entry.filledAt >= settings.notBefore)
            return "kept";
        erase(key, stored, undefined, stored.writers);
        return "expelled";
    }
    let knownLease = "";
    let knownToken = "";
    function isQuietLease(record, token, notBefore) {
        const [, end, holder, since] = string.find(record, "^1L([^,|]*),(%d+),%d+,h|");
        return (holder === token &&
            (notBefore === 0 || numberOf(since) >= notBefore) &&
            isPlain(cut(record, end, end + HEAD)));
    }
    function isNotFound(payload) {
        return payload === "" || payload === "null";
    }
    function store(key, floor, floorUntil, payload, ttl, version, tags, settings) {
        const missing = isNotFound(payload);
        const longest = missing ? Math.min(ttl, settings.notFoundTtl) : ttl;
        const shortening = longest * settings.jitter * Math.random();
        const freshFor = longest - (shortening - ($modulo(shortening, 1)));
        let life = missing ? freshFor : freshFor + settings.staleFor;
        let labels = "";
        if ((version ?? floor ?? tags ?? settings.schema) !== undefined) {
            const filledAt = now();
            let until = floor === undefined ? 0 : floorUntil;
            if (version !== undefined && until < filledAt + life)
                until = filledAt + life;
            if (until > filledAt + life)
                life = until - filledAt;
            const unversioned = version === undefined && !missing;
            labels = labelFields(settings.schema ?? "", tags ?? "", version ?? floor ?? "", until, unversioned);
        }
        if (life <= 0) {
            redis.call("DEL", key);
            return 0;
        }
        const kind = missing ? (freshFor > 0 ? NOT_FOUND : TOMBSTONE) : VALUE;
        let length = digits(freshFor);
        const record = entryRecord(kind, nowDigits(), length, labels, payload);
        if (life !== freshFor)
            length = digits(life);
        redis.call("SET", key, record, "PX", length);
        return freshFor;
    }
    function fillOver(key, raw, lease, payload, ttl, version, tags, settings) {
        const stored = storedIn(key, raw);
        const floor = versionOf(stored);
        if (version !== undefined && floor !== undefined && isOlder(version, floor))
            return "older";
        const held = stored.lease;
        if (held === undefined || !isHeldBy(held, lease) || held.since < settings.notBefore)
            return "lost";
        const freshFor = store(key, floor, stored.entry?.versionUntil ?? 0, payload, ttl, version, tags, settings);
        wakeWaiters(key, stored, settings.channel);
        return freshFor;
    }
    function fillEntry(key, lease, payload, ttl, version, tags, settings) {
        const raw = redis.pcall("GET", key);
        if (raw !== knownLease || lease !== knownToken) {
            if (typeof raw !== "string" || !isQuietLease(raw, lease, settings.notBefore)) {
                return fillOver(key, raw, lease, payload, ttl, version, tags, settings);
            }
            knownLease = raw;
            knownToken = lease;
        }
        return store(key, undefined, 0, payload, ttl, version, tags, settings);
    }
    function asTags(raw) {
        if (raw.length > 16384)
            return undefined;
        const pairs = raw + "&";
        for (let from = 1; from <= pairs.length;) {
            const [, last] = string.find(pairs, "^[%w%%_.!~*'()-]+=1G%d+%-[%w_-]*&", from);
            if (last === undefined)
                return undefined;
            from = last + 1;
        }
        return raw;
    }
    function seedFromClock() {
        math.randomseed($modulo(nowMicros(), 2147483647));
    }
    function isBareMark(record, token, notBefore) {
        const [since, writer, until] = string.match(record, "^1W(%d+),0,([^,|]*),(%d+)|$");
        return writer === token && numberOf(since) >= notBefore && numberOf(until) > now();
    }
    function finishOver(key, raw, lease, payload, ttl, version, tags, settings) {
        const stored = storedIn(key, raw);
        const alone = writerNamed(stored, lease) !== undefined && stored.writers?.disturbed === false;
        const trusted = (stored.writers?.since ?? 0) >= settings.notBefore;
        const floor = versionOf(stored);
        const older = version !== undefined && floor !== undefined && isOlder(version, floor);
        const keep = alone && trusted && !older && payload !== "";
        if (keep) {
            store(key, floor, stored.entry?.versionUntil ?? 0, payload, ttl, version, tags, settings);
        }
        else {
            const writers = disturb(stored);
            const others = [];
            if (writers !== undefined) {
                for (const writer of writers.members)
                    if (writer.token !== lease)
                        others.push(writer);
                writers.members = others;
            }
            erase(key, stored, version, others.length > 0 ? writers : undefined);
        }
        announceChange(key, stored, settings.channel);
        return keep ? "stored" : "deleted";
    }
    function finishWrite(key, lease, payload, ttl, version, tags, settings) {
        const raw = redis.pcall("GET", key);
        if (payload === "" || typeof raw !== "string" || !isBareMark(raw, lease, settings.notBefore))
            return finishOver(key, raw, lease, payload, ttl, version, tags, settings);
        store(key, undefined, 0, payload, ttl, version, tags, settings);
        publish(settings.channel, key);
        publish(wakeChannel(settings.channel), key);
        return "stored";
    }
    function isUnguarded(head) {
        return head === "" || string.match(head, "^(1)[VNT]")[0] === "1";
    }
    function forgetOver(key, channel) {
        const stored = readStored(key);
        erase(key, NOTHING, undefined, disturb(stored));
        wakeWaiters(key, stored, channel);
    }
    function forget(key, settings) {
        publish(settings.channel, key);
        if (isUnguarded(glance(key, HEAD)))
            redis.call("DEL", key);
        else
            forgetOver(key, settings.channel);
        return "deleted";
    }
    function getOrClaim(key, lease, ignore, settings) {
        return readOrClaim(key, lease, ignore, settings, "replace");
    }
    function prolong(key, stored, token, leaseFor, kept) {
        const held = stored.lease;
        if (held === undefined || !isHeldBy(held, token) || held.state === "f")
            return false;
        held.expiresAt = now() + leaseFor;
        redis.call("SET", key, writeLease(held), "PX", lifeFor(key, stored, leaseFor + kept));
        return true;
    }
    function hold(key, lease, leaseFor, settings) {
        const stored = readStored(key);
        if (!prolong(key, stored, lease, leaseFor, LEASE_KEPT))
            return "lost";
        if (leaseFor === 0)
            wakeWaiters(key, stored, settings.channel);
        return "held";
    }
    function markStale(key, settings) {
        const stored = readStored(key);
        const entry = stored.entry;
        if (entry?.kind === VALUE) {
            entry.freshFor = Math.max(0, Math.min(entry.freshFor, now() - entry.filledAt));
            overwrite(key, writeEntry(entry), lifeFor(key, stored, 1));
        }
        else {
            erase(key, stored, undefined, disturb(stored));
        }
        announceChange(key, stored, settings.channel);
        return entry?.kind === VALUE ? "stale" : "missing";
    }
    function saveWriters(key, writers, leaseFor) {
        redis.call("SET", key, writeWriters(writers), "PX", digits(Math.max(leaseFor, redis.call("PTTL", key))));
    }
    function olderUntil(head, version) {
        const [floor, until] = string.match(head, "^1[VNT]%d+,%d+,[^,|]*,[^,|]*,([1-9]%d*),(%d+)|");
        return floor !== undefined && until.length <= 16 && isOlder(floor, version)
            ? numberOf(until)
            : -1;
    }
    function setOver(key, payload, ttl, version, tags, settings) {
        const stored = readStored(key);
        const floor = versionOf(stored);
        const replaces = version === floor && stored.entry?.unversioned === true;
        if (version !== undefined && floor !== undefined && !isOlder(floor, version) && !replaces)
            return "not-newer";
        if (stored.writers !== undefined)
            erase(key, stored, version, disturb(stored));
        else
            store(key, floor, stored.entry?.versionUntil ?? 0, payload, ttl, version, tags, settings);
        wakeWaiters(key, stored, settings.channel);
        return "stored";
    }
    function setEntry(key, payload, ttl, version, tags, settings) {
        publish(settings.channel, key);
        const head = glance(key, HEAD);
        let until = 0;
        if (!isPlain(head)) {
            until = version === undefined ? -1 : olderUntil(head, version);
            if (until < 0)
                return setOver(key, payload, ttl, version, tags, settings);
        }
        store(key, version, until, payload, ttl, version, tags, settings);
        return "stored";
    }
    const HALF_LIFE = 3000;
    function currentPeriod() {
        return Math.floor(now() / HALF_LIFE);
    }
    const RANKING_FORMAT = "h1";
    function readRankingHeader(ranking) {
        const first = redis.call("ZRANGE", ranking, "0", "0", "WITHSCORES");
        const member = first[0];
        if (member === undefined)
            return { member, period: currentPeriod(), reads: 0, merges: "" };
        const [period, reads, merges] = string.match(member, `^${RANKING_FORMAT}|(%d+)|(%d+)|([%w_,-]*)$`);
        if (first[1] !== "-1" || merges === undefined)
            return undefined;
        return {
            member,
            period: tonumber(period),
            reads: Math.min(tonumber(reads), 2 ** 52),
            merges,
        };
    }
    const MOST_RANKED = 256;
    function hottest(ranking, most) {
        const header = readRankingHeader(ranking);
        if (header === undefined)
            return ["unreadable"];
        const limit = digits(Math.min(most, MOST_RANKED));
        const ranked = redis.call("ZRANGE", ranking, "+inf", "1", "BYSCORE", "REV", "LIMIT", "0", limit, "WITHSCORES");
        const keys = [];
        for (let at = 0; at < ranked.length; at += 2) {
            keys.push([ranked[at], Math.min(tonumber(ranked[at + 1]) ?? 0, 2 ** 52)]);
        }
        return ["ranked", header.reads, keys];
    }
    function rankingHeaderText(reads, merges) {
        return string.format("%s|%.0f|%.0f|%s", RANKING_FORMAT, currentPeriod(), reads, merges);
    }
    const REMEMBERED_MERGES = 16;
    function remember(token, earlier) {
        const tokens = [`${token},`];
        for (const [each] of string.gmatch(earlier, "[^,]*,")) {
            if (tokens.length === REMEMBERED_MERGES)
                break;
            tokens.push(each);
        }
        return table.concat(tokens);
    }
    const RANKING_LIFE = 10000;
    function fade(ranking, divisor) {
        const ranked = redis.call("ZRANGE", ranking, digits(-MOST_RANKED - 1), "-1", "WITHSCORES");
        const faded = [];
        for (let at = 0; at < ranked.length; at += 2) {
            const count = Math.min(tonumber(ranked[at + 1]) ?? 0, 2 ** 52);
            if (count < 0)
                continue;
            faded.push(digits(Math.floor(count / divisor)));
            faded.push(ranked[at]);
        }
        if (faded.length > 0)
            redis.call("ZADD", ranking, ...faded);
        redis.call("ZREMRANGEBYSCORE", ranking, "0", "0");
    }
    const TALLY_ITEM = "([1-9]%d*):([%w%%_.!~*'()-]+),";
    const MOST_READS = 1000000000000;
    function asReadCount(raw) {
        const count = asCount(raw);
        return count !== undefined && count <= MOST_READS ? count : undefined;
    }
    const MOST_TALLIED = 64;
    const LONGEST_TALLIED_KEY = 1200;
    function asTally(raw) {
        let from = 1;
        for (let items = 0; items < MOST_TALLIED && from <= raw.length; items++) {
            const [reads, key] = string.match(raw, `^${TALLY_ITEM}`, from);
            if (reads === undefined || key === undefined)
                return undefined;
            if (asReadCount(reads) === undefined || key.length > LONGEST_TALLIED_KEY)
                return undefined;
            from += reads.length + key.length + 2;
        }
        return from > raw.length ? raw : undefined;
    }
    const REPORT_LIFE = 5000;
    function isCurrent(stored) {
        const [time] = string.match(stored, "^r%d+|(%d+)|");
        return time !== undefined && Math.abs(now() - tonumber(time)) < REPORT_LIFE;
    }
    const MOST_PROCESSES = 1024;
    const REPORT_FORMAT = "1";
    function sealReport(body) {
        return `r${REPORT_FORMAT}|${digits(now())}|${body}`;
    }
    function report(board, member, body) {
        const others = redis.call("HRANDFIELD", board, "3", "WITHVALUES");
        const lapsed = [];
        for (let at = 0; at < others.length; at += 2) {
            if (!isCurrent(others[at + 1]))
                lapsed.push(others[at]);
        }
        redis.call("HDEL", board, member, ...lapsed);
        if (redis.call("HLEN", board) >= MOST_PROCESSES)
            return "full";
        redis.call("HSET", board, member, sealReport(body));
        redis.call("PEXPIRE", board, digits(REPORT_LIFE));
        return "stored";
    }
    const LONGEST_REPORT = 65536;
    function asReportBody(raw) {
        return raw.length <= LONGEST_REPORT ? raw : undefined;
    }
    function openReport(stored) {
        if (!isCurrent(stored))
            return undefined;
        const [body] = string.match(stored, `^r${REPORT_FORMAT}|%d+|(.*)`);
        return body;
    }
    function reports(board) {
        const bodies = [];
        for (const stored of redis.call("HVALS", board)) {
            const body = openReport(stored);
            if (body !== undefined)
                bodies.push(body);
        }
        return bodies;
    }
    let newHead;
    const PINNED = "pinned-";
    function isPinned(owner) {
        return cut(owner, 0, 7) === PINNED;
    }
    let newLife;
    function createLock(lock, owner, ttl) {
        newHead ??= `L1 held ${digits(nowMicros())} ${digits(now() + ttl)} 0 `;
        const text = `${newHead}${owner}|`;
        if (isPinned(owner))
            return redis.call("SET", lock, text, "NX") !== false;
        newLife ??= digits(ttl);
        return redis.call("SET", lock, text, "NX", "PX", newLife) !== false;
    }
    let created;
    const LARGEST_NUMBER = 9000000000000000;
    function parseLock(text) {
        if (text === false)
            return { phase: "free", fence: 0, ends: 0, owner: "", waiters: 0, queue: "" };
        const [, last, phase, fence, ends, waiters, owner] = string.find(text, "^L1 (%l+) (%d+) (%d+) (%d+) ([%w_-]*)|");
        if (phase !== "held" && phase !== "offered" && phase !== "calling" && phase !== "free")
            return undefined;
        const state = {
            phase,
            fence: tonumber(fence),
            ends: tonumber(ends),
            owner: owner,
            waiters: tonumber(waiters),
            queue: string.sub(text, last + 1),
        };
        return Math.max(state.fence, state.ends, state.waiters) < LARGEST_NUMBER ? state : undefined;
    }
    function readRecord(lock) {
        const text = redis.pcall("GET", lock);
        if (!isError(text))
            return text;
        if (cut(text.err, 0, 9) !== "WRONGTYPE")
            error(text.err, 0);
        return "";
    }
    function readLock(lock) {
        return parseLock(readRecord(lock));
    }
    function isOfferedTo(state, owner) {
        return state.phase === "offered" && state.owner === owner;
    }
    function callRoll(state) {
        state.queue = string.gsub(state.queue, ":", ";")[0];
        state.waiters = 0;
    }
    const PICK_UP = 200;
    function dropSilent(state) {
        if (find(state.queue, ";", 0) >= 0)
            state.queue = string.gsub(state.queue, "%d+;[%w_-]+,", "")[0];
    }
    function firstWaiter(state) {
        const [owner] = string.match(state.queue, "^%d+:([%w_-]+),");
        return owner;
    }
    function clearQueue(state) {
        state.queue = "";
        state.waiters = 0;
    }
    const TICKET_WIDTH = 16;
    function ticketAt(state, place) {
        return wholeNumber(cut(state.queue, place, place + TICKET_WIDTH)) ?? 0;
    }
    function itemAfter(state, offset) {
        const comma = find(state.queue, ",", offset);
        return comma < 0 ? state.queue.length : comma + 1;
    }
    function holds(state, owner) {
        return state.phase === "held" && state.owner === owner && now() < state.ends;
    }
    const QUEUE_LINGERS = 2000;
    function writeLock(lock, state) {
        if (state.phase === "free" && state.fence < nowMicros()) {
            redis.call("DEL", lock);
            return;
        }
        const awaited = state.queue !== "" || state.phase === "offered";
        const needed = awaited ? Math.max(state.ends, now()) + QUEUE_LINGERS : state.ends;
        const life = digits(Math.max(needed - now(), Math.floor(state.fence / 1000) + 1 - now(), 1));
        redis.call("PEXPIRE", lock, life);
        const numbers = `${digits(state.fence)} ${digits(state.ends)} ${digits(state.waiters)}`;
        const text = `L1 ${state.phase} ${numbers} ${state.owner}|${state.queue}`;
        if (isPinned(state.owner) && now() < state.ends)
            redis.call("SET", lock, text);
        else
            redis.call("SET", lock, text, "PX", life);
    }
    function placeOf(state, owner) {
        return Math.max(find(state.queue, `:${owner},`, TICKET_WIDTH) - TICKET_WIDTH, -1);
    }
    function answerRollCall(state, owner) {
        const { queue } = state;
        const mark = find(queue, `;${owner},`, TICKET_WIDTH);
        if (mark < 0)
            return -1;
        state.queue = cut(queue, 0, mark) + ":" + cut(queue, mark + 1, queue.length);
        state.waiters++;
        return mark - TICKET_WIDTH;
    }
    const MOST_WAITERS = 2000;
    function placeFor(state, ticket) {
        if (ticketAt(state, 0) > ticket)
            return 0;
        let low = 0;
        let high = state.queue.length;
        while (low < high) {
            const middle = Math.floor((low + high) / 2);
            const place = itemAfter(state, middle);
            if (place === state.queue.length || ticketAt(state, place) > ticket)
                high = middle;
            else
                low = middle + 1;
        }
        return itemAfter(state, low);
    }
    function join(state, owner, ticket) {
        const { queue } = state;
        const place = placeFor(state, ticket);
        const item = string.format("%016.0f:%s,", ticket, owner);
        state.queue = cut(queue, 0, place) + item + cut(queue, place, queue.length);
        state.waiters++;
        return place;
    }
    let arrivals = 0;
    function newTicket() {
        arrivals++;
        return nowMicros() + arrivals;
    }
    const NEAR_BYTES = 16400;
    const FIRST_ASKS_EVERY = 100;
    const OTHERS_ASK_EVERY = 500;
    function waitInQueue(state, owner, ticket) {
        let place = placeOf(state, owner);
        const isNew = place < 0;
        if (isNew)
            place = answerRollCall(state, owner);
        if (place < 0) {
            if (state.waiters >= MOST_WAITERS)
                return ["full"];
            place = join(state, owner, ticket ?? newTicket());
        }
        const every = place < NEAR_BYTES ? FIRST_ASKS_EVERY : OTHERS_ASK_EVERY;
        const pause = place === 0 ? Math.min(every, state.ends - now()) : every;
        return [isNew ? "joined" : "waiting", ticketAt(state, place), pause];
    }
    function asChannel(raw) {
        return raw !== "" ? raw : undefined;
    }
    function extendLock(lock, owner, fence, ttl) {
        const state = readLock(lock);
        if (state === undefined || !holds(state, owner) || state.fence !== (fence ?? state.fence))
            return false;
        state.ends = Math.max(state.ends, now() + ttl);
        writeLock(lock, state);
        return true;
    }
    let knownHead;
    function heldAlone(text, owner) {
        if (knownHead !== undefined && text === `${knownHead}${owner}|`)
            return true;
        const [head, fence, ends, holder] = string.match(text, "^(L1 held (%d+) (%d+) 0 )(.*)|$");
        if (holder !== owner || numberOf(fence) >= nowMicros() || now() >= numberOf(ends))
            return false;
        knownHead = head;
        return true;
    }
    function reset(lock, owner, fence, ttl, settings) {
        if (now() > settings.deadline)
            return "late";
        const state = readLock(lock);
        if (state === undefined || !holds(state, owner) || state.fence !== fence)
            return "not-held";
        state.ends = now() + ttl;
        writeLock(lock, state);
        return "extended";
    }
    function unpin(lock) {
        const state = readLock(lock);
        if (state === undefined || !isPinned(state.owner) || now() < state.ends)
            return "untouched";
        writeLock(lock, state);
        return "unpinned";
    }
    const HEADER = [
        "writtenAt", "rollCallAt", "nextSlot",
        "stringUntil", "reviewedAt", "reviewAt", "size", "limit", "held", "waiting", "least", "most",
    ];
    const ROW = ["report", "seenAt", "gainedAt", "concurrency", "wanted", "granted", "held", "remembered", "turn"];
    function parse(names, text) {
        const values = [];
        for (const [value] of string.gmatch(text, "%d+"))
            values.push(tonumber(value));
        const numbers = {};
        let at = 0;
        for (const name of names)
            numbers[name] = Math.min(values[at++] ?? 0, 2 ** 53);
        return numbers;
    }
    const PERMIT_LEASE = 4000;
    const MOST_PERMITS = 1000000;
    function mayBeUsing({ remembered, concurrency }, holding) {
        const share = remembered > 0 ? Math.max(1, Math.floor(concurrency / remembered)) : 0;
        return Math.min(Math.max(holding, share), MOST_PERMITS);
    }
    function memberOf(id, row) {
        const member = parse(ROW, row);
        member.id = id;
        member.row = row;
        member.seenAt = Math.min(member.seenAt, now());
        member.held = mayBeUsing(member, member.held);
        return member;
    }
    function readRows(fleet, text) {
        for (const [id, row] of string.gmatch(text === false ? "" : text, "|([%w_-]+)(,%d+,%d+,%d+,[%d,]+)")) {
            fleet.rows[id] ??= memberOf(id, row);
        }
    }
    function readFleet(key, member) {
        const kind = redis.call("TYPE", key).ok;
        const text = kind === "hash" ? redis.call("HGET", key, "#") : kind === "string" && redis.call("GET", key);
        const [version, header] = string.match(text === false ? "" : text, "^o(%d+)|([%d,;]*)");
        if (version !== undefined && version !== "1")
            refuse("the origin's record has an unknown format");
        const fleet = parse(HEADER, header ?? "");
        fleet.key = key;
        fleet.hashed = kind === "hash" && header !== undefined;
        fleet.rows = {};
        fleet.rollCallAt = Math.min(fleet.rollCallAt, now());
        fleet.nextSlot = Math.min(fleet.nextSlot, (now() + 3600000) * 1000);
        if (fleet.reviewedAt === 0)
            fleet.stringUntil = Math.max(fleet.stringUntil, fleet.writtenAt + PERMIT_LEASE);
        if (header !== undefined)
            readRows(fleet, fleet.hashed ? redis.call("HGET", key, member) : text);
        return fleet;
    }
    function within(wanted, least, most) {
        return Math.max(least, Math.min(wanted, most));
    }
    function waits({ least, most }, member) {
        return member.held < within(member.wanted, Math.min(least, 1), Math.max(most, 1)) ? 1 : 0;
    }
    function count(fleet, member, sign) {
        fleet.held = Math.max(0, fleet.held + sign * member.held);
        fleet.waiting = Math.max(0, fleet.waiting + sign * waits(fleet, member));
    }
    function dropMember(fleet, member) {
        if (fleet.hashed)
            redis.call("HDEL", fleet.key, member.id);
        fleet.rows[member.id] = undefined;
        fleet.size--;
    }
    function format(pattern, names, numbers) {
        const values = [];
        for (const name of names)
            values.push(numbers[name]);
        return string.format(pattern, ...values);
    }
    const ROW_FORMAT = ",%.0f,%.0f,%.0f,%d,%d,%d,%d,%d,%d";
    function saveMember(fleet, member) {
        member.row = format(ROW_FORMAT, ROW, member);
        if (fleet.hashed)
            redis.call("HSET", fleet.key, member.id, `|${member.id}${member.row}`);
    }
    const ROWS_PER_MILLISECOND = 3;
    const HEARTBEAT = 1000;
    function everyMember(fleet) {
        if (fleet.hashed)
            readRows(fleet, table.concat(redis.call("HVALS", fleet.key), " "));
        const ids = [];
        for (const id in fleet.rows)
            if (fleet.rows[id] !== undefined)
                ids.push(id);
        table.sort(ids);
        const members = [];
        for (const id of ids)
            members.push(fleet.rows[id]);
        return members;
    }
    function allAnswered(fleet, members) {
        let expected = 1;
        let veterans = 0;
        for (const member of members) {
            if (member.seenAt < fleet.rollCallAt)
                return false;
            expected = Math.max(expected, member.remembered);
            if (member.remembered > 0)
                veterans++;
        }
        return veterans >= expected;
    }
    function highest(low, high, fits) {
        for (let level = high; low < high; level = Math.ceil((low + high) / 2)) {
            if (fits(level))
                low = level;
            else
                high = level - 1;
        }
        return low;
    }
    function divide(fleet, members) {
        const { size, limit } = fleet;
        const fits = (least, most) => {
            let taken = 0;
            for (const { wanted, granted, held } of members)
                taken += Math.max(within(wanted, least, most), held > granted ? held : 0);
            return taken <= limit;
        };
        const kept = size - 1 <= limit / 4 ? 1 : 0;
        fleet.most = highest(kept, limit, (most) => fits(kept, most));
        fleet.least = highest(kept, Math.floor(limit / Math.max(size, 2)), (least) => fits(least, limit));
    }
    function assignTurns(fleet, members) {
        let place = 0;
        for (const member of members) {
            const before = member.turn;
            member.turn = Math.floor(place++ / fleet.limit);
            if (member.turn !== before)
                saveMember(fleet, member);
        }
    }
    function review(fleet, changed) {
        const time = now();
        const { rollCallAt, reviewedAt, least } = fleet;
        if (changed || rollCallAt > 0)
            fleet.reviewAt = reviewedAt + Math.floor(fleet.size / ROWS_PER_MILLISECOND);
        if (fleet.hashed && time >= reviewedAt && time < Math.min(fleet.reviewAt, reviewedAt + HEARTBEAT))
            return false;
        const listed = everyMember(fleet);
        if (rollCallAt > 0 && (time >= rollCallAt + PERMIT_LEASE || allAnswered(fleet, listed)))
            fleet.rollCallAt = 0;
        const members = [];
        for (const member of listed) {
            if (fleet.rollCallAt > 0 || time < member.seenAt + PERMIT_LEASE)
                members.push(member);
            else
                dropMember(fleet, member);
        }
        fleet.reviewedAt = time;
        fleet.reviewAt = time + HEARTBEAT;
        fleet.size = members.length;
        fleet.limit = MOST_PERMITS;
        for (const member of members)
            fleet.limit = within(member.concurrency, 1, fleet.limit);
        divide(fleet, members);
        if (fleet.size > fleet.limit)
            assignTurns(fleet, members);
        fleet.held = fleet.waiting = 0;
        for (const member of members)
            count(fleet, member, 1);
        return fleet.rollCallAt === 0 && (rollCallAt > 0 || (fleet.least !== least && reviewedAt > 0));
    }
    const EVERYONE = "*";
    const HEADER_FORMAT = "o1|%.0f,%.0f,%.0f;%.0f,%.0f,%.0f,%d,%d,%.0f,%d,%d,%d";
    const MOST_IN_A_STRING = 16;
    function writeFleet(fleet) {
        const { key } = fleet;
        const life = Math.max(Math.ceil(fleet.nextSlot / 1000) - now(), fleet.size > 0 ? PERMIT_LEASE : 0);
        const parts = [format(HEADER_FORMAT, HEADER, fleet)];
        const members = fleet.hashed ? [] : everyMember(fleet);
        if (!fleet.hashed && life > 0 && (fleet.size <= MOST_IN_A_STRING || now() < fleet.stringUntil)) {
            for (const member of members)
                parts.push(member.id + member.row);
            redis.call("SET", key, table.concat(parts, "|"), "PX", digits(life));
            return;
        }
        if (!fleet.hashed)
            redis.call("DEL", key);
        fleet.hashed = true;
        for (const member of members)
            saveMember(fleet, member);
        redis.call("HSET", key, "#", parts[0]);
        redis.call("PEXPIRE", key, digits(life));
    }
    const LONGEST_SPACING = 1000000000;
    const TURN = 50;
    const LONGEST_SLOT = 50000;
    const SAVED_UP = 100000;
    function reserveSlot(nextFree, time, spacing, wanted) {
        const starts = Math.min(wanted, Math.ceil(LONGEST_SLOT / spacing));
        const from = Math.max(nextFree, time - SAVED_UP);
        return { starts, from, next: from + starts * spacing };
    }
    const SHORTEST_POLL = 10;
    const OUTAGE_TURN = 1000;
    const LIFE = "60000";
    function mark(marker) {
        redis.call("PEXPIRE", marker, LIFE);
        redis.call("SET", marker, "1", "PX", LIFE);
        return "marked";
    }
    function fits(key, prefix, shape) {
        if (prefix === "bw:")
            return matches(key, "^bw:" + shape, 0);
        return beginsWith(key, prefix) && matches(key, "^" + shape, prefix.length);
    }
    const ENTRY = "e:[a-z0-9A-Z_.-]+:.";
    function cacheChannel(prefix, cache) {
        return prefix + "e:" + cache;
    }
    function cacheIn(key, prefix) {
        return cut(key, prefix.length + 2, find(key, ":", prefix.length + 2));
    }
    function entryChannel(key, prefix) {
        if (prefix === "bw:")
            return string.match(key, "^(bw:e:[a-z0-9A-Z_.-]+):.")[0];
        if (!fits(key, prefix, ENTRY))
            return undefined;
        return cacheChannel(prefix, cacheIn(key, prefix));
    }
    const TAG = "t:[a-z0-9A-Z_.-]+:.";
    const LOCK = "l:.";
    function refusal(message) {
        return { err: "BADARG " + message };
    }
    function misfit(prefix, shape) {
        const form = shape === ENTRY
            ? "e:<cache>:<key>"
            : shape === TAG
                ? "t:<cache>:<tag>"
                : shape === LOCK
                    ? "l:<name>"
                    : "c:{<hash tag>}<cache>:<key>";
        return refusal(`the key must be ${prefix}${form}. If it has another prefix, give the option prefix`);
    }
    function mayNotPublish(channel) {
        return { err: `NOPERM this user may not publish to ${channel}: allow PUBLISH and the channel in its ACL` };
    }
    function copies(key, count, options) {
        if (!fits(key, options.prefix, ENTRY))
            return misfit(options.prefix, ENTRY);
        if (count < 1 || count > MOST_COPIES)
            return refusal("count must be from 1 to 128");
        return copyKeys(options.prefix, key, count);
    }
    const COPY = "c:{...}[a-z0-9A-Z_.-]+:.";
    function dropCopy(key, options) {
        if (!fits(key, options.prefix, COPY))
            return misfit(options.prefix, COPY);
        redis.call("DEL", key);
        return ["dropped"];
    }
    function fillCopy(key, token, payload, stamp, options) {
        if (!fits(key, options.prefix, COPY))
            return misfit(options.prefix, COPY);
        const entry = copiedEntry(stamp);
        if (stamp !== "" && entry?.payload !== "")
            return refusal("stamp must be empty, or the one from simple.get");
        if (entry !== undefined)
            entry.payload = payload;
        return [fillCopyWith(key, token, entry, entry?.freshFor ?? 0)];
    }
    function storing(options, channel) {
        const { schema, jitter, notFoundTtl, notBefore, staleWhileRevalidate, staleIfError } = options;
        const staleFor = staleWhileRevalidate > staleIfError ? staleWhileRevalidate : staleIfError;
        return { channel, schema, jitter, notFoundTtl, staleFor, notBefore };
    }
    function plainHit(key, head, refreshAhead, options) {
        if (options.tags !== undefined)
            return undefined;
        const start = freshFrom(head, options.schema ?? "", refreshAhead, options.notBefore);
        if (start === 0)
            return undefined;
        const whole = head.length < GLANCE;
        const payload = whole ? cut(head, start, head.length) : redis.call("GETRANGE", key, digits(start), "-1");
        return [cut(head, 0, 2) === NOT_FOUND ? "not-found" : "fresh", payload];
    }
    function tagsToCheck(recorded, given) {
        const reply = ["check-tags"];
        for (const [label] of string.gmatch("&" + recorded, "&([^&=]+)=")) {
            if (find("&" + given, `&${label}=`, 0) >= 0)
                continue;
            reply.push(string.gsub(label, "%%(%x%x)", (hex) => string.char(tonumber(hex, 16)))[0]);
        }
        return reply.length > 1 ? reply : undefined;
    }
    function isAmong(some, all) {
        const pairs = "&" + all + "&";
        for (const [pair] of string.gmatch(some, "[^&]+"))
            if (find(pairs, `&${pair}&`, 0) < 0)
                return false;
        return true;
    }
    function hasTags(recorded, given) {
        return recorded === given || (isAmong(recorded, given) && isAmong(given, recorded));
    }
    function getCopyOtherwise(key, token, options) {
        const stored = readStored(key);
        const { entry } = stored;
        if (entry !== undefined &&
            answers(entry, options.schema ?? "", options.notBefore) &&
            now() < entry.filledAt + entry.freshFor) {
            const unchecked = tagsToCheck(entry.tags, options.tags ?? "");
            if (unchecked !== undefined)
                return unchecked;
            if (hasTags(entry.tags, options.tags ?? ""))
                return [entry.kind === NOT_FOUND ? "not-found" : "fresh", entry.payload];
        }
        return [claimCopy(key, stored, token) ? "refill" : "home"];
    }
    function getCopy(key, token, options) {
        if (!fits(key, options.prefix, COPY))
            return misfit(options.prefix, COPY);
        return plainHit(key, glance(key, GLANCE), 0, options) ?? getCopyOtherwise(key, token, options);
    }
    const FURTHEST_START = 60000;
    const LONGEST_PAUSE = 100;
    const SHORTEST_PAUSE = 5;
    function stampOf(entry, refreshAhead) {
        const left = Math.max(Math.floor(refreshAt(entry, refreshAhead)) - now(), 0);
        return entryRecord(entry.kind, digits(now()), digits(left), labelFields(entry.schema, entry.tags, "", 0, false), "");
    }
    function getOtherwise(key, token, options) {
        const early = options.notBefore - now();
        if (early > FURTHEST_START)
            return refusal("notBefore must not be in the future");
        if (early > 0)
            return ["wait", Math.min(early, LONGEST_PAUSE)];
        const stored = readStored(key);
        let ignore;
        if (stored.entry !== undefined && answers(stored.entry, options.schema ?? "", options.notBefore)) {
            const unchecked = tagsToCheck(stored.entry.tags, options.tags ?? "");
            if (unchecked !== undefined)
                return unchecked;
            if (!hasTags(stored.entry.tags, options.tags ?? ""))
                ignore = stored.entry.filledAt;
        }
        const [verdict, record, , , timeLeft] = claimStored(key, stored, token, ignore, options, "join");
        const entry = stored.entry;
        const payload = (record ?? "") === "" ? undefined : entry.payload;
        if (verdict === "load" || verdict === "repair")
            return ["load", payload];
        if (verdict === "wait" || verdict === "writing") {
            const waited = now() - (stored.lease?.since ?? stored.writers?.since ?? 0);
            const pause = Math.min(Math.max(Math.floor(waited / 2), SHORTEST_PAUSE), timeLeft ?? LONGEST_PAUSE, LONGEST_PAUSE);
            return ["wait", pause, payload];
        }
        if (verdict === "stale" || verdict === "refresh")
            return [verdict, entry.payload];
        return [verdict, entry.payload, options.stamp ? stampOf(entry, options.refreshAhead) : undefined];
    }
    function get(key, token, options) {
        if (!fits(key, options.prefix, ENTRY))
            return misfit(options.prefix, ENTRY);
        const head = glance(key, GLANCE);
        if (head === "" && options.notBefore <= now()) {
            const life = digits(leaseLife(options.leaseFor, "join"));
            if (redis.call("SET", key, bareLease(token, options.leaseFor), "NX", "PX", life) !== false)
                return ["load"];
        }
        else if (!options.stamp) {
            const hit = plainHit(key, head, options.refreshAhead, options);
            if (hit !== undefined)
                return hit;
        }
        return getOtherwise(key, token, options);
    }
    function lockChannel(prefix) {
        return prefix + "locks";
    }
    function notBefore(_key) {
        const info = redis.pcall("INFO");
        if (typeof info !== "string")
            return 0;
        const field = (name) => tonumber(string.match(info, `\n${name}:(%d+)`)[0] ?? "");
        const uptime = field("uptime_in_seconds");
        const fromFile = field("rdb_last_load_keys_loaded") !== 0 || field("aof_enabled") === 1;
        if (uptime === undefined || !fromFile || (field("total_net_repl_input_bytes") ?? 0) > 0)
            return 0;
        const second = Math.floor((field("server_time_usec") ?? now() * 1000) / 1000000);
        return (second - uptime + 1) * 1000;
    }
    function evictionOf(policy, limit) {
        if (policy === undefined)
            return "unknown";
        if (policy === "noeviction")
            return "nothing";
        const dash = find(policy, "-", 0);
        const order = cut(policy, dash + 1, policy.length);
        if (order !== "lru" && order !== "lfu" && order !== "lrm" && order !== "random" && order !== "ttl")
            return "anything";
        const scope = cut(policy, 0, dash + 1);
        if (scope === "volatile-")
            return "expiring";
        return scope === "allkeys-" && limit === "0" ? "nothing" : "anything";
    }
    function owner(key, token, options) {
        if (!fits(key, options.prefix, LOCK))
            return misfit(options.prefix, LOCK);
        if (token.length > 57)
            return refusal("token must be at most 57 characters long");
        const reply = redis.pcall("INFO");
        const info = typeof reply === "string" ? reply : "";
        const [policy] = string.match(info, "\nmaxmemory_policy:([^\r\n]+)");
        const evicts = evictionOf(policy, string.match(info, "\nmaxmemory:(%d+)")[0]);
        if (evicts === "expiring" || evicts === "unknown")
            return PINNED + token;
        if (evicts === "nothing" || options.acceptLoss)
            return token;
        return {
            err: `UNSAFE_EVICTION the policy ${policy} can evict a held lock: change to volatile-lru, or give the option acceptLoss`,
        };
    }
    function tagKey(prefix, cache, tag) {
        return prefix + "t:" + cache + ":" + tag;
    }
    function isWellFormed(token) {
        return token.length <= 100 && string.gsub(token, "[%w_-]", "")[0] === "";
    }
    function deleteTag(tag, settings) {
        redis.call("DEL", tag);
        publish(settings.channel, tag);
        return "deleted";
    }
    function asTagChannel(raw) {
        return asCacheChannel(raw);
    }
    function keysOfTagChannel(channel) {
        const [at] = string.find(channel, "e:[^:]*$");
        return cut(channel, 0, at - 1) + "t" + cut(channel, at, channel.length) + ":";
    }
    function enlist(list, name) {
        redis.call("HSET", list, name, "");
        return "listed";
    }
    function listed(list) {
        const fields = redis.call("HGETALL", list);
        const names = [];
        for (let at = 0; at < fields.length; at += 2)
            names.push(fields[at]);
        return names;
    }
    return {
        "f77927cc06e2c0e26d71a72ce39215df7df171b1": { name: "behind.bar", run(KEYS, ARGV) {
                const known = {};
                function fetchShard(key) {
                    const raw = redis.pcall("HGET", key, "state");
                    if ((raw === false || isError(raw)) && redis.call("TYPE", key).ok !== "none")
                        unreadable();
                    const [version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner] = string.match(raw === false ? EMPTY_STATE : raw, STATE);
                    if (owner === undefined)
                        unreadable();
                    return {
                        key,
                        lastVersion: exact(version),
                        bytes: exact(bytes),
                        deferrals: exact(deferrals),
                        pending: { name: "p", size: exact(size), head: exact(head), tail: exact(tail) },
                        aside: { name: "a", size: exact(asideSize), head: exact(asideHead), tail: exact(asideTail) },
                        leaseEnds: exact(leaseEnds),
                        owner,
                        lacksNotes: false,
                    };
                }
                function readShard(key) {
                    const shard = known[key];
                    known[key] = undefined;
                    return shard?.key === key ? shard : fetchShard(key);
                }
                function readRow(shard, id) {
                    const raw = redis.call("HGET", shard.key, "k:" + id);
                    if (raw === false)
                        return undefined;
                    const [header, version, queue, place, keyType, token, schema, failure] = string.match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)");
                    if (header === undefined)
                        unreadable();
                    return {
                        id,
                        version: exact(version),
                        queue: queue,
                        place: exact(place),
                        keyType: keyType,
                        token: token,
                        schema: schema,
                        failure: failure,
                        payload: cut(raw, header.length, raw.length),
                    };
                }
                function parseNote(shard, field) {
                    const raw = redis.call("HGET", shard.key, field);
                    if (raw === false)
                        return undefined;
                    const [place, text] = string.match(raw, "^(%d+),(.*)$");
                    if (text === undefined)
                        unreadable();
                    return ["n" + place, text];
                }
                function readNote(shard, field) {
                    return parseNote(shard, field)?.[1] ?? "";
                }
                function barsOf(shard, id, except) {
                    let bars = "";
                    let latest = 0;
                    for (const [token, endsAt] of string.gmatch(readNote(shard, "w:" + id), "([%w_-]+):(%d+),")) {
                        if (token !== except && exact(endsAt) > now()) {
                            bars += `${token}:${endsAt},`;
                            latest = Math.max(latest, exact(endsAt));
                        }
                    }
                    return [bars, latest];
                }
                function allowWhenFull(shard) {
                    redis.call("HDEL", shard.key, "");
                }
                function dropNote(shard, field) {
                    const note = parseNote(shard, field);
                    if (note !== undefined)
                        redis.call("HDEL", shard.key, field, note[0]);
                }
                function saveShard(shard) {
                    stateFormat ??= `1,${string.rep(string.format("%d", 1e12).length > 11 ? "%d," : "%.0f,", 10)}%s`;
                    const { pending, aside } = shard;
                    const state = string.format(stateFormat, shard.lastVersion, shard.bytes, shard.deferrals, pending.size, pending.head, pending.tail, aside.size, aside.head, aside.tail, shard.leaseEnds, shard.owner);
                    redis.call("HSET", shard.key, "state", state);
                    known[shard.key] = shard;
                }
                function readNotes(shard) {
                    const raw = !shard.lacksNotes && redis.call("HGET", shard.key, "notes");
                    shard.lacksNotes = raw === false;
                    if (raw === false)
                        return undefined;
                    const [departures, head, tail] = string.match(raw, "^(%d+),(%d+),(%d+)$");
                    if (tail === undefined)
                        unreadable();
                    return { departures: exact(departures), head: exact(head), tail: exact(tail) };
                }
                function sweep(shard, notes) {
                    const end = Math.min(notes.tail, notes.head + PLACES_PER_SWEEP);
                    while (notes.head < end) {
                        const place = "n" + digits(notes.head);
                        const raw = redis.call("HGET", shard.key, place);
                        if (raw !== false) {
                            const [endsAt, field] = string.match(raw, "^(%d+)|(.*)$");
                            if (field === undefined)
                                unreadable();
                            if (exact(endsAt) > now())
                                return;
                            redis.call("HDEL", shard.key, field, place);
                        }
                        notes.head++;
                    }
                }
                function writeNote(shard, field, text, endsAt) {
                    const notes = readNotes(shard) ?? { departures: 0, head: 0, tail: 0 };
                    shard.lacksNotes = false;
                    dropNote(shard, field);
                    sweep(shard, notes);
                    const place = digits(notes.tail);
                    notes.tail++;
                    const [note, finder] = [`${place},${text}`, `${digits(endsAt)}|${field}`];
                    redis.call("HSET", shard.key, field, note, "n" + place, finder, "notes", textOf(notes));
                }
                function bar(key, id, token, barFor) {
                    const shard = readShard(key);
                    const verdict = readRow(shard, id) === undefined ? "clear" : "pending";
                    const [others, latest] = barsOf(shard, id, token);
                    const endsAt = now() + barFor;
                    const bars = barFor === 0 ? others : `${others}${token}:${digits(endsAt)},`;
                    allowWhenFull(shard);
                    dropNote(shard, reservationOf(id));
                    if (bars === "")
                        dropNote(shard, "w:" + id);
                    else {
                        saveShard(shard);
                        writeNote(shard, "w:" + id, bars, Math.max(latest, endsAt));
                    }
                    return verdict;
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let id = ARGV.get(stride === 0 && index > 1 ? (index - 2) * 1 + 4 : at);
                        let token = ARGV.get(at + 1);
                        let barFor = ARGV.get(at + 2);
                        KEYS.set(index, bar(KEYS.get(index), id, token, barFor));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG behind.bar: expected 1 to 1000 keys" };
                    let stride = 3;
                    if (ARGV.length() !== 0 + count * 3) {
                        if (ARGV.length() !== 4 + (count - 1) * 1 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG behind.bar: expected 0 shared argument(s), then 3 for each key" };
                        stride = 0;
                    }
                    let token, tokenText;
                    let barFor, barForText;
                    for (const at of $range(1, (count - 1) * stride + 1, 3)) {
                        if (ARGV.get(at + 1) !== tokenText) {
                            tokenText = ARGV.get(at + 1);
                            token = tokenText;
                            token = asToken(token);
                            if (token === undefined)
                                return { err: "BADARG behind.bar: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 2) !== barForText) {
                            barForText = ARGV.get(at + 2);
                            barFor = barForText;
                            barFor = asMillis(barFor);
                            if (barFor === undefined)
                                return { err: "BADARG behind.bar: barFor must be whole milliseconds, from 0 to ten years" };
                        }
                        ARGV.set(at + 2, barFor);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("behind.bar", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "e1d0259ee09ae8ed07da668e74627973f397329c": { name: "behind.discard", run(KEYS, ARGV) {
                const known = {};
                function fetchShard(key) {
                    const raw = redis.pcall("HGET", key, "state");
                    if ((raw === false || isError(raw)) && redis.call("TYPE", key).ok !== "none")
                        unreadable();
                    const [version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner] = string.match(raw === false ? EMPTY_STATE : raw, STATE);
                    if (owner === undefined)
                        unreadable();
                    return {
                        key,
                        lastVersion: exact(version),
                        bytes: exact(bytes),
                        deferrals: exact(deferrals),
                        pending: { name: "p", size: exact(size), head: exact(head), tail: exact(tail) },
                        aside: { name: "a", size: exact(asideSize), head: exact(asideHead), tail: exact(asideTail) },
                        leaseEnds: exact(leaseEnds),
                        owner,
                        lacksNotes: false,
                    };
                }
                function readShard(key) {
                    const shard = known[key];
                    known[key] = undefined;
                    return shard?.key === key ? shard : fetchShard(key);
                }
                function readRow(shard, id) {
                    const raw = redis.call("HGET", shard.key, "k:" + id);
                    if (raw === false)
                        return undefined;
                    const [header, version, queue, place, keyType, token, schema, failure] = string.match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)");
                    if (header === undefined)
                        unreadable();
                    return {
                        id,
                        version: exact(version),
                        queue: queue,
                        place: exact(place),
                        keyType: keyType,
                        token: token,
                        schema: schema,
                        failure: failure,
                        payload: cut(raw, header.length, raw.length),
                    };
                }
                function readNotes(shard) {
                    const raw = !shard.lacksNotes && redis.call("HGET", shard.key, "notes");
                    shard.lacksNotes = raw === false;
                    if (raw === false)
                        return undefined;
                    const [departures, head, tail] = string.match(raw, "^(%d+),(%d+),(%d+)$");
                    if (tail === undefined)
                        unreadable();
                    return { departures: exact(departures), head: exact(head), tail: exact(tail) };
                }
                function parseNote(shard, field) {
                    const raw = redis.call("HGET", shard.key, field);
                    if (raw === false)
                        return undefined;
                    const [place, text] = string.match(raw, "^(%d+),(.*)$");
                    if (text === undefined)
                        unreadable();
                    return ["n" + place, text];
                }
                function dropNote(shard, field) {
                    const note = parseNote(shard, field);
                    if (note !== undefined)
                        redis.call("HDEL", shard.key, field, note[0]);
                }
                function noteDeparture(shard, id) {
                    const notes = readNotes(shard);
                    if (notes === undefined)
                        return;
                    notes.departures++;
                    dropNote(shard, reservationOf(id));
                    redis.call("HSET", shard.key, "notes", textOf(notes));
                }
                function trim(shard, queue) {
                    if (queue.size === 0)
                        queue.head = queue.tail;
                    const end = Math.min(queue.tail - queue.size, queue.head + MOST_EMPTY);
                    while (queue.head < end && redis.call("HEXISTS", shard.key, queue.name + digits(queue.head)) === 0) {
                        queue.head++;
                    }
                }
                function dequeue(shard, row) {
                    const queue = row.queue === "p" ? shard.pending : shard.aside;
                    redis.call("HDEL", shard.key, queue.name + digits(row.place));
                    queue.size = Math.max(queue.size - 1, 0);
                    if (row.queue === "p")
                        noteDeparture(shard, row.id);
                    const wasFirst = row.place === queue.head;
                    if (wasFirst)
                        queue.head++;
                    if (wasFirst || queue.size === 0)
                        trim(shard, queue);
                }
                function removeRow(shard, row) {
                    dequeue(shard, row);
                    redis.call("HDEL", shard.key, "k:" + row.id);
                    shard.bytes = Math.max(shard.bytes - sizeOf(row), 0);
                }
                function saveShard(shard) {
                    stateFormat ??= `1,${string.rep(string.format("%d", 1e12).length > 11 ? "%d," : "%.0f,", 10)}%s`;
                    const { pending, aside } = shard;
                    const state = string.format(stateFormat, shard.lastVersion, shard.bytes, shard.deferrals, pending.size, pending.head, pending.tail, aside.size, aside.head, aside.tail, shard.leaseEnds, shard.owner);
                    redis.call("HSET", shard.key, "state", state);
                    known[shard.key] = shard;
                }
                function discard(key, id) {
                    const shard = readShard(key);
                    const row = readRow(shard, id);
                    if (row === undefined || row.queue !== "a")
                        return "not-aside";
                    removeRow(shard, row);
                    saveShard(shard);
                    return "discarded";
                }
                let current = 1;
                function run(KEYS, ARGV, count) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 1 + 1;
                        let id = ARGV.get(at);
                        KEYS.set(index, discard(KEYS.get(index), id));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG behind.discard: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 0 + count * 1) {
                        return { err: "BADARG behind.discard: expected 0 shared argument(s), then 1 for each key" };
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("behind.discard", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "3dc13063c39a5a70d1954e2baa9ebe2570670a24": { name: "behind.inspect", run(KEYS, ARGV) {
                const known = {};
                function fetchShard(key) {
                    const raw = redis.pcall("HGET", key, "state");
                    if ((raw === false || isError(raw)) && redis.call("TYPE", key).ok !== "none")
                        unreadable();
                    const [version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner] = string.match(raw === false ? EMPTY_STATE : raw, STATE);
                    if (owner === undefined)
                        unreadable();
                    return {
                        key,
                        lastVersion: exact(version),
                        bytes: exact(bytes),
                        deferrals: exact(deferrals),
                        pending: { name: "p", size: exact(size), head: exact(head), tail: exact(tail) },
                        aside: { name: "a", size: exact(asideSize), head: exact(asideHead), tail: exact(asideTail) },
                        leaseEnds: exact(leaseEnds),
                        owner,
                        lacksNotes: false,
                    };
                }
                function readShard(key) {
                    const shard = known[key];
                    known[key] = undefined;
                    return shard?.key === key ? shard : fetchShard(key);
                }
                function readPlace(shard, queue, place) {
                    const raw = redis.call("HGET", shard.key, queue.name + digits(place));
                    if (raw === false)
                        return undefined;
                    const [since] = string.match(raw, "^(%d+)|");
                    if (since === undefined)
                        unreadable();
                    return { since: exact(since), id: cut(raw, since.length + 1, raw.length) };
                }
                function waited(shard, queue, otherwiseSince) {
                    if (queue.size === 0)
                        return 0;
                    return Math.max(now() - (readPlace(shard, queue, queue.head)?.since ?? otherwiseSince), 0);
                }
                function leaseLeft(shard) {
                    return Math.max(shard.leaseEnds - now(), 0);
                }
                function inspect(key) {
                    const shard = readShard(key);
                    const { pending, aside } = shard;
                    return [
                        pending.size,
                        aside.size,
                        shard.bytes,
                        waited(shard, pending, now()),
                        waited(shard, aside, 0),
                        leaseLeft(shard),
                        pending.head,
                        pending.tail,
                        shard.deferrals,
                    ];
                }
                let current = 1;
                function run(KEYS, ARGV, count) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 0 + 1;
                        KEYS.set(index, inspect(KEYS.get(index)));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG behind.inspect: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 0 + count * 0) {
                        return { err: "BADARG behind.inspect: expected 0 shared argument(s), then 0 for each key" };
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("behind.inspect", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "3fea065e828bf5b1943457ae5e7a096de86f7ac1": { name: "behind.listAside", run(KEYS, ARGV) {
                const known = {};
                function fetchShard(key) {
                    const raw = redis.pcall("HGET", key, "state");
                    if ((raw === false || isError(raw)) && redis.call("TYPE", key).ok !== "none")
                        unreadable();
                    const [version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner] = string.match(raw === false ? EMPTY_STATE : raw, STATE);
                    if (owner === undefined)
                        unreadable();
                    return {
                        key,
                        lastVersion: exact(version),
                        bytes: exact(bytes),
                        deferrals: exact(deferrals),
                        pending: { name: "p", size: exact(size), head: exact(head), tail: exact(tail) },
                        aside: { name: "a", size: exact(asideSize), head: exact(asideHead), tail: exact(asideTail) },
                        leaseEnds: exact(leaseEnds),
                        owner,
                        lacksNotes: false,
                    };
                }
                function readShard(key) {
                    const shard = known[key];
                    known[key] = undefined;
                    return shard?.key === key ? shard : fetchShard(key);
                }
                function readPlace(shard, queue, place) {
                    const raw = redis.call("HGET", shard.key, queue.name + digits(place));
                    if (raw === false)
                        return undefined;
                    const [since] = string.match(raw, "^(%d+)|");
                    if (since === undefined)
                        unreadable();
                    return { since: exact(since), id: cut(raw, since.length + 1, raw.length) };
                }
                function readRow(shard, id) {
                    const raw = redis.call("HGET", shard.key, "k:" + id);
                    if (raw === false)
                        return undefined;
                    const [header, version, queue, place, keyType, token, schema, failure] = string.match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)");
                    if (header === undefined)
                        unreadable();
                    return {
                        id,
                        version: exact(version),
                        queue: queue,
                        place: exact(place),
                        keyType: keyType,
                        token: token,
                        schema: schema,
                        failure: failure,
                        payload: cut(raw, header.length, raw.length),
                    };
                }
                function walk(shard, queue, from, visit) {
                    let at = Math.max(from, queue.head);
                    let empty = 0;
                    while (at < queue.tail && empty < MOST_EMPTY) {
                        const place = readPlace(shard, queue, at);
                        if (place === undefined)
                            empty++;
                        else if (!visit(readRow(shard, place.id) ?? unreadable(), place.since))
                            break;
                        at++;
                    }
                    return at;
                }
                function listAside(key, cursor) {
                    const shard = readShard(key);
                    const rows = [];
                    let bytes = 0;
                    const reached = walk(shard, shard.aside, cursor, (row) => {
                        if (rows.length >= PAGE_ROWS || bytes >= PAGE_BYTES)
                            return false;
                        bytes += sizeOf(row);
                        rows.push(replyOf(row));
                        return true;
                    });
                    return [reached < shard.aside.tail ? reached : 0, rows];
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let cursor = ARGV.get(at);
                        KEYS.set(index, listAside(KEYS.get(index), cursor));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG behind.listAside: expected 1 to 1000 keys" };
                    let stride = 1;
                    if (ARGV.length() !== 0 + count * 1) {
                        if (ARGV.length() !== 2 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG behind.listAside: expected 0 shared argument(s), then 1 for each key" };
                        stride = 0;
                    }
                    let cursor, cursorText;
                    for (const at of $range(1, (count - 1) * stride + 1, 1)) {
                        if (ARGV.get(at) !== cursorText) {
                            cursorText = ARGV.get(at);
                            cursor = cursorText;
                            cursor = asCount(cursor);
                            if (cursor === undefined)
                                return { err: "BADARG behind.listAside: cursor must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at, cursor);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("behind.listAside", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "e87b11746bfa28342e8e790123785c0f43dfbbbc": { name: "behind.peek", run(KEYS, ARGV) {
                function readRow(shard, id) {
                    const raw = redis.call("HGET", shard.key, "k:" + id);
                    if (raw === false)
                        return undefined;
                    const [header, version, queue, place, keyType, token, schema, failure] = string.match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)");
                    if (header === undefined)
                        unreadable();
                    return {
                        id,
                        version: exact(version),
                        queue: queue,
                        place: exact(place),
                        keyType: keyType,
                        token: token,
                        schema: schema,
                        failure: failure,
                        payload: cut(raw, header.length, raw.length),
                    };
                }
                const known = {};
                function fetchShard(key) {
                    const raw = redis.pcall("HGET", key, "state");
                    if ((raw === false || isError(raw)) && redis.call("TYPE", key).ok !== "none")
                        unreadable();
                    const [version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner] = string.match(raw === false ? EMPTY_STATE : raw, STATE);
                    if (owner === undefined)
                        unreadable();
                    return {
                        key,
                        lastVersion: exact(version),
                        bytes: exact(bytes),
                        deferrals: exact(deferrals),
                        pending: { name: "p", size: exact(size), head: exact(head), tail: exact(tail) },
                        aside: { name: "a", size: exact(asideSize), head: exact(asideHead), tail: exact(asideTail) },
                        leaseEnds: exact(leaseEnds),
                        owner,
                        lacksNotes: false,
                    };
                }
                function readShard(key) {
                    const shard = known[key];
                    known[key] = undefined;
                    return shard?.key === key ? shard : fetchShard(key);
                }
                function viewShard(key) {
                    const shard = readShard(key);
                    known[key] = shard;
                    return shard;
                }
                function peek(key, id) {
                    const row = readRow(viewShard(key), id);
                    return row === undefined ? false : replyOf(row);
                }
                let current = 1;
                function run(KEYS, ARGV, count) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 1 + 1;
                        let id = ARGV.get(at);
                        KEYS.set(index, peek(KEYS.get(index), id));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG behind.peek: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 0 + count * 1) {
                        return { err: "BADARG behind.peek: expected 0 shared argument(s), then 1 for each key" };
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("behind.peek", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "f30fe1fb2b84e064e5e205637d225b663a8e5eda": { name: "behind.put", run(KEYS, ARGV) {
                const known = {};
                function fetchShard(key) {
                    const raw = redis.pcall("HGET", key, "state");
                    if ((raw === false || isError(raw)) && redis.call("TYPE", key).ok !== "none")
                        unreadable();
                    const [version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner] = string.match(raw === false ? EMPTY_STATE : raw, STATE);
                    if (owner === undefined)
                        unreadable();
                    return {
                        key,
                        lastVersion: exact(version),
                        bytes: exact(bytes),
                        deferrals: exact(deferrals),
                        pending: { name: "p", size: exact(size), head: exact(head), tail: exact(tail) },
                        aside: { name: "a", size: exact(asideSize), head: exact(asideHead), tail: exact(asideTail) },
                        leaseEnds: exact(leaseEnds),
                        owner,
                        lacksNotes: false,
                    };
                }
                function readShard(key) {
                    const shard = known[key];
                    known[key] = undefined;
                    return shard?.key === key ? shard : fetchShard(key);
                }
                function readRow(shard, id) {
                    const raw = redis.call("HGET", shard.key, "k:" + id);
                    if (raw === false)
                        return undefined;
                    const [header, version, queue, place, keyType, token, schema, failure] = string.match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)");
                    if (header === undefined)
                        unreadable();
                    return {
                        id,
                        version: exact(version),
                        queue: queue,
                        place: exact(place),
                        keyType: keyType,
                        token: token,
                        schema: schema,
                        failure: failure,
                        payload: cut(raw, header.length, raw.length),
                    };
                }
                function saveRow(shard, row) {
                    redis.call("HSET", shard.key, "k:" + row.id, textOfRow(row));
                }
                function enqueue(shard, queue, row, since) {
                    row.queue = queue.name;
                    row.place = queue.tail;
                    const waiting = `${since === undefined ? nowDigits() : digits(since)}|${row.id}`;
                    redis.call("HSET", shard.key, "k:" + row.id, textOfRow(row), queue.name + digits(row.place), waiting);
                    queue.tail++;
                    queue.size++;
                }
                function readNotes(shard) {
                    const raw = !shard.lacksNotes && redis.call("HGET", shard.key, "notes");
                    shard.lacksNotes = raw === false;
                    if (raw === false)
                        return undefined;
                    const [departures, head, tail] = string.match(raw, "^(%d+),(%d+),(%d+)$");
                    if (tail === undefined)
                        unreadable();
                    return { departures: exact(departures), head: exact(head), tail: exact(tail) };
                }
                function parseNote(shard, field) {
                    const raw = redis.call("HGET", shard.key, field);
                    if (raw === false)
                        return undefined;
                    const [place, text] = string.match(raw, "^(%d+),(.*)$");
                    if (text === undefined)
                        unreadable();
                    return ["n" + place, text];
                }
                function dropNote(shard, field) {
                    const note = parseNote(shard, field);
                    if (note !== undefined)
                        redis.call("HDEL", shard.key, field, note[0]);
                }
                function noteDeparture(shard, id) {
                    const notes = readNotes(shard);
                    if (notes === undefined)
                        return;
                    notes.departures++;
                    dropNote(shard, reservationOf(id));
                    redis.call("HSET", shard.key, "notes", textOf(notes));
                }
                function trim(shard, queue) {
                    if (queue.size === 0)
                        queue.head = queue.tail;
                    const end = Math.min(queue.tail - queue.size, queue.head + MOST_EMPTY);
                    while (queue.head < end && redis.call("HEXISTS", shard.key, queue.name + digits(queue.head)) === 0) {
                        queue.head++;
                    }
                }
                function dequeue(shard, row) {
                    const queue = row.queue === "p" ? shard.pending : shard.aside;
                    redis.call("HDEL", shard.key, queue.name + digits(row.place));
                    queue.size = Math.max(queue.size - 1, 0);
                    if (row.queue === "p")
                        noteDeparture(shard, row.id);
                    const wasFirst = row.place === queue.head;
                    if (wasFirst)
                        queue.head++;
                    if (wasFirst || queue.size === 0)
                        trim(shard, queue);
                }
                function saveShard(shard) {
                    stateFormat ??= `1,${string.rep(string.format("%d", 1e12).length > 11 ? "%d," : "%.0f,", 10)}%s`;
                    const { pending, aside } = shard;
                    const state = string.format(stateFormat, shard.lastVersion, shard.bytes, shard.deferrals, pending.size, pending.head, pending.tail, aside.size, aside.head, aside.tail, shard.leaseEnds, shard.owner);
                    redis.call("HSET", shard.key, "state", state);
                    known[shard.key] = shard;
                }
                function queueChange(shard, before, id, keyType, token, payload, settings) {
                    const version = Math.max(shard.lastVersion + 1, nowMicros());
                    const schema = settings.schema ?? "";
                    const place = before?.place ?? 0;
                    const row = { id, version, queue: "p", place, keyType, token, schema, failure: "", payload };
                    const growth = sizeOf(row) - (before === undefined ? 0 : sizeOf(before));
                    const others = shard.pending.size + shard.aside.size - (before === undefined ? 0 : 1);
                    if (before === undefined && others >= settings.mostRows)
                        return 0;
                    if (growth > 0 && others > 0 && shard.bytes + growth > settings.mostBytes)
                        return 0;
                    if (before?.queue === "p")
                        saveRow(shard, row);
                    else
                        enqueue(shard, shard.pending, row);
                    if (before?.queue === "a")
                        dequeue(shard, before);
                    shard.lastVersion = version;
                    shard.bytes = Math.max(shard.bytes + growth, 0);
                    saveShard(shard);
                    return version;
                }
                function put(key, id, keyType, token, payload, settings) {
                    if (id === "")
                        refuse("id must not be empty");
                    const shard = readShard(key);
                    const before = readRow(shard, id);
                    if (before !== undefined && before.token === token)
                        return ["queued", before.version];
                    if (now() > settings.deadline)
                        return ["late"];
                    const version = queueChange(shard, before, id, keyType, token, payload, settings);
                    return version === 0 ? ["full"] : ["queued", version];
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride, deadline, schema, mostRows, mostBytes) {
                    const settings = { deadline: deadline, schema: schema, mostRows: mostRows, mostBytes: mostBytes };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 5;
                        let id = ARGV.get(stride === 0 && index > 1 ? (index - 2) * 2 + 9 : at);
                        let keyType = ARGV.get(at + 1);
                        let token = ARGV.get(at + 2);
                        let payload = ARGV.get(stride === 0 && index > 1 ? (index - 2) * 2 + 10 : at + 3);
                        KEYS.set(index, put(KEYS.get(index), id, keyType, token, payload, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG behind.put: expected 1 to 1000 keys" };
                    let stride = 4;
                    if (ARGV.length() !== 4 + count * 4) {
                        if (ARGV.length() !== 9 + (count - 1) * 2 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG behind.put: expected 4 shared argument(s), then 4 for each key" };
                        stride = 0;
                    }
                    let deadline = ARGV.get(1);
                    deadline = asDeadline(deadline);
                    if (deadline === undefined)
                        return { err: "BADARG behind.put: deadline must be whole milliseconds since 1970 on Redis's clock, up to 2^53 - 1 for \"never\"" };
                    let schema = ARGV.get(2);
                    if (schema === "")
                        schema = undefined;
                    else {
                        schema = asLabel(schema);
                        if (schema === undefined)
                            return { err: "BADARG behind.put: schema must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`" };
                    }
                    let mostRows = ARGV.get(3);
                    mostRows = asCount(mostRows);
                    if (mostRows === undefined)
                        return { err: "BADARG behind.put: mostRows must be a whole number from 0 to 2^53 - 1" };
                    let mostBytes = ARGV.get(4);
                    mostBytes = asCount(mostBytes);
                    if (mostBytes === undefined)
                        return { err: "BADARG behind.put: mostBytes must be a whole number from 0 to 2^53 - 1" };
                    let keyType, keyTypeText;
                    let token, tokenText;
                    for (const at of $range(5, (count - 1) * stride + 5, 4)) {
                        if (ARGV.get(at + 1) !== keyTypeText) {
                            keyTypeText = ARGV.get(at + 1);
                            keyType = keyTypeText;
                            if (keyType !== "bigint" && keyType !== "number" && keyType !== "string")
                                return { err: "BADARG behind.put: keyType must be one of bigint, number, string" };
                        }
                        if (ARGV.get(at + 2) !== tokenText) {
                            tokenText = ARGV.get(at + 2);
                            token = tokenText;
                            token = asToken(token);
                            if (token === undefined)
                                return { err: "BADARG behind.put: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, deadline, schema, mostRows, mostBytes);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("behind.put", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "d157ae7a55e35db160366b80523f7760230bf3a9": { name: "behind.renew", run(KEYS, ARGV) {
                const known = {};
                function fetchShard(key) {
                    const raw = redis.pcall("HGET", key, "state");
                    if ((raw === false || isError(raw)) && redis.call("TYPE", key).ok !== "none")
                        unreadable();
                    const [version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner] = string.match(raw === false ? EMPTY_STATE : raw, STATE);
                    if (owner === undefined)
                        unreadable();
                    return {
                        key,
                        lastVersion: exact(version),
                        bytes: exact(bytes),
                        deferrals: exact(deferrals),
                        pending: { name: "p", size: exact(size), head: exact(head), tail: exact(tail) },
                        aside: { name: "a", size: exact(asideSize), head: exact(asideHead), tail: exact(asideTail) },
                        leaseEnds: exact(leaseEnds),
                        owner,
                        lacksNotes: false,
                    };
                }
                function readShard(key) {
                    const shard = known[key];
                    known[key] = undefined;
                    return shard?.key === key ? shard : fetchShard(key);
                }
                function allowWhenFull(shard) {
                    redis.call("HDEL", shard.key, "");
                }
                function saveShard(shard) {
                    stateFormat ??= `1,${string.rep(string.format("%d", 1e12).length > 11 ? "%d," : "%.0f,", 10)}%s`;
                    const { pending, aside } = shard;
                    const state = string.format(stateFormat, shard.lastVersion, shard.bytes, shard.deferrals, pending.size, pending.head, pending.tail, aside.size, aside.head, aside.tail, shard.leaseEnds, shard.owner);
                    redis.call("HSET", shard.key, "state", state);
                    known[shard.key] = shard;
                }
                function renew(key, owner, leaseFor) {
                    const shard = readShard(key);
                    if (shard.owner !== owner)
                        return "lost";
                    shard.leaseEnds = leaseFor === 0 ? 0 : now() + leaseFor;
                    if (leaseFor === 0)
                        shard.owner = "";
                    allowWhenFull(shard);
                    saveShard(shard);
                    return leaseFor === 0 ? "released" : "renewed";
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let owner = ARGV.get(at);
                        let leaseFor = ARGV.get(at + 1);
                        KEYS.set(index, renew(KEYS.get(index), owner, leaseFor));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG behind.renew: expected 1 to 1000 keys" };
                    let stride = 2;
                    if (ARGV.length() !== 0 + count * 2) {
                        if (ARGV.length() !== 3 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG behind.renew: expected 0 shared argument(s), then 2 for each key" };
                        stride = 0;
                    }
                    let owner, ownerText;
                    let leaseFor, leaseForText;
                    for (const at of $range(1, (count - 1) * stride + 1, 2)) {
                        if (ARGV.get(at) !== ownerText) {
                            ownerText = ARGV.get(at);
                            owner = ownerText;
                            owner = asToken(owner);
                            if (owner === undefined)
                                return { err: "BADARG behind.renew: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== leaseForText) {
                            leaseForText = ARGV.get(at + 1);
                            leaseFor = leaseForText;
                            leaseFor = asMillis(leaseFor);
                            if (leaseFor === undefined)
                                return { err: "BADARG behind.renew: leaseFor must be whole milliseconds, from 0 to ten years" };
                        }
                        ARGV.set(at + 1, leaseFor);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("behind.renew", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "bec6688a4394d18722497f7bfff864f3bb7b6829": { name: "behind.reserve", run(KEYS, ARGV) {
                const known = {};
                function fetchShard(key) {
                    const raw = redis.pcall("HGET", key, "state");
                    if ((raw === false || isError(raw)) && redis.call("TYPE", key).ok !== "none")
                        unreadable();
                    const [version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner] = string.match(raw === false ? EMPTY_STATE : raw, STATE);
                    if (owner === undefined)
                        unreadable();
                    return {
                        key,
                        lastVersion: exact(version),
                        bytes: exact(bytes),
                        deferrals: exact(deferrals),
                        pending: { name: "p", size: exact(size), head: exact(head), tail: exact(tail) },
                        aside: { name: "a", size: exact(asideSize), head: exact(asideHead), tail: exact(asideTail) },
                        leaseEnds: exact(leaseEnds),
                        owner,
                        lacksNotes: false,
                    };
                }
                function readShard(key) {
                    const shard = known[key];
                    known[key] = undefined;
                    return shard?.key === key ? shard : fetchShard(key);
                }
                function viewShard(key) {
                    const shard = readShard(key);
                    known[key] = shard;
                    return shard;
                }
                function readRow(shard, id) {
                    const raw = redis.call("HGET", shard.key, "k:" + id);
                    if (raw === false)
                        return undefined;
                    const [header, version, queue, place, keyType, token, schema, failure] = string.match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)");
                    if (header === undefined)
                        unreadable();
                    return {
                        id,
                        version: exact(version),
                        queue: queue,
                        place: exact(place),
                        keyType: keyType,
                        token: token,
                        schema: schema,
                        failure: failure,
                        payload: cut(raw, header.length, raw.length),
                    };
                }
                function saveShard(shard) {
                    stateFormat ??= `1,${string.rep(string.format("%d", 1e12).length > 11 ? "%d," : "%.0f,", 10)}%s`;
                    const { pending, aside } = shard;
                    const state = string.format(stateFormat, shard.lastVersion, shard.bytes, shard.deferrals, pending.size, pending.head, pending.tail, aside.size, aside.head, aside.tail, shard.leaseEnds, shard.owner);
                    redis.call("HSET", shard.key, "state", state);
                    known[shard.key] = shard;
                }
                function parseNote(shard, field) {
                    const raw = redis.call("HGET", shard.key, field);
                    if (raw === false)
                        return undefined;
                    const [place, text] = string.match(raw, "^(%d+),(.*)$");
                    if (text === undefined)
                        unreadable();
                    return ["n" + place, text];
                }
                function readNote(shard, field) {
                    return parseNote(shard, field)?.[1] ?? "";
                }
                function barsOf(shard, id, except) {
                    let bars = "";
                    let latest = 0;
                    for (const [token, endsAt] of string.gmatch(readNote(shard, "w:" + id), "([%w_-]+):(%d+),")) {
                        if (token !== except && exact(endsAt) > now()) {
                            bars += `${token}:${endsAt},`;
                            latest = Math.max(latest, exact(endsAt));
                        }
                    }
                    return [bars, latest];
                }
                function readNotes(shard) {
                    const raw = !shard.lacksNotes && redis.call("HGET", shard.key, "notes");
                    shard.lacksNotes = raw === false;
                    if (raw === false)
                        return undefined;
                    const [departures, head, tail] = string.match(raw, "^(%d+),(%d+),(%d+)$");
                    if (tail === undefined)
                        unreadable();
                    return { departures: exact(departures), head: exact(head), tail: exact(tail) };
                }
                function dropNote(shard, field) {
                    const note = parseNote(shard, field);
                    if (note !== undefined)
                        redis.call("HDEL", shard.key, field, note[0]);
                }
                function sweep(shard, notes) {
                    const end = Math.min(notes.tail, notes.head + PLACES_PER_SWEEP);
                    while (notes.head < end) {
                        const place = "n" + digits(notes.head);
                        const raw = redis.call("HGET", shard.key, place);
                        if (raw !== false) {
                            const [endsAt, field] = string.match(raw, "^(%d+)|(.*)$");
                            if (field === undefined)
                                unreadable();
                            if (exact(endsAt) > now())
                                return;
                            redis.call("HDEL", shard.key, field, place);
                        }
                        notes.head++;
                    }
                }
                function writeNote(shard, field, text, endsAt) {
                    const notes = readNotes(shard) ?? { departures: 0, head: 0, tail: 0 };
                    shard.lacksNotes = false;
                    dropNote(shard, field);
                    sweep(shard, notes);
                    const place = digits(notes.tail);
                    notes.tail++;
                    const [note, finder] = [`${place},${text}`, `${digits(endsAt)}|${field}`];
                    redis.call("HSET", shard.key, field, note, "n" + place, finder, "notes", textOf(notes));
                }
                function reservationText(shard, token) {
                    const { tail, size } = shard.pending;
                    return `${token},${digits(tail - size - (readNotes(shard)?.departures ?? 0))}`;
                }
                function reserve(key, id, token, keepFor) {
                    if (id === "")
                        refuse("id must not be empty");
                    const shard = viewShard(key);
                    const row = readRow(shard, id);
                    const field = receiptOf(id);
                    let receipt = redis.call("HGET", key, field);
                    if (receipt === false && keepFor > 0) {
                        receipt = "." + token;
                        saveShard(shard);
                        redis.call("HSET", key, field, receipt);
                    }
                    if (receipt === false)
                        receipt = "";
                    if (barsOf(shard, id, "")[0] !== "")
                        return ["barred", receipt];
                    if (row !== undefined)
                        return ["pending", receipt, replyOf(row)];
                    if (keepFor > 0)
                        writeNote(shard, reservationOf(id), reservationText(shard, token), now() + keepFor);
                    return ["load", receipt];
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let id = ARGV.get(stride === 0 && index > 1 ? (index - 2) * 1 + 4 : at);
                        let token = ARGV.get(at + 1);
                        let keepFor = ARGV.get(at + 2);
                        KEYS.set(index, reserve(KEYS.get(index), id, token, keepFor));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG behind.reserve: expected 1 to 1000 keys" };
                    let stride = 3;
                    if (ARGV.length() !== 0 + count * 3) {
                        if (ARGV.length() !== 4 + (count - 1) * 1 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG behind.reserve: expected 0 shared argument(s), then 3 for each key" };
                        stride = 0;
                    }
                    let token, tokenText;
                    let keepFor, keepForText;
                    for (const at of $range(1, (count - 1) * stride + 1, 3)) {
                        if (ARGV.get(at + 1) !== tokenText) {
                            tokenText = ARGV.get(at + 1);
                            token = tokenText;
                            token = asToken(token);
                            if (token === undefined)
                                return { err: "BADARG behind.reserve: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 2) !== keepForText) {
                            keepForText = ARGV.get(at + 2);
                            keepFor = keepForText;
                            keepFor = asMillis(keepFor);
                            if (keepFor === undefined)
                                return { err: "BADARG behind.reserve: keepFor must be whole milliseconds, from 0 to ten years" };
                        }
                        ARGV.set(at + 2, keepFor);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("behind.reserve", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "5e59cea0ee0e7a0dd38682de370343940cdbf987": { name: "behind.retry", run(KEYS, ARGV) {
                const known = {};
                function fetchShard(key) {
                    const raw = redis.pcall("HGET", key, "state");
                    if ((raw === false || isError(raw)) && redis.call("TYPE", key).ok !== "none")
                        unreadable();
                    const [version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner] = string.match(raw === false ? EMPTY_STATE : raw, STATE);
                    if (owner === undefined)
                        unreadable();
                    return {
                        key,
                        lastVersion: exact(version),
                        bytes: exact(bytes),
                        deferrals: exact(deferrals),
                        pending: { name: "p", size: exact(size), head: exact(head), tail: exact(tail) },
                        aside: { name: "a", size: exact(asideSize), head: exact(asideHead), tail: exact(asideTail) },
                        leaseEnds: exact(leaseEnds),
                        owner,
                        lacksNotes: false,
                    };
                }
                function readShard(key) {
                    const shard = known[key];
                    known[key] = undefined;
                    return shard?.key === key ? shard : fetchShard(key);
                }
                function readRow(shard, id) {
                    const raw = redis.call("HGET", shard.key, "k:" + id);
                    if (raw === false)
                        return undefined;
                    const [header, version, queue, place, keyType, token, schema, failure] = string.match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)");
                    if (header === undefined)
                        unreadable();
                    return {
                        id,
                        version: exact(version),
                        queue: queue,
                        place: exact(place),
                        keyType: keyType,
                        token: token,
                        schema: schema,
                        failure: failure,
                        payload: cut(raw, header.length, raw.length),
                    };
                }
                function readNotes(shard) {
                    const raw = !shard.lacksNotes && redis.call("HGET", shard.key, "notes");
                    shard.lacksNotes = raw === false;
                    if (raw === false)
                        return undefined;
                    const [departures, head, tail] = string.match(raw, "^(%d+),(%d+),(%d+)$");
                    if (tail === undefined)
                        unreadable();
                    return { departures: exact(departures), head: exact(head), tail: exact(tail) };
                }
                function parseNote(shard, field) {
                    const raw = redis.call("HGET", shard.key, field);
                    if (raw === false)
                        return undefined;
                    const [place, text] = string.match(raw, "^(%d+),(.*)$");
                    if (text === undefined)
                        unreadable();
                    return ["n" + place, text];
                }
                function dropNote(shard, field) {
                    const note = parseNote(shard, field);
                    if (note !== undefined)
                        redis.call("HDEL", shard.key, field, note[0]);
                }
                function noteDeparture(shard, id) {
                    const notes = readNotes(shard);
                    if (notes === undefined)
                        return;
                    notes.departures++;
                    dropNote(shard, reservationOf(id));
                    redis.call("HSET", shard.key, "notes", textOf(notes));
                }
                function trim(shard, queue) {
                    if (queue.size === 0)
                        queue.head = queue.tail;
                    const end = Math.min(queue.tail - queue.size, queue.head + MOST_EMPTY);
                    while (queue.head < end && redis.call("HEXISTS", shard.key, queue.name + digits(queue.head)) === 0) {
                        queue.head++;
                    }
                }
                function dequeue(shard, row) {
                    const queue = row.queue === "p" ? shard.pending : shard.aside;
                    redis.call("HDEL", shard.key, queue.name + digits(row.place));
                    queue.size = Math.max(queue.size - 1, 0);
                    if (row.queue === "p")
                        noteDeparture(shard, row.id);
                    const wasFirst = row.place === queue.head;
                    if (wasFirst)
                        queue.head++;
                    if (wasFirst || queue.size === 0)
                        trim(shard, queue);
                }
                function enqueue(shard, queue, row, since) {
                    row.queue = queue.name;
                    row.place = queue.tail;
                    const waiting = `${since === undefined ? nowDigits() : digits(since)}|${row.id}`;
                    redis.call("HSET", shard.key, "k:" + row.id, textOfRow(row), queue.name + digits(row.place), waiting);
                    queue.tail++;
                    queue.size++;
                }
                function moveToBack(shard, queue, row, since) {
                    dequeue(shard, row);
                    enqueue(shard, queue, row, since);
                }
                function saveShard(shard) {
                    stateFormat ??= `1,${string.rep(string.format("%d", 1e12).length > 11 ? "%d," : "%.0f,", 10)}%s`;
                    const { pending, aside } = shard;
                    const state = string.format(stateFormat, shard.lastVersion, shard.bytes, shard.deferrals, pending.size, pending.head, pending.tail, aside.size, aside.head, aside.tail, shard.leaseEnds, shard.owner);
                    redis.call("HSET", shard.key, "state", state);
                    known[shard.key] = shard;
                }
                function retry(key, id) {
                    const shard = readShard(key);
                    const row = readRow(shard, id);
                    if (row === undefined || row.queue !== "a")
                        return "not-aside";
                    moveToBack(shard, shard.pending, row);
                    saveShard(shard);
                    return "queued";
                }
                let current = 1;
                function run(KEYS, ARGV, count) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 1 + 1;
                        let id = ARGV.get(at);
                        KEYS.set(index, retry(KEYS.get(index), id));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG behind.retry: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 0 + count * 1) {
                        return { err: "BADARG behind.retry: expected 0 shared argument(s), then 1 for each key" };
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("behind.retry", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "86acd55cca550e212da8ae2d0dd4d6f956923e68": { name: "behind.settle", run(KEYS, ARGV) {
                const known = {};
                function fetchShard(key) {
                    const raw = redis.pcall("HGET", key, "state");
                    if ((raw === false || isError(raw)) && redis.call("TYPE", key).ok !== "none")
                        unreadable();
                    const [version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner] = string.match(raw === false ? EMPTY_STATE : raw, STATE);
                    if (owner === undefined)
                        unreadable();
                    return {
                        key,
                        lastVersion: exact(version),
                        bytes: exact(bytes),
                        deferrals: exact(deferrals),
                        pending: { name: "p", size: exact(size), head: exact(head), tail: exact(tail) },
                        aside: { name: "a", size: exact(asideSize), head: exact(asideHead), tail: exact(asideTail) },
                        leaseEnds: exact(leaseEnds),
                        owner,
                        lacksNotes: false,
                    };
                }
                function readShard(key) {
                    const shard = known[key];
                    known[key] = undefined;
                    return shard?.key === key ? shard : fetchShard(key);
                }
                function readRow(shard, id) {
                    const raw = redis.call("HGET", shard.key, "k:" + id);
                    if (raw === false)
                        return undefined;
                    const [header, version, queue, place, keyType, token, schema, failure] = string.match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)");
                    if (header === undefined)
                        unreadable();
                    return {
                        id,
                        version: exact(version),
                        queue: queue,
                        place: exact(place),
                        keyType: keyType,
                        token: token,
                        schema: schema,
                        failure: failure,
                        payload: cut(raw, header.length, raw.length),
                    };
                }
                function readNotes(shard) {
                    const raw = !shard.lacksNotes && redis.call("HGET", shard.key, "notes");
                    shard.lacksNotes = raw === false;
                    if (raw === false)
                        return undefined;
                    const [departures, head, tail] = string.match(raw, "^(%d+),(%d+),(%d+)$");
                    if (tail === undefined)
                        unreadable();
                    return { departures: exact(departures), head: exact(head), tail: exact(tail) };
                }
                function parseNote(shard, field) {
                    const raw = redis.call("HGET", shard.key, field);
                    if (raw === false)
                        return undefined;
                    const [place, text] = string.match(raw, "^(%d+),(.*)$");
                    if (text === undefined)
                        unreadable();
                    return ["n" + place, text];
                }
                function dropNote(shard, field) {
                    const note = parseNote(shard, field);
                    if (note !== undefined)
                        redis.call("HDEL", shard.key, field, note[0]);
                }
                function noteDeparture(shard, id) {
                    const notes = readNotes(shard);
                    if (notes === undefined)
                        return;
                    notes.departures++;
                    dropNote(shard, reservationOf(id));
                    redis.call("HSET", shard.key, "notes", textOf(notes));
                }
                function trim(shard, queue) {
                    if (queue.size === 0)
                        queue.head = queue.tail;
                    const end = Math.min(queue.tail - queue.size, queue.head + MOST_EMPTY);
                    while (queue.head < end && redis.call("HEXISTS", shard.key, queue.name + digits(queue.head)) === 0) {
                        queue.head++;
                    }
                }
                function dequeue(shard, row) {
                    const queue = row.queue === "p" ? shard.pending : shard.aside;
                    redis.call("HDEL", shard.key, queue.name + digits(row.place));
                    queue.size = Math.max(queue.size - 1, 0);
                    if (row.queue === "p")
                        noteDeparture(shard, row.id);
                    const wasFirst = row.place === queue.head;
                    if (wasFirst)
                        queue.head++;
                    if (wasFirst || queue.size === 0)
                        trim(shard, queue);
                }
                function removeRow(shard, row) {
                    dequeue(shard, row);
                    redis.call("HDEL", shard.key, "k:" + row.id);
                    shard.bytes = Math.max(shard.bytes - sizeOf(row), 0);
                }
                function enqueue(shard, queue, row, since) {
                    row.queue = queue.name;
                    row.place = queue.tail;
                    const waiting = `${since === undefined ? nowDigits() : digits(since)}|${row.id}`;
                    redis.call("HSET", shard.key, "k:" + row.id, textOfRow(row), queue.name + digits(row.place), waiting);
                    queue.tail++;
                    queue.size++;
                }
                function moveToBack(shard, queue, row, since) {
                    dequeue(shard, row);
                    enqueue(shard, queue, row, since);
                }
                function readPlace(shard, queue, place) {
                    const raw = redis.call("HGET", shard.key, queue.name + digits(place));
                    if (raw === false)
                        return undefined;
                    const [since] = string.match(raw, "^(%d+)|");
                    if (since === undefined)
                        unreadable();
                    return { since: exact(since), id: cut(raw, since.length + 1, raw.length) };
                }
                function saveShard(shard) {
                    stateFormat ??= `1,${string.rep(string.format("%d", 1e12).length > 11 ? "%d," : "%.0f,", 10)}%s`;
                    const { pending, aside } = shard;
                    const state = string.format(stateFormat, shard.lastVersion, shard.bytes, shard.deferrals, pending.size, pending.head, pending.tail, aside.size, aside.head, aside.tail, shard.leaseEnds, shard.owner);
                    redis.call("HSET", shard.key, "state", state);
                    known[shard.key] = shard;
                }
                function settle(key, owner, id, version, outcome, failure) {
                    if (outcome === "aside" && failure === undefined)
                        refuse("failure must be given with aside");
                    const shard = readShard(key);
                    const row = readRow(shard, id);
                    if (row === undefined)
                        return "gone";
                    const current = row.version === version;
                    if (current && outcome === "flushed") {
                        removeRow(shard, row);
                    }
                    else if (shard.owner !== owner) {
                        return current ? "lost" : "superseded";
                    }
                    else if (current && outcome === "aside") {
                        row.failure = failure;
                        moveToBack(shard, shard.aside, row);
                    }
                    else if (row.queue === "p") {
                        const since = outcome === "flushed" ? undefined : readPlace(shard, shard.pending, row.place)?.since;
                        if (outcome !== "flushed")
                            shard.deferrals++;
                        moveToBack(shard, shard.pending, row, since);
                    }
                    saveShard(shard);
                    return current ? "settled" : "superseded";
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let owner = ARGV.get(at);
                        let id = ARGV.get(stride === 0 && index > 1 ? (index - 2) * 1 + 6 : at + 1);
                        let version = ARGV.get(at + 2);
                        let outcome = ARGV.get(at + 3);
                        let failure = ARGV.get(at + 4);
                        if (failure === "")
                            failure = undefined;
                        KEYS.set(index, settle(KEYS.get(index), owner, id, version, outcome, failure));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG behind.settle: expected 1 to 1000 keys" };
                    let stride = 5;
                    if (ARGV.length() !== 0 + count * 5) {
                        if (ARGV.length() !== 6 + (count - 1) * 1 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG behind.settle: expected 0 shared argument(s), then 5 for each key" };
                        stride = 0;
                    }
                    let owner, ownerText;
                    let version, versionText;
                    let outcome, outcomeText;
                    let failure, failureText;
                    for (const at of $range(1, (count - 1) * stride + 1, 5)) {
                        if (ARGV.get(at) !== ownerText) {
                            ownerText = ARGV.get(at);
                            owner = ownerText;
                            owner = asToken(owner);
                            if (owner === undefined)
                                return { err: "BADARG behind.settle: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 2) !== versionText) {
                            versionText = ARGV.get(at + 2);
                            version = versionText;
                            version = asCount(version);
                            if (version === undefined)
                                return { err: "BADARG behind.settle: version must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at + 2, version);
                        if (ARGV.get(at + 3) !== outcomeText) {
                            outcomeText = ARGV.get(at + 3);
                            outcome = outcomeText;
                            if (outcome !== "aside" && outcome !== "deferred" && outcome !== "flushed")
                                return { err: "BADARG behind.settle: outcome must be one of aside, deferred, flushed" };
                        }
                        if (ARGV.get(at + 4) !== failureText) {
                            failureText = ARGV.get(at + 4);
                            failure = failureText;
                            if (failure === "")
                                failure = undefined;
                            else {
                                failure = asLabel(failure);
                                if (failure === undefined)
                                    return { err: "BADARG behind.settle: failure must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`" };
                            }
                        }
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("behind.settle", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "43c93eb3192ec0fd26ba345c97d616b1eae16657": { name: "behind.take", run(KEYS, ARGV) {
                const known = {};
                function fetchShard(key) {
                    const raw = redis.pcall("HGET", key, "state");
                    if ((raw === false || isError(raw)) && redis.call("TYPE", key).ok !== "none")
                        unreadable();
                    const [version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner] = string.match(raw === false ? EMPTY_STATE : raw, STATE);
                    if (owner === undefined)
                        unreadable();
                    return {
                        key,
                        lastVersion: exact(version),
                        bytes: exact(bytes),
                        deferrals: exact(deferrals),
                        pending: { name: "p", size: exact(size), head: exact(head), tail: exact(tail) },
                        aside: { name: "a", size: exact(asideSize), head: exact(asideHead), tail: exact(asideTail) },
                        leaseEnds: exact(leaseEnds),
                        owner,
                        lacksNotes: false,
                    };
                }
                function readShard(key) {
                    const shard = known[key];
                    known[key] = undefined;
                    return shard?.key === key ? shard : fetchShard(key);
                }
                function leaseLeft(shard) {
                    return Math.max(shard.leaseEnds - now(), 0);
                }
                function trim(shard, queue) {
                    if (queue.size === 0)
                        queue.head = queue.tail;
                    const end = Math.min(queue.tail - queue.size, queue.head + MOST_EMPTY);
                    while (queue.head < end && redis.call("HEXISTS", shard.key, queue.name + digits(queue.head)) === 0) {
                        queue.head++;
                    }
                }
                function readPlace(shard, queue, place) {
                    const raw = redis.call("HGET", shard.key, queue.name + digits(place));
                    if (raw === false)
                        return undefined;
                    const [since] = string.match(raw, "^(%d+)|");
                    if (since === undefined)
                        unreadable();
                    return { since: exact(since), id: cut(raw, since.length + 1, raw.length) };
                }
                function readRow(shard, id) {
                    const raw = redis.call("HGET", shard.key, "k:" + id);
                    if (raw === false)
                        return undefined;
                    const [header, version, queue, place, keyType, token, schema, failure] = string.match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)");
                    if (header === undefined)
                        unreadable();
                    return {
                        id,
                        version: exact(version),
                        queue: queue,
                        place: exact(place),
                        keyType: keyType,
                        token: token,
                        schema: schema,
                        failure: failure,
                        payload: cut(raw, header.length, raw.length),
                    };
                }
                function walk(shard, queue, from, visit) {
                    let at = Math.max(from, queue.head);
                    let empty = 0;
                    while (at < queue.tail && empty < MOST_EMPTY) {
                        const place = readPlace(shard, queue, at);
                        if (place === undefined)
                            empty++;
                        else if (!visit(readRow(shard, place.id) ?? unreadable(), place.since))
                            break;
                        at++;
                    }
                    return at;
                }
                function allowWhenFull(shard) {
                    redis.call("HDEL", shard.key, "");
                }
                function saveShard(shard) {
                    stateFormat ??= `1,${string.rep(string.format("%d", 1e12).length > 11 ? "%d," : "%.0f,", 10)}%s`;
                    const { pending, aside } = shard;
                    const state = string.format(stateFormat, shard.lastVersion, shard.bytes, shard.deferrals, pending.size, pending.head, pending.tail, aside.size, aside.head, aside.tail, shard.leaseEnds, shard.owner);
                    redis.call("HSET", shard.key, "state", state);
                    known[shard.key] = shard;
                }
                function take(key, owner, mostRows, mostBytes, settings) {
                    if (mostRows > MOST_TAKEN)
                        refuse("mostRows must be at most 10,000");
                    const shard = readShard(key);
                    const pending = [];
                    const aside = [];
                    if (shard.pending.size + shard.aside.size === 0)
                        return [pending, aside];
                    if (shard.owner !== owner && leaseLeft(shard) > 0)
                        return [pending, aside];
                    trim(shard, shard.pending);
                    trim(shard, shard.aside);
                    let bytes = 0;
                    walk(shard, shard.pending, 0, (row) => {
                        if (pending.length >= mostRows || (bytes > 0 && bytes + sizeOf(row) > mostBytes))
                            return false;
                        bytes += sizeOf(row);
                        pending.push(replyOf(row));
                        return true;
                    });
                    walk(shard, shard.aside, 0, (row, since) => {
                        if (aside.length >= MOST_RETRIED || now() - since < settings.retryAfter)
                            return false;
                        aside.push(replyOf(row));
                        return true;
                    });
                    if (pending.length + aside.length > 0) {
                        shard.owner = owner;
                        shard.leaseEnds = now() + settings.leaseFor;
                    }
                    allowWhenFull(shard);
                    saveShard(shard);
                    return [pending, aside];
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride, leaseFor, retryAfter) {
                    const settings = { leaseFor: leaseFor, retryAfter: retryAfter };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 3;
                        let owner = ARGV.get(at);
                        let mostRows = ARGV.get(at + 1);
                        let mostBytes = ARGV.get(at + 2);
                        KEYS.set(index, take(KEYS.get(index), owner, mostRows, mostBytes, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG behind.take: expected 1 to 1000 keys" };
                    let stride = 3;
                    if (ARGV.length() !== 2 + count * 3) {
                        if (ARGV.length() !== 6 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG behind.take: expected 2 shared argument(s), then 3 for each key" };
                        stride = 0;
                    }
                    let leaseFor = ARGV.get(1);
                    leaseFor = asLifetime(leaseFor);
                    if (leaseFor === undefined)
                        return { err: "BADARG behind.take: leaseFor must be whole milliseconds, from 1 to ten years" };
                    let retryAfter = ARGV.get(2);
                    retryAfter = asLifetime(retryAfter);
                    if (retryAfter === undefined)
                        return { err: "BADARG behind.take: retryAfter must be whole milliseconds, from 1 to ten years" };
                    let owner, ownerText;
                    let mostRows, mostRowsText;
                    let mostBytes, mostBytesText;
                    for (const at of $range(3, (count - 1) * stride + 3, 3)) {
                        if (ARGV.get(at) !== ownerText) {
                            ownerText = ARGV.get(at);
                            owner = ownerText;
                            owner = asToken(owner);
                            if (owner === undefined)
                                return { err: "BADARG behind.take: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== mostRowsText) {
                            mostRowsText = ARGV.get(at + 1);
                            mostRows = mostRowsText;
                            mostRows = asCount(mostRows);
                            if (mostRows === undefined)
                                return { err: "BADARG behind.take: mostRows must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at + 1, mostRows);
                        if (ARGV.get(at + 2) !== mostBytesText) {
                            mostBytesText = ARGV.get(at + 2);
                            mostBytes = mostBytesText;
                            mostBytes = asCount(mostBytes);
                            if (mostBytes === undefined)
                                return { err: "BADARG behind.take: mostBytes must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at + 2, mostBytes);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, leaseFor, retryAfter);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("behind.take", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "caa74ea987a34a1e7715afcaf597c107806cab4d": { name: "behind.update", run(KEYS, ARGV) {
                const known = {};
                function fetchShard(key) {
                    const raw = redis.pcall("HGET", key, "state");
                    if ((raw === false || isError(raw)) && redis.call("TYPE", key).ok !== "none")
                        unreadable();
                    const [version, bytes, deferrals, size, head, tail, asideSize, asideHead, asideTail, leaseEnds, owner] = string.match(raw === false ? EMPTY_STATE : raw, STATE);
                    if (owner === undefined)
                        unreadable();
                    return {
                        key,
                        lastVersion: exact(version),
                        bytes: exact(bytes),
                        deferrals: exact(deferrals),
                        pending: { name: "p", size: exact(size), head: exact(head), tail: exact(tail) },
                        aside: { name: "a", size: exact(asideSize), head: exact(asideHead), tail: exact(asideTail) },
                        leaseEnds: exact(leaseEnds),
                        owner,
                        lacksNotes: false,
                    };
                }
                function readShard(key) {
                    const shard = known[key];
                    known[key] = undefined;
                    return shard?.key === key ? shard : fetchShard(key);
                }
                function readRow(shard, id) {
                    const raw = redis.call("HGET", shard.key, "k:" + id);
                    if (raw === false)
                        return undefined;
                    const [header, version, queue, place, keyType, token, schema, failure] = string.match(raw, "^((%d+),([pa])(%d+),(%l+),([%w_-]+),([^,|]*),([^,|]*)|)");
                    if (header === undefined)
                        unreadable();
                    return {
                        id,
                        version: exact(version),
                        queue: queue,
                        place: exact(place),
                        keyType: keyType,
                        token: token,
                        schema: schema,
                        failure: failure,
                        payload: cut(raw, header.length, raw.length),
                    };
                }
                function parseNote(shard, field) {
                    const raw = redis.call("HGET", shard.key, field);
                    if (raw === false)
                        return undefined;
                    const [place, text] = string.match(raw, "^(%d+),(.*)$");
                    if (text === undefined)
                        unreadable();
                    return ["n" + place, text];
                }
                function readNote(shard, field) {
                    return parseNote(shard, field)?.[1] ?? "";
                }
                function readNotes(shard) {
                    const raw = !shard.lacksNotes && redis.call("HGET", shard.key, "notes");
                    shard.lacksNotes = raw === false;
                    if (raw === false)
                        return undefined;
                    const [departures, head, tail] = string.match(raw, "^(%d+),(%d+),(%d+)$");
                    if (tail === undefined)
                        unreadable();
                    return { departures: exact(departures), head: exact(head), tail: exact(tail) };
                }
                function reservationText(shard, token) {
                    const { tail, size } = shard.pending;
                    return `${token},${digits(tail - size - (readNotes(shard)?.departures ?? 0))}`;
                }
                function saveRow(shard, row) {
                    redis.call("HSET", shard.key, "k:" + row.id, textOfRow(row));
                }
                function enqueue(shard, queue, row, since) {
                    row.queue = queue.name;
                    row.place = queue.tail;
                    const waiting = `${since === undefined ? nowDigits() : digits(since)}|${row.id}`;
                    redis.call("HSET", shard.key, "k:" + row.id, textOfRow(row), queue.name + digits(row.place), waiting);
                    queue.tail++;
                    queue.size++;
                }
                function dropNote(shard, field) {
                    const note = parseNote(shard, field);
                    if (note !== undefined)
                        redis.call("HDEL", shard.key, field, note[0]);
                }
                function noteDeparture(shard, id) {
                    const notes = readNotes(shard);
                    if (notes === undefined)
                        return;
                    notes.departures++;
                    dropNote(shard, reservationOf(id));
                    redis.call("HSET", shard.key, "notes", textOf(notes));
                }
                function trim(shard, queue) {
                    if (queue.size === 0)
                        queue.head = queue.tail;
                    const end = Math.min(queue.tail - queue.size, queue.head + MOST_EMPTY);
                    while (queue.head < end && redis.call("HEXISTS", shard.key, queue.name + digits(queue.head)) === 0) {
                        queue.head++;
                    }
                }
                function dequeue(shard, row) {
                    const queue = row.queue === "p" ? shard.pending : shard.aside;
                    redis.call("HDEL", shard.key, queue.name + digits(row.place));
                    queue.size = Math.max(queue.size - 1, 0);
                    if (row.queue === "p")
                        noteDeparture(shard, row.id);
                    const wasFirst = row.place === queue.head;
                    if (wasFirst)
                        queue.head++;
                    if (wasFirst || queue.size === 0)
                        trim(shard, queue);
                }
                function saveShard(shard) {
                    stateFormat ??= `1,${string.rep(string.format("%d", 1e12).length > 11 ? "%d," : "%.0f,", 10)}%s`;
                    const { pending, aside } = shard;
                    const state = string.format(stateFormat, shard.lastVersion, shard.bytes, shard.deferrals, pending.size, pending.head, pending.tail, aside.size, aside.head, aside.tail, shard.leaseEnds, shard.owner);
                    redis.call("HSET", shard.key, "state", state);
                    known[shard.key] = shard;
                }
                function queueChange(shard, before, id, keyType, token, payload, settings) {
                    const version = Math.max(shard.lastVersion + 1, nowMicros());
                    const schema = settings.schema ?? "";
                    const place = before?.place ?? 0;
                    const row = { id, version, queue: "p", place, keyType, token, schema, failure: "", payload };
                    const growth = sizeOf(row) - (before === undefined ? 0 : sizeOf(before));
                    const others = shard.pending.size + shard.aside.size - (before === undefined ? 0 : 1);
                    if (before === undefined && others >= settings.mostRows)
                        return 0;
                    if (growth > 0 && others > 0 && shard.bytes + growth > settings.mostBytes)
                        return 0;
                    if (before?.queue === "p")
                        saveRow(shard, row);
                    else
                        enqueue(shard, shard.pending, row);
                    if (before?.queue === "a")
                        dequeue(shard, before);
                    shard.lastVersion = version;
                    shard.bytes = Math.max(shard.bytes + growth, 0);
                    saveShard(shard);
                    return version;
                }
                function update(key, id, keyType, token, payload, version, settings) {
                    if (now() > settings.deadline)
                        return "late";
                    const shard = readShard(key);
                    const before = readRow(shard, id);
                    const [receipt, reservation] = [receiptOf(id), reservationOf(id)];
                    const unchanged = before === undefined
                        ? version === 0 && readNote(shard, reservation) === reservationText(shard, token)
                        : before.version === version;
                    if (!unchanged)
                        return redis.call("HGET", key, receipt) === token ? "queued" : "conflict";
                    if (queueChange(shard, before, id, keyType, token, payload, settings) === 0)
                        return "full";
                    if (before === undefined)
                        dropNote(shard, reservation);
                    redis.call("HSET", key, receipt, token);
                    return "queued";
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride, deadline, schema, mostRows, mostBytes) {
                    const settings = { deadline: deadline, schema: schema, mostRows: mostRows, mostBytes: mostBytes };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 5;
                        let id = ARGV.get(stride === 0 && index > 1 ? (index - 2) * 2 + 10 : at);
                        let keyType = ARGV.get(at + 1);
                        let token = ARGV.get(at + 2);
                        let payload = ARGV.get(stride === 0 && index > 1 ? (index - 2) * 2 + 11 : at + 3);
                        let version = ARGV.get(at + 4);
                        KEYS.set(index, update(KEYS.get(index), id, keyType, token, payload, version, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG behind.update: expected 1 to 1000 keys" };
                    let stride = 5;
                    if (ARGV.length() !== 4 + count * 5) {
                        if (ARGV.length() !== 10 + (count - 1) * 2 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG behind.update: expected 4 shared argument(s), then 5 for each key" };
                        stride = 0;
                    }
                    let deadline = ARGV.get(1);
                    deadline = asDeadline(deadline);
                    if (deadline === undefined)
                        return { err: "BADARG behind.update: deadline must be whole milliseconds since 1970 on Redis's clock, up to 2^53 - 1 for \"never\"" };
                    let schema = ARGV.get(2);
                    if (schema === "")
                        schema = undefined;
                    else {
                        schema = asLabel(schema);
                        if (schema === undefined)
                            return { err: "BADARG behind.update: schema must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`" };
                    }
                    let mostRows = ARGV.get(3);
                    mostRows = asCount(mostRows);
                    if (mostRows === undefined)
                        return { err: "BADARG behind.update: mostRows must be a whole number from 0 to 2^53 - 1" };
                    let mostBytes = ARGV.get(4);
                    mostBytes = asCount(mostBytes);
                    if (mostBytes === undefined)
                        return { err: "BADARG behind.update: mostBytes must be a whole number from 0 to 2^53 - 1" };
                    let keyType, keyTypeText;
                    let token, tokenText;
                    let version, versionText;
                    for (const at of $range(5, (count - 1) * stride + 5, 5)) {
                        if (ARGV.get(at + 1) !== keyTypeText) {
                            keyTypeText = ARGV.get(at + 1);
                            keyType = keyTypeText;
                            if (keyType !== "bigint" && keyType !== "number" && keyType !== "string")
                                return { err: "BADARG behind.update: keyType must be one of bigint, number, string" };
                        }
                        if (ARGV.get(at + 2) !== tokenText) {
                            tokenText = ARGV.get(at + 2);
                            token = tokenText;
                            token = asToken(token);
                            if (token === undefined)
                                return { err: "BADARG behind.update: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 4) !== versionText) {
                            versionText = ARGV.get(at + 4);
                            version = versionText;
                            version = asCount(version);
                            if (version === undefined)
                                return { err: "BADARG behind.update: version must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at + 4, version);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, deadline, schema, mostRows, mostBytes);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("behind.update", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "ffcd436986127e367edf69eb695dd70d2d371004": { name: "bloom.abandon", run(KEYS, ARGV) {
                function readShard(key) {
                    const header = redis.pcall("GETRANGE", key, "0", "63");
                    if (isError(header)) {
                        if (string.sub(header.err, 1, 9) !== "WRONGTYPE")
                            error(header.err, 0);
                        return { foreign: true };
                    }
                    if (header === "")
                        return {};
                    if (header.length < SHARD_HEADER_BYTES || string.sub(header, 1, 4) !== SHARD_FORMAT)
                        return { foreign: true };
                    const live = readBitmap(header, 5, SHARD_HEADER_BYTES);
                    const next = readBitmap(header, 5 + BITMAP_FIELD_BYTES, SHARD_HEADER_BYTES + bytesOf(live));
                    const whole = redis.call("STRLEN", key) === SHARD_HEADER_BYTES + bytesOf(live) + bytesOf(next);
                    return whole && isSound(live) && isSound(next) ? { live, next } : { foreign: true };
                }
                function setShardExpiry(key, shard) {
                    const last = Math.max(shard.live?.expiresAt ?? 0, shard.next?.expiresAt ?? 0, now());
                    redis.call("PEXPIREAT", key, digits(last + 1000));
                }
                function shardHeader(shard) {
                    return SHARD_FORMAT + describeBitmap(shard.live) + describeBitmap(shard.next);
                }
                function writeShard(key, shard, liveBits, nextBits) {
                    redis.call("SET", key, shardHeader(shard) + liveBits + nextBits);
                    setShardExpiry(key, shard);
                    if (shard.live !== undefined)
                        shard.live.offset = SHARD_HEADER_BYTES;
                    if (shard.next !== undefined)
                        shard.next.offset = SHARD_HEADER_BYTES + liveBits.length;
                }
                function shrinkShard(key, kept) {
                    if (kept.live === undefined && kept.next === undefined) {
                        redis.call("DEL", key);
                    }
                    else {
                        setShardExpiry(key, kept);
                        writeShard(key, kept, readBits(key, kept.live), readBits(key, kept.next));
                    }
                    return kept;
                }
                function openShard(key, notBefore) {
                    const shard = readShard(key);
                    const live = ifCurrent(shard.live, notBefore);
                    const next = ifCurrent(shard.next, notBefore);
                    return live === shard.live && next === shard.next ? shard : shrinkShard(key, { live, next });
                }
                function abandon(shard, epoch) {
                    const { live, next } = openShard(shard, undefined);
                    if (next?.epoch !== epoch)
                        return "not-held";
                    if (next.joined !== 0)
                        return "shared";
                    shrinkShard(shard, { live });
                    return "freed";
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let epoch = ARGV.get(at);
                        KEYS.set(index, abandon(KEYS.get(index), epoch));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG bloom.abandon: expected 1 to 1000 keys" };
                    let stride = 1;
                    if (ARGV.length() !== 0 + count * 1) {
                        if (ARGV.length() !== 2 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG bloom.abandon: expected 0 shared argument(s), then 1 for each key" };
                        stride = 0;
                    }
                    let epoch, epochText;
                    for (const at of $range(1, (count - 1) * stride + 1, 1)) {
                        if (ARGV.get(at) !== epochText) {
                            epochText = ARGV.get(at);
                            epoch = epochText;
                            epoch = asCount(epoch);
                            if (epoch === undefined)
                                return { err: "BADARG bloom.abandon: epoch must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at, epoch);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("bloom.abandon", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "7479e94cf0b2ffff8f0f7369faac32932f992815": { name: "bloom.add", run(KEYS, ARGV) {
                function readShard(key) {
                    const header = redis.pcall("GETRANGE", key, "0", "63");
                    if (isError(header)) {
                        if (string.sub(header.err, 1, 9) !== "WRONGTYPE")
                            error(header.err, 0);
                        return { foreign: true };
                    }
                    if (header === "")
                        return {};
                    if (header.length < SHARD_HEADER_BYTES || string.sub(header, 1, 4) !== SHARD_FORMAT)
                        return { foreign: true };
                    const live = readBitmap(header, 5, SHARD_HEADER_BYTES);
                    const next = readBitmap(header, 5 + BITMAP_FIELD_BYTES, SHARD_HEADER_BYTES + bytesOf(live));
                    const whole = redis.call("STRLEN", key) === SHARD_HEADER_BYTES + bytesOf(live) + bytesOf(next);
                    return whole && isSound(live) && isSound(next) ? { live, next } : { foreign: true };
                }
                function setShardExpiry(key, shard) {
                    const last = Math.max(shard.live?.expiresAt ?? 0, shard.next?.expiresAt ?? 0, now());
                    redis.call("PEXPIREAT", key, digits(last + 1000));
                }
                function shardHeader(shard) {
                    return SHARD_FORMAT + describeBitmap(shard.live) + describeBitmap(shard.next);
                }
                function writeShard(key, shard, liveBits, nextBits) {
                    redis.call("SET", key, shardHeader(shard) + liveBits + nextBits);
                    setShardExpiry(key, shard);
                    if (shard.live !== undefined)
                        shard.live.offset = SHARD_HEADER_BYTES;
                    if (shard.next !== undefined)
                        shard.next.offset = SHARD_HEADER_BYTES + liveBits.length;
                }
                function shrinkShard(key, kept) {
                    if (kept.live === undefined && kept.next === undefined) {
                        redis.call("DEL", key);
                    }
                    else {
                        setShardExpiry(key, kept);
                        writeShard(key, kept, readBits(key, kept.live), readBits(key, kept.next));
                    }
                    return kept;
                }
                function openShard(key, notBefore) {
                    const shard = readShard(key);
                    const live = ifCurrent(shard.live, notBefore);
                    const next = ifCurrent(shard.next, notBefore);
                    return live === shard.live && next === shard.next ? shard : shrinkShard(key, { live, next });
                }
                function add(shard, digests, settings) {
                    const state = openShard(shard, settings.notBefore);
                    if (state.foreign === true)
                        redis.call("DEL", shard);
                    let writing = false;
                    const put = (bitmap, digest) => {
                        if (bitmap === undefined || holdsDigest(shard, bitmap, digest))
                            return false;
                        if (!writing)
                            setShardExpiry(shard, state);
                        writing = true;
                        setDigestBits(shard, bitmap, digest);
                        return true;
                    };
                    let added = 0;
                    for (const at of $range(0, digests.length - 1, DIGEST_LENGTH)) {
                        const digest = cut(digests, at, at + DIGEST_LENGTH);
                        if (put(state.live, digest))
                            added++;
                        put(state.next, digest);
                    }
                    return added;
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride, notBefore) {
                    const settings = { notBefore: notBefore };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 2;
                        let digests = ARGV.get(at);
                        KEYS.set(index, add(KEYS.get(index), digests, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG bloom.add: expected 1 to 1000 keys" };
                    let stride = 1;
                    if (ARGV.length() !== 1 + count * 1) {
                        if (ARGV.length() !== 3 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG bloom.add: expected 1 shared argument(s), then 1 for each key" };
                        stride = 0;
                    }
                    let notBefore = ARGV.get(1);
                    if (notBefore === "")
                        notBefore = undefined;
                    else {
                        notBefore = asInstant(notBefore);
                        if (notBefore === undefined)
                            return { err: "BADARG bloom.add: notBefore must be empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                    }
                    let digests, digestsText;
                    for (const at of $range(2, (count - 1) * stride + 2, 1)) {
                        if (ARGV.get(at) !== digestsText) {
                            digestsText = ARGV.get(at);
                            digests = digestsText;
                            digests = asDigests(digests);
                            if (digests === undefined)
                                return { err: "BADARG bloom.add: digests must be 1 to 256 SHA-256 digests of 64 hexadecimal digits each, with nothing between them" };
                        }
                        ARGV.set(at, digests);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, notBefore);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("bloom.add", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "1bc47f04f8dd5d343d36f97839e9520959a6ae01": { name: "bloom.begin", run(KEYS, ARGV) {
                function readShard(key) {
                    const header = redis.pcall("GETRANGE", key, "0", "63");
                    if (isError(header)) {
                        if (string.sub(header.err, 1, 9) !== "WRONGTYPE")
                            error(header.err, 0);
                        return { foreign: true };
                    }
                    if (header === "")
                        return {};
                    if (header.length < SHARD_HEADER_BYTES || string.sub(header, 1, 4) !== SHARD_FORMAT)
                        return { foreign: true };
                    const live = readBitmap(header, 5, SHARD_HEADER_BYTES);
                    const next = readBitmap(header, 5 + BITMAP_FIELD_BYTES, SHARD_HEADER_BYTES + bytesOf(live));
                    const whole = redis.call("STRLEN", key) === SHARD_HEADER_BYTES + bytesOf(live) + bytesOf(next);
                    return whole && isSound(live) && isSound(next) ? { live, next } : { foreign: true };
                }
                function setShardExpiry(key, shard) {
                    const last = Math.max(shard.live?.expiresAt ?? 0, shard.next?.expiresAt ?? 0, now());
                    redis.call("PEXPIREAT", key, digits(last + 1000));
                }
                function shardHeader(shard) {
                    return SHARD_FORMAT + describeBitmap(shard.live) + describeBitmap(shard.next);
                }
                function writeShard(key, shard, liveBits, nextBits) {
                    redis.call("SET", key, shardHeader(shard) + liveBits + nextBits);
                    setShardExpiry(key, shard);
                    if (shard.live !== undefined)
                        shard.live.offset = SHARD_HEADER_BYTES;
                    if (shard.next !== undefined)
                        shard.next.offset = SHARD_HEADER_BYTES + liveBits.length;
                }
                function shrinkShard(key, kept) {
                    if (kept.live === undefined && kept.next === undefined) {
                        redis.call("DEL", key);
                    }
                    else {
                        setShardExpiry(key, kept);
                        writeShard(key, kept, readBits(key, kept.live), readBits(key, kept.next));
                    }
                    return kept;
                }
                function openShard(key, notBefore) {
                    const shard = readShard(key);
                    const live = ifCurrent(shard.live, notBefore);
                    const next = ifCurrent(shard.next, notBefore);
                    return live === shard.live && next === shard.next ? shard : shrinkShard(key, { live, next });
                }
                function writeShardHeader(key, shard) {
                    setShardExpiry(key, shard);
                    redis.call("SETRANGE", key, "0", shardHeader(shard));
                }
                function begin(shard, settings) {
                    const { blocks, probes } = settings;
                    const state = openShard(shard, settings.notBefore);
                    const expiresAt = now() + settings.lease;
                    const { live, next } = state;
                    if (next !== undefined && next.blocks === blocks && next.probes === probes) {
                        next.joined = 1;
                        next.expiresAt = Math.max(next.expiresAt, expiresAt);
                        writeShardHeader(shard, state);
                        return [next.epoch, now()];
                    }
                    const epoch = Math.max(nowMicros(), (live?.epoch ?? 0) + 1, (next?.epoch ?? 0) + 1);
                    state.next = { epoch, listedAt: 0, expiresAt, blocks, probes, merged: 0, joined: 0, offset: 0 };
                    writeShard(shard, state, readBits(shard, live), emptyBlocks(blocks));
                    return [epoch, now()];
                }
                let current = 1;
                function run(KEYS, ARGV, count, blocks, probes, lease, notBefore) {
                    const settings = { blocks: blocks, probes: probes, lease: lease, notBefore: notBefore };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 0 + 5;
                        KEYS.set(index, begin(KEYS.get(index), settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG bloom.begin: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 4 + count * 0) {
                        return { err: "BADARG bloom.begin: expected 4 shared argument(s), then 0 for each key" };
                    }
                    let blocks = ARGV.get(1);
                    blocks = asBlockCount(blocks);
                    if (blocks === undefined)
                        return { err: "BADARG bloom.begin: blocks must be a whole number from 1 to 8,191" };
                    let probes = ARGV.get(2);
                    probes = asProbeCount(probes);
                    if (probes === undefined)
                        return { err: "BADARG bloom.begin: probes must be a whole number from 1 to 16" };
                    let lease = ARGV.get(3);
                    lease = asLifetime(lease);
                    if (lease === undefined)
                        return { err: "BADARG bloom.begin: lease must be whole milliseconds, from 1 to ten years" };
                    let notBefore = ARGV.get(4);
                    if (notBefore === "")
                        notBefore = undefined;
                    else {
                        notBefore = asInstant(notBefore);
                        if (notBefore === undefined)
                            return { err: "BADARG bloom.begin: notBefore must be empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, blocks, probes, lease, notBefore);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("bloom.begin", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "7504dd4ff33ee09d74f40c0da298c28912a0fbca": { name: "bloom.clear", run(KEYS, ARGV) {
                function readShard(key) {
                    const header = redis.pcall("GETRANGE", key, "0", "63");
                    if (isError(header)) {
                        if (string.sub(header.err, 1, 9) !== "WRONGTYPE")
                            error(header.err, 0);
                        return { foreign: true };
                    }
                    if (header === "")
                        return {};
                    if (header.length < SHARD_HEADER_BYTES || string.sub(header, 1, 4) !== SHARD_FORMAT)
                        return { foreign: true };
                    const live = readBitmap(header, 5, SHARD_HEADER_BYTES);
                    const next = readBitmap(header, 5 + BITMAP_FIELD_BYTES, SHARD_HEADER_BYTES + bytesOf(live));
                    const whole = redis.call("STRLEN", key) === SHARD_HEADER_BYTES + bytesOf(live) + bytesOf(next);
                    return whole && isSound(live) && isSound(next) ? { live, next } : { foreign: true };
                }
                function clear(shard, unlessListedSince) {
                    if (unlessListedSince !== undefined) {
                        const { live } = readShard(shard);
                        if (live !== undefined && live.listedAt >= unlessListedSince)
                            return "kept";
                    }
                    redis.call("DEL", shard);
                    return "cleared";
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let unlessListedSince = ARGV.get(at);
                        KEYS.set(index, clear(KEYS.get(index), unlessListedSince));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG bloom.clear: expected 1 to 1000 keys" };
                    let stride = 1;
                    if (ARGV.length() !== 0 + count * 1) {
                        if (ARGV.length() !== 2 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG bloom.clear: expected 0 shared argument(s), then 1 for each key" };
                        stride = 0;
                    }
                    let unlessListedSince, unlessListedSinceText;
                    for (const at of $range(1, (count - 1) * stride + 1, 1)) {
                        if (ARGV.get(at) !== unlessListedSinceText) {
                            unlessListedSinceText = ARGV.get(at);
                            unlessListedSince = unlessListedSinceText;
                            if (unlessListedSince === "")
                                unlessListedSince = undefined;
                            else {
                                unlessListedSince = asInstant(unlessListedSince);
                                if (unlessListedSince === undefined)
                                    return { err: "BADARG bloom.clear: unlessListedSince must be empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                            }
                        }
                        ARGV.set(at, unlessListedSince);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("bloom.clear", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "9add16c7407c5131bea54aa8d3bcfee9b01b4e7e": { name: "bloom.distrust", run(KEYS, ARGV) {
                function readShard(key) {
                    const header = redis.pcall("GETRANGE", key, "0", "63");
                    if (isError(header)) {
                        if (string.sub(header.err, 1, 9) !== "WRONGTYPE")
                            error(header.err, 0);
                        return { foreign: true };
                    }
                    if (header === "")
                        return {};
                    if (header.length < SHARD_HEADER_BYTES || string.sub(header, 1, 4) !== SHARD_FORMAT)
                        return { foreign: true };
                    const live = readBitmap(header, 5, SHARD_HEADER_BYTES);
                    const next = readBitmap(header, 5 + BITMAP_FIELD_BYTES, SHARD_HEADER_BYTES + bytesOf(live));
                    const whole = redis.call("STRLEN", key) === SHARD_HEADER_BYTES + bytesOf(live) + bytesOf(next);
                    return whole && isSound(live) && isSound(next) ? { live, next } : { foreign: true };
                }
                function distrust(shard) {
                    if (readShard(shard).next !== undefined)
                        return "kept";
                    redis.call("DEL", shard);
                    return "cleared";
                }
                let current = 1;
                function run(KEYS, ARGV, count) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 0 + 1;
                        KEYS.set(index, distrust(KEYS.get(index)));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG bloom.distrust: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 0 + count * 0) {
                        return { err: "BADARG bloom.distrust: expected 0 shared argument(s), then 0 for each key" };
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("bloom.distrust", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "f7ddbb7dbb1884c0fa06d43a7f8e4cc0ef2ebcb1": { name: "bloom.has", run(KEYS, ARGV) {
                function trustedBitmap(shard, maxAge) {
                    const { live } = shard;
                    return live !== undefined && now() - live.listedAt < maxAge ? live : undefined;
                }
                function readShard(key) {
                    const header = redis.pcall("GETRANGE", key, "0", "63");
                    if (isError(header)) {
                        if (string.sub(header.err, 1, 9) !== "WRONGTYPE")
                            error(header.err, 0);
                        return { foreign: true };
                    }
                    if (header === "")
                        return {};
                    if (header.length < SHARD_HEADER_BYTES || string.sub(header, 1, 4) !== SHARD_FORMAT)
                        return { foreign: true };
                    const live = readBitmap(header, 5, SHARD_HEADER_BYTES);
                    const next = readBitmap(header, 5 + BITMAP_FIELD_BYTES, SHARD_HEADER_BYTES + bytesOf(live));
                    const whole = redis.call("STRLEN", key) === SHARD_HEADER_BYTES + bytesOf(live) + bytesOf(next);
                    return whole && isSound(live) && isSound(next) ? { live, next } : { foreign: true };
                }
                function setShardExpiry(key, shard) {
                    const last = Math.max(shard.live?.expiresAt ?? 0, shard.next?.expiresAt ?? 0, now());
                    redis.call("PEXPIREAT", key, digits(last + 1000));
                }
                function shardHeader(shard) {
                    return SHARD_FORMAT + describeBitmap(shard.live) + describeBitmap(shard.next);
                }
                function writeShard(key, shard, liveBits, nextBits) {
                    redis.call("SET", key, shardHeader(shard) + liveBits + nextBits);
                    setShardExpiry(key, shard);
                    if (shard.live !== undefined)
                        shard.live.offset = SHARD_HEADER_BYTES;
                    if (shard.next !== undefined)
                        shard.next.offset = SHARD_HEADER_BYTES + liveBits.length;
                }
                function shrinkShard(key, kept) {
                    if (kept.live === undefined && kept.next === undefined) {
                        redis.call("DEL", key);
                    }
                    else {
                        setShardExpiry(key, kept);
                        writeShard(key, kept, readBits(key, kept.live), readBits(key, kept.next));
                    }
                    return kept;
                }
                function openShard(key, notBefore) {
                    const shard = readShard(key);
                    const live = ifCurrent(shard.live, notBefore);
                    const next = ifCurrent(shard.next, notBefore);
                    return live === shard.live && next === shard.next ? shard : shrinkShard(key, { live, next });
                }
                function has(shard, digests, settings) {
                    const bitmap = trustedBitmap(openShard(shard, settings.notBefore), settings.maxAge);
                    let answers = "";
                    for (const at of $range(0, digests.length - 1, DIGEST_LENGTH)) {
                        const maybe = bitmap === undefined || holdsDigest(shard, bitmap, cut(digests, at, at + DIGEST_LENGTH));
                        answers += maybe ? "1" : "0";
                    }
                    return answers;
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride, maxAge, notBefore) {
                    const settings = { maxAge: maxAge, notBefore: notBefore };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 3;
                        let digests = ARGV.get(at);
                        KEYS.set(index, has(KEYS.get(index), digests, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG bloom.has: expected 1 to 1000 keys" };
                    let stride = 1;
                    if (ARGV.length() !== 2 + count * 1) {
                        if (ARGV.length() !== 4 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG bloom.has: expected 2 shared argument(s), then 1 for each key" };
                        stride = 0;
                    }
                    let maxAge = ARGV.get(1);
                    maxAge = asLifetime(maxAge);
                    if (maxAge === undefined)
                        return { err: "BADARG bloom.has: maxAge must be whole milliseconds, from 1 to ten years" };
                    let notBefore = ARGV.get(2);
                    if (notBefore === "")
                        notBefore = undefined;
                    else {
                        notBefore = asInstant(notBefore);
                        if (notBefore === undefined)
                            return { err: "BADARG bloom.has: notBefore must be empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                    }
                    let digests, digestsText;
                    for (const at of $range(3, (count - 1) * stride + 3, 1)) {
                        if (ARGV.get(at) !== digestsText) {
                            digestsText = ARGV.get(at);
                            digests = digestsText;
                            digests = asDigests(digests);
                            if (digests === undefined)
                                return { err: "BADARG bloom.has: digests must be 1 to 256 SHA-256 digests of 64 hexadecimal digits each, with nothing between them" };
                        }
                        ARGV.set(at, digests);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, maxAge, notBefore);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("bloom.has", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "d3aa37143f6798057f49aeab9171013fc5981039": { name: "bloom.info", run(KEYS, ARGV) {
                function readShard(key) {
                    const header = redis.pcall("GETRANGE", key, "0", "63");
                    if (isError(header)) {
                        if (string.sub(header.err, 1, 9) !== "WRONGTYPE")
                            error(header.err, 0);
                        return { foreign: true };
                    }
                    if (header === "")
                        return {};
                    if (header.length < SHARD_HEADER_BYTES || string.sub(header, 1, 4) !== SHARD_FORMAT)
                        return { foreign: true };
                    const live = readBitmap(header, 5, SHARD_HEADER_BYTES);
                    const next = readBitmap(header, 5 + BITMAP_FIELD_BYTES, SHARD_HEADER_BYTES + bytesOf(live));
                    const whole = redis.call("STRLEN", key) === SHARD_HEADER_BYTES + bytesOf(live) + bytesOf(next);
                    return whole && isSound(live) && isSound(next) ? { live, next } : { foreign: true };
                }
                function setShardExpiry(key, shard) {
                    const last = Math.max(shard.live?.expiresAt ?? 0, shard.next?.expiresAt ?? 0, now());
                    redis.call("PEXPIREAT", key, digits(last + 1000));
                }
                function shardHeader(shard) {
                    return SHARD_FORMAT + describeBitmap(shard.live) + describeBitmap(shard.next);
                }
                function writeShard(key, shard, liveBits, nextBits) {
                    redis.call("SET", key, shardHeader(shard) + liveBits + nextBits);
                    setShardExpiry(key, shard);
                    if (shard.live !== undefined)
                        shard.live.offset = SHARD_HEADER_BYTES;
                    if (shard.next !== undefined)
                        shard.next.offset = SHARD_HEADER_BYTES + liveBits.length;
                }
                function shrinkShard(key, kept) {
                    if (kept.live === undefined && kept.next === undefined) {
                        redis.call("DEL", key);
                    }
                    else {
                        setShardExpiry(key, kept);
                        writeShard(key, kept, readBits(key, kept.live), readBits(key, kept.next));
                    }
                    return kept;
                }
                function openShard(key, notBefore) {
                    const shard = readShard(key);
                    const live = ifCurrent(shard.live, notBefore);
                    const next = ifCurrent(shard.next, notBefore);
                    return live === shard.live && next === shard.next ? shard : shrinkShard(key, { live, next });
                }
                function trustedBitmap(shard, maxAge) {
                    const { live } = shard;
                    return live !== undefined && now() - live.listedAt < maxAge ? live : undefined;
                }
                function info(shard, settings) {
                    const state = openShard(shard, settings.notBefore);
                    const rebuilding = state.next === undefined ? 0 : 1;
                    const bitmap = trustedBitmap(state, settings.maxAge);
                    if (bitmap === undefined)
                        return [rebuilding, 0, 0, 0, 0];
                    const last = bitmap.offset + bytesOf(bitmap) - 1;
                    const bitsSet = redis.call("BITCOUNT", shard, digits(bitmap.offset), digits(last));
                    return [rebuilding, bitmap.blocks, bitmap.probes, bitsSet, Math.max(0, now() - bitmap.listedAt)];
                }
                let current = 1;
                function run(KEYS, ARGV, count, maxAge, notBefore) {
                    const settings = { maxAge: maxAge, notBefore: notBefore };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 0 + 3;
                        KEYS.set(index, info(KEYS.get(index), settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG bloom.info: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 2 + count * 0) {
                        return { err: "BADARG bloom.info: expected 2 shared argument(s), then 0 for each key" };
                    }
                    let maxAge = ARGV.get(1);
                    maxAge = asLifetime(maxAge);
                    if (maxAge === undefined)
                        return { err: "BADARG bloom.info: maxAge must be whole milliseconds, from 1 to ten years" };
                    let notBefore = ARGV.get(2);
                    if (notBefore === "")
                        notBefore = undefined;
                    else {
                        notBefore = asInstant(notBefore);
                        if (notBefore === undefined)
                            return { err: "BADARG bloom.info: notBefore must be empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, maxAge, notBefore);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("bloom.info", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "3e235b3cd42a9eac258485cb128983ad6889269d": { name: "bloom.merge", run(KEYS, ARGV) {
                function readShard(key) {
                    const header = redis.pcall("GETRANGE", key, "0", "63");
                    if (isError(header)) {
                        if (string.sub(header.err, 1, 9) !== "WRONGTYPE")
                            error(header.err, 0);
                        return { foreign: true };
                    }
                    if (header === "")
                        return {};
                    if (header.length < SHARD_HEADER_BYTES || string.sub(header, 1, 4) !== SHARD_FORMAT)
                        return { foreign: true };
                    const live = readBitmap(header, 5, SHARD_HEADER_BYTES);
                    const next = readBitmap(header, 5 + BITMAP_FIELD_BYTES, SHARD_HEADER_BYTES + bytesOf(live));
                    const whole = redis.call("STRLEN", key) === SHARD_HEADER_BYTES + bytesOf(live) + bytesOf(next);
                    return whole && isSound(live) && isSound(next) ? { live, next } : { foreign: true };
                }
                function setShardExpiry(key, shard) {
                    const last = Math.max(shard.live?.expiresAt ?? 0, shard.next?.expiresAt ?? 0, now());
                    redis.call("PEXPIREAT", key, digits(last + 1000));
                }
                function shardHeader(shard) {
                    return SHARD_FORMAT + describeBitmap(shard.live) + describeBitmap(shard.next);
                }
                function writeShard(key, shard, liveBits, nextBits) {
                    redis.call("SET", key, shardHeader(shard) + liveBits + nextBits);
                    setShardExpiry(key, shard);
                    if (shard.live !== undefined)
                        shard.live.offset = SHARD_HEADER_BYTES;
                    if (shard.next !== undefined)
                        shard.next.offset = SHARD_HEADER_BYTES + liveBits.length;
                }
                function shrinkShard(key, kept) {
                    if (kept.live === undefined && kept.next === undefined) {
                        redis.call("DEL", key);
                    }
                    else {
                        setShardExpiry(key, kept);
                        writeShard(key, kept, readBits(key, kept.live), readBits(key, kept.next));
                    }
                    return kept;
                }
                function openShard(key, notBefore) {
                    const shard = readShard(key);
                    const live = ifCurrent(shard.live, notBefore);
                    const next = ifCurrent(shard.next, notBefore);
                    return live === shard.live && next === shard.next ? shard : shrinkShard(key, { live, next });
                }
                function writeShardHeader(key, shard) {
                    setShardExpiry(key, shard);
                    redis.call("SETRANGE", key, "0", shardHeader(shard));
                }
                function merge(shard, epoch, listedAt, firstBlock, bits, settings) {
                    const state = openShard(shard, settings.notBefore);
                    const { live, next } = state;
                    const bitmap = next?.epoch === epoch ? next : live;
                    if (bitmap?.epoch !== epoch)
                        return live !== undefined && live.epoch > epoch && live.listedAt >= listedAt ? "superseded" : "lost";
                    const count = bits.length / BLOCK_BYTES;
                    const end = firstBlock + count;
                    if (end > bitmap.blocks)
                        refuse(`bits must end within the shard's ${digits(bitmap.blocks)} blocks`);
                    if (firstBlock > bitmap.merged)
                        return "lost";
                    const union = unionOfBlocks(readBlocks(shard, bitmap, firstBlock, count), bits);
                    setShardExpiry(shard, state);
                    redis.call("SETRANGE", shard, digits(bitmap.offset + firstBlock * BLOCK_BYTES), union);
                    bitmap.merged = Math.max(bitmap.merged, end);
                    if (end < bitmap.blocks) {
                        writeShardHeader(shard, state);
                        return "merged";
                    }
                    bitmap.listedAt = Math.max(bitmap.listedAt, Math.min(listedAt, now()));
                    bitmap.expiresAt = bitmap.listedAt + settings.maxAge;
                    if (bitmap === live)
                        writeShardHeader(shard, state);
                    else
                        shrinkShard(shard, { live: bitmap });
                    return "built";
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride, maxAge, notBefore) {
                    const settings = { maxAge: maxAge, notBefore: notBefore };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 3;
                        let epoch = ARGV.get(at);
                        let listedAt = ARGV.get(at + 1);
                        let firstBlock = ARGV.get(at + 2);
                        let bits = ARGV.get(at + 3);
                        KEYS.set(index, merge(KEYS.get(index), epoch, listedAt, firstBlock, bits, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG bloom.merge: expected 1 to 1000 keys" };
                    let stride = 4;
                    if (ARGV.length() !== 2 + count * 4) {
                        if (ARGV.length() !== 7 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG bloom.merge: expected 2 shared argument(s), then 4 for each key" };
                        stride = 0;
                    }
                    let maxAge = ARGV.get(1);
                    maxAge = asLifetime(maxAge);
                    if (maxAge === undefined)
                        return { err: "BADARG bloom.merge: maxAge must be whole milliseconds, from 1 to ten years" };
                    let notBefore = ARGV.get(2);
                    if (notBefore === "")
                        notBefore = undefined;
                    else {
                        notBefore = asInstant(notBefore);
                        if (notBefore === undefined)
                            return { err: "BADARG bloom.merge: notBefore must be empty or whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                    }
                    let epoch, epochText;
                    let listedAt, listedAtText;
                    let firstBlock, firstBlockText;
                    let bits, bitsText;
                    for (const at of $range(3, (count - 1) * stride + 3, 4)) {
                        if (ARGV.get(at) !== epochText) {
                            epochText = ARGV.get(at);
                            epoch = epochText;
                            epoch = asCount(epoch);
                            if (epoch === undefined)
                                return { err: "BADARG bloom.merge: epoch must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at, epoch);
                        if (ARGV.get(at + 1) !== listedAtText) {
                            listedAtText = ARGV.get(at + 1);
                            listedAt = listedAtText;
                            listedAt = asInstant(listedAt);
                            if (listedAt === undefined)
                                return { err: "BADARG bloom.merge: listedAt must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                        }
                        ARGV.set(at + 1, listedAt);
                        if (ARGV.get(at + 2) !== firstBlockText) {
                            firstBlockText = ARGV.get(at + 2);
                            firstBlock = firstBlockText;
                            firstBlock = asCount(firstBlock);
                            if (firstBlock === undefined)
                                return { err: "BADARG bloom.merge: firstBlock must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at + 2, firstBlock);
                        if (ARGV.get(at + 3) !== bitsText) {
                            bitsText = ARGV.get(at + 3);
                            bits = bitsText;
                            bits = asBlocks(bits);
                            if (bits === undefined)
                                return { err: "BADARG bloom.merge: bits must be 1 to 64 blocks of 512 bytes each" };
                        }
                        ARGV.set(at + 3, bits);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, maxAge, notBefore);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("bloom.merge", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "7d83cea86cc5e105e5bac0fde10e1619e36bd04b": { name: "bloom.renew", run(KEYS, ARGV) {
                function readShard(key) {
                    const header = redis.pcall("GETRANGE", key, "0", "63");
                    if (isError(header)) {
                        if (string.sub(header.err, 1, 9) !== "WRONGTYPE")
                            error(header.err, 0);
                        return { foreign: true };
                    }
                    if (header === "")
                        return {};
                    if (header.length < SHARD_HEADER_BYTES || string.sub(header, 1, 4) !== SHARD_FORMAT)
                        return { foreign: true };
                    const live = readBitmap(header, 5, SHARD_HEADER_BYTES);
                    const next = readBitmap(header, 5 + BITMAP_FIELD_BYTES, SHARD_HEADER_BYTES + bytesOf(live));
                    const whole = redis.call("STRLEN", key) === SHARD_HEADER_BYTES + bytesOf(live) + bytesOf(next);
                    return whole && isSound(live) && isSound(next) ? { live, next } : { foreign: true };
                }
                function setShardExpiry(key, shard) {
                    const last = Math.max(shard.live?.expiresAt ?? 0, shard.next?.expiresAt ?? 0, now());
                    redis.call("PEXPIREAT", key, digits(last + 1000));
                }
                function shardHeader(shard) {
                    return SHARD_FORMAT + describeBitmap(shard.live) + describeBitmap(shard.next);
                }
                function writeShard(key, shard, liveBits, nextBits) {
                    redis.call("SET", key, shardHeader(shard) + liveBits + nextBits);
                    setShardExpiry(key, shard);
                    if (shard.live !== undefined)
                        shard.live.offset = SHARD_HEADER_BYTES;
                    if (shard.next !== undefined)
                        shard.next.offset = SHARD_HEADER_BYTES + liveBits.length;
                }
                function shrinkShard(key, kept) {
                    if (kept.live === undefined && kept.next === undefined) {
                        redis.call("DEL", key);
                    }
                    else {
                        setShardExpiry(key, kept);
                        writeShard(key, kept, readBits(key, kept.live), readBits(key, kept.next));
                    }
                    return kept;
                }
                function openShard(key, notBefore) {
                    const shard = readShard(key);
                    const live = ifCurrent(shard.live, notBefore);
                    const next = ifCurrent(shard.next, notBefore);
                    return live === shard.live && next === shard.next ? shard : shrinkShard(key, { live, next });
                }
                function writeShardHeader(key, shard) {
                    setShardExpiry(key, shard);
                    redis.call("SETRANGE", key, "0", shardHeader(shard));
                }
                function renew(shard, epoch, settings) {
                    const state = openShard(shard, undefined);
                    const { next } = state;
                    if (next?.epoch !== epoch)
                        return "not-held";
                    next.expiresAt = Math.max(next.expiresAt, now() + settings.lease);
                    writeShardHeader(shard, state);
                    return "renewed";
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride, lease) {
                    const settings = { lease: lease };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 2;
                        let epoch = ARGV.get(at);
                        KEYS.set(index, renew(KEYS.get(index), epoch, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG bloom.renew: expected 1 to 1000 keys" };
                    let stride = 1;
                    if (ARGV.length() !== 1 + count * 1) {
                        if (ARGV.length() !== 3 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG bloom.renew: expected 1 shared argument(s), then 1 for each key" };
                        stride = 0;
                    }
                    let lease = ARGV.get(1);
                    lease = asLifetime(lease);
                    if (lease === undefined)
                        return { err: "BADARG bloom.renew: lease must be whole milliseconds, from 1 to ten years" };
                    let epoch, epochText;
                    for (const at of $range(2, (count - 1) * stride + 2, 1)) {
                        if (ARGV.get(at) !== epochText) {
                            epochText = ARGV.get(at);
                            epoch = epochText;
                            epoch = asCount(epoch);
                            if (epoch === undefined)
                                return { err: "BADARG bloom.renew: epoch must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at, epoch);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, lease);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("bloom.renew", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "eacb427b8b2cdcdc0e91cc9850539e2a8431f0e6": { name: "copy.claim", run(KEYS, ARGV) {
                function claim(copy, lease) {
                    return claimCopy(copy, readStored(copy), lease) ? "claimed" : "busy";
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let lease = ARGV.get(at);
                        KEYS.set(index, claim(KEYS.get(index), lease));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG copy.claim: expected 1 to 1000 keys" };
                    let stride = 1;
                    if (ARGV.length() !== 0 + count * 1) {
                        if (ARGV.length() !== 2 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG copy.claim: expected 0 shared argument(s), then 1 for each key" };
                        stride = 0;
                    }
                    let lease, leaseText;
                    for (const at of $range(1, (count - 1) * stride + 1, 1)) {
                        if (ARGV.get(at) !== leaseText) {
                            leaseText = ARGV.get(at);
                            lease = leaseText;
                            lease = asToken(lease);
                            if (lease === undefined)
                                return { err: "BADARG copy.claim: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("copy.claim", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "a03b9c7911a3c8cd90f507742c3910db5456ed7c": { name: "copy.drop", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 0 + 1;
                        KEYS.set(index, drop(KEYS.get(index)));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG copy.drop: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 0 + count * 0) {
                        return { err: "BADARG copy.drop: expected 0 shared argument(s), then 0 for each key" };
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("copy.drop", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "d358d661be47db343c804018d3e29a30bbf3f52f": { name: "copy.fill", run(KEYS, ARGV) {
                function fill(copy, lease, record, freshFor) {
                    const entry = copiedEntry(record);
                    if (record !== "" && entry === undefined)
                        refuse("record must be an entry's record");
                    return fillCopyWith(copy, lease, entry, freshFor);
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let lease = ARGV.get(at);
                        let record = ARGV.get(stride === 0 && index > 1 ? (index - 2) * 1 + 4 : at + 1);
                        let freshFor = ARGV.get(at + 2);
                        KEYS.set(index, fill(KEYS.get(index), lease, record, freshFor));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG copy.fill: expected 1 to 1000 keys" };
                    let stride = 3;
                    if (ARGV.length() !== 0 + count * 3) {
                        if (ARGV.length() !== 4 + (count - 1) * 1 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG copy.fill: expected 0 shared argument(s), then 3 for each key" };
                        stride = 0;
                    }
                    let lease, leaseText;
                    let freshFor, freshForText;
                    for (const at of $range(1, (count - 1) * stride + 1, 3)) {
                        if (ARGV.get(at) !== leaseText) {
                            leaseText = ARGV.get(at);
                            lease = leaseText;
                            lease = asToken(lease);
                            if (lease === undefined)
                                return { err: "BADARG copy.fill: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 2) !== freshForText) {
                            freshForText = ARGV.get(at + 2);
                            freshFor = freshForText;
                            freshFor = asMillis(freshFor);
                            if (freshFor === undefined)
                                return { err: "BADARG copy.fill: freshFor must be whole milliseconds, from 0 to ten years" };
                        }
                        ARGV.set(at + 2, freshFor);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("copy.fill", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "b9cab50467ef5896ed2751bda52eaca22874c90d": { name: "copy.names", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count_, stride, prefix) {
                    const settings = { prefix: prefix };
                    for (const index of $range(current, count_)) {
                        current = index;
                        const at = (index - 1) * stride + 2;
                        let count = ARGV.get(at);
                        KEYS.set(index, names(KEYS.get(index), count, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count_ = KEYS.length();
                    if (count_ < 1 || count_ > 1000)
                        return { err: "BADARG copy.names: expected 1 to 1000 keys" };
                    let stride = 1;
                    if (ARGV.length() !== 1 + count_ * 1) {
                        if (ARGV.length() !== 3 + (count_ - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG copy.names: expected 1 shared argument(s), then 1 for each key" };
                        stride = 0;
                    }
                    let prefix = ARGV.get(1);
                    let count, countText;
                    for (const at of $range(2, (count_ - 1) * stride + 2, 1)) {
                        if (ARGV.get(at) !== countText) {
                            countText = ARGV.get(at);
                            count = countText;
                            count = asCount(count);
                            if (count === undefined)
                                return { err: "BADARG copy.names: count must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at, count);
                    }
                    while (current <= count_) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count_, stride, prefix);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("copy.names", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "558240423b6ad6a93e8ecf815fe5823932c4f25f": { name: "definition.declare", run(KEYS, ARGV) {
                const FORMAT = "1D";
                function readDuties(record) {
                    if (cut(record, 0, 2) !== FORMAT)
                        return undefined;
                    const duties = [];
                    let start = 2;
                    while (start < record.length) {
                        const at = find(record, "@", start);
                        const comma = find(record, ",", start);
                        const since = at > start && comma > at ? wholeNumber(cut(record, at + 1, comma)) : undefined;
                        if (since === undefined)
                            return undefined;
                        duties.push({ name: cut(record, start, at), since });
                        start = comma + 1;
                    }
                    return duties;
                }
                function storedDuties(key) {
                    const record = redis.call("GET", key);
                    const duties = record === false ? [] : readDuties(record);
                    if (duties === undefined)
                        error("UNREADABLE the definition has another format", 0);
                    return duties;
                }
                function writeDuties(duties) {
                    let record = FORMAT;
                    for (const duty of duties)
                        record += duty.name + "@" + digits(duty.since) + ",";
                    return record;
                }
                function declareDuty(key, duty) {
                    if (!isDuty(duty))
                        refuse("duty must be copies:<1 to 128>, filter:<name>, pending or json");
                    if (!matches(key, "d:[%w_.-]+$", 0))
                        refuse("the key must be <prefix>d:<cache>");
                    const duties = storedDuties(key);
                    for (const known of duties)
                        if (known.name === duty)
                            return writeDuties(duties);
                    if (duties.length >= MOST_DUTIES)
                        refuse("a definition holds at most 256 duties");
                    duties.push({ name: duty, since: now() });
                    const record = writeDuties(duties);
                    redis.call("SET", key, record);
                    return record;
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let duty = ARGV.get(at);
                        KEYS.set(index, declareDuty(KEYS.get(index), duty));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG definition.declare: expected 1 to 1000 keys" };
                    let stride = 1;
                    if (ARGV.length() !== 0 + count * 1) {
                        if (ARGV.length() !== 2 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG definition.declare: expected 0 shared argument(s), then 1 for each key" };
                        stride = 0;
                    }
                    let duty, dutyText;
                    for (const at of $range(1, (count - 1) * stride + 1, 1)) {
                        if (ARGV.get(at) !== dutyText) {
                            dutyText = ARGV.get(at);
                            duty = dutyText;
                            duty = asLabel(duty);
                            if (duty === undefined)
                                return { err: "BADARG definition.declare: duty must be up to 16,384 printable ASCII characters, without space, `,` or `|`" };
                        }
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("definition.declare", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "752924be167335bfdc3d79544a36e2dd219a862a": { name: "definition.retire", run(KEYS, ARGV) {
                const FORMAT = "1D";
                function readDuties(record) {
                    if (cut(record, 0, 2) !== FORMAT)
                        return undefined;
                    const duties = [];
                    let start = 2;
                    while (start < record.length) {
                        const at = find(record, "@", start);
                        const comma = find(record, ",", start);
                        const since = at > start && comma > at ? wholeNumber(cut(record, at + 1, comma)) : undefined;
                        if (since === undefined)
                            return undefined;
                        duties.push({ name: cut(record, start, at), since });
                        start = comma + 1;
                    }
                    return duties;
                }
                function storedDuties(key) {
                    const record = redis.call("GET", key);
                    const duties = record === false ? [] : readDuties(record);
                    if (duties === undefined)
                        error("UNREADABLE the definition has another format", 0);
                    return duties;
                }
                function writeDuties(duties) {
                    let record = FORMAT;
                    for (const duty of duties)
                        record += duty.name + "@" + digits(duty.since) + ",";
                    return record;
                }
                function retire(key, duty) {
                    const duties = storedDuties(key);
                    const kept = [];
                    for (const known of duties)
                        if (known.name !== duty)
                            kept.push(known);
                    if (kept.length === duties.length)
                        return "unknown";
                    if (kept.length === 0)
                        redis.call("SET", key, writeDuties(kept), "PX", A_DAY);
                    else
                        redis.call("SET", key, writeDuties(kept));
                    return "retired";
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let duty = ARGV.get(at);
                        KEYS.set(index, retire(KEYS.get(index), duty));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG definition.retire: expected 1 to 1000 keys" };
                    let stride = 1;
                    if (ARGV.length() !== 0 + count * 1) {
                        if (ARGV.length() !== 2 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG definition.retire: expected 0 shared argument(s), then 1 for each key" };
                        stride = 0;
                    }
                    let duty, dutyText;
                    for (const at of $range(1, (count - 1) * stride + 1, 1)) {
                        if (ARGV.get(at) !== dutyText) {
                            dutyText = ARGV.get(at);
                            duty = dutyText;
                            duty = asLabel(duty);
                            if (duty === undefined)
                                return { err: "BADARG definition.retire: duty must be up to 16,384 printable ASCII characters, without space, `,` or `|`" };
                        }
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("definition.retire", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "bf2366f20b2e9c5d94933b1cad63a298e6c8b222": { name: "entry.abandon", run(KEYS, ARGV) {
                function abandon(key, lease, backOff, settings) {
                    return giveUp(key, lease, backOff, settings.channel);
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride, channel) {
                    const settings = { channel: channel };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 2;
                        let lease = ARGV.get(at);
                        let backOff = ARGV.get(at + 1);
                        KEYS.set(index, abandon(KEYS.get(index), lease, backOff, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG entry.abandon: expected 1 to 1000 keys" };
                    let stride = 2;
                    if (ARGV.length() !== 1 + count * 2) {
                        if (ARGV.length() !== 4 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG entry.abandon: expected 1 shared argument(s), then 2 for each key" };
                        stride = 0;
                    }
                    let channel = ARGV.get(1);
                    channel = asCacheChannel(channel);
                    if (channel === undefined)
                        return { err: "BADARG entry.abandon: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    const start = keysOfCacheChannel(channel);
                    for (const index of $range(1, count))
                        if (!beginsWith(KEYS.get(index), start))
                            return { err: "BADARG entry.abandon: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    if (!mayPublishTo(channel))
                        return { err: "NOPERM entry.abandon: this user may not publish to channel: allow PUBLISH and the channel in its ACL" };
                    let lease, leaseText;
                    let backOff, backOffText;
                    for (const at of $range(2, (count - 1) * stride + 2, 2)) {
                        if (ARGV.get(at) !== leaseText) {
                            leaseText = ARGV.get(at);
                            lease = leaseText;
                            lease = asToken(lease);
                            if (lease === undefined)
                                return { err: "BADARG entry.abandon: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== backOffText) {
                            backOffText = ARGV.get(at + 1);
                            backOff = backOffText;
                            backOff = asMillis(backOff);
                            if (backOff === undefined)
                                return { err: "BADARG entry.abandon: backOff must be whole milliseconds, from 0 to ten years" };
                        }
                        ARGV.set(at + 1, backOff);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, channel);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("entry.abandon", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "eed78325aef65e60503de83334f738e081b1e5b7": { name: "entry.beginWrite", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count, stride, channel) {
                    const settings = { channel: channel };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 2;
                        let lease = ARGV.get(at);
                        let leaseFor = ARGV.get(at + 1);
                        KEYS.set(index, beginWrite(KEYS.get(index), lease, leaseFor, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG entry.beginWrite: expected 1 to 1000 keys" };
                    let stride = 2;
                    if (ARGV.length() !== 1 + count * 2) {
                        if (ARGV.length() !== 4 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG entry.beginWrite: expected 1 shared argument(s), then 2 for each key" };
                        stride = 0;
                    }
                    let channel = ARGV.get(1);
                    channel = asCacheChannel(channel);
                    if (channel === undefined)
                        return { err: "BADARG entry.beginWrite: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    const start = keysOfCacheChannel(channel);
                    for (const index of $range(1, count))
                        if (!beginsWith(KEYS.get(index), start))
                            return { err: "BADARG entry.beginWrite: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    if (!mayPublishTo(channel))
                        return { err: "NOPERM entry.beginWrite: this user may not publish to channel: allow PUBLISH and the channel in its ACL" };
                    let lease, leaseText;
                    let leaseFor, leaseForText;
                    for (const at of $range(2, (count - 1) * stride + 2, 2)) {
                        if (ARGV.get(at) !== leaseText) {
                            leaseText = ARGV.get(at);
                            lease = leaseText;
                            lease = asToken(lease);
                            if (lease === undefined)
                                return { err: "BADARG entry.beginWrite: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== leaseForText) {
                            leaseForText = ARGV.get(at + 1);
                            leaseFor = leaseForText;
                            leaseFor = asLifetime(leaseFor);
                            if (leaseFor === undefined)
                                return { err: "BADARG entry.beginWrite: leaseFor must be whole milliseconds, from 1 to ten years" };
                        }
                        ARGV.set(at + 1, leaseFor);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, channel);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("entry.beginWrite", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "d882a1f8f2bf2b2d090e533ab702bc8c0c7b77c9": { name: "entry.claim", run(KEYS, ARGV) {
                function claim(key, lease, ignore, settings) {
                    const reply = readOrClaim(key, lease, ignore, settings, "inherit");
                    return reply === LOAD ? 1 : reply;
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride, leaseFor, schema, staleWhileRevalidate, staleIfError, refreshAhead, notBefore) {
                    const settings = { leaseFor: leaseFor, schema: schema, staleWhileRevalidate: staleWhileRevalidate, staleIfError: staleIfError, refreshAhead: refreshAhead, notBefore: notBefore };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 7;
                        let lease = ARGV.get(at);
                        let ignore = ARGV.get(at + 1);
                        KEYS.set(index, claim(KEYS.get(index), lease, ignore, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG entry.claim: expected 1 to 1000 keys" };
                    let stride = 2;
                    if (ARGV.length() !== 6 + count * 2) {
                        if (ARGV.length() !== 9 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG entry.claim: expected 6 shared argument(s), then 2 for each key" };
                        stride = 0;
                    }
                    let leaseFor = ARGV.get(1);
                    leaseFor = asLifetime(leaseFor);
                    if (leaseFor === undefined)
                        return { err: "BADARG entry.claim: leaseFor must be whole milliseconds, from 1 to ten years" };
                    let schema = ARGV.get(2);
                    if (schema === "")
                        schema = undefined;
                    else {
                        schema = asLabel(schema);
                        if (schema === undefined)
                            return { err: "BADARG entry.claim: schema must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`" };
                    }
                    let staleWhileRevalidate = ARGV.get(3);
                    staleWhileRevalidate = asMillis(staleWhileRevalidate);
                    if (staleWhileRevalidate === undefined)
                        return { err: "BADARG entry.claim: staleWhileRevalidate must be whole milliseconds, from 0 to ten years" };
                    let staleIfError = ARGV.get(4);
                    staleIfError = asMillis(staleIfError);
                    if (staleIfError === undefined)
                        return { err: "BADARG entry.claim: staleIfError must be whole milliseconds, from 0 to ten years" };
                    let refreshAhead = ARGV.get(5);
                    refreshAhead = asShare(refreshAhead);
                    if (refreshAhead === undefined)
                        return { err: "BADARG entry.claim: refreshAhead must be a number from 0 to 1" };
                    let notBefore = ARGV.get(6);
                    notBefore = asInstant(notBefore);
                    if (notBefore === undefined)
                        return { err: "BADARG entry.claim: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                    let lease, leaseText;
                    let ignore, ignoreText;
                    for (const at of $range(7, (count - 1) * stride + 7, 2)) {
                        if (ARGV.get(at) !== leaseText) {
                            leaseText = ARGV.get(at);
                            lease = leaseText;
                            lease = asToken(lease);
                            if (lease === undefined)
                                return { err: "BADARG entry.claim: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== ignoreText) {
                            ignoreText = ARGV.get(at + 1);
                            ignore = ignoreText;
                            if (ignore === "")
                                ignore = undefined;
                            else {
                                ignore = asCount(ignore);
                                if (ignore === undefined)
                                    return { err: "BADARG entry.claim: ignore must be empty or a whole number from 0 to 2^53 - 1" };
                            }
                        }
                        ARGV.set(at + 1, ignore);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, leaseFor, schema, staleWhileRevalidate, staleIfError, refreshAhead, notBefore);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("entry.claim", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "03324b0c64b94f867d30acb6f03149c05482e1a1": { name: "entry.delete", run(KEYS, ARGV) {
                function deleteEntry(key, version, settings) {
                    removeEntry(key, version, settings.channel);
                    return "deleted";
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride, channel) {
                    const settings = { channel: channel };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 2;
                        let version = ARGV.get(at);
                        if (version === "")
                            version = undefined;
                        KEYS.set(index, deleteEntry(KEYS.get(index), version, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG entry.delete: expected 1 to 1000 keys" };
                    let stride = 1;
                    if (ARGV.length() !== 1 + count * 1) {
                        if (ARGV.length() !== 3 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG entry.delete: expected 1 shared argument(s), then 1 for each key" };
                        stride = 0;
                    }
                    let channel = ARGV.get(1);
                    channel = asCacheChannel(channel);
                    if (channel === undefined)
                        return { err: "BADARG entry.delete: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    const start = keysOfCacheChannel(channel);
                    for (const index of $range(1, count))
                        if (!beginsWith(KEYS.get(index), start))
                            return { err: "BADARG entry.delete: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    if (!mayPublishTo(channel))
                        return { err: "NOPERM entry.delete: this user may not publish to channel: allow PUBLISH and the channel in its ACL" };
                    let version, versionText;
                    for (const at of $range(2, (count - 1) * stride + 2, 1)) {
                        if (ARGV.get(at) !== versionText) {
                            versionText = ARGV.get(at);
                            version = versionText;
                            if (version === "")
                                version = undefined;
                            else {
                                version = asVersion(version);
                                if (version === undefined)
                                    return { err: "BADARG entry.delete: version must be empty or a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros" };
                            }
                        }
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, channel);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("entry.delete", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "907193d2aa041535996d88a962fca3c63c55204f": { name: "entry.expel", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count, notBefore) {
                    const settings = { notBefore: notBefore };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 0 + 2;
                        KEYS.set(index, expel(KEYS.get(index), settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG entry.expel: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 1 + count * 0) {
                        return { err: "BADARG entry.expel: expected 1 shared argument(s), then 0 for each key" };
                    }
                    let notBefore = ARGV.get(1);
                    notBefore = asInstant(notBefore);
                    if (notBefore === undefined)
                        return { err: "BADARG entry.expel: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, notBefore);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("entry.expel", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "5da82fb16ebc48270a9c81431c803a7e4f86e7d9": { name: "entry.fill", run(KEYS, ARGV) {
                function fill(key, lease, payload, ttl, version, tags, settings) {
                    return fillEntry(key, lease, payload, ttl, version, tags, settings);
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride, notBefore, channel, schema, jitter, notFoundTtl, staleFor) {
                    const settings = { notBefore: notBefore, channel: channel, schema: schema, jitter: jitter, notFoundTtl: notFoundTtl, staleFor: staleFor };
                    seedFromClock();
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 7;
                        let lease = ARGV.get(at);
                        let payload = ARGV.get(stride === 0 && index > 1 ? (index - 2) * 1 + 12 : at + 1);
                        let ttl = ARGV.get(at + 2);
                        let version = ARGV.get(at + 3);
                        if (version === "")
                            version = undefined;
                        let tags = ARGV.get(at + 4);
                        if (tags === "")
                            tags = undefined;
                        KEYS.set(index, fill(KEYS.get(index), lease, payload, ttl, version, tags, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG entry.fill: expected 1 to 1000 keys" };
                    let stride = 5;
                    if (ARGV.length() !== 6 + count * 5) {
                        if (ARGV.length() !== 12 + (count - 1) * 1 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG entry.fill: expected 6 shared argument(s), then 5 for each key" };
                        stride = 0;
                    }
                    let notBefore = ARGV.get(1);
                    notBefore = asInstant(notBefore);
                    if (notBefore === undefined)
                        return { err: "BADARG entry.fill: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                    let channel = ARGV.get(2);
                    channel = asCacheChannel(channel);
                    if (channel === undefined)
                        return { err: "BADARG entry.fill: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    const start = keysOfCacheChannel(channel);
                    for (const index of $range(1, count))
                        if (!beginsWith(KEYS.get(index), start))
                            return { err: "BADARG entry.fill: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    if (!mayPublishTo(channel))
                        return { err: "NOPERM entry.fill: this user may not publish to channel: allow PUBLISH and the channel in its ACL" };
                    let schema = ARGV.get(3);
                    if (schema === "")
                        schema = undefined;
                    else {
                        schema = asLabel(schema);
                        if (schema === undefined)
                            return { err: "BADARG entry.fill: schema must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`" };
                    }
                    let jitter = ARGV.get(4);
                    jitter = asShare(jitter);
                    if (jitter === undefined)
                        return { err: "BADARG entry.fill: jitter must be a number from 0 to 1" };
                    let notFoundTtl = ARGV.get(5);
                    notFoundTtl = asMillis(notFoundTtl);
                    if (notFoundTtl === undefined)
                        return { err: "BADARG entry.fill: notFoundTtl must be whole milliseconds, from 0 to ten years" };
                    let staleFor = ARGV.get(6);
                    staleFor = asMillis(staleFor);
                    if (staleFor === undefined)
                        return { err: "BADARG entry.fill: staleFor must be whole milliseconds, from 0 to ten years" };
                    let lease, leaseText;
                    let ttl, ttlText;
                    let version, versionText;
                    let tags, tagsText;
                    for (const at of $range(7, (count - 1) * stride + 7, 5)) {
                        if (ARGV.get(at) !== leaseText) {
                            leaseText = ARGV.get(at);
                            lease = leaseText;
                            lease = asToken(lease);
                            if (lease === undefined)
                                return { err: "BADARG entry.fill: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 2) !== ttlText) {
                            ttlText = ARGV.get(at + 2);
                            ttl = ttlText;
                            ttl = asLifetime(ttl);
                            if (ttl === undefined)
                                return { err: "BADARG entry.fill: ttl must be whole milliseconds, from 1 to ten years" };
                        }
                        ARGV.set(at + 2, ttl);
                        if (ARGV.get(at + 3) !== versionText) {
                            versionText = ARGV.get(at + 3);
                            version = versionText;
                            if (version === "")
                                version = undefined;
                            else {
                                version = asVersion(version);
                                if (version === undefined)
                                    return { err: "BADARG entry.fill: version must be empty or a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros" };
                            }
                        }
                        if (ARGV.get(at + 4) !== tagsText) {
                            tagsText = ARGV.get(at + 4);
                            tags = tagsText;
                            if (tags === "")
                                tags = undefined;
                            else {
                                tags = asTags(tags);
                                if (tags === undefined)
                                    return { err: "BADARG entry.fill: tags must be empty or `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters" };
                            }
                        }
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, notBefore, channel, schema, jitter, notFoundTtl, staleFor);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("entry.fill", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "9b211e79819d39db9367cfd5fafb8c6fc6588a47": { name: "entry.finishWrite", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count, stride, notBefore, channel, schema, jitter, notFoundTtl, staleFor) {
                    const settings = { notBefore: notBefore, channel: channel, schema: schema, jitter: jitter, notFoundTtl: notFoundTtl, staleFor: staleFor };
                    seedFromClock();
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 7;
                        let lease = ARGV.get(at);
                        let payload = ARGV.get(stride === 0 && index > 1 ? (index - 2) * 1 + 12 : at + 1);
                        let ttl = ARGV.get(at + 2);
                        let version = ARGV.get(at + 3);
                        if (version === "")
                            version = undefined;
                        let tags = ARGV.get(at + 4);
                        if (tags === "")
                            tags = undefined;
                        KEYS.set(index, finishWrite(KEYS.get(index), lease, payload, ttl, version, tags, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG entry.finishWrite: expected 1 to 1000 keys" };
                    let stride = 5;
                    if (ARGV.length() !== 6 + count * 5) {
                        if (ARGV.length() !== 12 + (count - 1) * 1 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG entry.finishWrite: expected 6 shared argument(s), then 5 for each key" };
                        stride = 0;
                    }
                    let notBefore = ARGV.get(1);
                    notBefore = asInstant(notBefore);
                    if (notBefore === undefined)
                        return { err: "BADARG entry.finishWrite: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                    let channel = ARGV.get(2);
                    channel = asCacheChannel(channel);
                    if (channel === undefined)
                        return { err: "BADARG entry.finishWrite: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    const start = keysOfCacheChannel(channel);
                    for (const index of $range(1, count))
                        if (!beginsWith(KEYS.get(index), start))
                            return { err: "BADARG entry.finishWrite: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    if (!mayPublishTo(channel))
                        return { err: "NOPERM entry.finishWrite: this user may not publish to channel: allow PUBLISH and the channel in its ACL" };
                    let schema = ARGV.get(3);
                    if (schema === "")
                        schema = undefined;
                    else {
                        schema = asLabel(schema);
                        if (schema === undefined)
                            return { err: "BADARG entry.finishWrite: schema must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`" };
                    }
                    let jitter = ARGV.get(4);
                    jitter = asShare(jitter);
                    if (jitter === undefined)
                        return { err: "BADARG entry.finishWrite: jitter must be a number from 0 to 1" };
                    let notFoundTtl = ARGV.get(5);
                    notFoundTtl = asMillis(notFoundTtl);
                    if (notFoundTtl === undefined)
                        return { err: "BADARG entry.finishWrite: notFoundTtl must be whole milliseconds, from 0 to ten years" };
                    let staleFor = ARGV.get(6);
                    staleFor = asMillis(staleFor);
                    if (staleFor === undefined)
                        return { err: "BADARG entry.finishWrite: staleFor must be whole milliseconds, from 0 to ten years" };
                    let lease, leaseText;
                    let ttl, ttlText;
                    let version, versionText;
                    let tags, tagsText;
                    for (const at of $range(7, (count - 1) * stride + 7, 5)) {
                        if (ARGV.get(at) !== leaseText) {
                            leaseText = ARGV.get(at);
                            lease = leaseText;
                            lease = asToken(lease);
                            if (lease === undefined)
                                return { err: "BADARG entry.finishWrite: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 2) !== ttlText) {
                            ttlText = ARGV.get(at + 2);
                            ttl = ttlText;
                            ttl = asLifetime(ttl);
                            if (ttl === undefined)
                                return { err: "BADARG entry.finishWrite: ttl must be whole milliseconds, from 1 to ten years" };
                        }
                        ARGV.set(at + 2, ttl);
                        if (ARGV.get(at + 3) !== versionText) {
                            versionText = ARGV.get(at + 3);
                            version = versionText;
                            if (version === "")
                                version = undefined;
                            else {
                                version = asVersion(version);
                                if (version === undefined)
                                    return { err: "BADARG entry.finishWrite: version must be empty or a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros" };
                            }
                        }
                        if (ARGV.get(at + 4) !== tagsText) {
                            tagsText = ARGV.get(at + 4);
                            tags = tagsText;
                            if (tags === "")
                                tags = undefined;
                            else {
                                tags = asTags(tags);
                                if (tags === undefined)
                                    return { err: "BADARG entry.finishWrite: tags must be empty or `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters" };
                            }
                        }
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, notBefore, channel, schema, jitter, notFoundTtl, staleFor);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("entry.finishWrite", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "e759046fa53d1552118cb26498d0a46f90871600": { name: "entry.forget", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count, channel) {
                    const settings = { channel: channel };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 0 + 2;
                        KEYS.set(index, forget(KEYS.get(index), settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG entry.forget: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 1 + count * 0) {
                        return { err: "BADARG entry.forget: expected 1 shared argument(s), then 0 for each key" };
                    }
                    let channel = ARGV.get(1);
                    channel = asCacheChannel(channel);
                    if (channel === undefined)
                        return { err: "BADARG entry.forget: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    const start = keysOfCacheChannel(channel);
                    for (const index of $range(1, count))
                        if (!beginsWith(KEYS.get(index), start))
                            return { err: "BADARG entry.forget: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    if (!mayPublishTo(channel))
                        return { err: "NOPERM entry.forget: this user may not publish to channel: allow PUBLISH and the channel in its ACL" };
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, channel);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("entry.forget", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "813a29ecb04148d46a64c2e1a95dee501838ee43": { name: "entry.getOrClaim", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count, stride, leaseFor, schema, staleWhileRevalidate, staleIfError, refreshAhead, notBefore) {
                    const settings = { leaseFor: leaseFor, schema: schema, staleWhileRevalidate: staleWhileRevalidate, staleIfError: staleIfError, refreshAhead: refreshAhead, notBefore: notBefore };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 7;
                        let lease = ARGV.get(at);
                        let ignore = ARGV.get(at + 1);
                        KEYS.set(index, getOrClaim(KEYS.get(index), lease, ignore, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG entry.getOrClaim: expected 1 to 1000 keys" };
                    let stride = 2;
                    if (ARGV.length() !== 6 + count * 2) {
                        if (ARGV.length() !== 9 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG entry.getOrClaim: expected 6 shared argument(s), then 2 for each key" };
                        stride = 0;
                    }
                    let leaseFor = ARGV.get(1);
                    leaseFor = asLifetime(leaseFor);
                    if (leaseFor === undefined)
                        return { err: "BADARG entry.getOrClaim: leaseFor must be whole milliseconds, from 1 to ten years" };
                    let schema = ARGV.get(2);
                    if (schema === "")
                        schema = undefined;
                    else {
                        schema = asLabel(schema);
                        if (schema === undefined)
                            return { err: "BADARG entry.getOrClaim: schema must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`" };
                    }
                    let staleWhileRevalidate = ARGV.get(3);
                    staleWhileRevalidate = asMillis(staleWhileRevalidate);
                    if (staleWhileRevalidate === undefined)
                        return { err: "BADARG entry.getOrClaim: staleWhileRevalidate must be whole milliseconds, from 0 to ten years" };
                    let staleIfError = ARGV.get(4);
                    staleIfError = asMillis(staleIfError);
                    if (staleIfError === undefined)
                        return { err: "BADARG entry.getOrClaim: staleIfError must be whole milliseconds, from 0 to ten years" };
                    let refreshAhead = ARGV.get(5);
                    refreshAhead = asShare(refreshAhead);
                    if (refreshAhead === undefined)
                        return { err: "BADARG entry.getOrClaim: refreshAhead must be a number from 0 to 1" };
                    let notBefore = ARGV.get(6);
                    notBefore = asInstant(notBefore);
                    if (notBefore === undefined)
                        return { err: "BADARG entry.getOrClaim: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                    let lease, leaseText;
                    let ignore, ignoreText;
                    for (const at of $range(7, (count - 1) * stride + 7, 2)) {
                        if (ARGV.get(at) !== leaseText) {
                            leaseText = ARGV.get(at);
                            lease = leaseText;
                            lease = asToken(lease);
                            if (lease === undefined)
                                return { err: "BADARG entry.getOrClaim: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== ignoreText) {
                            ignoreText = ARGV.get(at + 1);
                            ignore = ignoreText;
                            if (ignore === "")
                                ignore = undefined;
                            else {
                                ignore = asCount(ignore);
                                if (ignore === undefined)
                                    return { err: "BADARG entry.getOrClaim: ignore must be empty or a whole number from 0 to 2^53 - 1" };
                            }
                        }
                        ARGV.set(at + 1, ignore);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, leaseFor, schema, staleWhileRevalidate, staleIfError, refreshAhead, notBefore);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("entry.getOrClaim", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "52a12b8934d4c595f59f516e2be641ba962c7b35": { name: "entry.hold", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count, stride, channel) {
                    const settings = { channel: channel };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 2;
                        let lease = ARGV.get(at);
                        let leaseFor = ARGV.get(at + 1);
                        KEYS.set(index, hold(KEYS.get(index), lease, leaseFor, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG entry.hold: expected 1 to 1000 keys" };
                    let stride = 2;
                    if (ARGV.length() !== 1 + count * 2) {
                        if (ARGV.length() !== 4 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG entry.hold: expected 1 shared argument(s), then 2 for each key" };
                        stride = 0;
                    }
                    let channel = ARGV.get(1);
                    channel = asCacheChannel(channel);
                    if (channel === undefined)
                        return { err: "BADARG entry.hold: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    const start = keysOfCacheChannel(channel);
                    for (const index of $range(1, count))
                        if (!beginsWith(KEYS.get(index), start))
                            return { err: "BADARG entry.hold: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    if (!mayPublishTo(channel))
                        return { err: "NOPERM entry.hold: this user may not publish to channel: allow PUBLISH and the channel in its ACL" };
                    let lease, leaseText;
                    let leaseFor, leaseForText;
                    for (const at of $range(2, (count - 1) * stride + 2, 2)) {
                        if (ARGV.get(at) !== leaseText) {
                            leaseText = ARGV.get(at);
                            lease = leaseText;
                            lease = asToken(lease);
                            if (lease === undefined)
                                return { err: "BADARG entry.hold: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== leaseForText) {
                            leaseForText = ARGV.get(at + 1);
                            leaseFor = leaseForText;
                            leaseFor = asMillis(leaseFor);
                            if (leaseFor === undefined)
                                return { err: "BADARG entry.hold: leaseFor must be whole milliseconds, from 0 to ten years" };
                        }
                        ARGV.set(at + 1, leaseFor);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, channel);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("entry.hold", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "5d4414254d5b3eb3806e340b5604ae0ddb57a60f": { name: "entry.markStale", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count, channel) {
                    const settings = { channel: channel };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 0 + 2;
                        KEYS.set(index, markStale(KEYS.get(index), settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG entry.markStale: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 1 + count * 0) {
                        return { err: "BADARG entry.markStale: expected 1 shared argument(s), then 0 for each key" };
                    }
                    let channel = ARGV.get(1);
                    channel = asCacheChannel(channel);
                    if (channel === undefined)
                        return { err: "BADARG entry.markStale: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    const start = keysOfCacheChannel(channel);
                    for (const index of $range(1, count))
                        if (!beginsWith(KEYS.get(index), start))
                            return { err: "BADARG entry.markStale: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    if (!mayPublishTo(channel))
                        return { err: "NOPERM entry.markStale: this user may not publish to channel: allow PUBLISH and the channel in its ACL" };
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, channel);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("entry.markStale", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "58ec46b0a4366e16cb02770dd82510296418e45f": { name: "entry.renew", run(KEYS, ARGV) {
                function renew(key, lease, leaseFor) {
                    const stored = readStored(key);
                    const writer = writerNamed(stored, lease);
                    if (stored.writers !== undefined && writer !== undefined) {
                        writer.expiresAt = now() + leaseFor;
                        saveWriters(key, stored.writers, leaseFor);
                        return "renewed";
                    }
                    return prolong(key, stored, lease, leaseFor, 0) ? "renewed" : "lost";
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let lease = ARGV.get(at);
                        let leaseFor = ARGV.get(at + 1);
                        KEYS.set(index, renew(KEYS.get(index), lease, leaseFor));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG entry.renew: expected 1 to 1000 keys" };
                    let stride = 2;
                    if (ARGV.length() !== 0 + count * 2) {
                        if (ARGV.length() !== 3 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG entry.renew: expected 0 shared argument(s), then 2 for each key" };
                        stride = 0;
                    }
                    let lease, leaseText;
                    let leaseFor, leaseForText;
                    for (const at of $range(1, (count - 1) * stride + 1, 2)) {
                        if (ARGV.get(at) !== leaseText) {
                            leaseText = ARGV.get(at);
                            lease = leaseText;
                            lease = asToken(lease);
                            if (lease === undefined)
                                return { err: "BADARG entry.renew: lease must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== leaseForText) {
                            leaseForText = ARGV.get(at + 1);
                            leaseFor = leaseForText;
                            leaseFor = asLifetime(leaseFor);
                            if (leaseFor === undefined)
                                return { err: "BADARG entry.renew: leaseFor must be whole milliseconds, from 1 to ten years" };
                        }
                        ARGV.set(at + 1, leaseFor);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("entry.renew", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "e39ed43cfb535b1424bd444d71cee7e0ce63725f": { name: "entry.set", run(KEYS, ARGV) {
                function set(key, payload, ttl, version, tags, settings) {
                    if (settings.deadline !== undefined && now() > settings.deadline)
                        return "late";
                    return setEntry(key, payload, ttl, version, tags, settings);
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride, deadline, channel, schema, jitter, notFoundTtl, staleFor) {
                    const settings = { deadline: deadline, channel: channel, schema: schema, jitter: jitter, notFoundTtl: notFoundTtl, staleFor: staleFor };
                    seedFromClock();
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 7;
                        let payload = ARGV.get(stride === 0 && index > 1 ? (index - 2) * 1 + 11 : at);
                        let ttl = ARGV.get(at + 1);
                        let version = ARGV.get(at + 2);
                        if (version === "")
                            version = undefined;
                        let tags = ARGV.get(at + 3);
                        if (tags === "")
                            tags = undefined;
                        KEYS.set(index, set(KEYS.get(index), payload, ttl, version, tags, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG entry.set: expected 1 to 1000 keys" };
                    let stride = 4;
                    if (ARGV.length() !== 6 + count * 4) {
                        if (ARGV.length() !== 11 + (count - 1) * 1 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG entry.set: expected 6 shared argument(s), then 4 for each key" };
                        stride = 0;
                    }
                    let deadline = ARGV.get(1);
                    if (deadline === "")
                        deadline = undefined;
                    else {
                        deadline = asDeadline(deadline);
                        if (deadline === undefined)
                            return { err: "BADARG entry.set: deadline must be empty or whole milliseconds since 1970 on Redis's clock, up to 2^53 - 1 for \"never\"" };
                    }
                    let channel = ARGV.get(2);
                    channel = asCacheChannel(channel);
                    if (channel === undefined)
                        return { err: "BADARG entry.set: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    const start = keysOfCacheChannel(channel);
                    for (const index of $range(1, count))
                        if (!beginsWith(KEYS.get(index), start))
                            return { err: "BADARG entry.set: channel must be `<prefix>e:<cache>`, where each key is `<prefix>e:<cache>:<key>`" };
                    if (!mayPublishTo(channel))
                        return { err: "NOPERM entry.set: this user may not publish to channel: allow PUBLISH and the channel in its ACL" };
                    let schema = ARGV.get(3);
                    if (schema === "")
                        schema = undefined;
                    else {
                        schema = asLabel(schema);
                        if (schema === undefined)
                            return { err: "BADARG entry.set: schema must be empty or up to 16,384 printable ASCII characters, without space, `,` or `|`" };
                    }
                    let jitter = ARGV.get(4);
                    jitter = asShare(jitter);
                    if (jitter === undefined)
                        return { err: "BADARG entry.set: jitter must be a number from 0 to 1" };
                    let notFoundTtl = ARGV.get(5);
                    notFoundTtl = asMillis(notFoundTtl);
                    if (notFoundTtl === undefined)
                        return { err: "BADARG entry.set: notFoundTtl must be whole milliseconds, from 0 to ten years" };
                    let staleFor = ARGV.get(6);
                    staleFor = asMillis(staleFor);
                    if (staleFor === undefined)
                        return { err: "BADARG entry.set: staleFor must be whole milliseconds, from 0 to ten years" };
                    let ttl, ttlText;
                    let version, versionText;
                    let tags, tagsText;
                    for (const at of $range(7, (count - 1) * stride + 7, 4)) {
                        if (ARGV.get(at + 1) !== ttlText) {
                            ttlText = ARGV.get(at + 1);
                            ttl = ttlText;
                            ttl = asLifetime(ttl);
                            if (ttl === undefined)
                                return { err: "BADARG entry.set: ttl must be whole milliseconds, from 1 to ten years" };
                        }
                        ARGV.set(at + 1, ttl);
                        if (ARGV.get(at + 2) !== versionText) {
                            versionText = ARGV.get(at + 2);
                            version = versionText;
                            if (version === "")
                                version = undefined;
                            else {
                                version = asVersion(version);
                                if (version === undefined)
                                    return { err: "BADARG entry.set: version must be empty or a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros" };
                            }
                        }
                        if (ARGV.get(at + 3) !== tagsText) {
                            tagsText = ARGV.get(at + 3);
                            tags = tagsText;
                            if (tags === "")
                                tags = undefined;
                            else {
                                tags = asTags(tags);
                                if (tags === undefined)
                                    return { err: "BADARG entry.set: tags must be empty or `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters" };
                            }
                        }
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, deadline, channel, schema, jitter, notFoundTtl, staleFor);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("entry.set", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "5ef8c3ba781e91b02d397683ca1eee17f12743c4": { name: "fleet.hottest", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let most = ARGV.get(at);
                        KEYS.set(index, hottest(KEYS.get(index), most));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG fleet.hottest: expected 1 to 1000 keys" };
                    let stride = 1;
                    if (ARGV.length() !== 0 + count * 1) {
                        if (ARGV.length() !== 2 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG fleet.hottest: expected 0 shared argument(s), then 1 for each key" };
                        stride = 0;
                    }
                    let most, mostText;
                    for (const at of $range(1, (count - 1) * stride + 1, 1)) {
                        if (ARGV.get(at) !== mostText) {
                            mostText = ARGV.get(at);
                            most = mostText;
                            most = asCount(most);
                            if (most === undefined)
                                return { err: "BADARG fleet.hottest: most must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at, most);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("fleet.hottest", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "9e18bcb322127e0ba3882acab351d795b74b5d52": { name: "fleet.merge", run(KEYS, ARGV) {
                function merge(ranking, token, reads, tally) {
                    const header = readRankingHeader(ranking);
                    if (header === undefined)
                        return "unreadable";
                    if (find(`,${header.merges}`, `,${token},`, 0) >= 0)
                        return "repeated";
                    const divisor = 2 ** Math.max(currentPeriod() - header.period, 0);
                    const next = rankingHeaderText(Math.floor(header.reads / divisor) + reads, remember(token, header.merges));
                    redis.call("ZADD", ranking, "-1", next);
                    if (header.member !== undefined)
                        redis.call("ZREM", ranking, header.member);
                    redis.call("PEXPIRE", ranking, digits(RANKING_LIFE));
                    if (divisor > 1)
                        fade(ranking, divisor);
                    for (const [count, key] of string.gmatch(tally ?? "", TALLY_ITEM)) {
                        redis.call("ZINCRBY", ranking, count, key);
                    }
                    redis.call("ZREMRANGEBYRANK", ranking, "1", digits(-MOST_RANKED - 1));
                    return "merged";
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let token = ARGV.get(at);
                        let reads = ARGV.get(at + 1);
                        let tally = ARGV.get(at + 2);
                        KEYS.set(index, merge(KEYS.get(index), token, reads, tally));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG fleet.merge: expected 1 to 1000 keys" };
                    let stride = 3;
                    if (ARGV.length() !== 0 + count * 3) {
                        if (ARGV.length() !== 4 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG fleet.merge: expected 0 shared argument(s), then 3 for each key" };
                        stride = 0;
                    }
                    let token, tokenText;
                    let reads, readsText;
                    let tally, tallyText;
                    for (const at of $range(1, (count - 1) * stride + 1, 3)) {
                        if (ARGV.get(at) !== tokenText) {
                            tokenText = ARGV.get(at);
                            token = tokenText;
                            token = asToken(token);
                            if (token === undefined)
                                return { err: "BADARG fleet.merge: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== readsText) {
                            readsText = ARGV.get(at + 1);
                            reads = readsText;
                            reads = asReadCount(reads);
                            if (reads === undefined)
                                return { err: "BADARG fleet.merge: reads must be a whole number from 0 to 10^12" };
                        }
                        ARGV.set(at + 1, reads);
                        if (ARGV.get(at + 2) !== tallyText) {
                            tallyText = ARGV.get(at + 2);
                            tally = tallyText;
                            if (tally === "")
                                tally = undefined;
                            else {
                                tally = asTally(tally);
                                if (tally === undefined)
                                    return { err: "BADARG fleet.merge: tally must be empty or up to 64 items `<reads>:<key>,` with reads from 1 to 10^12, and keys percent-encoded in up to 1,200 characters" };
                            }
                        }
                        ARGV.set(at + 2, tally);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("fleet.merge", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "fa43354a2e12b0bd263c86ec7f1470f85e10a765": { name: "fleet.report", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let member = ARGV.get(at);
                        let body = ARGV.get(at + 1);
                        KEYS.set(index, report(KEYS.get(index), member, body));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG fleet.report: expected 1 to 1000 keys" };
                    let stride = 2;
                    if (ARGV.length() !== 0 + count * 2) {
                        if (ARGV.length() !== 3 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG fleet.report: expected 0 shared argument(s), then 2 for each key" };
                        stride = 0;
                    }
                    let member, memberText;
                    let body, bodyText;
                    for (const at of $range(1, (count - 1) * stride + 1, 2)) {
                        if (ARGV.get(at) !== memberText) {
                            memberText = ARGV.get(at);
                            member = memberText;
                            member = asToken(member);
                            if (member === undefined)
                                return { err: "BADARG fleet.report: member must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== bodyText) {
                            bodyText = ARGV.get(at + 1);
                            body = bodyText;
                            body = asReportBody(body);
                            if (body === undefined)
                                return { err: "BADARG fleet.report: body must be up to 65,536 bytes" };
                        }
                        ARGV.set(at + 1, body);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("fleet.report", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "cd12e1a5d55df9e4233a10f0f99f3e0ddd098bd0": { name: "fleet.reports", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 0 + 1;
                        KEYS.set(index, reports(KEYS.get(index)));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG fleet.reports: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 0 + count * 0) {
                        return { err: "BADARG fleet.reports: expected 0 shared argument(s), then 0 for each key" };
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("fleet.reports", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "7c7b406fcb6db831d0dcbba384d720b12d51745e": { name: "lock.acquire", run(KEYS, ARGV) {
                function leave(state, place) {
                    const { queue } = state;
                    state.queue = cut(queue, 0, place) + cut(queue, itemAfter(state, place), queue.length);
                    state.waiters = Math.max(state.waiters - 1, 0);
                }
                function handOver(lock, state, channel) {
                    dropSilent(state);
                    const first = state.queue === "" ? undefined : firstWaiter(state);
                    if (first === undefined) {
                        clearQueue(state);
                        state.phase = "free";
                        state.owner = "";
                        state.ends = 0;
                        return;
                    }
                    const ticket = ticketAt(state, 0);
                    leave(state, 0);
                    state.phase = "offered";
                    state.owner = first;
                    state.ends = now() + PICK_UP;
                    publish(channel, `turn ${digits(ticket)} ${first} ${firstWaiter(state) ?? "*"} ${lock}`);
                }
                function moveOn(lock, state, channel) {
                    if (state.phase === "free" || now() < state.ends)
                        return false;
                    if (state.phase === "offered" && state.queue !== "") {
                        callRoll(state);
                        state.phase = "calling";
                        state.owner = "";
                        state.ends = now() + PICK_UP;
                        publish(channel, `call ${lock}`);
                    }
                    else {
                        handOver(lock, state, channel);
                    }
                    return true;
                }
                function contend(lock, owner, ticket, settings) {
                    const { ttl } = settings;
                    const state = readLock(lock);
                    if (state === undefined)
                        return ["unreadable"];
                    const moved = !isOfferedTo(state, owner) && moveOn(lock, state, settings.channel);
                    if (state.phase === "free" || isOfferedTo(state, owner)) {
                        state.fence = Math.max(state.fence + 1, nowMicros());
                        state.phase = "held";
                        state.owner = owner;
                        state.ends = now() + ttl;
                    }
                    if (holds(state, owner)) {
                        state.ends = Math.max(state.ends, now() + ttl);
                        writeLock(lock, state);
                        return ["acquired", state.fence];
                    }
                    const reply = settings.queue ? waitInQueue(state, owner, ticket) : ["busy"];
                    if (moved || reply[0] === "joined")
                        writeLock(lock, state);
                    return reply;
                }
                function acquire(lock, owner, ticket, settings) {
                    if (createLock(lock, owner, settings.ttl))
                        return (created ??= ["acquired", nowMicros()]);
                    return contend(lock, owner, ticket, settings);
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride, ttl, queue, channel) {
                    const settings = { ttl: ttl, queue: queue, channel: channel };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 4;
                        let owner = ARGV.get(at);
                        let ticket = ARGV.get(at + 1);
                        KEYS.set(index, acquire(KEYS.get(index), owner, ticket, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG lock.acquire: expected 1 to 1000 keys" };
                    let stride = 2;
                    if (ARGV.length() !== 3 + count * 2) {
                        if (ARGV.length() !== 6 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG lock.acquire: expected 3 shared argument(s), then 2 for each key" };
                        stride = 0;
                    }
                    let ttl = ARGV.get(1);
                    ttl = asLifetime(ttl);
                    if (ttl === undefined)
                        return { err: "BADARG lock.acquire: ttl must be whole milliseconds, from 1 to ten years" };
                    let queue = ARGV.get(2);
                    if (queue !== "0" && queue !== "1")
                        return { err: "BADARG lock.acquire: queue must be 0 or 1" };
                    queue = queue === "1";
                    let channel = ARGV.get(3);
                    channel = asChannel(channel);
                    if (channel === undefined)
                        return { err: "BADARG lock.acquire: channel must be the name of a pub/sub channel" };
                    if (!mayPublishTo(channel))
                        return { err: "NOPERM lock.acquire: this user may not publish to channel: allow PUBLISH and the channel in its ACL" };
                    let owner, ownerText;
                    let ticket, ticketText;
                    for (const at of $range(4, (count - 1) * stride + 4, 2)) {
                        if (ARGV.get(at) !== ownerText) {
                            ownerText = ARGV.get(at);
                            owner = ownerText;
                            owner = asToken(owner);
                            if (owner === undefined)
                                return { err: "BADARG lock.acquire: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== ticketText) {
                            ticketText = ARGV.get(at + 1);
                            ticket = ticketText;
                            if (ticket === "")
                                ticket = undefined;
                            else {
                                ticket = asCount(ticket);
                                if (ticket === undefined)
                                    return { err: "BADARG lock.acquire: ticket must be empty or a whole number from 0 to 2^53 - 1" };
                            }
                        }
                        ARGV.set(at + 1, ticket);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, ttl, queue, channel);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("lock.acquire", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "401ea1447d8453b38bc8c9e0868523367f0ff584": { name: "lock.extend", run(KEYS, ARGV) {
                function extend(lock, owner, fence, ttl) {
                    return extendLock(lock, owner, fence, ttl) ? "extended" : "not-held";
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let owner = ARGV.get(at);
                        let fence = ARGV.get(at + 1);
                        let ttl = ARGV.get(at + 2);
                        KEYS.set(index, extend(KEYS.get(index), owner, fence, ttl));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG lock.extend: expected 1 to 1000 keys" };
                    let stride = 3;
                    if (ARGV.length() !== 0 + count * 3) {
                        if (ARGV.length() !== 4 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG lock.extend: expected 0 shared argument(s), then 3 for each key" };
                        stride = 0;
                    }
                    let owner, ownerText;
                    let fence, fenceText;
                    let ttl, ttlText;
                    for (const at of $range(1, (count - 1) * stride + 1, 3)) {
                        if (ARGV.get(at) !== ownerText) {
                            ownerText = ARGV.get(at);
                            owner = ownerText;
                            owner = asToken(owner);
                            if (owner === undefined)
                                return { err: "BADARG lock.extend: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== fenceText) {
                            fenceText = ARGV.get(at + 1);
                            fence = fenceText;
                            fence = asCount(fence);
                            if (fence === undefined)
                                return { err: "BADARG lock.extend: fence must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at + 1, fence);
                        if (ARGV.get(at + 2) !== ttlText) {
                            ttlText = ARGV.get(at + 2);
                            ttl = ttlText;
                            ttl = asLifetime(ttl);
                            if (ttl === undefined)
                                return { err: "BADARG lock.extend: ttl must be whole milliseconds, from 1 to ten years" };
                        }
                        ARGV.set(at + 2, ttl);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("lock.extend", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "d4992a3725151f546962cefee61dadb05c23f4b9": { name: "lock.inspect", run(KEYS, ARGV) {
                function inspect(lock) {
                    const state = readLock(lock);
                    if (state === undefined)
                        return ["unreadable"];
                    dropSilent(state);
                    const timeLeft = Math.max(state.ends - now(), 0);
                    if (timeLeft === 0 && state.queue === "")
                        return ["free"];
                    const queue = state.phase === "offered" ? [state.owner] : [];
                    for (const [waiter] of string.gmatch(state.queue, ":([%w_-]+),"))
                        queue.push(waiter);
                    if (state.phase === "held" && timeLeft > 0)
                        return ["held", state.owner, state.fence, timeLeft, queue];
                    return ["passing", "", state.fence, timeLeft, queue];
                }
                let current = 1;
                function run(KEYS, ARGV, count) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 0 + 1;
                        KEYS.set(index, inspect(KEYS.get(index)));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG lock.inspect: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 0 + count * 0) {
                        return { err: "BADARG lock.inspect: expected 0 shared argument(s), then 0 for each key" };
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("lock.inspect", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "d6c6c327e3150ba6003188c8de9d03abae53b3c1": { name: "lock.release", run(KEYS, ARGV) {
                function leave(state, place) {
                    const { queue } = state;
                    state.queue = cut(queue, 0, place) + cut(queue, itemAfter(state, place), queue.length);
                    state.waiters = Math.max(state.waiters - 1, 0);
                }
                function handOver(lock, state, channel) {
                    dropSilent(state);
                    const first = state.queue === "" ? undefined : firstWaiter(state);
                    if (first === undefined) {
                        clearQueue(state);
                        state.phase = "free";
                        state.owner = "";
                        state.ends = 0;
                        return;
                    }
                    const ticket = ticketAt(state, 0);
                    leave(state, 0);
                    state.phase = "offered";
                    state.owner = first;
                    state.ends = now() + PICK_UP;
                    publish(channel, `turn ${digits(ticket)} ${first} ${firstWaiter(state) ?? "*"} ${lock}`);
                }
                function releaseContended(lock, text, owner, channel) {
                    const state = parseLock(text);
                    if (state === undefined)
                        return "not-held";
                    if (state.owner === owner) {
                        const verdict = holds(state, owner) ? "released" : state.phase === "offered" ? "left" : "not-held";
                        handOver(lock, state, channel);
                        writeLock(lock, state);
                        return verdict;
                    }
                    const place = placeOf(state, owner);
                    if (place < 0)
                        return "not-held";
                    leave(state, place);
                    writeLock(lock, state);
                    return "left";
                }
                function releaseLock(lock, owner, channel) {
                    const text = readRecord(lock);
                    if (text === false || !heldAlone(text, owner))
                        return releaseContended(lock, text, owner, channel);
                    redis.call("DEL", lock);
                    return "released";
                }
                function release(lock, owner, settings) {
                    return releaseLock(lock, owner, settings.channel);
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride, channel) {
                    const settings = { channel: channel };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 2;
                        let owner = ARGV.get(at);
                        KEYS.set(index, release(KEYS.get(index), owner, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG lock.release: expected 1 to 1000 keys" };
                    let stride = 1;
                    if (ARGV.length() !== 1 + count * 1) {
                        if (ARGV.length() !== 3 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG lock.release: expected 1 shared argument(s), then 1 for each key" };
                        stride = 0;
                    }
                    let channel = ARGV.get(1);
                    channel = asChannel(channel);
                    if (channel === undefined)
                        return { err: "BADARG lock.release: channel must be the name of a pub/sub channel" };
                    if (!mayPublishTo(channel))
                        return { err: "NOPERM lock.release: this user may not publish to channel: allow PUBLISH and the channel in its ACL" };
                    let owner, ownerText;
                    for (const at of $range(2, (count - 1) * stride + 2, 1)) {
                        if (ARGV.get(at) !== ownerText) {
                            ownerText = ARGV.get(at);
                            owner = ownerText;
                            owner = asToken(owner);
                            if (owner === undefined)
                                return { err: "BADARG lock.release: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, channel);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("lock.release", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "deede08ebce479c40b1796a55cad7e19ec2b4396": { name: "lock.reset", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count, stride, deadline) {
                    const settings = { deadline: deadline };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 2;
                        let owner = ARGV.get(at);
                        let fence = ARGV.get(at + 1);
                        let ttl = ARGV.get(at + 2);
                        KEYS.set(index, reset(KEYS.get(index), owner, fence, ttl, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG lock.reset: expected 1 to 1000 keys" };
                    let stride = 3;
                    if (ARGV.length() !== 1 + count * 3) {
                        if (ARGV.length() !== 5 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG lock.reset: expected 1 shared argument(s), then 3 for each key" };
                        stride = 0;
                    }
                    let deadline = ARGV.get(1);
                    deadline = asDeadline(deadline);
                    if (deadline === undefined)
                        return { err: "BADARG lock.reset: deadline must be whole milliseconds since 1970 on Redis's clock, up to 2^53 - 1 for \"never\"" };
                    let owner, ownerText;
                    let fence, fenceText;
                    let ttl, ttlText;
                    for (const at of $range(2, (count - 1) * stride + 2, 3)) {
                        if (ARGV.get(at) !== ownerText) {
                            ownerText = ARGV.get(at);
                            owner = ownerText;
                            owner = asToken(owner);
                            if (owner === undefined)
                                return { err: "BADARG lock.reset: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== fenceText) {
                            fenceText = ARGV.get(at + 1);
                            fence = fenceText;
                            fence = asCount(fence);
                            if (fence === undefined)
                                return { err: "BADARG lock.reset: fence must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at + 1, fence);
                        if (ARGV.get(at + 2) !== ttlText) {
                            ttlText = ARGV.get(at + 2);
                            ttl = ttlText;
                            ttl = asLifetime(ttl);
                            if (ttl === undefined)
                                return { err: "BADARG lock.reset: ttl must be whole milliseconds, from 1 to ten years" };
                        }
                        ARGV.set(at + 2, ttl);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, deadline);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("lock.reset", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "b9837f22d94b4ad2cbace55bc8f121ff8f1c9715": { name: "lock.unpin", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 0 + 1;
                        KEYS.set(index, unpin(KEYS.get(index)));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG lock.unpin: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 0 + count * 0) {
                        return { err: "BADARG lock.unpin: expected 0 shared argument(s), then 0 for each key" };
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("lock.unpin", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "99f015b3afe00df42a53aad75a21771d5a58cca8": { name: "origin.leave", run(KEYS, ARGV) {
                function leave(origin, member, running, settings) {
                    const fleet = readFleet(origin, member);
                    const own = fleet.rows[member];
                    if (own === undefined)
                        return "not-a-member";
                    count(fleet, own, -1);
                    own.wanted = own.granted = own.remembered = 0;
                    own.held = Math.min(running, own.held);
                    if (running === 0)
                        dropMember(fleet, own);
                    else {
                        count(fleet, own, 1);
                        saveMember(fleet, own);
                    }
                    if (review(fleet, true) || !fleet.hashed)
                        publish(settings.channel, EVERYONE);
                    writeFleet(fleet);
                    return "left";
                }
                let current = 1;
                function run(KEYS, ARGV, count_, stride, channel) {
                    const settings = { channel: channel };
                    for (const index of $range(current, count_)) {
                        current = index;
                        const at = (index - 1) * stride + 2;
                        let member = ARGV.get(at);
                        let running = ARGV.get(at + 1);
                        KEYS.set(index, leave(KEYS.get(index), member, running, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count_ = KEYS.length();
                    if (count_ < 1 || count_ > 1000)
                        return { err: "BADARG origin.leave: expected 1 to 1000 keys" };
                    let stride = 2;
                    if (ARGV.length() !== 1 + count_ * 2) {
                        if (ARGV.length() !== 4 + (count_ - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG origin.leave: expected 1 shared argument(s), then 2 for each key" };
                        stride = 0;
                    }
                    let channel = ARGV.get(1);
                    channel = asChannel(channel);
                    if (channel === undefined)
                        return { err: "BADARG origin.leave: channel must be the name of a pub/sub channel" };
                    if (!mayPublishTo(channel))
                        return { err: "NOPERM origin.leave: this user may not publish to channel: allow PUBLISH and the channel in its ACL" };
                    let member, memberText;
                    let running, runningText;
                    for (const at of $range(2, (count_ - 1) * stride + 2, 2)) {
                        if (ARGV.get(at) !== memberText) {
                            memberText = ARGV.get(at);
                            member = memberText;
                            member = asToken(member);
                            if (member === undefined)
                                return { err: "BADARG origin.leave: member must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== runningText) {
                            runningText = ARGV.get(at + 1);
                            running = runningText;
                            running = asCount(running);
                            if (running === undefined)
                                return { err: "BADARG origin.leave: running must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at + 1, running);
                    }
                    while (current <= count_) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count_, stride, channel);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("origin.leave", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "bbc0a5d771ee69d8c7a6d18801b5100670459754": { name: "origin.renew", run(KEYS, ARGV) {
                function renew(origin, member, report, holding, wanted, starts, remembered, settings) {
                    const { concurrency, spacing, channel } = settings;
                    if (concurrency < 1 || concurrency > MOST_PERMITS)
                        refuse("concurrency must be from 1 to 1000000");
                    if (spacing > LONGEST_SPACING)
                        refuse("spacing must be at most 1000000000");
                    const fleet = readFleet(origin, member);
                    const known = fleet.rows[member];
                    if (known !== undefined && report <= known.report)
                        return [known.granted, 0, 0, 1, 0, 0];
                    const time = now();
                    const calling = fleet.rollCallAt === 0 && (settings.unsure || (remembered > 0 && time - fleet.writtenAt > 2 * HEARTBEAT));
                    if (calling)
                        fleet.rollCallAt = time;
                    const own = (fleet.rows[member] = known ?? memberOf(member, ""));
                    const released = holding < own.held;
                    const changed = known === undefined || released || own.wanted !== Math.min(wanted, concurrency);
                    if (known === undefined)
                        fleet.size++;
                    else
                        count(fleet, own, -1);
                    own.report = report;
                    own.seenAt = fleet.writtenAt = time;
                    own.concurrency = concurrency;
                    own.wanted = Math.min(wanted, concurrency);
                    own.remembered = fleet.rollCallAt > 0 ? Math.min(remembered, MOST_PERMITS) : 0;
                    own.held = mayBeUsing(own, holding);
                    count(fleet, own, 1);
                    const news = review(fleet, changed);
                    count(fleet, own, -1);
                    const limit = (fleet.limit = within(fleet.limit, 1, concurrency));
                    const othersWait = fleet.waiting > 0;
                    const rested = time >= own.gainedAt + (TURN * fleet.waiting) / limit;
                    const hasTurn = own.held > 0 ? time < own.gainedAt + TURN : rested && !released;
                    const odd = !othersWait || (fleet.most === 0 && hasTurn);
                    const due = within(own.wanted, fleet.least, fleet.most + (odd ? 1 : 0));
                    own.granted = fleet.rollCallAt > 0 ? Math.min(holding, limit) : within(limit - fleet.held, 0, due);
                    if (own.granted > own.held)
                        own.gainedAt = time;
                    own.held = Math.max(own.held, own.granted);
                    count(fleet, own, 1);
                    const slot = reserveSlot(fleet.nextSlot, nowMicros(), spacing, spacing > 0 ? starts : 0);
                    if (slot.starts > 0)
                        fleet.nextSlot = slot.next;
                    saveMember(fleet, own);
                    writeFleet(fleet);
                    const joined = known === undefined && fleet.size > 1 && fleet.rollCallAt === 0 && !fleet.hashed;
                    if (calling || news || joined)
                        publish(channel, EVERYONE);
                    const wait = slot.starts > 0 ? Math.max(0, Math.ceil((slot.from - nowMicros()) / 1000)) : 0;
                    if (fleet.rollCallAt > 0)
                        return [own.granted, 0, 0, 1, slot.starts, wait];
                    const contended = waits(fleet, own) > 0 ? Math.max(SHORTEST_POLL, fleet.waiting) : othersWait ? 1 : 0;
                    const round = Math.ceil(fleet.size / limit) * OUTAGE_TURN;
                    const turnIn = round - ($modulo((time - own.turn * OUTAGE_TURN), round));
                    const share = Math.floor(limit / fleet.size);
                    return [
                        own.granted,
                        fleet.size,
                        share,
                        contended,
                        slot.starts,
                        wait,
                        share > 0 ? undefined : [turnIn, round],
                    ];
                }
                let current = 1;
                function run(KEYS, ARGV, count_, stride, concurrency, spacing, unsure, channel) {
                    const settings = { concurrency: concurrency, spacing: spacing, unsure: unsure, channel: channel };
                    for (const index of $range(current, count_)) {
                        current = index;
                        const at = (index - 1) * stride + 5;
                        let member = ARGV.get(at);
                        let report = ARGV.get(at + 1);
                        let holding = ARGV.get(at + 2);
                        let wanted = ARGV.get(at + 3);
                        let starts = ARGV.get(at + 4);
                        let remembered = ARGV.get(at + 5);
                        KEYS.set(index, renew(KEYS.get(index), member, report, holding, wanted, starts, remembered, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count_ = KEYS.length();
                    if (count_ < 1 || count_ > 1000)
                        return { err: "BADARG origin.renew: expected 1 to 1000 keys" };
                    let stride = 6;
                    if (ARGV.length() !== 4 + count_ * 6) {
                        if (ARGV.length() !== 11 + (count_ - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG origin.renew: expected 4 shared argument(s), then 6 for each key" };
                        stride = 0;
                    }
                    let concurrency = ARGV.get(1);
                    concurrency = asCount(concurrency);
                    if (concurrency === undefined)
                        return { err: "BADARG origin.renew: concurrency must be a whole number from 0 to 2^53 - 1" };
                    let spacing = ARGV.get(2);
                    spacing = asCount(spacing);
                    if (spacing === undefined)
                        return { err: "BADARG origin.renew: spacing must be a whole number from 0 to 2^53 - 1" };
                    let unsure = ARGV.get(3);
                    if (unsure !== "0" && unsure !== "1")
                        return { err: "BADARG origin.renew: unsure must be 0 or 1" };
                    unsure = unsure === "1";
                    let channel = ARGV.get(4);
                    channel = asChannel(channel);
                    if (channel === undefined)
                        return { err: "BADARG origin.renew: channel must be the name of a pub/sub channel" };
                    if (!mayPublishTo(channel))
                        return { err: "NOPERM origin.renew: this user may not publish to channel: allow PUBLISH and the channel in its ACL" };
                    let member, memberText;
                    let report, reportText;
                    let holding, holdingText;
                    let wanted, wantedText;
                    let starts, startsText;
                    let remembered, rememberedText;
                    for (const at of $range(5, (count_ - 1) * stride + 5, 6)) {
                        if (ARGV.get(at) !== memberText) {
                            memberText = ARGV.get(at);
                            member = memberText;
                            member = asToken(member);
                            if (member === undefined)
                                return { err: "BADARG origin.renew: member must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== reportText) {
                            reportText = ARGV.get(at + 1);
                            report = reportText;
                            report = asCount(report);
                            if (report === undefined)
                                return { err: "BADARG origin.renew: report must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at + 1, report);
                        if (ARGV.get(at + 2) !== holdingText) {
                            holdingText = ARGV.get(at + 2);
                            holding = holdingText;
                            holding = asCount(holding);
                            if (holding === undefined)
                                return { err: "BADARG origin.renew: holding must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at + 2, holding);
                        if (ARGV.get(at + 3) !== wantedText) {
                            wantedText = ARGV.get(at + 3);
                            wanted = wantedText;
                            wanted = asCount(wanted);
                            if (wanted === undefined)
                                return { err: "BADARG origin.renew: wanted must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at + 3, wanted);
                        if (ARGV.get(at + 4) !== startsText) {
                            startsText = ARGV.get(at + 4);
                            starts = startsText;
                            starts = asCount(starts);
                            if (starts === undefined)
                                return { err: "BADARG origin.renew: starts must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at + 4, starts);
                        if (ARGV.get(at + 5) !== rememberedText) {
                            rememberedText = ARGV.get(at + 5);
                            remembered = rememberedText;
                            remembered = asCount(remembered);
                            if (remembered === undefined)
                                return { err: "BADARG origin.renew: remembered must be a whole number from 0 to 2^53 - 1" };
                        }
                        ARGV.set(at + 5, remembered);
                    }
                    while (current <= count_) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count_, stride, concurrency, spacing, unsure, channel);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("origin.renew", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "13dcce50b0172d01564b4e0fa2ae0346bfdbbf14": { name: "replica.mark", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 0 + 1;
                        KEYS.set(index, mark(KEYS.get(index)));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG replica.mark: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 0 + count * 0) {
                        return { err: "BADARG replica.mark: expected 0 shared argument(s), then 0 for each key" };
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("replica.mark", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "236890fe0442e9cb81b06d0e772d44731001ae04": { name: "simple.abandon", run(KEYS, ARGV) {
                function abandon(key, token, options) {
                    const channel = entryChannel(key, options.prefix);
                    if (channel === undefined)
                        return misfit(options.prefix, ENTRY);
                    if (!mayPublishTo(channel))
                        return mayNotPublish(channel);
                    return [giveUp(key, token, options.backOff, channel)];
                }
                function main(KEYS, ARGV) {
                    const count = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.abandon: expected EVALSHA sha1 1 key token [option value]..." };
                    let backOff = 1000;
                    let prefix = "bw:";
                    if (count !== 1) {
                        if (count < 1 || $modulo(count, 2) !== 1)
                            return { err: "BADARG simple.abandon: expected EVALSHA sha1 1 key token [option value]..." };
                        for (const at of $range(2, count, 2)) {
                            const option = string.lower(ARGV.get(at));
                            let value = ARGV.get(at + 1);
                            if (option === "backoff") {
                                if (value !== "") {
                                    value = asMillis(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.abandon: backOff must be whole milliseconds, from 0 to ten years" };
                                    backOff = value;
                                }
                            }
                            else if (option === "prefix") {
                                if (true) {
                                    prefix = value;
                                }
                            }
                            else
                                return { err: "BADARG simple.abandon: there is no option \"" + string.sub(option, 1, 40) + "\"; it has backOff, prefix" };
                            ARGV.set(at, option);
                            for (const earlier of $range(2, at - 2, 2)) {
                                if (ARGV.get(earlier) === option)
                                    return { err: "BADARG simple.abandon: the option \"" + string.sub(option, 1, 40) + "\" is given twice" };
                            }
                        }
                    }
                    let token = ARGV.get(1);
                    token = asToken(token);
                    if (token === undefined)
                        return { err: "BADARG simple.abandon: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                    return abandon(KEYS.get(1), token, { backOff: backOff, prefix: prefix });
                }
                return main(KEYS, ARGV);
            } },
        "4f40b76fac17a66abfdbbf6402629d284d41cfe5": { name: "simple.copies", run(KEYS, ARGV) {
                function main(KEYS, ARGV) {
                    const count_ = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.copies: expected EVALSHA sha1 1 key count [option value]..." };
                    let prefix = "bw:";
                    if (count_ !== 1) {
                        if (count_ < 1 || $modulo(count_, 2) !== 1)
                            return { err: "BADARG simple.copies: expected EVALSHA sha1 1 key count [option value]..." };
                        for (const at of $range(2, count_, 2)) {
                            const option = string.lower(ARGV.get(at));
                            let value = ARGV.get(at + 1);
                            if (option === "prefix") {
                                if (true) {
                                    prefix = value;
                                }
                            }
                            else
                                return { err: "BADARG simple.copies: there is no option \"" + string.sub(option, 1, 40) + "\"; it has prefix" };
                            ARGV.set(at, option);
                            for (const earlier of $range(2, at - 2, 2)) {
                                if (ARGV.get(earlier) === option)
                                    return { err: "BADARG simple.copies: the option \"" + string.sub(option, 1, 40) + "\" is given twice" };
                            }
                        }
                    }
                    let count = ARGV.get(1);
                    count = asCount(count);
                    if (count === undefined)
                        return { err: "BADARG simple.copies: count must be a whole number from 0 to 2^53 - 1" };
                    return copies(KEYS.get(1), count, { prefix: prefix });
                }
                return main(KEYS, ARGV);
            } },
        "aa97d40157847556852cf57b4545c28351485c75": { name: "simple.delete", run(KEYS, ARGV) {
                function deleteEntry(key, options) {
                    const channel = entryChannel(key, options.prefix);
                    if (channel === undefined)
                        return misfit(options.prefix, ENTRY);
                    removeEntry(key, options.version, channel);
                    return ["deleted"];
                }
                function main(KEYS, ARGV) {
                    const count = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.delete: expected EVALSHA sha1 1 key [option value]..." };
                    let version = undefined;
                    let prefix = "bw:";
                    if (count !== 0) {
                        if (count < 0 || $modulo(count, 2) !== 0)
                            return { err: "BADARG simple.delete: expected EVALSHA sha1 1 key [option value]..." };
                        for (const at of $range(1, count, 2)) {
                            const option = string.lower(ARGV.get(at));
                            let value = ARGV.get(at + 1);
                            if (option === "version") {
                                if (value !== "") {
                                    value = asVersion(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.delete: version must be a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros" };
                                    version = value;
                                }
                            }
                            else if (option === "prefix") {
                                if (true) {
                                    prefix = value;
                                }
                            }
                            else
                                return { err: "BADARG simple.delete: there is no option \"" + string.sub(option, 1, 40) + "\"; it has version, prefix" };
                            ARGV.set(at, option);
                            for (const earlier of $range(1, at - 2, 2)) {
                                if (ARGV.get(earlier) === option)
                                    return { err: "BADARG simple.delete: the option \"" + string.sub(option, 1, 40) + "\" is given twice" };
                            }
                        }
                    }
                    return deleteEntry(KEYS.get(1), { version: version, prefix: prefix });
                }
                return main(KEYS, ARGV);
            } },
        "acd25d295f066c2c55203c7dafa37f8e751f702c": { name: "simple.dropCopy", run(KEYS, ARGV) {
                function main(KEYS, ARGV) {
                    const count = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.dropCopy: expected EVALSHA sha1 1 key [option value]..." };
                    let prefix = "bw:";
                    if (count !== 0) {
                        if (count < 0 || $modulo(count, 2) !== 0)
                            return { err: "BADARG simple.dropCopy: expected EVALSHA sha1 1 key [option value]..." };
                        for (const at of $range(1, count, 2)) {
                            const option = string.lower(ARGV.get(at));
                            let value = ARGV.get(at + 1);
                            if (option === "prefix") {
                                if (true) {
                                    prefix = value;
                                }
                            }
                            else
                                return { err: "BADARG simple.dropCopy: there is no option \"" + string.sub(option, 1, 40) + "\"; it has prefix" };
                            ARGV.set(at, option);
                            for (const earlier of $range(1, at - 2, 2)) {
                                if (ARGV.get(earlier) === option)
                                    return { err: "BADARG simple.dropCopy: the option \"" + string.sub(option, 1, 40) + "\" is given twice" };
                            }
                        }
                    }
                    return dropCopy(KEYS.get(1), { prefix: prefix });
                }
                return main(KEYS, ARGV);
            } },
        "26901fdcd6f646e98a59384153cf1dd1e222d92f": { name: "simple.extend", run(KEYS, ARGV) {
                function extend(key, owner, ttl, options) {
                    if (!fits(key, options.prefix, LOCK))
                        return misfit(options.prefix, LOCK);
                    return extendLock(key, owner, undefined, ttl) ? 1 : 0;
                }
                function main(KEYS, ARGV) {
                    const count = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.extend: expected EVALSHA sha1 1 key owner ttl [option value]..." };
                    let prefix = "bw:";
                    if (count !== 2) {
                        if (count < 2 || $modulo(count, 2) !== 0)
                            return { err: "BADARG simple.extend: expected EVALSHA sha1 1 key owner ttl [option value]..." };
                        for (const at of $range(3, count, 2)) {
                            const option = string.lower(ARGV.get(at));
                            let value = ARGV.get(at + 1);
                            if (option === "prefix") {
                                if (true) {
                                    prefix = value;
                                }
                            }
                            else
                                return { err: "BADARG simple.extend: there is no option \"" + string.sub(option, 1, 40) + "\"; it has prefix" };
                            ARGV.set(at, option);
                            for (const earlier of $range(3, at - 2, 2)) {
                                if (ARGV.get(earlier) === option)
                                    return { err: "BADARG simple.extend: the option \"" + string.sub(option, 1, 40) + "\" is given twice" };
                            }
                        }
                    }
                    let owner = ARGV.get(1);
                    owner = asToken(owner);
                    if (owner === undefined)
                        return { err: "BADARG simple.extend: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                    let ttl = ARGV.get(2);
                    ttl = asLifetime(ttl);
                    if (ttl === undefined)
                        return { err: "BADARG simple.extend: ttl must be whole milliseconds, from 1 to ten years" };
                    return extend(KEYS.get(1), owner, ttl, { prefix: prefix });
                }
                return main(KEYS, ARGV);
            } },
        "d743df3f0cd4ed4dce0b3995cfff35c009251786": { name: "simple.fillCopy", run(KEYS, ARGV) {
                function main(KEYS, ARGV) {
                    const count = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.fillCopy: expected EVALSHA sha1 1 key token payload stamp [option value]..." };
                    let prefix = "bw:";
                    if (count !== 3) {
                        if (count < 3 || $modulo(count, 2) !== 1)
                            return { err: "BADARG simple.fillCopy: expected EVALSHA sha1 1 key token payload stamp [option value]..." };
                        for (const at of $range(4, count, 2)) {
                            const option = string.lower(ARGV.get(at));
                            let value = ARGV.get(at + 1);
                            if (option === "prefix") {
                                if (true) {
                                    prefix = value;
                                }
                            }
                            else
                                return { err: "BADARG simple.fillCopy: there is no option \"" + string.sub(option, 1, 40) + "\"; it has prefix" };
                            ARGV.set(at, option);
                            for (const earlier of $range(4, at - 2, 2)) {
                                if (ARGV.get(earlier) === option)
                                    return { err: "BADARG simple.fillCopy: the option \"" + string.sub(option, 1, 40) + "\" is given twice" };
                            }
                        }
                    }
                    let token = ARGV.get(1);
                    token = asToken(token);
                    if (token === undefined)
                        return { err: "BADARG simple.fillCopy: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                    let payload = ARGV.get(2);
                    let stamp = ARGV.get(3);
                    return fillCopy(KEYS.get(1), token, payload, stamp, { prefix: prefix });
                }
                return main(KEYS, ARGV);
            } },
        "08d84fdbbe42a54ca2b1d4de28d2ca6719b36824": { name: "simple.fill", run(KEYS, ARGV) {
                function fill(key, token, payload, ttl, options) {
                    const channel = entryChannel(key, options.prefix);
                    if (channel === undefined)
                        return misfit(options.prefix, ENTRY);
                    if (!mayPublishTo(channel))
                        return mayNotPublish(channel);
                    const outcome = fillEntry(key, token, payload, ttl, options.version, options.tags, storing(options, channel));
                    return outcome === "lost" || outcome === "older" ? [outcome] : ["stored", outcome];
                }
                function main(KEYS, ARGV) {
                    const count = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.fill: expected EVALSHA sha1 1 key token payload ttl [option value]..." };
                    let version = undefined;
                    let jitter = 0.1;
                    let notFoundTtl = 30000;
                    let staleWhileRevalidate = 0;
                    let staleIfError = 0;
                    let schema = undefined;
                    let tags = undefined;
                    let notBefore = 0;
                    let prefix = "bw:";
                    if (count !== 3) {
                        if (count < 3 || $modulo(count, 2) !== 1)
                            return { err: "BADARG simple.fill: expected EVALSHA sha1 1 key token payload ttl [option value]..." };
                        for (const at of $range(4, count, 2)) {
                            const option = string.lower(ARGV.get(at));
                            let value = ARGV.get(at + 1);
                            if (option === "version") {
                                if (value !== "") {
                                    value = asVersion(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.fill: version must be a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros" };
                                    version = value;
                                }
                            }
                            else if (option === "jitter") {
                                if (value !== "") {
                                    value = asShare(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.fill: jitter must be a number from 0 to 1" };
                                    jitter = value;
                                }
                            }
                            else if (option === "notfoundttl") {
                                if (value !== "") {
                                    value = asMillis(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.fill: notFoundTtl must be whole milliseconds, from 0 to ten years" };
                                    notFoundTtl = value;
                                }
                            }
                            else if (option === "stalewhilerevalidate") {
                                if (value !== "") {
                                    value = asMillis(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.fill: staleWhileRevalidate must be whole milliseconds, from 0 to ten years" };
                                    staleWhileRevalidate = value;
                                }
                            }
                            else if (option === "staleiferror") {
                                if (value !== "") {
                                    value = asMillis(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.fill: staleIfError must be whole milliseconds, from 0 to ten years" };
                                    staleIfError = value;
                                }
                            }
                            else if (option === "schema") {
                                if (value !== "") {
                                    value = asLabel(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.fill: schema must be up to 16,384 printable ASCII characters, without space, `,` or `|`" };
                                    schema = value;
                                }
                            }
                            else if (option === "tags") {
                                if (value !== "") {
                                    value = asTags(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.fill: tags must be `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters" };
                                    tags = value;
                                }
                            }
                            else if (option === "notbefore") {
                                if (value !== "") {
                                    value = asInstant(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.fill: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                                    notBefore = value;
                                }
                            }
                            else if (option === "prefix") {
                                if (true) {
                                    prefix = value;
                                }
                            }
                            else
                                return { err: "BADARG simple.fill: there is no option \"" + string.sub(option, 1, 40) + "\"; it has version, jitter, notFoundTtl, staleWhileRevalidate, staleIfError, schema, tags, notBefore, prefix" };
                            ARGV.set(at, option);
                            for (const earlier of $range(4, at - 2, 2)) {
                                if (ARGV.get(earlier) === option)
                                    return { err: "BADARG simple.fill: the option \"" + string.sub(option, 1, 40) + "\" is given twice" };
                            }
                        }
                    }
                    let token = ARGV.get(1);
                    token = asToken(token);
                    if (token === undefined)
                        return { err: "BADARG simple.fill: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                    let payload = ARGV.get(2);
                    let ttl = ARGV.get(3);
                    ttl = asLifetime(ttl);
                    if (ttl === undefined)
                        return { err: "BADARG simple.fill: ttl must be whole milliseconds, from 1 to ten years" };
                    seedFromClock();
                    return fill(KEYS.get(1), token, payload, ttl, { version: version, jitter: jitter, notFoundTtl: notFoundTtl, staleWhileRevalidate: staleWhileRevalidate, staleIfError: staleIfError, schema: schema, tags: tags, notBefore: notBefore, prefix: prefix });
                }
                return main(KEYS, ARGV);
            } },
        "aa9fda038359daa4de52ced16e517282df82dc7a": { name: "simple.getCopy", run(KEYS, ARGV) {
                function main(KEYS, ARGV) {
                    const count = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.getCopy: expected EVALSHA sha1 1 key token [option value]..." };
                    let schema = undefined;
                    let tags = undefined;
                    let notBefore = 0;
                    let prefix = "bw:";
                    if (count !== 1) {
                        if (count < 1 || $modulo(count, 2) !== 1)
                            return { err: "BADARG simple.getCopy: expected EVALSHA sha1 1 key token [option value]..." };
                        for (const at of $range(2, count, 2)) {
                            const option = string.lower(ARGV.get(at));
                            let value = ARGV.get(at + 1);
                            if (option === "schema") {
                                if (value !== "") {
                                    value = asLabel(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.getCopy: schema must be up to 16,384 printable ASCII characters, without space, `,` or `|`" };
                                    schema = value;
                                }
                            }
                            else if (option === "tags") {
                                if (value !== "") {
                                    value = asTags(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.getCopy: tags must be `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters" };
                                    tags = value;
                                }
                            }
                            else if (option === "notbefore") {
                                if (value !== "") {
                                    value = asInstant(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.getCopy: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                                    notBefore = value;
                                }
                            }
                            else if (option === "prefix") {
                                if (true) {
                                    prefix = value;
                                }
                            }
                            else
                                return { err: "BADARG simple.getCopy: there is no option \"" + string.sub(option, 1, 40) + "\"; it has schema, tags, notBefore, prefix" };
                            ARGV.set(at, option);
                            for (const earlier of $range(2, at - 2, 2)) {
                                if (ARGV.get(earlier) === option)
                                    return { err: "BADARG simple.getCopy: the option \"" + string.sub(option, 1, 40) + "\" is given twice" };
                            }
                        }
                    }
                    let token = ARGV.get(1);
                    token = asToken(token);
                    if (token === undefined)
                        return { err: "BADARG simple.getCopy: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                    return getCopy(KEYS.get(1), token, { schema: schema, tags: tags, notBefore: notBefore, prefix: prefix });
                }
                return main(KEYS, ARGV);
            } },
        "ac151e1f7c9b15a6882bc8eb3f51c467cc125ba1": { name: "simple.get", run(KEYS, ARGV) {
                function main(KEYS, ARGV) {
                    const count = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.get: expected EVALSHA sha1 1 key token [option value]..." };
                    let leaseFor = 2500;
                    let refreshAhead = 0;
                    let stamp = false;
                    let staleWhileRevalidate = 0;
                    let staleIfError = 0;
                    let schema = undefined;
                    let tags = undefined;
                    let notBefore = 0;
                    let prefix = "bw:";
                    if (count !== 1) {
                        if (count < 1 || $modulo(count, 2) !== 1)
                            return { err: "BADARG simple.get: expected EVALSHA sha1 1 key token [option value]..." };
                        for (const at of $range(2, count, 2)) {
                            const option = string.lower(ARGV.get(at));
                            let value = ARGV.get(at + 1);
                            if (option === "leasefor") {
                                if (value !== "") {
                                    value = asLifetime(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.get: leaseFor must be whole milliseconds, from 1 to ten years" };
                                    leaseFor = value;
                                }
                            }
                            else if (option === "refreshahead") {
                                if (value !== "") {
                                    value = asShare(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.get: refreshAhead must be a number from 0 to 1" };
                                    refreshAhead = value;
                                }
                            }
                            else if (option === "stamp") {
                                if (value !== "") {
                                    if (value !== "0" && value !== "1")
                                        return { err: "BADARG simple.get: stamp must be 0 or 1" };
                                    value = value === "1";
                                    stamp = value;
                                }
                            }
                            else if (option === "stalewhilerevalidate") {
                                if (value !== "") {
                                    value = asMillis(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.get: staleWhileRevalidate must be whole milliseconds, from 0 to ten years" };
                                    staleWhileRevalidate = value;
                                }
                            }
                            else if (option === "staleiferror") {
                                if (value !== "") {
                                    value = asMillis(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.get: staleIfError must be whole milliseconds, from 0 to ten years" };
                                    staleIfError = value;
                                }
                            }
                            else if (option === "schema") {
                                if (value !== "") {
                                    value = asLabel(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.get: schema must be up to 16,384 printable ASCII characters, without space, `,` or `|`" };
                                    schema = value;
                                }
                            }
                            else if (option === "tags") {
                                if (value !== "") {
                                    value = asTags(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.get: tags must be `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters" };
                                    tags = value;
                                }
                            }
                            else if (option === "notbefore") {
                                if (value !== "") {
                                    value = asInstant(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.get: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                                    notBefore = value;
                                }
                            }
                            else if (option === "prefix") {
                                if (true) {
                                    prefix = value;
                                }
                            }
                            else
                                return { err: "BADARG simple.get: there is no option \"" + string.sub(option, 1, 40) + "\"; it has leaseFor, refreshAhead, stamp, staleWhileRevalidate, staleIfError, schema, tags, notBefore, prefix" };
                            ARGV.set(at, option);
                            for (const earlier of $range(2, at - 2, 2)) {
                                if (ARGV.get(earlier) === option)
                                    return { err: "BADARG simple.get: the option \"" + string.sub(option, 1, 40) + "\" is given twice" };
                            }
                        }
                    }
                    let token = ARGV.get(1);
                    token = asToken(token);
                    if (token === undefined)
                        return { err: "BADARG simple.get: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                    return get(KEYS.get(1), token, { leaseFor: leaseFor, refreshAhead: refreshAhead, stamp: stamp, staleWhileRevalidate: staleWhileRevalidate, staleIfError: staleIfError, schema: schema, tags: tags, notBefore: notBefore, prefix: prefix });
                }
                return main(KEYS, ARGV);
            } },
        "76b5b33aa86421ce059951ea784010a7bc710981": { name: "simple.lock", run(KEYS, ARGV) {
                function leave(state, place) {
                    const { queue } = state;
                    state.queue = cut(queue, 0, place) + cut(queue, itemAfter(state, place), queue.length);
                    state.waiters = Math.max(state.waiters - 1, 0);
                }
                function handOver(lock, state, channel) {
                    dropSilent(state);
                    const first = state.queue === "" ? undefined : firstWaiter(state);
                    if (first === undefined) {
                        clearQueue(state);
                        state.phase = "free";
                        state.owner = "";
                        state.ends = 0;
                        return;
                    }
                    const ticket = ticketAt(state, 0);
                    leave(state, 0);
                    state.phase = "offered";
                    state.owner = first;
                    state.ends = now() + PICK_UP;
                    publish(channel, `turn ${digits(ticket)} ${first} ${firstWaiter(state) ?? "*"} ${lock}`);
                }
                function moveOn(lock, state, channel) {
                    if (state.phase === "free" || now() < state.ends)
                        return false;
                    if (state.phase === "offered" && state.queue !== "") {
                        callRoll(state);
                        state.phase = "calling";
                        state.owner = "";
                        state.ends = now() + PICK_UP;
                        publish(channel, `call ${lock}`);
                    }
                    else {
                        handOver(lock, state, channel);
                    }
                    return true;
                }
                function contend(lock, owner, ticket, settings) {
                    const { ttl } = settings;
                    const state = readLock(lock);
                    if (state === undefined)
                        return ["unreadable"];
                    const moved = !isOfferedTo(state, owner) && moveOn(lock, state, settings.channel);
                    if (state.phase === "free" || isOfferedTo(state, owner)) {
                        state.fence = Math.max(state.fence + 1, nowMicros());
                        state.phase = "held";
                        state.owner = owner;
                        state.ends = now() + ttl;
                    }
                    if (holds(state, owner)) {
                        state.ends = Math.max(state.ends, now() + ttl);
                        writeLock(lock, state);
                        return ["acquired", state.fence];
                    }
                    const reply = settings.queue ? waitInQueue(state, owner, ticket) : ["busy"];
                    if (moved || reply[0] === "joined")
                        writeLock(lock, state);
                    return reply;
                }
                function lock(key, owner, ttl, options) {
                    if (!fits(key, options.prefix, LOCK))
                        return misfit(options.prefix, LOCK);
                    const channel = lockChannel(options.prefix);
                    if (!mayPublishTo(channel))
                        return mayNotPublish(channel);
                    if (createLock(key, owner, ttl))
                        return nowMicros();
                    const reply = contend(key, owner, undefined, { ttl, queue: options.wait > 0, channel });
                    if (reply[0] === "unreadable")
                        return { err: "UNREADABLE the key holds something else than a lock" };
                    return reply[0] === "acquired" ? reply[1] : 0;
                }
                function main(KEYS, ARGV) {
                    const count = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.lock: expected EVALSHA sha1 1 key owner ttl [option value]..." };
                    let wait = 0;
                    let prefix = "bw:";
                    if (count !== 2) {
                        if (count < 2 || $modulo(count, 2) !== 0)
                            return { err: "BADARG simple.lock: expected EVALSHA sha1 1 key owner ttl [option value]..." };
                        for (const at of $range(3, count, 2)) {
                            const option = string.lower(ARGV.get(at));
                            let value = ARGV.get(at + 1);
                            if (option === "wait") {
                                if (value !== "") {
                                    value = asMillis(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.lock: wait must be whole milliseconds, from 0 to ten years" };
                                    wait = value;
                                }
                            }
                            else if (option === "prefix") {
                                if (true) {
                                    prefix = value;
                                }
                            }
                            else
                                return { err: "BADARG simple.lock: there is no option \"" + string.sub(option, 1, 40) + "\"; it has wait, prefix" };
                            ARGV.set(at, option);
                            for (const earlier of $range(3, at - 2, 2)) {
                                if (ARGV.get(earlier) === option)
                                    return { err: "BADARG simple.lock: the option \"" + string.sub(option, 1, 40) + "\" is given twice" };
                            }
                        }
                    }
                    let owner = ARGV.get(1);
                    owner = asToken(owner);
                    if (owner === undefined)
                        return { err: "BADARG simple.lock: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                    let ttl = ARGV.get(2);
                    ttl = asLifetime(ttl);
                    if (ttl === undefined)
                        return { err: "BADARG simple.lock: ttl must be whole milliseconds, from 1 to ten years" };
                    return lock(KEYS.get(1), owner, ttl, { wait: wait, prefix: prefix });
                }
                return main(KEYS, ARGV);
            } },
        "72d958c587fe58c7fec8ee0a1d801906eccab4fb": { name: "simple.notBefore", run(KEYS, ARGV) {
                function main(KEYS, ARGV) {
                    const count = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.notBefore: expected EVALSHA sha1 1 key" };
                    if (count !== 0) {
                        if (true)
                            return { err: "BADARG simple.notBefore: expected EVALSHA sha1 1 key" };
                    }
                    return notBefore(KEYS.get(1));
                }
                return main(KEYS, ARGV);
            } },
        "272b6a396fff29dc25bc8a4902d1206086316f52": { name: "simple.owner", run(KEYS, ARGV) {
                function main(KEYS, ARGV) {
                    const count = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.owner: expected EVALSHA sha1 1 key token [option value]..." };
                    let acceptLoss = false;
                    let prefix = "bw:";
                    if (count !== 1) {
                        if (count < 1 || $modulo(count, 2) !== 1)
                            return { err: "BADARG simple.owner: expected EVALSHA sha1 1 key token [option value]..." };
                        for (const at of $range(2, count, 2)) {
                            const option = string.lower(ARGV.get(at));
                            let value = ARGV.get(at + 1);
                            if (option === "acceptloss") {
                                if (value !== "") {
                                    if (value !== "0" && value !== "1")
                                        return { err: "BADARG simple.owner: acceptLoss must be 0 or 1" };
                                    value = value === "1";
                                    acceptLoss = value;
                                }
                            }
                            else if (option === "prefix") {
                                if (true) {
                                    prefix = value;
                                }
                            }
                            else
                                return { err: "BADARG simple.owner: there is no option \"" + string.sub(option, 1, 40) + "\"; it has acceptLoss, prefix" };
                            ARGV.set(at, option);
                            for (const earlier of $range(2, at - 2, 2)) {
                                if (ARGV.get(earlier) === option)
                                    return { err: "BADARG simple.owner: the option \"" + string.sub(option, 1, 40) + "\" is given twice" };
                            }
                        }
                    }
                    let token = ARGV.get(1);
                    token = asToken(token);
                    if (token === undefined)
                        return { err: "BADARG simple.owner: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                    return owner(KEYS.get(1), token, { acceptLoss: acceptLoss, prefix: prefix });
                }
                return main(KEYS, ARGV);
            } },
        "b24e6e1d745210eef81cc9a790998ec08be4ce0b": { name: "simple.renew", run(KEYS, ARGV) {
                function renew(key, token, options) {
                    if (!fits(key, options.prefix, ENTRY))
                        return misfit(options.prefix, ENTRY);
                    return [prolong(key, readStored(key), token, options.leaseFor, LEASE_KEPT) ? "renewed" : "lost"];
                }
                function main(KEYS, ARGV) {
                    const count = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.renew: expected EVALSHA sha1 1 key token [option value]..." };
                    let leaseFor = 2500;
                    let prefix = "bw:";
                    if (count !== 1) {
                        if (count < 1 || $modulo(count, 2) !== 1)
                            return { err: "BADARG simple.renew: expected EVALSHA sha1 1 key token [option value]..." };
                        for (const at of $range(2, count, 2)) {
                            const option = string.lower(ARGV.get(at));
                            let value = ARGV.get(at + 1);
                            if (option === "leasefor") {
                                if (value !== "") {
                                    value = asLifetime(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.renew: leaseFor must be whole milliseconds, from 1 to ten years" };
                                    leaseFor = value;
                                }
                            }
                            else if (option === "prefix") {
                                if (true) {
                                    prefix = value;
                                }
                            }
                            else
                                return { err: "BADARG simple.renew: there is no option \"" + string.sub(option, 1, 40) + "\"; it has leaseFor, prefix" };
                            ARGV.set(at, option);
                            for (const earlier of $range(2, at - 2, 2)) {
                                if (ARGV.get(earlier) === option)
                                    return { err: "BADARG simple.renew: the option \"" + string.sub(option, 1, 40) + "\" is given twice" };
                            }
                        }
                    }
                    let token = ARGV.get(1);
                    token = asToken(token);
                    if (token === undefined)
                        return { err: "BADARG simple.renew: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                    return renew(KEYS.get(1), token, { leaseFor: leaseFor, prefix: prefix });
                }
                return main(KEYS, ARGV);
            } },
        "68e39408621572098cbcf7898711e7523cc791bb": { name: "simple.set", run(KEYS, ARGV) {
                function set(key, payload, ttl, options) {
                    const channel = entryChannel(key, options.prefix);
                    if (channel === undefined)
                        return misfit(options.prefix, ENTRY);
                    if (options.deadline !== undefined && now() > options.deadline)
                        return ["late"];
                    return [setEntry(key, payload, ttl, options.version, options.tags, storing(options, channel))];
                }
                function main(KEYS, ARGV) {
                    const count = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.set: expected EVALSHA sha1 1 key payload ttl [option value]..." };
                    let deadline = undefined;
                    let version = undefined;
                    let jitter = 0.1;
                    let notFoundTtl = 30000;
                    let staleWhileRevalidate = 0;
                    let staleIfError = 0;
                    let schema = undefined;
                    let tags = undefined;
                    let notBefore = 0;
                    let prefix = "bw:";
                    if (count !== 2) {
                        if (count < 2 || $modulo(count, 2) !== 0)
                            return { err: "BADARG simple.set: expected EVALSHA sha1 1 key payload ttl [option value]..." };
                        for (const at of $range(3, count, 2)) {
                            const option = string.lower(ARGV.get(at));
                            let value = ARGV.get(at + 1);
                            if (option === "deadline") {
                                if (value !== "") {
                                    value = asInstant(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.set: deadline must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                                    deadline = value;
                                }
                            }
                            else if (option === "version") {
                                if (value !== "") {
                                    value = asVersion(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.set: version must be a whole number in decimal, from -2^63 to 2^64 - 1, without `+` or leading zeros" };
                                    version = value;
                                }
                            }
                            else if (option === "jitter") {
                                if (value !== "") {
                                    value = asShare(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.set: jitter must be a number from 0 to 1" };
                                    jitter = value;
                                }
                            }
                            else if (option === "notfoundttl") {
                                if (value !== "") {
                                    value = asMillis(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.set: notFoundTtl must be whole milliseconds, from 0 to ten years" };
                                    notFoundTtl = value;
                                }
                            }
                            else if (option === "stalewhilerevalidate") {
                                if (value !== "") {
                                    value = asMillis(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.set: staleWhileRevalidate must be whole milliseconds, from 0 to ten years" };
                                    staleWhileRevalidate = value;
                                }
                            }
                            else if (option === "staleiferror") {
                                if (value !== "") {
                                    value = asMillis(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.set: staleIfError must be whole milliseconds, from 0 to ten years" };
                                    staleIfError = value;
                                }
                            }
                            else if (option === "schema") {
                                if (value !== "") {
                                    value = asLabel(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.set: schema must be up to 16,384 printable ASCII characters, without space, `,` or `|`" };
                                    schema = value;
                                }
                            }
                            else if (option === "tags") {
                                if (value !== "") {
                                    value = asTags(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.set: tags must be `<label>=<token>` for each tag, joined by `&`, in up to 16,384 characters" };
                                    tags = value;
                                }
                            }
                            else if (option === "notbefore") {
                                if (value !== "") {
                                    value = asInstant(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.set: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                                    notBefore = value;
                                }
                            }
                            else if (option === "prefix") {
                                if (true) {
                                    prefix = value;
                                }
                            }
                            else
                                return { err: "BADARG simple.set: there is no option \"" + string.sub(option, 1, 40) + "\"; it has deadline, version, jitter, notFoundTtl, staleWhileRevalidate, staleIfError, schema, tags, notBefore, prefix" };
                            ARGV.set(at, option);
                            for (const earlier of $range(3, at - 2, 2)) {
                                if (ARGV.get(earlier) === option)
                                    return { err: "BADARG simple.set: the option \"" + string.sub(option, 1, 40) + "\" is given twice" };
                            }
                        }
                    }
                    let payload = ARGV.get(1);
                    let ttl = ARGV.get(2);
                    ttl = asLifetime(ttl);
                    if (ttl === undefined)
                        return { err: "BADARG simple.set: ttl must be whole milliseconds, from 1 to ten years" };
                    seedFromClock();
                    return set(KEYS.get(1), payload, ttl, { deadline: deadline, version: version, jitter: jitter, notFoundTtl: notFoundTtl, staleWhileRevalidate: staleWhileRevalidate, staleIfError: staleIfError, schema: schema, tags: tags, notBefore: notBefore, prefix: prefix });
                }
                return main(KEYS, ARGV);
            } },
        "5be4b209a928c513a95c60c5a234506549124f81": { name: "simple.tag", run(KEYS, ARGV) {
                const FORMAT = "1G";
                function tokenMadeAt(text) {
                    const dash = find(text, "-", 2);
                    if (cut(text, 0, 2) !== FORMAT || dash < 0)
                        return -1;
                    return wholeNumber(cut(text, 2, dash)) ?? -1;
                }
                function isTrustedToken(text, notBefore) {
                    return tokenMadeAt(text) >= notBefore;
                }
                function writeTagToken(madeAt, token) {
                    return FORMAT + digits(madeAt) + "-" + token;
                }
                function currentToken(tag, candidate, keepFor, notBefore) {
                    const current = redis.pcall("GET", tag);
                    if (typeof current === "string" && isTrustedToken(current, notBefore) && isWellFormed(current)) {
                        if (redis.call("PTTL", tag) < keepFor)
                            redis.call("PEXPIRE", tag, digits(keepFor));
                        return current;
                    }
                    const token = writeTagToken(now(), candidate);
                    redis.call("SET", tag, token, "PX", digits(keepFor));
                    return token;
                }
                function tag(key, token, keepFor, options) {
                    if (!fits(key, options.prefix, TAG))
                        return misfit(options.prefix, TAG);
                    const cache = cacheIn(key, options.prefix);
                    const name = cut(key, tagKey(options.prefix, cache, "").length, key.length);
                    const [label] = string.gsub(name, "[^A-Za-z0-9_.!~*'()-]", (byte) => string.format("%%%02X", string.byte(byte)));
                    return label + "=" + currentToken(key, token, keepFor, options.notBefore);
                }
                function main(KEYS, ARGV) {
                    const count = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.tag: expected EVALSHA sha1 1 key token keepFor [option value]..." };
                    let notBefore = 0;
                    let prefix = "bw:";
                    if (count !== 2) {
                        if (count < 2 || $modulo(count, 2) !== 0)
                            return { err: "BADARG simple.tag: expected EVALSHA sha1 1 key token keepFor [option value]..." };
                        for (const at of $range(3, count, 2)) {
                            const option = string.lower(ARGV.get(at));
                            let value = ARGV.get(at + 1);
                            if (option === "notbefore") {
                                if (value !== "") {
                                    value = asInstant(value);
                                    if (value === undefined)
                                        return { err: "BADARG simple.tag: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                                    notBefore = value;
                                }
                            }
                            else if (option === "prefix") {
                                if (true) {
                                    prefix = value;
                                }
                            }
                            else
                                return { err: "BADARG simple.tag: there is no option \"" + string.sub(option, 1, 40) + "\"; it has notBefore, prefix" };
                            ARGV.set(at, option);
                            for (const earlier of $range(3, at - 2, 2)) {
                                if (ARGV.get(earlier) === option)
                                    return { err: "BADARG simple.tag: the option \"" + string.sub(option, 1, 40) + "\" is given twice" };
                            }
                        }
                    }
                    let token = ARGV.get(1);
                    token = asToken(token);
                    if (token === undefined)
                        return { err: "BADARG simple.tag: token must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                    let keepFor = ARGV.get(2);
                    keepFor = asLifetime(keepFor);
                    if (keepFor === undefined)
                        return { err: "BADARG simple.tag: keepFor must be whole milliseconds, from 1 to ten years" };
                    return tag(KEYS.get(1), token, keepFor, { notBefore: notBefore, prefix: prefix });
                }
                return main(KEYS, ARGV);
            } },
        "5b9395492a3fd70a8f8818ffd37b87b245df2130": { name: "simple.unlock", run(KEYS, ARGV) {
                function leave(state, place) {
                    const { queue } = state;
                    state.queue = cut(queue, 0, place) + cut(queue, itemAfter(state, place), queue.length);
                    state.waiters = Math.max(state.waiters - 1, 0);
                }
                function handOver(lock, state, channel) {
                    dropSilent(state);
                    const first = state.queue === "" ? undefined : firstWaiter(state);
                    if (first === undefined) {
                        clearQueue(state);
                        state.phase = "free";
                        state.owner = "";
                        state.ends = 0;
                        return;
                    }
                    const ticket = ticketAt(state, 0);
                    leave(state, 0);
                    state.phase = "offered";
                    state.owner = first;
                    state.ends = now() + PICK_UP;
                    publish(channel, `turn ${digits(ticket)} ${first} ${firstWaiter(state) ?? "*"} ${lock}`);
                }
                function releaseContended(lock, text, owner, channel) {
                    const state = parseLock(text);
                    if (state === undefined)
                        return "not-held";
                    if (state.owner === owner) {
                        const verdict = holds(state, owner) ? "released" : state.phase === "offered" ? "left" : "not-held";
                        handOver(lock, state, channel);
                        writeLock(lock, state);
                        return verdict;
                    }
                    const place = placeOf(state, owner);
                    if (place < 0)
                        return "not-held";
                    leave(state, place);
                    writeLock(lock, state);
                    return "left";
                }
                function releaseLock(lock, owner, channel) {
                    const text = readRecord(lock);
                    if (text === false || !heldAlone(text, owner))
                        return releaseContended(lock, text, owner, channel);
                    redis.call("DEL", lock);
                    return "released";
                }
                function unlock(key, owner, options) {
                    if (!fits(key, options.prefix, LOCK))
                        return misfit(options.prefix, LOCK);
                    const channel = lockChannel(options.prefix);
                    if (!mayPublishTo(channel))
                        return mayNotPublish(channel);
                    return releaseLock(key, owner, channel) === "released" ? 1 : 0;
                }
                function main(KEYS, ARGV) {
                    const count = ARGV.length();
                    if (KEYS.length() !== 1)
                        return { err: "BADARG simple.unlock: expected EVALSHA sha1 1 key owner [option value]..." };
                    let prefix = "bw:";
                    if (count !== 1) {
                        if (count < 1 || $modulo(count, 2) !== 1)
                            return { err: "BADARG simple.unlock: expected EVALSHA sha1 1 key owner [option value]..." };
                        for (const at of $range(2, count, 2)) {
                            const option = string.lower(ARGV.get(at));
                            let value = ARGV.get(at + 1);
                            if (option === "prefix") {
                                if (true) {
                                    prefix = value;
                                }
                            }
                            else
                                return { err: "BADARG simple.unlock: there is no option \"" + string.sub(option, 1, 40) + "\"; it has prefix" };
                            ARGV.set(at, option);
                            for (const earlier of $range(2, at - 2, 2)) {
                                if (ARGV.get(earlier) === option)
                                    return { err: "BADARG simple.unlock: the option \"" + string.sub(option, 1, 40) + "\" is given twice" };
                            }
                        }
                    }
                    let owner = ARGV.get(1);
                    owner = asToken(owner);
                    if (owner === undefined)
                        return { err: "BADARG simple.unlock: owner must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                    return unlock(KEYS.get(1), owner, { prefix: prefix });
                }
                return main(KEYS, ARGV);
            } },
        "24b4bb22a3db8ded63b01a7f471427795f1aa7b5": { name: "tag.delete", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count, channel) {
                    const settings = { channel: channel };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 0 + 2;
                        KEYS.set(index, deleteTag(KEYS.get(index), settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG tag.delete: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 1 + count * 0) {
                        return { err: "BADARG tag.delete: expected 1 shared argument(s), then 0 for each key" };
                    }
                    let channel = ARGV.get(1);
                    channel = asTagChannel(channel);
                    if (channel === undefined)
                        return { err: "BADARG tag.delete: channel must be `<prefix>e:<cache>`, where each key is `<prefix>t:<cache>:<tag>`" };
                    const start = keysOfTagChannel(channel);
                    for (const index of $range(1, count))
                        if (!beginsWith(KEYS.get(index), start))
                            return { err: "BADARG tag.delete: channel must be `<prefix>e:<cache>`, where each key is `<prefix>t:<cache>:<tag>`" };
                    if (!mayPublishTo(channel))
                        return { err: "NOPERM tag.delete: this user may not publish to channel: allow PUBLISH and the channel in its ACL" };
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, channel);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("tag.delete", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "902b271724a5a1a5577eeab8d343f776d7bff116": { name: "tag.enlist", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count, stride) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 1;
                        let name = ARGV.get(at);
                        KEYS.set(index, enlist(KEYS.get(index), name));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG tag.enlist: expected 1 to 1000 keys" };
                    let stride = 1;
                    if (ARGV.length() !== 0 + count * 1) {
                        if (ARGV.length() !== 2 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG tag.enlist: expected 0 shared argument(s), then 1 for each key" };
                        stride = 0;
                    }
                    let name, nameText;
                    for (const at of $range(1, (count - 1) * stride + 1, 1)) {
                        if (ARGV.get(at) !== nameText) {
                            nameText = ARGV.get(at);
                            name = nameText;
                            name = asLabel(name);
                            if (name === undefined)
                                return { err: "BADARG tag.enlist: name must be up to 16,384 printable ASCII characters, without space, `,` or `|`" };
                        }
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("tag.enlist", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "dd5b25fb92ff3f83a9d65021f1258fb49e22534e": { name: "tag.ensure", run(KEYS, ARGV) {
                const FORMAT = "1G";
                function tokenMadeAt(text) {
                    const dash = find(text, "-", 2);
                    if (cut(text, 0, 2) !== FORMAT || dash < 0)
                        return -1;
                    return wholeNumber(cut(text, 2, dash)) ?? -1;
                }
                function isTrustedToken(text, notBefore) {
                    return tokenMadeAt(text) >= notBefore;
                }
                function writeTagToken(madeAt, token) {
                    return FORMAT + digits(madeAt) + "-" + token;
                }
                function currentToken(tag, candidate, keepFor, notBefore) {
                    const current = redis.pcall("GET", tag);
                    if (typeof current === "string" && isTrustedToken(current, notBefore) && isWellFormed(current)) {
                        if (redis.call("PTTL", tag) < keepFor)
                            redis.call("PEXPIRE", tag, digits(keepFor));
                        return current;
                    }
                    const token = writeTagToken(now(), candidate);
                    redis.call("SET", tag, token, "PX", digits(keepFor));
                    return token;
                }
                function ensure(tag, candidate, keepFor, settings) {
                    return currentToken(tag, candidate, keepFor, settings.notBefore);
                }
                let current = 1;
                function run(KEYS, ARGV, count, stride, notBefore) {
                    const settings = { notBefore: notBefore };
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * stride + 2;
                        let candidate = ARGV.get(at);
                        let keepFor = ARGV.get(at + 1);
                        KEYS.set(index, ensure(KEYS.get(index), candidate, keepFor, settings));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG tag.ensure: expected 1 to 1000 keys" };
                    let stride = 2;
                    if (ARGV.length() !== 1 + count * 2) {
                        if (ARGV.length() !== 4 + (count - 1) * 0 || ARGV.get(ARGV.length()) !== "ditto")
                            return { err: "BADARG tag.ensure: expected 1 shared argument(s), then 2 for each key" };
                        stride = 0;
                    }
                    let notBefore = ARGV.get(1);
                    notBefore = asInstant(notBefore);
                    if (notBefore === undefined)
                        return { err: "BADARG tag.ensure: notBefore must be whole milliseconds since 1970 on Redis's clock, and not seconds or microseconds" };
                    let candidate, candidateText;
                    let keepFor, keepForText;
                    for (const at of $range(2, (count - 1) * stride + 2, 2)) {
                        if (ARGV.get(at) !== candidateText) {
                            candidateText = ARGV.get(at);
                            candidate = candidateText;
                            candidate = asToken(candidate);
                            if (candidate === undefined)
                                return { err: "BADARG tag.ensure: candidate must be 1 to 64 letters, digits, `_` or `-`, unique to its owner" };
                        }
                        if (ARGV.get(at + 1) !== keepForText) {
                            keepForText = ARGV.get(at + 1);
                            keepFor = keepForText;
                            keepFor = asLifetime(keepFor);
                            if (keepFor === undefined)
                                return { err: "BADARG tag.ensure: keepFor must be whole milliseconds, from 1 to ten years" };
                        }
                        ARGV.set(at + 1, keepFor);
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count, stride, notBefore);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("tag.ensure", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
        "2d0ce38595a47212d763077cbfa77f7d190a44b3": { name: "tag.listed", run(KEYS, ARGV) {
                let current = 1;
                function run(KEYS, ARGV, count) {
                    const settings = {};
                    for (const index of $range(current, count)) {
                        current = index;
                        const at = (index - 1) * 0 + 1;
                        KEYS.set(index, listed(KEYS.get(index)));
                    }
                }
                function main(KEYS, ARGV) {
                    const count = KEYS.length();
                    if (count < 1 || count > 1000)
                        return { err: "BADARG tag.listed: expected 1 to 1000 keys" };
                    if (ARGV.length() !== 0 + count * 0) {
                        return { err: "BADARG tag.listed: expected 0 shared argument(s), then 0 for each key" };
                    }
                    while (current <= count) {
                        const [ok, thrown] = pcall(run, KEYS, ARGV, count);
                        if (ok)
                            break;
                        KEYS.set(current, keyFailure("tag.listed", thrown));
                        current++;
                    }
                    return KEYS;
                }
                return main(KEYS, ARGV);
            } },
    };
}
