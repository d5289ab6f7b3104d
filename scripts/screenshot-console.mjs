// Makes docs/images/console.png. Run `npm run setup -- --live` first.
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { createConsole } from "orpc-agent/console";
import { createSqliteStore } from "orpc-agent/sqlite";
import { launchChromium } from "./chromium.mjs";
import { createDemo, manager } from "./console-demo.mjs";
import { root } from "./run.mjs";

const store = await createSqliteStore({ path: ":memory:" });
const site = createConsole(await createDemo(store), { store, authenticate: () => manager, authorize: () => true });
const server = createServer(site.listener).listen(0, "127.0.0.1");
await once(server, "listening");
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
  await page.goto(`http://127.0.0.1:${server.address().port}`);
  await page.getByText("Approval asked").waitFor();
  await page.getByRole("button", { name: "Approve", disabled: false }).waitFor();
  await page.screenshot({ path: join(root, "docs/images/console.png") });
} finally {
  await browser.close();
  server.close();
  await store.close();
}
