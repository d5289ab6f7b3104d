// What the rest of the example is given: its port, its storage and its secrets.
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { createSqliteStore } from "orpc-agent/sqlite";
import { documentsIn } from "./documents.js";
import { ORDERS, type Order, type ShopContext } from "./shop.js";

const { values } = parseArgs({
  options: { port: { type: "string", default: "8788" }, data: { type: "string", default: ".shop/chat" } },
});

export const { data } = values;
export const port = Number(values.port);
export const origin = `http://127.0.0.1:${port}`;

const secrets = documentsIn<string>(join(data, "secrets"));
/** Made on the first start, so that links and sign-ins outlive a restart. */
export const secretFor = (name: string) => secrets.get(name) ?? secrets.set(name, randomBytes(24).toString("hex"));

export const webhook = {
  url: `${origin}/webhook`,
  secret: `whsec_${secretFor("webhook")}`,
  consoleUrl: `${origin}/console`,
};

const orders = documentsIn<Order>(join(data, "orders"));
for (const [id, order] of Object.entries(ORDERS)) if (!orders.get(id)) orders.set(id, order);
export const context: ShopContext = { orders };

export const store = await createSqliteStore({ path: join(data, "agent.db") });
