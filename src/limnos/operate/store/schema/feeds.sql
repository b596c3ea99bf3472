CREATE TABLE IF NOT EXISTS feeds (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    id TEXT NOT NULL,
    record TEXT NOT NULL,  -- a Feed, as JSON
    PRIMARY KEY (project, id)
);

-- What each feed has held. A file that is gone keeps its row.
CREATE TABLE IF NOT EXISTS feed_files (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    feed TEXT NOT NULL,
    name TEXT NOT NULL,
    stamp TEXT,  -- changes whenever the file does; null once it is gone
    pending INTEGER NOT NULL,  -- whether a round must look at it even if it has not changed
    record TEXT NOT NULL,  -- a File, as JSON
    PRIMARY KEY (project, feed, name),
    FOREIGN KEY (project, feed) REFERENCES feeds ON DELETE CASCADE
);
CREATE INDEX IF NOT EXISTS present_files ON feed_files (project, feed) WHERE stamp IS NOT NULL;
CREATE INDEX IF NOT EXISTS pending_files ON feed_files (project, feed) WHERE pending;

CREATE TABLE IF NOT EXISTS deliveries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    feed TEXT NOT NULL,
    name TEXT NOT NULL,
    at TEXT NOT NULL,  -- ISO 8601, with a zone
    continues INTEGER NOT NULL,  -- lines that belong under the delivery before
    aside INTEGER NOT NULL,  -- it could not be read
    opening TEXT,  -- a digest by which a copy of it is known
    content BLOB NOT NULL,  -- as it came, compressed with zlib
    FOREIGN KEY (project, feed) REFERENCES feeds ON DELETE CASCADE
);
CREATE INDEX IF NOT EXISTS deliveries_of_file ON deliveries (project, feed, name);
CREATE INDEX IF NOT EXISTS openings ON deliveries (project, feed, opening, name)
WHERE opening IS NOT NULL;

-- What a file held when it was last written anew, as digests of 8 bytes.
CREATE TABLE IF NOT EXISTS versions (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    feed TEXT NOT NULL,
    name TEXT NOT NULL,
    delivery INTEGER NOT NULL,  -- the last that these cover
    seen BLOB NOT NULL,  -- of its lines, or of a workbook's readings
    owed BLOB,  -- those that only this delivery holds, if it was kept whole
    PRIMARY KEY (project, feed, name),
    FOREIGN KEY (project, feed) REFERENCES feeds ON DELETE CASCADE
);

-- The headings under which each site's readings are expected.
CREATE TABLE IF NOT EXISTS mappings (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    feed TEXT NOT NULL,
    site TEXT NOT NULL,
    record TEXT NOT NULL,  -- a list of Headers, as JSON
    PRIMARY KEY (project, feed, site),
    FOREIGN KEY (project, feed) REFERENCES feeds ON DELETE CASCADE
);

CREATE TABLE IF NOT EXISTS receipts (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    key TEXT NOT NULL,
    digest TEXT NOT NULL,  -- of what was posted
    record TEXT NOT NULL,  -- a Receipt, as JSON
    PRIMARY KEY (project, key)
);
