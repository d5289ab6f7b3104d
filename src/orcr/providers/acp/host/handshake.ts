import { type ClientContext, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import { z } from "zod";
import { VERSION } from "../../../../version.js";
import type { HostPlan } from "../plan.js";
import type { Dialogs, HostDialog } from "./dialogs.js";
import { failureOf } from "./failure.js";
import { lenient, modelOf, setOptions } from "./options.js";

const greeting = z.object({
  protocolVersion: z.number(),
  authMethods: lenient(z.array(z.object({ id: z.string(), name: z.string(), type: lenient(z.string()) }))),
  agentCapabilities: lenient(
    z.object({
      loadSession: lenient(z.boolean()),
      sessionCapabilities: lenient(z.object({ resume: lenient(z.object({})) })),
    }),
  ),
});

const opened = z.object({ sessionId: z.string().min(1) });

type ProgramGreeting = z.output<typeof greeting>;

async function greet(agent: ClientContext, { name }: HostPlan): Promise<ProgramGreeting> {
  const { data } = greeting.safeParse(
    await agent
      .request("initialize", {
        protocolVersion: PROTOCOL_VERSION,
        clientInfo: { name: "orcr", version: VERSION },
        // No files and no terminals: the host is outside the sandbox, and does nothing in the program's place.
        clientCapabilities: { elicitation: { form: {} } },
      })
      .catch((error) => {
        throw new Error(`${name} did not start: ${failureOf(error).detail}`);
      }),
  );
  if (data?.protocolVersion === PROTOCOL_VERSION) return data;
  const spoken = data ? `speaks version ${data.protocolVersion}` : "named no version";
  throw new Error(`${name} ${spoken} of the Agent Client Protocol, and orcr speaks version ${PROTOCOL_VERSION}.`);
}

function open(
  agent: ClientContext,
  plan: HostPlan,
  { agentCapabilities: capabilities }: ProgramGreeting,
): Promise<unknown> {
  const { cwd, env, resume: sessionId } = plan;
  const mcpServers = Object.entries(plan.mcpServers).map(([name, { command, args, variables }]) => ({
    ...{ name, command, args },
    env: variables.flatMap((name) => (env[name] === undefined ? [] : [{ name, value: env[name] }])),
  }));
  if (!sessionId) return agent.request("session/new", { cwd, mcpServers });
  if (capabilities?.loadSession) return agent.request("session/load", { sessionId, cwd, mcpServers });
  if (capabilities?.sessionCapabilities?.resume) return agent.request("session/resume", { sessionId, cwd, mcpServers });
  throw new Error(`It cannot resume one: it offers neither session/load nor session/resume.`);
}

/** Gives the program's own way to log in that a person picked, or nothing if they have logged in elsewhere. */
function awaitLogin(dialogs: Dialogs, name: string, detail: string, { authMethods = [] }: ProgramGreeting) {
  const ways = authMethods.filter(({ type = "agent" }) => type === "agent");
  const listed = ways.map((way, at) => `\n${at + 1}. ${way.name}`).join("");
  const advice = `Log in with ${name} itself, and then press Enter in this agent's pane.`;
  return new Promise<string | undefined>((resolve) => {
    const dialog: HostDialog = {
      kind: "login",
      detail: `${name} needs a login: ${detail}\n${advice}${listed && ` Or type a number there:${listed}`}`,
      keys: "Enter to try again",
      submit(typed) {
        resolve(ways[Number(typed) - 1]?.id);
        dialogs.close(dialog);
        return true;
      },
    };
    dialogs.open(dialog);
  });
}

async function openWhenLoggedIn(agent: ClientContext, plan: HostPlan, dialogs: Dialogs, greeted: ProgramGreeting) {
  for (let methodId: string | undefined; ; ) {
    try {
      if (methodId) await agent.request("authenticate", { methodId });
      return await open(agent, plan, greeted);
    } catch (error) {
      const { kind, detail } = failureOf(error);
      if (kind !== "login" && !methodId) throw new Error(`${plan.name} could not open the conversation: ${detail}`);
      methodId = await awaitLogin(dialogs, plan.name, detail, greeted);
    }
  }
}

/** Opens the conversation, or carries one on. */
export async function handshake(agent: ClientContext, plan: HostPlan, dialogs: Dialogs) {
  const greeted = await greet(agent, plan);
  const session = await openWhenLoggedIn(agent, plan, dialogs, greeted);
  const sessionId = plan.resume ?? opened.safeParse(session).data?.sessionId;
  if (!sessionId) throw new Error(`${plan.name} opened a conversation, and gave it no id.`);
  await setOptions(agent, plan, sessionId, session);
  const { loadSession, sessionCapabilities } = greeted.agentCapabilities ?? {};
  const cannotResume = !loadSession && !sessionCapabilities?.resume;
  return { sessionId, cannotResume, model: plan.modelName ?? modelOf(session) ?? plan.name };
}
