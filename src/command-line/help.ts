import type { CommandSyntax, Options } from "./syntax.js";
import { table } from "./table.js";

export const section = (title: string, rows: string[][]) => `${title}:\n${table(rows).replace(/^/gm, "  ")}`;

export function commandHelp(program: string, command: CommandSyntax, common: Options): string {
  const options = Object.entries({ ...command.options, ...common }).map(([long, { short, value, help }]) => [
    `${short ? `-${short},` : "   "} --${long} ${value ?? ""}`,
    help,
  ]);
  const usage = [
    program,
    command.name,
    ...(command.args ?? []),
    "[OPTIONS]",
    ...(command.rest ? [`[-- ${command.rest}]`] : []),
  ];
  const examples = command.examples.map((example) => [example]);
  return [
    `${command.summary}.`,
    `Usage: ${usage.join(" ")}`,
    section("Options", options),
    section("Examples", examples),
  ].join("\n\n");
}
