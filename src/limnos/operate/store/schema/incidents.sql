CREATE TABLE IF NOT EXISTS incidents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never used twice, since messages quote it
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    site TEXT NOT NULL,
    open INTEGER NOT NULL,
    ended TEXT,  -- of an event, on the site's clock
    cause TEXT,
    changed REAL NOT NULL,  -- when its history last grew, in Unix time
    record TEXT NOT NULL  -- an Incident, as JSON
);
CREATE INDEX IF NOT EXISTS incidents_open ON incidents (project) WHERE open;
CREATE INDEX IF NOT EXISTS incidents_labelled ON incidents (project) WHERE cause IS NOT NULL;
CREATE INDEX IF NOT EXISTS incidents_ended ON incidents (project, site, ended);
CREATE INDEX IF NOT EXISTS incidents_changed ON incidents (changed);

CREATE TABLE IF NOT EXISTS history (
    incident INTEGER NOT NULL REFERENCES incidents ON DELETE CASCADE,
    record TEXT NOT NULL  -- an Entry, as JSON
);
CREATE INDEX IF NOT EXISTS history_incident ON history (incident);

CREATE TABLE IF NOT EXISTS standings (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    site TEXT NOT NULL,
    record TEXT NOT NULL,  -- a Standing, as JSON
    silenced TEXT,  -- until when, with a zone
    retired INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project, site)
);

CREATE TABLE IF NOT EXISTS last_round (
    only INTEGER PRIMARY KEY CHECK (only = 1),
    at TEXT NOT NULL  -- with a zone
);
