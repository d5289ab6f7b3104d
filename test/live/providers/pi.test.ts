import { providerSuite } from "../../orcr/providers/suite.js";
import { prepare } from "./prepare.js";

providerSuite("pi", { prepare, dialog: /Allow this call\?/ });
