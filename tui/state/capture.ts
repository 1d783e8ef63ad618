import type { FreezePreview, TrafficView } from "../../core/live/traffic.ts";
import type { Problem } from "../../core/problems/problem.ts";
import type { CaptureCounts, CaptureStart } from "../../core/traffic/capture.ts";
import type { FreezeRequest } from "../../core/traffic/freeze/freeze.ts";

export interface Capture {
  /** From the key that starts it until the proxy has stopped. */
  recording?: { start?: CaptureStart; counts?: CaptureCounts };
  view?: TrafficView;
  /** Why the store cannot be read. */
  problems?: Problem[];
  freezing?: { request: FreezeRequest; preview?: FreezePreview; problems?: Problem[] };
}
