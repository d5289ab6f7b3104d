// What both stores export.
export { AuditDroppedError } from "./audit/queue.js";
export { StoreError } from "./sql/database.js";
export * from "./types.js";
