import sys

from grader.cli.main import program

if __name__ == "__main__":
    sys.exit(program())
