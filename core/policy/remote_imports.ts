import * as z from "zod/mini";
import { sha256 } from "../platform/digest.ts";
import { decodeText, MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { ProblemError } from "../problems/problem.ts";
import { parseJsonFile } from "../project/json_file.ts";
import { IMPORT_CACHE, LOCK_FILE } from "../project/layout.ts";
import { renderJson } from "../reports/json.ts";

export const POLICY_SIZE_LIMIT = MEGABYTE;
const MAX_REDIRECTS = 5;

/** One GET that follows no redirect. Throws a problem when there is no usable answer. */
export type Download = (url: string, limitBytes: number) => Promise<{ redirect: string } | { body: Uint8Array }>;

export interface Pin {
  url: string;
  sha256: string;
  change: "added" | "changed" | "unchanged" | "removed";
}

const lockSchema = z.object({
  version: z.literal(1),
  imports: z.record(z.string(), z.object({ sha256: z.string().check(z.regex(/^[0-9a-f]{64}$/)) })),
});

/** Remote policies, pinned by hash in the lock file and cached by that hash. */
export class RemoteImports {
  #locked?: Map<string, string>;
  readonly #used = new Map<string, string>();
  readonly #downloaded = new Map<string, string>();

  /** With `update`, everything is fetched again and whatever comes back is pinned. */
  constructor(private files: ProjectFiles, private download: Download, private update = false) {}

  async read(url: string): Promise<string> {
    const pinned = this.update ? undefined : this.#lock().get(url);
    const cached = pinned && this.files.readIfPresent(`${IMPORT_CACHE}/${pinned}.yaml`, POLICY_SIZE_LIMIT);
    if (pinned && cached && await sha256(cached) === pinned) {
      this.#used.set(url, pinned);
      return cached;
    }
    const text = await this.#fetch(url);
    const hash = await sha256(text);
    if (pinned && hash !== pinned) {
      throw new ProblemError({
        message: `${url} has changed since it was pinned in ${LOCK_FILE}`,
        hint: "Review the change, then accept it with: entroping config update-imports",
      });
    }
    this.#used.set(url, hash);
    this.#downloaded.set(`${IMPORT_CACHE}/${hash}.yaml`, text);
    return text;
  }

  /** Stores what was read. Call it once the whole policy has proved valid. */
  save(): Pin[] {
    if (this.#used.size === 0 && !this.update) return [];
    const locked = this.#lock();
    const pins = [...this.#used].map(([url, hash]): Pin => {
      const change = !locked.has(url) ? "added" : locked.get(url) === hash ? "unchanged" : "changed";
      return { url, sha256: hash, change };
    });
    for (const [url, hash] of this.update ? locked : []) {
      if (!this.#used.has(url)) pins.push({ url, sha256: hash, change: "removed" });
    }
    const writes = [...this.#downloaded];
    if (pins.some(({ change }) => change !== "unchanged")) {
      const kept = [...new Map([...(this.update ? [] : locked), ...this.#used])].sort();
      const imports = Object.fromEntries(kept.map(([url, hash]) => [url, { sha256: hash }]));
      writes.push([LOCK_FILE, renderJson({ version: 1, imports })]);
    }
    this.files.write(writes);
    return pins;
  }

  #lock(): Map<string, string> {
    if (this.#locked) return this.#locked;
    const source = this.files.readIfPresent(LOCK_FILE, POLICY_SIZE_LIMIT);
    const hint = "Restore it from git, or delete it and run: entroping config update-imports";
    const imports = source === undefined
      ? {}
      : parseJsonFile(source, LOCK_FILE, lockSchema, "a lock file", hint).imports;
    return this.#locked = new Map(Object.entries(imports).map(([url, pin]) => [url, pin.sha256]));
  }

  async #fetch(url: string): Promise<string> {
    let current = url;
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const answer = await this.download(current, POLICY_SIZE_LIMIT);
      if ("body" in answer) return decodeText(answer.body, url);
      const next = URL.parse(answer.redirect, current);
      if (!next || !(next.protocol === "https:" || (next.protocol === "http:" && current.startsWith("http:")))) {
        throw new ProblemError({ message: `${url} redirects away from HTTPS`, hint: "Import the final URL instead." });
      }
      current = next.href;
    }
    const message = `${url} redirects more than ${MAX_REDIRECTS} times`;
    throw new ProblemError({ message, hint: "Import the final URL instead." });
  }
}
