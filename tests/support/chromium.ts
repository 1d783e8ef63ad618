import { finish } from "./project.ts";

/** Runs headless Chromium with a profile of its own in `folder`, and nothing that calls out. */
export function chromium(folder, ...args) {
  const quiet = [
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  const sandbox = Deno.uid() === 0 ? ["--no-sandbox"] : [];
  const all = ["--headless", "--disable-gpu", ...quiet, ...sandbox, `--user-data-dir=${folder}/chromium`, ...args];
  return finish(new Deno.Command("chromium", { args: all, stdout: "piped", stderr: "piped" }).spawn());
}
