import { hasTeardown } from "../../core/run/state.ts";
import { Session, type StudioPorts } from "../../tui/session.ts";
import type { RunOptions } from "../../tui/state/studio.ts";
import type { Desktop } from "../../workers/desktop.ts";
import type { Engine } from "../../workers/engine/api.ts";
import type { Host } from "../../workers/host.ts";
import { Output } from "../output.ts";

interface StudioOptions extends RunOptions, Pick<StudioPorts, "extraBindings"> {
  readOnly?: boolean;
}

export async function studio(options: StudioOptions, host: Host): Promise<number> {
  const output = new Output(Deno.stdout, host.shell);
  if (!Deno.stdin.isTerminal() || !Deno.stdout.isTerminal() || host.shell.TERM === "dumb") {
    new Output(Deno.stderr, host.shell).write('error: Studio needs a terminal; without one, use "entroping run".\n');
    return 1;
  }
  const { env, parallel, watch, sendTraffic, variables, readOnly = false, extraBindings } = options;
  const { api: desktop } = host.open<Desktop>({ worker: "desktop" });
  const left = Promise.withResolvers<string[][]>();
  const session = new Session({ env, parallel, watch, sendTraffic, variables }, {
    root: host.root,
    readOnly,
    extraBindings,
    leave: left.resolve,
    openEngine: () => host.open<Engine>({ worker: readOnly ? "viewer" : "engine" }),
    desktop: {
      edit: desktop.edit,
      copy(text) {
        // This reaches the user's clipboard through SSH and tmux too, where the terminal allows it.
        output.write(`\x1b]52;c;${new TextEncoder().encode(text).toBase64()}\x07`);
        return desktop.copy(text);
      },
    },
  });
  // The engine reads the project while Ink loads.
  session.connect();
  const { showStudio } = await inProductionMode(() => import("../../tui/start.tsx"));
  if (host.signal.aborted) return 1;
  host.signal.addEventListener("abort", () => session.quit());
  host.lingerWhen(() => hasTeardown(session.state.project.run) || Boolean(session.state.capture.recording));
  await desktop.holdScreen(true);
  try {
    await showStudio(session, output.colour, left.promise);
  } finally {
    await desktop.holdScreen(false);
  }
  host.next.push(...await left.promise);
  return 0;
}

/** React picks its build as it loads. The variable is then put back, since the user's editor inherits it. */
async function inProductionMode<T>(load: () => Promise<T>): Promise<T> {
  const before = Deno.env.get("NODE_ENV");
  Deno.env.set("NODE_ENV", "production");
  try {
    return await load();
  } finally {
    if (before === undefined) Deno.env.delete("NODE_ENV");
    else Deno.env.set("NODE_ENV", before);
  }
}
