// Compiles the bundle and Deno's runtime into one file.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { attempt } from "../../core/platform/os_error.ts";
import { bundle, deno, RUNTIME_FLAGS, SOURCE } from "./bundle.ts";
import { runTask, typedPath } from "./task.ts";

function compile(target: string, output: string): void {
  const folder = Deno.makeTempDirSync({ prefix: "entroping-" });
  try {
    // Deno follows neither workers nor computed imports, so each module is named.
    const modules = bundle(folder).flatMap((path) => ["--include", path]);
    const flags = ["--quiet", "--no-check", ...RUNTIME_FLAGS, "--target", target, "--output", output];
    deno("compile", ...flags, ...modules, join(folder, "main.js"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

runTask(() => {
  const { target = Deno.build.target, output } = attempt(
    "read",
    "the options, --target and --output",
    () => parseArgs({ args: Deno.args, options: { target: { type: "string" }, output: { type: "string" } } }).values,
  );
  const name = `entroping-${target}${target.includes("windows") ? ".exe" : ""}`;
  const path = output ? typedPath(output) : join(SOURCE, "dist", name);
  attempt("compile", path, () => compile(target, path));
  console.log(`Compiled ${path}`);
});
