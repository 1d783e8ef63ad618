import * as z from "zod/mini";
import { renderJson } from "../reports/json.ts";
import { policySchema } from "./schema.ts";

/** The JSON Schema that editors use to complete and check qanstitution.yaml. */
export function policyJsonSchema(): string {
  const schema = z.toJSONSchema(policySchema, { io: "input", target: "draft-7" });
  return renderJson({ title: "Entroping policy", ...schema });
}
