import { basename, posix, resolve } from "node:path";
import * as z from "zod/mini";
import { readFolder } from "../../platform/named_files.ts";
import { decodeText, MEGABYTE } from "../../platform/project_files.ts";
import { ProblemError } from "../../problems/problem.ts";
import { didYouMean } from "../../problems/suggest.ts";
import { flag, text } from "../../project/yaml_file.ts";
import { isUrl, type PolicySource } from "../load.ts";
import { POLICY_SIZE_LIMIT } from "../remote_imports.ts";
import { list } from "../schema.ts";

export const MANIFEST = "entroping-policy-pack.yaml";
export const CONSUMER_EXAMPLE = "examples/consumer-qanstitution.yaml";
export const PACK_LIMITS = { files: 2000, bytes: 16 * MEGABYTE };

export const manifestSchema = z.object({
  id: text,
  name: text,
  version: text,
  license: text,
  source: text,
  entrypoint: text,
  runtime_contract: z.literal("qanstitution-import"),
  entroping: text,
  evidence_command: text,
  gate_prefixes: z.array(text),
  final_gates: list(text),
  gates: z.array(z.object({ id: text, file: text, final: z.prefault(flag, false) })),
});

/** Read once, so that what is copied is what was checked. */
export interface Pack {
  /** As the user named it. */
  path: string;
  folderName: string;
  /** By path from the pack's folder. */
  files: Map<string, Uint8Array>;
}

export interface PackRequest {
  /** A folder, or the name of a built-in pack. */
  pack: string;
  cwd: string;
  builtIn: Map<string, Record<string, string>>;
}

export function readPack({ pack: path, cwd, builtIn }: PackRequest): Pack {
  const texts = builtIn.get(path);
  const encoder = new TextEncoder();
  // A bare name always means the same pack; ./NAME is the folder.
  const files = texts
    ? new Map(Object.entries(texts).map(([name, text]) => [name, encoder.encode(text)]))
    : path && readFolder(path, cwd, PACK_LIMITS);
  if (files) return { path, folderName: basename(resolve(cwd, path)), files };
  throw new ProblemError({
    message: `"${path}" is not a folder, nor a built-in pack`,
    hint: didYouMean(path, builtIn.keys()) ??
      `Give the folder that holds ${MANIFEST}, or one of: ${[...builtIn.keys()].join(", ")}.`,
  });
}

export function textIn({ files }: Pack, name: string, limitBytes = POLICY_SIZE_LIMIT): string {
  const bytes = files.get(name);
  if (bytes && bytes.length <= limitBytes) return decodeText(bytes, name);
  throw new ProblemError(
    bytes
      ? { file: name, message: `it is larger than the limit of ${limitBytes / MEGABYTE} MB`, hint: "Split it." }
      : { message: `the pack has no ${name}`, hint: didYouMean(name, files.keys()) ?? "Add it." },
  );
}

export function pathInPack(written: string, folder = ""): string {
  const path = written.replaceAll("\\", "/");
  const name = posix.join(folder, path);
  if (!posix.isAbsolute(path) && !/^\.\.(?:\/|$)/.test(name)) return name;
  throw new ProblemError({ message: `${written} is outside the pack`, hint: "Move the file into the pack." });
}

/** `onRemote` hears of each import that would have to be fetched, which then counts as empty. */
export function packSource(pack: Pack, onRemote: (url: string) => void): PolicySource {
  return { locate: pathInPack, read: (name) => isUrl(name) ? (onRemote(name), "") : textIn(pack, name) };
}
