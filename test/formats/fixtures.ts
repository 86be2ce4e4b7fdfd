// What released versions have written to Redis. Add to this file, and never change a line of it: a test that
// fails on one means that an upgrade would misread live data. Times that must not have passed are in 2123.

export const ENTRIES = {
  value: '1V1700000000000,3155760000000|{"name":"Ada"}',
  stale: '1V1700000000000,600000|"old"',
  notFound: "1N1700000000000,3155760000000|",
  notFoundAsNull: "1N1700000000000,3155760000000|null",
  withSchema: "1V1700000000000,3155760000000,v%202,|1",
  withTags: "1V1700000000000,3155760000000,,team%3A7=1G1700000000000-Zk3_x-9|1",
  withVersion: "1V1700000000000,3155760000000,,,18446744073709551614,4855760000000|1",
  tombstone: "1T1700000000000,0,,,6,4855760000000|",
  lease: "1Lann,1700000000000,4855760000000,h|",
  awaitedLease: "1Lann,1700000000000,4855760000000,w|1V1700000000000,3155760000000|1",
  backOff: '1Lann,1700000000000,4855760000000,f|1V1700000000000,600000|"old"',
  writer: "1W1700000000000,0,ann,4855760000000|",
  writers: "1W1700000000000,1,ann,4855760000000,bob,4855760000000|1T1700000000000,0,,,6,4855760000000|",
};

export const TAG_TOKEN = "1G1700000000000-Zk3_x-9";

/** Copies 0 and 1 of the key 1 in the cache "users". */
export const COPIES = {
  "c:{2hB}users:1": '1V4855760000000,2000|"from a copy"',
  "c:{2JF}users:1": '1Lann,4855760001000,4855760003000,h|1V4855760000000,2000|"from a copy"',
};

export const PAYLOADS = {
  json: '{"name":"Zoë 🌊","list":[1,2.5,null,true]}',
  typed:
    '~[{"at":1700000000000,"big":"18446744073709551616","gone":null,"odd":["NaN","-0",1],"bytes":"AP8Q",' +
    '"floats":"AADAPw==","raw":"AQI=","map":[["a",0]],"set":[1],"bare":{"a":1}},' +
    '{"at":"Date","big":"bigint","gone":"undefined","odd":[2,"number",1,0],"bytes":"Buffer",' +
    '"floats":"Float32Array","raw":"ArrayBuffer","map":["Map",[1,[1,0,1,"Date"]]],"set":"Set","bare":"NullPrototype"}]',
  extraType: '~[{"home":"https://example.com/"},{"home":"@URL"}]',
  customText: "$a|b",
  customBytes: "#AP8Q",
};

export const LOCKS = {
  held: "L1 held 1700000000000000 4855760000000 2 ann|1700000000000001:bob,1700000000000002:cy,",
  offered: "L1 offered 4855760000000000 4855760000000 0 bob|",
  calling: "L1 calling 1700000000000000 4855760000000 0 |",
  free: "L1 free 4855760000000000 0 0 |",
};

/** One member, which holds 3 of 8 permits. */
export const ORIGIN = "o1|4855760000000,0,0|ann,7,4855760000000,4855760000000,8,3,3,3,0";

/** Shard 84, with two blocks and three probes, holding the key 42. The key 156 belongs to it too. */
export const BLOOM_SHARD = {
  header:
    "6277623100114049b9ea20000000046a91d994000000046a96fff0000002030002" +
    "00000000000000000000000000000000000000000000000000000000000000",
  length: 1088,
  bytesSet: { 584: 0x04, 913: 0x20, 989: 0x04 },
};

/** Shard 9: a pending value, a pending delete, and a value that was set aside. */
export const BEHIND_SHARD = {
  state: "1,1700000000000003,13,0,2,4,6,1,0,1,1700000005000,ann",
  p4: "1700000000000|42",
  p5: "1700000000000|7",
  a0: "4855760000000|18",
  "k:42": '1700000000000002,p4,number,t2,,|"new"',
  "k:7": "1700000000000003,p5,string,t3,,|",
  "k:18": "1700000000000001,a0,bigint,t1,,too%20long|123",
};

/** Scores and members. */
export const HOT_KEYS = [-1, "h1|1618586666|1000|t2,t1,", 600, "caf%C3%A9", 30, "42"];

/** A report counts only within five seconds of its time, so the test puts that in. */
export const REPORT =
  'r1|<now>|[{"cache":"users","span":2000,"reads":1000,"loads":10,"queued":3,"breaker":"open"}]';

/** The fields of a change feed's set-aside message. */
export const SET_ASIDE = [
  "format",
  "1",
  "reason",
  "not JSON",
  "from",
  "events 1700000000000-0",
  "value",
  "{",
];
