// What users do with the installed .vsix, in real VS Code. Run it through tests/editors.
// STORIES=text runs only those whose names hold that text.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { createVSIX } from "@vscode/vsce";

import { Workbench, write } from "./workbench.mjs";

const extension = fileURLToPath(new URL("..", import.meta.url));
const vsix = path.join(extension, `precedent-${process.platform}-${process.arch}.vsix`);
const campus = path.join(extension, "../../examples/campus");
const STATUS = "#precedent\\.precedent\\.precedent\\.status";
const NOTICE = ".notification-list-item";

const LAB1 = 'marks = [70, 82, int(input("Third mark: "))]\nprint("The last mark is", marks[len(marks)])\n';

/** Opens a copy of the example at its `Course.java`. */
async function openCampus(open, scratch, options) {
  const folder = path.join(scratch, "campus");
  fs.cpSync(campus, folder, { recursive: true });
  const file = fs.readdirSync(folder, { recursive: true }).find((name) => name.endsWith("/Course.java"));
  const code = await open({ folder, file, settings: { "precedent.learner": false }, ...options });
  await code.see(".codelens-decoration", "E-Learning App");
  return code;
}

async function removeDescription(code) {
  await code.select("String description");
  await code.page.keyboard.press("Control+Shift+K");
  await code.see(".squiggly-warning");
  await code.page.keyboard.press("Control+Home");
  await code.page.keyboard.press("Alt+F8");
  await code.see(".marker-widget", "E-Learning App depends on description");
}

