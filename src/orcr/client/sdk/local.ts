// What works without the server, or around it. Each loads its code only when it is called.
import type { Client } from "../client.js";

const config = () => import("../local/config.js");
const server = () => import("../local/server.js");
const service = () => import("../local/service.js");

export const localMethods = (client: () => Client) => ({
  config: {
    show: async () => (await config()).showConfig(client()),
    check: async () => (await config()).checkConfig(client()),
  },
  server: {
    start: async () => (await server()).ensureServer(client()),
    stop: async () => (await server()).stopServer(client()),
    logs: async ({ tail }: { tail?: number } = {}) => ({ lines: (await server()).readServerLog(client(), tail).lines }),
    enable: async () => (await service()).enable(client()),
    disable: async () => (await service()).disable(client()),
  },
  skill: {
    install: async (options?: { agent?: string[]; dir?: string }) =>
      (await import("../local/skill.js")).installSkill(client(), options),
  },
  doctor: async () => (await import("../local/doctor.js")).examine(client()),
  scaffold: async ({ dir = "." }: { dir?: string } = {}) => (await import("../local/scaffold.js")).scaffold(dir),
});
