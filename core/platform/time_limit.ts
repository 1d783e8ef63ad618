import type { Context, Script } from "node:vm";

/** Far more than any pattern needs that does not backtrack without end, even on a busy machine. */
export const TIME_LIMIT_MS = 2000;

let runner: { script: Script; context: Context } | undefined;

/**
 * Stops `act` when its time is up, even inside a regular expression, and then gives what `otherwise` gives. Whatever
 * `act` was changing stays half changed.
 */
export function withinTime<Result>(act: () => Result, otherwise: () => Result, limitMs = TIME_LIMIT_MS): Result {
  if (!runner) {
    const vm = process.getBuiltinModule("node:vm");
    runner = { script: new vm.Script("act()"), context: vm.createContext() };
  }
  try {
    return runner.script.runInContext(Object.assign(runner.context, { act }), { timeout: Math.ceil(limitMs) });
  } catch (error) {
    if (Object(error).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    return otherwise();
  }
}
