// The commands for promises: reading notes, the briefing before a meeting, and correcting a row.

import * as vscode from "vscode";

import type { Row } from "./protocol";
import { type Server, activeFile } from "./server";

/** Saves the notes first, since unsaved text is never remembered. */
export async function readNotes(server: Server, chosen: unknown): Promise<void> {
  const uri = chosen instanceof vscode.Uri ? chosen : activeFile();
  if (!uri) throw new Error("Open a meeting's notes or transcript first.");
  const open = vscode.workspace.textDocuments.find((it) => it.uri.toString() === uri.toString());
  if (open?.isDirty && !open.isUntitled) await open.save();
  await server.execute("precedent.promises.add", {}, uri);
}

export async function briefBeforeMeeting(server: Server): Promise<void> {
  const { people } = await server.execute<{ people: string[] }>("precedent.promises.list");
  if (people.length === 0) {
    throw new Error('Nobody has promised anything yet. Run "Remember the Promises in These Notes".');
  }
  const person = await vscode.window.showQuickPick(people, { title: "Whom Are You Meeting?" });
  if (person) await server.execute("precedent.promises.brief", { person });
}

export async function edit(server: Server, row: Row, key: "due" | "owner"): Promise<void> {
  const typed = await vscode.window.showInputBox({
    ignoreFocusOut: true,
    title: row.label,
    prompt: key === "due" ? "When is it due?" : "Who owes it?",
    placeHolder: key === "due" ? "Friday, 2 Oct or 2026-10-02" : 'A name, or "me"',
  });
  if (typed?.trim()) await server.execute("precedent.promises.mark", { id: row.fact, [key]: typed });
}
