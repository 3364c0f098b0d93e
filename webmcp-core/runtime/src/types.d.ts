// The shapes in docs/protocol.md, and what the runtime expects of its surroundings.

type Pairs = [name: string, value: string][];
type Args = Record<string, any>;
type Control = HTMLInputElement & Pick<HTMLSelectElement, "options">;

interface Schema {
  title?: string;
  properties?: Record<string, Schema>;
  items?: Schema;
  required?: string[];
  [keyword: string]: any;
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
  timeout?: number;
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
  edit?: boolean;
  /** On the one tool that stands for a list's repeated forms. */
  rows?: RowTool[];
}

type FormTool = Tool & { form: HTMLFormElement };
type RowTool = Tool & Required<Pick<Tool, "row">>;

interface Registry {
  /** One for each marker that is offered. */
  tools: Tool[];
  /** Every tool's form, offered or not. */
  forms: Map<unknown, FormTool>;
  /** One for each name. */
  byName: Map<string, Tool>;
  /** What hosts are told, `get_page_context` included. */
  definitions: Definition[];
}

interface OtherPage {
  route: string;
  /** The route with the parameters that are known. */
  url?: string;
  tools: string[];
}

/** What the server says of the site's pages, or why it did not. */
interface OtherPages {
  found?: OtherPage;
  pages?: OtherPage[];
  more_pages?: boolean;
  failure?: Result;
}

interface PageData {
  path?: string;
  route?: string;
  description?: string;
  state?: unknown;
  untrusted?: boolean;
  visitor?: string;
  credentials?: string[];
  notice?: string;
  ask?: string;
  browsing?: boolean;
  limit?: number;
  timeout?: number;
  wait?: boolean;
  bridge?: boolean;
  headers?: Record<string, string>;
  text?: Record<string, string>;
}

type Status = "ok" | "awaiting_user" | "invalid" | "cancelled" | "failed" | "unknown";

/** How many items each list has lost, by its path. */
type Omitted = Record<string, number>;

interface Members {
  omitted?: Omitted;
  preview?: Line[];
  [member: string]: unknown;
}

interface Result {
  content: { type: "text"; text: string }[];
  structuredContent: Members & { status: Status; text: string };
  isError: boolean;
}

/** How a request is sent. */
interface Sending {
  tool: Tool;
  dryRun?: boolean;
  /** The visitor's own click sends it. */
  confirmed?: boolean;
  /** The submission id, if a second try must be known as a repeat. */
  id?: string;
  signal?: AbortSignal;
}

/** A response, whoever fetched it. */
interface Reply {
  status: number;
  header(name: string): string | null;
  text: string;
  /** In place of the text, if the handler answered with a file. */
  blob?: Blob;
  /** Where it came from, if a library has followed a redirect. */
  redirectedTo?: string;
}

interface Download {
  blob: Blob;
  disposition: string;
}

interface Answer {
  file?: Download;
  /** It is the router's own, and was not judged from a status. */
  fromRouter?: boolean;
  /** Page script got the response, and has shown what it wants to. */
  shownByPage?: boolean;
  result: Result;
  markup?: string;
  show?: "page" | "fragment" | "form";
  url?: string;
  redirect?: string;
  state?: unknown;
  values?: Pairs;
  rows?: [path: string, labels: (number | null)[]][];
  /** The fields that the arguments set. */
  given?: string[];
  /** The fields whose stored values are not among `values`. */
  withheld?: string[];
  notice?: string;
}

/** One line of a preview or a summary. */
interface Line {
  label: string;
  text: string;
}

/** The answer to a dry run. It has these members unless its result is an error. */
interface Checked extends Answer {
  args: Args;
  summary: Line[];
  given: string[];
  cleared: string[];
  changed: string;
  awaiting: string;
  unfit: string;
}

/** Gets an answer before it is shown, and returns whether to show it. `target` is htmx's. */
type Accept = (answer: Answer, target?: Element) => boolean;

/** A request on its way, whose answer may replace forms. */
interface Flight {
  /** To call just before the answer is shown. */
  willShow(): void;
  /** To call once it has been shown, or never will be. `leaves`: the browser is loading another page. */
  end(ending: { succeeded: boolean; leaves?: boolean }): Promise<void>;
}

interface Turn {
  /** Claims a part of the page for this turn's answer, unless a later turn has. */
  claim(part: string): boolean;
}

type FormState = "filled" | "awaiting" | "sending" | "sent" | "failed";

interface WaitingCall {
  tool: Tool;
  /** `sent_by_page`: the visitor has submitted the form, and page script has taken its data. */
  stage: "awaiting" | "sent_by_page" | "sending" | "ended";
  /** The visitor's latest submission of the form. */
  submit?: SubmitEvent;
  outcome: Promise<Result>;
  resolve(outcome: Result): void;
}

/** What a waiting call did, by the fields' names, and the labels of the fields that are left to the visitor. */
type Effects = Partial<Record<"changed" | "cleared" | "dropped" | "visitor_fields", string[]>>;

