- id: soulgraph-check
  name: soulgraph check
  description: Check the staged changes against the guards in .soulgraph-rules/.
  entry: soulgraph check
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
