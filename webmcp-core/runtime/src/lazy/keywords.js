// For hosts that refuse a schema with a keyword that they do not know. The server still enforces every rule.

/** What a draft of WebMCP leaves out. */
const RARE = ["format", "title", "minItems", "uniqueItems", "multipleOf"];

/** A schema says too little without these. */
const ESSENTIAL = ["type", "properties", "items", "required", "description", "enum"];

/**
 * @param {Schema} schema
 * @param {(keyword: string) => boolean} isRefused
 * @returns {Schema}
 */
function without(schema, isRefused) {
  const kept = Object.entries(schema).filter(
    ([keyword]) => ESSENTIAL.includes(keyword) || !isRefused(keyword),
  );
  const plain = /** @type {Schema} */ (Object.fromEntries(kept));
  if (plain.items) plain.items = without(plain.items, isRefused);
  if (plain.properties) {
    const properties = Object.entries(plain.properties);
    plain.properties = Object.fromEntries(properties.map(([name, own]) => [name, without(own, isRefused)]));
  }
  return plain;
}

/**
 * The tool without the keyword that the error names, else without the rare ones, else with only the essential.
 * @template {Definition} Offered
 * @param {Offered} tool
 * @param {unknown} error
 * @returns {Offered | undefined} nothing if the schema cannot be the cause
 */
export function simplify(tool, error) {
  const message = `${error}`;
  if (/already|duplicate|NotAllowedError|SecurityError/i.test(message)) return undefined;
  const named = message.split(/\W+/);
  /** @type {((keyword: string) => boolean)[]} */
  const guesses = [(keyword) => named.includes(keyword), (keyword) => RARE.includes(keyword), () => true];
  const inputSchema = guesses
    .map((isRefused) => without(tool.inputSchema, isRefused))
    .find((schema) => JSON.stringify(schema) !== JSON.stringify(tool.inputSchema));
  return inputSchema && { ...tool, inputSchema };
}
