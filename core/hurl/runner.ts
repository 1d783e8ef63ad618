// The boundary between core and the worker that starts Hurl processes.

/** Paths are absolute. */
export interface Connection {
  caFile?: string;
  clientCert?: string;
  clientKey?: string;
  /** It may hold a password. */
  proxy?: string;
  noProxy?: string;
}

/** Files for one Hurl process to run in order. */
export interface Batch {
  /** Where the files were staged, and their positions there. */
  folder: string;
  positions: number[];
  /** Those that Hurl might fail to parse. */
  doubtful: number[];
  cwd: string;
  /** Where `file,…;` resolves from. */
  fileRoot?: string;
  /** The text of a variables file. Values never travel as arguments. */
  variables: string;
  connection: Connection;
  followRedirects: boolean;
  /** Start at this entry, counted from 1, and go on past those that fail. */
  fromEntry?: number;
  /** The time allowed for one file. */
  timeoutMs: number;
  /** Store response bodies until `release`. */
  keepBodies: boolean;
  /** A terminal's Ctrl-C, which goes to the whole process group, must not reach this Hurl. */
  isShielded?: boolean;
}

/** How one file ended. */
export type FileEnd =
  & { position: number }
  & (
    | { kind: "ran"; json: string; stderr: string }
    | { kind: "syntax"; stderr: string }
    | { kind: "killed"; elapsedMs: number }
    | { kind: "crashed"; exitCode: number; stderr: string }
  );

/** A response body as it was sent: a small one itself, a large one on disk. */
export type StoredBody = { base64: string } | { path: string; sha256: string };

export interface BatchEnd {
  /** Holds the variables and the stored bodies, until it is given to `release`. */
  folder: string;
  /** A signal from outside, as when a whole container is stopped, ended Hurl. */
  interrupted: boolean;
  /** By file position, then by attempt: the body of the attempt's last call. A killed process stores none. */
  bodies: Map<number, (StoredBody | undefined)[]>;
}

/** A recorded response, or the part of one that an assert reads. */
export interface Playback {
  /** Header lines, each ending in CRLF. */
  headers: string;
  body?: StoredBody;
}

/** In a replayed file, `{{entroping_replay}}/3` answers with playback 3. */
export const REPLAY_URL = "entroping_replay";

export interface HurlRunner {
  /** The first line of `hurl --version` or `hurlfmt --version`; nothing when it is not installed. */
  version(program: "hurl" | "hurlfmt"): Promise<string | undefined>;
  /** Writes files into a private folder of this name. */
  stage(folder: string, files: [position: number, text: string][]): Promise<void>;
  /** Every file is reported once, and none is started twice. After `stop`, the unfinished ones are not reported. */
  run(batch: Batch, onEnds: (ends: FileEnd[]) => void): Promise<BatchEnd>;
  /** Runs every entry of the files, failing or not, against the playbacks. */
  replay(files: string[], playbacks: Playback[]): Promise<FileEnd[]>;
  /** A stored body; nothing if it is larger than the limit. */
  readBody(path: string, limitBytes: number): Promise<Uint8Array | undefined>;
  /** Has hurlfmt parse the text. Resolves to its error display, or to nothing if it accepts it. */
  validate(text: string): Promise<string | undefined>;
  release(folder: string): Promise<void>;
  /** Ends every Hurl process. */
  stop(): Promise<void>;
}
