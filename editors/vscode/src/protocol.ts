// What the server adds to the Language Server Protocol. docs/protocol.md describes it.

import type { Command, Location } from "vscode-languageclient/node";

export const FEATURES = ["apis", "tutor", "promises", "answers", "brief"] as const;
export type Feature = (typeof FEATURES)[number];

export interface Status {
  indexing: boolean;
  findings: number;
  notes: string[];
  learner: boolean;
  /** The features that have something for this person here, or that the settings ask for. */
  shown: Feature[];
  off: Feature[];
  indexed: string;
}

export interface Brief {
  count: number;
  urgent: boolean;
  first: string | null;
  text: string;
}

export interface Check {
  name: string;
  status: "ok" | "off" | "warning" | "error";
  message: string;
  fix: string | null;
}

export type ViewName = "brief" | "apis" | "mistakes" | "promises" | "memory";

export interface Row {
  label: string;
  description?: string;
  tooltip?: string;
  /** The name of a codicon. */
  icon?: string;
  location?: Location;
  /** Opens a page about the row. */
  details?: Command;
  /** What can be done about it, each titled with one word. */
  actions?: Command[];
  /** The id by which it can be forgotten. */
  fact?: string;
  field?: { api: string; field: string };
  expanded?: boolean;
  children?: Row[];
}
