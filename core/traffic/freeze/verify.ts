// Replays a flow once, to find the pinned values that move.
import { connectionCause, type HurlFileResult, parseDiagnostics, parseMessage } from "../../hurl/output.ts";
import type { FileEnd } from "../../hurl/runner.ts";
import { countLines } from "../../hurl/scanner.ts";
import { variablesFile } from "../../hurl/variables.ts";
import { spell } from "../../hurl/write.ts";
import type { Policy } from "../../policy/load.ts";
import { ProblemError } from "../../problems/problem.ts";
import { DEFAULT_ENVIRONMENT } from "../../project/layout.ts";
import { connectionOf, hurlProgramOf } from "../../run/connection.ts";
import type { RunPorts } from "../../run/run.ts";
import { capturesIn } from "../../run/setup.ts";
import { Redactor } from "../../secrets/redactor.ts";
import { loadVariables } from "../../suite/environment.ts";
import { blockedReason, isProtected } from "../../suite/safety.ts";
import { uniqueValue } from "../../suite/unique.ts";
import { type Flow, printEntry } from "./flow.ts";
import type { GoldenAssert } from "./golden.ts";

export interface VerifyRequest {
  allowWrites?: boolean;
  env?: string;
  variables?: [string, string][];
}

/**
 * Loosens those pins to their types, and returns them. The replay asserts statuses and types, and only captures the
 * values, so one pass sees them all, and a real failure still stops it.
 */
export async function verifyFlow(
  flow: Flow,
  baseUrl: string,
  request: VerifyRequest,
  policy: Policy,
  { files, shell, hurl: hurlFor }: RunPorts,
): Promise<GoldenAssert[]> {
  const { settings, redaction } = policy.document;
  const sent = flow.entries.filter(({ omission }) => !omission);
  const writes = blockedReason(undefined, sent.map(({ route }) => route.replace(/ .*/s, "")));
  const environment = request.env ?? DEFAULT_ENVIRONMENT;
  if (writes && isProtected(settings.protected_environments, environment)) {
    throw new ProblemError({
      message: `the flow writes, and ${environment} is a protected environment`,
      hint: "Verify it elsewhere.",
    });
  }
  if (writes && !request.allowWrites) {
    throw new ProblemError({
      message: "the flow writes, and --verify would send it again",
      hint: "Add --allow-writes.",
    });
  }
  // The recorded target, unless the user names another on purpose.
  const variables = loadVariables(files, {
    defaults: { ...settings.env_defaults, base_url: baseUrl },
    environment: request.env,
    shell,
    overrides: request.variables ?? [],
  });
  const missing = flow.variables.filter((name) => !variables.get(name)?.text);
  if (missing.length > 0) {
    throw new ProblemError({
      message: `--verify needs ${missing.join(", ")}`,
      hint: "Give --env NAME, or --variable NAME=VALUE.",
    });
  }

  const pinned: GoldenAssert[] = [];
  const trial = sent.map((entry) => {
    const values = entry.asserts.flatMap((assert): [string, string][] =>
      assert.pin && assert.loose !== "exists" ? [[`${assert.query} `, `entroping_pin_${pinned.push(assert)}`]] : []
    );
    return printEntry({
      ...entry,
      captures: new Map([...entry.captures, ...values]),
      asserts: entry.asserts.map((it) => ({ ...it, pin: it.loose === "exists" ? it.pin : undefined })),
    });
  });
  const text = trial.join("");
  for (const name of new Set(text.match(/(?<=\{\{)unique\w*/g))) {
    variables.set(name, variables.get(name) ?? uniqueValue(name) ?? { text: "", typed: false });
  }
  const hurl = hurlFor(hurlProgramOf(files, policy));
  await hurl.stage("verify", [[0, text]]);
  const ends: FileEnd[] = [];
  const batch = {
    folder: "verify",
    positions: [0],
    doubtful: [],
    cwd: files.root,
    followRedirects: false,
    keepBodies: false,
    timeoutMs: settings.timeout,
  };
  await hurl.run(
    { ...batch, variables: variablesFile(variables), connection: connectionOf(files, policy, variables) },
    (more) => ends.push(...more),
  );
  const [end] = ends;
  if (end?.kind !== "ran") {
    throw new ProblemError({
      message: "the replay did not end in time, so nothing was written",
      hint: "Raise settings.timeout.",
    });
  }
  const { success, entries }: HurlFileResult = JSON.parse(end.json);
  const captured = capturesIn(end.json);
  if (!success) {
    const redactor = new Redactor(redaction.names);
    for (const name of flow.variables) redactor.learn(variables.get(name)?.text);
    for (const [name, { text }] of captured) redactor.learnNamed(name, text);
    const failed = entries.at(-1)?.asserts.find(({ success }) => !success)?.message;
    const error = failed ? parseMessage(failed) : parseDiagnostics(end.stderr).error;
    let lines = 0;
    const at = trial.findIndex((entry) => (lines += countLines(entry)) >= error.line);
    const check = text.split("\n")[error.line - 1]?.replace(/^entroping_pin_\d+: /, "").trim();
    const cause = error.title === "Assert status code"
      ? `the status was ${error.actual}`
      : error.actual?.replace(/ <.*/s, "").replace(/^/, "found ") ?? connectionCause(error);
    throw new ProblemError({
      message: redactor.redact(`the replay failed at ${sent[at]?.route}, so nothing was written: ${check}: ${cause}`),
      hint: "A status, a type or a missing field is never loosened. Check the target, or leave that request out.",
    });
  }
  const textOf = (name: string) => (captured.get(name) ?? variables.get(name))?.text;
  const moved = pinned.filter(({ pin }, at) => {
    const [wanted, seen] = [
      spell(pin?.parts.map((part) => typeof part === "string" ? part : textOf(part.variable) ?? "") ?? [], (it) => it),
      textOf(`entroping_pin_${at + 1}`),
    ];
    return wanted !== seen && (pin?.isText || Number(wanted) !== Number(seen));
  });
  for (const assert of moved) assert.pin = undefined;
  return moved;
}
