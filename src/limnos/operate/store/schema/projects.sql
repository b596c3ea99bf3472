CREATE TABLE IF NOT EXISTS projects (
    id TEXT PRIMARY KEY,
    record TEXT NOT NULL  -- a Project, as JSON
);
