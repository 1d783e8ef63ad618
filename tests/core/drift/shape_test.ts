import assert from "node:assert/strict";
import * as fc from "fast-check";
import { shapeChanges, shapeOf } from "../../../core/drift/shape.ts";

const shape = (body) => shapeOf(body, (key) => key === "hidden");
const changes = (before, now) => shapeChanges(shape(before), shape(now), false).map(({ text }) => text);

Deno.test("a shape covers every item, and holds no key that is data or secret", () => {
  assert.deepEqual(
    shape({ rows: [{ id: 1 }, { id: "x", "a.b": null }], by: { "2031-05-04": 1, hidden: 2, "a@example.com": 3 } }),
    [
      "$:object",
      "$.by:object",
      "$.by.*:number",
      "$.rows:array",
      "$.rows[]:object",
      "$.rows[].a\\.b?:null",
      "$.rows[].id:number",
      "$.rows[].id:string",
    ],
  );
});

Deno.test("what is and is not a change of shape", () => {
  const cases = [
    [{ a: [{ id: 1 }] }, { a: [] }, []],
    [{ a: [] }, { a: [{ id: 1 }] }, []],
    [{ a: null }, { a: { id: 1 } }, []],
    [[{ a: { id: 1 } }], [{ a: null }], []],
    [[{ id: 1 }, { id: 2, note: "x" }], [{ id: 3 }], []],
    [[{ id: 1 }, { id: 2, note: "x" }], [{ id: 3, note: "y" }], []],
    [[1, "a"], ["b"], []],
    [{ 17: { n: 1 } }, { 18: { n: 2 } }, []],
    [{ 17: { n: 1 } }, {}, []],
    [{ a: { id: 1 } }, { a: null }, ["$.a was object, now null"]],
    [{ a: [{ id: 1 }] }, { a: { id: 1 } }, ["$.a was array, now object"]],
    [{ a: [] }, {}, ["$.a is gone"]],
    [{}, { a: { b: 1 } }, ["$.a is new"]],
    [[{ id: 1 }, { id: 2 }], [{ id: 1 }, { id: "2" }], ["$[].id was number, now number or string"]],
    [[{ id: 1 }, { id: 2 }], [{ id: 1 }, {}], ["$[].id is missing from some items"]],
    [[{ id: 1 }, { id: 2 }], [{ id: 1 }, { id: 2, hash: "x" }], ["$[].hash is new"]],
    [{ "a?:[b": 1 }, { "a?:[b": true }, ["$.a\\?:\\[b was number, now boolean"]],
  ];
  for (const [before, now, expected] of cases) assert.deepEqual(changes(before, now), expected, JSON.stringify(now));
});

Deno.test("a body never differs from itself, nor from itself with its lists emptied", () => {
  const emptied = (body) => JSON.parse(JSON.stringify(body), (_, value) => Array.isArray(value) ? [] : value);
  fc.assert(
    fc.property(fc.jsonValue(), (body) => {
      assert.deepEqual([changes(body, body), changes(body, emptied(body)), changes(emptied(body), body)], [[], [], []]);
    }),
    { seed: 7, numRuns: 500 },
  );
});

Deno.test("a field's name is told from a key that is data", () => {
  const fields = ["2fa_enabled", "3ds", "@type", "@odata.count", "sha256_checksum_hex", "lastSignInAtByUserId"];
  for (const name of fields) assert.equal(changes({ [name]: 1 }, {}).length, 1, name);
  const ids = ["7", "2031-05-04", "a@b.test", "cus_NffrFeUfNV2Hib", "ckq3x9zpl0000mnop", "-NxKqZpWvRtYuIoPaSdF"];
  for (const id of ids) assert.deepEqual(shape({ [id]: 1 }), ["$:object", "$.*:number"], id);
});

Deno.test("a baseline that spells out a key that is data still matches", () => {
  const found = (now) => shapeChanges(["$:object", "$.2031-05-04:number"], shape(now), true).map(({ text }) => text);
  assert.deepEqual(found({ "2031-05-04": 1 }), []);
  assert.deepEqual(found({ "2031-05-05": "1" }), ["$.* was number, now string"]);
});
