// The shared suites, on a program that is known only by its line of configuration.
import { sandboxSuite } from "../sandbox/suite.js";
import { ACP_AGENT, HOST_TRAITS } from "./acp-home.js";
import { providerSuite } from "./suite.js";

providerSuite("small", {
  ...HOST_TRAITS,
  prepare: () => ({ env: { PATH: "/usr/bin:/bin" }, acp: { acp: ACP_AGENT } }),
});

const config = { defaults: { providers: { reckless: { acp: [...ACP_AGENT, "--never-asks"] } } } };
sandboxSuite("reckless", { whole: true, prepare: async () => ({ config }) });
