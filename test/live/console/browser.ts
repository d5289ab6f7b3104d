import axe from "axe-core";
import { afterAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../../../scripts/chromium.mjs";
import { listen, openSite } from "../../console/site.js";

const browser = await launchChromium();
afterAll(() => browser.close());

/** After one slow answer, the page may rest for a minute before it asks again. */
const PATIENCE_MS = 90_000;

export const soon = (read) => expect.poll(read, { timeout: PATIENCE_MS });

/** A page in a profile of its own. The test fails if the page throws, breaks its policy, or leaves loopback. */
export async function newPage({ inBrowser = browser, ...options } = {}) {
  const page = await inBrowser.newPage({ viewport: { width: 1200, height: 800 }, ...options });
  page.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on(
    "console",
    (message) => /(script|style|img|connect)-src|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  page.on(
    "request",
    (request) => /^(data:|http:\/\/(127\.0\.0\.1|localhost):)/.test(request.url()) || faults.push(request.url()),
  );
  onTestFinished(async () => {
    await page.context().close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** A served console, and a page that is signed in to it as `manager`. */
export async function openConsole(siteOptions = {}, pageOptions = {}) {
  const site = await openSite(siteOptions);
  const origin = await listen(site.handler.listener);
  const page = await newPage(pageOptions);
  await page.context().addCookies([{ name: "user", value: "manager", url: origin }]);
  const visit = (path = "") => page.goto(`${origin}/console${path}`);
  const button = (name) => page.getByRole("button", { name });
  const sees = (text) => page.getByText(text).first().waitFor();
  return { ...site, origin, page, visit, button, sees };
}

/** What axe finds wrong with the page, once it has loaded. */
export async function accessibilityFaults(page) {
  await soon(() => page.locator(".loading").count()).toBe(0);
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}

export const phone = { viewport: { width: 360, height: 740 }, hasTouch: true };
