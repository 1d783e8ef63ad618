import * as z from "zod/mini";
import { policySchema } from "./schema.ts";

/** The JSON Schema that editors use to complete and check qanstitution.yaml. */
export function policyJsonSchema(): string {
  const schema = z.toJSONSchema(policySchema, { io: "input", target: "draft-7" });
  return `${JSON.stringify({ title: "Entroping policy", ...schema }, null, 2)}\n`;
}
