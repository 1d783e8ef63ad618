import assert from "node:assert/strict";
import { parseReply } from "../../../core/architect/parse_reply.ts";
import { stepSchema } from "../../../core/architect/scenario.ts";
import { step } from "../../support/model.ts";

const STEP = step("GET /a", 200, { headers: { X: "</think>" } });
const JSON_TEXT = JSON.stringify(STEP);

Deno.test("the JSON is found among a model's thoughts, drafts and sentences", () => {
  const fence = (text) => `\`\`\`JSON\n${text}\n\`\`\`\n`;
  const replies = [
    JSON_TEXT,
    `Perhaps {"a": 1}?</think>${JSON_TEXT}`,
    `This uses {{token}}: ${JSON_TEXT}`,
    `${fence('{"a": 1}')}No, better:\n${fence(JSON_TEXT)}`,
  ];
  for (const reply of replies) assert.deepEqual(parseReply(reply, stepSchema), STEP, reply);
});

Deno.test("a reply that does not fit is told what was expected", () => {
  const sloppy = { ...STEP, method: "get", path: "/".repeat(501), headers: {}, status: undefined };
  const reply = JSON.stringify({ ...sloppy, body: [{ field: "a", value: [] }] });
  assert.throws(() => parseReply(reply, stepSchema), ({ problems }) => {
    assert.deepEqual(problems.map(({ message }) => message), [
      "method must be one of GET, POST, PUT, PATCH, DELETE, HEAD, OPTIONS",
      "path must have at most 500 characters",
      "headers must be of type array",
      "body[0].value must be a string, a number, a boolean or null",
      "status is missing",
    ]);
    return true;
  });
});
