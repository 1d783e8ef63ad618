// Usage: ./dev models [HUGGING_FACE_MODEL [QUANTIZATION]]. Needs ollama on PATH. Exits 1 if too few tests are valid.
import { DEMO_FILES } from "../../fixtures/demo/files.ts";
import { startShop } from "../../fixtures/shop/server.ts";
import { filesUnder } from "../support/files.ts";
import { project } from "../support/project.ts";
import { startOllama } from "./ollama.ts";
import { PROMPTS } from "./prompts.ts";

const LEAST_VALID = 19;

const [repository = "HuggingFaceTB/SmolLM2-1.7B-Instruct", quantization = "q4_K_M"] = Deno.args;
await using ollama = await startOllama(repository, quantization);
const env = { OLLAMA_HOST: ollama.url };

async function demoProject(...roles) {
  const app = project(Object.fromEntries(DEMO_FILES));
  for (const role of roles) await app.entroping(`config set --agent ${role} --model ollama/${ollama.name}`);
  return app;
}

const totals = { valid: 0, "call the operation": 0, pass: 0, "call it and pass": 0 };
for (const [agent, prompt, route] of PROMPTS) {
  await using shop = startShop(0);
  using app = await demoProject(agent);
  const built = await app.entroping(["architect", "build", "--agent", agent, "--prompt", prompt], { env });
  const paths = built.code === 0 ? filesUnder(app.root, "tests/architect/") : [];
  const isValid = paths.length > 0 && (await app.exec(["hurlfmt", ...paths])).code === 0;
  const request = new RegExp(
    `^${route.replace(" ", " \\{\\{base_url\\}\\}").replace("{id}", "[^/?\\s]+")}(?:\\?.*)?$`,
    "m",
  );
  const calls = paths.some((path) => request.test(app.read(path)));
  const passes = isValid && (await app.run(["--variable", `base_url=${shop.url}`, ...paths])).code === 0;
  const marks = [isValid, calls, passes, calls && passes];
  Object.keys(totals).forEach((name, at) => totals[name] += Number(marks[at]));
  console.log(
    `\n=== ${marks.slice(0, 3).map((it) => it ? "✓" : "✗").join(" ")} ${agent}: ${prompt}\n${
      isValid ? built.out : built.err
    }`,
  );
}

await using shop = startShop(0, ["leak-password-hash", "price-as-text"]);
using app = await demoProject("builder");
console.log((await app.entroping(`architect explore --target ${shop.url} --checkpoints 2`, { env })).all);

console.log(
  `${ollama.name}, of ${PROMPTS.length} prompts: ${
    Object.entries(totals).map(([name, count]) => `${count} ${name}`).join(", ")
  }`,
);
if (totals.valid < LEAST_VALID) Deno.exitCode = 1;
