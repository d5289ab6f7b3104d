// What both stores export.
export { AuditDroppedError } from "../core/index.js";
export { StoreError } from "./sql/database.js";
export * from "./types.js";
