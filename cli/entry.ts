import { runAsCommand } from "../workers/host.ts";
import { runProgram } from "./program.ts";

runAsCommand(runProgram);
