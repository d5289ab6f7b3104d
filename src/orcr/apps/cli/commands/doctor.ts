import { examine } from "../../../client/local/doctor.js";
import { EXIT_CODES } from "../../../contract/errors.js";
import { command } from "../command.js";
import { table } from "../output.js";

export const doctor = command({
  examples: ["orcr doctor"],
  async run({ client }) {
    const checks = await examine(client);
    const healthy = checks.every(({ status }) => status !== "error");
    const text = table(checks.map(({ status, name, detail }) => [status, name, detail]));
    return { result: { healthy, checks }, text, exitCode: healthy ? 0 : EXIT_CODES.environment_error };
  },
});
