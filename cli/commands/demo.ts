import { type Block, paragraph, toned } from "../../core/document/blocks.ts";
import { ProjectFiles } from "../../core/platform/project_files.ts";
import { ProblemError } from "../../core/problems/problem.ts";
import { finishedResults } from "../../core/run/state.ts";
import type { RunRequest } from "../../core/suite/selection.ts";
import { DEMO_FILES, DEMO_PAYMENTS, DEMO_PORT } from "../../fixtures/demo/files.ts";
import { type Fault, FAULT_NAMES } from "../../fixtures/shop/faults.ts";
import { type Shop, startShop } from "../../fixtures/shop/server.ts";
import type { Binding } from "../../tui/keymap.ts";
import type { Session } from "../../tui/session.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";
import { runAndReport } from "./run.ts";

interface DemoOptions {
  keep?: string;
  serve?: boolean;
  studio?: boolean;
  port?: number;
  fault?: Fault[];
}

export async function demo(options: DemoOptions, host: Host): Promise<number> {
  const output = new Output(Deno.stdout, host.shell);
  const serves = options.serve || (options.fault && !options.studio);
  await using shop = open(options.port ?? (serves ? DEMO_PORT : 0), options.fault);
  if (!serves) {
    writeProject(host.root, options.keep);
    return await (options.studio ? inStudio(shop, host) : tour(shop, options.keep, host, output));
  }
  const faults = shop.faults.size > 0 ? `, with ${[...shop.faults].join(" and ")}` : "";
  output.print(paragraph("The demo shop is at ", toned("accent", shop.url), `${faults}. Ctrl-C stops it.`));
  if (!host.signal.aborted) await new Promise((stop) => host.signal.addEventListener("abort", stop));
  return 0;
}

function open(port: number, faults?: Fault[]): Shop {
  // Only there does the shop match the demo's policy.
  const payments = port === DEMO_PORT ? DEMO_PAYMENTS : undefined;
  try {
    return startShop(port, faults, payments);
  } catch (error) {
    const cause = error instanceof Deno.errors.AddrInUse ? "it is in use" : error;
    const ports = payments ? `${port} or ${payments.port}` : port;
    throw new ProblemError({
      message: `cannot listen on port ${ports}: ${cause}`,
      hint: "Choose another with --port.",
    });
  }
}

function writeProject(root: string, kept: string | undefined): void {
  const files = new ProjectFiles(root);
  if (files.list("").length > 0) {
    throw new ProblemError({ message: `${kept} is not empty`, hint: "Give --keep a new or empty folder." });
  }
  files.write(DEMO_FILES);
}

async function inStudio({ url, faults }: Shop, host: Host): Promise<number> {
  const extraBindings = (session: Session) =>
    FAULT_NAMES.map((fault): Binding => ({
      keys: [],
      label: `${faults.has(fault) ? "Mend" : "Break"} the shop: ${fault}`,
      group: "action",
      act() {
        if (!faults.delete(fault)) faults.add(fault);
        session.say("warn", `The shop's faults: ${[...faults].join(", ") || "none"}. Press a to run the tests.`);
      },
    }));
  return (await import("./studio.ts")).studio({ variables: [["base_url", url]], extraBindings }, host);
}

async function tour(shop: Shop, kept: string | undefined, host: Host, output: Output): Promise<number> {
  const step = (text: string): Block[] => [paragraph({ text, tone: "accent", strong: true }), paragraph()];
  const request: RunRequest = { variables: [["base_url", shop.url]], reports: kept ? ["html"] : [] };

  output.print(...step(`1. A small shop is running at ${shop.url}. Its tests pass, and so do the policy's gates.`));
  const healthy = await runAndReport(request, host);
  if (healthy.completed?.status !== "passed") return 1;

  shop.faults.add("leak-password-hash");
  output.print(
    paragraph(),
    ...step("2. Now the shop starts leaking a password hash from GET /me. No test looks for that."),
  );
  const faulty = await runAndReport(request, host);
  const causes = finishedResults(faulty).flatMap(({ failures }) => failures.filter(({ level }) => level === "block"));
  if (causes.length === 0 || causes.some(({ kind }) => kind !== "gate")) return 1;

  output.print(
    paragraph(),
    ...step("Every assert in the tests still passed. One gate, written once, caught the leak."),
  );
  const commands = kept
    ? [["entroping demo --serve", "starts the shop again; try --fault slow-catalog"], [
      "entroping run",
      `in ${kept}, from another terminal`,
    ]]
    : [["entroping demo --studio", "opens this project in the live terminal app"], [
      "entroping demo --keep shop",
      "leaves it to play with",
    ], [
      "entroping init",
      "starts one for your own API",
    ]];
  const rows = commands.map(([command = "", does = ""]) => ({ cells: [`  ${command}`, toned("muted", does)] }));
  output.print({ kind: "table", columns: ["", ""], rows });
  return 0;
}
