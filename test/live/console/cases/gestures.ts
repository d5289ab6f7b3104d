import { expect, test } from "vitest";
import { phone, soon } from "../browser.js";

/** Presses land on the buttons as soon as they are drawn, which a driver outside the page could not promise. */
const pressOnArrival = (page) =>
  page.evaluate(() => {
    window.presses = 0;
    new MutationObserver((_, observer) => {
      if (!document.querySelector(".input") || !document.querySelector(".approve:enabled")) return;
      observer.disconnect();
      const timer = setInterval(() => {
        const button = document.querySelector(window.presses % 2 ? ".reject" : ".approve");
        for (const type of ["pointerdown", "pointerup"]) button.dispatchEvent(new PointerEvent(type));
        button.dispatchEvent(new MouseEvent("click", { detail: 1 }));
        if (++window.presses === 20) clearInterval(timer);
      }, 50);
    }).observe(document.body, { subtree: true, childList: true, attributes: true });
  });

export function gestureCases(openConsole) {
  test("the second click of a double click on Next request decides nothing, however late it comes", async () => {
    const { page, visit, ask, button, runtime, statusOf } = await openConsole();
    const [, second] = [await ask("first"), await ask("second")];
    await visit();
    await button("Approve").click();
    const next = page.getByRole("link", { name: "Next request" });
    await next.click();
    await page.waitForURL(`**/${second}`);
    await page.getByRole("button", { name: "Approve", disabled: false }).waitFor();
    await button("Approve").dispatchEvent("click", { detail: 2 });
    await button("Reject").click();
    await soon(() => statusOf(second)).toBe("rejected");
    expect((await runtime.approvals.get(second)).decisions).toHaveLength(1);
  });

  test("taps that began in a phone's list decide nothing, however long they go on", async () => {
    const { page, visit, ask, button, statusOf } = await openConsole({}, { viewport: phone.viewport });
    const id = await ask();
    await visit();
    await pressOnArrival(page);
    await page.locator(".row").click();
    await soon(() => page.evaluate(() => window.presses)).toBe(20);
    expect(await statusOf(id)).toBe("pending");
    await button("Approve").click();
    await soon(() => statusOf(id)).toBe("approved");
  });

  test("a press that began before the buttons woke decides nothing, however long it is held", async () => {
    const { page, visit, ask, button, runtime, statusOf } = await openConsole();
    const id = await ask();
    await visit(`/approvals/${id}`);
    const awake = page.getByRole("button", { name: "Approve", disabled: false });
    await awake.evaluate((approve) => {
      document.dispatchEvent(new Event("visibilitychange"));
      approve.dispatchEvent(new PointerEvent("pointerdown"));
    });
    await awake.dispatchEvent("pointerup");
    await awake.dispatchEvent("click", { detail: 1 });
    await button("Reject").click();
    await soon(() => statusOf(id)).not.toBe("pending");
    expect((await runtime.approvals.get(id)).decisions).toMatchObject([{ status: "rejected" }]);
  });
}
