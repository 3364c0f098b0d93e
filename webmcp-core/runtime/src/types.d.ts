// The shapes in docs/protocol.md, and what the runtime expects of its surroundings.

type Pairs = [name: string, value: string][];
type Args = Record<string, any>;
type Control = HTMLInputElement & Pick<HTMLSelectElement, "options">;

interface Schema {
  title?: string;
  properties?: Record<string, Schema>;
  items?: Schema;
  required?: string[];
  [keyword: string]: unknown;
}

/** What a host is told about a tool. */
interface Definition {
  name: string;
  title?: string;
  description: string;
  inputSchema: Schema;
  outputSchema?: Schema;
  annotations?: Record<string, unknown>;
}

interface Descriptor extends Definition {
  version: string;
  method: "GET" | "POST";
  confirm?: boolean;
  wait?: boolean;
  native?: boolean;
  script?: boolean;
  phrase?: string;
}

/** A descriptor joined with one marker. */
interface Tool extends Descriptor {
  marker: HTMLElement;
  form?: HTMLFormElement;
  url: string;
  src?: string;
  hidden?: Pairs;
  row?: { argument: string; key: string; label: string };
  kept?: boolean;
}

type FormTool = Tool & { form: HTMLFormElement };

interface PageData {
  path?: string;
  route?: string;
  description?: string;
  state?: unknown;
  untrusted?: boolean;
  pages?: { route: string; tools: string[] }[];
  timeout?: number;
  wait?: boolean;
  bridge?: boolean;
  headers?: Record<string, string>;
  text?: Record<string, string>;
}

type Status = "ok" | "awaiting_user" | "invalid" | "cancelled" | "failed" | "unknown";

interface Result {
  content: { type: "text"; text: string }[];
  structuredContent: { status: Status; [member: string]: unknown };
  isError: boolean;
}

interface Answer {
  result: Result;
  html?: string;
  show?: "page" | "fragment" | "form";
  url?: string;
  redirect?: string;
  state?: unknown;
  values?: Pairs;
  rows?: [path: string, count: number][];
  args?: Args;
}

/** Hears an answer before it is shown, and says whether to show it. */
type Accept = (answer: Answer) => unknown;

/** A call that waits for the visitor. */
interface Pending {
  tool: Tool;
  sending?: boolean;
  end(result: Result): void;
}

type Implementation = (args: Args, options: { signal: AbortSignal }) => unknown;

/** What page script is handed. */
interface PageApi {
  implement(name: string, implementation: Implementation): void;
  context(key: string, read: () => unknown): void;
}

type QueueItem = { tools: Descriptor[] } | ((page: PageApi) => void);

interface ModelContext {
  registerTool(
    tool: Definition & { execute(args: Args, options?: { signal?: AbortSignal }): Promise<Result> },
    options: { signal: AbortSignal },
  ): unknown;
  unregisterTool?(name: string): void;
  __isBrowserMcpServer?: boolean;
}

interface Document {
  modelContext?: ModelContext;
}

interface Navigator {
  modelContext?: ModelContext;
}

interface Element {
  ariaNotify?(text: string): void;
}

interface SubmitEvent {
  agentInvoked?: boolean;
  respondWith(result: Promise<Result>): void;
}

declare var webmcp: { push(...items: QueueItem[]): unknown; started?: boolean } | undefined;
declare var htmx: any;
declare var Turbo: any;
