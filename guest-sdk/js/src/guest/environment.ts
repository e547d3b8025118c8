// Stands in for WASI's environment, so that `node:path` resolves from the workspace root.

import { place } from "../call.js";
import { host } from "../host.js";

export const initialCwd = (): string => (host.isReachable ? place().workspace : "/");

export const getEnvironment = (): [string, string][] => [];
