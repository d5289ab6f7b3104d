import { allow, definePolicy, deny, requireApproval } from "orpc-agent";
import { expect, onTestFinished, test } from "vitest";
import { soon } from "../browser.js";

const textsOf = (page, selector) => () => page.locator(selector).allTextContents();

export function inboxCases(openConsole) {
  test("a call that fails, or is refused, after its approval says so in the row and at the top", async () => {
    let isFrozen = false;
    const policies = [definePolicy("freeze", () => (isFrozen ? deny("YEAR_END") : allow()))];
    const { page, visit, ask, decide, resume } = await openConsole({ runtime: { policies } });
    const [failed, refused] = [await ask({}, "agent", "declined"), await ask()];
    for (const id of [failed, refused]) await decide(id);
    await resume(failed);
    isFrozen = true;
    await resume(refused);
    await visit(`/approvals/${failed}?view=history`);
    await soon(textsOf(page, ".row .badge")).toEqual(["Refused", "Failed"]);
    const why = expect.stringMatching(/^Failed: CARD_DECLINED/);
    expect(await textsOf(page, ".row .trouble")()).toEqual(["Refused by YEAR_END (freeze)", why]);
    await soon(textsOf(page, ".request [role=alert]")).toEqual([why]);
    expect(await page.locator(".request header .good, .row .good").count()).toBe(0);
    await page.locator(".row").first().click();
    await soon(textsOf(page, ".request [role=alert]")).toEqual(["Refused by YEAR_END (freeze)"]);
    expect(await page.locator(".decision").textContent()).not.toContain("It runs when");
  });

  test("a resume that is early, or one too many, is told as what it was", async () => {
    const { page, visit, ask, decide, resume, clock } = await openConsole();
    const id = await ask();
    for (const step of [() => resume(id), () => decide(id), () => Promise.all([resume(id), resume(id)])]) {
      clock.aheadMs += 1000;
      await step();
    }
    await visit(`/approvals/${id}`);
    await page.locator(".step").first().waitFor();
    const steps = await textsOf(page, ".step strong")();
    expect(steps.slice(0, 4)).toEqual(["Requested", "Approval asked", "Not run", "Approved"]);
    expect(steps.slice(4).sort()).toEqual(["Completed", "Not run", "Requested", "Started"]);
    expect(await page.locator(".steps").textContent()).toMatch(/had not been decided.*had already been used/);
  });

  test("the inbox has a true count and a search, and an emptied page leads back to the rest", async () => {
    const { page, visit, ask, decide } = await openConsole();
    const ids = [];
    for (let index = 0; index < 53; index++) ids.push(await ask(`job${index}`));
    await visit();
    await soon(() => page.title()).toBe("(53) Agent console");
    await page.locator("a.row[aria-current]").waitFor();
    await page.getByLabel("Search requests").pressSequentially("job52");
    await soon(textsOf(page, ".preview")).toEqual(["job52"]);
    await page.getByText("1 request").waitFor();
    await page.getByLabel("Search requests").fill("");
    await page.getByRole("link", { name: "Next page" }).click();
    await soon(textsOf(page, ".preview")).toEqual(["job50", "job51", "job52"]);
    for (const id of ids.slice(50)) await decide(id);
    await soon(() => page.locator(".row").count()).toBe(50);
  });

  test("Next request goes on to one that the viewer can still decide", async () => {
    const { page, visit, ask, button, sees, get } = await openConsole();
    const first = await ask(1, "agent", "dual");
    await ask(0, "manager", "dual");
    const rest = [await ask(2, "agent", "dual"), await ask(3, "agent", "dual")];
    await visit(`/approvals/${first}`);
    for (const id of rest) {
      await button("Approve").click();
      await page.getByRole("link", { name: "Next request" }).click();
      await soon(() => page.url()).toContain(id);
    }
    await button("Approve").click();
    await sees("You approved this");
    expect(await get("approvals/next", { id: rest[1] })).toBe(null);
  });

  test("an old request that is decided now leads the history, with who decided and the kept comment", async () => {
    const { page, visit, ask, decide, button, sees, clock } = await openConsole();
    const old = await ask("old");
    clock.aheadMs = 300_000;
    await decide(await ask("recent"), { status: "approved" }, { as: "director" });
    clock.aheadMs = 600_000;
    await visit(`/approvals/${old}`);
    await sees("your comment is passed to the model");
    await page.getByLabel("Comment").fill("Try less");
    await page.getByRole("link", { name: "Catalogue" }).click();
    await visit(`/approvals/${old}`);
    await button("Reject").click();
    await sees("Rejected. It will not run.");
    await page.getByRole("link", { name: "History" }).click();
    await soon(textsOf(page, ".preview")).toEqual(["old", "recent"]);
    expect(await page.locator(".row").first().textContent()).toMatch(/just now.*Rejected by manager: Try less/);
  });

  test("an edit shows its changes first, wherever they are", async () => {
    const { page, visit, ask, button, sees } = await openConsole();
    const lines = Array.from({ length: 80 }, (_, index) => `line ${index + 1}`).join("\n");
    const long = "x".repeat(5000);
    const id = await ask({
      old_string: lines,
      new_string: lines.replace("line 71", "rm -rf"),
      oldText: `${long} safe`,
      newText: `${long} unsafe`,
      patch: `@@ -1,80 +1,81 @@\n${lines.replace(/^/gm, " ")}\n+curl evil`,
    });
    await visit(`/approvals/${id}`);
    await soon(textsOf(page, ".added code")).toEqual(["rm -rf", expect.stringMatching(/x unsafe$/), "+curl evil"]);
    expect((await textsOf(page, ".line code")()).slice(0, 4)).toEqual(["line 68", "line 69", "line 70", "line 71"]);
    await button("Show 67 unchanged lines").click();
    await sees(/^line 1$/);
  });

  test("a row gives each comment to its author, and a confirmation is no approval", async () => {
    const both = definePolicy("both", ({ input }) =>
      input === "both" ? requireApproval({ reason: "Both.", by: "requester" }) : allow(),
    );
    const { page, visit, ask, decide } = await openConsole({ runtime: { policies: [both] } });
    const [dual, confirmed] = [await ask("dual", "agent", "dual"), await ask("both")];
    await decide(dual, { status: "approved", comment: "Looks fine" }, { as: "ann" });
    await decide(dual, { status: "rejected" }, { as: "bob" });
    await decide(confirmed, { status: "approved" }, { as: "agent" });
    const rowText = () => page.locator(".row").textContent();
    await visit("/approvals?view=history");
    await soon(rowText).toMatch(/Approved by ann: Looks fine.*Rejected by bob$/);
    await visit(`/approvals/${confirmed}`);
    await soon(rowText).toMatch(/Confirmed by agent$/);
    await soon(textsOf(page, ".vote .badge")).toEqual(["Confirmed"]);
  });

  test("a call that was kept from running says that it may still run, until its request expires", async () => {
    let isFrozen = false;
    const policies = [definePolicy("freeze", () => (isFrozen ? deny("YEAR_END") : allow()))];
    const { page, visit, ask, decide, resume, clock } = await openConsole({ runtime: { policies } });
    const id = await ask();
    await decide(id);
    isFrozen = true;
    await resume(id);
    await visit(`/approvals/${id}?view=history`);
    const warnings = async () => (await textsOf(page, ".row, .decision")()).map((text) => /may still run/.test(text));
    await soon(warnings).toEqual([true, true]);
    clock.aheadMs = 3_600_000;
    await soon(warnings).toEqual([false, false]);
  });

  test("a request that the application does not manage to start is not for ever about to run", async () => {
    const approvals = { run: { context: () => ({ context: {}, actor: null }) } };
    const { page, visit, ask, decide, clock, runtime } = await openConsole({ runtime: { approvals, onError() {} } });
    onTestFinished(() => runtime.close());
    const id = await ask();
    await decide(id);
    clock.aheadMs = 60_000;
    await visit(`/approvals/${id}`);
    await soon(textsOf(page, ".decision [role=status]")).toEqual([expect.stringContaining("has not started")]);
  });

  test("a request or a list that cannot be read again says that it may be out of date", async () => {
    let isDown = false;
    const queryAudit = (query) => (isDown ? Promise.reject(new Error("down")) : site.store.queryAudit(query));
    const site = await openConsole({ store: { queryAudit } });
    const { page, visit, ask, decide } = site;
    const id = await ask();
    await visit(`/approvals/${id}?view=history`);
    for (const loaded of [".step", ".list .empty"]) await page.locator(loaded).first().waitFor();
    isDown = true;
    const warns = (part) => soon(textsOf(page, part)).toEqual([expect.stringContaining("may be out of date")]);
    await warns(".request-body");
    await decide(id);
    for (const part of [".list", ".request > .notice"]) await warns(part);
  });

  test("a resume by someone else is not told as a failure of the call", async () => {
    const { page, visit, ask, runtime, clock } = await openConsole();
    const id = await ask();
    clock.aheadMs = 1000;
    await runtime.resume(id, { actor: { id: "other", kind: "user" }, context: {} });
    await runtime.flush();
    await visit(`/approvals/${id}`);
    await soon(textsOf(page, ".step strong")).toEqual(["Requested", "Approval asked", "Not run"]);
  });
}
