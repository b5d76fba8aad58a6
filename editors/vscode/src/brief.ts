// The brief's commands, and its one notification a day.

import * as vscode from "vscode";

import { plain } from "./commands";
import type { Features } from "./features";
import type { Row } from "./protocol";
import type { Server } from "./server";
import { setUserValue } from "./settings";

export async function show(features: Features): Promise<void> {
  await features.reveal("brief");
  await vscode.commands.executeCommand("precedent.brief.focus");
}

export async function nudge(features: Features, message: string): Promise<void> {
  const [open, stop] = ["Show the Brief", "Turn Off"];
  const choice = await vscode.window.showInformationMessage(plain(message), open, stop);
  if (choice === open) await show(features);
  if (choice === stop) await setUserValue("notify", false);
}

/** Runs the row's action of that title. */
export async function act(server: Server, row: Row, title: string): Promise<void> {
  const action = row.actions?.find((action) => action.title === title);
  if (action) await server.execute(action.command, action.arguments?.[0] as object);
}

export async function addCalendar(server: Server): Promise<void> {
  const title = "Add a Calendar";
  const [feed, file] = [
    { label: "$(link) A Feed…", detail: "The address that Canvas, Moodle, Google or Outlook gives you" },
    { label: "$(file) A File…", detail: "An exported .ics file" },
  ];
  const from = await vscode.window.showQuickPick([feed, file], { title });
  const source = from && (await (from === feed ? askForAddress(title) : askForFile(title)));
  if (!source?.trim()) return;
  const use = await vscode.window.showQuickPick(
    [
      { label: "My own", detail: "Its deadlines and events are mine", optional: false },
      { label: "Optional", detail: "A campus, club or meetup calendar to suggest from", optional: true },
    ],
    { title, ignoreFocusOut: true },
  );
  if (use) await report(server, "precedent.calendar.add", { source, optional: use.optional });
}

export async function addDeadline(server: Server): Promise<void> {
  const text = await vscode.window.showInputBox({
    ignoreFocusOut: true,
    title: "Add a Deadline",
    prompt: "What is due, and when?",
    placeHolder: "Essay by Friday 5pm",
  });
  if (text?.trim()) await report(server, "precedent.calendar.deadline", { text });
}

export async function editProfile(server: Server): Promise<void> {
  const title = "Edit Your Interests";
  const choice = await vscode.window.showQuickPick(
    [
      { label: "Add interests", change: "interest" },
      { label: "Add clubs", change: "club" },
      { label: "Never suggest", change: "avoid" },
      { label: "Suggest again", description: "although you seemed to avoid it", change: "allow" },
      { label: "Take back", description: "something that you stated", change: "remove" },
      { label: "Forget", description: "all that was observed about it", change: "forget" },
    ],
    { title },
  );
  if (!choice) return;
  const names = await vscode.window.showInputBox({
    ignoreFocusOut: true,
    title: choice.label,
    placeHolder: "music, machine learning",
  });
  if (names?.trim()) await report(server, "precedent.profile", { change: choice.change, names: [names] });
}

async function report(server: Server, command: string, argument: object): Promise<void> {
  const { message } = await server.execute<{ message: string }>(command, argument);
  void vscode.window.showInformationMessage(plain(message));
}

function askForAddress(title: string): Thenable<string | undefined> {
  const prompt = "The feed's address. It holds a private token, so it is not shown.";
  return vscode.window.showInputBox({ title, prompt, password: true, ignoreFocusOut: true });
}

async function askForFile(title: string): Promise<string | undefined> {
  return (await vscode.window.showOpenDialog({ title, filters: { iCalendar: ["ics", "ical"] } }))?.[0]
    ?.fsPath;
}
