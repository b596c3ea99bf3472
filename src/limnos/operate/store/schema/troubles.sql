-- The failures of the last round, and when `limnos run` last printed each.
CREATE TABLE IF NOT EXISTS troubles (
    message TEXT PRIMARY KEY,  -- as JSON
    said REAL NOT NULL  -- in Unix time
);
