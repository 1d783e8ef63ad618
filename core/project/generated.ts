// Files that Entroping writes for the user to keep. Each records a checksum, by which an edit of theirs is told.
import { checksumOf } from "../platform/checksum.ts";
import { MEGABYTE, type ProjectFiles } from "../platform/project_files.ts";
import { ProblemError } from "../problems/problem.ts";

export interface Change {
  path: string;
  /** `edited`: someone has changed the file since it was generated. `obsolete`: its source no longer gives it. */
  kind: "new" | "updated" | "edited" | "obsolete";
  /** The file as it was when the change was planned. */
  before?: string;
  after?: string;
  /** The file is not what its source gives now, or was not edited from that. */
  isStale: boolean;
  fixtures: [path: string, content: Uint8Array][];
}

/** More than a run reads, so that a frozen test that came out too long can be frozen again, shorter. */
export const GENERATED_SIZE_LIMIT = 256 * MEGABYTE;
const CHECKSUM_LINE = /^# (?:entroping: )?checksum=(\w+)\n/m;

/** Makes all the changes or none. A file that is no longer as it was when they were planned stops them. */
export function applyChanges(files: ProjectFiles, changes: Change[]): void {
  const moved = changes.filter(({ path, before }) => files.readIfPresent(path, GENERATED_SIZE_LIMIT) !== before);
  if (moved.length > 0) {
    throw new ProblemError(
      moved.map(({ path }) => ({
        message: `${path} has changed since this diff was made, so nothing was written`,
        hint: "Generate again.",
      })),
    );
  }
  // A fixture that is there already may be the user's own.
  const fixtures = [...new Map(changes.flatMap(({ fixtures }) => fixtures))].filter(([path]) => !files.kindOf(path));
  const texts = changes.flatMap(({ path, before, after }): [string, string][] =>
    after === undefined || after === before ? [] : [[path, after]]
  );
  files.write([...fixtures, ...texts]);
  for (const { path, after } of changes) if (after === undefined) files.remove(path);
}

/** Nothing when the file is as it should be. */
export function changeFor(
  files: ProjectFiles,
  test: { path: string; text: string; fixtures?: { name: string; content: Uint8Array }[] },
  exists = Boolean(files.kindOf(test.path)),
): Change[] {
  const { path, text } = test;
  const checksum = checksumOf(text);
  const line = `# ${path.endsWith(".hurl") ? "entroping: " : ""}checksum=${checksum}\n`;
  const after = text.replace(/^(?:# entroping: .*\n)+|$/, (head) => head + line);
  // Beside the test, since Hurl gives a server the whole path as the file's name.
  const fixtures = (test.fixtures ?? []).map((
    { name, content },
  ): Change["fixtures"][number] => [path.replace(/[^/]*$/, name), content]);
  if (!exists) return [{ path, kind: "new", after, isStale: true, fixtures }];
  const before = files.read(path, GENERATED_SIZE_LIMIT);
  const { recorded, actual } = before === after ? { recorded: checksum, actual: checksum } : checksumsIn(before);
  if (actual === checksum) {
    return fixtures.every(([path]) => files.kindOf(path))
      ? []
      : [{ path, kind: "updated", before, after: before, isStale: true, fixtures }];
  }
  return [{
    path,
    kind: recorded === actual && sourceOf(before) === sourceOf(after) ? "updated" : "edited",
    before,
    after,
    isStale: recorded !== undefined && recorded !== checksum,
    fixtures,
  }];
}

/** Git and editors change line endings by themselves, so that is no edit. */
export function checksumsIn(saved: string): { recorded?: string; actual: string } {
  const text = `${saved.replaceAll("\r\n", "\n").trimEnd()}\n`;
  return { recorded: CHECKSUM_LINE.exec(text)?.[1], actual: checksumOf(text.replace(CHECKSUM_LINE, "")) };
}

/** A test from traffic and one from the spec may ask for the same name. */
export function sourceOf(text: string): string | undefined {
  return /^# entroping: source=(\w+)/m.exec(text)?.[1];
}
