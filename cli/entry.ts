import { runAsCommand } from "../workers/host.ts";

runAsCommand(async (host) => {
  // The Hurl worker starts while the command loads.
  if (host.args[0] === "run") host.hurl();
  return (await import("./program.ts")).runProgram(host);
});
