// Joins the server to VS Code. The product's logic is all in the server.

import * as vscode from "vscode";

import { offerToAgents } from "./agents";
import * as answers from "./answers";
import { offerInTerminals } from "./binary";
import * as brief from "./brief";
import { Capture } from "./capture";
import * as commands from "./commands";
import { Features } from "./features";
import { setUpLlm } from "./llm";
import * as promises from "./promises";
import type { Row } from "./protocol";
import { askAboutLearning, runFile } from "./run";
import { Server, messageOf } from "./server";
import { showStatus } from "./status";
import { View } from "./views";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  void server.restart();
  offerInTerminals(context);
  const capture = new Capture(server);
  const memory = new View(server, "memory");
  const features = new Features(server);
  const reported = reporter(server);

  const palette: Record<string, (argument: never) => unknown> = {
    chooseFeatures: () => features.choose(),
    showMap: () => server.execute("precedent.map"),
    showBrief: () => brief.show(features),
    explainBrief: () => server.execute("precedent.brief", { why: true }),
    voiceBrief: () => server.execute("precedent.brief", { friendly: true }),
    addCalendar: () => brief.addCalendar(server),
    addDeadline: () => brief.addDeadline(server),
    editProfile: () => brief.editProfile(server),
    doneLine: (row: Row) => brief.act(server, row, "done"),
    acceptLine: (row: Row) => brief.act(server, row, "accept"),
    attendLine: (row: Row) => brief.act(server, row, "attend"),
    dismissLine: (row: Row) => brief.act(server, row, "dismiss"),
    analyzeChange: (row?: Row) => commands.analyzeChange(server, row),
    rememberDependency: (row?: Row) => commands.rememberDependency(server, row),
    runFile: (uri: unknown) => runFile(context, server, uri instanceof vscode.Uri ? uri : undefined),
    fillForm: (uri: unknown) => answers.fillForm(server, uri),
    learnForForms: (uri: unknown) => answers.learn(server, uri),
    readNotes: (uri: unknown) => promises.readNotes(server, uri),
    briefBeforeMeeting: () => promises.briefBeforeMeeting(server),
    confirmPromise: (row: Row) => brief.act(server, row, "confirm"),
    reopenPromise: (row: Row) => brief.act(server, row, "reopen"),
    cancelPromise: (row: Row) => brief.act(server, row, "cancel"),
    setPromiseDate: (row: Row) => promises.edit(server, row, "due"),
    setPromiseOwner: (row: Row) => promises.edit(server, row, "owner"),
    askQuestion: () => commands.askQuestion(server),
    searchMemory: () => commands.searchMemory(memory),
    clearSearch: () => commands.setSearch(memory),
    showRowDetails: (row: Row) => commands.showDetails(server, row),
    forgetRow: (row: Row) => commands.forget(server, row),
    setUpLlm: async () => (await setUpLlm(context.secrets)) && commands.tryLlm(server),
    rescan: () => server.execute("precedent.refresh"),
    restartServer: () => server.restart(),
    showLog: () => server.log.show(),
    showWalkthrough: () => commands.showWalkthrough(`${context.extension.id}#start`),
  };
  server.takenOver.set(
    "precedent.answers.approve",
    reported((argument: { askReason?: boolean }) => answers.approve(server, argument)),
  );
  server.takenOver.set(
    "precedent.promises.add",
    reported(({ uri }: { uri: string }) => promises.readNotes(server, vscode.Uri.parse(uri))),
  );
  server.takenOver.set(
    "precedent.renameOnWire",
    reported((field: { api: string; field: string; uri: string }) => commands.renameOnWire(server, field)),
  );
  server.takenOver.set("precedent.showLocations", commands.showLocations);
  server.takenOver.set(
    "precedent.waive",
    reported((finding: { id: string; uri: string }) => commands.waive(server, finding)),
  );
  server.takenOver.set(
    "precedent.run",
    reported(({ uri }: { uri: string }) => runFile(context, server, vscode.Uri.parse(uri))),
  );

  context.subscriptions.push(
    server,
    capture,
    memory,
    features,
    offerToAgents(context),
    server.onNudge((message) => brief.nudge(features, message)),
    new View(server, "brief"),
    new View(server, "apis"),
    new View(server, "mistakes"),
    new View(server, "promises"),
    showStatus(server, capture, features),
    askAboutLearning(context, server),
    ...Object.entries(palette).map(([name, run]) =>
      vscode.commands.registerCommand(`precedent.${name}`, reported(run)),
    ),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (["path", "llm"].some((key) => change.affectsConfiguration(`precedent.${key}`))) {
        await server.restart();
      } else if (change.affectsConfiguration("precedent")) {
        await server.sendSettings();
      }
    }),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** Shows a failure as its own message, without VS Code's "command resulted in an error" around it. */
function reporter({ log }: Server) {
  return <T>(run: (argument: T) => unknown) =>
    async (argument: T): Promise<void> => {
      try {
        await run(argument);
      } catch (error) {
        const { code } = error as { code?: unknown };
        if (code === -32800 || error instanceof vscode.CancellationError) return;
        // The server logs its own, which have a number.
        if (typeof code !== "number") log.error(messageOf(error));
        void vscode.window.showErrorMessage(commands.plain(messageOf(error)));
      }
    };
}
