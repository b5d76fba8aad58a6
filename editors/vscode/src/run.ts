// Running a file with the tutor, in a terminal so that the program can read input.

import * as path from "node:path";
import * as vscode from "vscode";

import { findBinary } from "./binary";
import { setUserValue, userSettings } from "./settings";
import type { Server } from "./server";

const ASKED = "askedAboutLearning";

export function isRunnable(document: vscode.TextDocument | undefined): document is vscode.TextDocument {
  return document?.languageId === "python" || document?.languageId === "java";
}

export async function runFile(
  context: vscode.ExtensionContext,
  server: Server,
  uri?: vscode.Uri,
): Promise<void> {
  if (!vscode.workspace.isTrusted) {
    throw new Error("Precedent runs nothing in Restricted Mode. Trust this workspace first.");
  }
  const inView = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].map(
    (editor) => editor?.document,
  );
  const document = uri ? await vscode.workspace.openTextDocument(uri) : inView.find(isRunnable);
  if (!isRunnable(document)) {
    throw new Error("Open a Python or Java file to run.");
  }
  const file = document.isUntitled ? await vscode.workspace.save(document.uri) : document.uri;
  // The program may import other files that have unsaved edits.
  if (!file || !(await vscode.workspace.saveAll())) return;

  const folder = vscode.workspace.getWorkspaceFolder(file);
  const cwd = folder?.uri.fsPath ?? path.dirname(file.fsPath);
  const env = {
    PRECEDENT_LEARNER: String(server.status?.learner ?? false),
    ...(await pythonEnvironment(file)),
  };
  const execution = new vscode.ProcessExecution(
    findBinary(context),
    // VS Code reports a task that soon ends with another status as one that "failed to launch".
    ["run", "--exit-zero", `.${path.sep}${path.relative(cwd, file.fsPath)}`],
    { cwd, env },
  );
  const name = `Run ${path.basename(file.fsPath)}`;
  const task = new vscode.Task(
    { type: "precedent" },
    folder ?? vscode.TaskScope.Global,
    name,
    "Precedent",
    execution,
    [],
  );
  task.presentationOptions = { focus: true, clear: true, echo: false, showReuseMessage: false };
  await vscode.tasks.executeTask(task);
}

/** Asks once, at the first Python or Java file of a workspace that serves no API. */
export function askAboutLearning(context: vscode.ExtensionContext, server: Server): vscode.Disposable {
  const ask = async () => {
    const isSettled =
      context.globalState.get(ASKED) || userSettings().learner !== undefined || server.status?.learner;
    const mayBeHomework = server.status && !server.status.indexing && !server.status.shown.includes("apis");
    if (isSettled || !mayBeHomework || !isRunnable(vscode.window.activeTextEditor?.document)) return;
    void context.globalState.update(ASKED, true);
    const question =
      "Are you learning to program? If so, Precedent reads the failures of your Python and Java runs and tells you when you repeat a mistake. No other output is kept.";
    if ((await vscode.window.showInformationMessage(question, "Yes", "No")) === "Yes") {
      await setUserValue("learner", true);
    }
  };
  return vscode.Disposable.from(server.onStatus(ask), vscode.window.onDidChangeActiveTextEditor(ask));
}

interface PythonExtension {
  environments?: { getActiveEnvironmentPath(file: vscode.Uri): { path: string } };
}

/** A task's terminal activates no environment, so the interpreter chosen in the Python extension is passed on. */
async function pythonEnvironment(file: vscode.Uri): Promise<Record<string, string>> {
  const extension = vscode.extensions.getExtension<PythonExtension | undefined>("ms-python.python");
  const interpreter = (await extension?.activate())?.environments?.getActiveEnvironmentPath(file).path;
  if (!interpreter || !path.isAbsolute(interpreter)) return {};
  const programs = path.dirname(interpreter);
  return { VIRTUAL_ENV: /^(bin|Scripts)$/.test(path.basename(programs)) ? path.dirname(programs) : programs };
}
