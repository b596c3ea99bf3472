-- How far rounds have got with each site.
CREATE TABLE IF NOT EXISTS watched (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    site TEXT NOT NULL,
    record TEXT NOT NULL,  -- a Progress, as JSON
    PRIMARY KEY (project, site)
);

-- The uploaded files of a watch, as they were last taken into the archive.
CREATE TABLE IF NOT EXISTS watched_uploads (
    project TEXT PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    digest TEXT NOT NULL,
    conditions TEXT NOT NULL  -- what was wrong with them, as JSON
);

-- What the last whole watch of a site left. It is a cache: any row may be deleted.
CREATE TABLE IF NOT EXISTS checkpoints (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    site TEXT NOT NULL,
    through TEXT NOT NULL,  -- the last reading in it
    stations BLOB NOT NULL,
    PRIMARY KEY (project, site)
);

-- The last list of visits that could be read.
CREATE TABLE IF NOT EXISTS listed_visits (
    project TEXT PRIMARY KEY REFERENCES projects ON DELETE CASCADE,
    record TEXT NOT NULL  -- each site, start and end, as JSON
);
