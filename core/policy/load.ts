import { posix } from "node:path";
import type { ProjectFiles } from "../platform/project_files.ts";
import { ProblemError } from "../problems/problem.ts";
import { POLICY_FILE } from "../project/layout.ts";
import { parseYamlFile, type YamlFile } from "../project/yaml_file.ts";
import { compileGates, type Gate } from "./gate.ts";
import { type Download, type Pin, POLICY_SIZE_LIMIT, RemoteImports } from "./remote_imports.ts";
import { type ImportDocument, importSchema, type PolicyDocument, policySchema, type Waiver } from "./schema.ts";

const MAX_IMPORTS = 200;

/** The root document with the gates that result from all its imports. */
export interface Policy {
  document: PolicyDocument;
  gates: Gate[];
  waivers: Waiver[];
  /** Project paths and URLs, in the order their gates were merged. */
  imports: string[];
  pins: Pin[];
  /** Points at a field of the root document. */
  problemAt: YamlFile<PolicyDocument>["problemAt"];
}

export function requireProject(files: ProjectFiles): void {
  if (files.kindOf(POLICY_FILE)) return;
  const lookalike = files.list("").find(({ name }) => /^(?:qanstitution|entroping(?:-policy)?)\.ya?ml$/i.test(name));
  throw new ProblemError({
    message: `there is no ${POLICY_FILE} in ${files.root} or a folder above it`,
    hint: lookalike ? `Rename ${lookalike.name} to ${POLICY_FILE}.` : "Create a project with: entroping init",
  });
}

/** Where policy files come from. */
export interface PolicySource {
  /** The one name of the file that `path` leads to from `folder`. */
  locate(path: string, folder: string): string;
  /** Takes such a name, or a URL. */
  read(name: string): string | Promise<string>;
}

export function projectSource(files: ProjectFiles, remote: RemoteImports): PolicySource {
  return {
    locate: (path, folder) => files.realPath(files.relativize(path, files.absolute(folder))),
    read: (name) => isUrl(name) ? remote.read(name) : files.read(name, POLICY_SIZE_LIMIT),
  };
}

/** The project's policy, with its remote imports as they are pinned. */
export function policyOf({ files, download }: { files: ProjectFiles; download: Download }): Promise<Policy> {
  return loadPolicy(files, new RemoteImports(files, download));
}

export async function loadPolicy(
  files: ProjectFiles,
  remote: RemoteImports,
  source = projectSource(files, remote),
): Promise<Policy> {
  requireProject(files);
  const root = parseYamlFile(await source.read(POLICY_FILE), POLICY_FILE, policySchema);
  const { gates, imports, secretNames } = await mergeImports(root, POLICY_FILE, source);
  const waivers = root.value.ignore_failures.map((waiver, at) => ({
    ...waiver,
    test: posix.normalize(waiver.test.replaceAll("\\", "/")),
    line: root.lineOf(["ignore_failures", at]),
  }));
  const document = { ...root.value, redaction: { names: secretNames } };
  return { document, gates, waivers, imports, pins: remote.save(), problemAt: root.problemAt };
}

/** What a file would bring to a policy that imported it. */
export async function loadImport(name: string, source: PolicySource): Promise<Merged> {
  return mergeImports(parseYamlFile(await source.read(name), name, importSchema), name, source);
}

type Merged = Pick<Policy, "gates" | "imports"> & { secretNames: string[] };

async function mergeImports(root: YamlFile<ImportDocument>, rootName: string, source: PolicySource): Promise<Merged> {
  const gates = new Map<string, Gate>();
  const imports = new Set<string>();
  const secretNames = new Set<string>();

  const merge = async (document: YamlFile<ImportDocument>, chain: string[]) => {
    for (const [at, written] of document.value.imports.entries()) {
      let name, text;
      try {
        name = resolveImport(source, written, chain);
        // A file that two imports share is merged once, so it neither collides with itself nor undoes an override.
        if (imports.has(name)) continue;
        if (imports.size + chain.length > MAX_IMPORTS) {
          throw new ProblemError({ message: `a policy may have at most ${MAX_IMPORTS} imports` });
        }
        text = await source.read(name);
      } catch (error) {
        if (!(error instanceof ProblemError)) throw error;
        throw new ProblemError(document.problemAt(["imports", at], error.message, error.problems[0]?.hint));
      }
      await merge(parseYamlFile(text, name, importSchema), [...chain, name]);
      imports.add(name);
    }
    for (const name of document.value.redaction.names) secretNames.add(name);
    for (const gate of compileGates(document, chain)) {
      gates.set(gate.info.id, overriding(gates.get(gate.info.id), gate));
    }
  };
  await merge(root, [rootName]);
  return { gates: [...gates.values()], imports: [...imports], secretNames: [...secretNames] };
}

export function isUrl(name: string): boolean {
  return /^[a-z][a-z0-9+.-]*:\/\//i.test(name);
}

function resolveImport(source: PolicySource, written: string, chain: string[]): string {
  const importer = chain.at(-1) ?? POLICY_FILE;
  const path = written.replaceAll("\\", "/");
  const name = isUrl(written) || isUrl(importer)
    ? remoteName(URL.parse(path, isUrl(importer) ? importer : undefined))
    : source.locate(path, posix.dirname(importer));
  if (!chain.includes(name)) return name;
  const message = `imports form a cycle: ${[...chain, name].join(" → ")}`;
  throw new ProblemError({ message, hint: "Remove one of these imports." });
}

function remoteName(url: URL | null): string {
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new ProblemError({ message: "an import must be a path or an http(s) URL" });
  }
  if (url.username || url.password) {
    throw new ProblemError({
      message: "an import URL must not hold credentials",
      hint: "Copy the file into the project.",
    });
  }
  return url.href;
}

function overriding(earlier: Gate | undefined, gate: Gate): Gate {
  if (!earlier) return gate;
  const { id, final, source_path, line } = earlier.info;
  if (!final) return { ...gate, info: { ...gate.info, overrides: source_path } };
  throw new ProblemError(gate.problem(
    `gate "${id}" cannot be replaced: it is final in ${source_path}:${line}`,
    "Give this gate another id, or waive the final one for a test under ignore_failures.",
  ));
}
