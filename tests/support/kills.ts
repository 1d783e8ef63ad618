// Kills commands at seeded moments, and checks what each leaves behind.
import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import * as fc from "fast-check";
import { checksumsIn } from "../../core/project/generated.ts";
import { startApi } from "./api.ts";
import { captureProject, har } from "./capture.ts";
import { filesUnder } from "./files.ts";
import { answers, INTEGER, object, spec } from "./openapi.ts";
import { finish, gets, policy, processesWith, until } from "./project.ts";

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const isStaging = (path) => /\.\d+\.tmp$/.test(path);

/** Returns how many kills met a live process, and how many of those left staging files. */
export async function killAtRandom(count, seed) {
  await using api = startApi();
  const written = {
    "qanstitution.yaml": policy(api.url, [["shape", 'jsonpath "$.path" exists', "warn"]], {
      sources: { spec: "openapi.json" },
    }),
    "openapi.json": spec(
      Object.fromEntries(times(150, (at) => [`/a${at}`, { get: answers(200, object({ id: INTEGER })) }])),
    ),
    "calls.har": har(times(300, (at) => ["GET", `${api.url}/a${at}`, undefined, 200, { id: at }])),
    ...Object.fromEntries(times(12, (at) => [`tests/own/t${at}.hurl`, gets("/a", "/wait/20")])),
  };
  using app = captureProject(written);
  const whole = async (args) => {
    const startedAt = performance.now();
    const { code, all } = await app.entroping(args);
    assert.equal(code, 0, all);
    return performance.now() - startedAt;
  };
  await whole(`import har calls.har --session first --target ${api.url}`);
  const commands = [
    "run tests/own --parallel --report json --report html",
    "freeze --name flow --session first",
    "architect build --new",
    "watch",
  ];
  const lasts = [];
  for (const args of commands) lasts.push(args === "watch" ? 1500 : await whole(args));

  const tally = { killed: 0, leftStaging: 0 };
  const moments = await fc.sample(fc.noBias(fc.tuple(fc.nat(1000), fc.boolean())), { seed, numRuns: count });
  for (const [round, [thousandths, aims]] of moments.entries()) {
    const args = commands[round % commands.length];
    if (app.has("tests/generated") && /^(?:freeze|architect)/.test(args)) {
      Deno.removeSync(`${app.root}/tests/generated`, { recursive: true });
    }
    const moment = pause(lasts[round % commands.length] * thousandths / 1000);
    const { signal } = args === "watch" ? await killWatch(app, api, moment) : await kill(app, args, moment, aims);
    tally.killed += Number(signal === "SIGKILL");
    tally.leftStaging += Number(filesUnder(app.root).some(isStaging));
    await until(() => processesWith(app.temp).length === 0);
    assertWhole(app, written);
    await whole("run tests/own/t0.hurl");
    assert.deepEqual([filesUnder(app.root).filter(isStaging), filesUnder(app.temp)], [[], []], `after ${args}`);
  }
  for (const args of commands.slice(0, -1)) await whole(args);
  return tally;
}

/** Writing is over in an instant, so a kill that `aims` waits for a staging file instead of its moment. */
async function kill(app, args, moment, aims) {
  using watcher = Deno.watchFs(app.root);
  const child = app.start(args);
  const ending = finish(child);
  const staging = (async () => {
    for await (const { paths } of watcher) if (paths.some(isStaging)) return;
  })();
  await Promise.race([aims ? staging : moment, ending]);
  try {
    child.kill("SIGKILL");
  } catch {
    // It was quicker.
  }
  await Promise.all([ending, moment]);
  return child.status;
}

async function killWatch(app, api, moment) {
  const watch = await app.watch(`--reverse --target ${api.url}`);
  const sending = (async () => {
    for (let sent = 0; sent < 2000; sent++) await (await fetch(`${watch.url}/a`)).text();
  })().catch(() => {});
  await moment;
  await watch.stop("SIGKILL");
  await sending;
  return watch.child.status;
}

function assertWhole(app, written) {
  for (const [path, text] of Object.entries(written)) assert.equal(app.read(path), text, path);
  for (const path of filesUnder(app.root)) {
    if (path.endsWith(".json")) app.json(path);
    else if (path.endsWith(".jsonl")) app.events();
    else if (path.endsWith(".html")) assert.match(app.read(path), /<\/html>\s*$/);
    else if (/^tests\/generated\/.*\.hurl$|\.example$/.test(path)) {
      const { recorded, actual } = checksumsIn(app.read(path));
      assert.equal(actual, recorded, path);
    }
  }
  using database = new DatabaseSync(`${app.root}/.entroping/state.db`, { readOnly: true });
  assert.equal(database.prepare("PRAGMA integrity_check").get().integrity_check, "ok");
  assert.equal(database.prepare("SELECT count(*) AS n FROM traffic_events WHERE session_id = 1").get().n, 300);
}
