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
  annotations: Record<string, unknown>;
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
  /** @internal */
  marker: HTMLElement;
  form?: HTMLFormElement;
  url: string;
  src?: string;
  hidden?: Pairs;
  row?: { argument: string; key: string; label: string };
  kept?: boolean;
  /** @internal Finds the row that a call means, and gives the rest of its arguments. */
  pickRow?(input: Args): [tool: Tool, args: Args, refusal?: Result];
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
  /** @internal */
  markup?: string;
  show?: "page" | "fragment" | "form";
  url?: string;
  redirect?: string;
  state?: unknown;
  values?: Pairs;
  rows?: [path: string, count: number][];
  notice?: string;
}

/** The answer to a dry run. It has these members unless its result is an error. */
interface Checked extends Answer {
  args: Args;
  changed: string;
  awaiting: string;
  unfit: string;
}

/** Hears an answer before it is shown, and says whether to show it. */
type Accept = (answer: Answer) => unknown;

/** A call that waits for the visitor. */
interface Pending {
  tool: Tool;
  /** @internal */
  sending?: boolean;
  /** @internal */
  end(result: Result): void;
  /** @internal */
  ended?(result: Result): void;
}

/** Takes a call to its result. */
type Step = (tool: Tool, args: Args, signal?: AbortSignal) => Promise<Result>;

/** What the lazy modules add. One that returns nothing leaves the work to the runtime. */
interface Hooks {
  /** @internal */
  announceTools?(): void;
  /** @internal */
  askInDialog?(tool: Tool, args: Args, signal?: AbortSignal, runChecked?: Step): Promise<Result>;
  /** @internal */
  checkByHtmx?(tool: Tool, fields: Pairs, signal?: AbortSignal): Promise<Answer> | undefined;
  /** @internal */
  sendByHtmx?(
    tool: Tool,
    fields: Pairs,
    signal: AbortSignal | undefined,
    accept: Accept,
  ): Promise<Answer> | undefined;
  /** @internal */
  nativeTools?(): Tool[];
  /** @internal */
  annotateForms?(natives: Tool[]): void;
  /** @internal */
  filledByBrowser?: Set<string>;
  /** @internal */
  mergeRows?(first: Tool): Tool | undefined;
  /** @internal */
  resizeRows?(form: HTMLFormElement, answer: Answer, isAgents: (path: string) => boolean): void;
  /** @internal */
  runScript?: Step;
  /** @internal */
  runPageScripts?(): void;
  /** @internal */
  liveValues?(): Promise<unknown>;
  /** @internal */
  visitByTurbo?(url: URL): void;
}

type Implementation = (args: Args, options: { signal: AbortSignal }) => unknown;

/** What page script is handed. */
interface PageApi {
  implement(name: string, implementation: Implementation): void;
  context(key: string, read: () => unknown): void;
}

type QueueItem = { tools: Descriptor[] } | ((page: PageApi) => void);

type Execute = (args: Args, options?: { signal?: AbortSignal }) => Promise<Result>;

/** A tool that the host has. */
interface Registration {
  /** @internal */
  serialised: string;
  /** @internal How many of its calls are under way. */
  running: number;
  /** @internal */
  controller: AbortController;
}

interface ModelContext {
  registerTool(tool: Definition & { execute: Execute }, options: { signal: AbortSignal }): unknown;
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
  /** @internal On a marker: what the agent last put in each field. Anything else there was typed in. */
  agentValues?: Map<string, string>;
  ariaNotify?(text?: string): void;
}

interface Event {
  /** @internal An agent's filling fired it, so it must not set off a request. */
  fromFilling?: boolean;
}

interface SubmitEvent {
  agentInvoked?: boolean;
  respondWith(result: Promise<Result>): void;
}

declare var webmcp:
  { push(...items: QueueItem[]): unknown; started?: boolean; map?: QueueItem[]["map"] } | undefined;
declare var htmx: any;
declare var Turbo: any;
