export type MaybePromise<T> = T | PromiseLike<T>;

export const isThenable = <T>(value: MaybePromise<T>): value is PromiseLike<T> =>
  typeof (value as { then?: unknown } | null | undefined)?.then === "function";

/** As `then`, but a value that is ready costs no turn of the event loop. */
export const after = <T, U>(value: MaybePromise<T>, next: (value: T) => MaybePromise<U>): MaybePromise<U> =>
  isThenable(value) ? value.then(next) : next(value);

export const isAsyncIterator = (value: unknown): value is AsyncIterator<unknown> =>
  typeof value === "object" && value !== null && Symbol.asyncIterator in value && "next" in value;

/** True for object literals, from this realm or another, and for objects with no prototype. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  if (value.constructor === Object) return true;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function bytesOf(value: ArrayBuffer | ArrayBufferView): Buffer {
  return ArrayBuffer.isView(value) ? Buffer.from(value.buffer, value.byteOffset, value.byteLength) : Buffer.from(value);
}

export const isBytes = (value: unknown): value is ArrayBuffer | ArrayBufferView =>
  value instanceof ArrayBuffer || ArrayBuffer.isView(value);

/** For an array, date, map or the like: whether it is of an application's own subclass. */
export const isSubclassed = (value: object): boolean =>
  value.constructor !== Array &&
  !Buffer.isBuffer(value) &&
  Object.prototype.toString.call(value) !== `[object ${value.constructor?.name}]`;

const BUILT_IN_JSON = new Set<unknown>([Buffer.prototype.toJSON, Date.prototype.toJSON, URL.prototype.toJSON]);

/** Whether the application says how a value shows itself. It may do so to keep a part of it secret. */
export const hasOwnJson = (value: object): value is { toJSON(): unknown } =>
  "toJSON" in value && typeof value.toJSON === "function" && !BUILT_IN_JSON.has(value.toJSON);
