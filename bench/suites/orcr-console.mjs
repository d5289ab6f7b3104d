// The console's Fleet page in Chromium, with 200 live agents.
import { setTimeout as sleep } from "node:timers/promises";
import { wait } from "../../dist/orcr/client/wait.js";
import { launchChromium } from "../../scripts/chromium.mjs";
import { report } from "../measure.mjs";
import { withHome } from "../orcr-home.mjs";

const [AGENTS, EVENTS, SETTLE_MS, IDLE_MS] = [200, 20, 3000, 10_000];

/** Runs in the page. It notes when each marked word has been painted, which is after the frame that holds it. */
function noteArrivals() {
  window.shownAt = {};
  new MutationObserver((changes) => {
    for (const node of changes.flatMap(({ addedNodes }) => [...addedNodes])) {
      for (const word of node.textContent.match(/(row|mock: answer)_\d+_x/g) ?? [])
        requestAnimationFrame(() => setTimeout(() => (window.shownAt[word] ??= Date.now())));
    }
  }).observe(document.body, { subtree: true, childList: true });
}

/** `happen(n)` gives a word that the page must come to show, and the server's time for its event. */
async function timeEvents(page, what, happen) {
  const delays = [];
  for (let n = 0; n < EVENTS; n++) {
    const [word, at] = await happen(n);
    const shownAt = await page.waitForFunction((word) => window.shownAt[word], word);
    delays.push((await shownAt.jsonValue()) - Date.parse(at));
  }
  delays.sort((a, b) => a - b);
  const goal = { atMost: 200, unit: "ms" };
  report(`The fleet page showing ${what}, ${AGENTS} agents: median of ${EVENTS}`, delays[EVENTS / 2], goal);
  report(`The fleet page showing ${what}, ${AGENTS} agents: slowest of ${EVENTS}`, delays.at(-1), goal);
}

const config = { concurrency: { max: AGENTS }, timings: { max_starting: "10m", idle_after: "1h" } };
await withHome({ config }, async ({ base, client }) => {
  const run = async (path) => (await client.call("agent.run", { path, agent: "mock", cwd: base })).agent;
  async function idleShare() {
    const used = async () => (await client.call("server.status", {})).resources.cpu_ms;
    await sleep(SETTLE_MS);
    const before = await used();
    await sleep(IDLE_MS);
    return (((await used()) - before) / IDLE_MS) * 100;
  }

  const { uuid: target } = await run("talker");
  for (let n = 1; n < AGENTS; n++) await run(`team_${n % 10}/agent_${n}`);
  await wait(client, ["**"]);
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 390, height: 780 } });
    await page.goto((await client.call("console.open", {})).url);
    await page.getByText(`${AGENTS} idle`).waitFor();
    await page.evaluate(noteArrivals);
    await timeEvents(page, "a new agent", async (n) => [`row_${n}_x`, (await run(`rows/row_${n}_x`)).created_at]);
    await client.call("agent.kill", { targets: ["rows/*"] });

    await page.getByRole("link", { name: "talker" }).click();
    await timeEvents(page, "an answer", async (n) => {
      await client.call("agent.send", { target, prompt: `answer_${n}_x` });
      await wait(client, [target]);
      const { turns } = await client.call("agent.logs", { target, tail: 1 });
      return [turns[0].response, turns[0].ended_at];
    });

    await page.getByTitle("Back").click();
    const withPage = await idleShare();
    await page.close();
    const added = Math.max(0, withPage - (await idleShare()));
    report(`What an idle fleet page adds to the server, ${AGENTS} agents, share of one core`, added, {
      atMost: 1,
      unit: "%",
    });
    report("The whole server with that page open, share of one core", withPage, { atMost: 1, unit: "%" });
  } finally {
    await browser.close();
  }
});
