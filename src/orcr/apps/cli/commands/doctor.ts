import { examine } from "../../../client/local/doctor.js";
import { EXIT_CODES } from "../../../contract/errors.js";
import { command } from "../command.js";
import { table } from "../output.js";

export const doctor = command({
  name: "doctor",
  summary: "Check the home, the configuration, the terminal, the sandbox and the providers",
  examples: ["orcr doctor"],
  async run({ client }) {
    const { healthy, checks } = await examine(client);
    const text = table(checks.map(({ status, name, detail }) => [status, name, detail]));
    return { result: { healthy, checks }, text, exitCode: healthy ? 0 : EXIT_CODES.environment_error };
  },
});
