// What survey.rs writes, and the parts of docs/protocol.md that the inspector reads.

declare namespace Inspector {
  type Pairs = [name: string, value: string][];
  type Risk = "read" | "autosubmit" | "confirm" | "consequential";

  interface Schema {
    type?: string;
    description?: string;
    properties?: Record<string, Schema>;
    required?: string[];
    items?: Schema;
    enum?: unknown[];
    [keyword: string]: any;
  }

  interface Descriptor {
    name: string;
    title?: string;
    description: string;
    inputSchema: Schema;
    outputSchema: Schema;
    annotations: Record<string, unknown>;
    version: string;
    method: "GET" | "POST";
    confirm?: boolean;
    script?: boolean;
    phrase?: string;
  }

  interface Tool {
    descriptor: Descriptor;
    route: string;
    risk: Risk;
    source?: string;
    unlisted?: boolean;
    /** The markup of its form, without a loader's data. */
    form: string;
    /** The declared arguments, as JSON. */
    example?: string;
  }

  interface Problem {
    kind: "unmounted" | "pageless" | "advice";
    tool: string;
    text: string;
  }

  interface Result {
    content: { text: string }[];
    structuredContent: { status: string; errors?: { field: string; code: string; message: string }[] };
    isError: boolean;
  }

  interface McpEndpoint {
    route: string;
    /** Where clients reach the site. */
    origin: string;
    name: string;
    /** Without the unlisted ones. */
    tools: string[];
  }

  /** An entry of the endpoint's `tools/list`. */
  interface McpTool {
    name: string;
    description?: string;
    [member: string]: unknown;
  }

  interface Site {
    pages: { route: string; tools: string[]; unlisted?: boolean }[];
    tools: Tool[];
    problems: Problem[];
    bridge?: boolean;
    browsing?: boolean;
    mcp?: McpEndpoint | null;
    verdicts: Record<number, [read: Result, write: Result]>;
  }

  /** One place where a page offers a tool. */
  interface Marker {
    name: string;
    url: string;
    tool?: Partial<Descriptor>;
    row?: { argument: string; key: string; label: string };
    hidden: Pairs;
    form?: Element;
    /** It is in the document but not live. */
    covered: boolean;
  }

  /** A tool as one page offers it to this visitor now. */
  interface Source {
    /** Empty if the page does not offer it. */
    markers: Marker[];
    descriptor: Descriptor;
    /** The form on the page, or else the blank one. */
    form?: Element;
    /** For a call without a marker. */
    hidden: Pairs;
    headers: Record<string, string>;
    note: string;
  }

  /** What a valid call puts in the form. */
  interface Filling {
    values?: Pairs;
    rows?: [path: string, labels: (number | null)[]][];
  }

  interface Answer extends Filling {
    result: Result;
    args?: unknown;
    /** What the inspector adds for the developer. */
    note?: string;
  }
}
