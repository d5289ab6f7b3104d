import { parse, stringify } from "devalue";

// Left to itself, devalue would store the whole memory pool that a Buffer sits in, and give back a Uint8Array.
const reducers = { Buffer: (value: unknown) => Buffer.isBuffer(value) && [value.toString("base64")] };
const revivers = { Buffer: ([base64]: [string]) => Buffer.from(base64, "base64") };

/** Lossless text for a value. Throws for what cannot be stored: functions, symbols, instances of other classes. */
export const encodeValue = (value: unknown): string => stringify(value, reducers);
export const decodeValue = (text: string): unknown => parse(text, revivers);
