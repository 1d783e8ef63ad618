import { type Block, code, fields, paragraph, section, toned } from "../document/blocks.ts";
import type { GateInfo } from "../policy/gate.ts";
import type { Policy } from "../policy/load.ts";
import type { Waiver } from "../policy/schema.ts";
import { hasExpired } from "../policy/waivers.ts";
import { placeOf } from "../problems/problem.ts";
import { redactGate } from "../secrets/policy.ts";
import { Redactor } from "../secrets/redactor.ts";
import { MASK } from "../secrets/value_set.ts";

/** Knows the secrets that the policy itself holds. */
export function redactorOf({ document: { redaction, settings } }: Policy): Redactor {
  const redactor = new Redactor(redaction.names);
  for (const [name, value] of Object.entries(settings.env_defaults)) redactor.learnNamed(name, value);
  return redactor;
}

export function policyDocument(policy: Policy, now: Date): Block[] {
  const { document, gates, waivers, imports, pins } = policy;
  const { project, description, settings, agents, redaction, sources = {} } = document;
  const redactor = redactorOf(policy);
  const defaults = Object.entries(settings.env_defaults).map(([name, value]) =>
    `${name}=${redactor.isSecretName(name) ? MASK : redactor.redact(String(value))}`
  );
  const importLine = (name: string) => {
    const pin = pins.find(({ url }) => url === name);
    return paragraph(redactor.redact(name), toned("muted", pin ? `  pinned ${pin.sha256.slice(0, 12)}` : ""));
  };
  const agentLines = Object.entries(agents).flatMap(([role, agent]) =>
    agent ? paragraph(`${role}: ${agent.model}`, toned("muted", `  ${agent.source}`)) : []
  );
  return [
    paragraph({ text: project, strong: true }, toned("muted", description ? ` · ${description}` : "")),
    ...section(
      "Gates",
      gates.length > 0 ? gates.flatMap(({ info }) => gateBlocks(redactGate(redactor, info))) : [paragraph("none")],
    ),
    ...section("Imports", imports.map(importLine)),
    ...section("Waivers", waivers.map((waiver) => waiverBlock(waiver, now))),
    ...section("Sources", Object.entries(sources).map(([kind, path]) => paragraph(`${kind}: ${path}`))),
    ...section("Agents", agentLines),
    ...section("Settings", [fields([
      ["timeout", `${settings.timeout} ms`],
      ["parallel_workers", String(settings.parallel_workers)],
      ["retry", String(settings.retry)],
      ["follow_redirects", String(settings.follow_redirects)],
      ["protected_environments", settings.protected_environments.join(", ")],
      ["ready", settings.ready && `${redactor.redact(settings.ready.url)}, for up to ${settings.ready.timeout} ms`],
      [
        "connection",
        Object.entries(settings.connection).map(([name, it]) => `${name} ${redactor.redact(it)}`).join("\n"),
      ],
      ["env_defaults", defaults.join("\n")],
      ["redaction.names", redaction.names.join(", ")],
    ])]),
  ];
}

export function waiverBlock(waiver: Waiver, now: Date): Block {
  const { rule_id, test, expires, issue_id, reason } = waiver;
  const term = hasExpired(waiver, now) ? toned("warn", `expired ${expires}`) : `until ${expires}`;
  return paragraph(`${rule_id} in ${test}, `, term, toned("muted", `  ${issue_id}: ${reason}`));
}

export function originOf(gate: GateInfo): string {
  return [
    placeOf({ file: gate.source_path, line: gate.line }),
    gate.group && `group ${gate.group}`,
    gate.import_chain.length > 2 && `through ${gate.import_chain.slice(1, -1).join(" → ")}`,
    gate.overrides && `replaces the one in ${gate.overrides}`,
  ].filter(Boolean).join(", ");
}

export function gateBlocks(gate: GateInfo): Block[] {
  return [
    paragraph(
      toned("accent", gate.id),
      `  ${gate.enforcement}${gate.final ? ", final" : ""}`,
      toned("muted", gate.description ? `  ${gate.description}` : ""),
    ),
    fields([["  assert", code(gate.gate)], ["  when", code(gate.condition)], ["  from", originOf(gate)]]),
  ];
}
