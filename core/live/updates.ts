// What someone who keeps a project open is told about it. All of it is plain, redacted data.
import type { Check } from "../doctor/check.ts";
import type { GateInfo } from "../policy/gate.ts";
import type { Waiver } from "../policy/schema.ts";
import type { Problem } from "../problems/problem.ts";
import type { RunEvent } from "../run/events.ts";
import type { PastRun } from "../run/history.ts";
import type { TestId } from "../run/result.ts";
import type { SuiteOutline } from "../suite/manifest.ts";

export interface ListedTest extends TestId {
  tags: string[];
  /** The first request lines, as written. */
  requests?: string[];
  /** Why it cannot run. */
  problem?: Problem;
}

export interface PolicyOutline {
  project: string;
  gates: GateInfo[];
  waivers: Waiver[];
  notices: Problem[];
  protectedEnvironments: string[];
  /** The `base_url` of each environment, without credentials or query. "" is for none. */
  baseUrls: Map<string, string>;
  hasSpec: boolean;
}

/** A fact is absent until it has been looked up. */
export interface ProjectFacts {
  isProject?: boolean;
  tests?: ListedTest[];
  environments?: string[];
  suites?: SuiteOutline[];
  hurl?: Check;
  policyCheck?: Check;
  policy?: PolicyOutline;
  history?: PastRun[];
  /** When what the evidence map is made from last changed. A run adds to it only after its end. */
  evidenceAt?: number;
  /** What could not be read: a damaged report, a folder without permission. */
  unreadable?: Problem[];
}

export type ProjectUpdate =
  | { kind: "facts"; facts: ProjectFacts }
  /** These test files, or their inputs, and environments were saved. With `everything`, so was the policy or a setup. */
  | { kind: "saved"; tests: string[]; environments: string[]; everything: boolean; isOldNews?: boolean }
  | { kind: "events"; origin: RunOrigin; events: RunEvent[] };

/** Started here, going on in another process, or read from the latest report. */
export type RunOrigin = "own" | "elsewhere" | "stored";
