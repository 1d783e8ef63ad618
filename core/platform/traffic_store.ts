import { DatabaseSync } from "node:sqlite";
import { ProblemError } from "../problems/problem.ts";
import { TRAFFIC_STORE } from "../project/layout.ts";
import { type Exchange, type ExchangeRow, parseExchange, type Session } from "../traffic/exchange.ts";
import { MEGABYTE, type ProjectFiles } from "./project_files.ts";

/** Versions 1 and 2 are the Python Entroping's, and have no sessions. */
const VERSION = 3;
const SESSIONLESS = { id: 0, name: "earlier", target: null };
const ROW = "id, captured_at, method, host, path, status_code, duration_ms";

const TABLES = `
  CREATE TABLE IF NOT EXISTS traffic_store_metadata (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS traffic_events (id INTEGER PRIMARY KEY, captured_at TEXT NOT NULL, method TEXT NOT NULL,
    url TEXT NOT NULL, host TEXT NOT NULL, path TEXT NOT NULL, status_code INTEGER, duration_ms INTEGER,
    exchange_json TEXT NOT NULL);
  CREATE TABLE traffic_sessions (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, target TEXT);
  ALTER TABLE traffic_events ADD COLUMN session_id INTEGER NOT NULL DEFAULT ${SESSIONLESS.id};
  -- It answers every listing by itself, without a walk through the bodies.
  CREATE INDEX traffic_listing ON traffic_events (session_id, ${ROW});
  INSERT OR REPLACE INTO traffic_store_metadata VALUES ('schema_version', '${VERSION}');`;

export interface Retention {
  exchanges: number;
  megabytes: number;
}

/** `.entroping/state.db`. Any number of readers can work beside a writer. */
export class TrafficStore implements Disposable {
  readonly #database: DatabaseSync;
  /** The column, or what stands for it in a store that only an earlier version has written. */
  readonly #sessionId: string;

  /** Nothing when the project has no store. An old one is read as it is. */
  static read(files: ProjectFiles): TrafficStore | undefined {
    return files.kindOf(TRAFFIC_STORE) && new TrafficStore(files, false);
  }

  /** Creates the store, or brings an old one up to date. */
  static write(files: ProjectFiles): TrafficStore {
    if (!files.kindOf(TRAFFIC_STORE)) files.write([[TRAFFIC_STORE, ""]], "private");
    return new TrafficStore(files, true);
  }

  private constructor(files: ProjectFiles, writes: boolean) {
    const database = this.#database = guarded(() =>
      new DatabaseSync(files.absolute(files.realPath(TRAFFIC_STORE)), { readOnly: !writes })
    );
    try {
      const version = guarded(() => {
        database.exec("PRAGMA busy_timeout = 10000");
        if (!writes || this.#version() > VERSION) return this.#version();
        // A secret that is recognised late is overwritten, and must not stay behind in a free page.
        database.exec(
          "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON",
        );
        this.#transaction(() => this.#version() < VERSION && database.exec(TABLES));
        return VERSION;
      });
      if (version > VERSION) {
        const message = `this store has version ${version}, and this Entroping knows only up to ${VERSION}`;
        throw new ProblemError({ file: TRAFFIC_STORE, message, hint: "Upgrade Entroping." });
      }
      this.#sessionId = version === VERSION ? "session_id" : version > 0 ? `(${SESSIONLESS.id} + 0)` : "";
    } catch (error) {
      database.close();
      throw error;
    }
  }

  /** Those that hold anything, the latest last. */
  sessions(): Session[] {
    if (!this.#sessionId) return [];
    const named = this.#sessionId === "session_id"
      ? this.#all<Pick<Session, "id" | "name" | "target">>("SELECT * FROM traffic_sessions")
      : [];
    const extents = this.#all<Omit<Session, "name" | "target">>(
      `SELECT ${this.#sessionId} AS id, min(captured_at) AS started_at, max(captured_at) AS ended_at, count(*) AS record_count FROM traffic_events GROUP BY 1 ORDER BY 1`,
    );
    return extents.map((extent) => ({ ...named.find(({ id }) => id === extent.id) ?? SESSIONLESS, ...extent }));
  }

  /** In the order in which they were stored. */
  rows(session: number): ExchangeRow[] {
    return this.#all(`SELECT ${ROW} FROM traffic_events WHERE ${this.#sessionId} = ? ORDER BY id`, session);
  }

