// SPDX-License-Identifier: GPL-2.0-only
//
// pnpm notes its store in node_modules/.modules.yaml, and refuses to go on with another. A label has a
// store of its own. So pnpm is shown that one, and the file goes on naming yours.
"use strict";
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const STORE = /^(\s*"?storeDir"?: "?)(.*?)(\/v\d+"?,?)$/m;
const inside = process.env.npm_config_store_dir;
const usual = path.join(process.env.XDG_DATA_HOME || path.join(os.homedir(), ".local/share"), "pnpm/store");
const outside = new Map();
const withStore = (text, store) => text.replace(STORE, (_, key, old, version) => key + store + version);

const { readFile } = fs.promises;
fs.promises.readFile = async (file, ...rest) => {
  if (!String(file).endsWith("/.modules.yaml")) return readFile(file, ...rest);
  if (!outside.has(file)) outside.set(file, usual);
  const text = await readFile(file, "utf8");
  const store = STORE.exec(text)?.[2];
  if (store && store !== inside) outside.set(file, store);
  return withStore(text, inside);
};

process.on("exit", () => {
  for (const [file, store] of outside) {
    const text = fs.existsSync(file) ? fs.readFileSync(file, "utf8") : "";
    if (STORE.exec(text)?.[2] === inside) fs.writeFileSync(file, withStore(text, store));
  }
});
