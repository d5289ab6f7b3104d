// Makes docs/images/fleet.png: the Fleet tab on three phones. Run `npm run setup -- --live` first.
import { join } from "node:path";
import { launchChromium } from "./chromium.mjs";
import { withDemoFleet } from "./fleet-demo.mjs";
import { root } from "./run.mjs";

const PHONE = { viewport: { width: 390, height: 780 }, deviceScaleFactor: 2 };

async function photographPhones(browser, client) {
  const page = await browser.newPage(PHONE);
  const follow = (name) => page.getByRole("link", { name }).first().click();
  const shots = [];
  async function shoot(text, colorScheme) {
    await page.emulateMedia({ colorScheme });
    await page.getByText(text).first().waitFor();
    await page.waitForFunction(() => !document.querySelector(".loading, [aria-disabled=true]"));
    await page.mouse.move(0, 0);
    shots.push(await page.screenshot({ animations: "disabled" }));
  }

  await page.goto((await client.call("console.open", {})).url);
  const start = page.url();
  await shoot("Approve?", "light");
  for (const name of ["Ready to land", "Its agent", "Changes"]) await follow(name);
  await shoot("2 files changed", "dark");
  await page.goto(start);
  await follow("Usage");
  await shoot("Today's budgets", "light");
  return shots;
}

const browser = await launchChromium();
try {
  const shots = await withDemoFleet((client) => photographPhones(browser, client));
  const page = await browser.newPage({ viewport: { width: 1300, height: 840 }, deviceScaleFactor: 1.5 });
  await page.setContent(`<style>
    div { display: inline-flex; gap: 28px }
    img { width: 390px; border: 5px solid #343846; border-radius: 24px }
  </style><div>${shots.map((shot) => `<img src="data:image/png;base64,${shot.toString("base64")}">`).join("")}</div>`);
  await page.locator("div").screenshot({ path: join(root, "docs/images/fleet.png"), omitBackground: true });
} finally {
  await browser.close();
}
