import { dirname, join } from "node:path";

export const SOURCE_ROOT = join(import.meta.dirname, "../..");

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    Deno.mkdirSync(dirname(join(folder, path)), { recursive: true });
    Deno.writeFileSync(join(folder, path), typeof content === "string" ? new TextEncoder().encode(content) : content);
  }
}

/** Every file under the folder, as sorted paths from it. */
export function filesUnder(folder, prefix = "") {
  return [...Deno.readDirSync(join(folder, prefix))]
    .flatMap(({ name, isDirectory }) => isDirectory ? filesUnder(folder, `${prefix}${name}/`) : prefix + name).sort();
}
