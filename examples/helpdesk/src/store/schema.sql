PRAGMA foreign_keys = ON;

CREATE TABLE IF NOT EXISTS tenants (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS people (
    id INTEGER PRIMARY KEY,
    tenant TEXT NOT NULL REFERENCES tenants,
    name TEXT NOT NULL,
    email TEXT NOT NULL COLLATE NOCASE,
    role TEXT NOT NULL,
    password_hash TEXT,
    UNIQUE (email, tenant),
    UNIQUE (tenant, id)
);

CREATE VIEW IF NOT EXISTS members AS
SELECT people.*, tenants.name AS tenant_name FROM people JOIN tenants ON tenants.id = tenant;

-- An invitation has no role until the wizard's second step.
CREATE TABLE IF NOT EXISTS invitations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tenant TEXT NOT NULL REFERENCES tenants,
    name TEXT NOT NULL,
    email TEXT NOT NULL COLLATE NOCASE,
    role TEXT,
    code TEXT NOT NULL UNIQUE,
    expires_at TEXT NOT NULL DEFAULT (datetime('now', '+7 days'))
);

CREATE VIEW IF NOT EXISTS pending_invitations AS
SELECT * FROM invitations WHERE role IS NOT NULL AND expires_at > datetime();

CREATE TABLE IF NOT EXISTS tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people,
    name TEXT NOT NULL,
    digest BLOB NOT NULL UNIQUE,
    created_on TEXT NOT NULL DEFAULT CURRENT_DATE
);

CREATE TABLE IF NOT EXISTS activity (
    id INTEGER PRIMARY KEY,
    person INTEGER NOT NULL REFERENCES people,
    client TEXT NOT NULL,
    tool TEXT NOT NULL,
    outcome TEXT NOT NULL,
    is_confirmed INTEGER NOT NULL,
    at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M UTC'))
);

CREATE INDEX IF NOT EXISTS activity_by_person ON activity (person);

CREATE TABLE IF NOT EXISTS products (
    tenant TEXT NOT NULL REFERENCES tenants,
    vendor TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (tenant, vendor, name)
);

CREATE TABLE IF NOT EXISTS custom_fields (
    tenant TEXT NOT NULL REFERENCES tenants,
    name TEXT NOT NULL,
    label TEXT NOT NULL,
    help TEXT NOT NULL,
    is_required INTEGER NOT NULL,
    rule TEXT NOT NULL,
    PRIMARY KEY (tenant, name)
);

CREATE TABLE IF NOT EXISTS tickets (
    id INTEGER PRIMARY KEY,
    tenant TEXT NOT NULL REFERENCES tenants,
    version INTEGER NOT NULL DEFAULT 1,
    title TEXT NOT NULL,
    description TEXT,
    status TEXT NOT NULL DEFAULT 'open',
    urgent INTEGER NOT NULL DEFAULT FALSE,
    -- A JSON list of labels and values, as they were when the ticket was opened.
    facts TEXT NOT NULL DEFAULT '[]',
    assignee INTEGER,
    opened_by INTEGER NOT NULL REFERENCES people,
    opened_on TEXT NOT NULL DEFAULT CURRENT_DATE,
    FOREIGN KEY (tenant, assignee) REFERENCES people (tenant, id)
);

CREATE VIEW IF NOT EXISTS named_tickets AS
SELECT tickets.*,
    (SELECT name FROM people WHERE id = assignee) AS assignee_name,
    (SELECT name FROM people WHERE id = opened_by) AS opener_name
FROM tickets;

CREATE TABLE IF NOT EXISTS comments (
    id INTEGER PRIMARY KEY,
    ticket INTEGER NOT NULL REFERENCES tickets,
    author INTEGER NOT NULL REFERENCES people,
    text TEXT NOT NULL,
    is_draft INTEGER NOT NULL DEFAULT FALSE,
    written_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%d %H:%M UTC'))
);
