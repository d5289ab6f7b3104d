import { sandboxSuite } from "./suite.js";

sandboxSuite("mock");
