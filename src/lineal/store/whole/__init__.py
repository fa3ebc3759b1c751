"""A store as a whole, with every space and shared part: to move, back up and restore it."""
