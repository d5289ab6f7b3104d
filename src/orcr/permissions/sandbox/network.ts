// Serves one sandbox's connections from outside it. While nothing connects, that is a few sockets and no process.
import { spawn } from "node:child_process";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { type AddressInfo, createServer, isIP, type Server, type Socket } from "node:net";
import { fileURLToPath } from "node:url";
import type { Decision } from "../../contract/tool-call.js";
import type { ProcessId } from "../../system/processes.js";
import { textAt } from "./disk.js";
import { joining } from "./holder.js";
import { type Destination, entriesFor, isLocalAddress, localPorts, ownersPorts, spell } from "./hosts.js";
import { filesOf, listedHosts, type Policy } from "./policy.js";
import { connected, createProxy, HostRefused, splice } from "./proxy.js";
import { clearedHosts, rememberHost, ruleAgainst } from "./reach.js";

const LISTEN_INSIDE = fileURLToPath(new URL("./listen-inside.js", import.meta.url));
/** Above the ports that Linux hands out by itself. */
const PROXY_PORT = 61080;
const MAX_CONNECTIONS = 512;
const MAX_QUESTIONS = 8;

/** Asks about `host:port`. `signal` says that the sandbox has closed. */
export type AskHost = (host: string, signal: AbortSignal) => Promise<Decision>;

/** On macOS there is one network for all, so each sandbox's proxy has a port of its own. */
export const proxyPortOf = (dir: string): number => Number(textAt(filesOf(dir).proxyPort) ?? PROXY_PORT);

export class Network {
  readonly #proxy = createProxy((destination) => this.#dial(destination));
  readonly #servers: Server[] = [];
  readonly #sockets = new Set<Socket>();
  readonly #answers = new Map<string, Promise<Decision>>();
  readonly #closing = new AbortController();
  #questions = 0;
  /** The holder and the ports that the servers were opened for. */
  #openFor = "";

  constructor(
    private readonly policy: () => Policy,
    private readonly askHost: AskHost,
  ) {}

  async open(holder: ProcessId | undefined): Promise<void> {
    const policy = this.policy();
    const ports = [PROXY_PORT, ...localPorts(listedHosts(policy))];
    const wanted = JSON.stringify(holder ? [holder, ports] : []);
    if (wanted === this.#openFor) return;
    for (const server of this.#servers.splice(0)) server.close();
    await (holder ? this.#listenInside(policy, holder, ports) : this.#listenBeside(policy.dir));
    this.#openFor = wanted;
  }

  /** A no lasts until the commands end, so that a tool's retries raise no more requests. */
  forgetRefusals(): void {
    if (this.#questions === 0) this.#answers.clear();
  }

  close(): void {
    this.#closing.abort();
    for (const server of this.#servers.splice(0)) server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #listenInside(policy: Policy, holder: ProcessId, ports: number[]): Promise<void> {
    const [program = "", ...args] = [...joining(policy, holder.pid, "--net"), process.execPath, LISTEN_INSIDE];
    const child = spawn(program, [...args, ...ports.map(String)], {
      cwd: "/",
      env: {},
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    child.on("message", (port: number, server: Server) => this.#serve(server, port === PROXY_PORT ? undefined : port));
    const [code] = await once(child, "close");
    if (code !== 0) throw new Error("The sandbox's network could not be joined.");
  }

  async #listenBeside(dir: string): Promise<void> {
    const server = createServer();
    await once(server.listen(0, "127.0.0.1"), "listening");
    writeFileSync(filesOf(dir).proxyPort, String((server.address() as AddressInfo).port));
    this.#serve(server, undefined);
  }

  /** Connections go to the machine's own `port`, or with none to the proxy. */
  #serve(server: Server, port: number | undefined): void {
    if (this.#closing.signal.aborted) return void server.close();
    this.#servers.push(server.unref());
    server.maxConnections = MAX_CONNECTIONS;
    server.on("error", () => {});
    server.on("connection", (socket) => {
      socket.allowHalfOpen = true;
      // Each end has already gathered its writes, and holding a small one back can cost 40 ms.
      socket.setNoDelay();
      this.#sockets.add(socket.on("close", () => this.#sockets.delete(socket)).on("error", () => socket.destroy()));
      if (port === undefined) return void this.#proxy.emit("connection", socket);
      this.#dial({ host: "localhost", port }).then(
        (outside) => splice(socket, outside),
        () => socket.resetAndDestroy(),
      );
    });
  }

  /** A name is looked up only once it is allowed, since the look-up itself tells a stranger something. */
  async #dial(destination: Required<Destination>): Promise<Socket> {
    const { host, port } = destination;
    const policy = this.policy();
    const rule = ruleAgainst(policy, destination);
    if (rule) await this.#refuse(destination, rule);
    const entries = entriesFor(listedHosts(policy), destination);
    if (entries.length === 0) await this.#clear(destination);
    const addresses = await lookup(host.replace(/^.*\.localhost$/, "localhost"), { all: true });
    const isLocal = addresses.some(({ address }) => isLocalAddress(address));
    if (isLocal && ownersPorts.has(port)) throw new HostRefused("orcr's console is for the owner alone.");
    // Whoever owns a listed name can point it at this machine. That takes an entry with the port, or a yes.
    const isVague = entries.length > 0 && !isIP(host) && entries.every((entry) => entry.port === undefined);
    if (isVague && isLocal) await this.#clear(destination);
    return connected({ host, port, autoSelectFamily: true, lookup: (_host, _options, give) => give(null, addresses) });
  }

  /** A yes lasts as long as the sandbox, or until a rule that covers the host is removed. */
  async #clear(destination: Destination): Promise<void> {
    const name = spell(destination);
    const { dir } = this.policy();
    if (clearedHosts(dir).includes(name)) return;
    const decision = await this.#ask(name);
    if (!decision.allow) throw new HostRefused(`${name} is not in sandbox.network. ${decision.reason}`);
    if (!clearedHosts(dir).includes(name)) rememberHost(dir, name);
  }

  /** The gate is asked only so that the trail has the refusal. */
  async #refuse(destination: Destination, rule: string): Promise<never> {
    const name = spell(destination);
    await this.#ask(name, `${name} ${rule}`);
    throw new HostRefused(`The owner's rule ${rule} forbids ${name}. Do not try another way.`);
  }

  /** Connections that come together share a question. Only a no is kept here, since a yes can be taken back. */
  async #ask(name: string, key = name): Promise<Decision> {
    const known = this.#answers.get(key);
    if (known !== undefined) return known;
    if (this.#questions >= MAX_QUESTIONS) throw new HostRefused("Too many hosts already wait for an answer.");
    this.#questions++;
    const answer = this.askHost(name, this.#closing.signal).finally(() => this.#questions--);
    this.#answers.set(key, answer);
    if ((await answer).allow) this.#answers.delete(key);
    return answer;
  }
}
