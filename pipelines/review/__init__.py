"""Review and curation: workbooks go out, come back filled in, and their decisions are kept in a log."""
