// Finding the `precedent` program.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

const PROGRAM = process.platform === "win32" ? "precedent.exe" : "precedent";

/** Throws an error that says what to do. A relative path is never tried, since it could lead into the workspace. */
export function findBinary(context: vscode.ExtensionContext): string {
  const chosen = vscode.workspace.getConfiguration("precedent").get("path", "").trim();
  if (chosen) {
    const expanded = chosen.replace(/^~(?=[\\/])/, os.homedir());
    if (!isProgram(expanded)) {
      throw new Error(
        `The setting precedent.path is "${chosen}", which is not the absolute path of a program. Correct it or clear it.`,
      );
    }
    return expanded;
  }
  const folders = [context.asAbsolutePath("server"), ...(process.env.PATH ?? "").split(path.delimiter)];
  const found = folders.map((folder) => path.join(folder, PROGRAM)).find(isProgram);
  if (!found) {
    throw new Error(
      "Precedent's server is missing. Install the extension again, or give the program's path in the setting precedent.path.",
    );
  }
  return found;
}

/** Messages name commands such as `precedent check`, and the extension's own program is on no one's path. */
export function offerInTerminals(context: vscode.ExtensionContext): void {
  const variables = context.environmentVariableCollection;
  variables.description = "Makes the `precedent` command available";
  variables.append("PATH", path.delimiter + context.asAbsolutePath("server"));
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return path.isAbsolute(file) && fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