/** What lazy/call.js passes to the dialog. */
interface Asking {
  signal?: AbortSignal;
  check(tool: Tool, args: Args, signal?: AbortSignal): Promise<Checked>;
  run(sending: Sending, args: Args): Promise<Answer>;
  awaiting(answer: Checked, effects: Effects): Result;
}

/** What one call wants a form to hold. */
interface Plan {
  tool: FormTool;
  wanted: URLSearchParams;
  rows: NonNullable<Answer["rows"]>;
  /** Whether the agent gave this value, or changes the list that it is in. */
  named(name: string): boolean;
  /** Whether the agent gave this value. */
  given(name: string): boolean;
  /** Whether the call may set it: the agent gave it, or the form does not hold it for the visitor. */
  ours(name: string): boolean;
  before: Map<Control, string[]>;
}

/** What filling has changed: the values of these controls, and the rows of these lists. */
interface Filled {
  changed: Control[];
  lists: string[];
}

type CallRecord = { tool: string; text: string; [member: string]: unknown };

interface StoredCall {
  record: CallRecord;
  until: number;
  owner: string;
  /** The submission id of the form that the call filled. */
  id?: string;
  /** The next page is the one that the call leads to. */
  redirects: boolean;
}

/** What a form holds, apart from human-only values and tokens. */
interface Contents {
  /** The digest of the rendering that the values were entered in. */
  rendering: string;
  rows: [path: string, labels: (number | null)[]][];
  values: [name: string, values: string[]][];
  hidden: Pairs;
}

/** What a tab remembers of one form on one page. */
interface Draft extends Contents {
  /** The form's id and action. */
  form: string;
  /** The history entry. */
  entry: string;
  /** The address of the page that the form was first filled in. */
  home: string;
  owner: string;
  tool: string;
  time: number;
  /** The values when they were last submitted. */
  sent?: string;
  /** How that submission stands. It has none if it failed, or if nobody knows. */
  submission?: "pending" | "saved";
  /** Why the form's next rendering is to get these values. */
  due?: "history" | "carried";
  /** What the visitor sees of an agent's unfinished call. */
  call?: { state: FormState; notice?: string; filled: string[] };
}

interface Stored<T> {
  get(): T | undefined;
  set(value: T | undefined): void;
}

/** A record that a lookup has found. */
interface Match {
  value: string;
  label: string;
  help: string;
  /** What to put in the control. */
  text: string;
}

/** The modules that only some pages load. */
interface Lazy {
  bridge: typeof import("./lazy/bridge.js");
  browse: typeof import("./lazy/browse.js");
  call: typeof import("./lazy/call.js");
  dialog: typeof import("./lazy/dialog.js");
  download: typeof import("./lazy/download.js");
  drafts: typeof import("./lazy/drafts.js");
  htmx: typeof import("./lazy/htmx.js");
  files: typeof import("./lazy/files.js");
  human: typeof import("./lazy/human.js");
  inquire: typeof import("./lazy/inquire.js");
  keywords: typeof import("./lazy/keywords.js");
  merge: typeof import("./lazy/merge.js");
  native: typeof import("./lazy/native.js");
  reveal: typeof import("./lazy/reveal.js");
  rows: typeof import("./lazy/rows.js");
  script: typeof import("./lazy/script.js");
  submission: typeof import("./lazy/submission.js");
  turbo: typeof import("./lazy/turbo.js");
  widgets: typeof import("./lazy/widgets.js");
}

type Implementation = (args: Args, options: { signal: AbortSignal }) => unknown;

/** What page script is handed. */
interface PageApi {
  implement(name: string, implementation: Implementation): void;
  context(key: string, read: () => unknown): void;
}

type PageScript = (page: PageApi) => void;
type QueueItem = { tools: Descriptor[]; merge?: Lazy["merge"] } | PageScript;

type Execute = (args: Args, options?: { signal?: AbortSignal }) => Promise<Result>;

/** A tool that the host has. */
interface Registration {
  serialised: string;
  /** How many of its calls are under way. */
  running: number;
  controller: AbortController;
}

interface ModelContext {
  registerTool(tool: Definition & { execute: Execute }, options: { signal: AbortSignal }): unknown;
  unregisterTool?(name: string): void;
  waitForToolsUntil?(ready: Promise<unknown>): unknown;
  __isBrowserMcpServer?: boolean;
}

interface Document {
  modelContext?: ModelContext;
}

interface Navigator {
  modelContext?: ModelContext;
}

interface Element {
  ariaNotify?(text?: string): void;
}

interface HtmlPolicy {
  createHTML(html: string): string;
}

interface SubmitEvent {
  agentInvoked?: boolean;
  respondWith(result: Promise<Result>): void;
}

interface Queue {
  push(...items: QueueItem[]): unknown;
  started?: boolean;
  /** For the inspector, which makes its calls through the page's runtime. */
  inspect?(): Promise<Lazy["call"] | undefined>;
}

declare var webmcp: Queue | undefined;
declare var trustedTypes: { createPolicy(name: string, rules: HtmlPolicy): HtmlPolicy } | undefined;
declare var htmx: any;
declare var Turbo: any;
