// Reading and writing the user's own settings. A workspace's values are never read.

import * as vscode from "vscode";

/** Undefined unless the user set it, so that config.toml decides the rest. */
export function userValue<T>(key: string): T | undefined {
  return vscode.workspace.getConfiguration("precedent").inspect<T>(key)?.globalValue;
}

export async function setUserValue(key: string, value: unknown): Promise<void> {
  await vscode.workspace.getConfiguration("precedent").update(key, value, vscode.ConfigurationTarget.Global);
}

/** As the server takes them. */
export function userSettings(): { learner?: boolean; notify?: boolean } {
  return { learner: userValue("learner"), notify: userValue("notify") };
}
