import * as z from "zod/mini";
import { flag, number, rows, text, textOrNull, texts, version } from "./fields.ts";
import { runSchemas } from "./run.ts";

const status = z.enum(["ok", "warn", "error"]);
const numberOrNull = z.nullable(number);
/** `problems` are the detail behind a status that is not ok. */
const check = z.object({ status, message: text, problems: z.array(runSchemas().problem) });
const tool = z.extend(check, { available: flag, path: textOrNull });

export const doctorSchema = z.object({
  schema_version: version("doctor.v1"),
  status,
  python_version: z.null(),
  tools: z.object({ hurl: tool, hurl_parser: tool }),
  hurl_compatibility: z.extend(check, {
    compatibility: z.enum(["compatible", "missing", "unsupported", "unparsable"]),
    version: textOrNull,
    minimum_version: text,
    path: textOrNull,
  }),
  traffic_state: z.extend(check, { path: text, exchange_count: numberOrNull }),
  qanstitution: z.extend(check, {
    path: text,
    project: textOrNull,
    gate_count: numberOrNull,
    import_count: numberOrNull,
  }),
  waivers: check,
  tests: check,
  agents: rows({
    ...check.shape,
    role: text,
    model: text,
    source: text,
    api_key_env: textOrNull,
    api_key_env_present: z.nullable(flag),
  }),
  ci_readiness: z.nullable(z.object({
    status,
    provider_free_run: flag,
    message: text,
    checks: rows({ ...check.shape, id: text, path: textOrNull, suites: texts, required_env_names: texts }),
  })),
});

export type DoctorReport = z.output<typeof doctorSchema>;
