import { execFileSync, spawn, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, onTestFinished } from "vitest";
import { findExecutable } from "../../../dist/orcr/system/executable.js";
import { callHerdr } from "../../../dist/orcr/terminals/herdr/wire.js";
import { eventually, TMUX } from "../support/home.js";

export const REAL_HERDR = findExecutable("herdr", process.env.PATH);
const STAND_IN = fileURLToPath(new URL("stand-in/main.mjs", import.meta.url));

function publishedSchema() {
  if (REAL_HERDR) return execFileSync(REAL_HERDR, ["api", "schema", "--json"], { encoding: "utf8" });
  return process.env.HERDR_API_SCHEMA && readFileSync(process.env.HERDR_API_SCHEMA, "utf8");
}

const schema = publishedSchema();
const ajv = schema && new Ajv2020({ strict: false, validateFormats: false }).addSchema(JSON.parse(schema), "herdr");
export const hasSchema = Boolean(ajv);

/** What herdr's published schema has against one exchange. herdr ignores unknown parameters, so they count too. */
export function schemaProblems({ request, reply }) {
  const problems = [
    ["request", request],
    [reply.error ? "error_response" : "success_response", reply],
  ].flatMap(([kind, message]) =>
    ajv.validate(`herdr#/schemas/${kind}`, message) ? [] : `bad ${kind}: ${JSON.stringify(message).slice(0, 500)}`,
  );
  const variants = ajv.getSchema("herdr#/schemas/request").schema.oneOf;
  const params = variants.find(({ properties }) => properties.method.const === request.method)?.properties.params;
  const known = (params && ajv.getSchema(`herdr${params.$ref}`).schema.properties) ?? {};
  return [...problems, ...Object.keys(request.params).flatMap((name) => (name in known ? [] : `unknown ${name}`))];
}

/**
 * A herdr with a scratch configuration folder: the stand-in, unless `real` names a program. When the test ends its
 * sessions are stopped, and all that the stand-in heard and said is held against the schema, if there is one.
 */
export function scratchHerdr(real?: string) {
  // Socket paths are short, and the usual temporary folder of macOS is not.
  const folder = realpathSync(mkdtempSync("/tmp/herdr-"));
  const bin = real ?? join(folder, "herdr-bin");
  const launcher = `#!/bin/sh\nSTAND_IN_TMUX="${TMUX}" exec "${process.execPath}" "${STAND_IN}" "$@"\n`;
  if (!real) writeFileSync(bin, launcher, { mode: 0o755 });
  const env = { HOME: folder, XDG_CONFIG_HOME: folder, PATH: "/usr/bin:/bin" };
  const run = (...args: string[]) => spawnSync(bin, args, { env, encoding: "utf8" }).stdout;
  const sessions = () => JSON.parse(run("session", "list", "--json")).sessions;
  const folderOf = (name: string) => join(folder, "herdr", name === "default" ? "" : `sessions/${name}`);
  const call = (name: string, method, params = {}) => callHerdr(join(folderOf(name), "herdr.sock"), method, params);
  const stop = (name: string) => run("session", "stop", name, "--json");

  function messages(name: string) {
    const file = join(folderOf(name), "messages.jsonl");
    const lines = existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : [];
    return lines.map((line) => JSON.parse(line));
  }

  /** Starts a session as its user would. */
  async function start(name: string) {
    spawn(bin, ["--session", name, "server"], { env, stdio: "ignore" });
    await eventually(() => call(name, "ping"));
  }

  onTestFinished(() => {
    const all = sessions();
    for (const { name, running } of all) if (running) stop(name);
    const heard = all.flatMap(({ name }) => messages(name));
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    if (hasSchema) expect(heard.flatMap(schemaProblems)).toEqual([]);
  });
  return { folder, bin, env, sessions, call, start, stop, messages };
}
