// The part of `@temporalio/worker` that orcr uses. The package is too heavy to install for its types alone.
declare module "@temporalio/worker" {
  import type { TLSConfig } from "@temporalio/client";

  export interface NativeConnectionOptions {
    address?: string;
    apiKey?: string;
    tls?: TLSConfig | boolean;
    metadata?: Record<string, string>;
  }

  export class NativeConnection {
    static connect(options: NativeConnectionOptions): Promise<NativeConnection>;
    close(): Promise<void>;
  }

  export interface CustomSlotSupplier {
    type: "custom";
    reserveSlot(context: unknown, signal: AbortSignal): Promise<object>;
    tryReserveSlot(): null;
    markSlotUsed(): void;
    releaseSlot(): void;
  }

  export class Worker {
    static create(options: object): Promise<Worker>;
    run(): Promise<void>;
  }

  export class DefaultLogger {
    constructor(level: "WARN" | "ERROR");
    log(level: string, message: string, meta?: object): void;
  }

  export const Runtime: { install(options: object): void };
}
