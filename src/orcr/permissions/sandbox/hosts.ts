// Which hosts `sandbox.network` lists.
import { BlockList, isIP } from "node:net";

export interface Destination {
  /** In lower case, and with no brackets round an IPv6 address. */
  host: string;
  /** An entry with none covers every port. */
  port?: number;
}

const LOCAL = new BlockList();
for (const [net, bits] of [
  ["127.0.0.0", 8],
  ["0.0.0.0", 8],
  ["169.254.0.0", 16],
] as const)
  LOCAL.addSubnet(net, bits);
for (const [net, bits] of [
  ["::", 127],
  ["fe80::", 10],
] as const)
  LOCAL.addSubnet(net, bits, "ipv6");

/** This machine, or its link, where a cloud keeps the machine's credentials. */
export const isLocalAddress = (address: string): boolean => LOCAL.check(address, isIP(address) === 6 ? "ipv6" : "ipv4");

/** The ports on which this process serves the owner alone. No entry and no approval opens them to a sandbox. */
export const ownersPorts = new Set<number>();

export const isLoopbackName = (host: string): boolean => ["localhost", "127.0.0.1", "::1"].includes(host);

/** Reads `host` or `host:port` as a URL does, so that one host has one spelling. */
export function parseDestination(text: string): Destination | undefined {
  const [, name, port] = /^(\[[\da-f:.]+\]|[^\s:/@?#\\[\]]{1,253})(?::(\d{1,5}))?$/i.exec(text) ?? [];
  if (!name || !URL.canParse(`http://${name}`) || Number(port) > 65_535) return undefined;
  const host = new URL(`http://${name}`).hostname.replace(/^\[|\]$|\.$/g, "");
  if (host.split(".").includes("")) return undefined;
  return { host, port: port === undefined ? undefined : Number(port) };
}

export const spell = ({ host, port }: Destination): string => `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;

const entriesOf = (network: string[]) => network.flatMap((entry) => parseDestination(entry) ?? []);

const names = (pattern: string, host: string) =>
  pattern === host ||
  (pattern.startsWith("*.") && host.endsWith(pattern.slice(1))) ||
  (isLoopbackName(pattern) && isLoopbackName(host));

export const entriesFor = (network: string[], { host, port }: Destination): Destination[] =>
  entriesOf(network).filter((entry) => names(entry.host, host) && (entry.port ?? port) === port);

/** Whether a rule's `host` covers `name:port`, by the same spelling as an entry of `sandbox.network`. */
export function coversHost(pattern: string, host: string): boolean {
  const destination = parseDestination(host);
  return destination !== undefined && entriesFor([pattern], destination).length > 0;
}

/** Where an `http` or `https` address leads. */
export function destinationOf(url: string): Destination | undefined {
  const [, scheme, authority = ""] = /^(https?):\/\/([^/]+)/.exec(url) ?? [];
  const { host, port = scheme === "http" ? 80 : 443 } = parseDestination(authority) ?? {};
  return host === undefined ? undefined : { host, port };
}

/** The machine's own ports that commands reach as if there were no sandbox, with or without a proxy. */
export const localPorts = (network: string[]): number[] =>
  entriesOf(network).flatMap(({ host, port }) => (isLoopbackName(host) && port ? [port] : []));
