import assert from "node:assert/strict";
import { policy, project } from "./project.ts";

export const ref = (name, kind = "schemas") => ({ $ref: `#/components/${kind}/${name}` });
export const json = (schema) => ({ content: { "application/json": { schema } } });
export const takes = (schema) => ({ requestBody: { required: true, ...json(schema) } });
export const answers = (status, schema, more = {}) => ({
  responses: { [status]: { description: "", ...schema && json(schema) }, ...more },
});
export const [TEXT, INTEGER] = [{ type: "string" }, { type: "integer" }];

/** An object whose fields are required, unless their names end in "?". */
export function object(fields, more = {}) {
  const properties = Object.fromEntries(
    Object.entries(fields).map(([name, schema]) => [name.replace(/\?$/, ""), schema]),
  );
  return { type: "object", required: Object.keys(fields).filter((name) => !name.endsWith("?")), properties, ...more };
}

export function spec(paths, schemas = {}, { components, ...more } = {}) {
  return JSON.stringify({
    openapi: "3.0.3",
    info: { title: "t", version: "1" },
    paths,
    components: { schemas, ...components },
    ...more,
  });
}

/** A project around a spec. `generated(name)` is a generated test's text. */
export function specProject(url, source, { gates = [], files = {}, file = "openapi.yaml", ...more } = {}) {
  const app = project({
    "qanstitution.yaml": policy(url, gates, { sources: { spec: file }, ...more }),
    [file]: source,
    ...files,
  });
  return Object.assign(app, {
    generated: (name) => app.read(`tests/generated/${name}.hurl`),
    async build(args = "") {
      const result = await app.entroping(`architect build --new ${args}`);
      assert.equal(result.code, 0, result.all);
      return result.out;
    },
    /** Builds, runs, and demands that every test passes. */
    async passes(args = "") {
      await app.build();
      const result = await app.run(args);
      assert.equal(result.code, 0, result.all);
      return result;
    },
    async git(...args) {
      const { code, all } = await app.exec(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", ...args]);
      assert.equal(code, 0, all);
    },
    async commit() {
      for (const args of [["init", "-q"], ["add", "-A"], ["commit", "-qm", "spec"]]) await app.git(...args);
    },
  });
}
