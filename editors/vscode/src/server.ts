// Starting the server, keeping it running, and calling it.

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { findBinary } from "./binary";
import { llmEnvironment } from "./llm";
import type { Brief, Status } from "./protocol";
import { userSettings } from "./settings";

const LANGUAGES = ["java", "python", "javascript", "javascriptreact", "typescript", "typescriptreact"];
const DOCUMENTS: lsp.DocumentSelector = [
  ...LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ scheme, language }))),
  { notebook: "jupyter-notebook", language: "python" },
  ...[
    "**/*.{kt,go,cs,razor,cshtml}",
    "**/*.{html,htm,vue,svelte,jsp,jspx,jinja,jinja2,j2,njk}",
    "**/*.{properties,yml,yaml,json,toml,env,conf,gradle,gradle.kts,csproj}",
    "**/*.{md,markdown,txt,vtt,srt,csv,tsv}",
    "**/{.env*,pom.xml,go.mod,requirements.txt,Pipfile,Dockerfile,Containerfile}",
  ].map((pattern) => ({ scheme: "file", pattern })),
];
const CRASHES = { most: 3, withinMs: 180_000 };

export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("Precedent", { log: true });
  /** Commands of the server that the editor carries out better itself. */
  readonly takenOver = new Map<string, (argument: never) => unknown>();
  state: "starting" | "running" | "stopped" = "starting";
  status?: Status;
  brief?: Brief;

  private readonly statusChanged = new vscode.EventEmitter<void>();
  private readonly resultsChanged = new vscode.EventEmitter<void>();
  private readonly nudged = new vscode.EventEmitter<string>();
  readonly onNudge = this.nudged.event;
  readonly onStatus = this.statusChanged.event;
  readonly onResults = this.resultsChanged.event;

  private client?: lsp.LanguageClient;
  private started: Promise<void> = Promise.resolve();
  private crashes: number[] = [];

  constructor(private readonly context: vscode.ExtensionContext) {}

  /** Restarts queue up, so two servers never run at once. */
  restart(): Promise<void> {
    this.started = this.started.then(async () => {
      await this.stop();
      this.setState("starting");
      try {
        this.client = await this.createClient();
        await this.client.start();
        this.setState("running");
      } catch (error) {
        this.giveUp(
          this.client ? `Precedent's server could not start: ${messageOf(error)}` : messageOf(error),
        );
      }
    });
    return this.started;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch(() => undefined);
  }

  /** Runs a command of the server in the workspace of `uri`. */
  async execute<T>(command: string, argument: object = {}, uri = activeUri()): Promise<T> {
    await this.started;
    if (!this.client?.isRunning()) {
      throw new Error('Precedent\'s server is not running. Run "Precedent: Restart the Server".');
    }
    const target = uri && this.client.code2ProtocolConverter.asUri(uri);
    const request = { command, arguments: [{ uri: target, ...argument }] };
    return (await this.client.sendRequest(lsp.ExecuteCommandRequest.type, request)) as T;
  }

  async sendSettings(): Promise<void> {
    await this.started;
    if (this.client?.isRunning()) {
      await this.client.sendNotification(lsp.DidChangeConfigurationNotification.type, {
        settings: { precedent: userSettings() },
      });
    }
  }

  dispose(): void {
    vscode.Disposable.from(this.statusChanged, this.resultsChanged, this.nudged, this.log).dispose();
  }

  private async createClient(): Promise<lsp.LanguageClient> {
    const env = { ...process.env, ...(await llmEnvironment(this.context.secrets)) };
    const client: lsp.LanguageClient = new QuietClient(
      "precedent",
      "Precedent",
      { command: findBinary(this.context), args: ["lsp"], options: { env } },
      {
        documentSelector: DOCUMENTS,
        initializationOptions: () => ({
          settings: userSettings(),
          trusted: vscode.workspace.isTrusted,
          nudges: true,
        }),
        outputChannel: this.log,
        revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => ({ action: lsp.ErrorAction.Continue, handled: true }),
          closed: () => this.onClosed(client),
        },
        middleware: {
          executeCommand: (command, args, next): unknown => {
            const own = this.takenOver.get(command);
            return own ? own(args[0] as never) : next(command, args);
          },
          window: { showDocument },
        },
      },
    );
    client.onNotification("precedent/status", (status: Status) => {
      this.status = status;
      this.statusChanged.fire();
    });
    client.onNotification("precedent/brief", (brief: Brief) => {
      this.brief = brief;
      this.statusChanged.fire();
    });
    client.onNotification("precedent/nudge", ({ message }: { message: string }) => this.nudged.fire(message));
    client.onNotification("precedent/changed", () => this.resultsChanged.fire());
    return client;
  }

  private onClosed(client: lsp.LanguageClient): lsp.CloseHandlerResult {
    if (client === this.client && this.state === "running") {
      this.crashes = [...this.crashes.filter((time) => Date.now() - time < CRASHES.withinMs), Date.now()];
      if (this.crashes.length < CRASHES.most) {
        void this.restart();
      } else {
        this.giveUp(
          "Precedent's server keeps stopping. Its log may say why. Nothing that it remembered is lost.",
        );
      }
    }
    return { action: lsp.CloseAction.DoNotRestart, handled: true };
  }

  private giveUp(message: string): void {
    this.crashes = [];
    this.log.error(message);
    this.setState("stopped");
    const choices: Record<string, () => unknown> = {
      Restart: () => this.restart(),
      "Show Log": () => this.log.show(),
      "Open Settings": () =>
        vscode.commands.executeCommand("workbench.action.openSettings", "precedent.path"),
    };
    void vscode.window
      .showErrorMessage(message, ...Object.keys(choices))
      .then((choice) => choice && choices[choice]?.());
  }

  private setState(state: Server["state"]): void {
    this.state = state;
    this.status = state === "running" ? this.status : undefined;
    this.statusChanged.fire();
    this.resultsChanged.fire();
  }
}

/** One failure would otherwise bring several notifications, none of which says what to do. */
class QuietClient extends lsp.LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** The server's pages are Markdown, and open rendered beside the code. */
async function showDocument(params: lsp.ShowDocumentParams): Promise<lsp.ShowDocumentResult> {
  const uri = vscode.Uri.parse(params.uri);
  if (uri.path.endsWith(".md") && !params.selection) {
    // A page takes the place of the one in view, or each would open another column.
    const inView = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    const isPage = inView instanceof vscode.TabInputWebview && inView.viewType.endsWith("markdown.preview");
    if (isPage) await vscode.commands.executeCommand("workbench.action.focusPreviousGroup");
    await vscode.commands.executeCommand("markdown.showPreviewToSide", uri);
  } else {
    await vscode.window.showTextDocument(uri, { selection: params.selection && asRange(params.selection) });
  }
  return { success: true };
}

export function asRange({ start, end }: lsp.Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

/** The file in view, also while a page or the side bar has the focus. */
export function activeFile(): vscode.Uri | undefined {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  return editors.find((editor) => editor?.document.uri.scheme === "file")?.document.uri;
}

/** What picks the workspace: the folder of the file in view, or the file itself where no folder is open. */
export function activeUri(): vscode.Uri | undefined {
  const file = activeFile();
  return (
    (file && vscode.workspace.getWorkspaceFolder(file)?.uri) ??
    vscode.workspace.workspaceFolders?.[0]?.uri ??
    file
  );
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
