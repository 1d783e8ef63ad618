/** Runs a command to its end, and returns its wall time in milliseconds. It must succeed. */
export async function timed(
  { command: [program, ...args], cwd, stdin, exitCodes = [0] },
  whileRunning = async (_pid) => {},
) {
  const started = performance.now();
  const child = new Deno.Command(program, {
    args,
    cwd,
    stdin: stdin ? "piped" : "null",
    stdout: "null",
    stderr: "null",
  }).spawn();
  const feeding = stdin && new Blob([stdin]).stream().pipeTo(child.stdin);
  const [elapsed] = await Promise.all([
    child.status.then(() => performance.now() - started),
    feeding,
    whileRunning(child),
  ]);
  const { code } = await child.status;
  if (!exitCodes.includes(code)) {
    throw new Error(`${program} ${args.slice(0, 6).join(" ")} exited with ${code} in ${cwd}`);
  }
  return elapsed;
}

/** The most resident memory, in MB, that the command and all its children held at once. Linux only. */
export async function peakMemory(contender) {
  const read = (path) => {
    try {
      return Deno.readTextFileSync(path);
    } catch {
      return "";
    }
  };
  const residentKb = (pid, parentProgram) => {
    // Until it has started its own program, a child is only a second view of its parent's memory.
    const program = read(`/proc/${pid}/cmdline`);
    const status = read(`/proc/${pid}/status`);
    if (program === parentProgram) return 0;
    const own = Number(/VmRSS:\s+(\d+)/.exec(status)?.[1] ?? 0);
    let threads = [];
    try {
      threads = [...Deno.readDirSync(`/proc/${pid}/task`)];
    } catch {
      // The process has just ended.
    }
    const children = threads.flatMap(({ name }) => read(`/proc/${pid}/task/${name}/children`).match(/\d+/g) ?? []);
    return children.reduce((sum, child) => sum + residentKb(child, program), own);
  };
  let peak = 0;
  await timed(contender, async (child) => {
    const sampler = setInterval(() => peak = Math.max(peak, residentKb(child.pid)), 5);
    await child.status;
    clearInterval(sampler);
  });
  return peak / 1024;
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

export function residentMegabytes(pid) {
  return Number(/VmRSS:\s+(\d+)/.exec(Deno.readTextFileSync(`/proc/${pid}/status`))[1]) / 1024;
}
