// Which hosts one sandbox may reach: those that are listed or were cleared, less those under a deny rule.
import { appendFileSync } from "node:fs";
import { replaceFile, textAt } from "./disk.js";
import { type Destination, destinationOf, entriesFor, localPorts } from "./hosts.js";
import { filesOf, listedHosts, type Policy } from "./policy.js";

/** The hosts that a person or an allow rule has let through, each as `name:port`. */
export const clearedHosts = (dir: string): string[] => textAt(filesOf(dir).hosts)?.split("\n").filter(Boolean) ?? [];

export const rememberHost = (dir: string, host: string): void => appendFileSync(filesOf(dir).hosts, `${host}\n`);

export function forgetHosts(dir: string, isRevoked: (host: string) => boolean): void {
  const cleared = clearedHosts(dir);
  const kept = cleared.filter((host) => !isRevoked(host));
  if (kept.length < cleared.length) replaceFile(filesOf(dir).hosts, kept.map((host) => `${host}\n`).join(""));
}

/** The name of a deny rule that forbids it. One with no host does not cut a whole program off from its model. */
export function ruleAgainst({ rules, hosts = [] }: Policy, destination: Destination): string | undefined {
  const isAmong = (entries: string[]) => entriesFor(entries, destination).length > 0;
  const denials = rules.denied.filter((denial) => denial.access === "network");
  return denials.find(({ host }) => (host === undefined ? !isAmong(hosts) : isAmong([host])))?.rule;
}

/** Whether commands reach an `http` or `https` address unasked. */
export function reachesAddress(policy: Policy, url: string): boolean {
  const destination = destinationOf(url);
  if (!destination || ruleAgainst(policy, destination)) return false;
  return entriesFor([...listedHosts(policy), ...clearedHosts(policy.dir)], destination).length > 0;
}

export const openLocalPorts = (policy: Policy): number[] =>
  localPorts(listedHosts(policy)).filter((port) => !ruleAgainst(policy, { host: "localhost", port }));
