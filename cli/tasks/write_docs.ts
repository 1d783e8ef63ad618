import { generatedDocs } from "./generated_docs.ts";

for (const [path, text] of generatedDocs()) Deno.writeTextFileSync(path, text);
