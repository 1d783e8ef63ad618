import type { Proxy } from "../../core/traffic/proxy.ts";
import { type Start, workerScope } from "../protocol.ts";
import { serve } from "../rpc.ts";
import type { FaultRelay } from "./faults.ts";
import { Outbox } from "./outbox.ts";

workerScope<Start, never>().onmessage = ({ data }) => {
  const outbox = new Outbox();
  let server: { close(): Promise<void> } | undefined;
  let relay: FaultRelay | undefined;
  const loading = import("./server.ts");
  serve<Proxy>(data.port, {
    createAuthority: async (project) => (await import("./certificates.ts")).createAuthority(project),
    async listen(settings) {
      const started = server = await (await loading).startServer(settings, outbox);
      return started.port;
    },
    async relay(port, origin) {
      server = relay = await (await import("./faults.ts")).startFaultRelay(port, new URL(origin));
    },
    inject: (injection) => Promise.resolve(relay?.inject(injection) ?? []),
    take: () => outbox.take(),
    async stop() {
      await server?.close();
      outbox.close();
    },
  });
};
