import { z } from "zod";

export const poolWarnings = z.array(z.string()).optional().describe("Why pooled agents may be left out");
