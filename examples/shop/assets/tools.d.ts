// Generated from the site's tool declarations.

declare namespace WebMcp {
  /** The tools that page script implements. */
  interface Tools {
    /** Point out one of the listed products to the visitor, by scrolling to it and outlining it. */
    highlight_product: {
      args: {
        /** The product's SKU, such as RUG-114. */
        sku: string;
      };
      data: never;
    };
  }

  /** What an implementation returns: nothing, the text for the agent, that text with data, or a refusal. */
  type Answer<Data> = void | string | { text: string; data?: Data } | { text: string; failed: true };

  interface Page {
    /** Supplies the code of a tool. Its arguments have passed the server's checks. */
    implement<Name extends keyof Tools>(
      name: Name,
      run: (
        args: Tools[Name]["args"],
        options: { signal: AbortSignal },
      ) => Answer<Tools[Name]["data"]> | Promise<Answer<Tools[Name]["data"]>>,
    ): void;
    /** Adds what `read` returns to the result of `get_page_context`. */
    context(key: string, read: () => unknown): void;
  }
}

/** Each function pushed here is called once the runtime has loaded. */
declare var webmcp: ((page: WebMcp.Page) => unknown)[] | undefined;
