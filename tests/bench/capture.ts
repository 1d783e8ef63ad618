import { existsSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { deadUrl } from "../support/api.ts";
import { writeFiles } from "../support/files.ts";
import { until } from "../support/project.ts";
import { median, residentMegabytes, timed } from "./measure.ts";
import { onPty } from "./pty.ts";

const REQUESTS = { ours: 30_000, mitmdump: 5000 };
const GIGABYTE = 1024 ** 3;
const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
const output = async (program, args, cwd) =>
  new TextDecoder().decode((await new Deno.Command(program, { args, cwd, stderr: "inherit" }).output()).stdout);

async function load(port, url, count, caFile) {
  const ms = parseFloat(
    await output(Deno.execPath(), [
      "run",
      "-A",
      `${import.meta.dirname}/load.ts`,
      port,
      `${url}/items`,
      count,
      ...caFile ? [caFile] : [],
    ]),
  );
  if (isNaN(ms)) throw new Error("the load did not get through");
  return ms;
}

/** Runs `use` while a proxy listens. `command` takes the port. */
async function throughProxy(command, cwd, use) {
  const { port } = new URL(deadUrl());
  const [program, ...args] = command(port);
  const child = new Deno.Command(program, { args, cwd, stdout: "null" }).spawn();
  try {
    await until(() => Deno.connect({ hostname: "127.0.0.1", port: +port }).then((it) => !it.close(), () => false));
    return await use(port, child.pid);
  } finally {
    child.kill("SIGINT");
    await child.status;
  }
}

function installedMitmdump() {
  const home = `${tmpdir()}/entroping-peers-mitmproxy`;
  const args = ["create", "-q", "-y", "-p", home, "-c", "conda-forge", "mitmproxy"];
  if (!existsSync(`${home}/bin/mitmdump`)) new Deno.Command("micromamba", { args }).outputSync();
  return `${home}/bin/mitmdump`;
}

export async function benchCapture(harness, withPeers) {
  const { work, entroping, baseUrl, secureUrl } = harness;
  const project = (name) => {
    rmSync(`${work}/${name}`, { recursive: true, force: true });
    writeFiles(`${work}/${name}`, {
      "qanstitution.yaml": "project: bench\nsettings: { connection: { ca_file: ca.pem } }\n",
      "ca.pem": Deno.readFileSync(`${work}/ca.pem`),
    });
    return `${work}/${name}`;
  };
  const watching = (target, cwd, use) =>
    throughProxy((port) => [entroping, "watch", "--target", target, "--port", port], cwd, use);
  const demandStored = async (cwd, count) => {
    const stored =
      JSON.parse(await output(entroping, ["doctor", "--output", "json"], cwd)).traffic_state.exchange_count;
    if (stored !== count) throw new Error(`${stored} of ${count} exchanges were stored`);
  };
  /** The milliseconds for each 1,000 requests. */
  const ours = (target) => ({
    cwd: work,
    rounds: 3,
    async how() {
      const cwd = project("recording");
      const ms = await watching(
        target,
        cwd,
        (port) => load(port, target, REQUESTS.ours, target === secureUrl && `${cwd}/.entroping/ca/certificate.pem`),
      );
      await demandStored(cwd, REQUESTS.ours);
      return 1000 * ms / REQUESTS.ours;
    },
  });
  const mitmdump = (target) => {
    const options = [
      "-q",
      "-w",
      "flows",
      "--listen-host",
      "127.0.0.1",
      "--set",
      "confdir=mitm",
      "--set",
      "ssl_verify_upstream_trusted_ca=ca.pem",
    ];
    const send = (port) =>
      load(port, target, REQUESTS.mitmdump, target === secureUrl && `${work}/mitm/mitmproxy-ca-cert.pem`);
    return {
      cwd: work,
      rounds: 3,
      how: async () =>
        1000 * await throughProxy((port) => [installedMitmdump(), ...options, "-p", port], work, send) /
        REQUESTS.mitmdump,
    };
  };
  const rate = await harness.compare({
    "watch, 1,000 requests": ours(baseUrl),
    "watch over TLS": ours(secureUrl),
    ...withPeers && { "mitmdump -w": mitmdump(baseUrl), "mitmdump -w over TLS": mitmdump(secureUrl) },
  });

  const long = project("long");
  const [early, late, download] = await watching(baseUrl, long, async (port, pid) => {
    const peakDuring = async (work) => {
      let peak = 0;
      const sampler = setInterval(() => peak = Math.max(peak, residentMegabytes(pid)), 100);
      await work.finally(() => clearInterval(sampler));
      return peak;
    };
    const fetching = [
      "curl",
      "-sf",
      "--noproxy",
      "",
      "-x",
      `127.0.0.1:${port}`,
      "--limit-rate",
      "150M",
      "-o",
      "/dev/null",
      `${baseUrl}/bytes/${GIGABYTE}`,
    ];
    return [
      await peakDuring(load(port, baseUrl, 50_000)),
      await peakDuring(load(port, baseUrl, 150_000)),
      await peakDuring(timed({ command: fetching })),
    ];
  });
  await demandStored(long, 200_001);
  console.log(
    `peak MB: ${early.toFixed(0)} to 50,000 exchanges, ${late.toFixed(0)} to 200,000, ${
      download.toFixed(0)
    } in a 1 GB download`,
  );
  rmSync(long, { recursive: true });

  const [small, large] = [project("small"), project("large")];
  for (const [cwd, count] of [[small, 10_000], [large, 100_000]]) {
    await watching(baseUrl, cwd, (port) => load(port, baseUrl, count));
  }
  const on = (cwd, ...args) => ({ cwd, command: [entroping, ...args], remembers: true, rounds: 3, exitCodes: [0] });
  await fetch(`${baseUrl}/served`);
  const growth = await harness.compare({
    "freeze, 10,000": on(small, "freeze", "--name", "a"),
    "freeze, 100,000": on(large, "freeze", "--name", "a"),
    "map, 10,000": on(small, "map"),
    "map, 100,000": on(large, "map"),
  });
  const [idle, busy] = await keysInStudio(large, entroping, (use) => watching(baseUrl, large, use), baseUrl);
  console.log(
    `a key in Studio's Capture pane, 100,000 stored: ${idle.toFixed(1)} ms; with 1,000 a second arriving: ${
      busy.toFixed(1)
    } ms`,
  );
  return [
    ["times mitmdump's requests per second", rate("mitmdump -w", "watch, 1,000 requests"), "≥", 4],
    ["  over TLS", rate("mitmdump -w over TLS", "watch over TLS"), "≥", 4],
    ["times the memory at 50,000 exchanges, at 200,000", late / early, "≤", 1.25],
    ["  in a 1 GB download", download / early, "≤", 1.25],
    ["times freeze's time on 10,000, on 100,000", growth("freeze, 100,000", "freeze, 10,000"), "≤", 12],
    ["times map's", growth("map, 100,000", "map, 10,000"), "≤", 12],
    ["times a key's time in Capture, while recording", busy / idle, "≤", 3],
  ];
}

/** The median time from Space until the mark is counted, before and while another process records. */
async function keysInStudio(cwd, entroping, whileWatching, baseUrl) {
  rmSync(`${cwd}/tests`, { recursive: true });
  await using terminal = onPty([entroping, "studio"], cwd);
  await terminal.drawn("0 imports");
  await terminal.press("6", "100,000");
  const marking = async () => {
    await terminal.press("\r", "Authorization");
    const times = [];
    for (let count = 0; count < 30; count++) times.push(await terminal.press(" ", " marked")), await pause(80);
    for (const _ of [1, 2]) await terminal.press("\x1b", ""), await pause(200);
    return median(times);
  };
  const idle = await marking();
  return [
    idle,
    await whileWatching(async (port) => {
      const arriving = load(port, baseUrl, "8000@1000");
      await pause(1000);
      await terminal.press("g", "");
      return (await Promise.all([marking(), arriving]))[0];
    }),
  ];
}
