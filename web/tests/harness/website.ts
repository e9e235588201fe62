import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import type { Schemas } from "../../src/api/types";
import { presenceExamples } from "./manual";
import type { Server } from "./server";

/** An application on an origin of its own: the manual's two pages, and a backend that hands out tokens. */
export class Website {
  /** Every token that the backend has handed out. */
  readonly tokens: Schemas["PresenceToken"][] = [];
  /** The lifetimes of the next tokens. The later ones have the default. */
  ttls: string[] = [];
  /** While this is set, the backend answers with an error page. */
  broken = false;
  private readonly listener = createServer((request, response) => {
    void this.answer(request).then(
      (body) => response.writeHead(200, { "Content-Type": "text/html; charset=utf-8" }).end(body),
      (error) => response.writeHead(500).end(String(error)),
    );
  });

  constructor(private readonly server: Server) {}

  get origin(): string {
    return `http://127.0.0.1:${(this.listener.address() as AddressInfo).port}`;
  }

  async start() {
    await once(this.listener.listen(0, "127.0.0.1"), "listening");
  }

  stop() {
    this.listener.close();
    this.listener.closeAllConnections();
  }

  /** The page's own `?user=` stands in for a session. */
  private async answer({ url, headers }: IncomingMessage): Promise<string> {
    const [members, viewers] = presenceExamples("html", this.server);
    const path = new URL(url!, this.origin).pathname;
    if (path !== "/presence-token")
      return { "/members": members, "/viewers": viewers }[path] ?? "<p>Blank</p>";
    if (this.broken) throw new Error("The backend is down.");
    const name = new URL(headers.referer!).searchParams.get("user")!;
    const token = await this.server.call<Schemas["PresenceToken"]>("POST", "tokens", {
      person_id: name.toLowerCase(),
      zones: ["room-*"],
      members: true,
      data: { name },
      ttl: this.ttls.shift(),
    });
    this.tokens.push(token);
    return `${token.token}\n`;
  }
}
