// The console's Fleet page in Chromium, with 200 agents: 8 running and the rest queued.
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium } from "../../scripts/chromium.mjs";
import { report } from "../measure.mjs";
import { withHome } from "../orcr-home.mjs";

const [AGENTS, EVENTS, IDLE_MS] = [200, 40, 15_000];

/** Runs in the page. It notes when each new row has been painted, which is after the frame that holds it. */
function noteArrivals() {
  window.shownAt = {};
  new MutationObserver((changes) => {
    for (const node of changes.flatMap(({ addedNodes }) => [...addedNodes])) {
      const [name] = /event_\d+_x/.exec(node.textContent) ?? [];
      if (name) requestAnimationFrame(() => setTimeout(() => (window.shownAt[name] ??= Date.now())));
    }
  }).observe(document.body, { subtree: true, childList: true });
}

await withHome({ config: { concurrency: { max: 8 } } }, async ({ base, client }) => {
  const run = async (path) => (await client.call("agent.run", { path, agent: "mock", cwd: base })).agent;
  for (let n = 0; n < AGENTS; n++) await run(`team_${n % 10}/agent_${n}`);
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 390, height: 780 } });
    await page.goto((await client.call("console.open", {})).url);
    await page.getByText("8 idle").waitFor();
    await page.evaluate(noteArrivals);
    const delays = [];
    for (let n = 0; n < EVENTS; n++) {
      const name = `event_${n}_x`;
      const { created_at } = await run(name);
      const shownAt = await page.waitForFunction((name) => window.shownAt[name], name);
      delays.push((await shownAt.jsonValue()) - Date.parse(created_at));
      await client.call("agent.kill", { targets: [name] });
    }
    delays.sort((a, b) => a - b);
    const goal = { atMost: 200, unit: "ms" };
    report(`The fleet page showing an event, ${AGENTS} agents: median of ${EVENTS}`, delays[EVENTS / 2], goal);
    report(`The fleet page showing an event, ${AGENTS} agents: slowest of ${EVENTS}`, delays.at(-1), goal);

    const used = async () => (await client.call("server.status", {})).resources.cpu_ms;
    await sleep(2000);
    const before = await used();
    await sleep(IDLE_MS);
    const share = (((await used()) - before) / IDLE_MS) * 100;
    report("The whole server with an idle fleet page open, share of one core", share, { atMost: 1, unit: "%" });
  } finally {
    await browser.close();
  }
});
