// Makes docs/images/orcr-top.png from the real screen of `orcr top`. Run `npm run setup -- --live` first.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ORCR, TMUX, withHome } from "../bench/orcr-home.mjs";
import { openViewer } from "../test/orcr/top/viewer.mjs";
import { launchChromium } from "./chromium.mjs";
import { root } from "./run.mjs";

const [COLUMNS, ROWS] = [104, 32];
const BYPASS = ["--permissions", "bypass"];
const AGENTS = [
  ["release", "@escalate npm publish --tag next --access public"],
  ["review/docs", "@say The guide matches the code."],
  ["review/security", "@hang"],
  ["review/tests", "@fail limit"],
  ["migrate/billing", "@hang"],
  [
    "migrate/lead",
    "@run orcr agent run --name schema -p @hang; orcr agent run --name backfill -p @hang\n@hang",
    ...BYPASS,
  ],
];

const COLORS = { 31: "#f7768e", 32: "#9ece6a", 33: "#e0af68", 35: "#bb9af7", 36: "#7dcfff", 97: "#ffffff" };
const [INK, FAINT, PAPER, SELECTION] = ["#c8d0ea", "#757b96", "#16171f", "#30344a"];

/** Each cell of `capture-pane -e` as a box of its own, so that no font can shift a column. */
function toHtml(screen) {
  let pen = {};
  const cells = screen.split(/\p{Cc}\[([\d;]*)m/u).map((part, at) => {
    if (at % 2 === 1) {
      for (const code of part.replace("48;5;237", "48").split(";").map(Number)) {
        if (code === 0) pen = {};
        else if (code === 39 || code in COLORS) pen.color = COLORS[code];
        else if (code === 48 || code === 49) pen.selected = code === 48;
        else pen[code] = true;
      }
      return "";
    }
    const colors = [pen[2] ? FAINT : (pen.color ?? INK), pen.selected ? SELECTION : PAPER];
    const [color, background] = pen[7] ? colors.reverse() : colors;
    const style = `color:${color};background:${background};font-weight:${pen[1] ? 700 : 400}`;
    return part.replace(/./gu, (cell) => `<span style="${style}">&#${cell.codePointAt(0)};</span>`);
  });
  return `<style>
    pre { margin: 0; padding: 20px; width: ${COLUMNS * 9}px; border-radius: 12px; background: ${PAPER};
      font: 15px/20px "JetBrains Mono", "DejaVu Sans Mono", Menlo, monospace }
    span { display: inline-block; width: 9px; height: 20px; vertical-align: top; text-align: center }
  </style><pre>${cells.join("")}</pre>`;
}

const config = { defaults: { agent: "mock" }, concurrency: { max: 9 } };
const envFor = (base) => ({ PATH: `${base}:/usr/bin:/bin` });
const screen = await withHome({ config, envFor }, async ({ base, env, client, orcr }) => {
  const cwd = join(base, "shop");
  mkdirSync(cwd);
  writeFileSync(join(base, "orcr"), `#!/bin/sh\nexec "${process.execPath}" "${ORCR}" "$@"\n`, { mode: 0o755 });
  const start = (path, prompt, ...flags) => orcr("agent", "run", "--path", path, "--cwd", cwd, "-p", prompt, ...flags);
  orcr("loop", "create", "nightly", "0 2 * * *", "--", "orcr", "agent", "ask", "--name", "triage", "-p", "@hang");
  orcr("loop", "run", "start", "nightly");
  for (const agent of AGENTS) start(...agent);
  while ((await client.call("agent.ls", {})).agents.length < config.concurrency.max) await sleep(100);
  for (const path of ["migrate/orders", "migrate/search"]) start(path, "@hang");

  const viewer = openViewer(TMUX, env, "orcr top", { width: COLUMNS, height: ROWS });
  try {
    await sleep(12_000);
    return viewer.screen("-e", "-N").trimEnd();
  } finally {
    viewer.close();
    orcr("loop", "rm", "nightly", "--kill-active");
  }
});

const browser = await launchChromium();
try {
  const page = await browser.newPage({ deviceScaleFactor: 2 });
  await page.setContent(toHtml(screen));
  await page.locator("pre").screenshot({ path: join(root, "docs/images/orcr-top.png"), omitBackground: true });
} finally {
  await browser.close();
}
