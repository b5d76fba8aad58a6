// The palette's commands: each asks for what it needs and passes it to the server.

import * as vscode from "vscode";
import type * as lsp from "vscode-languageclient/node";

import type { Check, Row } from "./protocol";
import { type Server, asRange } from "./server";
import type { View } from "./views";

export async function analyzeChange(server: Server, row?: Row): Promise<void> {
  const change = row?.field
    ? `remove ${row.field.field} from ${row.field.api}`
    : await vscode.window.showInputBox({
        ignoreFocusOut: true,
        title: "Analyze a Change",
        prompt: "Who would it break?",
        placeHolder: "remove description from Course API",
      });
  if (change?.trim()) await server.execute("precedent.analyze", { change });
}

export async function rememberDependency(server: Server, row?: Row): Promise<void> {
  const title = "Remember a Dependency";
  const field = row?.field ?? (await pickField(server, title));
  if (!field) return;
  const app = await vscode.window.showInputBox({
    ignoreFocusOut: true,
    title,
    prompt: `Which application uses ${field.field} of ${field.api}?`,
  });
  if (!app?.trim()) return;
  const { message } = await server.execute<{ message: string }>("precedent.remember", { app, ...field });
  void vscode.window.showInformationMessage(plain(message));
}

export async function waive(server: Server, finding: { id: string; uri: string }): Promise<void> {
  const common = { ignoreFocusOut: true, title: "Waive a Break" };
  const reason = await vscode.window.showInputBox({
    ...common,
    prompt: "Why is it acceptable? This goes into precedent.toml.",
  });
  if (!reason?.trim()) return;
  const expires = await vscode.window.showInputBox({
    ...common,
    prompt: "Its last day. Leave it empty for none.",
    placeHolder: "30 June, or next month",
  });
  if (expires === undefined) return;
  const waiver = { ...finding, reason, expires: expires.trim() || undefined };
  const { message } = await server.execute<{ message: string }>("precedent.waive", waiver);
  void vscode.window.showInformationMessage(plain(message));
}

export async function renameOnWire(
  server: Server,
  field: { api: string; field: string; uri: string },
): Promise<void> {
  const to = await vscode.window.showInputBox({
    ignoreFocusOut: true,
    title: "Rename on the Wire",
    prompt: `The new name of ${field.field}, in ${field.api} and its traced uses`,
  });
  if (!to?.trim()) return;
  const { message, left } = await server.execute<{ message: string; left: unknown[] }>(
    "precedent.renameOnWire",
    { ...field, to },
  );
  // A notification would run the list of what is left into one line.
  const [first = "", ...rest] = message.split("\n");
  if (left.length === 0) void vscode.window.showInformationMessage(plain(first));
  else void vscode.window.showWarningMessage(first, { modal: true, detail: rest.join("\n") });
}

export async function askQuestion(server: Server): Promise<void> {
  const question = await vscode.window.showInputBox({
    ignoreFocusOut: true,
    title: "Ask Precedent",
    prompt: "It answers from what it remembers, with the evidence. Leave it empty for the brief.",
    placeHolder: "who uses the course title?",
  });
  if (question !== undefined) await server.execute("precedent.ask", { question });
}

/** Starts the server with the new settings, and says whether the LLM answers. */
export async function tryLlm(server: Server): Promise<void> {
  await server.restart();
  const { checks } = await server.execute<{ checks: Check[] }>("precedent.doctor");
  const ofLlm = checks.filter((check) => check.name === "llm");
  const fault = ofLlm.find((check) => check.status === "error" || check.status === "warning");
  if (fault) {
    void vscode.window.showWarningMessage(
      plain(`The LLM's settings are saved, but ${fault.message.replace(/\.$/, "")}. ${fault.fix ?? ""}`),
    );
  } else {
    const off = ofLlm.find((check) => check.status === "off");
    void vscode.window.showInformationMessage(
      off ? plain(`No LLM is used here: ${off.message}`) : "The LLM is set up, and answers.",
    );
  }
}

export async function searchMemory(memory: View): Promise<void> {
  const query = await vscode.window.showInputBox({
    ignoreFocusOut: true,
    title: "Search the Memory",
    value: memory.query,
  });
  if (query === undefined) return;
  await setSearch(memory, query.trim() || undefined);
  await vscode.commands.executeCommand("precedent.memory.focus");
}

export async function setSearch(memory: View, query?: string): Promise<void> {
  await vscode.commands.executeCommand("setContext", "precedent.searching", query !== undefined);
  memory.search(query);
}

export async function showDetails(server: Server, { details }: Row): Promise<void> {
  if (details) await server.execute(details.command, details.arguments?.[0] as object);
}

export async function forget(server: Server, row: Row): Promise<void> {
  const detail = `${row.label}\n\nIts history is erased too. This cannot be undone.`;
  if (await vscode.window.showWarningMessage("Forget this?", { modal: true, detail }, "Forget")) {
    const { message } = await server.execute<{ message: string }>("precedent.memory.forget", {
      id: row.fact,
    });
    void vscode.window.showInformationMessage(plain(message));
  }
}

export async function showLocations(lens: {
  uri: string;
  position: lsp.Position;
  locations: lsp.Location[];
}): Promise<void> {
  const locations = lens.locations.map(
    ({ uri, range }) => new vscode.Location(vscode.Uri.parse(uri), asRange(range)),
  );
  const position = new vscode.Position(lens.position.line, lens.position.character);
  await vscode.commands.executeCommand(
    "editor.action.showReferences",
    vscode.Uri.parse(lens.uri),
    position,
    locations,
  );
}

export async function showWalkthrough(id: string): Promise<void> {
  // The first time that VS Code opens its welcome page, it shows its own walkthrough whichever was asked for.
  for (let times = 0; times < 2; times++) {
    await vscode.commands.executeCommand("workbench.action.openWalkthrough", id);
  }
}

/** A notification turns `[text](command:…)` into a link, and these texts quote the user's code. */
export function plain(text: string): string {
  return text.replaceAll("](", "] (");
}

async function pickField(server: Server, title: string): Promise<Row["field"]> {
  const all = (rows: Row[]): Row[] => rows.flatMap((row) => [row, ...all(row.children ?? [])]);
  const { rows } = await server.execute<{ rows: Row[] }>("precedent.view", { view: "apis" });
  const fields = new Map(
    all(rows).flatMap(({ field }) => (field ? [[JSON.stringify(field), field] as const] : [])),
  );
  const items = [...fields.values()].map((field) => ({ label: field.field, description: field.api, field }));
  const other = {
    label: "Another Field…",
    description: "of an API whose code is elsewhere",
    field: undefined,
  };
  const options = { title, placeHolder: "The field that is used", matchOnDescription: true };
  const picked = items.length === 0 ? other : await vscode.window.showQuickPick([...items, other], options);
  return picked && (picked.field ?? typeField(title));
}

async function typeField(title: string): Promise<Row["field"]> {
  const ask = async (prompt: string) =>
    (await vscode.window.showInputBox({ ignoreFocusOut: true, title, prompt }))?.trim();
  const api = await ask("What is the API called?");
  const field = api && (await ask(`Which field of ${api} is used?`));
  return api && field ? { api, field } : undefined;
}
