// Every method of the server, as a function at its own path. A method that joins the contract needs no code here.
import type { Input, Method, MethodWith, Output } from "../../contract/index.js";
import { rethrow } from "./errors.js";

type Remote<M extends Method> =
  object extends Input<M> ? (params?: Input<M>) => Promise<Output<M>> : (params: Input<M>) => Promise<Output<M>>;

/** The names that come next after `Prefix`. */
type Next<Name, Prefix extends string> = Name extends `${Prefix}${infer Rest}`
  ? Rest extends `${infer Head}.${string}`
    ? Head
    : Rest
  : never;

type Child<Own, Key> = Key extends keyof Own ? Own[Key] : unknown;

/** The server's methods under `Prefix`, with the functions in `Own` added or put in their place. */
export type SdkMethods<Own, Prefix extends string = ""> = {
  readonly [Key in (keyof Own & string) | Next<Exclude<Method, MethodWith<{ internal: true }>>, Prefix>]: Child<
    Own,
    Key
  > extends (...args: never[]) => unknown
    ? Child<Own, Key>
    : `${Prefix}${Key}` extends Method
      ? Remote<`${Prefix}${Key}`>
      : SdkMethods<Child<Own, Key>, `${Prefix}${Key}.`>;
};

type MethodCaller = (method: Method, params: never) => Promise<unknown>;

/** What promises, JSON and test runners look for on any object. */
const PROBES = ["then", "toJSON", "asymmetricMatch", "$$typeof", "nodeType"];

function node(send: MethodCaller, own: unknown, path: string[]): unknown {
  if (typeof own === "function") {
    return (...args: unknown[]) => {
      const result = own(...args);
      return result instanceof Promise ? result.catch(rethrow) : result;
    };
  }
  const method = path.join(".") as Method;
  const call = (params = {}) => send(method, params as never).catch(rethrow);
  const children = new Map<string, unknown>();
  return new Proxy(call, {
    get(target, key) {
      if (typeof key === "symbol" || key in target || PROBES.includes(key)) return Reflect.get(target, key);
      if (!children.has(key)) children.set(key, node(send, own && Reflect.get(own, key), [...path, key]));
      return children.get(key);
    },
  });
}

export const withMethods = <Own extends object>(own: Own, send: MethodCaller) => node(send, own, []) as SdkMethods<Own>;
