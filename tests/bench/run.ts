import { installed } from "../support/npm.ts";
import { peakMemory } from "./measure.ts";
import { BODY_GATE, writeBrunoCollection, writePostmanCollection } from "./suites.ts";

function peerContenders({ work, baseUrl }) {
  const modules = installed("newman@6.2.2", "@usebruno/cli@4.3.0");
  writePostmanCollection(`${work}/postman`, 1000, baseUrl);
  writeBrunoCollection(`${work}/bruno`, 1000, baseUrl);
  const peer = (folder, program, ...args) => {
    return {
      cwd: `${work}/${folder}`,
      command: [`${modules}/.bin/${program}`, "run", ...args],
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

export async function benchRun(harness, withPeers) {
  const thousand = harness.project("thousand", 1000);
  const large = harness.project("large", 10_000);
  const ours = "entroping, 1,000 files";
  const ratio = await harness.compare({
    [ours]: thousand.entroping,
    "  with a warn gate on the body": harness.project("body", 1000, BODY_GATE).entroping,
    "  the same, with 8 KB bodies": harness.project("padded", 1000, BODY_GATE, "/padded").entroping,
    "bare Hurl, 1,000 files": thousand.bare,
    "one Hurl process per file": thousand.perFile,
    "entroping, 10,000 files": { ...large.entroping, rounds: 5 },
    "bare Hurl, 10,000 files": { ...large.bare, rounds: 5 },
    "entroping, 1 file": harness.project("one", 1).entroping,
    "deno eval 1": { cwd: harness.work, command: [Deno.execPath(), "eval", "1"], requests: 0 },
    ...(withPeers ? peerContenders(harness) : {}),
  });
  return [
    ["times faster than a process per file", ratio("one Hurl process per file", ours), "≥", 7],
    ["  with a warn gate on the body", ratio("one Hurl process per file", "  with a warn gate on the body"), "≥", 5],
    ["times faster than Newman", ratio("Newman", ours), "≥", 30],
    ["times faster than Bruno CLI", ratio("Bruno CLI", ours), "≥", 15],
    ["times bare Hurl's time, 1,000 files", ratio(ours, "bare Hurl, 1,000 files"), "≤", 3],
    ["times bare Hurl's time, 10,000 files", ratio("entroping, 10,000 files", "bare Hurl, 10,000 files"), "≤", 2.2],
    [
      "MB at 10,000 files, Hurl's processes included",
      await harness.measure({ ...large.entroping, how: peakMemory }),
      "≤",
      400,
    ],
    ["times deno eval 1, 1 file", ratio("entroping, 1 file", "deno eval 1"), "≤", 9],
  ];
}
