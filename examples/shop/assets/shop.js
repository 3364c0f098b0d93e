// The tool that runs in the page. `tools.d.ts`, generated from the Rust declaration, gives its types.

const highlighted = () => document.querySelector(".product.highlighted");

(globalThis.webmcp ??= []).push((page) => {
  page.implement("highlight_product", ({ sku }) => {
    const product = document.querySelector(`.product[data-sku="${CSS.escape(sku)}" i]`);
    if (!product) return { failed: true, text: `${sku} is not listed here. Search for it first.` };
    highlighted()?.classList.remove("highlighted");
    product.classList.add("highlighted");
    product.scrollIntoView({ block: "center" });
    return `Highlighted ${product.querySelector("h2")?.textContent}.`;
  });

  page.context("highlighted_product", () => highlighted()?.getAttribute("data-sku"));
});
