// Copies a pack into the project and imports it, once everything is known to hold.
import { readFolder } from "../../platform/named_files.ts";
import type { ProjectFiles } from "../../platform/project_files.ts";
import { ProblemError } from "../../problems/problem.ts";
import { PACKS_FOLDER, POLICY_FILE } from "../../project/layout.ts";
import { withValue } from "../../project/yaml_edit.ts";
import { hurlProgramOf } from "../../run/connection.ts";
import { contractFor } from "../../run/contract.ts";
import { isSafeName } from "../../traffic/name.ts";
import type { GateInfo } from "../gate.ts";
import { loadPolicy, type Policy, projectSource } from "../load.ts";
import { type JudgePorts, supportedHurl } from "../offline/open_judge.ts";
import { POLICY_SIZE_LIMIT, RemoteImports } from "../remote_imports.ts";
import { type Pack, PACK_LIMITS, type PackRequest, textIn } from "./pack.ts";
import { testPack } from "./self_test.ts";

export interface Vendored {
  folder: string;
  /** The entrypoint, as a project path. */
  imported: string;
  /** False when the project had the very same copy and its import already. */
  changed: boolean;
  /** The pack's gates that are in force. */
  gates: GateInfo[];
  /** The project's own gates that replace one of the pack's. */
  overriding: GateInfo[];
}

export async function vendorPack(request: PackRequest & { name?: string }, ports: JudgePorts): Promise<Vendored> {
  const { files } = ports;
  const remote = new RemoteImports(files, ports.download);
  const before = await loadPolicy(files, remote);
  const program = hurlProgramOf(files, before);
  const { sound, problems } = await testPack(request, await supportedHurl(ports.hurl(program), program));
  if (!sound) throw new ProblemError(problems);
  const { pack, entrypoint } = sound;
  const name = request.name ?? pack.folderName;
  if (!isSafeName(name)) {
    const hint = "Give --name a name of letters, digits, and . _ - between them.";
    throw new ProblemError({ message: `"${name}" cannot name a folder in ${PACKS_FOLDER}/`, hint });
  }
  const folder = `${PACKS_FOLDER}/${name}`;
  const link = [POLICY_FILE, PACKS_FOLDER, folder].find((path) => files.realPath(path) !== path);
  if (link) throw new ProblemError({ message: `${link} is a link`, hint: "Replace it with a real file or folder." });
  const writes: [string, string | Uint8Array][] = hasCopy(files, folder, pack)
    ? []
    : [...pack.files].map(([path, bytes]) => [`${folder}/${path}`, bytes]);

  const imported = `${folder}/${entrypoint}`;
  let text = files.readExactly(POLICY_FILE, POLICY_SIZE_LIMIT);
  if (!before.imports.includes(imported)) {
    text = withValue(text, POLICY_FILE, ["imports", before.document.imports.length], `./${imported}`);
    // Last, so that the policy never imports what is not there.
    writes.push([POLICY_FILE, text]);
  }
  const onDisk = projectSource(files, remote);
  const inPack = (path: string) => path.startsWith(`${folder}/`);
  const read = (path: string) =>
    path === POLICY_FILE
      ? text.replace(/^\uFEFF/, "")
      : inPack(path)
      ? textIn(pack, path.slice(folder.length + 1))
      : onDisk.read(path);
  const after = await loadPolicy(files, remote, { ...onDisk, read });
  refuseClashes(before, sound.gates.map(({ info }) => info.id), inPack);
  await contractFor(files, after);

  files.write(writes, "kept");
  const gates = after.gates.map(({ info }) => info);
  return {
    folder,
    imported,
    changed: writes.length > 0,
    gates: gates.filter(({ source_path }) => inPack(source_path)),
    overriding: gates.filter(({ source_path, overrides = "" }) => inPack(overrides) && !inPack(source_path)),
  };
}

/** Throws if the folder holds something else. Git may have changed the line ends. */
function hasCopy(files: ProjectFiles, folder: string, pack: Pack): boolean {
  const copy = readFolder(folder, files.root, PACK_LIMITS);
  if (!copy?.size) return false;
  const plain = (bytes?: Uint8Array) => bytes && new TextDecoder("latin1").decode(bytes).replaceAll("\r\n", "\n");
  const other = [...pack.files.keys(), ...copy.keys()].find((it) => plain(copy.get(it)) !== plain(pack.files.get(it)));
  if (other === undefined) return true;
  throw new ProblemError({
    message: `${folder} already holds a different copy: ${other} is not the same`,
    hint: "To replace it, delete that folder and its line under imports first.",
  });
}

/** The pack comes after the other imports, so it would replace their gates unseen. */
function refuseClashes({ gates, imports }: Policy, ids: string[], inPack: (path: string) => boolean): void {
  if (imports.some(inPack)) return;
  const clashes = gates.filter(({ info }) => info.source_path !== POLICY_FILE && ids.includes(info.id));
  if (clashes.length === 0) return;
  const hint = "Rename this gate, or remove the import that brings it.";
  throw new ProblemError(clashes.map((gate) => gate.problem(`the pack has a gate "${gate.info.id}" too`, hint)));
}
