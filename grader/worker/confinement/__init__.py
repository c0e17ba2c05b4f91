"""Confinement on Linux: Landlock decides what may be read, and seccomp denies all the rest."""

from grader.worker.confinement.guard import Guard

__all__ = ["Guard"]
