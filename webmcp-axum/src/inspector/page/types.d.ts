// What survey.rs writes, and the parts of docs/protocol.md that the inspector reads.
// Types that are not declared here are the runtime's.

declare namespace Inspector {
  type Risk = "read" | "autosubmit" | "confirm" | "consequential" | "built_in";

  /** A built-in tool has none of these members. */
  interface Descriptor extends Definition {
    version?: string;
    method?: "GET" | "POST";
    confirm?: boolean;
    script?: boolean;
  }

  interface Tool {
    descriptor: Descriptor;
    route: string;
    risk: Risk;
    source?: string;
    unlisted?: boolean;
    loader?: boolean;
    /** The declared arguments, as JSON. */
    example?: string;
  }

  interface Problem {
    kind: "unmounted" | "pageless" | "advice";
    tool: string;
    text: string;
  }

  interface FieldError {
    field?: string;
    code: string;
    message: string;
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
    built_in: Descriptor[];
    mcp?: McpEndpoint | null;
  }

  /** One place where a page offers a tool. */
  interface Marker {
    element: Element;
    form?: Element;
    data: {
      name: string;
      url: string;
      tool?: Partial<Descriptor>;
      row?: { argument: string; key: string };
      hidden?: Pairs;
    };
  }

  /** A page as the server sends it. */
  interface Page {
    address: string;
    markers: Marker[];
    pageElement?: Element | null;
    forbidsFrames?: boolean;
    /** Reads on from the address, as in "answers 404". */
    trouble?: string | false;
  }

  /** A page in a frame or a window. */
  interface Running {
    window: Window;
    runtime: Lazy["call"];
  }

  /** A tool as one page offers it to this visitor now. */
  interface Source {
    definition: Definition;
    /** Those on the real page. */
    markers: Marker[];
    /** The form on that page, or else the blank one. */
    form?: Element;
    note: string;
    /** It is absent if there is trouble, or until a window may be opened. */
    running?: Running;
    trouble?: string;
  }
}
