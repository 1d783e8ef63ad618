import type { Problem } from "../problems/problem.ts";

export const MINIMUM_HURL = "6.1.1";

export interface HurlSupport {
  compatibility: "compatible" | "missing" | "unsupported" | "unparsable";
  version?: string;
  problem?: Problem;
}

const INSTALL_HINT =
  `Install Hurl ${MINIMUM_HURL} or later (https://hurl.dev/docs/installation.html) and put it on PATH.`;

/** Judges what `hurl --version` printed, or its absence. */
export function hurlSupport(versionLine: string | undefined): HurlSupport {
  if (versionLine === undefined) {
    return { compatibility: "missing", problem: { message: "hurl was not found on PATH", hint: INSTALL_HINT } };
  }
  const version = /^hurl (\d+\.\d+\.\d+)/.exec(versionLine)?.[1];
  if (!version) {
    const message = `the hurl on PATH did not state its version; "hurl --version" gave: ${versionLine || "nothing"}`;
    return { compatibility: "unparsable", problem: { message, hint: INSTALL_HINT } };
  }
  if (order(version) < order(MINIMUM_HURL)) {
    const problem = { message: `Hurl ${version} is too old`, hint: INSTALL_HINT };
    return { compatibility: "unsupported", version, problem };
  }
  return { compatibility: "compatible", version };
}

function order(version: string): number {
  return version.split(".").reduce((total, part) => total * 1000 + Number(part), 0);
}
