-- What an application served, as JSON. Revisions that serve the same share a row.
CREATE TABLE api_surfaces (
    digest  TEXT PRIMARY KEY,
    surface TEXT NOT NULL
) STRICT;

CREATE TABLE api_revisions (
    row      INTEGER PRIMARY KEY,
    app      TEXT NOT NULL,  -- the application's folder
    kind     TEXT NOT NULL CHECK (kind IN ('commit', 'save', 'uncommitted')),
    revision TEXT NOT NULL,  -- the commit; for uncommitted files, the commit beneath them; empty for a save
    digest   TEXT NOT NULL REFERENCES api_surfaces,
    seen     TEXT NOT NULL
) STRICT;

CREATE INDEX api_revisions_by_app ON api_revisions (app, kind, revision);
CREATE INDEX api_revisions_by_digest ON api_revisions (digest);
