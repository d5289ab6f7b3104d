// The chat on loopback: the customer's page, the manager's console, and a webhook that stands for their inbox.
// `npm run chat -- --port 3000` takes another port, and `--data FOLDER` keeps its state elsewhere.
import { timingSafeEqual } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { serve } from "@hono/node-server";
import { safeValidateUIMessages } from "ai";
import { buildSync } from "esbuild";
import { Hono } from "hono";
import { streamSSE } from "hono/streaming";
import type { Actor } from "orpc-agent";
import { createConsole } from "orpc-agent/console";
import type { ApprovalWebhook } from "orpc-agent/notify";
import { Webhook } from "standardwebhooks";
import { chats, runtime } from "./agent.js";
import { data, origin, port, secretFor, store, webhook } from "./settings.js";
import { customer, manager } from "./shop.js";

/** Stands in for your own sign-in: a link with `?token=` moves that token to a cookie. */
function signIn(request: Request, actor: Actor): Actor | Response | undefined {
  const { searchParams, pathname } = new URL(request.url);
  const name = `chat_${port}_${actor.id}`;
  const secret = secretFor(actor.id);
  const isSecret = (token?: string | null) =>
    /^\w+$/.test(token ?? "") &&
    token?.length === secret.length &&
    timingSafeEqual(Buffer.from(token), Buffer.from(secret));
  if (isSecret(searchParams.get("token"))) {
    const cookie = `${name}=${secret}; Path=/; HttpOnly; SameSite=Lax`;
    return new Response(null, { status: 303, headers: { location: pathname, "set-cookie": cookie } });
  }
  return isSecret(new RegExp(`${name}=(\\w+)`).exec(request.headers.get("cookie") ?? "")?.[1]) ? actor : undefined;
}

const fileOf = (name: string) => fileURLToPath(new URL(name, import.meta.url));
const [script] = buildSync({
  entryPoints: [fileOf("page.tsx")],
  bundle: true,
  minify: true,
  jsx: "automatic",
  write: false,
}).outputFiles;

const site = createConsole(runtime, {
  store,
  basePath: "/console",
  title: "Shop console",
  authenticate: (request) => signIn(request, manager),
  authorize: () => true,
});

const app = new Hono();
app.all("/console/*", ({ req }) => site(req.raw));

app.post("/webhook", async (c) => {
  try {
    const { data } = new Webhook(webhook.secret).verify(await c.req.text(), c.req.header()) as ApprovalWebhook;
    console.log(`For the manager: ${data.capabilityId} is waiting at ${data.url}?token=${secretFor(manager.id)}`);
    return c.body(null, 204);
  } catch {
    return c.text("The signature is not valid.", 401);
  }
});

app.use(async (c, next) => {
  const who = signIn(c.req.raw, customer);
  if (who === customer) return await next();
  return who instanceof Response ? who : c.text("Open the link that the server printed.", 401);
});
app.get("/", (c) => c.html(readFileSync(fileOf("page.html"), "utf8")));
app.get("/page.js", (c) => c.body(script?.text ?? "", 200, { "content-type": "text/javascript" }));

const CHAT = "/chats/:id{[\\w-]{1,64}}";
app.post(CHAT, async (c) => {
  // A "yes" must come from this page, and not from another on the same host.
  if (c.req.header("origin") !== origin) return c.text("This comes from another page.", 403);
  const read = await safeValidateUIMessages({ messages: [await c.req.json().catch(() => undefined)] });
  const message = read.success ? read.data[0] : undefined;
  if (!message || message.role === "system") return c.text("The body must be one message.", 400);
  return chats.receive({ id: c.req.param("id"), actor: customer }, message);
});
app.get(CHAT, (c) =>
  streamSSE(c, async (stream) => {
    const stop = chats.watch(
      c.req.param("id"),
      (all) => void stream.writeSSE({ data: JSON.stringify(all), retry: 500 }),
    );
    await new Promise<void>((resolve) => stream.onAbort(resolve));
    stop();
  }),
);

serve({ fetch: app.fetch, port, hostname: "127.0.0.1" }, () =>
  console.log(`The customer's chat: ${origin}/?token=${secretFor(customer.id)}
The manager's console: ${origin}/console?token=${secretFor(manager.id)}

Everything is kept in ${data}, so you can stop with Ctrl-C and start again while a request waits.
`),
).on("error", (error) => {
  console.error(`Cannot listen on port ${port}: ${error.message}\nTry: npm run chat -- --port ${port + 1}`);
  process.exit(1);
});
