// The files that tell systemd and launchd how to run the server. Pure.
import { EXIT_CODES } from "../../contract/errors.js";

export interface Service {
  argv: string[];
  env: Record<string, string>;
}

/** One quoted word of a unit file, in which `%` would start a specifier. */
const unitWord = (text: string) => JSON.stringify(text).replaceAll("%", "%%");

export function systemdUnit({ argv: [program = "", ...args], env }: Service): string {
  // Variables are expanded in arguments only.
  const command = [program, ...args.map((arg) => arg.split("$").join("$$"))].map(unitWord).join(" ");
  return `[Unit]
Description=orcr server

[Service]
ExecStart=${command}
ExecReload=/bin/sh -c 'kill -HUP $MAINPID'
${Object.entries(env)
  .map(([name, value]) => `Environment=${unitWord(`${name}=${value}`)}`)
  .join("\n")}
# Agents and loop runs outlive the server.
KillMode=process
Restart=on-failure
RestartSec=2
# A command has started a server already.
SuccessExitStatus=${EXIT_CODES.state_conflict}

[Install]
WantedBy=default.target
`;
}

const xml = (text: string) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

export function launchdAgent(label: string, { argv, env }: Service): string {
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>${xml(label)}</string>
  <key>ProgramArguments</key>
  <array>
${argv.map((word) => `    <string>${xml(word)}</string>`).join("\n")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${Object.entries(env)
  .map(([name, value]) => `    <key>${xml(name)}</key><string>${xml(value)}</string>`)
  .join("\n")}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`;
}
