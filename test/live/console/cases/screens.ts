import { EventEmitter, on, once } from "node:events";
import { ORPCError, os } from "@orpc/server";
import { expect, test } from "vitest";
import { soon } from "../browser.js";

const script = `export default async (element, { api, path, href, navigate, signal }) => {
  if (path[0] === "denied") return api.deny().catch((error) => (element.textContent = error.status + error.message));
  element.onclick = () => navigate(href("/fleet/denied"));
  for await (const line of await api.watch(undefined, { signal })) element.textContent += line;
}`;

export function screenCases(openConsole) {
  test("a host's screen has a tab, its styles, its procedures and a stream that ends on leaving", async () => {
    const news = new EventEmitter();
    const router = {
      deny: os.handler(() => Promise.reject(new ORPCError("FORBIDDEN", { message: "Not yours" }))),
      watch: os.handler(async function* ({ context, signal }) {
        try {
          const lines = on(news, "line", { signal });
          yield `Hello ${context.actor.id}.`;
          for await (const [line] of lines) yield line;
        } finally {
          news.emit("left");
        }
      }),
    };
    const styles = ".screen { color: rgb(1, 2, 3) }";
    const screens = { fleet: { label: "Fleet", authorize: () => true, script, styles, router } };
    const { page, visit, sees, errors } = await openConsole({ screens });
    await visit();
    await page.getByRole("link", { name: "Fleet" }).click();
    await sees("Hello manager.");
    news.emit("line", " <b>News</b>");
    await sees("Hello manager. <b>News</b>");
    expect(await page.locator(".screen").evaluate((element) => getComputedStyle(element).color)).toBe("rgb(1, 2, 3)");
    await page.locator(".screen").click();
    await soon(() => page.locator(".screen").textContent()).toBe("403Not yours");
    await Promise.all([once(news, "left"), page.getByRole("link", { name: "Catalogue" }).click()]);
    expect(errors).toEqual([]);
  });
}
