/** Each test's two responses give 30 mutants or more. */
const FILES = 334;

export async function benchStrength(harness) {
  const { cwd, requests } = harness.project("strength", FILES).entroping;
  const ours = "strength audit, 10,000 mutants";
  const ratio = await harness.compare({
    "10,000 files": { ...harness.project("strength-run", 10_000).entroping, rounds: 3 },
    [ours]: { cwd, requests, command: [harness.entroping, "architect", "audit", "--focus", "strength", "--parallel"] },
  });
  const { tests } = JSON.parse(Deno.readTextFileSync(`${cwd}/.entroping/strength.json`));
  const mutants = tests.flatMap(({ requests }) => requests).reduce((sum, { mutants }) => sum + mutants, 0);
  if (mutants < 10_000) throw new Error(`the audit judged ${mutants} mutants, not 10,000`);
  return [["times a run of 10,000 files, for 10,000 mutants", ratio(ours, "10,000 files"), "≤", 2]];
}
