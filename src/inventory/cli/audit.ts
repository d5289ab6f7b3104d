// `audit verify` and `audit export`. Each gives the exit code.
import { type FileHandle, open, rm } from "node:fs/promises";
import type { AuditEventType } from "../../core/index.js";
import type { AgentStore, AuditFilter, AuditVerification, ChainLink } from "../../stores/types.js";
import { assertReplaceable, readJsonFile, writeJsonFile } from "./json-file.js";
import { CommandError, counted, jsonLines, linesOf, print, warn, withProgress } from "./terminal.js";

const LINES_AT_ONCE = 500;

async function openStore(place: string, exportName: string | undefined): Promise<AgentStore> {
  if (/^postgres(ql)?:\/\//.test(place)) {
    const [{ default: pg }, { createPostgresStore }] = await Promise.all([
      import("pg"),
      import("../../stores/postgres.js"),
    ]);
    // An idle connection's failure shows on the next query.
    const settings = { connectionString: place, max: 1, connectionTimeoutMillis: 15_000, query_timeout: 60_000 };
    const pool = new pg.Pool(settings).on("error", () => {});
    return createPostgresStore({ query: (sql, params) => pool.query(sql, params), readOnly: true });
  }
  if (/\.[cm]?[jt]sx?$/.test(place)) {
    const { loadExport } = await import("./load.js");
    return loadExport(place, exportName, [{ name: "store", methods: ["verifyAudit", "exportAudit", "close"] }]);
  }
  // The address is not repeated, since it may hold a password.
  if (place.includes("://")) throw new CommandError("The only kind of address that a store can have is postgres://.");
  return (await import("../../stores/sqlite.js")).createSqliteStore({ path: place, readOnly: true });
}

async function withStore<T>(place: string, exportName: string | undefined, work: (store: AgentStore) => Promise<T>) {
  const store = await openStore(place, exportName);
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}

function verifyReport({ ok, problems, problemCount, rows, pruned, heads }: AuditVerification): string[] {
  const extent = `${counted(rows, "row")} from ${counted(heads.length, "writer")}`;
  const checked = pruned > 0 ? `${extent}, after ${counted(pruned, "pruned row")}` : extent;
  if (ok) return [`The audit trail is whole: ${checked}.`];
  return [
    ...problems.map(({ kind, message }) => kind.padEnd(11) + message),
    ...(problemCount > problems.length ? [`… and ${problemCount - problems.length} more`] : []),
    "",
    `The audit trail is NOT whole: ${counted(problemCount, "problem")} in ${checked}.`,
  ];
}

export interface VerifyCommandOptions {
  export?: string;
  heads?: string;
  saveHeads?: string;
  format: "text" | "json";
}

export async function verify(place: string, options: VerifyCommandOptions): Promise<number> {
  const { saveHeads } = options;
  if (saveHeads !== undefined) assertReplaceable(saveHeads, "a file of heads", /"heads"\s*:\s*\[/);
  let heads: ChainLink[] | undefined;
  if (options.heads !== undefined) {
    heads = (readJsonFile(options.heads, "Make it with --save-heads.") as { heads?: ChainLink[] } | null)?.heads;
    if (!heads) throw new CommandError(`${options.heads} holds no heads. Make it with --save-heads.`);
  }
  const result = await withStore(place, options.export, (store) =>
    withProgress((show) =>
      store.verifyAudit({
        heads,
        onProgress: (checked, total) => show(`Verifying: ${checked.toLocaleString("en")} of ${counted(total, "row")}`),
      }),
    ),
  );
  // The heads of a damaged trail would replace the very ones that show the damage. A gap changes no row.
  const isUnaltered = result.problemCount === result.gaps;
  if (saveHeads !== undefined && isUnaltered) writeJsonFile(saveHeads, { version: 1, heads: result.heads });
  await print(options.format === "json" ? jsonLines(result) : verifyReport(result));
  return result.ok ? 0 : 1;
}

export interface ExportCommandOptions extends Pick<AuditFilter, "surface" | "tenant"> {
  export?: string;
  out?: string;
  type?: AuditEventType[];
  actor?: string;
  capability?: string;
  execution?: string;
  correlation?: string;
  approval?: string;
  from?: string;
  to?: string;
}

async function timeOf(flag: string, text: string | undefined): Promise<Date | undefined> {
  if (text === undefined) return undefined;
  const { iso } = await import("zod");
  const forms = [iso.date(), iso.datetime({ offset: true }), iso.datetime({ offset: true, precision: -1 })];
  if (forms.some((form) => form.safeParse(text).success)) return new Date(text);
  throw new CommandError(`${flag} must be a date (2026-03-01, in UTC) or a time with its zone (2026-03-01T09:30:00Z).`);
}

async function createFile(path: string): Promise<FileHandle> {
  return open(path, "wx").catch((error) => {
    throw error.code === "EEXIST" ? new CommandError(`${path} exists, and was left as it is.`) : error;
  });
}

function copyEvents(store: AgentStore, filter: AuditFilter, write: typeof print, showsProgress: boolean) {
  return withProgress(async (show) => {
    let count = 0;
    const lines: string[] = [];
    for await (const event of store.exportAudit(filter)) {
      count++;
      if (lines.push(JSON.stringify(event)) < LINES_AT_ONCE) continue;
      await write(lines.splice(0));
      if (showsProgress) show(`Exporting: ${counted(count, "event")}, up to ${event.timestamp.toJSON()}`);
    }
    await write(lines);
    return count;
  });
}

export async function exportEvents(place: string, options: ExportCommandOptions): Promise<number> {
  const { out, type, surface, tenant } = options;
  const filter: AuditFilter = {
    type,
    surface,
    tenant,
    actorId: options.actor,
    capabilityId: options.capability,
    executionId: options.execution,
    correlationId: options.correlation,
    approvalId: options.approval,
    from: await timeOf("--from", options.from),
    to: await timeOf("--to", options.to),
  };
  await withStore(place, options.export, async (store) => {
    if (out === undefined) return void (await copyEvents(store, filter, print, !process.stdout.isTTY));
    const file = await createFile(out);
    try {
      const count = await copyEvents(store, filter, (lines) => file.appendFile(linesOf(lines)), true);
      warn(`Wrote ${counted(count, "event")} to ${out}.`);
    } catch (error) {
      // Half an export would pass for a whole one.
      await rm(out);
      throw error;
    } finally {
      await file.close();
    }
  });
  return 0;
}
