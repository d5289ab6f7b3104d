// A layout as a Seatbelt profile, for macOS. The last rule that matches wins.
import { isReadable, type Layout } from "./access.js";

export const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

/** What ordinary programs look up: users and groups, logging, time zones, certificates and file events. */
const SERVICES = [
  ...["com.apple.system.opendirectoryd.libinfo", "com.apple.system.opendirectoryd.membership", "com.apple.logd"],
  ...["com.apple.system.logger", "com.apple.system.notification_center", "com.apple.bsd.dirhelper"],
  ...["com.apple.trustd.agent", "com.apple.FSEvents"],
];

const quote = (text: string) => `"${text.replace(/["\\]/g, "\\$&")}"`;

const CONFINED = `(deny default)
(allow process-exec process-fork sysctl-read pseudo-tty ipc-posix-sem ipc-posix-shm user-preference-read file-read*)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup ${SERVICES.map((name) => `(global-name ${quote(name)})`).join(" ")})
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (subpath "/dev/fd"))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound (local ip "localhost:*"))`;

interface Reachable {
  /** The ports on this machine that commands may connect to. */
  ports: number[];
  /** The folders whose Unix sockets they may use. */
  sockets: string[];
}

export function seatbeltProfile(layout: Layout, { ports, sockets }: Reachable): string {
  const files = layout.changes.flatMap(([path, access]) => {
    const where = `(subpath ${quote(path)})`;
    return [
      // Metadata stays readable, or no path through a hidden folder could be resolved.
      `(${isReadable(access) ? "allow" : "deny"} file-read-data file-read-xattr ${where})`,
      `(${access === "write" ? "allow" : "deny"} file-write* ${where})`,
    ];
  });
  const fixed = [...layout.pinned, ...layout.links].map((path) => `(deny file-write-unlink (literal ${quote(path)}))`);
  const network = [
    ...ports.map((port) => `(allow network-outbound (remote ip "localhost:${port}"))`),
    ...sockets.flatMap((folder) => [
      `(allow network-bind (local unix-socket (subpath ${quote(folder)})))`,
      `(allow network-outbound (remote unix-socket (subpath ${quote(folder)})))`,
    ]),
  ];
  const base = layout.base === "write" ? ["(allow default)"] : [CONFINED, ...network];
  return ["(version 1)", ...base, ...files, ...fixed].join("\n");
}
