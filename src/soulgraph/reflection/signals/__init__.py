"""What single turns show: corrections, standing instructions, approvals, edits to the agent's code and the like.

The reflection step:  step, exchanges (each prompt with its context), signal (the common fields)
Classifiers:          detector, over features and cues; teaching (a lighter one, for the prompt hook)
Feedback on them:     feedback, marks
Wording:              instructions, reactions, english, languages, subjects
Demands:              demands (picks the words that principles are made of)
Changes to code:      diffs, edit_watch
"""
