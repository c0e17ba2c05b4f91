"""What is made from a kit: new lessons, a check of the kit, handouts and autograders."""
