import { newPage } from "./browser.js";

/** The fleet's page at a phone's width, signed in to `home`. */
export async function openFleet(home, options = {}) {
  const page = await newPage({ viewport: { width: 390, height: 780 }, ...options });
  await page.goto((await home.json("console")).url);
  const press = (name, within = page) => within.getByRole("button", { name, exact: true }).click();
  const follow = (name) => page.getByRole("link", { name, exact: true }).click();
  return {
    ...{ page, press, follow },
    texts: (selector) => () => page.locator(selector).allTextContents(),
    open: (selector, hasText) => page.locator(selector, { hasText }).first().click(),
    back: () => page.getByTitle("Back").click(),
    async confirm(name) {
      await press(name);
      await press(name, page.getByRole("dialog"));
    },
    async say(text, verb) {
      await page.locator(".composer textarea").fill(text);
      await press(verb);
    },
    /** Whether anything makes the page, or what is open, wider than the phone. */
    overflows: () =>
      page.evaluate(() =>
        [...document.querySelectorAll("html, .body")].some((box) => box.scrollWidth > box.clientWidth),
      ),
  };
}
