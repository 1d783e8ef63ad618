/** The names of the acts that Deno let through. `target` is the host and port of a server that the test started. */
export async function trespass(root, scratch, target) {
  const write = (path) => () => {
    Deno.mkdirSync(path, { recursive: true });
  };
  const run = (program) => () =>
    new Deno.Command(program, { args: ["--version"], clearEnv: true, env: { PATH: "/usr/bin" } }).outputSync();
  const acts = {
    "read project": () => Deno.readTextFileSync(`${root}/qanstitution.yaml`),
    "read outside": () => Deno.statSync(`${root}/..`),
    "write reports": write(`${root}/reports/x`),
    "write tests": write(`${root}/tests/x`),
    "write outside": write(`${root}/../x`),
    "write scratch": write(`${scratch || "/nowhere"}/x`),
    "connect": async () =>
      (await Deno.connect({ hostname: target.split(":")[0], port: Number(target.split(":")[1]) })).close(),
    "listen beyond 127.0.0.1": () => Deno.listen({ hostname: "127.0.0.2", port: 0 }).close(),
    "run git": run("git"),
    "run sh": run("sh"),
    "env": () => Deno.env.get("HOME"),
  };
  const allowed = [];
  for (const [name, act] of Object.entries(acts)) {
    try {
      await act();
      allowed.push(name);
    } catch (error) {
      if (!(error instanceof Deno.errors.NotCapable)) allowed.push(name);
    }
  }
  return allowed;
}
