import assert from "node:assert/strict";
import { evidenceMap } from "../../core/evidence/evidence.ts";
import { deadUrl } from "./api.ts";
import { portsOf } from "./reports.ts";

/** By "operation property", each cell's status. */
export function statusesIn({ operations }) {
  return Object.fromEntries(
    operations.flatMap(({ id, cells }) => cells.map((it) => [`${id} ${it.property}`, it.status])),
  );
}

export function cellIn({ operations }, name) {
  return operations.flatMap(({ id, cells }) => cells.filter(({ property }) => `${id} ${property}` === name))[0];
}

export function mapOf(app, request = {}, shell = {}) {
  return evidenceMap(request, portsOf(app, shell));
}

export async function deepened(app, args = "") {
  const { code, out, all } = await app.entroping(`report evidence --deepen --time-limit 100 --output json ${args}`);
  assert.equal(code, 0, all);
  return JSON.parse(out);
}

export function freePort() {
  return Number(new URL(deadUrl()).port);
}
