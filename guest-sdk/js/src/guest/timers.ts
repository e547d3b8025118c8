// There are no timers. Packages, the one for promises too, name them as they load and call them only later or never.

Object.assign(globalThis, { setTimeout: undefined, clearTimeout: undefined });
