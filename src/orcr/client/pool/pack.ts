import { gunzipSync, gzipSync } from "node:zlib";
import { MAX_ANSWER_BYTES } from "../../contract/protocol.js";
import type { Packed } from "./wire.js";

/** Half of Temporal's limit for one payload. A larger reply travels in several calls. */
export const PART_BYTES = 2 ** 20;

export const pack = (value: unknown): Packed => gzipSync(JSON.stringify(value), { level: 1 });

export const unpack = <Value>(packed: Packed): Value =>
  JSON.parse(gunzipSync(packed, { maxOutputLength: MAX_ANSWER_BYTES }).toString());
