repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, import rules and mypy
        entry: make lint
        language: system
        types: [python]
        pass_filenames: false
