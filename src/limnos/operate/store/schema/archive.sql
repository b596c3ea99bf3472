-- Times are on the site's own clock, in microseconds since 1970.

CREATE TABLE IF NOT EXISTS stations (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    site TEXT NOT NULL,
    last INTEGER NOT NULL,  -- its newest reading
    utc_offset REAL,  -- of that reading
    unassessed INTEGER,  -- the earliest reading that has come or gone since it was assessed
    version INTEGER NOT NULL,  -- rises with each change
    simulated INTEGER NOT NULL,
    PRIMARY KEY (project, site)
);

CREATE TABLE IF NOT EXISTS series (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    site TEXT NOT NULL,
    indicator TEXT NOT NULL,
    source TEXT NOT NULL,
    unit TEXT,
    measures TEXT,  -- of a second probe
    odd TEXT,  -- 'name' or 'unit', if that was not understood
    PRIMARY KEY (project, site, indicator, source)
) WITHOUT ROWID;

-- The Parquet file, in readings/<project>/, that holds one year of one site.
CREATE TABLE IF NOT EXISTS years (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    site TEXT NOT NULL,
    year INTEGER NOT NULL,
    file TEXT NOT NULL,
    last INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (project, site, year)
) WITHOUT ROWID;

-- Readings that have not been moved into those files yet.
CREATE TABLE IF NOT EXISTS recent (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    site TEXT NOT NULL,
    time INTEGER NOT NULL,
    utc_offset REAL,
    depth REAL,
    layer TEXT,
    indicator TEXT NOT NULL,
    value REAL,
    censored TEXT,
    source TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS recent_time ON recent (project, site, time);

-- Runs of rows that a logger marked as maintenance.
CREATE TABLE IF NOT EXISTS visits (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    site TEXT NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (project, site, start, source)
);

-- The latest reading of a site for which two sources gave different values.
CREATE TABLE IF NOT EXISTS conflicts (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    site TEXT NOT NULL,
    time INTEGER NOT NULL,
    PRIMARY KEY (project, site)
);
