// Builds precedent-PLATFORM.vsix with the server inside. PRECEDENT_BINARY names a server that is already built.

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const extension = fileURLToPath(new URL("..", import.meta.url));
const repository = path.join(extension, "..", "..");
const target = `${process.platform}-${process.arch}`;
const program = process.platform === "win32" ? "precedent.exe" : "precedent";

/** @returns {string} the path of a release build of the server */
function buildServer() {
  const folder = path.resolve(repository, process.env.CARGO_TARGET_DIR ?? "target");
  execFileSync("cargo", ["build", "--release", "--locked", "--target-dir", folder], {
    cwd: repository,
    stdio: "inherit",
  });
  return path.join(folder, "release", program);
}

const server = process.env.PRECEDENT_BINARY ?? buildServer();
fs.rmSync(path.join(extension, "server"), { recursive: true, force: true });
fs.cpSync(server, path.join(extension, "server", program), { dereference: true });
fs.cpSync(path.join(repository, "LICENSE"), path.join(extension, "LICENSE"));
await build({
  absWorkingDir: extension,
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  platform: "node",
  target: "node20",
  external: ["vscode"],
  bundle: true,
  minify: true,
});
const packagePath = path.join(extension, `precedent-${target}.vsix`);
await createVSIX({ cwd: extension, packagePath, target, dependencies: false, allowMissingRepository: true });
