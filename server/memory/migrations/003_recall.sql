-- The words of each row of facts. It keeps no text and no positions, and can be rebuilt.
-- Words arrive split and stemmed, so the tokenizer is told to split at spaces alone.
CREATE VIRTUAL TABLE search USING fts5 (
    words, content = '', contentless_delete = 1, detail = none,
    tokenize = "unicode61 remove_diacritics 2 categories 'L* M* N* P* S* Co'"
);

CREATE VIRTUAL TABLE search_words USING fts5vocab (search, row);

CREATE TRIGGER facts_leave_search AFTER DELETE ON facts BEGIN
    DELETE FROM search WHERE rowid = old.row;
END;

CREATE INDEX facts_by_date ON facts (valid_from, kind, valid_to);
CREATE INDEX facts_by_kind ON facts (kind, valid_from, valid_to);

-- What was retained and recalled. It holds ids rather than text, so a forgotten fact leaves no copy here.
CREATE TABLE log (
    row     INTEGER PRIMARY KEY,
    at      TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    action  TEXT NOT NULL,
    purpose TEXT NOT NULL,
    facts   TEXT NOT NULL  -- each as ID.N for the Nth value on its timeline, separated by spaces
) STRICT;
