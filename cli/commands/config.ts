import { paragraph, toned } from "../../core/document/blocks.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { policyJsonSchema } from "../../core/policy/json_schema.ts";
import { loadPolicy, policyOf } from "../../core/policy/load.ts";
import { RemoteImports } from "../../core/policy/remote_imports.ts";
import { LOCK_FILE } from "../../core/project/layout.ts";
import { policyDocument } from "../../core/reports/policy_document.ts";
import { Redactor } from "../../core/secrets/redactor.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";

export async function list(host: Host): Promise<number> {
  const files = new ProjectFiles(host.root);
  const policy = await policyOf({ ...host, files });
  new Output(Deno.stdout, host.shell).print(...policyDocument(policy, new Date()));
  return 0;
}

export async function updateImports(host: Host): Promise<number> {
  const files = new ProjectFiles(host.root);
  const { pins } = await loadPolicy(files, new RemoteImports(files, host.download, true));
  const redactor = new Redactor();
  const rows = pins.map(({ url, sha256, change }) => ({
    cells: [
      toned(change === "unchanged" ? "muted" : "accent", change),
      toned("muted", sha256.slice(0, 12)),
      redactor.redact(url),
    ],
  }));
  const outcome = pins.some(({ change }) => change !== "unchanged")
    ? `Updated ${LOCK_FILE}. Review the gates with "entroping config list", then commit it.`
    : pins.length > 0
    ? "Every remote import is as pinned."
    : "The policy has no remote import.";
  new Output(Deno.stdout, host.shell).print({ kind: "table", columns: ["", "", ""], rows }, paragraph(outcome));
  return 0;
}

export function schema(host: Host): number {
  new Output(Deno.stdout, host.shell).write(policyJsonSchema());
  return 0;
}
