import { createWriteStream, existsSync, mkdirSync, renameSync } from "node:fs";
import { tmpdir } from "node:os";
import { Writable } from "node:stream";
import { deadUrl } from "../support/api.ts";
import { until } from "../support/project.ts";

const FILES = [
  "config.json",
  "tokenizer.json",
  "tokenizer_config.json",
  "special_tokens_map.json",
  "model.safetensors",
];

/** Starts an Ollama of its own, with this Hugging Face model as `name`. Downloads are kept in the temporary folder. */
export async function startOllama(repository, quantization) {
  const home = `${tmpdir()}/entroping-models`;
  const name = `${repository.replace(/.*\//, "")}:${quantization}`.toLowerCase();
  const url = deadUrl();
  const env = { OLLAMA_HOST: url, OLLAMA_MODELS: `${home}/store` };
  const server = new Deno.Command("ollama", { args: ["serve"], env, stdout: "null", stderr: "null" }).spawn();
  await using stack = new AsyncDisposableStack();
  stack.defer(() => (server.kill(), server.status));
  const ollama = async (...args) => (await new Deno.Command("ollama", { args, env }).output()).success;
  await until(() => ollama("list"));
  if (!await ollama("show", name)) {
    const folder = `${home}/${repository}`;
    mkdirSync(folder, { recursive: true });
    for (const file of FILES.filter((file) => !existsSync(`${folder}/${file}`))) {
      const response = await fetch(
        `${Deno.env.get("HF_ENDPOINT") ?? "https://huggingface.co"}/${repository}/resolve/main/${file}`,
      );
      if (!response.ok) throw new Error(`${repository} has no ${file}: ${response.status}`);
      await response.body.pipeTo(Writable.toWeb(createWriteStream(`${folder}/part`)));
      renameSync(`${folder}/part`, `${folder}/${file}`);
    }
    Deno.writeTextFileSync(`${home}/Modelfile`, `FROM ${folder}\n`);
    if (!await ollama("create", name, "-f", `${home}/Modelfile`, "-q", quantization)) {
      throw new Error(`Ollama cannot load ${repository}`);
    }
  }
  return Object.assign(stack.move(), { url, name });
}
