// Offers `precedent mcp` to the editor's coding agents, one server for each folder.

import * as vscode from "vscode";

import { findBinary } from "./binary";

/** What VS Code added in 1.101. The extension also runs in earlier ones. */
interface Mcp {
  McpStdioServerDefinition?: new (label: string, command: string, args: string[]) => object;
  lm: { registerMcpServerDefinitionProvider?: (id: string, provider: object) => vscode.Disposable };
}

export function offerToAgents(context: vscode.ExtensionContext): vscode.Disposable {
  const { McpStdioServerDefinition, lm } = vscode as unknown as Mcp;
  if (!McpStdioServerDefinition || !lm.registerMcpServerDefinitionProvider) return vscode.Disposable.from();
  const changed = new vscode.EventEmitter<void>();
  const provideMcpServerDefinitions = () => {
    const isOn = vscode.workspace.getConfiguration("precedent").get("enabled", true);
    const folders = isOn ? (vscode.workspace.workspaceFolders ?? []) : [];
    return folders.map(({ name, uri }) => {
      const label = folders.length > 1 ? `Precedent (${name})` : "Precedent";
      return new McpStdioServerDefinition(label, findBinary(context), ["-C", uri.fsPath, "mcp"]);
    });
  };
  return vscode.Disposable.from(
    changed,
    lm.registerMcpServerDefinitionProvider("precedent", {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions,
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.workspace.onDidChangeConfiguration((it) => it.affectsConfiguration("precedent") && changed.fire()),
  );
}
