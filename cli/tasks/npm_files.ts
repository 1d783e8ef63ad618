// Writes what the npm package holds.
import { join } from "node:path";
import { attempt } from "../../core/platform/os_error.ts";
import { bundle, SOURCE, writeLauncher } from "./bundle.ts";
import { runTask } from "./task.ts";

/** The `deno` package's own command needs its install script, or else starts Node first; its binary needs neither. */
const FIND_DENO = `
library=$(readlink -f "$0")
library=\${library%/*}
above=$library deno=
until [ -x "$deno" ]; do
  if [ -z "$above" ]; then
    echo "error: the Deno that comes with Entroping is missing" >&2
    echo "  Install again without --omit=optional, on macOS or on Linux with glibc." >&2
    exit 1
  fi
  above=\${above%/*}
  for deno in "$above"/node_modules/@deno/*/deno; do break; done
done`;

runTask(() => {
  const folder = join(SOURCE, "dist/npm");
  attempt("bundle into", folder, () => {
    bundle(folder);
    writeLauncher(join(folder, "entroping"), FIND_DENO);
  });
});
