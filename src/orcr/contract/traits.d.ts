// The build writes this module from the contract, so that a command need not load the schemas to know a method's traits.
import type { Method } from "./index.js";
import type { Traits } from "./method.js";

export declare const TRAITS: Partial<Record<Method, Traits>>;
