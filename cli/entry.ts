import { runAsCommand } from "../workers/host.ts";

runAsCommand(async (host) => {
  // Only a command that may use Hurl has a temporary folder. Its worker then starts while the command loads.
  if (host.scratch) host.hurl();
  return (await import("./program.ts")).runProgram(host);
});
