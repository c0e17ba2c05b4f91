"""The learner's side: a workspace, and the loop of trying, checking and asking for help."""
