// The application behind the adapter tests. Plain JavaScript, so that a child process can serve it too.
import { eventIterator, os } from "@orpc/server";
import { z } from "zod";

export const user = (id) => ({ id, kind: "user" });
export const alice = { actor: user("user_1"), context: { tenant: "north" } };
export const manager = user("manager");

export const capability = (meta = {}) =>
  os.meta({
    agent: {
      description: "A test tool.",
      expose: { aiSdk: true, mcp: true },
      sideEffect: "read",
      risk: "low",
      ...meta,
    },
  });

/** `core` is the library, which the AI SDK tests load once for each version of `ai`. */
export function createOffice(core, runtimeOptions = {}) {
  const state = { paid: [], started: 0, aborted: 0 };
  const events = [];
  const faults = [];
  const router = {
    whoami: capability().handler(({ context: { agent, tenant } }) => ({
      id: agent.actor.id,
      surface: agent.surface,
      correlationId: agent.correlationId,
      tenant,
    })),
    notes: {
      echo: capability({ tags: ["notes"] })
        .input(z.object({ text: z.string() }))
        .handler(({ input }) => input.text),
      erase: capability({
        sideEffect: "destructive",
        adapters: { mcp: { annotations: { title: "Erase notes" } } },
      }).handler(() => {}),
    },
    pay: capability({ sideEffect: "write", approval: { required: true } })
      .input(z.object({ dollars: z.number().transform((dollars) => dollars * 100) }))
      .handler(({ input }) => ({ payments: state.paid.push(input.dollars) })),
    day: capability()
      .input(z.date())
      .handler(({ input }) => ({ day: input, big: 2n ** 70n, set: new Set([input.getUTCDate()]) })),
    count: capability({ stream: { maxChunks: 10 } })
      .input(z.object({ to: z.number() }))
      .output(eventIterator(z.number()))
      .handler(async function* ({ input }) {
        for (let n = 1; n <= input.to; n++) yield n;
      }),
    hang: capability().handler(({ signal }) => {
      state.started++;
      return new Promise((resolve) => signal.addEventListener("abort", () => resolve(state.aborted++)));
    }),
    state: capability().handler(() => state),
    crash: capability().handler(() => {
      throw new Error("postgres://admin:hunter2@db");
    }),
    secret: capability({ policies: [core.definePolicy("hide", () => core.hide(), { phases: ["discovery"] })] })
      .input(z.object({ pin: z.number() }))
      .handler(() => "secret"),
    inner: { only: capability({ expose: { direct: true } }).handler(() => "internal") },
  };
  const runtime = core.createAgentRuntime({
    registry: core.createCapabilityRegistry(router),
    audit: (event) => void events.push(event),
    onError: (error) => void faults.push(error),
    ...runtimeOptions,
  });
  const approve = (id) => runtime.approvals.decide(id, { status: "approved", approver: manager });
  return { runtime, state, events, faults, approve };
}

export const LISTED = ["whoami", "notes_echo", "notes_erase", "pay", "day", "count", "hang", "state", "crash"];
export const approvals = { resumeTool: true, url: ({ id }) => `https://example.com/approvals/${id}` };

/** An image of one pixel. */
export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==",
  "base64",
);

/** A tool whose result holds an image and a document. */
export const report = capability().handler(() => ({
  title: "Sales",
  chart: new File([PNG], "chart.png", { type: "image/png" }),
  pages: [new Blob(["%PDF-1.7"], { type: "application/pdf" })],
}));
