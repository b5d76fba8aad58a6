// Passing a learner's runs to the tutor from the terminal, the debugger and notebooks.
// Output is held in memory only until its run ends, and the server keeps only the failure that it finds in it.

import * as vscode from "vscode";

import { type Server, messageOf } from "./server";

/** A failure is reported at the end of the output. */
const KEPT_CHARACTERS = 200_000;
/** How long a new terminal may take to announce its shell integration. */
const SHELL_PATIENCE_MS = 8_000;
/** The output of any other command is never read. */
const RUNS_STUDENT_CODE =
  /(?:^|[\s"'&;|(\\/])(?:python[\d.]*|py|pytest|javac?|mvnw?|gradlew?)(?:\.(?:exe|cmd|bat))?(?:["'\s]|$)|\.py\b/i;
const RECORDS_BY_ITSELF = /(?:^|[\s\\/])precedent(?:\.exe)?["']?\s/;
const CELL_ERROR = "application/vnd.code.notebook.error";
const DEBUGGERS = ["debugpy", "python", "java"];

interface DebugMessage {
  event?: string;
  body?: { category?: string; output?: string; reason?: string; threadId?: number; exitCode?: number };
}

/** What `precedent.record` takes. With a command and status 0, the run can resolve a mistake. */
interface Run {
  text: string;
  command?: string;
  status?: number;
  cell?: number;
}

export class Capture implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  private readonly outputs = new WeakMap<vscode.TerminalShellExecution, Promise<string>>();
  private readonly settled = new WeakSet<vscode.Terminal>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    const { window, debug, workspace } = vscode;
    const update = () => this.changed.fire();
    window.terminals.forEach((terminal) => this.awaitShell(terminal));
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      window.onDidStartTerminalShellExecution(({ execution }) => this.started(execution)),
      window.onDidEndTerminalShellExecution((event) => this.ended(event)),
      window.onDidOpenTerminal((terminal) => this.awaitShell(terminal)),
      window.onDidChangeTerminalShellIntegration(update),
      window.onDidChangeActiveTerminal(update),
      workspace.onDidChangeConfiguration(update),
      workspace.onDidChangeNotebookDocument((event) => this.cellsRan(event)),
      ...DEBUGGERS.map((type) =>
        debug.registerDebugAdapterTrackerFactory(type, { createDebugAdapterTracker: (it) => this.track(it) }),
      ),
    );
  }

  /** Why a learner's failures cannot be seen at the moment. */
  obstacle(): string | undefined {
    if (!this.isOn()) return undefined;
    if (
      vscode.extensions.getExtension("formulahendry.code-runner") &&
      !vscode.workspace.getConfiguration("code-runner").get("runInTerminal")
    ) {
      return "The tutor cannot see failures in Code Runner's output panel.";
    }
    const terminal = vscode.window.activeTerminal;
    if (terminal && this.settled.has(terminal) && !terminal.shellIntegration) {
      return "The tutor cannot see failures in this terminal, whose shell has no integration with VS Code (cmd.exe has none).";
    }
    return undefined;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private isOn(): boolean {
    return vscode.workspace.isTrusted && this.server.status?.learner === true;
  }

  private awaitShell(terminal: vscode.Terminal): void {
    setTimeout(() => {
      // A terminal that another extension draws, or that runs a task, is not where the student types commands.
      const isShell =
        !("pty" in terminal.creationOptions) &&
        !vscode.tasks.taskExecutions.length &&
        !terminal.name.startsWith("Run ");
      if (isShell) this.settled.add(terminal);
      this.changed.fire();
    }, SHELL_PATIENCE_MS).unref();
  }

  private started(execution: vscode.TerminalShellExecution): void {
    const command = execution.commandLine.value;
    if (this.isOn() && RUNS_STUDENT_CODE.test(command) && !RECORDS_BY_ITSELF.test(command)) {
      this.outputs.set(execution, tailOf(execution.read()));
    }
  }

  private async ended({ execution, exitCode }: vscode.TerminalShellExecutionEndEvent): Promise<void> {
    const output = await this.outputs.get(execution);
    this.outputs.delete(execution);
    if (output === undefined) return;
    await this.record(
      { text: output, command: execution.commandLine.value, status: exitCode },
      execution.cwd,
    );
  }

  private async cellsRan({ notebook, cellChanges }: vscode.NotebookDocumentChangeEvent): Promise<void> {
    for (const { cell, executionSummary } of this.isOn() ? cellChanges : []) {
      if (executionSummary?.success === undefined || cell.document.languageId !== "python") continue;
      const error = cell.outputs.flatMap(({ items }) => items).find(({ mime }) => mime === CELL_ERROR);
      const { stack } = JSON.parse(error ? Buffer.from(error.data).toString() : "{}") as { stack?: string };
      const status = executionSummary.success ? 0 : 1;
      await this.record({ text: stack ?? "", status, cell: cell.index + 1 }, notebook.uri);
    }
  }

  private track(session: vscode.DebugSession): vscode.DebugAdapterTracker | undefined {
    if (!this.isOn()) return undefined;
    const folder = session.workspaceFolder?.uri;
    let errors = "";
    let status: number | undefined;
    return {
      onDidSendMessage: ({ event, body }: DebugMessage) => {
        if (event === "output" && body?.category === "stderr") {
          errors = (errors + body.output).slice(-KEPT_CHARACTERS);
        } else if (event === "exited") {
          status = body?.exitCode;
        } else if (event === "stopped" && body?.reason === "exception" && session.type !== "java") {
          const record = (trace?: string) => void (trace && this.record({ text: trace }, folder));
          pythonTrace(session, body.threadId).then(record, () => undefined);
        }
      },
      onWillStopSession: () => {
        // In a terminal, the program's output does not pass through here, and it may hold a trace.
        const { program, mainClass, console } = session.configuration as Record<string, string | undefined>;
        const command = program ? `python "${program}"` : `java ${mainClass ?? ""}`;
        const isSeen = console === "internalConsole" || session.configuration.redirectOutput === true;
        void this.record({ text: errors, command, status: isSeen ? status : undefined }, folder);
      },
    };
  }

  private async record(run: Run, place: vscode.Uri | undefined): Promise<void> {
    try {
      await this.server.execute("precedent.record", run, place);
    } catch (error) {
      this.server.log.info(`Nothing was recorded from this run: ${messageOf(error)}`);
    }
  }
}

async function tailOf(chunks: AsyncIterable<string>): Promise<string> {
  let tail = "";
  for await (const chunk of chunks) {
    tail += chunk;
    if (tail.length > 2 * KEPT_CHARACTERS) tail = tail.slice(-KEPT_CHARACTERS);
  }
  return tail;
}

/** The debugger stops at an uncaught exception before Python prints it, and the student may end the run there. */
async function pythonTrace(session: vscode.DebugSession, threadId?: number): Promise<string | undefined> {
  type Exception = { exceptionId: string; description?: string; breakMode: string };
  type Stack = { stackFrames: { name: string; line: number; source?: { path?: string } }[] };
  const exception = (await session.customRequest("exceptionInfo", { threadId })) as Exception;
  if (exception.breakMode !== "unhandled") return undefined;
  const { stackFrames } = (await session.customRequest("stackTrace", { threadId })) as Stack;
  const frames = stackFrames.map(
    ({ source, line, name }) => `  File "${source?.path}", line ${line}, in ${name}\n`,
  );
  return `Traceback (most recent call last):\n${frames.reverse().join("")}${exception.exceptionId}: ${exception.description ?? ""}\n`;
}
