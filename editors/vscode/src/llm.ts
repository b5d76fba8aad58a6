// Setting up the LLM. Its key lives in secret storage, and its settings reach the server through the environment.

import * as vscode from "vscode";

import { setUserValue, userValue } from "./settings";

const CHOICES = [
  { label: "Groq", provider: "groq", key: "required", detail: "Hosted. Needs an API key." },
  { label: "OpenAI", provider: "openai", key: "required", detail: "Hosted. Needs an API key." },
  {
    label: "Ollama",
    provider: "ollama",
    key: "none",
    detail: "Runs on this computer, so no code leaves it.",
  },
  { label: "Another server", provider: undefined, key: "optional", detail: "Any OpenAI-compatible API." },
  {
    label: "No LLM",
    provider: "off",
    key: "none",
    detail: "Explanations are written from the evidence alone.",
  },
] as const;
const SECRET = "llm";

interface Secret {
  key: string;
  /** The key is used only while the settings still name the service that it was given for. */
  service: string;
}

export async function llmEnvironment(secrets: vscode.SecretStorage): Promise<Record<string, string>> {
  const [provider, url, model] = ["provider", "url", "model"].map(
    (key) => userValue<string>(`llm.${key}`)?.trim() || undefined,
  );
  const service = url ?? provider;
  // Asking for a secret can bring up the system's keyring, so it is done only where there may be one.
  const stored = service && provider !== "off" ? await secrets.get(SECRET) : undefined;
  const secret = stored ? (JSON.parse(stored) as Secret) : undefined;
  const values = {
    PROVIDER: provider,
    URL: url,
    MODEL: model,
    API_KEY: secret?.service === service ? secret?.key : undefined,
  };
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) => (value ? [[`PRECEDENT_LLM_${name}`, value]] : [])),
  );
}

/** False if the user gave up, in which case nothing was changed. */
export async function setUpLlm(secrets: vscode.SecretStorage): Promise<boolean> {
  const title = "Set Up the LLM";
  const choice = await vscode.window.showQuickPick(CHOICES, {
    title,
    placeHolder: "It is called only when you ask for an explanation",
  });
  if (!choice) return false;
  const ask = (options: vscode.InputBoxOptions) =>
    vscode.window.showInputBox({ title, ignoreFocusOut: true, ...options });
  const required = (text: string) => (text.trim() ? undefined : "This is needed.");

  let url, model, key;
  if (!choice.provider) {
    const validateInput = (text: string) =>
      /^https?:\/\/\S+$/.test(text.trim()) ? undefined : "Start with http:// or https://";
    url = (
      await ask({ prompt: "The base URL", placeHolder: "http://127.0.0.1:8080/v1", validateInput })
    )?.trim();
    model = url && (await ask({ prompt: "The model's name", validateInput: required }))?.trim();
    if (!model) return false;
  }
  if (choice.key !== "none") {
    const isOptional = choice.key === "optional";
    const prompt = `The API key${isOptional ? ", if it needs one" : ""}. It is kept in secret storage.`;
    key = (await ask({ prompt, password: true, validateInput: isOptional ? undefined : required }))?.trim();
    if (key === undefined) return false;
  }
  const secret: Secret | undefined = key ? { key, service: url ?? choice.provider ?? "" } : undefined;
  await (secret ? secrets.store(SECRET, JSON.stringify(secret)) : secrets.delete(SECRET));
  await setUserValue("llm.provider", choice.provider);
  await setUserValue("llm.url", url);
  await setUserValue("llm.model", model);
  return true;
}
