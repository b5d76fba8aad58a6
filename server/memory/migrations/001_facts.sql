-- One row for each value that a fact has had. Rows that share a kind and a key are its timeline.
CREATE TABLE facts (
    row         INTEGER PRIMARY KEY,
    id          TEXT NOT NULL,  -- what users type; the same along a timeline
    kind        TEXT NOT NULL,
    key         TEXT NOT NULL,
    text        TEXT NOT NULL,  -- the fact as a sentence
    data        TEXT NOT NULL,  -- JSON, in the form that the owning feature defines
    source      TEXT NOT NULL,
    learnt      TEXT NOT NULL,
    valid_from  TEXT NOT NULL,
    valid_to    TEXT,           -- null while it holds
    superseded  INTEGER NOT NULL DEFAULT 0  -- 1 if a newer value ended it
) STRICT;

CREATE UNIQUE INDEX facts_current ON facts (kind, key) WHERE valid_to IS NULL;
CREATE INDEX facts_by_id ON facts (id);
