"""Why an exercise failed, in words. Nothing here changes a mark."""
