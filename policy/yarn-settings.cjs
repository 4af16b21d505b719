// SPDX-License-Identifier: GPL-2.0-only
//
// Yarn reads its settings in the home and in each folder above the project, and stops if it can't.
// Yours are closed, since they may hold tokens. So it gets the stand-ins that `pinfold init` saved.
"use strict";
if (/(^|\/)yarn[^/]*$/.test(process.argv[1] ?? "")) {
  const fs = require("node:fs");
  const home = require("node:os").homedir();
  const standIns = new Map([
    [`${home}/.npmrc`, process.env.npm_config_userconfig ?? ""],
    [`${home}/.yarnrc`, `${process.env.YARN_GLOBAL_FOLDER}/home/.yarnrc`],
    [`${home}/.yarnrc.yml`, `${process.env.YARN_GLOBAL_FOLDER}/home/.yarnrc.yml`],
  ]);

  for (const name of ["access", "exists", "existsSync", "readFile", "readFileSync", "writeFile"]) {
    const real = fs[name];
    fs[name] = Object.assign((file, ...rest) => real(standIns.get(file) ?? file, ...rest), real);
  }
}
