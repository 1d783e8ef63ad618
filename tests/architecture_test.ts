import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { ENTRIES } from "../cli/tasks/bundle.ts";
import { generatedDocs } from "../cli/tasks/generated_docs.ts";
import manifest from "../deno.json" with { type: "json" };
import { filesUnder, SOURCE_ROOT } from "./support/files.ts";

const read = (path) => Deno.readTextFileSync(`${SOURCE_ROOT}/${path}`);

/** Each source file's imports, as paths from the root or package specifiers. `deno info` does not follow workers. */
const graph = new Map(ENTRIES.flatMap((entry) => {
  const { stdout } = new Deno.Command(Deno.execPath(), { args: ["info", "--json", entry], cwd: SOURCE_ROOT })
    .outputSync();
  const name = (specifier) =>
    specifier.startsWith("file:") ? fileURLToPath(specifier).slice(SOURCE_ROOT.length + 1) : specifier;
  return JSON.parse(new TextDecoder().decode(stdout)).modules.map(({ specifier, dependencies = [] }) => [
    name(specifier),
    dependencies.map(({ code, type, isDynamic }) => ({
      to: name((code ?? type).specifier),
      loads: Boolean(code) && !isDynamic,
    })),
  ]);
}));

function loadedBy(...entries) {
  const loaded = new Set(entries);
  for (const path of loaded) for (const { to, loads } of graph.get(path) ?? []) if (loads) loaded.add(to);
  return [...loaded];
}

const packagesIn = (paths) => [...new Set(paths.flatMap((path) => /^npm:\/?(@?[^@]+)/.exec(path)?.[1] ?? []))].sort();

Deno.test("imports point one way", () => {
  const mayImport = {
    core: ["core"],
    workers: ["workers", "core"],
    fixtures: ["fixtures"],
    tui: ["tui", "core", "workers"],
    cli: ["cli", "tui", "core", "workers", "fixtures", "deno.json"],
    "main.ts": ["workers"],
  };
  const layer = (path) => path.split("/")[0];
  const edges = [...graph].flatMap(([from, imports]) => imports.map(({ to }) => [from, to])).filter(([, to]) =>
    !to.includes(":")
  );
  assert(edges.length > 200);
  assert.deepEqual(edges.filter(([from, to]) => !mayImport[layer(from)].includes(layer(to))), []);
});

Deno.test("only core/platform does I/O in core, and nothing in core prints", () => {
  const sources = filesUnder(SOURCE_ROOT, "core/").filter((path) => path.endsWith(".ts"));
  const doesIo = (path) => /\bDeno\.|\bfetch\(|"node:(?!path")/.test(read(path).replaceAll("#fetch(", ""));
  assert.deepEqual([...new Set(sources.filter(doesIo).map((path) => path.split("/")[1]))], ["platform"]);
  assert.deepEqual(sources.filter((path) => /console\.|stdout\.write|Deno\.std/.test(read(path))), []);
});

Deno.test("parsers and compilers load nothing that does I/O", () => {
  const pure = [...graph.keys()].filter((path) =>
    /^core\/(?:hurl|document|replay)\/|^core\/policy\/(?:condition|gate|schema)\./.test(path)
  );
  assert.deepEqual(loadedBy(...pure).filter((path) => path.startsWith("core/platform")), []);
});

Deno.test("the supervisor and the Hurl worker load no library", () => {
  assert.deepEqual(loadedBy("main.ts", "workers/hurl/entry.ts").filter((path) => path.includes(":")), []);
});

Deno.test("run loads these libraries, so no model, and no other command's code", () => {
  const loaded = loadedBy("cli/entry.ts", "cli/program.ts", "cli/commands/run.ts");
  assert.deepEqual(packagesIn(loaded), [
    "commander",
    "csv-parse",
    "fastest-levenshtein",
    "html-escaper",
    "picocolors",
    "picomatch",
    "yaml",
    "zod",
  ]);
  assert.deepEqual(loaded.filter((path) => path.startsWith("cli/commands/")), ["cli/commands/run.ts"]);
  assert(!loaded.includes("core/drift/formats.ts"), "its schemas are built as it loads");
});

Deno.test("Studio does no I/O of its own, and its engine starts before Ink loads", () => {
  assert.deepEqual(filesUnder(SOURCE_ROOT, "tui/").filter((path) => /\bDeno\.|"node:/.test(read(path))), []);
  assert.deepEqual(packagesIn(loadedBy("cli/commands/studio.ts")), ["picocolors"]);
});

Deno.test("the layout has its fixed top level, and no unused, barrel or utils file", () => {
  const top = [...Deno.readDirSync(SOURCE_ROOT)].filter(({ name, isDirectory }) =>
    isDirectory && !name.startsWith(".") && !manifest.exclude.includes(name)
  );
  assert.deepEqual(top.map(({ name }) => name).sort(), ["cli", "core", "docs", "fixtures", "tests", "tui", "workers"]);
  const sources = ["cli/", "core/", "tui/", "workers/"].flatMap((folder) => filesUnder(SOURCE_ROOT, folder)).filter((
    path,
  ) => !path.startsWith("cli/tasks/"));
  assert.deepEqual(sources.filter((path) => !graph.has(path) || /\/(?:index|mod|utils?)\.ts$/.test(path)), []);
});

Deno.test("the generated docs are current; ./dev docs rewrites them", () => {
  for (const [path, text] of generatedDocs()) assert.equal(read(path), text, path);
});
