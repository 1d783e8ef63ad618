// The commands that several pages offer.
import { paragraph } from "../core/document/blocks.ts";
import { DEFAULT_ENVIRONMENT, POLICY_FILE } from "../core/project/layout.ts";
import { isFailing } from "../core/run/result.ts";
import type { SuiteOutline } from "../core/suite/manifest.ts";
import type { RunRequest } from "../core/suite/selection.ts";
import type { Binding } from "./keymap.ts";
import type { Route } from "./page.ts";
import type { Session } from "./session.ts";
import { memoized } from "./state/memo.ts";
import { isRunning, type Project } from "./state/project.ts";
import { isInProtected } from "./state/studio.ts";

export const failingPaths = memoized((results: Project["results"]) =>
  results.values().filter(({ result }) => isFailing(result.status)).map(({ result }) => result.path).toArray()
);

function whyNoRun({ state: { project, ownRun } }: Session): string | false {
  if (ownRun) return "A run is going on. x cancels it.";
  return isRunning(project) && project.origin === "elsewhere" && "A run is going on in another terminal.";
}

/** For a command that sends requests: it waits for a run to end, and asks first in a protected environment. */
export function sendingBinding(session: Session, binding: Omit<Binding, "group">, suite?: SuiteOutline): Binding {
  const { env = suite?.env ?? DEFAULT_ENVIRONMENT } = session.state.options;
  const question = {
    title: `Run in ${env}?`,
    blocks: [paragraph("This run is protected. Tests that write are blocked unless their safety allows it.")],
  };
  const act = suite?.protected || isInProtected(session.state, env)
    ? () => session.confirm(question, "run", binding.act)
    : binding.act;
  return { ...binding, group: "action", disabled: whyNoRun(session) || binding.disabled, act };
}

export function runBinding(
  session: Session,
  binding: Omit<Binding, "group" | "act">,
  request: () => RunRequest,
  suite?: SuiteOutline,
): Binding {
  return sendingBinding(session, { ...binding, act: () => session.run(request()) }, suite);
}

export function rerunBinding(session: Session, label: string, paths: () => string[]): Binding {
  return runBinding(session, { keys: ["r"], label, hint: "run" }, () => ({ paths: [...new Set(paths())] }));
}

export function editBinding(session: Session, file: string, line?: number): Binding {
  return {
    keys: ["e"],
    label: `Edit ${file}${line ? `:${line}` : ""}`,
    hint: "edit",
    group: "action",
    disabled: file.includes("://") && "This comes from a remote import, which cannot be edited here.",
    act: () => session.edit(file, line),
  };
}

export function openBinding(session: Session, label: string, route: Route): Binding {
  const act = () => session.dispatch({ kind: "open", route });
  return { keys: ["Enter", "→", "l"], label, hint: "open", group: "move", act };
}

/** What can be done to the project from any page. */
export function projectBindings(session: Session): Binding[] {
  const { options, ownRun, project: { results, environments = [], suites = [] } } = session.state;
  const failing = failingPaths(results);
  const choose = (env: string | undefined): Binding => ({
    keys: [],
    label: `${env ?? "No environment file"}${env === options.env ? "  (current)" : ""}`,
    group: "action",
    act: () => session.set({ options: { ...options, env } }),
  });
  const choices = [undefined, ...environments].map(choose);
  const cursor = [undefined, ...environments].indexOf(options.env);
  return [
    {
      keys: ["x"],
      label: "Cancel the run",
      hint: "cancel",
      group: "action",
      disabled: !ownRun && "No run was started here.",
      act: () => session.cancel(),
    },
    runBinding(session, { keys: ["a"], label: "Run all tests", hint: "run all" }, () => ({})),
    runBinding(session, {
      keys: ["R"],
      label: "Run the failures",
      hint: "run failures",
      disabled: failing.length === 0 && "No test is failing.",
    }, () => ({ paths: [...new Set(failing)] })),
    ...suites.map((suite) =>
      runBinding(session, { keys: [], label: `Run suite ${suite.name}` }, () => ({ suite: suite.name }), suite)
    ),
    {
      keys: ["v"],
      label: "Switch environment",
      hint: environments.length > 0 ? "env" : undefined,
      group: "action",
      disabled: environments.length === 0 && "There is no environment to switch to. Add one as envs/NAME.env.",
      act: () => session.set({ overlay: { kind: "palette", title: "Environment", choices, query: "", cursor } }),
    },
    {
      keys: ["w"],
      label: options.watch ? "Stop rerunning on save" : "Rerun the tests that each save affects",
      hint: options.watch ? "stop watching" : "watch",
      group: "action",
      disabled: !options.watch && isInProtected(session.state) && "Nothing runs unasked in a protected environment.",
      act: () => session.set({ options: { ...options, watch: !options.watch } }),
    },
    {
      keys: ["p"],
      label: options.parallel ? "Run files one at a time" : "Run files in parallel",
      group: "action",
      act: () => session.set({ options: { ...options, parallel: !options.parallel } }),
    },
    { ...editBinding(session, POLICY_FILE), keys: ["E"], label: "Edit the policy", hint: undefined },
  ];
}
