import { once } from "node:events";
import { resolve } from "node:path";
import { followLoop } from "../../../client/loop-logs.js";
import { localZone } from "../../../client/zone.js";
import { invalidRequest } from "../../../contract/errors.js";
import type { OverlapMode } from "../../../contract/loop.js";
import type { LogLine, Loop } from "../../../contract/schemas/loop.js";
import { command, parseCount } from "../command.js";
import { declined, declines, YES } from "../input.js";
import { note, print, table } from "../output.js";

/** In the loop's own zone, as its schedule is. */
const wallClock = (time: string, timeZone: string) => new Date(time).toLocaleString("sv-SE", { timeZone });

function standing({ name, status, end_reason, next_fire_at, tz }: Loop): string {
  const next = next_fire_at ? `, next at ${wallClock(next_fire_at, tz)} (${tz})` : "";
  return `${name} ${end_reason ?? status}${next}`;
}

const quoted = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word));

const row = ({ name, status, end_reason, cron, tz, next_fire_at, last_run, argv }: Loop) => [
  name,
  end_reason ? `${status}:${end_reason}` : status,
  cron ?? "once",
  tz,
  next_fire_at ? wallClock(next_fire_at, tz) : "-",
  last_run?.status ?? "-",
  argv.map(quoted).join(" "),
];

export const create = command({
  name: "loop create",
  summary: "Run a program on a schedule, or once",
  args: ["NAME", "[CRON]"],
  rest: "ARGV...",
  options: {
    "once-at": { value: "TIME", help: 'In place of CRON: "2030-06-01 09:30", "09:30", or a delay such as 20m' },
    tz: { value: "ZONE", help: "A time zone, such as America/New_York (default: yours)" },
    "max-concurrency": { value: "N", help: "How many runs may be going at once (default 1)" },
    overlap: { value: "MODE", help: "At that cap, queue keeps one fire pending (the default) and skip drops it" },
    timeout: { value: "DURATION", help: "Stop a run this long after it starts, such as 1h (default: never)" },
    cwd: { value: "DIR", help: "The folder to run in (default: this one)" },
  },
  examples: [
    'orcr loop create nightly "0 3 * * *" --tz Europe/Berlin --timeout 1h -- node nightly.mjs',
    'orcr loop create later --once-at 2h -- orcr agent ask --name check -p "Is the deploy healthy?"',
  ],
  async run({ client, options, args: [name = "", cron], rest: argv }) {
    if (argv.length === 0) throw invalidRequest("Give the program to run after --. See: orcr loop create --help");
    const result = await client.call("loop.create", {
      ...{ name, cron, argv },
      onceAt: options["once-at"],
      tz: options.tz ?? localZone(),
      maxConcurrency: parseCount(options["max-concurrency"], "--max-concurrency"),
      overlap: options.overlap as OverlapMode | undefined,
      timeout: options.timeout,
      cwd: resolve(options.cwd ?? "."),
    });
    return { result, text: standing(result.loop) };
  },
});

export const ls = command({
  name: "loop ls",
  summary: "List loops",
  options: { all: { help: "Ended loops too" } },
  examples: ["orcr loop ls", "orcr loop ls --all --json"],
  async run({ client, options, json }) {
    const result = await client.call("loop.ls", options);
    if (result.loops.length === 0 && !json) note("No loops.");
    if (result.loops.length === 0 || json) return { result };
    const heading = ["NAME", "STATUS", "SCHEDULE", "ZONE", "NEXT", "LAST", "COMMAND"];
    return { result, text: table([heading, ...result.loops.map(row)]) };
  },
});

const toggle = (verb: "pause" | "resume", summary: string) =>
  command({
    name: `loop ${verb}`,
    summary,
    args: ["NAME..."],
    examples: [`orcr loop ${verb} nightly`],
    async run({ client, args: names }) {
      const result = await client.call(`loop.${verb}`, { names });
      return { result, text: result.loops.map(standing).join("\n") };
    },
  });

export const pause = toggle("pause", "Hold loops' fires");
export const resume = toggle("resume", "Let paused loops fire again");

export const rm = command({
  name: "loop rm",
  summary: "End loops",
  args: ["NAME..."],
  options: {
    "kill-active": { help: "Stop their running runs too, with those runs' agents" },
    ...YES,
  },
  examples: ["orcr loop rm nightly", "orcr loop rm nightly --kill-active -y"],
  async run({ client, options, args: names, json }) {
    if (await declines({ options, json }, () => `Remove ${names.join(", ")}?`)) return declined("removed");
    const result = await client.call("loop.rm", { names, killActive: options["kill-active"] });
    const runs = result.runs.map(({ path, status }) => `${path} ${status}`);
    return { result, text: [...result.loops.map(standing), ...runs].join("\n") };
  },
});

const lineText = ({ at, run, source, text }: LogLine) => `${at} ${run ?? "-     "} ${source.padEnd(6)} ${text}`;

export const logs = command({
  name: "loop logs",
  summary: "Read what a loop's runs printed",
  args: ["NAME"],
  options: {
    run: { value: "ID", help: "Only this run" },
    tail: { value: "N", help: "Only the last N lines" },
    follow: { short: "f", help: "Keep printing new lines until the run or loop ends" },
  },
  examples: ["orcr loop logs nightly --tail 50", "orcr loop logs nightly --run r4k2xq --follow"],
  async run({ client, options, args: [name = ""], json }) {
    const params = { name, run: options.run, tail: parseCount(options.tail, "--tail") };
    if (options.follow) {
      for await (const line of followLoop(client, params)) {
        print(json ? JSON.stringify({ ok: true, result: { lines: [line] } }) : lineText(line));
        if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
      }
      return undefined;
    }
    const result = await client.call("loop.logs", params);
    if (result.truncated && !json) note("Older lines do not fit in one answer. They are in each run's log_dir.");
    return { result, text: result.lines.map(lineText).join("\n") || undefined };
  },
});
