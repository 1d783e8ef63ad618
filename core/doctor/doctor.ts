import { counted } from "../document/wording.ts";
import { MINIMUM_HURL } from "../hurl/version.ts";
import type { ProjectFiles } from "../platform/project_files.ts";
import { TrafficStore } from "../platform/traffic_store.ts";
import { reviewWaivers } from "../policy/waivers.ts";
import { POLICY_FILE, TESTS_FOLDER, TRAFFIC_STORE } from "../project/layout.ts";
import type { DoctorReport } from "../reports/schemas/doctor.ts";
import type { RunPorts } from "../run/run.ts";
import { discoverTests } from "../suite/discover.ts";
import { examineTest } from "../suite/inputs.ts";
import { checkAgents } from "./agents.ts";
import { type Check, checked, ok, unwell, worstOf } from "./check.ts";
import { checkCiReadiness } from "./ci_readiness.ts";
import { checkEssentials } from "./essentials.ts";

/** Examines the tools and the project without sending a request. What is merely missing is a warning. */
export async function diagnose(ports: RunPorts, forCi: boolean): Promise<DoctorReport> {
  const { files, hurl, shell } = ports;
  const { policy, policyCheck, program, support, hurlCheck } = await checkEssentials(ports);
  const { compatibility, version = null } = support;
  const parserLine = await hurl(program).version("hurlfmt");
  const hurlPath = compatibility === "missing" ? null : program ?? "hurl";
  const parserCheck = parserLine === undefined
    ? unwell("warn", [{
      message: "hurlfmt was not found on PATH",
      hint: "It comes with Hurl; a run does not need it.",
    }])
    : ok(parserLine.replace(/^hurlfmt/, "version"));

  if (!files.list("").some(({ name }) => name === POLICY_FILE)) policyCheck.status = "warn";
  const waiverNotices = policy ? reviewWaivers(policy, files, new Date()).notices : [];
  let exchanges: number | undefined;
  const trafficCheck = await checked(() => {
    using store = TrafficStore.read(files);
    exchanges = store?.sessions().reduce((sum, { record_count }) => sum + record_count, 0);
    return ok(exchanges === undefined ? "none recorded" : counted(exchanges, "exchange"));
  });
  const tests = await checked(() => checkTests(files));
  const waivers = waiverNotices.length > 0
    ? unwell("warn", waiverNotices)
    : ok(`${policy?.waivers.length ?? 0} in force`);
  const agents = policy ? await checkAgents(files, policy, shell) : [];
  const earlier = { qanstitution_loaded: policyCheck, hurl_available: hurlCheck, tests_runnable: tests };
  const ci_readiness = forCi ? await checkCiReadiness(ports, policy, earlier) : null;

  const all = [
    hurlCheck,
    parserCheck,
    policyCheck,
    trafficCheck,
    tests,
    waivers,
    ...agents,
    ...ci_readiness?.checks ?? [],
  ];
  return {
    schema_version: "entroping.doctor.v1",
    status: worstOf(all),
    python_version: null,
    tools: {
      hurl: { ...hurlCheck, available: hurlPath !== null, path: hurlPath },
      hurl_parser: {
        ...parserCheck,
        available: parserLine !== undefined,
        path: parserLine === undefined ? null : "hurlfmt",
      },
    },
    hurl_compatibility: {
      ...hurlCheck,
      compatibility,
      version,
      minimum_version: MINIMUM_HURL,
      path: hurlPath,
    },
    traffic_state: { ...trafficCheck, path: TRAFFIC_STORE, exchange_count: exchanges ?? null },
    qanstitution: {
      ...policyCheck,
      path: POLICY_FILE,
      project: policy?.document.project ?? null,
      gate_count: policy?.gates.length ?? null,
      import_count: policy?.imports.length ?? null,
    },
    waivers,
    tests,
    agents,
    ci_readiness,
  };
}

function checkTests(files: ProjectFiles): Check {
  const paths = discoverTests(files, [TESTS_FOLDER]);
  if (paths.length === 0) {
    return unwell("warn", [{ message: `there is no .hurl file in ${TESTS_FOLDER}/`, hint: "Add one." }]);
  }
  const problems = paths.flatMap((path) => {
    return examineTest(files, path).problem ?? [];
  });
  return problems.length > 0 ? unwell("warn", problems) : ok(counted(paths.length, "file"));
}
