"""Confinement on Linux: Landlock decides what may be read, and seccomp denies all the rest."""
