import { section } from "../../../command-line/help.js";
import { CATALOGUE } from "./catalogue.js";

export const commandsUnder = (group: string) =>
  Object.entries(CATALOGUE).filter(([name]) => group === "" || name.startsWith(`${group} `));

export function groupHelp(group: string): string {
  const rows = commandsUnder(group).map(([name, { summary }]) => [name, summary]);
  const examples = [
    ['orcr agent ask --name hello -a mock -p "Is anyone there?"'],
    ['orcr agent run --name fix -p "Make the tests pass" && orcr agent wait fix'],
  ];
  return [
    "orcr runs coding agents in terminals, and lets you message, await, read and stop them.",
    `Usage: orcr ${group && `${group} `}COMMAND [OPTIONS]`,
    section("Commands", rows),
    ...(group === "" || group === "agent" ? [section("Examples", examples)] : []),
    "Add --help to a command for its options and examples.",
  ].join("\n\n");
}

export async function unknownCommand(words: string[]): Promise<string> {
  const { nearestName } = await import("../../../core/internal.js");
  const typed = words.slice(0, commandsUnder(words[0] ?? "").length > 0 ? 2 : 1).join(" ");
  const names = Object.keys(CATALOGUE);
  const groups = names.map((name) => name.split(" ")[0] ?? name);
  const meant = names.find((name) => name.endsWith(` ${typed}`)) ?? nearestName(typed, [...names, ...groups]);
  return `There is no command "${typed}". Did you mean "orcr ${meant}"?`;
}
