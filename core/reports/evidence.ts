import type { EvidenceRequest } from "../evidence/evidence.ts";
import type { ReportKind } from "./report.ts";

export const evidence: ReportKind<EvidenceRequest> = {
  title: "Evidence",
  file: "evidence",
  formats: ["md", "json", "html"],
  async make(ports, request) {
    const { evidenceMap, evidenceReport } = await import("../evidence/evidence.ts");
    return evidenceReport(await evidenceMap(request, ports));
  },
};
