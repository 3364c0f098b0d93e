CREATE TABLE IF NOT EXISTS airports (code TEXT PRIMARY KEY, city TEXT NOT NULL, north REAL, east REAL);

CREATE TABLE IF NOT EXISTS flights (
    number TEXT PRIMARY KEY,
    origin TEXT NOT NULL REFERENCES airports,
    destination TEXT NOT NULL REFERENCES airports,
    departs TEXT NOT NULL,
    arrives TEXT NOT NULL,
    euros INTEGER NOT NULL
);

CREATE TABLE IF NOT EXISTS bookings (
    id TEXT PRIMARY KEY DEFAULT (lower(hex(randomblob(16)))),
    trip TEXT NOT NULL,
    party TEXT NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0
);

-- Open tabs hold the ids of passengers and documents, so none is ever given out again.
CREATE TABLE IF NOT EXISTS passengers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    booking TEXT NOT NULL REFERENCES bookings,
    name TEXT NOT NULL
);

CREATE INDEX IF NOT EXISTS passengers_by_booking ON passengers (booking);

CREATE TABLE IF NOT EXISTS documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    booking TEXT NOT NULL REFERENCES bookings,
    passenger INTEGER REFERENCES passengers ON DELETE CASCADE,
    -- A document from an earlier release may have only this.
    passenger_name TEXT,
    file_name TEXT NOT NULL,
    content BLOB NOT NULL
);

INSERT OR IGNORE INTO airports VALUES
    ('AMS', 'Amsterdam', 52.3, 4.8),
    ('BCN', 'Barcelona', 41.3, 2.1),
    ('CPH', 'Copenhagen', 55.6, 12.7),
    ('MXP', 'Milan', 45.6, 8.7),
    ('MUC', 'Munich', 48.4, 11.8),
    ('OSL', 'Oslo', 60.2, 11.1),
    ('VIE', 'Vienna', 48.1, 16.6);

-- A morning and an evening flight each day between every two airports, which share a time zone.
WITH routes AS (
    SELECT a.code AS origin, b.code AS destination, a.rowid * 10 + b.rowid AS id,
        45 + 5 * CAST(1.4 * abs(a.north - b.north) + 0.7 * abs(a.east - b.east) AS INTEGER) AS minutes
    FROM airports a JOIN airports b ON a.code <> b.code
), waves (id, starts, surcharge) AS (VALUES (1, '06:30', 0), (2, '16:45', 24))
INSERT OR IGNORE INTO flights
SELECT 'NL' || routes.id || waves.id, origin, destination,
    strftime('%H:%M', starts, (routes.id % 7 * 15) || ' minutes'),
    strftime('%H:%M', starts, (routes.id % 7 * 15 + minutes) || ' minutes'),
    minutes - 16 + surcharge
FROM routes, waves;
