// Usage: ./dev bench [--no-peers]. Exits 1 if a target is missed.
import { cpus, tmpdir } from "node:os";
import { existsSync, rmSync } from "node:fs";
import { SOURCE_ROOT } from "../support/files.ts";
import { median, peakMemory, timed } from "./measure.ts";
import { BODY_GATE, writeBrunoCollection, writeHurlProject, writePostmanCollection } from "./suites.ts";

const PEER_PACKAGES = ["newman@6.2.2", "@usebruno/cli@4.3.0"];
const ROUNDS = 7;

const withPeers = !Deno.args.includes("--no-peers");
const work = Deno.makeTempDirSync({ prefix: "entroping-bench-" });
const server = new Deno.Command(Deno.execPath(), {
  args: ["run", "--allow-net=127.0.0.1", `${import.meta.dirname}/server.ts`],
  stdin: "piped",
  stdout: "piped",
}).spawn();
const baseUrl = `http://127.0.0.1:${
  parseInt(new TextDecoder().decode((await server.stdout.getReader().read()).value))
}`;

function hurlContenders(name, count, extraGates = "", prefix = "") {
  const cwd = `${work}/${name}`;
  const paths = writeHurlProject(cwd, count, baseUrl + prefix, extraGates);
  const common = { cwd, requests: 2 * count };
  const variable = ["--variable", `base_url=${baseUrl}`];
  return {
    entroping: {
      ...common,
      command: [`${work}/bin/entroping`, "run", "--parallel", "--report", "json", "--report", "junit"],
    },
    bare: { ...common, command: ["hurl", "--test", "--jobs", "4", ...variable, "tests"] },
    perFile: {
      ...common,
      command: ["xargs", "-P4", "-n1", "hurl", "--no-output", ...variable],
      stdin: paths.join("\n"),
      rounds: 3,
    },
  };
}

async function peerContenders() {
  const home = `${tmpdir()}/entroping-bench-peers-${PEER_PACKAGES.join("-").replace(/[^\w.]+/g, "-")}`;
  if (!existsSync(`${home}/node_modules/.bin/bru`)) {
    console.log(`Installing ${PEER_PACKAGES.join(" and ")} into ${home}`);
    await timed({ command: ["npm", "install", "--ignore-scripts", "--prefix", home, ...PEER_PACKAGES] });
  }
  writePostmanCollection(`${work}/postman`, 1000, baseUrl);
  writeBrunoCollection(`${work}/bruno`, 1000, baseUrl);
  const peer = (folder, program, ...args) => {
    return {
      cwd: `${work}/${folder}`,
      command: [`${home}/node_modules/.bin/${program}`, "run", ...args],
      requests: 2000,
      rounds: 1,
    };
  };
  const brunoReports = ["--reporter-json", "out.json", "--reporter-junit", "out.xml"];
  return {
    "Newman": peer("postman", "newman", "collection.json", "--reporters", "json,junit"),
    // Its default sandbox may still be loading when a loopback server has answered, which fails the first request.
    "Bruno CLI": { ...peer("bruno", "bru", ...brunoReports), exitCodes: [0, 1] },
    "Bruno CLI, developer sandbox": peer("bruno", "bru", "--sandbox", "developer", ...brunoReports),
  };
}

/** Each run starts as a CI job does, with nothing remembered, and must send exactly its requests. */
async function measure(contender, how = timed) {
  for (const state of [".entroping", "reports"]) rmSync(`${contender.cwd}/${state}`, { recursive: true, force: true });
  const figure = await how(contender);
  const served = await (await fetch(`${baseUrl}/served`)).json();
  if (served !== contender.requests) {
    throw new Error(`${contender.command[0]} sent ${served} requests, not ${contender.requests}`);
  }
  return figure;
}

try {
  await timed({ command: [Deno.execPath(), "task", "install", "--root", work], cwd: SOURCE_ROOT });
  const thousand = hurlContenders("thousand", 1000);
  const large = hurlContenders("large", 10_000);
  const contenders = {
    "entroping, 1,000 files": thousand.entroping,
    "entroping, 1,000 files, warn gate on the body": hurlContenders("body", 1000, BODY_GATE).entroping,
    "  the same, with 8 KB bodies": hurlContenders("padded", 1000, BODY_GATE, "/padded").entroping,
    "bare Hurl, 1,000 files": thousand.bare,
    "one Hurl process per file": thousand.perFile,
    "entroping, 10,000 files": { ...large.entroping, rounds: 5 },
    "bare Hurl, 10,000 files": { ...large.bare, rounds: 5 },
    "entroping, 1 file": hurlContenders("one", 1).entroping,
    "deno eval 1": { cwd: work, command: [Deno.execPath(), "eval", "1"], requests: 0 },
    ...(withPeers ? await peerContenders() : {}),
  };

  // One untimed run fills Deno's code cache and warms the server.
  await measure(thousand.entroping);
  const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, contender] of Object.entries(contenders)) {
      if (round < (contender.rounds ?? ROUNDS)) times[name].push(await measure(contender));
    }
  }

  console.log(`\n${cpus().length} × ${cpus()[0].model}, Deno ${Deno.version.deno}\n`);
  for (const [name, all] of Object.entries(times)) {
    const range = `${Math.min(...all).toFixed(0)}–${Math.max(...all).toFixed(0)}, ${all.length} runs`;
    console.log(`${name.padEnd(48)}${median(all).toFixed(0).padStart(7)} ms  (${range})`);
  }

  const ratio = (over, under) => times[over] && median(times[over]) / median(times[under]);
  const ours = "entroping, 1,000 files";
  const targets = [
    ["times faster than a process per file", ratio("one Hurl process per file", ours), "≥", 7],
    ["  with a warn gate on the body", ratio("one Hurl process per file", `${ours}, warn gate on the body`), "≥", 5],
    ["times faster than Newman", ratio("Newman", ours), "≥", 30],
    ["times faster than Bruno CLI", ratio("Bruno CLI", ours), "≥", 15],
    ["times bare Hurl's time, 1,000 files", ratio(ours, "bare Hurl, 1,000 files"), "≤", 3],
    ["times bare Hurl's time, 10,000 files", ratio("entroping, 10,000 files", "bare Hurl, 10,000 files"), "≤", 2.2],
    ["MB at 10,000 files, Hurl's processes included", await measure(large.entroping, peakMemory), "≤", 400],
    ["times deno eval 1, 1 file", ratio("entroping, 1 file", "deno eval 1"), "≤", 9],
  ].filter(([, figure]) => figure);
  console.log();
  for (const [name, figure, relation, target] of targets) {
    const holds = relation === "≥" ? figure >= target : figure <= target;
    console.log(
      `${name.padEnd(48)}${figure.toFixed(2).padStart(7)}  ${relation} ${target}  ${holds ? "met" : "MISSED"}`,
    );
    if (!holds) Deno.exitCode = 1;
  }
} finally {
  await server.stdin.close();
  await server.status;
  rmSync(work, { recursive: true, force: true });
}
