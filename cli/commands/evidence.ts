import { evidenceMap, evidenceReport, type EvidenceRequest } from "../../core/evidence/evidence.ts";
import { deepen } from "../../core/evidence/experiments/deepen.ts";
import { saveMap } from "../../core/evidence/saved.ts";
import type { Experiment } from "../../core/project/layout.ts";
import { evidence as kind } from "../../core/reports/evidence.ts";
import type { Format } from "../../core/reports/report.ts";
import type { Host } from "../../workers/host.ts";
import { portsOf, show } from "./report_making.ts";

interface EvidenceOptions extends EvidenceRequest {
  save?: boolean;
  /** Given exactly with --deepen. */
  timeLimit?: number;
  experiment?: Experiment;
  output?: Format | "text";
}

export async function evidence(options: EvidenceOptions, host: Host): Promise<number> {
  const { env, variables, baseRef, timeLimit, experiment } = options;
  const [request, ports] = [{ env, variables, baseRef }, { ...host, ...portsOf(host) }];
  const map = timeLimit
    ? await deepen({ ...request, timeLimit, experiment }, ports, host.signal)
    : await evidenceMap(request, ports);
  if (host.signal.aborted) return 1;
  if (options.save) map.notes.push({ message: `saved this map as ${saveMap(ports.files, map)}` });
  return show(kind, evidenceReport(map), options.output, host);
}
