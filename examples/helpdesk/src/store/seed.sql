INSERT INTO tenants VALUES ('acme', 'Acme'), ('globex', 'Globex');

INSERT INTO people (id, tenant, name, email, role) VALUES
    (1, 'acme', 'Acme admin', 'admin@example.com', 'admin'),
    (2, 'acme', 'Acme member', 'member@example.com', 'member'),
    (5001, 'globex', 'Globex admin', 'globex@example.com', 'admin');

WITH RECURSIVE numbers (n) AS (SELECT 3 UNION ALL SELECT n + 1 FROM numbers WHERE n < 5000)
INSERT INTO people (id, tenant, name, email, role)
SELECT n, 'acme', format('Person %04d', n), format('p%04d@example.com', n), 'member' FROM numbers;

INSERT INTO products VALUES
    ('acme', 'Adobe', 'Acrobat'), ('acme', 'Adobe', 'Photoshop'),
    ('acme', 'Microsoft', 'Excel'), ('acme', 'Microsoft', 'Outlook'), ('acme', 'Microsoft', 'Teams'),
    ('globex', 'Autodesk', 'AutoCAD');

INSERT INTO custom_fields VALUES
    ('acme', 'seats', 'Seats', 'How many people it affects.', FALSE, '{"integer": {"min": 1, "max": 5000}}'),
    ('globex', 'site', 'Site', 'Where it happened.', TRUE, '{"one_of": ["Head office", "Warehouse"]}'),
    ('globex', 'cost_centre', 'Cost centre', 'Who pays for parts.', FALSE, '{"text": {"max_length": 12}}');

INSERT INTO tickets (id, tenant, title, description, urgent, assignee, opened_by, facts) VALUES
    (1, 'acme', 'The printer on the third floor jams', 'It stops on every second page, whichever tray we use.',
     TRUE, 2, 1,
     '[{"label": "Category", "value": "Hardware"}, {"label": "Serial number", "value": "PR-20417"},
       {"label": "Urgent because", "value": "Payslips are printed on Friday."}]'),
    (2, 'acme', 'More licences for the design team', 'Four people start next month.', FALSE, NULL, 2,
     '[{"label": "Category", "value": "Software"}, {"label": "Product", "value": "Adobe Photoshop"},
       {"label": "Seats", "value": "4"}]'),
    (3, 'globex', 'The warehouse door does not read badges', NULL, FALSE, 5001, 5001,
     '[{"label": "Category", "value": "Other"}, {"label": "Site", "value": "Warehouse"}]');

INSERT INTO comments (ticket, author, text) VALUES (1, 2, 'I have ordered a new feed roller.');
