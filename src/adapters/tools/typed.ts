// The types of a router's tools, as a model and a page see them: JSON.
import type { CapabilityChunk, CapabilityInput, CapabilityOutput } from "../../core/index.js";
import type { JsonValue, ToolFile } from "./json.js";
import type { ToolProgress, ToolResult } from "./results.js";

/** A capability's id as its default tool name. */
export type ToolName<TId> = TId extends `${infer Head}.${infer Rest}` ? `${Head}_${ToolName<Rest>}` : TId & string;

type AnyFunction = (...args: never[]) => unknown;

/** A field that is undefined is left out, where any other undefined is null. */
type FieldsAsJson<T> = {
  [Key in keyof T as T[Key] extends AnyFunction ? (0 extends 1 & T[Key] ? Key : never) : Key]: unknown extends T[Key]
    ? T[Key]
    : AsJson<Exclude<T[Key], undefined>> | Extract<T[Key], undefined>;
};

type ObjectAsJson<T> = T extends Blob
  ? ToolFile
  : T extends Uint8Array | ArrayBuffer
    ? string | ToolFile
    : T extends { toJSON(): infer Json }
      ? AsJson<Json>
      : T extends readonly unknown[]
        ? { -readonly [Index in keyof T]: AsJson<T[Index]> }
        : T extends Iterable<infer Item>
          ? AsJson<Item>[]
          : FieldsAsJson<T>;

type AsJson<T> = unknown extends T
  ? JsonValue
  : T extends JsonValue
    ? T
    : T extends bigint | RegExp | URLSearchParams
      ? string
      : T extends object
        ? ObjectAsJson<T>
        : null;

type IsUnion<T, TAll = T> = T extends unknown ? ([TAll] extends [T] ? false : true) : never;
type NoArguments = Record<string, never>;
type Wrapped<T> = undefined extends T ? { input?: AsJson<Exclude<T, undefined>> } : { input: AsJson<T> };

/** One object is the arguments themselves, unless it is optional and has required fields. All else is wrapped. */
type ArgumentsFor<T, TGiven = Exclude<T, undefined>> = unknown extends T
  ? unknown
  : [AsJson<T>] extends [null]
    ? NoArguments
    : true extends IsUnion<TGiven>
      ? Wrapped<T>
      : [AsJson<TGiven>] extends [string | number | boolean | readonly unknown[]]
        ? Wrapped<T>
        : undefined extends T
          ? NoArguments extends TGiven
            ? AsJson<TGiven>
            : Wrapped<T>
          : AsJson<T>;

export type ToolArguments<TRouter, TId> = ArgumentsFor<CapabilityInput<TRouter, TId>>;

/** Only a stream has progress, and only a stream's output is a list of something else. */
export type ToolOutput<TRouter, TId, TOutput = CapabilityOutput<TRouter, TId>, TChunk = CapabilityChunk<TRouter, TId>> =
  ToolResult<AsJson<TOutput>> | ([TOutput] extends [TChunk] ? never : ToolProgress<AsJson<TChunk>>);
