// The side bar. The server decides what each view holds; this only draws the rows.

import * as vscode from "vscode";

import type { Row, ViewName } from "./protocol";
import { type Server, activeUri, asRange, messageOf } from "./server";

/** A row, with an id that keeps it open or closed across refreshes. */
export interface Node extends Row {
  id: string;
}

const COLOURS: Record<string, string> = {
  warning: "problemsWarningIcon.foreground",
  pass: "testing.iconPassed",
};

export class View implements vscode.TreeDataProvider<Node>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly tree: vscode.TreeView<Node>;
  private readonly subscriptions: vscode.Disposable;
  private shown?: string;
  /** The rows that were last drawn, as JSON. */
  private drawn?: string;
  /** Rows that were loaded to see whether they changed, for the redraw to take. */
  private loaded?: Row[];
  query?: string;

  constructor(
    private readonly server: Server,
    private readonly name: ViewName,
  ) {
    this.tree = vscode.window.createTreeView(`precedent.${name}`, {
      treeDataProvider: this,
      showCollapseAll: true,
    });
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      this.tree,
      server.onResults(() => this.redrawIfChanged()),
      vscode.window.onDidChangeActiveTextEditor(
        () => this.shown !== activeUri()?.toString() && this.redraw(),
      ),
    );
  }

  search(query: string | undefined): void {
    this.query = query;
    this.redraw();
  }

  async getChildren(parent?: Node): Promise<Node[]> {
    const rows = parent ? (parent.children ?? []) : (this.loaded ?? (await this.load()));
    if (!parent) [this.drawn, this.loaded] = [JSON.stringify(rows), undefined];
    const seen = new Map<string, number>();
    return rows.map((row) => {
      const repeats = seen.get(row.label) ?? 0;
      seen.set(row.label, repeats + 1);
      return { ...row, id: `${parent?.id ?? ""}/${row.label}/${repeats}` };
    });
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { None, Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
    const colour = COLOURS[node.icon ?? ""];
    return {
      id: node.id,
      label: node.label,
      description: node.description,
      tooltip: node.tooltip,
      iconPath:
        node.icon && new vscode.ThemeIcon(node.icon, colour ? new vscode.ThemeColor(colour) : undefined),
      collapsibleState: !node.children?.length ? None : node.expanded ? Expanded : Collapsed,
      contextValue: [
        ...(["details", "fact", "field"] as const).filter((key) => node[key]),
        ...(node.actions ?? []).map((action) => action.title),
      ].join(" "),
      command: onClick(node),
    };
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private redraw(rows?: Row[]): void {
    this.loaded = rows;
    this.changed.fire();
  }

  /** A redraw swallows a click that is under way, and most scans change no row. */
  private async redrawIfChanged(): Promise<void> {
    const rows = this.tree.visible ? await this.load() : undefined;
    if (!rows || JSON.stringify(rows) !== this.drawn) this.redraw(rows);
  }

  private async load(): Promise<Row[]> {
    const uri = activeUri();
    const isOneOfMany = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
    const folder = uri && isOneOfMany ? vscode.workspace.getWorkspaceFolder(uri)?.name : undefined;
    this.shown = uri?.toString();
    this.tree.description = [folder, this.query && `“${this.query}”`].filter(Boolean).join(" · ");
    this.tree.message = undefined;
    try {
      return (
        await this.server.execute<{ rows: Row[] }>(
          "precedent.view",
          { view: this.name, query: this.query },
          uri,
        )
      ).rows;
    } catch (error) {
      this.tree.message = this.server.state === "running" ? messageOf(error) : undefined;
      return [];
    }
  }
}

function onClick(node: Node): vscode.Command | undefined {
  if (!node.location) {
    return (
      node.details && { title: node.details.title, command: "precedent.showRowDetails", arguments: [node] }
    );
  }
  const options: vscode.TextDocumentShowOptions = {
    selection: asRange(node.location.range),
    preserveFocus: true,
  };
  return {
    title: "Go to Source",
    command: "vscode.open",
    arguments: [vscode.Uri.parse(node.location.uri), options],
  };
}
