import { existsSync } from "node:fs";
import { tmpdir } from "node:os";

/** Installs packages that the project does not depend on, once for each machine, and gives their node_modules. */
export function installed(...packages) {
  const home = `${tmpdir()}/entroping-peers-${packages.join("-").replace(/[^\w.]+/g, "-")}`;
  if (existsSync(`${home}/package-lock.json`)) return `${home}/node_modules`;
  console.log(`Installing ${packages.join(" and ")} into ${home}`);
  const args = ["install", "--silent", "--ignore-scripts", "--prefix", home, ...packages];
  if (!new Deno.Command("npm", { args }).outputSync().success) throw new Error(`npm could not install ${packages}`);
  return `${home}/node_modules`;
}
