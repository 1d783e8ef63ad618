import { writeFiles } from "../support/files.ts";
import { hurlTest } from "./suites.ts";

const ROWS = 5000;
const WAITING_FILES = 200;
const LANES = 8;

function dataRows(harness) {
  const { entroping } = harness.project("rows", 0);
  writeFiles(entroping.cwd, {
    "tests/items.hurl": `# entroping: data=items.csv\n${hurlTest("{{n}}")}`,
    "tests/items.csv": `n\n${Array.from({ length: ROWS }, (_, at) => at + 1).join("\n")}\n`,
  });
  return { ...entroping, requests: 2 * ROWS };
}

/** Waits from 10 ms to 2 s, evenly spaced on a logarithmic scale, in an order that has nothing to do with them. */
function waitingFiles(harness) {
  const { entroping } = harness.project("waiting", 0);
  const waits = Array.from(
    { length: WAITING_FILES },
    (_, at) => Math.round(10 * 200 ** (at * 77 % WAITING_FILES / (WAITING_FILES - 1))),
  );
  writeFiles(entroping.cwd, {
    "qanstitution.yaml": `project: bench\nsettings: { parallel_workers: ${LANES} }\n`,
    ...Object.fromEntries(waits.map((ms, at) => [`tests/${at}.hurl`, `GET ${harness.baseUrl}/wait/${ms}\nHTTP 200\n`])),
  });
  const bestMs = waits.reduce((sum, ms) => sum + ms) / LANES;
  return { contender: { ...entroping, requests: WAITING_FILES, rounds: 3 }, bestMs };
}

export async function benchRealSuites(harness) {
  const { contender, bestMs } = waitingFiles(harness);
  const ratio = await harness.compare({
    "5,000 files": harness.project("files", ROWS).entroping,
    "5,000 data rows": dataRows(harness),
    "200 waiting files, first run": contender,
    "200 waiting files, second run": { ...contender, remembers: true },
  });
  console.log(`${"their waits, divided by 8".padEnd(56)}${bestMs.toFixed(0).padStart(7)} ms`);
  return [
    ["times the files' time, for data rows", ratio("5,000 data rows", "5,000 files"), "≤", 1.5],
    ["times the best possible, on the second run", ratio("200 waiting files, second run", bestMs), "≤", 1.15],
  ];
}
