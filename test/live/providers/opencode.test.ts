import { providerSuite } from "../../orcr/providers/suite.js";
import { prepare } from "./prepare.js";

providerSuite("opencode", { prepare, dialog: /Permission required/ });
