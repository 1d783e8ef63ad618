import { type Block, paragraph, toned } from "../document/blocks.ts";
import { counted, elapsed } from "../document/wording.ts";
import { problemBlock } from "../reports/problem_document.ts";
import type { Manifest } from "./manifest.ts";
import type { Proposal } from "./proposal.ts";

export function proposalRemarks({ summary, notices, manifest }: Omit<Proposal, "changes">): Block[] {
  return [
    paragraph(summary),
    spendingLine(manifest),
    ...notices.map((notice) => problemBlock("note", notice)),
    ...notices.length > 0 ? [paragraph()] : [],
  ];
}

export function spendingLine({ model, calls = 1, usage: { total_tokens }, cost, latency_ms }: Manifest): Block {
  const facts = [
    model,
    calls > 1 && counted(calls, "call"),
    total_tokens && counted(total_tokens, "token"),
    cost?.estimated_usd && `about $${cost.estimated_usd}`,
    elapsed(latency_ms),
  ];
  return paragraph(toned("muted", facts.filter(Boolean).join(" · ")));
}