/** An OpenAI-compatible service on loopback that refuses every request, and notes the keys that it was sent. */
async function refusingService() {
  const keys = [];
  const server = http.createServer((request, response) => {
    keys.push(request.headers.authorization);
    response.writeHead(401).end("{}");
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { keys, url: `http://127.0.0.1:${server.address().port}/v1` };
}

/** Packs an extension of one file, since there is no gallery to get the real one from. */
async function standIn(scratch, name, manifest, [file, text]) {
  const [cwd, packagePath] = [path.join(scratch, name), path.join(scratch, `${name}.vsix`)];
  const common = { name, publisher: "test", version: "1.0.0", engines: { vscode: "^1.93.0" }, files: [file] };
  write(path.join(cwd, "package.json"), JSON.stringify({ ...common, ...manifest }));
  write(path.join(cwd, file), text);
  await createVSIX({
    cwd,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
  });
  return packagePath;
}

/** The Python extension's debugger is debugpy behind this type. */
function pythonDebugger(scratch) {
  const debuggers = [{ type: "debugpy", label: "debugpy", runtime: "python3", program: "adapter.py" }];
  const adapter = `import runpy\nrunpy.run_path("${process.env.DEBUGPY}/adapter", run_name="__main__")\n`;
  return standIn(scratch, "debugger", { contributes: { debuggers } }, ["adapter.py", adapter]);
}

/** A notebook kernel in which the last line of any cell fails, in IPython's words. */
function failingKernel(scratch) {
  const main = `const vscode = require("vscode");
    const kernel = vscode.notebooks.createNotebookController("failing", "jupyter-notebook", "Failing");
    kernel.executeHandler = async ([cell]) => {
      const [run, lines] = [kernel.createNotebookCellExecution(cell), cell.document.getText().split("\\n")];
      const stack = ["IndexError      Traceback (most recent call last)", "Cell In[1], line " + lines.length,
        "----> " + lines.length + " " + lines.at(-1), "", "IndexError: list index out of range"].join("\\n");
      run.start();
      const error = vscode.NotebookCellOutputItem.error({ name: "IndexError", message: "", stack });
      await run.replaceOutput(new vscode.NotebookCellOutput([error]));
      run.end(false);
    };`;
  const manifest = { main: "main.js", activationEvents: ["onNotebook:jupyter-notebook"] };
  return standIn(scratch, "kernel", manifest, ["main.js", main]);
}

const stories = {
  async "be told once of a deadline, mark it done, and accept a suggestion"(open, scratch) {
    const folder = path.join(scratch, "term");
    const day = new Date(Date.now() + 2 * 86_400_000).toISOString().slice(0, 10).replaceAll("-", "");
    const event = ["UID:1", "SUMMARY:Jazz night", `DTSTART:${day}T190000`, "LOCATION:Union Hall"];
    const lines = ["BEGIN:VCALENDAR", "BEGIN:VEVENT", ...event, "END:VEVENT", "END:VCALENDAR"];
    write(path.join(folder, "notes.txt"), "Nothing here starts a language server.\n");
    write(path.join(scratch, "Campus.ics"), lines.join("\r\n"));
    const code = await open({ folder, file: "notes.txt" });
    await code.see(`${STATUS} .codicon-bookmark`);
    await code.command("Precedent: Choose Features");
    await code.click(".quick-input-list .monaco-list-row", "What needs you today");
    await code.see(".quick-input-widget", "1 Selected");
    await code.screenshot("features");
    await code.click(".quick-input-widget .monaco-button", "OK");
    await code.command("Precedent: Add a Deadline");
    await code.answer("What is due", "Essay by tomorrow 5pm");
    await code.see(STATUS, /Precedent\s+1/);
    await code.click(`${NOTICE} .monaco-button`, "Show the Brief");
    await code.row("due tomorrow at 17:00");
    await (await code.see(STATUS)).hover();
    await code.see(".monaco-hover", /Essay: due tomorrow at 17:00[^]*No findings/);
    await code.screenshot("status");

    execFileSync(code.binary(), ["calendar", "add", "--optional", "Campus.ics"], {
      cwd: scratch,
      env: code.env,
    });
    await code.command("Precedent: Edit Your Interests");
    await code.choose("Add interests");
    await code.answer("Add interests", "music");
    await code.row("interested in music");
    await code.screenshot("brief");
    await code.clickRowButton("due tomorrow", "Mark as Done");
    await code.seeNo(".sidebar .monaco-list-row", "due tomorrow");
    await code.clickRowButton("Jazz night", "Accept");
    await code.row("Planned");
  },

  async "remove a field, see the warning, read the explanation, restore it, and waive it"(open, scratch) {
    const code = await openCampus(open, scratch);
    await code.command("View: Show Precedent");
    await code.row("E-Learning App");
    await code.screenshot("apis");
    // VS Code refreshes lenses only in the editor that has the focus.
    await code.click(".view-line", "package");
    await code.click(".codelens-decoration a", "E-Learning App");
    await code.see(".reference-zone-widget", ".py");
    await code.page.keyboard.press("Escape");

    await removeDescription(code);
    await code.see(STATUS, "Precedent 1");
    await code.row("depends on description");
    await code.screenshot("warning");
    await code.page.keyboard.press("Escape");
    await code.act("Explain");
    assert.match(await code.readPage("E-Learning App"), /description[^]*\.py/);
    await code.screenshot("explanation");

    await code.click(".view-line", "package");
    await code.page.keyboard.press("Alt+F8");
    await code.page.keyboard.press("Escape");
    await code.act("Restore");
    await code.see(".view-line", /String.description/);
    await code.seeNo(".squiggly-warning");

    await code.page.keyboard.press("Control+Z");
    await code.see(".squiggly-warning");
    await code.act("Waive");
    await code.see(".quick-input-widget", "Why is it acceptable?");
    await code.screenshot("waive");
    await code.answer("Why is it acceptable?", "the app is retired");
    await code.answer("Its last day", "30 June 2099");
    await code.see(NOTICE, "for E-Learning App until 2099-06-30");
    await code.seeNo(".squiggly-warning");
    assert.match(
      fs.readFileSync(path.join(scratch, "campus/precedent.toml"), "utf8"),
      /reason = "the app is retired"\nexpires = 2099-06-30/,
    );
  },

  async "go from a URL and a key to their API, complete both, rename on the wire, and see the map"(
    open,
    scratch,
  ) {
    const code = await openCampus(open, scratch);
    await code.command("View: Show Precedent");
    await code.see(".pane-header", "APIs");
    for (const view of ["Brief", "Mistakes", "Promises"]) await code.seeNo(".pane-header", view);
    await (await code.see(STATUS)).hover();
    const tooltip = await (await code.see(".monaco-hover", "2 applications with 2 endpoints")).innerText();
    assert.doesNotMatch(tooltip, /calendar/i);
    await code.openPalette();
    await (await code.see(".quick-input-box input")).fill(">Precedent: ");
    await code.see(".quick-input-list .monaco-list-row", "Analyze a Change");
    await code.seeNo(".quick-input-list .monaco-list-row", /Calendar|Questionnaire|Tutor/);
    await code.screenshot("palette");
    await code.choose("#get courses id", "GET /courses/{id}");
    await code.see(".tab.active", "CourseController.java");

    await code.openFile("client.py");
    await code.select("courses/");
    await code.command("Show or Focus Hover");
    await code.see(".monaco-hover", "GET /courses/{id}");
    await code.page.keyboard.press("Escape");
    await code.page.keyboard.press("F12");
    await code.see(".tab.active", "CourseController.java");
    await code.openFile("client.py");
    await code.page.keyboard.press("Control+End");
    await code.page.keyboard.type('\nfetch("/coursse")');
    await code.see(".squiggly-info");
    await code.page.keyboard.type('\nfetch("/c');
    await code.page.keyboard.press("Control+Space");
    await code.see(".suggest-widget .monaco-list-row", "courses/{id}");
    await code.page.keyboard.press("Escape");
    await code.page.keyboard.press("Alt+F8");
    await code.see(".marker-widget", "Did you mean GET /courses?");
    await code.page.keyboard.press("Escape");
    await code.command("File: Revert File");

    await code.openFile("catalog.py");
    await code.select("description");
    await code.page.keyboard.press("F12");
    await code.see(".tab.active", "Course.java");
    await code.command("Show or Focus Hover");
    await code.see(".monaco-hover", "E-Learning App");
    await code.screenshot("hover");
    await code.click(".monaco-hover a", "catalog.py");
    await code.see(".tab.active", "catalog.py");
    await code.select("description");
    await code.page.keyboard.type("cr");
    await code.page.keyboard.press("Control+Space");
    await code.see(".suggest-widget .monaco-list-row", /credits.*Course/);
    await code.screenshot("completion");
    await code.page.keyboard.press("Escape");
    await code.command("File: Revert File");

    await code.openFile("Course.java");
    await code.select("description");
    await code.act("on the wire");
    await code.answer("The new name of", "summary");
    await code.see(NOTICE, "Renamed Course.description to summary on the wire, in 2 files");
    await code.openFile("catalog.py");
    await code.see(".view-line", 'course["summary"]');
    await code.command("Precedent: Show the Map");
    await code.readPage(/E-Learning App[^]*Course API/);
    await code.seePicture();
    await code.screenshot("map");
    await code.command("Precedent: Show the Log");
    await code.see(".output-view .view-line", /Precedent.\d+\.\d+/);
    await code.see(".output-view .view-line", "campus");

    await code.openFile("Course.java");
    await code.see(".codelens-decoration", "E-Learning App");
    write(code.machineSettings, JSON.stringify({ "precedent.lenses": false }));
    await code.seeNo(".codelens-decoration", "E-Learning App");
    write(code.machineSettings, JSON.stringify({ "precedent.enabled": false }));
    await code.seeNo(".sidebar .monaco-list-row", "Course API");
  },

  async "an agent is offered Precedent's tools"(open, scratch) {
    const settings = { "chat.disableAIFeatures": false, "chat.mcp.gallery.enabled": false };
    const code = await openCampus(open, scratch, { settings });
    await code.command("MCP: List Servers");
    await code.choose("Precedent");
    await code.choose("Start Server");
    await code.command("MCP: List Servers");
    await code.choose("Precedent");
    await code.choose("Show Output");
    await code.see(".output-view .view-line", /Discovered.6.tools/);
  },

  async "remember a dependency, find it, forget it, and give the key only to its own service"(open, scratch) {
    const code = await openCampus(open, scratch);
    await code.command("Precedent: Remember a Dependency");
    await code.choose("title");
    await code.answer("Which application", "Mobile App");
    await code.see(NOTICE, "Mobile App");
    await code.command("Precedent: Analyze a Change");
    await code.answer("Who would it break?", "drop title from course api");
    await code.readPage("Mobile App");
    await code.command("View: Show Precedent");
    await code.command("Notifications: Clear All Notifications");
    await code.screenshot("analysis");

    await code.command("Precedent: Search the Memory");
    await code.answer("Search the Memory", "mobile uses");
    await code.see(".pane-header", "mobile uses");
    await code.clickRowButton(/^Mobile App.*title/, "Show Details");
    await code.readPage("Timeline");
    await code.screenshot("memory");
    const forgotten = await (await code.row(/^Mobile App.*title/)).locator(".label-name").innerText();
    await code.clickRowButton(forgotten, "Forget");
    await code.click(".monaco-dialog-box .monaco-button", "Forget");
    await code.see(NOTICE, "Forgot");
    // A page that loads again takes the focus, which would close the palette.
    await code.command("View: Close All Editors");
    await code.seeNo(".sidebar .monaco-list-row", forgotten);

    const [chosen, other] = [await refusingService(), await refusingService()];
    const ask = async (service) => {
      await code.command("Precedent: Ask");
      await code.answer("Ask Precedent", "who uses the description?");
      await code.until(() => service.keys.length);
      return service.keys[0];
    };
    await code.command("Precedent: Set Up the LLM");
    await code.choose("Another server");
    await code.answer("base URL", chosen.url);
    await code.answer("model's name", "small");
    await code.answer("API key", "key-for-the-test");
    await code.see(NOTICE, "settings are saved, but");
    chosen.keys.length = 0;
    assert.equal(await ask(chosen), "Bearer key-for-the-test");
    await code.readPage("best evidence");
    await code.command("View: Close All Editors");
    const [settings, server] = [fs.readFileSync(code.machineSettings, "utf8"), code.serverProcess()];
    assert.doesNotMatch(settings, /key-for-the-test/);
    write(code.machineSettings, settings.replace(chosen.url, other.url));
    await code.until(() => ![undefined, server].includes(code.serverProcess()));
    assert.equal(await ask(other), undefined);
  },

  async "fail a run in the terminal, type the mistake again and see the hint"(open, scratch) {
    const folder = path.join(scratch, "homework");
    write(path.join(folder, "lab1.py"), LAB1);
    write(path.join(folder, "lab2.py"), 'names = ["Ada", "Grace", "Alan"]\n');
    write(path.join(folder, "lab3.py"), 'age = input("Age: ")\nprint(age + 1)\n');
    write(path.join(folder, "lab4.py"), 'ages = {"Ada": 36}\nfor name in ages:\n    del ages[name]\n');
    const launch = {
      name: "Debug",
      type: "debugpy",
      request: "launch",
      program: "${file}",
      console: "internalConsole",
    };
    write(path.join(folder, ".vscode/launch.json"), JSON.stringify({ configurations: [launch] }));
    const code = await open({ folder, file: "lab1.py", extensions: [vsix, await pythonDebugger(scratch)] });
    await code.see(NOTICE, "Are you learning to program?");
    await code.screenshot("question");
    await code.click(`${NOTICE} .monaco-button`, "Yes");
    await code.see(`${STATUS} .codicon-mortar-board`);

    await code.command("View: Show Precedent");
    await code.see(".pane-header", "Mistakes");
    await code.seeNo(".pane-header", "APIs");
    await code.command("Terminal: Create New Terminal");
    await code.see(".terminal-command-decoration");
    await code.typeInTerminal("python3 lab1.py");
    await code.see(".xterm-rows", "Third mark:");
    await code.typeInTerminal("98765");
    await code.row("lab1.py");
    await code.openFile("lab2.py");
    await code.page.keyboard.press("Control+End");
    await code.page.keyboard.type("winner = names[len(names)]\n");
    await code.see(".squiggly-info");
    await code.select("len(names)");
    await code.command("Show or Focus Hover");
    await code.see(".monaco-hover", "Same slip as in lab1.py");
    await code.seeNo(".monaco-hover", "Positions count from 0");
    await code.screenshot("hint");
    await code.page.keyboard.press("Escape");
    await code.act("Next hint");
    await code.readPage("Positions count from 0");
    await code.screenshot("next-hint");
    await code.command("View: Close Editor");
    const remembered = execFileSync(code.binary(), ["memory", "export"], {
      cwd: folder,
      env: code.env,
      encoding: "utf8",
    });
    assert.match(remembered, /IndexError/);
    assert.doesNotMatch(remembered, /98765/);
    await code.command("Terminal: Focus on Terminal View");
    await code.typeInTerminal("precedent tutor progress");
    await code.see(".xterm-rows", /index-past-end\s+python\s+active/);

    await code.openFile("lab3.py");
    await code.click(".codelens-decoration a", "Run");
    await code.see(".xterm-rows", "Age:");
    await code.typeInTerminal("20");
    await code.see(".xterm-rows", /age. is the text ..20/);
    await code.seeNo(".xterm-rows", /failed to launch|exit code|Limits/);
    await code.row("lab3.py");
    await code.screenshot("run");

    write(path.join(folder, "lab1.py"), LAB1.replace("len(marks)", "-1"));
    await code.command("Terminal: Create New Terminal");
    await code.see(".terminal-command-decoration");
    await code.typeInTerminal("python3 lab1.py");
    await code.see(".xterm-rows", "Third mark:");
    await code.typeInTerminal("60");
    await code.see(NOTICE, "Resolved");
    await code.screenshot("resolved");

    await code.openFile("lab4.py");
    await code.command("Debug: Start Debugging");
    await code.see(".exception-widget", "RuntimeError");
    await code.page.keyboard.press("Shift+F5");
    await code.command("View: Show Precedent");
    await code.row("lab4.py");

    await code.command("Create New Terminal (With Profile)");
    await code.choose("plain");
    await code.see(STATUS, "Run with the tutor");
    await code.screenshot("no-capture");
  },

  async "get a hint in a notebook's cell, and have its failure remembered"(open, scratch) {
    const folder = path.join(scratch, "data");
    const cell = (source) => ({
      cell_type: "code",
      metadata: {},
      outputs: [],
      execution_count: null,
      source,
    });
    const cells = [cell("marks = [40, 90]"), cell("print('The last')\nprint(marks[len(marks)])")];
    const metadata = { language_info: { name: "python" } };
    write(
      path.join(folder, "lab.ipynb"),
      JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 2 }),
    );
    write(path.join(folder, "notes.txt"), "Week 3\n");
    const extensions = [vsix, await failingKernel(scratch)];
    const code = await open({
      folder,
      file: "notes.txt",
      extensions,
      settings: { "precedent.learner": true },
    });
    await code.see(`${STATUS} .codicon-mortar-board`);
    await code.openPalette();
    await code.choose("lab.ipynb");
    await code.see(".squiggly-info");
    await code.click(".cell-editor-part .view-line", "len(marks)");
    await code.click(".focused .run-button-container .codicon-notebook-execute");
    await code.command("View: Show Precedent");
    await code.row("lab.ipynb");
    await code.screenshot("notebook");
  },

  async "right-click a form, review its answers, and write them back"(open, scratch) {
    const folder = path.join(scratch, "bids");
    write(path.join(folder, "profile.md"), "Legal name: Harrow Lane Ltd\nEmployees: 46\n");
    write(path.join(folder, "form.csv"), "Question,Answer\nHeadcount,\nDo you offer escrow?,\n");
    const code = await open({ folder, file: "profile.md", settings: { "precedent.learner": false } });
    await code.see(`${STATUS} .codicon-bookmark`);
    for (const [file, entry, notice] of [
      ["profile.md", "Learn for Questionnaires", "Learnt from 1 file"],
      ["form.csv", "Fill In This Questionnaire", "1 filled"],
    ]) {
      await code.rightClick(file, entry);
      await code.see(NOTICE, notice);
    }
    await code.see(".codelens-decoration", "1 filled, 1 gap");
    await code.screenshot("filled");
    await code.command("Notifications: Clear All Notifications");
    await code.select("Headcount");
    await code.command("Show or Focus Hover");
    await code.see(".monaco-hover", /Employees: 46.*profile.md/);
    await code.screenshot("evidence");
    await code.page.keyboard.press("Escape");
    await code.select("46");
    await code.page.keyboard.type("47");
    await code.see(".codelens-decoration", "Record this edit");
    await code.screenshot("review");
    await code.act("Record this edit");
    await code.answer("Why was the answer changed?", "one has joined");
    await code.see(".codelens-decoration", "Approved");
    await code.page.keyboard.press("Control+Home");
    await code.click(".codelens-decoration a", "Write the answers");
    await code.see(NOTICE, "Wrote 1 answer");
    assert.match(fs.readFileSync(path.join(folder, "form.filled.csv"), "utf8"), /Headcount,47/);
  },

  async "remember a meeting's promises, confirm one, close one, and be briefed"(open, scratch) {
    const folder = path.join(scratch, "notes");
    write(
      path.join(folder, "sync.md"),
      "# Sync, 2020-09-29\n\n- Dana: I'll send the deck by Friday.\n- Bo: If legal agrees, I'll publish the post.\n",
    );
    const code = await open({ folder, file: "sync.md" });
    await code.see(`${STATUS} .codicon-bookmark`);
    await code.select("send the deck");
    await code.act("Remember the promises in these notes");
    await code.see(NOTICE, "Dana promised to send the deck by 2 Oct 2020");
    await code.see(".squiggly-warning");
    await code.see(".monaco-editor .view-line", /Friday.*Fri.2.Oct.2020/);
    await code.command("Focus on Promises View");
    await code.row("Unconfirmed");
    await code.screenshot("promises");
    await code.clickRowButton("publish the post", "Confirm");
    await code.seeNo(".sidebar .monaco-list-row", "Unconfirmed");
    await code.rightClick(/^publish the post/, "Set the Due Date");
    await code.answer("When is it due?", "3 March 2099");
    await code.row("Bo · 3 Mar 2099");
    await code.clickRowButton("Dana · 2 Oct", "Mark as Done");
    await code.seeNo(".squiggly-warning");
    await code.command("Precedent: Brief Me Before a Meeting");
    await code.choose("Dana");
    await code.readPage("1 kept");
  },

  async "run the rest of the palette, and never be shown the previous answer"(open, scratch) {
    const folder = path.join(scratch, "campus");
    write(path.join(folder, "sync.md"), "# Sync, 2020-09-29\n\n- Dana: I'll send the deck by Friday.\n");
    write(path.join(folder, "company/profile.md"), "Employees: 46\n");
    write(path.join(folder, "form.csv"), "Question,Answer\nHeadcount,\nDo you offer escrow?,\n");
    write(path.join(folder, "lab.py"), 'print("Two" + 2)\n');
    write(path.join(folder, "term.ics"), "BEGIN:VCALENDAR\r\nX-WR-CALNAME:Term\r\nEND:VCALENDAR\r\n");
    const settings = {
      "precedent.learner": false,
      "precedent.features.tutor": "on",
      "precedent.features.answers": "on",
    };
    const code = await openCampus(open, scratch, { settings });
    const page = async (text) => {
      await code.readPage(text);
      await code.command("View: Close All Editors");
    };
    for (const field of ["description", "title"]) {
      await code.command("Precedent: Analyze a Change");
      await code.answer("Who would it break?", `remove ${field} from Course API`);
      await page(`remove ${field}`);
      await code.command("Precedent: Ask");
      await code.answer("Ask Precedent", `who uses the ${field}?`);
      await page(`App uses ${field} from`);
    }

    await code.openFile("sync.md");
    await code.command("Precedent: Remember the Promises in These Notes");
    await code.see(NOTICE, "Dana promised to send the deck");
    await code.command("Focus on Promises View");
    await (await code.row("Dana · 2 Oct")).hover();
    await code.click(".pane-header .action-label[aria-label^='Remember the Promises']");
    await code.see(NOTICE, "These notes add nothing");

    await code.command("Precedent: Add a Calendar");
    await code.choose("A File");
    await code.pickPath("Add a Calendar", path.join(folder, "term.ics"));
    await code.choose("My own");
    await code.see(NOTICE, "Added Term");
    await code.command("Precedent: Show the Brief");
    await code.row("overdue");
    await code.command("Precedent: Why These Suggestions?");
    await page("send the deck");
    await code.command("Precedent: Tell Me My Day");
    await page("plain brief");

    await code.command("Precedent: Search the Memory");
    await code.answer("Search the Memory", "deck");
    await code.see(".pane-header", "deck");
    await code.command("Precedent: Clear the Search");
    await code.seeNo(".pane-header", "deck");

    await code.command("Precedent: Learn for Questionnaires");
    await code.pickPath("Learn for Questionnaires", path.join(folder, "company"));
    await code.see(NOTICE, "Learnt from 1 file");
    await code.command("Precedent: Fill In This Questionnaire");
    await code.pickPath("Fill In a Questionnaire", path.join(folder, "form.csv"));
    await code.see(".codelens-decoration", "1 filled, 1 gap");

    await code.openFile("lab.py");
    await code.command("Precedent: Run with the Tutor");
    await code.row("lab.py");
    await code.command("Precedent: Show the Log");
    await code.see(".output-view");
    const server = code.serverProcess();
    await code.command("Precedent: Restart the Server");
    await code.until(() => ![undefined, server].includes(code.serverProcess()));
    write(path.join(folder, "later.py"), "# TODO(bo, 2020-10-01): drop the shim\n");
    await code.command("Precedent: Scan the Workspace Again");
    await code.command("Focus on Promises View");
    await code.row("drop the shim");
    assert.equal(await code.page.locator(`${NOTICE} .codicon-error`).count(), 0);
  },

  async "an untrusted workspace is analysed, and can neither run code nor choose the program"(open, scratch) {
    write(
      path.join(scratch, "campus/.vscode/settings.json"),
      JSON.stringify({ "precedent.path": "/nowhere" }),
    );
    write(path.join(scratch, "campus/lab1.py"), LAB1);
    const code = await openCampus(open, scratch, { trusted: false, settings: { "precedent.learner": true } });
    await code.see(".statusbar-item", "Restricted Mode");
    await removeDescription(code);
    await code.openFile("lab1.py");
    await code.click(STATUS);
    await code.choose("Run with the Tutor");
    await code.see(NOTICE, "runs nothing in Restricted Mode");
  },

  async "when the server is missing or dies, it says what to do"(open, scratch) {
    const folder = path.join(scratch, "empty");
    write(path.join(folder, "hello.js"), "console.log('hello');\n");
    const code = await open({
      folder,
      file: "hello.js",
      settings: { "precedent.path": "/nowhere/precedent" },
    });
    await code.see(NOTICE, /precedent.path.*Correct it or clear it/);
    await code.command("View: Show Precedent");
    await code.see(".welcome-view", "not running");
    await code.screenshot("missing");

    write(code.machineSettings, "{}");
    await code.see(".welcome-view", "No HTTP API was found");
    await code.command("Notifications: Clear All Notifications");
    await code.screenshot("empty");
    await code.command("Precedent: Get Started");
    await code.see(".getting-started-step", "See who uses each field");
    await code.screenshot("walkthrough");

    for (let crash = 0, last; crash < 3; crash++) {
      await code.until(() => ![undefined, last].includes(code.serverProcess()));
      await code.see(`${STATUS} .codicon-bookmark`);
      process.kill((last = code.serverProcess()), "SIGKILL");
    }
    await code.see(NOTICE, "keeps stopping");
    await code.click(`${NOTICE} .monaco-button`, "Restart");
    await code.see(`${STATUS} .codicon-bookmark`);
  },
};

