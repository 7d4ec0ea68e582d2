-- The tables about text that Python fills.

-- The cells that were read against the vocabulary. `said` is null where it is the cell's `text`.
CREATE TABLE text_cells (cell INTEGER, said VARCHAR);

-- A *phrase* is a stretch of text in which no term was found.
CREATE TABLE phrases (phrase INTEGER, words VARCHAR);
CREATE TABLE cell_phrases (cell INTEGER, phrase INTEGER);

CREATE TABLE finding_origins (finding INTEGER, origin VARCHAR, code VARCHAR, parent VARCHAR);
CREATE TABLE ambiguous_entries (
    spelling VARCHAR, name VARCHAR, relation VARCHAR, file VARCHAR, sheet VARCHAR, row BIGINT,
    read_as VARCHAR, folded VARCHAR
);
