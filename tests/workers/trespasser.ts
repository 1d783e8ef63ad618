// Stands in for a command that has gone wrong: under the real supervisor it tries things, and prints which were denied.
import { runAsCommand } from "../../workers/host.ts";
import { supervise } from "../../workers/supervisor.ts";
import { trespass } from "./trespasses.ts";

if (!("WorkerGlobalScope" in globalThis)) {
  const own = (path) => new URL(path, import.meta.url);
  supervise(Deno.args, {
    command: own("./trespasser.ts"),
    hurl: own("./trespassing_worker.ts"),
    download: own("./trespassing_worker.ts"),
  });
} else {
  runAsCommand(async (host) => {
    const [, target, neighbour] = host.args;
    const refused = (error) => error.message;
    console.log(JSON.stringify({
      command: await trespass(host.root, host.scratch, target),
      hurl: await host.hurl().version([host.root, target]).catch(refused),
      download: await host.download(`http://${neighbour}/`, [host.root, target]).catch(refused),
    }));
    return 0;
  });
}
