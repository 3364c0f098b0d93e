// What the tests of the shop example share.

import { expectTools } from "./agent.js";

export const EMAIL = "demo@example.com";
export const PASSWORD = "linen-and-oak";

// Not the number that the page suggests, so that finding it anywhere is a leak.
export const CARD = "4000 0566 5566 5556";

export const ORDER = {
  email: "orders@example.com",
  address: {
    name: "Front desk",
    street: "1 Main Street",
    city: "Dover",
    postal_code: "19901",
    country: "US",
  },
};

/** Each page's tools, besides `get_page_context`. */
export const TOOLS = {
  home: ["search_products", "add_to_cart", "highlight_product"],
  product: ["search_products", "add_to_cart"],
  cart: ["search_products", "get_cart_summary", "apply_coupon"],
  filledCart: ["search_products", "get_cart_summary", "apply_coupon", "set_cart_quantity", "remove_from_cart"],
  checkout: ["search_products", "place_order"],
  signedOut: ["search_products", "login"],
  signedIn: ["search_products", "logout", "view_order_history", "delete_account"],
  other: ["search_products"],
};

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export const follow = (page, href) => page.locator(`a[href="${href}"]`).first().click();

/** Signs in by hand, on the sign-in page. */
export async function signIn(page) {
  await page.getByLabel("Email").fill(EMAIL);
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Sign in");
  await expectTools(page, TOOLS.signedIn);
}
