PRAGMA foreign_keys = ON;

CREATE TABLE IF NOT EXISTS products (
    sku TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    cents INTEGER NOT NULL,
    stock INTEGER NOT NULL CHECK (stock >= 0)
);

CREATE TABLE IF NOT EXISTS coupons (
    code TEXT PRIMARY KEY COLLATE NOCASE,
    percent INTEGER NOT NULL
);

-- Sessions hold these ids, so a deleted user's must never be given out again.
CREATE TABLE IF NOT EXISTS users (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    email TEXT NOT NULL UNIQUE COLLATE NOCASE,
    password_hash TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS carts (
    id INTEGER PRIMARY KEY,
    coupon TEXT REFERENCES coupons
);

CREATE TABLE IF NOT EXISTS cart_lines (
    cart INTEGER NOT NULL REFERENCES carts,
    sku TEXT NOT NULL REFERENCES products,
    quantity INTEGER NOT NULL,
    PRIMARY KEY (cart, sku)
);

CREATE TABLE IF NOT EXISTS orders (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    cart INTEGER NOT NULL REFERENCES carts,
    user INTEGER REFERENCES users ON DELETE CASCADE,
    placed_on TEXT NOT NULL DEFAULT CURRENT_DATE,
    email TEXT NOT NULL,
    address TEXT NOT NULL,
    items TEXT NOT NULL,
    cents INTEGER NOT NULL,
    coupon TEXT,
    discount_cents INTEGER NOT NULL DEFAULT 0
);

INSERT OR IGNORE INTO coupons VALUES ('WELCOME10', 10);

INSERT OR IGNORE INTO products VALUES
    ('RUG-114', 'Kilim wool rug', 'Flat-woven wool in rust and cream, 160 × 230 cm. It is the same on both sides, so it wears evenly.', 24900, 40),
    ('LMP-203', 'Dome table lamp', 'A spun steel shade on an ash stem, 42 cm tall, with a dimmer on the cord.', 8900, 60),
    ('VAS-310', 'Stoneware vase', 'Thrown on the wheel and dipped in a blue glaze, 28 cm tall. It holds water.', 4200, 80),
    ('CHR-421', 'Oak spindle chair', 'Solid oak with an oiled finish and wedged joints. It arrives assembled.', 18500, 24),
    ('CSH-052', 'Linen cushion', 'Washed linen in ochre with a feather pad, 50 × 50 cm. The cover comes off.', 3600, 120),
    ('RUG-120', 'Round jute rug', 'Braided jute with a dark border, 120 cm across. Made for halls and kitchens.', 7900, 3),
    ('MUG-008', 'Speckled mug', 'Speckled clay with a bare foot. It holds 350 ml and goes in the dishwasher.', 1850, 200),
    ('CLK-077', 'Beech wall clock', 'A turned beech rim and a silent movement, 30 cm across.', 5400, 0);
