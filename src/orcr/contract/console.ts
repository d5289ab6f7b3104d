// How the console's page calls the methods of the contract.
import type { ErrorBody } from "./errors.js";
import type { EventOf, Input, Method, Output } from "./index.js";

/** Every answer is a stream of these, so that a landing may take longer than a browser waits for a first byte. */
export type PageFrame<M extends Method> = { result: Output<M> } | { event: EventOf<M> } | { error: ErrorBody };

/** What a new agent gets if the form says nothing else. */
export interface PageDefaults {
  folder: string;
  provider: string;
  providers: string[];
  permissions: string;
}

type PageCall<Given, Answer> = (input: Given, options: { signal?: AbortSignal }) => Promise<Answer>;

export interface PageApi {
  methods: { [M in Method]: PageCall<Input<M>, AsyncIterable<PageFrame<M>>> };
  defaults: PageCall<object, PageDefaults>;
}