const top = process.argv[2];
let failures = 0;
for (const [number, [name, story]] of Object.entries(stories).entries()) {
  if (!name.includes(process.env.STORIES ?? "")) continue;
  const [scratch, started] = [path.join(top, String(number)), Date.now()];
  let code;
  try {
    await story(
      async (options) => (code = await Workbench.open({ scratch, extensions: [vsix], ...options })),
      scratch,
    );
    console.log(`ok    VS Code: ${name} (${Math.round((Date.now() - started) / 1000)} s)`);
  } catch (error) {
    failures++;
    console.log(`FAIL  VS Code: ${name}\n${error.stack}`);
    await code?.page.screenshot({ path: path.join(process.env.SCREENSHOTS, `failure-${number}.png`) });
  } finally {
    await code?.close();
  }
}
if (!process.env.STORIES && !failures) {
  const { commands, menus } = JSON.parse(
    fs.readFileSync(path.join(extension, "package.json"), "utf8"),
  ).contributes;
  const hidden = menus.commandPalette.filter(({ when }) => when === "false").map(({ command }) => command);
  const titles = commands
    .filter(({ command }) => !hidden.includes(command))
    .map(({ title }) => title.replace("…", ""));
  const untried = titles.filter((title) => !Workbench.commandsRun.has(`Precedent: ${title}`));
  assert.deepEqual(untried, [], "every command of the palette needs a story that runs it from there");
}
process.exitCode = failures ? 1 : 0;
