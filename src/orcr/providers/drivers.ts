import type { Driver } from "./driver.js";
import { mock } from "./mock/driver.js";

export const drivers: readonly Driver[] = [mock];
