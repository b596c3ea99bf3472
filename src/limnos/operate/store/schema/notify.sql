CREATE TABLE IF NOT EXISTS recipients (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    url TEXT NOT NULL,  -- a secret
    label TEXT NOT NULL,
    language TEXT NOT NULL,
    lowest TEXT NOT NULL,
    after_seconds REAL,
    following TEXT NOT NULL DEFAULT '[]',  -- the incidents of which it may yet hear, as JSON
    digest_from TEXT,  -- where its next digest begins, in ISO 8601 with the offset
    UNIQUE (project, url)
);

-- What each recipient is owed and has not had.
CREATE TABLE IF NOT EXISTS outbox (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    recipient INTEGER NOT NULL REFERENCES recipients ON DELETE CASCADE,
    topic TEXT NOT NULL,
    letter TEXT NOT NULL,  -- a Letter, as JSON
    since TEXT NOT NULL,
    cause TEXT,  -- why the last try failed: a Message, as JSON
    PRIMARY KEY (recipient, topic)
);

-- Who was told what. It is only added to, and outlives the recipient.
CREATE TABLE IF NOT EXISTS told (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    incident INTEGER NOT NULL,
    recipient INTEGER NOT NULL,
    label TEXT NOT NULL,
    revision INTEGER NOT NULL,
    step TEXT NOT NULL,
    at TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS told_by_incident ON told (incident, recipient);

CREATE TABLE IF NOT EXISTS ping (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    url TEXT NOT NULL  -- a secret
);
