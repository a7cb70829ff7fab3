"""The Label page: correcting what was found and read, until it can serve as labels."""
