-- Gives ids to the passengers in a file from an earlier release. A booking has fewer than ten.
INSERT INTO passengers
SELECT bookings.rowid * 10 + key, bookings.id, value ->> 'name' FROM bookings, json_each(party, '$.passengers');

UPDATE bookings SET party = json_set(party, '$.passengers', json((
    SELECT json_group_array(json_set(value, '$.id', bookings.rowid * 10 + key)) FROM json_each(party, '$.passengers')
)));

-- A document whose name fits no passenger, or several, stays under that name until someone deletes it.
INSERT INTO documents (booking, passenger, passenger_name, file_name, content)
SELECT booking,
    (SELECT min(id) FROM passengers WHERE booking = old.booking AND name = old.passenger HAVING count(*) = 1),
    passenger, file_name, content
FROM documents_by_name AS old ORDER BY rowid;

DROP TABLE documents_by_name;
