// Requests to the hosts that `http:HOST` grants. Any status is a response, not an error.

import * as wit from "hookwell:extension/http@1.2.0";

import { bytes, call, json, text } from "./host.js";
import type { Json } from "./types.js";
import { decode } from "./utf8.js";

/** What a request carries. */
export interface Options {
  headers?: Record<string, string> | [string, string][];
  body?: Uint8Array | string;
  /** Takes the place of `body`, and sets the content type if `headers` do not. */
  json?: unknown;
}

/** What a server answered. */
export interface Response {
  status: number;
  /** Whether the status is from 200 to 299. */
  success: boolean;
  headers: [string, string][];
  body: Uint8Array;
  /** The first header of this name, in any case. */
  header(name: string): string | undefined;
  /** The body, as UTF-8. */
  text(): string;
  /** The body, as JSON. */
  json(): Json;
}

const find = (headers: [string, string][], name: string) =>
  headers.find(([other]) => other.toLowerCase() === name.toLowerCase())?.[1];

/** Sends a request. */
export function send(method: string, url: string, options: Options = {}): Response {
  const pairs = Array.isArray(options.headers) ? options.headers : Object.entries(options.headers ?? {});
  const sent = pairs.map(([name, value]): [string, string] => [text(name), text(value)]);
  const isJson = options.json !== undefined;
  if (isJson && find(sent, "content-type") === undefined) sent.push(["content-type", "application/json"]);
  const content = bytes(isJson ? json(options.json) : (options.body ?? ""));
  const request = { method: text(method), url: text(url), headers: sent, body: content, extra: "" };
  const { status, headers, body } = call(() => wit.send(request));
  return {
    status,
    success: status >= 200 && status < 300,
    headers,
    body,
    header: (name) => find(headers, name),
    text: () => decode(body),
    json: () => JSON.parse(decode(body)) as unknown,
  };
}

/** Sends a GET request. */
export const get = (url: string, options?: Pick<Options, "headers">): Response => send("GET", url, options);

/** Sends a POST request. */
export const post = (url: string, options?: Options): Response => send("POST", url, options);
