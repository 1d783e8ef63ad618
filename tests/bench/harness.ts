import { rmSync } from "node:fs";
import { writeCertificates } from "../support/certificates.ts";
import { SOURCE_ROOT } from "../support/files.ts";
import { median, timed } from "./measure.ts";
import { writeHurlProject } from "./suites.ts";

const ROUNDS = 7;

/** A work folder with the command installed in it, and the API that every contender calls. */
export async function startHarness() {
  const work = Deno.makeTempDirSync({ prefix: "entroping-bench-" });
  await timed({ command: [Deno.execPath(), "task", "install", "--root", work], cwd: SOURCE_ROOT });
  writeCertificates(work, "server");
  const server = new Deno.Command(Deno.execPath(), {
    args: ["run", "--allow-net=127.0.0.1", "--allow-read=.", `${import.meta.dirname}/server.ts`],
    cwd: work,
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const [port, tlsPort] = new TextDecoder().decode((await server.stdout.getReader().read()).value).trim().split(",");
  const self = {
    work,
    baseUrl: `http://127.0.0.1:${port}`,
    secureUrl: `https://127.0.0.1:${tlsPort}`,
    entroping: `${work}/bin/entroping`,

    /** A project of two-request tests, and the ways to run it. */
    project(name, count, extraGates = "", prefix = "") {
      const cwd = `${work}/${name}`;
      const paths = writeHurlProject(cwd, count, self.baseUrl + prefix, extraGates);
      const common = { cwd, requests: 2 * count };
      const variable = ["--variable", `base_url=${self.baseUrl}`];
      return {
        entroping: {
          ...common,
          command: [self.entroping, "run", "--parallel", "--report", "json", "--report", "junit"],
        },
        bare: { ...common, command: ["hurl", "--test", "--jobs", "4", ...variable, "tests"] },
        perFile: {
          ...common,
          command: ["xargs", "-P4", "-n1", "hurl", "--no-output", ...variable],
          stdin: paths.join("\n"),
          rounds: 3,
        },
      };
    },

    /** Each run starts as a CI job does, with nothing remembered, and must send exactly its requests. */
    async measure({ how = timed, remembers = false, ...contender }) {
      for (const state of remembers ? [] : [".entroping", "reports"]) {
        rmSync(`${contender.cwd}/${state}`, { recursive: true, force: true });
      }
      const figure = await how(contender);
      const served = await (await fetch(`${self.baseUrl}/served`)).json();
      if (served === (contender.requests ?? served)) return figure;
      throw new Error(`${contender.command?.[0]} sent ${served} requests, not ${contender.requests}`);
    },

    /** Times the contenders in turn, round after round, prints each, and gives the ratio of any two medians. */
    async compare(contenders) {
      const times = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
      for (let round = 0; round < ROUNDS; round++) {
        for (const [name, contender] of Object.entries(contenders)) {
          if (round < (contender.rounds ?? ROUNDS)) times[name].push(await self.measure(contender));
        }
      }
      for (const [name, all] of Object.entries(times)) {
        const shown = (ms) => ms.toFixed(ms < 50 ? 1 : 0);
        const range = `${shown(Math.min(...all))}–${shown(Math.max(...all))}, ${all.length} runs`;
        console.log(`${name.padEnd(56)}${shown(median(all)).padStart(7)} ms  (${range})`);
      }
      return (over, under) => times[over] && median(times[over]) / (times[under] ? median(times[under]) : under);
    },

    async [Symbol.asyncDispose]() {
      await server.stdin.close();
      await server.status;
      rmSync(work, { recursive: true, force: true });
    },
  };
  return self;
}
