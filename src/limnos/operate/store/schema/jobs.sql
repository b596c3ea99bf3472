-- What a bloom or source project was last found to say, and what that rests on.
CREATE TABLE IF NOT EXISTS assessments (
    project TEXT PRIMARY KEY NOT NULL REFERENCES projects ON DELETE CASCADE,
    basis TEXT NOT NULL,  -- a digest of its files, answers, settings and model
    since TEXT NOT NULL,  -- it holds from this local time
    until TEXT NOT NULL,  -- to this one
    found TEXT NOT NULL  -- a Found, as JSON
);

-- What someone must know of, though the answer does not show it, such as a result taken back.
CREATE TABLE IF NOT EXISTS corrections (
    project TEXT NOT NULL REFERENCES projects ON DELETE CASCADE,
    record TEXT NOT NULL  -- a Condition, as JSON
);

-- A bloom project's recent results at an alert or health level, so that each is told once.
CREATE TABLE IF NOT EXISTS high_results (
    project TEXT PRIMARY KEY NOT NULL REFERENCES projects ON DELETE CASCADE,
    results TEXT NOT NULL  -- a list of [site, day, indicator, value], as JSON
);
