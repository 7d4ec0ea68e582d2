"""The gettext catalogues: a folder per language, and in it a file per subject. They are model-written."""
