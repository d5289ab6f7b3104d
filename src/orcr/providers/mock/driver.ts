import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { BlockedKind } from "../../contract/agent.js";
import type { Driver } from "../driver.js";
import { plainFormats } from "../plain.js";
import { toolCalls } from "../tool-calls.js";

const PROGRAM = fileURLToPath(new URL("./program.js", import.meta.url));
const DIALOGS: BlockedKind[] = ["trust", "login", "permission", "question"];

export const mock: Driver = {
  ...plainFormats,
  name: "mock",
  program: process.execPath,
  install: "npm install",
  skillFolder: () => undefined,
  async prepare({ bin, spec, dir }) {
    const { model, trust, resume, mcpServers, args = [] } = spec;
    writeFileSync(join(dir, "mock.json"), JSON.stringify({ model, trust, resume, mcpServers }));
    return { argv: [bin, PROGRAM, dir, ...args] };
  },
  announcesStart: true,
  view(screen) {
    const last = screen.trimEnd().split("\n").at(-1) ?? "";
    const kind = DIALOGS.find((name) => last.startsWith(`[${name}]`));
    if (kind) return { shows: "dialog", kind, detail: last };
    const [, working, draft] = /^mock( \(working\))?>(.*)/.exec(last) ?? [];
    return draft === undefined ? { shows: "nothing" } : { shows: "input", draft: draft !== "", working: !!working };
  },
  type: (text, { terminal, id }) => terminal.paste(id, [/^[/!]|^exit$/.test(text) ? ` ${text}` : text], ["enter"]),
  clear: ({ terminal, id }) => terminal.press(id, ["ctrl+c"]),
  toolCall: toolCalls({ shell: ["run"], read: ["read"], edit: ["write"], fetch: ["fetch"], questions: ["question"] }),
};
