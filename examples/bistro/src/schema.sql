CREATE TABLE IF NOT EXISTS bookings (
    id TEXT PRIMARY KEY,
    slot TEXT NOT NULL,
    guests INTEGER NOT NULL,
    details TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS bookings_by_slot ON bookings (slot);

CREATE TABLE IF NOT EXISTS dishes (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    course TEXT NOT NULL,
    cents INTEGER NOT NULL,
    vegetarian INTEGER NOT NULL
);
INSERT OR IGNORE INTO dishes VALUES
    (1, 'Onion soup', 'Beef broth, sourdough and melted Comté.', 'starter', 950, 0),
    (2, 'Leeks vinaigrette', 'Warm leeks, soft egg and hazelnuts.', 'starter', 850, 1),
    (3, 'Mussels in cider', 'With shallots, cream and parsley.', 'starter', 1200, 0),
    (4, 'Beetroot salad', 'Goat cheese, walnuts and dill.', 'starter', 900, 1),
    (5, 'Duck confit', 'Garlic potatoes and bitter leaves.', 'main', 2400, 0),
    (6, 'Trout with almonds', 'Brown butter and green beans.', 'main', 2250, 0),
    (7, 'Mushroom risotto', 'Wild mushrooms, thyme and aged cheese.', 'main', 1900, 1),
    (8, 'Steak frites', 'Flank steak with pepper sauce.', 'main', 2650, 0),
    (9, 'Squash gratin', 'Sage, chestnuts and a green salad.', 'main', 1750, 1),
    (10, 'Tarte Tatin', 'Caramelised apples and crème fraîche.', 'dessert', 900, 1),
    (11, 'Chocolate mousse', 'Dark chocolate, olive oil and sea salt.', 'dessert', 800, 1),
    (12, 'Poached pear', 'Red wine, cinnamon and vanilla ice cream.', 'dessert', 850, 1);
