// Gets the user's attention outside the agent, at a limited rate. Needs the grant `notify`.

import * as wit from "hookwell:extension/notify@1.2.0";

import { call, text } from "./host.js";
import type { Word } from "./types.js";

/** Sends a notification to the desktop, or rings the terminal's bell. */
export function send(title: string, body = "", options: { channel?: Word<"desktop" | "bell"> } = {}): void {
  call(() =>
    wit.send({ channel: text(options.channel ?? "desktop"), title: text(title), body: text(body), extra: "" }),
  );
}
