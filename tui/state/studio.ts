import type { Tone } from "../../core/document/blocks.ts";
import { DEFAULT_ENVIRONMENT } from "../../core/project/layout.ts";
import { isProtected } from "../../core/suite/safety.ts";
import type { Binding } from "../keymap.ts";
import type { Outcome } from "../lookups.ts";
import type { Detail } from "../page.ts";
import type { Architect } from "./architect.ts";
import type { Capture } from "./capture.ts";
import { navigate, type Navigation, type NavigationAction } from "./navigation.ts";
import { foldProject, type Project, type ProjectAction } from "./project.ts";

/** What has the keyboard instead of the page. */
export type Overlay =
  | { kind: "filter" }
  | { kind: "help"; scroll: number }
  /** Without `choices`, it offers every command. */
  | { kind: "palette"; title: string; choices?: Binding[]; query: string; cursor: number }
  | { kind: "input"; question: Detail; text: string; submit(text: string): void }
  | { kind: "confirm"; question: Detail; yes: Pick<Binding, "label" | "act">; scroll: number };

export interface RunOptions {
  env?: string;
  parallel?: boolean;
  /** Rerun what each save affects. */
  watch?: boolean;
  /** Redacted traffic may go to a model that is not on this machine. */
  sendTraffic?: boolean;
  variables?: [name: string, value: string][];
}

export interface Studio {
  project: Project;
  architect: Architect;
  capture: Capture;
  /** What `Lookups` has found, by key. */
  found: ReadonlyMap<string, Outcome<unknown>>;
  navigation: Navigation;
  options: RunOptions;
  /** From the key that asks for a run until the engine has finished with it. */
  ownRun?: "going" | "cancelling";
  overlay?: Overlay;
  /** Shown until the next key. */
  message?: { text: string; tone: Tone };
}

export function isInProtected(
  { options, project: { policy } }: Studio,
  env = options.env ?? DEFAULT_ENVIRONMENT,
): boolean {
  return isProtected(policy?.protectedEnvironments ?? [], env);
}

export type Action =
  | NavigationAction
  | { kind: "project"; actions: ProjectAction[] }
  | {
    kind: "set";
    change: Partial<Pick<Studio, "architect" | "capture" | "found" | "options" | "ownRun" | "overlay" | "message">>;
  };

export function reduce(studio: Studio, action: Action): Studio {
  if (action.kind === "project") return { ...studio, project: action.actions.reduce(foldProject, studio.project) };
  if (action.kind === "set") return { ...studio, ...action.change };
  return { ...studio, navigation: navigate(studio.navigation, action) };
}
