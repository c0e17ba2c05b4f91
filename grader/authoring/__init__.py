"""The kit author's side: starting a lesson, and verifying that a kit is sound."""