  /** The last `count` before `beforeId` that hold every one of the words. */
  lastRows(session: number, words: string[], beforeId: number, count: number): ExchangeRow[] {
    const matches = words.map(() =>
      "AND instr(lower(method || ' ' || host || path || ' ' || coalesce(status_code, '')), ?)"
    ).join(" ");
    return this.#all<ExchangeRow>(
      `SELECT ${ROW} FROM traffic_events WHERE ${this.#sessionId} = ? AND id < ? ${matches} ORDER BY id DESC LIMIT ?`,
      session,
      beforeId,
      ...words,
      count,
    ).reverse();
  }

  /** Passes over any that retention has dropped meanwhile. */
  *exchanges(ids: Iterable<number>): Generator<Exchange> {
    const select = guarded(() => this.#database.prepare("SELECT exchange_json FROM traffic_events WHERE id = ?"));
    for (const id of ids) {
      const exchange = guarded(() => {
        const json = select.get(id)?.exchange_json;
        return json === undefined ? undefined : parseExchange(String(json));
      });
      if (exchange && exchange.redacted !== true) throw unredacted();
      if (exchange) yield exchange;
    }
  }

  /** Changes whenever another connection writes. */
  get revision(): number {
    return this.#number("PRAGMA data_version");
  }

  /** A name that no exchange goes by is free again. */
  startSession(name: string, target: string | undefined): number {
    return guarded(() =>
      this.#transaction(() => {
        if (this.sessions().some((session) => session.name === name)) {
          throw new ProblemError({
            message: `there is already a session "${name}"`,
            hint: "Give --session another name.",
          });
        }
        return Number(
          this.#database.prepare("INSERT OR REPLACE INTO traffic_sessions (name, target) VALUES (?, ?)").run(
            name,
            target ?? null,
          ).lastInsertRowid,
        );
      })
    );
  }

  /** All or none. Returns their rows. */
  add(session: number, exchanges: Exchange[]): ExchangeRow[] {
    return this.#put(session, exchanges.map((exchange) => [null, exchange]));
  }

  /** Rewrites those that `change` alters, and leaves no trace of what they held. */
  revise(session: number, ids: Iterable<number>, change: (exchange: Exchange) => Exchange): void {
    const changed: [number, Exchange][] = [];
    for (const id of ids) {
      for (const before of this.exchanges([id])) {
        const after = change(before);
        if (JSON.stringify(after) !== JSON.stringify(before)) changed.push([id, after]);
      }
    }
    if (changed.length === 0) return;
    this.#put(session, changed);
    guarded(() => this.#database.exec("PRAGMA wal_checkpoint(TRUNCATE)"));
  }

  /** Drops the oldest exchanges past either limit, and says how many. */
  trim({ exchanges, megabytes }: Retention): number {
    const [first, last] = ["min", "max"].map((end) => this.#number(`SELECT ${end}(id) FROM traffic_events`)) as [
      number,
      number,
    ];
    const used = (this.#number("PRAGMA page_count") - this.#number("PRAGMA freelist_count")) *
      this.#number("PRAGMA page_size") / MEGABYTE;
    const count = last - first + 1;
    const kept = Math.min(exchanges, used > megabytes ? Math.floor(count * 0.95 * megabytes / used) : count);
    return kept >= count
      ? 0
      : guarded(() =>
        Number(this.#database.prepare("DELETE FROM traffic_events WHERE id <= ?").run(last - Math.max(1, kept)).changes)
      );
  }

  [Symbol.dispose](): void {
    this.#database.close();
  }

  #put(session: number, exchanges: [id: number | null, Exchange][]): ExchangeRow[] {
    if (exchanges.some(([, { redacted }]) => redacted !== true)) throw unredacted();
    return guarded(() => {
      const insert = this.#database.prepare(
        `INSERT OR REPLACE INTO traffic_events (${ROW}, url, exchange_json, session_id) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      );
      return this.#transaction(() =>
        exchanges.map(([known, exchange]) => {
          const { captured_at, duration_ms, request: { method, url }, response } = exchange;
          const [, host = "", path = ""] = /^\w+:\/\/([^/]*)([^?#]*)/.exec(url) ?? [];
          const status_code = response?.status_code ?? null;
          const { lastInsertRowid } = insert.run(
            known,
            captured_at,
            method,
            host,
            path,
            status_code,
            duration_ms,
            url,
            JSON.stringify(exchange),
            session,
          );
          return { id: Number(lastInsertRowid), captured_at, method, host, path, status_code, duration_ms };
        })
      );
    });
  }

  /** 0 for a file without traffic tables. */
  #version(): number {
    const tables = this.#all<{ name: string }>("SELECT name FROM sqlite_master").map(({ name }) => name);
    const [stated] = tables.includes("traffic_store_metadata")
      ? this.#all<{ value: string }>("SELECT value FROM traffic_store_metadata WHERE key = 'schema_version'")
      : [];
    if (stated && !/^[1-9]\d*$/.test(stated.value)) throw new Error(`its version is "${stated.value}"`);
    return stated ? Number(stated.value) : Number(tables.includes("traffic_events"));
  }

  #transaction<Result>(act: () => Result): Result {
    this.#database.exec("BEGIN IMMEDIATE");
    try {
      const result = act();
      this.#database.exec("COMMIT");
      return result;
    } catch (error) {
      if (this.#database.isTransaction) this.#database.exec("ROLLBACK");
      throw error;
    }
  }

  #all<Row>(sql: string, ...values: (string | number)[]): Row[] {
    return guarded(() => this.#database.prepare(sql).all(...values) as Row[]);
  }

  #number(sql: string): number {
    return Number(Object.values(this.#all<object>(sql)[0] ?? {})[0]);
  }
}

function unredacted(): ProblemError {
  return new ProblemError({
    file: TRAFFIC_STORE,
    message: "an exchange is not redacted, so it is refused",
    hint: "Move the file aside, and record again.",
  });
}

function guarded<Result>(act: () => Result): Result {
  try {
    return act();
  } catch (error) {
    if (!(error instanceof Error) || error instanceof ProblemError) throw error;
    const hint = /full|I\/O/i.test(error.message)
      ? "Free some space."
      : /locked|busy/.test(error.message)
      ? "Stop the other program that is writing to it."
      : /unable to open|readonly/.test(error.message)
      ? "It and its folder must be writable, even to read it. Check their permissions, or work in a copy."
      : "Move it aside, and a new one is made. A run does not need it.";
    throw new ProblemError({
      file: TRAFFIC_STORE,
      message: `the traffic store cannot be used: ${error.message}`,
      hint,
    });
  }
}
