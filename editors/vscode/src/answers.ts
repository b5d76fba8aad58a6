// Questionnaires: a right-click on a form or a folder, and the reason for an edit.

import * as vscode from "vscode";

import { plain } from "./commands";
import { type Server, activeUri } from "./server";

const FORMS = ["xlsx", "xlsm", "docx", "pdf", "csv", "tsv", "md", "txt"];
const LEARN = "Learn from a Folder…";

export async function fillForm(server: Server, clicked: unknown): Promise<void> {
  const form = await chosen(clicked, { title: "Fill In a Questionnaire", filters: { Forms: FORMS } });
  if (!form) return;
  const { summary } = await execute<{ summary: { is_memory_empty: boolean } }>(server, "fill", form);
  if (!summary.is_memory_empty) return;
  const offer =
    "Precedent needs your company's profile, policies, certificates or earlier forms to answer from.";
  if ((await vscode.window.showInformationMessage(offer, LEARN)) && (await learn(server, undefined))) {
    await execute(server, "fill", form);
  }
}

/** False if the user picked nothing. */
export async function learn(server: Server, clicked: unknown): Promise<boolean> {
  const source = await chosen(clicked, { title: "Learn for Questionnaires", canSelectFolders: true });
  if (!source) return false;
  const { notes, expiring } = await execute<{ notes: string[]; expiring: string[] }>(server, "learn", source);
  const remarks = [...expiring, ...notes];
  if (remarks.length > 0) void vscode.window.showWarningMessage(plain(remarks.join(". ")));
  return true;
}

export async function approve(server: Server, argument: { askReason?: boolean }): Promise<void> {
  const reason = argument.askReason
    ? await vscode.window.showInputBox({
        ignoreFocusOut: true,
        title: "Record This Edit",
        prompt: "Why was the answer changed? It may be left empty.",
      })
    : "";
  if (reason !== undefined) await server.execute("precedent.answers.approve", { ...argument, reason });
}

/** A file from outside, such as a download, uses the memory of the folder that is open. */
function execute<T>(server: Server, command: string, file: vscode.Uri): Promise<T> {
  const workspace = vscode.workspace.getWorkspaceFolder(file)?.uri ?? activeUri() ?? file;
  return server.execute<T>(`precedent.answers.${command}`, { paths: [file.fsPath] }, workspace);
}

async function chosen(clicked: unknown, options: vscode.OpenDialogOptions): Promise<vscode.Uri | undefined> {
  return clicked instanceof vscode.Uri ? clicked : (await vscode.window.showOpenDialog(options))?.[0];
}
