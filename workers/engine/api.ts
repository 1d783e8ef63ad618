import type { Block } from "../../core/document/blocks.ts";
import type { Promotion } from "../../core/drift/baselines.ts";
import type { EvidenceRequest } from "../../core/evidence/evidence.ts";
import type { EvidenceMap } from "../../core/evidence/schema.ts";
import type { ExplorationNews, ExplorationRequest, ProposalRequest, Review } from "../../core/live/architect.ts";
import type { DriftView, ListedReport, ReportName } from "../../core/live/reports.ts";
import type { FreezePreview, TrafficQuery, TrafficView } from "../../core/live/traffic.ts";
import type { ProjectUpdate } from "../../core/live/updates.ts";
import type { AuditReport } from "../../core/openapi/audit.ts";
import type { Recorded, RecordRequest } from "../../core/policy/fixtures/record.ts";
import type { Format } from "../../core/reports/report.ts";
import type { RunRequest } from "../../core/suite/selection.ts";
import type { CaptureCounts, CaptureEvent, CaptureRequest } from "../../core/traffic/capture.ts";
import type { FreezeRequest } from "../../core/traffic/freeze/freeze.ts";

export interface Engine {
  /** Never resolves. The events of runs arrive here too. */
  follow(onUpdate: (update: ProjectUpdate) => void): Promise<void>;
  run(request: RunRequest): Promise<void>;
  cancel(): Promise<void>;
  audit(): Promise<AuditReport>;
  /** Writes no test. */
  propose(request: ProposalRequest, onProgress: (activity: string) => void): Promise<Review>;
  explore(request: ExplorationRequest, tell: (news: ExplorationNews) => void): Promise<void>;
  stopArchitect(): Promise<void>;
  /** Makes the latest proposal's changes to these files. */
  accept(paths: string[]): Promise<void>;
  /** Resolves after `stopCapture`, once everything is stored. Its events hold no rows: `lookAtTraffic` gives those. */
  capture(request: CaptureRequest, onEvent: (event: CaptureEvent) => void): Promise<CaptureCounts>;
  stopCapture(): Promise<void>;
  lookAtTraffic(query: TrafficQuery): Promise<TrafficView | undefined>;
  previewFreeze(request: FreezeRequest): Promise<FreezePreview>;
  /** Writes what was previewed last. */
  writeFreeze(): Promise<void>;
  saveFixtures(request: RecordRequest): Promise<Recorded>;
  listReports(): Promise<ListedReport[]>;
  showReport(name: ReportName): Promise<Block[]>;
  /** Resolves to the path. */
  saveReport(name: ReportName, options: { format?: Format; test?: string }): Promise<string>;
  lookAtDrift(): Promise<DriftView>;
  promoteDrift(runId: string | undefined): Promise<Promotion[]>;
  evidence(request: EvidenceRequest): Promise<EvidenceMap>;
}
