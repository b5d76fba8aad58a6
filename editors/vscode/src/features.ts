// Which views and commands this person sees: those that have something for them, and those that they ask for.

import * as vscode from "vscode";

import { FEATURES, type Feature } from "./protocol";
import type { Server } from "./server";
import { setUserValue } from "./settings";

const CHOICES: Record<Feature, [label: string, detail: string]> = {
  apis: ["APIs", "Who depends on each endpoint and field"],
  tutor: ["Tutor", "Hints from your own earlier mistakes"],
  promises: ["Promises", "Who owes what by when, from notes and TODOs"],
  answers: ["Questionnaires", "Forms filled in from your own documents"],
  brief: ["Brief", "What needs you today, from your calendars"],
};

export class Features implements vscode.Disposable {
  /** Until the window closes. */
  private readonly asked = new Set<Feature>();
  private readonly subscription: vscode.Disposable;
  /** Kept while the server restarts, so that no view flickers. */
  private shown: Feature[] = [];
  private off: Feature[] = [];

  constructor(server: Server) {
    this.subscription = server.onStatus(() => {
      if (server.status && !server.status.indexing) ({ shown: this.shown, off: this.off } = server.status);
      void this.update();
    });
    void this.update();
  }

  has(feature: Feature): boolean {
    return this.shown.includes(feature) || (this.asked.has(feature) && !this.off.includes(feature));
  }

  async reveal(feature: Feature): Promise<void> {
    this.asked.add(feature);
    await this.update();
  }

  async choose(): Promise<void> {
    const items = FEATURES.map((name) => {
      const [label, detail] = CHOICES[name];
      return { name, label, detail, picked: this.has(name) };
    });
    const options = { title: "Choose Features", canPickMany: true, ignoreFocusOut: true } as const;
    const chosen = await vscode.window.showQuickPick(items, options);
    for (const item of items) {
      if (chosen && chosen.includes(item) !== item.picked) {
        await setUserValue(`features.${item.name}`, item.picked ? "off" : "on");
        if (!item.picked) await this.reveal(item.name);
      }
    }
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private async update(): Promise<void> {
    const set = (key: string, value: boolean) =>
      vscode.commands.executeCommand("setContext", `precedent.${key}`, value);
    await Promise.all([
      set(
        "has.any",
        FEATURES.some((name) => this.has(name)),
      ),
      ...FEATURES.flatMap((name) => [
        set(`has.${name}`, this.has(name)),
        set(`off.${name}`, this.off.includes(name)),
      ]),
    ]);
  }
}
