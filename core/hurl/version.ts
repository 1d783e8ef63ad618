import type { Problem } from "../problems/problem.ts";

/** The releases on which the end-to-end tests have passed, oldest first: `./dev test-hurl VERSION`. */
const TESTED_HURLS = ["6.1.1", "7.1.0", "8.0.1"] as const;
export const MINIMUM_HURL = TESTED_HURLS[0];

export interface HurlSupport {
  compatibility: "compatible" | "missing" | "unsupported" | "unparsable";
  version?: string;
  problem?: Problem;
}

const INSTALL_HINT =
  `Install Hurl ${MINIMUM_HURL} or later (https://hurl.dev/docs/installation.html) and put it on PATH.`;

/** Judges what `hurl --version` printed, or its absence. `program` is the policy's own choice of Hurl. */
export function hurlSupport(versionLine: string | undefined, program?: string): HurlSupport {
  const hint = program ? `Point settings.connection.hurl to Hurl ${MINIMUM_HURL} or later.` : INSTALL_HINT;
  if (versionLine === undefined) {
    const message = program ? `${program} was not found, or cannot be run` : "hurl was not found on PATH";
    return { compatibility: "missing", problem: { message, hint } };
  }
  const version = /^hurl (\d+\.\d+\.\d+)/.exec(versionLine)?.[1];
  if (!version) {
    const message = `${program ?? "the hurl on PATH"} did not state its version; "hurl --version" gave: ${
      versionLine || "nothing"
    }`;
    return { compatibility: "unparsable", problem: { message, hint } };
  }
  if (order(version) < order(MINIMUM_HURL)) {
    const problem = { message: `Hurl ${version} is too old`, hint };
    return { compatibility: "unsupported", version, problem };
  }
  return { compatibility: "compatible", version };
}

/** A release above the floor is used, but only a tested one goes without remark. */
export function describeHurl(version: string): string {
  const isTested = TESTED_HURLS.some((tested) => tested === version);
  return `version ${version}${isTested ? "" : `; Entroping is tested only with ${TESTED_HURLS.join(", ")}`}`;
}

function order(version: string): number {
  return version.split(".").reduce((total, part) => total * 1000 + Number(part), 0);
}
