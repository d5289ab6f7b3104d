// Runs the same cases in each browser and over each store.
import { createPostgresStore } from "orpc-agent/postgres";
import pg from "pg";
import { firefox } from "playwright-bidi";
import { afterAll, beforeAll, describe, onTestFinished } from "vitest";
import { ensureProgram } from "../../../scripts/programs.mjs";
import { startPostgres } from "../support/postgres.js";
import { openConsole } from "./browser.js";

/** Over WebDriver BiDi, by an older Playwright: the newest sends commands that no released Firefox knows. */
export const launchFirefox = () =>
  firefox.launch({
    channel: "moz-firefox",
    executablePath: process.env.FIREFOX ?? ensureProgram("firefox", { conda: "firefox", usePath: false }),
  });

/** `cases` is given an `openConsole` for each set-up. */
export function inEachSetup(cases) {
  describe("Chromium over SQLite", () => cases(openConsole));

  describe("Firefox over Postgres", () => {
    let inBrowser = null;
    let postgres = null;
    beforeAll(async () => {
      [inBrowser, postgres] = await Promise.all([launchFirefox(), startPostgres()]);
    });
    afterAll(() => Promise.all([inBrowser?.close(), postgres?.destroy()]));
    async function openStore() {
      const pool = new pg.Pool({ connectionString: await postgres.createDatabase() });
      onTestFinished(() => pool.end());
      return createPostgresStore({ query: (sql, params) => pool.query(sql, params) });
    }
    cases((site = {}, page = {}) => openConsole({ openStore, ...site }, { inBrowser, ...page }));
  });
}
