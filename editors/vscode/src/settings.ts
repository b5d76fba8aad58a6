// Reading and writing settings. A workspace's values can only show or hide.

import * as vscode from "vscode";

import { FEATURES } from "./protocol";

/** Undefined unless the user set it, so that config.toml decides the rest. */
export function userValue<T>(key: string): T | undefined {
  return vscode.workspace.getConfiguration("precedent").inspect<T>(key)?.globalValue;
}

export async function setUserValue(key: string, value: unknown): Promise<void> {
  await vscode.workspace.getConfiguration("precedent").update(key, value, vscode.ConfigurationTarget.Global);
}

/** As the server takes them. */
export function userSettings(): Record<string, unknown> {
  const switches: Record<string, boolean> = { on: true, off: false };
  const features = FEATURES.map(
    (name) => [name, switches[anyValue<string>(`features.${name}`) ?? ""]] as const,
  );
  return {
    learner: userValue("learner"),
    notify: userValue("notify"),
    enabled: anyValue("enabled"),
    lenses: anyValue("lenses"),
    features: Object.fromEntries(features),
  };
}

/** For what only shows or hides, which a workspace may decide too. */
function anyValue<T>(key: string): T | undefined {
  return vscode.workspace.getConfiguration("precedent").inspect<T>(key)?.workspaceValue ?? userValue(key);
}
