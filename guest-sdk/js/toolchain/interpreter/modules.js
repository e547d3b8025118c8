// What a script can use of Node: all that a project can, whether it uses it or not.

import * as assert from "node:assert";
import * as strict from "node:assert/strict";
import * as buffer from "node:buffer";
import * as crypto from "node:crypto";
import * as events from "node:events";
import * as path from "node:path";
import * as posix from "node:path/posix";
import * as querystring from "node:querystring";
import * as stream from "node:stream";
import * as string_decoder from "node:string_decoder";
import * as url from "node:url";
import * as util from "node:util";

/** @type {[string, object][]} */
export const modules = [
  ...Object.entries({ assert, buffer, crypto, events, path, querystring, stream, string_decoder, url, util }),
  ["assert/strict", strict],
  ["path/posix", posix],
];

// The bundler supplies each of these where it is named.
Object.assign(globalThis, { Buffer, structuredClone, TextDecoder, TextEncoder, URL, URLSearchParams });
