"""The untrusted side: it runs beside a learner's code, and never calls the operating system."""
