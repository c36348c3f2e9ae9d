- id: regretproof
  name: regretproof
  description: Checks the proofs in .thm files, and in LaTeX files that have %@ lines.
  entry: regretproof check
  # A proof may rest on files that did not change, so the whole folder is checked. The cache keeps that quick.
  args: [.]
  pass_filenames: false
  files: \.(thm|tex|sty)$
  language: python
