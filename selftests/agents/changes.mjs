// SPDX-License-Identifier: GPL-2.0-only
// Changes the repository of undo_test.sh in each way that Node's asynchronous calls offer.
import fs from "node:fs/promises";

await fs.writeFile("notes", "rewritten");
await fs.appendFile("sum.sh", "exit\n");
await fs.truncate("build/alias", 10);
await fs.chmod("clean.sh", 0o755);
await fs.mkdir("new/folder", { recursive: true });
await fs.copyFile("sum.sh", "new/copy");
await fs.link("sum.sh", "new/link");
await fs.symlink("sum.sh", "new/symlink");
await fs.rename("new/copy", "src/main.c");
await fs.rename("Documentation", "new/folder/manual");
await fs.unlink("docs");
await Promise.all((await fs.readdir("util")).map((name) => fs.writeFile(`util/${name}`, name)));
await fs.rm("util", { recursive: true });
console.log("Finished");
