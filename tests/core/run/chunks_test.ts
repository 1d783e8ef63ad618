import assert from "node:assert/strict";
import { ChunkQueue } from "../../../core/run/chunks.ts";

const testAt = (path, files = []) => ({ path, metadata: { locks: [] }, plan: { requests: [{}], files } });

function chunksOf(tests, lanes, timings = {}, single = false) {
  const queue = new ChunkQueue(tests, lanes, new Map(Object.entries(timings)), single);
  const chunks = [];
  for (let chunk; (chunk = queue.take(0));) chunks.push(chunk.tests.map(({ path }) => path).join(" "));
  return chunks;
}

Deno.test("one lane keeps path order, and several take the slowest first", () => {
  const tests = ["a", "b", "c"].map((path) => testAt(path));
  assert.deepEqual(chunksOf(tests, 1, { c: 900 }), ["a b c"]);
  assert.deepEqual(chunksOf(tests, 2, { b: 400, c: 900 }), ["c", "b", "a"]);
  assert.deepEqual(chunksOf(tests, 1, {}, true), ["a", "b", "c"]);
});

Deno.test("a few untimed files are spread over every lane, and many share a process", () => {
  const tests = (count) => Array.from({ length: count }, (_, at) => testAt(`t${at}`));
  assert.equal(chunksOf(tests(4), 4).length, 4);
  assert(chunksOf(tests(1000), 4).length <= 20);
});

Deno.test("tests that name files share a chunk only with their own folder", () => {
  const tests = [testAt("x/a", [{}]), testAt("y/plain"), testAt("x/b", [{}]), testAt("y/c", [{}])];
  assert.deepEqual(chunksOf(tests, 1), ["x/a y/plain x/b", "y/c"]);
});
