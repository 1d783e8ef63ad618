import { type GateInfo, parseGateAssert } from "../policy/gate.ts";
import { learnFromAssert } from "./asserts.ts";
import type { Redactor } from "./redactor.ts";

/** A gate's assert may hold a secret, and so may the query of the URL that it was imported from. */
export function redactGate(redactor: Redactor, info: GateInfo): GateInfo {
  const origin = (name: string) => name.includes("://") ? redactor.redact(name) : name;
  const assert = parseGateAssert(info.gate);
  if (assert) learnFromAssert(redactor, assert);
  return {
    ...info,
    gate: redactor.redact(info.gate),
    source_path: origin(info.source_path),
    overrides: info.overrides && origin(info.overrides),
    import_chain: info.import_chain.map(origin),
  };
}
