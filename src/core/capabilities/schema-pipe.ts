// oRPC 2 lets a procedure have several schemas for one value, each parsing what the one before it gave.
import type { StandardSchemaV1 } from "@standard-schema/spec";
import { after, type MaybePromise } from "../values/kinds.js";
import { validatorOf } from "./validator.js";

export class SchemaPipe implements StandardSchemaV1 {
  readonly "~standard": StandardSchemaV1.Props;

  constructor(readonly parts: readonly StandardSchemaV1[]) {
    const validate = (value: unknown) =>
      parts.reduce<MaybePromise<StandardSchemaV1.Result<unknown>>>(
        (soFar, part) => after(soFar, (result) => (result.issues ? result : validatorOf(part)(result.value, false))),
        { value },
      );
    this["~standard"] = { version: 1, vendor: "orpc-agent", validate: validate as StandardSchemaV1.Props["validate"] };
  }
}

export const pipeSchemas = (parts: readonly StandardSchemaV1[]): StandardSchemaV1 | undefined =>
  parts.length > 1 ? new SchemaPipe(parts) : parts[0];
