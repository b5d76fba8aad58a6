// The status item, and the menu that it opens.

import * as vscode from "vscode";

import type { Capture } from "./capture";
import type { Features } from "./features";
import type { Feature } from "./protocol";
import type { Server } from "./server";

const MENU: { label: string; command: string; feature?: Feature }[] = [
  { label: "$(calendar) Show the Brief", command: "precedent.showBrief", feature: "brief" },
  { label: "$(layout-sidebar-left) Show the Side Bar", command: "workbench.view.extension.precedent" },
  { label: "$(beaker) Analyze a Change…", command: "precedent.analyzeChange", feature: "apis" },
  { label: "$(type-hierarchy) Show the Map", command: "precedent.showMap", feature: "apis" },
  { label: "$(play) Run with the Tutor", command: "precedent.runFile", feature: "tutor" },
  { label: "$(checklist) Choose Features…", command: "precedent.chooseFeatures" },
  { label: "$(comment) Ask…", command: "precedent.askQuestion" },
  { label: "$(key) Set Up the LLM…", command: "precedent.setUpLlm" },
  { label: "$(output) Show the Log", command: "precedent.showLog" },
  { label: "$(debug-restart) Restart the Server", command: "precedent.restartServer" },
];
const MOST_NOTES = 5;

interface Look {
  text: string;
  tooltip: string;
  command?: string;
  background?: "error" | "warning";
}

export function showStatus(server: Server, capture: Capture, features: Features): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("precedent.status", vscode.StatusBarAlignment.Right, 90);
  item.name = "Precedent";
  const update = () => {
    const { text, tooltip, command, background } = look(server, capture, features);
    item.text = text;
    item.tooltip = tooltip;
    item.command = command ?? "precedent.showMenu";
    item.backgroundColor = background && new vscode.ThemeColor(`statusBarItem.${background}Background`);
    const state = server.status && !server.status.indexing ? "ready" : server.state;
    void vscode.commands.executeCommand("setContext", "precedent.state", state);
    void vscode.commands.executeCommand("setContext", "precedent.learner", server.status?.learner);
  };
  const showMenu = async () => {
    const choice = await vscode.window.showQuickPick(
      MENU.filter(({ feature }) => !feature || features.has(feature)),
      { title: "Precedent" },
    );
    if (choice) await vscode.commands.executeCommand(choice.command);
  };
  update();
  item.show();
  const menu = vscode.commands.registerCommand("precedent.showMenu", showMenu);
  return vscode.Disposable.from(item, menu, server.onStatus(update), capture.onChange(update));
}

function look(server: Server, capture: Capture, features: Features): Look {
  const { state, status } = server;
  const brief = features.has("brief") ? server.brief : undefined;
  if (state === "stopped") {
    const tooltip = "The server is not running. Click to start it.";
    return { text: "$(error) Precedent", tooltip, command: "precedent.restartServer", background: "error" };
  }
  if (!status || status.indexing) {
    return { text: "$(loading~spin) Precedent", tooltip: "Reading the workspace…" };
  }
  const obstacle = capture.obstacle();
  if (obstacle) {
    const tooltip = `${obstacle} Click to run this file with the tutor instead.`;
    return {
      text: "$(play) Run with the tutor",
      tooltip,
      command: "precedent.runFile",
      background: "warning",
    };
  }
  const { findings, notes, learner, indexed } = status;
  const lines = [
    brief && `${brief.text}\n`,
    indexed,
    findings === 1 ? "1 finding" : `${findings || "No"} findings`,
    !vscode.workspace.isTrusted && "Restricted Mode: the code is analysed, and nothing is run.",
    learner && vscode.workspace.isTrusted && "The tutor reads failures from the terminal and the debugger.",
    ...notes.slice(0, MOST_NOTES),
    notes.length > MOST_NOTES && `${notes.length - MOST_NOTES} more notes are in the log.`,
  ];
  const text = `$(${learner ? "mortar-board" : "bookmark"}) Precedent${findings ? ` ${findings}` : ""}${notes.length ? " $(info)" : ""}`;
  const today = brief?.count ? ` $(${brief.urgent ? "bell-dot" : "calendar"}) ${brief.count}` : "";
  return { text: text + today, tooltip: lines.filter(Boolean).join("\n") };
}
