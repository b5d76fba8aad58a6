// Real VS Code for a test: code-server on loopback, seen through headless Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

const { CODE_SERVER, SCREENSHOTS } = process.env;
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 90_000);

/** Nothing may call out, and nothing but the extension should be on the screen. */
const SETTINGS = {
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "workbench.enableExperiments": false,
  "chat.disableAIFeatures": true,
  "json.schemaDownload.enable": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  "git.enabled": false,
  "files.autoSave": "off",
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "window.autoDetectColorScheme": true,
  "window.commandCenter": false,
  "window.title": "${rootName}",
  "workbench.preferredDarkColorTheme": "Dark Modern",
  "workbench.preferredLightColorTheme": "Light Modern",
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "editor.suggestOnTriggerCharacters": false,
  "editor.stickyScroll.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  "terminal.integrated.gpuAcceleration": "off",
  "terminal.integrated.suggest.enabled": false,
  "terminal.integrated.profiles.linux": { plain: { path: "/bin/dash" } },
  "terminal.integrated.defaultProfile.linux": "bash",
};

export class Workbench {
  /** What any story has run from the palette. */
  static commandsRun = new Set();

  /** Installs the extensions and opens `folder`. Everything else that it writes goes under `scratch`. */
  static async open({ scratch, folder, file, extensions, settings = {}, trusted = true }) {
    const self = new Workbench();
    self.machineSettings = path.join(scratch, "data/Machine/settings.json");
    write(path.join(scratch, "config.yaml"), "auth: none\ncert: false\n");
    write(path.join(scratch, "data/User/settings.json"), JSON.stringify(SETTINGS));
    write(self.machineSettings, JSON.stringify(settings));
    write(path.join(scratch, ".bashrc"), "PS1='$ '\n");
    const inherited = Object.entries(process.env).filter(([name]) => !/^PRECEDENT_|_API_KEY$/.test(name));
    const env = (self.env = {
      ...Object.fromEntries(inherited),
      HOME: scratch,
      PRECEDENT_HOME: path.join(scratch, "precedent"),
      EXTENSIONS_GALLERY: "{}",
    });
    // The `code-server` script would take Node from the path, and an older one starts no extension.
    const node = path.join(CODE_SERVER, "bin/node");
    const common = [
      path.join(CODE_SERVER, "share/code-server/out/node/entry.js"),
      `--config=${scratch}/config.yaml`,
      `--user-data-dir=${scratch}/data`,
      `--extensions-dir=${scratch}/extensions`,
    ];
    execFileSync(node, [...common, ...extensions.map((vsix) => `--install-extension=${vsix}`)], { env });
    const off = [
      "telemetry",
      "update-check",
      "proxy",
      "getting-started-override",
      ...(trusted ? ["workspace-trust"] : []),
    ];
    const options = ["--bind-addr=127.0.0.1:0", ...off.map((name) => `--disable-${name}`)];
    self.server = spawn(node, [...common, ...options], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    try {
      const origin = await listening(self.server);
      self.browser = await chromium.launch({
        executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
        args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
      });
      self.page = await self.browser.newPage({ viewport: { width: 1200, height: 680 }, colorScheme: "dark" });
      self.page.setDefaultTimeout(PATIENCE_MS);
      const payload = JSON.stringify([
        ["openFile", `vscode-remote://${new URL(origin).host}${path.join(folder, file)}`],
      ]);
      await self.page.goto(`${origin}/?${new URLSearchParams({ folder, payload })}`, { waitUntil: "commit" });
      await self.see(".monaco-editor .view-line");
    } catch (error) {
      await self.close();
      throw error;
    }
    return self;
  }

  async close() {
    await this.browser?.close();
    if (this.server.exitCode === null) {
      process.kill(-this.server.pid);
      await once(this.server, "exit");
    }
  }

  /** The program inside the installed extension. */
  binary() {
    const extensions = path.join(this.env.HOME, "extensions");
    const folder = fs.readdirSync(extensions).find((name) => name.startsWith("precedent."));
    return path.join(extensions, folder, "server/precedent");
  }

  /** The id of the `precedent lsp` that this workbench started. */
  serverProcess() {
    const listed = execFileSync("ps", ["-o", "pid=,args=", "--sid", String(this.server.pid)], {
      encoding: "utf8",
    });
    const line = listed.split("\n").find((line) => line.endsWith("/precedent lsp"));
    return line && parseInt(line);
  }

  /** For what the page does not show. */
  async until(isTrue) {
    const deadline = Date.now() + PATIENCE_MS;
    while (!isTrue()) {
      assert(Date.now() < deadline, `never true: ${isTrue}`);
      await this.page.waitForTimeout(100);
    }
  }

  /** Waits for an element that holds `text`, and returns it. */
  async see(selector, text) {
    const found = this.page.locator(selector, { hasText: text }).filter({ visible: true }).first();
    await found.waitFor();
    return found;
  }

  async seeNo(selector, text) {
    await this.page
      .locator(selector, { hasText: text })
      .filter({ visible: true })
      .first()
      .waitFor({ state: "hidden" });
  }

  async click(selector, text) {
    await (await this.see(selector, text)).click();
  }

  /** A page beside the code keeps the keyboard to itself while it has the focus. */
  async openPalette() {
    await this.page.evaluate(
      () =>
        globalThis.document.activeElement.tagName === "IFRAME" && globalThis.document.activeElement.blur(),
    );
    await this.page.keyboard.press("F1");
  }

  async command(title) {
    Workbench.commandsRun.add(title);
    const [input, deadline] = [this.page.locator(".quick-input-box input"), Date.now() + PATIENCE_MS];
    const row = this.page.locator(".quick-input-list .monaco-list-row:visible", { hasText: title }).first();
    // A view or a page that an earlier command opened may take the focus late, which closes the palette.
    for (;;) {
      await this.openPalette();
      try {
        await input.fill(`>${title}`, { timeout: 10_000 });
        return await row.click({ timeout: 10_000 });
      } catch (error) {
        if (Date.now() > deadline) throw error;
        // An open palette does not list a command that has appeared since.
        await this.page.keyboard.press("Escape");
      }
    }
  }

  async openFile(name) {
    await this.openPalette();
    await this.choose(name, name);
    await this.see(".tab.active", name);
    // The tab comes first, and keys that are typed now would still go to the terminal.
    await this.see(`.monaco-editor.focused[data-uri$="${name}"]`);
  }

  /** Types into the quick pick, and takes the row that holds `text`. */
  async choose(typed, text = typed) {
    await (await this.see(".quick-input-box input")).fill(typed);
    await this.click(".quick-input-list .monaco-list-row", text);
  }

  async answer(prompt, text) {
    await this.see(".quick-input-widget", prompt);
    const input = await this.see(".quick-input-box input");
    await input.fill(text);
    await input.press("Enter");
  }

  /** Answers the dialog that asks for a file or a folder. */
  async pickPath(title, file) {
    await this.see(".quick-input-widget", title);
    await this.see(".quick-input-list .monaco-list-row", "..");
    await (await this.see(".quick-input-box input")).fill(file);
    await this.see(".quick-input-list .monaco-list-row.focused", path.basename(file));
    await this.page.keyboard.press("Enter");
    // Enter only goes into a folder.
    if (fs.statSync(file).isDirectory()) {
      await this.seeNo(".quick-input-list .monaco-list-row", path.basename(file));
      await this.click(".quick-input-widget .monaco-button", "OK");
    }
  }

  /** Puts the cursor on the first `text` in the editor, and selects it. */
  async select(text) {
    await this.command("View: Focus First Editor Group");
    await this.page.keyboard.press("Control+Home");
    await this.page.keyboard.press("Control+F");
    const input = await this.see(".find-widget .find-part textarea");
    // The cursor moves only when the text changes.
    await input.fill("");
    await input.fill(text);
    await this.see(".find-widget .matchesCount", /^1 of/);
    await this.page.keyboard.press("Escape");
    await this.seeNo(".find-widget.visible");
  }

  /** Takes a code action at the cursor. */
  async act(title) {
    // Just after the cursor or a diagnostic moves, VS Code's own request for the light bulb cancels this one.
    const [offered, none] = [".action-widget .monaco-list-row", ".monaco-editor-overlaymessage"];
    for (let tries = 0; tries < 4; tries++) {
      await this.page.keyboard.press("Control+Period");
      await this.see(`${offered}, ${none}`);
      if (await this.page.locator(offered).filter({ visible: true }).count()) break;
      await this.page.keyboard.press("Escape");
      await this.seeNo(none);
      await this.page.waitForTimeout(500);
    }
    await this.see(offered, title);
    while (
      !(await this.page.locator(".action-widget .monaco-list-row.focused", { hasText: title }).count())
    ) {
      await this.page.keyboard.press("ArrowDown");
    }
    await this.page.keyboard.press("Enter");
  }

  /** A row of the side bar. */
  row(text) {
    return this.see(".sidebar .monaco-list-row", text);
  }

  async clickRowButton(text, button) {
    const row = await this.row(text);
    await row.hover();
    await row.getByLabel(button).click();
  }

  async rightClick(text, entry) {
    await (await this.row(text)).click({ button: "right" });
    // A menu ignores a click that comes straight after it opens.
    await (await this.see(".monaco-menu .action-item", entry)).click({ delay: 300 });
  }

  inPage(selector, hasText) {
    return this.page
      .frameLocator("iframe.webview.ready:visible")
      .frameLocator("#active-frame")
      .locator(selector, { hasText });
  }

  /** Waits for the page beside the code to hold `text`, and returns all of its text. */
  readPage(text) {
    return this.inPage("body", text).innerText();
  }

  /** Fails if the page's picture does not load. */
  async seePicture() {
    await this.inPage("img").evaluate((picture) => picture.decode());
  }

  async typeInTerminal(line) {
    await this.see(".xterm.focus");
    await this.page.keyboard.type(`${line}\n`);
  }

  /** In both themes. */
  async screenshot(name) {
    for (const [colorScheme, theme] of [
      ["light", "vs"],
      ["dark", "vs-dark"],
    ]) {
      await this.page.emulateMedia({ colorScheme });
      await this.see(`.monaco-workbench.${theme}`);
      // Tokens and web views are painted some frames after the theme's class is set.
      await this.page.waitForTimeout(700);
      await this.page.screenshot({ path: path.join(SCREENSHOTS, `${name}-${colorScheme}.png`) });
    }
  }
}

export function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

function listening(server) {
  return new Promise((resolve, reject) => {
    let said = "";
    server.on("exit", () => reject(new Error(`code-server ended: ${said}`)));
    server.stdout.on("data", (data) => {
      const origin = (said += data).match(/listening on (http:\/\/127\.0\.0\.1:\d+)/)?.[1];
      if (origin) resolve(origin);
    });
  });
}
