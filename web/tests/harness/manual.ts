import { readFileSync } from "node:fs";
import type { Server } from "./server";

/** The code blocks in one language of docs/presence.md, with that server's address in place of the manual's. */
export function presenceExamples(language: string, server: Server): string[] {
  const page = readFileSync(new URL("../../../docs/presence.md", import.meta.url), "utf8");
  return [...page.matchAll(/^```(\w+)\n(.*?)^```$/gms)]
    .filter((block) => block[1] === language)
    .map((block) => block[2]!.replaceAll("http://127.0.0.1:8080", server.url));
}
