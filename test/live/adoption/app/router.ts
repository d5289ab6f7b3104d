import { implement, ORPCError } from "@orpc/server";
import type { WithAgentContext } from "orpc-agent";
import { contract } from "./contract.js";

type Item = { id: string; name: string; createdAt: Date };

export class Session {
  static readonly items = new Map<string, Item>();
  readonly #token: string | undefined;

  constructor(token?: string) {
    this.#token = token;
  }

  get user() {
    return this.#token ? { id: this.#token, isAdmin: this.#token.startsWith("admin") } : undefined;
  }
}

const os = implement(contract)
  .$context<WithAgentContext<{ session: Session }>>()
  .use(({ context, procedure, next }) => {
    const { user } = context.session;
    if (!user) throw new ORPCError("UNAUTHORIZED");
    if (procedure["~orpc"].meta.role && !user.isAdmin) throw new ORPCError("FORBIDDEN", { message: "Admins only." });
    return next({ context: { user } });
  });

function resource(each: typeof os.people) {
  const { items } = Session;
  return {
    list: each.list.handler(({ input }) => [...items.values()].filter((item) => item.createdAt >= (input?.since ?? 0))),
    get: each.get.handler(({ input, errors }) => {
      const item = items.get(input.id);
      if (!item) throw errors.NOT_FOUND({ data: input });
      return item;
    }),
    create: each.create.handler(({ input, context }) => {
      const item = {
        id: `${context.agent?.actor.id ?? context.user.id}_${items.size}`,
        createdAt: new Date(),
        ...input,
      };
      items.set(item.id, item);
      return item;
    }),
    rename: each.rename.handler(({ input }) => Object.assign(items.get(input.id) as Item, input)),
    remove: each.remove.handler(({ input }) => items.delete(input.id)),
    reindex: each.reindex.handler(() => {}),
  };
}

const { projects, billing } = os;
export const router = os.router({
  projects: {
    ...resource(projects),
    tasks: { ...resource(projects.tasks), comments: resource(projects.tasks.comments) },
  },
  people: resource(os.people),
  billing: {
    invoices: resource(billing.invoices),
    schedule: billing.schedule.handler(({ input, errors }) => {
      if (input.cents > 100_000n) throw errors.OVER_LIMIT({ data: { most: 100_000n } });
      return input;
    }),
    remind: billing.remind.handler(({ input }) => input.at),
  },
});
